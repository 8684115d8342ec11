//! Folds of addresses: their canonical form, their comparisons and their differences.

use crate::combiner::Change;
use lanewright_analysis::View;
use lanewright_ir::{
    AttrKind, BinOp, Builder, CastOp, Flags, GlobalKind, Inst, IntPred, Op, Type, UnnamedAddress, Value,
};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// How many steps back two addresses are followed to find their common base.
const MAX_STEPS: usize = 4;
/// Of how many users of an address it is asked whether they only look at its bits.
const MAX_USERS: usize = 16;

/// Whether the address lies strictly inside an object that no other can share a byte with.
fn is_inside_own_object(f: View, base: Value, offset: i64) -> bool {
    let is_distinct = match f.cx.as_global(base) {
        Some(id) if f.globals[id].unnamed_address == UnnamedAddress::Global || f.globals.is_interposable(id) => false,
        Some(id) if matches!(f.globals[id].kind, GlobalKind::Function(_)) => return offset == 0,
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

pub(crate) fn address_as_sum(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (middle, ty) = (f.operand(inst, 0), f.type_of(inst));
    if f.op(inst) == Op::Cast(CastOp::PtrToInt) && f.has_one_use(middle) && is_address_sized(f, ty, f.type_of(middle)) {
        // A step from a number is a sum.
        let base = step_of(f, middle)?.0;
        let start = match f.definition(base) {
            Some((Op::Cast(CastOp::IntToPtr), &[start])) if f.type_of(start) == ty && f.has_one_use(base) => start,
            _ if f.cx.is_zero(base) => f.cx.zero(ty).into(),
            _ => return None,
        };
        let offset = Offset::between(f, middle, base)?;
        let mut b = f.before(inst);
        let bytes = offset.build(&mut b, ty);
        return Some(b.binary(BinOp::Add, bytes, start).into());
    }
    None
}

pub(crate) fn round_trip(f: &mut Editor, inst: Inst) -> Option<Change> {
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
    if let (Type::I8, &[index]) = (element, indices)
        && index.is_constant()
        && f.type_of(index) == index_type
        && !matches!(f.definition(base), Some((Op::Gep(Type::I8), _)))
    {
        return None;
    }
    let Some(offset) = cx.gep_offset(element, indices.iter().copied()) else {
        if let &[first, index] = indices
            && cx.is_zero(first)
            && let lanewright_ir::TypeKind::Array { element, .. } = *cx.type_kind(element)
        {
            return Some(f.before(inst).gep(flags, element, base, &[index]).into());
        }
        if let &[index] = indices
            && let Some(change) = undo_scaling(f, inst, element, base, index)
        {
            return Some(change);
        }
        let indices = &f.operands(inst)[1..];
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

/// An index that was divided by the size of the element, or that is the distance to another address.
fn undo_scaling(f: &mut Editor, inst: Inst, element: Type, base: Value, index: Value) -> Option<Change> {
    let (Op::Binary(op), &[left, right]) = f.definition(index)? else { return None };
    let (ty, flags) = (f.type_of(inst), f.flags(inst));
    if !is_address_sized(f, f.type_of(index), ty) {
        return None;
    }
    let size = f.cx.fixed_size(element).map(|_| f.cx.alloc_size(element))?;
    let divisor = match op {
        BinOp::Sub if size == 1 => {
            let target = address_in(f, left).filter(|&target| f.type_of(target) == ty)?;
            let only_bits = |(count, user): (usize, Inst)| {
                count < MAX_USERS && matches!(f.op(user), Op::ICmp(_) | Op::Cast(CastOp::PtrToInt))
            };
            let has_provenance = || {
                f.view().underlying_object(target) == f.view().underlying_object(base)
                    || f.users(inst).enumerate().all(only_bits)
            };
            return (address_in(f, right)? == base && has_provenance()).then_some(target.into());
        }
        BinOp::SDiv | BinOp::UDiv => f.cx.as_i64(right)?,
        BinOp::AShr | BinOp::LShr => 1i64.checked_shl(f.cx.as_int(right)?.try_into().ok()?)?,
        _ => return None,
    };
    let is_exact = f.flags(index.as_inst()?).has(Flags::EXACT) && divisor > 0 && divisor as u64 == size;
    let kept = flags & Flags::INBOUNDS.when(matches!(op, BinOp::SDiv | BinOp::AShr));
    is_exact.then(|| f.before(inst).gep(kept, Type::I8, base, &[left]).into())
}

/// The pointer whose address `value` is.
fn address_in(f: &Editor, value: Value) -> Option<Value> {
    let (op, pointer) = match f.definition(value) {
        Some((op, operands)) => (op, *operands.first()?),
        None => match f.cx.constant_kind(value.as_constant()?) {
            lanewright_ir::ConstantKind::Expression { op, operands, .. } => (*op, operands[0].into()),
            _ => return None,
        },
    };
    (op == Op::Cast(CastOp::PtrToInt) && is_address_sized(f, f.type_of(value), f.type_of(pointer))).then_some(pointer)
}

/// The base of a scalar `getelementptr`, and the instruction.
fn step_of(f: &Editor, pointer: Value) -> Option<(Value, Inst)> {
    let inst =
        pointer.as_inst().filter(|&inst| matches!(f.op(inst), Op::Gep(_)) && f.cx.is_pointer(f.type_of(inst)))?;
    Some((f.operand(inst, 0), inst))
}

fn common_base(f: &Editor, first: Value, second: Value) -> Option<Value> {
    let bases = |pointer| std::iter::successors(Some(pointer), |&at| Some(step_of(f, at)?.0)).take(MAX_STEPS + 1);
    bases(first).find(|&base| bases(second).any(|other| other == base))
}

/// The bytes from a base to an address: a constant, and indices with their strides.
struct Offset {
    constant: i64,
    terms: SmallVec<[(Value, i64); 2]>,
    /// Those that all steps have.
    flags: Flags,
    /// Whether an index serves a step that has other users too, so that its scaling would be done twice.
    is_shared: bool,
}

impl Offset {
    fn between(f: &Editor, mut pointer: Value, base: Value) -> Option<Offset> {
        let flags = Flags::INBOUNDS | Flags::NUW;
        let (mut offset, mut stays) = (Offset { constant: 0, terms: SmallVec::new(), flags, is_shared: false }, false);
        while pointer != base {
            let (next, step) = step_of(f, pointer)?;
            let (Op::Gep(element), known) = (f.op(step), offset.terms.len()) else { return None };
            let add = |index: Option<Value>, stride: i64| match index.map_or(Ok(1), |i| f.cx.as_i64(i).ok_or(i)) {
                Ok(count) => offset.constant = offset.constant.wrapping_add(count.wrapping_mul(stride)),
                Err(index) => offset.terms.push((index, stride)),
            };
            if !f.view().gep_steps(element, &f.operands(step)[1..], add) {
                return None;
            }
            stays |= !f.has_one_use(step);
            offset.is_shared |= stays && offset.terms.len() > known;
            (offset.flags, pointer) = (offset.flags & f.flags(step), next);
        }
        let index_type = f.cx.index_type(f.type_of(base));
        let is_plain = |&(index, stride): &(Value, i64)| f.type_of(index) == index_type && stride > 0;
        (f.cx.size_in_bits(index_type) <= 64 && offset.terms.iter().all(is_plain)).then_some(offset)
    }

    /// Takes out of both offsets, which are in bounds, the greatest stride that divides all their parts.
    fn reduce(&mut self, other: &mut Offset) -> i64 {
        let parts = [&*self, &*other].into_iter().flat_map(|offset| {
            offset.terms.iter().map(|term| term.1.unsigned_abs()).chain([offset.constant.unsigned_abs()])
        });
        let unit = i64::try_from(parts.fold(0, lanewright_transform::common_divisor)).unwrap_or(1).max(1);
        for offset in [self, other] {
            offset.constant /= unit;
            offset.terms.iter_mut().for_each(|term| term.1 /= unit);
        }
        unit
    }

    fn build(&self, b: &mut Builder, ty: Type) -> Value {
        let scaling = Flags::NSW.when(self.flags.has(Flags::INBOUNDS)) | self.flags & Flags::NUW;
        // The parts are added in another order than the steps were taken, which matters from the third on.
        let summing = scaling.when(self.terms.len() + usize::from(self.constant != 0) <= 2);
        let mut sum = b.int(ty, 0);
        for &(index, stride) in &self.terms {
            let term = b.binary_with(BinOp::Mul, scaling, index, b.int(ty, stride));
            sum = b.binary_with(BinOp::Add, summing, term, sum);
        }
        b.binary_with(BinOp::Add, summing, sum, b.int(ty, self.constant))
    }
}

/// The offsets of two addresses from their common base, if computing them is no more work.
fn offsets_of(f: &Editor, first: Value, second: Value) -> Option<[Offset; 2]> {
    let base = common_base(f, first, second)?;
    let [a, b] = [Offset::between(f, first, base)?, Offset::between(f, second, base)?];
    let is_one_step = |offset: &Offset| offset.terms.len() == 1 && offset.constant == 0;
    let is_alike = is_one_step(&a) && is_one_step(&b) && a.terms[0].1 == b.terms[0].1;
    (is_alike || a.terms.len() + b.terms.len() <= 1 || !(a.is_shared || b.is_shared)).then_some([a, b])
}

/// A comparison of two casts between pointers and integers, or of one with zero.
fn compare_casts(f: &mut Editor, inst: Inst, pred: IntPred, cast: CastOp) -> Option<Change> {
    let (left, right) = (f.operand(inst, 0), f.operand(inst, 1));
    let (source, outer) = (f.operand(left.as_inst()?, 0), f.type_of(left));
    let inner = f.type_of(source);
    let (integer, pointer) = if cast == CastOp::PtrToInt { (outer, inner) } else { (inner, outer) };
    if !is_address_sized(f, integer, pointer) {
        return None;
    }
    let other = match f.definition(right) {
        Some((same, &[other])) if same == Op::Cast(cast) && f.type_of(other) == inner => other,
        _ if f.cx.is_zero(right) => f.cx.zero(inner).into(),
        _ if outer == pointer => f.cx.int(inner, f.view().constant_address(right.as_constant()?)?).into(),
        _ => return None,
    };
    Some(f.before(inst).icmp(pred, source, other).into())
}

pub(crate) fn compare(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::ICmp(pred), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    if let Some((Op::Cast(cast @ (CastOp::PtrToInt | CastOp::IntToPtr)), _)) = f.definition(left) {
        return compare_casts(f, inst, pred, cast);
    }
    let steps = [step_of(f, left), step_of(f, right)];
    if steps == [None, None] || pred.is_signed() {
        return None;
    }
    match steps {
        [Some((base, step)), None] if pred.is_equality() && f.cx.is_zero(right) && base != right => {
            let null_is_invalid = f.type_of(base) == Type::PTR && !f.view().has_attr(AttrKind::NullPointerIsValid);
            let is_same = null_is_invalid && f.flags(step).has(Flags::INBOUNDS);
            return is_same.then(|| f.before(inst).icmp(pred, base, right).into());
        }
        [Some((first, one)), Some((second, other))]
            if f.op(one) == f.op(other)
                && f.operands(one)[1..] == f.operands(other)[1..]
                && pred.is_equality()
                && (f.has_one_use(one) && f.has_one_use(other)) =>
        {
            return Some(f.before(inst).icmp(pred, first, second).into());
        }
        _ => {}
    }
    let [mut a, mut b] = offsets_of(f, left, right)?;
    let (flags, ty) = (a.flags & b.flags, f.cx.index_type(f.type_of(left)));
    let pred = match () {
        _ if flags.has(Flags::INBOUNDS) => pred.signed(),
        _ if pred.is_equality() || flags.has(Flags::NUW) => pred,
        _ => return None,
    };
    if flags.has(Flags::INBOUNDS) {
        a.reduce(&mut b);
    }
    let mut builder = f.before(inst);
    let (a, b) = (a.build(&mut builder, ty), b.build(&mut builder, ty));
    Some(builder.icmp(pred, a, b).into())
}

/// `ptrtoint a - ptrtoint b`, where both addresses are steps from one base.
pub(crate) fn difference(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (left, right) = f.view().as_binary(inst.into(), BinOp::Sub)?;
    let (ty, first, second) = (f.type_of(inst), address_in(f, left)?, address_in(f, right)?);
    if !f.cx.is_pointer(f.type_of(first)) || f.type_of(first) != f.type_of(second) {
        return None;
    }
    if let Some(distance) = f.view().address(first).distance_from(&f.view().address(second)) {
        return Some(f.cx.int(ty, distance).into());
    }
    let [mut a, mut b] = offsets_of(f, first, second)?;
    let flags = Flags::NSW.when((a.flags & b.flags).has(Flags::INBOUNDS));
    let unit = if flags == Flags::NSW { a.reduce(&mut b) } else { 1 };
    let is_forward = |step: Inst| {
        matches!(f.op(step), Op::Gep(_))
            && f.operand(step, 0) == second
            && f.flags(step).has(Flags::INBOUNDS | Flags::NUW)
    };
    let forward = Flags::NUW.when(first.as_inst().is_some_and(is_forward) && ty == f.cx.index_type(f.type_of(first)));
    let mut builder = f.before(inst);
    let (a, b) = (a.build(&mut builder, ty), b.build(&mut builder, ty));
    let count = builder.binary_with(BinOp::Sub, flags, a, b);
    Some(builder.binary_with(BinOp::Mul, flags | forward, count, builder.int(ty, unit)).into())
}
