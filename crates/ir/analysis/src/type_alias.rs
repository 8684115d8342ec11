//! What `tbaa`, `alias.scope` and `noalias` metadata say about two accesses.

use crate::View;
use lanewright_ir::{Attachments, Context, Inst, Md, MdValue, Name};
use std::ops::Range;

const MAX_DEPTH: usize = 32;

fn node(value: Option<&MdValue>) -> Option<Md> {
    if let MdValue::Node(node) = *value? { Some(node) } else { None }
}

fn number(cx: &Context, value: Option<&MdValue>) -> Option<u128> {
    if let MdValue::Constant(constant) = *value? { cx.as_int(constant) } else { None }
}

#[derive(Clone, Copy)]
struct Tag {
    base: Md,
    access: Md,
    offset: u128,
}

fn tag(cx: &Context, tag: Md) -> Option<Tag> {
    let items = cx.node_items(tag);
    let (base, access) = (node(items.first())?, node(items.get(1))?);
    // In the format with sizes, which is not read, a type starts with its parent.
    let starts_with_name = matches!(cx.node_items(access).first(), Some(MdValue::String(_)));
    starts_with_name.then_some(Tag { base, access, offset: number(cx, items.get(2))? })
}

/// A scalar type, then its parents up to the root.
fn ancestors(cx: &Context, ty: Md) -> impl Iterator<Item = Md> {
    std::iter::successors(Some(ty), |&ty| node(cx.node_items(ty).get(1))).take(MAX_DEPTH)
}

/// If `inner` may be a part of what `outer` accesses: whether they are the same member.
fn as_member(cx: &Context, outer: Tag, inner: Tag, common: Md) -> Option<bool> {
    if outer.access == outer.base && outer.access == common {
        return Some(true);
    }
    let (mut ty, mut offset) = (outer.base, outer.offset);
    for _ in 0..MAX_DEPTH {
        if ty == inner.base {
            return Some(offset == inner.offset || ty == outer.access || inner.base == inner.access);
        }
        let start = |field: &[MdValue]| number(cx, field.get(1)).unwrap_or(0);
        let field = cx.node_items(ty).get(1..)?.chunks(2).take_while(|field| start(field) <= offset).last()?;
        (ty, offset) = (node(field.first())?, offset - start(field));
    }
    Some(true)
}

fn types_differ(cx: &Context, first: Md, second: Md) -> bool {
    let (Some(first), Some(second)) = (tag(cx, first), tag(cx, second)) else { return false };
    let Some(common) = ancestors(cx, first.access).find(|&ty| ancestors(cx, second.access).any(|other| other == ty))
    else {
        return false;
    };
    !as_member(cx, first, second, common).or_else(|| as_member(cx, second, first, common)).unwrap_or(false)
}

/// Whether, in some domain, an access has scopes and `excluded` names them all.
fn scopes_exclude(cx: &Context, scopes: Md, excluded: Md) -> bool {
    let domain = |scope: &MdValue| node(cx.node_items(node(Some(scope))?).get(1));
    let (scopes, excluded) = (cx.node_items(scopes), cx.node_items(excluded));
    scopes
        .iter()
        .filter_map(domain)
        .any(|within| scopes.iter().filter(|scope| domain(scope) == Some(within)).all(|scope| excluded.contains(scope)))
}

pub(crate) fn metadata_separates(cx: &Context, first: Attachments, second: Attachments) -> bool {
    if first == second {
        return false;
    }
    cx.attachment_items(first).iter().any(|&(first_kind, a)| {
        cx.attachment_items(second).iter().any(|&(second_kind, b)| match (first_kind, second_kind) {
            (Name::TBAA, Name::TBAA) => a != b && types_differ(cx, a, b),
            (Name::ALIAS_SCOPE, Name::NOALIAS) => scopes_exclude(cx, a, b),
            (Name::NOALIAS, Name::ALIAS_SCOPE) => scopes_exclude(cx, b, a),
            _ => false,
        })
    })
}

/// Whether a `tbaa` tag says that its memory never changes.
pub(crate) fn is_immutable(cx: &Context, node: Md) -> bool {
    number(cx, cx.node_items(node).get(3)) == Some(1) && tag(cx, node).is_some()
}

impl View<'_> {
    /// What a copy or a fill says about aliasing, for a load or a store that takes over some of its bytes.
    pub fn aliasing_of_part(self, transfer: Inst, bytes: Range<u64>) -> Attachments {
        let cx = self.cx;
        let of_fields = |fields: Md| {
            let (mut end, mut shared) = (u128::from(bytes.start), None);
            for field in cx.node_items(fields).chunks(3) {
                let (start, size, own) = (number(cx, field.first())?, number(cx, field.get(1))?, node(field.get(2))?);
                if start < bytes.end.into() && start.saturating_add(size) > bytes.start.into() {
                    (start == end && *shared.get_or_insert(own) == own).then_some(())?;
                    end = start.saturating_add(size);
                }
            }
            shared.filter(|&shared| end == bytes.end.into() && tag(cx, shared).is_some())
        };
        let kept = |&(kind, value): &(Name, Md)| match kind {
            Name::TBAA | Name::ALIAS_SCOPE | Name::NOALIAS => Some((kind, value)),
            Name::TBAA_STRUCT if self.metadata(transfer, Name::TBAA).is_none() => Some((Name::TBAA, of_fields(value)?)),
            _ => None,
        };
        cx.attachments(cx.attachment_items(self.attachments(transfer)).iter().filter_map(kept))
    }
}
