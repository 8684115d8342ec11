//! `split-permutes`: a permutation by run-time indices becomes permutations that are one instruction each.
//!
//! Each register of the result draws on each register of the source, and the upper bits of the indices choose. Without
//! AVX-512, bytes and halves move as bytes, sixteen at a time.

use crate::records::reinterpreted;
use crate::rotations;
use lanewright_cpu::{Cpu, Feature};
use lanewright_ir::{BinOp, Builder, CastOp, Flags, IntPred, Intrinsic, List, Type, Value};
use lanewright_transform::{Editor, concatenate};

/// What `pshufb` draws on.
const CHUNK_BITS: u32 = 128;
/// A piece and its blend cost about as much as this many lanes that go through memory.
const LANES_PER_PIECE: u32 = 1;

/// The most lanes of this many bits that one instruction permutes.
fn native_lanes(cpu: &Cpu, register_bits: u32, bits: u32) -> u32 {
    let has_whole_register = match bits {
        8 => cpu.has(Feature::Avx512vbmi),
        16 => cpu.has(Feature::Avx512bw),
        _ => true,
    };
    let sources = if cpu.has_mask_registers() { 2 } else { 1 };
    (if has_whole_register { sources * register_bits } else { CHUNK_BITS }) / bits
}

pub(crate) fn part(b: &mut Builder, vector: Value, first: u32, count: u32) -> Value {
    b.swizzle(vector, &Vec::from_iter(first..first + count))
}

/// `indices` are integers as wide as the values, which fill no more than one instruction's source.
pub(crate) fn permute_piece(b: &mut Builder, values: Value, indices: Value) -> Value {
    let (cx, ty) = (b.cx, b.type_of(values));
    let (lanes, bits) = (cx.lanes(ty).unwrap_or(1), cx.size_in_bits(cx.scalar_type(ty)) as u32);
    if bits == 16 && lanes * bits == CHUNK_BITS {
        let (own, bytes) = (b.binary_int(BinOp::And, indices, lanes - 1), cx.vector_type(Type::I8, 2 * lanes));
        let doubled = b.binary_int(BinOp::Mul, own, 0x0202);
        let pairs = b.binary_int(BinOp::Add, doubled, 0x0100);
        let [values, pairs] = [values, pairs].map(|halves| b.cast(CastOp::BitCast, halves, bytes));
        let moved = permute_piece(b, values, pairs);
        return b.cast(CastOp::BitCast, moved, ty);
    }
    permute_lanes(b, values, indices)
}

fn permute_lanes(b: &mut Builder, values: Value, indices: Value) -> Value {
    let ty = b.type_of(values);
    let indices = b.resize(indices, b.cx.with_scalar(ty, Type::I32), false);
    b.intrinsic(Intrinsic::Permute, ty, &[values, indices])
}

/// The lanes that `indices` name in `sources`, whose number is a power of two.
fn draw(b: &mut Builder, sources: &[Value], indices: Value) -> Value {
    let (low, high) = match sources {
        &[only] => return permute_piece(b, only, indices),
        _ => sources.split_at(sources.len() / 2),
    };
    let lanes = b.cx.lanes(b.type_of(indices)).unwrap_or(1);
    // Blends look at the sign bit.
    let bit = (lanes * low.len() as u32).ilog2();
    let signs = b.binary_int(BinOp::Shl, indices, b.cx.int_bits(b.type_of(indices)).unwrap_or(1) - 1 - bit);
    let is_high = b.icmp(IntPred::Slt, signs, b.int(b.type_of(signs), 0));
    let [low, high] = [low, high].map(|half| draw(b, half, indices));
    b.select(is_high, high, low)
}

/// One instruction permutes `each` lanes.
fn by_pieces(b: &mut Builder, values: Value, indices: Value, each: u32) -> Value {
    let (cx, ty) = (b.cx, b.type_of(values));
    let integers = cx.with_scalar(ty, cx.int_type(cx.size_in_bits(cx.scalar_type(ty)) as u32));
    let (indices, pieces) = (b.resize(indices, integers, false), cx.lanes(ty).unwrap_or(1) / each);
    let sources: Vec<Value> = (0..pieces).map(|piece| part(b, values, piece * each, each)).collect();
    let result = |piece: u32| {
        let own = part(b, indices, piece * each, each);
        draw(b, &sources, own)
    };
    let results: Vec<Value> = (0..pieces).map(result).collect();
    concatenate(b, &results)
}

fn through_memory(b: &mut Builder, values: Value, indices: Value, lanes: u32) -> Value {
    let (ty, element) = (b.type_of(values), b.cx.scalar_type(b.type_of(values)));
    let (align, indices) = (b.cx.abi_align(element), b.freeze(indices));
    let (slot, indices) = (b.entry_alloca(ty, align), b.binary_int(BinOp::And, indices, lanes - 1));
    b.store(values, slot, align);
    (0..lanes).fold(b.cx.poison(ty).into(), |result, lane| {
        let index = b.extract_lane(indices, lane);
        let pointer = b.gep(Flags::NONE, element, slot, &[index]);
        let value = b.load(element, pointer, align);
        b.insert_lane(result, value, lane)
    })
}

/// Nothing if it is best left as it is.
fn split(
    b: &mut Builder,
    cpu: &Cpu,
    register_bits: u32,
    [values, indices]: [Value; 2],
    first: Option<Value>,
) -> Option<Value> {
    let (cx, ty) = (b.cx, b.type_of(values));
    let lanes = cx.lanes(ty).filter(|lanes| lanes.is_power_of_two() && (4..=64).contains(lanes))?;
    let bits = Some(cx.size_in_bits(cx.scalar_type(ty)) as u32).filter(|bits| [8, 16, 32, 64].contains(bits))?;
    let integers = cx.with_scalar(ty, cx.int_type(bits));
    if bits < 32 && lanes * bits < CHUNK_BITS {
        let (own, padding) = (
            b.binary_int(BinOp::And, indices, lanes - 1),
            Vec::from_iter((0..CHUNK_BITS / bits).map(|lane| lane % lanes)),
        );
        let (values, own) = (reinterpreted(b, values, integers), b.resize(own, integers, false));
        // No index reaches the values' padding.
        let unused =
            Vec::from_iter((0..CHUNK_BITS / bits).map(|lane| if lane < lanes { lane } else { List::POISON_LANE }));
        let (values, own) = (b.swizzle(values, &unused), b.swizzle(own, &padding));
        let moved = match cpu.has(Feature::Avx512bw) {
            true => permute_lanes(b, values, own),
            false => permute_piece(b, values, own),
        };
        let short = part(b, moved, 0, lanes);
        return Some(reinterpreted(b, short, ty));
    }
    let each = native_lanes(cpu, register_bits, bits).min(lanes);
    let pieces = lanes / each;
    if pieces == 1 && ((bits, lanes * bits) != (16, CHUNK_BITS) || cpu.has(Feature::Avx512bw)) {
        return None;
    }
    if let Some(first) = first.filter(|_| pieces > if cpu.has_mask_registers() { 2 } else { 1 }) {
        return Some(rotations::rotate(b, values, first, register_bits.min(each * bits)));
    }
    // Two lanes are quicker to load than their bytes' indices are to compute.
    if pieces * pieces * LANES_PER_PIECE > lanes || each == 2 {
        return Some(through_memory(b, values, indices, lanes));
    }
    if bits == 64 && !cpu.has_mask_registers() {
        // No instruction picks such lanes from a whole register, so each moves as its two halves.
        let words = cx.vector_type(if cx.float_kind(ty).is_some() { Type::FLOAT } else { Type::I32 }, 2 * lanes);
        let (values, doubled) = (reinterpreted(b, values, words), b.binary_int(BinOp::Shl, indices, 1));
        let copies = b.swizzle(doubled, &Vec::from_iter((0..2 * lanes).map(|word| word / 2)));
        let halves = cx.int_vector(cx.scalar_type(b.type_of(copies)), (0..2 * i64::from(lanes)).map(|word| word % 2));
        let indices = b.binary(BinOp::Or, copies, halves.into());
        let moved = by_pieces(b, values, indices, 2 * each);
        return Some(reinterpreted(b, moved, ty));
    }
    // Floats stay floats, as the CPU has a delay between the two kinds of instruction.
    let values = if bits >= 32 && cx.float_kind(ty).is_some() { values } else { reinterpreted(b, values, integers) };
    let whole = by_pieces(b, values, indices, each);
    Some(reinterpreted(b, whole, ty))
}

pub fn split_permutes(f: &mut Editor) {
    let cpu = *f.cpu();
    let avoids_zmm = f.cx.text_attr(f.view().info().attrs.function, "min-legal-vector-width").is_some();
    let register_bits = cpu.register_bits().min(if avoids_zmm { 256 } else { u32::MAX });
    for inst in f.inst_list() {
        if let (Some(Intrinsic::Permute), &[values, indices]) = (f.op(inst).intrinsic(), f.operands(inst))
            && cpu.has(Feature::Sse41)
            && !indices.is_constant()
            && let first = rotations::distance(f.view(), indices)
            && let Some(result) = split(&mut f.before(inst), &cpu, register_bits, [values, indices], first)
        {
            f.body.replace(inst, result);
        }
    }
}
