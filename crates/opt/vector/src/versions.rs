//! `version-accesses`: gives a loop a second form, in which indices that might wrap are known not to.
//!
//! ```text
//! foreach (i = 0 ... n) to[i] = from[first + (uint32)i];        a gather, as the index may wrap between two lanes
//! ```
//!
//! A test before the loop shows that it wraps in no round. The gather then has lanes at constant distances, for
//! `contiguous-accesses` and `strided-accesses`. The loop as it was stays, for when the test fails. In a regular nest
//! one test before the outer loop serves both, so that `interleave-gangs` finds a plain nest.

use crate::access::LaneAccess;
use lanewright_analysis::{Condition, Extension, Factor, LoopForest, LoopId, Pointer, Ranges, Recurrences, Sum};
use lanewright_ir::{Block, Entity, Flags, Type};
use lanewright_transform::{CountedLoop, Editor, Expander, size_of_blocks};
use rustc_hash::FxHashSet;

const MAX_SIZE: usize = 600;
const MAX_CONDITIONS: usize = 16;
/// A function's loops are analysed again after each change, so only this many are changed.
const MAX_LOOPS: usize = 16;
/// Lanes that lie further apart than this many elements gain nothing.
const MAX_LANE_STRIDE: u128 = 16;

/// The accesses of the loop itself whose lanes are near each other, on conditions only.
fn improvable(f: &Editor, recurrences: &mut Recurrences, loops: &LoopForest, id: LoopId) -> Vec<(LaneAccess, Pointer)> {
    let own = loops.insts(f, id).filter(|&inst| loops.loop_of(f.block_of(inst)) == Some(id));
    let irregular =
        own.filter_map(|inst| LaneAccess::with_footprint(f, inst)).filter(|pair| !pair.1.has_uniform_origin(f.view()));
    let with_pointer = |(access, _): (LaneAccess, _)| {
        recurrences.attempt(|recurrences| {
            let pointer =
                recurrences.pointer(access.pointers).filter(|pointer| recurrences.stride(pointer).is_some())?;
            let lane_stride = pointer.offset.step(Factor::Lane).as_number()?;
            let is_scalar = |factor| !matches!(factor, Factor::Value(value, _) if f.cx.is_vector(f.type_of(value)));
            let is_near = lane_stride.unsigned_abs() <= MAX_LANE_STRIDE * access.size as u128;
            (is_near && pointer.offset.factors().all(is_scalar)).then_some((access, pointer))
        })
    };
    irregular.filter_map(with_pointer).collect()
}

/// The one loop in `outer`, of one block, if a test before `outer` serves it as well as one of its own: it runs alike in each round,
/// and none of its accesses is ever masked or skipped.
fn regular_child(f: &Editor, ranges: &Ranges, loops: &LoopForest, outer: &CountedLoop) -> Option<CountedLoop> {
    let (id, child) = (outer.trips.id, loops[outer.trips.id].children[0]);
    let is_fixed = |factor| matches!(factor, Factor::Value(value, _) if loops.is_invariant(f, id, value));
    let goes_one_way = |&block: &Block| {
        let branch = f.terminator(block);
        f.successors(block).len() == 1
            || [outer.latch, loops[child].header].contains(&block)
            || loops.is_invariant(f, id, f.operand(branch, 0))
    };
    let mut accesses = loops.insts(f, child).filter_map(|inst| LaneAccess::with_footprint(f, inst));
    let is_alike = outer.trips.is_complete
        && loops[id].blocks.iter().all(goes_one_way)
        && accesses.all(|(access, _)| f.cx.is_all_ones(access.mask));
    let inner = is_alike.then(|| CountedLoop::new(f, ranges, loops, child))??;
    (inner.trips.is_exact() && inner.trips.tests.iter().all(|test| test.rests_on(is_fixed))).then_some(inner)
}

fn rewrite(f: &mut Editor, accesses: Vec<(LaneAccess, Pointer)>, current: Expander) {
    for (access, Pointer { base, offset, .. }) in accesses {
        let (stride, mut b) = (offset.coefficient_of(&[Factor::Lane]) as i64, f.before(access.inst));
        let offsets = b.cx.int_vector(
            b.cx.int_type(offset.bits),
            (0..access.lanes).map(|lane| i64::from(lane) * stride + offset.constant as i64),
        );
        let first = current.pointer(&mut b, base, &offset.without(Factor::Lane).plus_number(-offset.constant));
        let pointers = b.gep(Flags::NONE, Type::I8, first, &[offsets.into()]);
        access.set_pointers(f, pointers);
    }
}

/// With `is_nest`, only together with the loop in it.
fn version(f: &mut Editor, loops: &LoopForest, id: LoopId, is_nest: bool) -> Option<()> {
    let dominators = f.dominators();
    size_of_blocks(f.view(), &loops[id].blocks).filter(|&size| size <= MAX_SIZE)?;
    let mut recurrences = Recurrences::in_loop(f.view(), loops, id).with_conditions();
    let (accesses, mut inner_accesses) = (improvable(f, &mut recurrences, loops, id), Vec::new());
    if is_nest {
        let child = loops[id].children[0];
        recurrences = recurrences.admitting(child);
        inner_accesses = improvable(f, &mut recurrences, loops, child);
    }
    if (if is_nest { &inner_accesses } else { &accesses }).is_empty() || recurrences.conditions().is_empty() {
        return None;
    }
    let ranges = Ranges::new(f.view(), &dominators, loops);
    let mut counted = CountedLoop::new(f, &ranges, loops, id)?;
    let ending = counted.assume_finite()?;
    let inner = if is_nest { Some(regular_child(f, &ranges, loops, &counted)?) } else { None };
    let mut conditions = Condition::joined(&[recurrences.conditions(), &ending].concat());
    if conditions.len() > MAX_CONDITIONS || !f.close_loop(loops, id) {
        return None;
    }
    let last_round = counted.last_round(f);
    let mut inner = inner.map(|inner| (inner, f.type_of(last_round)));
    if let Some((inner, ty)) = &mut inner {
        let own_preheader = std::mem::replace(&mut inner.preheader, counted.preheader);
        let (round, last) = (Factor::round(inner.trips.id), inner.last_round(f));
        (inner.preheader, *ty) = (own_preheader, f.type_of(last));
        conditions = conditions.iter().flat_map(|condition| condition.at_ends(round, last)).collect();
    }
    let test = f.test_conditions(id, counted.preheader, last_round, &conditions);
    let slow = f.version_loop(loops, id, counted.preheader, test);
    f.mark_loop_finished(slow.block(counted.latch));
    let round = f.add_round_counter(&counted, f.type_of(last_round));
    rewrite(f, accesses, Expander::at_round(round));
    if let Some((inner, ty)) = inner {
        f.mark_loop_finished(slow.block(inner.latch));
        for (_, Pointer { offset, .. }) in &mut inner_accesses {
            let counter = Sum::factor(Factor::Value(round, Extension::Unsigned), offset.bits);
            *offset = offset.substituted(Factor::round(id), &counter).expect("one factor takes the place of another");
        }
        let current = Expander::at_round(f.add_round_counter(&inner, ty));
        rewrite(f, inner_accesses, current);
    }
    Some(())
}

pub fn version_accesses(f: &mut Editor) {
    let mut tried = FxHashSet::<Block>::default();
    for _ in 0..MAX_LOOPS {
        if !f.goal.is_speed() || f.loops().loops.is_empty() || LaneAccess::all(f).is_empty() {
            return;
        }
        let (loops, first_new) = (f.simplify_loops(), f.block_bound());
        let mut try_loop = |id: LoopId| {
            let is_only_child = |&parent: &LoopId| loops[parent].children.len() == 1 && loops[id].blocks.len() == 1;
            let is_new = tried.insert(loops[id].header);
            let parent = loops[id].parent.filter(is_only_child).filter(|_| is_new);
            match parent.filter(|&parent| version(f, &loops, parent, true).is_some()) {
                Some(parent) => {
                    tried.insert(loops[parent].header);
                    true
                }
                None => is_new && version(f, &loops, id, false).is_some(),
            }
        };
        if !loops.ids().any(&mut try_loop) {
            return;
        }
        tried.extend(f.blocks().filter(|block| block.index() >= first_new));
    }
}
