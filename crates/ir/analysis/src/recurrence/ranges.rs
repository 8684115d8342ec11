//! Proves comparisons from the branches above them and from the loops around them.
//!
//! A claim is an exact sum that is not negative. A search removes one of its values at a time, by subtracting a fact
//! that bounds the value: a dominating test, or what follows from the instruction that makes it. A counter goes by
//! induction. The search ends when the ranges of the remaining values suffice.
//!
//! ```text
//! claim: len - i - 1      less the latch's fact: n - i - 1      less the fact above the loop: len - n      leaves 0
//! ```

use super::{Factor, Recurrences, Scope, Sum};
use crate::{DominatorTree, Extension, LoopForest, View};
use lanewright_ir::{BinOp, Block, CastOp, Inst, IntPred, Intrinsic, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The claims that one question may try.
const MAX_CLAIMS: u32 = 60;
/// The values that one line of the search may remove.
const MAX_DEPTH: u32 = 5;
/// The operations between a counter and a value whose range follows from it.
const MAX_RANGE_DEPTH: u32 = 5;
const MAX_INDUCTIONS: u32 = 2;
/// How far up the dominator tree facts are looked for.
const MAX_DOMINATORS: usize = 20;

#[derive(Clone)]
enum Fact {
    NotNegative(Sum),
    NotZero(Sum),
}

type Edge = (Block, Block);

/// The function may not change while this lives.
pub struct Ranges<'a> {
    pub(super) f: View<'a>,
    pub(super) dominators: &'a DominatorTree,
    pub(super) loops: &'a LoopForest,
    claims_left: Cell<u32>,
    on_edges: RefCell<FxHashMap<Edge, Rc<[Fact]>>>,
    limits: RefCell<FxHashMap<Value, Option<crate::Range>>>,
}

/// Where a claim is to hold, and what is known there.
struct Point {
    block: Block,
    facts: Vec<Rc<[Fact]>>,
    inductions: u32,
}

impl Point {
    fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.facts.iter().flat_map(|facts| facts.iter())
    }
}

/// A sum that is not negative, if another one is not.
struct Bound {
    fact: Sum,
    premise: Option<Sum>,
}

/// What is left to show of `claim`, given `fact`, if that bounds `factor` from the side on which the claim needs it.
fn eliminated(claim: &Sum, fact: &Sum, factor: Factor) -> Option<Sum> {
    let [own, other] = [claim, fact].map(|sum| sum.coefficient_of(&[factor]));
    if own.signum() != other.signum() {
        return None;
    }
    // A multiple of `other` that exceeds its negative is not negative.
    Some(claim.times_number(other.abs())?.minus(&fact.times_number(own.abs())?).plus_number(other.abs() - 1))
}

impl<'a> Ranges<'a> {
    pub fn new(f: View<'a>, dominators: &'a DominatorTree, loops: &'a LoopForest) -> Self {
        Ranges {
            f,
            dominators,
            loops,
            claims_left: Cell::new(0),
            on_edges: RefCell::default(),
            limits: RefCell::default(),
        }
    }

    /// Whether the comparison of two scalars is true in `block`, unless one of them is poison.
    pub fn holds(&self, pred: IntPred, left: Value, right: Value, block: Block) -> bool {
        match pred {
            IntPred::Eq => [IntPred::Ule, IntPred::Uge].iter().all(|&pred| self.holds(pred, left, right, block)),
            IntPred::Ne => [IntPred::Ult, IntPred::Ugt].iter().any(|&pred| self.holds(pred, left, right, block)),
            _ => self.margin(pred, left, right).is_some_and(|claim| self.is_non_negative(&claim, block)),
        }
    }

    /// Whether a sum, difference, product or left shift of scalars may have the flag for this extension.
    pub fn never_wraps(&self, inst: Inst, extension: Extension) -> bool {
        let (Op::Binary(op), &[left, right]) = (self.f.op(inst), self.f.body.operands(inst)) else { return false };
        let mut recurrences = self.arithmetic();
        let Some(bits) = recurrences.width(left).filter(|_| !self.f.cx.is_vector(self.f.type_of(left))) else {
            return false;
        };
        let (least, most) = extension.limits(bits);
        let result =
            recurrences.arithmetic(op, left, right, extension, Sum::EXACT).map(|sum| self.with_plain_signs(&sum));
        result.is_some_and(|result| {
            let claims = [result.negated().plus_number(most), result.plus_number(-least)];
            claims.iter().all(|claim| self.is_non_negative(claim, self.f.block_of(inst)))
        })
    }

    pub(super) fn is_non_negative(&self, claim: &Sum, block: Block) -> bool {
        if self.least(claim) >= 0 {
            return true;
        }
        self.claims_left.set(MAX_CLAIMS);
        self.search(claim, &self.point(block, None, 0), MAX_DEPTH)
    }

    fn arithmetic(&self) -> Recurrences<'a> {
        Recurrences { steps_left: super::MAX_STEPS, ..Recurrences::new(self.f, Scope::Arithmetic) }
    }

    fn range(&self, value: Value) -> Option<crate::Range> {
        self.range_within(value, MAX_RANGE_DEPTH)
    }

    /// It also knows how far a counter goes in a constant number of rounds.
    fn range_within(&self, value: Value, depth: u32) -> Option<crate::Range> {
        if let Some(&known) = self.limits.borrow().get(&value) {
            return known;
        }
        let plain = self.f.range(value);
        // Counting the rounds may ask again.
        self.limits.borrow_mut().insert(value, plain);
        let in_loop = value.as_inst().filter(|&inst| depth > 0 && self.loops.loop_of(self.f.block_of(inst)).is_some());
        let counted = in_loop.and_then(|inst| match self.f.op(inst) {
            Op::Phi => self.range_of_counter(inst),
            Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl) | Op::Cast(CastOp::ZExt | CastOp::SExt) => {
                self.f.range_given(inst, &|operand| self.range_within(operand, depth - 1))
            }
            _ => None,
        });
        let range = plain.map(|plain| counted.map_or(plain, |counted| plain.meet(counted)));
        self.limits.borrow_mut().insert(value, range);
        range
    }

    fn range_of_counter(&self, phi: Inst) -> Option<crate::Range> {
        let (f, block) = (self.f, self.f.block_of(phi));
        let id = self.loops.loop_of(block).filter(|&id| self.loops[id].header == block)?;
        let (start, next) = self.loops.entries(&f, id, phi).filter(|_| !f.cx.is_vector(f.type_of(phi)))?;
        let (_, step) = f.as_binary(next, BinOp::Add).filter(|sum| sum.0 == phi.into())?;
        let (start, step) = (i128::from(f.cx.as_i64(start)?), i128::from(f.cx.as_i64(step)?));
        let rounds = self.trips(id).tests.iter().filter_map(|test| self.constant_count(id, test)).min()?;
        let (last, full) = (
            start.checked_add(step.checked_mul(rounds.into())?)?,
            crate::Range::full(f.cx.int_bits(f.type_of(phi)).filter(|&bits| bits <= 64)?),
        );
        (full.least..=full.most).contains(&last).then_some(crate::Range {
            least: start.min(last),
            most: start.max(last),
            ..full
        })
    }

    /// Both extensions of a value that is not negative become one factor.
    fn with_plain_signs(&self, sum: &Sum) -> Sum {
        sum.rebuilt(Sum::EXACT, |_, factor| match factor {
            Factor::Value(value, Extension::Unsigned) if self.range(value).is_some_and(|range| range.least >= 0) => {
                Factor::Value(value, Extension::Signed)
            }
            other => other,
        })
    }

    pub(super) fn exact(&self, value: Value, extension: Extension) -> Option<Sum> {
        let sum = self.arithmetic().extended(value, extension, Sum::EXACT)?;
        (!self.f.cx.is_vector(self.f.type_of(value))).then(|| self.with_plain_signs(&sum))
    }

    /// An exact sum from another scope, with its values taken apart as facts have them.
    pub(super) fn normalized(&self, sum: &Sum) -> Option<Sum> {
        sum.terms().iter().try_fold(Sum::number(sum.constant, Sum::EXACT), |total, term| {
            let (value, extension) = term.lone_value()?;
            Some(total.plus(&self.exact(value, extension)?.times_number(term.coefficient)?))
        })
    }

    fn least(&self, sum: &Sum) -> i128 {
        let of_factor = |factor| {
            let Factor::Value(value, extension) = factor else { return (i128::MIN, i128::MAX) };
            let range = self
                .range(value)
                .map(|range| if extension == Extension::Signed { range.signed() } else { range.unsigned() });
            range.unwrap_or((i128::MIN, i128::MAX))
        };
        sum.bounds(of_factor).0
    }

    /// The sum that is not negative just if an ordering holds.
    fn margin(&self, pred: IntPred, left: Value, right: Value) -> Option<Sum> {
        let extension = if pred.is_signed() { Extension::Signed } else { Extension::Unsigned };
        let (left, right) = (self.exact(left, extension)?, self.exact(right, extension)?);
        let margin = if matches!(pred.unsigned(), IntPred::Ult | IntPred::Ule) {
            right.minus(&left)
        } else {
            left.minus(&right)
        };
        Some(margin.plus_number(-i128::from(!pred.holds(0, 0, 1))))
    }

    fn facts_on_edge(&self, from: Block, to: Block) -> Option<Rc<[Fact]>> {
        let (condition, holds) = self.f.branch_outcome(from, to)?;
        if let Some(known) = self.on_edges.borrow().get(&(from, to)) {
            return Some(Rc::clone(known));
        }
        let mut facts = Vec::new();
        self.f.for_each_implied(condition, holds, &mut |part, holds| {
            let Some((Op::ICmp(pred), &[left, right])) = self.f.definition(part) else { return };
            let pred = if holds { pred } else { pred.inverse() };
            if !pred.is_equality() {
                return facts.extend(self.margin(pred, left, right).map(Fact::NotNegative));
            }
            for difference in [IntPred::Uge, IntPred::Sge].into_iter().filter_map(|pred| self.margin(pred, left, right))
            {
                if pred == IntPred::Eq {
                    facts.extend([difference.negated(), difference].map(Fact::NotNegative));
                } else if self.least(&difference) >= 0 {
                    facts.push(Fact::NotNegative(difference.plus_number(-1)));
                } else {
                    facts.push(Fact::NotZero(difference));
                }
            }
        });
        let consequences: Vec<Fact> = facts.iter().flat_map(|fact| self.consequences(fact)).collect();
        let facts: Rc<[Fact]> = facts.into_iter().chain(consequences).collect();
        self.on_edges.borrow_mut().insert((from, to), Rc::clone(&facts));
        Some(facts)
    }

    /// What is below a minimum or a quotient is below what those are made from, which a claim may name alone.
    fn consequences(&self, fact: &Fact) -> Vec<Fact> {
        let Fact::NotNegative(sum) = fact else { return Vec::new() };
        let is_reduced = |&(value, _): &(Value, Extension)| {
            matches!(
                self.f.definition(value),
                Some((Op::Intrinsic(..) | Op::Binary(BinOp::UDiv | BinOp::LShr | BinOp::And), _))
            )
        };
        let values = sum.terms().iter().filter_map(|term| term.lone_value()).filter(is_reduced);
        let of_value = |(value, extension)| {
            let factor = Factor::Value(value, extension);
            self.bounds_by_definition(value, extension, false).unwrap_or_default().into_iter().filter_map(
                move |bound| {
                    let [own, other] = [sum, &bound.fact].map(|sum| sum.coefficient_of(&[factor]));
                    let both = sum.times_number(other.abs())?.plus(&bound.fact.times_number(own.abs())?);
                    (own.signum() == -other.signum() && bound.premise.is_none()).then_some(Fact::NotNegative(both))
                },
            )
        };
        values.flat_map(of_value).collect()
    }

    /// Anywhere in `block`, or on its edge to `next`.
    fn point(&self, block: Block, next: Option<Block>, inductions: u32) -> Point {
        let above = std::iter::successors(Some(block), |&block| self.dominators.parent(block)).take(MAX_DOMINATORS);
        let entries = above.filter_map(|to| {
            self.dominators
                .parent(to)
                .filter(|&from| self.dominators.edge_dominates(&self.f, from, to, to))
                .zip(Some(to))
        });
        let edges = next.map(|next| (block, next)).into_iter().chain(entries);
        Point { block, facts: edges.filter_map(|(from, to)| self.facts_on_edge(from, to)).collect(), inductions }
    }

    fn search(&self, claim: &Sum, point: &Point, depth: u32) -> bool {
        if self.least(claim) >= 0 {
            return true;
        }
        if depth == 0 || claim.terms().is_empty() || self.claims_left.get() == 0 {
            return false;
        }
        self.claims_left.set(self.claims_left.get() - 1);
        let values: SmallVec<[(Value, Extension); 4]> =
            claim.terms().iter().filter_map(|term| term.lone_value()).collect();
        let rests = |fact: &Sum| {
            values.iter().find_map(|&(value, extension)| eliminated(claim, fact, Factor::Value(value, extension)))
        };
        let follows = |rest: Sum| self.search(&rest, point, depth - 1);
        let bounds =
            || point.facts().filter_map(|fact| if let Fact::NotNegative(sum) = fact { Some(sum) } else { None });
        // The claim fails only where it is -1, or less.
        let excludes_minus_one = |fact: &Fact| {
            let Fact::NotZero(sum) = fact else { return false };
            [sum, &sum.negated()].iter().any(|sum| sum.has_terms_of(claim) && sum.constant == claim.constant + 1)
        };
        // A fact that settles it at once goes before those that start a longer search.
        bounds().filter_map(rests).any(|rest| self.least(&rest) >= 0)
            || (point.facts().any(excludes_minus_one) && follows(claim.clone().plus_number(1)))
            || self.by_induction(claim, &values, point, depth)
            || values.iter().any(|&(value, extension)| self.by_definition(claim, value, extension, point, depth))
            || bounds().filter_map(rests).any(follows)
    }

    /// Removes a value through what its instruction, or its other extension, says of it.
    fn by_definition(&self, claim: &Sum, value: Value, extension: Extension, point: &Point, depth: u32) -> bool {
        let factor = Factor::Value(value, extension);
        let follows = |rest: &Sum| self.search(rest, point, depth - 1);
        if let Some((arms, is_least)) = self.as_extreme(value, extension)
            && is_least == (claim.coefficient_of(&[factor]) > 0)
        {
            return arms.iter().all(|arm| claim.substituted(factor, arm).is_some_and(|rest| follows(&rest)));
        }
        let other = Factor::Value(value, extension.other());
        let is_read_both_ways = point.facts().any(|(Fact::NotNegative(sum) | Fact::NotZero(sum))| sum.has(other));
        self.bounds_by_definition(value, extension, is_read_both_ways).unwrap_or_default().iter().any(
            |Bound { fact, premise }| {
                eliminated(claim, fact, factor).is_some_and(|rest| premise.iter().all(follows) && follows(&rest))
            },
        )
    }

    /// The two values of which this is the least or the greatest, and whether it is the least.
    fn as_extreme(&self, value: Value, extension: Extension) -> Option<([Sum; 2], bool)> {
        let (op, &[left, right]) = self.f.definition(value)? else { return None };
        let (own, is_least) = match op.intrinsic()? {
            Intrinsic::UMin => (Extension::Unsigned, true),
            Intrinsic::UMax => (Extension::Unsigned, false),
            Intrinsic::SMin => (Extension::Signed, true),
            Intrinsic::SMax => (Extension::Signed, false),
            _ => return None,
        };
        let means_the_same = own == extension || self.range(value)?.least >= 0;
        Some(([self.exact(left, own)?, self.exact(right, own)?], is_least)).filter(|_| means_the_same)
    }

    fn bounds_by_definition(&self, value: Value, extension: Extension, is_read_both_ways: bool) -> Option<Vec<Bound>> {
        let (f, own, range) = (self.f, Sum::factor(Factor::Value(value, extension), Sum::EXACT), self.range(value)?);
        let at_most = |limit: &Sum| Bound { fact: limit.clone().minus(&own), premise: None };
        let at_least = |limit: &Sum| Bound { fact: own.clone().minus(limit), premise: None };
        // A result that wraps is less than the true one if that is too great, and greater if that is too small.
        let (least, most) = extension.limits(range.width);
        let congruent_to = |exact: Sum| {
            let below = Bound { premise: Some(exact.clone().plus_number(-least)), ..at_most(&exact) };
            [below, Bound { premise: Some(exact.negated().plus_number(most)), ..at_least(&exact) }]
        };
        let mut bounds = Vec::new();
        let unsigned = |value: Value| self.exact(value, Extension::Unsigned);
        let is_unsigned = extension == Extension::Unsigned || range.least >= 0;
        match (f.definition(value), self.as_extreme(value, extension)) {
            (_, Some((arms, is_least))) => {
                bounds.extend(arms.iter().map(|arm| if is_least { at_most(arm) } else { at_least(arm) }))
            }
            (Some((Op::Binary(BinOp::Add), &[left, right])), _) if right.is_constant() => {
                bounds.extend(congruent_to(self.exact(left, extension)?.plus(&self.exact(right, Extension::Signed)?)));
            }
            (Some((Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl)), &[left, right])), _) => {
                let exact = self.arithmetic().arithmetic(op, left, right, extension, Sum::EXACT);
                bounds.extend(exact.into_iter().flat_map(|exact| congruent_to(self.with_plain_signs(&exact))));
            }
            (Some((Op::Cast(CastOp::Trunc), &[source])), _) => {
                bounds.extend(congruent_to(self.exact(source, extension)?))
            }
            (Some((Op::Binary(op @ (BinOp::UDiv | BinOp::LShr)), &[left, right])), _) if is_unsigned => {
                let constant = f.cx.as_int(right).and_then(|by| {
                    if op == BinOp::UDiv { Some(by as i128) } else { 1i128.checked_shl(by.try_into().ok()?) }
                });
                let (dividend, divisor) = (unsigned(left)?, constant.filter(|&divisor| divisor > 0));
                let remainder = dividend.minus(&own.times_number(divisor.unwrap_or(1))?);
                bounds.extend(
                    divisor.map(|divisor| Bound { fact: remainder.negated().plus_number(divisor - 1), premise: None }),
                );
                bounds.push(Bound { fact: remainder, premise: None });
            }
            (Some((Op::Binary(BinOp::And), &[left, right])), _) if is_unsigned => {
                bounds.extend([at_most(&unsigned(left)?), at_most(&unsigned(right)?)]);
            }
            (Some((Op::Binary(BinOp::URem), &[left, right])), _) if is_unsigned => {
                bounds.extend([at_most(&unsigned(right)?.plus_number(-1)), at_most(&unsigned(left)?)]);
            }
            (Some((Op::Intrinsic(Intrinsic::USubSat, _), &[left, _])), _) if is_unsigned => {
                bounds.push(at_most(&unsigned(left)?))
            }
            _ => {}
        }
        if is_read_both_ways {
            bounds.extend(congruent_to(Sum::factor(Factor::Value(value, extension.other()), Sum::EXACT)));
        }
        Some(bounds)
    }

    /// For a claim about the phis of one loop and about what that loop leaves alone: it holds on the way in, and each
    /// round keeps it.
    fn by_induction(&self, claim: &Sum, values: &[(Value, Extension)], point: &Point, depth: u32) -> bool {
        let (f, loops) = (self.f, self.loops);
        let loop_of = |&(value, _): &(Value, Extension)| {
            loops.loop_of(f.block_of(value.as_inst()?)).filter(|&id| loops.contains(id, point.block))
        };
        let Some(id) = values.iter().filter_map(loop_of).min().filter(|_| point.inductions < MAX_INDUCTIONS) else {
            return false;
        };
        let (Some(preheader), Some(latch), true) =
            (loops.preheader(&f, id), loops.latch(&f, id), values.len() == claim.terms().len())
        else {
            return false;
        };
        let with_entries = |pick: fn((Value, Value)) -> Value| {
            let mut moving = values.iter().filter(|pair| !loops.is_invariant(&f, id, pair.0));
            moving.try_fold(claim.clone(), |sum, &(value, extension)| {
                let factor = Factor::Value(value, extension);
                let change = self
                    .exact(pick(loops.entries(&f, id, value.as_inst()?)?), extension)?
                    .minus(&Sum::factor(factor, Sum::EXACT));
                Some(sum.plus(&change.times_number(claim.coefficient_of(&[factor]))?))
            })
        };
        let (Some(at_start), Some(in_next_round)) =
            (with_entries(|entries| entries.0), with_entries(|entries| entries.1))
        else {
            return false;
        };
        self.search(&at_start, &self.point(preheader, None, point.inductions), depth - 1) && {
            let mut back_edge = self.point(latch, Some(loops[id].header), point.inductions + 1);
            // The claim says nothing of poison, so it is assumed only where a next value is poison if its phi is.
            let is_counter = |phi: Inst| {
                let next = loops.entries(&f, id, phi).and_then(|entries| f.body.definition(entries.1));
                matches!(next, Some((Op::Binary(BinOp::Add | BinOp::Sub), &[left, _])) if left == phi.into())
            };
            if values
                .iter()
                .all(|&(value, _)| loops.is_invariant(&f, id, value) || value.as_inst().is_some_and(is_counter))
            {
                back_edge.facts.push([Fact::NotNegative(claim.clone())].into());
            }
            self.search(&in_next_round, &back_edge, depth - 1)
        }
    }
}
