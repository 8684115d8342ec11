//! Folds that move an operation across a phi or a `select`.

use crate::combiner::Change;
use crate::fold_constants;
use lanewright_ir::{Block, CastOp, Inst, Op, Position, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// The instruction that gives the only operand of `inst` that is no constant.
fn only_variable(f: &Editor, inst: Inst) -> Option<(usize, Inst)> {
    let mut variables = f.operands(inst).iter().enumerate().filter(|operand| !operand.1.is_constant());
    let (index, value) = variables.next().filter(|_| variables.next().is_none())?;
    Some((index, value.as_inst()?))
}

fn operands_with(f: &Editor, inst: Inst, index: usize, value: Value) -> SmallVec<[Value; 3]> {
    let mut operands: SmallVec<[Value; 3]> = f.operands(inst).into();
    operands[index] = value;
    operands
}

fn fold_with(f: &Editor, inst: Inst, index: usize, value: Value) -> Option<Value> {
    let operands = operands_with(f, inst, index, value);
    fold_constants(f.view(), f.op(inst), f.flags(inst), f.type_of(inst), &operands).map(Value::from)
}

fn is_three_way(f: &Editor, value: Value) -> bool {
    use lanewright_ir::Intrinsic::{SCmp, UCmp};
    f.definition(value).is_some_and(|(op, _)| matches!(op.intrinsic(), Some(SCmp | UCmp)))
}

/// `op (select c, K, L), M` becomes a `select` of two constants. A comparison needs only one constant arm.
pub(crate) fn into_select(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (index, select) = only_variable(f, inst).filter(|found| f.op(found.1) == Op::Select)?;
    let (op, ty) = (f.op(inst), f.type_of(inst));
    let folded = [1, 2].map(|arm| fold_with(f, inst, index, f.operand(select, arm)));
    let is_enough = match folded.iter().flatten().count() {
        2 => f.has_one_use(select) || matches!(op, Op::ICmp(_)),
        1 => f.has_one_use(select) && matches!(op, Op::ICmp(_)) && !f.cx.is_vector(ty),
        // A test of a three-way comparison is a plain comparison.
        _ => {
            matches!(op, Op::ICmp(_))
                && f.has_one_use(select)
                && [1, 2].iter().all(|&arm| is_three_way(f, f.operand(select, arm)))
        }
    };
    if !is_enough || op == Op::Cast(CastOp::BitCast) {
        return None;
    }
    let arms = [0, 1].map(|arm| {
        let operands = operands_with(f, inst, index, f.operand(select, arm + 1));
        folded[arm].unwrap_or_else(|| f.before(inst).insert(op, ty, &operands).into())
    });
    let condition = f.operand(select, 0);
    Some(f.before(inst).select(condition, arms[0], arms[1]).into())
}

/// `op (phi K, L, x), M` becomes a phi of constants, and of at most one operation in a predecessor.
pub(crate) fn into_phi(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (index, phi) = only_variable(f, inst).filter(|found| f.is_phi(found.1) && f.has_one_use(found.1))?;
    let (block, ty) = (f.block_of(phi), f.type_of(inst));
    if f.operands(phi).iter().filter(|value| !value.is_constant()).count() > 1 || !f.view().is_speculatable(inst) {
        return None;
    }
    let mut incoming: SmallVec<[(Block, Value); 4]> = f.incoming(phi).collect();
    let mut pending = None;
    for (position, (from, value)) in incoming.iter_mut().enumerate() {
        match fold_with(f, inst, index, *value) {
            Some(constant) => *value = constant,
            None if pending.is_none() && f.op(f.terminator(*from)) == Op::Br => pending = Some(position),
            None => return None,
        }
    }
    if let Some(position) = pending {
        let (from, value) = incoming[position];
        // Round a back edge the operation would only come to this phi again.
        let dominators = f.dominators();
        if f.block_of(inst) != block || dominators.position(from) >= dominators.position(block) {
            return None;
        }
        let copy = f.body.create_like(None, inst, &operands_with(f, inst, index, value));
        f.body.place(copy, Position::Before(f.terminator(from)));
        incoming[position].1 = copy.into();
    }
    Some(f.at_end(block).phi(block, ty, &incoming).into())
}

/// A phi whose every incoming value is the condition that led here, or a constant, and all agree.
pub(crate) fn decided_by_edges(f: &mut Editor, phi: Inst) -> Option<Change> {
    let on_edge = |(from, value): (Block, Value)| {
        // The edge may come through a block that only jumps.
        let (from, to) = match *f.predecessors(from) {
            [above] if f.successors(from).len() == 1 => (above, from),
            _ => (from, f.block_of(phi)),
        };
        let branch = f.terminator(from);
        let decides =
            f.op(branch) == Op::CondBr && f.operand(branch, 0) == value && f.targets(branch)[0] != f.targets(branch)[1];
        if decides { [Value::FALSE, Value::TRUE][usize::from(f.targets(branch)[0] == to)] } else { value }
    };
    let mut values = f.incoming(phi).map(on_edge);
    let first = values.next().filter(|first| matches!(*first, Value::TRUE | Value::FALSE))?;
    values.all(|value| value == first).then_some(first.into())
}

/// A phi that only feeds itself, through a short chain.
pub(crate) fn dead_cycle(f: &mut Editor, phi: Inst) -> Option<Change> {
    let next =
        |&inst: &Inst| f.users(inst).next().filter(|&user| f.has_one_use(inst) && !f.view().has_side_effects(user));
    std::iter::successors(next(&phi), next).take(8).any(|inst| inst == phi).then(|| f.poison_like(phi).into())
}

/// `phi (op a, x), (op b, x)` becomes `op (phi a, b), x`.
pub(crate) fn common_operation(f: &mut Editor, phi: Inst) -> Option<Change> {
    let (block, model) = (f.block_of(phi), f.operands(phi).first()?.as_inst()?);
    let op = f.op(model);
    let is_worthwhile = match op {
        Op::Cast(CastOp::ZExt | CastOp::SExt) => {
            let from = f.type_of(f.operand(model, 0));
            !f.cx.is_vector(from) && crate::is_good_width(f.cx, f.cx.int_bits(from)?)
        }
        Op::Binary(op) => !op.is_division(),
        Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) | Op::ICmp(_) | Op::InsertValue(_) | Op::ExtractValue(_) => true,
        _ => false,
    };
    let is_alike = |inst: &Inst| {
        f.op(*inst) == op && f.has_one_use(*inst) && f.type_of(f.operand(*inst, 0)) == f.type_of(f.operand(model, 0))
    };
    let sources: SmallVec<[Inst; 4]> = f
        .operands(phi)
        .iter()
        .map(|value| value.as_inst().filter(|_| is_worthwhile).filter(is_alike))
        .collect::<Option<_>>()?;
    let mut operands: SmallVec<[Value; 3]> = f.operands(model).into();
    let differs = |index: &usize| sources.iter().any(|&source| f.operand(source, *index) != operands[*index]);
    let differing: SmallVec<[usize; 2]> = (0..operands.len()).filter(differs).collect();
    let is_defined_here = |value: &Value| value.as_inst().is_some_and(|inst| f.block_of(inst) == block);
    let would_lose_constant = differing.contains(&1) && operands[1].is_constant();
    if (differing.len() > 1 && !matches!(op, Op::InsertValue(_)))
        || operands.iter().any(is_defined_here)
        || would_lose_constant
    {
        return None;
    }
    let point = f.insertion_point(block)?;
    for index in differing {
        let incoming: SmallVec<[_; 4]> =
            f.targets(phi).iter().zip(&sources).map(|(&from, &source)| (from, f.operand(source, index))).collect();
        let ty = f.type_of(operands[index]);
        operands[index] = f.at_end(block).phi(block, ty, &incoming).into();
    }
    let merged = f.body.create_like(None, model, &operands);
    f.body.place(merged, Position::Before(point));
    sources.iter().for_each(|&source| f.merge_promises(merged, source));
    Some(merged.into())
}
