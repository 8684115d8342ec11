//! Integer intrinsics as plain arithmetic, and the products and shifts that lanes of some widths lack.

use crate::{Site, compare_int};
use lanewright_ir::{BinOp, Builder, CastOp, Flags, IntPred, Intrinsic, Op, Type, Value, int};

/// A byte repeated through all bits.
fn repeated(byte: u8) -> i128 {
    i128::from_le_bytes([byte; 16])
}

fn count_ones(b: &mut Builder, value: Value, bits: u32) -> Value {
    let mut count = value;
    for (shift, pattern) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        let high = b.binary_int(BinOp::LShr, count, shift);
        let [low, high] = [count, high].map(|half| b.binary_int(BinOp::And, half, repeated(pattern)));
        count = b.binary(BinOp::Add, low, high);
    }
    for shift in [8, 16, 32, 64].into_iter().filter(|&shift| shift < bits) {
        let high = b.binary_int(BinOp::LShr, count, shift);
        count = b.binary(BinOp::Add, count, high);
    }
    b.binary_int(BinOp::And, count, u8::MAX)
}

/// The exponent of a lane as a float tells its highest bit. With a zero below that bit, rounding cannot reach it.
fn leading_zeros_of_words(b: &mut Builder, value: Value) -> Value {
    const EXPONENT_OF_TOP_BIT: i32 = 127 + 31;
    let (ty, lower) = (b.type_of(value), b.binary_int(BinOp::LShr, value, 8));
    let kept = b.not(lower);
    let sparse = b.binary(BinOp::And, value, kept);
    let float = b.cast(CastOp::SIToFP, sparse, b.cx.with_scalar(ty, Type::FLOAT));
    let bits = b.cast(CastOp::BitCast, float, ty);
    let exponent = b.binary_int(BinOp::LShr, bits, 23);
    let count = b.binary(BinOp::Sub, b.int(ty, EXPONENT_OF_TOP_BIT), exponent);
    let count = b.intrinsic(Intrinsic::SMax, ty, &[count, b.int(ty, 0)]);
    b.intrinsic(Intrinsic::SMin, ty, &[count, b.int(ty, 32)])
}

fn leading_zeros_by_halves(b: &mut Builder, value: Value, lanes: u32) -> Value {
    let (ty, words) = (b.type_of(value), b.cast(CastOp::BitCast, value, b.cx.vector_type(Type::I32, 2 * lanes)));
    let counts = leading_zeros_of_words(b, words);
    let counts = b.cast(CastOp::BitCast, counts, ty);
    let high = b.binary_int(BinOp::LShr, counts, 32);
    let is_empty = compare_int(b, IntPred::Eq, high, 32);
    let low = b.binary_int(BinOp::And, counts, u8::MAX);
    let rest = b.select(is_empty, low, b.int(ty, 0));
    b.binary(BinOp::Add, high, rest)
}

/// Exchanges neighbouring groups of bits, for each size from `least` up.
fn reverse(b: &mut Builder, value: Value, bits: u32, least: u32) -> Value {
    (least.ilog2()..bits.ilog2()).map(|power| 1 << power).fold(value, |value, size: u32| {
        let pattern = (0..bits).filter(|bit| bit & size == 0).fold(0i128, |pattern, bit| pattern | 1 << bit);
        let (low, high) = (b.binary_int(BinOp::And, value, pattern), b.binary_int(BinOp::LShr, value, size));
        let (low, high) = (b.binary_int(BinOp::Shl, low, size), b.binary_int(BinOp::And, high, pattern));
        b.binary(BinOp::Or, low, high)
    })
}

/// The result, and whether it has wrapped.
fn checked(b: &mut Builder, op: BinOp, is_signed: bool, left: Value, right: Value) -> (Value, Value) {
    let (ty, result) = (b.type_of(left), b.binary(op, left, right));
    let overflows = match (op, is_signed) {
        (BinOp::Add, false) => b.icmp(IntPred::Ult, result, left),
        (BinOp::Sub, false) => b.icmp(IntPred::Ult, left, right),
        (BinOp::Mul, _) => {
            let wide = b.cx.with_scalar(ty, b.cx.int_type(2 * b.cx.int_bits(ty).expect("an integer")));
            let [left, right, kept] = [left, right, result].map(|value| b.resize(value, wide, is_signed));
            let product = b.binary(op, left, right);
            b.icmp(IntPred::Ne, product, kept)
        }
        _ => {
            let changed = b.binary(BinOp::Xor, result, left);
            let other = b.binary(BinOp::Xor, right, if op == BinOp::Add { result } else { left });
            let both = b.binary(BinOp::And, changed, other);
            compare_int(b, IntPred::Slt, both, 0)
        }
    };
    (result, overflows)
}

fn saturating(b: &mut Builder, op: BinOp, is_signed: bool, left: Value, right: Value, bits: u32) -> Value {
    let (result, overflows) = checked(b, op, is_signed, left, right);
    let limit = if is_signed {
        let sign = b.binary_int(BinOp::AShr, left, bits - 1);
        b.binary_int(BinOp::Xor, sign, int::mask(bits - 1) as i128)
    } else {
        b.int(b.type_of(left), if op == BinOp::Add { -1 } else { 0 })
    };
    b.select(overflows, limit, result)
}

fn funnel_shift(b: &mut Builder, is_left: bool, [high, low, count]: [Value; 3], bits: u32) -> Value {
    let count = b.binary_int(BinOp::URem, count, bits);
    let ((near, near_op), (far, far_op)) =
        if is_left { ((high, BinOp::Shl), (low, BinOp::LShr)) } else { ((low, BinOp::LShr), (high, BinOp::Shl)) };
    // In two steps, so that neither is by the whole width.
    let (rest, far) = (b.binary(BinOp::Sub, b.int(b.type_of(count), bits - 1), count), b.binary_int(far_op, far, 1));
    let (near, far) = (b.binary(near_op, near, count), b.binary(far_op, far, rest));
    b.binary(BinOp::Or, near, far)
}

fn intrinsic(b: &mut Builder, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let (x, y) = (*operands.first()?, *operands.last()?);
    let (own, bits) = (b.type_of(x), b.cx.int_bits(b.type_of(x))?);
    if let Some((op, flag)) = intrinsic.overflow_check() {
        let (result, overflows) = checked(b, op, flag == Flags::NSW, x, y);
        let pair = b.insert_value(b.cx.poison(ty).into(), result, &[0]);
        return Some(b.insert_value(pair, overflows, &[1]));
    }
    let mut pick = |pred| {
        let is_first = b.icmp(pred, x, y);
        Some(b.select(is_first, x, y))
    };
    Some(match intrinsic {
        SMin => pick(IntPred::Slt)?,
        SMax => pick(IntPred::Sgt)?,
        UMin => pick(IntPred::Ult)?,
        UMax => pick(IntPred::Ugt)?,
        Abs => {
            let sign = b.binary_int(BinOp::AShr, x, bits - 1);
            let flipped = b.binary(BinOp::Xor, x, sign);
            b.binary(BinOp::Sub, flipped, sign)
        }
        SCmp | UCmp => {
            let preds = if intrinsic == SCmp { [IntPred::Sgt, IntPred::Slt] } else { [IntPred::Ugt, IntPred::Ult] };
            let [above, below] = preds.map(|pred| {
                let holds = b.icmp(pred, x, y);
                b.resize(holds, ty, true)
            });
            b.binary(BinOp::Sub, below, above)
        }
        SAddSat | UAddSat => saturating(b, BinOp::Add, intrinsic == SAddSat, x, y, bits),
        SSubSat | USubSat => saturating(b, BinOp::Sub, intrinsic == SSubSat, x, y, bits),
        Fshl | Fshr => funnel_shift(b, intrinsic == Fshl, [x, operands[1], y], bits),
        Bswap | BitReverse | Ctpop if !bits.is_power_of_two() || bits < 8 => {
            let wide = bits.next_power_of_two().max(8);
            let value = b.resize(x, b.cx.with_scalar(own, b.cx.int_type(wide)), false);
            let result = b.intrinsic(intrinsic, b.type_of(value), &[value]);
            let result = b.binary_int(BinOp::LShr, result, if intrinsic == Ctpop { 0 } else { wide - bits });
            b.cast(CastOp::Trunc, result, own)
        }
        Bswap => reverse(b, x, bits, 8),
        BitReverse => reverse(b, x, bits, 1),
        Ctpop => count_ones(b, x, bits),
        Cttz => {
            let (below, clear) = (b.binary_int(BinOp::Add, x, -1), b.not(x));
            let zeros = b.binary(BinOp::And, below, clear);
            b.intrinsic(Ctpop, ty, &[zeros])
        }
        Ctlz if bits == 32 && b.cx.is_vector(own) => leading_zeros_of_words(b, x),
        Ctlz if bits == 64 && b.cx.is_vector(own) => leading_zeros_by_halves(b, x, b.cx.lanes(own)?),
        Ctlz => {
            let smeared = (0..bits.next_power_of_two().ilog2()).fold(x, |value, power| {
                let lower = b.binary_int(BinOp::LShr, value, 1 << power);
                b.binary(BinOp::Or, value, lower)
            });
            let zeros = b.not(smeared);
            b.intrinsic(Ctpop, ty, &[zeros])
        }
        Expect => x,
        _ => return None,
    })
}

/// A shift of lanes by counts that differ, in a step for each bit that a count may have.
fn varying_shift(b: &mut Builder, op: BinOp, value: Value, count: Value, possible: u64) -> Value {
    (0..u64::BITS).filter(|power| possible >> power & 1 != 0).fold(value, |value, power| {
        let (bit, shifted) = (b.binary_int(BinOp::And, count, 1 << power), b.binary_int(op, value, 1 << power));
        let stays = compare_int(b, IntPred::Eq, bit, 0);
        b.select(stays, value, shifted)
    })
}

/// The even and the odd lanes of 16 bits, each as lanes of 32.
fn shift_in_words(b: &mut Builder, op: BinOp, value: Value, count: Value, lanes: u32) -> Value {
    let (ty, words) = (b.type_of(value), b.cx.vector_type(Type::I32, lanes / 2));
    let [value, count] = [value, count].map(|side| b.cast(CastOp::BitCast, side, words));
    let odd = (b.binary_int(BinOp::And, value, -0x10000), b.binary_int(BinOp::LShr, count, 16));
    let even = (b.binary_int(BinOp::Shl, value, 16), b.binary_int(BinOp::And, count, u16::MAX));
    let [odd, even] = [odd, even].map(|(value, count)| b.binary(op, value, count));
    let (odd, even) = (b.binary_int(BinOp::And, odd, -0x10000), b.binary_int(BinOp::LShr, even, 16));
    let both = b.binary(BinOp::Or, odd, even);
    b.cast(CastOp::BitCast, both, ty)
}

pub(crate) fn expand(b: &mut Builder, site: &Site) -> Option<Value> {
    let (cx, &Site { op, ty, operands, .. }) = (b.cx, site);
    let (op, left, right) = match (op, operands) {
        (Op::Intrinsic(id, _), _) => return intrinsic(b, id, ty, operands),
        (Op::Binary(op), &[left, right]) if cx.is_vector(ty) => (op, left, right),
        _ => return None,
    };
    let (bits, is_splat) = (cx.int_bits(ty)?, cx.as_int(right).is_some());
    let is_paired = cx.lanes(ty)?.is_multiple_of(2);
    let count_bits = site.view(b).known_bits(right).possible() & u64::from(bits.next_power_of_two() - 1);
    Some(match op {
        BinOp::AShr if cx.as_int(right) == Some((bits - 1).into()) && bits == 64 && site.register_bits >= 256 => {
            let is_negative = b.icmp(IntPred::Slt, left, b.int(ty, 0));
            b.resize(is_negative, ty, true)
        }
        // Zeros come in, and the sign, flipped and then taken away, fills them.
        BinOp::AShr if bits == 64 || (bits == 8 && is_splat) => {
            let (shifted, sign) = (
                b.binary(BinOp::LShr, left, right),
                b.binary(BinOp::LShr, b.int(ty, int::sign_bit(bits) as i128), right),
            );
            let flipped = b.binary(BinOp::Xor, shifted, sign);
            b.binary(BinOp::Sub, flipped, sign)
        }
        BinOp::Shl if bits == 8 && cx.as_int(right) == Some(1) => b.binary(BinOp::Add, left, left),
        BinOp::Shl | BinOp::LShr if bits == 8 && is_splat && is_paired => {
            let pairs = b.cast(CastOp::BitCast, left, cx.vector_type(Type::I16, cx.lanes(ty)? / 2));
            let shifted = b.binary_int(op, pairs, cx.as_int(right)? as i128);
            let (shifted, own_bits) = (b.cast(CastOp::BitCast, shifted, ty), b.binary(op, b.int(ty, -1), right));
            b.binary(BinOp::And, shifted, own_bits)
        }
        BinOp::Shl
            if right.is_constant()
                && bits > 8
                && cx.members(right.as_constant()?)?.iter().all(|&lane| cx.as_int(lane).is_some()) =>
        {
            let powers = b.binary(BinOp::Shl, b.int(ty, 1), right);
            b.binary(BinOp::Mul, left, powers)
        }
        // Registers of 256 bits came with varying shifts of 32-bit lanes.
        _ if op.is_shift() && bits < 32 && site.register_bits >= 256.max(32 * u64::from(cx.lanes(ty)?)) => {
            let [left, right] =
                [left, right].map(|side| b.resize(side, cx.with_scalar(ty, Type::I32), op == BinOp::AShr));
            let wide = b.binary(op, left, right);
            b.cast(CastOp::Trunc, wide, ty)
        }
        _ if op.is_shift() && bits == 16 && is_paired && site.register_bits >= 256 => {
            shift_in_words(b, op, left, right, cx.lanes(ty)?)
        }
        _ if op.is_shift() && bits == 8 && is_paired && site.register_bits <= 256 => {
            varying_shift(b, op, left, right, count_bits)
        }
        BinOp::Mul | BinOp::Shl | BinOp::LShr | BinOp::AShr if bits == 8 => {
            let [left, right] =
                [left, right].map(|side| b.resize(side, cx.with_scalar(ty, Type::I16), op == BinOp::AShr));
            let wide = b.binary(op, left, right);
            b.cast(CastOp::Trunc, wide, ty)
        }
        // The count becomes the exponent of a float. That is negative, as only then does the greatest power fit.
        BinOp::Shl if bits == 32 && count_bits.count_ones() > 1 => {
            let exponent = b.binary_int(BinOp::Shl, right, 23);
            let power = b.binary_int(BinOp::Add, exponent, (-1f32).to_bits());
            let power = b.cast(CastOp::BitCast, power, cx.with_scalar(ty, Type::FLOAT));
            let (power, negated) = (b.cast(CastOp::FPToSI, power, ty), b.binary(BinOp::Sub, b.int(ty, 0), left));
            b.binary(BinOp::Mul, negated, power)
        }
        BinOp::Shl | BinOp::LShr | BinOp::AShr if bits < 64 && !is_splat => {
            varying_shift(b, op, left, right, count_bits)
        }
        _ => return None,
    })
}
