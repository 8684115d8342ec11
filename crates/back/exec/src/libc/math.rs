//! libm, through Rust's own functions. A result is undefined if an argument is.

use super::{Arguments, Table};
use crate::code::{Cell, mask};

#[derive(Clone, Copy)]
enum Formula {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    WithInteger(fn(f64, i32) -> f64),
    ToInteger(fn(f64) -> f64),
}

use Formula::*;

#[rustfmt::skip]
const FORMULAS: &[(&str, Formula)] = &[
    ("sin", Unary(f64::sin)), ("cos", Unary(f64::cos)), ("tan", Unary(f64::tan)), ("asin", Unary(f64::asin)),
    ("acos", Unary(f64::acos)), ("atan", Unary(f64::atan)), ("sinh", Unary(f64::sinh)), ("cosh", Unary(f64::cosh)),
    ("tanh", Unary(f64::tanh)), ("asinh", Unary(f64::asinh)), ("acosh", Unary(f64::acosh)),
    ("atanh", Unary(f64::atanh)), ("exp", Unary(f64::exp)), ("exp2", Unary(f64::exp2)), ("expm1", Unary(f64::exp_m1)),
    ("log", Unary(f64::ln)), ("log2", Unary(f64::log2)), ("log10", Unary(f64::log10)), ("log1p", Unary(f64::ln_1p)),
    ("sqrt", Unary(f64::sqrt)), ("cbrt", Unary(f64::cbrt)), ("fabs", Unary(f64::abs)), ("floor", Unary(f64::floor)),
    ("ceil", Unary(f64::ceil)), ("trunc", Unary(f64::trunc)), ("round", Unary(f64::round)),
    ("rint", Unary(f64::round_ties_even)), ("nearbyint", Unary(f64::round_ties_even)), ("pow", Binary(f64::powf)),
    ("atan2", Binary(f64::atan2)), ("hypot", Binary(f64::hypot)), ("fmod", Binary(|x, y| x % y)),
    ("fmin", Binary(f64::min)), ("fmax", Binary(f64::max)), ("copysign", Binary(f64::copysign)),
    ("ldexp", WithInteger(scale)), ("scalbn", WithInteger(scale)), ("powi", WithInteger(f64::powi)),
    ("lround", ToInteger(f64::round)), ("llround", ToInteger(f64::round)), ("lrint", ToInteger(f64::round_ties_even)),
];

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("frexp", |m, a| {
        let (fraction, exponent) = split(f64::from_bits(a.word(0)));
        m.write_bytes(a.cell(1), &exponent.to_le_bytes()).map(|()| fraction.to_bits())
    }),
    ("modf", |m, a| {
        let x = f64::from_bits(a.word(0));
        let fraction = if x.is_infinite() { 0.0 } else { x.fract() };
        m.write_bytes(a.cell(1), &x.trunc().to_le_bytes()).map(|()| fraction.copysign(x).to_bits())
    }),
];

/// In steps, so that no factor overflows.
pub fn scale(x: f64, exponent: i32) -> f64 {
    let exponent = exponent.clamp(-2400, 2400);
    x * 2f64.powi(exponent / 3) * 2f64.powi(exponent / 3) * 2f64.powi(exponent - 2 * (exponent / 3))
}

fn split(x: f64) -> (f64, i32) {
    if x == 0.0 || !x.is_finite() {
        return (x, 0);
    }
    let lift = if x.is_subnormal() { 64 } else { 0 };
    let exponent = (scale(x, lift).to_bits() >> 52 & 0x7ff) as i32 - 1022 - lift;
    (scale(x, -exponent), exponent)
}

#[derive(Clone, Copy)]
pub struct Function {
    formula: Formula,
    is_single: bool,
}

/// Takes `sin`, `sinf`, and intrinsics such as `llvm.sin.v8f32`.
pub fn find(name: &str) -> Option<Function> {
    let lookup = |stem: &str, is_single| {
        FORMULAS.iter().find(|row| row.0 == stem).map(|row| Function { formula: row.1, is_single })
    };
    match name.strip_prefix("llvm.").and_then(|rest| rest.split_once('.')) {
        Some((stem, types)) if types.contains("f32") || types.contains("f64") => lookup(stem, types.contains("f32")),
        _ => lookup(name, false).or_else(|| lookup(name.strip_suffix('f')?, true)),
    }
}

impl Function {
    pub fn apply(self, arguments: Arguments) -> Cell {
        let (a, b) = (arguments.cell(0), arguments.cell(1));
        let read = |cell: Cell| {
            if self.is_single { f32::from_bits(cell.bits as u32).into() } else { f64::from_bits(cell.bits) }
        };
        let write = |value: f64| if self.is_single { (value as f32).to_bits().into() } else { value.to_bits() };
        let bits = match self.formula {
            Unary(function) => write(function(read(a))),
            Binary(function) => write(function(read(a), read(b))),
            WithInteger(function) => write(function(read(a), b.bits as i32)),
            ToInteger(function) => function(read(a)) as i64 as u64,
        };
        let undefined = if a.undefined | b.undefined == 0 { 0 } else { mask(if self.is_single { 32 } else { 64 }) };
        Cell::derived(bits, undefined, a, b)
    }
}
