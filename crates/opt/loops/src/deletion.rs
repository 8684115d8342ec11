//! `loop-deletion`: removes a loop that ends and has no effect, if all that it leaves behind has a closed form.

use crate::final_values::{ClosedForms, final_uses};
use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{AttrKind, Block, Inst, Op};
use lanewright_transform::{CountedLoop, Editor};

const MAX_BLOCKS: usize = 64;

/// Whether the loop has no effect, and no cycle but its own. A cycle that is no loop might not end.
fn is_idle(f: &Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    let is_quiet = |inst| matches!(f.op(inst), Op::Br | Op::CondBr | Op::Switch) || !f.view().has_side_effects(inst);
    let goes_forward = |&block: &Block| {
        let is_ahead = |&next: &Block| dominators.position(next) > dominators.position(block);
        f.successors(block).iter().all(|next| *next == loops[id].header || !loops.contains(id, *next) || is_ahead(next))
    };
    loops[id].blocks.len() <= MAX_BLOCKS
        && loops.insts(f, id).all(is_quiet)
        && loops[id].blocks.iter().all(goes_forward)
}

fn must_progress(f: &Editor, latch: Block) -> bool {
    f.view().has_attr(AttrKind::MustProgress) || f.loop_hint(latch, "llvm.loop.mustprogress").is_some()
}

fn delete(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    if !loops[id].children.is_empty() || !is_idle(f, dominators, loops, id) {
        return false;
    }
    let (Some(preheader), Some(latch)) = (loops.preheader(f, id), loops.latch(f, id)) else { return false };
    let Some(&[exit]) = f.dedicated_exits(loops, id).as_deref() else { return false };
    if !f.phis(exit).all(|phi| f.only_incoming(phi).is_some()) {
        return false;
    }
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id);
    let results: Vec<Inst> =
        loops.insts(f, id).filter(|&inst| final_uses(f, loops, id, inst).next().is_some()).collect();
    let mut forms = ClosedForms::new(loops, id);
    match counted {
        Some(counted) if results.is_empty() && counted.trips.is_finite() => {}
        _ if results.is_empty() && must_progress(f, latch) => {}
        Some(counted) if counted.trips.is_exact() && results.iter().all(|&inst| forms.add(f, inst.into())) => {
            forms.replace_final_uses(f, &counted)
        }
        _ => return false,
    }
    f.copy_incoming(exit, f.predecessors(exit)[0], preheader);
    f.body.set_target(f.terminator(preheader), 0, exit);
    f.erase_blocks(&loops[id].blocks);
    true
}

pub fn delete_loops(f: &mut Editor) {
    crate::rewrite_loops(f, delete);
}
