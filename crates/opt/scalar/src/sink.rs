//! `sink`: moves an instruction down into the one branch that uses it, so that the other paths do not pay for it.

use lanewright_ir::{BinOp, Block, Inst, Op, Position};
use lanewright_transform::Editor;

/// Only the first ways of a `switch` are tried.
const MAX_SUCCESSORS: usize = 8;

/// A call names the funclet that it is in, and the code generator takes one that names another for unreachable.
fn may_run_in(f: &Editor, inst: Inst, block: Block) -> bool {
    f.callee(inst).is_none() || !f.first_non_phi(block).is_some_and(|first| f.op(first).is_pad())
}

/// Gives a block of its own to an edge that alone needs a quotient, as that into a loop may.
fn make_room_for_divisions(f: &mut Editor) {
    for block in f.blocks().filter(|&block| f.op(f.terminator(block)) == Op::CondBr).collect::<Vec<_>>() {
        let needs_division = |&next: &Block| {
            let mut values = f.phis(next).filter_map(|phi| f.incoming_from(phi, block)?.as_inst());
            values.any(|inst| {
                matches!(f.op(inst), Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem | BinOp::FDiv))
                    && f.block_of(inst) == block
                    && f.has_one_use(inst)
                    && !f.operand(inst, 1).is_constant()
            })
        };
        let is_forward = |next: &Block| *next != block && f.predecessors(*next).len() <= MAX_SUCCESSORS;
        let next = f.successors(block).iter().copied().filter(is_forward).find(needs_division);
        if let Some(next) = next.filter(|&next| f.can_split_edge(block, next) && !f.has_loop_hints(f.terminator(block)))
        {
            f.block_on_edge(block, next);
        }
    }
}

pub fn sink_instructions(f: &mut Editor) {
    f.remove_unreachable_blocks();
    make_room_for_divisions(f);
    let (dominators, loops) = (f.dominators(), f.loops());
    for &block in dominators.order() {
        if f.successors(block).len() < 2 {
            continue;
        }
        let (mut cursor, mut is_memory_unchanged) = (f.last_inst(block), true);
        while let Some(inst) = cursor {
            cursor = f.previous_inst(inst);
            is_memory_unchanged &= !f.view().memory_effect(inst).writes();
            let is_movable = f.view().is_pure(inst) || (is_memory_unchanged && matches!(f.op(inst), Op::Load(_)));
            let only_user = |inst: Inst| -> Option<Block> {
                let mut blocks = f.uses(inst).map(|at| f.block_of_use(at));
                let first = blocks.next().filter(|&first| first != block)?;
                let side = f
                    .successors(block)
                    .iter()
                    .take(MAX_SUCCESSORS)
                    .copied()
                    .find(|&side| f.predecessors(side).len() == 1 && dominators.dominates(side, first))?;
                (side != block && blocks.all(|other| dominators.dominates(side, other))).then_some(side)
            };
            if is_movable
                && let Some(side) = only_user(inst).filter(|&side| loops.depth(side) <= loops.depth(block))
                && let Some(point) = f.insertion_point(side).filter(|_| may_run_in(f, inst, side))
            {
                f.body.place(inst, Position::Before(point));
            }
        }
    }
}
