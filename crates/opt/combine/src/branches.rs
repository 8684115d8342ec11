//! Folds of branches and switches.

use crate::combiner::Change;
use lanewright_ir::{BinOp, Block, CastOp, Flags, Inst, Op, Value};
use lanewright_transform::Editor;

/// Where a branch or a switch on a constant goes.
#[inline]
pub(crate) fn decided_target(f: &Editor, inst: Inst) -> Option<Block> {
    let (op @ (Op::CondBr | Op::Switch), &[condition, ref cases @ ..]) = (f.op(inst), f.operands(inst)) else {
        return None;
    };
    let is_false = f.cx.as_int(condition)? == 0;
    let case = || cases.iter().position(|&case| case == condition).map_or(0, |index| index + 1);
    Some(f.targets(inst)[if op == Op::CondBr { usize::from(is_false) } else { case() }])
}

pub(crate) fn take_decided_edge(f: &mut Editor, branch: Inst) {
    if f.is_placed(branch)
        && let Some(target) = decided_target(f, branch)
    {
        f.end_with_jump(f.block_of(branch), Some(target));
    }
}

/// Switches on `x` in place of `x + constant`, `x ^ constant` or of an extension of `x`.
pub(crate) fn narrow_switch(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (op, operands) = f.definition(f.operand(inst, 0))?;
    let (cx, subject, wide) = (f.cx, *operands.first()?, f.type_of(f.operand(inst, 0)));
    let ty = f.type_of(subject);
    let case_for = |&case: &Value| {
        let case = case.as_constant()?;
        match op {
            Op::Binary(BinOp::Add) => {
                cx.fold(Op::Binary(BinOp::Sub), Flags::NONE, ty, &[case, operands[1].as_constant()?])
            }
            Op::Binary(BinOp::Xor) => cx.fold(op, Flags::NONE, ty, &[case, operands[1].as_constant()?]),
            Op::Cast(CastOp::ZExt | CastOp::SExt) if crate::is_good_width(cx, cx.int_bits(ty)?) => {
                let narrow = cx.fold(Op::Cast(CastOp::Trunc), Flags::NONE, ty, &[case])?;
                (cx.fold(op, Flags::NONE, wide, &[narrow]) == Some(case)).then_some(narrow)
            }
            _ => None,
        }
        .filter(|&case| cx.as_int(case).is_some())
        .map(Value::from)
    };
    let cases: Vec<Value> = f.operands(inst)[1..].iter().map(case_for).collect::<Option<_>>()?;
    if cases.is_empty() {
        return None;
    }
    f.body.set_operands(inst, &[&[subject], &cases[..]].concat());
    Some(Change::Edited)
}
