//! `blend-stack-stores`: a masked store to a varying variable on the stack becomes a load, a blend and a plain store.
//!
//! A masked store is slow on many CPUs, and no later load can take its value. The inactive lanes of a varying variable
//! belong to the same gang, so nobody sees them written back.

use crate::masks::has_lane_on;
use lanewright_analysis::DominatorTree;
use lanewright_ir::{Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;

const MAX_STEPS_TO_LOAD: usize = 32;

fn can_blend(f: &Editor, dominators: &DominatorTree, store: Inst, pointer: Value, mask: Value) -> bool {
    let (view, address, size) = (f.view(), f.view().address(pointer), f.cx.store_size(f.type_of(f.operand(store, 0))));
    // With a lane on, the address is in the variable; and as the variable is made of whole vectors, all lanes are.
    let is_whole_vector =
        || address.terms.iter().map(|term| term.scale).chain([address.offset]).all(|bytes| bytes % size as i64 == 0);
    let is_loaded_above = || {
        let above = std::iter::successors(f.previous_inst(store), |&inst| f.previous_inst(inst));
        let is_whole = |inst: Inst| f.cx.store_size(f.type_of(inst)) == size;
        above
            .take(MAX_STEPS_TO_LOAD)
            .any(|inst| matches!(f.op(inst), Op::Load(_)) && f.operand(inst, 0) == pointer && is_whole(inst))
    };
    view.varying_stack_bytes(address.base).is_some_and(|room| {
        (address.terms.is_empty() && address.offset >= 0 && address.offset as u64 + size <= room)
            || is_loaded_above()
            || (is_whole_vector() && has_lane_on(view, dominators, mask, f.block_of(store)))
    })
}

pub fn blend_stack_stores(f: &mut Editor) {
    // With mask registers a masked store is as quick as a plain one. A generic target's mask of bits promises none.
    if f.gang().is_none_or(|gang| gang.mask_bits == 1 && f.cpu().has_mask_registers()) {
        return;
    }
    let dominators = f.dominators();
    for store in f.inst_list() {
        if let (Some(Intrinsic::MaskedStore), &[value, pointer, mask]) = (f.op(store).intrinsic(), f.operands(store))
            && dominators.is_reachable(f.block_of(store))
            && can_blend(f, &dominators, store, pointer, mask)
        {
            let (ty, align) = (f.type_of(value), f.argument_align(store, 1));
            let mut b = f.before(store);
            let old = b.load(ty, pointer, align);
            let blended = b.select(mask, value, old);
            b.store(blended, pointer, align);
            f.body.erase(store);
        }
    }
}
