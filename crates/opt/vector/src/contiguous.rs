//! `contiguous-accesses`: a gather or a scatter whose lanes are adjacent, forwards or backwards, becomes one access of a
//! vector; a gather from one address becomes a load of a scalar.

use crate::lane_address::{LaneAccess, LaneAddress};
use crate::masks::has_lane_on;
use lanewright_analysis::DominatorTree;
use lanewright_ir::Inst;
use lanewright_transform::Editor;

fn rewrite(f: &mut Editor, dominators: &DominatorTree, inst: Inst) -> Option<()> {
    let access = LaneAccess::of(f, inst)?;
    let address =
        LaneAddress::of(f, &access).filter(|address| address.varying.is_empty() && address.constants.len() > 1)?;
    let LaneAccess { mask, align, element, size, lanes, .. } = access;
    let stride = address.constants[1].wrapping_sub(address.constants[0]);
    address.constants.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == stride).then_some(())?;
    if stride == 0 && !access.is_store {
        let is_on = has_lane_on(f.view(), dominators, mask, f.block_of(inst));
        let mut b = f.before(inst);
        let mut pointer = address.scalar_pointer(&mut b, address.constants[0]);
        if !is_on {
            let (any, harmless) = (b.any(mask), b.entry_alloca(element, align));
            pointer = b.select(any, pointer, harmless);
        }
        let scalar = b.load(element, pointer, align);
        let loaded = b.splat(scalar, lanes);
        access.finish(f, Some(loaded));
        return Some(());
    }
    (stride.unsigned_abs() == size as u64).then_some(())?;
    let order: Vec<u32> = (0..lanes).map(|lane| if stride > 0 { lane } else { lanes - 1 - lane }).collect();
    let (align, poison) = (align.at_offset(size as u64), f.poison_like(access.values));
    let mut b = f.before(inst);
    let (pointer, mask) =
        (address.scalar_pointer(&mut b, address.constants[order[0] as usize]), b.swizzle(mask, &order));
    let loaded = if access.is_store {
        let values = b.swizzle(access.values, &order);
        b.masked_store(values, pointer, align, mask);
        None
    } else {
        let loaded = b.masked_load(pointer, align, mask, poison);
        Some(b.swizzle(loaded, &order))
    };
    access.finish(f, loaded);
    Some(())
}

pub fn find_contiguous_accesses(f: &mut Editor) {
    let accesses = LaneAccess::all(f);
    if accesses.is_empty() {
        return;
    }
    let dominators = f.dominators();
    for inst in accesses {
        if f.is_placed(inst) && dominators.is_reachable(f.block_of(inst)) {
            rewrite(f, &dominators, inst);
        }
    }
}
