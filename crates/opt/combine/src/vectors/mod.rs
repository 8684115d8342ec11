//! Folds of lanes, shuffles, reductions and masked accesses.

mod lanes;
mod shuffles;

pub(crate) use lanes::{prune_lanes, shorten_insertions};
pub(crate) use shuffles::{blend_operations, sink_shuffles};

use crate::combiner::Change;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, CastOp, Constant, ConstantKind, Flags, Inst, Intrinsic, List, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const POISON: u32 = List::POISON_LANE;
/// Through how many shuffles and insertions a lane is followed.
const MAX_TRACE: usize = 128;
const MAX_SPLIT_SHIFT: u128 = 8;

/// Follows a lane back through shuffles and other lanes' insertions, to the vector that makes it.
fn trace_lane(f: View, mut vector: Value, mut lane: u32) -> (Value, u32) {
    for _ in 0..MAX_TRACE {
        match f.definition(vector) {
            Some((Op::InsertElement, &[rest, _, index]))
                if f.cx.as_int(index).is_some_and(|index| index != lane.into()) =>
            {
                vector = rest
            }
            Some((Op::Shuffle(list), sources)) => {
                let Some(count) = f.cx.lanes(f.type_of(sources[0])) else { break };
                match f.cx.list_items(list)[lane as usize] {
                    POISON => return (f.cx.poison(f.type_of(vector)).into(), lane),
                    from => (vector, lane) = (sources[(from / count) as usize], from % count),
                }
            }
            _ => break,
        }
    }
    (vector, lane)
}

fn constant_lane(f: View, vector: Value, index: Value) -> Option<u32> {
    let count = f.cx.lanes(f.type_of(vector))?;
    f.cx.as_int(index).filter(|&lane| lane < count.into()).map(|lane| lane as u32)
}

/// The scalar that is in a lane, if it exists as a value.
pub(crate) fn find_lane(f: View, vector: Value, index: Value) -> Option<Value> {
    if let Some(scalar) = f.as_splat(vector) {
        return Some(scalar);
    }
    if let Some((Op::InsertElement, &[_, scalar, at])) = f.definition(vector)
        && at == index
    {
        return Some(scalar);
    }
    if f.cx.as_int(index)? >= f.cx.lanes(f.type_of(vector))?.into() {
        return Some(f.cx.poison(f.cx.scalar_type(f.type_of(vector))).into());
    }
    let (vector, lane) = trace_lane(f, vector, constant_lane(f, vector, index)?);
    match f.definition(vector) {
        Some((Op::InsertElement, &[_, scalar, at])) if f.cx.as_int(at) == Some(lane.into()) => Some(scalar),
        _ => f.cx.member(vector.as_constant()?, lane.into()).map(Value::from),
    }
}

pub(crate) fn extract(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (view, &[vector, index]) = (f.view(), f.operands(inst)) else { return None };
    let (source, lane) = trace_lane(view, vector, constant_lane(view, vector, index)?);
    if source != vector {
        return Some(f.before(inst).extract_lane(source, lane).into());
    }
    let maker = vector.as_inst().filter(|&maker| f.has_one_use(maker))?;
    let (op, flags, ty) = (f.op(maker), f.flags(maker), f.type_of(inst));
    if let (Op::Cast(CastOp::BitCast), &[whole]) = (op, f.operands(maker))
        && !f.cx.is_vector(f.type_of(whole))
        && f.cx.int_bits(f.type_of(whole)).and(f.cx.int_bits(ty)).is_some()
        && lane == if f.cx.layout().is_big_endian() { f.cx.lanes(f.type_of(vector))? - 1 } else { 0 }
    {
        return Some(f.before(inst).cast(CastOp::Trunc, whole, ty).into());
    }
    let is_lanewise = matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Gep(_) | Op::Select)
        || matches!(op, Op::Cast(cast) if cast != CastOp::BitCast);
    let known = |&operand: &Value| {
        if f.cx.is_vector(f.type_of(operand)) { find_lane(view, operand, index) } else { Some(operand) }
    };
    let scalars: SmallVec<[_; 3]> = f.operands(maker).iter().map(|operand| (*operand, known(operand))).collect();
    if !is_lanewise || scalars.iter().filter(|scalar| scalar.1.is_none()).count() > 1 {
        return None;
    }
    let mut b = f.before(inst);
    let operands: SmallVec<[Value; 3]> =
        scalars.iter().map(|&(whole, known)| known.unwrap_or_else(|| b.extract_lane(whole, lane))).collect();
    Some(b.emit(op, flags, ty, &operands).into())
}

/// A vector whose every lane was taken from one of two others is a shuffle of them.
pub(crate) fn insert(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (view, ty) = (f.view(), f.type_of(inst));
    if f.users(inst).all(|user| f.op(user) == Op::InsertElement)
        || f.op(f.operand(inst, 1).as_inst()?) != Op::ExtractElement
    {
        return None;
    }
    let mut origins = Vec::new();
    for lane in 0..f.cx.lanes(ty)? {
        let (vector, from) = trace_lane(view, inst.into(), lane);
        origins.push(match f.definition(vector) {
            Some((Op::InsertElement, &[_, scalar, at])) => {
                // The trace may have ended at another lane's insertion, for want of budget.
                let is_own = f.cx.as_int(at) == Some(from.into());
                let (Op::ExtractElement, &[source, index]) = f.definition(scalar).filter(|_| is_own)? else {
                    return None;
                };
                (source, constant_lane(view, source, index)?)
            }
            _ => (vector, from),
        });
    }
    gather_origins(f, inst, &origins).map(Change::Replace)
}

/// The shuffle that takes each lane from its origin, if they lie in at most two vectors of one type.
fn gather_origins(f: &mut Editor, inst: Inst, origins: &[(Value, u32)]) -> Option<Value> {
    let mut sources: SmallVec<[Value; 2]> = SmallVec::new();
    let mut lanes = Vec::with_capacity(origins.len());
    for &(vector, lane) in origins {
        if f.cx.is_poison(vector) {
            lanes.push(POISON);
            continue;
        }
        if !sources.contains(&vector) {
            sources.push(vector);
        }
        if sources.len() > 2 || f.type_of(vector) != f.type_of(sources[0]) {
            return None;
        }
        lanes.push(if vector == sources[0] { lane } else { lane + f.cx.lanes(f.type_of(vector))? });
    }
    let Some(&first) = sources.first() else { return Some(f.poison_like(inst)) };
    let second = sources.get(1).copied().unwrap_or_else(|| f.poison_like(first));
    let is_unchanged = f.op(inst) == Op::Shuffle(f.cx.list(&lanes)) && f.operands(inst) == [first, second];
    let is_identity =
        f.type_of(first) == f.type_of(inst) && (0..).zip(&lanes).all(|(lane, &from)| from == lane || from == POISON);
    if is_identity { Some(first) } else { (!is_unchanged).then(|| f.before(inst).shuffle(first, second, &lanes)) }
}

pub(crate) fn shuffle(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Shuffle(list), view) = (f.op(inst), f.view()) else { return None };
    let (lanes, sources) = (f.cx.list_items(list), f.operands(inst));
    let count = f.cx.lanes(f.type_of(sources[0]))?;
    if view.as_splat(inst.into()).is_some() {
        return None;
    }
    if let Some(scalar) = view.as_splat(sources[0]).filter(|_| lanes.iter().all(|&from| from < count || from == POISON))
    {
        return Some(f.before(inst).splat(scalar, lanes.len() as u32).into());
    }
    let direct = |&from: &u32| {
        if from == POISON { (f.poison_like(inst), 0) } else { (sources[(from / count) as usize], from % count) }
    };
    let direct: Vec<(Value, u32)> = lanes.iter().map(direct).collect();
    // Two shuffles become one only where that cannot be the harder for the code generator.
    let traced: Vec<(Value, u32)> = direct.iter().map(|&(vector, lane)| trace_lane(view, vector, lane)).collect();
    let mut defined = (0..).zip(&traced).filter(|(_, origin)| !f.cx.is_poison(origin.0));
    let is_blend = defined.clone().all(|(lane, origin)| origin.1 == lane && f.type_of(origin.0) == f.type_of(inst));
    let has_one_origin = defined.next().is_none_or(|(_, first)| defined.all(|(_, origin)| origin.0 == first.0));
    let merged = if has_one_origin || is_blend { gather_origins(f, inst, &traced) } else { None };
    merged.or_else(|| gather_origins(f, inst, &direct)).or_else(|| as_insertion(f, inst, &direct)).map(Change::Replace)
}

/// A shuffle that leaves a vector as it is, but for one lane whose value exists as a scalar.
fn as_insertion(f: &mut Editor, inst: Inst, origins: &[(Value, u32)]) -> Option<Value> {
    let (kept, lane, scalar) = f.operands(inst).iter().find_map(|&kept| {
        let mut moved =
            (0..).zip(origins).filter(|&(lane, &origin)| origin != (kept, lane) && !f.cx.is_poison(origin.0));
        let (lane, &(source, from)) = moved.next().filter(|_| moved.next().is_none())?;
        let (Op::InsertElement, &[_, scalar, at]) = f.definition(source)? else { return None };
        (f.type_of(kept) == f.type_of(inst) && source != kept && f.cx.as_int(at) == Some(from.into()))
            .then_some((kept, lane, scalar))
    })?;
    Some(f.before(inst).insert_lane(kept, scalar, lane))
}

/// The cast of a `splat` is the `splat` of the cast.
pub(crate) fn bitcast(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (ty, source) = (f.type_of(inst), f.operand(inst, 0));
    let lanes =
        f.cx.lanes(ty)
            .filter(|&lanes| f.op(inst) == Op::Cast(CastOp::BitCast) && f.cx.lanes(f.type_of(source)) == Some(lanes))?;
    let (scalar, element) = (f.view().as_splat(source)?, f.cx.scalar_type(ty));
    let mut b = f.before(inst);
    let cast = b.cast(CastOp::BitCast, scalar, element);
    Some(b.splat(cast, lanes).into())
}

/// A shift or a mask of `splat(x) + C`, where the two share no bits, works on each alone. A lane's index in a row of
/// bits or of pairs then shows as uniform, or as constants.
pub(crate) fn split_lane_index(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Binary(op @ (BinOp::And | BinOp::LShr | BinOp::AShr)), &[index, by]) = (f.op(inst), f.operands(inst))
    else {
        return None;
    };
    let (view, lanes) = (f.view(), f.cx.lanes(f.type_of(inst))?);
    let (Op::Binary(BinOp::Add | BinOp::Or), &[start, steps]) = f.definition(index)? else { return None };
    let (start, number) =
        (view.as_splat(start)?, f.cx.as_int(by).filter(|&by| op == BinOp::And || by < MAX_SPLIT_SHIFT)?);
    let bits = |bits: u128, &step: &Constant| Some(bits | f.cx.as_int(step)?);
    let (step_bits, known) = (f.cx.members(steps.as_constant()?)?.iter().try_fold(0, bits)?, view.known_bits(start));
    let start_bits = u128::from(known.possible());
    let is_one_part = op != BinOp::And || start_bits & number == 0 || step_bits & number == 0;
    (known.width <= 64 && start_bits & step_bits == 0 && is_one_part).then(|| {
        let mut b = f.before(inst);
        let (first, steps) = (b.binary_int(op, start, number as i128), b.binary(op, steps, by));
        let first = b.splat(first, lanes);
        b.binary_with(BinOp::Add, Flags::NUW | Flags::NSW, first, steps).into()
    })
}

/// Masked accesses whose mask is a constant.
pub(crate) fn masked_access(f: &mut Editor, inst: Inst) -> Option<Change> {
    let cx = f.cx;
    match (f.op(inst).intrinsic()?, f.operands(inst)) {
        (Intrinsic::MaskedLoad | Intrinsic::Gather, &[_, mask, otherwise]) if cx.is_zero(mask) => {
            Some(otherwise.into())
        }
        (Intrinsic::MaskedStore | Intrinsic::Scatter, &[_, _, mask]) if cx.is_zero(mask) => Some(Change::Erase),
        (Intrinsic::MaskedLoad, &[pointer, mask, otherwise]) => {
            let (ty, align) = (f.type_of(inst), f.argument_align(inst, 0));
            let is_safe = || cx.fixed_size(ty).is_some_and(|size| f.view().is_dereferenceable(pointer, size, align));
            (cx.is_all_ones(mask) || (is_safe() && !f.view().is_sanitized())).then(|| {
                let mut b = f.before(inst);
                let whole = b.load(ty, pointer, align);
                b.select(mask, whole, otherwise).into()
            })
        }
        (Intrinsic::MaskedStore, &[value, pointer, mask]) if cx.is_all_ones(mask) => {
            let align = f.argument_align(inst, 1);
            f.before(inst).store(value, pointer, align);
            Some(Change::Erase)
        }
        _ => None,
    }
}

/// Reductions and permutations of a `splat`, and permutations by constants.
pub(crate) fn across_lanes(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (intrinsic, view) = (f.op(inst).intrinsic()?, f.view());
    let (vector, lanes) =
        f.operands(inst).first().and_then(|&vector| Some((vector, f.cx.lanes(f.type_of(vector))?)))?;
    if intrinsic.reduction_step().is_some()
        && let Some((Op::Shuffle(list), &[source, _])) = f.definition(vector)
        && f.type_of(source) == f.type_of(vector)
        && f.cx.list_items(list).iter().collect::<std::collections::BTreeSet<_>>().into_iter().copied().eq(0..lanes)
    {
        f.body.set_operand(inst, 0, source);
        return Some(Change::Edited);
    }
    match (intrinsic, view.as_splat(vector)) {
        (Intrinsic::Permute | Intrinsic::Compress, Some(_)) => Some(vector.into()),
        (Intrinsic::Compress, None) => f.cx.is_all_ones(f.operand(inst, 1)).then_some(vector.into()),
        (Intrinsic::Permute, None) => {
            let indices = f.cx.members(f.operand(inst, 1).as_constant()?)?;
            let from: Vec<u32> =
                indices.iter().map(|&index| f.cx.as_int(index).map_or(POISON, |index| index as u32 % lanes)).collect();
            Some(f.before(inst).swizzle(vector, &from).into())
        }
        (Intrinsic::ReduceAdd, Some(scalar)) => Some(f.before(inst).binary_int(BinOp::Mul, scalar, lanes).into()),
        (Intrinsic::ReduceMul | Intrinsic::ReduceXor, _) => None,
        (_, Some(scalar)) => intrinsic.reduction_step().map(|_| scalar.into()),
        _ => None,
    }
}

/// Gives the poison and undef lanes of a constant operand the value that all its other lanes have, so that rules
/// match. Where those differ, only undef lanes get one.
pub(crate) fn complete_constants(f: &mut Editor, inst: Inst) {
    let is_lanewise = match f.op(inst) {
        Op::Intrinsic(intrinsic, _) => intrinsic.is_lanewise(),
        op => matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select),
    };
    for index in (0..f.operands(inst).len()).filter(|_| is_lanewise) {
        let Some(ConstantKind::Aggregate(lanes)) = f.cx.lane_kind(f.operand(inst, index)) else { continue };
        let mut defined = lanes.iter().filter(|&&lane| !f.cx.is_undef_or_poison(lane));
        let (Some(&first), ty) = (defined.next(), f.type_of(f.operand(inst, index))) else { continue };
        let is_undef = |&lane: &Constant| *f.cx.constant_kind(lane) == ConstantKind::Undef;
        if defined.all(|&lane| lane == first) {
            f.body.set_operand(inst, index, f.cx.broadcast(ty, first));
        } else if lanes.iter().any(is_undef) {
            let lanes: Vec<Constant> = lanes.iter().map(|lane| if is_undef(lane) { first } else { *lane }).collect();
            f.body.set_operand(inst, index, f.cx.aggregate(ty, &lanes));
        }
    }
}
