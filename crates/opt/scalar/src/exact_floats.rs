//! `float2int`: float arithmetic that only ever sees small integers is done on integers.

use lanewright_analysis::Range;
use lanewright_ir::{BinOp, CastOp, FloatKind, FloatPred, Inst, IntPred, Op, Type, Value};
use lanewright_transform::Editor;

const MAX_DEPTH: u32 = 6;

/// Each float operation, and the same on integers.
const OPERATIONS: [(BinOp, BinOp); 3] =
    [(BinOp::FAdd, BinOp::Add), (BinOp::FSub, BinOp::Sub), (BinOp::FMul, BinOp::Mul)];

fn integer_operation(op: BinOp) -> Option<BinOp> {
    OPERATIONS.iter().find(|row| row.0 == op).map(|row| row.1)
}

/// The bounds of a float that is an integer, if it and all that it is made of are exact.
fn bounds(f: &Editor, value: Value, depth: u32) -> Option<Range> {
    let digits = match f.cx.float_kind(f.type_of(value)).filter(|_| !f.cx.is_vector(f.type_of(value)))? {
        FloatKind::Float => f32::MANTISSA_DIGITS,
        FloatKind::Double => f64::MANTISSA_DIGITS,
        _ => return None,
    };
    let (least, most) = match f.definition(value) {
        None => {
            f.cx.as_f64(value).filter(|number| number.fract() == 0.0).map(|number| (number as i128, number as i128))?
        }
        Some((Op::Cast(CastOp::SIToFP), &[integer])) => f.view().range(integer)?.signed(),
        Some((Op::Cast(CastOp::UIToFP), &[integer])) => f.view().range(integer)?.unsigned(),
        Some((Op::Binary(op), &[left, right])) if depth > 0 && f.has_one_use(value) => {
            Range::exact(integer_operation(op)?, bounds(f, left, depth - 1)?, bounds(f, right, depth - 1)?)?.signed()
        }
        _ => return None,
    };
    (least.unsigned_abs().max(most.unsigned_abs()) <= 1 << digits).then_some(Range { least, most, width: 64 })
}

fn as_integer(f: &mut Editor, value: Value, point: Inst) -> Value {
    match f.definition(value) {
        Some((Op::Cast(op), &[integer])) => f.before(point).resize(integer, Type::I64, op == CastOp::SIToFP),
        Some((Op::Binary(op), &[left, right])) => {
            let [left, right] = [left, right].map(|operand| as_integer(f, operand, point));
            f.before(point).binary(integer_operation(op).expect("it has bounds"), left, right)
        }
        _ => f.cx.int(Type::I64, f.cx.as_f64(value).unwrap_or_default() as i64).into(),
    }
}

/// Neither side is NaN, so ordered and unordered tests are alike.
fn integer_test(pred: FloatPred) -> Option<IntPred> {
    use IntPred::*;
    [Eq, Ne, Sgt, Sge, Slt, Sle].into_iter().find(|test| test.outcomes() == pred as u8 & 7)
}

pub fn compute_on_integers(f: &mut Editor) {
    for inst in f.inst_list() {
        let is_root =
            f.is_placed(inst) && matches!(f.op(inst), Op::Cast(CastOp::FPToSI | CastOp::FPToUI) | Op::FCmp(_));
        if !is_root || f.operands(inst).iter().any(|&operand| bounds(f, operand, MAX_DEPTH).is_none()) {
            continue;
        }
        let test = if let Op::FCmp(pred) = f.op(inst) { integer_test(pred) } else { None };
        let (ty, operands) = (f.type_of(inst), f.operands(inst).to_vec());
        if operands.len() == 1 || test.is_some() {
            let integers: Vec<Value> = operands.into_iter().map(|operand| as_integer(f, operand, inst)).collect();
            let mut b = f.before(inst);
            let result = match test {
                Some(pred) => b.icmp(pred, integers[0], integers[1]),
                None => b.resize(integers[0], ty, true),
            };
            f.replace_with_operands(inst, result);
        }
    }
}
