//! `loop-deletion`: removes a loop that ends, has no effect and computes nothing that is used.

use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{AttrKind, Flags, Op};
use lanewright_transform::Editor;

fn must_end(f: &Editor, loops: &LoopForest, id: LoopId) -> bool {
    let is_counted = |latch| {
        f.view().counted_exit(loops, id, latch).is_some_and(|exit| {
            let never_wraps = exit.tests_next && f.flags(exit.induction.next).has_any(Flags::NSW | Flags::NUW);
            never_wraps || f.view().constant_trip_count(&exit).is_some()
        })
    };
    f.view().has_attr(AttrKind::MustProgress)
        || loops
            .latch(f, id)
            .is_some_and(|latch| f.loop_hint(latch, "llvm.loop.mustprogress").is_some() || is_counted(latch))
}

fn delete(f: &mut Editor, loops: &LoopForest, id: LoopId) -> Option<()> {
    let (preheader, blocks) = (loops.preheader(f, id).filter(|_| loops[id].children.is_empty())?, &loops[id].blocks);
    let is_idle = |inst| {
        let is_used_after = f.users(inst).any(|user| !loops.contains(id, f.block_of(user)));
        (matches!(f.op(inst), Op::Br | Op::CondBr | Op::Switch) || !f.view().has_side_effects(inst)) && !is_used_after
    };
    // A cycle that is no loop might not end.
    let goes_forward =
        |(index, block): (usize, &_)| f.successors(*block).iter().all(|next| !blocks[1..=index].contains(next));
    (blocks.len() <= 64 && loops.insts(f, id).all(is_idle) && must_end(f, loops, id)).then_some(())?;
    (f.successors(blocks[0]).len() <= 64 && blocks.iter().enumerate().skip(1).all(goes_forward)).then_some(())?;
    let &[exit] = &f.dedicated_exits(loops, id)?[..] else { return None };
    f.phis(exit).all(|phi| f.only_incoming(phi).is_some()).then_some(())?;
    f.copy_incoming(exit, f.predecessors(exit)[0], preheader);
    f.body.set_target(f.terminator(preheader), 0, exit);
    f.erase_blocks(blocks);
    Some(())
}

pub fn delete_loops(f: &mut Editor) {
    crate::rewrite_loops(f, |f, loops, id| delete(f, loops, id).is_some());
}
