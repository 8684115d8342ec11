//! What a phi takes on an edge, where that is computed from the condition that leads there.
//!
//! `next = i + zext(more); br more, loop, exit` gives the loop `i + 1`, which makes `i` a counter.

use lanewright_ir::{BinOp, CastOp, Inst, Op, Position, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_ENTRIES: usize = 8;

/// The value, if the condition alone chooses it.
fn chosen(f: &Editor, value: Value, (condition, holds): (Value, bool)) -> Option<Value> {
    let (op, operands) = f.definition(value).filter(|(_, operands)| operands.first() == Some(&condition))?;
    match op {
        Op::Cast(CastOp::ZExt) => Some(f.cx.int(f.type_of(value), holds).into()),
        Op::Cast(CastOp::SExt) => Some(f.cx.int(f.type_of(value), -i8::from(holds)).into()),
        Op::Select => Some(operands[if holds { 1 } else { 2 }]),
        _ => None,
    }
}

/// The same for a step of a chosen size, which is made anew before the branch.
fn stepped(f: &mut Editor, value: Value, outcome: (Value, bool), branch: Inst) -> Option<Value> {
    let step = value.as_inst().filter(|&step| f.block_of(step) == f.block_of(branch))?;
    let (Op::Binary(BinOp::Add | BinOp::Sub) | Op::Gep(_), &[first, second]) = (f.op(step), f.operands(step)) else {
        return None;
    };
    let sizes = [first, second].map(|operand| chosen(f, operand, outcome).filter(|size| size.is_constant()));
    if sizes == [None; 2] {
        return None;
    }
    let new = f.body.create_like(None, step, &[sizes[0].unwrap_or(first), sizes[1].unwrap_or(second)]);
    f.body.place(new, Position::Before(branch));
    Some(new.into())
}

/// Gives the values that the phi no longer takes.
pub(super) fn specialize_entries(f: &mut Editor, phi: Inst) -> SmallVec<[Value; 2]> {
    let mut dropped = SmallVec::new();
    for index in (0..f.operands(phi).len()).take(MAX_ENTRIES) {
        let (from, value) = (f.targets(phi)[index], f.operand(phi, index));
        let Some((branch, outcome)) = value.as_inst().and_then(|_| f.view().deciding_branch(from, f.block_of(phi)))
        else {
            continue;
        };
        if let Some(known) = chosen(f, value, outcome).or_else(|| stepped(f, value, outcome, branch)) {
            f.body.set_operand(phi, index, known);
            dropped.push(value);
        }
    }
    dropped
}
