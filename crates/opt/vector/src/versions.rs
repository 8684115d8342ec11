//! `version-accesses`: gives a loop a second form, in which indices that might wrap are known not to.
//!
//! ```text
//! foreach (i = 0 ... n) to[i] = from[first + (uint32)i];        a gather, as the index may wrap between two lanes
//! ```
//!
//! A test before the loop shows that it wraps in no round. The gather then has lanes at constant distances, for
//! `contiguous-accesses` and `strided-accesses`. The loop as it was stays, for when the test fails.

use crate::access::LaneAccess;
use lanewright_analysis::{Factor, LoopForest, LoopId, Pointer, Ranges, Recurrences};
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

fn version(f: &mut Editor, loops: &LoopForest, id: LoopId) -> bool {
    let dominators = f.dominators();
    if size_of_blocks(f.view(), &loops[id].blocks).is_none_or(|size| size > MAX_SIZE) {
        return false;
    }
    let mut recurrences = Recurrences::in_loop(f.view(), loops, id).with_conditions();
    let (accesses, conditions) = (improvable(f, &mut recurrences, loops, id), recurrences.conditions().to_vec());
    if accesses.is_empty() || !(1..=MAX_CONDITIONS).contains(&conditions.len()) {
        return false;
    }
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), &dominators, loops), loops, id);
    let Some(counted) = counted.filter(|counted| counted.trips.is_finite() && f.close_loop(loops, id)) else {
        return false;
    };
    let last_round = counted.last_round(f);
    let test = f.test_conditions(id, counted.preheader, last_round, &conditions);
    let slow = f.version_loop(loops, id, counted.preheader, test);
    f.mark_loop_finished(slow.block(counted.latch));
    let current = Expander::at_round(f.add_round_counter(&counted, f.type_of(last_round)));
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
    true
}

pub fn version_accesses(f: &mut Editor) {
    let mut tried = FxHashSet::<Block>::default();
    for _ in 0..MAX_LOOPS {
        if !f.goal.is_speed() || f.loops().loops.is_empty() || LaneAccess::all(f).is_empty() {
            return;
        }
        let (loops, first_new) = (f.simplify_loops(), f.block_bound());
        if !loops.ids().any(|id| tried.insert(loops[id].header) && version(f, &loops, id)) {
            return;
        }
        tried.extend(f.blocks().filter(|block| block.index() >= first_new));
    }
}
