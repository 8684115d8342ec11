//! Integers of 1 to 128 bits, held zero-extended in a `u128`.

use crate::{BinOp, CastOp, Flags, Intrinsic};

/// All ones in the low `bits` bits.
#[inline]
pub fn mask(bits: u32) -> u128 {
    if bits >= 128 { u128::MAX } else { (1 << bits) - 1 }
}

#[inline]
pub fn sign_bit(bits: u32) -> u128 {
    1 << (bits - 1)
}

/// The value read as two's complement.
#[inline]
pub fn signed(value: u128, bits: u32) -> i128 {
    (value as i128) << (128 - bits) >> (128 - bits)
}

#[inline]
pub fn fits_signed(value: i128, bits: u32) -> bool {
    signed(value as u128, bits) == value
}

/// An integer operation. Nothing if the result is poison, or if the operation is undefined.
pub fn binary(op: BinOp, flags: Flags, left: u128, right: u128, bits: u32) -> Option<u128> {
    let (a, b) = (signed(left, bits), signed(right, bits));
    let keeping = |flag: Flags, holds: bool, result: u128| (holds || !flags.has(flag)).then_some(result);
    let wrapping = |result: u128, unsigned: Option<u128>, exact: Option<i128>| {
        let result = keeping(Flags::NUW, unsigned.is_some_and(|value| value <= mask(bits)), result)?;
        keeping(Flags::NSW, exact.is_some_and(|value| fits_signed(value, bits)), result)
    };
    let shift = || (right < u128::from(bits)).then_some(right as u32);
    let quotient = || a.checked_div(b).filter(|&value| fits_signed(value, bits));
    let result = match op {
        BinOp::Add => wrapping(left.wrapping_add(right), left.checked_add(right), a.checked_add(b))?,
        BinOp::Sub => wrapping(left.wrapping_sub(right), left.checked_sub(right), a.checked_sub(b))?,
        BinOp::Mul => wrapping(left.wrapping_mul(right), left.checked_mul(right), a.checked_mul(b))?,
        BinOp::UDiv => keeping(Flags::EXACT, left.checked_rem(right)? == 0, left / right)?,
        BinOp::URem => left.checked_rem(right)?,
        BinOp::SDiv => quotient().and_then(|value| keeping(Flags::EXACT, a % b == 0, value as u128))?,
        BinOp::SRem => quotient().map(|_| a % b)? as u128,
        BinOp::Shl => {
            let result = left << shift()? & mask(bits);
            let result = keeping(Flags::NUW, result >> right == left, result)?;
            keeping(Flags::NSW, signed(result, bits) >> right == a, result)?
        }
        BinOp::LShr => keeping(Flags::EXACT, left & mask(shift()?) == 0, left >> right)?,
        BinOp::AShr => keeping(Flags::EXACT, left & mask(shift()?) == 0, (a >> right) as u128)?,
        BinOp::And => left & right,
        BinOp::Or => keeping(Flags::DISJOINT, left & right == 0, left | right)?,
        BinOp::Xor => left ^ right,
        BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::FRem => return None,
    };
    Some(result & mask(bits))
}

/// `trunc`, `zext` or `sext`. Nothing if the result is poison.
pub fn resize(op: CastOp, flags: Flags, value: u128, from: u32, to: u32) -> Option<u128> {
    let result = if op == CastOp::SExt { signed(value, from) as u128 } else { value } & mask(to);
    let broken = (flags.has(Flags::NNEG) && signed(value, from) < 0)
        || (flags.has(Flags::NUW) && result != value)
        || (flags.has(Flags::NSW) && signed(result, to) != signed(value, from));
    (!broken).then_some(result)
}

/// A lane-wise intrinsic on integers of `bits` bits. The inner `None` is poison; the outer, an unknown intrinsic.
pub fn intrinsic(intrinsic: Intrinsic, arguments: &[u128], bits: u32) -> Option<Option<u128>> {
    use Intrinsic::*;
    let (x, y) = (*arguments.first()?, arguments.get(1).copied().unwrap_or(0));
    let (a, b) = (signed(x, bits), signed(y, bits));
    let saturate = |value: i128| value.clamp(signed(sign_bit(bits), bits), mask(bits - 1) as i128) as u128;
    let funnel = |left: u32| x.checked_shl(left).unwrap_or(0) | y.checked_shr(bits - left).unwrap_or(0);
    let result = match intrinsic {
        Abs if y != 0 && x == sign_bit(bits) => return Some(None),
        Ctlz | Cttz if y != 0 && x == 0 => return Some(None),
        Abs => a.unsigned_abs(),
        SMin => a.min(b) as u128,
        SMax => a.max(b) as u128,
        UMin => x.min(y),
        UMax => x.max(y),
        SCmp => return Some(Some(a.cmp(&b) as i128 as u128)),
        UCmp => return Some(Some(x.cmp(&y) as i128 as u128)),
        Ctpop => x.count_ones().into(),
        Ctlz => (x.leading_zeros() - (128 - bits)).into(),
        Cttz => x.trailing_zeros().min(bits).into(),
        Bswap => x.swap_bytes() >> (128 - bits),
        BitReverse => x.reverse_bits() >> (128 - bits),
        Fshl => funnel((arguments[2] % u128::from(bits)) as u32),
        Fshr => funnel(bits - (arguments[2] % u128::from(bits)) as u32),
        SAddSat => saturate(a.saturating_add(b)),
        SSubSat => saturate(a.saturating_sub(b)),
        UAddSat => x.saturating_add(y).min(mask(bits)),
        USubSat => x.saturating_sub(y),
        _ => return None,
    };
    Some(Some(result & mask(bits)))
}
