//! The intrinsics that we model, with the signatures of LLVM 22. All others are calls to ordinary declarations.
//!
//! Alignments are `align` attributes on the pointer arguments, and lifetime markers take only the `alloca`.

use crate::{BinOp, Call, Context, Flags, FloatKind, Op, Type, TypeKind};
use std::fmt::Write;

/// What an intrinsic does besides giving a result. All but `Anything` return, and none unwinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing: it may be run early, or not at all.
    Pure,
    ReadsArguments,
    WritesArguments,
    ReadsAndWritesArguments,
    /// It must stay, but touches no memory that the program can see.
    Hidden,
    Anything,
}

/// In a row's list of the types that are part of the name: the result's.
const R: usize = usize::MAX;

macro_rules! intrinsics {
    ($($effect:ident { $($(#[$doc:meta])* $variant:ident $name:literal $arity:literal [$($overload:expr),*];)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $($($(#[$doc])* $variant,)*)* }

        impl Intrinsic {
            pub const ALL: &'static [Intrinsic] = &[$($(Intrinsic::$variant,)*)*];

            /// The name without its type suffixes.
            pub fn base_name(self) -> &'static str {
                match self { $($(Intrinsic::$variant => $name,)*)* }
            }

            pub fn from_base_name(name: &str) -> Option<Intrinsic> {
                match name { $($($name => Some(Intrinsic::$variant),)*)* _ => None }
            }

            #[inline]
            pub fn effect(self) -> Effect {
                match self { $($(Intrinsic::$variant => Effect::$effect,)*)* }
            }

            /// The number of arguments.
            pub fn arity(self) -> usize {
                match self { $($(Intrinsic::$variant => $arity,)*)* }
            }

            fn overloads(self) -> &'static [usize] {
                match self { $($(Intrinsic::$variant => &[$($overload),*],)*)* }
            }
        }
    };
}

intrinsics! {
    Pure {
        Abs "llvm.abs" 2 [R];
        SMin "llvm.smin" 2 [R];
        SMax "llvm.smax" 2 [R];
        UMin "llvm.umin" 2 [R];
        UMax "llvm.umax" 2 [R];
        SCmp "llvm.scmp" 2 [R, 0];
        UCmp "llvm.ucmp" 2 [R, 0];
        Ctpop "llvm.ctpop" 1 [R];
        Ctlz "llvm.ctlz" 2 [R];
        Cttz "llvm.cttz" 2 [R];
        Bswap "llvm.bswap" 1 [R];
        BitReverse "llvm.bitreverse" 1 [R];
        Fshl "llvm.fshl" 3 [R];
        Fshr "llvm.fshr" 3 [R];
        SAddSat "llvm.sadd.sat" 2 [R];
        UAddSat "llvm.uadd.sat" 2 [R];
        SSubSat "llvm.ssub.sat" 2 [R];
        USubSat "llvm.usub.sat" 2 [R];
        SAddOverflow "llvm.sadd.with.overflow" 2 [0];
        UAddOverflow "llvm.uadd.with.overflow" 2 [0];
        SSubOverflow "llvm.ssub.with.overflow" 2 [0];
        USubOverflow "llvm.usub.with.overflow" 2 [0];
        SMulOverflow "llvm.smul.with.overflow" 2 [0];
        UMulOverflow "llvm.umul.with.overflow" 2 [0];
        Sqrt "llvm.sqrt" 1 [R];
        Fabs "llvm.fabs" 1 [R];
        Floor "llvm.floor" 1 [R];
        Ceil "llvm.ceil" 1 [R];
        Trunc "llvm.trunc" 1 [R];
        Round "llvm.round" 1 [R];
        RoundEven "llvm.roundeven" 1 [R];
        Rint "llvm.rint" 1 [R];
        NearbyInt "llvm.nearbyint" 1 [R];
        CopySign "llvm.copysign" 2 [R];
        MinNum "llvm.minnum" 2 [R];
        MaxNum "llvm.maxnum" 2 [R];
        Minimum "llvm.minimum" 2 [R];
        Maximum "llvm.maximum" 2 [R];
        Fma "llvm.fma" 3 [R];
        FMulAdd "llvm.fmuladd" 3 [R];
        FPToSISat "llvm.fptosi.sat" 1 [R, 0];
        FPToUISat "llvm.fptoui.sat" 1 [R, 0];
        IsFpClass "llvm.is.fpclass" 2 [0];
        ReduceAdd "llvm.vector.reduce.add" 1 [0];
        ReduceMul "llvm.vector.reduce.mul" 1 [0];
        ReduceAnd "llvm.vector.reduce.and" 1 [0];
        ReduceOr "llvm.vector.reduce.or" 1 [0];
        ReduceXor "llvm.vector.reduce.xor" 1 [0];
        ReduceSMin "llvm.vector.reduce.smin" 1 [0];
        ReduceSMax "llvm.vector.reduce.smax" 1 [0];
        ReduceUMin "llvm.vector.reduce.umin" 1 [0];
        ReduceUMax "llvm.vector.reduce.umax" 1 [0];
        ReduceFMin "llvm.vector.reduce.fmin" 1 [0];
        ReduceFMax "llvm.vector.reduce.fmax" 1 [0];
        /// The start value, the vector.
        ReduceFAdd "llvm.vector.reduce.fadd" 2 [1];
        ReduceFMul "llvm.vector.reduce.fmul" 2 [1];
        Expect "llvm.expect" 2 [R];
        IsConstant "llvm.is.constant" 1 [0];
        ObjectSize "llvm.objectsize" 4 [R, 0];
        /// Ours: `1/x` to 11 bits or better.
        RcpEstimate "lanewright.rcp.estimate" 1 [R];
        /// Ours: `1/sqrt(x)` to 11 bits or better.
        RsqrtEstimate "lanewright.rsqrt.estimate" 1 [R];
        /// Ours: the values, and a vector of `i32` that says from which lane, modulo their number, each comes.
        Permute "lanewright.permute" 2 [R];
        /// Ours: the values, the mask. The active lanes come first in the result.
        Compress "lanewright.compress" 2 [R];
    }
    ReadsArguments {
        /// The address, the mask, the values for inactive lanes.
        MaskedLoad "llvm.masked.load" 3 [R, 0];
        /// The addresses, the mask, the values for inactive lanes.
        Gather "llvm.masked.gather" 3 [R, 0];
    }
    WritesArguments {
        /// The values, the address, the mask.
        MaskedStore "llvm.masked.store" 3 [0, 1];
        /// The values, the addresses, the mask.
        Scatter "llvm.masked.scatter" 3 [0, 1];
        /// The address, the byte, the length, whether it is volatile.
        Memset "llvm.memset" 4 [0, 2];
        LifetimeStart "llvm.lifetime.start" 1 [0];
        LifetimeEnd "llvm.lifetime.end" 1 [0];
    }
    ReadsAndWritesArguments {
        /// The destination, the source, the length, whether it is volatile.
        Memcpy "llvm.memcpy" 4 [0, 1, 2];
        Memmove "llvm.memmove" 4 [0, 1, 2];
    }
    Hidden {
        Assume "llvm.assume" 1 [];
        /// The address, 1 to write, the locality, 1 for data.
        Prefetch "llvm.prefetch" 4 [0];
        NoAliasScopeDecl "llvm.experimental.noalias.scope.decl" 1 [];
        ReadCycleCounter "llvm.readcyclecounter" 0 [];
    }
    Anything {
        Trap "llvm.trap" 0 [];
        StackSave "llvm.stacksave" 0 [R];
        StackRestore "llvm.stackrestore" 1 [0];
        VaStart "llvm.va_start" 1 [0];
        VaEnd "llvm.va_end" 1 [0];
        VaCopy "llvm.va_copy" 2 [0];
    }
}

impl Intrinsic {
    pub fn is_commutative(self) -> bool {
        use Intrinsic::*;
        matches!(self, SMin | SMax | UMin | UMax | SAddSat | UAddSat | Fma | FMulAdd | Minimum | Maximum)
            || matches!(self, SAddOverflow | UAddOverflow | SMulOverflow | UMulOverflow)
    }

    /// Whether each lane of the result depends only on the same lane of the vector arguments.
    pub fn is_lanewise(self) -> bool {
        use Intrinsic::*;
        matches!(self, Abs | SMin | SMax | UMin | UMax | SCmp | UCmp | Ctpop | Ctlz | Cttz | Bswap | BitReverse)
            || matches!(self, Fshl | Fshr | SAddSat | UAddSat | SSubSat | USubSat)
            || (self.takes_floats() && !matches!(self, ReduceFMin | ReduceFMax | ReduceFAdd | ReduceFMul))
    }

    /// Whether the first argument is always a float, or a vector of them.
    pub fn takes_floats(self) -> bool {
        use Intrinsic::*;
        matches!(self, Sqrt | Floor | Ceil | Trunc | Round | RoundEven | Rint | NearbyInt | RcpEstimate | RsqrtEstimate)
            || matches!(self, MinNum | MaxNum | Minimum | Maximum | Fma | FMulAdd | FPToSISat | FPToUISat)
            || matches!(self, ReduceFMin | ReduceFMax | ReduceFAdd | ReduceFMul)
            || self.only_sees_bits()
    }

    /// Whether it takes floats, and yet does no arithmetic on them.
    pub(crate) fn only_sees_bits(self) -> bool {
        matches!(self, Intrinsic::Fabs | Intrinsic::CopySign | Intrinsic::IsFpClass)
    }

    /// The full name, such as `llvm.masked.load.v8f32.p0`.
    pub fn mangled_name(self, cx: &Context, result: Type, arguments: &[Type]) -> String {
        let mut name = self.base_name().to_owned();
        for &position in self.overloads() {
            name.push('.');
            cx.mangle_type(arguments.get(position).copied().unwrap_or(result), &mut name);
        }
        name
    }
}

impl Context {
    /// Appends a type as it is spelled in the names of intrinsics.
    pub fn mangle_type(&self, ty: Type, out: &mut String) {
        let none: &[Type] = &[];
        let (written, members, end) = match self.type_kind(ty) {
            TypeKind::Int(bits) => (write!(out, "i{bits}"), none, ""),
            TypeKind::Float(FloatKind::BFloat) => (Ok(()), none, "bf16"),
            TypeKind::Float(FloatKind::PpcFp128) => (Ok(()), none, "ppcf128"),
            TypeKind::Float(kind) => (write!(out, "f{}", kind.bits()), none, ""),
            TypeKind::Pointer(space) => (write!(out, "p{space}"), none, ""),
            TypeKind::Vector { element, count, scalable } => {
                (write!(out, "{}v{count}", if *scalable { "nx" } else { "" }), std::slice::from_ref(element), "")
            }
            TypeKind::Array { element, count } => (write!(out, "a{count}"), std::slice::from_ref(element), ""),
            TypeKind::Struct { fields, .. } => (write!(out, "sl_"), &fields[..], "s"),
            TypeKind::Named { name, .. } => (write!(out, "s_{}", self.name_text(*name)), none, "s"),
            TypeKind::Target { name, .. } => (write!(out, "t{}", self.name_text(*name)), none, "t"),
            TypeKind::Metadata => (Ok(()), none, "Metadata"),
            TypeKind::X86Amx => (Ok(()), none, "x86amx"),
            TypeKind::Void | TypeKind::Function { .. } | TypeKind::Label | TypeKind::Token => (Ok(()), none, "isVoid"),
        };
        written.expect("writing to a string cannot fail");
        members.iter().for_each(|&member| self.mangle_type(member, out));
        out.push_str(end);
    }
}

impl Intrinsic {
    /// For a `with.overflow` intrinsic: its operation, and the flag whose breach it reports.
    pub fn overflow_check(self) -> Option<(BinOp, Flags)> {
        match self {
            Intrinsic::SAddOverflow => Some((BinOp::Add, Flags::NSW)),
            Intrinsic::UAddOverflow => Some((BinOp::Add, Flags::NUW)),
            Intrinsic::SSubOverflow => Some((BinOp::Sub, Flags::NSW)),
            Intrinsic::USubOverflow => Some((BinOp::Sub, Flags::NUW)),
            Intrinsic::SMulOverflow => Some((BinOp::Mul, Flags::NSW)),
            Intrinsic::UMulOverflow => Some((BinOp::Mul, Flags::NUW)),
            _ => None,
        }
    }

    /// For a reduction of integers: the operation that joins two lanes.
    pub fn reduction_step(self) -> Option<Op> {
        let bound = |intrinsic| Op::Intrinsic(intrinsic, Call::PLAIN);
        Some(match self {
            Intrinsic::ReduceAdd => Op::Binary(BinOp::Add),
            Intrinsic::ReduceMul => Op::Binary(BinOp::Mul),
            Intrinsic::ReduceAnd => Op::Binary(BinOp::And),
            Intrinsic::ReduceOr => Op::Binary(BinOp::Or),
            Intrinsic::ReduceXor => Op::Binary(BinOp::Xor),
            Intrinsic::ReduceSMin => bound(Intrinsic::SMin),
            Intrinsic::ReduceSMax => bound(Intrinsic::SMax),
            Intrinsic::ReduceUMin => bound(Intrinsic::UMin),
            Intrinsic::ReduceUMax => bound(Intrinsic::UMax),
            _ => return None,
        })
    }
}
