//! `flatten-masked`: removes a test for "no lane on" where the work that it skips costs less than the test.
//!
//! The skipped block must be harmless with no lane on, and must then give the values that skipping it gives.

use crate::idle::Idle;
use crate::masks::tested_mask;
use lanewright_analysis::DominatorTree;
use lanewright_ir::{Block, Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;

/// In simple vector instructions. A mispredicted branch costs about as much as thirty.
const BUDGET: usize = 16;
const IDLE_GATHER: usize = 12;
/// A longer block is too costly to flatten, so it is merged only at the end.
const MAX_MERGED: usize = 8 * BUDGET;
/// A test stays if it skips the work this many times as often as not.
const RARE: u64 = 99;
const SCALAR_CHOICE: usize = 2;
/// How far a value is followed to show that working with no lane on leaves it as it was.
const IDLE_DEPTH: u32 = 3;

/// Nothing if the instruction may not run with no lane on.
fn cost(f: &Editor, idle: Idle, inst: Inst) -> Option<usize> {
    let cost = match f.op(inst) {
        Op::Br => return Some(0),
        // With no lane on, it loads nothing.
        Op::Intrinsic(Intrinsic::Gather, _) => IDLE_GATHER,
        Op::Intrinsic(Intrinsic::Scatter, _) => return None,
        Op::Binary(op) if op.is_division() => f.view().is_speculatable(inst).then_some(BUDGET / 2)?,
        Op::InsertElement => 0,
        op => f.cpu().unit_cost(op).slots as usize,
    };
    idle.is_harmless(inst).then_some(cost)
}

/// A phi after a skipped block, with what it takes from that block and from above it.
type Choice = (Inst, Value, Value);

/// If the test at the end of `head` is not worth making, the phis that then need a `select`.
fn plan(f: &Editor, dominators: &DominatorTree, head: Block) -> Option<Vec<Choice>> {
    let (mask, &[block, join]) = (tested_mask(f.view(), head)?, f.successors(head)) else { return None };
    if f.predecessors(block).len() != 1 || f.successors(block) != [join] || f.op(f.terminator(block)) != Op::Br {
        return None;
    }
    if f.branch_weights(f.terminator(head)).is_some_and(|[works, skips]| skips > RARE * works) {
        return None;
    }
    let idle = Idle { f: f.view(), dominators, mask };
    let mut cost =
        f.insts(block).try_fold(0, |sum, inst| Some(sum + cost(f, idle, inst)?).filter(|&sum| sum <= BUDGET))?;
    let mut needs_choice = Vec::new();
    for phi in f.phis(join) {
        let (worked, unworked) = (f.incoming_from(phi, block)?, f.incoming_from(phi, head)?);
        let agree = |&depth: &u32| idle.value(worked, IDLE_DEPTH + depth) == idle.value(unworked, depth);
        if !f.cx.is_undef_or_poison(unworked) && ![0, IDLE_DEPTH].iter().any(agree) {
            cost += if f.cx.is_vector(f.type_of(phi)) { BUDGET } else { SCALAR_CHOICE };
            needs_choice.push((phi, worked, unworked));
        }
    }
    (cost <= BUDGET && !needs_choice.iter().any(|choice| f.cx.is_aggregate(f.type_of(choice.0))))
        .then_some(needs_choice)
}

fn flatten(f: &mut Editor, head: Block, needs_choice: Vec<Choice>) {
    let branch = f.terminator(head);
    let (block, join) = (f.targets(branch)[0], f.targets(branch)[1]);
    while let Some(inst) = f.first_inst(block).filter(|&inst| f.op(inst) != Op::Br) {
        f.speculate(inst, branch);
    }
    for (phi, worked, unworked) in needs_choice {
        let (condition, index) =
            (f.operand(branch, 0), f.targets(phi).iter().position(|&from| from == block).expect("an entry"));
        let chosen = f.before(branch).select(condition, worked, unworked);
        f.body.set_operand(phi, index, chosen);
    }
    f.end_with_jump(head, Some(block));
    f.merge_into_predecessor(block);
    // Merging moves what follows, which in a long row of tests would be moved again and again.
    if f.insts(join).nth(MAX_MERGED).is_none() {
        f.merge_into_predecessor(join);
    }
}

pub fn flatten_masked_branches(f: &mut Editor) {
    // Merging a block into its dominator leaves the old tree right about the blocks that remain.
    let dominators = f.dominators();
    let edits = f.edit_count();
    for &head in dominators.order().iter().rev() {
        while let Some(choices) = f.has_block(head).then(|| plan(f, &dominators, head)).flatten() {
            flatten(f, head, choices);
        }
    }
    if f.edit_count() != edits {
        f.blocks().collect::<Vec<_>>().into_iter().for_each(|block| _ = f.merge_into_predecessor(block));
    }
}
