//! Folds of a `select`, and of the operations on one.

use crate::combiner::Change;
use crate::simplify::fold_operands;
use lanewright_ir::{AttrKind, Inst, IntPred, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

fn as_select(f: &Editor, value: Value) -> Option<[Value; 3]> {
    let (Op::Select, &[condition, first, second]) = f.definition(value)? else { return None };
    Some([condition, first, second])
}

pub(crate) fn is_three_way(f: &Editor, value: Value) -> bool {
    f.definition(value).is_some_and(|(op, _)| matches!(op.intrinsic(), Some(Intrinsic::SCmp | Intrinsic::UCmp)))
}

/// `op (select c, a, b), x` becomes `select c, (op a, x), (op b, x)`, if both arms fold. A comparison needs only one.
pub(crate) fn into_arms(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (select, [condition, ..]) =
        f.operands(inst).iter().find_map(|&operand| Some((operand, as_select(f, operand)?)))?;
    let (op, ty) = (f.op(inst), f.type_of(inst));
    let on_arm = |arm: usize| -> SmallVec<[Value; 3]> {
        let chosen = |&operand: &Value| {
            as_select(f, operand).filter(|parts| parts[0] == condition).map_or(operand, |parts| parts[arm])
        };
        f.operands(inst).iter().map(chosen).collect()
    };
    let arms = [on_arm(1), on_arm(2)];
    let has_one_variable = f.operands(inst).iter().all(|&operand| operand == select || operand.is_constant());
    let is_test = matches!(op, Op::ICmp(_)) && has_one_variable;
    // An arm that stays as it is costs a blend in every lane, and a chain of blends is what the SPMD passes look for.
    let fold = |operands: &[Value]| {
        fold_operands(f.view(), inst, operands).filter(|folded| folded.is_constant() || !f.cx.is_vector(ty))
    };
    if !is_test && !f.has_one_use(select) {
        return None;
    }
    let folded = [fold(&arms[0]), fold(&arms[1])];
    let is_enough = match folded {
        [Some(_), Some(_)] => true,
        _ if !is_test || !f.has_one_use(select) => false,
        // A test of a three-way comparison is a plain comparison.
        [None, None] => arms.iter().all(|operands| is_three_way(f, operands[0])),
        _ => !f.cx.is_vector(ty),
    };
    if !is_enough {
        return None;
    }
    let values = [0, 1].map(|arm| folded[arm].unwrap_or_else(|| f.before(inst).insert(op, ty, &arms[arm]).into()));
    Some(f.before(inst).select(condition, values[0], values[1]).into())
}

/// An arm that is itself a `select` whose condition the outer one decides.
pub(crate) fn implied_arms(f: &mut Editor, inst: Inst) -> Option<Change> {
    let condition = f.operand(inst, 0);
    let (index, value) = [1, 2].into_iter().find_map(|index| {
        let (Op::Select, arms) = f.definition(f.operand(inst, index))? else { return None };
        if f.type_of(arms[0]) != f.type_of(condition) {
            return None;
        }
        let answer = f.view().implies(condition, index == 1, arms[0])?;
        Some((index, arms[2 - usize::from(answer)]))
    })?;
    f.body.set_operand(inst, index, value);
    Some(Change::Edited)
}

/// In the arm that is chosen where `x == constant`, an operation on `x` may fold.
pub(crate) fn substitute_equal(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::ICmp(pred @ (IntPred::Eq | IntPred::Ne)), &[subject, constant]) = f.definition(f.operand(inst, 0))? else {
        return None;
    };
    let (equal, other) = if pred == IntPred::Eq { (1, 2) } else { (2, 1) };
    if f.cx.is_pointer(f.type_of(subject)) {
        // Null has no provenance to lose.
        let is_same = f.cx.is_zero(constant) && [f.operand(inst, equal), f.operand(inst, other)] == [constant, subject];
        return is_same.then_some(subject.into());
    }
    let arm = f.operand(inst, equal).as_inst().filter(|&arm| matches!(f.op(arm), Op::Binary(_) | Op::Cast(_)))?;
    if f.cx.as_int(constant).is_none() || f.cx.is_vector(f.type_of(subject)) || !f.operands(arm).contains(&subject) {
        return None;
    }
    let operands: SmallVec<[Value; 2]> =
        f.operands(arm).iter().map(|&operand| if operand == subject { constant } else { operand }).collect();
    let folded = fold_operands(f.view(), arm, &operands)?;
    f.body.set_operand(inst, equal, folded);
    Some(Change::Edited)
}

/// `select c, (gep p, x), (gep q, x)` becomes `gep (select c, p, q), x`.
pub(crate) fn of_addresses(f: &mut Editor, inst: Inst) -> Option<Change> {
    let step = |arm: usize| {
        let gep =
            f.operand(inst, arm).as_inst().filter(|&gep| matches!(f.op(gep), Op::Gep(_)) && f.has_one_use(gep))?;
        let &[base, index] = f.operands(gep) else { return None };
        Some((gep, base, index))
    };
    let ((first, first_base, index), (second, second_base, other_index)) = (step(1)?, step(2)?);
    let (op, ty) = (f.op(first), f.type_of(inst));
    if op != f.op(second) || index != other_index || !f.cx.is_pointer(ty) {
        return None;
    }
    let (condition, flags) = (f.operand(inst, 0), f.flags(first) & f.flags(second));
    let mut b = f.before(inst);
    let base = b.select(condition, first_base, second_base);
    Some(b.emit(op, flags, ty, &[base, index]).into())
}

/// The other arm of a `select` with a null arm, for a use that null would make undefined.
pub(crate) fn without_null(f: &Editor, pointer: Value) -> Option<Value> {
    let [_, first, second] = as_select(f, pointer)?;
    let kept = [(first, second), (second, first)].into_iter().find(|arms| f.cx.is_zero(arms.1))?.0;
    (f.type_of(pointer) == Type::PTR && !f.view().has_attr(AttrKind::NullPointerIsValid)).then_some(kept)
}
