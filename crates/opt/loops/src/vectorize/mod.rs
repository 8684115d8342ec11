//! `loop-vectorize`: puts before a counted innermost loop a copy that does several rounds at once, in lanes.
//!
//! Branches inside become masks. A wide copy is followed by a narrow one, and the old loop does what is left. It does all
//! rounds if the conditions of the recurrence analysis fail, and at least the last one if it has an exit before its
//! latch, so every such exit stays its business.

mod accesses;
mod cost;
mod emit;
mod phis;
mod plan;
mod stage;

use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{AttrKind, Block};
use lanewright_transform::{CountedLoop, Editor};
use plan::Plan;

pub(crate) use cost::operation;

const MAX_BLOCKS: usize = 16;
const MAX_INSTRUCTIONS: usize = 300;

/// Why a loop stays as it is.
type Refusal = &'static str;

fn is_forbidden(f: &Editor, latch: Block) -> bool {
    f.loop_hint(latch, "llvm.loop.isvectorized").is_some()
        || f.loop_hint(latch, "llvm.loop.vectorize.enable") == Some(0)
        || f.loop_hint(latch, "llvm.loop.vectorize.width") == Some(1)
        || (f.loop_hint(latch, "llvm.loop.disable_nonforced").is_some()
            && f.loop_hint(latch, "llvm.loop.vectorize.enable").is_none())
}

fn vectorize(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Result<u32, Refusal> {
    if loops.latch(f, id).is_none_or(|latch| is_forbidden(f, latch)) {
        return Err("a hint forbids it");
    }
    if loops[id].blocks.len() > MAX_BLOCKS || loops.insts(f, id).nth(MAX_INSTRUCTIONS).is_some() {
        return Err("it is too large");
    }
    plan::check_instructions(f, loops, id)?;
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id);
    let counted = counted.filter(|counted| counted.trips.is_complete).ok_or("its rounds cannot be counted")?;
    let plan = Plan::new(f, dominators, loops, &counted)?;
    if plan.finishes && !f.close_loop(loops, id) {
        return Err("its exit is shared");
    }
    stage::vectorize(f, loops, &counted, &plan);
    Ok(plan.widths[0])
}

pub fn vectorize_loops(f: &mut Editor) {
    if f.goal.is_speed() && f.cpu().has_vectors() && !f.view().has_attr(AttrKind::NoImplicitFloat) {
        crate::rewrite_loops(f, |f, dominators, loops, id| {
            if !loops[id].children.is_empty() {
                return false;
            }
            let location = f.listener.and_then(|_| f.loop_location(loops, id));
            let outcome = vectorize(f, dominators, loops, id);
            f.remark("loop-vectorize", location, || match outcome {
                Ok(lanes) => Ok(format!("vectorized loop (vectorization width: {lanes})")),
                Err(why) => Err(format!("loop not vectorized: {why}")),
            });
            outcome.is_ok()
        });
    }
}
