//! What a phi takes on an edge, where that is computed from the condition that leads there.
//!
//! `next = i + zext(more); br more, loop, exit` gives the loop `i + 1`, which makes `i` a counter.

use crate::combiner::Change;
use lanewright_ir::{BinOp, Block, CastOp, Flags, Inst, Op, Position, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_ENTRIES: usize = 8;
const MAX_PHIS: usize = 16;

/// A `bool` that is kept in a byte and tested, as the flag of Rust's `..=` is.
fn tested_flag(f: &Editor, value: Value, (condition, holds): (Value, bool)) -> Option<Value> {
    let mut found = None;
    f.view().for_each_implied(condition, holds, &mut |part, holds| {
        let is_exact = part.as_inst().is_some_and(|test| f.flags(test).has(Flags::NUW));
        if is_exact && f.definition(part) == Some((Op::Cast(CastOp::Trunc), &[value])) {
            found = Some(f.cx.int(f.type_of(value), holds).into());
        }
    });
    found
}

/// The value, if the outcome of a condition chooses it.
fn chosen(f: &Editor, value: Value, outcome: (Value, bool)) -> Option<Value> {
    let (op @ (Op::Select | Op::Cast(CastOp::ZExt | CastOp::SExt)), operands) = f.definition(value)? else {
        return None;
    };
    let question = Some(operands[0]).filter(|&question| f.type_of(question) == Type::I1)?;
    // Choosing an arm of the condition itself would hide that it is a constant here.
    if let Some(holds) = (f.type_of(value) == Type::I1).then(|| f.view().implies(outcome.0, outcome.1, value)).flatten()
    {
        return Some(f.cx.bool(holds).into());
    }
    let Some(holds) = f.view().implies(outcome.0, outcome.1, question) else { return tested_flag(f, value, outcome) };
    Some(match op {
        Op::Select => operands[if holds { 1 } else { 2 }],
        Op::Cast(CastOp::ZExt) => f.cx.int(f.type_of(value), holds).into(),
        _ => f.cx.int(f.type_of(value), -i8::from(holds)).into(),
    })
}

/// The same for a step of a chosen size, which is made anew before `point`.
fn stepped(f: &mut Editor, value: Value, outcome: (Value, bool), point: Inst) -> Option<Value> {
    let step = value.as_inst()?;
    let (Op::Binary(BinOp::Add | BinOp::Sub) | Op::Gep(_), &[first, second]) = (f.op(step), f.operands(step)) else {
        return None;
    };
    let sizes = [first, second].map(|operand| chosen(f, operand, outcome).filter(|size| size.is_constant()));
    if sizes == [None; 2] {
        return None;
    }
    let new = f.body.create_like(None, step, &[sizes[0].unwrap_or(first), sizes[1].unwrap_or(second)]);
    f.body.place(new, Position::Before(point));
    Some(new.into())
}

/// The phis that an edge leads to, also through a block that only jumps on, each with the entry for that way.
fn entries_after(f: &Editor, from: Block, to: Block) -> SmallVec<[(Inst, usize); MAX_PHIS]> {
    let goes_on = f.predecessors(to).len() == 1 && f.first_inst(to).is_some_and(|first| f.op(first) == Op::Br);
    let (from, to) = if goes_on { (to, f.successors(to)[0]) } else { (from, to) };
    let phis = f.phis(to).take(if f.predecessors(to).len() <= MAX_ENTRIES { MAX_PHIS } else { 0 });
    phis.filter_map(|phi| Some((phi, f.targets(phi).iter().position(|&block| block == from)?))).collect()
}

pub(crate) fn specialize_entries(f: &mut Editor, branch: Inst) -> Option<Change> {
    let (from, mut changed, mut dropped) = (f.block_of(branch), Vec::new(), Vec::new());
    for side in 0..2 {
        let to = f.targets(branch)[side];
        let outcome = f.view().branch_outcome(from, to).filter(|outcome| !outcome.0.is_constant())?;
        for (phi, index) in entries_after(f, from, to) {
            let value = Some(f.operand(phi, index)).filter(|value| value.as_inst().is_some());
            let known =
                value.and_then(|value| chosen(f, value, outcome).or_else(|| stepped(f, value, outcome, branch)));
            if let Some(known) = known {
                f.body.set_operand(phi, index, known);
                changed.push(phi);
                dropped.extend(value);
            }
        }
    }
    dropped.into_iter().for_each(|value| f.erase_if_dead(value));
    (!changed.is_empty()).then_some(Change::Bypassed(changed))
}

/// The same in the arm of a `select` that tests such a step.
pub(crate) fn specialize_arm(f: &mut Editor, select: Inst) -> Option<Change> {
    let condition = Some(f.operand(select, 0)).filter(|_| f.type_of(select) == Type::I1)?;
    [1, 2].into_iter().find_map(|arm| {
        let test = f
            .operand(select, arm)
            .as_inst()
            .filter(|&test| matches!(f.op(test), Op::ICmp(_)) && f.has_one_use(test))?;
        let (index, step) =
            (0..2).find_map(|index| Some((index, stepped(f, f.operand(test, index), (condition, arm == 1), test)?)))?;
        let old = f.operand(test, index);
        f.body.set_operand(test, index, step);
        f.erase_if_dead(old);
        Some(Change::Bypassed(vec![test]))
    })
}
