//! Phi translation: what a value of one block, or of those below it, is called at the end of a predecessor.

use lanewright_analysis::DominatorTree;
use lanewright_combine::fold_constants;
use lanewright_ir::{Block, Inst, Op, Position, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 4;
/// How many users of an operand are looked at for an instruction that exists already.
const MAX_USERS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Edge<'a> {
    pub dominators: &'a DominatorTree,
    pub from: Block,
    pub to: Block,
}

impl Edge<'_> {
    /// Whether the value is, or is soon made from, a phi of `block`.
    pub fn depends_on_phi(f: &Editor, value: Value, depth: u32) -> bool {
        f.definition(value).is_some_and(|(op, operands)| match op {
            Op::Phi => true,
            Op::Gep(_) | Op::Cast(_) | Op::Binary(_) => {
                depth > 0 && operands.iter().any(|&operand| Self::depends_on_phi(f, operand, depth - 1))
            }
            _ => false,
        })
    }

    /// A value that exists at the end of the predecessor. With `may_create`, one that is made there if need be.
    pub fn translate(&self, f: &mut Editor, value: Value, may_create: bool) -> Option<Value> {
        self.translate_within(f, value, may_create, MAX_DEPTH)
    }

    fn translate_within(&self, f: &mut Editor, value: Value, may_create: bool, depth: u32) -> Option<Value> {
        let is_later = |&inst: &Inst| self.dominators.dominates(self.to, f.block_of(inst));
        let Some(inst) = value.as_inst().filter(is_later) else { return Some(value) };
        let op = f.op(inst);
        if op == Op::Phi && f.block_of(inst) == self.to {
            return f.incoming_from(inst, self.from);
        }
        if depth == 0 || !matches!(op, Op::Gep(_) | Op::Cast(_) | Op::Binary(_)) || !f.view().is_speculatable(inst) {
            return None;
        }
        let mut operands: SmallVec<[Value; 4]> = f.operands(inst).into();
        for operand in &mut operands {
            *operand = self.translate_within(f, *operand, may_create, depth - 1)?;
        }
        let (ty, flags) = (f.type_of(inst), f.flags(inst));
        if let Some(constant) = fold_constants(f.view(), op, flags, ty, &operands) {
            return Some(constant.into());
        }
        if matches!(op, Op::Gep(_))
            && operands[1..].iter().all(|&index| f.cx.is_zero(index))
            && f.type_of(operands[0]) == ty
        {
            return Some(operands[0]);
        }
        let anchor = operands.iter().rev().find(|operand| !operand.is_constant());
        let existing = anchor.into_iter().flat_map(|&anchor| f.users(anchor).take(MAX_USERS)).find(|&other| {
            (f.op(other), f.type_of(other), f.operands(other)) == (op, ty, &operands[..])
                && flags.has(f.flags(other))
                && self.dominators.dominates(f.block_of(other), self.from)
        });
        existing.map(Value::from).or_else(|| {
            let copy = may_create.then(|| f.body.create_like(None, inst, &operands))?;
            f.body.place(copy, Position::Before(f.terminator(self.from)));
            Some(copy.into())
        })
    }
}
