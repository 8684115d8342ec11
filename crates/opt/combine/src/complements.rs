//! Moves a `not` into an expression whose every leaf takes it for free.
//!
//! ```text
//! not (and (icmp eq a, b), (not c))   =>   or (icmp ne a, b), c
//! ```

use crate::combiner::Change;
use crate::rules::is_immediate;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, Call, Flags, Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 4;

/// The operation that gives the complement, and a bit for each operand that must be complemented for it.
fn opposite(f: View, inst: Inst) -> Option<(Op, u8)> {
    use {BinOp::*, Intrinsic::*};
    let call = |intrinsic| Op::Intrinsic(intrinsic, Call::PLAIN);
    Some(match f.op(inst) {
        Op::ICmp(pred) => (Op::ICmp(pred.inverse()), 0),
        Op::Binary(And) => (Op::Binary(Or), 0b11),
        Op::Binary(Or) => (Op::Binary(And), 0b11),
        Op::Binary(Xor) => (Op::Binary(Xor), 0b10),
        Op::Binary(AShr) => (Op::Binary(AShr), 0b01),
        Op::Binary(Sub) => (Op::Binary(Add), 0b01),
        Op::Intrinsic(SMin, _) => (call(SMax), 0b11),
        Op::Intrinsic(SMax, _) => (call(SMin), 0b11),
        Op::Intrinsic(UMin, _) => (call(UMax), 0b11),
        Op::Intrinsic(UMax, _) => (call(UMin), 0b11),
        // A conjunction or a disjunction stays one, so its condition is complemented too.
        Op::Select if is_logical(f, inst) => (Op::Select, 0b111),
        Op::Select => (Op::Select, 0b110),
        _ => return None,
    })
}

fn is_logical(f: View, inst: Inst) -> bool {
    f.op(inst) == Op::Select && [true, false].iter().any(|&is_and| f.as_logical(inst.into(), is_and).is_some())
}

fn is_free(f: View, value: Value, depth: u32) -> bool {
    let Some(inst) = value.as_inst() else { return is_immediate(f, value) };
    let operands_are_free = |(_, which): (Op, u8)| {
        (0..).zip(f.operands(inst)).all(|(index, &operand)| which >> index & 1 == 0 || is_free(f, operand, depth - 1))
    };
    f.as_not(value).is_some() || (depth > 0 && f.has_one_use(inst) && opposite(f, inst).is_some_and(operands_are_free))
}

fn complement(f: &mut Editor, before: Inst, value: Value) -> Value {
    if let Some(inner) = f.view().as_not(value) {
        return inner;
    }
    let Some((inst, (op, which))) = value.as_inst().and_then(|inst| Some((inst, opposite(f.view(), inst)?))) else {
        return f.before(before).not(value);
    };
    let (ty, mut operands) = (f.type_of(inst), SmallVec::<[Value; 3]>::from(f.operands(inst)));
    for (_, operand) in (0..).zip(&mut operands).filter(|(index, _)| which >> index & 1 != 0) {
        *operand = complement(f, before, *operand);
    }
    if is_logical(f.view(), inst) {
        operands.swap(1, 2);
    }
    f.before(before).emit(op, Flags::NONE, ty, &operands)
}

pub(crate) fn absorb(f: &mut Editor, inst: Inst) -> Option<Change> {
    let value = f.view().as_not(inst.into())?;
    // The SPMD passes know the mask of an `else` as the `not` of that of its `if`.
    let is_mask = f.cx.is_vector(f.type_of(inst)) && f.gang().is_some();
    (!is_mask && is_free(f.view(), value, MAX_DEPTH)).then(|| complement(f, inst, value).into())
}
