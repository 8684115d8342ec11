//! Rounding floats to whole numbers by plain arithmetic, for CPUs that have no instruction for it.

use crate::{BinOp, Builder, FloatPred, Intrinsic, Value};

/// A number so large that it has no fraction rounds another to an integer, when it is added and taken away.
pub fn by_addition(b: &mut Builder, how: Intrinsic, value: Value, fraction_bits: u32) -> Value {
    let (cx, ty) = (b.cx, b.type_of(value));
    let large = cx.float(ty, 2f64.powi(fraction_bits as i32)).into();
    let size = b.intrinsic(Intrinsic::Fabs, ty, &[value]);
    let sum = b.binary(BinOp::FAdd, size, large);
    let mut nearest = b.binary(BinOp::FSub, sum, large);
    if how != Intrinsic::Trunc {
        nearest = b.intrinsic(Intrinsic::CopySign, ty, &[nearest, value]);
    }
    let correction = match how {
        Intrinsic::Trunc => Some((FloatPred::Ogt, size, -1.0)),
        Intrinsic::Floor => Some((FloatPred::Ogt, value, -1.0)),
        Intrinsic::Ceil => Some((FloatPred::Olt, value, 1.0)),
        _ => None,
    };
    if let Some((pred, original, step)) = correction {
        let (is_past, back) =
            (b.fcmp(pred, nearest, original), b.binary(BinOp::FAdd, nearest, cx.float(ty, step).into()));
        let corrected = b.select(is_past, back, nearest);
        nearest = b.intrinsic(Intrinsic::CopySign, ty, &[corrected, value]);
    }
    let has_fraction = b.fcmp(FloatPred::Olt, size, large);
    b.select(has_fraction, nearest, value)
}

/// What, when truncated, gives `round(value)`, whose ties go away from zero.
pub fn plus_half(b: &mut Builder, value: Value, fraction_bits: u32) -> Value {
    let ty = b.type_of(value);
    let nearly_half = b.cx.float(ty, 0.5 - 2f64.powi(-(fraction_bits as i32) - 2)).into();
    let away = b.intrinsic(Intrinsic::CopySign, ty, &[nearly_half, value]);
    b.binary(BinOp::FAdd, value, away)
}
