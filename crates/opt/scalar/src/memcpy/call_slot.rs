//! A call that fills a temporary, which is then only copied elsewhere, fills that other place itself.

use super::forward::place_is_made_by;
use super::{Transfer, between, is_lifetime_marker, is_ready};
use lanewright_analysis::{MemorySsa, State, View};
use lanewright_ir::{AttrKind, Inst, Intrinsic, ModRef, Name, Op, Position, Use, Value};
use lanewright_transform::Editor;

const MAX_CAPTURES: usize = 16;

/// Whether only pointers that are derived from `object` can reach it until `point`.
fn is_private_until(f: &Editor, memory: &MemorySsa, object: Value, point: Inst) -> bool {
    let mut captures = Vec::new();
    let has_too_many = |capture| {
        captures.push(capture);
        captures.len() > MAX_CAPTURES
    };
    f.view().is_local_object(object)
        && !f.view().find_capture(object, has_too_many)
        && memory.order.reached(f, &captures, &[point], None).is_empty()
}

fn may_be_given(f: View, inst: Inst, object: Value) -> bool {
    let is_unresolved = |source: Value| matches!(f.definition(source), Some((Op::Gep(_) | Op::Cast(_), _)));
    let pointers = f.operands(inst).iter().filter(|&&operand| f.cx.address_space(f.type_of(operand)).is_some());
    pointers.map(|&pointer| f.underlying_objects(pointer)).any(|sources| {
        sources.is_none_or(|sources| sources.iter().any(|&source| source == object || is_unresolved(source)))
    })
}

/// Whether a pointer that is kept to the temporary goes unused: nothing touches memory from `copy` to its end, and the
/// address of the destination, which it will then equal, is never known.
fn is_kept_in_vain(f: &Editor, memory: &MemorySsa, copy: &Transfer, destination: Value) -> bool {
    let ends_unseen = match memory.later(f, copy.write).next() {
        Some(inst) => f.op(inst).intrinsic() == Some(Intrinsic::LifetimeEnd) && f.operand(inst, 0) == copy.source,
        None => f.op(f.terminator(f.block_of(copy.write))) == Op::Ret,
    };
    ends_unseen && f.view().is_alloca(destination) && !f.view().find_capture(destination, |_| true)
}

/// Whether `object` may be written although the instructions in `passed` then keep the copy from being reached.
fn may_write_early(f: View, object: Value, passed: &[Inst]) -> bool {
    let has = |kind| object.as_argument().is_some_and(|index| f.cx.has_attr(f.argument_attrs(index), kind));
    let is_writable = has(AttrKind::Writable) || has(AttrKind::StructRet);
    f.is_alloca(object)
        || has(AttrKind::ByVal)
        || passed.iter().all(|&inst| f.always_continues(inst))
        || (is_writable && (has(AttrKind::DeadOnUnwind) || !passed.iter().any(|&inst| f.may_unwind(inst))))
}

/// The call that fills the temporary, and what must move above it to make the destination ready: its address, and the
/// start of its life.
struct Slot {
    at: Use,
    moved: Vec<Inst>,
}

fn find_slot(f: &Editor, memory: &mut MemorySsa, copy: &Transfer) -> Option<Slot> {
    let (view, &Transfer { source: temporary, destination, size, .. }) = (f.view(), copy);
    let mut others = f.uses(temporary).filter(|at| at.user != copy.read && !is_lifetime_marker(f, at.user));
    let at = others.next().filter(|at| matches!(f.op(at.user), Op::Call(_)) && others.next().is_none())?;
    let (call, target, whole) = (at.user, view.place(destination, Some(size)), view.place(temporary, None));
    let mut passed = between(f, memory, call, copy.read).and(between(f, memory, call, copy.write))?;
    let is_there = |value: &Value| is_ready(f, memory, *value, call);
    let late_address = destination.as_inst().filter(|_| !is_there(&destination));
    if late_address.is_some_and(|inst| !matches!(f.op(inst), Op::Gep(_)) || !f.operands(inst).iter().all(is_there)) {
        return None;
    }
    let starts_life = |&inst: &Inst| {
        f.op(inst).intrinsic() == Some(Intrinsic::LifetimeStart)
            && f.operand(inst, 0) == target.object
            && is_there(&target.object)
    };
    let moved: Vec<Inst> = late_address.into_iter().chain(passed.iter().copied().filter(starts_life)).collect();
    passed.retain(|inst| !moved.contains(inst) && *inst != copy.read);
    // A temporary that lives round a loop could carry one call's result to the next.
    let State::After(maker) = memory.last_write(view, memory.before(call), &whole, None) else { return None };
    let is_fresh = f.is_placed(maker) && place_is_made_by(f, maker, &whole);
    let is_private = is_private_until(f, memory, target.object, copy.write);
    let is_left_alone = if view.call_captures(call, at.index) {
        is_kept_in_vain(f, memory, copy, target.object)
            && passed.iter().all(|&inst| view.memory_effect(inst) == ModRef::NONE)
    } else {
        !passed.iter().any(|&inst| place_is_made_by(f, inst, &whole))
    };
    passed.push(call);
    // The destination is now written earlier, which nothing may see.
    let mut is_blind = |inst: Inst| {
        (is_private && !may_be_given(view, inst, target.object))
            || memory.aliases.effect_on(view, inst, &target) == ModRef::NONE
    };
    let is_unseen = passed.iter().all(|&inst| is_blind(inst)) && may_write_early(view, target.object, &passed);
    let fits = f.type_of(destination) == f.type_of(temporary)
        && target.object != temporary
        && view.is_dereferenceable(destination, size, lanewright_ir::Align::ONE);
    (is_fresh && is_left_alone && is_unseen && fits).then_some(Slot { at, moved })
}

/// The copy is of the whole of its source, an `alloca`. Says whether it is gone.
pub(super) fn fill_in_place(f: &mut Editor, memory: &mut MemorySsa, copy: &Transfer) -> bool {
    let Some((Op::Alloca { align, .. }, _)) = f.definition(copy.source) else { return false };
    let Some(Slot { at: Use { user: call, index }, moved }) = find_slot(f, memory, copy) else { return false };
    if f.view().known_align(copy.destination).max(copy.destination_align) < align {
        let Some((alloca, Op::Alloca { ty, inalloca, swifterror, .. })) =
            copy.destination.as_inst().map(|inst| (inst, f.op(inst)))
        else {
            return false;
        };
        f.body.set_op(alloca, Op::Alloca { ty, align, inalloca, swifterror });
    }
    for inst in moved {
        if memory.is_access(inst) {
            let early = f.copy_inst(inst, Position::Before(call), &mut Default::default());
            memory.insert(f.view(), early, Some(call));
            f.body.erase(inst);
        } else {
            f.body.place(inst, Position::Before(call));
            memory.order.forget(inst);
        }
    }
    f.body.set_operand(call, index, copy.destination);
    memory.aliases.forget(f.view().underlying_object(copy.destination));
    f.body.retain_metadata(call, |kind, _| !matches!(kind, Name::TBAA | Name::NOALIAS | Name::ALIAS_SCOPE));
    copy.erase(f);
    true
}
