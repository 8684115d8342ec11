//! Links x86-64 objects in this process's memory.
//!
//! One mapping has three parts: code, constants and variables. It starts writable, and the first two parts stop being
//! so before the code becomes executable. What lies outside the mapping may be too far for 32 bits, so it is reached
//! through a slot among the constants, and called through a stub that jumps through that slot.

use crate::process::Process;
use object::{Architecture, BinaryFormat, File, Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags};
use object::{RelocationKind, RelocationTarget, SectionIndex, SectionKind, SymbolKind, elf};
use region::{Allocation, Protection};
use std::collections::HashMap;

/// `jmp [rip + slot]`, and padding.
const STUB: [u8; 8] = [0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc];
/// Nothing unwinds through this code.
const UNWIND_SECTIONS: [&str; 5] = [".eh_frame", "__eh_frame", "__compact_unwind", ".pdata", ".xdata"];
/// How far 32 bits reach.
const MAX_BYTES: u64 = i32::MAX as u64;

const CODE: usize = 0;
const CONSTANTS: usize = 1;
const VARIABLES: usize = 2;

pub struct Image {
    _memory: Allocation,
    _process: Process,
    symbols: HashMap<String, usize>,
}

// SAFETY: the mapping belongs to no thread, and is only unmapped through the image.
unsafe impl Send for Image {}
// SAFETY: a shared image only gives addresses.
unsafe impl Sync for Image {}

/// Where each section goes: its part, and its offset there.
#[derive(Default)]
struct Plan {
    sections: HashMap<(usize, SectionIndex), (usize, u64)>,
    sizes: [u64; 3],
    align: u64,
}

impl Plan {
    fn place(&mut self, part: usize, size: u64, align: u64) -> u64 {
        let offset = self.sizes[part].next_multiple_of(align.max(1));
        (self.sizes[part], self.align) = (offset.saturating_add(size), self.align.max(align));
        offset
    }
}

/// The bytes that a relocation changes.
struct Field<'a> {
    bytes: &'a [u8],
    place: u64,
    /// Where the object would have it.
    home: u64,
    /// Whether it follows the opcode of a call or a jump. COFF does not say.
    is_jump: bool,
}

struct Linker<'a> {
    files: &'a [File<'a>],
    plan: &'a Plan,
    /// The address of each part.
    starts: [u64; 3],
    stubs: u64,
    slots: u64,
    slot_numbers: HashMap<u64, u64>,
    symbols: HashMap<String, usize>,
    imports: &'a dyn Fn(&str) -> Option<usize>,
}

fn part_of(section: &object::Section) -> Option<usize> {
    match section.kind() {
        _ if UNWIND_SECTIONS.contains(&section.name().unwrap_or_default()) => None,
        SectionKind::Text => Some(CODE),
        SectionKind::ReadOnlyData | SectionKind::ReadOnlyDataWithRel | SectionKind::ReadOnlyString => Some(CONSTANTS),
        SectionKind::Data | SectionKind::UninitializedData => Some(VARIABLES),
        _ => None,
    }
}

/// As it is in the source.
fn name_of<'a>(file: &File, symbol: &object::Symbol<'a, '_>) -> &'a str {
    let name = symbol.name().unwrap_or_default();
    name.strip_prefix('_').filter(|_| file.format() == BinaryFormat::MachO).unwrap_or(name)
}

fn damaged(error: object::Error) -> String {
    format!("cannot read an object: {error}")
}

pub(crate) fn undefined(name: &str) -> String {
    // A function that is not `extern "C"` has its parameters after three underscores.
    match name.split_once("___").filter(|parts| !parts.0.is_empty()) {
        Some((function, _)) => format!("the function `{function}` is used, but it is never defined"),
        None => format!("`{name}` is used, but neither the source nor this process defines it"),
    }
}

impl Image {
    /// What the objects do not define comes from `imports`, or else from the task system or the process.
    pub fn load(objects: &[&[u8]], imports: &dyn Fn(&str) -> Option<usize>) -> Result<Image, String> {
        let files = objects.iter().map(|&bytes| File::parse(bytes).map_err(damaged)).collect::<Result<Vec<_>, _>>()?;
        if !cfg!(target_arch = "x86_64") || files.iter().any(|file| file.architecture() != Architecture::X86_64) {
            return Err("only code for x86-64 is linked in memory".into());
        }
        let page = region::page::size() as u64;
        let mut plan = Plan { align: page, ..Plan::default() };
        let most_slots = files.iter().map(|file| file.symbols().count() as u64).sum::<u64>() + 1;
        let stubs = plan.place(CODE, STUB.len() as u64 * most_slots, 8);
        let slots = plan.place(CONSTANTS, 8 * most_slots, 8);
        for (index, file) in files.iter().enumerate() {
            for (part, section) in file.sections().filter_map(|section| Some((part_of(&section)?, section))) {
                let offset = plan.place(part, section.size(), section.align());
                plan.sections.insert((index, section.index()), (part, offset));
            }
        }
        let sizes = plan.sizes.map(|size| size.min(MAX_BYTES).next_multiple_of(plan.align));
        let size = sizes.iter().sum::<u64>() + plan.align - page;
        if size > MAX_BYTES {
            return Err("the code and its global variables together pass the limit of 2 GiB".into());
        }
        let refused = |error| format!("cannot get memory for the code: {error}");
        let mut memory = region::alloc(size as usize, Protection::READ_WRITE).map_err(refused)?;
        let base = (memory.as_mut_ptr::<u8>() as u64).next_multiple_of(plan.align);
        let starts = [base, base + sizes[CODE], base + sizes[CODE] + sizes[CONSTANTS]];

        let process = Process::open();
        let mut linker = Linker {
            files: &files,
            plan: &plan,
            starts,
            stubs: starts[CODE] + stubs,
            slots: starts[CONSTANTS] + slots,
            slot_numbers: HashMap::new(),
            symbols: HashMap::new(),
            imports: &|name| imports(name).or_else(|| crate::runtime::address(name)).or_else(|| process.address(name)),
        };
        linker.define_symbols()?;
        linker.fill_sections()?;
        let symbols = linker.symbols;
        for (part, protection) in [(CODE, Protection::READ_EXECUTE), (CONSTANTS, Protection::READ)] {
            // SAFETY: the part lies in the mapping, and nothing will write it again.
            unsafe { region::protect(starts[part] as *const u8, sizes[part] as usize, protection) }.map_err(refused)?;
        }
        Ok(Image { _memory: memory, _process: process, symbols })
    }

    /// Of a symbol that is not local to its object.
    pub fn address(&self, name: &str) -> Option<usize> {
        self.symbols.get(name).copied()
    }
}

impl Linker<'_> {
    /// What to add to an address that an object gives within a section.
    fn displacement(&self, file: usize, section: SectionIndex) -> Result<u64, String> {
        let own = self.files[file].section_by_index(section).map_err(damaged)?;
        let unloaded = || format!("the section `{}` cannot be linked in memory", own.name().unwrap_or_default());
        let &(part, offset) = self.plan.sections.get(&(file, section)).ok_or_else(unloaded)?;
        Ok((self.starts[part] + offset).wrapping_sub(own.address()))
    }

    fn define_symbols(&mut self) -> Result<(), String> {
        for is_weak in [false, true] {
            for (index, file) in self.files.iter().enumerate() {
                for symbol in file.symbols().filter(|symbol| symbol.is_global() && symbol.is_weak() == is_weak) {
                    let (name, Some(section)) = (name_of(file, &symbol), symbol.section_index()) else { continue };
                    let address = self.displacement(index, section)?.wrapping_add(symbol.address());
                    if !self.symbols.contains_key(name) {
                        self.symbols.insert(name.to_owned(), address as usize);
                    } else if !is_weak {
                        return Err(format!("`{name}` is defined twice"));
                    }
                }
            }
        }
        Ok(())
    }

    fn write(&self, address: u64, bytes: &[u8]) {
        // SAFETY: callers write within what was placed, and the mapping is still writable.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len()) }
    }

    fn fill_sections(&mut self) -> Result<(), String> {
        for (index, file) in self.files.iter().enumerate() {
            for section in file.sections().filter(|section| part_of(section).is_some()) {
                let start = self.displacement(index, section.index())?.wrapping_add(section.address());
                let bytes = section.data().map_err(damaged)?;
                self.write(start, bytes);
                for (offset, relocation) in section.relocations() {
                    let field =
                        bytes.get(offset as usize..).and_then(|rest| rest.get(..usize::from(relocation.size() / 8)));
                    let field = Field {
                        bytes: field.ok_or("a relocation lies outside its section")?,
                        place: start + offset,
                        home: section.address() + offset,
                        is_jump: matches!(bytes[..offset as usize], [.., 0xe8 | 0xe9] | [.., 0x0f, 0x80..=0x8f]),
                    };
                    self.relocate(index, &relocation, field)?;
                }
            }
        }
        Ok(())
    }

    /// The addresses of a stub and of a slot for an address.
    fn detour(&mut self, address: u64) -> (u64, u64) {
        let count = self.slot_numbers.len() as u64;
        let number = *self.slot_numbers.entry(address).or_insert(count);
        let (stub, slot) = (self.stubs + STUB.len() as u64 * number, self.slots + 8 * number);
        self.write(slot, &address.to_le_bytes());
        self.write(stub, &STUB);
        self.write(stub + 2, &((slot - (stub + 6)) as u32).to_le_bytes());
        (stub, slot)
    }

    fn resolve(&mut self, file: usize, symbol: &object::Symbol) -> Result<u64, String> {
        let name = name_of(&self.files[file], symbol);
        if let Some(section) = symbol.section_index().filter(|_| !symbol.is_global()) {
            return Ok(self.displacement(file, section)?.wrapping_add(symbol.address()));
        }
        let find =
            |name| self.symbols.get(name).copied().or_else(|| (self.imports)(name)).ok_or_else(|| undefined(name));
        // On Windows, that is the name of the slot.
        match name.strip_prefix("__imp_") {
            Some(imported) => find(imported).map(|address| self.detour(address as u64).1),
            None => find(name).map(|address| address as u64),
        }
    }

    fn relocate(&mut self, file: usize, relocation: &Relocation, field: Field) -> Result<(), String> {
        let Field { bytes, place, home, is_jump } = field;
        let is_pc_relative = relocation.kind() == RelocationKind::Relative;
        let (target, may_be_called) = match relocation.target() {
            RelocationTarget::Symbol(symbol) => {
                let symbol = self.files[file].symbol_by_index(symbol).map_err(damaged)?;
                let may_be_called = is_jump || symbol.kind() == SymbolKind::Text;
                (self.resolve(file, &symbol)?, may_be_called)
            }
            // Mach-O has then resolved the field already, for its own layout.
            RelocationTarget::Section(section) => {
                let base = if is_pc_relative { home.wrapping_sub(relocation.addend() as u64) } else { 0 };
                (self.displacement(file, section)?.wrapping_add(base), false)
            }
            _ => return Err("a relocation has no symbol".into()),
        };
        let implicit = match (relocation.has_implicit_addend(), bytes.try_into(), bytes.try_into()) {
            (true, Ok(short), _) => i32::from_le_bytes(short).into(),
            (true, _, Ok(long)) => i64::from_le_bytes(long),
            _ => 0,
        };
        let addend = relocation.addend() + implicit;
        let distance = |target: u64| i32::try_from(target.wrapping_sub(place) as i64 + addend).ok();
        let is_relaxable = matches!(
            relocation.flags(),
            RelocationFlags::Elf { r_type: elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX }
        );
        let distance = match (relocation.kind(), relocation.size()) {
            (RelocationKind::Absolute, 64) => {
                self.write(place, &target.wrapping_add_signed(addend).to_le_bytes());
                return Ok(());
            }
            (kind, _) if is_relaxable || kind == RelocationKind::GotRelative => distance(self.detour(target).1),
            (RelocationKind::Relative | RelocationKind::PltRelative, 32) => {
                distance(target).or_else(|| may_be_called.then(|| distance(self.detour(target).0))?)
            }
            _ => return Err(format!("the relocation {:?} cannot be linked in memory", relocation.flags())),
        };
        self.write(place, &distance.ok_or("a variable of the process is too far from the code")?.to_le_bytes());
        Ok(())
    }
}
