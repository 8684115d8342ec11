//! Encodes each block's instructions with their registers, and the allocator's moves between them.

use crate::allocate::{Allocated, SLOT_BYTES};
use crate::encode::{Encoder, Fields, Place};
use crate::frame::Frame;
use crate::isa::{CHUNK, GENERAL, Isa, RSP, VECTOR};
use crate::layout::{Exit, Piece, lay_out};
use crate::mir::{Action, Address, Base, Function, Instruction, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_machine::{Code, Home, Reach, Symbol, Variable};
use regalloc2::{Allocation, Edit, Inst, ProgPoint};
use std::ops::Range;

const CALL: u8 = 0xe8;
const VZEROUPPER: &[u8] = &[0xc5, 0xf8, 0x77];
/// How a Windows program ends when a stack guard has changed: `mov ecx, 2` and `int 0x29`.
const FAIL_FAST: &[u8] = &[0xb9, 2, 0, 0, 0, 0xcd, 0x29];
pub(crate) const UD2: &[u8] = &[0x0f, 0x0b];

struct Emitter<'a> {
    out: Encoder,
    frame: &'a Frame,
    allocated: &'a Allocated,
    function: &'a Function,
    /// For each of the function's constants, its number among those in use.
    constants: Vec<Option<u32>>,
    /// Where the bytes of each instruction are.
    spans: Vec<Range<u32>>,
}

fn number(allocation: Allocation) -> u8 {
    allocation.as_reg().expect("a register").hw_enc() as u8
}

impl Emitter<'_> {
    fn place(&self, allocation: Allocation) -> Place {
        match allocation.as_stack() {
            Some(slot) => Place::at(self.frame.base, self.frame.spills + (slot.index() as u32 * SLOT_BYTES) as i32),
            None => Place::Register(number(allocation)),
        }
    }

    fn memory(&mut self, Address { base, index, offset }: Address<u8>, allocations: &[Allocation]) -> Place {
        let register = |operand: u8| number(allocations[usize::from(operand)]);
        let (base, start) = match base {
            Base::None => (None, 0),
            Base::Reg(operand) => (Some(register(operand)), 0),
            Base::Slot(slot) => (Some(self.frame.base), self.frame.slots[slot as usize]),
            Base::Outgoing => (Some(RSP), 0),
            Base::Allocated => (Some(RSP), self.frame.spills),
            Base::Incoming => return self.frame.incoming(offset),
            Base::Thread => return Place::Thread(offset),
            Base::Symbol(Symbol::Constant(id), reach) => {
                let used = &mut self.out.code.constants;
                let number = self.constants[id as usize].get_or_insert_with(|| {
                    used.push(self.function.constants[id as usize].clone());
                    used.len() as u32 - 1
                });
                return Place::Symbol(Symbol::Constant(*number), reach, offset);
            }
            Base::Symbol(symbol, reach) => return Place::Symbol(symbol, reach, offset),
        };
        Place::Memory { base, index: index.map(|(operand, scale)| (register(operand), scale)), offset: start + offset }
    }

    fn copy(&mut self, from: Allocation, to: Allocation) {
        let (register, other) = if to.is_reg() { (to, from) } else { (from, to) };
        let (load, store, size) = match register.as_reg().expect("no move is from memory to memory").class() {
            GENERAL => (LOAD, STORE, 8),
            VECTOR => (MOVAPS, MOVAPS.plus(1), self.allocated.vector_size),
            _ => (KMOV, KMOV.plus(1), CHUNK),
        };
        self.out.encode(if to.is_reg() { load } else { store }, size, Fields::new(number(register), self.place(other)));
    }

    fn note_location(&mut self, instruction: &Instruction) {
        let Code { bytes, locations, .. } = &mut self.out.code;
        let is_new = |&node: &_| {
            locations.last().is_none_or(|last| last.1 != node)
                && !matches!(instruction.action, Action::Jump | Action::Branch(_))
        };
        locations.extend(instruction.location.filter(is_new).map(|node| (bytes.len() as u32, node)));
    }

    fn variables(&self) -> Vec<Variable> {
        let in_slot = |slot: u32| {
            (self.function.slots[slot as usize].size > 0)
                .then(|| (None, Home::Memory(self.frame.base, self.frame.slots[slot as usize])))
        };
        let described = |own: &crate::mir::Variable| Variable {
            node: own.node,
            inlined_at: own.inlined_at,
            homes: own.slot.and_then(in_slot).into_iter().collect(),
        };
        let mut variables: Vec<Variable> = self.function.variables.iter().map(described).collect();
        for &(number, from, to, allocation) in &self.allocated.output.debug_locations {
            let home = match (self.place(allocation), allocation.as_reg().map(|reg| reg.class())) {
                (Place::Memory { offset, .. }, _) => Home::Memory(self.frame.base, offset),
                (Place::Register(number), Some(GENERAL)) => Home::General(number),
                (Place::Register(number), Some(VECTOR)) => Home::Vector(number),
                _ => continue,
            };
            // Cold blocks have moved, so a range of instructions may be several of bytes.
            let (homes, [first, end]) =
                (&mut variables[number as usize].homes, [from, to].map(|point| point.next().inst().index()));
            let mut previous = None;
            for (index, span) in self.spans.iter().enumerate().take(end).skip(first) {
                let is_cold = self.function.blocks
                    [self.function.blocks.partition_point(|block| block.instructions.end <= index)]
                .is_cold;
                match homes.last_mut() {
                    Some((Some(bytes), _)) if previous == Some(is_cold) => bytes.end = span.end,
                    _ => homes.push((Some(span.clone()), home)),
                }
                previous = Some(is_cold);
            }
        }
        variables
    }

    /// Dirty upper halves slow down code that knows only SSE.
    fn clean_upper_halves(&mut self, transfer: &Instruction) {
        if self.allocated.vector_size > CHUNK && transfer.size <= CHUNK {
            self.out.bytes(VZEROUPPER);
        }
    }

    fn instruction(&mut self, instruction: &Instruction, allocations: &[Allocation]) {
        let register = |field: Option<u8>| field.map_or(0, |operand| number(allocations[usize::from(operand)]));
        let place = match instruction.rm {
            None => Place::None,
            Some(Rm::Reg(operand)) => self.place(allocations[usize::from(operand)]),
            Some(Rm::Mem(address)) => self.memory(address, allocations),
        };
        let &Instruction { opcode, size, is_zeroing, immediate, .. } = instruction;
        let [first, second, mask] = [instruction.first, instruction.second, instruction.mask].map(register);
        let fields = Fields { first, second, place, mask, is_zeroing, immediate };
        match instruction.action {
            Action::Encode => self.out.encode(opcode, size, fields),
            Action::EncodeWithMaskCopy => {
                self.copy(
                    allocations[0],
                    allocations[usize::from(instruction.mask.or(instruction.second).expect("a mask"))],
                );
                if !opcode.has(STORES) {
                    self.out.encode(
                        XORPS,
                        CHUNK,
                        Fields { second: first, ..Fields::new(first, Place::Register(first)) },
                    );
                }
                self.out.encode(opcode, size, fields);
            }
            Action::Bytes(bytes) => self.out.bytes(bytes),
            Action::Call { callee, .. } => {
                self.clean_upper_halves(instruction);
                match callee {
                    Some(symbol) => {
                        self.out.bytes(&[CALL]);
                        self.out.reference(symbol, Reach::Call, 0, 0);
                    }
                    None => self.out.encode(CALL_INDIRECT, 4, fields),
                }
            }
            Action::CheckGuard if self.frame.is_windows => {
                self.out.bytes(&[0x70 + code::EQUAL, FAIL_FAST.len() as u8]);
                self.out.bytes(FAIL_FAST);
            }
            Action::CheckGuard => {
                self.out.bytes(&[0x70 + code::EQUAL, 5, CALL]);
                self.out.reference(Symbol::Library("__stack_chk_fail"), Reach::Call, 0, 0);
            }
            Action::Return => {
                self.clean_upper_halves(instruction);
                self.frame.leave(&mut self.out);
            }
            Action::Stop => self.out.bytes(UD2),
            Action::Jump | Action::Branch(_) => {}
        }
    }
}

pub(crate) fn emit(function: &Function, allocated: &Allocated, frame: &Frame, isa: &Isa) -> Code {
    let out = Encoder { code: Code::default(), has_vex: isa.has(Feature::Avx) };
    let mut emitter = Emitter {
        out,
        frame,
        allocated,
        function,
        constants: vec![None; function.constants.len()],
        spans: vec![0..0; function.instructions.len()],
    };
    let (output, mut pieces) = (&allocated.output, Vec::with_capacity(function.blocks.len()));
    let (hot, cold): (Vec<usize>, Vec<usize>) =
        (0..function.blocks.len()).partition(|&index| !function.blocks[index].is_cold);
    frame.enter(&mut emitter.out);
    for label in hot.into_iter().chain(cold) {
        let (block, start) = (&function.blocks[label], if label == 0 { 0 } else { emitter.out.code.bytes.len() });
        let first_edit =
            output.edits.partition_point(|edit| edit.0 < ProgPoint::before(Inst::new(block.instructions.start)));
        let mut edits = output.edits[first_edit..].iter().peekable();
        for index in block.instructions.clone() {
            let inst = Inst::new(index);
            emitter.note_location(&function.instructions[index]);
            while let Some((_, Edit::Move { from, to })) = edits.next_if(|edit| edit.0 <= ProgPoint::before(inst)) {
                emitter.copy(*from, *to);
            }
            let start = emitter.out.code.bytes.len() as u32;
            emitter.instruction(&function.instructions[index], output.inst_allocs(inst));
            emitter.spans[index] = start..emitter.out.code.bytes.len() as u32;
        }
        let exit = match (function.instructions[block.instructions.end - 1].action, &block.successors[..]) {
            (Action::Branch(code), [if_true, if_false]) => Exit::Branch(code, if_true.index(), if_false.index()),
            (_, [next]) => Exit::Jump(next.index()),
            _ => Exit::None,
        };
        pieces.push(Piece {
            label,
            bytes: start..emitter.out.code.bytes.len(),
            exit,
            is_aligned: block.starts_inner_loop && !block.is_cold,
        });
    }
    lay_out(Code { variables: emitter.variables(), ..emitter.out.code }, pieces)
}
