//! Attributes. A group is the set at one place, and a list names the groups of a function or a call.

use super::stream::{self, Block, Record};
use super::{Reader, lookup};
use crate::format::attribute::*;
use crate::format::{ATTRIBUTES, code, decode_signed};
use crate::{Fallible, damage, require, unsupported};
use lanewright_ir::{Align, AttrKind, AttrList, AttrValue, Attribute, Attrs, MemoryEffects, Name, int};
use lanewright_text::MAX_INT_BITS;
use rustc_hash::FxHashMap;

/// A place, and its attributes.
type Group = (u64, Attrs);

#[derive(Default)]
pub struct Lists {
    groups: FxHashMap<u64, Group>,
    lists: Vec<Vec<Group>>,
}

/// What an entry of this kind must hold.
fn form_of(kind: AttrKind) -> u64 {
    use AttrKind::*;
    match kind {
        ByRef | ByVal | ElementType | InAlloca | Preallocated | StructRet => TYPE,
        Align
        | AllocKind
        | AllocSize
        | Captures
        | Dereferenceable
        | DereferenceableOrNull
        | Memory
        | NoFpClass
        | AlignStack
        | UwTable
        | VScaleRange => NUMBER,
        Range => RANGE,
        Initializes => RANGES,
        _ => PLAIN,
    }
}

impl Reader<'_> {
    pub(super) fn attribute_groups(&mut self, mut block: Block) -> Fallible {
        let mut record = Record::default();
        while block.record(&mut record)? {
            if record.code != code::attributes::GROUP {
                return record.unknown("attribute");
            }
            let (id, place, mut items) = (record.take()?, record.take()?, Vec::new());
            while let Some(form) = record.optional() {
                items.push(self.attribute(form, &mut record)?);
            }
            self.attributes.groups.insert(id, (place, self.cx.attrs(items)));
        }
        Ok(())
    }

    pub(super) fn attribute_lists(&mut self, mut block: Block) -> Fallible {
        let (mut record, Lists { groups, lists }) = (Record::default(), &mut self.attributes);
        while block.record(&mut record)? {
            if record.code != code::attributes::LIST {
                return record.unknown("attribute");
            }
            let list = record.rest().iter().map(|id| groups.get(id).copied()).collect::<Option<_>>();
            lists.push(list.ok_or_else(|| damage("an attribute group is not defined"))?);
        }
        Ok(())
    }

    /// The list that a record names by one more than its index, for a function or a call of `count` arguments.
    pub(super) fn attribute_list(&self, number: u64, count: usize) -> Fallible<AttrList> {
        let mut list = AttrList::default();
        let Some(index) = number.checked_sub(1) else { return Ok(list) };
        for &(place, attrs) in lookup(&self.attributes.lists, index, "attribute list")? {
            match place {
                FUNCTION => list.function = attrs,
                0 => list.result = attrs,
                _ if place <= count as u64 => list.set_parameter(place as usize - 1, attrs),
                _ => return Err(damage("an attribute is past the last parameter")),
            }
        }
        Ok(list)
    }

    fn attribute(&self, form: u64, record: &mut Record) -> Fallible<Attribute> {
        if let KEY | KEY_AND_VALUE = form {
            let key = self.terminated_text(record)?;
            let value = if form == KEY { Name::EMPTY } else { self.terminated_text(record)? };
            return Ok(Attribute { kind: AttrKind::Text, value: AttrValue::Text(key, value) });
        }
        let kind = match record.take()? {
            NO_CAPTURE if form == PLAIN => return Ok(Attribute::int(AttrKind::Captures, 0)),
            number => ATTRIBUTES.decode(number)?,
        };
        if form != form_of(kind) {
            return Err(unsupported(format!("this form of `{}`", kind.keyword())));
        }
        let value = match form {
            NUMBER => AttrValue::Int(self.attribute_number(kind, record.take()?)?),
            TYPE => AttrValue::Type(self.any_type(record)?),
            RANGE => self.range(record)?,
            RANGES => {
                let (count, _bits) = (record.take()?, record.take()?);
                let range = |_| Ok((decode_signed(record.take()?), decode_signed(record.take()?)));
                AttrValue::Ranges((0..count).map(range).collect::<Fallible<_>>()?)
            }
            _ => AttrValue::None,
        };
        Ok(Attribute { kind, value })
    }

    fn terminated_text(&self, record: &mut Record) -> Fallible<Name> {
        let length = record.peek().iter().take_while(|&&byte| byte != 0).count();
        Ok(self.cx.name(stream::text(&record.several(length as u64 + 1)?[..length])))
    }

    fn attribute_number(&self, kind: AttrKind, number: u64) -> Fallible<u64> {
        let within = |mask: u64| number & !mask == 0;
        let (is_known, value) = match kind {
            AttrKind::Align | AttrKind::AlignStack => (Align::of(number).bytes() == number, number),
            AttrKind::Captures => (within(0xff), swap_captures(number)),
            AttrKind::Memory => (within(MEMORY_HAS_ERRNO | MemoryEffects::ANY.0), self.memory_effects(number).0),
            AttrKind::UwTable => (matches!(number, 1 | 2), number),
            AttrKind::AllocKind => (number != 0 && within(0x3f), number),
            AttrKind::NoFpClass => (number != 0 && within(0x3ff), number),
            _ => (true, number),
        };
        if is_known { Ok(value) } else { Err(unsupported(format!("`{}` of {number}", kind.keyword()))) }
    }

    /// As in text, a place that the producer did not know is part of the rest.
    fn memory_effects(&self, number: u64) -> MemoryEffects {
        let written = MemoryEffects(number & MemoryEffects::ANY.0);
        let rest = match (number & MEMORY_HAS_ERRNO != 0, self.version) {
            (false, _) => MemoryEffects::ERRNO,
            (true, ..22) => MemoryEffects::OTHER,
            (true, _) => return written,
        };
        (0..rest).fold(MemoryEffects::everywhere(written.at(rest)), |all, place| all.with(place, written.at(place)))
    }

    fn range(&self, record: &mut Record) -> Fallible<AttrValue> {
        let bits = record.take()?;
        require((1..=MAX_INT_BITS).contains(&bits), "a range has a bad width")?;
        let ty = self.cx.int_type(bits as u32);
        let word_counts = if bits > 64 { record.take()? } else { 1 << 32 | 1 };
        let mut bound = |count| record.several(count).map(|words| self.wide_integer(ty, words));
        Ok(AttrValue::Range(bound(word_counts & int::mask(32) as u64)?, bound(word_counts >> 32)?))
    }
}
