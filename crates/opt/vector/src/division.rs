//! `vector-division`: divides vectors of integers exactly, without going lane by lane.
//!
//! Floats of twice the width divide exactly: a quotient that is no integer lies further from one than the rounding
//! error. A divisor that is fixed in a loop becomes a multiplication by a number worked out before the loop. The code
//! generator does the same for constants, but knows nothing of ranges.

use lanewright_analysis::LoopForest;
use lanewright_ir::{BinOp, Builder, CastOp, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

fn by_floats(b: &mut Builder, dividend: Value, divisor: Value, is_signed: bool, float: Type) -> Value {
    let (cx, ty) = (b.cx, b.type_of(dividend));
    let (words, floats) = (cx.with_scalar(ty, Type::I32), cx.with_scalar(ty, float));
    let is_signed_word = is_signed || words != ty;
    let [dividend, divisor] = [dividend, divisor].map(|value| {
        let word = b.resize(value, words, is_signed);
        b.cast(if is_signed_word { CastOp::SIToFP } else { CastOp::UIToFP }, word, floats)
    });
    let quotient = b.binary(BinOp::FDiv, dividend, divisor);
    let word = b.cast(if is_signed_word { CastOp::FPToSI } else { CastOp::FPToUI }, quotient, words);
    b.cast(CastOp::Trunc, word, ty)
}

/// For `x` up to 2^31, `x / |d|` is `x * m >> s`, where `s` is 31 plus the logarithm of `|d|` rounded up, and `m` is
/// `2^s / |d|` rounded up. Returns splats of `m` and `s`, with 64-bit lanes.
fn reciprocal(b: &mut Builder, divisor: Value, lanes: u32) -> [Value; 2] {
    let frozen = b.freeze(divisor);
    let magnitude = b.intrinsic(Intrinsic::Abs, Type::I32, &[frozen, Value::FALSE]);
    let magnitude = b.intrinsic(Intrinsic::UMax, Type::I32, &[magnitude, b.int(Type::I32, 1)]);
    let magnitude = b.cast(CastOp::ZExt, magnitude, Type::I64);
    let below = b.binary_int(BinOp::Add, magnitude, -1);
    let zeros = b.intrinsic(Intrinsic::Ctlz, Type::I64, &[below, Value::FALSE]);
    let shift = b.binary(BinOp::Sub, b.int(Type::I64, 31 + 64), zeros);
    let power = b.binary(BinOp::Shl, b.int(Type::I64, 1), shift);
    let rounded = b.binary(BinOp::Add, power, below);
    let multiplier = b.binary(BinOp::UDiv, rounded, magnitude);
    [multiplier, shift].map(|scalar| b.splat(scalar, lanes))
}

/// Multiplies the even and the odd lanes apart, as the halves of 64-bit lanes.
fn by_reciprocal(b: &mut Builder, dividend: Value, [multiplier, shift]: [Value; 2]) -> Value {
    let pairs = b.cast(CastOp::BitCast, dividend, b.type_of(shift));
    let multiplier = b.binary_int(BinOp::And, multiplier, u32::MAX);
    let [low, high] = [(BinOp::And, u32::MAX), (BinOp::LShr, 32)].map(|(op, operand)| {
        let half = b.binary_int(op, pairs, operand);
        let product = b.binary(BinOp::Mul, half, multiplier);
        b.binary(BinOp::LShr, product, shift)
    });
    let high = b.binary_int(BinOp::Shl, high, 32);
    let joined = b.binary(BinOp::Or, low, high);
    b.cast(CastOp::BitCast, joined, b.type_of(dividend))
}

/// The quotient, if the divisor is uniform and fixed in a loop around `inst`.
fn by_fixed_divisor(f: &mut Editor, loops: &LoopForest, inst: Inst, divisor: Value, is_signed: bool) -> Option<Value> {
    let (view, dividend, ty) = (f.view(), f.operand(inst, 0), f.type_of(inst));
    let (scalar, lanes) =
        (view.as_splat(divisor)?, f.cx.lanes(ty).filter(|lanes| lanes % 2 == 0 && f.cx.int_bits(ty) == Some(32))?);
    let [is_dividend_small, is_divisor_small] = [dividend, scalar].map(|value| view.is_non_negative(value));
    if !(is_signed || is_dividend_small && is_divisor_small) {
        return None;
    }
    let around = std::iter::successors(loops.loop_of(f.block_of(inst)), |&id| loops[id].parent);
    let header = loops[around.take_while(|&id| loops.is_invariant(f, id, scalar)).last()?].header;
    let above = f.dominators().parent(header)?;
    let constants = reciprocal(&mut f.before_end(above), scalar, lanes / 2);
    let mut b = f.before(inst);
    // Two lanes share a multiplication, so one lane's poison would reach the other.
    let dividend = b.freeze(dividend);
    let magnitude =
        if is_dividend_small { dividend } else { b.intrinsic(Intrinsic::Abs, ty, &[dividend, Value::FALSE]) };
    let quotient = by_reciprocal(&mut b, magnitude, constants);
    if is_dividend_small && is_divisor_small {
        return Some(quotient);
    }
    let signs = if is_dividend_small { divisor } else { b.binary(BinOp::Xor, dividend, divisor) };
    let negative = b.binary_int(BinOp::AShr, signs, 31);
    let flipped = b.binary(BinOp::Xor, quotient, negative);
    Some(b.binary(BinOp::Sub, flipped, negative))
}

fn expand(f: &mut Editor, loops: &LoopForest, inst: Inst, op: BinOp) {
    let Some(bits) = f.cx.int_bits(f.type_of(inst)).filter(|bits| (8..=32).contains(bits)) else { return };
    let (dividend, divisor) = (f.operand(inst, 0), f.operand(inst, 1));
    let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
    let masked = match f.definition(divisor) {
        Some((Op::Select, &[mask, active, one])) if f.cx.as_int(one) == Some(1) => Some((mask, active)),
        _ => None,
    };
    let quotient =
        match (by_fixed_divisor(f, loops, inst, masked.map_or(divisor, |masked| masked.1), is_signed), masked) {
            (Some(quotient), Some((mask, _))) => f.before(inst).select(mask, quotient, dividend),
            (Some(quotient), None) => quotient,
            (None, _) => {
                let fits = |value: Value, width: u32| {
                    f.view().range(value).is_some_and(|range| range.fits(width) && (is_signed || range.least >= 0))
                };
                let is_small = bits <= 16 || (fits(dividend, 23) && fits(divisor, 24));
                let is_signed = is_signed || (bits == 32 && fits(dividend, 32) && fits(divisor, 32));
                by_floats(
                    &mut f.before(inst),
                    dividend,
                    divisor,
                    is_signed,
                    if is_small { Type::FLOAT } else { Type::DOUBLE },
                )
            }
        };
    let mut b = f.before(inst);
    let result = if matches!(op, BinOp::SDiv | BinOp::UDiv) {
        quotient
    } else {
        let product = b.binary_with(BinOp::Mul, Flags::NONE, quotient, divisor);
        b.binary(BinOp::Sub, dividend, product)
    };
    f.body.replace(inst, result);
}

/// By one multiplication in the same lanes, where the dividend is small enough for that.
fn by_short_reciprocal(f: &mut Editor, inst: Inst, is_signed: bool) -> Option<Value> {
    let (dividend, ty) = (f.operand(inst, 0), f.type_of(inst));
    let divisor = f.cx.as_i64(f.operand(inst, 1)).filter(|&divisor| divisor > 2 && divisor.count_ones() > 1)?;
    let (bits, range) =
        (f.cx.int_bits(ty).filter(|&bits| bits == 32 && f.cx.is_vector(ty))?, f.view().range(dividend)?);
    let (divisor, largest, has_sign) = (i128::from(divisor), range.most.max(-range.least), range.least < 0);
    let factor = |shift: u32| (1 << shift) / divisor + 1;
    let shift = (1..bits).find(|&shift| (factor(shift) * divisor - (1 << shift)) * largest < 1 << shift)?;
    ((is_signed || !has_sign) && largest * factor(shift) < 1 << (bits - u32::from(has_sign))).then_some(())?;
    let mut b = f.before(inst);
    let product = b.binary_int(BinOp::Mul, dividend, factor(shift));
    if !has_sign {
        return Some(b.binary_int(BinOp::LShr, product, shift));
    }
    let (floor, sign) = (b.binary_int(BinOp::AShr, product, shift), b.binary_int(BinOp::AShr, dividend, bits - 1));
    Some(b.binary(BinOp::Sub, floor, sign))
}

/// A remainder by a constant comes from the quotient, which it shares with a division in its block.
fn divide_by_constants(f: &mut Editor) {
    let mut quotients = FxHashMap::default();
    for inst in f.inst_list() {
        let (Op::Binary(op), &[dividend, divisor]) = (f.op(inst), f.operands(inst)) else { continue };
        if !op.is_division() || f.cx.as_i64(divisor).is_none_or(|divisor| divisor < 3 || divisor.count_ones() == 1) {
            continue;
        }
        let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
        let division = if is_signed { BinOp::SDiv } else { BinOp::UDiv };
        let (key, ty) = ((f.block_of(inst), division, dividend, divisor), f.type_of(inst));
        // Lanes of 64 bits are divided one by one, and their remainders are best finished so.
        if op != division && f.cx.is_vector(ty) && f.cx.int_bits(ty) == Some(64) && !quotients.contains_key(&key) {
            continue;
        }
        let quotient = *quotients.entry(key).or_insert_with(|| {
            let whole = |f: &mut Editor| f.before(inst).binary(division, dividend, divisor);
            by_short_reciprocal(f, inst, is_signed).unwrap_or_else(|| whole(f))
        });
        let mut b = f.before(inst);
        let product = (op != division).then(|| b.binary(BinOp::Mul, quotient, divisor));
        let result = product.map_or(quotient, |product| b.binary(BinOp::Sub, dividend, product));
        f.body.replace(inst, result);
    }
}

pub fn expand_division(f: &mut Editor) {
    divide_by_constants(f);
    let division = |inst: Inst| match f.op(inst) {
        Op::Binary(op)
            if op.is_division() && f.cx.lanes(f.type_of(inst)).is_some() && !f.operand(inst, 1).is_constant() =>
        {
            Some((inst, op))
        }
        _ => None,
    };
    let divisions: Vec<(Inst, BinOp)> = f.all_insts().filter_map(division).collect();
    for (inst, op) in divisions {
        let loops = f.loops();
        expand(f, &loops, inst, op);
    }
}
