//! Operations across the lanes of a vector, by halves or through memory; and any operation lane by lane.

use crate::{Site, compare_int};
use lanewright_ir::{Align, BinOp, Builder, Call, CastOp, Flags, IntPred, Intrinsic, Op, Type, TypeKind, Value};

/// A vector with more bits than this is compressed by halves.
const SMALLEST_REGISTER_BITS: u64 = 128;

fn halves(b: &mut Builder, vector: Value, lanes: u32) -> [Value; 2] {
    [0, lanes / 2].map(|first| b.swizzle(vector, &Vec::from_iter(first..first + lanes / 2)))
}

fn reduce(b: &mut Builder, step: Op, flags: Flags, mut vector: Value, start: Option<Value>) -> Option<Value> {
    let (mut lanes, element) = (b.cx.lanes(b.type_of(vector))?, b.cx.scalar_type(b.type_of(vector)));
    let may_regroup = start.is_none() || flags.has(Flags::REASSOC);
    while may_regroup && lanes > 2 && lanes.is_multiple_of(2) {
        let halves = halves(b, vector, lanes);
        (vector, lanes) = (b.emit(step, flags, b.type_of(halves[0]), &halves), lanes / 2);
    }
    // One lane then leaves the vector, or none if the total is spread again.
    if lanes == 2 && b.cx.int_bits(element).is_some_and(|bits| (8..=32).contains(&bits)) {
        let other = b.swizzle(vector, &[1, 1]);
        (vector, lanes) = (b.emit(step, flags, b.type_of(vector), &[vector, other]), 1);
    }
    let scalars: Vec<Value> = start.into_iter().chain((0..lanes).map(|lane| b.extract_lane(vector, lane))).collect();
    scalars.into_iter().reduce(|total, lane| b.emit(step, flags, element, &[total, lane]))
}

fn permute(b: &mut Builder, values: Value, indices: Value, lanes: u32, register_bits: u64) -> Value {
    let (cx, ty) = (b.cx, b.type_of(values));
    let constant = |lane| Some(cx.as_int(cx.member(indices.as_constant()?, lane)?)? as u32 % lanes);
    if let Some(order) = (0..lanes.into()).map(constant).collect::<Option<Vec<u32>>>() {
        return b.swizzle(values, &order);
    }
    // Each register of the result draws on each of the source, which pays only while they are few beside their lanes.
    let registers = cx.size_in_bits(ty) / register_bits;
    if lanes.is_power_of_two()
        && registers > 1
        && 2 * registers * registers <= lanes.into()
        && cx.size_in_bits(cx.scalar_type(ty)) >= 32
    {
        let (sources, indices) = (halves(b, values, lanes), halves(b, indices, lanes));
        let [low, high] = indices.map(|indices| {
            let [low, high] =
                sources.map(|source| b.intrinsic(Intrinsic::Permute, b.type_of(source), &[source, indices]));
            let half = b.binary_int(BinOp::And, indices, lanes / 2);
            let is_low = compare_int(b, IntPred::Eq, half, 0);
            b.select(is_low, low, high)
        });
        return b.shuffle(low, high, &Vec::from_iter(0..lanes));
    }
    let indices = b.binary_int(BinOp::URem, indices, lanes);
    (0..lanes).fold(cx.poison(ty).into(), |result, lane| {
        let index = b.extract_lane(indices, lane);
        let value = b.extract_element(values, index);
        b.insert_lane(result, value, lane)
    })
}

/// Each piece is stored where the active lanes before it end.
fn compress(b: &mut Builder, values: Value, mask: Value, lanes: u32) -> Value {
    let (cx, ty) = (b.cx, b.type_of(values));
    let (element, slot) = (cx.scalar_type(ty), b.entry_alloca(ty, Align::ONE));
    let store_at = |b: &mut Builder, piece: Value, count: Value| {
        let pointer = b.gep(Flags::NONE, element, slot, &[count]);
        b.store(piece, pointer, Align::ONE);
    };
    let mut count = b.int(Type::I64, 0);
    if lanes.is_power_of_two() && cx.size_in_bits(ty) > SMALLEST_REGISTER_BITS {
        for (values, mask) in halves(b, values, lanes).into_iter().zip(halves(b, mask, lanes)) {
            let packed = b.intrinsic(Intrinsic::Compress, b.type_of(values), &[values, mask]);
            store_at(b, packed, count);
            let bits = b.cast(CastOp::BitCast, mask, cx.int_type(lanes / 2));
            let bits = b.resize(bits, Type::I64, false);
            count = b.intrinsic(Intrinsic::Ctpop, Type::I64, &[bits]);
        }
    } else {
        for lane in 0..lanes {
            let (value, is_on) = (b.extract_lane(values, lane), b.extract_lane(mask, lane));
            store_at(b, value, count);
            let step = b.resize(is_on, Type::I64, false);
            count = b.binary(BinOp::Add, count, step);
        }
    }
    b.load(ty, slot, Align::ONE)
}

/// The addresses as integers.
fn vector_address(b: &mut Builder, mut element: Type, operands: &[Value], ty: Type) -> Option<Value> {
    let (cx, lanes) = (b.cx, b.cx.lanes(ty)?);
    let word = |b: &Builder, value: Value| cx.with_scalar(b.type_of(value), Type::I64);
    let mut terms = vec![b.cast(CastOp::PtrToInt, operands[0], word(b, operands[0]))];
    for (position, &index) in operands[1..].iter().enumerate() {
        let (outer, field) = (element, cx.as_int(index).unwrap_or(0) as u64);
        if position > 0 {
            element = cx.member_type(outer, field)?;
        }
        if position > 0 && matches!(cx.shape(outer), TypeKind::Struct { .. }) {
            terms.push(b.int(Type::I64, cx.member_offset(outer, field)));
        } else {
            let index = b.resize(index, word(b, index), true);
            terms.push(b.binary_int(BinOp::Mul, index, cx.alloc_size(element)));
        }
    }
    terms.retain(|&term| !cx.is_zero(term));
    terms.sort_by_key(|&term| cx.is_vector(b.type_of(term)));
    let spread =
        |b: &mut Builder, value: Value| if cx.is_vector(b.type_of(value)) { value } else { b.splat(value, lanes) };
    let sum = terms.into_iter().reduce(|sum, term| {
        let sum = if cx.is_vector(b.type_of(term)) { spread(b, sum) } else { sum };
        b.binary(BinOp::Add, sum, term)
    });
    let sum = spread(b, sum.unwrap_or(b.int(Type::I64, 0)));
    Some(b.insert(Op::Cast(CastOp::IntToPtr), ty, &[sum]).into())
}

pub(crate) fn expand(b: &mut Builder, site: &Site) -> Option<Value> {
    use Intrinsic::*;
    let &Site { op, flags, ty, operands, .. } = site;
    let pure = |intrinsic| Op::Intrinsic(intrinsic, Call::PLAIN);
    match (op, op.intrinsic(), operands) {
        (Op::Gep(element), ..) => vector_address(b, element, operands, ty),
        (Op::InsertElement, _, &[vector, scalar, index]) => {
            let (lanes, index) = (b.cx.lanes(ty)?, b.resize(index, Type::I32, false));
            let (copies, wanted) = (b.splat(scalar, lanes), b.splat(index, lanes));
            let is_wanted = b.icmp(IntPred::Eq, wanted, b.cx.int_vector(Type::I32, 0..lanes.into()).into());
            Some(b.select(is_wanted, copies, vector))
        }
        (_, Some(Permute), &[values, indices]) => {
            Some(permute(b, values, indices, b.cx.lanes(ty)?, site.register_bits))
        }
        (_, Some(Compress), &[values, mask]) => Some(compress(b, values, mask, b.cx.lanes(ty)?)),
        (_, Some(ReduceFAdd), &[start, vector]) => reduce(b, Op::Binary(BinOp::FAdd), flags, vector, Some(start)),
        (_, Some(ReduceFMul), &[start, vector]) => reduce(b, Op::Binary(BinOp::FMul), flags, vector, Some(start)),
        (_, Some(ReduceFMin), &[vector]) => reduce(b, pure(MinNum), flags, vector, None),
        (_, Some(ReduceFMax), &[vector]) => reduce(b, pure(MaxNum), flags, vector, None),
        (_, Some(IsConstant), _) => Some(Value::FALSE),
        (_, Some(other), &[vector]) => reduce(b, other.reduction_step()?, Flags::NONE, vector, None),
        _ => None,
    }
}

/// A lane that has just been put in need not be taken out again.
fn lane_of(b: &mut Builder, vector: Value, lane: u32) -> Value {
    let mut rest = vector;
    while let Some(insertion) = rest.as_inst().filter(|&inst| b.body.op(inst) == Op::InsertElement) {
        match b.cx.as_int(b.body.operand(insertion, 2)) {
            Some(index) if index == lane.into() => return b.body.operand(insertion, 1),
            Some(_) => rest = b.body.operand(insertion, 0),
            None => break,
        }
    }
    b.extract_lane(vector, lane)
}

pub(crate) fn one_by_one(b: &mut Builder, site: &Site) -> Option<Value> {
    let (cx, &Site { op, flags, ty, operands, .. }) = (b.cx, site);
    let is_lanewise = match op {
        Op::Cast(cast) => cast != CastOp::BitCast,
        Op::Intrinsic(intrinsic, _) => intrinsic.is_lanewise(),
        _ => matches!(op, Op::FNeg | Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select),
    };
    let lanes = cx.lanes(ty).filter(|_| is_lanewise)?;
    // A mask is put together in wider lanes.
    let element = if cx.int_bits(ty) == Some(1) { site.mask_lane } else { cx.scalar_type(ty) };
    let result = (0..lanes).fold(cx.poison(cx.vector_type(element, lanes)).into(), |result, lane| {
        let mut of_lane =
            |&operand: &Value| if cx.is_vector(b.type_of(operand)) { lane_of(b, operand, lane) } else { operand };
        let scalars: Vec<Value> = operands.iter().map(&mut of_lane).collect();
        let value = b.emit(op, flags, cx.scalar_type(ty), &scalars);
        let value = b.cast(CastOp::SExt, value, element);
        b.insert_lane(result, value, lane)
    });
    Some(if b.type_of(result) == ty { result } else { compare_int(b, IntPred::Slt, result, 0) })
}
