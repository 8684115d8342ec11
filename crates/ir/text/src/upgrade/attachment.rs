//! Old forms of the metadata on instructions. What today's rules cannot express is dropped, which is always sound.

use lanewright_ir::{Context, Md, MdValue, Name, Type};
use rustc_hash::FxHashMap;

/// Longer chains of TBAA types are taken for cycles.
const MAX_TYPE_DEPTH: u32 = 64;

/// What each old TBAA tag has become.
#[derive(Default)]
pub struct Attachments(FxHashMap<Md, Option<Md>>);

impl Attachments {
    /// `is_old` says that the module has typed pointers, so that its metadata was never checked.
    #[inline]
    pub fn current(&mut self, cx: &Context, kind: Name, node: Md, is_old: bool) -> Option<Md> {
        let is_scope = |item: &MdValue| match *item {
            MdValue::Node(scope) => matches!(cx.node_items(scope), [_, MdValue::Node(_), ..]),
            _ => false,
        };
        match kind {
            Name::TBAA if !matches!(cx.node_items(node), [MdValue::Node(_), _, _, ..]) => {
                *self.0.entry(node).or_insert_with(|| access_tag(cx, node))
            }
            Name::TBAA if is_old => *self.0.entry(node).or_insert_with(|| has_scalar_access(cx, node).then_some(node)),
            Name::ALIAS_SCOPE | Name::NOALIAS if is_old => cx.node_items(node).iter().all(is_scope).then_some(node),
            Name::NONNULL if is_old => Some(cx.tuple(&[])),
            _ => Some(node),
        }
    }
}

/// Before LLVM 3.4 a tag was the scalar type's own node: a name, a parent, and whether the memory is constant.
fn access_tag(cx: &Context, node: Md) -> Option<Md> {
    let [_, MdValue::Node(_), ref constant @ ..] = *cx.node_items(node) else { return None };
    let scalar = MdValue::Node(scalar_type(cx, node, MAX_TYPE_DEPTH)?);
    let tag = [scalar, scalar, MdValue::Constant(cx.int(Type::I64, 0))];
    Some(cx.tuple(&tag.iter().chain(constant.first()).copied().collect::<Vec<_>>()))
}

/// Whether the accessed type of a tag with a path leads up to a proper root.
fn has_scalar_access(cx: &Context, tag: Md) -> bool {
    let MdValue::Node(access) = cx.node_items(tag)[1] else { return false };
    match cx.node_items(access) {
        [MdValue::Node(_), _, _, ..] => true,
        [MdValue::String(_), MdValue::Node(_), ..] => scalar_type(cx, access, MAX_TYPE_DEPTH) == Some(access),
        _ => false,
    }
}

fn scalar_type(cx: &Context, node: Md, depth: u32) -> Option<Md> {
    match *cx.node_items(node) {
        [] | [_] => Some(node),
        [name @ MdValue::String(_), MdValue::Null, ..] => Some(cx.tuple(&[name])),
        [name @ MdValue::String(_), MdValue::Node(parent), ..] => {
            let upgraded = scalar_type(cx, parent, depth.checked_sub(1)?)?;
            // Newer tags may share the node, and equal types must stay one node.
            let is_current = upgraded == parent && cx.node_items(node).get(2).is_none_or(|&third| is_zero(cx, third));
            Some(if is_current { node } else { cx.tuple(&[name, MdValue::Node(upgraded)]) })
        }
        _ => None,
    }
}

fn is_zero(cx: &Context, item: MdValue) -> bool {
    matches!(item, MdValue::Constant(constant) if cx.is_zero(constant))
}
