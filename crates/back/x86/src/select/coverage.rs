//! Which instructions selection takes. The legalizer spells out the rest.

use super::address::{is_near, is_scale, steps};
use super::counts::extended_bytes;
use super::rules::{Operation, conversion, integer_rule};
use crate::isa::{CHUNK, Isa, Kind, Shape};
use lanewright_analysis::View;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, ConstantKind, Context, FloatPred, Inst, Intrinsic, Op, RmwOp, Type, Value};

/// A constant that is numbers and the addresses of ordinary symbols.
fn is_plain(f: View, value: Value) -> bool {
    let Some(constant) = value.as_constant() else { return true };
    match f.cx.constant_kind(constant) {
        ConstantKind::Global(id) => f.globals[*id].thread_local.is_none(),
        ConstantKind::BlockAddress(..) | ConstantKind::Wrapper(..) => false,
        ConstantKind::Expression { .. } => {
            let base = f.cx.constant_base(constant).0;
            f.cx.as_global(base).is_some() && is_plain(f, base.into())
        }
        _ => f.cx.constant_operands(constant).iter().all(|&member| is_plain(f, member.into())),
    }
}

impl Isa {
    fn has_masked_access(&self, id: Intrinsic, shape: Shape) -> bool {
        let fills_lanes = shape.lanes.is_power_of_two();
        match id {
            Intrinsic::MaskedLoad | Intrinsic::MaskedStore => {
                shape.is_full() && (self.has_masks() || (self.has(Feature::Avx) && shape.lane >= 4))
            }
            Intrinsic::Gather => shape.lane >= 4 && fills_lanes && shape.lanes >= 4 && self.has(Feature::Avx2),
            _ => shape.lane >= 4 && fills_lanes && shape.lanes >= 4 && self.has_masks(),
        }
    }

    /// Whether the addresses are a base and a vector of indices, and only gathers and scatters use them.
    fn has_vector_address(&self, f: View, gep: Inst) -> bool {
        let (own, is_vector) = (steps(f, gep), |value: Value| f.cx.is_vector(f.type_of(value)));
        let is_index = |index: Value| is_vector(index) && matches!(f.cx.int_bits(f.type_of(index)), Some(32 | 64));
        let is_address = |at: lanewright_ir::Use| match (f.op(at.user).intrinsic(), at.index) {
            (Some(Intrinsic::Gather), 0) | (Some(Intrinsic::Scatter), 1) => {
                lanewright_legalize::Target::has(self, f, at.user)
            }
            _ => false,
        };
        matches!(own.terms[..], [(index, stride)] if is_index(index) && is_scale(stride))
            && is_near(own.offset)
            && !is_vector(f.operand(gep, 0))
            && f.uses(gep).all(is_address)
    }

    fn has_cast(&self, cx: &Context, cast: CastOp, types: [Type; 2], kinds: [Kind; 2]) -> bool {
        use CastOp::*;
        match (cast, kinds) {
            (AddrSpaceCast, _) => false,
            (BitCast, [Kind::Mask(lanes), Kind::Integer(_)] | [Kind::Integer(_), Kind::Mask(lanes)]) => lanes <= 64,
            (SExt, [Kind::Mask(_), _]) => true,
            (_, [Kind::Mask(_), _] | [_, Kind::Mask(_)]) => false,
            (BitCast | Trunc | ZExt | SExt | PtrToInt | PtrToAddr | IntToPtr, _) => true,
            (
                SIToFP | FPToSI,
                [Kind::Integer(bits), Kind::Vector(shape)] | [Kind::Vector(shape), Kind::Integer(bits)],
            ) => matches!(bits, 32 | 64) && shape.lane >= 4,
            (_, [Kind::Vector(from), Kind::Vector(to)]) => {
                let has_shifts = cast == FPToSI && from.lane >= 4 && to.lane == 8 && self.has(Feature::Avx2);
                (has_shifts || conversion(self, cast, [from.lane, to.lane]).is_some())
                    && cx.is_vector(types[0]) == cx.is_vector(types[1])
            }
            _ => false,
        }
    }

    fn has_float_operation(&self, op: Op, shape: Shape) -> bool {
        use Intrinsic::*;
        match op {
            Op::FNeg | Op::Intrinsic(Fabs | CopySign, _) => true,
            _ if shape.lane < 4 => false,
            Op::Binary(op) => op != BinOp::FRem || shape.lanes == 1,
            Op::Intrinsic(Sqrt, _) => true,
            Op::Intrinsic(Floor | Ceil | Trunc | RoundEven | Rint | NearbyInt, _) => self.has(Feature::Sse41),
            Op::Intrinsic(RcpEstimate | RsqrtEstimate, _) => shape.lane == 4 || self.has_masks(),
            Op::Intrinsic(Fma, _) => self.has(Feature::Fma) || shape.lanes == 1,
            Op::Intrinsic(FMulAdd, _) => self.has(Feature::Fma),
            _ => false,
        }
    }

    fn has_vector_operation(&self, f: View, op: Op, operands: &[Value], shape: Shape) -> bool {
        let has = |operation| integer_rule(self, operation, shape.lane).is_some();
        match op {
            Op::Binary(BinOp::Mul) => shape.lane > 1,
            Op::Intrinsic(Intrinsic::Ctpop, _) => self.has(Feature::Ssse3),
            Op::Intrinsic(Intrinsic::Cttz, _) => has(Operation::Intrinsic(Intrinsic::Ctlz)),
            Op::Intrinsic(id @ (Intrinsic::Fshl | Intrinsic::Fshr), _) => {
                operands[0] == operands[1] && has(Operation::Intrinsic(id))
            }
            Op::Binary(op) if op.is_shift() && f.as_splat(operands[1]).is_some() => has(Operation::UniformShift(op)),
            Op::Binary(BinOp::Shl | BinOp::LShr) if shape.lane == 8 => true,
            _ => Operation::of(op).is_some_and(has),
        }
    }

    fn has_integer_operation(&self, f: View, op: Op, operands: &[Value], bits: u32) -> bool {
        use Intrinsic::*;
        match op {
            Op::Binary(op) if op.is_division() && matches!(bits, 8 | 16 | 32 | 64) => {
                f.cx.as_int(operands[1]).is_none_or(|divisor| divisor == 0)
            }
            Op::Binary(_) if bits <= 64 => true,
            Op::Binary(BinOp::Mul) => bits <= 128,
            Op::Binary(op) => !op.is_division() && (!op.is_shift() || f.cx.as_int(operands[1]).is_some()),
            Op::Intrinsic(Ctpop, _) => bits <= 64 && self.has(Feature::Popcnt),
            Op::Intrinsic(Ctlz | Cttz | Bswap, _) => matches!(bits, 32 | 64),
            Op::Intrinsic(Fshl | Fshr, _) => {
                matches!(bits, 32 | 64) && operands[0] == operands[1] && f.cx.as_int(operands[2]).is_some()
            }
            _ => false,
        }
    }

    fn has_intrinsic(&self, id: Intrinsic, result: Kind, first: Kind) -> Option<bool> {
        use Intrinsic::*;
        Some(match (id, result, first) {
            (MaskedLoad | Gather, Kind::Vector(shape), _) | (MaskedStore | Scatter, _, Kind::Vector(shape)) => {
                self.has_masked_access(id, shape)
            }
            (ReduceOr | ReduceAnd, _, Kind::Mask(lanes)) => lanes <= 64,
            (Permute, Kind::Vector(shape), _) if shape.is_full() => match shape.lane {
                4 => (shape.parts == 1 && self.has(Feature::Sse41)) || (shape.parts == 2 && self.has_masks()),
                8 if shape.parts == 1 => self.has(Feature::Sse41),
                1 if shape.parts == 1 && shape.size == CHUNK => self.has(Feature::Sse41),
                lane => {
                    self.has_masks()
                        && shape.parts <= 2
                        && (shape.size > CHUNK || lane == 2)
                        && (lane > 1 || self.has(Feature::Avx512vbmi))
                }
            },
            (Compress, Kind::Vector(shape), _) if shape.is_full() && shape.parts == 1 => {
                (shape.lane >= 4 && self.has_masks()) || (shape.lane == 4 && self.has(Feature::Ssse3))
            }
            (Memcpy | Memmove | Memset | LifetimeStart | LifetimeEnd | Assume | Prefetch | NoAliasScopeDecl, ..) => {
                true
            }
            (ReadCycleCounter | Trap | StackSave | StackRestore, ..) => true,
            _ if id.is_lanewise() => return None,
            _ => false,
        })
    }
}

impl lanewright_legalize::Target for Isa {
    fn mask_lane(&self, cx: &Context, lanes: u32) -> Type {
        cx.int_type(8 * Isa::mask_lane(self, lanes))
    }

    fn register_bits(&self) -> u64 {
        8 * u64::from(self.width)
    }

    fn has(&self, f: View, inst: Inst) -> bool {
        let (cx, op, ty, operands) = (f.cx, f.op(inst), f.type_of(inst), f.body.operands(inst));
        let is_held = |&value: &Value| self.kind(cx, f.type_of(value)).is_some() && is_plain(f, value);
        let (Some(result), true) =
            (self.kind(cx, ty), op.intrinsic() == Some(Intrinsic::NoAliasScopeDecl) || operands.iter().all(is_held))
        else {
            return false;
        };
        let first_type = operands.first().map_or(Type::VOID, |&first| f.type_of(first));
        let first = self.kind(cx, first_type).unwrap_or(Kind::Aggregate);
        // Lanes that are divided one by one are better converted so.
        let is_divided = |user: Inst| matches!(f.op(user), Op::Binary(op) if op.is_division());
        if op == Op::Cast(CastOp::FPToSI)
            && matches!(result, Kind::Vector(Shape { lane: 8, .. }))
            && !self.has_masks()
            && f.users(inst).any(is_divided)
        {
            return false;
        }
        if op.intrinsic() == Some(Intrinsic::ReduceAdd) {
            return extended_bytes(f, operands[0]).is_some();
        }
        if let Some(has) = op.intrinsic().and_then(|id| self.has_intrinsic(id, result, first)) {
            return has;
        }
        let is_word = |ty: Type| matches!(self.kind(cx, ty), Some(Kind::Integer(8 | 16 | 32 | 64)));
        match (op, result, first) {
            (Op::Ret | Op::Br | Op::CondBr | Op::Unreachable | Op::Phi | Op::Freeze | Op::Call(_), ..) => true,
            (Op::Select, Kind::Vector(_), _) => !lanewright_legalize::follows_vote(f, inst),
            (Op::Select, ..) => true,
            (Op::ExtractValue(_) | Op::InsertValue(_) | Op::Alloca { .. } | Op::Fence(_), ..) => true,
            (Op::Load(_), Kind::Mask(lanes), _) | (Op::Store(_), _, Kind::Mask(lanes)) => lanes <= 64,
            (Op::Load(_) | Op::Store(_), ..) => true,
            (Op::CmpXchg { .. }, ..) => is_word(f.type_of(operands[1])),
            (Op::AtomicRmw(op, _), ..) => is_word(ty) && matches!(op, RmwOp::Add | RmwOp::Sub | RmwOp::Xchg),
            (Op::Gep(_), Kind::Integer(_), _) => true,
            (Op::Gep(_), ..) => self.has_vector_address(f, inst),
            (Op::Cast(cast), ..) => self.has_cast(cx, cast, [first_type, ty], [first, result]),
            (Op::ICmp(pred), _, Kind::Integer(bits)) => bits <= 64 || pred.is_equality(),
            (Op::ICmp(_) | Op::ExtractElement | Op::Shuffle(_), _, Kind::Vector(_)) => true,
            (Op::InsertElement, Kind::Vector(shape), _) => {
                cx.as_int(operands[2]).is_some_and(|lane| lane < shape.lanes.into())
            }
            (Op::FCmp(FloatPred::True | FloatPred::False), ..) => false,
            (Op::FCmp(FloatPred::One | FloatPred::Ueq), Kind::Mask(_), _) if !self.has(Feature::Avx) => false,
            (Op::FCmp(_), _, Kind::Vector(shape)) => shape.lane >= 4,
            (Op::Binary(BinOp::FDiv), ..) if lanewright_legalize::estimable_root(f, inst).is_some() => false,
            (Op::Binary(op), Kind::Mask(_), _) => op.is_bitwise(),
            (_, Kind::Vector(shape), _) if cx.float_kind(ty).is_some() => self.has_float_operation(op, shape),
            (_, Kind::Vector(shape), _) => self.has_vector_operation(f, op, operands, shape),
            (_, Kind::Integer(bits), _) => self.has_integer_operation(f, op, operands, bits),
            _ => false,
        }
    }
}
