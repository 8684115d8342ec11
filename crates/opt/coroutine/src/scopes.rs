//! A subprogram describes one function, so each continuation gets a copy, with copies of the scopes in it.

use lanewright_ir::{Body, Context, DebugRecordKind, Location, Md, MdNode, MdValue, Name, Position};
use rustc_hash::FxHashMap;

struct Copier<'a> {
    cx: &'a Context,
    copies: FxHashMap<Md, Md>,
}

impl Copier<'_> {
    /// A location, a block, a variable or a label, as it is in the copy.
    fn node(&mut self, node: Md) -> Md {
        if let Some(&copy) = self.copies.get(&node) {
            return copy;
        }
        // In a cycle, which is malformed, a node stands for itself.
        self.copies.insert(node, node);
        let (cx, Some(original)) = (self.cx, self.cx.node_data(node)) else { return node };
        let mut contents = original.clone();
        match &mut contents {
            MdNode::Location(Location { inlined_at: Some(outer), .. } | Location { scope: Some(outer), .. }) => {
                *outer = self.node(*outer)
            }
            MdNode::Specialized { kind, fields, .. } if cx.name_bytes(*kind) != b"DISubprogram" => {
                for (label, value) in fields {
                    if let (b"scope", MdValue::Node(scope)) = (cx.name_bytes(*label), value) {
                        *scope = self.node(*scope);
                    }
                }
            }
            _ => {}
        }
        let copy = if contents == *original { node } else { cx.node(contents) };
        self.copies.insert(node, copy);
        copy
    }

    /// Hints start with themselves, and may hold the locations of their loop.
    fn loop_hints(&mut self, hints: Md) -> Md {
        if let Some(&copy) = self.copies.get(&hints) {
            return copy;
        }
        let (cx, copy) = (self.cx, self.cx.reserve_node());
        self.copies.insert(hints, copy);
        let item = |&item: &MdValue| if let MdValue::Node(node) = item { MdValue::Node(self.node(node)) } else { item };
        cx.define_node(copy, MdNode::Tuple { distinct: true, items: cx.node_items(hints).iter().map(item).collect() });
        copy
    }
}

/// Returns the copy of `subprogram`, which is for the function called `name`.
pub(crate) fn move_to_copy_of(subprogram: Md, name: Name, body: &mut Body) -> Md {
    let cx = body.cx().clone();
    let Some(MdNode::Specialized { kind, fields, .. }) = cx.node_data(subprogram) else { return subprogram };
    let is_kept = |field: &&(Name, MdValue)| {
        !matches!(cx.name_bytes(field.0), b"retainedNodes" | b"declaration" | b"linkageName")
    };
    let fields = fields.iter().filter(is_kept).copied().chain([(cx.name("linkageName"), MdValue::String(name))]);
    let own = cx.node(MdNode::Specialized { kind: *kind, distinct: true, fields: fields.collect() });
    let mut copier = Copier { cx: &cx, copies: FxHashMap::from_iter([(subprogram, own)]) };
    for inst in body.all_insts().collect::<Vec<_>>() {
        body.set_location(inst, body.location(inst).map(|location| copier.node(location)));
        body.set_metadata(inst, Name::LOOP, body.metadata(inst, Name::LOOP).map(|hints| copier.loop_hints(hints)));
        // An assignment's id links instructions of one function.
        body.set_metadata(inst, Name::ASSIGN_ID, None);
        for mut record in body.take_debug_records(inst) {
            (record.variable, record.location) = (copier.node(record.variable), copier.node(record.location));
            if record.assignment.take().is_some() {
                record.kind = DebugRecordKind::Value;
            }
            body.add_debug_record(Position::Before(inst), record);
        }
    }
    own
}
