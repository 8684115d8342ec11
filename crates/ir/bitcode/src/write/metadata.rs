//! The module's metadata: strings, then constants, then nodes.
//!
//! A node that is not distinct comes after its operands, but for cycles, so that a reader can make it at once. The
//! operands of a distinct node wait their turn, which keeps the walk shallow.

use super::stream::{Bits, Block};
use super::{Numbering, Operands, Writer};
use crate::format::code::{block, metadata::*};
use crate::{Fallible, unsupported};
use lanewright_ir::{Constant, Location, Md, MdNode, MdValue, Name};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// An operand of a node's record.
#[derive(Clone, Copy)]
pub enum Word {
    Plain(u64),
    /// Written as one more than its number, or 0.
    Item(MdValue),
    /// Written as its number.
    Scope(Md),
}

pub type Words = SmallVec<[Word; 4]>;

#[derive(Default)]
pub struct Metadata {
    strings: Numbering<Name>,
    constants: Numbering<Constant>,
    nodes: Numbering<Md>,
    /// Of each numbered node: the code and the operands.
    records: Vec<(u64, Words)>,
    seen: FxHashSet<Md>,
    /// Operands of distinct nodes.
    waiting: Vec<Md>,
}

impl Metadata {
    pub fn count(&self) -> u64 {
        self.strings.len() + self.constants.len() + self.nodes.len()
    }

    pub fn node_number(&self, node: Md) -> u64 {
        self.strings.len() + self.constants.len() + self.nodes.numbers[&node]
    }

    /// One more than its number, or 0 for null and for the address of a global that is gone.
    pub fn word(&self, item: MdValue) -> u64 {
        let number = match item {
            MdValue::Node(node) => Some(self.node_number(node)),
            MdValue::String(text) => Some(self.strings.numbers[&text]),
            MdValue::Constant(value) => self.constants.numbers.get(&value).map(|number| self.strings.len() + number),
            MdValue::Null | MdValue::Number(_) | MdValue::Word(_) => None,
        };
        number.map_or(0, |number| number + 1)
    }
}

impl Writer<'_> {
    pub(super) fn note_module_metadata(&mut self) -> Fallible {
        let module = self.module;
        let attached = module.globals.ids().flat_map(|id| &module.globals[id].metadata).map(|attachment| &attachment.1);
        module.named_metadata.iter().flat_map(|list| &list.1).chain(attached).try_for_each(|&node| self.note_node(node))
    }

    pub(super) fn note_waiting_nodes(&mut self) -> Fallible {
        while let Some(node) = self.metadata.waiting.pop() {
            self.note_node(node)?;
        }
        Ok(())
    }

    pub(super) fn note_item(&mut self, item: MdValue) -> Fallible {
        match item {
            MdValue::Null => {}
            MdValue::Node(node) => self.note_node(node)?,
            MdValue::String(text) => _ = self.metadata.strings.number(text),
            MdValue::Constant(value)
                if self.cx.as_global(value).is_some_and(|id| !self.module.globals.contains(id)) => {}
            MdValue::Constant(value) => {
                self.constant(value)?;
                self.metadata.constants.number(value);
            }
            MdValue::Number(_) | MdValue::Word(_) => return Err(unsupported("a bare word in the place of metadata")),
        }
        Ok(())
    }

    pub(super) fn note_node(&mut self, root: Md) -> Fallible {
        if !self.metadata.seen.insert(root) {
            return Ok(());
        }
        // Each node with its record, and how many of its operands are noted.
        let mut path = vec![(root, self.node_record(root)?, 0)];
        while let Some((node, record, done)) = path.last_mut() {
            let (node, word) = (*node, record.1.get(*done).copied());
            *done += 1;
            match word {
                Some(Word::Item(MdValue::Node(operand)) | Word::Scope(operand)) => {
                    if self.cx.node_data(node).is_some_and(MdNode::is_distinct) {
                        self.metadata.waiting.push(operand);
                    } else if self.metadata.seen.insert(operand) {
                        path.push((operand, self.node_record(operand)?, 0));
                    }
                }
                Some(Word::Item(item)) => self.note_item(item)?,
                Some(Word::Plain(_)) => {}
                None => {
                    self.metadata.nodes.number(node);
                    self.metadata.records.extend(path.pop().map(|entry| entry.1));
                }
            }
        }
        Ok(())
    }

    /// Nothing for a location that serves only our own messages.
    pub(super) fn debug_location(&self, node: Option<Md>) -> Option<(Md, Location)> {
        let location = *self.cx.location(node?)?;
        let has_scope = |&node: &Md| self.cx.location(node).is_none_or(|location| location.scope.is_some());
        Some((location.scope?, Location { inlined_at: location.inlined_at.filter(has_scope), ..location }))
    }

    /// How many words end a location's record: whether the code is implicit, and from LLVM 21 on its atom.
    pub(super) fn location_extras(&self) -> usize {
        if self.version < 21 { 1 } else { 3 }
    }

    fn node_record(&self, node: Md) -> Fallible<(u64, Words)> {
        Ok(match self.cx.node_data(node) {
            None => (TUPLE, Words::new()),
            Some(MdNode::Tuple { distinct, items }) => {
                (if *distinct { DISTINCT_TUPLE } else { TUPLE }, items.iter().map(|&item| Word::Item(item)).collect())
            }
            Some(MdNode::Location(_)) => {
                let (scope, at) =
                    self.debug_location(Some(node)).ok_or_else(|| unsupported("a location with no scope"))?;
                let start = [at.distinct.into(), at.line.into(), at.column.into()].map(Word::Plain);
                let scopes = [Word::Scope(scope), Word::Item(at.inlined_at.map_or(MdValue::Null, MdValue::Node))];
                let end = [at.implicit_code.into(), at.atom_group.into(), at.atom_rank.into()].map(Word::Plain);
                (LOCATION, start.into_iter().chain(scopes).chain(end).take(5 + self.location_extras()).collect())
            }
            Some(MdNode::Specialized { kind, distinct, fields }) => {
                super::debug_info::record(self.cx, self.version, *kind, *distinct, fields)?
            }
        })
    }

    pub(super) fn attachments(&mut self, attachments: &[(Name, Md)], out: &mut Operands) {
        out.extend(
            attachments.iter().flat_map(|&(kind, node)| [self.kinds.number(kind), self.metadata.node_number(node)]),
        );
    }

    pub(super) fn metadata_block(&mut self) -> Fallible<Block> {
        let (cx, module, mut out) = (self.cx, self.module, Block::new(block::METADATA));
        let strings = self.metadata.strings.items.iter().map(|&text| cx.name_bytes(text));
        if strings.len() > 0 {
            let mut lengths = Bits::default();
            strings.clone().for_each(|text| lengths.variable(text.len() as u64, 6));
            let mut blob = lengths.finish();
            let leading = [strings.len() as u64, blob.len() as u64];
            strings.for_each(|text| blob.extend(text));
            out.blob(STRINGS, &leading, &blob);
        }
        for value in self.metadata.constants.items.clone() {
            out.record(VALUE, &[self.ty(cx.constant_type(value))?, self.constant(value)?]);
        }
        for (code, words) in std::mem::take(&mut self.metadata.records) {
            let operand = |&word: &Word| match word {
                Word::Plain(number) => number,
                Word::Item(item) => self.metadata.word(item),
                Word::Scope(node) => self.metadata.node_number(node),
            };
            out.record(code, &words.iter().map(operand).collect::<Operands>());
        }
        for (name, nodes) in &module.named_metadata {
            out.text(NAME, &[], cx.name_bytes(*name));
            out.record(NAMED, &nodes.iter().map(|&node| self.metadata.node_number(node)).collect::<Operands>());
        }
        for id in self.globals.order.clone().into_iter().filter(|&id| module.bodies.get(id).is_none()) {
            let mut operands = Operands::from_slice(&[self.globals.number(id)?]);
            self.attachments(&module.globals[id].metadata, &mut operands);
            if operands.len() > 1 {
                out.record(GLOBAL_ATTACHMENT, &operands);
            }
        }
        Ok(out)
    }
}
