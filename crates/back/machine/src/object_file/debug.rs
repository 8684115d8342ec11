//! Puts the sections of debug information into an object.

use super::{LINKER_FAILURE, Writer, generic};
use crate::Symbol;
use crate::debug::{Form, Reference, Section, Target};
use object::read::macho::MachOFile64;
use object::write::SectionId;
use object::{BinaryFormat, Endianness, Object, ObjectSection, RelocationKind, RelocationTarget, SectionKind};

impl Writer<'_> {
    fn refer(&mut self, from: SectionId, reference: &Reference, sections: &[(&str, SectionId)]) {
        let (&Reference { offset, target, mut addend, form }, format) = (reference, self.object.format());
        let symbol = match (target, form, format) {
            // Apple's linker leaves these sections in the object, so no place in them moves.
            (_, Form::Distance, _) | (Target::Section(_), _, BinaryFormat::MachO) => {
                let bytes = &mut self.object.section_mut(from).data_mut()[offset..][..form.bytes()];
                return bytes.copy_from_slice(&addend.to_le_bytes()[..form.bytes()]);
            }
            (Target::Section(name), ..) => {
                self.object.section_symbol(sections.iter().find(|row| row.0 == name).expect("a section").1)
            }
            (Target::Global(id), _, BinaryFormat::MachO) => {
                let symbol = self.symbol(Symbol::Global(id));
                let (section, start) = (self.object.symbol(symbol).section.id(), self.object.symbol(symbol).value);
                addend += start as i64;
                section.map_or(symbol, |section| self.object.section_symbol(section))
            }
            (Target::Global(id), ..) => self.symbol(Symbol::Global(id)),
        };
        let kind = match form {
            Form::SectionNumber => RelocationKind::SectionIndex,
            Form::Offset if format == BinaryFormat::Coff => RelocationKind::SectionOffset,
            _ => RelocationKind::Absolute,
        };
        self.relocate(from, offset as u64, symbol, addend, generic(kind, 8 * form.bytes() as u8));
    }

    pub(super) fn debug_information(&mut self, sections: &[Section]) {
        let add = |section: &Section| {
            let (segment, name) = match self.object.format() {
                BinaryFormat::MachO => ("__DWARF", section.name.replace('.', "__")),
                _ => ("", section.name.to_owned()),
            };
            let id = self.object.add_section(segment.into(), name.into(), SectionKind::Debug);
            self.object.append_section_data(id, &section.bytes, 1);
            (section.name, id)
        };
        let added: Vec<_> = sections.iter().map(add).collect();
        for (section, &(_, id)) in sections.iter().zip(&added) {
            section.references.iter().for_each(|reference| self.refer(id, reference, &added));
        }
    }
}

/// In Mach-O, a place that is named by its section is written as its address in the object, and debuggers read it so.
/// Sections have addresses only once the object is written.
pub(super) fn add_section_addresses(object: &mut [u8]) {
    let file = MachOFile64::<Endianness>::parse(&*object).expect(LINKER_FAILURE);
    let mut sums = Vec::new();
    for section in file.sections() {
        for (offset, relocation) in section.relocations() {
            if let (RelocationTarget::Section(index), Some((start, _))) = (relocation.target(), section.file_range()) {
                sums.push(((start + offset) as usize, file.section_by_index(index).expect(LINKER_FAILURE).address()));
            }
        }
    }
    for (offset, address) in sums {
        let bytes = object[offset..].first_chunk_mut().expect("an address");
        *bytes = (u64::from_le_bytes(*bytes) + address).to_le_bytes();
    }
}
