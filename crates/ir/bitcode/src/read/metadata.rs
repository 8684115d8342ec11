//! Blocks of metadata.
//!
//! LLVM writes a node that is not distinct after its operands, but for cycles. So the distinct nodes are reserved, the
//! others are built in order, which makes equal ones into one, and the distinct ones are defined last.

use super::stream::{Bits, Block, Record};
use super::{Reader, lookup};
use crate::format::code::metadata::*;
use crate::{Fallible, damage, require};
use lanewright_ir::{Location, Md, MdNode, MdValue, Name, Type};

#[derive(Clone)]
pub enum Item {
    Known(MdValue),
    /// A node that is neither built nor reserved yet.
    Waiting,
    /// Wraps a value of the function, by its number.
    Local(Type, u64),
    /// A `!DIArgList`, by the numbers of its items.
    List(Box<[u64]>),
}

fn is_distinct(record: &Record) -> bool {
    match record.code {
        TUPLE => false,
        DISTINCT_TUPLE => true,
        _ => record.peek().first().is_some_and(|word| word & 1 != 0),
    }
}

impl Reader<'_> {
    pub(super) fn metadata_kinds(&mut self, mut block: Block) -> Fallible {
        let mut record = Record::default();
        while block.record(&mut record)? {
            if record.code != KIND {
                return record.unknown("metadata kind");
            }
            self.kinds.insert(record.take()?, self.cx.name(record.text()));
        }
        Ok(())
    }

    pub(super) fn metadata(&mut self, mut block: Block) -> Fallible {
        let (mut record, mut name) = (Record::default(), Name::EMPTY);
        let (mut uniqued, mut distinct, mut users) = (Vec::new(), Vec::new(), Vec::new());
        while block.record(&mut record)? {
            match record.code {
                INDEX | INDEX_OFFSET => {}
                STRINGS => self.metadata_strings(&mut record)?,
                VALUE => self.items.push(self.wrapped_value(&mut record)?),
                ARGUMENT_LIST => self.items.push(Item::List(record.rest().into())),
                NAME => name = self.cx.name(record.text()),
                NAMED | GLOBAL_ATTACHMENT => users.push((name, record.clone())),
                _ if is_distinct(&record) => {
                    distinct.push((self.items.len(), record.clone()));
                    self.items.push(Item::Known(MdValue::Node(self.cx.reserve_node())));
                }
                _ => {
                    uniqued.push((self.items.len(), record.clone()));
                    self.items.push(Item::Waiting);
                }
            }
        }
        for (index, mut record) in uniqued.into_iter().chain(distinct) {
            let node = self.node_definition(&mut record)?;
            match self.items[index] {
                Item::Known(MdValue::Node(reserved)) => drop(self.cx.define_node(reserved, node)),
                _ => self.items[index] = Item::Known(MdValue::Node(self.cx.node(node))),
            }
        }
        for (name, mut record) in users {
            if record.code == NAMED {
                let nodes = record.rest().iter().map(|&number| self.node(number)).collect::<Fallible<_>>()?;
                self.module.named_metadata.push((name, nodes));
            } else {
                let id = self.global_id(&mut record)?;
                self.attach_to_global(id, &mut record)?;
            }
        }
        Ok(())
    }

    /// The blob holds their lengths, and from an offset their bytes.
    fn metadata_strings(&mut self, record: &mut Record) -> Fallible {
        const CUT: &str = "the strings of metadata are cut short";
        let (count, offset) = (record.take()?, record.narrow()?);
        let (lengths, mut bytes) = record.blob.split_at_checked(offset).ok_or_else(|| damage(CUT))?;
        let mut lengths = Bits::new(lengths);
        for _ in 0..count {
            let text = bytes.split_off(..lengths.variable(6)? as usize).ok_or_else(|| damage(CUT))?;
            self.items.push(Item::Known(MdValue::String(self.cx.name(text))));
        }
        Ok(())
    }

    fn wrapped_value(&self, record: &mut Record) -> Fallible<Item> {
        let (ty, number) = (self.ty(record)?, record.take()?);
        let Some(constant) = self.values.get(number as usize).and_then(|value| value.as_constant()) else {
            return Ok(Item::Local(ty, number));
        };
        require(self.cx.constant_type(constant) == ty, "metadata and its value differ in type")?;
        // Metadata never adds instructions, so a constant that would need some is lost to it.
        let is_lost = self.expressions.needs_instructions(constant);
        Ok(Item::Known(MdValue::Constant(if is_lost { self.cx.poison(ty) } else { constant })))
    }

    pub(super) fn item(&mut self, number: u64) -> Fallible<MdValue> {
        match *lookup(&self.items, number, "metadata")? {
            Item::Known(value) => Ok(value),
            Item::Waiting => {
                let reserved = MdValue::Node(self.cx.reserve_node());
                self.items[number as usize] = Item::Known(reserved);
                Ok(reserved)
            }
            Item::Local(..) | Item::List(_) => Err(damage("a node holds a function's value")),
        }
    }

    /// By one more than its number, or 0 for null.
    pub(super) fn optional_item(&mut self, word: u64) -> Fallible<MdValue> {
        word.checked_sub(1).map_or(Ok(MdValue::Null), |number| self.item(number))
    }

    pub(super) fn node(&mut self, number: u64) -> Fallible<Md> {
        if let MdValue::Node(node) = self.item(number)? { Ok(node) } else { Err(damage("metadata is not a node")) }
    }

    fn node_definition(&mut self, record: &mut Record) -> Fallible<MdNode> {
        let distinct = is_distinct(record);
        let node = match record.code {
            TUPLE | DISTINCT_TUPLE => {
                let items = record.rest().iter().map(|&word| self.optional_item(word)).collect::<Fallible<_>>()?;
                MdNode::Tuple { distinct, items }
            }
            LOCATION => {
                record.take()?;
                MdNode::Location(Location { distinct, ..self.location(record, 0)? })
            }
            _ => self.debug_node(record, distinct)?,
        };
        record.finish("metadata").map(|()| node)
    }

    /// `scope_bias` is what the record adds to the number of the scope.
    pub(super) fn location(&mut self, record: &mut Record, scope_bias: u64) -> Fallible<Location> {
        self.debug_info.is_present = true;
        Ok(Location {
            line: record.narrow()?,
            column: record.narrow::<u16>()?.into(),
            scope: Some(self.node(record.take()?.wrapping_sub(scope_bias))?),
            inlined_at: record.take()?.checked_sub(1).map(|number| self.node(number)).transpose()?,
            implicit_code: record.or_zero() != 0,
            atom_group: if record.left() > 0 { record.narrow()? } else { 0 },
            atom_rank: if record.left() > 0 { record.narrow()? } else { 0 },
            ..Location::default()
        })
    }

    pub(super) fn attachment(&mut self, record: &mut Record) -> Fallible<(Name, Md)> {
        let kind = *self.kinds.get(&record.take()?).ok_or_else(|| damage("a kind of metadata is not defined"))?;
        self.debug_info.is_present |= kind == Name::DBG;
        Ok((kind, self.node(record.take()?)?))
    }

    pub(super) fn attach_to_global(&mut self, id: lanewright_ir::GlobalId, record: &mut Record) -> Fallible {
        while record.left() > 0 {
            let attachment = self.attachment(record)?;
            self.module.globals[id].metadata.push(attachment);
        }
        Ok(())
    }
}
