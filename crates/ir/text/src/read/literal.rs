//! Integer and float literals.

use super::lexer::Kind;
use super::{Read, Reader, fail};
use lanewright_ir::{Constant, ConstantKind, FloatKind, Type, TypeKind, int};
use num_bigint::BigInt;

/// Converting decimal takes quadratic time.
const MAX_DIGITS: usize = 100_000;

/// The value of a double in another format, if that holds it exactly.
fn narrow(bits: u64, kind: FloatKind) -> Option<u128> {
    let (exponent_bits, fraction_bits) = match kind {
        FloatKind::Double | FloatKind::PpcFp128 => return Some(bits.into()),
        FloatKind::Float if f64::from_bits(bits).is_nan() => (8, 23),
        FloatKind::BFloat if f64::from_bits(bits).is_nan() => (8, 7),
        FloatKind::Half if f64::from_bits(bits).is_nan() => (5, 10),
        _ => return FloatKind::Double.convert(bits.into(), kind).filter(|result| result.1).map(|result| result.0),
    };
    // A conversion would make a signalling NaN quiet.
    let (bits, dropped) = (u128::from(bits), 52 - fraction_bits);
    let head = (bits >> 63) << exponent_bits | int::mask(exponent_bits);
    (bits & int::mask(dropped) == 0).then_some(head << fraction_bits | (bits & int::mask(52)) >> dropped)
}

fn float_bits(text: &str, kind: FloatKind) -> Option<u128> {
    let Some(digits) = text.strip_prefix("0x") else { return narrow(text.parse::<f64>().ok()?.to_bits(), kind) };
    let letter = match kind {
        FloatKind::Half => 'H',
        FloatKind::BFloat => 'R',
        FloatKind::X86Fp80 => 'K',
        FloatKind::Fp128 => 'L',
        FloatKind::PpcFp128 => 'M',
        FloatKind::Float | FloatKind::Double => 'x',
    };
    let Some(digits) = digits.strip_prefix(letter) else { return narrow(u64::from_str_radix(digits, 16).ok()?, kind) };
    let bits = u128::from_str_radix(digits, 16).ok().filter(|&bits| bits <= int::mask(kind.bits()))?;
    // The 128-bit formats are written with the low word first.
    Some(if kind.bits() == 128 { bits.rotate_left(64) } else { bits })
}

impl Reader<'_> {
    /// As in LLVM, a value too large for its type is truncated.
    #[inline]
    pub(super) fn integer(&mut self, ty: Type) -> Read<Constant> {
        let token = self.take(Kind::Integer, "an integer")?;
        let TypeKind::Int(bits) = *self.cx.type_kind(ty) else {
            return fail(token.start, "an integer constant must have an integer type");
        };
        let text = token.bare_text();
        if let Some(value) = token.number().map(i128::from).or_else(|| text.parse().ok()) {
            return Ok(match bits {
                ..=128 => self.cx.constant(ty, ConstantKind::Int(value as u128 & int::mask(bits))),
                _ => self.cx.int(ty, value),
            });
        }
        let value = match text.split_once("0x") {
            Some((sign, digits)) => BigInt::parse_bytes(digits.as_bytes(), 16).map(|value| match sign {
                "s" if value.bits() > 0 => &value - (BigInt::from(1) << value.bits()),
                _ => value,
            }),
            None if text.len() > MAX_DIGITS => {
                return fail(token.start, format!("the number has more than the limit of {MAX_DIGITS} digits"));
            }
            None => text.parse().ok(),
        };
        let Some(value) = value else { return fail(token.start, "the number is malformed") };
        let low_bits = value & ((BigInt::from(1) << bits) - 1);
        Ok(self.cx.wide_int(ty, BigInt::to_u64_digits(&low_bits).1))
    }

    pub(super) fn float(&mut self, ty: Type) -> Read<Constant> {
        let token = self.advance();
        let TypeKind::Float(kind) = *self.cx.type_kind(ty) else {
            return fail(token.start, "a float constant must have a float type");
        };
        match float_bits(token.bare_text(), kind) {
            Some(bits) => Ok(self.cx.float_from_bits(ty, bits)),
            None => fail(token.start, format!("this is not exactly a value of type `{}`", kind.keyword())),
        }
    }
}
