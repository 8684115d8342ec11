//! Appending instructions, by the roles of their operands.

use super::Selector;
use crate::isa::{GENERAL, VECTOR};
use crate::mir::{Address, Base, Instruction, Reg, Rm, Slot};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use regalloc2::{Operand, PReg, RegClass};

pub(super) fn fixed_use(reg: Reg, number: u8) -> Operand {
    Operand::reg_fixed_use(reg, PReg::new(number.into(), reg.class()))
}

pub(super) fn fixed_def(reg: Reg, number: u8) -> Operand {
    Operand::reg_fixed_def(reg, PReg::new(number.into(), reg.class()))
}

fn class_of(opcode: Opcode) -> RegClass {
    if opcode.has(SIZED) { GENERAL } else { VECTOR }
}

impl Selector<'_> {
    pub(super) fn new_reg(&mut self, class: RegClass) -> Reg {
        self.out.register_count += 1;
        Reg::new(self.out.register_count - 1, class)
    }

    pub(super) fn new_slot(&mut self, size: u32, align: u32) -> Address {
        self.out.slots.push(Slot { size, align });
        Address::of(Base::Slot(self.out.slots.len() as u32 - 1))
    }

    pub(super) fn push(&mut self, instruction: Instruction) {
        self.out.instructions.push(Instruction { location: self.location, ..instruction });
    }

    /// Gives the instruction a result in its first free field.
    pub(super) fn define(&mut self, class: RegClass, instruction: Instruction) -> Reg {
        let result = self.new_reg(class);
        let operand = Operand::reg_def(result);
        self.push(match instruction.opcode {
            opcode if opcode.has(STORES) => instruction.last(operand),
            Opcode { digit: Some(_), .. } => instruction.second(operand),
            _ => instruction.first(operand),
        });
        result
    }

    /// The result overwrites `old`, which is also an input.
    pub(super) fn overwrite(&mut self, old: Reg, mut instruction: Instruction) -> Reg {
        let result = self.new_reg(old.class());
        let operand = Operand::reg_reuse_def(result, instruction.add(Operand::reg_use(old)).into());
        self.push(if instruction.opcode.digit.is_some() {
            instruction.last(operand)
        } else {
            instruction.first(operand)
        });
        result
    }

    pub(super) fn unary_with(
        &mut self,
        opcode: Opcode,
        size: u32,
        source: impl Into<Rm>,
        immediate: impl Into<Option<i64>>,
    ) -> Reg {
        let instruction = Instruction::new(opcode, size).immediate(immediate);
        match source.into() {
            Rm::Reg(reg) if opcode.has(STORES) => self.define(VECTOR, instruction.first(Operand::reg_use(reg))),
            Rm::Reg(reg) if opcode.digit.is_some() && self.is_destructive(opcode) => self.overwrite(reg, instruction),
            source => self.define(class_of(opcode), instruction.source(source)),
        }
    }

    pub(super) fn unary(&mut self, opcode: Opcode, size: u32, source: impl Into<Rm>) -> Reg {
        self.unary_with(opcode, size, source, None)
    }

    /// Whether the result goes where the first operand was.
    pub(super) fn is_destructive(&self, opcode: Opcode) -> bool {
        !opcode.has(VEX) && (opcode.has(SIZED) || !self.isa.has(Feature::Avx))
    }

    pub(super) fn binary_with(
        &mut self,
        opcode: Opcode,
        size: u32,
        left: Reg,
        right: impl Into<Rm>,
        immediate: impl Into<Option<i64>>,
    ) -> Reg {
        let instruction = Instruction::new(opcode, size).source(right).immediate(immediate);
        if self.is_destructive(opcode) {
            self.overwrite(left, instruction)
        } else {
            self.define(left.class(), instruction.second(Operand::reg_use(left)))
        }
    }

    pub(super) fn binary(&mut self, opcode: Opcode, size: u32, left: Reg, right: impl Into<Rm>) -> Reg {
        self.binary_with(opcode, size, left, right, None)
    }

    pub(super) fn write(&mut self, opcode: Opcode, size: u32, value: Reg, address: Address) {
        self.push(Instruction::new(opcode, size).first(Operand::reg_use(value)).source(address).kept());
    }

    /// No flags change.
    pub(super) fn number(&mut self, value: i64) -> Reg {
        match (u32::try_from(value), i32::try_from(value)) {
            (Err(_), Ok(_)) => self.define(GENERAL, Instruction::new(STORE_IMMEDIATE.with(STORES), 8).immediate(value)),
            (short, _) => self
                .define(GENERAL, Instruction::new(LOAD_IMMEDIATE, if short.is_ok() { 4 } else { 8 }).immediate(value)),
        }
    }

    pub(super) fn alu_number(&mut self, operation: Alu, size: u32, left: Reg, right: i64) -> Reg {
        match i32::try_from(right).ok().or((size == 4).then_some(right as i32)) {
            Some(right) => self.unary_with(operation.with_immediate(right, size), size, left, i64::from(right)),
            None => {
                let right = self.number(right);
                self.binary(operation.opcode(), size, left, right)
            }
        }
    }

    pub(super) fn general_to_vector(&mut self, source: Reg, bytes: u32) -> Reg {
        self.unary(MOVD.with_if(bytes > 4, W), 16, source)
    }

    pub(super) fn vector_to_general(&mut self, source: Reg, bytes: u32) -> Reg {
        let word =
            self.define(GENERAL, Instruction::new(MOVD_OUT.with_if(bytes > 4, W), 16).first(Operand::reg_use(source)));
        self.first_lanes.insert(word, (source, bytes));
        word
    }
}
