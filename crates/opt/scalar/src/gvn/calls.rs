//! Calls that write nothing, which give what an equal call gave if memory has not changed in between.

use lanewright_analysis::{MemorySsa, View};
use lanewright_ir::{AttrKind, Inst, MemoryEffects, ModRef, Op, Type, Value};

/// The call need not be sure to return: the equal one before it has.
pub(super) fn only_reads(f: View, inst: Inst) -> bool {
    matches!(f.op(inst), Op::Call(_) | Op::Intrinsic(..))
        && f.type_of(inst) != Type::VOID
        && !f.memory_effect(inst).writes()
        && f.may_copy(inst)
        && !f.is_inline_asm(inst)
        && !f.has_attr(AttrKind::PresplitCoroutine)
        && f.call_info(inst).is_some_and(|info| info.tail != lanewright_ir::Tail::MustTail)
}

/// For equal calls, of which `earlier` dominates `later`.
pub(super) fn reads_the_same(f: View, memory: &mut MemorySsa, earlier: Inst, later: Inst) -> bool {
    if f.memory_effect(later) == ModRef::NONE {
        return true;
    }
    if f.call_effects(later) != MemoryEffects::only(MemoryEffects::ARGUMENTS, ModRef::READ) {
        return !memory.is_anything_written_between(f, earlier, later);
    }
    let is_pointer = |argument: &&Value| f.cx.address_space(f.type_of(**argument)).is_some();
    let places = match f.read_place(later) {
        Some(place) => vec![place],
        None => f.call_arguments(later).iter().filter(is_pointer).map(|&pointer| f.place(pointer, None)).collect(),
    };
    places.iter().all(|place| !memory.is_written_between(f, earlier, later, place))
}
