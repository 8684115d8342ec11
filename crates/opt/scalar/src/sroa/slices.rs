//! Finds the bytes of an `alloca` that each instruction accesses.

use super::choices;
use lanewright_ir::{CastOp, Context, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// Aggregates with more scalars than this are not taken apart.
const MAX_LEAVES: u64 = 256;
/// How many bytes past its end an `alloca` may be accessed.
const MAX_OVERRUN: u64 = 16;
/// How often the uses are prepared, and then scanned again.
const MAX_SCANS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Load(Type),
    Store(Type),
    Fill,
    CopyTo,
    CopyFrom,
}

#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub start: u64,
    pub end: u64,
    pub kind: Kind,
    pub inst: Inst,
    pub is_volatile: bool,
}

#[derive(Default)]
pub(super) struct Uses {
    pub slices: Vec<Slice>,
    pub lifetime_markers: Vec<Inst>,
    /// Each comes after the one that it is derived from.
    pub pointers: Vec<Inst>,
    /// Whether calls read the `alloca`, which then has to stay.
    pub is_shown_to_calls: bool,
}

fn leaf_count(cx: &Context, ty: Type) -> u64 {
    match (cx.fields(ty), cx.member_count(ty).filter(|_| cx.is_aggregate(ty))) {
        (Some(fields), _) => fields
            .iter()
            .try_fold(1, |sum, &field| (sum <= MAX_LEAVES).then(|| sum + leaf_count(cx, field)))
            .unwrap_or(2 * MAX_LEAVES),
        (None, Some(count)) => {
            count.saturating_mul(cx.member_type(ty, 0).map_or(1, |element| leaf_count(cx, element))).min(2 * MAX_LEAVES)
        }
        (None, None) => 1,
    }
}

pub(super) fn can_unpack(cx: &Context, ty: Type) -> bool {
    cx.fixed_size(ty).is_some() && leaf_count(cx, ty) <= MAX_LEAVES
}

/// Makes a load or a store of an aggregate one for each member.
fn unpack(f: &mut Editor, inst: Inst) {
    let (cx, operands) = (f.cx, SmallVec::<[Value; 2]>::from(f.operands(inst)));
    let (Op::Load(access) | Op::Store(access)) = f.op(inst) else { return };
    let (pointer, stored) = (operands[operands.len() - 1], (operands.len() == 2).then(|| operands[0]));
    let ty = f.type_of(stored.unwrap_or(inst.into()));
    let mut result = cx.poison(ty).into();
    let mut b = f.before(inst);
    for index in 0..cx.member_count(ty).unwrap_or(0) {
        let (offset, member) = (cx.member_offset(ty, index), cx.member_type(ty, index).expect("a member"));
        let (address, align) = (b.offset(Flags::INBOUNDS, pointer, offset as i64), access.align.at_offset(offset));
        if let Some(stored) = stored {
            let value = b.extract_value(stored, &[index as u32]);
            b.store(value, address, align);
        } else {
            let value = b.load(member, address, align);
            result = b.insert_value(result, value, &[index as u32]);
        }
    }
    f.body.replace(inst, result);
}

/// Makes a masked access a plain one and a `select`, as nothing else can see this memory.
fn unmask(f: &mut Editor, inst: Inst) {
    let &[first, second, third] = f.operands(inst) else { return };
    let is_load = f.op(inst).intrinsic() == Some(Intrinsic::MaskedLoad);
    let (align, ty) = (f.argument_align(inst, usize::from(!is_load)), f.type_of(if is_load { third } else { first }));
    let mut b = f.before(inst);
    let old = b.load(ty, if is_load { first } else { second }, align);
    if is_load {
        let value = b.select(second, old, third);
        f.body.replace_uses(inst, value);
    } else {
        let value = b.select(third, first, old);
        b.store(value, second, align);
    }
    f.body.erase(inst);
}

/// An assumption about the `alloca` is not worth keeping it for.
fn drop_bundles(f: &mut Editor, assumption: Inst) {
    let condition = f.operand(assumption, 0);
    if condition != Value::TRUE {
        f.before(assumption).intrinsic(Intrinsic::Assume, Type::VOID, &[condition]);
    }
    f.body.erase(assumption);
}

/// An edit that brings an instruction closer to being a plain access.
pub(super) type Preparation = fn(&mut Editor, Inst);

/// Nothing if the address escapes, or if some access is not at a known place in the `alloca`.
fn scan(f: &Editor, alloca: Inst, to_prepare: &mut Vec<(Inst, Preparation)>) -> Option<Uses> {
    use Intrinsic::*;
    let size = f.view().object_size(alloca.into())?;
    let (mut uses, mut work) = (Uses::default(), vec![(alloca, 0i64)]);
    while let Some((pointer, offset)) = work.pop() {
        for at in f.uses(pointer) {
            let (inst, operands) = (at.user, f.operands(at.user));
            let length = || u64::try_from(f.cx.as_int(operands[2])?).ok();
            let (kind, length) = match (f.op(inst), at.index) {
                (Op::Gep(element), 0) if f.cx.is_pointer(f.type_of(inst)) => {
                    let Some(step) = f.cx.gep_offset(element, operands[1..].iter().copied()) else {
                        to_prepare.push((inst, choices::index_preparation(f, inst)?));
                        continue;
                    };
                    work.push((inst, offset.checked_add(step)?));
                    uses.pointers.push(inst);
                    continue;
                }
                (Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast), _) if f.cx.is_pointer(f.type_of(inst)) => {
                    work.push((inst, offset));
                    uses.pointers.push(inst);
                    continue;
                }
                (Op::Intrinsic(LifetimeStart | LifetimeEnd, _), _) => {
                    uses.lifetime_markers.push(inst);
                    continue;
                }
                (Op::Intrinsic(Assume, _), _) => {
                    to_prepare.push((inst, drop_bundles));
                    continue;
                }
                (Op::Select | Op::Phi, _) => {
                    to_prepare.push(choices::preparation(f, inst)?);
                    continue;
                }
                (Op::Call(_) | Op::Invoke(_), index) if !f.view().call_may_write_through(inst, index) => {
                    uses.is_shown_to_calls = true;
                    continue;
                }
                (Op::Load(_) | Op::Intrinsic(MaskedLoad, _), 0) => {
                    (Kind::Load(f.type_of(inst)), f.cx.fixed_size(f.type_of(inst))?)
                }
                (Op::Store(_) | Op::Intrinsic(MaskedStore, _), 1) => {
                    (Kind::Store(f.type_of(operands[0])), f.cx.fixed_size(f.type_of(operands[0]))?)
                }
                (Op::Intrinsic(Memset, _), 0) => (Kind::Fill, length()?),
                (Op::Intrinsic(Memcpy | Memmove, _), 0) => (Kind::CopyTo, length()?),
                (Op::Intrinsic(Memcpy | Memmove, _), 1) => (Kind::CopyFrom, length()?),
                _ => return None,
            };
            // An access a little past the end is undefined, so the `alloca` may as well have been longer.
            let start = u64::try_from(offset).ok()?;
            let fits = |&end: &u64| end <= size || (end - size <= MAX_OVERRUN && !f.view().is_sanitized());
            let is_volatile = f.view().is_volatile(inst);
            uses.slices.push(Slice { start, end: start.checked_add(length).filter(fits)?, kind, inst, is_volatile });
            let is_in_place = |ty| !f.cx.is_aggregate(ty) && f.type_of(pointer) == f.type_of(alloca);
            match kind {
                Kind::Load(ty) | Kind::Store(ty) if is_volatile && is_in_place(ty) => {}
                _ if is_volatile => return None,
                Kind::Load(ty) | Kind::Store(ty) if f.cx.is_aggregate(ty) => {
                    to_prepare.push(can_unpack(f.cx, ty).then_some((inst, unpack as Preparation))?)
                }
                Kind::Load(_) | Kind::Store(_) if f.op(inst).call().is_some() => to_prepare.push((inst, unmask)),
                _ => {}
            }
        }
    }
    if uses.is_shown_to_calls {
        return to_prepare.is_empty().then_some(uses);
    }
    let mut copies: Vec<&Slice> =
        uses.slices.iter().filter(|slice| matches!(slice.kind, Kind::CopyTo | Kind::CopyFrom)).collect();
    copies.sort_by_key(|slice| (slice.inst, slice.start));
    for sides in copies.windows(2).filter(|pair| pair[0].inst == pair[1].inst) {
        // A copy within the `alloca` is rewritten once for each side, which is right only if they are apart.
        let (low, high) = (sides[0], sides[1]);
        if low.start == high.start || low.start == low.end {
            to_prepare.push((low.inst, |f, copy| f.body.erase(copy)));
        } else {
            to_prepare.push((low.end <= high.start).then_some((low.inst, copy_through_temporary as Preparation))?);
        }
    }
    Some(uses)
}

fn copy_through_temporary(f: &mut Editor, copy: Inst) {
    let &[to, from, length, _] = f.operands(copy) else { return };
    let (aligns, cx) = ([0, 1].map(|index| f.argument_align(copy, index)), f.cx);
    let mut b = f.before(copy);
    let temporary = b.entry_alloca(cx.array_type(Type::I8, cx.as_int(length).unwrap_or(0) as u64), aligns[1]);
    b.memcpy((temporary, aligns[1]), (from, aligns[1]), length);
    b.memcpy((to, aligns[0]), (temporary, aligns[1]), length);
    f.body.erase(copy);
}

/// The uses of an `alloca`, once those that are not plain loads, stores, fills and copies have been made so.
pub(super) fn collect(f: &mut Editor, alloca: Inst) -> Option<Uses> {
    if !matches!(f.op(alloca), Op::Alloca { inalloca: false, swifterror: false, .. }) {
        return None;
    }
    for _ in 0..MAX_SCANS {
        let mut to_prepare = Vec::new();
        let uses = scan(f, alloca, &mut to_prepare)?;
        if to_prepare.is_empty() {
            return Some(uses);
        }
        for (inst, prepare) in to_prepare {
            if f.is_placed(inst) {
                prepare(f, inst);
            }
        }
    }
    None
}
