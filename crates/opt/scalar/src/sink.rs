//! `sink`: moves an instruction down into the one branch that uses it, so that the other paths do not pay for it.
//! Cheap arithmetic also moves past joins, to where it is first needed, if that leaves no more values in registers.

use lanewright_analysis::{DominatorTree, LoopForest};
use lanewright_ir::{BinOp, Block, CastOp, Inst, Op, Position, Value};
use lanewright_transform::Editor;

/// Only the first ways of a `switch` are tried.
const MAX_SUCCESSORS: usize = 8;
/// A value with more uses stays where it is, and is taken to be in a register throughout.
const MAX_USES: usize = 16;
/// How deep the operands that would move with an instruction are followed.
const MAX_DEPTH: u32 = 4;
/// The most dominators between an instruction and its uses.
const MAX_DISTANCE: u32 = 32;

/// Nothing can come before a pad, so its operands stay out of its block. A call names the funclet that it is in, and the
/// code generator takes one that names another for unreachable.
fn may_run_in(f: &Editor, inst: Inst, block: Block) -> bool {
    let pad = f.first_non_phi(block).filter(|&first| f.op(first).is_pad());
    pad.is_none_or(|pad| f.callee(inst).is_none() && !f.operands(pad).contains(&inst.into()))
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

/// Whether an instruction takes one cycle, so that its users hardly wait longer if it starts late.
fn is_cheap(f: &Editor, inst: Inst) -> bool {
    use BinOp::*;
    let is_simple = matches!(
        f.op(inst),
        Op::Binary(Add | Sub | And | Or | Xor | Shl | LShr | AShr)
            | Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc | CastOp::PtrToInt)
            | Op::Gep(_)
    );
    is_simple && !f.cx.is_vector(f.type_of(inst))
}

/// The place to which an instruction would move.
#[derive(Clone, Copy)]
struct Destination<'a> {
    dominators: &'a DominatorTree,
    loops: &'a LoopForest,
    from: Block,
    to: Block,
}

impl Destination<'_> {
    fn has_anyway(self, f: &Editor, value: Value, user: Inst) -> bool {
        let is_later = |(index, at): (usize, lanewright_ir::Use)| {
            index == MAX_USES || (at.user != user && self.dominators.dominates(self.to, f.block_of_use(at)))
        };
        value.is_constant()
            || f.view().is_alloca(value)
            || self.loops.loop_of(self.to).is_some_and(|id| self.loops.is_invariant(f, id, value))
            || f.uses(value).enumerate().any(is_later)
    }

    /// How many more values must be kept until there, to compute `inst` with the operands that would follow it.
    fn values_to_keep(self, f: &Editor, inst: Inst, depth: u32) -> usize {
        let follows = |&own: &Inst| depth > 0 && f.block_of(own) == self.from && f.has_one_use(own) && is_cheap(f, own);
        let of_operand = |&operand: &Value| match operand.as_inst().filter(follows) {
            Some(own) => self.values_to_keep(f, own, depth - 1),
            None => usize::from(!self.has_anyway(f, operand, inst)),
        };
        f.operands(inst).iter().map(of_operand).sum()
    }
}

/// The last block before all uses of an instruction that is in the same loop as it.
fn latest_block(f: &Editor, dominators: &DominatorTree, loops: &LoopForest, inst: Inst) -> Option<Block> {
    let (from, mut latest) = (f.block_of(inst), None);
    for (index, at) in f.uses(inst).enumerate() {
        let block = f.block_of_use(at);
        if block == from || index == MAX_USES || dominators.depth(block) > dominators.depth(from) + MAX_DISTANCE {
            return None;
        }
        latest = Some(latest.map_or(block, |latest| dominators.common_dominator(latest, block)));
    }
    let mut above = std::iter::successors(latest, |&block| dominators.parent(block)).take_while(|&block| block != from);
    above.find(|&block| loops.loop_of(block) == loops.loop_of(from))
}

/// Whether some cycle has several entries. It is no loop, so a block in it could seem to run no more often than one before.
fn is_irreducible(f: &Editor, dominators: &DominatorTree) -> bool {
    dominators.order().iter().any(|&block| {
        let goes_back = |next: Block| dominators.position(next) <= dominators.position(block);
        f.successors(block).iter().any(|&next| goes_back(next) && !dominators.dominates(next, block))
    })
}

fn sink_past_joins(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest) {
    for &from in dominators.order().iter().rev().filter(|&&block| !dominators.children(block).is_empty()) {
        let mut cursor = f.last_inst(from);
        while let Some(inst) = cursor {
            cursor = f.previous_inst(inst);
            if is_cheap(f, inst)
                && let Some(to) = latest_block(f, dominators, loops, inst)
                && (Destination { dominators, loops, from, to }).values_to_keep(f, inst, MAX_DEPTH) <= 1
                && let Some(point) = f.insertion_point(to).filter(|_| may_run_in(f, inst, to))
            {
                f.body.place(inst, Position::Before(point));
            }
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
    if f.gang().is_none() && !is_irreducible(f, &dominators) {
        sink_past_joins(f, &dominators, &loops);
    }
}
