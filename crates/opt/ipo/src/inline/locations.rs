//! Gives the source locations of inlined code the call that they were inlined at.

use lanewright_ir::{Context, Location, Md, MdNode, MdValue};
use rustc_hash::FxHashMap;

pub(super) struct Relocator<'a> {
    cx: &'a Context,
    call: Option<Md>,
    /// A distinct copy of the call's location, if that has a scope.
    site: Option<Md>,
    moved: FxHashMap<Md, Md>,
}

impl<'a> Relocator<'a> {
    pub fn new(cx: &'a Context, call: Option<Md>) -> Self {
        let scoped = call.and_then(|call| cx.location(call)).filter(|location| location.scope.is_some());
        let site = scoped.map(|&location| cx.node(MdNode::Location(Location { distinct: true, ..location })));
        Relocator { cx, call, site, moved: FxHashMap::default() }
    }

    pub fn keeps_debug_info(&self) -> bool {
        self.site.is_some()
    }

    pub fn location(&mut self, node: Option<Md>) -> Option<Md> {
        let Some((node, &location)) = node.and_then(|node| Some((node, self.cx.location(node)?))) else {
            return self.call;
        };
        match (location.scope, self.site) {
            (None, None) => Some(node),
            (None, Some(_)) | (Some(_), None) => self.call,
            (Some(_), Some(site)) => self.moved.get(&node).copied().or_else(|| {
                let inlined_at =
                    if location.inlined_at.is_some() { self.location(location.inlined_at) } else { Some(site) };
                let moved = self.cx.node(MdNode::Location(Location { inlined_at, ..location }));
                Some(*self.moved.entry(node).or_insert(moved))
            }),
        }
    }

    /// A loop's hints, without the locations in them.
    pub fn loop_hints(&mut self, hints: Md) -> Md {
        let is_location = |item: &MdValue| matches!(item, MdValue::Node(node) if self.cx.location(*node).is_some());
        let items = self.cx.node_items(hints);
        if !items.iter().any(is_location) {
            return hints;
        }
        *self.moved.entry(hints).or_insert_with(|| {
            let node = self.cx.reserve_node();
            let items = std::iter::once(MdValue::Node(node))
                .chain(items[1..].iter().copied().filter(|item| !is_location(item)));
            self.cx.define_node(node, MdNode::Tuple { distinct: true, items: items.collect() });
            node
        })
    }
}
