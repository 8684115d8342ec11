//! Integers of several words. They hold the upper half of a product, or the bits of a vector.

use super::conditions::Condition;
use super::integers::ALU;
use super::{Parts, Selector};
use crate::mir::Reg;
use crate::opcodes::*;
use lanewright_ir::{BinOp, CastOp, Op, Value};
use smallvec::smallvec;

impl Selector<'_> {
    /// So many words, with no garbage.
    pub(super) fn words(&mut self, value: Value, is_signed: bool, count: usize) -> Parts {
        let bits = self.bits(value);
        let mut words = if bits <= 64 { smallvec![self.extended(value, is_signed, 8)] } else { self.parts(value) };
        let last = words.len() - 1;
        if bits > 64 && !bits.is_multiple_of(64) {
            words[last] = self.extend_register(words[last], bits % 64, is_signed, 8);
        }
        let fill = if is_signed { self.shift_by(BinOp::AShr, 8, words[last], 63) } else { self.number(0) };
        words.resize(count, fill);
        words
    }

    fn wide_shift(&mut self, op: BinOp, value: Value, count: u32, length: usize) -> Parts {
        let mut words = self.words(value, op == BinOp::AShr, 2 * length + 1);
        // A shift to the left is one to the right of the words with zeros below them.
        let start = if op == BinOp::Shl { 64 * length as u32 - count } else { count };
        if op == BinOp::Shl {
            words.insert_many(0, vec![self.number(0); length]);
        }
        let word = |index: usize| {
            let [low, high] = [0, 1].map(|next| words[start as usize / 64 + index + next]);
            if start % 64 == 0 {
                return low;
            }
            let (low, high) =
                (self.shift_by(BinOp::LShr, 8, low, start % 64), self.shift_by(BinOp::Shl, 8, high, 64 - start % 64));
            self.binary(Alu::Or.opcode(), 8, low, high)
        };
        (0..length).map(word).collect()
    }

    /// Of 128 bits at most.
    fn wide_product(&mut self, left: Value, right: Value) -> Parts {
        let (left_words, right_words) = (self.parts(left), self.parts(right));
        let is_signed_word = |side: Value| match self.f.definition(side) {
            Some((op, operands)) => op == Op::Cast(CastOp::SExt) && self.bits(operands[0]) <= 64,
            None => {
                self.bits(side) == 128
                    && self.cx.as_int(side).is_some_and(|number| i64::try_from(number as i128).is_ok())
            }
        };
        if is_signed_word(left) && is_signed_word(right) {
            return self.double_word(IMUL_WIDE, 8, &left_words[..1], right_words[0]).into_iter().collect();
        }
        let [low, mut high] = self.double_word(MUL_WIDE, 8, &left_words[..1], right_words[0]);
        for (side, upper, lower) in [(left, left_words[1], right_words[0]), (right, right_words[1], left_words[0])] {
            let is_extended =
                matches!(self.f.definition(side), Some((Op::Cast(CastOp::ZExt), &[word])) if self.bits(word) <= 64);
            if !is_extended && self.cx.as_int(side).is_none_or(|number| number >> 64 != 0) {
                let cross = self.binary(IMUL, 8, upper, lower);
                high = self.binary(Alu::Add.opcode(), 8, high, cross);
            }
        }
        smallvec![low, high]
    }

    pub(super) fn wide_arithmetic(&mut self, op: Op, left: Value, right: Value) -> Parts {
        let (Op::Binary(op), bits) = (op, self.bits(left)) else { unreachable!("the operation is legal") };
        if op.is_shift() {
            let count = self.cx.as_int(right).expect("a constant count") % u128::from(bits);
            return self.wide_shift(op, left, count as u32, bits.div_ceil(64) as usize);
        }
        let Some((_, mut alu)) = ALU.into_iter().find(|row| row.0 == op) else { return self.wide_product(left, right) };
        let (left, right, mut previous) = (self.parts(left), self.parts(right), None);
        let word = |(left, right): (Reg, Reg)| {
            let result = self.binary(alu.opcode(), 8, left, right);
            if !op.is_bitwise() {
                let index = self.out.instructions.len() - 1;
                self.out.instructions[index].flags_from = previous.replace(index as u32);
                alu = if op == BinOp::Add { Alu::AddWithCarry } else { Alu::SubWithBorrow };
            }
            result
        };
        left.into_iter().zip(right).map(word).collect()
    }

    pub(super) fn wide_equality(&mut self, left: Value, right: Value) -> Condition {
        let length = self.bits(left).div_ceil(64) as usize;
        let pairs = self.words(left, false, length).into_iter().zip(self.words(right, false, length));
        let differences: Parts = pairs.map(|(left, right)| self.binary(Alu::Xor.opcode(), 8, left, right)).collect();
        let any =
            differences.into_iter().reduce(|any, word| self.binary(Alu::Or.opcode(), 8, any, word)).expect("a word");
        self.test(any, 8).inverse()
    }
}
