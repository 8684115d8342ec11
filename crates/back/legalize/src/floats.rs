//! Float intrinsics and conversions, in terms of arithmetic, comparisons and bits.

use crate::{Site, as_bits, compare_int, float_like};
use lanewright_analysis::View;
use lanewright_ir::{
    BinOp, Builder, CastOp, Flags, FloatPred, Inst, IntPred, Intrinsic, Op, Type, Value, int, rounding,
};

/// The bits of the fraction and of the whole.
fn format(b: &Builder, ty: Type) -> Option<(u32, u32)> {
    [(Type::HALF, (10, 16)), (Type::FLOAT, (23, 32)), (Type::DOUBLE, (52, 64))]
        .into_iter()
        .find(|row| row.0 == b.cx.scalar_type(ty))
        .map(|row| row.1)
}

fn with_bits(b: &mut Builder, value: Value, op: BinOp, operand: i128) -> Value {
    let (ty, bits) = (b.type_of(value), as_bits(b, value));
    let result = b.binary_int(op, bits, operand);
    b.cast(CastOp::BitCast, result, ty)
}

/// The classes are bits in the order: signalling and quiet NaN, then from negative infinity up to positive.
fn is_in_classes(b: &mut Builder, value: Value, classes: u128, (fraction, bits): (u32, u32), ty: Type) -> Value {
    let (whole, sign, normal) = (as_bits(b, value), int::sign_bit(bits) as i128, 1i128 << fraction);
    let (size, infinity) = (b.binary_int(BinOp::And, whole, sign - 1), sign - normal);
    let sizes = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)];
    let nans = [(infinity + 1, infinity + normal / 2), (infinity + normal / 2, sign)].map(|range| (size, range));
    let negative = sizes.into_iter().rev().map(|(first, end)| (whole, (sign + first, sign + end)));
    let all = nans.into_iter().chain(negative).chain(sizes.map(|range| (whole, range)));
    all.enumerate().filter(|pair| classes >> pair.0 & 1 != 0).fold(b.int(ty, 0), |any, (_, (tested, (first, end)))| {
        let above = b.binary_int(BinOp::Sub, tested, first);
        let is_in = compare_int(b, IntPred::Ult, above, end - first);
        b.binary(BinOp::Or, is_in, any)
    })
}

fn intrinsic(b: &mut Builder, intrinsic: Intrinsic, site: &Site) -> Option<Value> {
    use Intrinsic::*;
    let (&Site { ty, flags, operands, .. }, x, y) = (site, *site.operands.first()?, *site.operands.last()?);
    let (fraction, bits) = format(b, b.type_of(x))?;
    let sign = int::sign_bit(bits) as i128;
    Some(match intrinsic {
        Fabs => with_bits(b, x, BinOp::And, sign - 1),
        CopySign => {
            let [size, sign] = [(x, sign - 1), (y, sign)].map(|(value, kept)| {
                let bits = as_bits(b, value);
                b.binary_int(BinOp::And, bits, kept)
            });
            let signed = b.binary(BinOp::Or, size, sign);
            b.cast(CastOp::BitCast, signed, ty)
        }
        Floor | Ceil | Trunc | RoundEven | Rint | NearbyInt => rounding::by_addition(b, intrinsic, x, fraction),
        Round => {
            let sum = rounding::plus_half(b, x, fraction);
            b.intrinsic(Trunc, ty, &[sum])
        }
        FMulAdd => {
            let product = b.binary_with(BinOp::FMul, flags | Flags::CONTRACT, x, operands[1]);
            b.binary_with(BinOp::FAdd, flags | Flags::CONTRACT, product, y)
        }
        MinNum | MaxNum => {
            let is_second = b.fcmp(if intrinsic == MinNum { FloatPred::Olt } else { FloatPred::Ogt }, y, x);
            let (picked, is_nan) = (b.select(is_second, y, x), b.fcmp(FloatPred::Uno, x, x));
            b.select(is_nan, y, picked)
        }
        RcpEstimate => b.binary(BinOp::FDiv, float_like(b, x, 1.0), x),
        RsqrtEstimate => {
            let root = b.intrinsic(Sqrt, ty, &[x]);
            b.binary(BinOp::FDiv, float_like(b, x, 1.0), root)
        }
        IsFpClass => is_in_classes(b, x, b.cx.as_int(y)?, (fraction, bits), ty),
        _ => return None,
    })
}

/// `2^power + bits * 2^(power - 52)`, for bits that fit in the fraction.
fn as_fraction(b: &mut Builder, bits: Value, power: i32, ty: Type) -> Value {
    let biased = b.binary_int(BinOp::Or, bits, 2f64.powi(power).to_bits());
    b.cast(CastOp::BitCast, biased, ty)
}

/// Each half becomes the fraction of a double, and only their sum rounds.
fn doubles_of_longs(b: &mut Builder, is_signed: bool, value: Value, ty: Type) -> Value {
    let bias = if is_signed { 1u64 << 63 } else { 0 };
    let (biased, low) = (b.binary_int(BinOp::Xor, value, bias), b.binary_int(BinOp::And, value, u32::MAX));
    let high = b.binary_int(BinOp::LShr, biased, 32);
    let (high, low) = (as_fraction(b, high, 84, ty), as_fraction(b, low, 52, ty));
    let high = b.binary(BinOp::FSub, high, float_like(b, high, 2f64.powi(84) + 2f64.powi(52) + bias as f64));
    b.binary(BinOp::FAdd, high, low)
}

fn from_integer(b: &mut Builder, is_signed: bool, value: Value, ty: Type) -> Option<Value> {
    let (cx, own, bits) = (b.cx, b.type_of(value), b.cx.int_bits(b.type_of(value))?);
    let (is_vector, is_doubles) = (cx.is_vector(own), cx.is_vector(own) && cx.scalar_type(ty) == Type::DOUBLE);
    // There and back again, a float only loses its fraction, and the sign of a zero. Programs ask in this way whether
    // one fits, so one that does not gives what the instructions would.
    if let Some((Op::Cast(CastOp::FPToSI), &[float])) = b.body.definition(value)
        && (is_signed, is_vector, bits, b.type_of(float)) == (true, true, 64, ty)
        && matches!(cx.scalar_type(ty), Type::FLOAT | Type::DOUBLE)
    {
        let whole = b.intrinsic(Intrinsic::Trunc, ty, &[float]);
        let (whole, size) =
            (b.binary(BinOp::FAdd, whole, float_like(b, whole, 0.0)), b.intrinsic(Intrinsic::Fabs, ty, &[float]));
        let fits = b.fcmp(FloatPred::Olt, size, float_like(b, size, 2f64.powi(63)));
        return Some(b.select(fits, whole, float_like(b, size, -(2f64.powi(63)))));
    }
    Some(match bits {
        ..=31 | 33..=63 => {
            let wide = b.resize(value, cx.with_scalar(own, if bits < 32 { Type::I32 } else { Type::I64 }), is_signed);
            b.cast(CastOp::SIToFP, wide, ty)
        }
        64 if is_doubles => doubles_of_longs(b, is_signed, value, ty),
        _ if is_signed => return None,
        32 if is_doubles => {
            let wide = b.cast(CastOp::ZExt, value, cx.with_scalar(own, Type::I64));
            let biased = as_fraction(b, wide, 52, ty);
            b.binary(BinOp::FSub, biased, float_like(b, biased, 2f64.powi(52)))
        }
        32 if !is_vector => {
            let wide = b.cast(CastOp::ZExt, value, Type::I64);
            b.cast(CastOp::SIToFP, wide, ty)
        }
        // Both halves are exact, so only their sum rounds.
        32 => {
            let halves = [b.binary_int(BinOp::LShr, value, 16), b.binary_int(BinOp::And, value, u16::MAX)];
            let [high, low] = halves.map(|half| b.cast(CastOp::SIToFP, half, ty));
            let high = b.binary_with(BinOp::FMul, Flags::CONTRACT, high, float_like(b, high, 65536.0));
            b.binary_with(BinOp::FAdd, Flags::CONTRACT, high, low)
        }
        // A number with its top bit set is halved first, and keeps a sticky bit for the rounding.
        64 if !is_vector => {
            let (half, sticky) = (b.binary_int(BinOp::LShr, value, 1), b.binary_int(BinOp::And, value, 1));
            let (halved, is_large) = (b.binary(BinOp::Or, half, sticky), compare_int(b, IntPred::Slt, value, 0));
            let small = b.select(is_large, halved, value);
            let converted = b.cast(CastOp::SIToFP, small, ty);
            let doubled = b.binary(BinOp::FAdd, converted, converted);
            b.select(is_large, doubled, converted)
        }
        _ => return None,
    })
}

fn to_integer(b: &mut Builder, is_signed: bool, value: Value, ty: Type) -> Option<Value> {
    let (cx, bits) = (b.cx, b.cx.int_bits(ty)?);
    if matches!(bits, 0..=31 | 33..=63) || (bits == 32 && !is_signed && !cx.is_vector(ty)) {
        let wide = b.cast(CastOp::FPToSI, value, cx.with_scalar(ty, if bits < 32 { Type::I32 } else { Type::I64 }));
        return Some(b.cast(CastOp::Trunc, wide, ty));
    }
    if is_signed || bits > 64 {
        return None;
    }
    if bits == 32 && cx.scalar_type(b.type_of(value)) == Type::DOUBLE {
        // Added to a number whose last bit counts ones, it lands in the low bits.
        let whole = b.intrinsic(Intrinsic::Trunc, b.type_of(value), &[value]);
        let sum = b.binary(BinOp::FAdd, whole, float_like(b, value, 1.5 * 2f64.powi(52)));
        let sum = as_bits(b, sum);
        return Some(b.cast(CastOp::Trunc, sum, ty));
    }
    let top = float_like(b, value, 2f64.powi(bits as i32 - 1));
    let (is_large, rest) = (b.fcmp(FloatPred::Oge, value, top), b.binary(BinOp::FSub, value, top));
    let (small, top_bit) =
        (b.select(is_large, rest, value), b.select(is_large, b.int(ty, int::sign_bit(bits) as i128), b.int(ty, 0)));
    let converted = b.cast(CastOp::FPToSI, small, ty);
    Some(b.binary(BinOp::Xor, converted, top_bit))
}

/// An estimate, and one step of Newton's method.
fn reciprocal_root(b: &mut Builder, value: Value) -> Value {
    let product = |b: &mut Builder, left, right| b.binary_with(BinOp::FMul, Flags::CONTRACT, left, right);
    let estimate = b.intrinsic(Intrinsic::RsqrtEstimate, b.type_of(value), &[value]);
    let (root, half) = (product(b, value, estimate), product(b, estimate, float_like(b, value, 0.5)));
    let nearly_one = product(b, root, estimate);
    let error = b.binary_with(BinOp::FSub, Flags::CONTRACT, float_like(b, value, 3.0), nearly_one);
    product(b, half, error)
}

/// For `1 / sqrt(x)` of vectors of floats, where the flags allow an estimate: `x`.
pub fn estimable_root(f: View, inst: Inst) -> Option<Value> {
    let (one, root) = f.as_binary(inst.into(), BinOp::FDiv).filter(|_| f.flags(inst).has(Flags::ARCP))?;
    let (ty, operands) = (f.type_of(inst), f.as_intrinsic(root, Intrinsic::Sqrt)?);
    let is_floats = f.cx.is_vector(ty) && f.cx.scalar_type(ty) == Type::FLOAT;
    (is_floats && f.cx.as_f64(one) == Some(1.0) && f.has_one_use(root)).then_some(operands[0])
}

pub(crate) fn expand(b: &mut Builder, site: &Site) -> Option<Value> {
    match (site.op, site.operands) {
        (Op::Intrinsic(id, _), _) => intrinsic(b, id, site),
        (Op::Binary(BinOp::FDiv), _) => estimable_root(site.view(b), site.inst).map(|value| reciprocal_root(b, value)),
        (Op::FNeg, &[value]) => {
            format(b, site.ty).map(|(_, bits)| with_bits(b, value, BinOp::Xor, int::sign_bit(bits) as i128))
        }
        (Op::Cast(op @ (CastOp::SIToFP | CastOp::UIToFP)), &[value]) => {
            let is_small = op == CastOp::UIToFP && site.flags.has(Flags::NNEG);
            if is_small {
                Some(b.cast(CastOp::SIToFP, value, site.ty))
            } else {
                from_integer(b, op == CastOp::SIToFP, value, site.ty)
            }
        }
        (Op::Cast(op @ (CastOp::FPToSI | CastOp::FPToUI)), &[value]) => {
            to_integer(b, op == CastOp::FPToSI, value, site.ty)
        }
        (Op::FCmp(pred @ (FloatPred::One | FloatPred::Ueq)), &[left, right]) => {
            let preds = if pred == FloatPred::One {
                [FloatPred::Olt, FloatPred::Ogt]
            } else {
                [FloatPred::Oeq, FloatPred::Uno]
            };
            let [first, second] = preds.map(|pred| b.fcmp(pred, left, right));
            Some(b.binary(BinOp::Or, first, second))
        }
        (Op::FCmp(pred @ (FloatPred::True | FloatPred::False)), _) => {
            Some(b.int(site.ty, i32::from(pred == FloatPred::True)))
        }
        _ => None,
    }
}
