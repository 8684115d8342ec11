//! A call that fills a temporary, which is then only copied elsewhere, fills that other place itself.

use super::forward::place_is_made_by;
use super::paths::reached;
use super::{REACH, Transfer, between, earlier, is_lifetime_marker};
use lanewright_analysis::{Aliases, View};
use lanewright_ir::{AttrKind, Inst, Intrinsic, ModRef, Name, Op, Position, Value};
use lanewright_transform::Editor;

const MAX_CAPTURES: usize = 16;

/// Whether only pointers that are derived from `object` can reach it until `point`.
fn is_private_until(f: &Editor, object: Value, point: Inst) -> bool {
    let mut captures = Vec::new();
    let has_too_many = |capture| {
        captures.push(capture);
        captures.len() > MAX_CAPTURES
    };
    f.view().is_local_object(object)
        && !f.view().find_capture(object, has_too_many)
        && reached(f, &captures, &[point], None).is_empty()
}

fn may_be_given(f: View, inst: Inst, object: Value) -> bool {
    let is_unresolved = |source: Value| matches!(f.definition(source), Some((Op::Gep(_) | Op::Cast(_), _)));
    let pointers = f.operands(inst).iter().filter(|&&operand| f.cx.address_space(f.type_of(operand)).is_some());
    pointers.map(|&pointer| f.underlying_objects(pointer)).any(|sources| {
        sources.is_none_or(|sources| sources.iter().any(|&source| source == object || is_unresolved(source)))
    })
}

/// Whether nothing touches memory from `copy` to the end of the temporary, so that a pointer kept to it goes unused.
fn ends_unseen(f: &Editor, copy: &Transfer) -> bool {
    let mut later = std::iter::successors(f.next_inst(copy.write), |&inst| f.next_inst(inst)).take(REACH);
    let is_end = |inst: Inst| {
        f.op(inst) == Op::Ret
            || (f.op(inst).intrinsic() == Some(Intrinsic::LifetimeEnd) && f.operand(inst, 0) == copy.source)
    };
    later.find(|&inst| is_end(inst) || f.view().memory_effect(inst) != ModRef::NONE).is_some_and(is_end)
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

/// The copy is of the whole of its source, an `alloca`.
pub(super) fn fill_in_place(f: &mut Editor, aliases: &mut Aliases, copy: &Transfer) -> Option<()> {
    let (view, &Transfer { source: temporary, destination, size, .. }) = (f.view(), copy);
    let Op::Alloca { align, .. } = f.op(temporary.as_inst()?) else { return None };
    let others: Vec<_> =
        f.uses(temporary).filter(|at| at.user != copy.read && !is_lifetime_marker(f, at.user)).take(2).collect();
    let &[at] = &others[..] else { return None };
    let (call, target) = (at.user, view.place(destination, Some(size)));
    (matches!(f.op(call), Op::Call(_)) && f.block_of(call) == f.block_of(copy.write)).then_some(())?;
    between(f, call, copy.read)?;
    let mut passed = between(f, call, copy.write)?;
    // What makes the destination ready, its address or the start of its life, moves above the call.
    let is_ready = |value: &Value| value.as_inst().is_none_or(|inst| inst != call && !passed.contains(&inst));
    let prepares = |&inst: &Inst| match f.op(inst) {
        Op::Gep(_) => destination == inst.into() && f.operands(inst).iter().all(is_ready),
        Op::Intrinsic(Intrinsic::LifetimeStart, _) => f.operand(inst, 0) == target.object && is_ready(&target.object),
        _ => false,
    };
    let moved: Vec<Inst> = passed.iter().copied().filter(prepares).collect();
    (is_ready(&destination) || moved.contains(&destination.as_inst()?)).then_some(())?;
    passed.retain(|inst| !moved.contains(inst) && *inst != copy.read);
    // A temporary that lives round a loop could carry one call's result to the next.
    let whole = view.place(temporary, None);
    let is_fresh = earlier(f, call).any(|inst| place_is_made_by(f, inst, &whole));
    let is_private = is_private_until(f, target.object, copy.write);
    let is_left_alone = if view.call_captures(call, at.index) {
        is_private && ends_unseen(f, copy) && passed.iter().all(|&inst| view.memory_effect(inst) == ModRef::NONE)
    } else {
        !passed.iter().any(|&inst| place_is_made_by(f, inst, &whole))
    };
    passed.push(call);
    // The destination is now written earlier, which nothing may see.
    let mut is_blind = |inst: Inst| {
        (is_private && !may_be_given(view, inst, target.object))
            || aliases.effect_on(view, inst, &target) == ModRef::NONE
    };
    let is_unseen = passed.iter().all(|&inst| is_blind(inst)) && may_write_early(view, target.object, &passed);
    let is_aligned = view.known_align(destination).max(copy.destination_align) >= align;
    let fits = f.type_of(destination) == f.type_of(temporary)
        && target.object != temporary
        && (is_aligned || view.is_alloca(destination))
        && view.is_dereferenceable(destination, size, lanewright_ir::Align::ONE);
    (is_fresh && is_left_alone && is_unseen && fits).then_some(())?;
    if let Some(alloca) = destination.as_inst().filter(|_| !is_aligned)
        && let Op::Alloca { ty, inalloca, swifterror, .. } = f.op(alloca)
    {
        f.body.set_op(alloca, Op::Alloca { ty, align, inalloca, swifterror });
    }
    moved.into_iter().for_each(|inst| f.body.place(inst, Position::Before(call)));
    f.body.set_operand(call, at.index, destination);
    f.body.retain_metadata(call, |kind, _| !matches!(kind, Name::TBAA | Name::NOALIAS | Name::ALIAS_SCOPE));
    copy.erase(f);
    Some(())
}
