//! How often a loop goes round: the exits that a counter decides, and when each is taken.

use super::{Condition, Factor, Ranges, Recurrences, Sum};
use crate::{Extension, Interval, LoopId};
use lanewright_ir::{BinOp, Block, Flags, Inst, IntPred, Op, Value, int};
use smallvec::SmallVec;

/// How deep in `and`s and `or`s a test may stand.
const MAX_NESTING: u32 = 2;
/// A loop with more exits than this is not counted.
const MAX_EXITS: usize = 16;

/// A test in every round, which stays in the loop while `first + step·round  pred  bound`.
#[derive(Clone, Debug)]
pub struct ExitTest {
    pub block: Block,
    pub exit: Block,
    /// Whether the loop is sure to leave here when the count says so, if it gets that far. Otherwise it may go on.
    pub is_exact: bool,
    /// Whether all other tests of its branch are counted too.
    pub decides_branch: bool,
    pred: IntPred,
    first: Sum,
    bound: Sum,
    /// The size of the step, which is positive.
    stride: Sum,
    rises: bool,
    /// Whether the bound comes to meet the counter. `bound` is then its first value, and `stride` the sum of both steps.
    converges: bool,
    /// The values that are compared, the counter first.
    sides: [Value; 2],
}

/// The times that a test stays before it may leave: `distance / stride + extra` unsigned, but 0 unless `guard` holds.
pub struct Count {
    pub guard: Option<(IntPred, Sum, Sum)>,
    pub distance: Sum,
    pub stride: Sum,
    pub extra: u32,
}

impl Count {
    pub fn as_number(&self) -> Option<u64> {
        let unsigned = |sum: &Sum| Some(sum.as_number()? as u128 & int::mask(sum.bits));
        if let Some((pred, left, right)) = &self.guard
            && !pred.holds(unsigned(left)?, unsigned(right)?, left.bits)
        {
            return Some(0);
        }
        let count = unsigned(&self.distance)? / unsigned(&self.stride)? + u128::from(self.extra);
        Some((count & int::mask(self.distance.bits)) as u64)
    }
}

pub struct Trips {
    pub id: LoopId,
    /// In the order in which a round comes to them.
    pub tests: SmallVec<[ExitTest; 1]>,
    /// Whether the loop has no other way out along an edge.
    pub is_complete: bool,
}

impl Trips {
    /// Whether the back edge is taken exactly as often as the least count says.
    pub fn is_exact(&self) -> bool {
        self.is_complete && !self.tests.is_empty() && self.tests.iter().all(|test| test.is_exact)
    }

    /// Whether the loop is sure to end.
    pub fn is_finite(&self) -> bool {
        self.tests.iter().any(|test| test.is_exact)
    }

    /// Whether the branch at the end of `block` leaves only when a count says so.
    pub fn counts_exit_of(&self, block: Block) -> bool {
        self.tests.iter().any(|test| test.block == block && test.decides_branch)
    }
}

impl ExitTest {
    fn extension(&self) -> Extension {
        if self.pred.is_signed() { Extension::Signed } else { Extension::Unsigned }
    }

    fn is_strict(&self) -> bool {
        !self.pred.holds(0, 0, 1)
    }

    /// What makes the test exact: a bound that is far enough from the end of its type for the counter not to wrap.
    pub fn exactness(&self) -> Option<Condition> {
        let stride = self.stride.as_number().filter(|_| self.pred != IntPred::Ne && !self.converges)?;
        let overshoot = stride - i128::from(self.is_strict());
        let (least, most) = self.extension().limits(self.bound.bits);
        let (least, most) = if self.rises { (most - overshoot + 1, most) } else { (least, least + overshoot - 1) };
        (overshoot > 0).then(|| Condition::Avoids { sum: self.bound.clone(), least, most })
    }

    /// Whether it is left after the same number of rounds, whenever these factors are the same.
    pub fn rests_on(&self, is_fixed: impl Fn(Factor) -> bool) -> bool {
        [&self.first, &self.bound, &self.stride].into_iter().all(|sum| sum.factors().all(&is_fixed))
    }

    /// From the first value to the bound, in the counter's direction.
    fn span(&self, first: &Sum, bound: &Sum) -> Sum {
        if self.rises { bound.clone().minus(first) } else { first.clone().minus(bound) }
    }
}

impl Ranges<'_> {
    pub fn trips(&self, id: LoopId) -> Trips {
        let (f, loops) = (self.f, self.loops);
        let (mut trips, exits) = (Trips { id, tests: SmallVec::new(), is_complete: true }, loops.exits(&f, id));
        let Some(latch) = loops.latch(&f, id).filter(|_| exits.len() <= MAX_EXITS) else {
            return Trips { is_complete: false, ..trips };
        };
        for &(block, exit) in &exits {
            let branch = f.terminator(block);
            let is_in_every_round = loops.loop_of(block) == Some(id) && self.dominators.dominates(block, latch);
            let known = trips.tests.len();
            let is_counted = f.op(branch) == Op::CondBr && is_in_every_round && {
                let (condition, stays_if) = (f.operand(branch, 0), f.targets(branch)[0] != exit);
                let site = Site { id, block, exit, is_only_exit: exits.len() == 1 };
                self.add_tests(site, condition, stays_if, MAX_NESTING, &mut trips.tests)
            };
            trips.tests[known..].iter_mut().for_each(|test| test.decides_branch = is_counted);
            trips.is_complete &= is_counted;
        }
        trips
    }

    /// Says whether all parts of the condition are counted.
    fn add_tests(
        &self,
        site: Site,
        condition: Value,
        stays_if: bool,
        depth: u32,
        tests: &mut SmallVec<[ExitTest; 1]>,
    ) -> bool {
        if let Some((left, right)) = self.f.as_logical(condition, stays_if).filter(|_| depth > 0) {
            let site = Site { is_only_exit: false, ..site };
            return self.add_tests(site, left, stays_if, depth - 1, tests)
                & self.add_tests(site, right, stays_if, depth - 1, tests);
        }
        let Some((Op::ICmp(pred), &[left, right])) = self.f.definition(condition) else { return false };
        let pred = if stays_if { pred } else { pred.inverse() };
        let is_swapped = self.loops.is_invariant(&self.f, site.id, left);
        let test = if is_swapped {
            self.test(site, pred.swapped(), [right, left])
        } else {
            self.test(site, pred, [left, right])
        };
        test.map(|test| tests.push(test)).is_some()
    }

    fn test(&self, site: Site, pred: IntPred, sides: [Value; 2]) -> Option<ExitTest> {
        let (mut recurrences, round) = (Recurrences::in_loop(self.f, self.loops, site.id), Factor::round(site.id));
        let mut regular = |value| recurrences.of(value).filter(|sum| recurrences.is_regular(sum));
        let (mut counter, mut bound) = (regular(sides[0])?, regular(sides[1])?);
        let both_move = bound.has(round);
        if both_move && !pred.is_equality() {
            return self.converging_test(site, pred, sides, [counter, bound]);
        }
        if both_move {
            (counter, bound) = (counter.minus(&bound), Sum::number(0, bound.bits));
        }
        let (step, outcomes) = (counter.step(round), pred.unsigned());
        let rises = match (step.as_number(), outcomes) {
            (Some(0), _) | (None, IntPred::Ne) | (_, IntPred::Eq) => return None,
            (Some(step), IntPred::Ne) => step > 0,
            _ => matches!(outcomes, IntPred::Ult | IntPred::Ule),
        };
        let stride = if rises { step } else { step.negated() };
        if !self.is_positive(&stride, self.dominators.parent(self.loops[site.id].header)?) {
            return None;
        }
        let (block, exit, first) = (site.block, site.exit, counter.without(round));
        let (is_exact, decides_branch, converges) = (false, false, false);
        let test =
            ExitTest { block, exit, is_exact, decides_branch, pred, first, bound, stride, rises, converges, sides };
        let is_exact = self.lands_on_bound(&recurrences, &test) || (!both_move && self.cannot_pass_bound(site, &test));
        Some(ExitTest { is_exact, ..test })
    }

    /// For `i < j` where `i` rises and `j` falls. Neither wraps while it lies between their first values.
    fn converging_test(&self, site: Site, pred: IntPred, sides: [Value; 2], sums: [Sum; 2]) -> Option<ExitTest> {
        let (round, rises) = (Factor::round(site.id), matches!(pred.unsigned(), IntPred::Ult | IntPred::Ule));
        let (steps, sign) = (sums.each_ref().map(|sum| sum.step(round)), if rises { 1 } else { -1 });
        let strides = [sign * steps[0].as_number()?, -sign * steps[1].as_number()?];
        let (stride, [first, bound]) = (strides[0] + strides[1], sums.map(|sum| sum.without(round)));
        if strides.iter().any(|&own| own <= 0) || stride > Extension::Signed.limits(first.bits).1 {
            return None;
        }
        let (block, exit, stride) = (site.block, site.exit, Sum::number(stride, first.bits));
        let (is_exact, decides_branch, converges) = (false, false, true);
        let test =
            ExitTest { block, exit, is_exact, decides_branch, pred, first, bound, stride, rises, converges, sides };
        let mirrored = ExitTest { pred: pred.swapped(), rises: !rises, sides: [sides[1], sides[0]], ..test.clone() };
        // A step of 1 from a value that has passed a strict test goes no further than the other side was.
        let cannot_wrap =
            |own: &ExitTest, stride| (stride == 1 && own.is_strict()) || self.cannot_pass_bound(site, own);
        Some(ExitTest { is_exact: cannot_wrap(&test, strides[0]) && cannot_wrap(&mirrored, strides[1]), ..test })
    }

    fn is_positive(&self, sum: &Sum, block: Block) -> bool {
        match sum.terms() {
            [] => sum.constant > 0,
            [term] if sum.constant == 0 && term.coefficient == 1 => term.lone_value().is_some_and(|(value, _)| {
                let (ty, is_narrow) =
                    (self.f.type_of(value), self.f.cx.int_bits(self.f.type_of(value)) <= Some(sum.bits));
                is_narrow
                    && !self.f.cx.is_pointer(ty)
                    && self.holds(IntPred::Sgt, value, self.f.cx.zero(ty).into(), block)
            }),
            _ => false,
        }
    }

    /// Whether the counter takes a value that fails the test before it can wrap, whatever its flags.
    fn lands_on_bound(&self, recurrences: &Recurrences, test: &ExitTest) -> bool {
        let (Some(stride), bits) = (test.stride.as_number(), test.first.bits) else { return false };
        if test.pred == IntPred::Ne {
            let (span, zeros) = (test.span(&test.first, &test.bound), stride.trailing_zeros());
            return match span.as_number() {
                Some(span) => Extension::Unsigned.read(span as u128, bits) % stride == 0,
                None => {
                    stride == 1 << zeros
                        && span.constant.trailing_zeros() >= zeros
                        && span.terms().iter().all(|term| zeros == 0 || recurrences.trailing_zeros(term) >= zeros)
                }
            };
        }
        if let (Some(first), Some(bound)) = (test.first.as_number(), test.bound.as_number()) {
            let staying = Interval::satisfying(test.pred, bound as u128 & int::mask(bits), bits);
            let travelled = stride * i128::from(self.count(test).as_number().unwrap_or(0));
            return !staying.contains((if test.rises { first + travelled } else { first - travelled }) as u128);
        }
        let overshoot = stride - i128::from(test.is_strict());
        let has_room = |range: crate::Range| {
            let (least, most) = if test.pred.is_signed() { range.signed() } else { range.unsigned() };
            let limits = test.extension().limits(bits);
            if test.rises { most + overshoot <= limits.1 } else { least - overshoot >= limits.0 }
        };
        overshoot == 0 || self.f.range(test.sides[1]).is_some_and(has_room)
    }

    /// Whether the counter would be poison if it jumped over the bound and wrapped.
    fn cannot_pass_bound(&self, site: Site, test: &ExitTest) -> bool {
        let f = self.f;
        let mut recurrences = Recurrences::in_loop(f, self.loops, site.id);
        let is_bounded = recurrences.pointer(test.sides[0]).is_some_and(|pointer| pointer.is_bounded);
        let mut is_exact = |extension| {
            let sum =
                recurrences.extended(test.sides[0], extension, Sum::EXACT).filter(|sum| recurrences.is_regular(sum));
            // A step of `2^32 - 1` without wrapping is no step of -1.
            let has_direction = |step: i128| (step > 0) == test.rises;
            sum.is_some_and(|sum| sum.step(Factor::round(site.id)).as_number().is_none_or(has_direction))
        };
        // The wrap comes long after the count has gone wrong, and nothing may end the loop before then.
        let runs_until_wrap = || {
            site.is_only_exit
                && self.loops[site.id].children.is_empty()
                && self.loops.insts(&f, site.id).all(|inst| f.always_continues(inst))
        };
        if test.pred != IntPred::Ne {
            return (is_bounded && !test.pred.is_signed())
                || (is_exact(test.extension()) && (self.count_fits(test) || runs_until_wrap()));
        }
        (is_bounded || is_exact(Extension::Signed) || is_exact(Extension::Unsigned)) && runs_until_wrap()
    }

    /// Whether some value of the counter's type does not stay. If all do, the count wraps to 0.
    fn count_fits(&self, test: &ExitTest) -> bool {
        let (f, extension, bits) = (self.f, test.extension(), test.first.bits);
        let edge = if test.rises { extension.limits(bits).0 } else { extension.limits(bits).1 };
        let no_wrap = if test.pred.is_signed() { Flags::NSW } else { Flags::NUW };
        let has_stepped = |inst: Inst| {
            let step = f.as_binary(inst.into(), BinOp::Add).and_then(|sum| f.cx.as_i64(sum.1));
            step.is_some_and(|step| step.signum() == if test.rises { 1 } else { -1 }) && f.flags(inst).has(no_wrap)
        };
        test.is_strict()
            || test.stride.as_number().is_some_and(|stride| stride > 1)
            || test.first.as_number().is_some_and(|first| extension.read(first as u128, bits) != edge)
            || test.sides[0].as_inst().is_some_and(has_stepped)
    }

    /// The count by the form of the test alone.
    fn count(&self, test: &ExitTest) -> Count {
        let (span, stride) = (test.span(&test.first, &test.bound), test.stride.clone());
        if test.pred == IntPred::Ne {
            return Count { guard: None, distance: span, stride, extra: 0 };
        }
        let guard = Some((test.pred, test.first.clone(), test.bound.clone()));
        let distance = span.plus_number(-i128::from(test.is_strict()));
        if stride.as_number() == Some(1) {
            return Count { guard, distance: distance.plus_number(1), stride, extra: 0 };
        }
        Count { guard, distance, stride, extra: 1 }
    }

    /// Whether the counter, one step before its first value, is within its type and passes the test. A loop that was
    /// entered through a test of its own is like that.
    fn starts_before_bound(&self, id: LoopId, test: &ExitTest) -> Option<bool> {
        let (mut recurrences, round) = (Recurrences::in_loop(self.f, self.loops, id), Factor::round(id));
        let first = match test.first.as_number() {
            Some(first) => Sum::number(test.extension().read(first as u128, test.first.bits), Sum::EXACT),
            None => {
                let counter = recurrences.extended(test.sides[0], test.extension(), Sum::EXACT);
                counter.filter(|sum| recurrences.is_regular(sum))?.without(round)
            }
        };
        let step = if test.rises { test.stride.as_number()? } else { -test.stride.as_number()? };
        let before = self.normalized(&first.plus_number(-step))?;
        let (bound, limits) = (self.exact(test.sides[1], test.extension())?, test.extension().limits(test.first.bits));
        let (edge, preheader) =
            (Sum::number(if test.rises { limits.0 } else { limits.1 }, Sum::EXACT), self.loops.preheader(&self.f, id)?);
        let goals = [test.span(&before, &bound).plus_number(-i128::from(test.is_strict())), test.span(&edge, &before)];
        Some(goals.iter().all(|goal| self.is_non_negative(goal, preheader)))
    }

    /// The count, without a guard where the branches above the loop make that needless.
    pub fn simplest_count(&self, id: LoopId, test: &ExitTest) -> Count {
        let count = self.count(test);
        let has_needless_guard = || !test.converges && self.starts_before_bound(id, test) == Some(true);
        if count.guard.is_none() || count.as_number().is_some() || !has_needless_guard() {
            return count;
        }
        let distance = if count.extra == 0 { count.distance } else { count.distance.plus(&count.stride) };
        Count { guard: None, distance, stride: count.stride, extra: 0 }
    }

    /// How often the test stays before it leaves, if that is a constant.
    pub fn constant_count(&self, id: LoopId, test: &ExitTest) -> Option<u64> {
        let is_promising = test.is_exact && test.first.has_terms_of(&test.bound);
        is_promising.then(|| self.simplest_count(id, test).as_number())?
    }
}

#[derive(Clone, Copy)]
struct Site {
    id: LoopId,
    block: Block,
    exit: Block,
    is_only_exit: bool,
}
