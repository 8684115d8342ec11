//! The entries of types, for the kinds that the ISPC front end describes.

use super::Describer;
use gimli::write::{AttributeValue, Expression, UnitEntryId};
use gimli::{DwAte, DwTag};
use lanewright_ir::{Md, MdValue};

const TAGS: [DwTag; 6] = [
    gimli::DW_TAG_pointer_type,
    gimli::DW_TAG_reference_type,
    gimli::DW_TAG_array_type,
    gimli::DW_TAG_structure_type,
    gimli::DW_TAG_enumeration_type,
    gimli::DW_TAG_member,
];
/// The nodes that have no field for their tag.
const KINDS: [(&str, DwTag); 3] = [
    ("DIBasicType", gimli::DW_TAG_base_type),
    ("DISubrange", gimli::DW_TAG_subrange_type),
    ("DIEnumerator", gimli::DW_TAG_enumerator),
];
const ENCODINGS: [DwAte; 4] =
    [gimli::DW_ATE_boolean, gimli::DW_ATE_float, gimli::DW_ATE_signed, gimli::DW_ATE_unsigned];
/// Fields, their attributes, and how many of a field's units make one of the attribute's.
const NUMBERS: [(&str, gimli::DwAt, i64); 3] = [
    ("size", gimli::DW_AT_byte_size, 8),
    ("offset", gimli::DW_AT_data_member_location, 8),
    ("count", gimli::DW_AT_count, 1),
];

impl Describer<'_> {
    /// In DWARF 2, the place of a member is code that adds its offset.
    fn number_value(&self, attribute: gimli::DwAt, number: u64) -> AttributeValue {
        if attribute != gimli::DW_AT_data_member_location || self.dwarf.unit.version() > 2 {
            return AttributeValue::Udata(number);
        }
        let mut expression = Expression::new();
        expression.op_plus_uconst(number);
        AttributeValue::Exprloc(expression)
    }

    fn type_entry(&mut self, parent: UnitEntryId, node: Md) -> UnitEntryId {
        let is_named = |label: &str, name: Option<&str>| self.md.text(node, label) == name.map(str::as_bytes);
        let by_kind = KINDS.into_iter().find(|row| self.md.is_kind(node, row.0)).map(|row| row.1);
        let tag = by_kind
            .or_else(|| TAGS.into_iter().find(|tag| is_named("tag", tag.static_string())))
            .unwrap_or(gimli::DW_TAG_unspecified_type);
        let encoding = ENCODINGS.into_iter().find(|encoding| is_named("encoding", encoding.static_string()));
        let entry = self.named(parent, tag, node);
        self.described.insert(node, entry);
        if let Some(encoding) = encoding {
            self.set(entry, gimli::DW_AT_encoding, AttributeValue::Encoding(encoding));
        }
        if let Some(value) = self.md.number(node, "value") {
            self.set(entry, gimli::DW_AT_const_value, AttributeValue::Sdata(value));
        }
        // A member with a size would be a bit field.
        for (label, attribute, unit) in NUMBERS.into_iter().skip(usize::from(tag == gimli::DW_TAG_member)) {
            if let Some(number) = self.md.number(node, label) {
                self.set(entry, attribute, self.number_value(attribute, (number / unit) as u64));
            }
        }
        self.set_type(entry, self.md.node(node, "baseType"));
        for &element in self.md.node(node, "elements").map_or(&[][..], |list| self.cx.node_items(list)) {
            if let MdValue::Node(element) = element {
                self.type_entry(entry, element);
            }
        }
        entry
    }

    pub(super) fn set_type(&mut self, entry: UnitEntryId, ty: Option<Md>) {
        let Some(ty) = ty else { return };
        let described = self.described.get(&ty).copied().unwrap_or_else(|| self.type_entry(self.dwarf.unit.root(), ty));
        self.set(entry, gimli::DW_AT_type, AttributeValue::UnitRef(described));
    }
}
