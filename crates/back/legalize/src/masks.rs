//! Operations on vectors of `i1`, other than logic. They work on wider lanes, or on the bits of an integer.

use crate::{Site, compare_int};
use lanewright_analysis::View;
use lanewright_ir::{BinOp, Builder, CastOp, IntPred, Intrinsic, Op, Type, Value};

fn is_mask(b: &Builder, ty: Type) -> bool {
    b.cx.is_vector(ty) && b.cx.int_bits(ty) == Some(1)
}

/// How many `and`s and `or`s deep a scalar condition is made again in lanes.
const MAX_LOGIC_DEPTH: u32 = 4;

fn is_uniform(f: View, mask: Value, depth: u32) -> bool {
    match f.definition(mask) {
        Some((Op::ICmp(_), sides)) => sides.iter().all(|&side| f.as_splat(side).is_some() || f.cx.is_zero(side)),
        Some((Op::Binary(_), sides)) => depth > 0 && sides.iter().all(|&side| is_uniform(f, side, depth - 1)),
        _ => false,
    }
}

/// Whether the bit compares a number of this type with a constant.
fn compares(b: &Builder, bit: Value, ty: Type) -> bool {
    matches!(b.body.definition(bit), Some((Op::ICmp(_), &[number, bound])) if b.type_of(number) == ty && bound.is_constant())
}

/// A mask with the bit in every lane. To compare copies of a number is shorter than to copy the outcome out of the flags.
fn spread(b: &mut Builder, bit: Value, lanes: u32, lane: Type, depth: u32) -> Value {
    match b.body.definition(bit) {
        Some((Op::ICmp(pred), &[number, bound])) if compares(b, bit, lane) => {
            let [copies, bound] = [number, bound].map(|side| b.splat(side, lanes));
            b.icmp(pred, copies, bound)
        }
        Some((Op::Binary(op @ (BinOp::And | BinOp::Or)), &[left, right])) if depth > 0 && compares(b, right, lane) => {
            let [left, right] = [left, right].map(|side| spread(b, side, lanes, lane, depth - 1));
            b.binary(op, left, right)
        }
        _ => {
            let wide = b.resize(bit, lane, true);
            let copies = b.splat(wide, lanes);
            compare_int(b, IntPred::Slt, copies, 0)
        }
    }
}

/// Lane `i` is on if bit `i` is. Each lane tests its bit in a copy of the piece of the integer that holds it.
fn from_bits(b: &mut Builder, bits: Value, lanes: u32, lane: Type) -> Value {
    let (cx, width) = (b.cx, b.cx.size_in_bits(lane) as u32);
    let pieces = lanes.div_ceil(width).next_power_of_two();
    let whole = b.resize(bits, cx.int_type(pieces * width), false);
    let copies = if pieces == 1 {
        b.splat(whole, lanes)
    } else {
        let pieces = b.cast(CastOp::BitCast, whole, cx.vector_type(lane, pieces));
        b.swizzle(pieces, &Vec::from_iter((0..lanes).map(|index| index / width)))
    };
    let own = cx.int_vector(lane, (0..lanes).map(|index| 1i64 << (index % width))).into();
    let picked = b.binary(BinOp::And, copies, own);
    b.icmp(IntPred::Eq, picked, own)
}

pub(crate) fn expand(b: &mut Builder, site: &Site) -> Option<Value> {
    let (cx, &Site { op, ty, operands, mask_lane, .. }) = (b.cx, site);
    if !is_mask(b, ty) && !operands.first().is_some_and(|&first| is_mask(b, b.type_of(first))) {
        return None;
    }
    let integer_for = |mask: Type| cx.int_type(cx.size_in_bits(mask) as u32);
    let widened = |b: &mut Builder, value: Value, lane: Type, is_signed: bool| {
        let is_bits = cx.int_bits(b.type_of(value)) == Some(1);
        if is_bits { b.resize(value, cx.with_scalar(b.type_of(value), lane), is_signed) } else { value }
    };
    Some(match (op, operands) {
        (Op::Load(_), _) => {
            let bits = b.insert(op, integer_for(ty), operands);
            b.cast(CastOp::BitCast, bits.into(), ty)
        }
        (Op::Store(_), &[mask, pointer]) => {
            let bits = b.cast(CastOp::BitCast, mask, integer_for(b.type_of(mask)));
            b.insert(op, ty, &[bits, pointer]).into()
        }
        (Op::Cast(CastOp::BitCast), &[bits]) if b.type_of(bits) == integer_for(ty) => {
            from_bits(b, bits, cx.lanes(ty)?, mask_lane)
        }
        (Op::Cast(CastOp::BitCast), &[value]) if ty != integer_for(ty) => {
            let bits = b.cast(CastOp::BitCast, value, integer_for(ty));
            b.cast(CastOp::BitCast, bits, ty)
        }
        (Op::Cast(CastOp::Trunc), &[value]) => {
            let low = b.binary_int(BinOp::And, value, 1);
            compare_int(b, IntPred::Eq, low, 1)
        }
        (Op::Cast(CastOp::ZExt), &[mask]) => b.select(mask, b.int(ty, 1), b.int(ty, 0)),
        (Op::Cast(cast @ (CastOp::UIToFP | CastOp::SIToFP)), &[mask]) => {
            let numbers = widened(b, mask, Type::I32, cast == CastOp::SIToFP);
            b.cast(CastOp::SIToFP, numbers, ty)
        }
        (Op::Cast(CastOp::FPToSI | CastOp::FPToUI), &[value]) => {
            let numbers = b.cast(CastOp::FPToSI, value, cx.with_scalar(ty, Type::I32));
            b.cast(CastOp::Trunc, numbers, ty)
        }
        (Op::Binary(BinOp::Add | BinOp::Sub), &[left, right]) | (Op::ICmp(IntPred::Ne), &[left, right]) => {
            b.binary(BinOp::Xor, left, right)
        }
        (Op::Binary(BinOp::Mul), &[left, right]) => b.binary(BinOp::And, left, right),
        (Op::ExtractElement, &[mask, index]) if cx.lanes(b.type_of(mask))? <= u64::BITS => {
            let bits = b.cast(CastOp::BitCast, mask, integer_for(b.type_of(mask)));
            let [bits, index] = [bits, index].map(|value| b.resize(value, Type::I64, false));
            let shifted = b.binary(BinOp::LShr, bits, index);
            b.cast(CastOp::Trunc, shifted, ty)
        }
        (Op::Intrinsic(Intrinsic::ReduceXor | Intrinsic::ReduceAdd, _), &[mask]) => {
            let bits = b.cast(CastOp::BitCast, mask, integer_for(b.type_of(mask)));
            let count = b.intrinsic(Intrinsic::Ctpop, b.type_of(bits), &[bits]);
            b.cast(CastOp::Trunc, count, ty)
        }
        (Op::Intrinsic(Intrinsic::ReduceUMax | Intrinsic::ReduceSMin, _), _) => {
            b.intrinsic(Intrinsic::ReduceOr, ty, operands)
        }
        (Op::Intrinsic(Intrinsic::ReduceUMin | Intrinsic::ReduceSMax | Intrinsic::ReduceMul, _), _) => {
            b.intrinsic(Intrinsic::ReduceAnd, ty, operands)
        }
        (Op::ICmp(pred), &[left, right]) if is_mask(b, b.type_of(left)) => {
            let [left, right] = [left, right].map(|side| widened(b, side, mask_lane, pred.is_signed()));
            b.icmp(pred, left, right)
        }
        // The other lanes may be anything, and a splat then has nothing left to do.
        (Op::InsertElement, &[rest, bit, _]) if cx.is_poison(rest) => {
            spread(b, bit, cx.lanes(ty)?, mask_lane, MAX_LOGIC_DEPTH)
        }
        (Op::Shuffle(_), &[mask, rest])
            if cx.is_poison(rest) && b.type_of(mask) == ty && is_uniform(site.view(b), mask, MAX_LOGIC_DEPTH) =>
        {
            mask
        }
        (Op::Shuffle(_) | Op::InsertElement | Op::Intrinsic(Intrinsic::Permute | Intrinsic::Compress, _), _)
            if is_mask(b, ty) =>
        {
            let count = if op.intrinsic().is_some() { 1 } else { 2 };
            let mut operands = operands.to_vec();
            operands[..count].iter_mut().for_each(|operand| *operand = widened(b, *operand, mask_lane, true));
            let wide = b.insert(op, cx.with_scalar(ty, mask_lane), &operands);
            compare_int(b, IntPred::Slt, wide.into(), 0)
        }
        _ => return None,
    })
}
