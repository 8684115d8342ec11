//! Operations that x86's code generator would do lane by lane: Rust's `as` from floats to integers, and rounding before SSE4.

use lanewright_ir::{Builder, CastOp, FloatPred, Inst, Intrinsic, Type, Value, rounding};
use lanewright_transform::Editor;

#[derive(Clone, Copy)]
pub(super) enum Expansion {
    /// With the least and the greatest result.
    Saturation(i64, i64),
    Rounding(Intrinsic),
}

impl Expansion {
    pub fn of(f: &Editor, inst: Inst) -> Option<Expansion> {
        let intrinsic = f.op(inst).intrinsic().filter(|_| f.cpu().triple.is_x86())?;
        match (intrinsic, f.cx.int_bits(f.type_of(inst))) {
            (Intrinsic::FPToUISat, Some(bits @ (8 | 16 | 32))) => Some(Expansion::Saturation(0, (1 << bits) - 1)),
            (Intrinsic::FPToSISat, Some(bits @ (8 | 16 | 32))) => {
                Some(Expansion::Saturation(-(1 << (bits - 1)), (1 << (bits - 1)) - 1))
            }
            (how, _) if f.cpu().rounds_by_call(how) => Some(Expansion::Rounding(how)),
            _ => None,
        }
    }

    /// For a register of floats.
    pub fn cost(self) -> u32 {
        match self {
            Expansion::Saturation(_, most) if most > i32::MAX.into() => 12,
            Expansion::Saturation(..) => 6,
            Expansion::Rounding(_) => 14,
        }
    }

    /// `ty` is the vector that it gives.
    pub fn emit(self, b: &mut Builder, floats: Value, ty: Type) -> Value {
        let floats = b.freeze(floats);
        let fraction_bits =
            if b.cx.scalar_type(ty) == Type::FLOAT { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS } - 1;
        match self {
            Expansion::Saturation(least, most) => saturate(b, floats, ty, least, most),
            Expansion::Rounding(Intrinsic::Round) => {
                let sum = rounding::plus_half(b, floats, fraction_bits);
                rounding::by_addition(b, Intrinsic::Trunc, sum, fraction_bits)
            }
            Expansion::Rounding(how) => rounding::by_addition(b, how, floats, fraction_bits),
        }
    }
}

/// Clamps, and then converts. A NaN gives 0.
fn saturate(b: &mut Builder, floats: Value, ty: Type, least: i64, most: i64) -> Value {
    let (cx, from) = (b.cx, b.type_of(floats));
    let number = |value: f64| Value::from(cx.float(from, value));
    // A `float` cannot hold the greatest word.
    let is_inexact = cx.scalar_type(from) == Type::FLOAT && most >= i64::from(i32::MAX);
    let highest = if is_inexact { f64::from((most as f32).next_down()) } else { most as f64 };
    let clamp = |value: Value, (pred, bound): (FloatPred, f64)| {
        let is_within = b.fcmp(pred, value, number(bound));
        b.select(is_within, value, number(bound))
    };
    let clamped = [(FloatPred::Ogt, least as f64), (FloatPred::Olt, highest)].into_iter().fold(floats, clamp);
    let cast = if most > i32::MAX.into() { CastOp::FPToUI } else { CastOp::FPToSI };
    let words = b.cast(cast, clamped, cx.vector_type(Type::I32, cx.lanes(ty).expect("it is a vector")));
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
