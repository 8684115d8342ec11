//! Folds of loads, stores, copies and fills that need no search through memory.

use crate::combiner::Change;
use crate::simplify::constant_contents;
use lanewright_ir::{Access, Align, CastOp, Inst, Intrinsic, Name, Op, Type, Value};
use lanewright_transform::Editor;

/// How far back a load looks for its value. `gvn` looks further.
const LOOK_BACK: usize = 8;
/// How far from its own bytes a store that it passes may be. So short a distance wraps with no width of pointer.
const MAX_DISTANCE: u64 = 1 << 12;

fn raise_alignment(f: &mut Editor, inst: Inst, access: Access, pointer: Value, op: fn(Access) -> Op) -> Option<Change> {
    let natural =
        f.cx.abi_align(f.type_of(if pointer == f.operand(inst, 0) { inst.into() } else { f.operand(inst, 0) }));
    let align = Some(natural).filter(|&natural| access.align < natural)?.min(f.view().known_align(pointer));
    (align > access.align).then(|| {
        f.body.set_op(inst, op(Access { align, ..access }));
        Change::Edited
    })
}

/// The value that the memory at `pointer` is known to hold just before `inst`, and the access that shows it.
fn recent_value(f: &Editor, inst: Inst, pointer: Value, ty: Type) -> Option<(Value, Inst)> {
    let distance_to = |address: Value| {
        let [(base, start), (other, offset)] = [pointer, address].map(|pointer| f.view().strip_offsets(pointer));
        offset.checked_sub(start).filter(|distance| other == base && distance.unsigned_abs() < MAX_DISTANCE)
    };
    let size = |ty: Type| f.cx.fixed_size(ty).and_then(|size| i64::try_from(size).ok());
    for earlier in std::iter::successors(f.previous_inst(inst), |&inst| f.previous_inst(inst)).take(LOOK_BACK) {
        let value = match (f.op(earlier), f.operands(earlier)) {
            (Op::Load(access), &[address]) if address == pointer && access.is_plain() => earlier.into(),
            (Op::Store(access), &[value, address]) if address == pointer && access.is_plain() => value,
            (Op::Store(access), &[value, address]) if access.is_plain() => match distance_to(address)? {
                0 => value,
                distance if distance >= size(ty)? || distance <= -size(f.type_of(value))? => continue,
                _ => return None,
            },
            _ if f.view().memory_effect(earlier).writes() => return None,
            _ => continue,
        };
        return (f.type_of(value) == ty).then_some((value, earlier));
    }
    None
}

pub(crate) fn load(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Load(access), pointer, ty) = (f.op(inst), f.operand(inst, 0), f.type_of(inst)) else { return None };
    if !access.is_plain() {
        return None;
    }
    if let Some((value, earlier)) = recent_value(f, inst, pointer, ty) {
        if value == earlier.into() {
            f.merge_promises(earlier, inst);
        }
        return Some(value.into());
    }
    if let Some((Op::Select, &[condition, first, second])) = f.definition(pointer)
        && let Some(size) = f.cx.fixed_size(ty).filter(|_| f.has_one_use(pointer) && !f.view().is_sanitized())
        && [first, second].iter().all(|&arm| f.view().is_dereferenceable(arm, size, access.align))
    {
        let mut b = f.before(inst);
        let values = [first, second].map(|arm| b.load(ty, arm, access.align));
        return Some(b.select(condition, values[0], values[1]).into());
    }
    raise_alignment(f, inst, access, pointer, Op::Load)
}

pub(crate) fn store(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Store(access), &[value, pointer]) = (f.op(inst), f.operands(inst)) else { return None };
    if !access.is_plain() {
        return None;
    }
    if f.cx.is_undef_or_poison(value)
        || recent_value(f, inst, pointer, f.type_of(value)).is_some_and(|found| found.0 == value)
    {
        return Some(Change::Erase);
    }
    if let Some((Op::Cast(CastOp::BitCast), &[source])) = f.definition(value)
        && f.cx.size_in_bits(f.cx.scalar_type(f.type_of(source))) >= 8
        && f.cx.is_sized(f.type_of(source))
        && *f.cx.type_kind(f.type_of(source)) != lanewright_ir::TypeKind::X86Amx
    {
        f.body.set_operand(inst, 0, source);
        return Some(Change::Edited);
    }
    raise_alignment(f, inst, access, pointer, Op::Store)
}

/// An `alloca` that is only written, or only a copy of a constant, goes.
pub(crate) fn unread_alloca(f: &mut Editor, alloca: Inst) -> Option<Change> {
    use Intrinsic::*;
    let (mut pointers, mut writers, mut markers, mut is_read) = (vec![alloca], Vec::new(), Vec::new(), false);
    while let Some(pointer) = pointers.pop() {
        for at in f.uses(pointer) {
            match (f.op(at.user), at.index) {
                _ if f.view().is_volatile(at.user) => return None,
                (Op::Gep(_), 0) => pointers.push(at.user),
                (Op::Intrinsic(LifetimeStart | LifetimeEnd, _), _) => markers.push(at.user),
                (Op::Store(_) | Op::Intrinsic(MaskedStore | Scatter, _), 1)
                | (Op::Intrinsic(Memcpy | Memmove | Memset, _), 0) => {
                    writers.push(at.user);
                }
                (Op::Load(_) | Op::Intrinsic(MaskedLoad | Gather, _), 0) | (Op::Intrinsic(Memcpy, _), 1) => {
                    is_read = true
                }
                _ => return None,
            }
            if is_read && writers.len() > 1 {
                return None;
            }
        }
    }
    let replacement = if is_read { copied_constant(f, alloca, *writers.first()?)? } else { f.poison_like(alloca) };
    for inst in writers.into_iter().chain(markers) {
        f.body.erase(inst);
    }
    Some(replacement.into())
}

/// The constant global that `copy` fills the whole of `alloca` from, if it can take its place.
fn copied_constant(f: &Editor, alloca: Inst, copy: Inst) -> Option<Value> {
    let (view, Op::Alloca { align, .. }) = (f.view(), f.op(alloca)) else { return None };
    let &[destination, source, ..] = view.as_intrinsic(copy.into(), Intrinsic::Memcpy)? else { return None };
    constant_contents(view, source)?;
    let fits = view.is_dereferenceable(source, view.object_size(alloca.into())?, align);
    (destination == alloca.into() && fits && f.type_of(source) == f.type_of(alloca)).then_some(source)
}

/// A copy or a fill of nothing goes, and a small one becomes a load and a store.
pub(crate) fn transfer(f: &mut Editor, inst: Inst) -> Option<Change> {
    let kind = f
        .op(inst)
        .intrinsic()
        .filter(|kind| matches!(kind, Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))?;
    let &[destination, source, length, Value::FALSE] = f.operands(inst) else { return None };
    if f.cx.is_zero(length) || destination == source || f.cx.is_undef_or_poison(source) {
        return Some(Change::Erase);
    }
    if let (Op::Intrinsic(Intrinsic::Memmove, call), true) =
        (f.op(inst), f.view().is_constant_object(f.view().underlying_object(source)))
    {
        f.body.set_op(inst, Op::Intrinsic(Intrinsic::Memcpy, call));
        return Some(Change::Edited);
    }
    let size = f.cx.as_int(length).filter(|&size| size <= 8 && size.is_power_of_two())?;
    let (ty, aligns): (Type, [Align; 2]) =
        (f.cx.int_type(8 * size as u32), [0, 1].map(|index| f.argument_align(inst, index)));
    let value = match kind {
        Intrinsic::Memset => f.cx.int(ty, (f.cx.as_int(source)? * 0x0101_0101_0101_0101) as i128).into(),
        _ => f.before(inst).load(ty, source, aligns[1]),
    };
    let store = f.before(inst).store(value, destination, aligns[0]);
    for access in value.as_inst().into_iter().chain([store]) {
        f.body.set_attachments(access, f.attachments(inst));
        f.body.retain_metadata(access, |kind, _| matches!(kind, Name::TBAA | Name::ALIAS_SCOPE | Name::NOALIAS));
    }
    Some(Change::Erase)
}
