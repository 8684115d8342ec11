//! The printer. Metadata, attribute groups and named types are numbered as they are first mentioned, so the text
//! depends on no id.

/// Writes each piece in turn.
macro_rules! put {
    ($printer:expr, $($piece:expr),+ $(,)?) => {{
        $({ let piece = $piece; $crate::print::Piece::put(piece, $printer); })+
    }};
}

mod attribute;
mod constant;
mod function;
mod global;
mod metadata;
mod names;
mod types;

use crate::LLVM_VERSION;
use lanewright_ir::{
    Attrs, Bodies, Body, Context, EntityMap, GlobalId, Globals, Inst, Intrinsic, Md, Module, Name, Type,
};
use names::{Label, Locals, Quoted};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The module as text that LLVM of the given major version reads.
pub fn print(module: &Module, llvm_version: u32) -> String {
    let mut printer = Printer::new(&module.cx, &module.globals, Some(&module.bodies), llvm_version);
    // Room that stays unused is never touched, whereas growing copies everything.
    let code = module.bodies.iter().map(|(_, body)| 96 * body.inst_count());
    printer.out.reserve(code.chain(module.assembly.iter().map(|&line| 2 * module.cx.name_bytes(line).len())).sum());
    printer.module(module);
    printer.out
}

/// One function, without the attribute groups and metadata that it names.
pub fn print_function(globals: &Globals, id: GlobalId, body: &Body) -> String {
    let mut printer = Printer::new(body.cx(), globals, None, LLVM_VERSION);
    printer.function(id, Some(body));
    printer.out
}

/// One instruction, for a message. It need not be valid.
pub fn print_instruction(globals: &Globals, body: &Body, inst: Inst) -> String {
    let mut printer = Printer::new(body.cx(), globals, None, LLVM_VERSION);
    printer.enter(body);
    printer.instruction(body, inst);
    printer.out
}

/// Each instruction of a function, with its text.
pub fn print_instructions<'a>(globals: &'a Globals, body: &'a Body) -> impl Iterator<Item = (Inst, String)> + 'a {
    let mut printer = Printer::new(body.cx(), globals, None, LLVM_VERSION);
    printer.enter(body);
    body.all_insts().map(move |inst| {
        printer.instruction(body, inst);
        (inst, std::mem::take(&mut printer.out))
    })
}

/// How each value is spelled as an operand, without its type.
pub fn print_operands(globals: &Globals, body: &Body, values: &[lanewright_ir::Value]) -> Vec<String> {
    let mut printer = Printer::new(body.cx(), globals, None, LLVM_VERSION);
    printer.enter(body);
    let spell = |&value: &lanewright_ir::Value| {
        put!(&mut printer, value);
        std::mem::take(&mut printer.out)
    };
    values.iter().map(spell).collect()
}

/// How each block is spelled as an operand.
pub fn print_labels(globals: &Globals, body: &Body) -> EntityMap<lanewright_ir::Block, String> {
    let (mut printer, mut labels) = (Printer::new(body.cx(), globals, None, LLVM_VERSION), EntityMap::default());
    printer.enter(body);
    for block in body.blocks() {
        put!(&mut printer, block);
        labels[block] = std::mem::take(&mut printer.out);
    }
    labels
}

/// With its type before it.
pub fn print_constant(cx: &Context, globals: &Globals, constant: lanewright_ir::Constant) -> String {
    let mut printer = Printer::new(cx, globals, None, LLVM_VERSION);
    put!(&mut printer, constant::Typed(constant));
    printer.out
}

pub fn print_type(cx: &Context, ty: Type) -> String {
    let globals = Globals::default();
    let mut printer = Printer::new(cx, &globals, None, LLVM_VERSION);
    put!(&mut printer, ty);
    printer.out
}

/// An intrinsic with its result type and its argument types.
type Overload = (Intrinsic, Type, SmallVec<[Type; 4]>);

struct Printer<'a> {
    cx: &'a Context,
    globals: &'a Globals,
    bodies: Option<&'a Bodies>,
    version: u32,
    out: String,
    /// The function being printed.
    body: Option<&'a Body>,
    locals: Locals,
    /// Of the functions that a `blockaddress` names.
    other_locals: FxHashMap<GlobalId, Locals>,
    global_numbers: EntityMap<GlobalId, u32>,
    /// By the index of the type; empty until it is first printed.
    type_texts: Vec<Box<str>>,
    named_types: Vec<Type>,
    type_names: FxHashSet<Vec<u8>>,
    unnamed_types: u32,
    attribute_texts: FxHashMap<Attrs, Box<str>>,
    groups: Vec<Attrs>,
    group_numbers: FxHashMap<Attrs, u32>,
    nodes: Vec<Md>,
    /// By the index of the node: one more than its number.
    node_numbers: Vec<u32>,
    overloads: Vec<Overload>,
    overload_names: FxHashMap<Overload, Box<str>>,
}

/// Something that can be written.
trait Piece {
    fn put(self, printer: &mut Printer);
}

impl Piece for &str {
    #[inline]
    fn put(self, printer: &mut Printer) {
        printer.out.push_str(self);
    }
}

impl Piece for u64 {
    fn put(mut self, printer: &mut Printer) {
        let mut digits = [0u8; 20];
        let mut start = digits.len();
        loop {
            start -= 1;
            digits[start] = b'0' + (self % 10) as u8;
            self /= 10;
            if self == 0 {
                break;
            }
        }
        printer.out.extend(digits[start..].iter().map(|&digit| char::from(digit & 0x7f)));
    }
}

impl Piece for u32 {
    fn put(self, printer: &mut Printer) {
        u64::from(self).put(printer);
    }
}

impl Piece for i64 {
    fn put(self, printer: &mut Printer) {
        put!(printer, when(self < 0, "-"), self.unsigned_abs());
    }
}

impl<T: Piece> Piece for Option<T> {
    #[inline]
    fn put(self, printer: &mut Printer) {
        if let Some(piece) = self {
            piece.put(printer);
        }
    }
}

impl<A: Piece, B: Piece> Piece for (A, B) {
    fn put(self, printer: &mut Printer) {
        put!(printer, self.0, self.1);
    }
}

impl<A: Piece, B: Piece, C: Piece> Piece for (A, B, C) {
    fn put(self, printer: &mut Printer) {
        put!(printer, self.0, self.1, self.2);
    }
}

/// Pieces with commas between them.
struct Commas<I>(I);

impl<I: Iterator<Item: Piece>> Piece for Commas<I> {
    fn put(self, printer: &mut Printer) {
        for (index, piece) in self.0.enumerate() {
            put!(printer, when(index > 0, ", "), piece);
        }
    }
}

#[inline]
fn when<T>(condition: bool, piece: T) -> Option<T> {
    condition.then_some(piece)
}

/// A keyword with a space after it, or nothing for an empty one.
fn spaced(keyword: &str) -> Option<(&str, &str)> {
    when(!keyword.is_empty(), (keyword, " "))
}

fn address_space(space: u32) -> Option<(&'static str, u32, &'static str)> {
    when(space != 0, (" addrspace(", space, ")"))
}

impl<'a> Printer<'a> {
    fn new(cx: &'a Context, globals: &'a Globals, bodies: Option<&'a Bodies>, version: u32) -> Self {
        let mut printer = Printer {
            cx,
            globals,
            bodies,
            version,
            out: String::new(),
            body: None,
            locals: Locals::default(),
            other_locals: FxHashMap::default(),
            global_numbers: EntityMap::default(),
            type_texts: Vec::new(),
            named_types: Vec::new(),
            type_names: FxHashSet::default(),
            unnamed_types: 0,
            attribute_texts: FxHashMap::default(),
            groups: Vec::new(),
            group_numbers: FxHashMap::default(),
            nodes: Vec::new(),
            node_numbers: Vec::new(),
            overloads: Vec::new(),
            overload_names: FxHashMap::default(),
        };
        let unnamed = printer.global_order().into_iter().filter(|&id| globals[id].name == Name::EMPTY);
        (0..).zip(unnamed).for_each(|(number, id)| printer.global_numbers[id] = number);
        printer
    }

    /// Ends a section of the module with an empty line, unless it is empty.
    fn end_section(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn module(&mut self, module: &'a Module) {
        if module.source_filename != Name::EMPTY {
            put!(self, "source_filename = ", Quoted(module.source_filename), "\n");
        }
        for (key, text) in [("datalayout", self.cx.layout().text()), ("triple", &module.triple)] {
            put!(self, when(!text.is_empty(), (("target ", key, " = "), Quoted(self.cx.name(text)), "\n")));
        }
        self.end_section();
        module.assembly.iter().for_each(|&line| put!(self, "module asm ", Quoted(line), "\n"));
        self.end_section();
        let types_at = self.out.len();
        for &(name, kind) in &module.comdats {
            put!(self, "$", Label::named(name), " = comdat ", kind.keyword(), "\n");
        }
        self.end_section();
        for id in self.global_order() {
            if self.globals[id].function().is_none() {
                self.global(id);
            } else if !self.is_declared_anew(id) {
                self.end_section();
                self.function(id, module.bodies.get(id));
            }
        }
        self.intrinsic_declarations();
        self.end_section();
        self.attribute_groups();
        self.end_section();
        for (name, nodes) in &module.named_metadata {
            put!(self, metadata::Kind(*name), " = !{", Commas(nodes.iter().copied()), "}\n");
        }
        self.end_section();
        self.node_definitions();

        // LLVM needs the sizes of types as it reads, so their definitions go first.
        let mut text = std::mem::take(&mut self.out);
        self.type_definitions();
        self.end_section();
        text.insert_str(types_at, &self.out);
        if text.ends_with("\n\n") {
            text.pop();
        }
        self.out = text;
    }
}
