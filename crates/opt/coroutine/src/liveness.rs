//! Which values and variables outlive a suspension. Those do that a continuation needs before it has made them.

use crate::parts::Entrances;
use crate::shape::Shape;
use lanewright_analysis::DominatorTree;
use lanewright_ir::{Block, CastOp, EntityMap, Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Of a continuation, in which the ramp's own code is unreachable.
pub(crate) struct Liveness<'a> {
    f: &'a Editor<'a>,
    dominators: Rc<DominatorTree>,
    entrances: FxHashSet<Block>,
}

impl<'a> Liveness<'a> {
    pub fn new(f: &'a Editor<'a>, dominators: Rc<DominatorTree>, entrances: &Entrances) -> Self {
        Liveness { f, dominators, entrances: entrances.blocks.iter().copied().collect() }
    }

    /// The entrances from which a path leads to the start of one of `needs`, through no block that `provides`.
    fn entrances_before(&self, mut needs: Vec<Block>, provides: impl Fn(Block) -> bool) -> Vec<Block> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(block) = needs.pop() {
            if !self.dominators.is_reachable(block) || !seen.insert(block) {
                continue;
            }
            if self.entrances.contains(&block) {
                found.push(block);
            } else {
                needs.extend(self.f.predecessors(block).iter().filter(|&&from| !provides(from)));
            }
        }
        found.sort_unstable();
        found
    }

    /// The entrances at which the value is live.
    pub fn of_value(&self, value: Value) -> Vec<Block> {
        if value.as_inst().is_some_and(|inst| !self.f.is_placed(inst) || self.f.block_of(inst) == self.f.entry()) {
            return Vec::new();
        }
        let home = value.as_inst().map(|inst| self.f.block_of(inst));
        let needs = self.f.uses(value).map(|at| self.f.block_of_use(at)).filter(|&block| Some(block) != home);
        self.entrances_before(needs.collect(), |block| Some(block) == home)
    }

    /// Whether a variable that does not escape may be read before it is written whole, or a pointer into it is live.
    pub fn needs_variable(&self, alloca: Inst, positions: &EntityMap<Inst, usize>) -> bool {
        let (f, pointers) = (self.f, pointers_into(self.f, alloca));
        let size = f.view().object_size(alloca.into());
        // For each block its first access that counts, and whether that reads.
        let mut first: FxHashMap<Block, (usize, bool)> = FxHashMap::default();
        for (pointer, user) in pointers.iter().flat_map(|&pointer| f.users(pointer).map(move |user| (pointer, user))) {
            let reads = match f.op(user) {
                Op::Store(_) if pointer == alloca && f.cx.fixed_size(f.type_of(f.operand(user, 0))) >= size => false,
                Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => false,
                Op::Store(_) | Op::Gep(_) | Op::Cast(_) => continue,
                _ => true,
            };
            let access = (positions[user], reads);
            first.entry(f.block_of(user)).and_modify(|known| *known = access.min(*known)).or_insert(access);
        }
        let needs = first.iter().filter(|entry| entry.1.1).map(|entry| *entry.0).collect();
        !self.entrances_before(needs, |block| first.contains_key(&block)).is_empty()
            || pointers[1..].iter().any(|&pointer| !self.of_value(pointer.into()).is_empty())
    }
}

/// The `alloca`, then the offsets and casts of it, each after its base.
pub(crate) fn pointers_into(f: &Editor, alloca: Inst) -> Vec<Inst> {
    let (mut pointers, mut next) = (vec![alloca], 0);
    while let Some(&pointer) = pointers.get(next) {
        let derives =
            |user: &Inst| matches!(f.op(*user), Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast));
        pointers.extend(f.users(pointer).filter(derives));
        next += 1;
    }
    pointers
}

/// Whether the variable may be accessed other than through [`pointers_into`].
pub(crate) fn escapes(f: &Editor, alloca: Inst) -> bool {
    let is_merged = |&pointer: &Inst| f.users(pointer).any(|user| matches!(f.op(user), Op::Phi | Op::Select));
    f.view().find_capture(alloca.into(), |_| true) || pointers_into(f, alloca).iter().any(is_merged)
}

/// The blocks that end by suspending.
pub(crate) fn suspending_blocks(f: &Editor, shape: &Shape) -> FxHashSet<Block> {
    shape.suspensions.iter().map(|suspension| f.block_of(suspension.jump)).collect()
}

/// Whether the coroutine may be suspended after a use of the variable, and before the end of its lifetime.
pub(crate) fn spans_suspension(
    f: &Editor,
    alloca: Inst,
    suspending: &FxHashSet<Block>,
    positions: &EntityMap<Inst, usize>,
) -> bool {
    let is_end = |user: Inst| f.op(user).intrinsic() == Some(Intrinsic::LifetimeEnd);
    let mut last_end: FxHashMap<Block, usize> = FxHashMap::default();
    for end in f.users(alloca).filter(|&user| is_end(user)) {
        let known = last_end.entry(f.block_of(end)).or_default();
        *known = positions[end].max(*known);
    }
    let is_alive_at_end = |user: &Inst| last_end.get(&f.block_of(*user)).is_none_or(|&end| end < positions[*user]);
    let mut work: Vec<Block> = f.users(alloca).filter(is_alive_at_end).map(|user| f.block_of(user)).collect();
    let mut seen = FxHashSet::default();
    while let Some(block) = work.pop() {
        if suspending.contains(&block) {
            return true;
        }
        work.extend(f.successors(block).iter().filter(|&next| !last_end.contains_key(next) && seen.insert(*next)));
    }
    false
}
