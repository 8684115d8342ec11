//! Intrinsics under their old names and signatures, and old inline assembly.
//!
//! An intrinsic that we do not model keeps the name and signature that it was written with: LLVM upgrades those when
//! it reads our output.

use lanewright_ir::{
    Align, AttrKind, AttrValue, Attribute, Attrs, Body, CastOp, ConstantKind, Context, GlobalId, InlineAsm, Inst,
    Intrinsic, Module, Op, Type, TypeKind, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Argument {
    pub value: Value,
    pub ty: Type,
    /// Of a typed pointer.
    pub pointee: Option<Type>,
    pub attrs: Attrs,
}

pub type Arguments = SmallVec<[Argument; 6]>;

/// An intrinsic's name up to the first part that spells a type.
pub fn base_name(name: &str) -> &str {
    let spells_type = |part: &str| {
        let rest = ["bf", "ppcf", "nxv", "i", "f", "p", "v", "a"].iter().find_map(|prefix| part.strip_prefix(prefix));
        rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
            || part.starts_with("sl_")
            || part.starts_with("s_")
    };
    let end = name.match_indices('.').map(|(at, _)| at).find(|&at| spells_type(&name[at + 1..]));
    &name[..end.unwrap_or(name.len())]
}

fn modelled(name: &str) -> Option<Intrinsic> {
    match name.strip_prefix("llvm.experimental.vector.reduce.") {
        // The first form of these left the start value unused under fast-math.
        Some(rest) if rest.starts_with("fadd") || rest.starts_with("fmul") => None,
        Some(rest) => {
            Intrinsic::from_base_name(base_name(&format!("llvm.vector.reduce.{}", rest.trim_start_matches("v2."))))
        }
        None => Intrinsic::from_base_name(base_name(name)),
    }
}

/// Whether a function of this name can only be declared. The upgrades replace such functions, and would lose a body.
pub fn is_intrinsic_name(name: &[u8]) -> bool {
    name.starts_with(b"llvm.")
        || (name.starts_with(b"lanewright.") && str::from_utf8(name).ok().and_then(modelled).is_some())
}

/// Finds the declarations of the intrinsics that we model.
pub fn declarations(module: &mut Module) -> FxHashMap<GlobalId, Intrinsic> {
    let ids: Vec<GlobalId> = module.globals.ids().collect();
    ids.into_iter().filter_map(|id| Some((id, declaration(module, id)?))).collect()
}

/// Removes a declaration that is out of date. The printer declares the intrinsics that are used.
pub fn declaration(module: &mut Module, id: GlobalId) -> Option<Intrinsic> {
    let (cx, global) = (module.cx.clone(), &module.globals[id]);
    let name = cx.name_bytes(global.name);
    if !is_intrinsic_name(name) || global.function().is_none() {
        return None;
    }
    let name = str::from_utf8(name).ok()?;
    if name.starts_with("llvm.dbg.") {
        module.remove(id);
        return None;
    }
    let Some(intrinsic) = modelled(name) else {
        super::effects::annotate(module, id, base_name(name));
        return None;
    };
    let (result, parameters, _) = cx.signature(global.ty);
    let is_memory = matches!(intrinsic, Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset);
    if parameters.len() != intrinsic.arity()
        || (is_memory && parameters[3] != Type::I1)
        || intrinsic.mangled_name(&cx, result, parameters) != name
    {
        module.remove(id);
    }
    Some(intrinsic)
}

/// Brings the arguments of a modelled intrinsic to today's signature.
pub fn intrinsic_arguments(cx: &Context, intrinsic: Intrinsic, arguments: &mut Arguments) {
    use Intrinsic::*;
    let constant = |ty, value: i32| Argument { value: cx.int(ty, value).into(), ty, pointee: None, attrs: Attrs::NONE };
    let move_alignment = |arguments: &mut Arguments, from: usize, to: &[usize], unknown: Option<Align>| {
        let bytes = cx.as_int(arguments.remove(from).value).filter(|&bytes| bytes != 0);
        for (&index, align) in to.iter().zip(std::iter::repeat(bytes.map(|bytes| Align::of(bytes as u64)).or(unknown)))
        {
            let attrs = &mut arguments[index].attrs;
            *attrs = align.map_or(*attrs, |align| cx.with_attr(*attrs, Attribute::align(align)));
        }
    };
    let lane_align = |argument: Argument| Some(cx.abi_align(cx.scalar_type(argument.ty)));
    match (intrinsic, arguments.len()) {
        (Memcpy | Memmove | Memset, count @ (4 | 5)) if arguments[3].ty == Type::I32 => {
            move_alignment(arguments, 3, if intrinsic == Memset { &[0] } else { &[0, 1] }, None);
            arguments.extend((count == 4).then(|| constant(Type::I1, 0)));
        }
        (MaskedLoad | Gather, 4) => move_alignment(arguments, 1, &[0], lane_align(arguments[3])),
        (MaskedStore | Scatter, 4) => move_alignment(arguments, 2, &[1], lane_align(arguments[0])),
        (LifetimeStart | LifetimeEnd, 2) => drop(arguments.remove(0)),
        (Ctlz | Cttz, 1) => arguments.push(constant(Type::I1, 0)),
        (ObjectSize, 2 | 3) => arguments.resize(4, constant(Type::I1, 0)),
        (Prefetch, 3) => arguments.push(constant(Type::I32, 1)),
        _ => {}
    }
}

/// From LLVM 22 on an assumption has a condition or bundles, not both. The condition gets a call of its own.
pub fn split_assumption(body: &mut Body, inst: Inst) {
    let cx = body.cx().clone();
    let condition = body.operand(inst, 0);
    if body.operands(inst).len() > 1 && condition != Value::TRUE && body.type_of(condition) == Type::I1 {
        lanewright_ir::Builder::before(&cx, body, inst).insert(
            Op::Intrinsic(Intrinsic::Assume, lanewright_ir::Call::PLAIN),
            Type::VOID,
            &[condition],
        );
        body.set_operand(inst, 0, Value::TRUE);
    }
}

/// From LLVM 22 on a lifetime marker names an `alloca` itself. One that names none is dropped.
pub fn lifetimes(body: &mut Body, markers: &[Inst]) {
    const MAX_CASTS: usize = 32;
    for &marker in markers {
        let source = |&pointer: &Value| match body.definition(pointer)? {
            (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), operands) => Some(operands[0]),
            (Op::Gep(_), [base, indices @ ..]) if indices.iter().all(|&index| body.cx().is_zero(index)) => Some(*base),
            _ => None,
        };
        let object = std::iter::successors(Some(body.operand(marker, 0)), source).take(MAX_CASTS).last();
        match object.filter(|&object| matches!(body.definition(object), Some((Op::Alloca { .. }, _)))) {
            Some(alloca) => body.set_operand(marker, 0, alloca),
            None if body.is_unused(marker) => body.erase(marker),
            None => {}
        }
    }
}

fn inline_asm(cx: &Context, callee: Value) -> Option<&InlineAsm> {
    if let ConstantKind::Asm(asm) = cx.constant_kind(callee.as_constant()?) { Some(asm) } else { None }
}

fn takes_argument(constraint: &str) -> bool {
    !constraint.is_empty()
        && !constraint.starts_with(['~', '!'])
        && (!constraint.starts_with('=') || constraint.contains('*'))
}

/// Adds `elementtype` where a typed pointer used to say what is accessed.
pub fn element_types(module: &Module, callee: Value, arguments: &mut Arguments) {
    let cx = &module.cx;
    let mut mark = |index: usize| {
        if let Some(Argument { pointee: Some(pointee), attrs, .. }) = arguments.get_mut(index)
            && !cx.has_attr(*attrs, AttrKind::ElementType)
        {
            *attrs = cx.with_attr(*attrs, Attribute { kind: AttrKind::ElementType, value: AttrValue::Type(*pointee) });
        }
    };
    if let Some(asm) = inline_asm(cx, callee) {
        let constraints = cx.name_text(asm.constraints);
        let operands = constraints.split(',').filter(|constraint| takes_argument(constraint)).enumerate();
        let is_indirect = |constraint: &str| constraint.trim_start_matches('=').starts_with('*');
        operands.filter(|(_, constraint)| is_indirect(constraint)).for_each(|(index, _)| mark(index));
    } else if let Some(id) = cx.as_global(callee) {
        match base_name(&cx.name_text(module.globals[id].name)) {
            "llvm.preserve.array.access.index" | "llvm.preserve.struct.access.index" => mark(0),
            "llvm.arm.ldrex" | "llvm.arm.ldaex" | "llvm.aarch64.ldxr" | "llvm.aarch64.ldaxr" => mark(0),
            "llvm.arm.strex" | "llvm.arm.stlex" | "llvm.aarch64.stxr" | "llvm.aarch64.stlxr" => mark(1),
            "llvm.experimental.gc.statepoint" => mark(2),
            _ => {}
        }
    }
}

/// Before LLVM 15 a `callbr` passed its indirect targets as its last arguments too.
pub fn asm_labels(body: &mut Body, inst: Inst) {
    let cx = body.cx().clone();
    let (Op::CallBr(call), Some(asm)) = (body.op(inst), body.callee(inst).and_then(|callee| inline_asm(&cx, callee)))
    else {
        return;
    };
    let text = cx.name_text(asm.constraints);
    let mut constraints: Vec<&str> = text.split(',').collect();
    let is_label = |&value: &Value| matches!(cx.lane_kind(value), Some(ConstantKind::BlockAddress(..)));
    let (arguments, count) = (body.call_arguments(inst), body.targets(inst).len() - 1);
    let Some(last) = arguments.iter().rposition(is_label).filter(|_| !text.contains('!')) else { return };
    let Some(labels) = (last + 1).checked_sub(count).map(|first| first..last + 1) else { return };
    let inputs = constraints.iter_mut().filter(|constraint| takes_argument(constraint));
    inputs.skip(labels.start).take(count).for_each(|constraint| *constraint = "!i");
    let asm = InlineAsm { constraints: cx.name(constraints.join(",")), ..asm.clone() };
    let mut operands = body.operands(inst).to_vec();
    operands.drain(labels.clone());
    operands.pop();
    operands.push(cx.constant(Type::PTR, ConstantKind::Asm(asm)).into());
    let kept = (0..arguments.len()).filter(|index| !labels.contains(index));
    let call = cx.edit_call(call, |info| {
        let TypeKind::Function { result, .. } = *cx.type_kind(info.ty) else { return };
        let types: Vec<Type> = kept.clone().map(|index| body.type_of(arguments[index])).collect();
        let sets: Vec<Attrs> = kept.map(|index| info.attrs.parameter(index)).collect();
        info.ty = cx.function_type(result, &types, false);
        (0..arguments.len())
            .for_each(|index| info.attrs.set_parameter(index, sets.get(index).copied().unwrap_or_default()));
    });
    body.set_operands(inst, &operands);
    body.set_op(inst, Op::CallBr(call));
}
