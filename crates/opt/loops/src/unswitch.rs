//! `simple-loop-unswitch`: tests before a loop a condition that is the same in every round, and has a loop for each answer.

use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{Inst, Op, Value};
use lanewright_transform::{Copies, Editor, Goal, size_of_blocks};

/// The size of the largest loop that is copied, by goal.
fn budget(goal: Goal) -> usize {
    match goal {
        Goal::LeastSize | Goal::Size => 0,
        Goal::Speed => 30,
        Goal::MostSpeed => 80,
    }
}

/// An exit on an invariant condition, with nothing before it that has an effect, moves out whole.
fn move_exit_out(f: &mut Editor, loops: &LoopForest, id: LoopId, branch: Inst) -> Option<()> {
    let (header, preheader) = (loops[id].header, loops.preheader(f, id)?);
    let side = f
        .targets(branch)
        .iter()
        .position(|&next| !loops.contains(id, next))
        .filter(|_| f.block_of(branch) == header)?;
    let (exit, stay) = (f.targets(branch)[side], f.targets(branch)[1 - side]);
    let is_quiet = f.insts(header).all(|inst| inst == branch || !f.view().has_side_effects(inst));
    (is_quiet && loops.contains(id, stay) && f.close_loop(loops, id)).then_some(())?;
    let mut first_round = Copies::default();
    first_round.values.extend(f.phis(header).filter_map(|phi| Some((phi, f.incoming_from(phi, preheader)?))));
    let is_known =
        |phi| f.incoming_from(phi, header).is_some_and(|value| loops.is_invariant(f, id, first_round.value(value)));
    f.phis(exit).all(is_known).then_some(())?;
    f.add_copied_incoming(exit, header, preheader, &first_round);
    let (jump, condition, targets) =
        (f.terminator(preheader), f.operand(branch, 0), if side == 0 { [exit, header] } else { [header, exit] });
    f.before(jump).cond_br(condition, targets[0], targets[1]);
    f.body.erase(jump);
    f.end_with_jump(header, Some(stay));
    Some(())
}

fn copy_for_each_answer(f: &mut Editor, loops: &LoopForest, id: LoopId, condition: Value) -> Option<()> {
    let (header, preheader, blocks) = (loops[id].header, loops.preheader(f, id)?, &loops[id].blocks);
    (loops[id].children.is_empty() && size_of_blocks(f.view(), blocks)? <= budget(f.goal) && f.close_loop(loops, id))
        .then_some(())?;
    let mut copies = Copies::default();
    f.copy_blocks(blocks, Some(header), &mut copies);
    let jump = f.terminator(preheader);
    // The loop may never have reached the test, so the condition may be poison.
    let frozen = f.before(jump).freeze(condition);
    f.before(jump).cond_br(frozen, header, copies.block(header));
    f.body.erase(jump);
    for (block, answer) in blocks.iter().flat_map(|&block| [(block, Value::TRUE), (copies.block(block), Value::FALSE)])
    {
        let branch = f.terminator(block);
        if f.op(branch) == Op::CondBr && f.operand(branch, 0) == condition {
            f.body.set_operand(branch, 0, answer);
        }
    }
    Some(())
}

pub fn unswitch_loops(f: &mut Editor) {
    crate::rewrite_loops(f, |f, loops, id| {
        let is_invariant = |&branch: &Inst| {
            f.op(branch) == Op::CondBr
                && !f.operand(branch, 0).is_constant()
                && loops.is_invariant(f, id, f.operand(branch, 0))
        };
        let Some(branch) = loops[id].blocks.iter().take(64).map(|&block| f.terminator(block)).find(is_invariant) else {
            return false;
        };
        move_exit_out(f, loops, id, branch)
            .or_else(|| copy_for_each_answer(f, loops, id, f.operand(branch, 0)))
            .is_some()
    });
}
