//! Loop passes: rotation, hoisting, unrolling, unswitching, vectorizing and deletion.

mod bit_counts;
mod carry;
mod constraints;
mod crc;
mod deletion;
mod distribute;
mod exit_tests;
mod final_values;
mod heaps;
mod hoist;
mod idiom;
mod inductions;
mod pragmas;
mod promote;
mod rotate;
mod straight;
mod strength;
mod unroll;
mod unswitch;
mod vectorize;

pub use carry::carry_stores;
pub use constraints::eliminate_constraints;
pub use crc::tabulate_crcs;
pub use deletion::delete_loops;
pub use distribute::distribute_loops;
pub use final_values::replace_final_counts;
pub use heaps::prefetch_heaps;
pub use hoist::{hoist_arithmetic, hoist_invariants};
pub use idiom::recognize_idioms;
pub use inductions::simplify_inductions;
pub use pragmas::report_unmet_requests;
pub use rotate::rotate_loops;
pub use straight::vectorize_straight_code;
pub use strength::{reduce_long_loops, reduce_strength};
pub use unroll::{unroll_fully, unroll_inner_loops, unroll_partly};
pub use unswitch::unswitch_loops;
pub use vectorize::vectorize_loops;

use lanewright_analysis::{DominatorTree, LoopForest, LoopId};
use lanewright_ir::{Block, EntityMap};
use lanewright_transform::Editor;

/// Each round works one level further out, so loops nested deeper than this stay as they are.
const MAX_ROUNDS: usize = 6;

/// Offers each loop to `rewrite`, inner loops first, which says whether it changed the flow graph. A loop around
/// a changed one waits for the next round, when the loops have been found again. Until then the dominators
/// are those from before any change.
fn rewrite_loops(f: &mut Editor, mut rewrite: impl FnMut(&mut Editor, &DominatorTree, &LoopForest, LoopId) -> bool) {
    let mut is_done: EntityMap<Block, bool> = EntityMap::default();
    for _ in 0..MAX_ROUNDS {
        if f.loops().loops.is_empty() {
            return;
        }
        let (loops, dominators) = (f.simplify_loops(), f.dominators());
        let (mut is_stale, mut has_waiting) = (vec![false; loops.loops.len()], false);
        for id in loops.ids() {
            has_waiting |= is_stale[id];
            if is_stale[id]
                || (!std::mem::replace(&mut is_done[loops[id].header], true) && rewrite(f, &dominators, &loops, id))
            {
                loops[id].parent.inspect(|&parent| is_stale[parent] = true);
            }
        }
        if !has_waiting {
            return f.remove_unreachable_blocks();
        }
    }
    f.remove_unreachable_blocks();
}
