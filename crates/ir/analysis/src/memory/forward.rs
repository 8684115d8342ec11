//! What happens to memory after an access, on every path.

use super::MemorySsa;
use crate::View;
use lanewright_ir::{Block, Inst};
use smallvec::SmallVec;

/// The accesses and edges that one search may look at.
const MAX_STEPS: usize = 120;

#[derive(Clone, Copy)]
pub enum Event {
    Access(Inst),
    /// An edge that may start another round of a cycle at this block, where addresses may mean other bytes.
    BackEdge(Block),
    /// The function is left.
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    GoOn,
    /// Nothing further on this path matters.
    Settled,
    Fails,
}

impl MemorySsa {
    /// Whether `judge` finds no fault on any path from an access.
    pub fn holds_after(
        &mut self,
        f: View,
        access: Inst,
        mut judge: impl FnMut(&mut MemorySsa, Event) -> Verdict,
    ) -> bool {
        let mut work: SmallVec<[(Block, Option<Inst>); 8]> =
            smallvec::smallvec![(f.block_of(access), self.links[access].next)];
        let mut seen: SmallVec<[Block; 8]> = SmallVec::new();
        for _ in 0..MAX_STEPS {
            let Some((block, cursor)) = work.pop() else { return true };
            if let Some(inst) = cursor {
                match if f.is_placed(inst) { judge(self, Event::Access(inst)) } else { Verdict::GoOn } {
                    Verdict::GoOn => work.push((block, self.links[inst].next)),
                    Verdict::Settled => {}
                    Verdict::Fails => return false,
                }
                continue;
            }
            if f.leaves_function(block) && judge(self, Event::End) == Verdict::Fails {
                return false;
            }
            for &next in f.successors(block) {
                let goes_back = self.dominators.position(next) <= self.dominators.position(block);
                if seen.len() > MAX_STEPS || (goes_back && judge(self, Event::BackEdge(next)) == Verdict::Fails) {
                    return false;
                }
                if !seen.contains(&next) {
                    seen.push(next);
                    work.push((next, self.lists[next].first));
                }
            }
        }
        false
    }
}

impl View<'_> {
    /// Whether the block's terminator can return or unwind to the caller, or goes nowhere.
    fn leaves_function(self, block: Block) -> bool {
        self.successors(block).is_empty()
            || self.op(self.terminator(block)) == lanewright_ir::Op::CatchSwitch { has_unwind: false }
    }
}
