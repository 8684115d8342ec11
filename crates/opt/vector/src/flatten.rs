//! `flatten-masked`: removes a test for "no lane on" where the work that it skips costs less than the test.
//!
//! The skipped block must be harmless with no lane on, and must then give the values that skipping it gives.

use crate::masks::{is_within, tested_mask};
use lanewright_analysis::DominatorTree;
use lanewright_ir::{BinOp, Block, CastOp, Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;

/// In simple vector instructions. A mispredicted branch costs about as much as thirty.
const BUDGET: usize = 16;

struct Skipped<'a, 'f> {
    f: &'a Editor<'f>,
    dominators: &'a DominatorTree,
    mask: Value,
}

impl Skipped<'_, '_> {
    fn is_off(&self, mask: Value) -> bool {
        is_within(self.f.view(), self.dominators, mask, self.mask)
    }

    /// Nothing if the instruction may not run with no lane on.
    fn cost(&self, inst: Inst) -> Option<usize> {
        let (f, operands) = (self.f, self.f.operands(inst));
        let cost = match f.op(inst) {
            Op::Br => return Some(0),
            Op::Intrinsic(Intrinsic::MaskedLoad, _) => return self.is_off(operands[1]).then_some(2),
            Op::Intrinsic(Intrinsic::MaskedStore, _) => return self.is_off(operands[2]).then_some(3),
            Op::Intrinsic(Intrinsic::Gather, _) => return self.is_off(operands[1]).then_some(12),
            Op::Binary(op) if op.is_division() => BUDGET / 2,
            Op::Binary(BinOp::FDiv | BinOp::FRem) | Op::Intrinsic(Intrinsic::Sqrt, _) => 8,
            Op::InsertElement | Op::Gep(_) | Op::Cast(CastOp::BitCast) => 0,
            _ => 1,
        };
        f.view().is_speculatable(inst).then_some(cost)
    }

    /// What a value is when no lane is on.
    fn when_off(&self, value: Value, depth: u32) -> Value {
        let (f, ty) = (self.f, self.f.type_of(value));
        if self.is_off(value) {
            return f.cx.zero(ty).into();
        }
        if f.view().as_not(self.mask) == Some(value) {
            return f.cx.int(ty, -1).into();
        }
        let Some(inst) = value.as_inst().filter(|_| depth > 0) else {
            return value;
        };
        let operand = |index: usize| self.when_off(f.operand(inst, index), depth - 1);
        match f.op(inst) {
            Op::Select => match operand(0) {
                condition if f.cx.is_zero(condition) => operand(2),
                condition if f.cx.is_all_ones(condition) => operand(1),
                _ => value,
            },
            Op::Intrinsic(Intrinsic::MaskedLoad | Intrinsic::Gather, _) if self.is_off(f.operand(inst, 1)) => {
                operand(2)
            }
            Op::Cast(CastOp::SExt | CastOp::ZExt) if f.cx.is_zero(operand(0)) => f.cx.zero(ty).into(),
            Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Or | BinOp::Xor | BinOp::And)) => {
                match (operand(0), operand(1)) {
                    (left, right) if op == BinOp::And => [(left, right), (right, left)]
                        .into_iter()
                        .find(|pair| f.cx.is_all_ones(pair.1))
                        .map_or(value, |pair| pair.0),
                    (left, right) if f.cx.is_zero(right) => left,
                    (left, right) if f.cx.is_zero(left) && op != BinOp::Sub => right,
                    _ => value,
                }
            }
            _ => value,
        }
    }
}

fn flatten(f: &mut Editor, dominators: &DominatorTree, head: Block) -> Option<()> {
    let (mask, branch) = (tested_mask(f.view(), head)?, f.terminator(head));
    let (block, join) = (f.targets(branch)[0], f.targets(branch)[1]);
    (f.predecessors(block).len() == 1 && f.successors(block) == [join] && f.op(f.terminator(block)) == Op::Br)
        .then_some(())?;
    let skipped = Skipped { f, dominators, mask };
    let mut cost =
        f.insts(block).try_fold(0, |sum, inst| Some(sum + skipped.cost(inst)?).filter(|&sum| sum <= BUDGET))?;
    let mut needs_choice = Vec::new();
    for phi in f.phis(join) {
        let (worked, unworked) = (f.incoming_from(phi, block)?, f.incoming_from(phi, head)?);
        if !f.cx.is_undef_or_poison(unworked)
            && ![0, 3].iter().any(|&depth| skipped.when_off(worked, 3 + depth) == skipped.when_off(unworked, depth))
        {
            cost += if f.cx.is_vector(f.type_of(phi)) { BUDGET } else { 2 };
            needs_choice.push((phi, worked, unworked));
        }
    }
    (cost <= BUDGET && !needs_choice.iter().any(|choice| f.cx.is_aggregate(f.type_of(choice.0)))).then_some(())?;
    while let Some(inst) = f.first_inst(block).filter(|&inst| f.op(inst) != Op::Br) {
        f.speculate(inst, branch);
    }
    for (phi, worked, unworked) in needs_choice {
        let (condition, index) = (f.operand(branch, 0), f.targets(phi).iter().position(|&from| from == block)?);
        let chosen = f.before(branch).select(condition, worked, unworked);
        f.body.set_operand(phi, index, chosen);
    }
    f.end_with_jump(head, Some(block));
    f.merge_into_predecessor(block);
    f.merge_into_predecessor(join);
    Some(())
}

pub fn flatten_masked_branches(f: &mut Editor) {
    if !crate::is_spmd(f) {
        return;
    }
    // Merging a block into its dominator leaves the old tree right about the blocks that remain.
    let dominators = f.dominators();
    for &head in dominators.order().iter().rev() {
        while f.has_block(head) && flatten(f, &dominators, head).is_some() {}
    }
}
