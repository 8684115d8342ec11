//! Folds of arithmetic that rest on known bits, or that rewrite a whole expression in another width.

use crate::combiner::Change;
use crate::is_good_width;
use lanewright_analysis::{Range, View};
use lanewright_ir::{BinOp, Builder, CastOp, Flags, Inst, Op, Type, Value, int};
use lanewright_transform::Editor;

/// Adds the flags that ranges and bits prove, which later folds and the code generator use.
pub(crate) fn tighten(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Binary(op), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let (view, flags) = (f.view(), f.flags(inst));
    let proven = match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl if !flags.has(Flags::NSW | Flags::NUW) => {
            let b = view.range(right).filter(|range| *range != Range::full(range.width))?;
            let a = view.range(left)?;
            let exact = Range::exact(op, a, b)?;
            let keeps_sign = flags.has(Flags::NSW) || exact.fits(a.width);
            Flags::NSW.when(keeps_sign)
                | Flags::NUW.when(keeps_sign && a.least >= 0 && b.least >= 0 && exact.least >= 0)
        }
        BinOp::Or if !flags.has(Flags::DISJOINT) => {
            let bits = Some(view.known_bits(right)).filter(|bits| bits.zeros != 0)?;
            Flags::DISJOINT.when(bits.possible() & view.known_bits(left).possible() == 0)
        }
        BinOp::LShr | BinOp::AShr => {
            let bits = view.known_bits(inst.into());
            return bits.constant().map(|value| f.cx.int(f.type_of(inst), value).into());
        }
        _ => Flags::NONE,
    };
    (!flags.has(proven)).then(|| {
        f.body.set_flags(inst, flags | proven);
        Change::Edited
    })
}

/// Divides by multiplying, where the reciprocal is exact or a flag allows it.
pub(crate) fn float_division(f: &mut Editor, inst: Inst) -> Option<Change> {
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

/// Whether the low `bits` of `value` can be computed in that width with no more instructions.
fn can_narrow(f: View, value: Value, bits: u32, depth: u32) -> bool {
    let Some(inst) = value.as_inst() else { return crate::rules::is_immediate(f, value) };
    let operands = f.operands(inst);
    let all = |operands: &[Value]| operands.iter().all(|&operand| can_narrow(f, operand, bits, depth - 1));
    let fits = |operand: Value| {
        let known = f.known_bits(operand);
        known.width <= 64 && known.possible() >> bits == 0
    };
    let is_short_shift = || f.cx.as_int(operands[1]).is_some_and(|count| count < bits.into());
    match f.op(inst) {
        Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => {
            f.has_one_use(inst) || f.cx.int_bits(f.type_of(operands[0])) == Some(bits)
        }
        _ if depth == 0 || !f.has_one_use(inst) => false,
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor) => all(operands),
        Op::Binary(BinOp::Shl) => is_short_shift() && all(operands),
        Op::Binary(BinOp::LShr) => is_short_shift() && all(operands) && fits(operands[0]),
        Op::Binary(BinOp::UDiv | BinOp::URem) => all(operands) && operands.iter().all(|&operand| fits(operand)),
        Op::Select => all(&operands[1..]),
        _ => false,
    }
}

fn narrowed(b: &mut Builder, value: Value, ty: Type) -> Value {
    let Some((op, operands)) = b.body.definition(value) else { return b.cast(CastOp::Trunc, value, ty) };
    let mut operands: smallvec::SmallVec<[Value; 3]> = operands.into();
    if let Op::Cast(cast) = op {
        return b.resize(operands[0], ty, cast == CastOp::SExt);
    }
    for operand in &mut operands[usize::from(op == Op::Select)..] {
        *operand = narrowed(b, *operand, ty);
    }
    b.emit(op, Flags::NONE, ty, &operands)
}

/// Folds of `trunc`, `zext` and `sext`.
pub(crate) fn resize(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Cast(op), ty, source) = (f.op(inst), f.type_of(inst), f.operand(inst, 0)) else { return None };
    let (view, to, from) = (f.view(), f.cx.int_bits(ty)?, f.cx.int_bits(f.type_of(source))?);
    match (op, f.definition(source)?) {
        (CastOp::Trunc, _) if is_good_width(f.cx, to) && can_narrow(view, source, to, 6) => {
            Some(narrowed(&mut f.before(inst), source, ty).into())
        }
        (CastOp::Trunc, (Op::Binary(BinOp::And | BinOp::Or), &[kept, other])) => {
            let (known, low) = (view.known_bits(other), int::mask(to) as u64);
            let neutral = if view.as_binary(source, BinOp::And).is_some() { known.ones } else { known.zeros };
            let kept = if from <= 64 && neutral & low == low {
                kept
            } else {
                let hides_first =
                    view.as_binary(source, BinOp::Or).is_some() && view.known_bits(kept).zeros & low == low;
                (from <= 64 && hides_first).then_some(other)?
            };
            Some(f.before(inst).cast(CastOp::Trunc, kept, ty).into())
        }
        (CastOp::ZExt, (Op::Cast(CastOp::Trunc), &[whole])) if f.type_of(whole) == ty && to <= 128 => {
            Some(f.before(inst).binary_int(BinOp::And, whole, int::mask(from) as i128).into())
        }
        (CastOp::SExt, (Op::Cast(CastOp::Trunc), &[whole])) if view.range(whole)?.fits(from) => {
            Some(f.before(inst).resize(whole, ty, true).into())
        }
        (CastOp::ZExt, _) if !f.flags(inst).has(Flags::NNEG) && view.known_bits(source).is_non_negative() => {
            f.body.set_flags(inst, Flags::NNEG);
            Some(Change::Edited)
        }
        _ => None,
    }
}
