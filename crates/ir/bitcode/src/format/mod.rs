//! The format's numbers, as tables that the reader and the writer share.

pub mod code;
pub mod debug_info;
pub mod dwarf;

use crate::{Fallible, unsupported};
use lanewright_ir::{
    AttrKind, BinOp, CastOp, ComdatKind, DebugRecordKind, DllStorage, Flags, FloatKind, Linkage, Op, RmwOp, Tail,
    ThreadLocal, UnnamedAddress, Visibility,
};
use std::fmt::Debug;

pub const MAGIC: &[u8] = b"BC\xc0\xde";
/// Apple's systems put a header of five words first: this, a version, the offset, the size and the CPU.
pub const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

/// What the rows are called in a message, and each value with its number.
pub struct Table<T: 'static>(pub &'static str, pub &'static [(u64, T)]);

impl<T: Copy + PartialEq + Debug> Table<T> {
    pub fn decode(&self, number: u64) -> Fallible<T> {
        let row = self.1.iter().find(|row| row.0 == number);
        row.map(|row| row.1).ok_or_else(|| unsupported(format!("{} {number}", self.0)))
    }

    pub fn encode<Key: Debug>(&self, value: Key) -> Fallible<u64>
    where
        T: PartialEq<Key>,
    {
        let row = self.1.iter().find(|row| row.1 == value);
        row.map(|row| row.0).ok_or_else(|| unsupported(format!("{} {value:?}", self.0)))
    }
}

#[rustfmt::skip]
pub const LINKAGES: Table<Linkage> = {
    use Linkage::*;
    Table("linkage", &[
        (0, External), (2, Appending), (3, Internal), (7, ExternWeak), (8, Common), (9, Private),
        (12, AvailableExternally), (16, Weak), (17, WeakOdr), (18, LinkOnce), (19, LinkOnceOdr),
    ])
};

pub const VISIBILITIES: Table<Visibility> =
    Table("visibility", &[(0, Visibility::Default), (1, Visibility::Hidden), (2, Visibility::Protected)]);

pub const DLL_STORAGES: Table<DllStorage> =
    Table("DLL storage", &[(0, DllStorage::Default), (1, DllStorage::Import), (2, DllStorage::Export)]);

pub const UNNAMED_ADDRESSES: Table<UnnamedAddress> =
    Table("unnamed_addr", &[(0, UnnamedAddress::No), (1, UnnamedAddress::Global), (2, UnnamedAddress::Local)]);

pub const THREAD_LOCALS: Table<Option<ThreadLocal>> = {
    use ThreadLocal::*;
    let rows = &[(0, None), (1, Some(General)), (2, Some(LocalDynamic)), (3, Some(InitialExec)), (4, Some(LocalExec))];
    Table("model of thread-local storage", rows)
};

pub const COMDAT_KINDS: Table<ComdatKind> = {
    use ComdatKind::*;
    Table("kind of comdat", &[(1, Any), (2, ExactMatch), (3, Largest), (4, NoDeduplicate), (5, SameSize)])
};

pub const CODE_MODELS: Table<&str> =
    Table("code model", &[(0, ""), (1, "tiny"), (2, "small"), (3, "kernel"), (4, "medium"), (5, "large")]);

/// By bit.
pub const SANITIZER_KEYWORDS: Table<&str> = Table(
    "sanitizer keyword",
    &[
        (1, "no_sanitize_address"),
        (2, "no_sanitize_hwaddress"),
        (4, "sanitize_memtag"),
        (8, "sanitize_address_dyninit"),
    ],
);

/// By the code of the type's record.
pub const FLOAT_TYPES: Table<FloatKind> = {
    use FloatKind::*;
    Table("type", &[(3, Float), (4, Double), (10, Half), (13, X86Fp80), (14, Fp128), (15, PpcFp128), (23, BFloat)])
};

#[rustfmt::skip]
pub const CASTS: Table<CastOp> = {
    use CastOp::*;
    Table("cast", &[
        (0, Trunc), (1, ZExt), (2, SExt), (3, FPToUI), (4, FPToSI), (5, UIToFP), (6, SIToFP), (7, FPTrunc), (8, FPExt),
        (9, PtrToInt), (10, IntToPtr), (11, BitCast), (12, AddrSpaceCast), (13, PtrToAddr),
    ])
};

#[rustfmt::skip]
pub const INTEGER_OPERATIONS: Table<BinOp> = {
    use BinOp::*;
    Table("integer operation", &[
        (0, Add), (1, Sub), (2, Mul), (3, UDiv), (4, SDiv), (5, URem), (6, SRem), (7, Shl), (8, LShr), (9, AShr),
        (10, And), (11, Or), (12, Xor),
    ])
};

pub const FLOAT_OPERATIONS: Table<BinOp> = {
    use BinOp::*;
    Table("float operation", &[(0, FAdd), (1, FSub), (2, FMul), (4, FDiv), (6, FRem)])
};

#[rustfmt::skip]
pub const ATOMIC_OPERATIONS: Table<RmwOp> = {
    use RmwOp::*;
    Table("atomic operation", &[
        (0, Xchg), (1, Add), (2, Sub), (3, And), (4, Nand), (5, Or), (6, Xor), (7, Max), (8, Min), (9, UMax),
        (10, UMin), (11, FAdd), (12, FSub), (13, FMax), (14, FMin), (15, UIncWrap), (16, UDecWrap), (17, USubCond),
        (18, USubSat), (19, FMaximum), (20, FMinimum),
    ])
};

/// The number of `icmp eq`. The other predicates follow in our order, and those of `fcmp` start at 0.
pub const FIRST_INTEGER_PREDICATE: u64 = 32;

/// The bits of a call's word of markers. The convention is above the lowest.
pub mod call {
    pub const TAIL: u64 = 1 | 1 << 14 | 1 << 16;
    pub const EXPLICIT_TYPE: u64 = 1 << 15;
    pub const HAS_FLAGS: u64 = 1 << 17;
    pub const MAX_CONVENTION: u64 = 1023;
    /// An `invoke` has only this, over its convention.
    pub const INVOKE_EXPLICIT_TYPE: u64 = 1 << 13;
}

pub const TAILS: Table<Tail> =
    Table("tail marker", &[(0, Tail::None), (1, Tail::Tail), (1 | 1 << 14, Tail::MustTail), (1 << 16, Tail::NoTail)]);

/// The bits of an `alloca`'s word. The alignment is split around them: five bits below, and three above.
pub mod alloca {
    pub const INALLOCA: u64 = 1 << 5;
    pub const EXPLICIT_TYPE: u64 = 1 << 6;
    pub const SWIFTERROR: u64 = 1 << 7;
}

/// By the code of the record.
pub const DEBUG_RECORDS: Table<DebugRecordKind> = {
    use DebugRecordKind::*;
    Table("debug record", &[(61, Value), (62, Declare), (63, Assign), (65, Label), (66, DeclareValue)])
};

/// The flag that each bit stands for, the lowest first.
pub fn flag_bits(op: Op) -> &'static [Flags] {
    use BinOp::*;
    #[rustfmt::skip]
    const FAST_MATH: &[Flags] =
        &[Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];
    match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => &[Flags::NUW, Flags::NSW],
        Op::Binary(UDiv | SDiv | LShr | AShr) => &[Flags::EXACT],
        Op::Binary(Or) => &[Flags::DISJOINT],
        Op::Cast(CastOp::ZExt | CastOp::UIToFP) => &[Flags::NNEG],
        Op::ICmp(_) => &[Flags::SAMESIGN],
        Op::Gep(_) => &[Flags::INBOUNDS, Flags::NUSW, Flags::NUW],
        _ => FAST_MATH,
    }
}

#[rustfmt::skip]
pub const ATTRIBUTES: Table<AttrKind> = {
    use AttrKind::*;
    Table("attribute", &[
        (1, Align), (2, AlwaysInline), (3, ByVal), (4, InlineHint), (5, InReg), (6, MinSize), (7, Naked), (8, Nest),
        (9, NoAlias), (10, NoBuiltin), (12, NoDuplicate), (13, NoImplicitFloat), (14, NoInline), (15, NonLazyBind),
        (16, NoRedZone), (17, NoReturn), (18, NoUnwind), (19, OptSize), (20, ReadNone), (21, ReadOnly), (22, Returned),
        (23, ReturnsTwice), (24, SignExt), (25, AlignStack), (26, Ssp), (27, SspReq), (28, SspStrong), (29, StructRet),
        (30, SanitizeAddress), (31, SanitizeThread), (32, SanitizeMemory), (33, UwTable), (34, ZeroExt), (35, Builtin),
        (36, Cold), (37, OptNone), (38, InAlloca), (39, NonNull), (40, JumpTable), (41, Dereferenceable),
        (42, DereferenceableOrNull), (43, Convergent), (44, SafeStack), (46, SwiftSelf), (47, SwiftError),
        (48, NoRecurse), (51, AllocSize), (52, WriteOnly), (53, Speculatable), (54, StrictFp), (55, SanitizeHwAddress),
        (56, NoCfCheck), (57, OptForFuzzing), (58, ShadowCallStack), (59, SpeculativeLoadHardening), (60, ImmArg),
        (61, WillReturn), (62, NoFree), (63, NoSync), (64, SanitizeMemTag), (65, Preallocated), (66, NoMerge),
        (67, NullPointerIsValid), (68, NoUndef), (69, ByRef), (70, MustProgress), (71, NoCallback), (72, Hot),
        (73, NoProfile), (74, VScaleRange), (75, SwiftAsync), (76, NoSanitizeCoverage), (77, ElementType),
        (78, DisableSanitizerInstrumentation), (79, NoSanitizeBounds), (80, AllocAlign), (81, AllocPtr),
        (82, AllocKind), (83, PresplitCoroutine), (84, FnRetThunkExtern), (85, SkipProfile), (86, Memory),
        (87, NoFpClass), (88, OptDebug), (89, Writable), (90, CoroOnlyDestroyWhenComplete), (91, DeadOnUnwind),
        (92, Range), (93, SanitizeNumericalStability), (94, Initializes), (95, HybridPatchable),
        (96, SanitizeRealtime), (97, SanitizeRealtimeBlocking), (98, CoroElideSafe), (99, NoExt),
        (100, NoDivergenceSource), (101, SanitizeType), (102, Captures), (103, DeadOnReturn),
        (104, SanitizeAllocToken), (105, NoCreateUndefOrPoison),
    ])
};

pub mod attribute {
    /// What an entry of a group holds after its kind.
    pub const PLAIN: u64 = 0;
    pub const NUMBER: u64 = 1;
    pub const KEY: u64 = 3;
    pub const KEY_AND_VALUE: u64 = 4;
    pub const TYPE: u64 = 6;
    pub const RANGE: u64 = 7;
    pub const RANGES: u64 = 8;

    /// A group's place is this, or 0 for the result, or one more than a parameter's index.
    pub const FUNCTION: u64 = u32::MAX as u64;
    /// The kind that `captures(none)` was before LLVM 21.
    pub const NO_CAPTURE: u64 = 11;
    /// Set in the number of `memory` from LLVM 21 on.
    pub const MEMORY_HAS_ERRNO: u64 = 1 << 56;

    /// The halves of `captures` are in the other order than ours.
    pub fn swap_captures(bits: u64) -> u64 {
        (bits as u8).rotate_left(4).into()
    }
}

/// A signed number has its sign in the lowest bit. "Minus zero" is the least.
#[inline]
pub fn decode_signed(word: u64) -> i64 {
    match word {
        1 => i64::MIN,
        _ if word & 1 == 1 => -((word >> 1) as i64),
        _ => (word >> 1) as i64,
    }
}

#[inline]
pub fn encode_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

#[test]
fn every_attribute_has_a_number() {
    let kinds = AttrKind::ALL.iter().filter(|&&kind| kind != AttrKind::Text);
    kinds.for_each(|&kind| assert_eq!(ATTRIBUTES.decode(ATTRIBUTES.encode(kind).unwrap()), Ok(kind)));
}
