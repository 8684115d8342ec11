//! The reader. After an [`Outline`] of the file it reads named types and attribute groups, then everything else at
//! the top level, and last the bodies of functions. Old forms are upgraded as they are met, with no version flag.
//!
//! The reader checks what it needs to build well-formed types and constants. The verifier checks the rest.

mod attribute;
mod call;
mod constant;
mod cursor;
mod function;
mod global;
mod instruction;
mod lexer;
mod literal;
mod metadata;
mod outline;
mod types;

pub use constant::shuffle_lanes;
pub use types::MAX_INT_BITS;

use crate::upgrade::{self, Expressions};
use lanewright_ir::{Attribute, Attrs, Context, DataLayout, GlobalId, Intrinsic, Module, Name, Type};
use lexer::{Kind, Token};
use outline::Outline;
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;

/// How deep types, constants and metadata written in place may nest.
pub const MAX_NESTING: u32 = 2000;

/// Holds [`MAX_NESTING`] levels of recursion in an unoptimized build.
pub const STACK_BYTES: usize = 64 << 20;

pub struct Parsed {
    pub module: Module,
    pub warnings: Vec<String>,
}

/// Why the text is not IR. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: error: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}

/// A module's target triple and data layout. Either may be empty.
#[derive(Clone, Debug, Default)]
pub struct Platform {
    pub triple: String,
    pub layout: String,
}

/// Reads a module, without verifying it.
pub fn parse(source: &[u8]) -> Result<Parsed, Error> {
    parse_for(source, &|_| {})
}

/// Like [`parse`], but `retarget` may first change the platform that the text names.
pub fn parse_for(source: &[u8], retarget: &(dyn Fn(&mut Platform) + Sync)) -> Result<Parsed, Error> {
    let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    let outcome = std::thread::scope(|scope| {
        let reader = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || read(source, retarget));
        let reader = reader.map_err(|cause| failure(0, format!("cannot start the reader's thread: {cause}")))?;
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    outcome.map_err(|failure| {
        let before = &source[..failure.offset.min(source.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let column = String::from_utf8_lossy(&before[line_start..]).chars().count() + 1;
        Error { line: memchr::memchr_iter(b'\n', before).count() + 1, column, message: failure.message }
    })
}

struct Failure {
    offset: usize,
    message: String,
}

type Read<T = ()> = Result<T, Box<Failure>>;

#[cold]
fn failure(offset: usize, message: impl Into<String>) -> Box<Failure> {
    Box::new(Failure { offset, message: message.into() })
}

fn fail<T>(offset: usize, message: impl Into<String>) -> Read<T> {
    Err(failure(offset, message))
}

/// What follows a sigil.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Id<'a> {
    Number(u64),
    Name(&'a [u8]),
}

impl fmt::Display for Id<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Id::Number(number) => number.fmt(f),
            Id::Name(name) => String::from_utf8_lossy(name).escape_debug().fmt(f),
        }
    }
}

struct Reader<'a> {
    source: &'a [u8],
    token: Token<'a>,
    depth: u32,
    cx: &'a Arc<Context>,
    module: Module,
    types: FxHashMap<Id<'a>, types::Named>,
    vector_types: FxHashMap<(Type, u32), Type>,
    groups: FxHashMap<u64, Vec<Attribute>>,
    group_sets: FxHashMap<u64, Attrs>,
    /// The set that a run of parameter attributes spells.
    attribute_sets: FxHashMap<&'a [u8], Attrs>,
    globals: FxHashMap<Id<'a>, GlobalId>,
    /// The number of each global that is defined as `@""`, by the place of that name.
    unnamed_globals: FxHashMap<usize, u64>,
    /// The declarations that stand for modelled intrinsics.
    callees: FxHashMap<GlobalId, Intrinsic>,
    implied_intrinsics: FxHashMap<(&'a [u8], Type), GlobalId>,
    /// Where each comdat is first used.
    comdat_uses: Vec<(Name, usize)>,
    nodes: metadata::Nodes<'a>,
    braces: Vec<(usize, usize)>,
    definitions: Vec<function::Definition<'a>>,
    /// The labels of the functions that a `blockaddress` names, or may yet name.
    labels: FxHashMap<GlobalId, function::Labels<'a>>,
    /// Those of the function being read, while one of its constants is.
    lent_labels: Option<(GlobalId, function::Labels<'a>)>,
    has_block_addresses: bool,
    expressions: Expressions,
    has_typed_pointers: bool,
    /// Whether loads and `getelementptr` name their type, as from LLVM 3.7 on, once one has been seen.
    has_explicit_types: Option<bool>,
    debug_info: upgrade::DebugInfo,
    old_attachments: upgrade::Attachments,
}

fn read(source: &[u8], retarget: &dyn Fn(&mut Platform)) -> Read<Parsed> {
    if source.starts_with(b"\xff\xfe") || source.starts_with(b"\xfe\xff") {
        return fail(0, "the file is in UTF-16; save it as UTF-8");
    }
    let outline = Outline::of(source);
    let text = |token: Option<Token>| String::from_utf8_lossy(&lexer::unescape(token.map_or(&[], |t| t.text))).into();
    let mut platform = Platform { triple: text(outline.triple), layout: text(outline.layout) };
    platform.layout = upgrade::data_layout(&platform.layout);
    retarget(&mut platform);
    let layout = DataLayout::parse(&platform.layout).map_err(|part| {
        failure(outline.layout.map_or(0, |token| token.start), format!("the data layout has a bad part, `{part}`"))
    })?;
    let cx = Context::new(layout);
    let mut reader = Reader {
        source,
        token: lexer::lex(source, 0),
        depth: 0,
        cx: &cx,
        module: Module { triple: platform.triple, ..Module::new(Arc::clone(&cx)) },
        types: FxHashMap::default(),
        vector_types: FxHashMap::default(),
        groups: FxHashMap::default(),
        group_sets: FxHashMap::default(),
        attribute_sets: FxHashMap::default(),
        globals: FxHashMap::default(),
        unnamed_globals: FxHashMap::default(),
        callees: FxHashMap::default(),
        implied_intrinsics: FxHashMap::default(),
        comdat_uses: Vec::new(),
        nodes: metadata::Nodes::default(),
        braces: outline.braces,
        definitions: Vec::new(),
        labels: FxHashMap::default(),
        lent_labels: None,
        has_block_addresses: memchr::memmem::find(source, b"blockaddress").is_some(),
        expressions: Expressions::default(),
        has_typed_pointers: false,
        has_explicit_types: None,
        debug_info: upgrade::DebugInfo::default(),
        old_attachments: upgrade::Attachments::default(),
    };
    reader.named_types(&outline.types)?;
    reader.attribute_groups(&outline.groups)?;
    reader.reserve_globals(&outline.globals)?;
    reader.reserve_nodes(outline.nodes)?;
    reader.seek(0);
    while reader.token.kind != Kind::End {
        reader.top_level()?;
    }
    reader.check_comdats()?;
    reader.callees = upgrade::declarations(&mut reader.module);
    reader.bodies()?;
    Ok(upgrade::finish(reader.module, &reader.debug_info))
}
