//! What it costs to do a scalar operation in several lanes at once, counted in simple instructions.

use crate::{Cpu, Feature};
use lanewright_ir::{BinOp, CastOp, Context, FloatKind, Intrinsic, Op, Type};

/// Moving a value into or out of a lane.
pub const LANE_MOVE: u32 = 1;

/// What is known of an operation's last operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Constant,
    /// The same in all lanes.
    Uniform,
    Varying,
}

/// An operation, with the scalar types that it takes and gives.
#[derive(Clone, Copy)]
pub struct Lanewise {
    pub op: Op,
    pub from: Type,
    pub to: Type,
    pub last: Operand,
}

impl Cpu {
    /// The registers that a vectorizer uses.
    pub fn preferred_register_bits(&self) -> u32 {
        self.register_bits().min(self.preferred_bits)
    }

    /// How many of those hold this many lanes.
    pub fn registers_for_lanes(&self, bits: u32, lanes: u32) -> u32 {
        (bits.max(8) * lanes).div_ceil(self.preferred_register_bits())
    }

    /// Whether this is a rounding to whole numbers, for which a code generator would call the library.
    pub fn rounds_by_call(&self, how: Intrinsic) -> bool {
        use Intrinsic::*;
        matches!(how, Floor | Ceil | Trunc | Round | RoundEven) && self.triple.is_x86() && !self.has(Feature::Sse41)
    }

    /// Of the operation on scalars.
    pub fn scalar_cost(&self, operation: Lanewise) -> u32 {
        use Intrinsic::*;
        match operation.op {
            Op::Phi | Op::Freeze | Op::Br | Op::Gep(_) => 0,
            Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::ZExt | CastOp::SExt) => 0,
            // x86 has no conditional move of floats.
            Op::Select if self.triple.is_x86() && matches!(operation.to, Type::FLOAT | Type::DOUBLE) => 3,
            Op::Binary(op) if op.is_division() && operation.last == Operand::Constant => 5,
            Op::Binary(op) if op.is_division() => 20,
            Op::Binary(BinOp::FDiv) | Op::Intrinsic(Sqrt, _) => 12,
            Op::Intrinsic(Ctpop, _) if self.triple.is_x86() && !self.has(Feature::Popcnt) => 12,
            Op::Intrinsic(how, _) if self.rounds_by_call(how) => 12,
            Op::Intrinsic(Round, _) => 4,
            Op::Intrinsic(BitReverse, _) if self.triple.is_x86() => 14,
            Op::Intrinsic(FPToSISat | FPToUISat | MinNum | MaxNum, _) => 4,
            Op::Intrinsic(SAddSat | UAddSat | SSubSat | USubSat | CopySign, _) => 3,
            Op::Intrinsic(Abs | SMin | SMax | UMin | UMax | FMulAdd | Ctlz | Cttz, _) => 2,
            Op::Cast(CastOp::SIToFP | CastOp::UIToFP | CastOp::FPToSI | CastOp::FPToUI) => 2,
            _ => 1,
        }
    }

    /// Nothing if there is no vector form, not even lane by lane.
    pub fn lanewise_cost(&self, cx: &Context, operation: Lanewise, lanes: u32) -> Option<u32> {
        let bits = |ty: Type| match cx.float_kind(ty) {
            Some(FloatKind::Float | FloatKind::Double) | None => Some(cx.size_in_bits(ty) as u32),
            Some(_) => None,
        };
        let (from, to) = (bits(operation.from)?, bits(operation.to)?);
        if !self.has_vectors() || from.max(to) > 64 {
            return None;
        }
        // A mask is about as wide as a word.
        let registers = self.registers_for_lanes(if from.max(to) == 1 { 32 } else { from.max(to) }, lanes);
        match self.cost_of_register(operation, from, to)? {
            Form::Whole(cost) => Some(cost * registers),
            Form::ByLane => Some(lanes * (self.scalar_cost(operation) + 3 * LANE_MOVE)),
        }
    }

    fn cost_of_register(&self, Lanewise { op, last, .. }: Lanewise, from: u32, to: u32) -> Option<Form> {
        use {BinOp::*, Feature::*, Form::*, Intrinsic::*};
        let has = |feature: Feature| !self.triple.is_x86() || self.has(feature);
        let either = |feature: Feature, with: u32, without: u32| Whole(if has(feature) { with } else { without });
        let (bits, is_constant) = (from.max(to), last == Operand::Constant);
        Some(match (op, bits) {
            (Op::Freeze | Op::Cast(CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr), _) if from == to => Whole(0),
            (Op::Binary(Mul), 64) => Whole(if self.has(Avx512dq) { 2 } else { 7 }),
            (Op::Binary(Mul), 32) => either(Sse41, 2, 5),
            (Op::Binary(Mul), 8) => Whole(6),
            (Op::Binary(AShr), 64) => either(Avx512f, 1, 4),
            (Op::Binary(Shl | LShr | AShr), 8) if last != Operand::Varying => Whole(3),
            (Op::Binary(Shl | LShr | AShr), _) if last != Operand::Varying => Whole(1),
            (Op::Binary(Shl | LShr | AShr), 32) => either(Avx2, 1, 12),
            (Op::Binary(Shl | LShr), 64) => either(Avx2, 1, 4),
            (Op::Binary(Shl | LShr | AShr), _) => either(Avx512bw, 2, 12),
            (Op::Binary(SDiv | SRem), 32) if is_constant => either(Sse41, 10, 18),
            (Op::Binary(UDiv | URem), 8 | 32) | (Op::Binary(SDiv | SRem), 8) if is_constant => Whole(10),
            (Op::Binary(UDiv | URem | SDiv | SRem), 16) if is_constant => Whole(5),
            (Op::Binary(UDiv | URem | SDiv | SRem), _) => ByLane,
            (Op::Binary(FDiv) | Op::Intrinsic(Sqrt, _), _) => Whole(14),
            (Op::Binary(FRem), _) => return None,
            (Op::ICmp(pred), 64) => {
                either(Sse42, 1 + u32::from(!pred.is_signed()), 3 + 4 * u32::from(!pred.is_equality()))
            }
            (Op::ICmp(pred), _) => Whole(1 + u32::from(!pred.is_signed() && !pred.is_equality())),
            (Op::Select, _) => either(Sse41, 1, 3),
            (Op::Binary(_) | Op::FCmp(_) | Op::FNeg | Op::Gep(_), _) => Whole(1),
            (Op::Cast(CastOp::SExt), _) => either(Sse41, 1, 2),
            (Op::Cast(CastOp::ZExt | CastOp::FPExt), _) => Whole(1),
            (Op::Cast(CastOp::Trunc | CastOp::FPTrunc), _) => Whole(2),
            (Op::Cast(CastOp::SIToFP | CastOp::UIToFP), _) if from == 64 && !has(Avx512dq) => ByLane,
            (Op::Cast(CastOp::FPToSI | CastOp::FPToUI), _) if to == 64 && !has(Avx512dq) => ByLane,
            (Op::Cast(CastOp::UIToFP), _) if from == 32 => either(Avx512f, 1, 5),
            (Op::Cast(CastOp::FPToUI), _) if to == 32 => either(Avx512f, 1, 6),
            (Op::Cast(CastOp::SIToFP | CastOp::UIToFP | CastOp::FPToSI | CastOp::FPToUI), _) => {
                Whole(1 + u32::from(from.min(to) < 32))
            }
            (Op::Intrinsic(SMin | SMax | UMin | UMax | Abs, _), 64) => either(Sse42, 3, 10),
            (Op::Intrinsic(SMin | SMax | UMin | UMax | Abs, _), 32) => either(Sse41, 1, 4),
            (Op::Intrinsic(SMin | SMax | UMin | UMax | Abs, _), _) => either(Sse41, 1, 2),
            (Op::Intrinsic(UAddSat | USubSat | SAddSat | SSubSat, _), 8 | 16) | (Op::Intrinsic(Fabs, _), _) => Whole(1),
            (Op::Intrinsic(UAddSat | USubSat | SAddSat | SSubSat, _), 32) => either(Sse41, 4, 7),
            (Op::Intrinsic(UAddSat | USubSat | SAddSat | SSubSat, _), _) => either(Sse42, 6, 12),
            (Op::Intrinsic(FMulAdd, _), _) => Whole(2),
            (Op::Intrinsic(Intrinsic::Fma, _), _) if self.has_fused_multiply_add() => Whole(1),
            (Op::Intrinsic(Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven, _), _) if has(Sse41) => Whole(1),
            (Op::Intrinsic(Round, _), _) if has(Sse41) => Whole(4),
            (Op::Intrinsic(CopySign, _), _) => Whole(3),
            (Op::Intrinsic(MinNum | MaxNum, _), _) => either(Sse41, 3, 5),
            (Op::Intrinsic(Fshl | Fshr, _), 16..) if is_constant => either(Avx512f, 1, 3),
            (Op::Intrinsic(Bswap, _), _) => either(Ssse3, 1, 7),
            (Op::Intrinsic(Ctpop | BitReverse, _), _) => either(Ssse3, 9, 16),
            (Op::Intrinsic(Ctlz | Cttz | Fshl | Fshr | FPToSISat | FPToUISat, _), _) => ByLane,
            _ => return None,
        })
    }
}

enum Form {
    /// The cost of each register.
    Whole(u32),
    ByLane,
}
