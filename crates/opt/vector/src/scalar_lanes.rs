//! Computes lane by lane what stands between scalar loads and scalar accesses, so that the lanes never enter a vector.
//!
//! ```text
//! extract(zext(insert(… load …)) * 8 + lanes, 3)        zext(load) * 8 + 3
//! ```

use lanewright_ir::{BinOp, CastOp, Inst, Op, Position, Value};
use lanewright_transform::Editor;

const MAX_DEPTH: u32 = 4;
/// A lane takes about this many operations to leave a vector.
const MAX_OPERATIONS: u32 = 2;

/// The scalar that a chain of insertions has put in a lane.
fn inserted(f: &Editor, mut vector: Value, lane: u32) -> Option<Value> {
    loop {
        let (Op::InsertElement, &[rest, scalar, index]) = f.definition(vector)? else { return None };
        if f.cx.as_int(index)? == lane.into() {
            return Some(scalar);
        }
        vector = rest;
    }
}

/// Whether the lanes of a vector come from scalars of their own, and the operations between, but for those that an
/// access does for nothing. Nothing if some lanes exist only in a vector.
fn survey(f: &Editor, value: Value, depth: u32) -> Option<(bool, u32)> {
    let lanes = f.cx.lanes(f.type_of(value)).filter(|_| f.cx.int_bits(f.type_of(value)) != Some(1))?;
    if value.as_constant().is_some_and(|all| f.cx.member(all, 0).is_some()) || f.view().as_splat(value).is_some() {
        return Some((false, 0));
    }
    let (op, operands) = f.definition(value)?;
    let own = match op {
        Op::InsertElement => return (0..lanes).all(|lane| inserted(f, value, lane).is_some()).then_some((true, 0)),
        Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => 0,
        Op::Binary(BinOp::Add) if operands[1].is_constant() => 0,
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::And | BinOp::Or | BinOp::Xor) => 1,
        Op::Binary(op) if (op.is_shift() || op == BinOp::Mul) && operands[1].is_constant() => 1,
        _ => return None,
    };
    operands.iter().try_fold((false, own), |(is_built, count), &operand| {
        let inner = survey(f, operand, depth.checked_sub(1)?)?;
        Some((is_built || inner.0, count + inner.1))
    })
}

/// Whether its lanes are quicker to compute from scalars than to take out of it.
pub(crate) fn comes_from_scalars(f: &Editor, vector: Value) -> bool {
    survey(f, vector, MAX_DEPTH).is_some_and(|(is_built, operations)| is_built && operations <= MAX_OPERATIONS)
}

fn compute_lane(f: &mut Editor, value: Value, lane: u32, before: Inst) -> Value {
    let constant = value.as_constant().and_then(|all| f.cx.member(all, lane.into())).map(Value::from);
    if let Some(known) = constant.or_else(|| f.view().as_splat(value)).or_else(|| inserted(f, value, lane)) {
        return known;
    }
    let inst = value.as_inst().expect("it was surveyed");
    let operands = Vec::from_iter(f.operands(inst).to_vec().into_iter().map(|own| compute_lane(f, own, lane, before)));
    let (scalar, ty) = (f.body.create_like(None, inst, &operands), f.cx.scalar_type(f.type_of(inst)));
    f.body.set_type(scalar, ty);
    f.body.place(scalar, Position::Before(before));
    scalar.into()
}

pub(crate) fn keep_lanes_apart(f: &mut Editor, first_new: usize) {
    let is_new_pick =
        |&inst: &Inst| lanewright_ir::Entity::index(inst) >= first_new && f.op(inst) == Op::ExtractElement;
    for pick in f.all_insts().filter(is_new_pick).collect::<Vec<_>>() {
        let &[vector, lane] = f.operands(pick) else { continue };
        let lane = f.cx.as_int(lane).filter(|&lane| Some(lane) < f.cx.lanes(f.type_of(vector)).map(u128::from));
        if let Some(lane) = lane.filter(|_| f.is_placed(pick) && comes_from_scalars(f, vector)) {
            let scalar = compute_lane(f, vector, lane as u32, pick);
            f.replace_with_operands(pick, scalar);
        }
    }
}
