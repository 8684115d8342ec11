//! Moves shuffles across lane-wise operations, where that leaves fewer instructions.

use super::POISON;
use crate::combiner::Change;
use crate::rules::is_immediate;
use lanewright_ir::{BinOp, Flags, Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// `op (shuffle x, M), (shuffle y, M)` becomes `shuffle (op x, y), M`.
pub(crate) fn sink_shuffles(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (shuffle @ Op::Shuffle(_), _) = f.definition(f.operand(inst, 0))? else { return None };
    let source = |&operand: &Value| match f.definition(operand) {
        Some((op, &[source, rest])) if op == shuffle && f.cx.is_poison(rest) && f.has_one_use(operand) => {
            (f.type_of(source) == f.type_of(operand) && f.view().as_splat(operand).is_none()).then_some(source)
        }
        _ => f.view().as_splat(operand).filter(|scalar| scalar.is_constant()).map(|_| operand),
    };
    let operands: SmallVec<[Value; 3]> = f.operands(inst).iter().map(source).collect::<Option<_>>()?;
    let (op, flags, ty) = (f.op(inst), f.flags(inst), f.type_of(inst));
    let has_attributes = f.call_info(inst).is_some_and(|info| info.attrs != Default::default());
    let variables = operands.iter().filter(|operand| !operand.is_constant()).count();
    if variables < 2 || has_attributes || !f.view().is_speculatable(inst) {
        return None;
    }
    let (poison, mut b) = (f.poison_like(inst), f.before(inst));
    let whole = b.emit(op, flags, ty, &operands);
    Some(b.emit(shuffle, Flags::NONE, ty, &[whole, poison]).into())
}

/// An operation with one constant operand.
#[derive(Clone, Copy)]
struct Step {
    op: BinOp,
    flags: Flags,
    operands: [Value; 2],
    /// Which operand is not constant.
    variable: usize,
}

impl Step {
    fn of(f: &Editor, value: Value) -> Option<Step> {
        let (Op::Binary(op), &[left, right]) = f.definition(value)? else { return None };
        let variable = [right, left].iter().position(|&operand| is_immediate(f.view(), operand))?;
        Some(Step { op, flags: f.flags(value.as_inst()?), operands: [left, right], variable })
    }

    /// A step like this one that leaves its variable as it is.
    fn idle(self, f: &Editor) -> Option<Step> {
        use BinOp::*;
        let neutral = match self.op {
            _ if self.variable != 0 => return None,
            Add | Or | Xor | Shl | LShr | AShr => 0,
            Mul | UDiv | SDiv => 1,
            And => -1,
            _ => return None,
        };
        let value = self.operands[0];
        Some(Step { operands: [value, f.cx.int(f.type_of(value), neutral).into()], ..self })
    }
}

/// A blend of two like operations with constants is one operation, with a blend of the constants.
pub(crate) fn blend_operations(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Shuffle(list), &[first, second]) = (f.op(inst), f.operands(inst)) else { return None };
    let (lanes, ty) = (f.cx.list_items(list), f.type_of(inst));
    let count = f.cx.lanes(ty).filter(|_| f.type_of(first) == ty)?;
    let are_alone = f.has_one_use(first) && f.has_one_use(second);
    if let [Some((op @ (Op::FNeg | Op::Intrinsic(Intrinsic::Fabs, _)), &[x])), Some((same, &[y]))] =
        [first, second].map(|side| f.definition(side))
        && op == same
        && are_alone
        && op.call().is_none_or(|call| call == lanewright_ir::Call::PLAIN)
    {
        let mut b = f.before(inst);
        let mixed = b.shuffle(x, y, lanes);
        return Some(b.emit(op, Flags::NONE, ty, &[mixed]).into());
    }
    // A poison lane may be given any value, and that of the first side is safe even in a divisor.
    let blend: Vec<u32> = (0..).zip(lanes).map(|(lane, &from)| if from == POISON { lane } else { from }).collect();
    if (0..).zip(&blend).any(|(lane, from)| from % count != lane) {
        return None;
    }
    let (a, b) = match [first, second].map(|side| Step::of(f, side)) {
        [Some(a), _] if a.operands[0] == second => (a, a.idle(f)?),
        [_, Some(b)] if b.operands[0] == first => (b.idle(f)?, b),
        [a, b] => (a?, b?),
    };
    let is_shared = a.operands[a.variable] == b.operands[a.variable];
    if (a.op, a.variable) != (b.op, b.variable) || !(is_shared || are_alone) {
        return None;
    }
    let mut builder = f.before(inst);
    let [left, right] = [0, 1].map(|side| match [a.operands[side], b.operands[side]] {
        [x, y] if x == y => x,
        [x, y] => builder.shuffle(x, y, &blend),
    });
    Some(builder.binary_with(a.op, a.flags & b.flags, left, right).into())
}
