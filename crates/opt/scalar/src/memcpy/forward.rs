//! Makes a copy read from where its source was itself copied or filled from.

use super::is_lifetime_marker;
use lanewright_analysis::{Alias, Aliases, MemorySsa, Place, State};
use lanewright_ir::{Block, Flags, Inst, Intrinsic, Op, Position, Use, Value};
use lanewright_transform::Editor;

const MAX_BLOCKS_OUTLIVED: usize = 4;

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

/// What a copy comes to, without reading its source.
enum Bypass {
    Nothing,
    Fill(Value),
    /// From this many bytes after the source of an earlier copy, whose life may have to end later for that.
    Copy(Inst, i64, Option<Inst>),
}

/// The marker that ends the life of what `writer` has read, if nothing else writes that before `copy`, and if each run
/// of `copy` follows one of the marker.
fn end_of_life(f: &Editor, memory: &mut MemorySsa, [writer, copy]: [Inst; 2], original: &Place) -> Option<Inst> {
    let State::After(end) = memory.last_write(f.view(), memory.before(copy), original, Some(writer)) else {
        return None;
    };
    let is_end = f.is_placed(end) && f.op(end).intrinsic() == Some(Intrinsic::LifetimeEnd);
    let above = |&block: &Block| if let [only] = *f.predecessors(block) { Some(only) } else { None };
    let mut path = std::iter::successors(Some(f.block_of(copy)), above).take(MAX_BLOCKS_OUTLIVED);
    let is_alone = is_end
        && f.operand(end, 0) == original.object
        && path.any(|block| block == f.block_of(end))
        && !memory.is_written_between(f.view(), writer, end, original);
    is_alone.then_some(end)
}

fn bypass(f: &Editor, memory: &mut MemorySsa, copy: Inst, source: &Place, target: &Place) -> Option<Bypass> {
    let view = f.view();
    if is_only_operand(f, source.object, 1) {
        return Some(Bypass::Nothing);
    }
    let State::After(writer) = memory.last_write(view, memory.before(copy), source, None) else { return None };
    if !f.is_placed(writer) || view.is_volatile(writer) {
        return None;
    }
    if place_is_made_by(f, writer, source) {
        return Some(Bypass::Nothing);
    }
    let written = view.written_place(writer)?;
    let offset = offset_within(f, &mut memory.aliases, source, &written)?;
    match f.op(writer).intrinsic()? {
        Intrinsic::Memset => {
            let is_filled = offset_within(f, &mut memory.aliases, target, &written).is_some();
            let is_needless = is_filled && !memory.is_written_between(view, writer, copy, target);
            if is_needless {
                Some(Bypass::Nothing)
            } else {
                view.may_add_intrinsic(Intrinsic::Memset).then(|| Bypass::Fill(f.operand(writer, 1)))
            }
        }
        Intrinsic::Memcpy => {
            let original = view.read_place(writer)?;
            let end = match memory.is_written_between(view, writer, copy, &original) {
                true => Some(end_of_life(f, memory, [writer, copy], &original)?),
                false => None,
            };
            if end.is_none() && target.address.distance_from(&original.address) == Some(offset) {
                return Some(Bypass::Nothing);
            }
            let are_apart =
                memory.aliases.alias(view, &original, target) == Alias::No || view.is_constant_object(original.object);
            are_apart.then_some(Bypass::Copy(writer, offset, end))
        }
        _ => None,
    }
}

/// Says whether the copy is gone.
pub(super) fn shorten_chain(
    f: &mut Editor,
    memory: &mut MemorySsa,
    copy: Inst,
    source: &Place,
    target: &Place,
) -> bool {
    let Some(bypass) = bypass(f, memory, copy, source, target) else { return false };
    let (destination, length) = ((f.operand(copy, 0), f.argument_align(copy, 0)), f.operand(copy, 2));
    let new = match bypass {
        Bypass::Nothing => None,
        Bypass::Fill(byte) => Some(f.before(copy).memset(destination, byte, length)),
        Bypass::Copy(writer, offset, _) => {
            let (origin, align) = (f.operand(writer, 1), f.argument_align(writer, 1).at_offset(offset as u64));
            let mut b = f.before(copy);
            let from = b.offset(Flags::INBOUNDS, origin, offset);
            Some(b.memcpy(destination, (from, align), length))
        }
    };
    new.into_iter().for_each(|new| memory.insert(f.view(), new, Some(copy)));
    if let Bypass::Copy(.., Some(end)) = bypass {
        let later = f.copy_inst(end, Position::Before(copy), &mut Default::default());
        memory.insert(f.view(), later, Some(copy));
        f.body.erase(end);
    }
    f.body.erase(copy);
    // The link in the middle may now be read by nothing.
    if is_only_operand(f, source.object, 0) {
        f.users(source.object).collect::<Vec<_>>().into_iter().for_each(|user| f.body.erase(user));
    }
    true
}
