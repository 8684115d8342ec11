//! `loop-vectorize`: puts before a counted loop without inner branches a copy that does several rounds at once, in lanes.
//!
//! The old loop does the last rounds, at least one, so nothing after it changes, and every counted exit stays its
//! business. It also does them all if the conditions of the recurrence analysis fail.

mod emit;
mod plan;

use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{AttrKind, Block};
use lanewright_transform::{CountedLoop, Editor};
use plan::Plan;

fn is_forbidden(f: &Editor, latch: Block) -> bool {
    f.loop_hint(latch, "llvm.loop.isvectorized").is_some()
        || f.loop_hint(latch, "llvm.loop.vectorize.enable") == Some(0)
        || f.loop_hint(latch, "llvm.loop.vectorize.width") == Some(1)
}

fn vectorize(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    if loops.latch(f, id).is_none_or(|latch| is_forbidden(f, latch)) {
        return false;
    }
    let Some(plan) = Plan::new(f, loops, id) else { return false };
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id).filter(|counted| {
        counted.trips.is_complete && counted.most_back_edges().is_none_or(|most| most >= plan.lanes.into())
    });
    counted.map(|counted| emit::vectorize(f, &counted, &plan)).is_some()
}

pub fn vectorize_loops(f: &mut Editor) {
    if f.goal.is_speed() && f.cpu().has_vectors() && !f.view().has_attr(AttrKind::NoImplicitFloat) {
        crate::rewrite_loops(f, vectorize);
    }
}
