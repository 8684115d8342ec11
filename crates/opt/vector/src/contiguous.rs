//! `contiguous-accesses`: a gather or a scatter whose lanes are adjacent, forwards or backwards, becomes one access of a
//! vector; a gather from one address becomes a load of a scalar.

use crate::access::{LaneAccess, uniform_pointer};
use crate::addresses::Scratch;
use crate::masks::has_lane_on;
use crate::partial_accesses::shorten_masked_accesses;
use lanewright_analysis::{DominatorTree, Footprint};
use lanewright_transform::Editor;

/// The bytes from each lane to the next, if they are a constant.
pub(crate) fn lane_stride(f: &Editor, footprint: &Footprint) -> Option<i64> {
    let mut steps = footprint.offsets.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
    let stride = steps.next().filter(|_| footprint.has_uniform_origin(f.view()))?;
    steps.all(|step| step == stride).then_some(stride)
}

fn load_once(
    f: &mut Editor,
    dominators: &DominatorTree,
    access: &LaneAccess,
    footprint: &Footprint,
    scratch: &mut Scratch,
) {
    let LaneAccess { inst, mask, align, element, lanes, .. } = *access;
    let is_on = has_lane_on(f.view(), dominators, mask, f.block_of(inst));
    let mut b = f.before(inst);
    let mut pointer = uniform_pointer(&mut b, footprint, footprint.offsets[0]);
    if !is_on {
        let (any, harmless) = (b.any(mask), scratch.slot(&mut b, false, access.size as u64));
        pointer = b.select(any, pointer, harmless);
    }
    let scalar = b.load(element, pointer, align);
    let loaded = b.splat(scalar, lanes);
    access.finish(f, Some(loaded));
}

fn access_whole(f: &mut Editor, access: &LaneAccess, footprint: &Footprint, is_forward: bool) {
    let LaneAccess { inst, mask, align, size, lanes, .. } = *access;
    let order: Vec<u32> = (0..lanes).map(|lane| if is_forward { lane } else { lanes - 1 - lane }).collect();
    let (align, poison) = (align.at_offset(size as u64), f.poison_like(access.values));
    let mut b = f.before(inst);
    let (pointer, mask) =
        (uniform_pointer(&mut b, footprint, footprint.offsets[order[0] as usize]), b.swizzle(mask, &order));
    let loaded = if access.is_store {
        let values = b.swizzle(access.values, &order);
        b.masked_store(values, pointer, align, mask);
        None
    } else {
        let loaded = b.masked_load(pointer, align, mask, poison);
        Some(b.swizzle(loaded, &order))
    };
    access.finish(f, loaded);
}

pub fn find_contiguous_accesses(f: &mut Editor) {
    let mut scratch = Scratch::default();
    for inst in LaneAccess::all(f) {
        let dominators = f.dominators();
        let is_live = f.is_placed(inst) && dominators.is_reachable(f.block_of(inst));
        let Some((access, footprint)) = is_live.then(|| LaneAccess::with_footprint(f, inst)).flatten() else {
            continue;
        };
        match lane_stride(f, &footprint) {
            Some(0) if !access.is_store => load_once(f, &dominators, &access, &footprint, &mut scratch),
            Some(stride) if stride.unsigned_abs() == access.size as u64 => {
                access_whole(f, &access, &footprint, stride > 0)
            }
            _ => {}
        }
    }
    scratch.finish(f);
    shorten_masked_accesses(f);
}
