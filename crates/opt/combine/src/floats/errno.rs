//! Calls of the math library whose argument is sure to leave `errno` alone. They are pure, or constants.

use super::classes::{self, INFINITE, MAX_SUM_DEPTH, NAN, NEGATIVE, SUBNORMAL, ZERO};
use crate::combiner::Change;
use lanewright_ir::{AttrKind, Attribute, BinOp, Call, FloatKind, Inst, Intrinsic, MemoryEffects, Op, Value};
use lanewright_transform::Editor;

/// For each function, without the suffix of its type, the classes of arguments that may be an error.
const ERRORS: &[(&str, u64)] = &[
    ("sqrt", NEGATIVE & !ZERO),
    ("log", NEGATIVE | ZERO),
    ("log2", NEGATIVE | ZERO),
    ("log10", NEGATIVE | ZERO),
    ("sin", INFINITE | SUBNORMAL),
    ("cos", INFINITE),
    ("atan", SUBNORMAL),
    ("tanh", SUBNORMAL),
    ("cbrt", 0),
];

type Function = fn(f64, f64) -> f64;

/// As LLVM does, we ask the library of the machine that compiles.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, Function)] = &[
    ("sin", |x, _| x.sin()), ("cos", |x, _| x.cos()), ("tan", |x, _| x.tan()), ("asin", |x, _| x.asin()),
    ("acos", |x, _| x.acos()), ("atan", |x, _| x.atan()), ("sinh", |x, _| x.sinh()), ("cosh", |x, _| x.cosh()),
    ("tanh", |x, _| x.tanh()), ("exp", |x, _| x.exp()), ("exp2", |x, _| x.exp2()), ("log", |x, _| x.ln()),
    ("log2", |x, _| x.log2()), ("log10", |x, _| x.log10()), ("pow", f64::powf), ("atan2", f64::atan2),
];

/// The logarithm of 2 in the 113 bits of `fp128`.
const LN_2: u128 = 0x3ffe_62e4_2fef_a39e_f357_93c7_6730_07e6;

fn is_named(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem).is_some_and(|suffix| ["", "f", "l"].contains(&suffix))
}

/// The result for constant arguments, if it is an ordinary number.
pub(crate) fn evaluate(f: &Editor, inst: Inst, name: &str) -> Option<Change> {
    let (cx, ty, arguments) = (f.cx, f.type_of(inst), f.call_arguments(inst));
    let (x, y) = (cx.as_f64(*arguments.first()?)?, cx.as_f64(*arguments.last()?)?);
    let &(stem, function) = FUNCTIONS.iter().find(|row| is_named(name, row.0))?;
    let is_ordinary = |value: f64| value.is_finite() && !cx.has_subnormal(cx.float(ty, value));
    if !is_ordinary(x) || !is_ordinary(y) {
        return None;
    }
    let (kind, result) = (cx.float_kind(ty)?, function(x, y));
    if matches!(kind, FloatKind::Float | FloatKind::Double) {
        let rounded = if kind == FloatKind::Float { f64::from(result as f32) } else { result };
        // Only a logarithm, or a function of 0, gives 0 without an underflow.
        let is_exact_zero = result == 0.0 && (x == 0.0 || stem.starts_with("log"));
        return (is_ordinary(rounded) && (rounded != 0.0 || is_exact_zero)).then(|| cx.float(ty, rounded).into());
    }
    // C++'s random numbers take the logarithms of powers of two, as `long double`, for each number.
    let is_power_of_two = x > 1.0 && x.to_bits() << 12 == 0 && Value::from(cx.float(ty, x)) == arguments[0];
    let (exponent, _) = FloatKind::Double.convert(x.log2().to_bits().into(), FloatKind::Fp128)?;
    let (bits, _) = FloatKind::Fp128.convert(FloatKind::Fp128.binary(BinOp::FMul, exponent, LN_2)?, kind)?;
    (stem == "log" && is_power_of_two && kind == FloatKind::X86Fp80).then(|| cx.float_from_bits(ty, bits).into())
}

pub(crate) fn make_pure(f: &mut Editor, inst: Inst, name: &str) -> Option<Change> {
    let (view, &[argument]) = (f.view(), f.call_arguments(inst)) else { return None };
    let &(name, errors) = ERRORS.iter().find(|row| is_named(name, row.0))?;
    let is_positive = classes::least_of(view, argument, MAX_SUM_DEPTH).is_some();
    let mut possible = classes::classes_of(view, argument) & !NAN & !if is_positive { NEGATIVE & !ZERO } else { 0 };
    if possible & SUBNORMAL != 0 && !view.keeps_subnormals(f.type_of(argument)) {
        possible |= ZERO;
    }
    let is_pure = !view.memory_effect(inst).writes();
    if name == "sqrt" && (is_pure || possible & errors == 0) {
        let (ty, flags) = (f.type_of(inst), f.flags(inst));
        return Some(f.before(inst).emit(Op::Intrinsic(Intrinsic::Sqrt, Call::PLAIN), flags, ty, &[argument]).into());
    }
    let (Op::Call(call), cx) = (f.op(inst), f.cx) else { return None };
    (!is_pure && possible & errors == 0).then(|| {
        let none = Attribute::int(AttrKind::Memory, MemoryEffects::NONE.0);
        let pure = cx.edit_call(call, |info| info.attrs.function = cx.with_attr(info.attrs.function, none));
        f.body.set_op(inst, Op::Call(pure));
        Change::Edited
    })
}
