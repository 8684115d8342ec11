//! Debug information as DWARF: lines, scopes, inlined calls and variables.

mod types;

use super::{Description, Form, LineTable, Metadata, Reference, Row, Section, Target, node_of, rows};
use crate::relocatable::Relocatable;
use crate::{Code, Home, Variable};
use gimli::write::{
    Address, AttributeValue, DwarfUnit, Expression, FileId, LineProgram, LineString, Location, LocationList, Range,
    RangeList, RelocationTarget, Sections, UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format, LineEncoding, Register, SectionId};
use lanewright_ir::{Context, Entity, GlobalId, Md, MdValue, Module};
use rustc_hash::FxHashMap;
use std::ops;

/// A scope, and the call that it has been inlined at.
type Instance = (Md, Option<Md>);

struct Describer<'a> {
    cx: &'a Context,
    md: Metadata<'a>,
    dwarf: DwarfUnit,
    /// Types, and the functions that inlined calls refer to.
    described: FxHashMap<Md, UnitEntryId>,
    /// For each scope of the current function, its entry and the scope around it.
    scopes: FxHashMap<Instance, (UnitEntryId, Option<Instance>)>,
    extents: FxHashMap<UnitEntryId, Vec<ops::Range<u32>>>,
}

/// The symbols of addresses are the indices of globals.
fn address(id: GlobalId, offset: u32) -> Address {
    Address::Symbol { symbol: id.index(), addend: offset.into() }
}

fn expression(home: Home) -> Expression {
    let mut expression = Expression::new();
    match home {
        Home::General(register) => expression.op_reg(crate::frames::dwarf_register(register)),
        Home::Vector(register @ ..16) => expression.op_reg(Register(gimli::X86_64::XMM0.0 + u16::from(register))),
        Home::Vector(register) => expression.op_reg(Register(gimli::X86_64::XMM16.0 + u16::from(register) - 16)),
        Home::Memory(base, offset) => expression.op_breg(crate::frames::dwarf_register(base), offset.into()),
    }
    expression
}

impl Describer<'_> {
    fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    fn file_named(&mut self, name: &[u8]) -> FileId {
        let program = &mut self.dwarf.unit.line_program;
        program.add_file(LineString::String(name.to_vec()), program.default_directory(), None)
    }

    fn file(&mut self, node: Md) -> FileId {
        self.file_named(self.md.file_name(node))
    }

    /// An entry with the node's name, and its line if it has one.
    fn named(&mut self, parent: UnitEntryId, tag: DwTag, node: Md) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        if let Some(name) = self.md.text(node, "name") {
            self.set(entry, gimli::DW_AT_name, AttributeValue::String(name.to_vec()));
        }
        if let Some(line) = self.md.number(node, "line") {
            let file = self.file(node);
            self.set(entry, gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
            self.set(entry, gimli::DW_AT_decl_line, AttributeValue::Udata(line as u64));
        }
        entry
    }

    fn function_entry(&mut self, function: Md) -> UnitEntryId {
        let entry = self.named(self.dwarf.unit.root(), gimli::DW_TAG_subprogram, function);
        let types = self.md.node(function, "type").and_then(|signature| self.md.node(signature, "types"));
        if let Some(&MdValue::Node(result)) = types.and_then(|types| self.cx.node_items(types).first()) {
            self.set_type(entry, Some(result));
        }
        self.set(entry, gimli::DW_AT_prototyped, AttributeValue::Flag(true));
        entry
    }

    fn inlined_call(&mut self, parent: UnitEntryId, function: Md, call: &lanewright_ir::Location) -> UnitEntryId {
        let origin = self.described.get(&function).copied().unwrap_or_else(|| self.function_entry(function));
        self.described.insert(function, origin);
        self.set(origin, gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
        let (entry, file) =
            (self.dwarf.unit.add(parent, gimli::DW_TAG_inlined_subroutine), call.scope.map(|scope| self.file(scope)));
        self.set(entry, gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        self.set(entry, gimli::DW_AT_call_file, AttributeValue::FileIndex(file));
        self.set(entry, gimli::DW_AT_call_line, AttributeValue::Udata(call.line.into()));
        entry
    }

    /// Nothing for a scope that does not lead out to the current function.
    fn scope(&mut self, instance @ (scope, inlined_at): Instance) -> Option<(UnitEntryId, Option<Instance>)> {
        if let Some(&known) = self.scopes.get(&instance) {
            return Some(known);
        }
        let (entry, outer) = if self.md.is_kind(scope, "DISubprogram") {
            let call = self.cx.location(inlined_at?)?;
            let outer = (call.scope?, call.inlined_at);
            let parent = self.scope(outer)?.0;
            (self.inlined_call(parent, scope, call), outer)
        } else {
            let outer = (self.md.node(scope, "scope")?, inlined_at);
            let parent = self.scope(outer)?.0;
            (self.dwarf.unit.add(parent, gimli::DW_TAG_lexical_block), outer)
        };
        Some(*self.scopes.entry(instance).or_insert((entry, Some(outer))))
    }

    fn add_extent(&mut self, mut instance: Instance, bytes: ops::Range<u32>) {
        while let Some((entry, Some(outer))) = self.scope(instance) {
            match &mut self.extents.entry(entry).or_default()[..] {
                [.., last] if last.end == bytes.start => last.end = bytes.end,
                _ => self.extents.entry(entry).or_default().push(bytes.clone()),
            }
            instance = outer;
        }
    }

    fn lines(&mut self, id: GlobalId, rows: Vec<Row>, end: u32) {
        self.dwarf.unit.line_program.begin_sequence(Some(address(id, 0)));
        for Row { bytes, file, line, column, ends_prologue, scope, inlined_at } in rows {
            let (file, program) = (self.file_named(file), &mut self.dwarf.unit.line_program);
            let row = program.row();
            (row.address_offset, row.file, row.line, row.column, row.prologue_end) =
                (bytes.start.into(), file, line.into(), column.into(), ends_prologue);
            program.generate_row();
            self.add_extent((scope, inlined_at), bytes);
        }
        self.dwarf.unit.line_program.end_sequence(end.into());
    }

    fn variable(&mut self, id: GlobalId, Variable { node, inlined_at, homes }: &Variable) -> Option<()> {
        let parent = self.scopes.get(&(self.md.node(*node, "scope")?, *inlined_at))?.0;
        let tag = if self.md.number(*node, "arg").is_some_and(|position| position > 0) {
            gimli::DW_TAG_formal_parameter
        } else {
            gimli::DW_TAG_variable
        };
        let entry = self.named(parent, tag, *node);
        self.set_type(entry, self.md.node(*node, "type"));
        let part = |(bytes, home): &(Option<ops::Range<u32>>, Home)| {
            let bytes = bytes.clone().filter(|bytes| !bytes.is_empty())?;
            Some(Location::StartEnd {
                begin: address(id, bytes.start),
                end: address(id, bytes.end),
                data: expression(*home),
            })
        };
        let location = match homes[..] {
            [] => return None,
            [(None, home)] => AttributeValue::Exprloc(expression(home)),
            _ => AttributeValue::LocationListRef(
                self.dwarf.unit.locations.add(LocationList(homes.iter().filter_map(part).collect())),
            ),
        };
        self.set(entry, gimli::DW_AT_location, location);
        Some(())
    }

    fn set_ranges(&mut self, entry: UnitEntryId, ranges: impl IntoIterator<Item = (GlobalId, ops::Range<u32>)>) {
        let range = |(id, bytes): (GlobalId, ops::Range<u32>)| Range::StartEnd {
            begin: address(id, bytes.start),
            end: address(id, bytes.end),
        };
        let list = self.dwarf.unit.ranges.add(RangeList(ranges.into_iter().map(range).collect()));
        self.set(entry, gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    fn function(&mut self, module: &Module, id: GlobalId, function: Md, code: &Code) {
        let (entry, end) = (self.function_entry(function), code.bytes.len() as u32);
        self.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(address(id, 0)));
        self.set(entry, gimli::DW_AT_high_pc, AttributeValue::Address(address(id, end)));
        self.set(entry, gimli::DW_AT_external, AttributeValue::Flag(!module.globals[id].linkage.is_local()));
        self.scopes = FxHashMap::from_iter([((function, None), (entry, None))]);
        self.lines(id, rows(module, id, code), end);
        // In the order of their starts and ends, so that the output does not depend on hashes.
        let mut extents: Vec<_> = self.extents.drain().collect();
        extents.sort_by_cached_key(|(_, extents)| Vec::from_iter(extents.iter().map(|bytes| (bytes.start, bytes.end))));
        for (scope, extents) in extents {
            self.set_ranges(scope, extents.into_iter().map(|bytes| (id, bytes)));
        }
        for variable in &code.variables {
            self.variable(id, variable);
        }
    }

    fn global_variable(&mut self, id: GlobalId, variable: Md, is_external: bool) {
        let (entry, mut location) =
            (self.named(self.dwarf.unit.root(), gimli::DW_TAG_variable, variable), Expression::new());
        location.op_addr(address(id, 0));
        self.set_type(entry, self.md.node(variable, "type"));
        self.set(entry, gimli::DW_AT_external, AttributeValue::Flag(is_external));
        self.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(location));
    }
}

fn section(name: &'static str, contents: &Relocatable) -> Section {
    let reference = |relocation: &gimli::write::Relocation| {
        let (target, form) = match relocation.target {
            RelocationTarget::Symbol(index) => (Target::Global(GlobalId::new(index)), Form::Address),
            RelocationTarget::Section(kind) => (Target::Section(kind.name()), Form::Offset),
        };
        Reference { offset: relocation.offset, target, addend: relocation.addend, form }
    };
    let mut references: Vec<Reference> = contents.relocations.iter().map(reference).collect();
    references.sort_by_key(|reference| reference.offset);
    Section { name, bytes: contents.bytes().to_vec(), references }
}

pub(super) fn describe(
    module: &Module,
    functions: &[(GlobalId, Code)],
    unit: Md,
    version: u16,
    lines: LineTable,
) -> Description {
    let (cx, md) = (&*module.cx, Metadata(&module.cx));
    let encoding = Encoding { format: Format::Dwarf32, version, address_size: 8 };
    let (described, scopes, extents) = Default::default();
    let mut describer = Describer { cx, md, dwarf: DwarfUnit::new(encoding), described, scopes, extents };
    let (root, name) = (describer.dwarf.unit.root(), md.file_name(unit));
    let [folder, file] = [b".", name].map(|text| LineString::String(text.to_vec()));
    describer.dwarf.unit.line_program = LineProgram::new(encoding, LineEncoding::default(), folder, None, file, None);
    let producer = md.text(unit, "producer").unwrap_or_default();
    for (attribute, text) in
        [(gimli::DW_AT_producer, producer), (gimli::DW_AT_name, name), (gimli::DW_AT_comp_dir, b".")]
    {
        describer.set(root, attribute, AttributeValue::String(text.to_vec()));
    }
    describer.set(root, gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C99));
    let mut ranges = Vec::new();
    for &(id, ref code) in functions {
        let Some(function) = node_of(module, id) else { continue };
        describer.function(module, id, function, code);
        ranges.push((id, 0..code.bytes.len() as u32));
    }
    // What ranges and locations count from.
    describer.set(root, gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    describer.set_ranges(root, ranges);
    for id in module.globals.ids().filter(|&id| !module.globals[id].is_declaration()) {
        if let Some(variable) = node_of(module, id).and_then(|node| md.node(node, "var")) {
            describer.global_variable(id, variable, !module.globals[id].linkage.is_local());
        }
    }
    let (mut written, mut sections) = (Sections::new(Relocatable::new()), Vec::new());
    describer.dwarf.write(&mut written).expect("the entries are well formed");
    let Ok(()) = written.for_each(|kind, contents| {
        if kind == SectionId::DebugLine && lines == LineTable::LeftToAssembler {
            sections.push(Section { name: kind.name(), ..Section::default() });
        } else if !contents.bytes().is_empty() {
            sections.push(section(kind.name(), contents));
        }
        Ok::<(), std::convert::Infallible>(())
    });
    let files = describer.dwarf.unit.line_program.files().map(|file| describer.dwarf.get_line_string(file.1).to_vec());
    Description { is_codeview: false, sections, files: files.collect(), first_file: usize::from(version < 5) }
}
