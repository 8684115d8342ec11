//! Writes a module's compiled functions and its variables as an x86-64 object: ELF, COFF or Mach-O.

mod debug;
mod unwind;

use crate::data::{Contents, contents};
use crate::debug::{LineTable, describe};
use crate::names::{is_weak, symbol_name};
use crate::{CODE_ALIGN, Code, Reach, Symbol, Unsupported, constant_align};
use lanewright_cpu::{Os, Triple};
use lanewright_ir::{DllStorage, Global, GlobalId, GlobalKind, Module, Name, Visibility};
use object::write::{self, Object, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationEncoding, RelocationFlags, RelocationKind, SectionKind,
    SymbolFlags, SymbolKind, SymbolScope,
};
use rustc_hash::FxHashMap;

const LINKER_FAILURE: &str = "the object's format can hold this";

struct Writer<'a> {
    module: &'a Module,
    object: Object<'a>,
    symbols: FxHashMap<Symbol, SymbolId>,
    /// Where each constant of the code is in its section.
    constants: FxHashMap<&'a [u8], u64>,
    named_sections: FxHashMap<Name, SectionId>,
    starts: FxHashMap<SectionId, SymbolId>,
    /// Where each function starts.
    places: Vec<(SectionId, u64)>,
}

fn generic(kind: RelocationKind, size: u8) -> RelocationFlags {
    RelocationFlags::Generic { kind, encoding: RelocationEncoding::Generic, size }
}

impl<'a> Writer<'a> {
    fn describe(&self, global: &Global) -> write::Symbol {
        let name = symbol_name(&self.module.cx, global);
        let scope = match global.visibility {
            _ if global.linkage.is_local() => SymbolScope::Compilation,
            Visibility::Hidden => SymbolScope::Linkage,
            _ if self.object.format() == BinaryFormat::Coff && global.dll_storage != DllStorage::Export => {
                SymbolScope::Linkage
            }
            _ => SymbolScope::Dynamic,
        };
        write::Symbol {
            name: name.strip_prefix(b"\x01").unwrap_or(&name).to_vec(),
            value: 0,
            size: 0,
            kind: if global.function().is_some() { SymbolKind::Text } else { SymbolKind::Data },
            scope,
            weak: is_weak(global) && !self.is_comdat(global),
            section: SymbolSection::Undefined,
            flags: SymbolFlags::None,
        }
    }

    /// Only what is defined or used gets a symbol.
    fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        if let Some(&id) = self.symbols.get(&symbol) {
            return id;
        }
        let id = match symbol {
            Symbol::Global(id) => self.object.add_symbol(self.describe(&self.module.globals[id])),
            Symbol::Library(name) => match self.module.find(name) {
                Some(id) => self.symbol(Symbol::Global(id)),
                None => {
                    let function = GlobalKind::Function(Default::default());
                    self.object.add_symbol(self.describe(&Global::new(
                        self.module.cx.name(name),
                        lanewright_ir::Type::VOID,
                        function,
                    )))
                }
            },
            Symbol::Constant(_) => unreachable!("a constant is a place in a section"),
        };
        *self.symbols.entry(symbol).or_insert(id)
    }

    /// Mach-O has no symbols for sections, so there it gets a local one.
    fn start_of(&mut self, section: SectionId) -> SymbolId {
        if self.object.format() != BinaryFormat::MachO {
            return self.object.section_symbol(section);
        }
        let name = format!("l_start{}", self.starts.len()).into_bytes();
        let (kind, scope, flags) = (SymbolKind::Data, SymbolScope::Compilation, SymbolFlags::None);
        let symbol = write::Symbol {
            name,
            value: 0,
            size: 0,
            kind,
            scope,
            weak: false,
            section: SymbolSection::Section(section),
            flags,
        };
        *self.starts.entry(section).or_insert_with(|| self.object.add_symbol(symbol))
    }

    fn section(&mut self, global: &Global, standard: StandardSection) -> SectionId {
        if self.is_comdat(global) && standard == StandardSection::Text {
            let section = self.object.add_section(
                Vec::new(),
                [b".text$", self.module.cx.name_bytes(global.name)].concat(),
                SectionKind::Text,
            );
            // Linkers expect the section's own symbol before the function's.
            self.object.section_symbol(section);
            return section;
        }
        if global.section == Name::EMPTY {
            return self.object.section_id(standard);
        }
        let name = self.module.cx.name_bytes(global.section).to_vec();
        *self
            .named_sections
            .entry(global.section)
            .or_insert_with(|| self.object.add_section(Vec::new(), name, standard.kind()))
    }

    fn relocate(&mut self, section: SectionId, offset: u64, symbol: SymbolId, addend: i64, flags: RelocationFlags) {
        self.object.add_relocation(section, write::Relocation { offset, symbol, addend, flags }).expect(LINKER_FAILURE);
    }

    fn variable(&mut self, id: GlobalId) -> Result<(), Unsupported> {
        let Some(Contents { size, align, is_constant, bytes, addresses }) = contents(self.module, id)? else {
            return Ok(());
        };
        let (global, symbol) = (&self.module.globals[id], self.symbol(Symbol::Global(id)));
        if bytes.is_empty() {
            let section = self.object.section_id(StandardSection::UninitializedData);
            self.object.add_symbol_bss(symbol, section, size, align);
            return Ok(());
        }
        let standard = match (is_constant, addresses.is_empty()) {
            (true, true) => StandardSection::ReadOnlyData,
            (true, false) => StandardSection::ReadOnlyDataWithRel,
            (false, _) => StandardSection::Data,
        };
        let section = self.section(global, standard);
        let start = self.object.add_symbol_data(symbol, section, &bytes, align);
        for (offset, target, addend) in addresses {
            let target = self.symbol(Symbol::Global(target));
            self.relocate(section, start + offset, target, addend, generic(RelocationKind::Absolute, 64));
        }
        Ok(())
    }

    fn relocate_code(&mut self, (section, start): (SectionId, u64), code: &'a Code) {
        for relocation in &code.relocations {
            let (symbol, offset) = match relocation.symbol {
                Symbol::Constant(index) => {
                    let (bytes, pool) =
                        (&code.constants[index as usize], self.object.section_id(StandardSection::ReadOnlyData));
                    let align = constant_align(bytes);
                    let offset = *self
                        .constants
                        .entry(bytes)
                        .or_insert_with(|| self.object.append_section_data(pool, bytes, align));
                    (self.start_of(pool), offset as i64)
                }
                symbol => (self.symbol(symbol), 0),
            };
            let (kind, encoding) = match (relocation.reach, self.object.format()) {
                (Reach::Call, BinaryFormat::Elf) => (RelocationKind::PltRelative, RelocationEncoding::X86Branch),
                (Reach::Call, _) => (RelocationKind::Relative, RelocationEncoding::X86Branch),
                (Reach::Direct, _) => (RelocationKind::Relative, RelocationEncoding::X86RipRelative),
                (Reach::Table, _) => (RelocationKind::GotRelative, RelocationEncoding::X86RipRelativeMovq),
            };
            let flags = match (relocation.reach, self.object.format()) {
                // The linker may then make the load a `lea`.
                (Reach::Table, BinaryFormat::Elf) => {
                    RelocationFlags::Elf { r_type: object::elf::R_X86_64_REX_GOTPCRELX }
                }
                _ => RelocationFlags::Generic { kind, encoding, size: 32 },
            };
            self.relocate(section, start + u64::from(relocation.offset), symbol, offset + relocation.addend, flags);
        }
    }

    /// COFF has no weak definitions. Each gets a section of its own, of which the linker keeps one copy.
    fn is_comdat(&self, global: &Global) -> bool {
        self.object.format() == BinaryFormat::Coff && is_weak(global)
    }
}

/// The oldest system that the triple names, as Mach-O packs it.
fn apple_version(triple: &str) -> write::MachOBuildVersion {
    let system = triple.split('-').nth(2).unwrap_or_default();
    let numbers = system.trim_start_matches(char::is_alphabetic).split('.').map(|number| number.parse().unwrap_or(0));
    let mut version = write::MachOBuildVersion::default();
    version.platform = object::macho::PLATFORM_MACOS;
    version.minos =
        numbers.zip([16, 8, 0]).fold(0, |packed, (number, shift): (u16, _)| packed | u32::from(number) << shift);
    version
}

pub fn write_object(module: &Module, functions: &[(GlobalId, Code)]) -> Result<Vec<u8>, Unsupported> {
    let format = match Triple::parse(&module.triple).os {
        Os::Windows => BinaryFormat::Coff,
        Os::Apple => BinaryFormat::MachO,
        _ => BinaryFormat::Elf,
    };
    let mut object = Object::new(format, Architecture::X86_64, Endianness::Little);
    object.add_file_symbol(module.cx.name_bytes(module.source_filename).to_vec());
    if format == BinaryFormat::MachO {
        object.set_macho_build_version(apple_version(&module.triple));
    }
    let (symbols, constants, named_sections, starts, places) = Default::default();
    let mut writer = Writer { module, object, symbols, constants, named_sections, starts, places };
    for (id, code) in functions {
        let section = writer.section(&module.globals[*id], StandardSection::Text);
        let symbol = writer.symbol(Symbol::Global(*id));
        let start = writer.object.add_symbol_data(symbol, section, &code.bytes, CODE_ALIGN);
        writer.places.push((section, start));
    }
    module.globals.ids().try_for_each(|id| writer.variable(id))?;
    for (index, (_, code)) in functions.iter().enumerate() {
        writer.relocate_code(writer.places[index], code);
    }
    match format {
        BinaryFormat::Coff => {
            writer.windows_frames(functions);
            // Microsoft's linker reads this spelling too.
            writer.object.add_coff_exports(write::CoffExportStyle::Gnu);
        }
        _ => writer.dwarf_frames(functions),
    }
    writer.debug_information(&describe(module, functions, LineTable::Written).sections);
    if format == BinaryFormat::Elf {
        // Without this note, the linker would make the stack executable.
        writer.object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
    }
    let mut bytes = writer.object.write().expect(LINKER_FAILURE);
    if format == BinaryFormat::MachO {
        debug::add_section_addresses(&mut bytes);
    }
    Ok(bytes)
}
