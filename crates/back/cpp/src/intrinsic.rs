//! Intrinsics, as calls of helpers.

use crate::Unit;
use crate::constant::Operand;
use crate::names::{bare, call};
use crate::types::container_bits;
use lanewright_ir::{BinOp, Flags, IntPred, Intrinsic, Op, Type, Value};

/// What the front end calls for `fastmath()`.
pub const FLUSH_SUBNORMALS: &str = "lanewright.flush.subnormals";

/// How the operands reach a helper that takes them in order.
#[derive(Clone, Copy)]
enum Domain {
    Float,
    Signed,
    Unsigned,
    /// The helper depends on the integers' width, so they must fill their type.
    Whole,
    Any,
}

const HELPERS: &[(Intrinsic, &str, Domain)] = {
    use {Domain::*, Intrinsic::*};
    &[
        (SMin, "lesser", Signed),
        (SMax, "greater", Signed),
        (UMin, "lesser", Unsigned),
        (UMax, "greater", Unsigned),
        (Ctpop, "count_ones", Unsigned),
        (Bswap, "reverse<8>", Whole),
        (BitReverse, "reverse<1>", Whole),
        (Fshl, "funnel_left", Whole),
        (Fshr, "funnel_right", Whole),
        (SAddSat, "signed_add_saturated", Whole),
        (UAddSat, "unsigned_add_saturated", Whole),
        (SSubSat, "signed_sub_saturated", Whole),
        (USubSat, "unsigned_sub_saturated", Unsigned),
        (Sqrt, "square_root", Float),
        (Fabs, "absolute", Float),
        (Floor, "round_down", Float),
        (Ceil, "round_up", Float),
        (Trunc, "round_to_zero", Float),
        (Round, "round_away", Float),
        (RoundEven, "round_even", Float),
        (Rint, "round_even", Float),
        (NearbyInt, "round_even", Float),
        (CopySign, "copy_sign", Float),
        (MinNum, "lesser_number", Float),
        (MaxNum, "greater_number", Float),
        (Minimum, "lesser_or_nan", Float),
        (Maximum, "greater_or_nan", Float),
        (Fma, "fused_multiply_add", Float),
        (RcpEstimate, "estimate_reciprocal", Float),
        (RsqrtEstimate, "estimate_inverse_root", Float),
        (Permute, "permute", Any),
        (Compress, "compress", Any),
        (ReadCycleCounter, "cycle_count", Any),
        (Trap, "trap", Any),
    ]
};

impl Unit<'_> {
    pub fn intrinsic(&self, intrinsic: Intrinsic, ty: Type, operands: &[Operand]) -> String {
        use Intrinsic::*;
        let cx = self.cx;
        let bits = operands.first().and_then(|first| cx.int_bits(first.ty));
        let is_whole = bits.is_some_and(|bits| bits == container_bits(bits) && bits <= 64);
        let is_word = bits.is_some_and(|bits| (2..=64).contains(&bits));
        let refuse = || {
            let types: Vec<_> = operands.iter().map(|operand| operand.ty).collect();
            self.refuse(format_args!("the intrinsic `{}`", intrinsic.mangled_name(cx, ty, &types)))
        };
        if let Some(&(_, helper, domain)) = HELPERS.iter().find(|row| row.0 == intrinsic) {
            let helper = format!("lw::{helper}");
            return match domain {
                Domain::Float => self.rounded(ty, call(&helper, operands.iter().map(|a| self.computable(a)))),
                Domain::Signed if is_word => self.unsigned(ty, call(&helper, operands.iter().map(|a| self.signed(a)))),
                Domain::Unsigned if is_word => call(&helper, operands),
                Domain::Whole if is_whole => call(&helper, operands),
                Domain::Any => call(&helper, operands),
                _ => refuse(),
            };
        }
        let spare_bits = bits.map_or(0, |bits| container_bits(bits) - bits);
        match (intrinsic, operands) {
            (Expect, [a, _]) => a.text.clone(),
            (IsConstant, _) => "false".into(),
            (Abs, [a, _]) if is_word => call("lw::magnitude", [self.signed(a)]),
            (Ctlz, [a, _]) if is_whole => call("lw::leading_zeros", [a]),
            (Cttz, [a, _]) if is_whole => call("lw::trailing_zeros", [a]),
            (Ctlz, [a, _]) if is_word => {
                self.wrap(ty, format!("({} - {})", call("lw::leading_zeros", [a]), self.number(ty, spare_bits)))
            }
            (Cttz, [a, _]) if is_word => {
                call("lw::lesser", [call("lw::trailing_zeros", [a]), self.number(ty, bits.unwrap_or(0))])
            }
            (SCmp | UCmp, [a, b]) => {
                let [above, below] = [IntPred::Ugt, IntPred::Ult].map(|predicate| {
                    let text =
                        self.compare_integers(if intrinsic == SCmp { predicate.signed() } else { predicate }, a, b);
                    self.resize(&Operand { ty: cx.with_scalar(ty, Type::I1), text, ..*a }, ty, false)
                });
                self.wrap(ty, format!("({above} - {below})"))
            }
            (FMulAdd, [a, b, c]) => {
                self.rounded(ty, format!("({} * {} + {})", self.computable(a), self.computable(b), self.computable(c)))
            }
            (_, [a, b]) if is_whole && intrinsic.overflow_check().is_some() => {
                let (op, flag) = intrinsic.overflow_check().expect("it was just tested");
                let sign = if flag == Flags::NSW { "signed" } else { "unsigned" };
                let overflows = call(&format!("lw::{sign}_{}_overflows", op.keyword()), [a, b]);
                format!("{}{{{}, {overflows}}}", self.type_name(ty), bare(&self.integer_binary(op, a, b)))
            }
            (ReduceOr | ReduceUMax | ReduceSMin, [a]) if ty == Type::I1 => call("lw::any", [a]),
            (ReduceAnd | ReduceMul | ReduceUMin | ReduceSMax, [a]) if ty == Type::I1 => call("lw::all", [a]),
            (ReduceAdd | ReduceXor, [a]) if ty == Type::I1 => format!("({} != 0)", reduce(&a.text, "a ^ b")),
            (ReduceSMin, [a]) => self.unsigned(ty, reduce(&self.signed(a), "lw::lesser(a, b)")),
            (ReduceSMax, [a]) => self.unsigned(ty, reduce(&self.signed(a), "lw::greater(a, b)")),
            (ReduceUMin, [a]) => reduce(&a.text, "lw::lesser(a, b)"),
            (ReduceUMax, [a]) => reduce(&a.text, "lw::greater(a, b)"),
            (ReduceFMin, [a]) => self.rounded(ty, reduce(&self.computable(a), "lw::lesser_number(a, b)")),
            (ReduceFMax, [a]) => self.rounded(ty, reduce(&self.computable(a), "lw::greater_number(a, b)")),
            (ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor, [a]) => {
                let sign = ["+", "*", "&", "|", "^"][intrinsic as usize - ReduceAdd as usize];
                self.wrap(ty, reduce(&a.text, &format!("a {sign} b")))
            }
            (ReduceFAdd | ReduceFMul, [first, lanes]) => {
                let pair = ["a", "b"].map(|name| Operand { value: Value::argument(0), ty, text: name.into() });
                let op = if intrinsic == ReduceFAdd { BinOp::FAdd } else { BinOp::FMul };
                let step = lambda(bare(&self.expression(Op::Binary(op), ty, &pair)));
                call("lw::reduce_in_order", [&first.text, &lanes.text, &step])
            }
            (MaskedLoad, [address, mask, rest]) => {
                self.check_whole_bytes(ty);
                call("lw::masked_load", [address, mask, rest])
            }
            (MaskedStore, [values, address, mask]) => {
                self.check_whole_bytes(values.ty);
                call("lw::masked_store", [address, mask, values])
            }
            (Memcpy | Memmove | Memset, [to, from, length, volatile]) if cx.is_zero(volatile.value) => {
                call(if intrinsic == Memset { "lw::fill_bytes" } else { "lw::copy_bytes" }, [to, from, length])
            }
            (Prefetch, [address, is_write, locality, _]) => {
                call(&format!("lw::prefetch<{is_write}, {locality}>"), [address])
            }
            _ => refuse(),
        }
    }
}

fn lambda(result: &str) -> String {
    format!("[](auto a, auto b) {{ return {result}; }}")
}

fn reduce(vector: &str, step: &str) -> String {
    call("lw::reduce", [vector, &lambda(step)])
}
