//! Reads the function in a slot of a vtable, and stores constants in front of vtables.

use crate::symbols::substitute;
use crate::type_tests::Member;
use lanewright_ir::{
    Align, BinOp, CastOp, Constant, ConstantKind, Context, Global, GlobalId, GlobalKind, Linkage, MdValue, Module,
    Name, Op, Type,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Bytes that may be wasted, over all vtables, to give a constant the same distance from each.
const MAX_PADDING: u64 = 128;

fn scalar_at(cx: &Context, constant: Constant, offset: u64) -> Option<Constant> {
    let ty = cx.constant_type(constant);
    if !cx.is_aggregate(ty) {
        return (offset == 0).then_some(constant);
    }
    let index = match cx.fields(ty) {
        Some(_) => cx.field_offsets(ty).partition_point(|&start| start <= offset).checked_sub(1)? as u64,
        None => offset.checked_div(cx.alloc_size(cx.member_type(ty, 0)?))?,
    };
    scalar_at(cx, cx.member(constant, index)?, offset - cx.member_offset(ty, index))
}

/// An entry is an address, or its distance from the vtable.
fn function_in(module: &Module, vtable: GlobalId, entry: Constant) -> Option<GlobalId> {
    let cx = &module.cx;
    match cx.constant_kind(entry) {
        &ConstantKind::Global(id) => match module.globals[id].kind {
            GlobalKind::Function(_) => Some(id),
            GlobalKind::Alias(_) if module.globals.is_interposable(id) => Some(id),
            GlobalKind::Alias(target) => function_in(module, vtable, target),
            GlobalKind::Variable(_) | GlobalKind::IFunc(_) => None,
        },
        ConstantKind::Wrapper("dso_local_equivalent" | "no_cfi", operands)
        | ConstantKind::Expression { op: Op::Cast(CastOp::Trunc | CastOp::PtrToInt), operands, .. } => {
            function_in(module, vtable, operands[0])
        }
        ConstantKind::Expression { op: Op::Binary(BinOp::Sub), operands, .. } => {
            let origin = cx.constant_base(*cx.constant_operands(operands[1]).first()?).0;
            function_in(module, vtable, operands[0]).filter(|_| cx.as_global(origin) == Some(vtable))
        }
        _ => None,
    }
}

/// Whether all classes derived from the vtable's are in the module.
fn is_closed(cx: &Context, vtable: &Global) -> bool {
    let stated = vtable.metadata.iter().find(|item| cx.name_bytes(item.0) == b"vcall_visibility");
    stated.is_some_and(|item| matches!(cx.node_items(item.1), [MdValue::Constant(level), ..] if !cx.is_zero(*level)))
}

/// What each member holds `offset` bytes on, but for pure virtual functions. Nothing unless that is known of all.
pub(super) fn targets(
    module: &Module,
    members: &[Member],
    offset: i64,
    sees_all: bool,
) -> Option<Vec<(Member, GlobalId)>> {
    let mut targets = Vec::new();
    for &member in members {
        let vtable = &module.globals[member.global];
        let is_known = !module.globals.is_interposable(member.global) && (sees_all || is_closed(&module.cx, vtable));
        let contents = vtable.variable().filter(|variable| variable.is_constant && is_known)?.initializer?;
        let entry = scalar_at(&module.cx, contents, member.offset.checked_add_signed(offset)?)?;
        let function = function_in(module, member.global, entry)?;
        if module.cx.name_bytes(module.globals[function].name) != b"__cxa_pure_virtual" {
            targets.push((member, function));
        }
    }
    Some(targets)
}

/// The bytes to go in front of each vtable, the nearest first.
#[derive(Default)]
pub(super) struct Prefixes(BTreeMap<GlobalId, Vec<u8>>);

fn alignment(module: &Module, id: GlobalId) -> Align {
    module.globals[id].align.unwrap_or_else(|| module.cx.abi_align(module.globals[id].ty))
}

impl Prefixes {
    /// Stores a value of `size` bytes for each member. Gives their common distance before the members, and alignment.
    pub fn store(&mut self, module: &Module, values: &[(Member, u128)], size: u64) -> Option<(u64, Align)> {
        let used = |member: Member| member.offset + self.0.get(&member.global).map_or(0, Vec::len) as u64;
        let distance = (values.iter().map(|value| used(value.0)).max()? + size).next_multiple_of(size);
        let padding: u64 = values.iter().map(|value| distance - size - used(value.0)).sum();
        let collide = |a: Member, b: Member| a.global == b.global && a.offset.abs_diff(b.offset) < size;
        let is_lent = |member: Member| module.globals[member.global].linkage == Linkage::AvailableExternally;
        if padding > MAX_PADDING
            || values.iter().any(|value| is_lent(value.0))
            || values.chunk_by(|a, b| a.0.global == b.0.global).any(|same| {
                (0..same.len()).any(|index| same[..index].iter().any(|other| collide(other.0, same[index].0)))
            })
        {
            return None;
        }
        let mut align = Align::of(size);
        for &(member, value) in values {
            let (bytes, end) = (self.0.entry(member.global).or_default(), (distance - member.offset) as usize);
            bytes.resize(bytes.len().max(end), 0);
            let place = &mut bytes[end - size as usize..end];
            place.copy_from_slice(&value.to_le_bytes()[..size as usize]);
            if !module.cx.layout().is_big_endian() {
                place.reverse();
            }
            align = align.min(alignment(module, member.global).at_offset(end as u64));
        }
        Some((distance, align))
    }

    /// Moves each vtable into a larger variable. A name that others may use stays, as an alias.
    pub fn commit(self, module: &mut Module) {
        let (cx, mut moved, mut gone) = (module.cx.clone(), FxHashMap::default(), Vec::new());
        let pinned = crate::symbols::pinned(module);
        for (id, mut bytes) in self.0 {
            let (old, align) = (module.globals[id].clone(), alignment(module, id));
            let length = align.round_up(bytes.len() as u64);
            bytes.resize(length as usize, 0);
            bytes.reverse();
            let parts = [cx.bytes(&bytes), old.constants().next().expect("a vtable is defined")];
            let ty = cx.struct_type(&parts.map(|part| cx.constant_type(part)), true);
            let shifted = |&(kind, node): &(Name, _)| match (kind, cx.node_items(node)) {
                (Name::TYPE, &[MdValue::Constant(offset), type_id]) => {
                    let offset = cx.int(Type::I64, cx.as_i64(offset)? + length as i64);
                    Some((kind, cx.tuple(&[MdValue::Constant(offset), type_id])))
                }
                _ => (kind != Name::DBG).then_some((kind, node)),
            };
            let mut new = Global {
                linkage: Linkage::Private,
                dso_local: true,
                address_space: old.address_space,
                align: Some(align),
                section: old.section,
                comdat: old.comdat,
                metadata: old.metadata.iter().filter_map(shifted).collect(),
                ..Global::new(Name::EMPTY, ty, old.kind.clone())
            };
            new.constants_mut().for_each(|slot| *slot = cx.aggregate(ty, &parts));
            let address = Member { global: module.globals.add(new), offset: length }.address(module);
            if old.linkage.is_local() && !pinned.contains(&id) {
                moved.insert(module.address(id), address);
                gone.push(id);
            }
            let (kind, metadata) = (GlobalKind::Alias(address), Vec::new());
            module.globals[id] = Global { kind, metadata, align: None, section: Name::EMPTY, comdat: None, ..old };
        }
        substitute(module, moved);
        gone.into_iter().for_each(|id| module.remove(id));
    }
}
