//! Makes a copy read from where its source was itself copied or filled from.

use super::{between, earlier, is_lifetime_marker};
use lanewright_analysis::{Alias, Aliases, Place};
use lanewright_ir::{Flags, Inst, Intrinsic, Op, Use, Value};
use lanewright_transform::Editor;

/// Whether `inst` brings the place's object into being, with nothing in it.
pub(super) fn place_is_made_by(f: &Editor, inst: Inst, place: &Place) -> bool {
    match f.op(inst) {
        Op::Alloca { .. } => place.object == inst.into(),
        Op::Intrinsic(Intrinsic::LifetimeStart, _) => place.object == f.operand(inst, 0),
        _ => false,
    }
}

/// Whether an `alloca` is used only as this operand of copies and fills.
fn is_only_operand(f: &Editor, object: Value, index: usize) -> bool {
    let is_transfer = |at: Use| {
        let kind = f.op(at.user).intrinsic();
        matches!(kind, Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
            && at.index == index
            && !f.view().is_volatile(at.user)
    };
    f.view().is_alloca(object) && f.uses(object).all(|at| is_transfer(at) || is_lifetime_marker(f, at.user))
}

/// How far into `outer` the place lies, if all of it does.
fn offset_within(f: &Editor, aliases: &mut Aliases, place: &Place, outer: &Place) -> Option<i64> {
    let Alias::At(offset @ 0..) = aliases.alias(f.view(), place, outer) else { return None };
    (offset as u64 + place.size? <= outer.size?).then_some(offset)
}

/// Does the work of `copy` anew, if there is any, without reading its source.
fn bypass(f: &mut Editor, aliases: &mut Aliases, copy: Inst, source: &Place, target: &Place) -> Option<()> {
    let (view, &[destination, _, length, _]) = (f.view(), f.operands(copy)) else { return None };
    if is_only_operand(f, source.object, 1) {
        return Some(());
    }
    let writer = earlier(f, copy)
        .find(|&inst| place_is_made_by(f, inst, source) || aliases.effect_on(view, inst, source).writes())?;
    if place_is_made_by(f, writer, source) {
        return Some(());
    }
    let written = view.written_place(writer).filter(|_| !view.is_volatile(writer))?;
    let offset = offset_within(f, aliases, source, &written)?;
    let (kind, origin, align) =
        (f.op(writer).intrinsic()?, f.operands(writer).get(1).copied()?, f.argument_align(copy, 0));
    let passed = between(f, writer, copy)?;
    let is_intact =
        |aliases: &mut Aliases, place| !passed.iter().any(|&inst| aliases.effect_on(view, inst, place).writes());
    if kind == Intrinsic::Memset {
        if offset_within(f, aliases, target, &written).is_none() || !is_intact(aliases, target) {
            f.before(copy).memset((destination, align), origin, length);
        }
        return Some(());
    }
    let original = view.read_place(writer).filter(|_| kind == Intrinsic::Memcpy)?;
    is_intact(aliases, &original).then_some(())?;
    if target.address.distance_from(&original.address) != Some(offset) {
        (aliases.alias(view, &original, target) == Alias::No || view.is_constant_object(original.object))
            .then_some(())?;
        let origin_align = f.argument_align(writer, 1).at_offset(offset as u64);
        let mut b = f.before(copy);
        let from = b.offset(Flags::INBOUNDS, origin, offset);
        b.memcpy((destination, align), (from, origin_align), length);
    }
    Some(())
}

pub(super) fn shorten_chain(
    f: &mut Editor,
    aliases: &mut Aliases,
    copy: Inst,
    source: &Place,
    target: &Place,
) -> Option<()> {
    bypass(f, aliases, copy, source, target)?;
    f.body.erase(copy);
    // The link in the middle may now be read by nothing.
    if is_only_operand(f, source.object, 0) {
        f.users(source.object).collect::<Vec<_>>().into_iter().for_each(|user| f.body.erase(user));
    }
    Some(())
}
