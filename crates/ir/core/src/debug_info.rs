//! Expressions and sizes of debug variables, and how to take all debug info out of a module.

use crate::{Body, Context, Inst, Md, MdNode, MdValue, Module, Name};
use rustc_hash::FxHashMap;

/// Typedefs and qualifiers before a type that has a size.
const MAX_TYPE_DEPTH: usize = 32;

/// A `!DIExpression`, with its fragment apart.
#[derive(Clone, Default, PartialEq)]
pub struct DebugExpression {
    pub steps: Vec<MdValue>,
    /// The first bit of the variable that it describes, and how many.
    pub fragment: Option<(i64, i64)>,
}

impl DebugExpression {
    pub fn read(cx: &Context, node: Option<Md>) -> DebugExpression {
        let Some(MdNode::Specialized { fields, .. }) = node.and_then(|node| cx.node_data(node)) else {
            return DebugExpression::default();
        };
        let steps: Vec<MdValue> = fields.iter().map(|field| field.1).collect();
        match steps[..] {
            [ref steps @ .., last, MdValue::Number(start), MdValue::Number(size)]
                if last == Self::operation(cx, "LLVM_fragment") =>
            {
                DebugExpression { steps: steps.to_vec(), fragment: Some((start, size)) }
            }
            _ => DebugExpression { steps, fragment: None },
        }
    }

    pub fn operation(cx: &Context, name: &str) -> MdValue {
        MdValue::Word(cx.name(["DW_OP_", name].concat()))
    }

    pub fn node(&self, cx: &Context) -> Md {
        let spell =
            |(start, size)| [Self::operation(cx, "LLVM_fragment"), MdValue::Number(start), MdValue::Number(size)];
        let items = self.steps.iter().copied().chain(self.fragment.into_iter().flat_map(spell));
        let fields = items.map(|item| (Name::EMPTY, item)).collect();
        cx.node(MdNode::Specialized { kind: cx.name("DIExpression"), distinct: false, fields })
    }

    /// The expression for some bits of what this one describes of `variable`, if there are any such.
    pub fn part(&self, cx: &Context, variable: Md, start: i64, size: i64) -> Option<DebugExpression> {
        let whole = variable_bits(cx, variable).filter(|_| self.steps.is_empty())?;
        let (base, room) = self.fragment.unwrap_or((0, whole));
        let size = Some(size.min(room.saturating_sub(start))).filter(|&size| size > 0)?;
        Some(DebugExpression {
            steps: Vec::new(),
            fragment: (size != whole).then_some((base.checked_add(start)?, size)),
        })
    }
}

fn variable_bits(cx: &Context, variable: Md) -> Option<i64> {
    let node = |of, label| if let MdValue::Node(node) = cx.node_field(of, label)? { Some(node) } else { None };
    let types = std::iter::successors(node(variable, "type"), |&ty| node(ty, "baseType"));
    types.take(MAX_TYPE_DEPTH).find_map(|ty| match cx.node_field(ty, "size")? {
        MdValue::Number(bits @ 1..) => Some(bits),
        _ => None,
    })
}

#[doc(hidden)]
impl Module {
    pub fn strip_debug_info(&mut self) {
        let cx = self.cx.clone();
        self.named_metadata.retain(|list| !cx.name_bytes(list.0).starts_with(b"llvm.dbg."));
        for id in self.globals.ids().collect::<Vec<_>>() {
            self.globals[id].metadata.retain(|attachment| attachment.0 != Name::DBG);
        }
        let mut loops = FxHashMap::default();
        self.bodies.iter_mut().for_each(|(_, body)| strip(&cx, body, &mut loops));
    }
}

fn strip(cx: &Context, body: &mut Body, loops: &mut FxHashMap<Md, Md>) {
    let allocation_site = cx.name("heapallocsite");
    for inst in body.all_insts().collect::<Vec<Inst>>() {
        body.set_location(inst, None);
        body.take_debug_records(inst);
        body.retain_metadata(inst, |kind, _| kind != Name::ASSIGN_ID && kind != allocation_site);
        if let Some(node) = body.metadata(inst, Name::LOOP) {
            let stripped = *loops.entry(node).or_insert_with(|| loop_without_locations(cx, node));
            body.set_metadata(inst, Name::LOOP, Some(stripped));
        }
    }
}

fn loop_without_locations(cx: &Context, node: Md) -> Md {
    let is_location = |item: &MdValue| matches!(*item, MdValue::Node(node) if cx.location(node).is_some());
    let items = cx.node_items(node);
    if !items.iter().any(is_location) {
        return node;
    }
    let stripped = cx.reserve_node();
    let properties = items[1..].iter().copied().filter(|item| !is_location(item));
    let items = std::iter::once(MdValue::Node(stripped)).chain(properties).collect();
    cx.define_node(stripped, MdNode::Tuple { distinct: true, items });
    stripped
}
