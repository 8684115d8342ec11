//! LLVM's own intrinsics on vectors, where x86 has a quicker form than the one that LLVM expands them to.

use super::Expander;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, IntPred, Intrinsic, Type, Value, int};

/// The bytes that `psadbw` takes. It sums each half.
const CHUNK_BYTES: u32 = 16;
const REGISTER_BITS: u32 = 512;

impl Expander<'_> {
    pub(super) fn quicker_form(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Option<Value> {
        use {Feature::*, Intrinsic::*};
        let (cx, ty) = (self.builder.cx, self.builder.type_of(*operands.first()?));
        let (lanes, bits) = (cx.lanes(ty).filter(|lanes| lanes.is_power_of_two())?, cx.int_bits(ty)?);
        let has_only_pairs = self.cpu.has(Sse2) && !self.cpu.has(Avx2) && cx.layout().index_bits(0) == 64;
        match (intrinsic, bits) {
            (ReduceAdd, 8) if lanes >= 4 && self.cpu.has(Sse2) => Some(self.sum_of_bytes(operands[0])),
            (SAddSat | SSubSat, 32 | 64) if self.cpu.has(Avx512vl) => {
                Some(self.saturated(intrinsic == SAddSat, [operands[0], operands[1]], bits))
            }
            (Ctlz, 64) if has_only_pairs => Some(self.lane_by_lane(intrinsic, operands)),
            (Ctpop, 64) if has_only_pairs && self.cpu.has(Popcnt) => Some(self.lane_by_lane(intrinsic, operands)),
            _ => None,
        }
    }

    fn sum_of_bytes(&mut self, mut bytes: Value) -> Value {
        while let lanes @ 16.. = self.lanes(bytes) {
            let b = &mut self.builder;
            let [low, high] = [0..lanes / 2, lanes / 2..lanes].map(|half| b.swizzle(bytes, &Vec::from_iter(half)));
            bytes = b.binary(BinOp::Add, low, high);
        }
        let (lanes, b) = (self.lanes(bytes), &mut self.builder);
        let (word, chunk) = (b.cx.int_type(8 * lanes), b.cx.vector_type(Type::I8, CHUNK_BYTES));
        let (bits, zeros) =
            (b.cast(CastOp::BitCast, bytes, word), b.int(b.cx.vector_type(word, CHUNK_BYTES / lanes), 0));
        let padded = b.insert_lane(zeros, bits, 0);
        let (arguments, halves) =
            ([b.cast(CastOp::BitCast, padded, chunk), b.int(chunk, 0)], b.cx.vector_type(Type::I64, 2));
        let sums = self.call_giving(halves, "llvm.x86.sse2.psad.bw", &arguments);
        let sums = self.builder.cast(CastOp::BitCast, sums, chunk);
        self.builder.extract_lane(sums, 0)
    }

    /// The test for an overflow is then one `vpternlog`, in place of two comparisons.
    fn saturated(&mut self, adds: bool, operands: [Value; 2], bits: u32) -> Value {
        let lanes = self.lanes(operands[0]);
        // LLVM would join the masks of several registers, and take them apart again.
        if lanes * bits > REGISTER_BITS {
            let order = Vec::from_iter(0..lanes);
            let [low, high] = [&order[..order.len() / 2], &order[order.len() / 2..]].map(|half| {
                let halves = operands.map(|operand| self.builder.swizzle(operand, half));
                self.saturated(adds, halves, bits)
            });
            return self.builder.shuffle(low, high, &order);
        }
        let b = &mut self.builder;
        let [left, right] = operands.map(|operand| b.freeze(operand));
        let wrapped = b.binary(if adds { BinOp::Add } else { BinOp::Sub }, left, right);
        let has_turned = b.binary(BinOp::Xor, left, wrapped);
        let should_not = b.binary(BinOp::Xor, right, if adds { wrapped } else { left });
        let signs = b.binary(BinOp::And, has_turned, should_not);
        let overflows = b.icmp(IntPred::Slt, signs, b.int(b.type_of(signs), 0));
        let wrong_side = b.binary_int(BinOp::AShr, wrapped, bits - 1);
        let limit = b.binary_int(BinOp::Xor, wrong_side, int::sign_bit(bits) as i128);
        b.select(overflows, limit, wrapped)
    }

    fn lane_by_lane(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        let (lanes, b) = (self.lanes(operands[0]), &mut self.builder);
        (0..lanes).fold(b.cx.poison(b.type_of(operands[0])).into(), |result, lane| {
            let scalar = b.extract_lane(operands[0], lane);
            let count = b.intrinsic(intrinsic, Type::I64, &[&[scalar], &operands[1..]].concat());
            b.insert_lane(result, count, lane)
        })
    }
}
