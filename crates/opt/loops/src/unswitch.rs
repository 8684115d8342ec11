//! `simple-loop-unswitch`: tests before a loop a condition that is the same in every round, and has a loop for each answer.

use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{Block, Inst, IntPred, Name, Op, Value};
use lanewright_transform::{Copies, Editor, Goal, size_of_blocks};

/// How many of a loop's branches are looked at.
const MAX_BRANCHES: usize = 64;
/// A round takes one test out of each loop. A branch doubles the loop, so fewer rounds do that.
const MAX_ROUNDS: usize = 6;
const MAX_COPYING_ROUNDS: usize = 1;
const MAX_SPMD_SIZE: usize = 160;
const COPIED: &str = "lanewright.loop.unswitched";

/// The size of the largest loop that is copied, by goal.
fn budget(goal: Goal) -> usize {
    match goal {
        Goal::LeastSize | Goal::Size => 0,
        Goal::Speed => 30,
        Goal::MostSpeed => 80,
    }
}

/// What each copy of the loop would have. In SPMD code that leaves out the arms: each stays in one copy, where its gangs
/// can then be fused.
fn copied_size(f: &Editor, loops: &LoopForest, id: LoopId, branch: Inst) -> Option<usize> {
    let whole = size_of_blocks(f.view(), &loops[id].blocks)?;
    let mut arms =
        Vec::from_iter(f.targets(branch).iter().copied().filter(|_| f.gang().is_some() && whole <= MAX_SPMD_SIZE));
    arms.retain(|&arm| f.predecessors(arm) == [f.block_of(branch)] && loops.contains(id, arm));
    Some(if arms.is_empty() { whole } else { (whole - size_of_blocks(f.view(), &arms)?) / 2 })
}

/// Copies of copies multiply, also across inlining, so a copy has half the budget.
fn version(f: &mut Editor, loops: &LoopForest, id: LoopId, preheader: Block, test: Value) -> Copies {
    let latch = loops.latch(f, id).filter(|&latch| f.loop_hint(latch, COPIED).is_none());
    let copies = f.version_loop(loops, id, preheader, test);
    latch.into_iter().flat_map(|latch| [latch, copies.block(latch)]).for_each(|latch| f.add_loop_hint(latch, COPIED));
    copies
}

/// An exit on an invariant condition, with nothing before it that has an effect, moves out whole.
fn move_exit_out(f: &mut Editor, loops: &LoopForest, id: LoopId, preheader: Block, branch: Inst) -> bool {
    let header = loops[id].header;
    let Some(side) = f.targets(branch).iter().position(|&next| !loops.contains(id, next)) else { return false };
    let (exit, stay) = (f.targets(branch)[side], f.targets(branch)[1 - side]);
    let is_quiet = || f.insts(header).all(|inst| inst == branch || !f.view().has_side_effects(inst));
    if f.block_of(branch) != header || !is_quiet() || !loops.contains(id, stay) || !f.close_loop(loops, id) {
        return false;
    }
    let mut first_round = Copies::default();
    first_round.values.extend(f.phis(header).filter_map(|phi| Some((phi, f.incoming_from(phi, preheader)?))));
    let is_known =
        |phi| f.incoming_from(phi, header).is_some_and(|value| loops.is_invariant(f, id, first_round.value(value)));
    if !f.phis(exit).all(is_known) {
        return false;
    }
    f.add_copied_incoming(exit, header, preheader, &first_round);
    let (jump, condition, targets) =
        (f.terminator(preheader), f.operand(branch, 0), if side == 0 { [exit, header] } else { [header, exit] });
    f.before(jump).cond_br(condition, targets[0], targets[1]);
    f.body.erase(jump);
    f.end_with_jump(header, Some(stay));
    true
}

fn copy_for_each_answer(f: &mut Editor, loops: &LoopForest, id: LoopId, preheader: Block, branch: Inst) -> bool {
    let (blocks, condition) = (&loops[id].blocks, f.operand(branch, 0));
    let is_copy = loops.latch(f, id).is_some_and(|latch| f.loop_hint(latch, COPIED).is_some());
    let is_small = || copied_size(f, loops, id, branch).is_some_and(|size| size <= budget(f.goal) >> u8::from(is_copy));
    if !loops[id].children.is_empty() || !is_small() || !f.close_loop(loops, id) {
        return false;
    }
    // The loop may never have reached the test, so the condition may be poison.
    let test = f.frozen_before(condition, f.terminator(preheader));
    let copies = version(f, loops, id, preheader, test);
    for (block, answer) in blocks.iter().flat_map(|&block| [(block, Value::TRUE), (copies.block(block), Value::FALSE)])
    {
        let branch = f.terminator(block);
        if f.op(branch) == Op::CondBr && f.operand(branch, 0) == condition {
            f.body.set_operand(branch, 0, answer);
        }
    }
    true
}

/// The loop for one case of an invariant `switch`, and a copy for the others.
fn copy_for_one_case(f: &mut Editor, loops: &LoopForest, id: LoopId, preheader: Block, switch: Inst) -> bool {
    let (subject, cases) = (f.operand(switch, 0), f.operands(switch).len() - 1);
    let is_small = copied_size(f, loops, id, switch).is_some_and(|size| size <= 2 * budget(f.goal));
    if !(1..=MAX_ROUNDS).contains(&cases) || !loops[id].children.is_empty() || !is_small || !f.close_loop(loops, id) {
        return false;
    }
    let (frozen, case) = (f.frozen_before(subject, f.terminator(preheader)), f.operand(switch, cases));
    let test = f.before_end(preheader).icmp(IntPred::Eq, frozen, case);
    let copies = version(f, loops, id, preheader, test);
    let (other, target) = (copies.block(f.block_of(switch)), f.targets(switch)[cases]);
    f.drop_incoming(other, copies.block(target));
    f.body.remove_entry(f.terminator(other), cases);
    f.body.set_metadata(f.terminator(other), Name::PROF, None);
    f.end_with_jump(f.block_of(switch), Some(target));
    true
}

fn unswitch(f: &mut Editor, loops: &LoopForest, id: LoopId, may_copy: bool) -> Option<bool> {
    let is_invariant = |&branch: &Inst| {
        matches!(f.op(branch), Op::CondBr | Op::Switch)
            && !f.operand(branch, 0).is_constant()
            && loops.is_invariant(f, id, f.operand(branch, 0))
    };
    let branch = loops[id].blocks.iter().take(MAX_BRANCHES).map(|&block| f.terminator(block)).find(is_invariant)?;
    let preheader = loops.preheader(f, id)?;
    Some(match f.op(branch) {
        Op::Switch => copy_for_one_case(f, loops, id, preheader, branch),
        _ if move_exit_out(f, loops, id, preheader, branch) => {
            // The next test may then be in the header too.
            f.merge_into_predecessor(f.successors(loops[id].header)[0]);
            true
        }
        _ => may_copy && copy_for_each_answer(f, loops, id, preheader, branch),
    })
}

pub fn unswitch_loops(f: &mut Editor) {
    for round in 0..MAX_ROUNDS {
        let mut has_changed = false;
        crate::rewrite_loops(f, |f, _, loops, id| {
            let is_done = unswitch(f, loops, id, round < MAX_COPYING_ROUNDS) == Some(true);
            has_changed |= is_done;
            is_done
        });
        if !has_changed {
            return;
        }
    }
}
