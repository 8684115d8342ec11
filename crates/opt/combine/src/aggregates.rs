//! Folds of structs and arrays as values.

use crate::combiner::Change;
use lanewright_analysis::View;
use lanewright_ir::{Block, Context, Flags, Inst, Intrinsic, Name, Op, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// Longer aggregates are loaded and stored whole, and longer chains of `insertvalue` are not searched.
const MAX_MEMBERS: u64 = 1024;
/// Larger aggregates are not recognised when they are put together again.
const MAX_REBUILT_MEMBERS: u64 = 8;
/// How many edges are followed to find where members came from.
const MAX_ORIGINS: u32 = 128;

/// The member at `path`, if it was inserted there.
pub(crate) fn find_member(f: View, mut aggregate: Value, path: &[u32]) -> Option<Value> {
    for _ in 0..MAX_MEMBERS {
        if let Some(constant) = aggregate.as_constant() {
            return path.iter().try_fold(constant, |outer, &index| f.cx.member(outer, index.into())).map(Value::from);
        }
        let (Op::InsertValue(list), &[rest, member]) = f.definition(aggregate)? else { return None };
        match path.strip_prefix(f.cx.list_items(list)) {
            Some([]) => return Some(member),
            Some(inner) => return find_member(f, member, inner),
            None if f.cx.list_items(list).starts_with(path) => return None,
            None => aggregate = rest,
        }
    }
    None
}

pub(crate) fn extract(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::ExtractValue(list), cx) = (f.op(inst), f.cx) else { return None };
    let (path, source, ty) = (cx.list_items(list), f.operand(inst, 0).as_inst()?, f.type_of(inst));
    match (f.op(source), f.operands(source)) {
        (Op::InsertValue(inserted), &[rest, member]) => match path.strip_prefix(cx.list_items(inserted)) {
            Some(inner) => Some(f.before(inst).extract_value(member, inner).into()),
            None if cx.list_items(inserted).starts_with(path) => None,
            None => Some(f.before(inst).extract_value(rest, path).into()),
        },
        (Op::ExtractValue(outer), &[whole]) => {
            Some(f.before(inst).extract_value(whole, &[cx.list_items(outer), path].concat()).into())
        }
        (Op::Intrinsic(intrinsic, _), &[left, right]) if path == [0] && f.has_one_use(source) => {
            Some(f.before(inst).binary(intrinsic.overflow_check()?.0, left, right).into())
        }
        (Op::Intrinsic(intrinsic, _), &[left, right])
            if f.has_one_use(source)
                || path == [1]
                    && intrinsic == Intrinsic::UMulOverflow
                    && cx.as_int(right).is_some_and(u128::is_power_of_two) =>
        {
            crate::intrinsics::overflow_as_test(f, inst, intrinsic, left, right)
        }
        (Op::Select, &[condition, first, second]) => {
            let (first, second) = find_member(f.view(), first, path).zip(find_member(f.view(), second, path))?;
            Some(f.before(inst).select(condition, first, second).into())
        }
        (Op::Phi, _) => {
            let member = |(from, value)| Some((from, find_member(f.view(), value, path)?));
            let (block, incoming) = (f.block_of(source), f.incoming(source).map(member).collect::<Option<Vec<_>>>()?);
            Some(f.at_end(block).phi(block, ty, &incoming).into())
        }
        (Op::Load(access), &[pointer]) if access.is_plain() && f.has_one_use(source) => {
            let step = |(outer, offset): (Type, u64), &index: &u32| {
                Some((cx.member_type(outer, index.into())?, offset + cx.member_offset(outer, index.into())))
            };
            cx.fixed_size(f.type_of(source))?;
            let (_, offset) = path.iter().try_fold((f.type_of(source), 0), step)?;
            let mut b = f.before(source);
            let address = b.offset(Flags::INBOUNDS, pointer, offset as i64);
            Some(b.load(ty, address, access.align.at_offset(offset)).into())
        }
        _ => None,
    }
}

/// Where the members of an aggregate were taken from.
enum Origin {
    Whole(Value),
    /// They are phis of one block, and have an origin on each edge.
    Joined(Block, Vec<(Block, Origin)>),
}

fn find_origin(f: &Editor, ty: Type, members: &[Value], steps_left: &mut u32) -> Option<Origin> {
    *steps_left = steps_left.checked_sub(1)?;
    let first = members[0].as_inst()?;
    if !f.is_phi(first) {
        let whole = *f.operands(first).first().filter(|&&whole| f.type_of(whole) == ty)?;
        let is_member = |(index, &member): (u32, &Value)| {
            matches!(f.definition(member), Some((Op::ExtractValue(path), &[source]))
                if source == whole && f.cx.list_items(path) == [index])
        };
        return (0..).zip(members).all(is_member).then_some(Origin::Whole(whole));
    }
    let block = f.block_of(first);
    let on_edge = |&from: &Block| {
        let incoming = |member: &Value| {
            f.incoming_from(member.as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == block)?, from)
        };
        let members: SmallVec<[Value; 2]> = members.iter().map(incoming).collect::<Option<_>>()?;
        Some((from, find_origin(f, ty, &members, steps_left)?))
    };
    Some(Origin::Joined(block, f.targets(first).iter().map(on_edge).collect::<Option<_>>()?))
}

fn join_origins(f: &mut Editor, ty: Type, origin: &Origin) -> Value {
    let (block, edges) = match origin {
        Origin::Whole(whole) => return *whole,
        Origin::Joined(block, edges) => (*block, edges),
    };
    let mut incoming: Vec<(Block, Value)> = Vec::new();
    for (from, origin) in edges {
        // Two edges from one block must bring the very same value.
        let known = incoming.iter().find(|entry| entry.0 == *from).map(|entry| entry.1);
        incoming.push((*from, known.unwrap_or_else(|| join_origins(f, ty, origin))));
    }
    f.at_end(block).phi(block, ty, &incoming).into()
}

/// An aggregate put together from all the members of another is that other, also where they came through phis.
pub(crate) fn rebuild(f: &mut Editor, inst: Inst) -> Option<Change> {
    let ty = f.type_of(inst);
    let count = f.cx.member_count(ty).filter(|count| (1..=MAX_REBUILT_MEMBERS).contains(count))?;
    let members: SmallVec<[Value; 2]> =
        (0..count as u32).map(|index| find_member(f.view(), inst.into(), &[index])).collect::<Option<_>>()?;
    let origin = find_origin(f, ty, &members, &mut { MAX_ORIGINS })?;
    Some(join_origins(f, ty, &origin).into())
}

/// The offset and type of each member, if the members leave no padding that a copy of the whole would carry.
fn dense_members(cx: &Context, ty: Type) -> Option<Vec<(u64, Type)>> {
    let count = cx.member_count(ty).filter(|&count| cx.is_aggregate(ty) && (1..=MAX_MEMBERS).contains(&count))?;
    let members: Vec<(u64, Type)> = (0..count)
        .map(|index| Some((cx.member_offset(ty, index), cx.member_type(ty, index)?)))
        .collect::<Option<_>>()?;
    (count == 1 || members.iter().map(|member| cx.alloc_size(member.1)).sum::<u64>() == cx.fixed_size(ty)?)
        .then_some(members)
}

fn copy_alias_scopes(f: &mut Editor, from: Inst, to: Inst) {
    f.body.set_attachments(to, f.attachments(from));
    f.body.retain_metadata(to, |kind, _| matches!(kind, Name::ALIAS_SCOPE | Name::NOALIAS | Name::INVARIANT_LOAD));
}

pub(crate) fn unpack_load(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Load(access), pointer) = (f.op(inst), f.operand(inst, 0)) else { return None };
    let mut result = None;
    for (index, (offset, ty)) in (0..).zip(dense_members(f.cx, f.type_of(inst)).filter(|_| access.is_plain())?) {
        let so_far = result.unwrap_or_else(|| f.poison_like(inst));
        let mut b = f.before(inst);
        let address = b.offset(Flags::INBOUNDS, pointer, offset as i64);
        let member = b.load(ty, address, access.align.at_offset(offset));
        result = Some(b.insert_value(so_far, member, &[index]));
        copy_alias_scopes(f, inst, member.as_inst()?);
    }
    result.map(Change::Replace)
}

pub(crate) fn unpack_store(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Store(access), &[value, pointer]) = (f.op(inst), f.operands(inst)) else { return None };
    for (index, (offset, _)) in (0..).zip(dense_members(f.cx, f.type_of(value)).filter(|_| access.is_plain())?) {
        let mut b = f.before(inst);
        let (member, address) = (b.extract_value(value, &[index]), b.offset(Flags::INBOUNDS, pointer, offset as i64));
        let store = b.store(member, address, access.align.at_offset(offset));
        copy_alias_scopes(f, inst, store);
    }
    Some(Change::Erase)
}
