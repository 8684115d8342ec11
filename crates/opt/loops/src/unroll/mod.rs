//! `loop-unroll-full` and `loop-unroll`: run a loop's rounds one after another, all of them, the first, or several at a time.

mod partial;
mod peel;
mod selects;
mod whole;

use lanewright_ir::Block;
use lanewright_transform::Editor;

/// The most that a pragma can ask for.
const MAX_FORCED_SIZE: usize = 16_384;

fn may_unroll(f: &Editor, latch: Block) -> bool {
    f.loop_hint(latch, "llvm.loop.unroll.disable").is_none()
}

pub fn unroll_fully(f: &mut Editor) {
    crate::rewrite_loops(f, |f, dominators, loops, id| {
        whole::unroll(f, dominators, loops, id) || peel::peel(f, dominators, loops, id)
    });
}

/// For the counts that were found too late for `loop-unroll-full`. SPMD code has its lanes already.
pub fn unroll_inner_loops(f: &mut Editor) {
    if f.gang().is_none() && f.loops().loops.iter().any(|own| own.parent.is_some()) {
        crate::rewrite_loops(f, |f, dominators, loops, id| {
            loops[id].parent.is_some() && whole::unroll(f, dominators, loops, id)
        });
    }
}

pub fn unroll_partly(f: &mut Editor) {
    crate::rewrite_loops(f, |f, dominators, loops, id| {
        selects::predict_rings(f, loops, id);
        selects::keep(f, dominators, loops, id);
        whole::unroll(f, dominators, loops, id)
            || partial::unroll_exactly(f, dominators, loops, id)
            || partial::unroll(f, dominators, loops, id)
    });
}
