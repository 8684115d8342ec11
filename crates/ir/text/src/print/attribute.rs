//! Attributes, in the forms that the chosen version of LLVM knows.

use super::names::Quoted;
use super::{Commas, Piece, Printer, when};
use crate::downgrade::{introduced, memory_places};
use crate::spelling::{ALLOC_KINDS, CONVENTIONS, FLOAT_CLASSES, MEMORY_ACCESSES};
use lanewright_ir::{AttrKind, AttrValue, Attribute, Attrs, Captures, MemoryEffects, Name};

/// The fewest keywords that make up `bits`.
fn keywords_of<'a>(table: &'a [(&str, u64)], mut bits: u64) -> Vec<&'a str> {
    let mut keywords = Vec::new();
    for &(keyword, mask) in table {
        if bits & mask == mask {
            keywords.push(keyword);
            bits &= !mask;
        }
    }
    keywords
}

/// Each attribute with a space before it.
impl Piece for Attrs {
    #[inline]
    fn put(self, printer: &mut Printer) {
        if self == Attrs::NONE {
            return;
        }
        if let Some(text) = printer.attribute_texts.get(&self) {
            return printer.out.push_str(text);
        }
        let start = printer.out.len();
        printer.cx.attr_items(self).iter().for_each(|item| printer.attribute(item, false));
        printer.attribute_texts.insert(self, printer.out[start..].into());
    }
}

/// A reference to the set as an attribute group.
pub struct Group(pub Attrs);

impl Piece for Group {
    fn put(self, printer: &mut Printer) {
        // LLVM refuses an empty group, which is what would be left of one that is all too new for it.
        if printer.cx.attr_items(self.0).iter().any(|item| introduced(item.kind) <= printer.version) {
            let number = *printer.group_numbers.entry(self.0).or_insert_with(|| {
                printer.groups.push(self.0);
                printer.groups.len() as u32 - 1
            });
            put!(printer, " #", number);
        }
    }
}

/// A calling convention with a space before it, or nothing for C's.
pub struct Convention(pub u32);

impl Piece for Convention {
    fn put(self, printer: &mut Printer) {
        match CONVENTIONS.iter().find(|entry| entry.1 == self.0) {
            Some((_, 0)) => {}
            Some(&(keyword, number)) if number != 12 => put!(printer, " ", keyword),
            _ => put!(printer, " cc ", self.0),
        }
    }
}

impl Printer<'_> {
    pub(super) fn attribute_groups(&mut self) {
        for (number, group) in (0u32..).zip(std::mem::take(&mut self.groups)) {
            put!(self, "attributes #", number, " = {");
            self.cx.attr_items(group).iter().for_each(|item| self.attribute(item, true));
            put!(self, " }\n");
        }
    }

    fn attribute(&mut self, item: &Attribute, in_group: bool) {
        if introduced(item.kind) > self.version {
            return put!(self, when(*item == Attribute::int(AttrKind::Captures, Captures::NONE.0), " nocapture"));
        }
        put!(self, " ", item.kind.keyword());
        match item.value {
            AttrValue::None => {}
            AttrValue::Int(value) => self.number_attribute(item.kind, value, in_group),
            AttrValue::Type(ty) => put!(self, "(", ty, ")"),
            AttrValue::Range(low, high) => {
                put!(self, "(", self.cx.constant_type(low), " ");
                self.integer(low);
                put!(self, ", ");
                self.integer(high);
                put!(self, ")");
            }
            AttrValue::Ranges(ref ranges) => {
                put!(self, "(", Commas(ranges.iter().map(|&(start, end)| ("(", (start, ", ", end), ")"))), ")");
            }
            AttrValue::Text(key, value) => put!(self, Quoted(key), when(value != Name::EMPTY, ("=", Quoted(value)))),
        }
    }

    fn number_attribute(&mut self, kind: AttrKind, value: u64, in_group: bool) {
        let (high, low) = ((value >> 32) as u32, value as u32);
        match kind {
            AttrKind::Align | AttrKind::AlignStack if in_group => put!(self, "=", value),
            AttrKind::Align => put!(self, " ", value),
            AttrKind::AllocKind => put!(self, "(\"", &*keywords_of(ALLOC_KINDS, value).join(","), "\")"),
            AttrKind::AllocSize => put!(self, "(", high, when(low != u32::MAX, (",", low)), ")"),
            AttrKind::Captures => self.captures(value & 15, value >> 4),
            AttrKind::Memory => self.memory(MemoryEffects(value)),
            AttrKind::NoFpClass => put!(self, "(", &*keywords_of(FLOAT_CLASSES, value).join(" "), ")"),
            AttrKind::UwTable => put!(self, when(value == 1, "(sync)")),
            AttrKind::VScaleRange => put!(self, "(", high, ",", low, ")"),
            _ => put!(self, "(", value, ")"),
        }
    }

    fn captures(&mut self, other: u64, returned: u64) {
        let list = |bits| if bits == 0 { "none".into() } else { keywords_of(&Captures::COMPONENTS, bits).join(", ") };
        let general = (other != 0 || returned == 0).then(|| list(other));
        let by_return = (other != returned).then(|| format!("ret: {}", list(returned)));
        put!(self, "(", Commas(general.iter().chain(&by_return).map(String::as_str)), ")");
    }

    fn memory(&mut self, effects: MemoryEffects) {
        let (known_places, rest) = memory_places(effects, self.version);
        let access = |place| MEMORY_ACCESSES[usize::from(effects.at(place).0)];
        let special = (0..known_places).filter(|&place| place != MemoryEffects::OTHER && effects.at(place) != rest);
        let general = when(rest.0 != 0 || effects == MemoryEffects::NONE, ("", "", MEMORY_ACCESSES[rest.0 as usize]));
        let special = special.map(|place| (MemoryEffects::PLACES[place], ": ", access(place)));
        put!(self, "(", Commas(general.into_iter().chain(special)), ")");
    }
}
