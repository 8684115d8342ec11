//! Part of `test-adjacent`: two gathers whose indices differ by one, but for a clamp or a wrap at the edge of a table,
//! first test that no active lane is there. They are then one record, which `transpose-gathers` loads lane by lane.
//!
//! ```text
//! lerp(t, texels[row + x], texels[row + min(x + 1, width - 1)])
//! ```

use crate::access::LaneAccess;
use lanewright_analysis::{Extension, Footprint, Recurrences, View};
use lanewright_ir::{BinOp, Flags, Inst, IntPred, Intrinsic, Op, Position, Type, Value};
use lanewright_transform::Editor;

const MAX_DEPTH: u32 = 8;
/// How many instructions may stand between the two.
const MAX_DISTANCE: usize = 48;
const MAX_PAIRS: usize = 32;
/// In a shorter table some lane is usually at the edge.
const MIN_LENGTH: i64 = 63;

struct Pair {
    /// The one at the lower address first, and likewise the indices.
    gathers: [Inst; 2],
    indices: [Value; 2],
    extension: Extension,
}

/// The index that a clamp or a wrap leaves alone, away from the edges.
fn inside_edge(f: View, index: Value) -> Option<Value> {
    use Intrinsic::*;
    let is_limit = |limit: Value| match f.cx.as_i64(limit) {
        Some(limit) => !(1..MIN_LENGTH).contains(&limit),
        None => f.as_splat(limit).is_some(),
    };
    match f.definition(index)? {
        (Op::Binary(BinOp::And | BinOp::SRem | BinOp::URem), &[inner, limit]) => is_limit(limit).then_some(inner),
        (Op::Intrinsic(SMin | SMax | UMin | UMax, _), &[left, right]) | (Op::Select, &[_, left, right]) => {
            [(left, right), (right, left)].into_iter().find(|sides| is_limit(sides.1)).map(|sides| sides.0)
        }
        _ => None,
    }
}

fn without_edges(f: View, index: Value) -> Value {
    std::iter::successors(Some(index), |&index| inside_edge(f, index)).take(MAX_DEPTH as usize).last().unwrap_or(index)
}

/// Only a guess, as it is tested.
fn is_usually_next(f: View, low: Value, high: Value, depth: u32) -> bool {
    let [low, high] = [low, high].map(|index| without_edges(f, index));
    let goes_on = |low: Value, high: Value| depth > 0 && is_usually_next(f, low, high, depth - 1);
    match (f.definition(low), f.definition(high)) {
        (_, Some((Op::Binary(BinOp::Add), &[own, one]))) if f.cx.as_int(one) == Some(1) => without_edges(f, own) == low,
        (Some((Op::Binary(BinOp::Add), lows)), Some((Op::Binary(BinOp::Add), highs))) => {
            let shared = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find(|&(a, b)| lows[a] == highs[b]);
            shared.is_some_and(|(a, b)| goes_on(lows[1 - a], highs[1 - b]))
        }
        (Some((Op::Cast(cast), &[low])), Some((Op::Cast(other), &[high]))) => cast == other && goes_on(low, high),
        _ => false,
    }
}

fn pair(f: View, low: &Footprint, high: &Footprint) -> Option<Pair> {
    let is_alike = (low.base, low.mask, low.size, &low.offsets) == (high.base, high.mask, high.size, &high.offsets);
    let distance = (is_alike && low.origin.bits == high.origin.bits).then(|| high.origin.clone().minus(&low.origin))?;
    let index = |sign: i64| {
        let term = distance.terms().iter().find(|term| term.coefficient == i128::from(sign * low.size))?;
        term.lone_value().filter(|&(index, _)| f.cx.is_vector(f.type_of(index)) && distance.terms().len() == 2)
    };
    let ((first, extension), (second, other)) = (index(-1)?, index(1)?);
    let is_next = extension == other
        && f.type_of(first) == f.type_of(second)
        && f.cx.int_bits(f.type_of(first)).is_some()
        && is_usually_next(f, first, second, MAX_DEPTH);
    is_next.then_some(Pair { gathers: [low.inst, high.inst], indices: [first, second], extension })
}

/// Of a gather that is no better off as one load.
fn scattered(f: &Editor, inst: Inst) -> Option<Footprint> {
    let (access, footprint) = LaneAccess::with_footprint(f, inst)?;
    let is_scattered = || Recurrences::over_lanes(f.view()).usual_lane_step(&footprint.origin).is_none();
    (!access.is_store && crate::rows::fits_a_row(&access) && is_scattered()).then_some(footprint)
}

/// Finds a later partner that the gather can wait for, and moves it there.
fn join_partner(f: &mut Editor, gather: Inst, taken: &[Pair]) -> Option<Pair> {
    let is_free = |inst: &Inst| {
        f.op(*inst).intrinsic() == Some(Intrinsic::Gather) && taken.iter().all(|pair| !pair.gathers.contains(inst))
    };
    let can_pass = |inst: &Inst| !f.view().memory_effect(*inst).writes() && !f.operands(*inst).contains(&gather.into());
    let later = std::iter::successors(f.next_inst(gather), |&inst| f.next_inst(inst));
    let mut candidates = later.take(MAX_DISTANCE).take_while(can_pass).filter(is_free).peekable();
    let own = (is_free(&gather) && candidates.peek().is_some()).then(|| scattered(f, gather))??;
    let (partner, found) = candidates.find_map(|inst| {
        let other = scattered(f, inst)?;
        Some((inst, pair(f.view(), &own, &other).or_else(|| pair(f.view(), &other, &own))?))
    })?;
    f.body.place(gather, Position::Before(partner));
    Some(found)
}

fn test_pair(f: &mut Editor, Pair { gathers, indices, extension }: Pair) {
    let [low, high] = gathers.map(|inst| LaneAccess::of(f, inst).expect("it is a gather"));
    let [first, last] = if f.next_inst(low.inst) == Some(high.inst) { gathers } else { [high.inst, low.inst] };
    let [lower, higher] = indices.map(|index| f.frozen_before(index, first));
    let mut b = f.before(first);
    let next = b.binary_int(BinOp::Add, lower, 1);
    // Indices that count up across the end of their type are not adjacent.
    let wraps = b.icmp(if extension == Extension::Signed { IntPred::Sgt } else { IntPred::Ugt }, lower, higher);
    let differs = b.icmp(IntPred::Ne, higher, next);
    let strays = b.binary(BinOp::Or, differs, wraps);
    let strays = b.logical_and(low.mask, strays);
    let is_at_edge = b.any(strays);

    let [whole, edge, join] = crate::edges::set_aside(f, last, is_at_edge);
    f.body.place(first, Position::Before(last));
    let mut b = f.at_end(whole);
    let beside = b.gep(Flags::NONE, Type::I8, low.pointers, &[b.int(Type::I32, low.size)]);
    for (access, pointers) in [(low, low.pointers), (high, beside)] {
        let copy = f.body.create_like(None, access.inst, &[pointers, access.mask, access.values]);
        f.body.place(copy, Position::End(whole));
        let ty = f.type_of(copy);
        let merged = f.at_end(join).phi(join, ty, &[]);
        f.body.replace_uses(access.inst, merged);
        f.body.add_entry(merged, whole, copy);
        f.body.add_entry(merged, edge, access.inst);
    }
    f.at_end(whole).br(join);
}

pub(crate) fn test_neighbours(f: &mut Editor) {
    let mut pairs = Vec::new();
    for gather in LaneAccess::all(f) {
        if pairs.len() < MAX_PAIRS {
            let found = join_partner(f, gather, &pairs);
            pairs.extend(found);
        }
    }
    // The later go first, as an index may be the result of an earlier pair.
    pairs.into_iter().rev().for_each(|pair| test_pair(f, pair));
}
