//! What `-g` and `--instrument` add: scopes, variables and types for a debugger, and calls that report the mask.
//!
//! The library is left out, so that stepping stays in the user's code. Files are named as they were given, from the
//! folder `.`, which keeps the output the same wherever it is built.

use crate::emitter::Emitter;
use crate::shape::Val;
use crate::unit::Unit;
use lanewright_ir::{self as ir, CastOp, Context, DebugRecord, DebugRecordKind, Md, MdNode, MdValue, Name, Value};
use lanewright_sema::Scalar;
use lanewright_sema::tree::{Function, Global, Linkage, Stmt, StmtKind};
use lanewright_sema::types::{Kind, Rate, Slice, Type};
use lanewright_source::Span;
use lanewright_target::Os;
use rustc_hash::FxHashMap;

const MASK_LANES: Type = Type::scalar(Scalar::Int32, Rate::Varying);
const DEFAULT_DWARF_VERSION: u32 = 4;

pub(crate) struct DebugInfo {
    /// Defined last, as it lists the globals.
    compile_unit: Md,
    globals: Vec<MdValue>,
    types: FxHashMap<Type, Md>,
}

impl DebugInfo {
    pub fn new(cx: &Context) -> DebugInfo {
        DebugInfo { compile_unit: cx.reserve_node(), globals: Vec::new(), types: FxHashMap::default() }
    }
}

type Field = (&'static str, MdValue);

fn number(value: impl Into<u64>) -> MdValue {
    MdValue::Number(value.into() as i64)
}

impl Unit<'_> {
    fn specialized(&self, kind: &str, distinct: bool, fields: &[Field]) -> MdNode {
        let fields = fields.iter().map(|&(label, value)| (self.cx.name(label), value)).collect();
        MdNode::Specialized { kind: self.cx.name(kind), distinct, fields }
    }

    fn node(&self, kind: &str, fields: &[Field]) -> Md {
        self.cx.node(self.specialized(kind, false, fields))
    }

    fn word(&self, word: &str) -> MdValue {
        MdValue::Word(self.cx.name(word))
    }

    fn named(&self, name: &str) -> Field {
        ("name", MdValue::String(self.cx.name(name)))
    }

    fn file(&self, name: &str) -> Field {
        let [name, folder] = [name, "."].map(|text| MdValue::String(self.cx.name(text)));
        ("file", MdValue::Node(self.node("DIFile", &[("filename", name), ("directory", folder)])))
    }

    fn place(&self, span: Span) -> [Field; 2] {
        let place = self.sources.locate(span);
        [self.file(place.map_or(&self.options.name, |at| at.name)), ("line", number(place.map_or(0, |at| at.line)))]
    }

    fn debug_info(&mut self) -> &mut DebugInfo {
        self.debug.as_mut().expect("`-g` is given")
    }

    pub fn finish_debug_info(&mut self) {
        let Some(DebugInfo { compile_unit, globals, .. }) = self.debug.take() else { return };
        let cx = self.cx;
        let fields = [
            ("language", self.word("DW_LANG_C99")),
            self.file(&self.options.name),
            ("producer", MdValue::String(cx.name("Lanewright"))),
            ("emissionKind", self.word("FullDebug")),
            ("globals", MdValue::Node(cx.tuple(&globals))),
        ];
        cx.define_node(compile_unit, self.specialized("DICompileUnit", true, &fields));
        let format = match self.options.dwarf_version {
            None if self.program.options.target.os == Os::Windows => ("CodeView", 1),
            version => ("Dwarf Version", version.unwrap_or(DEFAULT_DWARF_VERSION)),
        };
        let flags = [format, ("Debug Info Version", 3)].map(|(name, value)| {
            let [warn_on_conflict, value] = [2, value].map(|number| MdValue::Constant(cx.int(ir::Type::I32, number)));
            cx.tuple(&[warn_on_conflict, MdValue::String(cx.name(name)), value])
        });
        let lists = [("llvm.dbg.cu", vec![compile_unit]), ("llvm.module.flags", flags.to_vec())];
        self.module.named_metadata.extend(lists.map(|(name, nodes)| (cx.name(name), nodes)));
    }

    /// The function's scope, if it gets one.
    pub fn describe_function(&mut self, function: &Function, symbol: ir::GlobalId) -> Option<Md> {
        let compile_unit = self.debug.as_ref().filter(|_| !function.is_library)?.compile_unit;
        let types = [&function.signature.result].into_iter().chain(&function.signature.parameters);
        let types: Vec<MdValue> = types.map(|&ty| self.describe_type(ty)).collect();
        let signature = self.node("DISubroutineType", &[("types", MdValue::Node(self.cx.tuple(&types)))]);
        let local = if function.linkage == Linkage::Internal { "DISPFlagLocalToUnit | " } else { "" };
        let [file, line] = self.place(function.span);
        let fields = [
            self.named(&function.name),
            ("scope", file.1),
            file,
            line,
            ("type", MdValue::Node(signature)),
            ("scopeLine", line.1),
            ("flags", self.word("DIFlagPrototyped")),
            ("spFlags", self.word(&format!("{local}DISPFlagDefinition"))),
            ("unit", MdValue::Node(compile_unit)),
        ];
        let scope = self.cx.node(self.specialized("DISubprogram", true, &fields));
        self.module.globals[symbol].metadata.push((Name::DBG, scope));
        Some(scope)
    }

    pub fn describe_global(&mut self, global: &Global, symbol: ir::GlobalId) {
        let Some(debug) = self.debug.as_ref().filter(|_| global.value.is_some()) else { return };
        let (scope, [file, line]) = (MdValue::Node(debug.compile_unit), self.place(global.span));
        let fields = [
            self.named(&global.name),
            ("scope", scope),
            file,
            line,
            ("type", self.describe_type(global.ty)),
            ("isLocal", self.word(&global.is_internal.to_string())),
            ("isDefinition", self.word("true")),
        ];
        let variable = MdValue::Node(self.cx.node(self.specialized("DIGlobalVariable", true, &fields)));
        let expression = MdValue::Node(self.node("DIExpression", &[]));
        let node = self.node("DIGlobalVariableExpression", &[("var", variable), ("expr", expression)]);
        self.module.globals[symbol].metadata.push((Name::DBG, node));
        self.debug_info().globals.push(MdValue::Node(node));
    }

    /// A varying value is an array of its lanes.
    fn describe_type(&mut self, ty: Type) -> MdValue {
        let (ty, types) = (ty.mutable(), self.types);
        if let Some(&known) = self.debug_info().types.get(&ty) {
            return MdValue::Node(known);
        }
        let size = ("size", number(8 * types.layout(ty).size));
        let node = match (types.kind(ty), ty.rate) {
            (Kind::Void | Kind::Function(_) | Kind::Parameter(_) | Kind::Overloads | Kind::String, _) => {
                return MdValue::Null;
            }
            (Kind::Struct(_), _) => return MdValue::Node(self.describe_struct(ty, size)),
            (Kind::Array(_, count) | Kind::Vector(_, count), _) => self.describe_array(types.element(ty), count, size),
            (Kind::Pointer(_, Slice::Yes | Slice::Frozen), _) => {
                self.describe_array(Type::uniform(Scalar::Uint32), types.layout(ty).size as u32 / 4, size)
            }
            (_, Rate::Varying | Rate::Unbound) => self.describe_array(ty.with_rate(Rate::Uniform), self.width, size),
            (_, Rate::Soa(width)) => self.describe_array(ty.with_rate(Rate::Uniform), width.into(), size),
            (kind @ (Kind::Pointer(target, _) | Kind::Reference(target)), _) => {
                let tag =
                    if matches!(kind, Kind::Pointer(..)) { "DW_TAG_pointer_type" } else { "DW_TAG_reference_type" };
                let target = self.describe_type(target);
                self.node("DIDerivedType", &[("tag", self.word(tag)), ("baseType", target), size])
            }
            (Kind::Enum(id), _) => {
                let enumeration = types.enumeration(id);
                let enumerators =
                    enumeration.enumerators.iter().map(|(name, value)| {
                        MdValue::Node(self.node(
                            "DIEnumerator",
                            &[self.named(name), ("value", MdValue::Number((*value as i32).into()))],
                        ))
                    });
                let elements = ("elements", MdValue::Node(self.cx.tuple(&enumerators.collect::<Vec<_>>())));
                let tag = ("tag", self.word("DW_TAG_enumeration_type"));
                self.node("DICompositeType", &[tag, self.named(&enumeration.name), size, elements])
            }
            (Kind::Scalar(scalar), _) => {
                let encoding = match scalar {
                    Scalar::Bool => "DW_ATE_boolean",
                    _ if scalar.is_float() => "DW_ATE_float",
                    _ if scalar.is_signed() => "DW_ATE_signed",
                    _ => "DW_ATE_unsigned",
                };
                let name = self.named(&format!("{scalar:?}").to_lowercase());
                self.node("DIBasicType", &[name, size, ("encoding", self.word(encoding))])
            }
        };
        self.debug_info().types.insert(ty, node);
        MdValue::Node(node)
    }

    fn describe_array(&mut self, element: Type, count: u32, size: Field) -> Md {
        let element = self.describe_type(element);
        let range = self.cx.tuple(&[MdValue::Node(self.node("DISubrange", &[("count", number(count))]))]);
        let tag = ("tag", self.word("DW_TAG_array_type"));
        self.node("DICompositeType", &[tag, ("baseType", element), size, ("elements", MdValue::Node(range))])
    }

    fn describe_struct(&mut self, ty: Type, size: Field) -> Md {
        let Kind::Struct(id) = self.types.kind(ty) else { unreachable!("the caller has seen the kind") };
        let (types, structure) = (self.types, self.types.structure(id));
        // A member may point back to the struct.
        let node = self.cx.reserve_node();
        self.debug_info().types.insert(ty, node);
        let members = structure.members.iter().enumerate().map(|(index, member)| {
            let member_type = types.member(ty, index);
            let fields = [
                ("tag", self.word("DW_TAG_member")),
                self.named(&member.name),
                ("baseType", self.describe_type(member_type)),
                ("size", number(8 * types.layout(member_type).size)),
                ("offset", number(8 * types.member_offset(ty, index))),
            ];
            MdValue::Node(self.node("DIDerivedType", &fields))
        });
        let members: Vec<MdValue> = members.collect();
        let tag = ("tag", self.word("DW_TAG_structure_type"));
        let fields = [tag, self.named(&structure.name), size, ("elements", MdValue::Node(self.cx.tuple(&members)))];
        self.cx.define_node(node, self.specialized("DICompositeType", true, &fields));
        node
    }
}

/// A declaration is a block of its declarators.
fn is_declaration(statement: &Stmt) -> bool {
    let StmtKind::Block(parts) = &statement.kind else { return false };
    parts.iter().any(|part| matches!(part.kind, StmtKind::Declare(..)))
}

impl Emitter<'_, '_> {
    /// Opens the scope of a statement that may declare names. Returns the scope to go back to.
    pub fn open_scope(&mut self, statement: &Stmt) -> Option<Md> {
        let outer = self.scope?;
        let declares = match &statement.kind {
            StmtKind::Block(statements) => !is_declaration(statement) && statements.iter().any(is_declaration),
            kind => matches!(
                kind,
                StmtKind::Loop(_) | StmtKind::Foreach(_) | StmtKind::ForeachActive(..) | StmtKind::ForeachUnique(..)
            ),
        };
        if declares {
            let [file, line] = self.unit.place(statement.span);
            let block = self.unit.specialized("DILexicalBlock", true, &[("scope", MdValue::Node(outer)), file, line]);
            self.scope = Some(self.b.cx.node(block));
        }
        Some(outer)
    }

    /// `position` counts the parameters from 1, and is 0 for any other variable.
    pub fn describe_variable(&mut self, name: &str, span: Span, ty: Type, position: usize, pointer: Value) {
        let Some(location) = self.b.location.filter(|_| self.scope.is_some()) else { return };
        let scope =
            self.b.cx.location(location).and_then(|location| location.scope).map_or(MdValue::Null, MdValue::Node);
        let [file, line] = self.unit.place(span);
        let ty = ("type", self.unit.describe_type(ty));
        let fields = [self.unit.named(name), ("arg", number(position as u64)), ("scope", scope), file, line, ty];
        let record = DebugRecord {
            kind: DebugRecordKind::Declare,
            values: [pointer].into(),
            is_list: false,
            variable: self.unit.node("DILocalVariable", &fields),
            expression: Some(self.unit.node("DIExpression", &[])),
            location,
            assignment: None,
        };
        self.b.body.add_debug_record(self.b.position, record);
    }

    /// Gives a debugger the constants `programIndex` and `programCount`, as variables.
    fn show_gang(&mut self) {
        let constants = [
            ("programIndex", self.lane_numbers(), MASK_LANES),
            ("programCount", self.i32(self.unit.width), Type::uniform(Scalar::Int32)),
        ];
        for (name, value, ty) in constants {
            let pointer = self.spill(Val::One(value), ty).pointer;
            self.describe_variable(name, self.function.span, ty, 0, pointer);
        }
    }

    /// Keeps the variable `__mask` up to date for a debugger.
    pub fn show_mask(&mut self) {
        if self.scope.is_none() {
            return;
        }
        let (ty, align) = (self.unit.memory_type(MASK_LANES), self.unit.alignment(MASK_LANES, None));
        let pointer = self.shown_mask.unwrap_or_else(|| {
            self.show_gang();
            let pointer = self.b.entry_alloca(ty, align);
            self.describe_variable("__mask", self.function.span, MASK_LANES, 0, pointer);
            pointer
        });
        self.shown_mask = Some(pointer);
        let lanes = self.b.cast(CastOp::SExt, self.flow.mask, ty);
        self.b.store(lanes, pointer, align);
    }

    /// Calls `ISPCInstrument(file, note, line, mask)`.
    pub fn instrument(&mut self, note: &str, span: Span) {
        let wanted = self.unit.options.instrument && !self.function.is_library && self.flow.is_reachable;
        let Some(place) = wanted.then(|| self.unit.sources.locate(span)).flatten() else { return };
        let mask = self.mask();
        let bits = self.b.cast(CastOp::BitCast, mask, self.b.cx.int_type(self.unit.width));
        let [file, note] = [place.name, note].map(|text| self.unit.string(text.as_bytes()).into());
        let arguments = [file, note, self.i32(place.line), self.b.resize(bits, ir::Type::I64, false)];
        self.call_external("ISPCInstrument", ir::Type::VOID, &arguments);
    }
}
