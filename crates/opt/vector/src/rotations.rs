//! Rotations by a run-time distance, of vectors that fill several registers.
//!
//! Each register of the result draws on two of the source, and on no lane of both. So it is one blend and one
//! permutation, whose indices all registers share.

use crate::permutes::{part, permute_piece};
use crate::records::reinterpreted;
use lanewright_analysis::View;
use lanewright_ir::{Align, BinOp, Builder, Flags, IntPred, Type, Value};
use lanewright_transform::concatenate;

const CACHE_LINE_BYTES: u64 = 64;

/// The first index, if each of the others is one more than the last.
pub(crate) fn distance(f: View, indices: Value) -> Option<Value> {
    let (first, steps) = f.as_splat_plus_constants(indices)?;
    f.cx.members(steps)?.into_iter().zip(0..).all(|(step, lane)| f.cx.as_int(step) == Some(lane)).then_some(first)
}

/// The registers from the one with lane `first` on, as a window on two copies in memory. A window at any other place
/// would wait for the stores to finish.
fn window(b: &mut Builder, registers: &[Value], first: Value) -> Vec<Value> {
    let (cx, ty, count) = (b.cx, b.type_of(registers[0]), registers.len());
    let (bytes, each) = (cx.alloc_size(ty), cx.lanes(ty).unwrap_or(1));
    let slot = b.entry_alloca(cx.array_type(ty, 2 * count as u64), Align::of(CACHE_LINE_BYTES));
    let at = |b: &mut Builder, base: Value, index: usize| b.offset(Flags::NONE, base, index as i64 * bytes as i64);
    for index in 0..2 * count - 1 {
        let pointer = at(b, slot, index);
        b.store(registers[index % count], pointer, Align::of(bytes));
    }
    let whole = b.binary_int(BinOp::And, first, (count as u32 - 1) * each);
    let start = b.gep(Flags::NONE, cx.scalar_type(ty), slot, &[whole]);
    let load = |index: usize| {
        let pointer = at(b, start, index);
        b.load(ty, pointer, Align::of(bytes))
    };
    (0..count).map(load).collect()
}

/// One instruction permutes `bits` bits. Lanes of 64 bits move as their halves.
pub(crate) fn rotate(b: &mut Builder, values: Value, first: Value, bits: u32) -> Value {
    let (cx, ty, first) = (b.cx, b.type_of(values), b.freeze(first));
    let own_bits = cx.size_in_bits(cx.scalar_type(ty)) as u32;
    let (lane_bits, first) = (own_bits.min(32), b.binary_int(BinOp::Shl, first, own_bits / 64));
    let (integer, each, lanes) = (cx.int_type(lane_bits), bits / lane_bits, cx.size_in_bits(ty) as u32 / lane_bits);
    let element = if own_bits >= 32 && cx.float_kind(ty).is_some() { Type::FLOAT } else { integer };
    let whole = reinterpreted(b, values, cx.vector_type(element, lanes));
    let registers = Vec::from_iter((0..lanes / each).map(|index| part(b, whole, index * each, each)));
    // Of two registers, the blends alone choose.
    let (registers, rest) = match registers.len() {
        2 => (registers, first),
        _ => (window(b, &registers, first), b.binary_int(BinOp::And, first, each - 1)),
    };
    let (rest, numbers) = (b.resize(rest, integer, false), cx.int_vector(integer, 0..each.into()).into());
    let all = b.splat(rest, each);
    let (indices, places) = (b.binary(BinOp::Add, all, numbers), b.binary(BinOp::Sub, numbers, all));
    // Blends look at the sign bit.
    let signs =
        if registers.len() == 2 { b.binary_int(BinOp::Shl, places, lane_bits - 1 - each.ilog2()) } else { places };
    let is_of_next = b.icmp(IntPred::Slt, signs, b.int(b.type_of(signs), 0));
    let result = |index: usize| {
        let mixed = b.select(is_of_next, registers[(index + 1) % registers.len()], registers[index]);
        permute_piece(b, mixed, indices)
    };
    let results: Vec<Value> = (0..registers.len()).map(result).collect();
    let rotated = concatenate(b, &results);
    reinterpreted(b, rotated, ty)
}
