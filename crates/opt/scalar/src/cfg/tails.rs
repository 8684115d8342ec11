//! `merge-tails`: some of the blocks before a join end in the same operations, which then run once, on phis of what differs.
//!
//! ```text
//! if (c) { ...; p->x = g(a) + 1; } else { ...; p->x = g(b) + 1; }        p->x = g(c ? (..., a) : (..., b)) + 1;
//! ```

use super::common_code::may_merge;
use lanewright_ir::{Block, Inst, Op, Position, Type, Value};
use lanewright_transform::{Editor, size_of_inst};
use smallvec::SmallVec;

/// The blocks before one join that are looked at, and the instructions of each.
const MAX_ARMS: usize = 32;
const MAX_LENGTH: usize = 24;

/// An entry for each arm.
type Row<T> = SmallVec<[T; 4]>;

/// Whether a phi may take the place of an operand, and the operation stay as quick.
fn may_vary(f: &Editor, inst: Inst, index: usize) -> bool {
    let (operand, ty) = (f.operand(inst, index), f.type_of(f.operand(inst, index)));
    let is_plain = f.cx.int_bits(ty).is_some() || f.cx.float_kind(ty).is_some() || ty == Type::PTR;
    is_plain
        && match f.op(inst) {
            Op::Load(_) | Op::Store(_) => !f.view().is_alloca(f.view().strip_offsets(operand).0),
            Op::Gep(_) => index == 0 || !operand.is_constant(),
            Op::Binary(op) => !(op.is_division() || op.is_shift()) || index == 0 || !operand.is_constant(),
            Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Select => true,
            Op::Call(_) => index < f.call_arguments(inst).len() && takes_plain_values(f, inst, index),
            _ => false,
        }
}

fn takes_plain_values(f: &Editor, call: Inst, index: usize) -> bool {
    use lanewright_ir::AttrKind::{InAlloca, Preallocated, SwiftError};
    let is_ordinary = |id| !f.cx.name_bytes(f.globals[id].name).starts_with(b"llvm.");
    f.called_global(call).is_some_and(is_ordinary)
        && ![InAlloca, Preallocated, SwiftError].into_iter().any(|kind| f.view().call_argument_has(call, index, kind))
}

fn are_alike(f: &Editor, first: Inst, second: Inst) -> bool {
    let agrees = |index: usize| {
        let [one, other] = [first, second].map(|inst| f.operand(inst, index));
        one == other || (f.type_of(one) == f.type_of(other) && may_vary(f, first, index) && may_vary(f, second, index))
    };
    may_merge(f, first, second) && (0..f.operands(first).len()).all(agrees)
}

fn operands(f: &Editor, insts: &[Inst], index: usize) -> Row<Value> {
    insts.iter().map(|&inst| f.operand(inst, index)).collect()
}

fn is_uniform(row: &[Value]) -> bool {
    row.iter().all(|&value| value == row[0])
}

/// The rows of instructions that are best merged, from the last up.
fn tail(f: &Editor, join: Block, arms: &[Block]) -> Vec<Row<Inst>> {
    let entries = |phi: Inst| Row::from_iter(arms.iter().filter_map(|&arm| f.incoming_from(phi, arm)));
    // What differs between the arms and is needed below the rows so far.
    let mut needed = Vec::from_iter(f.phis(join).map(entries).filter(|row| !is_uniform(row)));
    let (phis, mut rows) = (needed.len(), Vec::<Row<Inst>>::new());
    let (mut cursor, mut saved, mut best) = (Row::from_iter(arms.iter().map(|&arm| f.terminator(arm))), 0, (0, 0));
    while rows.len() < MAX_LENGTH
        && let Some(row) = cursor.iter().map(|&inst| f.previous_inst(inst)).collect::<Option<Row<Inst>>>()
        && row[1..].iter().all(|&other| are_alike(f, row[0], other))
    {
        let results = Row::from_iter(row.iter().copied().map(Value::from));
        needed.retain(|own| *own != results);
        let is_below =
            |user: Inst| (f.is_phi(user) && f.block_of(user) == join) || rows.iter().any(|own| own.contains(&user));
        let is_used_otherwise =
            |inst: Inst| needed.iter().any(|own| own.contains(&inst.into())) || !f.users(inst).all(is_below);
        if row.iter().copied().any(is_used_otherwise) {
            break;
        }
        for values in (0..f.operands(row[0]).len()).map(|index| operands(f, &row, index)) {
            if !is_uniform(&values) && !needed.contains(&values) {
                needed.push(values);
            }
        }
        saved += size_of_inst(f.view(), row[0]) * (arms.len() - 1);
        rows.push(row.clone());
        // A phi takes a move in most arms, and arms that are not all take a jump more.
        let added =
            needed.len().saturating_sub(phis) * arms.len() + usize::from(arms.len() < f.predecessors(join).len());
        (cursor, best) = (row, best.max((saved.saturating_sub(added), rows.len())));
    }
    rows.truncate(if best.0 > 0 { best.1 } else { 0 });
    rows
}

fn merge(f: &mut Editor, join: Block, arms: &[Block], rows: &[Row<Inst>]) {
    let block = f.split_predecessors(join, arms);
    let entries = |f: &Editor, phi: Inst| Row::from_iter(arms.iter().filter_map(|&arm| f.incoming_from(phi, arm)));
    let phis = Vec::from_iter(f.phis(block).map(|phi| (entries(f, phi), phi)));
    let mut known = Vec::from_iter(phis.iter().map(|(values, phi)| (values.clone(), Value::from(*phi))));
    for row in rows.iter().rev() {
        let (kept, results) = (row[0], Row::from_iter(row.iter().copied().map(Value::from)));
        for index in 0..f.operands(kept).len() {
            let values = operands(f, row, index);
            if is_uniform(&values) {
                continue;
            }
            let value = known.iter().rfind(|entry| entry.0 == values).map(|entry| entry.1).unwrap_or_else(|| {
                let (ty, entries) = (f.type_of(values[0]), Vec::from_iter(arms.iter().copied().zip(values.clone())));
                let phi = f.at_end(block).phi(block, ty, &entries).into();
                known.push((values, phi));
                phi
            });
            f.body.set_operand(kept, index, value);
        }
        row[1..].iter().for_each(|&other| f.merge_accesses(kept, other));
        if row.iter().all(|&other| f.location(other) == f.location(kept)) {
            f.body.place(kept, Position::Before(f.terminator(block)));
        } else {
            f.hoist(kept, f.terminator(block));
        }
        phis.iter().filter(|entry| entry.0 == results).for_each(|entry| f.body.replace(entry.1, kept));
        known.push((results, kept.into()));
    }
    rows.iter().flat_map(|row| &row[1..]).for_each(|&other| f.body.erase(other));
}

pub fn merge_tails(f: &mut Editor) {
    if f.goal.is_speed() || f.gang().is_some() {
        return;
    }
    f.remove_unreachable_blocks();
    let loops = f.loops();
    let is_join = |&join: &Block| f.predecessors(join).len() > 1 && !loops.is_header(join);
    for join in Vec::from_iter(f.blocks().filter(is_join)) {
        let last = |arm: Block| f.previous_inst(f.terminator(arm)).filter(|_| f.op(f.terminator(arm)) == Op::Br);
        let mut groups: Vec<Vec<(Block, Inst)>> = Vec::new();
        for (arm, inst) in f.predecessors(join).iter().filter_map(|&arm| Some((arm, last(arm)?))).take(MAX_ARMS) {
            match groups.iter_mut().find(|group| are_alike(f, group[0].1, inst)) {
                Some(group) => group.push((arm, inst)),
                None => groups.push(vec![(arm, inst)]),
            }
        }
        for arms in
            groups.iter().filter(|group| group.len() > 1).map(|group| Vec::from_iter(group.iter().map(|arm| arm.0)))
        {
            let rows = tail(f, join, &arms);
            if !rows.is_empty() {
                merge(f, join, &arms, &rows);
            }
        }
    }
}
