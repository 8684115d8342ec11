//! Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery, 1994).

use crate::{Site, compare_int};
use lanewright_ir::{BinOp, Builder, CastOp, Flags, IntPred, Op, Value, int};

/// The upper half of the product.
fn multiply_high(b: &mut Builder, value: Value, factor: i128, is_signed: bool) -> Value {
    let (ty, bits) = (b.type_of(value), b.cx.int_bits(b.type_of(value)).expect("an integer"));
    let wide = b.resize(value, b.cx.with_scalar(ty, b.cx.int_type(2 * bits)), is_signed);
    let product = b.binary_int(BinOp::Mul, wide, factor);
    let high = b.binary_int(BinOp::LShr, product, bits);
    b.cast(CastOp::Trunc, high, ty)
}

fn shifted(b: &mut Builder, op: BinOp, value: Value, count: u32) -> Value {
    if count == 0 { value } else { b.binary_int(op, value, count) }
}

/// The least shift for which `2^(bits + shift) / divisor`, rounded up, gives every quotient of a number of `precision` bits.
fn reciprocal(divisor: u128, bits: u32, precision: u32) -> (u128, u32) {
    let candidate = |shift: u32| {
        let factor = (1u128 << (bits + shift)) / divisor + 1;
        let excess = factor * divisor - (1 << (bits + shift));
        (excess <= 1 << (bits + shift - precision)).then_some((factor, shift))
    };
    (0..bits).find_map(candidate).expect("the divisor's logarithm will do")
}

fn unsigned_quotient(b: &mut Builder, value: Value, divisor: u128, bits: u32) -> Value {
    if divisor.is_power_of_two() {
        return shifted(b, BinOp::LShr, value, divisor.ilog2());
    }
    if divisor > int::sign_bit(bits) {
        let is_one = compare_int(b, IntPred::Uge, value, divisor as i128);
        return b.cast(CastOp::ZExt, is_one, b.type_of(value));
    }
    let (factor, shift) = reciprocal(divisor, bits, bits);
    let high = multiply_high(b, value, (factor & int::mask(bits)) as i128, false);
    if factor <= int::mask(bits) {
        return shifted(b, BinOp::LShr, high, shift);
    }
    // The factor has one bit too many, which stands for adding the value. It is halved first, so as not to overflow.
    let rest = b.binary(BinOp::Sub, value, high);
    let half = b.binary_int(BinOp::LShr, rest, 1);
    let sum = b.binary(BinOp::Add, half, high);
    shifted(b, BinOp::LShr, sum, shift - 1)
}

fn signed_quotient(b: &mut Builder, value: Value, divisor: i128, bits: u32, is_exact: bool) -> Value {
    let size = divisor.unsigned_abs();
    let quotient = if size.is_power_of_two() && (is_exact || size == 1) {
        shifted(b, BinOp::AShr, value, size.ilog2())
    } else if size.is_power_of_two() {
        let sign = b.binary_int(BinOp::AShr, value, bits - 1);
        let bias = b.binary_int(BinOp::LShr, sign, bits - size.ilog2());
        let biased = b.binary(BinOp::Add, value, bias);
        b.binary_int(BinOp::AShr, biased, size.ilog2())
    } else {
        let (factor, shift) = reciprocal(size, bits, bits - 1);
        let mut high = multiply_high(b, value, int::signed(factor, bits), true);
        if factor >= int::sign_bit(bits) {
            high = b.binary(BinOp::Add, high, value);
        }
        let (floor, is_negative) = (shifted(b, BinOp::AShr, high, shift), b.binary_int(BinOp::LShr, value, bits - 1));
        b.binary(BinOp::Add, floor, is_negative)
    };
    if divisor < 0 { b.binary(BinOp::Sub, b.int(b.type_of(value), 0), quotient) } else { quotient }
}

pub(crate) fn expand(b: &mut Builder, site: &Site) -> Option<Value> {
    let (Op::Binary(op), &[value, divisor]) = (site.op, site.operands) else { return None };
    let (number, bits) = (b.cx.as_int(divisor).filter(|&number| number != 0)?, b.cx.int_bits(site.ty)?);
    let quotient = match op {
        _ if !matches!(bits, 8 | 16 | 32 | 64) => return None,
        BinOp::URem if number.is_power_of_two() => return Some(b.binary_int(BinOp::And, value, number as i128 - 1)),
        // No lane holds the product.
        _ if bits == 64 && b.cx.is_vector(site.ty) && !number.is_power_of_two() => return None,
        BinOp::UDiv | BinOp::URem => unsigned_quotient(b, value, number, bits),
        BinOp::SDiv | BinOp::SRem => {
            signed_quotient(b, value, int::signed(number, bits), bits, site.flags.has(Flags::EXACT))
        }
        _ => return None,
    };
    if matches!(op, BinOp::UDiv | BinOp::SDiv) {
        return Some(quotient);
    }
    let product = b.binary(BinOp::Mul, quotient, divisor);
    Some(b.binary(BinOp::Sub, value, product))
}
