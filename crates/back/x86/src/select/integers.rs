//! Integers of up to 64 bits.

use super::build::{fixed_def, fixed_use};
use super::conditions::Condition;
use super::{Form, Selector};
use crate::isa::{GENERAL, RAX, RCX, RDX};
use crate::mir::{Address, Base, Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, Flags, Intrinsic, Op, Value};
use smallvec::smallvec;

/// Each with its digit, and the prefix of its BMI2 form.
const SHIFTS: [(BinOp, u8, u8); 3] = [(BinOp::Shl, 4, 0x66), (BinOp::LShr, 5, 0xf2), (BinOp::AShr, 7, 0xf3)];
pub(super) const ALU: [(BinOp, Alu); 5] = [
    (BinOp::Add, Alu::Add),
    (BinOp::Sub, Alu::Sub),
    (BinOp::And, Alu::And),
    (BinOp::Or, Alu::Or),
    (BinOp::Xor, Alu::Xor),
];
const MOVSXD: Opcode = general(0x63);
const MOVSX_BYTE: Opcode = general(0x0fbe).with(BYTE_SOURCE);
const BSWAP: Opcode = general(0x0fc8).with(PLUS_REGISTER);
const BSF: Opcode = general(0x0fbc);
const BSR: Opcode = general(0x0fbd);

/// The bytes that an integer is computed in.
pub(super) fn word_size(bits: u32) -> u32 {
    if bits <= 32 { 4 } else { 8 }
}

fn shift_row(op: BinOp) -> (BinOp, u8, u8) {
    SHIFTS.into_iter().find(|row| row.0 == op).expect("a shift")
}

impl Selector<'_> {
    pub(super) fn shift_by(&mut self, op: BinOp, size: u32, value: Reg, count: u32) -> Reg {
        if count == 0 {
            value
        } else {
            self.unary_with(general(0xc1).digit(shift_row(op).1), size, value, i64::from(count))
        }
    }

    pub(super) fn times(&mut self, value: Reg, factor: i64, size: u32) -> Reg {
        match factor {
            2 | 3 | 5 | 9 => self.unary(
                LEA,
                size,
                Address { base: Base::Reg(value), index: Some((value, factor as u8 - 1)), offset: 0 },
            ),
            1.. if factor.count_ones() == 1 => self.shift_by(BinOp::Shl, size, value, factor.ilog2()),
            _ if i32::try_from(factor).is_ok() => self.unary_with(IMUL_IMMEDIATE, size, value, factor),
            _ => {
                let factor = self.number(factor);
                self.binary(IMUL, size, factor, value)
            }
        }
    }

    pub(super) fn extend_source(&mut self, source: Rm, bits: u32, is_signed: bool, size: u32) -> Reg {
        match (bits, is_signed) {
            (32, true) => self.unary(MOVSXD, 8, source),
            (32, false) => self.unary(LOAD, 4, source),
            (_, true) => self.unary(MOVSX_BYTE.plus(bits as u8 / 16), size, source),
            (_, false) => self.unary(MOVZX_BYTE.plus(bits as u8 / 16), 4, source),
        }
    }

    /// Replaces the garbage above the bits, as far as `size` bytes go.
    pub(super) fn extend_register(&mut self, value: Reg, bits: u32, is_signed: bool, size: u32) -> Reg {
        match bits {
            _ if bits >= 8 * size => value,
            8 | 16 | 32 => self.extend_source(value.into(), bits, is_signed, size),
            ..32 if !is_signed => self.alu_number(Alu::And, 4, value, (1 << bits) - 1),
            _ => {
                let high = self.shift_by(BinOp::Shl, size, value, 8 * size - bits);
                self.shift_by(if is_signed { BinOp::AShr } else { BinOp::LShr }, size, high, 8 * size - bits)
            }
        }
    }

    /// Whether the register has zeros above the value's bits.
    fn is_clean(&self, value: Value, bits: u32) -> bool {
        match self.f.definition(value) {
            Some((Op::Load(_), _)) => bits.is_multiple_of(8),
            Some((Op::Binary(op), operands)) => bits == 32 && !op.is_shift() && self.cx.as_int(operands[1]) != Some(1),
            _ => false,
        }
    }

    pub(super) fn extended(&mut self, value: Value, is_signed: bool, size: u32) -> Reg {
        let bits = self.bits(value);
        match (self.cx.as_i64(value), self.cx.as_int(value)) {
            (Some(signed), Some(unsigned)) => self.number(if is_signed { signed } else { unsigned as i64 }),
            _ if bits >= 8 * size || (!is_signed && (bits == 1 || self.is_clean(value, bits))) => self.reg(value),
            _ => self.cached(Form::Extended(value, is_signed), |s| {
                if let Some(lane) = s.lane_from_pair(value, is_signed) {
                    return smallvec![lane];
                }
                smallvec![match bits {
                    8 | 16 | 32 => {
                        let source = s.source(value, bits / 8);
                        s.extend_source(source, bits, is_signed, 8)
                    }
                    _ => {
                        let reg = s.reg(value);
                        if bits == 1 { s.unary(NEG, 8, reg) } else { s.extend_register(reg, bits, is_signed, 8) }
                    }
                }]
            })[0],
        }
    }

    fn add(&mut self, left: Value, right: Value, size: u32) -> Option<Reg> {
        let scaled = |s: &Self, value| match s.owned(value)? {
            (Op::Binary(BinOp::Shl), &[index, count]) => {
                s.cx.as_int(count).filter(|&count| count < 4).map(|count| (index, 1u8 << count))
            }
            _ => None,
        };
        let offset = self.cx.as_i64(right).and_then(|number| i32::try_from(number).ok());
        let (base, index) = match (scaled(self, left), scaled(self, right)) {
            (Some(index), _) if offset.is_some() => (None, Some(index)),
            (Some(index), _) => (Some(right), Some(index)),
            (_, Some(index)) => (Some(left), Some(index)),
            _ if self.dies(left) || self.movable_load(right).is_some() => return None,
            _ => (Some(left), offset.is_none().then_some((right, 1))),
        };
        let (base, index) = (
            base.map_or(Base::None, |base| Base::Reg(self.reg(base))),
            index.map(|(index, scale)| (self.reg(index), scale)),
        );
        Some(self.unary(LEA, size, Address { base, index, offset: offset.unwrap_or(0) }))
    }

    fn shift(&mut self, op: BinOp, value: Value, count: Value, size: u32) -> Reg {
        let value = if op == BinOp::Shl { self.reg(value) } else { self.extended(value, op == BinOp::AShr, size) };
        if let Some(count) = self.cx.as_int(count) {
            return self.shift_by(op, size, value, count as u32 % 64);
        }
        let (count, (_, digit, prefix)) =
            (if self.bits(count) < 8 { self.extended(count, false, 4) } else { self.reg(count) }, shift_row(op));
        if self.isa.has(Feature::Bmi2) {
            return self.binary(opcode(prefix, 0x0f38f7).with(SIZED | VEX), size, count, value);
        }
        self.overwrite(value, Instruction::new(general(0xd3).digit(digit), size).implicit(fixed_use(count, RCX)))
    }

    /// The registers that a multiplication or division of `rdx:rax` leaves its results in.
    pub(super) fn double_word(&mut self, opcode: Opcode, size: u32, inputs: &[Reg], other: Reg) -> [Reg; 2] {
        let (results, mut instruction) =
            ([GENERAL; 2].map(|class| self.new_reg(class)), Instruction::new(opcode, size).source(other));
        instruction.operands.extend(inputs.iter().zip([RAX, RDX]).map(|(&reg, number)| fixed_use(reg, number)));
        self.push(instruction.implicit(fixed_def(results[0], RAX)).implicit(fixed_def(results[1], RDX)));
        results
    }

    fn divide(&mut self, op: BinOp, left: Value, right: Value, size: u32) -> Reg {
        let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
        let [left, right] = [left, right].map(|side| self.extended(side, is_signed, size));
        let upper = if is_signed { self.shift_by(BinOp::AShr, size, left, 8 * size - 1) } else { self.number(0) };
        self.double_word(if is_signed { IDIV } else { DIV }, size, &[left, upper], right)
            [usize::from(matches!(op, BinOp::SRem | BinOp::URem))]
    }

    fn binary_integer(&mut self, op: BinOp, left: Value, right: Value, size: u32) -> Reg {
        let (left, right) = if Op::Binary(op).is_commutative() { self.commuted(left, right) } else { (left, right) };
        let (alu, number) = (ALU.into_iter().find(|row| row.0 == op).map(|row| row.1), self.cx.as_i64(right));
        let is_sum = op == BinOp::Add
            || (op == BinOp::Or && self.f.flags(self.current).has(Flags::DISJOINT) && self.bits(left) > 1);
        match (op, number) {
            _ if op.is_shift() => return self.shift(op, left, right, size),
            _ if op.is_division() => return self.divide(op, left, right, size),
            (BinOp::And, Some(number @ (0xff | 0xffff | 0xffff_ffff))) => {
                let left = self.reg(left);
                return self.extend_register(left, number.count_ones(), false, 8);
            }
            _ => {}
        }
        if is_sum && let Some(sum) = self.add(left, right, size) {
            return sum;
        }
        let (is_bit, left) = (self.bits(left) == 1, self.reg(left));
        match (alu, number) {
            (Some(alu), Some(number)) => self.alu_number(alu, size, left, if is_bit { number & 1 } else { number }),
            (None, Some(number)) => self.times(left, number, size),
            _ => {
                let right = self.source(right, size);
                self.binary(alu.map_or(IMUL, Alu::opcode), size, left, right)
            }
        }
    }

    /// Of 32 or 64 bits, but for `ctpop`.
    fn count_bits(&mut self, id: Intrinsic, value: Value, size: u32) -> Reg {
        let (value, bits) = (self.extended(value, false, size), i64::from(8 * size));
        let (scan, feature, if_zero) = match id {
            Intrinsic::Ctpop => (general(0x0fb8), Feature::Popcnt, 0),
            Intrinsic::Cttz => (BSF, Feature::Bmi, bits),
            _ => (BSR, Feature::Lzcnt, 2 * bits - 1),
        };
        let is_never_zero = self.f.operands(self.current).get(1) == Some(&Value::TRUE) && id == Intrinsic::Cttz;
        // Older processors run `tzcnt` as `bsf`.
        if self.isa.has(feature) || is_never_zero {
            return self.unary(Opcode { prefix: 0xf3, ..scan }, size, value);
        }
        let (if_zero, found) = (self.number(if_zero), self.unary(scan, size, value));
        let position = self.move_if(
            Condition { code: code::EQUAL, setter: self.out.instructions.len() as u32 - 1 },
            size,
            if_zero,
            found,
        );
        if id == Intrinsic::Cttz { position } else { self.alu_number(Alu::Xor, size, position, bits - 1) }
    }

    pub(super) fn integer_arithmetic(&mut self, op: Op, operands: &[Value], bits: u32) -> Reg {
        let size = word_size(bits);
        match op {
            Op::Binary(op) => {
                let result = self.binary_integer(op, operands[0], operands[1], size);
                if bits == 1 && !op.is_bitwise() { self.extend_register(result, 1, false, 4) } else { result }
            }
            Op::Intrinsic(Intrinsic::Bswap, _) => {
                let value = self.reg(operands[0]);
                self.overwrite(value, Instruction::new(BSWAP, size))
            }
            // A rotation by a constant.
            Op::Intrinsic(id @ (Intrinsic::Fshl | Intrinsic::Fshr), _) => {
                let (value, count) =
                    (self.reg(operands[0]), self.cx.as_int(operands[2]).map(|count| count as i64 & 63));
                self.unary_with(general(0xc1).digit(u8::from(id == Intrinsic::Fshr)), size, value, count)
            }
            Op::Intrinsic(id, _) => self.count_bits(id, operands[0], size),
            _ => unreachable!("the operation is legal"),
        }
    }

    pub(super) fn resize_integer(&mut self, cast: CastOp, value: Value, bits: u32) -> Reg {
        if bits > self.bits(value) {
            return self.extended(value, cast == CastOp::SExt, word_size(bits));
        }
        let low = self.reg(value);
        if bits == 1 { self.extend_register(low, 1, false, 4) } else { low }
    }
}
