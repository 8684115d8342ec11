//! Computes an expression in the width that its result is cast to, where that takes fewer instructions.
//!
//! ```text
//! trunc (add (zext a), b)        =>  add a, (trunc b)
//! zext (and (trunc a), 15)       =>  and a, 15
//! ```

use crate::combiner::Change;
use crate::is_good_width;
use crate::rules::is_immediate;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, Builder, CastOp, Flags, Inst, Op, Type, Value, int};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// The deepest expression that changes its width.
const MAX_DEPTH: u32 = 6;

fn fits_unsigned(f: View, value: Value, bits: u32) -> bool {
    let known = f.known_bits(value);
    match f.definition(value) {
        Some((Op::Cast(CastOp::ZExt), &[source])) if f.cx.int_bits(f.type_of(source)) <= Some(bits) => true,
        _ => known.width <= 64 && known.possible() >> bits == 0,
    }
}

/// The operands of an instruction whose low `bits` follow from theirs.
fn narrowable_operands<'a>(f: View<'a>, inst: Inst, bits: u32) -> Option<&'a [Value]> {
    let operands = f.body.operands(inst);
    let is_short_shift = || match f.cx.as_int(operands[1]) {
        Some(count) => count < bits.into(),
        None => {
            Some(f.known_bits(operands[1])).is_some_and(|count| count.width <= 64 && count.possible() < bits.into())
        }
    };
    let is_narrowable = match f.op(inst) {
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor) => true,
        Op::Binary(BinOp::Shl) => is_short_shift(),
        Op::Binary(BinOp::LShr) => is_short_shift() && fits_unsigned(f, operands[0], bits),
        Op::Binary(BinOp::AShr) => is_short_shift() && f.range(operands[0]).is_some_and(|range| range.fits(bits)),
        Op::Binary(BinOp::UDiv | BinOp::URem) => operands.iter().all(|&operand| fits_unsigned(f, operand, bits)),
        Op::Select => return Some(&operands[1..]),
        _ => false,
    };
    is_narrowable.then_some(operands)
}

/// How to get the low bits of a value.
enum Narrowing {
    /// By a cast of this value, which extends its sign if it says so.
    Cast(Value, bool),
    /// By this operation on narrowed operands.
    Operation(Inst, Vec<Narrowing>),
}

/// The best way, and how many instructions it adds.
fn plan_narrowing(f: View, value: Value, bits: u32, depth: u32) -> (Narrowing, i32) {
    let truncated = (Narrowing::Cast(value, false), i32::from(!is_immediate(f, value)));
    let Some(inst) = value.as_inst() else { return truncated };
    if let (Op::Cast(cast), &[source]) = (f.op(inst), f.operands(inst))
        && cast.resizes_integer()
    {
        let added = i32::from(f.cx.int_bits(f.type_of(source)) != Some(bits)) - i32::from(f.has_one_use(inst));
        return (Narrowing::Cast(source, cast == CastOp::SExt), added);
    }
    let operands = (depth > 0 && f.has_one_use(inst)).then(|| narrowable_operands(f, inst, bits)).flatten();
    let Some(operands) = operands else { return truncated };
    let (parts, costs): (Vec<_>, SmallVec<[i32; 2]>) =
        operands.iter().map(|&operand| plan_narrowing(f, operand, bits, depth - 1)).unzip();
    let added: i32 = costs.iter().sum();
    // Vectors change their width only if no operand is left to truncate, as the SPMD passes weigh that.
    let is_complete = costs.iter().all(|&cost| cost <= 0) || !f.cx.is_vector(f.type_of(inst));
    if added < truncated.1 && is_complete { (Narrowing::Operation(inst, parts), added) } else { truncated }
}

fn build_narrow(b: &mut Builder, plan: &Narrowing, ty: Type) -> Value {
    match plan {
        Narrowing::Cast(value, is_signed) => b.resize(*value, ty, *is_signed),
        Narrowing::Operation(inst, parts) => {
            let op = b.body.op(*inst);
            let mut operands: SmallVec<[Value; 3]> = b.body.operands(*inst)[..usize::from(op == Op::Select)].into();
            operands.extend(parts.iter().map(|part| build_narrow(b, part, ty)));
            b.emit(op, Flags::NONE, ty, &operands)
        }
    }
}

pub(crate) fn narrow(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (ty, source) = (f.type_of(inst), f.operand(inst, 0));
    let (to, from) = (f.cx.int_bits(ty)?, f.cx.int_bits(f.type_of(source))?);
    if to == 1 && !f.cx.is_vector(ty) {
        // The sign, moved to the lowest bit.
        let (shifted, count) = f.view().as_binary(source, BinOp::LShr).filter(|_| f.has_one_use(source))?;
        let zero = f.cx.zero(f.type_of(source)).into();
        let is_sign = f.cx.as_int(count)? + 1 == from.into();
        return is_sign.then(|| f.before(inst).icmp(lanewright_ir::IntPred::Slt, shifted, zero).into());
    }
    if !is_good_width(f.cx, to) && (is_good_width(f.cx, from) || f.cx.is_vector(ty)) {
        return None;
    }
    let (plan @ Narrowing::Operation(..), _) = plan_narrowing(f.view(), source, to, MAX_DEPTH) else { return None };
    Some(build_narrow(&mut f.before(inst), &plan, ty).into())
}

/// What the bits above a value must be, once it is computed in a wider type.
#[derive(Clone, Copy, PartialEq)]
enum High {
    Zeros,
    Signs,
    Anything,
}

struct Widening {
    ty: Type,
    /// The narrow width.
    bits: u32,
}

impl Widening {
    /// What each operand's high bits must be for those of the result to be `high`.
    fn of_operands(&self, f: View, inst: Inst, high: High) -> Option<[High; 2]> {
        use BinOp::*;
        let Op::Binary(op) = f.op(inst) else { return (f.op(inst) == Op::Select).then_some([high; 2]) };
        let (flags, constant) = (f.flags(inst), f.cx.as_int(f.operand(inst, 1)));
        let keeps_high = high == High::Anything || flags.has(if high == High::Zeros { Flags::NUW } else { Flags::NSW });
        match op {
            And if constant.is_some() && high == High::Zeros => Some([High::Anything, High::Zeros]),
            And | Or | Xor => Some([high; 2]),
            Add | Sub | Mul if keeps_high => Some([high; 2]),
            Shl if keeps_high && constant.is_some() => Some([high, High::Zeros]),
            LShr if high != High::Signs && constant.is_some() => Some([High::Zeros; 2]),
            AShr if high != High::Zeros && constant.is_some() => Some([High::Signs, High::Zeros]),
            _ => None,
        }
    }

    /// Whether that takes no more instructions than there are.
    fn is_free(&self, f: View, value: Value, high: High, depth: u32) -> bool {
        let Some(inst) = value.as_inst() else { return is_immediate(f, value) };
        match (f.op(inst), f.operands(inst)) {
            (Op::Cast(CastOp::Trunc), &[whole]) if f.type_of(whole) == self.ty => match high {
                High::Anything => true,
                High::Zeros => f.flags(inst).has(Flags::NUW) || fits_unsigned(f, whole, self.bits),
                High::Signs => f.flags(inst).has(Flags::NSW) || f.range(whole).is_some_and(|r| r.fits(self.bits)),
            },
            _ if !f.has_one_use(inst) => false,
            (Op::Cast(CastOp::ZExt), _) => true,
            (Op::Cast(CastOp::SExt), _) => high != High::Zeros,
            (_, [.., left, right]) if depth > 0 => self.of_operands(f, inst, high).is_some_and(|[first, second]| {
                self.is_free(f, *right, second, depth - 1) && self.is_free(f, *left, first, depth - 1)
            }),
            _ => false,
        }
    }

    fn build(&self, f: &mut Editor, before: Inst, value: Value, high: High) -> Value {
        let Some(inst) = value.as_inst() else { return f.before(before).resize(value, self.ty, high != High::Zeros) };
        let (op, mut operands) = (f.op(inst), SmallVec::<[Value; 3]>::from(f.operands(inst)));
        if let Op::Cast(cast) = op {
            return f.before(before).resize(operands[0], self.ty, cast == CastOp::SExt);
        }
        let wanted = self.of_operands(f.view(), inst, high).expect("the plan was checked");
        for (operand, high) in operands[usize::from(op == Op::Select)..].iter_mut().zip(wanted) {
            *operand = self.build(f, before, *operand, high);
        }
        let kept = match high {
            High::Zeros => Flags::NUW | Flags::EXACT,
            High::Signs => Flags::NSW | Flags::EXACT,
            High::Anything => Flags::NONE,
        };
        let flags = f.flags(inst) & kept;
        f.before(before).emit(op, flags, self.ty, &operands)
    }
}

/// Folds of `zext` and `sext`.
pub(crate) fn extend(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Cast(cast), ty, source) = (f.op(inst), f.type_of(inst), f.operand(inst, 0)) else { return None };
    let (view, to, from) = (f.view(), f.cx.int_bits(ty)?, f.cx.int_bits(f.type_of(source))?);
    let (widening, is_non_negative) = (Widening { ty, bits: from }, f.flags(inst).has(Flags::NNEG));
    let (op, operands) = f.definition(source)?;
    if matches!(op, Op::Binary(_) | Op::Select) && from > 1 && !f.cx.is_vector(ty) && is_good_width(f.cx, to) {
        let ways = [(High::Zeros, cast == CastOp::ZExt), (High::Signs, cast == CastOp::SExt || is_non_negative)];
        if let Some((high, _)) = ways.into_iter().find(|way| way.1 && widening.is_free(view, source, way.0, MAX_DEPTH))
        {
            return Some(widening.build(f, inst, source, high).into());
        }
    }
    match (cast, op, operands) {
        (CastOp::ZExt, Op::Cast(CastOp::Trunc), &[whole]) if f.type_of(whole) == ty && to <= 128 => {
            Some(f.before(inst).binary_int(BinOp::And, whole, int::mask(from) as i128).into())
        }
        (CastOp::ZExt, Op::Cast(CastOp::Trunc), &[whole]) if fits_unsigned(view, whole, from) => {
            Some(f.before(inst).resize(whole, ty, false).into())
        }
        (CastOp::SExt, Op::Cast(CastOp::Trunc), &[whole]) if view.range(whole)?.fits(from) => {
            Some(f.before(inst).resize(whole, ty, true).into())
        }
        (CastOp::ZExt, ..) if !is_non_negative && view.known_bits(source).is_non_negative() => {
            f.body.set_flags(inst, Flags::NNEG);
            Some(Change::Edited)
        }
        _ => None,
    }
}
