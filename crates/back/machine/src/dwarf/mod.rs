//! Debug information as DWARF: lines, scopes, inlined calls and variables.

mod types;

use crate::object_file::Relocatable;
use crate::{Code, Home, Variable};
use gimli::write::{
    Address, AttributeValue, DwarfUnit, Expression, FileId, LineProgram, LineString, Location, LocationList, Range,
    RangeList, Sections, UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format, LineEncoding, Register};
use lanewright_ir::{Context, Entity, GlobalId, Md, MdNode, MdValue, Module, Name};
use rustc_hash::FxHashMap;
use std::ops;

/// A scope, and the call that it has been inlined at.
type Instance = (Md, Option<Md>);

struct Describer<'a> {
    cx: &'a Context,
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

impl<'a> Describer<'a> {
    fn node(&self, node: Md, label: &str) -> Option<Md> {
        if let MdValue::Node(field) = self.cx.node_field(node, label)? { Some(field) } else { None }
    }

    fn number(&self, node: Md, label: &str) -> Option<i64> {
        if let MdValue::Number(number) = self.cx.node_field(node, label)? { Some(number) } else { None }
    }

    fn text(&self, node: Md, label: &str) -> Option<&'a [u8]> {
        if let MdValue::String(text) | MdValue::Word(text) = self.cx.node_field(node, label)? {
            Some(self.cx.name_bytes(text))
        } else {
            None
        }
    }

    fn is_kind(&self, node: Md, wanted: &str) -> bool {
        matches!(self.cx.node_data(node), Some(MdNode::Specialized { kind, .. }) if self.cx.name_bytes(*kind) == wanted.as_bytes())
    }

    fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    fn file_name(&self, node: Md) -> LineString {
        let name = self.node(node, "file").and_then(|file| self.text(file, "filename")).filter(|name| !name.is_empty());
        LineString::String(name.unwrap_or(b"<unknown>").to_vec())
    }

    fn file(&mut self, node: Md) -> FileId {
        let (name, program) = (self.file_name(node), &mut self.dwarf.unit.line_program);
        program.add_file(name, program.default_directory(), None)
    }

    /// An entry with the node's name, and its line if it has one.
    fn named(&mut self, parent: UnitEntryId, tag: DwTag, node: Md) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        if let Some(name) = self.text(node, "name") {
            self.set(entry, gimli::DW_AT_name, AttributeValue::String(name.to_vec()));
        }
        if let Some(line) = self.number(node, "line") {
            let file = self.file(node);
            self.set(entry, gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
            self.set(entry, gimli::DW_AT_decl_line, AttributeValue::Udata(line as u64));
        }
        entry
    }

    fn function_entry(&mut self, function: Md) -> UnitEntryId {
        let entry = self.named(self.dwarf.unit.root(), gimli::DW_TAG_subprogram, function);
        let types = self.node(function, "type").and_then(|signature| self.node(signature, "types"));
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
        let (entry, outer) = if self.is_kind(scope, "DISubprogram") {
            let call = self.cx.location(inlined_at?)?;
            let outer = (call.scope?, call.inlined_at);
            let parent = self.scope(outer)?.0;
            (self.inlined_call(parent, scope, call), outer)
        } else {
            let outer = (self.node(scope, "scope")?, inlined_at);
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

    fn row(&mut self, offset: u32, scope: Md, [line, column]: [u32; 2], ends_prologue: bool) {
        let (file, program) = (self.file(scope), &mut self.dwarf.unit.line_program);
        let row = program.row();
        (row.address_offset, row.file, row.line, row.column, row.prologue_end) =
            (offset.into(), file, line.into(), column.into(), ends_prologue);
        program.generate_row();
    }

    fn lines(&mut self, id: GlobalId, function: Md, code: &Code) {
        let (first_line, end, mut is_in_prologue) =
            (self.number(function, "line").unwrap_or(0) as u32, code.bytes.len() as u32, true);
        self.dwarf.unit.line_program.begin_sequence(Some(address(id, 0)));
        self.row(0, function, [first_line, 0], false);
        let ends = code.locations.iter().skip(1).map(|next| next.0).chain([end]);
        for (&(start, node), end) in code.locations.iter().zip(ends).filter(|pair| pair.0.0 < pair.1) {
            let Some((location, scope)) = self.cx.location(node).and_then(|location| Some((location, location.scope?)))
            else {
                continue;
            };
            // The arguments are put in their places at the function's own line.
            let ends_prologue = is_in_prologue && location.line != first_line;
            is_in_prologue &= !ends_prologue;
            self.row(start, scope, [location.line, location.column], ends_prologue);
            self.add_extent((scope, location.inlined_at), start..end);
        }
        self.dwarf.unit.line_program.end_sequence(end.into());
    }

    fn variable(&mut self, id: GlobalId, Variable { node, inlined_at, homes }: &Variable) -> Option<()> {
        let parent = self.scopes.get(&(self.node(*node, "scope")?, *inlined_at))?.0;
        let tag = if self.number(*node, "arg").is_some_and(|position| position > 0) {
            gimli::DW_TAG_formal_parameter
        } else {
            gimli::DW_TAG_variable
        };
        let entry = self.named(parent, tag, *node);
        self.set_type(entry, self.node(*node, "type"));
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

    fn function(&mut self, id: GlobalId, function: Md, code: &Code, is_external: bool) {
        let entry = self.function_entry(function);
        self.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(address(id, 0)));
        self.set(entry, gimli::DW_AT_high_pc, AttributeValue::Udata(code.bytes.len() as u64));
        self.set(entry, gimli::DW_AT_external, AttributeValue::Flag(is_external));
        self.scopes = FxHashMap::from_iter([((function, None), (entry, None))]);
        self.lines(id, function, code);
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
        self.set_type(entry, self.node(variable, "type"));
        self.set(entry, gimli::DW_AT_external, AttributeValue::Flag(is_external));
        self.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(location));
    }
}

/// Nothing for a module without debug information.
pub(crate) fn sections(module: &Module, functions: &[(GlobalId, Code)]) -> Option<Sections<Relocatable>> {
    let cx = &*module.cx;
    let unit = *module.named_metadata.iter().find(|list| cx.name_bytes(list.0) == b"llvm.dbg.cu")?.1.first()?;
    let MdValue::Constant(version) = module.flag("Dwarf Version")? else { return None };
    let encoding =
        Encoding { format: Format::Dwarf32, version: cx.as_int(version)?.clamp(4, 5) as u16, address_size: 8 };
    let (described, scopes, extents) = Default::default();
    let mut describer = Describer { cx, dwarf: DwarfUnit::new(encoding), described, scopes, extents };
    let (root, name) = (describer.dwarf.unit.root(), describer.file_name(unit));
    describer.dwarf.unit.line_program =
        LineProgram::new(encoding, LineEncoding::default(), LineString::String(b".".into()), None, name.clone(), None);
    let texts = [
        (gimli::DW_AT_producer, describer.text(unit, "producer")?.to_vec()),
        (gimli::DW_AT_name, describer.dwarf.get_line_string(&name).to_vec()),
        (gimli::DW_AT_comp_dir, b".".into()),
    ];
    texts.into_iter().for_each(|(attribute, text)| describer.set(root, attribute, AttributeValue::String(text)));
    describer.set(root, gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C99));
    let description = |id: GlobalId| {
        module.globals[id]
            .metadata
            .iter()
            .find(|pair| pair.0 == Name::DBG)
            .map(|pair| (pair.1, !module.globals[id].linkage.is_local()))
    };
    let mut ranges = Vec::new();
    for (id, code) in functions {
        let Some((function, is_external)) = description(*id) else { continue };
        describer.function(*id, function, code, is_external);
        ranges.push((*id, 0..code.bytes.len() as u32));
    }
    // What ranges and locations count from.
    describer.set(root, gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    describer.set_ranges(root, ranges);
    for id in module.globals.ids() {
        if let Some((variable, is_external)) =
            description(id).and_then(|(node, is_external)| Some((describer.node(node, "var")?, is_external)))
        {
            describer.global_variable(id, variable, is_external);
        }
    }
    let mut sections = Sections::new(Relocatable::new());
    describer.dwarf.write(&mut sections).expect("the entries are well formed");
    Some(sections)
}
