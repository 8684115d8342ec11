//! Counts of the bits of each lane, and the total of a vector of bytes.

use super::rules::Operation;
use super::{Parts, Selector};
use crate::isa::{CHUNK, Shape};
use crate::opcodes::*;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, CastOp, Intrinsic, Op, Value};
use smallvec::smallvec;

const PMADDUBSW: Opcode = packed(0x0f3804);
/// With zeros, it adds each eight bytes.
const PSADBW: Opcode = packed(0x0ff6);
const PADDB: Opcode = packed(0x0ffc);

/// The bytes that a vector is, or is the extension of, and whether they are signed.
pub(super) fn extended_bytes(f: View, value: Value) -> Option<(Value, bool)> {
    let (bytes, is_signed) = match f.definition(value) {
        Some((Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[narrow]))
            if f.cx.int_bits(f.type_of(narrow)) == Some(8) =>
        {
            (narrow, cast == CastOp::SExt)
        }
        _ => (value, false),
    };
    let (ty, lanes) = (f.type_of(bytes), f.cx.lanes(f.type_of(bytes))?);
    let is_plain = f.cx.int_bits(ty) == Some(8) && f.cx.int_bits(f.type_of(value))? <= 64;
    (is_plain && lanes >= 4 && lanes.is_power_of_two()).then_some((bytes, is_signed))
}

impl Selector<'_> {
    /// Each half of a byte looks its count up in a table.
    pub(super) fn count_ones(&mut self, value: Value, Shape { lane, size, .. }: Shape) -> Parts {
        let table = Vec::from_iter((0..size).map(|byte| (byte % CHUNK).count_ones() as u8));
        let (parts, table) = (self.parts(value), self.constant_register(&table));
        let count = |part| {
            let [low, high] = [0, 4].map(|shift| {
                let (shifted, nibble) =
                    (self.shift_lanes(BinOp::LShr, 2, size, part, shift), self.repeated(15, 1, size));
                let indices = self.binary(PAND, size, shifted, nibble);
                self.binary(PSHUFB, size, table, indices)
            });
            let bytes = self.binary(PADDB, size, low, high);
            if lane == 8 {
                let zeros = self.zeros();
                return self.binary(PSADBW, size, bytes, zeros);
            }
            [(1, PMADDUBSW), (2, PMADDWD)].into_iter().filter(|row| row.0 < lane).fold(
                bytes,
                |sums, (width, opcode)| {
                    let ones = self.repeated(1, width, size);
                    self.binary(opcode, size, sums, ones)
                },
            )
        };
        parts.into_iter().map(count).collect()
    }

    /// They become ones, and all else zeros, which can be counted from the top.
    pub(super) fn count_trailing_zeros(&mut self, value: Value, Shape { lane, size, .. }: Shape) -> Parts {
        let [add, subtract] = [BinOp::Add, BinOp::Sub].map(|op| self.rule(Operation::Binary(op), lane));
        let (parts, minus_one) = (self.parts(value), self.repeated(-1, lane, size));
        let bits = self.repeated((8 * lane).into(), lane, size);
        let bits = self.unary(MOVAPS, size, bits);
        let count = |part| {
            let below = self.binary(add, size, part, minus_one);
            let ones = self.binary(PANDN, size, part, below);
            let others = self.unary(self.rule(Operation::Intrinsic(Intrinsic::Ctlz), lane), size, ones);
            self.binary(subtract, size, bits, others)
        };
        parts.into_iter().map(count).collect()
    }

    pub(super) fn sum_of_bytes(&mut self, extension: Value) -> Parts {
        let (bytes, is_signed) = extended_bytes(self.f, extension).expect("the reduction is legal");
        let (Shape { size, lanes, .. }, mut sums, zeros) = (self.shape(bytes), self.parts(bytes), self.zeros());
        for part in &mut sums {
            if is_signed {
                let signs = self.repeated(0x80, 1, size);
                *part = self.binary(PXOR, size, *part, signs);
            }
            if lanes == 4 {
                *part = self.binary(unpack(4, false), size, *part, zeros);
            }
            *part = self.binary(PSADBW, size, *part, zeros);
        }
        let mut total = sums.into_iter().reduce(|total, part| self.binary(PADDQ, size, total, part)).expect("a part");
        for half in [32, 16, 8].into_iter().filter(|&half| half < size.min(lanes)) {
            let upper = self.piece(total, 2 * half, half, half);
            total = self.binary(PADDQ, half.max(CHUNK), total, upper);
        }
        let total = self.vector_to_general(total, 8);
        smallvec![if is_signed { self.alu_number(Alu::Sub, 8, total, 0x80 * i64::from(lanes)) } else { total }]
    }
}
