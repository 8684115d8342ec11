//! Runs the first round before the loop, where a test goes one way in that round and the other way ever after,
//! or where a variable is a constant or a counter from the second round on.

use super::may_unroll;
use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Recurrences};
use lanewright_combine::fold_constants;
use lanewright_ir::{AttrKind, Block, Inst, IntPred, Name, Op, Type, Value};
use lanewright_transform::{Copies, Editor, size_of_blocks};

const MAX_SIZE: usize = 60;
const MAX_USERS: usize = 8;
const MAX_BLOCKS_ABOVE: usize = 8;
/// The phis between a value and the latch.
const MAX_DEPTH: u32 = 3;

/// A condition that is a phi of the header, or is computed from one and from constants.
struct Test<'a, 'f> {
    f: &'a Editor<'f>,
    dominators: &'a DominatorTree,
    phi: Inst,
    condition: Inst,
}

impl Test<'_, '_> {
    fn outcome_for(&self, value: Value) -> Option<bool> {
        let (f, test) = (self.f, self.condition);
        let result = if test == self.phi {
            value
        } else {
            let operands =
                f.operands(test).iter().map(|&operand| if operand == self.phi.into() { value } else { operand });
            fold_constants(f.view(), f.op(test), f.flags(test), f.type_of(test), &Vec::from_iter(operands))?.into()
        };
        f.cx.as_int(result).map(|bit| bit != 0)
    }

    /// Whether a branch of this round, before the edge, has shown that outcome.
    fn has_been(&self, outcome: bool, edge: (Block, Block)) -> bool {
        let (f, header) = (self.f, self.f.block_of(self.phi));
        let above = std::iter::successors(Some(edge.0), |&block| self.dominators.parent(block));
        let entries = above.take_while(|&block| block != header).take(MAX_BLOCKS_ABOVE).filter_map(|block| {
            match f.predecessors(block) {
                &[from] => Some((from, block)),
                _ => None,
            }
        });
        let mut facts = entries.chain([edge]).filter_map(|(from, to)| f.view().branch_outcome(from, to));
        facts.any(|fact| self.follows(outcome, fact))
    }

    fn follows(&self, outcome: bool, (fact, holds): (Value, bool)) -> bool {
        let mut follows = false;
        self.f.view().for_each_implied(fact, holds, &mut |part, holds| {
            follows |= (part, holds) == (self.condition.into(), outcome)
        });
        follows
    }

    /// The outcome for all that the value can be.
    fn outcome_by_range(&self, value: Value) -> Option<bool> {
        let (Op::ICmp(pred), &[subject, bound]) = (self.f.op(self.condition), self.f.operands(self.condition)) else {
            return None;
        };
        let view = self.f.view();
        (subject == self.phi.into() && bound.is_constant()).then_some(())?;
        view.range(value)?.compare(pred, view.range(bound)?)
    }

    /// Whether the value is a pointer that is not null at the end of the block.
    fn is_non_null(&self, value: Value, block: Block) -> bool {
        let f = self.f;
        let is_read = |user: Inst| {
            matches!(f.op(user), Op::Load(access) if access.is_plain())
                && self.dominators.dominates(f.block_of(user), block)
        };
        let may_read_null = f.type_of(value) != Type::PTR || f.view().has_attr(AttrKind::NullPointerIsValid);
        f.view().is_nonzero(value)
            || !may_read_null && !value.is_constant() && f.users(value).take(MAX_USERS).any(is_read)
    }

    /// Whether the test has that outcome if the phi takes the value that comes over the edge.
    fn is_sure(&self, outcome: bool, value: Value, edge: (Block, Block), depth: u32) -> bool {
        let f = self.f;
        let for_non_null = match (f.op(self.condition), f.operands(self.condition)) {
            (Op::ICmp(pred), &[_, null]) if pred.is_equality() && f.cx.is_zero(null) => Some(pred == IntPred::Ne),
            _ => None,
        };
        match value.as_inst() {
            _ if for_non_null == Some(outcome) && self.is_non_null(value, edge.0) => true,
            None => value.is_constant() && self.outcome_for(value) == Some(outcome),
            Some(inst) if inst == self.phi => self.has_been(outcome, edge),
            Some(phi) if f.is_phi(phi) && f.block_of(phi) != f.block_of(self.phi) && depth > 0 => {
                // A phi of a header has its values from an earlier round.
                let is_forward =
                    |from: Block| self.dominators.position(from) < self.dominators.position(f.block_of(phi));
                self.dominators.dominates(f.block_of(self.phi), f.block_of(phi))
                    && f.incoming(phi).all(|(from, own)| {
                        is_forward(from) && self.is_sure(outcome, own, (from, f.block_of(phi)), depth - 1)
                    })
            }
            Some(select) if f.op(select) == Op::Select && depth > 0 => {
                [(1, true), (2, false)].into_iter().all(|(index, holds)| {
                    let arm = f.operand(select, index);
                    (arm == self.phi.into() && self.follows(outcome, (f.operand(select, 0), holds)))
                        || self.is_sure(outcome, arm, edge, depth - 1)
                })
            }
            Some(_) => self.outcome_by_range(value) == Some(outcome),
        }
    }
}

/// Those conditions, each with its value in the later rounds.
fn first_round_tests(
    f: &Editor,
    dominators: &DominatorTree,
    loops: &LoopForest,
    id: LoopId,
    latch: Block,
) -> Vec<(Inst, bool)> {
    let (header, mut found) = (loops[id].header, Vec::new());
    for phi in f.phis(header) {
        let Some((start, next)) = loops.entries(f, id, phi) else { continue };
        // An outer loop may carry it too.
        if start.as_inst().map_or(!start.is_constant(), |start| !f.is_phi(start)) {
            continue;
        }
        let decides = |condition: Inst| {
            let is_choice = |user: Inst| {
                (matches!(f.op(user), Op::CondBr | Op::Select) || f.type_of(user) == Type::I1)
                    && loops.contains(id, f.block_of(user))
            };
            f.type_of(condition) == Type::I1
                && loops.contains(id, f.block_of(condition))
                && (condition == phi || matches!(f.op(condition), Op::ICmp(_) | Op::Cast(_)))
                && f.users(condition).take(MAX_USERS).any(is_choice)
        };
        for condition in f.users(phi).take(MAX_USERS).chain([phi]).filter(|&condition| decides(condition)) {
            let test = Test { f, dominators, phi, condition };
            let may_differ = |&later: &bool| match start.is_constant() {
                true => test.outcome_for(start) == Some(!later),
                false => {
                    f.operands(condition).iter().skip(1).all(|operand| operand.is_constant()) && next != phi.into()
                }
            };
            let mut outcomes = [true, false].into_iter().filter(may_differ);
            found.extend(
                outcomes
                    .find(|&later| test.is_sure(later, next, (latch, header), MAX_DEPTH))
                    .map(|later| (condition, later)),
            );
        }
    }
    found
}

/// Whether the phi is an index that follows a counter from the second round on, as `j` in `j = n - 1; ...; j = i++`.
fn falls_into_step(f: &Editor, loops: &LoopForest, id: LoopId, phi: Inst) -> bool {
    let is_cast = |inst: Inst| matches!(f.op(inst), Op::Cast(_));
    let is_address = |inst: Inst| matches!(f.op(inst), Op::Gep(_));
    let leader = loops.entries(f, id, phi).and_then(|entries| entries.1.as_inst());
    let leader = leader.and_then(|next| if is_cast(next) { f.operand(next, 0).as_inst() } else { Some(next) });
    let Some(leader) = leader.filter(|&leader| f.is_phi(leader) && f.block_of(leader) == loops[id].header) else {
        return false;
    };
    let is_counter = |phi: Inst| {
        let mut recurrences = Recurrences::in_loop(f.view(), loops, id);
        recurrences.of(phi.into()).is_some_and(|sum| recurrences.is_regular(&sum))
    };
    f.users(phi).take(MAX_USERS).any(|user| is_address(user) || is_cast(user) && f.users(user).any(is_address))
        && is_counter(leader)
        && !is_counter(phi)
}

pub(super) fn peel(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    let (Some(preheader), Some(latch), header) = (loops.preheader(f, id), loops.latch(f, id), loops[id].header) else {
        return false;
    };
    if !f.goal.is_speed() || !loops[id].children.is_empty() || !may_unroll(f, latch) {
        return false;
    }
    let tests = first_round_tests(f, dominators, loops, id, latch);
    let is_small = || size_of_blocks(f.view(), &loops[id].blocks).is_some_and(|size| size <= MAX_SIZE);
    let settles = |phi: Inst| {
        loops.entries(f, id, phi).is_some_and(|(start, next)| start != next && f.cx.as_int(next).is_some())
            || f.cx.int_bits(f.type_of(phi)).is_some() && falls_into_step(f, loops, id, phi)
    };
    if (tests.is_empty() && !f.phis(header).any(settles)) || !is_small() || !f.close_loop(loops, id) {
        return false;
    }
    f.forget_scopes_declared_in(&loops[id].blocks);
    let mut copies = Copies::default();
    let entries = Vec::from_iter(f.phis(header).filter_map(|phi| Some((phi, loops.entries(f, id, phi)?))));
    copies.values.extend(entries.iter().map(|&(phi, (start, _))| (phi, start)));
    f.copy_blocks(&loops[id].blocks, Some(header), &mut copies);
    let (first_header, first_latch) = (copies.block(header), copies.block(latch));
    f.redirect(first_latch, first_header, header);
    f.body.set_metadata(f.terminator(first_latch), Name::LOOP, None);
    f.drop_incoming(preheader, header);
    f.redirect(preheader, header, first_header);
    entries.iter().for_each(|&(phi, (_, next))| f.body.add_entry(phi, first_latch, copies.value(next)));
    tests.into_iter().for_each(|(condition, later)| f.body.replace_uses(condition, f.cx.bool(later)));
    true
}
