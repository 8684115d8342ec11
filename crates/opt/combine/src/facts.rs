//! Folds that rest on the branches that lead to an instruction, and on the assumptions before it.
//!
//! The conditions on a value are found through its users, so a value that has no other user costs nothing.

use crate::combiner::Change;
use lanewright_analysis::{DominatorTree, Interval, KnownBits, View};
use lanewright_ir::{BinOp, Block, CastOp, Inst, IntPred, Intrinsic, Op, Type, Value, int};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// How many users of each value are looked at.
const MAX_USERS: usize = 8;
/// Through how many `and`s, `or`s and `not`s a condition is followed to its branch.
const MAX_LOGIC_DEPTH: u32 = 2;
/// How far back in its own block an instruction looks for an assumption.
const MAX_DISTANCE: usize = 16;

/// A condition, and whether it holds.
type Fact = (Value, bool);

/// A place in a function: an instruction, and for the operand of a phi the edge from its block to the phi's.
#[derive(Clone, Copy)]
struct Place<'a> {
    f: View<'a>,
    dominators: &'a DominatorTree,
    inst: Inst,
    towards: Option<Block>,
}

impl Place<'_> {
    fn comes_after(self, earlier: Inst) -> bool {
        let (f, block) = (self.f, self.f.block_of(self.inst));
        if f.block_of(earlier) != block {
            return self.dominators.dominates(f.block_of(earlier), block);
        }
        let before = std::iter::successors(f.previous_inst(self.inst), |&inst| f.previous_inst(inst));
        before.take(MAX_DISTANCE).any(|inst| inst == earlier)
    }

    /// Whether a condition is known to hold here, or not to.
    fn outcome(self, condition: Value, depth: u32) -> Option<bool> {
        let f = self.f;
        f.users(condition).take(MAX_USERS).find_map(|user| match f.op(user) {
            Op::CondBr if f.targets(user)[0] != f.targets(user)[1] => {
                let leads_here = |&to: &Block| match self.towards {
                    Some(next) if user == self.inst => to == next,
                    _ => self.dominators.edge_dominates(&f, f.block_of(user), to, f.block_of(self.inst)),
                };
                f.targets(user).iter().position(leads_here).map(|side| side == 0)
            }
            Op::Intrinsic(Intrinsic::Assume, _) if f.operand(user, 0) == condition => {
                self.comes_after(user).then_some(true)
            }
            Op::Binary(_) | Op::Select if depth > 0 && f.type_of(user) == Type::I1 => {
                let whole = self.outcome(user.into(), depth - 1)?;
                match f.as_logical(user.into(), whole) {
                    Some((first, second)) => [first, second].contains(&condition).then_some(whole),
                    None => (f.as_not(user.into()) == Some(condition)).then_some(!whole),
                }
            }
            _ => None,
        })
    }

    /// An assumption that this test or another holds.
    fn assumed_choice(self, test: Inst) -> Option<Fact> {
        let f = self.f;
        let either = f.users(test).next().filter(|&user| f.as_logical(user.into(), false).is_some())?;
        let assumption = f.users(either).next().filter(|&user| f.op(user).intrinsic() == Some(Intrinsic::Assume))?;
        (f.operand(assumption, 0) == either.into() && self.comes_after(assumption)).then_some((either.into(), true))
    }

    /// What is known here of the tests of a value, and of those of its masked bits and its sums with constants.
    fn facts_about(self, value: Value) -> SmallVec<[Fact; 2]> {
        let (f, mut facts) = (self.f, SmallVec::new());
        let mut add = |test: Inst| {
            let is_test = matches!(f.op(test), Op::ICmp(_) | Op::FCmp(_) | Op::Cast(CastOp::Trunc));
            if is_test && test != self.inst && f.type_of(test) == Type::I1 {
                let own = self.outcome(test.into(), MAX_LOGIC_DEPTH).map(|holds| (test.into(), holds));
                facts.extend(own.or_else(|| self.assumed_choice(test)));
            }
        };
        for user in f.users(value).take(MAX_USERS) {
            match f.op(user) {
                Op::Binary(BinOp::And | BinOp::Or | BinOp::Add) if user != self.inst => {
                    f.users(user).take(MAX_USERS).for_each(&mut add)
                }
                _ => add(user),
            }
        }
        facts
    }
}

fn facts_at(f: &mut Editor, inst: Inst, value: Value) -> Option<SmallVec<[Fact; 2]>> {
    if value.is_constant() || f.has_one_use(value) || f.cx.is_vector(f.type_of(value)) {
        return None;
    }
    let dominators = f.dominators();
    let facts = Place { f: f.view(), dominators: &dominators, inst, towards: None }.facts_about(value);
    (!facts.is_empty()).then_some(facts)
}

/// The values that the facts leave to an integer, or more.
fn interval_of(f: View, value: Value, facts: &[Fact]) -> Option<Interval> {
    let own = |&(test, holds): &Fact| {
        let (_, interval) = f.as_interval_test(test).filter(|found| found.0 == value)?;
        Some(if holds { interval } else { interval.complement() })
    };
    facts.iter().filter_map(own).reduce(|all, one| all.intersection(one).unwrap_or(all))
}

/// The zeros and the ones that a fact shows a value to have.
fn bits_shown(f: View, value: Value, (test, holds): Fact) -> Option<(u64, u64)> {
    let (pred, left, constant) = match f.definition(test)? {
        (Op::Cast(_), &[source]) => return (source == value).then_some((u64::from(!holds), u64::from(holds))),
        (Op::ICmp(pred), &[left, right]) => {
            (if holds { pred } else { pred.inverse() }, left, f.cx.as_int(right)? as u64)
        }
        _ => return None,
    };
    let (Op::Binary(op), &[first, second]) = f.definition(left)? else { return None };
    let mask = f.cx.as_int(second).map(|mask| mask as u64);
    match (op, pred) {
        _ if first != value && second != value => None,
        (BinOp::And, IntPred::Eq) => Some((mask.unwrap_or(0) & !constant, constant)),
        (BinOp::And, IntPred::Ne) if constant == 0 => Some((0, mask.filter(|mask| mask.is_power_of_two())?)),
        (BinOp::Or, IntPred::Eq) => Some((!constant, constant & !mask.unwrap_or(u64::MAX))),
        _ => None,
    }
}

fn bits_of(f: View, value: Value, facts: &[Fact]) -> Option<KnownBits> {
    let mut known = Some(f.known_bits(value)).filter(|known| known.width <= 64)?;
    let all = int::mask(known.width) as u64;
    let by_interval = interval_of(f, value, facts).filter(|interval| interval.count > 0).and_then(|interval| {
        let (first, last) = (interval.first as u64, u64::try_from(interval.first + interval.count - 1).ok()?);
        let shared = !(int::mask(u64::BITS - (first ^ last).leading_zeros()) as u64);
        (last <= all).then_some((!first & shared, first & shared))
    });
    for (zeros, ones) in facts.iter().filter_map(|&fact| bits_shown(f, value, fact)).chain(by_interval) {
        (known.zeros, known.ones) = (known.zeros | zeros & all, known.ones | ones & all);
    }
    // A contradiction means that the place is never reached.
    (known.zeros & known.ones == 0).then_some(known)
}

/// The outcome of a comparison of floats, given one of the same values.
fn implied_float_outcome(f: View, (test, holds): Fact, question: Inst) -> Option<bool> {
    let ((Op::FCmp(known), operands), Op::FCmp(asked)) = (f.definition(test)?, f.op(question)) else { return None };
    let possible = if holds { known } else { known.inverse() } as u8;
    let answers = [(true, asked), (false, asked.inverse())];
    let answer = answers.into_iter().find(|answer| possible & !(answer.1 as u8) == 0)?;
    (operands == f.operands(question)).then_some(answer.0)
}

pub(crate) fn decide_comparison(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (left, right) = (f.operand(inst, 0), f.operand(inst, 1));
    let tested = f.view().as_interval_test(inst.into());
    let subject = tested.map_or(left, |tested| tested.0);
    let (facts, view) = (facts_at(f, inst, subject)?, f.view());
    let by_interval = || {
        let ((_, wanted), possible) = (tested?, interval_of(view, subject, &facts)?);
        [true, false].into_iter().find(|&answer| if answer { wanted } else { wanted.complement() }.includes(possible))
    };
    let by_bits = || {
        let Op::ICmp(pred @ (IntPred::Eq | IntPred::Ne)) = f.op(inst) else { return None };
        let (wanted, known) = (f.cx.as_int(right).filter(|_| subject == left)? as u64, bits_of(view, left, &facts)?);
        (known.zeros & wanted != 0 || known.ones & !wanted != 0).then_some(pred == IntPred::Ne)
    };
    let implied =
        |&fact: &Fact| view.implies(fact.0, fact.1, inst.into()).or_else(|| implied_float_outcome(view, fact, inst));
    let answer = facts.iter().find_map(implied).or_else(by_interval).or_else(by_bits)?;
    Some(f.cx.bool(answer).into())
}

/// An `and` or an `or` with a constant, of bits that have been tested.
pub(crate) fn decide_bits(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (value, constant) = (f.operand(inst, 0), f.cx.as_int(f.operand(inst, 1))? as u64);
    let facts = facts_at(f, inst, value)?;
    let known = bits_of(f.view(), value, &facts)?;
    let unknown = known.possible() & !known.ones;
    let (is_constant, result, is_same) = match f.op(inst) {
        Op::Binary(BinOp::And) => (unknown & constant == 0, known.ones & constant, known.possible() & !constant == 0),
        _ => (unknown & !constant == 0, known.ones | constant, constant & !known.ones == 0),
    };
    if is_constant { Some(f.cx.int(f.type_of(inst), result).into()) } else { is_same.then_some(value.into()) }
}

/// A bound, a magnitude or a three-way comparison of operands whose order has been tested.
pub(crate) fn decide_intrinsic(f: &mut Editor, inst: Inst) -> Option<Change> {
    use Intrinsic::*;
    let intrinsic = f.op(inst).intrinsic().filter(|id| matches!(id, SMin | SMax | UMin | UMax | SCmp | UCmp | Abs))?;
    let (left, ty) = (f.operand(inst, 0), f.type_of(inst));
    let right = if intrinsic == Abs { f.cx.zero(ty).into() } else { f.operand(inst, 1) };
    let (facts, view) = (facts_at(f, inst, left)?, f.view());
    let is_signed = matches!(intrinsic, SMin | SMax | SCmp | Abs);
    let holds = |pred: IntPred| {
        let pred = if is_signed { pred.signed() } else { pred };
        let by_test = |&(test, holds): &Fact| {
            let Some((Op::ICmp(known), &[a, b])) = f.definition(test) else { return false };
            let known = if holds { known } else { known.inverse() };
            let known = if a == left { known } else { known.swapped() };
            ([a, b] == [left, right] || [b, a] == [left, right])
                && (known.is_equality() || known.is_signed() == is_signed)
                && known.outcomes() & !pred.outcomes() == 0
        };
        let by_interval = interval_of(view, left, &facts).zip(f.cx.as_int(right));
        facts.iter().any(by_test)
            || by_interval.is_some_and(|(own, bound)| Interval::satisfying(pred, bound, own.width).includes(own))
    };
    let number = |value: i8| f.cx.int(ty, value).into();
    let outcomes: &[(IntPred, Value)] = match intrinsic {
        SMin | UMin => &[(IntPred::Ule, left), (IntPred::Uge, right)],
        SMax | UMax => &[(IntPred::Uge, left), (IntPred::Ule, right)],
        Abs => &[(IntPred::Uge, left)],
        _ => &[(IntPred::Ult, number(-1)), (IntPred::Eq, number(0)), (IntPred::Ugt, number(1))],
    };
    outcomes.iter().find(|outcome| holds(outcome.0)).map(|outcome| outcome.1.into())
}

/// Gives each user of a `select` the arm that is chosen there, if a branch has tested the condition on the way.
pub(crate) fn decide_select(f: &mut Editor, select: Inst) -> Option<Change> {
    let &[condition, first, second] = f.operands(select) else { return None };
    if f.has_one_use(condition) || f.type_of(condition) != Type::I1 {
        return None;
    }
    let dominators = f.dominators();
    let place = Place { f: f.view(), dominators: &dominators, inst: select, towards: None };
    let arm_at = |place: Place| Some(if place.outcome(condition, MAX_LOGIC_DEPTH)? { first } else { second });
    if let Some(arm) = arm_at(place) {
        return Some(arm.into());
    }
    let decided = |at: lanewright_ir::Use| {
        let towards = f.is_phi(at.user).then(|| f.block_of(at.user));
        let inst = if towards.is_some() { f.terminator(f.block_of_use(at)) } else { at.user };
        // The entries of a phi for two edges from one block must stay alike.
        let is_one_edge = towards.is_none() || matches!(f.op(inst), Op::Br | Op::CondBr);
        let is_two_way = f.targets(inst).len() != 2 || f.targets(inst)[0] != f.targets(inst)[1];
        Some((at, arm_at(Place { inst, towards, ..place }).filter(|_| is_one_edge && is_two_way)?))
    };
    let uses: SmallVec<[_; 2]> = f.uses(select).take(MAX_USERS).filter_map(decided).collect();
    uses.iter().for_each(|&(at, arm)| f.body.set_operand(at.user, at.index, arm));
    (!uses.is_empty()).then(|| Change::Bypassed(uses.iter().map(|entry| entry.0.user).collect()))
}
