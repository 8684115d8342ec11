//! `half`: arithmetic goes through `float`, which rounds the basic operations right, and conversions through bits.

use crate::{Site, as_bits, compare_int, float_like, with_lanes_as};
use lanewright_ir::{BinOp, Builder, CastOp, FloatPred, IntPred, Intrinsic, Op, Type, Value};

const SIGN: i32 = 0x8000;
const INFINITY: i32 = 0x7c00;
const QUIET_NAN: i32 = 0x7e00;
const LEAST_NORMAL: i32 = 0x400;
/// How much larger a float's exponent bias is, in the place of its exponent.
const FLOAT_BIAS: i32 = (127 - 15) << 23;
/// The same for a double, in the place of a half's exponent.
const DOUBLE_BIAS: i32 = (1023 - 15) << 10;
/// The fraction bits that a double has more.
const DOUBLE_SHIFT: u32 = 42;
/// The least number that rounds to infinity.
const OVERFLOW: f64 = 65520.0;

fn to_float(b: &mut Builder, value: Value) -> Value {
    let (bits, words) = (as_bits(b, value), b.cx.with_scalar(b.type_of(value), Type::I32));
    let whole = b.cast(CastOp::ZExt, bits, words);
    let rest = b.binary_int(BinOp::And, whole, SIGN - 1);
    let count = b.cast(CastOp::SIToFP, rest, b.cx.with_scalar(words, Type::FLOAT));
    let scaled = b.binary(BinOp::FMul, count, float_like(b, count, 2f64.powi(-24)));
    let (tiny, is_finite) = (as_bits(b, scaled), compare_int(b, IntPred::Slt, rest, INFINITY));
    let (bias, shifted) = (
        b.select(is_finite, b.int(words, FLOAT_BIAS), b.int(words, 2 * FLOAT_BIAS)),
        b.binary_int(BinOp::Shl, rest, 13),
    );
    let (normal, is_tiny) = (b.binary(BinOp::Add, shifted, bias), compare_int(b, IntPred::Slt, rest, LEAST_NORMAL));
    let (size, top) = (b.select(is_tiny, tiny, normal), b.binary_int(BinOp::And, whole, SIGN));
    let sign = b.binary_int(BinOp::Shl, top, 16);
    let signed = b.binary(BinOp::Or, size, sign);
    with_lanes_as(b, signed, Type::FLOAT)
}

/// Adding 2^28 rounds a subnormal result into the last bits. A normal one is rounded to even in integers.
fn from_double(b: &mut Builder, value: Value) -> Value {
    let (whole, magnitude) = (as_bits(b, value), b.intrinsic(Intrinsic::Fabs, b.type_of(value), &[value]));
    let (ty, rest) = (b.type_of(whole), as_bits(b, magnitude));
    let sum = b.binary(BinOp::FAdd, magnitude, float_like(b, value, 2f64.powi(28)));
    let sum = as_bits(b, sum);
    let (tiny, kept) =
        (b.binary_int(BinOp::And, sum, 2 * LEAST_NORMAL - 1), b.binary_int(BinOp::LShr, rest, DOUBLE_SHIFT));
    let (odd, halfway) =
        (b.binary_int(BinOp::And, kept, 1), b.binary_int(BinOp::Add, rest, (1i64 << (DOUBLE_SHIFT - 1)) - 1));
    let rounded = b.binary(BinOp::Add, halfway, odd);
    let shifted = b.binary_int(BinOp::LShr, rounded, DOUBLE_SHIFT);
    let (normal, payload) = (b.binary_int(BinOp::Sub, shifted, DOUBLE_BIAS), b.binary_int(BinOp::And, kept, 0x1ff));
    let nan = b.binary_int(BinOp::Or, payload, QUIET_NAN);
    let cases = [
        (FloatPred::Olt, 2f64.powi(-14), tiny),
        (FloatPred::Oge, OVERFLOW, b.int(ty, INFINITY)),
        (FloatPred::Uno, 0.0, nan),
    ];
    let size = cases.into_iter().fold(normal, |size, (pred, bound, special)| {
        let is_special = b.fcmp(pred, magnitude, float_like(b, value, bound));
        b.select(is_special, special, size)
    });
    let top = b.binary_int(BinOp::LShr, whole, 48);
    let sign = b.binary_int(BinOp::And, top, SIGN);
    let signed = b.binary(BinOp::Or, size, sign);
    let bits = b.cast(CastOp::Trunc, signed, b.cx.with_scalar(ty, Type::I16));
    with_lanes_as(b, bits, Type::HALF)
}

pub(crate) fn expand(b: &mut Builder, site: &Site) -> Option<Value> {
    let (cx, &Site { op, flags, ty, operands, .. }) = (b.cx, site);
    let is_half = |ty: Type| cx.scalar_type(ty) == Type::HALF;
    let computes = match op {
        Op::Binary(_) | Op::FCmp(_) => true,
        Op::Cast(cast) => cast != CastOp::BitCast,
        Op::Intrinsic(Intrinsic::Fabs | Intrinsic::CopySign | Intrinsic::IsFpClass, _) => false,
        Op::Intrinsic(intrinsic, _) => intrinsic.is_lanewise(),
        _ => false,
    };
    if !computes || !(is_half(ty) || is_half(b.type_of(*operands.first()?))) {
        return None;
    }
    // A fused sum needs more than twice the bits to round once.
    let wider = cx.with_scalar(
        b.type_of(operands[0]),
        if op.intrinsic() == Some(Intrinsic::Fma) { Type::DOUBLE } else { Type::FLOAT },
    );
    Some(match (op, cx.scalar_type(b.type_of(operands[0]))) {
        (Op::Cast(CastOp::FPExt), _) if ty == wider => to_float(b, operands[0]),
        (Op::Cast(CastOp::FPTrunc), _) => {
            let exact = b.cast(CastOp::FPExt, operands[0], cx.with_scalar(ty, Type::DOUBLE));
            from_double(b, exact)
        }
        _ => {
            let mut widen = |&operand: &Value| {
                if is_half(b.type_of(operand)) {
                    b.insert(Op::Cast(CastOp::FPExt), wider, &[operand]).into()
                } else {
                    operand
                }
            };
            let operands: Vec<Value> = operands.iter().map(&mut widen).collect();
            let op = if op.intrinsic() == Some(Intrinsic::Fma) {
                Op::Intrinsic(Intrinsic::FMulAdd, lanewright_ir::Call::PLAIN)
            } else {
                op
            };
            let result = b.emit(op, flags, if is_half(ty) { wider } else { ty }, &operands);
            b.cast(CastOp::FPTrunc, result, ty)
        }
    })
}
