//! `lower-gathers`: gives the gathers and scatters that remain the form that is quickest on the CPU.
//!
//! Addresses become one base and 32-bit indices. A small table is loaded whole and permuted. Where the CPU has no such
//! instruction, the lanes go one by one without branches: an inactive lane is pointed at a scratch slot.
//!
//! `index-gathers` stops at the indices, for C++, whose helpers choose the instructions.

use crate::access::{LaneAccess, uniform_pointer};
use crate::indexed::Indexed;
use lanewright_analysis::Footprint;
use lanewright_cpu::Feature;
use lanewright_ir::{Align, Builder, CastOp, Flags, Intrinsic, Type, Value};
use lanewright_transform::Editor;

/// A gather from no more elements than a register holds, all of which can be read.
fn from_small_table(f: &mut Editor, access: &LaneAccess, table: &Indexed) -> Option<Value> {
    let (view, cx, LaneAccess { lanes, size, align, element, .. }) = (f.view(), f.cx, *access);
    let can_permute = f.cpu().has(Feature::Avx2) && 32 * lanes <= f.cpu().register_bits();
    if access.is_store || size != 4 || table.scale != 4 || !can_permute {
        return None;
    }
    let by_range = view.range(table.indices).filter(|range| range.least >= 0).map(|range| range.most as u64 + 1);
    let count = by_range.into_iter().chain(view.object_size(table.base).map(|bytes| bytes / 4)).min()?;
    if !(1..=u64::from(lanes)).contains(&count) || !view.is_dereferenceable(table.base, 4 * count, align) {
        return None;
    }
    let mut b = f.before(access.inst);
    let entries = b.load(cx.vector_type(element, count as u32), table.base, align);
    let padded = b.swizzle(entries, &Vec::from_iter((0..lanes).map(|lane| lane.min(count as u32 - 1))));
    Some(b.intrinsic(Intrinsic::Permute, b.type_of(padded), &[padded, table.indices]))
}

fn lane_by_lane(
    b: &mut Builder,
    access: &LaneAccess,
    mut pointer: impl FnMut(&mut Builder, u32) -> Value,
) -> Option<Value> {
    let mut loaded = Value::from(b.cx.poison(b.type_of(access.values)));
    for lane in 0..access.lanes {
        let pointer = pointer(b, lane);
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

fn lower(f: &mut Editor, access: LaneAccess, scratch: &mut Option<Value>) {
    let (cx, inst, is_all_on) = (f.cx, access.inst, f.cx.is_all_ones(access.mask));
    let footprint = f.gang().and_then(|gang| Footprint::of(f.view(), inst, gang));
    if let Some(footprint) = footprint.as_ref().filter(|footprint| is_all_on && footprint.has_uniform_origin(f.view()))
    {
        let (offsets, mut b) = (&footprint.offsets, f.before(inst));
        let origin = uniform_pointer(&mut b, footprint, offsets[0]);
        let loaded = lane_by_lane(&mut b, &access, |b, lane| {
            b.offset(Flags::NONE, origin, offsets[lane as usize].wrapping_sub(offsets[0]))
        });
        return access.finish(f, loaded);
    }
    let indexed = footprint.and_then(|footprint| Indexed::of(f, &access, &footprint));
    if let Some(loaded) = indexed.as_ref().and_then(|table| from_small_table(f, &access, table)) {
        return access.finish(f, Some(loaded));
    }
    let is_native = has_instruction(f, &access);
    let can_read_first =
        |table: &Indexed| !access.is_store && f.view().is_dereferenceable(table.base, access.size as u64, access.align);
    let has_safe_index = is_all_on || indexed.as_ref().is_some_and(can_read_first);
    let mut b = f.before(inst);
    let loaded = match &indexed {
        Some(table) if has_safe_index && !is_native => {
            let indices = b.select(access.mask, table.indices, b.int(b.type_of(table.indices), 0));
            lane_by_lane(&mut b, &access, |b, lane| table.pointer_in_lane(b, indices, lane))
        }
        _ => {
            let mut pointers = indexed.map_or(access.pointers, |table| table.pointers(&mut b));
            if is_native {
                return access.set_pointers(f, pointers);
            }
            if !is_all_on {
                let slot = *scratch.get_or_insert_with(|| b.entry_alloca(Type::I128, Align::of(16)));
                let slot = b.cast(CastOp::AddrSpaceCast, slot, cx.scalar_type(b.type_of(pointers)));
                let slots = b.splat(slot, access.lanes);
                pointers = b.select(access.mask, pointers, slots);
            }
            lane_by_lane(&mut b, &access, |b, lane| b.extract_lane(pointers, lane))
        }
    };
    access.finish(f, loaded);
}

pub fn lower_gathers(f: &mut Editor) {
    let mut scratch = None;
    for inst in LaneAccess::all(f) {
        if let Some(access) = f.is_placed(inst).then(|| LaneAccess::of(f, inst)).flatten() {
            lower(f, access, &mut scratch);
        }
    }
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
