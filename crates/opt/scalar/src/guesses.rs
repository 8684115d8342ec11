//! `guess-branches`: gives weights to branches that have none, for a code generator's layout and spills.
//!
//! Of two ways, one that calls a function while the other does not is mostly the slow path. The code generator has
//! guesses of its own for loops, and for ways that end the program.

use lanewright_ir::{Block, Name, Op};
use lanewright_transform::{Editor, is_machine_instruction};

/// How many instructions of a way are looked at.
const MAX_STEPS: usize = 24;
/// Beside 1 for the way that calls.
const WITHOUT_CALL: u64 = 3;

pub fn guess_branches(f: &mut Editor) {
    if !f.goal.is_speed() || f.gang().is_some() {
        return;
    }
    let loops = f.loops();
    for block in Vec::from_iter(f.blocks()) {
        let branch = f.terminator(block);
        let (Op::CondBr, &[first, second]) = (f.op(branch), f.targets(branch)) else { continue };
        let is_open = |way: Block| {
            loops.loop_of(way) == loops.loop_of(block)
                && !loops.is_header(way)
                && f.op(f.terminator(way)) != Op::Unreachable
        };
        let is_call =
            |inst| matches!(f.op(inst), Op::Call(_) | Op::Invoke(_)) && !is_machine_instruction(f.view(), inst);
        let calls =
            [first, second].map(|way| f.predecessors(way) == [block] && f.insts(way).take(MAX_STEPS).any(is_call));
        if calls[0] != calls[1] && f.metadata(branch, Name::PROF).is_none() && is_open(first) && is_open(second) {
            f.set_branch_weights(branch, &calls.map(|calls| if calls { 1 } else { WITHOUT_CALL }));
        }
    }
}
