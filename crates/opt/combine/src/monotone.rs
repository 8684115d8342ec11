//! Turns a comparison of `op x, constant` with a constant into a test of `x`, where the operation is monotone.
//!
//! ```text
//! icmp ult (udiv x, 10), 5   =>   icmp ult x, 50
//! ```
//!
//! The values of `x` that pass are then consecutive, and bisection finds the first and the last.

use crate::combiner::Change;
use crate::comparisons::{is_one_test, test_interval};
use lanewright_analysis::Interval;
use lanewright_ir::{BinOp, Flags, Inst, IntPred, Intrinsic, Op, int};
use lanewright_transform::Editor;

/// An operation of one variable, on numbers that do not wrap.
#[derive(Clone, Copy, Debug)]
struct Function {
    op: Op,
    /// Whether the variable and the result are read as signed.
    is_signed: bool,
    constant: i128,
    is_constant_first: bool,
    width: u32,
}

impl Function {
    fn new(op: Op, flags: Flags, constant: u128, is_constant_first: bool, pred: IntPred, width: u32) -> Option<Self> {
        use {BinOp::*, Intrinsic::*};
        let is_signed = match (op, is_constant_first) {
            (Op::Binary(Shl | LShr | AShr), false) if constant >= width.into() => return None,
            (Op::Binary(UDiv | SDiv | Mul), false) if constant == 0 => return None,
            (Op::Binary(LShr | UDiv), _) | (Op::Intrinsic(UMin | UMax | UAddSat | USubSat, _), false) => false,
            (Op::Binary(AShr | SDiv) | Op::Intrinsic(SMin | SMax | SAddSat | SSubSat, _), false) => true,
            (Op::Binary(Shl), true) if constant == 1 && !pred.is_signed() => false,
            (Op::Binary(Mul | Shl), false) | (Op::Binary(Sub), true) => match (flags.has(Flags::NUW), pred.is_signed())
            {
                (true, false) => false,
                _ if flags.has(Flags::NSW) => true,
                _ => return None,
            },
            _ => return None,
        };
        let is_count = matches!(op, Op::Binary(op) if op.is_shift()) && !is_constant_first;
        let constant = if is_signed && !is_count { int::signed(constant, width) } else { constant as i128 };
        Some(Function { op, is_signed, constant, is_constant_first, width })
    }

    fn least(self) -> i128 {
        if self.is_signed { -(1 << (self.width - 1)) } else { 0 }
    }

    fn most(self) -> i128 {
        self.least() + (1 << self.width) - 1
    }

    /// Where the real operation is poison or undefined, this goes on in the same direction.
    fn at(self, x: i128) -> i128 {
        use {BinOp::*, Intrinsic::*};
        let (a, b) = if self.is_constant_first { (self.constant, x) } else { (x, self.constant) };
        match self.op {
            Op::Binary(Sub) => a - b,
            Op::Binary(Mul) => a.saturating_mul(b),
            Op::Binary(Shl) => a.saturating_mul(1 << b.min(self.width.into())),
            Op::Binary(LShr | AShr) => a >> b.min(self.width.into()),
            Op::Binary(_) => a.checked_div(b).unwrap_or(i128::MAX),
            Op::Intrinsic(UMin | SMin, _) => a.min(b),
            Op::Intrinsic(UMax | SMax, _) => a.max(b),
            Op::Intrinsic(UAddSat | SAddSat, _) => (a + b).clamp(self.least(), self.most()),
            _ => (a - b).clamp(self.least(), self.most()),
        }
    }

    /// The first `x` for which `is_past` holds, or the one after the last.
    fn first_where(self, is_past: impl Fn(i128) -> bool) -> i128 {
        let (mut low, mut high) = (self.least(), self.most() + 1);
        while low < high {
            let middle = (low + high) >> 1;
            (low, high) = if is_past(self.at(middle)) { (low, middle) } else { (middle + 1, high) };
        }
        low
    }

    /// The values of the variable for which the result lies in `wanted`.
    fn preimage(self, wanted: Interval) -> Interval {
        let first = if self.is_signed { int::signed(wanted.first, self.width) } else { wanted.first as i128 };
        let last = first + wanted.count as i128 - 1;
        if last > self.most() {
            return self.preimage(wanted.complement()).complement();
        }
        // Beyond the ends the result is poison, and taking it in makes the simpler test.
        let first = if first == self.least() && wanted.count > 1 { i128::MIN } else { first };
        let last = if last == self.most() && wanted.count > 1 { i128::MAX } else { last };
        let (start, end) = if self.at(self.least()) <= self.at(self.most()) {
            (self.first_where(|y| y >= first), self.first_where(|y| y > last))
        } else {
            (self.first_where(|y| y <= last), self.first_where(|y| y < first))
        };
        Interval { first: start as u128 & int::mask(self.width), count: (end - start).max(0) as u128, ..wanted }
    }
}

pub(crate) fn compare(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::ICmp(pred), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let inner = left.as_inst().filter(|&inner| matches!(f.op(inner), Op::Binary(_) | Op::Intrinsic(..)))?;
    let (&[a, b], op, bound) = (f.operands(inner), f.op(inner), f.cx.as_int(right)?) else { return None };
    let width = f.cx.int_bits(f.type_of(left)).filter(|&width| width <= 64)?;
    let (subject, constant) = if a.is_constant() { (b, f.cx.as_int(a)?) } else { (a, f.cx.as_int(b)?) };
    let (wanted, is_scalar) = (Interval::satisfying(pred, bound, width), !f.cx.is_vector(f.type_of(left)));
    let is_slow = matches!(op, Op::Binary(op) if op.is_division());
    // Most CPUs compare vectors only signed, and a test of `x` would keep it alive beside the result.
    if !is_slow && !(f.has_one_use(inner) && (is_scalar || f.gang().is_none())) {
        return None;
    }
    let passing = match op {
        Op::Binary(BinOp::Add) => wanted.shifted(constant.wrapping_neg()),
        _ => Function::new(op, f.flags(inner), constant, a.is_constant(), pred, width)?.preimage(wanted),
    };
    let is_better = is_one_test(passing) || (is_slow && f.has_one_use(inner));
    is_better.then(|| test_interval(&mut f.before(inst), subject, passing).into())
}

#[test]
fn preimages_agree_with_evaluation() {
    use Intrinsic::*;
    const WIDTH: u32 = 4;
    let bounds = [SMin, SMax, UMin, UMax, SAddSat, SSubSat, UAddSat, USubSat];
    let calls = bounds.map(|intrinsic| Op::Intrinsic(intrinsic, lanewright_ir::Call::PLAIN));
    let mut checked = 0;
    for op in BinOp::ALL.iter().map(|&op| Op::Binary(op)).chain(calls) {
        let ways = [Flags::NONE, Flags::NUW, Flags::NSW].into_iter().flat_map(|flags| [(flags, false), (flags, true)]);
        let constants = || (0..1u128 << WIDTH).flat_map(|first| (0..1u128 << WIDTH).map(move |second| (first, second)));
        for ((flags, is_first), (constant, bound)) in ways.flat_map(|way| constants().map(move |pair| (way, pair))) {
            for &pred in IntPred::ALL {
                let Some(function) = Function::new(op, flags, constant, is_first, pred, WIDTH) else { continue };
                let passing = function.preimage(Interval::satisfying(pred, bound, WIDTH));
                for x in 0..1 << WIDTH {
                    let [a, b] = if is_first { [constant, x] } else { [x, constant] };
                    let result = match op {
                        Op::Binary(op) => int::binary(op, flags, a, b, WIDTH),
                        _ => op.intrinsic().and_then(|intrinsic| int::intrinsic(intrinsic, &[a, b], WIDTH)?),
                    };
                    let agrees = result.is_none_or(|result| pred.holds(result, bound, WIDTH) == passing.contains(x));
                    assert!(agrees, "{function:?} {flags:?} at {x}, {pred:?} {bound}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 0);
}
