//! Folds of loads, stores, copies and fills that need no search through memory.

use crate::combiner::Change;
use crate::selects::without_null;
use lanewright_ir::{Access, Align, CastOp, FloatKind, Inst, Intrinsic, Name, Op, Type, TypeKind, Value};
use lanewright_transform::Editor;

/// How far back a load looks for its value. `gvn` looks further.
const LOOK_BACK: usize = 8;
/// The same for the arms of a `select` of addresses, which may be this deep.
const LOOK_BACK_FOR_ARMS: usize = 40;
const MAX_SELECTS: u32 = 4;
/// How far from its own bytes a store that it passes may be. So short a distance wraps with no width of pointer.
const MAX_DISTANCE: u64 = 1 << 12;
/// The longest copy or fill, in bytes, that becomes a load and a store.
const MAX_SCALAR_COPY: u128 = 8;
/// Metadata of an access that holds whatever type is read.
const OF_THE_ADDRESS: [Name; 5] =
    [Name::TBAA, Name::ALIAS_SCOPE, Name::NOALIAS, Name::INVARIANT_LOAD, Name::NONTEMPORAL];

fn raise_alignment(f: &mut Editor, inst: Inst, access: Access, pointer: Value, op: fn(Access) -> Op) -> Option<Change> {
    let is_load = matches!(f.op(inst), Op::Load(_));
    let natural = f.cx.abi_align(f.type_of(if is_load { inst.into() } else { f.operand(inst, 0) }));
    let align = Some(natural).filter(|&natural| access.align < natural)?.min(f.view().known_align(pointer));
    (align > access.align).then(|| {
        f.body.set_op(inst, op(Access { align, ..access }));
        Change::Edited
    })
}

/// The value that the memory at `pointer` is known to hold just before `inst`, and the access that shows it.
fn recent_value(f: &Editor, inst: Inst, pointer: Value, ty: Type) -> Option<(Value, Inst)> {
    value_within(f, inst, pointer, ty, LOOK_BACK)
}

fn value_within(f: &Editor, inst: Inst, pointer: Value, ty: Type, reach: usize) -> Option<(Value, Inst)> {
    let own = std::cell::LazyCell::new(|| f.view().strip_offsets(pointer));
    let distance_to = |address: Value| {
        let ((base, start), (other, offset)) = (*own, f.view().strip_offsets(address));
        offset.checked_sub(start).filter(|distance| other == base && distance.unsigned_abs() < MAX_DISTANCE)
    };
    let size = |ty: Type| f.cx.fixed_size(ty).and_then(|size| i64::try_from(size).ok());
    for earlier in std::iter::successors(f.previous_inst(inst), |&inst| f.previous_inst(inst)).take(reach) {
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

/// What a load reads, in terms of the accesses before it.
enum Known {
    Value(Value, Inst),
    Choice(Value, Box<[Known; 2]>),
}

impl Known {
    /// `std::min` gives the address of one of the values that it has just compared.
    fn of_choice(f: &Editor, load: Inst, pointer: Value, depth: u32) -> Option<Known> {
        let (Op::Select, &[condition, first, second]) = f.definition(pointer).filter(|_| depth > 0)? else {
            return None;
        };
        let of_arm = |arm: Value| {
            let recent = value_within(f, load, arm, f.type_of(load), LOOK_BACK_FOR_ARMS);
            recent
                .map(|(value, access)| Known::Value(value, access))
                .or_else(|| Known::of_choice(f, load, arm, depth - 1))
        };
        Some(Known::Choice(condition, Box::new([of_arm(first)?, of_arm(second)?])))
    }

    fn build(self, f: &mut Editor, load: Inst) -> Value {
        match self {
            Known::Value(value, access) => {
                if value == access.into() {
                    f.merge_promises(access, load);
                }
                value
            }
            Known::Choice(condition, arms) => {
                let [first, second] = arms.map(|arm| arm.build(f, load));
                f.before(load).select(condition, first, second)
            }
        }
    }
}

pub(crate) fn load(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Load(access), pointer, ty) = (f.op(inst), f.operand(inst, 0), f.type_of(inst)) else { return None };
    if !access.is_plain() {
        return None;
    }
    let recent = recent_value(f, inst, pointer, ty).map(|(value, access)| Known::Value(value, access));
    if let Some(known) = recent.or_else(|| Known::of_choice(f, inst, pointer, MAX_SELECTS)) {
        return Some(known.build(f, inst).into());
    }
    if let Some(pointer) = without_null(f, pointer) {
        f.body.set_operand(inst, 0, pointer);
        return Some(Change::Edited);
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
    // Memory holds a value only if that came from there, or is stored twice.
    let may_be_there = !f.has_one_use(value) || matches!(f.definition(value), Some((Op::Load(_), _)));
    if f.cx.is_undef_or_poison(value)
        || (may_be_there && recent_value(f, inst, pointer, f.type_of(value)).is_some_and(|found| found.0 == value))
    {
        return Some(Change::Erase);
    }
    if let Some(earlier) = f.previous_inst(inst)
        && let (Op::Store(first), &[old, address]) = (f.op(earlier), f.operands(earlier))
        && address == pointer
        && first.is_plain()
        && f.type_of(old) == f.type_of(value)
    {
        return Some(Change::Remove(vec![(earlier, None)]));
    }
    if let Some(pointer) = without_null(f, pointer) {
        f.body.set_operand(inst, 1, pointer);
        return Some(Change::Edited);
    }
    if let Some((Op::Cast(CastOp::BitCast), &[source])) = f.definition(value)
        && is_plain_in_memory(f, f.type_of(source))
        && is_plain_in_memory(f, f.type_of(value))
    {
        f.body.set_operand(inst, 0, source);
        return Some(Change::Edited);
    }
    raise_alignment(f, inst, access, pointer, Op::Store)
}

/// Whether the bytes of a value in memory are those that a `bitcast` sees.
fn is_plain_in_memory(f: &Editor, ty: Type) -> bool {
    *f.cx.type_kind(ty) != TypeKind::X86Amx
        && f.cx.float_kind(ty) != Some(FloatKind::PpcFp128)
        && f.cx.size_in_bits(f.cx.scalar_type(ty)).is_multiple_of(8)
}

/// `bitcast (load p)` becomes a load of the other type.
pub(crate) fn load_as_cast(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (load, ty) = (f.operand(inst, 0).as_inst()?, f.type_of(inst));
    let Op::Load(access) = f.op(load) else { return None };
    if !access.is_plain() || !f.has_one_use(load) || ![ty, f.type_of(load)].iter().all(|&ty| is_plain_in_memory(f, ty))
    {
        return None;
    }
    let pointer = f.operand(load, 0);
    let new = f.before(load).insert(Op::Load(access), ty, &[pointer]);
    f.body.set_attachments(new, f.attachments(load));
    f.body.retain_metadata(new, |kind, _| OF_THE_ADDRESS.contains(&kind));
    Some(new.into())
}

/// The second of two fences that are alike.
pub(crate) fn repeated_fence(f: &mut Editor, inst: Inst) -> Option<Change> {
    (f.op(f.previous_inst(inst)?) == f.op(inst)).then_some(Change::Erase)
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
    let size = f.cx.as_int(length).filter(|&size| size <= MAX_SCALAR_COPY && size.is_power_of_two())?;
    let (ty, aligns): (Type, [Align; 2]) =
        (f.cx.int_type(8 * size as u32), [0, 1].map(|index| f.argument_align(inst, index)));
    let value = match kind {
        Intrinsic::Memset => f.cx.int(ty, (f.cx.as_int(source)? * 0x0101_0101_0101_0101) as i128).into(),
        _ => f.before(inst).load(ty, source, aligns[1]),
    };
    let store = f.before(inst).store(value, destination, aligns[0]);
    let aliasing = f.view().aliasing_of_part(inst, 0..size as u64);
    value.as_inst().into_iter().chain([store]).for_each(|access| f.body.set_attachments(access, aliasing));
    Some(Change::Erase)
}
