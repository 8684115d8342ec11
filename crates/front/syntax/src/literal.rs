//! The values of number and string tokens.

use crate::ast::Scalar;
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

/// A float's value is given as the bits of the equal `f64`.
pub(crate) fn number(text: &str) -> Result<(Scalar, u64), String> {
    let (radix, digits) = match text.get(..2) {
        Some("0x" | "0X") => (16, &text[2..]),
        Some("0b" | "0B") => (2, &text[2..]),
        _ => (10, text),
    };
    let float_marks: &[char] = if radix == 16 { &['.', 'p', 'P'] } else { &['.', 'e', 'E', 'd', 'D', 'f', 'F'] };
    if digits.contains(float_marks) { float(text, radix == 16) } else { integer(text, digits, radix) }
}

fn integer(text: &str, digits: &str, radix: u32) -> Result<(Scalar, u64), String> {
    let (digits, suffix) = digits.split_at(digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len()));
    let scale = ['k', 'M', 'G'].iter().position(|&unit| suffix.starts_with(unit)).map_or(0, |index| index + 1);
    let suffix = &suffix[scale.min(1)..];
    let length = suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U'])).unwrap_or(suffix);
    let is_unsigned = length.len() < suffix.len();
    if digits.is_empty() || !["", "l", "L", "ll", "LL"].contains(&length) {
        return Err(format!("syntax error: `{text}` is not a number"));
    }
    let value = u64::from_str_radix(digits, radix).ok().and_then(|value| value.checked_mul(1 << (10 * scale)));
    let value = value.ok_or_else(|| format!("`{text}` does not fit in 64 bits"))?;
    let bits = if length.len() == 2 || value > u64::from(u32::MAX) { 64 } else { 32 };
    let fits_signed = value >> (bits - 1) == 0;
    let scalar = Scalar::integer(bits, !is_unsigned && (fits_signed || length.len() == 2));
    Ok((scalar, value))
}

fn float(text: &str, is_hex: bool) -> Result<(Scalar, u64), String> {
    let lower = text.to_ascii_lowercase();
    let suffixes = [("f16", Scalar::Float16), ("f", Scalar::Float), ("d", Scalar::Double)];
    let suffixed = suffixes.iter().find_map(|&(suffix, scalar)| Some((lower.strip_suffix(suffix)?, scalar)));
    let (digits, scalar) = match suffixed {
        Some((digits, scalar)) => (digits.to_owned(), scalar),
        None if !is_hex && lower.contains('d') => (lower.replace('d', "e"), Scalar::Double),
        None => (lower.clone(), Scalar::Float),
    };

    fn exactly<F: Float + FloatConvert<Double>>(digits: &str) -> Option<f64> {
        let wide: Double = digits.parse::<F>().ok()?.convert(&mut false).value;
        Some(f64::from_bits(wide.to_bits() as u64))
    }
    let value = match (scalar, is_hex) {
        (Scalar::Float, false) => digits.parse::<f32>().ok().map(f64::from),
        (Scalar::Double, false) => digits.parse::<f64>().ok(),
        (Scalar::Float, true) => exactly::<Single>(&digits),
        (Scalar::Double, true) => exactly::<Double>(&digits),
        _ => exactly::<Half>(&digits),
    };
    value.map(|value| (scalar, value.to_bits())).ok_or_else(|| format!("syntax error: `{text}` is not a number"))
}

/// Appends the bytes that a quoted string stands for.
pub(crate) fn unescape(quoted: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
    let inner = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let mut rest = inner.ok_or("the string has no closing quote")?;
    while let Some((before, escape)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let (radix, digits, longest) = escape.strip_prefix('x').map_or((8, escape, 3), |digits| (16, digits, 2));
        let length = digits.chars().take(longest).take_while(|c| c.is_digit(radix)).count();
        if let Ok(code) = u32::from_str_radix(&digits[..length], radix) {
            bytes.push(code as u8);
            rest = &digits[length..];
            continue;
        }
        let letter = escape.chars().next().unwrap_or(' ');
        let index = "abfnrtv\\\"'?".find(letter).ok_or_else(|| format!("unknown escape `\\{letter}` in a string"))?;
        bytes.push(b"\x07\x08\x0c\n\r\t\x0b\\\"'?"[index]);
        rest = &escape[1..];
    }
    bytes.extend(rest.bytes());
    Ok(())
}
