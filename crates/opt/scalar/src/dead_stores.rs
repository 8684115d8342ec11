//! `dse`: removes writes that nothing reads before they are overwritten or their memory ends, and stores of what the memory
//! holds already.

use lanewright_analysis::{Alias, DominatorTree, Event, MemorySsa, Place, State, Verdict, View};
use lanewright_ir::{Inst, Intrinsic, ModRef, Op, Value};
use lanewright_transform::Editor;

fn overwrites(f: View, memory: &mut MemorySsa, inst: Inst, place: &Place) -> bool {
    let (aliases, Some(later)) = memory.aliases_and_remembered(inst) else { return false };
    if !later.is_exact || later.object != place.object {
        return false;
    }
    let is_whole = later.address.terms.is_empty() && later.address.offset == 0 && later.address.base == place.object;
    let covers =
        |offset: i64| offset >= 0 && place.size.zip(later.size).is_some_and(|(own, size)| offset as u64 + own <= size);
    (is_whole && later.size.is_some() && later.size == f.object_size(place.object))
        || matches!(aliases.alias(f, place, later), Alias::At(offset) if covers(offset))
}

fn frees(f: View, inst: Inst, place: &Place) -> bool {
    matches!(f.op(inst), Op::Call(_))
        && f.call_arguments(inst).contains(&place.object)
        && !f.is_sanitized()
        && f.freed_pointer(inst).is_some_and(|freed| freed.0 == place.object)
}

/// `is_local` says that nobody sees the place once the function is left, in whatever way.
fn is_never_read(
    f: View,
    dominators: &DominatorTree,
    memory: &mut MemorySsa,
    write: Inst,
    mut place: Place,
    is_local: bool,
) -> bool {
    memory.holds_after(f, write, |memory, event| match event {
        Event::End if is_local => Verdict::Settled,
        Event::End => Verdict::Fails,
        Event::BackEdge(header) => {
            // A loop may never end, and in its next round the values that it makes are others.
            let is_fixed = |value: Value| {
                value
                    .as_inst()
                    .is_none_or(|inst| f.block_of(inst) != header && dominators.dominates(f.block_of(inst), header))
            };
            place = place.clone().across_rounds(f.cx);
            let stays = is_fixed(place.address.base) && place.address.terms.iter().all(|term| is_fixed(term.value));
            if stays && is_local && memory.aliases.is_private(f, place.object) { Verdict::GoOn } else { Verdict::Fails }
        }
        Event::Access(inst) if frees(f, inst, &place) => Verdict::Settled,
        Event::Access(inst) => {
            let is_plain_write = memory.remembered(inst).is_some() && f.memory_effect(inst) == ModRef::WRITE;
            if (!is_plain_write && memory.aliases.effect_on(f, inst, &place).reads())
                || (!is_local && !f.always_continues(inst))
            {
                Verdict::Fails
            } else if overwrites(f, memory, inst, &place) {
                Verdict::Settled
            } else {
                Verdict::GoOn
            }
        }
    })
}

/// Whether a store writes what was loaded from its place, or what was last stored there.
fn changes_nothing(f: View, memory: &mut MemorySsa, store: Inst, place: &Place) -> bool {
    let (Op::Store(_), &[value, pointer]) = (f.op(store), f.operands(store)) else { return false };
    let is_plain = |inst: Inst| matches!(f.op(inst), Op::Load(access) | Op::Store(access) if access.is_plain());
    if let Some((Op::Load(_), &[source])) = f.definition(value)
        && let Some(load) = value.as_inst().filter(|&load| source == pointer && is_plain(load))
    {
        return !memory.is_written_between(f, load, store, place);
    }
    let State::After(previous) = memory.before(store) else { return false };
    f.is_placed(previous)
        && is_plain(previous)
        && f.operands(previous) == [value, pointer]
        && f.attachments(previous) == f.attachments(store)
}

pub fn remove_dead_stores(f: &mut Editor) {
    let (dominators, mut memory, mut writes) = (f.dominators(), f.memory_ssa(), Vec::new());
    let view = f.view();
    for inst in dominators.order().iter().flat_map(|&block| view.body.insts_reversed(block)) {
        let Some(place) = memory.is_access(inst).then(|| view.written_place(inst)).flatten() else { continue };
        memory.remember(inst, place);
        let is_removable = match f.op(inst) {
            Op::Store(access) => access.is_plain(),
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => false,
            _ => !view.is_volatile(inst),
        };
        writes.extend(is_removable.then_some(inst));
    }
    // After a `longjmp` the function goes on, with its variables.
    let locals_end = !writes.is_empty() && !view.calls_returns_twice();
    let mut orphans = Vec::new();
    for write in writes {
        let (view, place) = (f.view(), memory.remembered(write).expect("a write has a place").clone());
        let is_local = locals_end && view.is_alloca(place.object);
        if changes_nothing(view, &mut memory, write, &place)
            || is_never_read(view, &dominators, &mut memory, write, place, is_local)
        {
            orphans.extend_from_slice(f.operands(write));
            f.body.erase(write);
        }
    }
    orphans.into_iter().for_each(|operand| f.erase_if_dead(operand));
}
