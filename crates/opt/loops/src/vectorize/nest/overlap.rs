//! Whether a lane of a nest can touch what another writes, and the tests for where only the run can tell.

use super::Nest;
use lanewright_analysis::{Access, Aliases, Count, DominatorTree, Factor, LoopForest, LoopId, Ranges, Sum};
use lanewright_ir::{BinOp, Builder, IntPred, Intrinsic, Value};
use lanewright_transform::{Editor, Expander};

const MAX_TESTS: usize = 12;

/// The bytes that an access touches in the whole nest.
pub(super) struct Extent {
    first: Sum,
    size: u64,
    outer_step: Sum,
    /// The step in the inner loop, and its back edges.
    inner: Option<(Sum, Count)>,
}

fn is_round(factor: &Factor) -> bool {
    matches!(factor, Factor::Round(_))
}

/// Whether two accesses with one stride and one base meet only in the same lane.
fn keep_to_their_lanes(accesses: [&(Access, Sum); 2], is_fixed: impl Fn(Factor) -> bool, nest: &Nest) -> Option<bool> {
    let [first, second] = accesses.map(|access| &access.0.pointer);
    let stride = accesses[0].1.as_number().filter(|&stride| accesses[1].1.as_number() == Some(stride))?;
    let sizes = [i128::from(accesses[0].0.size?), i128::from(accesses[1].0.size?)];
    // The lanes of one may be in any inner round while those of the other are in another.
    let is_loose = |term: &lanewright_analysis::Product| !term.factors().iter().all(|&factor| is_fixed(factor));
    let [fixed_first, fixed_second] = [first, second].map(|pointer| pointer.offset.filtered(|term| !is_loose(term)));
    let distance = fixed_first.minus(&fixed_second);
    let loose = [first, second].into_iter().flat_map(|pointer| pointer.offset.terms()).filter(|term| is_loose(term));
    // Only multiples of a power of two are still multiples after a wrap.
    let period =
        loose.chain(distance.terms()).map(|term| term.coefficient.trailing_zeros()).fold(distance.bits, u32::min);
    let misses = |lead: i128| {
        let gap = (distance.constant + stride * lead).rem_euclid(1 << period);
        gap >= sizes[1] && gap + sizes[0] <= 1 << period
    };
    let is_one_base =
        first.base == second.base && is_fixed(Factor::Value(first.base, lanewright_analysis::Extension::Signed));
    Some(is_one_base && (1..i128::from(nest.lanes)).all(|lead| misses(lead) && misses(-lead)))
}

pub(super) fn tests(
    f: &Editor,
    ranges: &Ranges,
    dominators: &DominatorTree,
    loops: &LoopForest,
    id: LoopId,
    nest: &Nest,
) -> Option<Vec<[Extent; 2]>> {
    let round = Factor::round(id);
    let is_invariant = |factor| matches!(factor, Factor::Value(value, _) if loops.is_invariant(f, id, value));
    let is_known = |sum: &Sum| sum.factors().all(is_invariant);
    let extent = |(access, outer_step): &(Access, Sum)| {
        let (address, block) = (access.pointer.address().without(round), f.block_of(access.inst));
        let inner = loops.loop_of(block).filter(|&inner| inner != id);
        let first = inner.map_or(address.clone(), |inner| address.without(Factor::round(inner)));
        let inner = match inner.filter(|&inner| address.has(Factor::round(inner))) {
            Some(inner) => {
                let (step, count) =
                    (address.step(Factor::round(inner)), ranges.simplest_count(inner, &ranges.trips(inner).tests[0]));
                let is_guard_known = count.guard.as_ref().is_none_or(|guard| is_known(&guard.1) && is_known(&guard.2));
                // The addresses of rounds that do not make the access could wrap.
                let is_always_made = dominators.dominates(block, loops.latch(f, inner)?);
                let is_sound = [&step, &count.distance, &count.stride].into_iter().all(is_known) && is_guard_known;
                Some((is_sound && is_always_made).then_some((step, count))?)
            }
            None => None,
        };
        let is_flat = f.type_of(access.pointer.base) == lanewright_ir::Type::PTR
            && !f.cx.is_non_integral(lanewright_ir::Type::PTR);
        (is_known(&first) && is_flat).then_some(Extent {
            first,
            size: access.size?,
            outer_step: outer_step.clone(),
            inner,
        })
    };
    let (mut aliases, mut tests) = (Aliases::default(), Vec::new());
    for (index, later) in nest.accesses.iter().enumerate() {
        for earlier in nest.accesses[..=index].iter().filter(|earlier| earlier.0.is_write || later.0.is_write) {
            let is_fixed = |factor| factor == round || (!is_round(&factor) && is_invariant(factor));
            if !earlier.0.may_share_object(f.view(), &mut aliases, &later.0)
                || keep_to_their_lanes([earlier, later], is_fixed, nest) == Some(true)
            {
                continue;
            }
            let [first, second] = [earlier, later].map(|access| f.view().underlying_object(access.0.pointer.base));
            (first != second && tests.len() < MAX_TESTS).then_some(())?;
            tests.push([extent(earlier)?, extent(later)?]);
        }
    }
    Some(tests)
}

impl Extent {
    /// The first byte, and the one after the last.
    fn ends(&self, b: &mut Builder, back_edges: Value) -> [Value; 2] {
        let (expander, ty) = (Expander::default(), b.cx.int_type(self.first.bits));
        let first = expander.scalar(b, &self.first);
        let mut ends = [first, b.binary_int(BinOp::Add, first, self.size)];
        let inner = self.inner.as_ref().map(|(step, count)| (step, expander.count(b, count)));
        for (step, rounds) in inner.into_iter().chain([(&self.outer_step, back_edges)]) {
            let (bytes, rounds) = (expander.scalar(b, step), b.resize(rounds, ty, false));
            let span = b.binary(BinOp::Mul, bytes, rounds);
            let reach = match step.as_number() {
                Some(0..) => [b.int(ty, 0), span],
                Some(_) => [span, b.int(ty, 0)],
                None => [Intrinsic::SMin, Intrinsic::SMax].map(|bound| b.intrinsic(bound, ty, &[span, b.int(ty, 0)])),
            };
            ends = [0, 1].map(|end| b.binary(BinOp::Add, ends[end], reach[end]));
        }
        ends
    }
}

/// It says nothing of use, and may be poison, if one of the accesses is never made.
pub(super) fn are_apart(b: &mut Builder, extents: &[Extent; 2], back_edges: Value) -> Value {
    let [first, second] = [0, 1].map(|side| extents[side].ends(b, back_edges));
    let [is_below, is_above] =
        [(first[1], second[0]), (second[1], first[0])].map(|(end, start)| b.icmp(IntPred::Ule, end, start));
    b.binary(BinOp::Or, is_below, is_above)
}
