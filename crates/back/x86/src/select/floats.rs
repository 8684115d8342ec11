//! Arithmetic on floats and on vectors of them.

use super::values::Sources;
use super::{Parts, Selector};
use crate::isa::{CHUNK, GENERAL, Kind, Shape};
use crate::mir::{Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, Flags, FloatPred, IntPred, Intrinsic, Op, Type, Value};
use regalloc2::Operand;
use smallvec::smallvec;

const ARITHMETIC: [(BinOp, u32); 4] =
    [(BinOp::FAdd, 0x0f58), (BinOp::FMul, 0x0f59), (BinOp::FSub, 0x0f5c), (BinOp::FDiv, 0x0f5e)];
/// The immediate of `roundps`. 8 suppresses the inexact exception, and 4 takes the current mode.
const ROUNDINGS: [(Intrinsic, i64); 6] = [
    (Intrinsic::RoundEven, 8),
    (Intrinsic::Floor, 9),
    (Intrinsic::Ceil, 10),
    (Intrinsic::Trunc, 11),
    (Intrinsic::Rint, 4),
    (Intrinsic::NearbyInt, 12),
];
const MINIMUM: u32 = 0x0f5d;
const MAXIMUM: u32 = 0x0f5f;
const ANDPS: Opcode = float(0x0f54, 4, false);
const ORPS: Opcode = float(0x0f56, 4, false);
/// The fused forms are named for the order of their operands: two factors, then the addend.
const FMA_132: Opcode = opcode(0x66, 0x0f3898);
const FMA_213: Opcode = opcode(0x66, 0x0f38a8);
const FMA_231: Opcode = opcode(0x66, 0x0f38b8);

/// A value, and whether it is negated.
type Signed = (Value, bool);

impl Selector<'_> {
    /// For an instruction that reads a lone float as such.
    pub(super) fn float_sources(&mut self, value: Value) -> Sources {
        let shape = self.shape(value);
        match (shape.lanes == 1).then(|| self.folded(value, shape.lane)).flatten() {
            Some(address) => smallvec![address.into()],
            None => self.sources(value),
        }
    }

    fn binary_floats(&mut self, code: u32, left: Value, right: Value, shape: Shape) -> Parts {
        let pairs = self.parts(left).into_iter().zip(self.float_sources(right));
        pairs
            .map(|(left, right)| self.binary(float(code, shape.lane, shape.lanes == 1), shape.size, left, right))
            .collect()
    }

    /// A scalar form merges into its first operand. That is the source, so that it waits for nothing else.
    pub(super) fn unary_floats(&mut self, opcode: Opcode, value: Value, immediate: Option<i64>) -> Parts {
        let shape = self.shape(value);
        if shape.lanes == 1 {
            let value = self.reg(value);
            return smallvec![self.binary_with(opcode.with(NO_MEMORY), CHUNK, value, value, immediate)];
        }
        self.sources(value).into_iter().map(|part| self.unary_with(opcode, shape.size, part, immediate)).collect()
    }

    fn with_sign_bits(&mut self, opcode: Opcode, value: Value, is_complement: bool, shape: Shape) -> Parts {
        let sign = 1i64 << (8 * shape.lane - 1);
        let bits = self.repeated(if is_complement { !sign } else { sign }, shape.lane, shape.size);
        self.parts(value).into_iter().map(|part| self.binary(opcode, shape.size, part, bits)).collect()
    }

    fn without_negation(&self, (value, is_negated): Signed) -> Signed {
        match self.local(value) {
            Some((Op::FNeg, &[inner])) => (inner, !is_negated),
            _ => (value, is_negated),
        }
    }

    fn fused(&mut self, factors: [Signed; 2], addend: Signed, shape: Shape) -> Parts {
        let ([left, right], (addend, subtracts)) =
            (factors.map(|factor| self.without_negation(factor)), self.without_negation(addend));
        let (variant, (left, right)) =
            (4 * u8::from(left.1 != right.1) + 2 * u8::from(subtracts), self.commuted(left.0, right.0));
        let (form, [old, second, last]) = match (self.is_in_memory(addend), self.is_in_memory(right)) {
            // A result that goes round a loop should stay in its register, which a broadcast's is not.
            (false, false) if self.dies(left) && self.f.as_splat(addend).is_some() => (FMA_213, [left, right, addend]),
            (false, _) if self.dies(addend) || !(self.dies(left) || self.dies(right)) => {
                (FMA_231, [addend, left, right])
            }
            (_, true) if !self.dies(left) => (FMA_231, [addend, left, right]),
            (false, true) => (FMA_132, [left, addend, right]),
            _ => (FMA_213, [left, right, addend]),
        };
        let opcode =
            form.plus(variant + u8::from(shape.lanes == 1)).with_if(shape.lane == 8, W).with_if(shape.lanes > 1, WHOLE);
        let (old, second, last) = (self.parts(old), self.parts(second), self.float_sources(last));
        (0..shape.parts)
            .map(|part| {
                self.overwrite(
                    old[part],
                    Instruction::new(opcode, shape.size).second(Operand::reg_use(second[part])).source(last[part]),
                )
            })
            .collect()
    }

    /// A sum of which one side is a product that may be contracted.
    fn contracted(&mut self, op: BinOp, left: Value, right: Value, shape: Shape) -> Option<Parts> {
        let may_contract = |value: Value| value.as_inst().is_some_and(|inst| self.f.flags(inst).has(Flags::CONTRACT));
        if !matches!(op, BinOp::FAdd | BinOp::FSub) || !self.isa.has(Feature::Fma) || !may_contract(self.current.into())
        {
            return None;
        }
        let sides = [(left, false), (right, op == BinOp::FSub)];
        let (factors, addend) = (0..2).find_map(|side| {
            let (product, is_negated) = self.without_negation(sides[side]);
            let (Op::Binary(BinOp::FMul), &[x, y]) = self.owned(product).filter(|_| may_contract(product))? else {
                return None;
            };
            Some(([(x, is_negated), (y, false)], sides[1 - side]))
        })?;
        Some(self.fused(factors, addend, shape))
    }

    fn call_math(&mut self, names: [&'static str; 2], operands: &[Value], shape: Shape) -> Parts {
        let ty = if shape.lane == 8 { Type::DOUBLE } else { Type::FLOAT };
        let arguments: Vec<_> = operands.iter().map(|&operand| (ty, self.parts(operand))).collect();
        self.call_library(names[shape.lane as usize / 8], &arguments, ty)
    }

    pub(super) fn float_arithmetic(&mut self, op: Op, operands: &[Value], shape: Shape) -> Parts {
        use Intrinsic::*;
        let (x, is_scalar, is_double) = (operands[0], shape.lanes == 1, shape.lane == 8);
        match op {
            Op::FNeg => self.with_sign_bits(XORPS, x, false, shape),
            Op::Binary(BinOp::FRem) => self.call_math(["fmodf", "fmod"], operands, shape),
            Op::Binary(BinOp::FMul) if self.cx.as_f64(operands[1]) == Some(2.0) && self.owned(x).is_none() => {
                self.float_arithmetic(Op::Binary(BinOp::FAdd), &[x, x], shape)
            }
            Op::Binary(binary) => self.contracted(binary, x, operands[1], shape).unwrap_or_else(|| {
                let (left, right) = if op.is_commutative() { self.commuted(x, operands[1]) } else { (x, operands[1]) };
                self.binary_floats(
                    ARITHMETIC.iter().find(|row| row.0 == binary).expect("an operation on floats").1,
                    left,
                    right,
                    shape,
                )
            }),
            Op::Intrinsic(Fabs, _) => self.with_sign_bits(ANDPS, x, true, shape),
            Op::Intrinsic(CopySign, _) => {
                let pairs = self.with_sign_bits(ANDPS, x, true, shape).into_iter().zip(self.with_sign_bits(
                    ANDPS,
                    operands[1],
                    false,
                    shape,
                ));
                pairs.map(|(size, sign)| self.binary(ORPS, shape.size, size, sign)).collect()
            }
            Op::Intrinsic(Fma, _) if !self.isa.has(Feature::Fma) => self.call_math(["fmaf", "fma"], operands, shape),
            Op::Intrinsic(Fma | FMulAdd, _) => {
                self.fused([(x, false), (operands[1], false)], (operands[2], false), shape)
            }
            Op::Intrinsic(Sqrt, _) => self.unary_floats(float(0x0f51, shape.lane, is_scalar), x, None),
            Op::Intrinsic(id @ (RcpEstimate | RsqrtEstimate), _) => {
                let (old, new) = if id == RcpEstimate { (0x0f53, 0x0f384c) } else { (0x0f52, 0x0f384e) };
                let finer = opcode(0x66, new + u32::from(is_scalar)).with(EVEX).with_if(is_double, W);
                self.unary_floats(if self.isa.has_masks() { finer } else { float(old, 4, is_scalar) }, x, None)
            }
            _ => {
                let mode =
                    ROUNDINGS.iter().find(|row| Some(row.0) == op.intrinsic()).expect("the operation is legal").1;
                let round =
                    opcode(0x66, 0x0f3a08).plus(2 * u8::from(is_scalar) + u8::from(is_double)).with_if(is_double, EW);
                self.unary_floats(round, x, Some(mode))
            }
        }
    }

    /// The mask of each part.
    pub(super) fn compare_float_lanes(&mut self, pred: FloatPred, left: Value, right: Value) -> Parts {
        use FloatPred::*;
        /// In the order of their immediates. SSE has the first eight.
        const PREDICATES: [FloatPred; 16] =
            [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True];
        let known = &PREDICATES[..if self.isa.has(Feature::Avx) { 16 } else { 8 }];
        let Some(immediate) = known.iter().position(|&own| own == pred) else {
            return self.compare_float_lanes(pred.swapped(), right, left);
        };
        let shape = self.shape(left);
        let (opcode, pairs) =
            (float(0x0fc2, shape.lane, shape.lanes == 1), self.parts(left).into_iter().zip(self.float_sources(right)));
        pairs
            .map(|(left, right)| self.comparison_of_lanes(opcode, shape.size, left, right, Some(immediate as i64)))
            .collect()
    }

    /// `isnan` compares bits, so that fast math cannot fold it. Here that is past.
    pub(super) fn test_for_nan(&mut self, pred: IntPred, bits: Value, bound: Value) -> Option<Parts> {
        let (Op::Cast(CastOp::BitCast), &[magnitude]) = self.local(bits)? else { return None };
        let (Op::Intrinsic(Intrinsic::Fabs, _), &[float]) = self.local(magnitude)? else { return None };
        let infinity = match [float, bits].map(|value| self.cx.scalar_type(self.f.type_of(value))) {
            [Type::FLOAT, Type::I32] => f32::INFINITY.to_bits().into(),
            [Type::DOUBLE, Type::I64] => f64::INFINITY.to_bits().into(),
            _ => return None,
        };
        let pred = match (pred.unsigned(), self.cx.as_int(bound)?.checked_sub(infinity)?) {
            (IntPred::Ugt, 0) => FloatPred::Uno,
            (IntPred::Ule, 0) | (IntPred::Ult, 1) => FloatPred::Ord,
            _ => return None,
        };
        Some(self.compare_float_lanes(pred, float, float))
    }

    /// A minimum, a maximum, or a scalar that is chosen by a comparison of its like.
    pub(super) fn select_floats(&mut self, condition: Value, mut arms: [Value; 2]) -> Option<Parts> {
        let (Some((Op::FCmp(mut pred), &[left, right])), Kind::Vector(shape)) =
            (self.f.definition(condition), self.kind(arms[0]))
        else {
            return None;
        };
        if self.f.type_of(left) != self.f.type_of(arms[0]) {
            return None;
        }
        if matches!(pred, FloatPred::Uge | FloatPred::Ule) {
            (pred, arms) = (pred.inverse(), [arms[1], arms[0]]);
        }
        if matches!(pred, FloatPred::Olt | FloatPred::Ogt) && (arms == [left, right] || arms == [right, left]) {
            let is_minimum = (pred == FloatPred::Olt) == (arms[0] == left);
            return Some(self.binary_floats(if is_minimum { MINIMUM } else { MAXIMUM }, arms[0], arms[1], shape));
        }
        self.local(condition).filter(|_| shape.lanes == 1 && !matches!(pred, FloatPred::One | FloatPred::Ueq))?;
        let mask = self.compare_float_lanes(pred, left, right);
        Some(self.blend_values(&mask, arms, shape))
    }

    pub(super) fn integer_to_float(&mut self, value: Value, lane: u32) -> Reg {
        let (bytes, zeros) = (self.bits(value) / 8, self.zeros());
        let (opcode, source): (_, Rm) =
            (opcode(if lane == 8 { 0xf2 } else { 0xf3 }, 0x0f2a).with_if(bytes == 8, W), self.source(value, bytes));
        self.binary(opcode, CHUNK, zeros, source)
    }

    pub(super) fn float_to_integer(&mut self, value: Value, bits: u32) -> Reg {
        let opcode = opcode(if self.shape(value).lane == 8 { 0xf2 } else { 0xf3 }, 0x0f2c).with_if(bits == 64, W);
        let source = self.float_sources(value)[0];
        self.define(GENERAL, Instruction::new(opcode, CHUNK).source(source))
    }
}
