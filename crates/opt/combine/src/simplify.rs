//! Finds a value that exists already, or a constant, that can stand for an instruction.

use crate::{aggregates, comparisons, floats, pointers, rules, vectors};
use lanewright_analysis::View;
use lanewright_ir::{BinOp, CastOp, Constant, ConstantKind, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::read_constant;
use smallvec::SmallVec;

/// Through how many operations poison is followed.
const MAX_POISON_DEPTH: u32 = 2;

/// The constant that an operation on `operands` gives, if they are all constants. Reads constant globals too.
pub fn fold_constants(f: View, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Constant> {
    let mut constants = SmallVec::<[Constant; 4]>::new();
    for operand in operands {
        constants.push(operand.as_constant()?);
    }
    match op {
        Op::Load(access) if !access.volatile => {
            let (base, offset, _) = f.cx.constant_base(constants[0]);
            read_constant(f.cx, constant_contents(f, base.into())?, offset.try_into().ok()?, ty)
        }
        Op::ICmp(pred) if f.cx.is_pointer(f.type_of(operands[0])) => {
            pointers::known_comparison(f, pred, operands[0], operands[1]).map(|answer| f.cx.bool(answer))
        }
        _ => f.fold(op, flags, ty, &constants),
    }
}

/// What a global holds for all time.
pub(crate) fn constant_contents(f: View, object: Value) -> Option<Constant> {
    let id = f.cx.as_global(object)?;
    let variable = f.globals[id].variable()?;
    let is_fixed = variable.is_constant && !variable.externally_initialized && !f.globals.is_interposable(id);
    variable.initializer.filter(|_| is_fixed)
}

/// A value that exists and that `inst` would give with other operands. It looks at little more than their constants.
pub(crate) fn fold_operands(f: View, inst: Inst, operands: &[Value]) -> Option<Value> {
    use BinOp::*;
    let (op, ty) = (f.op(inst), f.type_of(inst));
    if operands.iter().all(|operand| operand.is_constant()) {
        return fold_constants(f, op, f.flags(inst), ty, operands).map(Value::from);
    }
    let with_constant = |op: BinOp, value: Value, constant: Value| match (op, f.cx.as_i64(constant)?) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (Mul | UDiv | SDiv, 1) | (And, -1) => Some(value),
        (And | Mul, 0) | (Or, -1) => Some(constant),
        _ => None,
    };
    match (op, operands) {
        (Op::Binary(Sub | Xor), &[left, right]) if left == right => Some(f.cx.zero(ty).into()),
        (Op::Binary(binary), &[left, right]) if op.is_commutative() && left.is_constant() => {
            with_constant(binary, right, left)
        }
        (Op::Binary(binary), &[left, right]) => with_constant(binary, left, right),
        (Op::Select, &[Value::TRUE, chosen, _] | &[Value::FALSE, _, chosen]) => Some(chosen),
        (Op::Cast(CastOp::Trunc), &[wide]) => match f.definition(wide)? {
            (Op::Cast(CastOp::ZExt | CastOp::SExt), &[narrow]) if f.type_of(narrow) == ty => Some(narrow),
            _ => None,
        },
        (Op::ICmp(pred), &[left, right]) => {
            comparisons::known(f, pred, left, right).map(|answer| f.cx.int(ty, answer).into())
        }
        _ => None,
    }
}

/// `inst` must be reachable.
pub fn simplify(f: View, inst: Inst) -> Option<Value> {
    let (op, operands, ty) = (f.op(inst), f.operands(inst), f.type_of(inst));
    if ty == Type::VOID {
        return None;
    }
    if operands.first().is_some_and(|first| first.is_constant())
        && let Some(constant) = fold_constants(f, op, f.flags(inst), ty, operands)
    {
        return Some(constant.into());
    }
    if spreads_poison(op) && operands.iter().any(|&operand| f.cx.is_undef_or_poison(operand)) {
        return with_undef(f, inst);
    }
    if let Some(mut found) = rules::find(f, inst, false) {
        return found.existing_result(f);
    }
    match op {
        Op::Phi => phi(f, inst),
        Op::ICmp(pred) => {
            comparisons::known(f, pred, operands[0], operands[1]).map(|answer| f.cx.int(ty, answer).into())
        }
        Op::Binary(op) if op.is_float() => floats::with_nan(f, inst),
        Op::Intrinsic(intrinsic, _) if intrinsic.takes_floats() => floats::with_nan(f, inst),
        Op::Binary(op) if op.is_division() => {
            let is_zero = |&lane: &Constant| f.cx.is_zero(lane) || f.cx.is_undef_or_poison(lane);
            let has_zero = match f.cx.lane_kind(operands[1])? {
                ConstantKind::Aggregate(lanes) => lanes.iter().any(is_zero),
                _ => f.cx.is_zero(operands[1]),
            };
            has_zero.then(|| f.cx.poison(ty).into())
        }
        Op::Binary(BinOp::And | BinOp::Or) => comparisons::implied_logic(f, inst),
        Op::Select => select(f, inst).or_else(|| comparisons::implied_logic(f, inst)),
        Op::Gep(_) => {
            let stays = f.type_of(operands[0]) == ty && operands[1..].iter().all(|&index| f.cx.is_zero(index));
            stays.then_some(operands[0])
        }
        Op::ExtractValue(path) => aggregates::find_member(f, operands[0], f.cx.list_items(path)),
        Op::ExtractElement => vectors::find_lane(f, operands[0], operands[1]),
        Op::InsertElement | Op::InsertValue(_) if f.cx.is_poison(operands[1]) => Some(operands[0]),
        Op::Intrinsic(bound @ (Intrinsic::SMin | Intrinsic::SMax | Intrinsic::UMin | Intrinsic::UMax), _) => {
            comparisons::known_bound(f, bound, operands[0], operands[1])
        }
        _ => None,
    }
}

/// Whether a poison operand makes the result poison.
fn spreads_poison(op: Op) -> bool {
    match op {
        Op::Intrinsic(intrinsic, _) => intrinsic.is_lanewise(),
        _ => matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_)),
    }
}

/// Whether `result` is poison in every lane in which `source` is.
fn poisons(f: View, source: Value, result: Value, depth: u32) -> bool {
    let through = |(op, operands): (Op, &[Value])| {
        depth > 0 && spreads_poison(op) && operands.iter().any(|&operand| poisons(f, source, operand, depth - 1))
    };
    source == result || f.definition(result).is_some_and(through)
}

/// An operation that spreads poison, with an operand that is poison, or undef and so may be given any value.
fn with_undef(f: View, inst: Inst) -> Option<Value> {
    use {BinOp::*, Intrinsic::*};
    let (cx, ty, operands) = (f.cx, f.type_of(inst), f.operands(inst));
    let constant = match f.op(inst) {
        _ if operands.iter().any(|&operand| cx.is_poison(operand)) => cx.poison(ty),
        Op::Binary(Add | Sub | Xor) => cx.undef(ty),
        Op::Binary(UDiv | SDiv | URem | SRem | Shl | LShr | AShr) if cx.is_undef_or_poison(operands[1]) => {
            cx.poison(ty)
        }
        Op::Binary(Or) | Op::Intrinsic(UMax | UAddSat, _) => cx.int(ty, -1),
        Op::Binary(op) if !op.is_float() => cx.zero(ty),
        Op::Intrinsic(UMin | USubSat | SSubSat | SCmp | UCmp, _) => cx.zero(ty),
        Op::Binary(_) | Op::Intrinsic(Fma | FMulAdd, _) => cx.float(ty, f64::NAN),
        Op::ICmp(pred) => cx.int(ty, pred.holds(0, 0, 1)),
        Op::FCmp(pred) => cx.int(ty, pred.holds(None)),
        Op::Intrinsic(SMin | SMax | MinNum | MaxNum | Minimum | Maximum, _) => {
            return Some(operands[usize::from(cx.is_undef_or_poison(operands[0]))]);
        }
        _ => return None,
    };
    Some(constant.into())
}

fn select(f: View, inst: Inst) -> Option<Value> {
    let &[condition, if_true, if_false] = f.operands(inst) else { return None };
    if f.cx.is_undef_or_poison(condition) {
        return Some(if if_true.is_constant() { if_true } else { if_false });
    }
    let stands_for_undef = |arm: Value, other: Value| {
        f.cx.is_undef_or_poison(other) && (f.is_well_defined(arm) || poisons(f, arm, condition, MAX_POISON_DEPTH))
    };
    [(if_true, if_false), (if_false, if_true)]
        .into_iter()
        .find(|&(arm, other)| stands_for_undef(arm, other))
        .map(|pair| pair.0)
}

fn phi(f: View, phi: Inst) -> Option<Value> {
    let (mut only, mut has_gap) = (None, None);
    for &value in f.operands(phi).iter().filter(|&&value| value != phi.into()) {
        if f.cx.is_undef_or_poison(value) {
            has_gap = has_gap.filter(|&gap| !f.cx.is_poison(gap)).or(Some(value));
        } else if *only.get_or_insert(value) != value {
            return None;
        }
    }
    let Some(only) = only else { return Some(has_gap.unwrap_or(f.cx.poison(f.type_of(phi)).into())) };
    let is_everywhere =
        || only.as_inst().is_none_or(|inst| f.block_of(inst) == f.entry() && !f.op(inst).is_terminator());
    let fills = |gap: Value| is_everywhere() && (f.cx.is_poison(gap) || f.is_well_defined(only));
    has_gap.is_none_or(fills).then_some(only)
}
