//! Groups and lists of attributes.

use super::stream::Block;
use super::{Operands, Writer};
use crate::Fallible;
use crate::format::attribute::*;
use crate::format::code::{attributes, block};
use crate::format::{ATTRIBUTES, encode_signed};
use lanewright_ir::{AttrKind, AttrList, AttrValue, Attribute, Attrs, Captures, MemoryEffects, Name};
use lanewright_text::downgrade::{introduced, memory_places};
use rustc_hash::FxHashMap;

/// Both are numbered from 1.
pub struct Lists {
    groups: FxHashMap<(u64, Attrs), u64>,
    lists: FxHashMap<AttrList, u64>,
    pub group_block: Block,
    pub list_block: Block,
}

impl Lists {
    pub fn new() -> Lists {
        let (group_block, list_block) = (Block::new(block::ATTRIBUTE_GROUPS), Block::new(block::ATTRIBUTE_LISTS));
        Lists { groups: FxHashMap::default(), lists: FxHashMap::default(), group_block, list_block }
    }
}

/// Before LLVM 22, all other memory comes right after the places that the version knows.
fn memory_word(effects: MemoryEffects, version: u32) -> u64 {
    let (known, rest) = memory_places(effects, version);
    let mut word = MemoryEffects(effects.0 & ((1 << (2 * known)) - 1));
    if known < MemoryEffects::PLACES.len() {
        word = word.with(known, rest);
    }
    if known > MemoryEffects::ERRNO { word.0 | MEMORY_HAS_ERRNO } else { word.0 }
}

impl Writer<'_> {
    pub(super) fn attribute_list(&mut self, list: &AttrList) -> Fallible<u64> {
        if let Some(&number) = self.attributes.lists.get(list) {
            return Ok(number);
        }
        let places = [(FUNCTION, list.function), (0, list.result)].into_iter();
        let groups = places.chain((1..).zip(list.parameters().iter().copied())).filter(|group| group.1 != Attrs::NONE);
        let mut groups =
            groups.map(|(place, attrs)| self.attribute_group(place, attrs)).collect::<Fallible<Operands>>()?;
        groups.retain(|group| *group != 0);
        if groups.is_empty() {
            return Ok(0);
        }
        let number = self.attributes.lists.len() as u64 + 1;
        self.attributes.list_block.record(attributes::LIST, &groups);
        self.attributes.lists.insert(list.clone(), number);
        Ok(number)
    }

    fn attribute_group(&mut self, place: u64, attrs: Attrs) -> Fallible<u64> {
        if let Some(&number) = self.attributes.groups.get(&(place, attrs)) {
            return Ok(number);
        }
        let number = self.attributes.groups.len() as u64 + 1;
        let mut out = Operands::from_slice(&[number, place]);
        self.cx.attr_items(attrs).iter().try_for_each(|item| self.attribute(item, &mut out))?;
        // A group may not be empty, and all that this one had is too new.
        if out.len() == 2 {
            return Ok(0);
        }
        self.attributes.group_block.record(attributes::GROUP, &out);
        self.attributes.groups.insert((place, attrs), number);
        Ok(number)
    }

    fn attribute(&mut self, item: &Attribute, out: &mut Operands) -> Fallible {
        let (cx, kind) = (self.cx, || ATTRIBUTES.encode(item.kind));
        let terminated = |text| cx.name_bytes(text).iter().map(|&byte| u64::from(byte)).chain([0]);
        match item.value {
            AttrValue::Int(bits) if item.kind == AttrKind::Captures && self.version < introduced(item.kind) => {
                out.extend([PLAIN, NO_CAPTURE].into_iter().filter(|_| bits == Captures::NONE.0))
            }
            _ if self.version < introduced(item.kind) => {}
            AttrValue::None => out.extend([PLAIN, kind()?]),
            AttrValue::Int(bits) if item.kind == AttrKind::Captures => {
                out.extend([NUMBER, kind()?, swap_captures(bits)])
            }
            AttrValue::Int(bits) if item.kind == AttrKind::Memory => {
                out.extend([NUMBER, kind()?, memory_word(MemoryEffects(bits), self.version)])
            }
            AttrValue::Int(number) => out.extend([NUMBER, kind()?, number]),
            AttrValue::Type(ty) => out.extend([TYPE, kind()?, self.ty(ty)?]),
            AttrValue::Text(key, Name::EMPTY) => out.extend([KEY].into_iter().chain(terminated(key))),
            AttrValue::Text(key, value) => {
                out.extend([KEY_AND_VALUE].into_iter().chain(terminated(key)).chain(terminated(value)));
            }
            AttrValue::Range(low, high) => {
                let bits = cx.int_bits(cx.constant_type(low)).unwrap_or(0);
                let (low, high) = (self.integer_words(low), self.integer_words(high));
                out.extend([RANGE, kind()?, bits.into()]);
                out.extend((bits > 64).then_some(low.len() as u64 | (high.len() as u64) << 32));
                out.extend(low.into_iter().chain(high));
            }
            AttrValue::Ranges(ref ranges) => {
                out.extend([RANGES, kind()?, ranges.len() as u64, 64]);
                out.extend(ranges.iter().flat_map(|&(start, end)| [start, end]).map(encode_signed));
            }
        }
        Ok(())
    }
}
