//! What one condition says about another.

use crate::{Range, View};
use lanewright_ir::{BinOp, Block, Inst, IntPred, Op, Value, int};

/// How deep in `and`s, `or`s and negations a part of a condition may stand.
const MAX_NESTING: u32 = 3;

/// `count` consecutive integers of `width` bits from `first`, wrapping. `width` is at most 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub first: u128,
    pub count: u128,
    pub width: u32,
}

impl Interval {
    /// The values of `x` for which `x pred bound` holds.
    pub fn satisfying(pred: IntPred, bound: u128, width: u32) -> Interval {
        let lowest = if pred.is_signed() { int::sign_bit(width) } else { 0 };
        let below = bound ^ lowest;
        match pred.unsigned() {
            IntPred::Eq => Interval { first: bound, count: 1, width },
            IntPred::Ult => Interval { first: lowest, count: below, width },
            IntPred::Ule => Interval { first: lowest, count: below + 1, width },
            _ => Interval::satisfying(pred.inverse(), bound, width).complement(),
        }
    }

    pub fn complement(self) -> Interval {
        Interval { count: (1 << self.width) - self.count, ..self.shifted(self.count) }
    }

    pub fn shifted(self, by: u128) -> Interval {
        Interval { first: self.first.wrapping_add(by) & int::mask(self.width), ..self }
    }

    pub fn is_full(self) -> bool {
        self.count == 1 << self.width
    }

    fn distance_to(self, value: u128) -> u128 {
        value.wrapping_sub(self.first) & int::mask(self.width)
    }

    pub fn contains(self, value: u128) -> bool {
        self.distance_to(value) < self.count
    }

    pub fn includes(self, other: Interval) -> bool {
        other.count == 0 || self.is_full() || self.distance_to(other.first) + other.count <= self.count
    }

    /// The values of both together, if those are consecutive.
    pub fn union(self, other: Interval) -> Option<Interval> {
        let grown = |a: Interval, b: Interval| {
            let gap = if b.count == 0 { 0 } else { a.distance_to(b.first) };
            (gap <= a.count).then(|| Interval { count: a.count.max(gap + b.count).min(1 << a.width), ..a })
        };
        grown(self, other).or_else(|| grown(other, self))
    }

    /// The values that are in both, if those are consecutive.
    pub fn intersection(self, other: Interval) -> Option<Interval> {
        self.complement().union(other.complement()).map(Interval::complement)
    }

    /// Signed bounds on the values.
    pub fn bounds(self) -> Range {
        let least = int::signed(self.first, self.width);
        let range = Range { least, most: least + self.count as i128 - 1, width: self.width };
        if self.count > 0 && range.fits(self.width) { range } else { Range::full(self.width) }
    }

    /// The part of `range` that lies in it, or more.
    pub fn within(self, range: Range) -> Range {
        let (least, most) = (self.first as i128, (self.first + self.count) as i128 - 1);
        let is_unsigned = range.least >= 0 && self.count > 0 && most >> self.width == 0;
        range.meet(if is_unsigned { Range { least, most, ..range } } else { self.bounds() })
    }
}

impl View<'_> {
    /// A comparison with a constant, as the values of some `x` for which it holds. Looks through `x + constant`.
    pub fn as_interval_test(self, condition: Value) -> Option<(Value, Interval)> {
        let (Op::ICmp(pred), &[left, right]) = self.definition(condition)? else { return None };
        let width = self.cx.int_bits(self.type_of(left)).filter(|&width| width <= 64)?;
        let interval = Interval::satisfying(pred, self.cx.as_int(right)?, width);
        let sum = self.as_binary(left, BinOp::Add).and_then(|(x, addend)| Some((x, self.cx.as_int(addend)?)));
        Some(sum.map_or((left, interval), |(x, addend)| (x, interval.shifted(addend.wrapping_neg()))))
    }

    /// The condition of the branch at the end of `from`, and what it is on the edge to `to`.
    pub fn branch_outcome(self, from: Block, to: Block) -> Option<(Value, bool)> {
        let branch = self.terminator(from);
        let (Op::CondBr, &[if_true, if_false]) = (self.op(branch), self.targets(branch)) else { return None };
        (if_true != if_false).then(|| (self.operand(branch, 0), if_true == to))
    }

    /// The same for a comparison of a pointer with null, whose values count as 64 bits.
    pub fn as_interval_or_null_test(self, condition: Value) -> Option<(Value, Interval)> {
        match self.definition(condition)? {
            (Op::ICmp(pred), &[pointer, null])
                if self.cx.is_pointer(self.type_of(pointer)) && self.cx.is_zero(null) =>
            {
                Some((pointer, Interval::satisfying(pred, 0, 64)))
            }
            _ => self.as_interval_test(condition),
        }
    }

    /// The branch that leads to an edge, also through a block that only jumps on, with its condition and the outcome.
    pub fn deciding_branch(self, from: Block, to: Block) -> Option<(Inst, (Value, bool))> {
        let ends_in = |block: Block, op: Op, to: Block| {
            self.last_inst(block).is_some_and(|last| self.op(last) == op && self.targets(last).contains(&to))
        };
        let (from, to) = match *self.predecessors(from) {
            [above] if ends_in(from, Op::Br, to) => (above, from),
            _ => (from, to),
        };
        let outcome = ends_in(from, Op::CondBr, to).then(|| self.branch_outcome(from, to))??;
        Some((self.terminator(from), outcome))
    }

    /// What the branch that leads to one of a phi's entries has shown of its value.
    pub(crate) fn tested_on_entry(self, phi: Inst, from: Block, value: Value) -> Option<Interval> {
        let home = (!value.is_constant() && self.is_placed(phi)).then(|| self.block_of(phi))?;
        let (_, (condition, holds)) = self.deciding_branch(from, home)?;
        let (_, interval) = self.as_interval_or_null_test(condition).filter(|test| test.0 == value)?;
        Some(if holds { interval } else { interval.complement() })
    }

    /// Calls `visit` with a condition whose outcome is known, and with each part of it whose outcome follows.
    pub fn for_each_implied(self, condition: Value, holds: bool, visit: &mut impl FnMut(Value, bool)) {
        self.for_each_implied_within(condition, holds, visit, MAX_NESTING);
    }

    fn for_each_implied_within(self, condition: Value, holds: bool, visit: &mut impl FnMut(Value, bool), depth: u32) {
        visit(condition, holds);
        let Some(depth) = depth.checked_sub(1) else { return };
        if let Some(inner) = self.as_not(condition) {
            self.for_each_implied_within(inner, !holds, visit, depth);
        } else if let Some((left, right)) = self.as_logical(condition, holds) {
            [left, right].into_iter().for_each(|side| self.for_each_implied_within(side, holds, visit, depth));
        }
    }

    /// The value of `question`, wherever `fact` is known to be `holds`. Both have one type.
    pub fn implies(self, fact: Value, holds: bool, question: Value) -> Option<bool> {
        self.implies_within(fact, holds, question, MAX_NESTING)
    }

    fn implies_within(self, fact: Value, holds: bool, question: Value, depth: u32) -> Option<bool> {
        if fact == question {
            return Some(holds);
        }
        let depth = depth.checked_sub(1)?;
        if let Some(inner) = self.as_not(question) {
            return self.implies_within(fact, holds, inner, depth).map(|answer| !answer);
        }
        if let Some(inner) = self.as_not(fact) {
            return self.implies_within(inner, !holds, question, depth);
        }
        if let Some((left, right)) = self.as_logical(fact, holds) {
            return [left, right].into_iter().find_map(|side| self.implies_within(side, holds, question, depth));
        }
        for is_and in [true, false] {
            if let Some((left, right)) = self.as_logical(question, is_and) {
                let answers = [left, right].map(|side| self.implies_within(fact, holds, side, depth));
                return if answers.contains(&Some(!is_and)) { Some(!is_and) } else { answers[0].and(answers[1]) };
            }
        }
        if let Some((left, right)) = self.as_logical(fact, !holds) {
            let answer = self.implies_within(left, holds, question, depth)?;
            return self.implies_within(right, holds, question, depth).filter(|&other| other == answer);
        }
        let (Op::ICmp(known), &[a, b]) = self.definition(fact)? else { return None };
        let (Op::ICmp(asked), &[x, y]) = self.definition(question)? else { return None };
        let known = if holds { known } else { known.inverse() };
        if (a, b) == (x, y) || (a, b) == (y, x) {
            let known = if a == x { known } else { known.swapped() };
            if known.is_equality() || asked.is_equality() || known.is_signed() == asked.is_signed() {
                let answer_if = |pred: IntPred| known.outcomes() & !pred.outcomes() == 0;
                return [true, false]
                    .into_iter()
                    .find(|&answer| answer_if(if answer { asked } else { asked.inverse() }));
            }
        }
        let ((subject, possible), (other, wanted)) =
            self.as_interval_test(fact).zip(self.as_interval_test(question))?;
        let possible = if holds { possible } else { possible.complement() };
        let answers = [(true, wanted), (false, wanted.complement())];
        answers.into_iter().find(|answer| subject == other && answer.1.includes(possible)).map(|answer| answer.0)
    }
}
