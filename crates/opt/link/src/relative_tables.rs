//! `rel-lookup-table-converter`: in position-independent code, a table of pointers becomes one of 32-bit distances,
//! which the loader need not relocate.

use lanewright_ipo::References;
use lanewright_ir::{
    Align, BinOp, Builder, CastOp, Constant, Flags, GlobalId, Inst, MdValue, Module, Op, Type, TypeKind, UnnamedAddress,
};

/// The models in which any two symbols are less than 2 GB apart: tiny, small and kernel.
const MAX_CODE_MODEL: u128 = 2;

/// The entries, if each is a place in a constant of this module.
fn entries(module: &Module, id: GlobalId) -> Option<Vec<Constant>> {
    let is_own = |id: GlobalId| {
        let global = &module.globals[id];
        let is_plain = global.linkage.is_local() && global.thread_local.is_none() && global.comdat.is_none();
        is_plain && global.address_space == 0 && global.variable().is_some_and(|variable| variable.is_constant)
    };
    let (cx, table) = (&module.cx, &module.globals[id]);
    let is_table = matches!(*cx.type_kind(table.ty), TypeKind::Array { element: Type::PTR, .. });
    let initializer = table
        .variable()?
        .initializer
        .filter(|_| is_table && is_own(id) && table.unnamed_address == UnnamedAddress::Global)?;
    let entries = cx.constant_operands(initializer);
    let is_near = |&entry: &Constant| {
        cx.as_global(cx.constant_base(entry).0).is_some_and(|target| target != id && is_own(target))
    };
    (!entries.is_empty() && entries.iter().all(is_near)).then(|| entries.to_vec())
}

/// The one load from a table, with the instruction that indexes it.
fn only_load(module: &Module, references: &References, id: GlobalId) -> Option<(GlobalId, Inst, Inst)> {
    let [reference] = references.in_code[id][..] else { return None };
    let (body, address) = (module.bodies.get(reference.function)?, reference.inst);
    let is_indexed = match (body.op(address), body.operands(address)) {
        (Op::Gep(ty), &[_, first, _]) => ty == module.globals[id].ty && module.cx.is_zero(first),
        (Op::Gep(ty), [_, _]) => ty == Type::PTR,
        _ => false,
    };
    let is_own = !references.in_data[id] && is_indexed && module.cx.as_global(body.operand(address, 0)) == Some(id);
    let load = body.users(address).next().filter(|_| is_own && body.has_one_use(address))?;
    let is_plain = matches!(body.op(load), Op::Load(access) if access.is_plain()) && body.type_of(load) == Type::PTR;
    is_plain.then_some((reference.function, address, load))
}

pub fn make_tables_relative(module: &mut Module) {
    let cx = module.cx.clone();
    let number = |key| if let Some(MdValue::Constant(value)) = module.flag(key) { cx.as_int(value) } else { None };
    let has_distances =
        module.triple.starts_with("x86_64") && module.triple.contains("linux") && cx.layout().pointer_bits(0) == 64;
    if !has_distances || number("PIC Level").unwrap_or(0) == 0 || number("Code Model") > Some(MAX_CODE_MODEL) {
        return;
    }
    let references = References::new(module);
    for id in module.globals.ids().collect::<Vec<_>>() {
        let Some((entries, (function, address, load))) = entries(module, id).zip(only_load(module, &references, id))
        else {
            continue;
        };
        let (table, ty) = (module.address(id), cx.array_type(Type::I32, entries.len() as u64));
        let as_number = |pointer| cx.expression(Op::Cast(CastOp::PtrToInt), Flags::NONE, Type::I64, &[pointer]);
        let distance = |&entry: &Constant| {
            let wide =
                cx.expression(Op::Binary(BinOp::Sub), Flags::NONE, Type::I64, &[as_number(entry), as_number(table)]);
            cx.expression(Op::Cast(CastOp::Trunc), Flags::NONE, Type::I32, &[wide])
        };
        let initializer = cx.aggregate(ty, &Vec::from_iter(entries.iter().map(distance)));
        let global = &mut module.globals[id];
        (global.ty, global.align, global.metadata) = (ty, Some(Align::of(4)), Vec::new());
        global.variable_mut().expect("a table").initializer = Some(initializer);
        // The result is in another object than the table, which only this intrinsic may say.
        let callee = module
            .declare_function("llvm.load.relative.i32", cx.function_type(Type::PTR, &[Type::PTR, Type::I32], false));
        let (callee_type, callee) = (module.globals[callee].ty, module.address(callee));
        let body = module.bodies.get_mut(function).expect("it has the load");
        let index = *body.operands(address).last().expect("it has an index");
        let mut b = Builder::before(&cx, body, load);
        let index = b.resize(index, Type::I32, true);
        let offset = b.binary_int(BinOp::Shl, index, 2);
        let entry = b.call(callee_type, callee.into(), &[table.into(), offset]);
        body.replace(load, entry);
        body.erase(address);
    }
}
