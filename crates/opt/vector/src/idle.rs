//! What code does when it runs although no lane of its mask is on.

use crate::masks::{is_within, tested_mask};
use lanewright_analysis::{DominatorTree, View};
use lanewright_ir::{BinOp, CastOp, Inst, Intrinsic, Op, Value};

#[derive(Clone, Copy)]
pub(crate) struct Idle<'a> {
    pub f: View<'a>,
    pub dominators: &'a DominatorTree,
    /// The mask that is taken to be all off.
    pub mask: Value,
}

impl Idle<'_> {
    pub fn is_off(self, mask: Value) -> bool {
        is_within(self.f, self.dominators, mask, self.mask)
    }

    /// Whether the instruction can neither fault nor change anything.
    pub fn is_harmless(self, inst: Inst) -> bool {
        let (f, operands) = (self.f, self.f.operands(inst));
        match f.op(inst) {
            Op::Intrinsic(Intrinsic::MaskedLoad | Intrinsic::Gather, _) => self.is_off(operands[1]),
            Op::Intrinsic(Intrinsic::MaskedStore | Intrinsic::Scatter, _) => self.is_off(operands[2]),
            Op::Binary(op) if op.is_division() && f.cx.as_int(self.value(operands[1], 1)) == Some(1) => true,
            _ => f.is_speculatable(inst),
        }
    }

    /// A simpler value that is then equal to `value`, or itself.
    pub fn value(self, value: Value, depth: u32) -> Value {
        let (f, ty) = (self.f, self.f.type_of(value));
        if self.is_off(value) {
            return f.cx.zero(ty).into();
        }
        if f.as_not(value).is_some_and(|mask| self.is_off(mask)) || f.as_not(self.mask) == Some(value) {
            return f.cx.int(ty, -1).into();
        }
        let Some(inst) = value.as_inst().filter(|_| depth > 0) else {
            return value;
        };
        let operand = |index: usize| self.value(f.operand(inst, index), depth - 1);
        match f.op(inst) {
            Op::Select => match operand(0) {
                condition if f.cx.is_zero(condition) => operand(2),
                condition if f.cx.is_all_ones(condition) => operand(1),
                _ => value,
            },
            Op::Phi => self.skipping_entry(inst).map_or(value, operand),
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

    /// The entry that a phi takes because the block above it finds no lane on, and comes straight here.
    fn skipping_entry(self, phi: Inst) -> Option<usize> {
        let (f, join) = (self.f, self.f.block_of(phi));
        let head = self.dominators.parent(join)?;
        let skips = self.is_off(tested_mask(f, head)?) && f.successors(head)[1] == join;
        let is_header = f.predecessors(join).iter().any(|&from| self.dominators.dominates(join, from));
        f.targets(phi).iter().position(|&from| from == head).filter(|_| skips && !is_header)
    }
}
