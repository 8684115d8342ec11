//! What the branches and assumptions above an instruction say about its operands.

use lanewright_analysis::{DominatorTree, Range};
use lanewright_ir::{
    AttrKind, BinOp, Block, CastOp, EntityMap, Flags, Inst, IntPred, Intrinsic, Op, Type, Value, ValueKind,
};
use lanewright_transform::Editor;
use smallvec::SmallVec;
use std::num::NonZeroU32;

/// How many of the latest facts about a value are looked at.
const MAX_FACTS: usize = 6;
/// Each case is looked for among all, so a larger `switch` teaches nothing.
const MAX_CASES: usize = 256;
/// Through how many operations a fact is followed.
const MAX_DEPTH: u32 = 2;
/// How many uses of a value are looked at.
const MAX_USES: usize = 12;

#[derive(Clone, Copy)]
enum Claim {
    Equals(Value),
    /// A comparison of the value, and its outcome.
    Tested(Value, bool),
}

/// A claim, which holds in the blocks that its block dominates.
struct Fact {
    block: Block,
    claim: Claim,
    /// The one before it about the same value.
    earlier: Option<FactNumber>,
}

/// A place in the list of facts, counted from 1.
type FactNumber = NonZeroU32;

/// A stack of facts for each value.
pub(super) struct Facts {
    all: Vec<Fact>,
    latest_of_inst: EntityMap<Inst, Option<FactNumber>>,
    latest_of_argument: Vec<Option<FactNumber>>,
}

/// Whether `value` is a constant that can stand for whatever equals it. Equal pointers may differ in what they may
/// access, unless they are null or lie within a constant, past its start.
fn is_interchangeable(f: &Editor, value: Value) -> bool {
    let is_within_constant = || {
        let (object, offset) = f.view().strip_offsets(value);
        f.view().is_constant_object(object)
            && offset > 0
            && f.cx.as_global(object).is_some_and(|id| f.cx.fixed_size(f.globals[id].ty) > Some(offset as u64))
    };
    value.is_constant() && (f.cx.as_int(value).is_some() || f.cx.is_zero(value) || is_within_constant())
}

/// Whether a block above has read or written through the pointer, which is then not null.
fn was_accessed(f: &Editor, dominators: &DominatorTree, pointer: Value, block: Block) -> bool {
    let accesses = |inst: Inst, address: Value| {
        let is_through = match f.op(inst) {
            Op::Load(access) => !access.volatile,
            Op::Store(access) => !access.volatile && f.operand(inst, 1) == address,
            _ => false,
        };
        is_through && f.block_of(inst) != block && dominators.dominates(f.block_of(inst), block)
    };
    let accesses_member = |gep: Inst| {
        matches!(f.op(gep), Op::Gep(_))
            && f.flags(gep).has(Flags::INBOUNDS)
            && f.users(gep).take(MAX_USES).any(|inst| accesses(inst, gep.into()))
    };
    f.type_of(pointer) == Type::PTR
        && !pointer.is_constant()
        && !f.view().has_attr(AttrKind::NullPointerIsValid)
        && f.users(pointer).take(MAX_USES).any(|inst| accesses(inst, pointer) || accesses_member(inst))
}

impl Facts {
    pub fn new(f: &Editor) -> Facts {
        let latest_of_argument = vec![None; f.argument_count()];
        Facts { all: Vec::new(), latest_of_inst: EntityMap::with_len(f.inst_bound()), latest_of_argument }
    }

    /// The latest first.
    #[inline]
    fn about(&self, subject: Value) -> impl Iterator<Item = (FactNumber, &Fact)> {
        let mut next = match subject.kind() {
            ValueKind::Inst(inst) => self.latest_of_inst[inst],
            ValueKind::Argument(index) => self.latest_of_argument[index],
            ValueKind::Constant(_) => None,
        };
        std::iter::from_fn(move || {
            let fact = &self.all[next?.get() as usize - 1];
            Some((std::mem::replace(&mut next, fact.earlier)?, fact))
        })
    }

    fn add(&mut self, dominators: &DominatorTree, subject: Value, block: Block, claim: Claim) {
        // The walk has left for good the blocks that do not dominate this one.
        let earlier = self.about(subject).find(|(_, fact)| dominators.dominates(fact.block, block)).map(|kept| kept.0);
        let latest = match subject.kind() {
            ValueKind::Inst(inst) => &mut self.latest_of_inst[inst],
            ValueKind::Argument(index) => &mut self.latest_of_argument[index],
            ValueKind::Constant(_) => return,
        };
        self.all.push(Fact { block, claim, earlier });
        *latest = FactNumber::new(self.all.len() as u32);
    }

    #[inline]
    fn claims(&self, dominators: &DominatorTree, subject: Value, block: Block) -> impl Iterator<Item = Claim> {
        let facts = self.about(subject).take(MAX_FACTS).map(|(_, fact)| fact);
        facts.filter(move |fact| dominators.dominates(fact.block, block)).map(|fact| fact.claim)
    }

    fn learn(&mut self, f: &Editor, dominators: &DominatorTree, block: Block, condition: Value, holds: bool) {
        f.view().for_each_implied(condition, holds, &mut |part, holds| {
            self.add(dominators, part, block, Claim::Equals(if holds { Value::TRUE } else { Value::FALSE }));
            // One of two tests holds, which says something if both are of one value.
            let either = f.view().as_logical(part, !holds);
            if let Some((subject, _)) =
                either.and_then(|sides| f.view().as_interval_test(sides.0).or(f.view().as_interval_test(sides.1)))
            {
                self.add(dominators, subject, block, Claim::Tested(part, holds));
            }
            let Some((Op::ICmp(pred), &[left, right])) = f.definition(part) else { return };
            let shifted = f.view().as_interval_test(part).map(|test| test.0).filter(|&subject| subject != left);
            for subject in [left, right].into_iter().chain(shifted) {
                self.add(dominators, subject, block, Claim::Tested(part, holds));
            }
            if pred == [IntPred::Ne, IntPred::Eq][usize::from(holds)] && is_interchangeable(f, right) {
                self.add(dominators, left, block, Claim::Equals(right));
            }
        });
    }

    /// Learns from the edge that is the only way into `block`.
    pub fn enter(&mut self, f: &Editor, dominators: &DominatorTree, block: Block) {
        let Some(from) = dominators.parent(block).filter(|&from| dominators.edge_dominates(f, from, block, block))
        else {
            return;
        };
        let terminator = f.terminator(from);
        match f.op(terminator) {
            Op::CondBr => self.learn(f, dominators, block, f.operand(terminator, 0), f.targets(terminator)[0] == block),
            Op::Switch if f.targets(terminator)[0] != block && f.operands(terminator).len() <= MAX_CASES => {
                let case = f.incoming_from(terminator, block).expect("a case leads here");
                self.add(dominators, f.operand(terminator, 0), block, Claim::Equals(case));
            }
            _ => {}
        }
    }

    fn range(&self, f: &Editor, dominators: &DominatorTree, value: Value, block: Block) -> Option<Range> {
        self.range_within(f, dominators, value, block, MAX_DEPTH)
    }

    /// Nothing unless there is a fact about the value, or about what it is computed from.
    fn range_within(
        &self,
        f: &Editor,
        dominators: &DominatorTree,
        value: Value,
        block: Block,
        depth: u32,
    ) -> Option<Range> {
        let by_operand = || {
            let inst =
                value.as_inst().filter(|&inst| depth > 0 && matches!(f.op(inst), Op::Binary(_) | Op::Cast(_)))?;
            let first = f.operand(inst, 0);
            let known = self.range_within(f, dominators, first, block, depth - 1)?;
            f.view().range_given(inst, &|operand| if operand == first { Some(known) } else { f.view().range(operand) })
        };
        let (mut claims, computed) = (self.claims(dominators, value, block).peekable(), by_operand());
        if computed.is_none() {
            claims.peek()?;
        }
        let narrow = |range: Range, claim: Claim| {
            let Claim::Tested(condition, holds) = claim else { return range };
            let test = f.view().as_interval_test(condition).filter(|test| test.0 == value);
            test.map_or(range, |(_, interval)| if holds { interval } else { interval.complement() }.within(range))
        };
        Some(claims.fold(computed.into_iter().fold(f.view().range(value)?, Range::meet), narrow))
    }

    /// The constant of a minimum that has since been found to reach it, as the length of a whole chunk does.
    fn reached_bound(&self, f: &Editor, dominators: &DominatorTree, value: Value, block: Block) -> Option<Value> {
        let (pred, other, bound) = match f.definition(value)? {
            (Op::Intrinsic(Intrinsic::UMin, _), &[other, bound]) if bound.is_constant() => (IntPred::Uge, other, bound),
            (Op::Intrinsic(Intrinsic::SMin, _), &[other, bound]) if bound.is_constant() => (IntPred::Sge, other, bound),
            _ => return None,
        };
        let reaches = |own| self.range(f, dominators, own, block)?.compare(pred, f.view().range(bound)?);
        [value, other].into_iter().any(|own| reaches(own) == Some(true)).then_some(bound)
    }

    /// Gives such a constant to the sums that were computed before the test, and are used only after it.
    pub fn apply_to_earlier_uses(&self, f: &mut Editor, dominators: &DominatorTree, block: Block) {
        let tested = || {
            let (condition, _) = f.view().branch_outcome(*f.predecessors(block).first()?, block)?;
            let (subject, _) = f.view().as_interval_test(condition)?;
            let mut minima = std::iter::once(subject).chain(f.users(subject).take(MAX_USES).map(Value::from));
            minima.find_map(|minimum| Some((minimum, self.reached_bound(f, dominators, minimum, block)?)))
        };
        let Some((minimum, bound)) = tested() else { return };
        let is_for_later = |sum: Inst| {
            matches!(f.op(sum), Op::Gep(_) | Op::Binary(BinOp::Add | BinOp::Sub))
                && f.uses(sum)
                    .enumerate()
                    .all(|(n, at)| n < MAX_USES && dominators.dominates(block, f.block_of_use(at)))
        };
        let sums: SmallVec<[Inst; 4]> = f.users(minimum).take(MAX_USES).filter(|&sum| is_for_later(sum)).collect();
        for sum in sums {
            let operands: SmallVec<[Value; 3]> =
                f.operands(sum).iter().map(|&operand| if operand == minimum { bound } else { operand }).collect();
            f.body.set_operands(sum, &operands);
        }
    }

    /// Puts known constants in the place of operands, and makes signed operations unsigned where they can be.
    pub fn apply(&mut self, f: &mut Editor, dominators: &DominatorTree, inst: Inst) {
        let block = f.block_of(inst);
        if f.op(inst).intrinsic() == Some(Intrinsic::Assume) {
            if self.equals(dominators, f.operand(inst, 0), block, Value::TRUE) {
                return f.body.set_operand(inst, 0, Value::TRUE);
            }
            return self.learn(f, dominators, block, f.operand(inst, 0), true);
        }
        // An assumption in this block, or in one that a phi's back edge comes from, has not been passed yet.
        if self.all.is_empty() || f.is_phi(inst) {
            return;
        }
        for index in 0..f.operands(inst).len() {
            let operand = Some(f.operand(inst, index)).filter(|operand| !operand.is_constant());
            let constant = |claim| if let Claim::Equals(constant) = claim { Some(constant) } else { None };
            let known = |operand| {
                let stated = self.claims(dominators, operand, block).find_map(constant);
                stated.or_else(|| self.reached_bound(f, dominators, operand, block))
            };
            if let Some(constant) = operand.and_then(known) {
                f.body.set_operand(inst, index, constant);
            }
        }
        let (unsigned, flags) = match f.op(inst) {
            Op::Cast(CastOp::SExt) => (Op::Cast(CastOp::ZExt), Flags::NNEG),
            Op::Binary(BinOp::SDiv) => (Op::Binary(BinOp::UDiv), Flags::NONE),
            Op::Binary(BinOp::SRem) => (Op::Binary(BinOp::URem), Flags::NONE),
            _ => return,
        };
        let range = |value: Value| {
            self.range(f, dominators, value, block).or_else(|| f.view().range(value.as_constant()?.into()))
        };
        if f.operands(inst).iter().all(|&operand| range(operand).is_some_and(|range| range.least >= 0)) {
            f.body.set_op(inst, unsigned);
            f.body.set_flags(inst, f.flags(inst) | flags);
        }
    }

    fn equals(&self, dominators: &DominatorTree, value: Value, block: Block, constant: Value) -> bool {
        self.claims(dominators, value, block).any(|claim| matches!(claim, Claim::Equals(known) if known == constant))
    }

    /// The integer that a phi takes on one edge, if its value on each other edge is known to equal that.
    fn decide_phi(&self, f: &Editor, dominators: &DominatorTree, phi: Inst) -> Option<Value> {
        let constant = f.operands(phi).iter().copied().find(|&value| f.cx.as_int(value).is_some())?;
        let home = f.block_of(phi);
        let is_tested = |from: Block, value: Value| {
            let branch = f.terminator(from);
            let mut edges = (0..).zip(f.targets(branch)).filter(|edge| *edge.1 == home).map(|edge| edge.0);
            let tested = f.operands(branch).first().copied();
            match (f.op(branch), tested.and_then(|tested| f.definition(tested))) {
                (Op::CondBr, Some((Op::ICmp(pred), operands)))
                    if pred.is_equality() && operands == [value, constant] =>
                {
                    edges.all(|edge| (edge == 0) == (pred == IntPred::Eq))
                }
                (Op::Switch, _) if tested == Some(value) => {
                    edges.all(|edge| edge > 0 && f.operand(branch, edge) == constant)
                }
                _ => false,
            }
        };
        let agrees = |(from, value): (Block, Value)| {
            value == constant
                || is_tested(from, value)
                || (dominators.position(from) < dominators.position(home)
                    && self.equals(dominators, value, from, constant))
        };
        f.incoming(phi).all(agrees).then_some(constant)
    }

    /// Whether an index is `min(x, length - 1)` for a length that is not zero.
    fn is_clamped(&self, f: &Editor, dominators: &DominatorTree, index: Value, length: Value, block: Block) -> bool {
        let view = f.view();
        let is_last = |&bound: &Value| {
            view.as_binary(bound, BinOp::Add).is_some_and(|sum| sum.0 == length && f.cx.is_all_ones(sum.1))
        };
        let excludes_zero = |claim| {
            let Claim::Tested(condition, holds) = claim else { return false };
            view.as_interval_test(condition).is_some_and(|test| test.0 == length && test.1.contains(0) != holds)
        };
        view.as_intrinsic(index, Intrinsic::UMin).is_some_and(|bounds| bounds.iter().any(is_last))
            && (self.claims(dominators, length, block).any(excludes_zero) || view.is_nonzero(length))
    }

    /// The result of a comparison or a phi that the facts decide.
    pub fn decide(&self, f: &Editor, dominators: &DominatorTree, inst: Inst) -> Option<Value> {
        if f.is_phi(inst) {
            return self.decide_phi(f, dominators, inst);
        }
        let (Op::ICmp(pred), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
        let (view, block) = (f.view(), f.block_of(inst));
        if pred.is_equality() && f.cx.is_zero(right) && was_accessed(f, dominators, left, block) {
            return Some(f.cx.bool(pred == IntPred::Ne).into());
        }
        let subject = view.as_interval_test(inst.into()).map_or(left, |test| test.0);
        let implied = |claim| match claim {
            Claim::Tested(condition, holds) if f.type_of(condition) == f.type_of(inst) => {
                view.implies(condition, holds, inst.into())
            }
            _ => None,
        };
        let by_range = || {
            self.range(f, dominators, left, block)?
                .compare(pred, self.range(f, dominators, right, block).or_else(|| view.range(right))?)
        };
        let by_clamp = || {
            let (index, length) = match pred {
                IntPred::Ult | IntPred::Uge => (left, right),
                IntPred::Ugt | IntPred::Ule => (right, left),
                _ => return None,
            };
            let is_strict = matches!(pred, IntPred::Ult | IntPred::Ugt);
            self.is_clamped(f, dominators, index, length, block).then_some(is_strict)
        };
        let answer = self.claims(dominators, subject, block).find_map(implied).or_else(by_range).or_else(by_clamp)?;
        Some(f.cx.int(f.type_of(inst), answer).into())
    }
}
