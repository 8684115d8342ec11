//! Which of two instructions comes first, in constant time, and which can run after which.

use crate::DominatorTree;
use lanewright_ir::{Block, Body, EntityMap, Inst};
use rustc_hash::FxHashSet;

/// Past this many blocks a search takes everything to be reachable.
const MAX_BLOCKS: usize = 200;

/// An instruction that is made later stands just before the next one that has a number. One that moves must be
/// [forgotten](Self::forget).
pub struct InstOrder {
    /// Even, and from 2.
    numbers: EntityMap<Inst, u32>,
}

impl InstOrder {
    pub fn new(body: &Body) -> InstOrder {
        let mut order = InstOrder::empty(body);
        body.blocks()
            .flat_map(|block| body.insts(block).enumerate())
            .for_each(|(index, inst)| order.append(inst, index));
        order
    }

    /// With room for all instructions, which [`append`](Self::append) is then given.
    pub(super) fn empty(body: &Body) -> InstOrder {
        InstOrder { numbers: EntityMap::with_len(body.inst_bound()) }
    }

    /// For the instruction that has `index` others before it in its block.
    #[inline]
    pub(super) fn append(&mut self, inst: Inst, index: usize) {
        self.numbers[inst] = 2 * (index as u32 + 1);
    }

    pub fn forget(&mut self, inst: Inst) {
        self.numbers[inst] = 0;
    }

    fn position(&self, body: &Body, inst: Inst) -> u32 {
        let mut later = std::iter::successors(Some(inst), |&inst| body.next_inst(inst));
        let known = later.find(|&other| self.numbers[other] != 0);
        known.map_or(u32::MAX, |known| self.numbers[known] - u32::from(known != inst))
    }

    /// Of two instructions in one block.
    pub fn is_before(&self, body: &Body, first: Inst, second: Inst) -> bool {
        let (own, other) = (self.position(body, first), self.position(body, second));
        let mut later = std::iter::successors(body.next_inst(first), |&inst| body.next_inst(inst));
        own < other
            || (own == other && later.by_ref().take_while(|&inst| self.numbers[inst] == 0).any(|inst| inst == second))
    }

    /// Whether `first` has run whenever `second` is reached.
    pub fn dominates(&self, body: &Body, dominators: &DominatorTree, first: Inst, second: Inst) -> bool {
        let (above, below) = (body.block_of(first), body.block_of(second));
        if above == below { self.is_before(body, first, second) } else { dominators.dominates(above, below) }
    }

    /// Those of `targets` that can run after one of `starts`, on a path that does not go past `barrier`.
    pub fn reached(&self, body: &Body, starts: &[Inst], targets: &[Inst], barrier: Option<Inst>) -> Vec<Inst> {
        let mut work: Vec<(Block, Option<Inst>)> =
            starts.iter().map(|&inst| (body.block_of(inst), Some(inst))).collect();
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((block, start)) = work.pop().filter(|_| found.len() < targets.len()) {
            let is_ahead = |inst: Inst| {
                body.block_of(inst) == block && start.is_none_or(|start| self.is_before(body, start, inst))
            };
            let end = barrier.filter(|&barrier| is_ahead(barrier));
            for &target in targets {
                if is_ahead(target)
                    && end.is_none_or(|end| !self.is_before(body, end, target))
                    && !found.contains(&target)
                {
                    found.push(target);
                }
            }
            if end.is_none() {
                work.extend(body.successors(block).iter().filter(|&&next| seen.insert(next)).map(|&next| (next, None)));
            }
            if seen.len() > MAX_BLOCKS {
                return targets.to_vec();
            }
        }
        found
    }
}
