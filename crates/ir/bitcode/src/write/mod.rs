//! The writer. It writes what LLVM would make of the printer's text.
//!
//! Operands count back from their instruction, so a first pass numbers every constant and all metadata, which all go
//! in the module's own blocks. Types, attributes and the like are numbered as they are first needed.

mod attribute;
mod constant;
mod debug_info;
mod function;
mod global;
mod instruction;
mod metadata;
mod stream;
mod types;

use crate::format::WRAPPER_MAGIC;
use crate::format::code::{self, block, identification};
use crate::{Error, Fallible};
use lanewright_ir::{Context, Module, Name};
use lanewright_text::LLVM_VERSION;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use stream::Block;

/// The module, which must be valid, as bitcode that LLVM of the given major version reads. Constants that nest deeply
/// need a large stack.
pub fn write(module: &Module, llvm_version: u32) -> Result<Vec<u8>, Error> {
    let (cx, version) = (&*module.cx, llvm_version.min(LLVM_VERSION));
    let mut writer = Writer {
        cx,
        module,
        version,
        strings: Vec::new(),
        types: types::Types::new(),
        attributes: attribute::Lists::new(),
        globals: global::Globals::of(module, version),
        constants: constant::Constants::new(),
        metadata: metadata::Metadata::default(),
        kinds: Numbering::default(),
        bundle_tags: Numbering::default(),
        sync_scopes: Numbering::default(),
    };
    // LLVM gives these two their numbers.
    writer.sync_scopes.number(cx.name("singlethread"));
    writer.sync_scopes.number(Name::EMPTY);
    writer.file().map(|bytes| wrap(bytes, &module.triple)).map_err(|error| *error)
}

type Operands = smallvec::SmallVec<[u64; 24]>;

/// Gives things numbers in the order that they are first met.
struct Numbering<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, u64>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Numbering { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn number(&mut self, item: T) -> u64 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u64 - 1
        })
    }

    fn len(&self) -> u64 {
        self.items.len() as u64
    }
}

struct Writer<'a> {
    cx: &'a Context,
    module: &'a Module,
    /// Of the LLVM that is to read the file.
    version: u32,
    /// Holds the names of the globals.
    strings: Vec<u8>,
    types: types::Types,
    attributes: attribute::Lists,
    globals: global::Globals,
    constants: constant::Constants,
    metadata: metadata::Metadata,
    kinds: Numbering<Name>,
    bundle_tags: Numbering<Name>,
    sync_scopes: Numbering<Name>,
}

impl Writer<'_> {
    fn file(mut self) -> Fallible<Vec<u8>> {
        let (cx, module) = (self.cx, self.module);
        let bodies: Vec<_> = self.globals.order.iter().filter_map(|&id| Some((id, module.bodies.get(id)?))).collect();
        self.note_module_metadata()?;
        bodies.iter().try_for_each(|&(_, body)| self.note_body(body))?;
        self.note_waiting_nodes()?;
        let headers = self.global_records()?;
        let metadata = self.metadata_block()?;
        let bodies = bodies.iter().map(|&(id, body)| self.function(id, body)).collect::<Fallible<Vec<_>>>()?;

        let mut identity = Block::new(block::IDENTIFICATION);
        identity.text(identification::PRODUCER, &[], format!("LLVM{}.0.0-lanewright", self.version).as_bytes());
        identity.record(identification::EPOCH, &[0]);
        let mut out = Block::new(block::MODULE);
        out.record(code::module::VERSION, &[2]);
        out.inner(self.types.block());
        out.inner(self.attributes.group_block);
        out.inner(self.attributes.list_block);
        headers.iter().for_each(|(code, operands)| out.record(*code, operands));
        out.inner(self.constants.block);
        let mut kinds = Block::new(block::METADATA_KINDS);
        for (number, &kind) in (0..).zip(&self.kinds.items) {
            kinds.text(code::metadata::KIND, &[number], cx.name_bytes(kind));
        }
        out.inner(kinds);
        out.inner(metadata);
        for (id, names) in [(block::BUNDLE_TAGS, self.bundle_tags), (block::SYNC_SCOPES, self.sync_scopes)] {
            let mut list = Block::new(id);
            names.items.iter().for_each(|&name| list.text(code::list::ITEM, &[], cx.name_bytes(name)));
            out.inner(list);
        }
        bodies.into_iter().for_each(|body| out.inner(body));
        let mut strings = Block::new(block::STRINGS);
        strings.blob(code::list::ITEM, &[], &self.strings);
        Ok(stream::file([identity, out, strings]))
    }
}

/// Adds the header that Apple's tools expect.
fn wrap(bytes: Vec<u8>, triple: &str) -> Vec<u8> {
    const HEADER_BYTES: u32 = 20;
    /// Mach-O's numbers, by the start of the triple.
    const PROCESSORS: [(&str, u32); 6] =
        [("x86_64", 0x100_0007), ("i", 7), ("arm64", 0x100_000c), ("aarch64", 0x100_000c), ("arm", 12), ("thumb", 12)];
    if !triple.contains("-apple-") {
        return bytes;
    }
    let processor = PROCESSORS.iter().find(|row| triple.starts_with(row.0)).map_or(u32::MAX, |row| row.1);
    let header = [0, HEADER_BYTES, bytes.len() as u32, processor].map(u32::to_le_bytes);
    let mut wrapped = [WRAPPER_MAGIC, header.as_flattened(), &bytes].concat();
    wrapped.resize(wrapped.len().next_multiple_of(16), 0);
    wrapped
}
