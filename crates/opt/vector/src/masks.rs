//! What is known about masks: which lie within others, and which have a lane on.

use lanewright_analysis::{DominatorTree, View};
use lanewright_ir::{Block, Inst, Intrinsic, Mark, Op, Value};
use smallvec::SmallVec;

const MAX_STEPS: u32 = 48;
/// How far up the dominator tree a test of a mask is looked for.
const MAX_DOMINATORS: usize = 16;

/// Whether `outer` is on wherever `inner` is.
pub(crate) fn is_within(f: View, dominators: &DominatorTree, inner: Value, outer: Value) -> bool {
    f.type_of(inner) == f.type_of(outer)
        && Containment { f, dominators, outer, assumed: SmallVec::new(), steps: 0 }.holds(inner)
}

struct Containment<'a> {
    f: View<'a>,
    dominators: &'a DominatorTree,
    outer: Value,
    /// The phis that are taken to lie within, for an induction over their loops.
    assumed: SmallVec<[Inst; 4]>,
    steps: u32,
}

impl Containment<'_> {
    fn holds(&mut self, inner: Value) -> bool {
        let f = self.f;
        self.steps += 1;
        if inner == self.outer || f.cx.is_zero(inner) {
            return true;
        }
        let Some(inst) = inner.as_inst().filter(|_| self.steps < MAX_STEPS) else { return false };
        if let Some((first, second)) = f.as_logical(inner, true) {
            return self.holds(first) || self.holds(second);
        }
        if let Some((first, second)) = f.as_logical(inner, false) {
            return self.holds(first) && self.holds(second);
        }
        match (f.op(inst), f.operands(inst)) {
            (Op::Select, &[_, if_true, if_false]) => self.holds(if_true) && self.holds(if_false),
            (Op::Phi, _) if self.assumed.contains(&inst) => true,
            (Op::Phi, incoming) => {
                // Otherwise the outer mask could be another one by the time that the phi is reached.
                let is_fixed = |outer: Inst| {
                    f.block_of(outer) != f.block_of(inst)
                        && self.dominators.dominates(f.block_of(outer), f.block_of(inst))
                };
                if !self.outer.as_inst().is_none_or(is_fixed) {
                    return false;
                }
                self.assumed.push(inst);
                let holds = incoming.iter().all(|&value| self.holds(value));
                self.assumed.pop();
                holds
            }
            _ => false,
        }
    }
}

/// The mask whose `any` decides a block's branch.
pub(crate) fn tested_mask(f: View, block: Block) -> Option<Value> {
    let branch = Some(f.terminator(block))
        .filter(|&branch| f.op(branch) == Op::CondBr && f.targets(branch)[0] != f.targets(branch)[1])?;
    f.as_intrinsic(f.operand(branch, 0), Intrinsic::ReduceOr).map(|operands| operands[0])
}

/// Whether the condition holds only if some lane of `mask` is on.
fn shows_lane(f: View, dominators: &DominatorTree, condition: Value, mask: Value) -> bool {
    let shows = |condition: Value| {
        f.as_splat(mask) == Some(condition)
            || f.as_intrinsic(condition, Intrinsic::ReduceOr)
                .is_some_and(|tested| is_within(f, dominators, tested[0], mask))
    };
    shows(condition) || f.as_logical(condition, true).is_some_and(|(first, second)| shows(first) || shows(second))
}

/// Whether this is the mask that the function was called with, which always has a lane on.
fn is_own_mask(f: View, mask: Value) -> bool {
    let source = match f.definition(mask) {
        Some((Op::ICmp(lanewright_ir::IntPred::Slt), &[wide, zero])) if f.cx.is_zero(zero) => wide,
        _ => mask,
    };
    source.as_argument().is_some_and(|index| Mark::CallMask.is_in(f.cx, f.argument_attrs(index)))
}

/// Whether some lane of `mask` is sure to be on in `block`.
pub(crate) fn has_lane_on(f: View, dominators: &DominatorTree, mask: Value, block: Block) -> bool {
    let shows = |from: Block, to: Block, mask: Value| {
        let branch = f.terminator(from);
        matches!((f.op(branch), f.targets(branch)), (Op::CondBr, &[passed, failed]) if passed == to && failed != to)
            && shows_lane(f, dominators, f.operand(branch, 0), mask)
    };
    let is_shown_above = |mask: Value, block: Block| {
        let mut above = std::iter::successors(Some(block), |&block| dominators.parent(block)).take(MAX_DOMINATORS);
        let is_on = |lane: &lanewright_ir::Constant| f.cx.is_all_ones(*lane);
        mask.as_constant().and_then(|mask| f.cx.members(mask)).is_some_and(|lanes| lanes.iter().any(is_on))
            || is_own_mask(f, mask)
            || above.any(|to| matches!(*f.predecessors(to), [from] if shows(from, to, mask)))
    };
    let is_shown_on_each_edge = |phi: Inst| {
        f.incoming(phi).all(|(from, value)| shows(from, f.block_of(phi), value) || is_shown_above(value, from))
    };
    is_shown_above(mask, block) || mask.as_inst().is_some_and(|phi| f.is_phi(phi) && is_shown_on_each_edge(phi))
}
