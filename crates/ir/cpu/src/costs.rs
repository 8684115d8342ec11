//! What an operation costs on each family of processors.
//!
//! Operations fall into classes, and each class has a cost for each family of processors. The figures are rounded from
//! the makers' optimization guides: they serve to compare two ways of doing a thing, not to predict a time.

use crate::{Arch, Cpu, Feature};
use lanewright_ir::{BinOp, CastOp, Context, Intrinsic, Op, Type};

/// Processors whose costs are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Code for it must be good on all the others.
    Unknown,
    Intel,
    /// Zen 1 to 4.
    Zen,
    Zen5,
    Neoverse,
    Apple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// The cycles until the result is ready.
    pub latency: u32,
    /// The time that it takes from other work, counted in simple operations.
    pub slots: u32,
}

impl Cost {
    /// A CPU starts about this many simple vector operations in a cycle.
    pub const SLOTS_PER_CYCLE: u32 = 3;
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Free,
    Simple,
    Memory,
    MaskedLoad,
    MaskedStore,
    Multiply,
    FloatAdd,
    FloatMultiply,
    FusedMultiplyAdd,
    Convert,
    FloatDivide,
    IntDivide,
    Gather,
    Call,
}

const FAMILIES: [Family; 6] =
    [Family::Unknown, Family::Intel, Family::Zen, Family::Zen5, Family::Neoverse, Family::Apple];

/// The latency and the slots of an operation on one register, in the order of `FAMILIES`.
#[rustfmt::skip]
const COSTS: &[(Class, [(u32, u32); FAMILIES.len()])] = &[
    (Class::Free,             [(0, 0),   (0, 0),   (0, 0),   (0, 0),   (0, 0),   (0, 0)]),
    (Class::Simple,           [(2, 1),   (1, 1),   (1, 1),   (2, 1),   (2, 1),   (2, 1)]),
    (Class::Memory,           [(1, 1),   (1, 1),   (1, 1),   (1, 1),   (1, 1),   (1, 1)]),
    (Class::MaskedLoad,       [(2, 2),   (2, 2),   (2, 2),   (2, 1),   (8, 8),   (8, 8)]),
    (Class::MaskedStore,      [(2, 3),   (2, 3),   (2, 18),  (2, 18),  (8, 8),   (8, 8)]),
    (Class::Multiply,         [(3, 1),   (10, 2),  (3, 1),   (3, 1),   (4, 2),   (3, 1)]),
    (Class::FloatAdd,         [(3, 1),   (4, 1),   (3, 1),   (2, 1),   (2, 1),   (3, 1)]),
    (Class::FloatMultiply,    [(3, 1),   (4, 1),   (3, 1),   (3, 1),   (3, 1),   (4, 1)]),
    (Class::FusedMultiplyAdd, [(4, 1),   (4, 1),   (4, 1),   (4, 1),   (4, 1),   (4, 1)]),
    (Class::Convert,          [(3, 1),   (4, 1),   (3, 1),   (3, 1),   (4, 2),   (3, 1)]),
    (Class::FloatDivide,      [(12, 8),  (11, 15), (11, 10), (10, 8),  (10, 15), (8, 3)]),
    (Class::IntDivide,        [(24, 20), (28, 40), (24, 30), (22, 20), (24, 40), (18, 12)]),
    (Class::Gather,           [(26, 40), (22, 30), (30, 48), (26, 40), (16, 20), (16, 16)]),
    (Class::Call,             [(0, 100), (0, 100), (0, 100), (0, 100), (0, 100), (0, 100)]),
];

fn class(op: Op) -> Class {
    use Intrinsic::*;
    match op {
        Op::Phi | Op::Freeze | Op::Gep(_) | Op::Br | Op::CondBr => Class::Free,
        Op::Cast(CastOp::BitCast | CastOp::SExt) => Class::Free,
        Op::Load(_) | Op::Store(_) => Class::Memory,
        Op::Intrinsic(MaskedLoad, _) => Class::MaskedLoad,
        Op::Intrinsic(MaskedStore, _) => Class::MaskedStore,
        Op::Binary(BinOp::Mul) => Class::Multiply,
        Op::Binary(BinOp::FAdd | BinOp::FSub) | Op::FCmp(_) => Class::FloatAdd,
        Op::Binary(BinOp::FMul) => Class::FloatMultiply,
        Op::Intrinsic(Fma | FMulAdd | RcpEstimate | RsqrtEstimate, _) => Class::FusedMultiplyAdd,
        Op::Cast(_) => Class::Convert,
        Op::Binary(BinOp::FDiv) | Op::Intrinsic(Sqrt, _) => Class::FloatDivide,
        Op::Binary(op) if op.is_division() => Class::IntDivide,
        Op::Intrinsic(Gather | Scatter, _) => Class::Gather,
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) | Op::Binary(BinOp::FRem) => Class::Call,
        _ => Class::Simple,
    }
}

impl Cpu {
    /// Of an operation on as much as one register holds.
    pub fn unit_cost(&self, op: Op) -> Cost {
        let (class, column) = (class(op), FAMILIES.iter().position(|&family| family == self.family));
        let row = COSTS.iter().find(|row| row.0 == class).expect("each class has a row");
        let (latency, slots) = row.1[column.expect("each family has a column")];
        Cost { latency, slots }
    }

    /// Of an operation that gives a `ty`.
    pub fn cost(&self, cx: &Context, op: Op, ty: Type) -> Cost {
        let unit = self.unit_cost(op);
        Cost { slots: unit.slots * self.vector_registers_for(cx, ty).max(1), ..unit }
    }

    pub fn has_fused_multiply_add(&self) -> bool {
        self.has(Feature::Fma) || matches!(self.triple.arch, Arch::Aarch64 | Arch::Ppc64le | Arch::Riscv64)
    }

    /// For elements of this many bytes, as are the next two.
    pub fn has_masked_access(&self, bytes: u64) -> bool {
        self.has(if bytes >= 4 { Feature::Avx } else { Feature::Avx512bw })
    }

    pub fn has_gather(&self, bytes: u64) -> bool {
        bytes >= 4 && self.has(Feature::Avx2) && !self.has(Feature::PreferNoGather)
    }

    pub fn has_scatter(&self, bytes: u64) -> bool {
        bytes >= 4 && self.has(Feature::Avx512f) && !self.has(Feature::PreferNoScatter)
    }
}
