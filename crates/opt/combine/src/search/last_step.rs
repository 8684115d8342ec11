//! Finds the operations that could be the last of an expression. There are very many to try, so each is first run on a
//! sample or a few, in plain arithmetic, and only those that pass become terms.

use super::judge::Judge;
use super::term::{Operand, Sort};
use lanewright_ir::{BinOp, Call, IntPred, Intrinsic, Op};

/// The outcomes of a comparison, as [`IntPred::outcomes`] spells them.
#[inline]
pub(super) fn outcome(a: u64, b: u64) -> u8 {
    u8::from(a == b) | u8::from(a > b) << 1 | u8::from(a < b) << 2
}

impl Judge {
    /// The comparisons of two operands that give the root's value on all samples.
    pub fn fitting_comparisons(&self, sort: Sort, first: Operand, second: Operand, mut add: impl FnMut(Op)) {
        // By signedness, and by the root's value: the outcomes seen.
        let mut seen = [[0u8; 2]; 2];
        for &at in &self.cared {
            let (Some(a), Some(b)) = (self.sample(first, at), self.sample(second, at)) else { return };
            let wanted = usize::from(self.wanted(at) != 0);
            seen[0][wanted] |= outcome(a, b);
            seen[1][wanted] |= outcome(a ^ sort.sign(), b ^ sort.sign());
            if seen.iter().all(|[no, yes]| no & yes != 0) {
                return;
            }
        }
        for &pred in IntPred::ALL {
            let [no, yes] = seen[usize::from(pred.is_signed())];
            if no & pred.outcomes() == 0 && yes & !pred.outcomes() == 0 {
                add(Op::ICmp(pred));
            }
        }
    }

    /// The operations on two integers that give the root's value on the first samples, each with whether its operands
    /// are to be exchanged.
    pub fn fitting_arithmetic(&self, sort: Sort, first: Operand, second: Operand, mut add: impl FnMut(Op, bool)) {
        use {BinOp::*, Intrinsic::*};
        const fn call(intrinsic: Intrinsic) -> Op {
            Op::Intrinsic(intrinsic, Call::PLAIN)
        }
        /// Booleans have only the first three.
        #[rustfmt::skip]
        const OPERATIONS: [(Op, bool); 23] = [
            (Op::Binary(And), false), (Op::Binary(Or), false), (Op::Binary(Xor), false),
            (Op::Binary(Add), false), (Op::Binary(Sub), false), (Op::Binary(Sub), true),
            (Op::Binary(Shl), false), (Op::Binary(Shl), true), (Op::Binary(LShr), false), (Op::Binary(LShr), true),
            (Op::Binary(AShr), false), (Op::Binary(AShr), true), (Op::Binary(Mul), false),
            (call(SMin), false), (call(SMax), false), (call(UMin), false), (call(UMax), false),
            (call(USubSat), false), (call(USubSat), true), (call(UAddSat), false),
            (call(SAddSat), false), (call(SSubSat), false), (call(SSubSat), true),
        ];
        let (mask, sign) = (sort.mask(), sort.sign());
        let mut fitting: u32 = if sort.is_bool() { 0b111 } else { (1 << OPERATIONS.len()) - 1 };
        for &at in &self.cared {
            let (Some(a), Some(b), wanted) = (self.sample(first, at), self.sample(second, at), self.wanted(at)) else {
                return;
            };
            let (x, y) = ((a ^ sign).wrapping_sub(sign) as i64, (b ^ sign).wrapping_sub(sign) as i64);
            let clamp = |value: i64| value.clamp(sign.wrapping_neg() as i64, (sign - 1) as i64) as u64;
            let (left, right) = (b as u32, a as u32);
            #[rustfmt::skip]
            let results: [u64; 23] = [
                a & b, a | b, a ^ b,
                a.wrapping_add(b), a.wrapping_sub(b), b.wrapping_sub(a),
                a.wrapping_shl(left), b.wrapping_shl(right), a.wrapping_shr(left), b.wrapping_shr(right),
                x.wrapping_shr(left) as u64, y.wrapping_shr(right) as u64, a.wrapping_mul(b),
                x.min(y) as u64, x.max(y) as u64, a.min(b), a.max(b),
                a.saturating_sub(b), b.saturating_sub(a), a.saturating_add(b).min(mask),
                clamp(x.saturating_add(y)), clamp(x.saturating_sub(y)), clamp(y.saturating_sub(x)),
            ];
            for (index, result) in results.iter().enumerate() {
                fitting &= !(u32::from(result & mask != wanted) << index);
            }
            if fitting == 0 {
                return;
            }
        }
        (0..).zip(OPERATIONS).filter(|(index, _)| fitting >> index & 1 != 0).for_each(|(_, row)| add(row.0, row.1));
    }

    /// Whether `arm` has the root's value on all samples on which the condition is `side`.
    pub fn fits_arm(&self, condition: Operand, side: bool, arm: Operand) -> bool {
        let fits = |&at: &usize| match self.sample(condition, at) {
            Some(value) => (value != 0) != side || self.sample(arm, at) == Some(self.wanted(at)),
            None => false,
        };
        self.cared.iter().all(fits)
    }
}
