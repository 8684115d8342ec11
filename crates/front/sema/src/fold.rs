//! Arithmetic on constants, with the results that the generated code would give.

use crate::tree::Constant;
use crate::{BinaryOp, Scalar, UnaryOp};
use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

fn wrap(value: u64, scalar: Scalar) -> u64 {
    let spare = 64 - scalar.bits();
    if scalar.is_signed() { ((value << spare) as i64 >> spare) as u64 } else { value << spare >> spare }
}

fn round(value: f64, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Float16 => {
            let half: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
            FloatConvert::<Double>::convert(half, &mut false).value.to_bits() as u64
        }
        Scalar::Float => f64::from(value as f32).to_bits(),
        _ => value.to_bits(),
    }
}

fn integer(bits: u64, scalar: Scalar) -> i128 {
    if scalar.is_signed() { (bits as i64).into() } else { bits.into() }
}

pub(crate) fn convert(bits: u64, from: Scalar, to: Scalar) -> u64 {
    let float = f64::from_bits(bits);
    match (from.is_float(), to) {
        (true, Scalar::Bool) => (float != 0.0).into(),
        (false, Scalar::Bool) => (bits != 0).into(),
        (true, _) if to.is_float() => round(float, to),
        (true, _) => wrap(float as i128 as u64, to),
        (false, Scalar::Float) => f64::from(integer(bits, from) as f32).to_bits(),
        (false, _) if to.is_float() => round(integer(bits, from) as f64, to),
        (false, _) => wrap(bits, to),
    }
}

pub(crate) fn unary(op: UnaryOp, bits: u64, scalar: Scalar) -> u64 {
    match op {
        UnaryOp::Plus => bits,
        UnaryOp::Negate if scalar.is_float() => bits ^ (1 << 63),
        UnaryOp::Negate => wrap(bits.wrapping_neg(), scalar),
        UnaryOp::Not => bits ^ 1,
        UnaryOp::Complement => wrap(!bits, scalar),
    }
}

fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> u64 {
    u64::from(match op {
        BinaryOp::Less => a < b,
        BinaryOp::Greater => a > b,
        BinaryOp::LessEqual => a <= b,
        BinaryOp::GreaterEqual => a >= b,
        BinaryOp::Equal => a == b,
        _ => a != b,
    })
}

/// `None` for an integer division by zero.
pub(crate) fn binary(op: BinaryOp, a: u64, b: u64, scalar: Scalar) -> Option<u64> {
    if scalar.is_float() {
        let (a, b) = (f64::from_bits(a), f64::from_bits(b));
        let exact = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => a / b,
            _ => return Some(compare(op, a, b)),
        };
        return Some(round(if exact.is_nan() { f64::NAN } else { exact }, scalar));
    }
    let count = b as u32 % scalar.bits();
    let (a, b) = (integer(a, scalar), integer(b, scalar));
    let exact = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b)?,
        BinaryOp::Remainder => a.checked_rem(b)?,
        BinaryOp::ShiftLeft => a << count,
        BinaryOp::ShiftRight => a >> count,
        BinaryOp::BitAnd | BinaryOp::And => a & b,
        BinaryOp::BitOr | BinaryOp::Or => a | b,
        BinaryOp::BitXor => a ^ b,
        _ => return Some(compare(op, a, b)),
    };
    Some(wrap(exact as u64, scalar))
}

impl Constant {
    pub(crate) fn lane(&self, index: usize) -> u64 {
        match self {
            Constant::Splat(bits) => *bits,
            Constant::Lanes(lanes) => lanes[index],
        }
    }

    /// Applies `operation` lane by lane.
    pub(crate) fn combine<const N: usize>(
        operands: [&Constant; N],
        operation: impl Fn([u64; N]) -> Option<u64>,
    ) -> Option<Constant> {
        let at = |index| operation(operands.map(|operand| operand.lane(index)));
        let width = operands.iter().find_map(|operand| match operand {
            Constant::Lanes(lanes) => Some(lanes.len()),
            Constant::Splat(_) => None,
        });
        match width {
            None => at(0).map(Constant::Splat),
            Some(width) => (0..width).map(at).collect::<Option<_>>().map(Constant::Lanes),
        }
    }
}
