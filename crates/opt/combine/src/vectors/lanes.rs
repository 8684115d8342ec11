//! Takes out of a vector expression the work on lanes that nothing looks at, and shortens chains of insertions.

use super::{POISON, constant_lane};
use crate::combiner::Change;
use lanewright_ir::{CastOp, Inst, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// How far below its user an expression is looked at.
const MAX_DEPTH: u32 = 6;
/// A set of lanes is a word.
const MAX_LANES: u32 = u64::BITS;

fn lanes_of(f: &Editor, value: Value) -> Option<u32> {
    f.cx.lanes(f.type_of(value)).filter(|&count| count <= MAX_LANES)
}

/// The lanes of an operand on which the `demanded` lanes of the result depend.
fn demanded_of_operand(f: &Editor, inst: Inst, index: usize, demanded: u64) -> Option<u64> {
    let operand = f.operand(inst, index);
    let count = lanes_of(f, operand)?;
    match f.op(inst) {
        Op::ExtractElement => Some(1 << constant_lane(f.view(), operand, f.operand(inst, 1))?),
        Op::InsertElement => Some(demanded & !(1 << constant_lane(f.view(), operand, f.operand(inst, 2))?)),
        Op::Shuffle(list) => {
            let taken = (0..MAX_LANES).zip(f.cx.list_items(list)).filter(|(lane, _)| demanded >> lane & 1 != 0);
            let own = taken.filter(|(_, from)| **from != POISON && (**from / count) as usize == index);
            Some(own.fold(0, |lanes, (_, from)| lanes | 1 << (from % count)))
        }
        // Any lane of a divisor can trap.
        Op::Binary(op) if op.is_division() => None,
        Op::Cast(CastOp::BitCast) => None,
        Op::Binary(_) | Op::Cast(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Gep(_) => Some(demanded),
        _ => None,
    }
}

/// A simpler vector with the same `demanded` lanes.
fn simpler(f: &mut Editor, vector: Value, demanded: u64, depth: u32) -> Option<Value> {
    let inst = vector.as_inst()?;
    match (f.op(inst), f.operands(inst)) {
        _ if demanded == 0 => return Some(f.poison_like(vector)),
        (Op::InsertElement, &[rest, _, index]) if demanded >> constant_lane(f.view(), rest, index)? & 1 == 0 => {
            return Some(rest);
        }
        (Op::Shuffle(list), &[first, second]) if f.type_of(first) == f.type_of(vector) => {
            let lanes = f.cx.list_items(list);
            let stay =
                |start: u32| (0..).zip(lanes).all(|(lane, &from)| demanded >> lane & 1 == 0 || from == start + lane);
            if let Some(side) = [0, lanes.len() as u32].into_iter().position(stay) {
                return Some([first, second][side]);
            }
        }
        _ => {}
    }
    if depth > 0 && f.has_one_use(inst) { with_simpler_operand(f, inst, demanded, depth - 1) } else { None }
}

fn with_simpler_operand(f: &mut Editor, inst: Inst, demanded: u64, depth: u32) -> Option<Value> {
    let (index, value) = (0..f.operands(inst).len()).find_map(|index| {
        let operand = Some(f.operand(inst, index)).filter(|operand| operand.as_inst().is_some())?;
        let lanes = demanded_of_operand(f, inst, index, demanded)?;
        let is_all = lanes.count_ones() == lanes_of(f, operand)?;
        if is_all { None } else { Some((index, simpler(f, operand, lanes, depth)?)) }
    })?;
    let (op, flags, ty) = (f.op(inst), f.flags(inst), f.type_of(inst));
    let mut operands = SmallVec::<[Value; 3]>::from(f.operands(inst));
    operands[index] = value;
    Some(f.before(inst).emit(op, flags, ty, &operands))
}

/// For an extraction or a shuffle.
pub(crate) fn prune_lanes(f: &mut Editor, inst: Inst) -> Option<Change> {
    // The SPMD passes know a value that is the same in all lanes by its form.
    if f.op(inst) != Op::ExtractElement
        && (lanes_of(f, inst.into()).is_none() || f.view().as_splat(inst.into()).is_some())
    {
        return None;
    }
    with_simpler_operand(f, inst, u64::MAX, MAX_DEPTH).map(Change::Replace)
}

/// At the end of a chain of insertions: what is overwritten goes, constants go in at once, and one value in every lane
/// is a broadcast.
pub(crate) fn shorten_insertions(f: &mut Editor, inst: Inst) -> Option<Change> {
    if f.has_one_use(inst) && f.uses(inst).all(|at| f.op(at.user) == Op::InsertElement) {
        return None;
    }
    let (cx, ty, count) = (f.cx, f.type_of(inst), lanes_of(f, inst.into())?);
    let (mut scalars, mut base, mut length) = (vec![None; count as usize], Value::from(inst), 0);
    while let Some((Op::InsertElement, &[rest, scalar, index])) = f.definition(base)
        && let Some(lane) = constant_lane(f.view(), rest, index).filter(|_| length == 0 || f.has_one_use(base))
    {
        scalars[lane as usize].get_or_insert(scalar);
        (base, length) = (rest, length + 1);
    }
    let first = scalars.iter().flatten().next().copied()?;
    if length > 2 && scalars.iter().all(|&scalar| scalar == Some(first)) {
        return Some(f.before(inst).splat(first, count).into());
    }
    let constants = scalars.iter().flatten().filter(|scalar| scalar.is_constant()).count();
    let blends = constants > 1 && !base.is_constant();
    let saved = if base.is_constant() { constants } else { constants.saturating_sub(1) };
    if scalars.iter().flatten().count() - saved >= length {
        return None;
    }
    let (mut b, lanes) =
        (f.before(inst), || (0..count).zip(&scalars).filter_map(|(lane, scalar)| Some((lane, (*scalar)?))));
    let start = if blends { cx.poison(ty).into() } else { base };
    let mut vector =
        lanes().filter(|entry| entry.1.is_constant()).fold(start, |all, (lane, one)| b.insert_lane(all, one, lane));
    if blends {
        let from = |lane: u32| lane + if scalars[lane as usize].is_some_and(Value::is_constant) { count } else { 0 };
        vector = b.shuffle(base, vector, &(0..count).map(from).collect::<Vec<_>>());
    }
    Some(
        lanes()
            .filter(|entry| !entry.1.is_constant())
            .fold(vector, |all, (lane, one)| b.insert_lane(all, one, lane))
            .into(),
    )
}
