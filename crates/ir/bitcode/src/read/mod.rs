//! The reader. It builds the module that the text reader would build from the same module's text.
//!
//! The module's block is first split into its records and inner blocks, because the data layout must be known before
//! any type is made. The reader checks what it needs to build well-formed IR. The verifier checks the rest.

mod attribute;
mod call;
mod constant;
mod debug_info;
mod function;
mod global;
mod instruction;
mod metadata;
mod stream;
mod types;

use crate::format::code::{self, block, identification, module};
use crate::format::{MAGIC, WRAPPER_MAGIC};
use crate::{Error, Fallible, VERSIONS, damage, require, unsupported};
use lanewright_ir::{Context, DataLayout, GlobalId, Intrinsic, Module, Name, Type, Value};
use lanewright_text::{Parsed, Platform, STACK_BYTES, upgrade};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use stream::{Block, Entry, Record};

/// The version of LLVM that wrote the file, if that is among [`VERSIONS`].
pub fn version(bytes: &[u8]) -> Result<u32, Error> {
    unwrap(bytes)
        .and_then(Block::top_level)
        .and_then(|mut blocks| producer_version(&mut blocks))
        .map_err(|error| *error)
}

/// Reads a module, without verifying it. `retarget` may first change the platform that it names.
pub fn read(bytes: &[u8], retarget: &(dyn Fn(&mut Platform) + Sync)) -> Result<Parsed, Error> {
    let outcome = std::thread::scope(|scope| {
        let reader = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || file(bytes, retarget));
        let reader = reader.map_err(|cause| unsupported(format!("reading with no thread ({cause})")))?;
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    outcome.map_err(|error| *error)
}

struct Reader<'a> {
    cx: &'a Arc<Context>,
    module: Module,
    /// Of the LLVM that wrote the file.
    version: u32,
    /// Holds the names of the globals.
    strings: &'a [u8],
    types: Vec<Type>,
    attributes: attribute::Lists,
    /// The globals and the module's constants, then the values of the function being read.
    values: Vec<Value>,
    /// How deep each constant that has operands nests.
    depths: FxHashMap<lanewright_ir::Constant, u32>,
    /// The module's metadata, then that of the function being read.
    items: Vec<metadata::Item>,
    vocabulary: debug_info::Vocabulary,
    kinds: FxHashMap<u64, Name>,
    bundle_tags: Vec<Name>,
    sync_scopes: Vec<Name>,
    /// What each `blockaddress` names.
    addressed_blocks: Vec<(GlobalId, u32)>,
    /// The declarations that stand for modelled intrinsics.
    callees: FxHashMap<GlobalId, Intrinsic>,
    expressions: upgrade::Expressions,
    debug_info: upgrade::DebugInfo,
    old_attachments: upgrade::Attachments,
}

/// The entry of a table that a record names.
#[inline]
fn lookup<'t, T>(table: &'t [T], index: u64, what: &str) -> Fallible<&'t T> {
    let entry = usize::try_from(index).ok().and_then(|index| table.get(index));
    entry.ok_or_else(|| damage(format!("{what} {index} is not defined")))
}

/// The stream of blocks, without a wrapper or the magic number.
fn unwrap(mut bytes: &[u8]) -> Fallible<&[u8]> {
    if bytes.starts_with(WRAPPER_MAGIC) {
        let word = |index: usize| Some(u32::from_le_bytes(*bytes.get(4 * index..)?.first_chunk()?) as usize);
        let inner = word(2).zip(word(3)).and_then(|(offset, size)| bytes.get(offset..)?.get(..size));
        bytes = inner.ok_or_else(|| damage("it is shorter than its wrapper says"))?;
    }
    bytes.strip_prefix(MAGIC).ok_or_else(|| damage("it does not start with the magic number"))
}

fn producer_version(blocks: &mut [Block]) -> Fallible<u32> {
    let block = blocks.first_mut().ok_or_else(|| damage("it holds no module"))?;
    if block.id != block::IDENTIFICATION {
        return Err(unsupported("bitcode that names no producer"));
    }
    let (mut record, mut producer, mut epoch) = (Record::default(), String::new(), 0);
    while block.record(&mut record)? {
        match record.code {
            identification::PRODUCER => producer = String::from_utf8_lossy(&record.text()).into_owned(),
            identification::EPOCH => epoch = record.take()?,
            _ => return record.unknown("identification"),
        }
    }
    let version = producer.strip_prefix("LLVM").and_then(|rest| rest.split('.').next()?.parse().ok());
    let version = version.filter(|version| VERSIONS.contains(version) && epoch == 0);
    version.ok_or_else(|| unsupported(format!("bitcode of `{}`", producer.escape_debug())))
}

fn file(bytes: &[u8], retarget: &dyn Fn(&mut Platform)) -> Fallible<Parsed> {
    let mut blocks = Block::top_level(unwrap(bytes)?)?;
    let version = producer_version(&mut blocks)?;
    let (mut modules, mut strings, mut record) = (Vec::new(), None, Record::default());
    for mut block in blocks {
        if block.id == block::MODULE {
            modules.push(block);
        } else if block.id == block::STRINGS && block.record(&mut record)? {
            strings = Some(record.blob);
        }
    }
    let outline = match &mut modules[..] {
        [] => return Err(damage("it holds no module")),
        [module] => Outline::of(module)?,
        _ => return Err(unsupported("a file of several modules")),
    };
    let strings = strings.ok_or_else(|| damage("it ends before its table of names"))?;
    let mut platform = Platform { triple: outline.text(module::TRIPLE), layout: outline.text(module::LAYOUT) };
    platform.layout = upgrade::data_layout(&platform.layout);
    retarget(&mut platform);
    let parse_layout =
        |text| DataLayout::parse(text).map_err(|part| damage(format!("the data layout has a bad part, {part:?}")));
    let cx = Context::new(parse_layout(&platform.layout)?);
    // The file's own layout is the one that its `alloca`s leave their address space to.
    let written_layout = upgrade::data_layout(&outline.text(module::LAYOUT));
    let alloca_space = parse_layout(&written_layout).map_or(0, |layout| layout.alloca_space);
    let reader = Reader {
        cx: &cx,
        module: Module { triple: platform.triple.clone(), ..Module::new(Arc::clone(&cx)) },
        version,
        strings,
        types: Vec::new(),
        attributes: attribute::Lists::default(),
        values: Vec::new(),
        depths: FxHashMap::default(),
        items: Vec::new(),
        vocabulary: debug_info::Vocabulary::new(&cx),
        kinds: FxHashMap::default(),
        bundle_tags: Vec::new(),
        sync_scopes: Vec::new(),
        addressed_blocks: Vec::new(),
        callees: FxHashMap::default(),
        expressions: upgrade::Expressions::default(),
        debug_info: upgrade::DebugInfo::default(),
        old_attachments: upgrade::Attachments::default(),
    };
    reader.module(outline, alloca_space)
}

/// What the module's block holds.
struct Outline<'a> {
    records: Vec<Record<'a>>,
    blocks: Vec<Block<'a>>,
}

impl<'a> Outline<'a> {
    fn of(module: &mut Block<'a>) -> Fallible<Self> {
        let (mut outline, mut record) = (Outline { records: Vec::new(), blocks: Vec::new() }, Record::default());
        loop {
            match module.entry(&mut record)? {
                Entry::Record => outline.records.push(record.clone()),
                Entry::Block(block) => outline.blocks.push(block),
                Entry::End => return Ok(outline),
            }
        }
    }

    fn text(&self, code: u64) -> String {
        let record = self.records.iter().find(|record| record.code == code);
        String::from_utf8_lossy(&stream::text(record.map_or(&[], Record::peek))).into_owned()
    }

    fn take(&mut self, id: u64) -> Vec<Block<'a>> {
        self.blocks.extract_if(.., |block| block.id == id).collect()
    }
}

impl Reader<'_> {
    fn module(mut self, mut outline: Outline, alloca_space: u32) -> Fallible<Parsed> {
        let bodies = outline.take(block::FUNCTION);
        outline.take(block::TYPES).into_iter().try_for_each(|block| self.type_table(block))?;
        outline.take(block::ATTRIBUTE_GROUPS).into_iter().try_for_each(|block| self.attribute_groups(block))?;
        outline.take(block::ATTRIBUTE_LISTS).into_iter().try_for_each(|block| self.attribute_lists(block))?;
        outline.take(block::METADATA_KINDS).into_iter().try_for_each(|block| self.metadata_kinds(block))?;
        let pending = self.globals(outline.records)?;
        for block in outline.blocks {
            match block.id {
                block::CONSTANTS => self.constants(block)?,
                block::METADATA => self.metadata(block)?,
                block::BUNDLE_TAGS => self.bundle_tags = self.names(block)?,
                block::SYNC_SCOPES => self.sync_scopes = self.names(block)?,
                // Offsets for lazy readers, the order of use lists, and summaries, which linkers make anew.
                block::SYMBOLS | block::USE_LISTS | block::SUMMARY | block::FULL_SUMMARY => {}
                _ => return block.unknown(),
            }
        }
        self.fill_globals(&pending.constants)?;
        self.callees = upgrade::declarations(&mut self.module);
        require(bodies.len() == pending.definitions.len(), "the functions and their bodies differ in number")?;
        for (block, &id) in bodies.into_iter().zip(&pending.definitions) {
            self.function(id, block, alloca_space)?;
        }
        self.mark_addressed_blocks()?;
        Ok(upgrade::finish(self.module, &self.debug_info))
    }

    fn names(&self, mut block: Block) -> Fallible<Vec<Name>> {
        let (mut record, mut names) = (Record::default(), Vec::new());
        while block.record(&mut record)? {
            if record.code != code::list::ITEM {
                return record.unknown("name");
            }
            names.push(self.cx.name(record.text()));
        }
        Ok(names)
    }
}
