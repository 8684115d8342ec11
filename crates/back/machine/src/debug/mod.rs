//! Debug information, as sections that an object or an assembler's text can hold.

mod codeview;
mod dwarf;

use crate::Code;
use lanewright_ir::{Context, GlobalId, Md, MdNode, MdValue, Module, Name};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(crate) enum Target {
    Global(GlobalId),
    Section(&'static str),
}

/// What is written about a place.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Address,
    /// From the start of its section.
    Offset,
    SectionNumber,
    /// From the start of its function.
    Distance,
}

impl Form {
    pub fn bytes(self) -> usize {
        match self {
            Form::Address => 8,
            Form::Offset | Form::Distance => 4,
            Form::SectionNumber => 2,
        }
    }
}

pub(crate) struct Reference {
    pub offset: usize,
    pub target: Target,
    pub addend: i64,
    pub form: Form,
}

#[derive(Default)]
pub(crate) struct Section {
    /// As ELF and COFF spell it.
    pub name: &'static str,
    pub bytes: Vec<u8>,
    pub references: Vec<Reference>,
}

/// An assembler may encode instructions in other lengths, so it must be the one to count the bytes of each line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LineTable {
    Written,
    LeftToAssembler,
}

#[derive(Default)]
pub(crate) struct Description {
    pub is_codeview: bool,
    pub sections: Vec<Section>,
    /// The source files, which are numbered from `first_file`.
    pub files: Vec<Vec<u8>>,
    pub first_file: usize,
}

/// Code that comes from one place in the source.
pub(crate) struct Row<'a> {
    pub bytes: Range<u32>,
    pub file: &'a [u8],
    pub line: u32,
    pub column: u32,
    pub ends_prologue: bool,
    scope: Md,
    inlined_at: Option<Md>,
}

/// Reads the fields of debug metadata.
#[derive(Clone, Copy)]
struct Metadata<'a>(&'a Context);

impl<'a> Metadata<'a> {
    fn node(self, node: Md, label: &str) -> Option<Md> {
        if let MdValue::Node(field) = self.0.node_field(node, label)? { Some(field) } else { None }
    }

    fn number(self, node: Md, label: &str) -> Option<i64> {
        if let MdValue::Number(number) = self.0.node_field(node, label)? { Some(number) } else { None }
    }

    fn text(self, node: Md, label: &str) -> Option<&'a [u8]> {
        let (MdValue::String(text) | MdValue::Word(text)) = self.0.node_field(node, label)? else { return None };
        Some(self.0.name_bytes(text))
    }

    fn is_kind(self, node: Md, wanted: &str) -> bool {
        matches!(self.0.node_data(node), Some(MdNode::Specialized { kind, .. }) if self.0.name_bytes(*kind) == wanted.as_bytes())
    }

    fn file_name(self, node: Md) -> &'a [u8] {
        let name = self.node(node, "file").and_then(|file| self.text(file, "filename"));
        name.filter(|name| !name.is_empty()).unwrap_or(b"<unknown>")
    }
}

fn node_of(module: &Module, id: GlobalId) -> Option<Md> {
    module.globals[id].metadata.iter().find(|pair| pair.0 == Name::DBG).map(|pair| pair.1)
}

/// In the order of their bytes. None for a function that is not described.
pub(crate) fn rows<'a>(module: &'a Module, id: GlobalId, code: &Code) -> Vec<Row<'a>> {
    let (Some(function), md) = (node_of(module, id), Metadata(&module.cx)) else { return Vec::new() };
    let (first_line, mut is_in_prologue) = (md.number(function, "line").unwrap_or(0) as u32, true);
    let start_of = |index: usize| code.locations.get(index).map_or(code.bytes.len() as u32, |pair| pair.0);
    let mut rows = vec![Row {
        bytes: 0..start_of(0),
        file: md.file_name(function),
        line: first_line,
        column: 0,
        ends_prologue: false,
        scope: function,
        inlined_at: None,
    }];
    for (index, &(start, node)) in code.locations.iter().enumerate() {
        let bytes = start..start_of(index + 1);
        let location = module.cx.location(node).filter(|_| !bytes.is_empty());
        let Some(&lanewright_ir::Location { line, column, scope: Some(scope), inlined_at, .. }) = location else {
            continue;
        };
        // The arguments are put in their places at the function's own line.
        let ends_prologue = is_in_prologue && line != first_line;
        is_in_prologue &= !ends_prologue;
        rows.push(Row { bytes, file: md.file_name(scope), line, column, ends_prologue, scope, inlined_at });
    }
    rows
}

/// It is empty for a module without debug information.
pub(crate) fn describe(module: &Module, functions: &[(GlobalId, Code)], lines: LineTable) -> Description {
    let units = module.named_metadata.iter().find(|list| module.cx.name_bytes(list.0) == b"llvm.dbg.cu");
    let Some(&unit) = units.and_then(|list| list.1.first()) else { return Description::default() };
    match module.flag("Dwarf Version") {
        Some(MdValue::Constant(version)) => {
            let version = module.cx.as_int(version).unwrap_or(0).clamp(2, 5) as u16;
            dwarf::describe(module, functions, unit, version, lines)
        }
        _ if module.flag("CodeView").is_some() => codeview::describe(module, functions, unit, lines),
        _ => Description::default(),
    }
}
