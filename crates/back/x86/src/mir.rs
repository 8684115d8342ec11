//! Machine instructions on virtual registers, in SSA form with block parameters.

use crate::convention::Convention;
use crate::opcodes::{LEA, NO_MEMORY, Opcode, SIZED, general};
use lanewright_ir::Md;
use lanewright_machine::{Reach, Symbol};
use regalloc2::{Block, Inst, Operand, OperandConstraint, OperandKind, PRegSet, VReg};
use smallvec::SmallVec;
use std::ops::Range;

pub(crate) type Reg = VReg;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Base<R> {
    None,
    Reg(R),
    Slot(u32),
    Symbol(Symbol, Reach),
    /// The arguments that the caller has put on the stack.
    Incoming,
    Outgoing,
    /// Where memory that is allocated at run time starts, above the outgoing arguments.
    Allocated,
    Thread,
}

impl<R> Base<R> {
    pub fn map<S>(self, change: impl FnOnce(R) -> S) -> Base<S> {
        match self {
            Base::Reg(reg) => Base::Reg(change(reg)),
            Base::None => Base::None,
            Base::Slot(slot) => Base::Slot(slot),
            Base::Symbol(symbol, reach) => Base::Symbol(symbol, reach),
            Base::Incoming => Base::Incoming,
            Base::Outgoing => Base::Outgoing,
            Base::Allocated => Base::Allocated,
            Base::Thread => Base::Thread,
        }
    }
}

/// `R` is a register, or the number of an operand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Address<R = Reg> {
    pub base: Base<R>,
    /// With its scale.
    pub index: Option<(R, u8)>,
    pub offset: i32,
}

impl Address {
    pub fn of(base: Base<Reg>) -> Address {
        Address { base, index: None, offset: 0 }
    }

    pub fn plus(self, offset: u32) -> Address {
        Address { offset: self.offset + offset as i32, ..self }
    }
}

/// A register or memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rm<R = Reg> {
    Reg(R),
    Mem(Address<R>),
}

impl From<Reg> for Rm {
    fn from(reg: Reg) -> Rm {
        Rm::Reg(reg)
    }
}

impl From<Address> for Rm {
    fn from(address: Address) -> Rm {
        Rm::Mem(address)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Encode,
    /// A gather or scatter. It uses up its mask, so that is copied from the first operand. A result starts as zeros.
    EncodeWithMaskCopy,
    /// Its registers are fixed. With no bytes it only defines them.
    Bytes(&'static [u8]),
    Call {
        /// Or else the register.
        callee: Option<Symbol>,
        convention: Convention,
    },
    /// Stops the program unless the flags say equal.
    CheckGuard,
    Return,
    Stop,
    Jump,
    /// To the first successor if the condition holds.
    Branch(u8),
}

/// Its fields hold the numbers of operands. `size` is in bytes; for a call or return it is that of the widest argument.
#[derive(Clone)]
pub(crate) struct Instruction {
    pub action: Action,
    pub opcode: Opcode,
    pub size: u32,
    pub first: Option<u8>,
    pub second: Option<u8>,
    pub rm: Option<Rm<u8>>,
    pub mask: Option<u8>,
    pub is_zeroing: bool,
    pub immediate: Option<i64>,
    pub operands: SmallVec<[Operand; 4]>,
    /// It stays even if its results are unused.
    pub is_kept: bool,
    /// The instruction whose flags it reads. The index is good until the function is edited.
    pub flags_from: Option<u32>,
    pub location: Option<Md>,
}

impl Instruction {
    pub fn new(opcode: Opcode, size: u32) -> Instruction {
        let (first, second, rm, mask, immediate, flags_from, location) = Default::default();
        let (action, operands) = (Action::Encode, SmallVec::new());
        Instruction {
            action,
            opcode,
            size,
            first,
            second,
            rm,
            mask,
            is_zeroing: false,
            immediate,
            operands,
            is_kept: false,
            flags_from,
            location,
        }
    }

    pub fn special(action: Action) -> Instruction {
        Instruction { action, ..Instruction::new(general(0), 0) }.kept()
    }

    pub fn add(&mut self, operand: Operand) -> u8 {
        self.operands.push(operand);
        self.operands.len() as u8 - 1
    }

    /// No field names it, and the memory operand has no registers.
    pub fn remove_operand(&mut self, number: u8) {
        self.operands.remove(number.into());
        for field in [&mut self.first, &mut self.second, &mut self.mask].into_iter().flatten() {
            *field -= u8::from(*field > number);
        }
        for operand in &mut self.operands {
            if let OperandConstraint::Reuse(input) = operand.constraint() {
                *operand = Operand::reg_reuse_def(operand.vreg(), input - usize::from(input > number.into()));
            }
        }
    }

    /// An operand that the encoding does not name.
    pub fn implicit(mut self, operand: Operand) -> Instruction {
        self.add(operand);
        self
    }

    pub fn first(mut self, operand: Operand) -> Instruction {
        self.first = Some(self.add(operand));
        self
    }

    pub fn second(mut self, operand: Operand) -> Instruction {
        self.second = Some(self.add(operand));
        self
    }

    pub fn last(mut self, operand: Operand) -> Instruction {
        self.rm = Some(Rm::Reg(self.add(operand)));
        self
    }

    /// A spilled register is read where it lies, if the opcode allows.
    pub fn source(mut self, source: impl Into<Rm>) -> Instruction {
        let Address { base, index, offset } = match source.into() {
            Rm::Reg(reg) if self.opcode.has(NO_MEMORY) => return self.last(Operand::reg_use(reg)),
            Rm::Reg(reg) => return self.last(Operand::any_use(reg)),
            Rm::Mem(address) => address,
        };
        let base = base.map(|reg| self.add(Operand::reg_use(reg)));
        let index = index.map(|(reg, scale)| (self.add(Operand::reg_use(reg)), scale));
        Instruction { rm: Some(Rm::Mem(Address { base, index, offset })), ..self }
    }

    pub fn masked(mut self, mask: Operand, is_zeroing: bool) -> Instruction {
        Instruction { mask: Some(self.add(mask)), is_zeroing, ..self }
    }

    pub fn immediate(self, immediate: impl Into<Option<i64>>) -> Instruction {
        Instruction { immediate: immediate.into(), ..self }
    }

    pub fn kept(self) -> Instruction {
        Instruction { is_kept: true, ..self }
    }

    /// The set, less the fixed registers that the results go to.
    pub fn without_results(&self, mut set: PRegSet) -> PRegSet {
        for operand in &self.operands {
            if let (OperandKind::Def, OperandConstraint::FixedReg(result)) = (operand.kind(), operand.constraint()) {
                set.remove(result);
            }
        }
        set
    }

    /// What a call may change, of the registers that some convention keeps. Nothing for another instruction.
    pub fn destroyed(&self) -> PRegSet {
        let Action::Call { convention, .. } = self.action else { return PRegSet::empty() };
        self.operands.iter().fold(convention.volatile(), |set, operand| match operand.constraint() {
            OperandConstraint::FixedReg(register) => set.with(register),
            _ => set,
        })
    }

    /// Its one result, if that follows from its operands alone, and it does nothing else that matters.
    pub fn pure_result(&self) -> Option<Reg> {
        let reads_memory = match self.rm {
            Some(Rm::Mem(Address { base: Base::Symbol(Symbol::Constant(_), _), index: None, .. })) => false,
            rm => matches!(rm, Some(Rm::Mem(_))) && self.opcode != LEA,
        };
        let is_fixed =
            self.operands.iter().any(|operand| matches!(operand.constraint(), OperandConstraint::FixedReg(_)));
        let is_plain =
            self.action == Action::Encode && !self.is_kept && self.flags_from.is_none() && !reads_memory && !is_fixed;
        let mut results = self.registers(OperandKind::Def);
        results.next().filter(|_| is_plain && results.next().is_none())
    }

    pub fn registers(&self, kind: OperandKind) -> impl Iterator<Item = Reg> {
        let is_wanted = move |operand: &&Operand| operand.kind() == kind && operand.as_fixed_nonallocatable().is_none();
        self.operands.iter().filter(is_wanted).map(|operand| operand.vreg())
    }

    pub fn vector_size(&self) -> u32 {
        if self.opcode.has(SIZED) && self.action == Action::Encode { 0 } else { self.size }
    }
}

#[derive(Default)]
pub(crate) struct MachineBlock {
    pub instructions: Range<usize>,
    pub parameters: Vec<Reg>,
    /// For the parameters of its one successor.
    pub arguments: Vec<Reg>,
    pub successors: SmallVec<[Block; 2]>,
    pub predecessors: SmallVec<[Block; 2]>,
    pub is_cold: bool,
    pub frequency: f32,
    pub loop_depth: u32,
    pub starts_inner_loop: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub size: u32,
    pub align: u32,
}

/// From an instruction on, a variable has the value of a register, or one that is not known.
pub(crate) struct Binding {
    pub reg: Option<Reg>,
    pub block: usize,
    pub start: usize,
}

pub(crate) struct Variable {
    pub node: Md,
    pub inlined_at: Option<Md>,
    pub slot: Option<u32>,
    pub bindings: Vec<Binding>,
}

/// Each block comes after its dominators.
#[derive(Default)]
pub(crate) struct Function {
    pub blocks: Vec<MachineBlock>,
    pub instructions: Vec<Instruction>,
    pub register_count: usize,
    /// The first is highest on the stack.
    pub slots: Vec<Slot>,
    /// The room for the stack arguments of calls. Nothing if there are no calls.
    pub outgoing: Option<Slot>,
    /// The registers that its callers expect to find unchanged.
    pub preserved: PRegSet,
    pub allocates_at_run_time: bool,
    pub keeps_frame_pointer: bool,
    pub constants: Vec<Box<[u8]>>,
    pub variables: Vec<Variable>,
}

impl Function {
    /// The instructions during which a register holds a variable, with the variable's number. A binding is known to hold
    /// to the end of its block. The only one of a variable holds as long as the register lives.
    pub fn variable_ranges(&self) -> Vec<(Reg, Inst, Inst, u32)> {
        let mut ranges = Vec::new();
        for (Variable { bindings, .. }, number) in self.variables.iter().zip(0..) {
            for (index, &Binding { reg, block, start }) in bindings.iter().enumerate() {
                let limit =
                    if bindings.len() == 1 { self.instructions.len() } else { self.blocks[block].instructions.end };
                let end = bindings.get(index + 1).map_or(limit, |next| next.start.min(limit));
                ranges.extend(reg.filter(|_| start < end).map(|reg| (reg, Inst::new(start), Inst::new(end), number)));
            }
        }
        ranges.sort_by_key(|range| range.0.vreg());
        ranges
    }

    /// Selection translates every instruction, even one that its users then fold. This drops those, and their slots.
    pub fn remove_unused(&mut self) {
        let (mut is_used, mut is_needed) = (vec![false; self.register_count], vec![false; self.instructions.len()]);
        self.blocks.iter().flat_map(|block| &block.arguments).for_each(|reg| is_used[reg.vreg()] = true);
        let (mut is_slot_used, mut setters) = (vec![false; self.slots.len()], Vec::new());
        for (index, instruction) in self.instructions.iter().enumerate().rev() {
            let registers = |kind| instruction.registers(kind).map(|reg| reg.vreg());
            is_needed[index] |= instruction.is_kept || registers(OperandKind::Def).any(|reg| is_used[reg]);
            if is_needed[index] {
                registers(OperandKind::Use).for_each(|reg| is_used[reg] = true);
                if let Some(setter) = instruction.flags_from {
                    is_needed[setter as usize] = true;
                    setters.push(setter as usize);
                }
                if let Some(Rm::Mem(Address { base: Base::Slot(slot), .. })) = instruction.rm {
                    is_slot_used[slot as usize] = true;
                }
            }
        }
        setters.into_iter().for_each(|setter| self.instructions[setter].is_kept = true);
        self.slots
            .iter_mut()
            .zip(is_slot_used)
            .filter(|pair| !pair.1)
            .for_each(|pair| *pair.0 = Slot { size: 0, align: 1 });
        self.edit(&is_needed, Vec::new());
    }

    /// Drops instructions, and adds others, each before the one whose index it comes with. Those are in order.
    pub fn edit(&mut self, is_kept: &[bool], added: Vec<(usize, Instruction)>) {
        let (mut added, mut new_indices) = (added.into_iter().peekable(), Vec::with_capacity(is_kept.len() + 1));
        for (index, instruction) in
            std::mem::replace(&mut self.instructions, Vec::with_capacity(is_kept.len())).into_iter().enumerate()
        {
            new_indices.push(self.instructions.len());
            while let Some((_, new)) = added.next_if(|pair| pair.0 == index) {
                self.instructions.push(new);
            }
            if is_kept[index] {
                self.instructions.push(instruction);
            }
        }
        new_indices.push(self.instructions.len());
        for Range { start, end } in self.blocks.iter_mut().map(|block| &mut block.instructions) {
            (*start, *end) = (new_indices[*start], new_indices[*end]);
        }
        self.variables
            .iter_mut()
            .flat_map(|variable| &mut variable.bindings)
            .for_each(|binding| binding.start = new_indices[binding.start]);
    }
}
