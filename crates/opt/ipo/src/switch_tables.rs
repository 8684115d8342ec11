//! `switch-to-lookup`: a `switch` that only chooses constants becomes a load from a table, as does a lane of a long
//! constant vector. It is a module pass because the tables are new globals.

use lanewright_ir::{
    BinOp, Block, Body, Builder, Constant, ConstantKind, DllStorage, Flags, Global, Inst, IntPred, Module, Op, Type,
    Value,
};
use rustc_hash::FxHashMap;

const MIN_CASES: usize = 4;
/// At most this many entries for each case.
const MAX_SPARSENESS: u64 = 4;
const MIN_LANES: u32 = 256;

/// Where an edge of the `switch` arrives, and from which block, looking through one that only jumps.
fn arrival(body: &Body, home: Block, target: Block) -> (Block, Block) {
    match body.first_inst(target).filter(|&first| body.op(first) == Op::Br) {
        Some(jump) => (body.targets(jump)[0], target),
        None => (target, home),
    }
}

struct Tables {
    join: Block,
    least: i64,
    /// For each phi of the join, its value for each index.
    columns: Vec<(Inst, Vec<Constant>)>,
}

/// Whether a table can hold it: a number, or an address that the loader knows.
fn is_static(module: &Module, value: Constant) -> bool {
    let (cx, is_pointer) = (&module.cx, module.cx.constant_type(value) == Type::PTR);
    let is_fixed = |global: &Global| global.thread_local.is_none() && global.dll_storage == DllStorage::Default;
    let is_address =
        || cx.is_zero(value) || cx.as_global(cx.constant_base(value).0).is_some_and(|id| is_fixed(&module.globals[id]));
    matches!(cx.constant_kind(value), ConstantKind::Int(_) | ConstantKind::Float(_)) || (is_pointer && is_address())
}

fn tables_for(module: &Module, body: &Body, switch: Inst) -> Option<Tables> {
    let cx = &module.cx;
    let (home, cases) = (body.block_of(switch), body.operands(switch).len() - 1);
    let numbers: Vec<i64> = body.operands(switch)[1..].iter().map(|&case| cx.as_i64(case)).collect::<Option<_>>()?;
    let (least, most) = (*numbers.iter().min()?, *numbers.iter().max()?);
    let count = most
        .abs_diff(least)
        .checked_add(1)
        .filter(|&count| cases >= MIN_CASES && count <= MAX_SPARSENESS * cases as u64)?;
    let join = arrival(body, home, body.targets(switch)[1]).0;
    let column = |phi: Inst| {
        let by_source: FxHashMap<Block, Value> = body.incoming(phi).collect();
        let value_for = |target: Block| {
            let (_, from) = Some(arrival(body, home, target)).filter(|arrival| arrival.0 == join)?;
            by_source.get(&from)?.as_constant().filter(|&value| is_static(module, value))
        };
        let has_no_default =
            body.first_inst(body.targets(switch)[0]).is_some_and(|first| body.op(first) == Op::Unreachable);
        let filler = value_for(body.targets(switch)[usize::from(count == cases as u64 || has_no_default)])?;
        let mut values = vec![filler; count as usize];
        for (number, &target) in numbers.iter().zip(&body.targets(switch)[1..]) {
            values[number.abs_diff(least) as usize] = value_for(target)?;
        }
        Some((phi, values))
    };
    let columns: Vec<_> = body.phis(join).map(column).collect::<Option<_>>()?;
    (!columns.is_empty()).then_some(Tables { join, least, columns })
}

fn rewrite(module: &mut Module, body: &mut Body, switch: Inst, Tables { join, least, columns }: Tables) {
    let (cx, home, subject, targets) =
        (module.cx.clone(), body.block_of(switch), body.operand(switch, 0), body.targets(switch).to_vec());
    let lookup = body.add_block_after(home);
    let mut b = Builder::before(&cx, body, switch);
    let index = b.binary_int(BinOp::Sub, subject, least);
    let is_inside = b.icmp(IntPred::Ule, index, b.int(b.type_of(index), columns[0].1.len() as u64 - 1));
    b.cond_br(is_inside, lookup, targets[0]);
    b.body.erase(switch);
    b.move_to_end(lookup);
    let index = b.resize(index, cx.index_type(Type::PTR), false);
    for (phi, values) in columns {
        let ty = b.type_of(phi.into());
        let table = module.add_constant("switch.table", cx.aggregate(cx.array_type(ty, values.len() as u64), &values));
        let address = b.gep(Flags::INBOUNDS, ty, module.address(table).into(), &[index]);
        let value = b.load(ty, address, cx.abi_align(ty));
        for _ in targets[1..].iter().filter(|&&target| target == join) {
            let entry = b.body.targets(phi).iter().rposition(|&from| from == home).expect("an edge has an entry");
            b.body.remove_entry(phi, entry);
        }
        b.body.add_entry(phi, lookup, value);
    }
    b.br(join);
}

/// A code generator would copy the whole vector to the stack.
fn load_lane(
    module: &mut Module,
    body: &mut Body,
    extract: Inst,
    tables: &mut FxHashMap<Constant, Value>,
) -> Option<()> {
    let (cx, vector, ty) = (module.cx.clone(), body.operand(extract, 0).as_constant()?, body.type_of(extract));
    let lanes = cx.lanes(cx.constant_type(vector)).filter(|lanes| *lanes >= MIN_LANES && lanes.is_power_of_two())?;
    let member = |lane: u32| cx.member(vector, lane.into()).filter(|&member| is_static(module, member));
    let values: Vec<Constant> = (0..lanes).map(member).collect::<Option<_>>()?;
    let table = *tables.entry(vector).or_insert_with(|| {
        let table = module.add_constant("lane.table", cx.aggregate(cx.array_type(ty, lanes.into()), &values));
        module.address(table).into()
    });
    let (index, mut b) = (body.operand(extract, 1), Builder::before(&cx, body, extract));
    // A lane that does not exist is poison, which a load must not reach for.
    let index = b.freeze(index);
    let index = b.resize(index, cx.index_type(Type::PTR), false);
    let index = b.binary_int(BinOp::And, index, lanes - 1);
    let address = b.gep(Flags::INBOUNDS, ty, table, &[index]);
    let value = b.load(ty, address, cx.abi_align(ty));
    body.replace_uses(extract, value);
    body.erase(extract);
    Some(())
}

pub fn make_switch_tables(module: &mut Module) {
    // The tables would be in address space 0, where such a target has no globals.
    if module.cx.layout().global_space != 0 {
        return;
    }
    let mut of_vectors = FxHashMap::default();
    for id in module.bodies.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        let attrs = module.globals[id].function().map(|info| info.attrs.function).unwrap_or_default();
        if module.cx.has_attr(attrs, lanewright_ir::AttrKind::OptNone) {
            continue;
        }
        let takes_switches = module.cx.text_attr(attrs, "no-jump-tables") != Some(b"true");
        let mut body = module.bodies.take(id).expect("a defined function");
        for extract in Vec::from_iter(body.all_insts().filter(|&inst| body.op(inst) == Op::ExtractElement)) {
            load_lane(module, &mut body, extract, &mut of_vectors);
        }
        for switch in body
            .blocks()
            .map(|block| body.terminator(block))
            .filter(|&end| takes_switches && body.op(end) == Op::Switch)
            .collect::<Vec<_>>()
        {
            if let Some(tables) = tables_for(module, &body, switch) {
                rewrite(module, &mut body, switch, tables);
            }
        }
        module.bodies.put(id, body);
    }
}
