//! From a function's IR to steps. An instruction that cannot be run becomes a step that fails, so that it matters
//! only if it is reached.

mod bounds;
mod instruction;
mod intrinsic;
mod math;
mod values;

pub use values::{constant_cells, fold, shape};

use crate::code::{Cell, Code, Label, Register, Span, Step};
use crate::finding::Findings;
use crate::machine::Machine;
use lanewright_ir::{
    AttrKind, Block, Body, Constant, Context, Entity, EntityMap, Inst, Module, Op, Type, Value, ValueKind,
};
use rustc_hash::FxHashMap;

type Translated<T = ()> = Result<T, String>;

struct Translator<'a> {
    cx: &'a Context,
    module: &'a Module,
    body: &'a Body,
    symbols: &'a [u64],
    findings: &'a mut Findings,
    /// The addresses of the library functions that some instructions become.
    helpers: [u64; intrinsic::HELPERS.len()],
    code: Code,
    arguments: Vec<Span>,
    /// Of a math function, which works on defined copies.
    given_arguments: Vec<Span>,
    results: EntityMap<Inst, Span>,
    constants: FxHashMap<Constant, Span>,
    shapes: FxHashMap<Type, u32>,
    /// Where the constants start.
    value_registers: u32,
    /// The edges that have phis to fill, each with its label.
    edges: Vec<(Label, Block, Block)>,
    current: Inst,
}

pub fn function(machine: &mut Machine, index: usize) -> Translated<Code> {
    let helpers = machine.helper_addresses(intrinsic::HELPERS);
    let function = &machine.functions[index];
    let body = function.body.expect("only a defined function is translated");
    let module = machine.module;
    let mut translator = Translator {
        cx: &module.cx,
        module,
        body,
        symbols: &machine.symbols,
        findings: &mut machine.findings,
        helpers,
        code: Code { function: index, labels: vec![0; body.block_bound()], ..Code::default() },
        arguments: Vec::new(),
        given_arguments: Vec::new(),
        results: EntityMap::with_len(body.inst_bound()),
        constants: FxHashMap::default(),
        shapes: FxHashMap::default(),
        value_registers: 0,
        edges: Vec::new(),
        current: body.terminator(body.entry()),
    };
    translator.assign_registers(function.id)?;
    translator.set_arguments_aside(&function.name, module.cx.signature(module.globals[function.id].ty).0)?;
    translator.blocks()?;
    let code = translator.code;
    Ok(Code { register_count: translator.value_registers as usize + code.constants.len(), ..code })
}

impl Translator<'_> {
    fn shape(&mut self, ty: Type) -> Translated<u32> {
        if !self.shapes.contains_key(&ty) {
            self.code.shapes.push(shape(self.cx, ty)?);
            self.shapes.insert(ty, self.code.shapes.len() as u32 - 1);
        }
        Ok(self.shapes[&ty])
    }

    fn cell_count(&mut self, ty: Type) -> Translated<u32> {
        self.shape(ty).map(|shape| self.code.shapes[shape as usize].pieces.len() as u32)
    }

    fn reserve(&mut self, ty: Type) -> Translated<Span> {
        let span = Span { start: self.value_registers, count: self.cell_count(ty)? };
        self.value_registers =
            span.start.checked_add(span.count).filter(|&end| end < 1 << 26).ok_or("a function has too many values")?;
        Ok(span)
    }

    /// A phi has a second set of registers after its own, where each edge leaves its value.
    fn assign_registers(&mut self, id: lanewright_ir::GlobalId) -> Translated {
        let attrs = self.module.globals[id].function().map(|info| info.attrs.clone()).unwrap_or_default();
        for index in 0..self.body.argument_count() {
            let span = self.reserve(self.body.type_of(Value::argument(index)))?;
            let copied = self.cx.type_attr(attrs.parameter(index), AttrKind::ByVal);
            self.code.by_value.extend(copied.map(|ty| (span.start, self.cx.alloc_size(ty))));
            self.arguments.push(span);
        }
        (self.code.parameter_count, self.code.parameter_cells) = (self.arguments.len(), self.value_registers as usize);
        for inst in self.body.all_insts() {
            self.results[inst] = self.reserve(self.body.type_of(inst))?;
            let has_spare = matches!(self.body.op(inst), Op::Phi | Op::AtomicRmw(..) | Op::CmpXchg { .. });
            for _ in 0..if self.permutes_pair(inst) { 2 } else { u32::from(has_spare) } {
                self.reserve(self.body.type_of(inst))?;
            }
        }
        Ok(())
    }

    fn spare(&self, inst: Inst) -> Span {
        let own = self.results[inst];
        Span { start: own.start + own.count, ..own }
    }

    fn blocks(&mut self) -> Translated {
        let body = self.body;
        for block in body.blocks() {
            self.code.labels[block.index()] = self.code.steps.len() as u32;
            for inst in body.insts(block) {
                self.current = inst;
                if let Err(cause) = self.instruction(inst) {
                    self.emit(Step::Fail(cause.into()));
                }
            }
        }
        for (label, from, to) in std::mem::take(&mut self.edges) {
            self.code.labels[label as usize] = self.code.steps.len() as u32;
            self.take_edge(from, to)?;
        }
        Ok(())
    }

    fn emit(&mut self, step: Step) {
        self.code.steps.push(step);
        self.code.sources.push(self.current);
    }

    fn copy(&mut self, out: Span, from: Register) {
        self.emit(Step::Copy { out, from });
    }

    fn take_edge(&mut self, from: Block, to: Block) -> Translated {
        for phi in self.body.phis(to) {
            let value = self.value(self.body.incoming_from(phi, from).expect("a phi has a value for each edge"))?;
            self.copy(self.spare(phi), value.start);
        }
        self.emit(Step::Jump(to.index() as Label));
        Ok(())
    }

    /// The label for going from the current instruction to a block.
    fn edge(&mut self, to: Block) -> Label {
        if self.body.phis(to).next().is_none() {
            return to.index() as Label;
        }
        self.code.labels.push(0);
        self.edges.push((self.code.labels.len() as Label - 1, self.body.block_of(self.current), to));
        self.code.labels.len() as Label - 1
    }

    fn value(&mut self, value: Value) -> Translated<Span> {
        Ok(match value.kind() {
            ValueKind::Inst(inst) => self.results[inst],
            ValueKind::Argument(index) => self.arguments[index],
            ValueKind::Constant(constant) => match self.constants.get(&constant) {
                Some(&span) => span,
                None => {
                    let mut cells = Vec::new();
                    constant_cells(self.cx, self.symbols, constant, &mut cells)?;
                    let span = self.cells(&cells);
                    *self.constants.entry(constant).or_insert(span)
                }
            },
        })
    }

    fn cells(&mut self, cells: &[Cell]) -> Span {
        let start = self.value_registers + self.code.constants.len() as u32;
        self.code.constants.extend(cells);
        Span { start, count: cells.len() as u32 }
    }

    fn number(&mut self, number: u64) -> Translated<Span> {
        self.value(self.cx.int(Type::I64, number).into())
    }

    /// The width of a scalar, or of a vector's lanes.
    fn width(&self, ty: Type) -> u32 {
        self.cx.size_in_bits(self.cx.scalar_type(ty)) as u32
    }
}
