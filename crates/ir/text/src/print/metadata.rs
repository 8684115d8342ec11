//! Metadata nodes and debug records.

use super::constant::Typed;
use super::names::Quoted;
use super::{Commas, Piece, Printer, when};
use crate::downgrade::knows_debug_field;
use crate::spelling::NAME_BYTES;
use lanewright_ir::{Body, DebugRecord, DebugRecordKind, Location, Md, MdNode, MdValue, Name, Value};

/// The name of a kind of attachment, or of named metadata.
pub struct Kind(pub Name);

impl Piece for Kind {
    fn put(self, printer: &mut Printer) {
        let name = printer.cx.name_bytes(self.0);
        let (first, rest) = name.split_at(name.len().min(1));
        put!(printer, "!");
        printer.escaped(first, |byte| NAME_BYTES[usize::from(byte)] && !byte.is_ascii_digit());
        printer.escaped(rest, |byte| NAME_BYTES[usize::from(byte)]);
    }
}

impl Piece for Md {
    fn put(self, printer: &mut Printer) {
        if printer.node_numbers.len() <= self.index() {
            printer.node_numbers.resize(self.index() + 1, 0);
        }
        if printer.node_numbers[self.index()] == 0 {
            if let Some(node @ MdNode::Specialized { kind, .. }) = printer.cx.node_data(self)
                && printer.cx.name_bytes(*kind) == b"DIExpression"
            {
                return printer.node(node);
            }
            printer.nodes.push(self);
            printer.node_numbers[self.index()] = printer.nodes.len() as u32;
        }
        put!(printer, "!", printer.node_numbers[self.index()] - 1);
    }
}

impl Piece for MdValue {
    fn put(self, printer: &mut Printer) {
        match self {
            MdValue::Null => put!(printer, "null"),
            MdValue::Node(node) => put!(printer, node),
            MdValue::String(text) => put!(printer, "!", Quoted(text)),
            MdValue::Constant(constant) => match printer.cx.as_global(constant) {
                Some(id) if !printer.globals.contains(id) => put!(printer, "null"),
                _ => put!(printer, Typed(constant)),
            },
            MdValue::Number(number) => put!(printer, number),
            MdValue::Word(word) => put!(printer, &*printer.cx.name_text(word)),
        }
    }
}

impl Printer<'_> {
    /// Of every node that was mentioned, and of those that these mention.
    pub(super) fn node_definitions(&mut self) {
        let mut next = 0u32;
        while let Some(&node) = self.nodes.get(next as usize) {
            put!(self, "!", next, " = ");
            match self.cx.node_data(node) {
                Some(node) => self.node(node),
                None => put!(self, "!{}"),
            }
            put!(self, "\n");
            next += 1;
        }
    }

    fn node(&mut self, node: &MdNode) {
        put!(self, when(node.is_distinct(), "distinct "));
        match node {
            MdNode::Tuple { items, .. } => put!(self, "!{", Commas(items.iter().copied()), "}"),
            MdNode::Location(location) => self.location(location),
            MdNode::Specialized { kind, fields, .. } => {
                put!(self, Kind(*kind), "(");
                let (cx, version) = (self.cx, self.version);
                let is_known = |label| knows_debug_field(cx.name_bytes(*kind), cx.name_bytes(label), version);
                for (index, &(label, value)) in fields.iter().filter(|field| is_known(field.0)).enumerate() {
                    put!(self, when(index > 0, ", "));
                    self.field(*kind, label, value);
                }
                put!(self, ")");
            }
        }
    }

    fn field(&mut self, kind: Name, label: Name, value: MdValue) {
        let label = self.cx.name_text(label);
        let takes_any = || label == "extraData" || (label == "value" && self.cx.name_bytes(kind) != b"DIMacro");
        let is_plain_string = matches!(value, MdValue::String(_)) && !takes_any();
        put!(self, when(!label.is_empty(), (&*label, ": ")));
        match value {
            // In a field that takes any metadata, a string is spelled as metadata.
            MdValue::String(text) if is_plain_string => put!(self, Quoted(text)),
            MdValue::Node(node) if label == "operands" => {
                put!(self, "{", Commas(self.cx.node_items(node).iter().copied()), "}");
            }
            _ => put!(self, value),
        }
    }

    fn location(&mut self, location: &Location) {
        let Location { line, column, scope, inlined_at, implicit_code, atom_group, atom_rank, .. } = *location;
        put!(self, "!DILocation(line: ", line, when(column != 0, (", column: ", column)));
        put!(self, ", scope: ", scope.map_or(MdValue::Null, MdValue::Node));
        put!(self, inlined_at.filter(|&node| self.has_scope(node)).map(|node| (", inlinedAt: ", node)));
        put!(self, when(implicit_code, ", isImplicitCode: true"));
        if self.version >= 21 {
            put!(self, when(atom_group != 0, (", atomGroup: ", atom_group)));
            put!(self, when(atom_rank != 0, (", atomRank: ", u32::from(atom_rank))));
        }
        put!(self, ")");
    }

    /// False for a location that serves only our own messages.
    pub(super) fn has_scope(&self, location: Md) -> bool {
        self.cx.location(location).is_none_or(|location| location.scope.is_some())
    }

    fn weak_value(&self, body: &Body, value: Value) -> Typed<Value> {
        let value = body.resolve_weak(value);
        let is_lost = value.as_inst().is_some_and(|inst| !body.is_placed(inst));
        Typed(if is_lost { self.cx.poison(body.type_of(value)).into() } else { value })
    }

    fn weak_operand(&mut self, body: &Body, value: Option<Value>) {
        match value {
            Some(value) => put!(self, self.weak_value(body, value)),
            None => put!(self, "!{}"),
        }
    }

    pub(super) fn debug_record(&mut self, body: &Body, record: &DebugRecord) {
        if record.kind == DebugRecordKind::DeclareValue && self.version < 22 {
            return;
        }
        put!(self, "    #", record.kind.keyword(), "(");
        if record.is_list {
            let values: Vec<_> = record.values.iter().map(|&value| self.weak_value(body, value)).collect();
            put!(self, "!DIArgList(", Commas(values.into_iter()), "), ");
        } else if record.kind != DebugRecordKind::Label {
            self.weak_operand(body, record.values.first().copied());
            put!(self, ", ");
        }
        put!(self, record.variable, ", ", record.expression.map(|expression| (expression, ", ")));
        if let Some((id, address, expression)) = record.assignment {
            put!(self, id, ", ");
            self.weak_operand(body, address);
            put!(self, ", ", expression, ", ");
        }
        put!(self, record.location, ")\n");
    }
}
