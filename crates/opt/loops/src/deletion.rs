//! `loop-deletion`: removes a loop that ends and has no effect, if all that it leaves behind has a closed form.

use crate::final_values::{ClosedForms, final_uses};
use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{AttrKind, BinOp, Block, Flags, Inst, Op, Type, Value};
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

pub(crate) fn must_progress(f: &Editor, latch: Block) -> bool {
    f.view().has_attr(AttrKind::MustProgress) || f.loop_hint(latch, "llvm.loop.mustprogress").is_some()
}

/// Whether the latch compares a counter that may not wrap. Were it to, the loop would branch on poison, or have left.
fn runs_out(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block) -> bool {
    let (view, branch) = (f.view(), f.terminator(latch));
    let is_counter = |&next: &Value| {
        let Some((op @ (Op::Gep(Type::I8) | Op::Binary(BinOp::Add)), &[phi, step])) = f.definition(next) else {
            return false;
        };
        let no_wrap = if op == Op::Gep(Type::I8) { Flags::NUW } else { Flags::NUW | Flags::NSW };
        let phi = phi.as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == loops[id].header);
        phi.is_some_and(|phi| f.incoming_from(phi, latch) == Some(next))
            && next.as_inst().is_some_and(|next| f.flags(next).has_any(no_wrap))
            && f.cx.as_i64(step).is_some_and(|step| step as i32 != 0)
    };
    let tests_counter =
        |test: Value| matches!(f.definition(test), Some((Op::ICmp(_), sides)) if sides.iter().any(is_counter));
    f.op(branch) == Op::CondBr && f.targets(branch)[0] != f.targets(branch)[1] && {
        // To go round, both sides are looked at.
        let (condition, is_and) = (f.operand(branch, 0), f.targets(branch)[0] == loops[id].header);
        tests_counter(condition)
            || view
                .as_logical(condition, is_and)
                .is_some_and(|(first, second)| tests_counter(first) || tests_counter(second))
    }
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
        _ if results.is_empty() && (must_progress(f, latch) || runs_out(f, loops, id, latch)) => {}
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
