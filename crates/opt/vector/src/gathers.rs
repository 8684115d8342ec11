//! `lower-gathers`: gives the gathers and scatters that remain the form that is quickest on the CPU.
//!
//! Addresses become one base and 32-bit indices. A small table is loaded whole and permuted. Where the CPU has no such
//! instruction, the lanes go one by one without branches: an inactive lane is pointed at a scratch slot.
//!
//! `index-gathers` stops at the indices, for C++, whose helpers choose the instructions.

use crate::access::LaneAccess;
use crate::addresses::{LaneAddresses, Scratch};
use crate::indexed::Indexed;
use crate::scalar_lanes::{comes_from_scalars, keep_lanes_apart};
use lanewright_analysis::Footprint;
use lanewright_cpu::Feature;
use lanewright_ir::{Builder, Flags, Inst, IntPred, Intrinsic, Value};
use lanewright_transform::Editor;

/// A gather from no more elements than two registers hold, all of which can be read.
fn from_small_table(f: &mut Editor, access: &LaneAccess, table: &Indexed) -> Option<Value> {
    let (view, cx, LaneAccess { lanes, size, align, element, .. }) = (f.view(), f.cx, *access);
    let can_permute = f.cpu().has(Feature::Avx2) && 32 * lanes <= f.cpu().register_bits() && lanes.is_power_of_two();
    if access.is_store || size != 4 || table.scale != 4 || !can_permute {
        return None;
    }
    let by_range = view.range(table.indices).filter(|range| range.least >= 0).map(|range| range.most as u64 + 1);
    let count = by_range.into_iter().chain(view.object_size(table.base).map(|bytes| bytes / 4)).min()?;
    if !(1..=2 * u64::from(lanes)).contains(&count) || !view.is_dereferenceable(table.base, 4 * count, align) {
        return None;
    }
    let mut b = f.before(access.inst);
    let look_up = |first: u32| {
        let (count, pointer) =
            ((count as u32 - first).min(lanes), b.offset(Flags::NONE, table.base, 4 * i64::from(first)));
        let entries = b.load(cx.vector_type(element, count), pointer, align.at_offset(4));
        let padded = b.swizzle(entries, &Vec::from_iter((0..lanes).map(|lane| lane.min(count - 1))));
        b.intrinsic(Intrinsic::Permute, b.type_of(padded), &[padded, table.indices])
    };
    let parts: Vec<Value> = (0..count as u32).step_by(lanes as usize).map(look_up).collect();
    let &[low, high] = &parts[..] else { return Some(parts[0]) };
    let is_high = b.icmp(IntPred::Sgt, table.indices, b.int(b.type_of(table.indices), lanes - 1));
    Some(b.select(is_high, high, low))
}

fn lane_by_lane(b: &mut Builder, access: &LaneAccess, mut addresses: LaneAddresses) -> Option<Value> {
    let mut loaded = Value::from(b.cx.poison(b.type_of(access.values)));
    for lane in 0..access.lanes {
        let pointer = addresses.get(b, lane);
        if access.is_store {
            let value = b.extract_lane(access.values, lane);
            b.store(value, pointer, access.align);
        } else {
            let value = b.load(access.element, pointer, access.align);
            loaded = b.insert_lane(loaded, value, lane);
        }
    }
    (!access.is_store).then_some(loaded)
}

fn has_instruction(f: &Editor, access: &LaneAccess) -> bool {
    if access.is_store { f.cpu().has_scatter(access.size as u64) } else { f.cpu().has_gather(access.size as u64) }
}

/// Whether the lanes' addresses are in scalar registers anyway, or their values are wanted there.
fn stands_among_scalars(f: &Editor, access: &LaneAccess, table: Option<&Indexed>) -> bool {
    let is_scalar_store = |user: Inst| {
        LaneAccess::of(f, user)
            .is_some_and(|store| store.is_store && store.mask == access.mask && !has_instruction(f, &store))
    };
    let is_only_stored = || f.uses(access.inst).all(|at| at.index == 0 && is_scalar_store(at.user));
    !access.is_store
        && f.cx.is_all_ones(access.mask)
        && (table.is_some_and(|table| comes_from_scalars(f, table.indices))
            || (!access.pointers.is_constant() && f.users(access.pointers).any(is_scalar_store))
            || is_only_stored())
}

fn lower(f: &mut Editor, access: LaneAccess, scratch: &mut Scratch) {
    let footprint = f.gang().and_then(|gang| Footprint::of(f.view(), access.inst, gang));
    // Scalar arithmetic gives such addresses, and then single accesses beat the instruction.
    let is_regular = footprint.as_ref().is_some_and(|footprint| {
        f.cx.is_all_ones(access.mask)
            && (footprint.has_uniform_origin(f.view()) || footprint.run_time_step(f.view()).is_some())
    });
    if !is_regular {
        let indexed = footprint.as_ref().and_then(|footprint| Indexed::of(f, &access, footprint));
        if let Some(loaded) = indexed.as_ref().and_then(|table| from_small_table(f, &access, table)) {
            return access.finish(f, Some(loaded));
        }
        if has_instruction(f, &access) && !stands_among_scalars(f, &access, indexed.as_ref()) {
            let pointers = indexed
                .map_or(access.pointers, |table| table.wrapping(f, &access).pointers(&mut f.before(access.inst)));
            return access.set_pointers(f, pointers);
        }
    }
    let addresses = LaneAddresses::new(f, &access, footprint.as_ref(), (0, access.size as u64), scratch);
    let loaded = lane_by_lane(&mut f.before(access.inst), &access, addresses);
    access.finish(f, loaded);
}

pub fn lower_gathers(f: &mut Editor) {
    let (mut scratch, first_new) = (Scratch::default(), f.inst_bound());
    crate::one_lane::access_single_lanes(f, &mut scratch);
    for inst in LaneAccess::all(f) {
        if let Some(access) = f.is_placed(inst).then(|| LaneAccess::of(f, inst)).flatten() {
            lower(f, access, &mut scratch);
        }
    }
    if f.inst_bound() > first_new {
        keep_lanes_apart(f, first_new);
    }
    scratch.finish(f);
}

pub fn index_gathers(f: &mut Editor) {
    for inst in LaneAccess::all(f) {
        if f.is_placed(inst)
            && let Some((access, footprint)) = LaneAccess::with_footprint(f, inst)
            && let Some(table) = Indexed::of(f, &access, &footprint)
        {
            let pointers = table.pointers(&mut f.before(inst));
            access.set_pointers(f, pointers);
        }
    }
}
