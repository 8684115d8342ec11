//! `interleave-gangs`: runs several rounds of a counted loop at once, such as the gangs of a `foreach`, so that the
//! CPU has other work while one gang waits for a result.
//!
//! The gangs share one copy of the flow graph. An inner loop goes round until the last of them has left it, so a gang
//! that has left idles, with no lane on. The original loop stays, for the rounds that are left over.

mod cost;
mod emit;
mod fuse;
mod memory;
mod plan;

use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{AttrKind, Block, Entity};
use lanewright_transform::{CountedLoop, Editor, size_of_blocks, size_of_inst};
use memory::Traffic;
use plan::Plan;
use rustc_hash::FxHashSet;

/// The most instructions in the loop that runs all gangs.
const MAX_SIZE: usize = 400;
const MAX_BLOCKS: usize = 32;
/// A function's loops are analysed again after each change, so only this many are changed.
const MAX_LOOPS: usize = 16;

/// How to interleave a loop, and with how many gangs.
fn decide(
    f: &Editor,
    dominators: &DominatorTree,
    loops: &LoopForest,
    id: LoopId,
) -> Option<(CountedLoop, Plan, usize)> {
    let blocks = Some(&loops[id].blocks).filter(|blocks| blocks.len() <= MAX_BLOCKS)?;
    let size = size_of_blocks(f.view(), blocks).filter(|&size| 2 * size <= MAX_SIZE)?;
    // A hint is the user's own choice, or marks a loop that is interleaved already.
    if loops.exits(f, id).len() != 1 || blocks.iter().any(|&block| f.has_loop_hints(f.terminator(block))) {
        return None;
    }
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id);
    let counted = counted.filter(|counted| counted.trips.counts_exit_of(counted.latch))?;
    let mut traffic = Traffic::of(f.view(), loops, id)?;
    let mut plan = Plan::new(f.view(), dominators, loops, id, &mut traffic)?;
    let trips = counted.most_back_edges().map_or(u64::MAX, |back_edges| back_edges.saturating_add(1));
    let own: usize = plan.is_own.iter().map(|&inst| size_of_inst(f.view(), inst)).sum();
    let most = (1 + (MAX_SIZE - size) / own.max(1)).min(trips.try_into().unwrap_or(usize::MAX));
    let fused = fuse::gang_count(f, loops, id, &plan, &traffic)
        .filter(|&gangs| gangs as u64 <= trips && plan.passed_on.is_empty());
    if fused.is_some() {
        (plan.is_fused, plan.in_order) = (true, vec![f.terminator(counted.latch)]);
    }
    let gangs = fused.or_else(|| cost::best_gang_count(f, loops, id, &plan, most))?;
    plan.conditions = traffic.may_reorder(&plan, gangs)?;
    Some((counted, plan, gangs))
}

pub fn interleave_gangs(f: &mut Editor) {
    if !f.goal.is_speed() || f.loops().loops.is_empty() || f.view().has_attr(AttrKind::Cold) {
        return;
    }
    let mut tried = FxHashSet::<Block>::default();
    for _ in 0..MAX_LOOPS {
        let (loops, dominators, first_new) = (f.simplify_loops(), f.dominators(), f.block_bound());
        let mut untried = loops.ids().filter(|&id| tried.insert(loops[id].header));
        let Some((counted, plan, gangs)) = untried.find_map(|id| decide(f, &dominators, &loops, id)) else { return };
        if f.close_loop(&loops, counted.trips.id) {
            emit::interleave(f, &loops, &counted, &plan, gangs);
        }
        tried.extend(f.blocks().filter(|block| block.index() >= first_new));
    }
}
