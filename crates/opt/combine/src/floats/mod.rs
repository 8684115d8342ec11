//! Folds of floats that rest on their classes, or on a conversion being exact.

mod classes;
pub(crate) mod errno;
pub(crate) mod powers;

use crate::combiner::Change;
use crate::comparisons::{is_one_test, test_interval};
use classes::{ALL, INFINITE, NAN, NEGATIVE, POSITIVE, SUBNORMAL, ZERO, classes_of, negated};
use lanewright_analysis::{Interval, Range, View};
use lanewright_ir::{BinOp, CastOp, Flags, FloatKind, FloatPred, Inst, IntPred, Intrinsic, Op, Type, Value, int};
use lanewright_transform::Editor;

/// The outcomes of a comparison, as the bits of a [`FloatPred`].
const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
const UNORDERED: u8 = 8;

/// The significant bits of a format whose exponents reach at least as far as those of every less precise one.
fn precision(f: View, ty: Type) -> Option<u32> {
    match f.cx.float_kind(ty)? {
        FloatKind::Half => Some(11),
        FloatKind::Float => Some(24),
        FloatKind::Double => Some(53),
        FloatKind::X86Fp80 => Some(64),
        FloatKind::Fp128 => Some(113),
        FloatKind::BFloat | FloatKind::PpcFp128 => None,
    }
}

/// An operation with a NaN among its operands.
pub(crate) fn with_nan(f: View, inst: Inst) -> Option<Value> {
    use Intrinsic::*;
    let operands = f.operands(inst);
    let index = operands.iter().position(|&operand| f.cx.as_f64(operand).is_some_and(f64::is_nan))?;
    let quiet = Value::from(f.cx.float(f.type_of(operands[index]), f64::NAN));
    match f.op(inst) {
        Op::Binary(_) | Op::Intrinsic(Minimum | Maximum | Fma | FMulAdd, _) => Some(quiet),
        Op::Intrinsic(MinNum | MaxNum, _) if operands[index] == quiet => Some(operands[1 - index]),
        _ => None,
    }
}

/// Divides by multiplying, where the reciprocal is exact or a flag allows it.
pub(crate) fn division(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (dividend, divisor) = f.view().as_binary(inst.into(), BinOp::FDiv)?;
    let (value, flags, ty) = (f.cx.as_f64(divisor)?, f.flags(inst), f.type_of(inst));
    let is_power_of_two = value.to_bits() << 12 == 0;
    // Within these bounds both numbers are normal in every format.
    let limit = if f.cx.size_in_bits(f.cx.scalar_type(ty)) > 16 { 1e30 } else { 1e4 };
    if !(1.0 / limit..limit).contains(&value.abs()) || !(is_power_of_two || flags.has(Flags::ARCP)) {
        return None;
    }
    let reciprocal = f.cx.fold(f.op(inst), Flags::NONE, ty, &[f.cx.float(ty, 1.0), divisor.as_constant()?])?;
    Some(f.before(inst).binary_with(BinOp::FMul, flags, dividend, reciprocal.into()).into())
}

/// An integer that was converted to a float.
#[derive(Clone, Copy)]
struct Converted {
    source: Value,
    is_signed: bool,
    least: i128,
    most: i128,
}

impl Converted {
    fn of(f: View, value: Value) -> Option<Converted> {
        let (Op::Cast(cast @ (CastOp::SIToFP | CastOp::UIToFP)), &[source]) = f.definition(value)? else { return None };
        let (range, is_signed) = (f.range(source)?, cast == CastOp::SIToFP);
        let (least, most) = if is_signed { range.signed() } else { range.unsigned() };
        Some(Converted { source, is_signed, least, most })
    }

    fn is_exact_in(self, f: View, ty: Type) -> bool {
        precision(f, ty).is_some_and(|bits| self.most.max(-self.least) <= 1 << bits)
    }

    fn cast(self) -> CastOp {
        if self.is_signed { CastOp::SIToFP } else { CastOp::UIToFP }
    }
}

/// A sum or a difference of two converted integers is computed as one of integers, where all is exact.
pub(crate) fn arithmetic_of_integers(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (view, ty, &[left, right]) = (f.view(), f.type_of(inst), f.operands(inst)) else { return None };
    let (a, b) = (Converted::of(view, left).filter(|_| f.has_one_use(left))?, Converted::of(view, right)?);
    let op = match f.op(inst) {
        Op::Binary(BinOp::FAdd) => BinOp::Add,
        Op::Binary(BinOp::FSub) => BinOp::Sub,
        // A product of zero and a negative number is a negative zero.
        Op::Binary(BinOp::FMul) if a.least.min(b.least) >= 0 => BinOp::Mul,
        _ => return None,
    };
    if f.type_of(a.source) != f.type_of(b.source) || a.most.max(b.most) > i64::MAX.into() {
        return None;
    }
    let width = f.cx.int_bits(f.type_of(a.source))?;
    let [x, y] = [a, b].map(|side| Range { least: side.least, most: side.most, width });
    let exact = Range::exact(op, x, y)?;
    let result = Converted { is_signed: exact.fits(width), least: exact.least, most: exact.most, ..a };
    let fits = result.is_signed || (exact.least >= 0 && exact.fits(width + 1));
    (fits && [a, b, result].iter().all(|part| part.is_exact_in(view, ty))).then(|| {
        let mut builder = f.before(inst);
        let value = builder.binary(op, a.source, b.source);
        builder.cast(result.cast(), value, ty).into()
    })
}

/// The value in a narrower format, if it was extended from there or is a constant that fits.
fn in_narrower(f: View, value: Value, ty: Type) -> Option<Value> {
    if let Some((Op::Cast(CastOp::FPExt), &[source])) = f.definition(value) {
        return (f.type_of(source) == ty).then_some(source);
    }
    let narrow = f.fold(Op::Cast(CastOp::FPTrunc), Flags::NONE, ty, &[value.as_constant()?])?;
    let wide = f.fold(Op::Cast(CastOp::FPExt), Flags::NONE, f.type_of(value), &[narrow])?;
    (value == wide.into()).then_some(narrow.into())
}

/// Conversions from and to floats.
pub(crate) fn convert(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Cast(cast), ty, middle) = (f.op(inst), f.type_of(inst), f.operand(inst, 0)) else { return None };
    let (view, inner) = (f.view(), middle.as_inst()?);
    if let Some(converted) = Converted::of(view, middle).filter(|found| found.is_exact_in(view, f.type_of(middle))) {
        let mut b = f.before(inst);
        return Some(Change::Replace(match cast {
            CastOp::FPToSI | CastOp::FPToUI => b.resize(converted.source, ty, converted.is_signed),
            _ => b.cast(converted.cast(), converted.source, ty),
        }));
    }
    if cast != CastOp::FPTrunc || !f.has_one_use(inner) {
        return None;
    }
    // Rounding twice does no harm if the first keeps two bits more than twice those of the second.
    let is_wide_enough = precision(view, f.type_of(inner))? >= 2 * precision(view, ty)? + 2;
    let op = f.op(inner);
    let may_narrow = match op {
        Op::FNeg => true,
        Op::Binary(_) | Op::Intrinsic(Intrinsic::Sqrt, _) => is_wide_enough,
        _ => false,
    };
    if !may_narrow || !view.keeps_subnormals(ty) {
        return None;
    }
    let operands: Vec<Value> =
        f.operands(inner).iter().map(|&wide| in_narrower(view, wide, ty)).collect::<Option<_>>()?;
    let flags = f.flags(inner).without(Flags::NINF);
    Some(f.before(inst).emit(op, flags, ty, &operands).into())
}

/// The outcomes that comparing a value of these classes with a number can have.
fn outcomes_against(classes: u64, number: f64) -> u8 {
    let (positive, negative) = (POSITIVE & !ZERO, NEGATIVE & !ZERO);
    let [equal, greater, less] = match number {
        _ if number.is_nan() => return UNORDERED,
        // A subnormal may count as zero.
        0.0 => [ZERO | SUBNORMAL, positive, negative],
        f64::INFINITY => [INFINITE & POSITIVE, 0, NEGATIVE | POSITIVE & !INFINITE],
        f64::NEG_INFINITY => [INFINITE & NEGATIVE, POSITIVE | NEGATIVE & !INFINITE, 0],
        _ if number > 0.0 => [positive & !INFINITE, positive, NEGATIVE | POSITIVE & !INFINITE],
        _ => [negative & !INFINITE, POSITIVE | NEGATIVE & !INFINITE, negative],
    };
    let rows = [(EQUAL, equal), (GREATER, greater), (LESS, less), (UNORDERED, NAN)];
    rows.iter().filter(|row| classes & row.1 != 0).map(|row| row.0).sum()
}

/// The integers whose conversions compare with a number as `pred` asks. Rounding keeps their order.
fn passing_integers(f: View, converted: Converted, pred: FloatPred, constant: Value) -> Option<Interval> {
    let (kind, width) = (f.cx.float_kind(f.type_of(constant))?, f.cx.int_bits(f.type_of(converted.source))?);
    let &lanewright_ir::ConstantKind::Float(bound) = f.cx.lane_kind(constant)? else { return None };
    let least = if converted.is_signed { -(1i128 << (width - 1)) } else { 0 };
    let end = least + (1 << width);
    let first_where = |past: FloatPred| {
        let (mut low, mut high) = (least, end);
        while low < high {
            let middle = (low + high) >> 1;
            let float = kind.round_int(middle as u128 & int::mask(width), width, converted.is_signed)?;
            (low, high) = if past.holds(kind.compare(float, bound)?) { (low, middle) } else { (middle + 1, high) };
        }
        Some(low)
    };
    let (equal, greater) = (first_where(FloatPred::Oge)?, first_where(FloatPred::Ogt)?);
    let run =
        |from: i128, to: i128| Interval { first: from as u128 & int::mask(width), count: (to - from) as u128, width };
    let runs = [(LESS, run(least, equal)), (EQUAL, run(equal, greater)), (GREATER, run(greater, end))];
    runs.iter().filter(|row| pred as u8 & row.0 != 0).try_fold(run(least, least), |all, row| all.union(row.1))
}

pub(crate) fn compare(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::FCmp(pred), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let (view, flags, number) = (f.view(), f.flags(inst), f.cx.as_f64(right));
    let classes = classes_of(view, left);
    let mut possible = match number {
        Some(number) if !f.cx.has_subnormal(right.as_constant()?) => outcomes_against(classes, number),
        _ if (classes | classes_of(view, right)) & NAN == 0 => EQUAL | GREATER | LESS,
        _ => EQUAL | GREATER | LESS | UNORDERED,
    };
    if let Some((number, least)) = number
        .filter(|&number| number >= 0.0)
        .and_then(|number| Some((number, classes::least_of(view, left, classes::MAX_SUM_DEPTH)?)))
    {
        possible &= if least > number {
            GREATER | UNORDERED
        } else if least == number {
            !LESS
        } else {
            u8::MAX
        };
    }
    possible &= if flags.has(Flags::NNAN) { !UNORDERED } else { u8::MAX };
    if possible & pred as u8 == 0 || possible & pred.inverse() as u8 == 0 {
        return Some(f.cx.int(f.type_of(inst), possible & pred as u8 != 0).into());
    }
    if let Some((Op::Cast(CastOp::FPExt), &[source])) = f.definition(left) {
        let narrow =
            in_narrower(view, right, f.type_of(source)).filter(|_| view.keeps_subnormals(f.type_of(source)))?;
        let ty = f.type_of(inst);
        return Some(f.before(inst).emit(Op::FCmp(pred), flags, ty, &[source, narrow]).into());
    }
    let converted = Converted::of(view, left).filter(|_| number.is_some_and(|number| !number.is_nan()))?;
    let passing = passing_integers(view, converted, pred, right).filter(|&passing| is_one_test(passing))?;
    let is_ordinary = !f.cx.has_subnormal(right.as_constant()?);
    is_ordinary.then(|| test_interval(&mut f.before(inst), converted.source, passing).into())
}

/// The bits of a converted integer are zero, or have their sign set, just where the integer's do.
pub(crate) fn compare_bits(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::ICmp(pred), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let (Op::Cast(CastOp::BitCast), &[float]) = f.definition(left)? else { return None };
    let (converted, bound) = (Converted::of(f.view(), float)?, f.cx.as_i64(right)?);
    let is_same = match (pred, bound) {
        (IntPred::Eq | IntPred::Ne, 0) => true,
        (IntPred::Slt, 0 | 1) | (IntPred::Sgt, 0 | -1) => converted.is_signed,
        _ => false,
    };
    let ty = f.type_of(converted.source);
    let is_lanewise = f.cx.with_scalar(ty, Type::I1) == f.type_of(inst) && f.cx.int_bits(ty) > Some(1);
    (is_same && is_lanewise && precision(f.view(), f.type_of(float)).is_some()).then(|| {
        let mut b = f.before(inst);
        b.icmp(pred, converted.source, b.int(ty, bound)).into()
    })
}

pub(crate) fn intrinsic(f: &mut Editor, inst: Inst) -> Option<Change> {
    use Intrinsic::*;
    let (view, ty, first) = (f.view(), f.type_of(inst), f.operand(inst, 0));
    match f.op(inst).intrinsic()? {
        Fabs => (classes_of(view, first) & !POSITIVE == 0).then_some(first.into()),
        Floor | Ceil | Trunc | Round | RoundEven | Rint | NearbyInt => {
            matches!(f.definition(first)?.0, Op::Cast(CastOp::SIToFP | CastOp::UIToFP)).then_some(first.into())
        }
        CopySign if classes_of(view, f.operand(inst, 1)) & !POSITIVE == 0 => {
            Some(f.before(inst).intrinsic(Fabs, ty, &[first]).into())
        }
        IsFpClass => {
            let (wanted, possible) = (f.cx.as_int(f.operand(inst, 1))? as u64 & ALL, classes_of(view, first));
            if possible & wanted == 0 || possible & !wanted == 0 {
                return Some(f.cx.int(ty, possible & wanted != 0).into());
            }
            let (source, wanted) = match f.definition(first)? {
                (Op::FNeg, &[source]) => (source, negated(wanted)),
                (Op::Intrinsic(Fabs, _), &[source]) => (source, wanted & !NEGATIVE | negated(wanted & POSITIVE)),
                _ => return None,
            };
            f.body.set_operands(inst, &[source, f.cx.int(Type::I32, wanted).into()]);
            Some(Change::Edited)
        }
        _ => None,
    }
}
