//! Folds of addresses: their canonical form, their comparisons and their differences.

use crate::combiner::Change;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, CastOp, Flags, GlobalKind, Inst, IntPred, Op, Type, UnnamedAddress, Value};
use lanewright_transform::Editor;

/// Whether the address lies strictly inside an object that no other can share a byte with.
fn is_inside_own_object(f: View, base: Value, offset: i64) -> bool {
    let is_distinct = match f.cx.as_global(base).map(|id| &f.globals[id]) {
        Some(global) if global.unnamed_address == UnnamedAddress::Global || global.linkage.is_interposable() => false,
        Some(global) if matches!(global.kind, GlobalKind::Function(_)) => return offset == 0,
        _ => true,
    };
    is_distinct && f.object_size(base).is_some_and(|size| (offset as u64) < size)
}

pub(crate) fn known_comparison(f: View, pred: IntPred, left: Value, right: Value) -> Option<bool> {
    if left == right {
        return Some(pred.outcomes() & 1 != 0);
    }
    let number = |pointer: Value| f.constant_address(pointer.as_constant()?);
    if let Some((a, b)) = number(right).and_then(|b| Some((number(left)?, b))) {
        return Some(pred.holds(a.into(), b.into(), f.cx.size_in_bits(f.type_of(left)) as u32));
    }
    if !pred.is_equality() {
        return None;
    }
    let differ = pred == IntPred::Ne;
    if f.cx.is_zero(right) || f.cx.is_zero(left) {
        return (f.is_nonzero(left) || f.is_nonzero(right)).then_some(differ);
    }
    let (a, b) = (f.address(left), f.address(right));
    if let Some(distance) = a.distance_from(&b) {
        return Some((distance != 0) == differ);
    }
    // Two `alloca`s whose lifetimes do not overlap may share their place.
    let may_share =
        f.is_alloca(a.base) && f.is_alloca(b.base) && [a.base, b.base].iter().all(|&base| has_lifetime(f, base));
    let is_inside = |address: &lanewright_analysis::Address| {
        address.terms.is_empty() && is_inside_own_object(f, address.base, address.offset)
    };
    (a.base != b.base && is_inside(&a) && is_inside(&b) && !may_share).then_some(differ)
}

fn has_lifetime(f: View, alloca: Value) -> bool {
    f.users(alloca).any(|user| f.op(user).intrinsic() == Some(lanewright_ir::Intrinsic::LifetimeStart))
}

/// Whether an integer type is just as wide as offsets from, and the bits of, a pointer type that may be cast.
fn is_address_sized(f: &Editor, integer: Type, pointer: Type) -> bool {
    let (layout, Some(space)) = (f.cx.layout(), f.cx.address_space(pointer)) else { return false };
    let bits = f.cx.int_bits(integer);
    !layout.is_non_integral(space) && bits == Some(layout.pointer_bits(space)) && bits == Some(layout.index_bits(space))
}

pub(crate) fn cast(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (middle, ty) = (f.operand(inst, 0), f.type_of(inst));
    let (Op::Cast(inner), &[source]) = f.definition(middle)? else { return None };
    let is_round_trip = match (f.op(inst), inner) {
        (Op::Cast(CastOp::PtrToInt), CastOp::IntToPtr) => is_address_sized(f, ty, f.type_of(middle)),
        (Op::Cast(CastOp::IntToPtr), CastOp::PtrToInt) => is_address_sized(f, f.type_of(middle), ty),
        _ => false,
    };
    (is_round_trip && f.type_of(source) == ty).then_some(source.into())
}

/// A constant offset becomes a step over bytes, and two of those become one.
pub(crate) fn gep(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Gep(element), &[base, ref indices @ ..]) = (f.op(inst), f.operands(inst)) else { return None };
    let (cx, ty, flags) = (f.cx, f.type_of(inst), f.flags(inst));
    if cx.is_vector(ty) {
        return None;
    }
    let index_type = cx.index_type(ty);
    let Some(offset) = cx.gep_offset(element, indices.iter().copied()) else {
        if let &[first, index] = indices
            && cx.is_zero(first)
            && let lanewright_ir::TypeKind::Array { element, .. } = *cx.type_kind(element)
        {
            return Some(f.before(inst).gep(flags, element, base, &[index]).into());
        }
        let position = 1 + indices.iter().position(|&index| !index.is_constant() && f.type_of(index) != index_type)?;
        let index = f.operand(inst, position);
        let resized = f.before(inst).resize(index, index_type, true);
        f.body.set_operand(inst, position, resized);
        return Some(Change::Edited);
    };
    if let Some(inner) = base.as_inst()
        && let (Op::Gep(Type::I8), &[root, first]) = (f.op(inner), f.operands(inner))
        && let Some(total) = cx.as_i64(first).and_then(|first| first.checked_add(offset))
    {
        let shared = flags & f.flags(inner);
        let shared = if shared.has(Flags::INBOUNDS) { shared } else { shared.without(Flags::NUSW) };
        return Some(f.before(inst).offset(shared, root, total).into());
    }
    let is_canonical = element == Type::I8 && indices.len() == 1 && f.type_of(indices[0]) == index_type;
    (!is_canonical).then(|| f.before(inst).offset(flags, base, offset).into())
}

/// A pointer as `base + index * stride`, if it is one step from `base`, with that step's flags.
fn step_from(f: &Editor, pointer: Value, base: Value) -> Option<(Value, u64, Flags)> {
    let inst = pointer.as_inst()?;
    let (Op::Gep(element), &[from, index]) = (f.op(inst), f.operands(inst)) else { return None };
    let is_plain =
        from == base && f.type_of(index) == f.cx.index_type(f.type_of(base)) && f.cx.is_pointer(f.type_of(base));
    Some((index, f.cx.alloc_size(element), f.flags(inst)))
        .filter(|_| is_plain && f.cx.fixed_size(element).is_some_and(|size| size > 0))
}

pub(crate) fn compare(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::ICmp(pred), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let (op, operands) = f.definition(left)?;
    if let Op::Cast(cast @ (CastOp::PtrToInt | CastOp::IntToPtr)) = op {
        let (source, outer) = (operands[0], f.type_of(left));
        let inner = f.type_of(source);
        let other = match f.definition(right) {
            Some((same, &[other])) if same == op && f.type_of(other) == inner => other,
            _ => f.cx.is_zero(right).then(|| f.cx.zero(inner).into())?,
        };
        let is_exact = if cast == CastOp::PtrToInt {
            is_address_sized(f, outer, inner)
        } else {
            is_address_sized(f, inner, outer)
        };
        return is_exact.then(|| f.before(inst).icmp(pred, source, other).into());
    }
    let base = *operands.first().filter(|_| matches!(op, Op::Gep(_)) && !pred.is_signed())?;
    let null_is_invalid =
        f.type_of(base) == Type::PTR && !f.view().has_attr(lanewright_ir::AttrKind::NullPointerIsValid);
    if f.cx.is_zero(right) && pred.is_equality() && null_is_invalid && f.type_of(left) == Type::PTR {
        return f.flags(left.as_inst()?).has(Flags::INBOUNDS).then(|| f.before(inst).icmp(pred, base, right).into());
    }
    let (index, stride, flags) = step_from(f, left, base)?;
    let (other, other_stride, other_flags) =
        if right == base { (f.cx.zero(f.type_of(index)).into(), stride, flags) } else { step_from(f, right, base)? };
    (stride == other_stride && (flags & other_flags).has(Flags::INBOUNDS))
        .then(|| f.before(inst).icmp(pred.signed(), index, other).into())
}

/// `ptrtoint a - ptrtoint b`, where one address is a step from the other.
pub(crate) fn difference(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (left, right) = f.view().as_binary(inst.into(), BinOp::Sub)?;
    let ty = f.type_of(inst);
    let pointer = |value: Value| match f.definition(value)? {
        (Op::Cast(CastOp::PtrToInt), &[pointer]) if is_address_sized(f, ty, f.type_of(pointer)) => Some(pointer),
        _ => None,
    };
    let (a, b) = (pointer(left)?, pointer(right)?);
    if let Some(distance) = f.view().address(a).distance_from(&f.view().address(b)) {
        return Some(f.cx.int(ty, distance).into());
    }
    let (index, stride, flags) = step_from(f, a, b)?;
    let stride = f.cx.int(ty, stride).into();
    Some(f.before(inst).binary_with(BinOp::Mul, Flags::NSW.when(flags.has(Flags::INBOUNDS)), index, stride).into())
}
