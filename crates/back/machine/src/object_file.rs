//! Writes a module's compiled functions and its variables as an x86-64 object: ELF, COFF or Mach-O.

use crate::data::{Contents, contents};
use crate::{CODE_ALIGN, Code, Reach, Symbol, Unsupported, constant_align, dwarf, frames};
use gimli::write::{EhFrame, EndianVec, RelocateWriter};
use lanewright_cpu::{Os, Triple};
use lanewright_ir::{DllStorage, Entity, Global, GlobalId, GlobalKind, Linkage, Module, Name, Visibility};
use object::write::{self, Object, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationEncoding, RelocationFlags, RelocationKind, SectionKind,
    SymbolFlags, SymbolKind, SymbolScope,
};
use rustc_hash::FxHashMap;

const LINKER_FAILURE: &str = "the object's format can hold this";

/// A section that gimli writes, with the places in it that need relocating.
#[derive(Clone)]
pub(crate) struct Relocatable {
    bytes: EndianVec<gimli::LittleEndian>,
    pub relocations: Vec<gimli::write::Relocation>,
}

impl Relocatable {
    pub fn new() -> Relocatable {
        Relocatable { bytes: EndianVec::new(gimli::LittleEndian), relocations: Vec::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.slice()
    }
}

impl RelocateWriter for Relocatable {
    type Writer = EndianVec<gimli::LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: gimli::write::Relocation) {
        self.relocations.push(relocation);
    }
}

pub(crate) struct Writer<'a> {
    pub module: &'a Module,
    pub object: Object<'a>,
    symbols: FxHashMap<Symbol, SymbolId>,
    /// Where each constant of the code is in its section.
    constants: FxHashMap<&'a [u8], u64>,
    named_sections: FxHashMap<Name, SectionId>,
    starts: FxHashMap<SectionId, SymbolId>,
    /// Where each function starts.
    pub places: Vec<(SectionId, u64)>,
}

pub(crate) fn generic(kind: RelocationKind, size: u8) -> RelocationFlags {
    RelocationFlags::Generic { kind, encoding: RelocationEncoding::Generic, size }
}

impl<'a> Writer<'a> {
    fn describe(&self, global: &Global) -> write::Symbol {
        let name = self.module.cx.name_bytes(global.name);
        let scope = match global.visibility {
            _ if global.linkage.is_local() => SymbolScope::Compilation,
            Visibility::Hidden => SymbolScope::Linkage,
            _ if self.object.format() == BinaryFormat::Coff && global.dll_storage != DllStorage::Export => {
                SymbolScope::Linkage
            }
            _ => SymbolScope::Dynamic,
        };
        write::Symbol {
            name: name.strip_prefix(b"\x01").unwrap_or(name).to_vec(),
            value: 0,
            size: 0,
            kind: if global.function().is_some() { SymbolKind::Text } else { SymbolKind::Data },
            scope,
            weak: !global.linkage.is_local()
                && !matches!(global.linkage, Linkage::External | Linkage::AvailableExternally),
            section: SymbolSection::Undefined,
            flags: SymbolFlags::None,
        }
    }

    /// Only what is defined or used gets a symbol.
    pub fn symbol(&mut self, symbol: Symbol) -> SymbolId {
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
        if global.section == Name::EMPTY {
            return self.object.section_id(standard);
        }
        let name = self.module.cx.name_bytes(global.section).to_vec();
        *self
            .named_sections
            .entry(global.section)
            .or_insert_with(|| self.object.add_section(Vec::new(), name, standard.kind()))
    }

    pub fn relocate(&mut self, section: SectionId, offset: u64, symbol: SymbolId, addend: i64, flags: RelocationFlags) {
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

    /// A place in a function, through its section, so that no other object's symbol can take its place.
    pub fn place_in(&mut self, function: usize, offset: i64) -> (SymbolId, i64) {
        let (section, start) = self.places[function];
        (self.object.section_symbol(section), start as i64 + offset)
    }

    fn dwarf_frames(&mut self, functions: &[(GlobalId, Code)]) {
        let mut frames = EhFrame(Relocatable::new());
        frames::dwarf_table(functions.iter().map(|pair| &pair.1)).write_eh_frame(&mut frames).expect(LINKER_FAILURE);
        let is_elf = self.object.format() == BinaryFormat::Elf;
        let (segment, name) = if is_elf { ("", ".eh_frame") } else { ("__TEXT", "__eh_frame") };
        let section = self.object.add_section(segment.into(), name.into(), SectionKind::ReadOnlyData);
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

    /// For ELF.
    fn debug_information(&mut self, functions: &[(GlobalId, Code)]) {
        use gimli::write::RelocationTarget;
        let Some(sections) = dwarf::sections(self.module, functions) else { return };
        let mut written = Vec::new();
        let Ok(()) = sections.for_each(|kind, contents| {
            if !contents.bytes().is_empty() {
                let section = self.object.add_section(Vec::new(), kind.name().into(), SectionKind::Debug);
                self.object.append_section_data(section, contents.bytes(), 1);
                written.push((kind, section, contents));
            }
            Ok::<(), std::convert::Infallible>(())
        });
        for &(_, section, contents) in &written {
            for relocation in &contents.relocations {
                let symbol = match relocation.target {
                    RelocationTarget::Symbol(index) => self.symbol(Symbol::Global(GlobalId::new(index))),
                    RelocationTarget::Section(kind) => {
                        self.object.section_symbol(written.iter().find(|row| row.0 == kind).expect("a section").1)
                    }
                };
                let flags = generic(RelocationKind::Absolute, 8 * relocation.size);
                self.relocate(section, relocation.offset as u64, symbol, relocation.addend, flags);
            }
        }
    }

    fn windows_frames(&mut self, functions: &[(GlobalId, Code)]) {
        let [ranges, details] = [".pdata", ".xdata"]
            .map(|name| self.object.add_section(Vec::new(), name.into(), SectionKind::ReadOnlyData));
        for (index, (_, code)) in functions.iter().enumerate() {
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

pub fn write_object(module: &Module, functions: &[(GlobalId, Code)]) -> Result<Vec<u8>, Unsupported> {
    let format = match Triple::parse(&module.triple).os {
        Os::Windows => BinaryFormat::Coff,
        Os::Apple => BinaryFormat::MachO,
        _ => BinaryFormat::Elf,
    };
    let mut object = Object::new(format, Architecture::X86_64, Endianness::Little);
    object.add_file_symbol(module.cx.name_bytes(module.source_filename).to_vec());
    let (symbols, constants, named_sections, starts, places) = Default::default();
    let mut writer = Writer { module, object, symbols, constants, named_sections, starts, places };
    for (id, code) in functions {
        let (symbol, section) =
            (writer.symbol(Symbol::Global(*id)), writer.section(&module.globals[*id], StandardSection::Text));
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
            writer.object.add_coff_exports(write::CoffExportStyle::Msvc);
        }
        _ => writer.dwarf_frames(functions),
    }
    if format == BinaryFormat::Elf {
        writer.debug_information(functions);
        // Without this note, the linker would make the stack executable.
        writer.object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
    }
    Ok(writer.object.write().expect(LINKER_FAILURE))
}
