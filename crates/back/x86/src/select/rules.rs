//! The vector operations and conversions that are one instruction for each register.

use crate::isa::Isa;
use crate::opcodes::*;
use Feature::*;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, Intrinsic, Op};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Binary(BinOp),
    Intrinsic(Intrinsic),
    /// A shift of every lane by one count.
    UniformShift(BinOp),
    Equal,
    Greater,
}

impl Operation {
    pub fn of(op: Op) -> Option<Operation> {
        match op {
            Op::Binary(op) => Some(Operation::Binary(op)),
            _ => op.intrinsic().map(Operation::Intrinsic),
        }
    }
}

type Cell = Option<(Feature, Opcode)>;

const fn on(feature: Feature, code: u32) -> Cell {
    Some((feature, packed(code)))
}

/// For lanes of 64 bits.
const fn long(feature: Feature, code: u32) -> Cell {
    Some((feature, packed(code).with(EW)))
}

const fn evex(feature: Feature, code: u32, traits: u16) -> Cell {
    Some((feature, packed(code).with(EVEX | traits)))
}

/// For lanes of 1, 2, 4 and 8 bytes.
const INTEGER_RULES: &[(Operation, [Cell; 4])] = {
    use {
        BinOp::*,
        Intrinsic::*,
        Operation::{Binary as B, Intrinsic as I, UniformShift},
    };
    &[
        (B(Add), [on(Sse2, 0x0ffc), on(Sse2, 0x0ffd), on(Sse2, 0x0ffe), long(Sse2, 0x0fd4)]),
        (B(Sub), [on(Sse2, 0x0ff8), on(Sse2, 0x0ff9), on(Sse2, 0x0ffa), long(Sse2, 0x0ffb)]),
        (B(And), [Some((Sse2, PAND)); 4]),
        (B(Or), [Some((Sse2, POR)); 4]),
        (B(Xor), [Some((Sse2, PXOR)); 4]),
        (B(Mul), [None, on(Sse2, 0x0fd5), on(Sse41, 0x0f3840), evex(Avx512dq, 0x0f3840, W)]),
        (B(Shl), [None, evex(Avx512bw, 0x0f3812, W), on(Avx2, 0x0f3847), Some((Avx2, packed(0x0f3847).with(W)))]),
        (B(LShr), [None, evex(Avx512bw, 0x0f3810, W), on(Avx2, 0x0f3845), Some((Avx2, packed(0x0f3845).with(W)))]),
        (B(AShr), [None, evex(Avx512bw, 0x0f3811, W), on(Avx2, 0x0f3846), evex(Avx512f, 0x0f3846, W)]),
        (UniformShift(Shl), [None, on(Sse2, 0x0ff1), on(Sse2, 0x0ff2), long(Sse2, 0x0ff3)]),
        (UniformShift(LShr), [None, on(Sse2, 0x0fd1), on(Sse2, 0x0fd2), long(Sse2, 0x0fd3)]),
        (UniformShift(AShr), [None, on(Sse2, 0x0fe1), on(Sse2, 0x0fe2), evex(Avx512f, 0x0fe2, W)]),
        (Operation::Equal, [on(Sse2, 0x0f74), on(Sse2, 0x0f75), on(Sse2, 0x0f76), on(Sse41, 0x0f3829)]),
        (Operation::Greater, [on(Sse2, 0x0f64), on(Sse2, 0x0f65), on(Sse2, 0x0f66), on(Sse42, 0x0f3837)]),
        (I(SMin), [on(Sse41, 0x0f3838), on(Sse2, 0x0fea), on(Sse41, 0x0f3839), evex(Avx512f, 0x0f3839, W)]),
        (I(SMax), [on(Sse41, 0x0f383c), on(Sse2, 0x0fee), on(Sse41, 0x0f383d), evex(Avx512f, 0x0f383d, W)]),
        (I(UMin), [on(Sse2, 0x0fda), on(Sse41, 0x0f383a), on(Sse41, 0x0f383b), evex(Avx512f, 0x0f383b, W)]),
        (I(UMax), [on(Sse2, 0x0fde), on(Sse41, 0x0f383e), on(Sse41, 0x0f383f), evex(Avx512f, 0x0f383f, W)]),
        (I(SAddSat), [on(Sse2, 0x0fec), on(Sse2, 0x0fed), None, None]),
        (I(UAddSat), [on(Sse2, 0x0fdc), on(Sse2, 0x0fdd), None, None]),
        (I(SSubSat), [on(Sse2, 0x0fe8), on(Sse2, 0x0fe9), None, None]),
        (I(USubSat), [on(Sse2, 0x0fd8), on(Sse2, 0x0fd9), None, None]),
        (I(Abs), [on(Ssse3, 0x0f381c), on(Ssse3, 0x0f381d), on(Ssse3, 0x0f381e), evex(Avx512f, 0x0f381f, W)]),
        // Only as rotations.
        (I(Fshl), [None, None, evex(Avx512f, 0x0f3815, 0), evex(Avx512f, 0x0f3815, W)]),
        (I(Fshr), [None, None, evex(Avx512f, 0x0f3814, 0), evex(Avx512f, 0x0f3814, W)]),
        (I(Ctlz), [None, None, evex(Avx512cd, 0x0f3844, 0), evex(Avx512cd, 0x0f3844, W)]),
        (
            I(Ctpop),
            [
                evex(Avx512bitalg, 0x0f3854, 0),
                evex(Avx512bitalg, 0x0f3854, W),
                evex(Avx512vpopcntdq, 0x0f3855, 0),
                evex(Avx512vpopcntdq, 0x0f3855, W),
            ],
        ),
    ]
};

/// The bytes of a lane before and after.
const CONVERSIONS: &[(CastOp, [u32; 2], Feature, Opcode)] = {
    use CastOp::*;
    const fn wide(prefix: u8, code: u32, traits: u16) -> Opcode {
        opcode(prefix, code).with(EVEX | traits)
    }
    &[
        (SIToFP, [4, 4], Sse2, opcode(0, 0x0f5b).with(WHOLE)),
        (SIToFP, [4, 8], Sse2, opcode(0xf3, 0x0fe6)),
        (SIToFP, [8, 4], Avx512dq, wide(0, 0x0f5b, W)),
        (SIToFP, [8, 8], Avx512dq, wide(0xf3, 0x0fe6, W)),
        (UIToFP, [4, 4], Avx512f, wide(0xf2, 0x0f7a, 0)),
        (UIToFP, [4, 8], Avx512f, wide(0xf3, 0x0f7a, 0)),
        (UIToFP, [8, 4], Avx512dq, wide(0xf2, 0x0f7a, W)),
        (UIToFP, [8, 8], Avx512dq, wide(0xf3, 0x0f7a, W)),
        (FPToSI, [4, 4], Sse2, opcode(0xf3, 0x0f5b).with(WHOLE)),
        (FPToSI, [8, 4], Sse2, packed(0x0fe6).with(EW)),
        (FPToSI, [4, 8], Avx512dq, wide(0x66, 0x0f7a, 0)),
        (FPToSI, [8, 8], Avx512dq, wide(0x66, 0x0f7a, W)),
        (FPToUI, [4, 4], Avx512f, wide(0, 0x0f78, 0)),
        (FPToUI, [8, 4], Avx512f, wide(0, 0x0f78, W)),
        (FPToUI, [4, 8], Avx512dq, wide(0x66, 0x0f78, 0)),
        (FPToUI, [8, 8], Avx512dq, wide(0x66, 0x0f78, W)),
        (FPExt, [2, 4], F16c, opcode(0x66, 0x0f3813)),
        (FPExt, [4, 8], Sse2, opcode(0, 0x0f5a)),
        (FPTrunc, [4, 2], F16c, opcode(0x66, 0x0f3a1d).with(STORES)),
        (FPTrunc, [8, 4], Sse2, packed(0x0f5a).with(EW)),
    ]
};

/// The opcodes of `pmovsx`, `pmovzx` and `vpmov` count up through these pairs of widths.
const WIDTH_PAIRS: [[u32; 2]; 6] = [[1, 2], [1, 4], [1, 8], [2, 4], [2, 8], [4, 8]];

pub(super) fn integer_rule(isa: &Isa, operation: Operation, lane: u32) -> Option<Opcode> {
    let (feature, opcode) = INTEGER_RULES.iter().find(|row| row.0 == operation)?.1[lane.ilog2() as usize]?;
    isa.has(feature).then_some(opcode)
}

pub(super) fn conversion(isa: &Isa, cast: CastOp, [from, to]: [u32; 2]) -> Option<Opcode> {
    let (feature, first) = match cast {
        CastOp::SExt => (Sse41, opcode(0x66, 0x0f3820)),
        CastOp::ZExt => (Sse41, opcode(0x66, 0x0f3830)),
        CastOp::Trunc => (Avx512bw, opcode(0xf3, 0x0f3830).with(EVEX | STORES)),
        _ => {
            return CONVERSIONS
                .iter()
                .find(|row| (row.0, row.1) == (cast, [from, to]) && isa.has(row.2))
                .map(|row| row.3);
        }
    };
    let position = WIDTH_PAIRS.iter().position(|&pair| pair == [from.min(to), from.max(to)])?;
    isa.has(feature).then_some(first.plus(position as u8))
}
