//! Puts unwind tables into an object.

use super::{LINKER_FAILURE, Writer, generic};
use crate::relocatable::Relocatable;
use crate::{Code, Symbol, frames};
use gimli::write::EhFrame;
use lanewright_ir::GlobalId;
use object::write::{Comdat, SectionId, SymbolId};
use object::{BinaryFormat, ComdatKind, RelocationFlags, RelocationKind, SectionKind};

impl Writer<'_> {
    /// A place in a function, through its section, so that no other object's symbol can take its place.
    fn place_in(&mut self, function: usize, offset: i64) -> (SymbolId, i64) {
        let (section, start) = self.places[function];
        (self.object.section_symbol(section), start as i64 + offset)
    }

    pub(super) fn dwarf_frames(&mut self, functions: &[(GlobalId, Code)]) {
        let mut frames = EhFrame(Relocatable::new());
        frames::dwarf_table(functions.iter().map(|pair| &pair.1)).write_eh_frame(&mut frames).expect(LINKER_FAILURE);
        let is_elf = self.object.format() == BinaryFormat::Elf;
        let (segment, name) = if is_elf { ("", ".eh_frame") } else { ("__TEXT", "__eh_frame") };
        let section = self.object.add_section(segment.into(), name.into(), SectionKind::ReadOnlyData);
        if !is_elf {
            use object::macho::{S_ATTR_LIVE_SUPPORT, S_ATTR_NO_TOC, S_ATTR_STRIP_STATIC_SYMS, S_COALESCED};
            let flags = S_COALESCED | S_ATTR_NO_TOC | S_ATTR_STRIP_STATIC_SYMS | S_ATTR_LIVE_SUPPORT;
            self.object.section_mut(section).flags = object::SectionFlags::MachO { flags };
        }
        self.object.append_section_data(section, frames.0.bytes(), 8);
        for relocation in &frames.0.relocations {
            let gimli::write::RelocationTarget::Symbol(function) = relocation.target else { continue };
            let offset = relocation.offset as u64;
            if is_elf {
                let (symbol, addend) = self.place_in(function, relocation.addend);
                self.relocate(section, offset, symbol, addend, generic(RelocationKind::Relative, 32));
                continue;
            }
            // Mach-O spells a distance as a pair: the start of the section is taken away, and the function added.
            let (start, target) = (self.start_of(section), self.symbol(Symbol::Global(functions[function].0)));
            let pair = [
                (target, object::macho::X86_64_RELOC_UNSIGNED, -(offset as i64)),
                (start, object::macho::X86_64_RELOC_SUBTRACTOR, 0),
            ];
            for (symbol, r_type, addend) in pair {
                self.relocate(
                    section,
                    offset,
                    symbol,
                    addend,
                    RelocationFlags::MachO { r_type, r_pcrel: false, r_length: 2 },
                );
            }
        }
    }

    fn windows_sections(&mut self) -> [SectionId; 2] {
        [".pdata", ".xdata"].map(|name| self.object.add_section(Vec::new(), name.into(), SectionKind::ReadOnlyData))
    }

    /// The tables of a function that the linker may drop go with it.
    fn comdat_sections(&mut self, index: usize, id: GlobalId) -> [SectionId; 2] {
        let (own, symbol) = (self.windows_sections(), self.symbol(Symbol::Global(id)));
        for section in own {
            self.object.section_symbol(section);
        }
        self.object.add_comdat(Comdat {
            kind: ComdatKind::Any,
            symbol,
            sections: vec![self.places[index].0, own[0], own[1]],
        });
        own
    }

    pub(super) fn windows_frames(&mut self, functions: &[(GlobalId, Code)]) {
        let shared = self.windows_sections();
        for (index, (id, code)) in functions.iter().enumerate() {
            let [ranges, details] =
                if self.is_comdat(&self.module.globals[*id]) { self.comdat_sections(index, *id) } else { shared };
            let info = self.object.append_section_data(details, &frames::windows_info(code), 4);
            let entry = self.object.append_section_data(ranges, &[0; 12], 4);
            let words = [
                self.place_in(index, 0),
                self.place_in(index, code.bytes.len() as i64),
                (self.object.section_symbol(details), info as i64),
            ];
            for ((symbol, addend), offset) in words.into_iter().zip([0, 4, 8]) {
                self.relocate(ranges, entry + offset, symbol, addend, generic(RelocationKind::ImageOffset, 32));
            }
        }
    }
}
