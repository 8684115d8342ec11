//! The machine's state, and the loop that runs steps. Frames are on a stack of our own, so only a callback from the
//! C library or a task uses Rust's.

use crate::access::Intent;
use crate::arithmetic::{apply, compute, select};
use crate::code::{Call, Cell, Code, Span, Step, mask, signed};
use crate::finding::{Blame, Findings, Kind};
use crate::memory::{Memory, Region, split};
use crate::race::Tasks;
use crate::{Host, libc, translate};
use lanewright_ir::{Body, GlobalId, Module};
use smallvec::SmallVec;
use std::rc::Rc;

const MAX_CALLBACK_DEPTH: usize = 1000;

/// Why the program does not go on.
pub enum Stop {
    Exit(u8),
    Failed(String),
    Assertion(String),
}

pub type Run<T = ()> = Result<T, Stop>;

#[cold]
pub fn fail<T>(cause: impl Into<String>) -> Run<T> {
    Err(Stop::Failed(cause.into()))
}

pub struct Function<'m> {
    pub name: String,
    pub id: GlobalId,
    pub body: Option<&'m Body>,
    pub code: Option<Rc<Code>>,
    pub native: Option<libc::Native>,
}

pub struct Frame {
    pub code: Rc<Code>,
    /// The step after the current one.
    pub next: usize,
    /// The first register.
    pub base: usize,
    /// Where its blocks start in [`Machine::locals`].
    pub first_local: usize,
    /// Where the result goes, counted from the start of all frames.
    result: Span,
    /// The address of the arguments past the named ones.
    pub variadic: u64,
    /// Tells this call from others that had its place on the stack.
    pub serial: u64,
}

pub struct Machine<'m, 'h> {
    pub module: &'m Module,
    pub host: Host<'h>,
    pub functions: Vec<Function<'m>>,
    /// The address of each global.
    pub symbols: Vec<u64>,
    pub memory: Memory,
    pub registers: Vec<Cell>,
    pub frames: Vec<Frame>,
    /// The blocks of all frames.
    pub locals: Vec<usize>,
    pub findings: Findings,
    pub tasks: Tasks,
    pub libc: libc::State,
    /// Functions with their argument, the last to run first.
    pub exit_handlers: Vec<(u64, u64)>,
    /// The lane that the arguments of the current library call were taken from.
    pub calling_lane: Option<u32>,
    /// The number of frames under each callback in progress.
    pub floors: Vec<usize>,
    pub stops_at_finding: bool,
    pub steps_left: u64,
}

impl<'m, 'h> Machine<'m, 'h> {
    pub fn new(module: &'m Module, host: Host<'h>) -> Self {
        Machine {
            module,
            functions: Vec::new(),
            symbols: Vec::new(),
            memory: Memory::new(host.limits.memory_bytes),
            registers: Vec::new(),
            frames: Vec::new(),
            locals: Vec::new(),
            findings: Findings::default(),
            tasks: Tasks::default(),
            libc: libc::State::default(),
            exit_handlers: Vec::new(),
            calling_lane: None,
            floors: Vec::new(),
            stops_at_finding: false,
            steps_left: host.limits.steps,
            host,
        }
    }

    #[inline]
    pub fn allocate(&mut self, region: Region, size: u64, origin: u32) -> Run<u64> {
        match self.memory.allocate(region, size, origin) {
            Some(address) => Ok(address),
            None => {
                fail(format!("{size} more bytes pass the limit on memory, {} MiB", self.host.limits.memory_bytes >> 20))
            }
        }
    }

    #[inline]
    fn allocate_local(&mut self, size: u64, origin: u32) -> Run<u64> {
        self.allocate(Region::Stack, size, origin).inspect(|&address| self.locals.push(split(address).0))
    }

    pub fn release_locals(&mut self, first: usize) {
        self.locals.drain(first.min(self.locals.len())..).for_each(|block| self.memory.release(block, 0));
    }

    /// Drops all frames, so that another call can start.
    pub fn unwind(&mut self) {
        self.release_locals(0);
        self.frames.clear();
        self.floors.clear();
        self.steps_left = self.host.limits.steps;
    }

    #[inline(always)]
    fn count_step(&mut self) -> Run {
        self.steps_left = match self.steps_left.checked_sub(1) {
            Some(left) => left,
            None => return fail(format!("the limit of {} steps is reached", self.host.limits.steps)),
        };
        Ok(())
    }

    pub fn function_at(&self, address: u64) -> Run<usize> {
        match (self.memory.blocks.get(split(address).0).map(|block| block.region), split(address).1) {
            (Some(Region::Function(index)), 0) => Ok(index),
            _ => fail(format!("the program calls the address {address:#x}, where there is no function")),
        }
    }

    /// Makes a frame, but does not fill its parameters. Gives its code and its first register.
    #[inline]
    fn push_frame(&mut self, function: usize, result: Span) -> Run<(Rc<Code>, usize)> {
        self.count_step()?;
        if self.frames.len() >= self.host.limits.call_depth {
            return fail(format!("calls nest deeper than the limit of {}", self.host.limits.call_depth));
        }
        let code = match &self.functions[function].code {
            Some(code) => Rc::clone(code),
            None => {
                let code = Rc::new(translate::function(self, function).map_err(Stop::Failed)?);
                Rc::clone(self.functions[function].code.insert(code))
            }
        };
        // Register 0 of all takes the result of a callback.
        let base = self.frames.last().map_or(1, |frame| frame.base + frame.code.register_count);
        let end = base + code.register_count;
        if end > self.registers.len() {
            if (end * size_of::<Cell>()) as u64 > self.host.limits.memory_bytes.min(1 << 30) {
                return fail("the stack of calls passes the limit on memory");
            }
            self.registers.resize(end, Cell::default());
        }
        self.registers[end - code.constants.len()..end].copy_from_slice(&code.constants);
        let first_local = self.locals.len();
        self.frames.push(Frame {
            code: Rc::clone(&code),
            next: 0,
            base,
            first_local,
            result,
            variadic: 0,
            serial: self.steps_left,
        });
        Ok((code, base))
    }

    /// Calls a function of the program with integers or pointers, and runs it to its end.
    pub fn call_back(&mut self, address: u64, arguments: &[u64]) -> Run<Cell> {
        let function = self.function_at(address)?;
        let arguments: SmallVec<[Cell; 12]> = arguments.iter().copied().map(Cell::of).collect();
        if self.functions[function].body.is_none() {
            return self.call_native(function, &arguments, &[]);
        }
        if self.floors.len() == MAX_CALLBACK_DEPTH {
            return fail(format!("tasks and callbacks nest deeper than the limit of {MAX_CALLBACK_DEPTH}"));
        }
        self.floors.push(self.frames.len());
        let (code, base) = self.push_frame(function, Span { start: 0, count: 1 })?;
        let given = arguments.iter().copied().chain(std::iter::repeat(Cell::of(0)));
        self.registers[base..][..code.parameter_cells].iter_mut().zip(given).for_each(|(slot, cell)| *slot = cell);
        while Some(&self.frames.len()) > self.floors.last() {
            self.run_frame()?;
        }
        self.floors.pop();
        Ok(self.registers[0])
    }

    fn call(&mut self, base: usize, call: &Call) -> Run {
        let callee = self.registers[base + call.callee as usize];
        if callee.undefined != 0 {
            self.report_undefined(
                Kind::UninitialisedAddress,
                "the function to call is undefined",
                callee,
                Blame::default(),
            );
        }
        let function = self.function_at(callee.bits)?;
        let result = Span { start: base as u32 + call.out.start, ..call.out };
        let cells = |from: usize| {
            call.arguments.iter().skip(from).flat_map(|argument| argument.cells.range()).map(|at| base + at)
        };
        if self.functions[function].body.is_none() {
            let arguments: SmallVec<[Cell; 8]> = cells(0).map(|at| self.registers[at]).collect();
            let lane_of = |lane: Option<u32>| lane.map(|lane| self.registers[base + lane as usize].bits as u32);
            let lanes: SmallVec<[Option<u32>; 8]> =
                call.arguments.iter().map(|argument| lane_of(argument.lane)).collect();
            let value = self.call_native(function, &arguments, &lanes)?;
            if result.count > 0 {
                self.registers[result.range()].fill(Cell::of(0));
                self.registers[result.start as usize] = Cell { bits: value.bits & mask(call.result_bits), ..value };
            }
            return Ok(());
        }
        let (code, callee_base) = self.push_frame(function, result)?;
        let mut filled = 0;
        for at in cells(0).take(code.parameter_cells) {
            self.registers[callee_base + filled] = self.registers[at];
            filled += 1;
        }
        self.registers[callee_base + filled..callee_base + code.parameter_cells]
            .fill(Cell { undefined: 1, ..Cell::default() });
        for &(register, size) in &code.by_value {
            let copy = Cell::of(self.allocate_local(size, 0)?);
            let original = std::mem::replace(&mut self.registers[callee_base + register as usize], copy);
            self.copy(copy, original, size)?;
        }
        if call.arguments.len() > code.parameter_count {
            let extra: Vec<Cell> = cells(code.parameter_count).map(|at| self.registers[at]).collect();
            let area = self.allocate_local(8 * extra.len() as u64, 0)?;
            let block = &mut self.memory.blocks[split(area).0];
            block.bytes = extra.iter().flat_map(|cell| cell.bits.to_le_bytes()).collect();
            block.shadow = extra.iter().flat_map(|cell| cell.undefined.to_le_bytes()).collect();
            self.frames.last_mut().into_iter().for_each(|frame| frame.variadic = area);
        }
        Ok(())
    }

    #[inline(always)]
    fn condition(&mut self, register: usize) -> u64 {
        let cell = self.registers[register];
        if cell.undefined != 0 {
            self.report_undefined(
                Kind::UninitialisedBranch,
                "a branch depends on an undefined value",
                cell,
                Blame::default(),
            );
        }
        cell.bits
    }

    /// Runs the innermost frame until it calls or returns.
    fn run_frame(&mut self) -> Run {
        let depth = self.frames.len() - 1;
        let Frame { ref code, mut next, base, .. } = self.frames[depth];
        let code = &*Rc::clone(code);
        loop {
            let step = &code.steps[next];
            next += 1;
            self.frames[depth].next = next;
            let registers = &mut self.registers[base..];
            let label = match *step {
                Step::Compute(operation, ref lanes) => {
                    compute(registers, operation, lanes);
                    continue;
                }
                Step::Copy { out: Span { start, count: 1 }, from } => {
                    registers[start as usize] = registers[from as usize];
                    continue;
                }
                Step::Offset { out, base, index, bits, scale } => {
                    for lane in 0..out.count {
                        let of = |span: Span| registers[(span.start + lane.min(span.count - 1)) as usize];
                        let (address, index) = (of(base), of(index));
                        let bits =
                            self.memory.offset(address.bits, (signed(index.bits, bits) as u64).wrapping_mul(scale));
                        registers[(out.start + lane) as usize] =
                            Cell::derived(bits, address.undefined | index.undefined, address, index);
                    }
                    continue;
                }
                Step::Load { out, address, shape, is_atomic } => {
                    let (address, intent) =
                        (registers[address as usize], if is_atomic { Intent::Atomic } else { Intent::Read });
                    self.load(base + out as usize, address, &code.shapes[shape as usize], intent)?;
                    continue;
                }
                Step::Store { from, address, shape, is_atomic } => {
                    let (address, intent) =
                        (registers[address as usize], if is_atomic { Intent::Atomic } else { Intent::Write });
                    self.store(base + from as usize, address, &code.shapes[shape as usize], intent)?;
                    continue;
                }
                Step::Jump(label) => label,
                Step::Branch { condition, targets } => {
                    targets[usize::from(self.condition(base + condition as usize) == 0)]
                }
                Step::Switch { value, ref cases, default, by_offset } => {
                    let value = self.condition(base + value as usize) & mask(if by_offset { 32 } else { 64 });
                    cases.binary_search_by_key(&value, |case| case.0).map_or(default, |index| cases[index].1)
                }
                Step::Call(ref call) => return self.call(base, call),
                Step::Return(value) => {
                    let Frame { result, first_local, .. } = self.frames[depth];
                    self.registers[result.range()].fill(Cell::of(0));
                    let start = base + value.start as usize;
                    self.registers
                        .copy_within(start..start + value.count.min(result.count) as usize, result.start as usize);
                    self.release_locals(first_local);
                    self.frames.pop();
                    return Ok(());
                }
                _ => {
                    self.other_step(code, base, step)?;
                    continue;
                }
            };
            self.count_step()?;
            next = code.labels[label as usize] as usize;
        }
    }

    fn other_step(&mut self, code: &Code, base: usize, step: &Step) -> Run {
        let registers = &mut self.registers[base..];
        match *step {
            Step::Copy { out, from } => registers.copy_within(Span { start: from, ..out }.range(), out.start as usize),
            Step::Pick { out, ref from } => {
                from.iter()
                    .enumerate()
                    .for_each(|(lane, &from)| registers[out as usize + lane] = registers[from as usize]);
            }
            Step::Reduce { operation, bits, out, from } => {
                let join = |sum, &lane| apply(operation, bits, [sum, lane, sum]);
                registers[out as usize] = registers[from.range()].iter().fold(registers[out as usize], join);
            }
            Step::Choose { out, operands: [condition, a, b] } => {
                for cell in 0..out.count {
                    let of = |start: u32| registers[(start + cell) as usize];
                    registers[(out.start + cell) as usize] = select(registers[condition as usize], of(a), of(b));
                }
            }
            Step::Extract { out, vector, index } => {
                let index = registers[index as usize];
                let lane = registers[vector.start as usize + (index.bits % u64::from(vector.count)) as usize];
                registers[out as usize] =
                    Cell::derived(lane.bits, lane.undefined | index.undefined.min(1), lane, index);
            }
            Step::Insert { vector, element, index } => {
                let lane = registers[index as usize].bits % u64::from(vector.count);
                registers[vector.start as usize + lane as usize] = registers[element as usize];
            }
            Step::Compress { out, values, mask } => {
                let active = (0..out.count).filter(|lane| registers[(mask + lane) as usize].bits != 0);
                let cells: SmallVec<[Cell; 16]> = active.map(|lane| registers[(values + lane) as usize]).collect();
                registers[out.range()].fill(Cell::of(0));
                registers[out.start as usize..][..cells.len()].copy_from_slice(&cells);
            }
            Step::Reinterpret { out, from, shapes } => {
                let [source, target] = shapes.map(|shape| &code.shapes[shape as usize]);
                let [mut bytes, mut shadow] = [0; 2].map(|_| SmallVec::<[u8; 128]>::from_elem(0, source.size as usize));
                let cells = &registers[from as usize..][..source.pieces.len()];
                let origin = cells.iter().find(|cell| cell.undefined != 0).map_or(0, |cell| cell.origin);
                source.encode(cells, &mut bytes, &mut shadow);
                let cells = &mut registers[out as usize..][..target.pieces.len()];
                target.decode(&bytes, &shadow, cells);
                cells.iter_mut().for_each(|cell| cell.origin = origin);
            }
            Step::Fold(ref folded) => {
                let body = self.functions[code.function].body.expect("code comes from a body");
                translate::fold(body.cx(), folded, registers).map_err(Stop::Failed)?;
            }
            Step::Allocate { out, count, size, origin } => {
                let size = size.saturating_mul(registers[count as usize].bits);
                self.registers[base + out as usize] = Cell::of(self.allocate_local(size, origin)?);
            }
            Step::Lifetime { address, starts } => {
                let index = split(registers[address as usize].bits).0;
                if self.memory.blocks.get(index).is_some_and(|block| block.region == Region::Stack && !block.is_dead) {
                    if !starts {
                        self.check_last_use(index, "ends the scope of", Blame::default());
                        self.memory.blocks[index].history = Default::default();
                    }
                    self.memory.blocks[index].set_in_scope(starts);
                }
            }
            Step::Masked(ref access) => self.masked(base, access)?,
            Step::Bounds(ref bounds) => self.check_bounds(base, bounds),
            Step::Divisors { divisors, mask } => {
                let cells = &registers[divisors.range()];
                if let Some(lane) = cells.iter().position(|cell| cell.bits & !cell.undefined == 0) {
                    let (message, origin) = match cells[lane] {
                        Cell { undefined: 0, .. } => ("an integer is divided by zero", 0),
                        Cell { origin, .. } => {
                            ("an integer is divided by an undefined value, which may be zero", origin)
                        }
                    };
                    let blame =
                        if divisors.count > 1 { Blame::lane(lane, divisors.count, mask) } else { Blame::default() };
                    self.report(Kind::DivisionByZero, blame, |_| message.into(), &[("the value comes from", origin)]);
                }
            }
            Step::Conditions { lanes, mask } => {
                let cells = &mut registers[lanes.range()];
                if let Some(lane) = cells.iter().position(|cell| cell.undefined != 0) {
                    // The lanes become a mask, which is not to be reported again wherever it is used.
                    let cell = cells[lane];
                    cells.iter_mut().for_each(|cell| cell.undefined = 0);
                    let blame = Blame::lane(lane, lanes.count, mask);
                    self.report_undefined(
                        Kind::UninitialisedBranch,
                        "a branch depends on an undefined value",
                        cell,
                        blame,
                    );
                }
            }
            Step::Fail(ref cause) => return fail(&**cause),
            _ => unreachable!("`run_frame` takes the other steps"),
        }
        Ok(())
    }
}
