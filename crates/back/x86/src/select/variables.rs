//! Where the source's variables are, for a debugger. Nothing here changes the code.

use super::Selector;
use crate::isa::Kind;
use crate::mir::{Binding, Variable};
use lanewright_ir::{DebugRecordKind, Inst, MdNode, ValueKind};

impl Selector<'_> {
    /// A value that is spread over several registers, or that is only made where it is used, is not described.
    pub(super) fn bind_variables(&mut self, inst: Inst) {
        for record in self.f.body.debug_records(inst).iter().filter(|record| record.kind != DebugRecordKind::Label) {
            let (key, count) = (
                (record.variable, self.cx.location(record.location).and_then(|location| location.inlined_at)),
                self.out.variables.len(),
            );
            let number = *self.variable_numbers.entry(key).or_insert(count);
            if number == count {
                self.out.variables.push(Variable { node: key.0, inlined_at: key.1, slot: None, bindings: Vec::new() });
            }
            let expression = record.expression.and_then(|node| self.cx.node_data(node));
            let is_plain = matches!(expression, Some(MdNode::Specialized { fields, .. }) if fields.is_empty());
            let value =
                record.values.first().filter(|_| is_plain && !record.is_list).map(|&value| self.f.resolve_weak(value));
            let value = value.filter(|value| value.as_inst().is_none_or(|inst| self.f.is_placed(inst)));
            if record.kind == DebugRecordKind::Declare {
                self.out.variables[number].slot = value.and_then(|value| self.slots.get(&value.as_inst()?).copied());
                continue;
            }
            let parts = value
                .filter(|&value| {
                    matches!(self.isa.kind(self.cx, self.f.type_of(value)), Some(Kind::Integer(_) | Kind::Vector(_)))
                })
                .map(|value| match value.kind() {
                    ValueKind::Inst(inst) => &self.results[inst][..],
                    ValueKind::Argument(index) => &self.arguments[index],
                    ValueKind::Constant(_) => &[],
                });
            let reg = if let Some(&[only]) = parts { Some(only) } else { None };
            self.out.variables[number].bindings.push(Binding {
                reg,
                block: self.out.blocks.len() - 1,
                start: self.out.instructions.len(),
            });
        }
    }
}
