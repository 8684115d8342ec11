//! Folds of structs and arrays as values.

use crate::combiner::Change;
use lanewright_analysis::View;
use lanewright_ir::{Context, Flags, Inst, Name, Op, Type, Value};
use lanewright_transform::Editor;

/// Longer aggregates are loaded and stored whole, and longer chains of `insertvalue` are not searched.
const MAX_MEMBERS: u64 = 1024;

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

/// An aggregate put together from all the members of another is that other.
pub(crate) fn rebuild(f: &mut Editor, inst: Inst) -> Option<Change> {
    let ty = f.type_of(inst);
    let source_of = |index: u32| match f.definition(find_member(f.view(), inst.into(), &[index])?)? {
        (Op::ExtractValue(path), &[source]) if f.cx.list_items(path) == [index] && f.type_of(source) == ty => {
            Some(source)
        }
        _ => None,
    };
    let (count, source) = (f.cx.member_count(ty).filter(|&count| count <= 8)?, source_of(0)?);
    (1..count as u32).all(|index| source_of(index) == Some(source)).then_some(source.into())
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
