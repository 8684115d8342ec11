//! Rust's `as` from floats to integers, for x86, whose code generator would convert lane by lane.

use lanewright_ir::{Builder, CastOp, FloatPred, Inst, Intrinsic, Type, Value};
use lanewright_transform::Editor;

/// For a register of floats.
pub(super) const COST: u32 = 6;

/// The least and the greatest result, if the operation is such a conversion and a signed word holds them.
pub(super) fn limits(f: &Editor, inst: Inst) -> Option<(i64, i64)> {
    let intrinsic = f.op(inst).intrinsic().filter(|_| f.cpu().triple.is_x86())?;
    let bits = f.cx.int_bits(f.type_of(inst))?;
    match (intrinsic, bits) {
        (Intrinsic::FPToUISat, 8 | 16) => Some((0, (1 << bits) - 1)),
        (Intrinsic::FPToSISat, 8 | 16 | 32) => Some((-(1 << (bits - 1)), (1 << (bits - 1)) - 1)),
        _ => None,
    }
}

/// Clamps, and then converts. A NaN gives 0.
pub(super) fn convert(b: &mut Builder, floats: Value, ty: Type, lanes: u32, (least, most): (i64, i64)) -> Value {
    let (cx, from) = (b.cx, b.type_of(floats));
    let number = |value: f64| Value::from(cx.float(from, value));
    // A `float` cannot hold the greatest word.
    let is_inexact = cx.scalar_type(from) == Type::FLOAT && most == i64::from(i32::MAX);
    let highest = if is_inexact { f64::from((most as f32).next_down()) } else { most as f64 };
    let floats = b.freeze(floats);
    let clamp = |value: Value, (pred, bound): (FloatPred, f64)| {
        let is_within = b.fcmp(pred, value, number(bound));
        b.select(is_within, value, number(bound))
    };
    let clamped = [(FloatPred::Ogt, least as f64), (FloatPred::Olt, highest)].into_iter().fold(floats, clamp);
    let words = b.cast(CastOp::FPToSI, clamped, cx.vector_type(Type::I32, lanes));
    let mut result = b.resize(words, ty, true);
    if is_inexact {
        let is_beyond = b.fcmp(FloatPred::Ogt, floats, number(highest));
        result = b.select(is_beyond, b.int(ty, most), result);
    }
    if least < 0 {
        let is_number = b.fcmp(FloatPred::Ord, floats, floats);
        result = b.select(is_number, result, b.int(ty, 0));
    }
    result
}
