//! The signatures of the intrinsics that we model.

use crate::{Checked, Verifier};
use lanewright_ir::{Body, Inst, Intrinsic, Op, Type, TypeKind};

/// The arguments that must be numbers.
fn immediates(intrinsic: Intrinsic) -> &'static [usize] {
    use Intrinsic::*;
    match intrinsic {
        Abs | Ctlz | Cttz | IsFpClass => &[1],
        Memcpy | Memmove | Memset => &[3],
        ObjectSize | Prefetch => &[1, 2, 3],
        _ => &[],
    }
}

impl Verifier<'_> {
    pub(crate) fn intrinsic(&self, intrinsic: Intrinsic, body: &Body, inst: Inst, types: &[Type]) -> Checked {
        let (cx, name, arguments) = (self.cx, intrinsic.base_name(), body.call_arguments(inst));
        require!(types.len() == intrinsic.arity(), "`{name}` takes {} arguments", intrinsic.arity());
        require!(self.fits(intrinsic, body.type_of(inst), types), "`{name}` does not have these types");
        for &index in immediates(intrinsic) {
            require!(cx.as_int(arguments[index]).is_some(), "argument {index} of `{name}` must be a number");
        }
        let is_below = |index: usize, limit: u128| cx.as_int(arguments[index]).is_some_and(|value| value < limit);
        match intrinsic {
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                let is_alloca = matches!(body.definition(arguments[0]), Some((Op::Alloca { .. }, _)));
                require!(is_alloca || cx.is_poison(arguments[0]), "a lifetime marker must name an alloca");
            }
            Intrinsic::Prefetch => {
                require!(is_below(1, 2) && is_below(2, 4) && is_below(3, 2), "an argument is out of range")
            }
            Intrinsic::Assume => require!(
                body.operands(inst).len() == 1 || cx.is_all_ones(arguments[0]),
                "an assumption with bundles must have the condition `true`"
            ),
            Intrinsic::IsFpClass => require!(is_below(1, 1 << 10), "the mask has a bit that is no class"),
            _ => {}
        }
        Ok(())
    }

    fn fits(&self, intrinsic: Intrinsic, result: Type, types: &[Type]) -> bool {
        use Intrinsic::*;
        let cx = self.cx;
        let ints = |ty| cx.int_bits(ty).is_some();
        let floats = |ty| cx.float_kind(ty).is_some();
        let integer = |ty| matches!(cx.type_kind(ty), TypeKind::Int(_));
        let pointer = |ty| cx.is_pointer(ty);
        let mask = |ty| cx.with_scalar(ty, Type::I1);
        let parallel = |a, b| cx.vector_shape(a) == cx.vector_shape(b);
        let reduces = |vector| cx.is_vector(vector) && cx.scalar_type(vector) == result;
        let masks = |values, address, lanes| {
            let is_address = match intrinsic {
                Gather | Scatter => cx.address_space(address).is_some() && parallel(address, values),
                _ => pointer(address),
            };
            cx.is_vector(values) && is_address && lanes == mask(values)
        };
        let uniform = types.iter().all(|&ty| ty == result);
        let void = result == Type::VOID;
        match (intrinsic, types) {
            (Abs | Ctlz | Cttz, &[ty, flag]) => ints(ty) && ty == result && flag == Type::I1,
            (Bswap, _) => uniform && cx.int_bits(result).is_some_and(|bits| bits % 16 == 0),
            (SMin | SMax | UMin | UMax | Ctpop | BitReverse | Fshl | Fshr | Expect, _)
            | (SAddSat | UAddSat | SSubSat | USubSat, _) => uniform && ints(result),
            (SCmp | UCmp, &[a, b]) => a == b && ints(a) && parallel(a, result) && cx.int_bits(result) >= Some(2),
            (SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow, &[a, b]) => {
                a == b && ints(a) && cx.fields(result) == Some(&[a, mask(a)])
            }
            (FPToSISat | FPToUISat, &[ty]) => floats(ty) && ints(result) && parallel(ty, result),
            (IsFpClass, &[ty, classes]) => floats(ty) && classes == Type::I32 && result == mask(ty),
            (ReduceFMin | ReduceFMax, &[vector]) => reduces(vector) && floats(vector),
            (ReduceFAdd | ReduceFMul, &[start, vector]) => reduces(vector) && floats(vector) && start == result,
            (_, &[vector]) if intrinsic.reduction_step().is_some() => reduces(vector) && ints(vector),
            (IsConstant, _) => result == Type::I1,
            (ObjectSize, &[object, Type::I1, Type::I1, Type::I1]) => pointer(object) && integer(result),
            (Permute, &[values, lanes]) => {
                values == result && cx.is_vector(values) && lanes == cx.with_scalar(values, Type::I32)
            }
            (Compress, &[values, lanes]) => values == result && cx.is_vector(values) && lanes == mask(values),
            (MaskedLoad | Gather, &[address, lanes, others]) => others == result && masks(result, address, lanes),
            (MaskedStore | Scatter, &[values, address, lanes]) => void && masks(values, address, lanes),
            (Memset, &[to, Type::I8, length, Type::I1]) => void && pointer(to) && integer(length),
            (Memcpy | Memmove, &[to, from, length, Type::I1]) => {
                void && pointer(to) && pointer(from) && integer(length)
            }
            (LifetimeStart | LifetimeEnd | StackRestore | VaStart | VaEnd | VaCopy, _) => {
                void && types.iter().copied().all(pointer)
            }
            (Prefetch, &[address, Type::I32, Type::I32, Type::I32]) => void && pointer(address),
            (Assume, &[Type::I1]) | (NoAliasScopeDecl, &[Type::METADATA]) | (Trap, _) => void,
            (ReadCycleCounter, _) => result == Type::I64,
            (StackSave, _) => pointer(result),
            // What is left and lane-wise is arithmetic on floats.
            _ => intrinsic.is_lanewise() && uniform && floats(result),
        }
    }
}
