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

use lanewright_ir::{Block, Entity};
use lanewright_transform::{CountedLoop, Editor, size_of_blocks};
use plan::Plan;

/// The most instructions in a loop, times the gangs.
const MAX_SIZE: usize = 400;
/// A function's loops are analysed again after each change, so only this many are changed.
const MAX_LOOPS: usize = 16;

/// Interleaves one loop that is not among those `tried`, inner loops first.
fn interleave_one(f: &mut Editor, tried: &mut rustc_hash::FxHashSet<Block>) -> Option<()> {
    let (loops, dominators) = (f.simplify_loops(), f.dominators());
    let (id, counted, plan, gangs) = loops.ids().filter(|&id| tried.insert(loops[id].header)).find_map(|id| {
        let blocks = Some(&loops[id].blocks).filter(|blocks| blocks.len() <= 32)?;
        let size = size_of_blocks(f.view(), blocks).filter(|&size| 2 * size <= MAX_SIZE)?;
        let counted = CountedLoop::new(f, &loops, id).filter(|_| loops.exits(f, id).len() == 1)?;
        // A hint is the user's own choice, or marks a loop that is interleaved already.
        (!blocks.iter().any(|&block| f.has_loop_hints(f.terminator(block)))).then_some(())?;
        let mut plan = Plan::new(f.view(), &dominators, &loops, id)?;
        let trips = f.view().constant_trip_count(&counted.exit).unwrap_or(u64::MAX);
        let most = (MAX_SIZE / size.max(1)).min(trips.try_into().unwrap_or(usize::MAX));
        let fused = fuse::gang_count(f, &loops, id, &plan).filter(|&gangs| gangs as u64 <= trips);
        if fused.is_some() {
            (plan.is_fused, plan.in_order) = (true, vec![f.terminator(counted.latch)]);
        }
        let gangs = fused.or_else(|| cost::best_gang_count(f, &loops, id, &plan, most))?;
        memory::may_reorder(f.view(), &loops, id, &plan, gangs).then_some((id, counted, plan, gangs))
    })?;
    let first_new = f.block_bound();
    f.close_loop(&loops, id).then(|| emit::interleave(f, &loops, id, &counted, &plan, gangs));
    tried.extend(f.blocks().filter(|block| block.index() >= first_new));
    Some(())
}

pub fn interleave_gangs(f: &mut Editor) {
    if !crate::is_spmd(f)
        || !f.goal.is_speed()
        || f.loops().loops.is_empty()
        || f.view().has_attr(lanewright_ir::AttrKind::Cold)
    {
        return;
    }
    let mut tried = Default::default();
    (0..MAX_LOOPS).try_for_each(|_| interleave_one(f, &mut tried));
}
