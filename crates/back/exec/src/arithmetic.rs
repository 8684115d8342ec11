//! Operations on cells, with the rules by which undefined bits spread. They follow Memcheck: exact for logic and
//! shifts, upward for carries, and all or nothing for the rest. Integers wrap, as they do on the machine.

use crate::code::{Arithmetic, Cell, Lanes, mask, signed};
use lanewright_ir::{BinOp, CastOp, Intrinsic, int};

#[inline(always)]
fn all_if(undefined: u64, bits: u32) -> u64 {
    if undefined == 0 { 0 } else { mask(bits) }
}

#[inline(always)]
fn float(cell: Cell, bits: u32) -> f64 {
    if bits == 32 { f32::from_bits(cell.bits as u32).into() } else { f64::from_bits(cell.bits) }
}

#[inline(always)]
fn float_bits(value: f64, bits: u32) -> u64 {
    if bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

#[inline(always)]
fn binary(op: BinOp, bits: u32, a: Cell, b: Cell) -> Cell {
    let (x, y, either) = (a.bits, b.bits, a.undefined | b.undefined);
    let (upward, all) = (either | either.wrapping_neg(), all_if(either, 64));
    let count = (y % u64::from(bits)) as u32;
    let shifted = |shadow: u64| shadow | all_if(b.undefined, 64);
    macro_rules! floats {
        ($operator:tt) => {
            match bits {
                32 => ((f32::from_bits(x as u32) $operator f32::from_bits(y as u32)).to_bits().into(), all),
                _ => ((f64::from_bits(x) $operator f64::from_bits(y)).to_bits(), all),
            }
        };
    }
    let (value, undefined) = match op {
        BinOp::Add => (x.wrapping_add(y), upward),
        BinOp::Sub => (x.wrapping_sub(y), upward),
        BinOp::Mul => (x.wrapping_mul(y), if x | a.undefined == 0 || y | b.undefined == 0 { 0 } else { upward }),
        BinOp::UDiv => (x.checked_div(y).unwrap_or(0), all),
        BinOp::URem => (x.checked_rem(y).unwrap_or(0), all),
        BinOp::SDiv => (signed(x, bits).checked_div(signed(y, bits)).unwrap_or(0) as u64, all),
        BinOp::SRem => (signed(x, bits).checked_rem(signed(y, bits)).unwrap_or(0) as u64, all),
        BinOp::Shl => (x << count, shifted(a.undefined << count)),
        BinOp::LShr => (x >> count, shifted(a.undefined >> count)),
        BinOp::AShr => ((signed(x, bits) >> count) as u64, shifted((signed(a.undefined, bits) >> count) as u64)),
        BinOp::And => (x & y, either & (x | a.undefined) & (y | b.undefined)),
        BinOp::Or => (x | y, either & (!x | a.undefined) & (!y | b.undefined)),
        BinOp::Xor => (x ^ y, either),
        BinOp::FAdd => floats!(+),
        BinOp::FSub => floats!(-),
        BinOp::FMul => floats!(*),
        BinOp::FDiv => floats!(/),
        BinOp::FRem => floats!(%),
    };
    Cell::derived(value & mask(bits), undefined & mask(bits), a, b)
}

/// The result is defined if it is the same whatever the undefined bits are.
#[inline(always)]
fn compare(outcomes: u8, flip: u64, a: Cell, b: Cell) -> Cell {
    let holds = |x: u64, y: u64| outcomes >> (u8::from(x > y) + 2 * u8::from(x < y)) & 1;
    let (x, y, either) = (a.bits ^ flip, b.bits ^ flip, a.undefined | b.undefined);
    let is_undefined = either != 0
        && match outcomes {
            1 | 6 => (x ^ y) & !either == 0,
            _ => holds(x & !a.undefined, y | b.undefined) != holds(x | a.undefined, y & !b.undefined),
        };
    Cell::derived(holds(x, y).into(), is_undefined.into(), a, b)
}

#[inline(always)]
fn cast(op: CastOp, from: u32, to: u32, a: Cell) -> Cell {
    let all = all_if(a.undefined, 64);
    let (bits, undefined) = match op {
        CastOp::SExt => (signed(a.bits, from) as u64, signed(a.undefined, from) as u64),
        CastOp::FPTrunc | CastOp::FPExt => (float_bits(float(a, from), to), all),
        CastOp::FPToUI => (float(a, from) as i128 as u64, all),
        CastOp::FPToSI => (float(a, from) as i64 as u64, all),
        CastOp::UIToFP if to == 32 => ((a.bits as f32).to_bits().into(), all),
        CastOp::SIToFP if to == 32 => ((signed(a.bits, from) as f32).to_bits().into(), all),
        CastOp::UIToFP => ((a.bits as f64).to_bits(), all),
        CastOp::SIToFP => ((signed(a.bits, from) as f64).to_bits(), all),
        _ => (a.bits, a.undefined),
    };
    Cell { bits: bits & mask(to), undefined: undefined & mask(to), origin: a.origin }
}

/// With an undefined condition, only the bits on which both values agree are defined.
#[inline(always)]
pub fn select(condition: Cell, a: Cell, b: Cell) -> Cell {
    let chosen = if condition.bits != 0 { a } else { b };
    if condition.undefined == 0 {
        return chosen;
    }
    Cell { undefined: (a.bits ^ b.bits) | a.undefined | b.undefined, origin: condition.origin, ..chosen }
}

fn float_class(cell: Cell, bits: u32) -> u32 {
    let value = float(cell, bits);
    let least_normal = if bits == 32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let size = u32::from(value != 0.0) + u32::from(value.abs() >= least_normal) + u32::from(value.is_infinite());
    match value.is_nan() {
        true => (cell.bits >> if bits == 32 { 22 } else { 51 }) as u32 & 1,
        false if value.is_sign_negative() => 5 - size,
        false => 6 + size,
    }
}

#[inline]
fn intrinsic(intrinsic: Intrinsic, bits: u32, to: u32, [a, b, c]: [Cell; 3]) -> Cell {
    use Intrinsic::*;
    let (x, y, z) = (float(a, bits), float(b, bits), float(c, bits));
    let (sign, rounded) = (1 << (bits - 1), |value| float_bits(value, bits));
    let value = match intrinsic {
        Fabs => return Cell { bits: a.bits & !sign, undefined: a.undefined & !sign, ..a },
        CopySign => a.bits & !sign | b.bits & sign,
        Sqrt => rounded(x.sqrt()),
        Floor => rounded(x.floor()),
        Ceil => rounded(x.ceil()),
        Trunc => rounded(x.trunc()),
        Round => rounded(x.round()),
        RoundEven | Rint | NearbyInt => rounded(x.round_ties_even()),
        Minimum | Maximum if x.is_nan() || y.is_nan() => rounded(f64::NAN),
        Minimum => rounded(std::cmp::min_by(x, y, f64::total_cmp)),
        Maximum => rounded(std::cmp::max_by(x, y, f64::total_cmp)),
        MinNum => rounded(x.min(y)),
        MaxNum => rounded(x.max(y)),
        Fma if bits == 32 => (x as f32).mul_add(y as f32, z as f32).to_bits().into(),
        Fma => x.mul_add(y, z).to_bits(),
        FMulAdd => return binary(BinOp::FAdd, bits, binary(BinOp::FMul, bits, a, b), c),
        RcpEstimate => rounded(1.0 / x),
        RsqrtEstimate => rounded(1.0 / x.sqrt()),
        FPToSISat => (x as i64).clamp(signed(1 << (to - 1), to), (mask(to) >> 1) as i64) as u64,
        FPToUISat => (x as u64).min(mask(to)),
        IsFpClass => b.bits >> float_class(a, bits),
        // The second argument of these only makes some results poison.
        Abs | Ctlz | Cttz => int::intrinsic(intrinsic, &[a.bits.into()], bits).flatten().unwrap_or(0) as u64,
        _ => int::intrinsic(intrinsic, &[a.bits.into(), b.bits.into(), c.bits.into()], bits).flatten().unwrap_or(0)
            as u64,
    };
    let later = if b.undefined != 0 { b } else { c };
    Cell::derived(value & mask(to), all_if(a.undefined | later.undefined, to), a, later)
}

#[inline(always)]
pub fn apply(operation: Arithmetic, bits: u32, [a, b, c]: [Cell; 3]) -> Cell {
    let flag = |holds: bool| Cell::derived(holds.into(), all_if(a.undefined | b.undefined, 1), a, b);
    match operation {
        Arithmetic::Binary(op) => binary(op, bits, a, b),
        Arithmetic::ICmp { outcomes, is_signed } => compare(outcomes, u64::from(is_signed) << (bits - 1), a, b),
        Arithmetic::FCmp(pred) => {
            let (x, y) = (float(a, bits), float(b, bits));
            flag(
                pred as u8 >> (u8::from(x > y) + 2 * u8::from(x < y) + 3 * u8::from(x.is_nan() || y.is_nan())) & 1 != 0,
            )
        }
        Arithmetic::Cast(op, to) => cast(op, bits, to, a),
        Arithmetic::Select => select(a, b, c),
        Arithmetic::Freeze => Cell::of(a.bits),
        Arithmetic::Taint => Cell::derived(a.bits, a.undefined | all_if(b.undefined, bits), a, b),
        Arithmetic::Intrinsic(which, to) => intrinsic(which, bits, to, [a, b, c]),
        Arithmetic::Overflows(which) => flag(
            which
                .overflow_check()
                .is_some_and(|(op, flags)| int::binary(op, flags, a.bits.into(), b.bits.into(), bits).is_none()),
        ),
    }
}

#[inline(always)]
fn each_lane(registers: &mut [Cell], operation: Arithmetic, bits: u32, lanes: &Lanes) {
    let [a, b, c] = [lanes.operands[0] as usize, lanes.operands[1] as usize, lanes.operands[2] as usize];
    for lane in 0..lanes.out.count as usize {
        let operands = [registers[a + lane], registers[b + lane], registers[c + lane]];
        registers[lanes.out.start as usize + lane] = apply(operation, bits, operands);
    }
}

/// The commonest operations get a loop of their own, in which the operation and the width are constants.
#[inline(always)]
pub fn compute(registers: &mut [Cell], operation: Arithmetic, lanes: &Lanes) {
    use Arithmetic::Binary;
    macro_rules! specialize {
        ($($op:ident)*) => {
            match (operation, lanes.bits) {
                $((Binary(BinOp::$op), 32) => each_lane(registers, Binary(BinOp::$op), 32, lanes),
                (Binary(BinOp::$op), bits) => each_lane(registers, Binary(BinOp::$op), bits, lanes),)*
                (Arithmetic::Select, _) => each_lane(registers, Arithmetic::Select, 1, lanes),
                (Arithmetic::ICmp { outcomes, is_signed }, bits) => {
                    each_lane(registers, Arithmetic::ICmp { outcomes, is_signed }, bits, lanes)
                }
                (Arithmetic::FCmp(pred), 32) => each_lane(registers, Arithmetic::FCmp(pred), 32, lanes),
                (Arithmetic::Cast(op, to), bits) => each_lane(registers, Arithmetic::Cast(op, to), bits, lanes),
                _ => each_lane(registers, operation, lanes.bits, lanes),
            }
        };
    }
    specialize!(Add Sub Mul And Or Xor FAdd FSub FMul FDiv);
}
