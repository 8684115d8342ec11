//! Joins relocatable ELF objects into one, as `ld -r` does: sections of one name follow each other, and each symbol
//! stands once.

use object::read::elf::{ElfFile64, SectionHeader};
use object::write::{self, SectionId, Symbol, SymbolId, SymbolSection};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags, SectionKind};
use object::{SymbolFlags, SymbolKind, SymbolScope, elf};
use std::collections::HashMap;

type Input<'a> = ElfFile64<'a, Endianness>;

struct Merger<'a> {
    output: write::Object<'a>,
    sections: HashMap<&'a [u8], SectionId>,
    globals: HashMap<&'a [u8], SymbolId>,
}

/// Where each section of an input went, by its index.
type Placements = HashMap<usize, (SectionId, u64)>;

impl<'a> Merger<'a> {
    fn add_sections(&mut self, input: &Input<'a>) -> Option<Placements> {
        let mut placements = Placements::new();
        for section in input.sections() {
            let header = section.elf_section_header();
            let (sh_type, flags) = (header.sh_type(input.endian()), header.sh_flags(input.endian()));
            if matches!(sh_type, elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_STRTAB | elf::SHT_RELA) {
                continue;
            }
            if flags & u64::from(elf::SHF_GROUP | elf::SHF_LINK_ORDER) != 0 || header.sh_link(input.endian()) != 0 {
                return None;
            }
            let (name, is_zeros) = (section.name_bytes().ok()?, sh_type == elf::SHT_NOBITS);
            let kind = if is_zeros { SectionKind::UninitializedData } else { SectionKind::Elf(sh_type) };
            // The writer cannot state the size of an entry, which the linker would need to merge equal constants.
            let flags = SectionFlags::Elf { sh_flags: flags & !u64::from(elf::SHF_MERGE | elf::SHF_STRINGS) };
            let id =
                *self.sections.entry(name).or_insert_with(|| self.output.add_section(Vec::new(), name.to_vec(), kind));
            let merged = self.output.section_mut(id);
            if ![SectionFlags::None, flags].contains(&std::mem::replace(&mut merged.flags, flags)) {
                return None;
            }
            let align = section.align().max(1);
            let offset = if is_zeros {
                merged.append_bss(section.size(), align)
            } else {
                merged.append_data(section.data().ok()?, align)
            };
            placements.insert(section.index().0, (id, offset));
        }
        Some(placements)
    }

    /// Gives for each symbol's index its symbol in the output, and what to add to that.
    fn add_symbols(
        &mut self,
        input: &Input<'a>,
        placements: &Placements,
        is_local: &impl Fn(&[u8]) -> bool,
    ) -> Option<HashMap<usize, (SymbolId, u64)>> {
        let mut symbols = HashMap::new();
        for symbol in input.symbols().filter(|symbol| symbol.kind() != SymbolKind::File) {
            let (name, raw) = (symbol.name_bytes().ok()?, symbol.elf_symbol());
            let place = symbol.section_index().and_then(|index| placements.get(&index.0).copied());
            if !(place.is_some() || symbol.is_undefined()) {
                return None;
            }
            if let (SymbolKind::Section, Some((section, offset))) = (symbol.kind(), place) {
                symbols.insert(symbol.index().0, (self.output.section_symbol(section), offset));
                continue;
            }
            let stays_inside = symbol.is_local() || is_local(name);
            let (st_info, st_other) = if stays_inside { (raw.st_type(), 0) } else { (raw.st_info, raw.st_other) };
            let merged = Symbol {
                name: name.to_vec(),
                value: place.map_or(0, |place| place.1 + symbol.address()),
                size: symbol.size(),
                kind: SymbolKind::Label,
                scope: if stays_inside { SymbolScope::Compilation } else { SymbolScope::Dynamic },
                weak: false,
                section: place.map_or(SymbolSection::Undefined, |place| SymbolSection::Section(place.0)),
                flags: SymbolFlags::Elf { st_info, st_other },
            };
            let id = match self.globals.get(name).filter(|_| !symbol.is_local()) {
                Some(&id) => {
                    place.inspect(|_| *self.output.symbol_mut(id) = merged);
                    id
                }
                None => self.output.add_symbol(merged),
            };
            self.globals.extend((!symbol.is_local()).then_some((name, id)));
            symbols.insert(symbol.index().0, (id, 0));
        }
        Some(symbols)
    }
}

/// `is_local` names the global symbols that no other object is to see.
pub fn merge<'a>(objects: impl Iterator<Item = &'a [u8]>, is_local: impl Fn(&[u8]) -> bool) -> Option<Vec<u8>> {
    let inputs: Vec<Input> = objects.map(|bytes| Input::parse(bytes).ok()).collect::<Option<_>>()?;
    let first = inputs.first()?;
    let mut output = write::Object::new(object::BinaryFormat::Elf, first.architecture(), first.endian());
    output.flags = first.flags();
    for file in first.symbols().filter(|symbol| symbol.kind() == SymbolKind::File) {
        output.add_file_symbol(file.name_bytes().ok()?.to_vec());
    }
    let mut merger = Merger { output, sections: HashMap::new(), globals: HashMap::new() };
    for input in &inputs {
        let placements = merger.add_sections(input)?;
        let symbols = merger.add_symbols(input, &placements, &is_local)?;
        for section in input.sections() {
            for (offset, relocation) in section.relocations() {
                let RelocationTarget::Symbol(target) = relocation.target() else { return None };
                let (&(id, start), &(symbol, shift)) = (placements.get(&section.index().0)?, symbols.get(&target.0)?);
                let (addend, flags) = (relocation.addend() + shift as i64, relocation.flags());
                merger
                    .output
                    .add_relocation(id, write::Relocation { offset: start + offset, symbol, addend, flags })
                    .ok()?;
            }
        }
    }
    merger.output.write().ok()
}
