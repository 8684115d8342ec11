//! The classes that a float may be in, in any lane, as the mask of `llvm.is.fpclass` spells them.

use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, BinOp, CastOp, Flags, FloatKind, Inst, Intrinsic, Op, Value, ValueKind};

const MAX_DEPTH: u32 = 3;
/// Enough for the squares of four coordinates and a constant.
pub(super) const MAX_SUM_DEPTH: u32 = 6;

pub(super) const NAN: u64 = 0b11;
pub(super) const NEGATIVE: u64 = 0b1111 << 2;
pub(super) const POSITIVE: u64 = 0b1111 << 6;
pub(super) const INFINITE: u64 = 1 << 2 | 1 << 9;
pub(super) const NORMAL: u64 = 1 << 3 | 1 << 8;
pub(super) const SUBNORMAL: u64 = 1 << 4 | 1 << 7;
pub(super) const ZERO: u64 = 1 << 5 | 1 << 6;
pub(super) const ALL: u64 = NAN | NEGATIVE | POSITIVE;

pub(super) fn negated(classes: u64) -> u64 {
    classes & NAN | u64::from(((classes >> 2) as u8).reverse_bits()) << 2
}

fn of_either_sign(classes: u64) -> u64 {
    classes | negated(classes)
}

fn of_constant(f: View, value: Value) -> Option<u64> {
    let number = f.cx.as_f64(value)?;
    let magnitude = match number {
        _ if number.is_nan() => return Some(NAN),
        _ if number.is_infinite() => INFINITE,
        0.0 => ZERO,
        _ if f.cx.has_subnormal(value.as_constant()?) => SUBNORMAL,
        _ => NORMAL,
    };
    Some(magnitude & if number.is_sign_negative() { NEGATIVE } else { POSITIVE })
}

fn of_result(f: View, inst: Inst, depth: u32) -> u64 {
    use Intrinsic::*;
    let operand = |index: usize| classes_within(f, f.operand(inst, index), depth);
    let nan_if = |may_be: bool| if may_be { NAN } else { 0 };
    match f.op(inst) {
        Op::FNeg => negated(operand(0)),
        Op::Intrinsic(Fabs, _) => of_either_sign(operand(0)) & !NEGATIVE,
        Op::Intrinsic(CopySign, _) => of_either_sign(operand(0)),
        Op::Intrinsic(Sqrt, _) => POSITIVE | ZERO | nan_if(operand(0) & (NAN | NEGATIVE & !ZERO) != 0),
        Op::Intrinsic(MinNum | MaxNum | Minimum | Maximum, _) => {
            let either = operand(0) | operand(1);
            either | ZERO | nan_if(either & NAN != 0)
        }
        Op::Intrinsic(Floor | Ceil | Trunc | Round | RoundEven | Rint | NearbyInt, _) => {
            NEGATIVE & !SUBNORMAL | POSITIVE & !SUBNORMAL | nan_if(operand(0) & NAN != 0)
        }
        Op::Binary(BinOp::FMul) if f.operand(inst, 0) == f.operand(inst, 1) => POSITIVE | nan_if(operand(0) & NAN != 0),
        Op::Select => operand(1) | operand(2),
        Op::Cast(cast @ (CastOp::SIToFP | CastOp::UIToFP)) => {
            // The smallest format holds every integer of 15 bits, and the others those of 127.
            let limit = if f.cx.float_kind(f.type_of(inst)) == Some(FloatKind::Half) { 15 } else { 127 };
            let may_overflow = f.cx.int_bits(f.type_of(f.operand(inst, 0))) > Some(limit);
            let positive = (ZERO | NORMAL | if may_overflow { INFINITE } else { 0 }) & POSITIVE;
            positive | if cast == CastOp::SIToFP { negated(positive & !ZERO) } else { 0 }
        }
        _ => ALL,
    }
}

fn classes_within(f: View, value: Value, depth: u32) -> u64 {
    let allowed = |attrs: Attrs| ALL & !f.cx.int_attr(attrs, AttrKind::NoFpClass).unwrap_or(0);
    match value.kind() {
        _ if f.cx.float_kind(f.type_of(value)) == Some(FloatKind::PpcFp128) => ALL,
        ValueKind::Constant(_) => of_constant(f, value).unwrap_or(ALL),
        ValueKind::Argument(index) => allowed(f.argument_attrs(index)),
        ValueKind::Inst(inst) => {
            let promises = [(Flags::NNAN, NAN), (Flags::NINF, INFINITE)];
            let excluded: u64 = promises.iter().filter(|row| f.flags(inst).has(row.0)).map(|row| row.1).sum();
            let classes = match f.op(inst) {
                Op::Call(_) => {
                    f.call_attrs(inst, |list| list.result).into_iter().fold(ALL, |all, set| all & allowed(set))
                }
                _ if depth == 0 => ALL,
                _ => of_result(f, inst, depth - 1),
            };
            let is_zero_free = f.flags(inst).has(Flags::NSZ) && classes & ZERO != 0;
            (classes | if is_zero_free { ZERO } else { 0 }) & !excluded
        }
    }
}

pub(super) fn classes_of(f: View, value: Value) -> u64 {
    classes_within(f, value, MAX_DEPTH)
}

/// A number, not negative, that the value is no less than, unless it is a NaN.
pub(super) fn least_of(f: View, value: Value, depth: u32) -> Option<f64> {
    if let Some(constant) = value.as_constant() {
        // A subnormal may be flushed.
        return f
            .cx
            .as_f64(value)
            .filter(|&number| number >= 0.0)
            .map(|number| if f.cx.has_subnormal(constant) { 0.0 } else { number });
    }
    let (op, operands) =
        f.definition(value).filter(|_| depth > 0 && f.cx.float_kind(f.type_of(value)) != Some(FloatKind::PpcFp128))?;
    let least = |index: usize| least_of(f, operands[index], depth - 1);
    match op {
        Op::Intrinsic(Intrinsic::Fabs, _) => Some(0.0),
        Op::Binary(BinOp::FMul) => (operands[0] == operands[1]).then_some(0.0),
        Op::Binary(BinOp::FAdd) => Some(least(1)?.max(least(0)?)),
        Op::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd, _) if operands[0] == operands[1] => least(2),
        Op::Select => Some(least(2)?.min(least(1)?)),
        _ => None,
    }
}
