//! Finds a value that exists already, or a constant, that can stand for an instruction.

use crate::{aggregates, comparisons, pointers, rules, vectors};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, BinOp, Constant, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::read_constant;
use smallvec::SmallVec;

/// The constant that an operation on `operands` gives, if they are all constants. Reads constant globals too.
pub fn fold_constants(f: View, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Constant> {
    let constants: SmallVec<[Constant; 4]> =
        operands.iter().map(|operand| operand.as_constant()).collect::<Option<_>>()?;
    match op {
        Op::Load(access) if !access.volatile => {
            let (base, offset, _) = f.cx.constant_base(constants[0]);
            read_constant(f.cx, constant_contents(f, base.into())?, offset.try_into().ok()?, ty)
        }
        Op::ICmp(pred) if f.cx.is_pointer(f.type_of(operands[0])) => {
            pointers::known_comparison(f, pred, operands[0], operands[1]).map(|answer| f.cx.bool(answer))
        }
        _ if f.has_attr(AttrKind::StrictFp) && op.call().is_some() => None,
        _ => f.cx.fold_wrapping(op, flags, ty, &constants),
    }
}

/// What a global holds for all time.
pub(crate) fn constant_contents(f: View, object: Value) -> Option<Constant> {
    let global = &f.globals[f.cx.as_global(object)?];
    let variable = global.variable().filter(|variable| variable.is_constant && !variable.externally_initialized)?;
    variable.initializer.filter(|_| !global.linkage.is_interposable())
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
    let spreads_poison = matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_));
    if spreads_poison && operands.iter().any(|&operand| f.cx.is_poison(operand)) {
        return Some(f.cx.poison(ty).into());
    }
    if let Some(mut found) = rules::find(f, inst, false) {
        return found.existing_result(f);
    }
    match op {
        Op::Phi => phi(f, inst),
        Op::ICmp(pred) => {
            comparisons::known(f, pred, operands[0], operands[1]).map(|answer| f.cx.int(ty, answer).into())
        }
        Op::Binary(op) if operands.iter().any(|&operand| f.cx.is_undef_or_poison(operand)) => {
            with_undef(f, op, operands)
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

fn with_undef(f: View, op: BinOp, operands: &[Value]) -> Option<Value> {
    let ty = f.type_of(operands[0]);
    let constant = match op {
        BinOp::Add | BinOp::Sub | BinOp::Xor => f.cx.undef(ty),
        BinOp::And | BinOp::Mul => f.cx.zero(ty),
        BinOp::Or => f.cx.int(ty, -1),
        _ => return None,
    };
    Some(constant.into())
}

fn select(f: View, inst: Inst) -> Option<Value> {
    let &[condition, if_true, if_false] = f.operands(inst) else { return None };
    if f.cx.is_undef_or_poison(condition) {
        return Some(if if_true.is_constant() { if_true } else { if_false });
    }
    let stands_for_undef = |arm: Value, other: Value| f.cx.is_undef_or_poison(other) && f.is_well_defined(arm);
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
