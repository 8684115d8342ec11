//! What an instruction does. An [`Op`] holds all of an instruction that is not an operand, a target or a flag.

use crate::{Align, AttrList, Context, Intrinsic, Name, Type, keywords};

/// Each variant lists its operands, then after a semicolon its target blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The value, if any.
    Ret,
    /// ; the destination.
    Br,
    /// The condition; where to go if it is true, and if it is false.
    CondBr,
    /// The condition, then each case's constant; the default, then each case's block.
    Switch,
    /// The address; the possible destinations.
    IndirectBr,
    /// As for `Call`; the normal and the unwind destination.
    Invoke(Call),
    /// As for `Call`; the default destination, then the indirect ones.
    CallBr(Call),
    /// The exception.
    Resume,
    /// The parent pad; the unwind destination if there is one, then the handlers.
    CatchSwitch {
        has_unwind: bool,
    },
    /// The pad; the destination.
    CatchRet,
    /// The pad; the unwind destination, if any.
    CleanupRet,
    Unreachable,

    FNeg,
    Binary(BinOp),
    Cast(CastOp),
    ICmp(IntPred),
    FCmp(FloatPred),
    /// The condition, the value if true, the value if false.
    Select,
    Freeze,
    /// A value for each edge; the block that each comes from.
    Phi,
    /// The vector, the index.
    ExtractElement,
    /// The vector, the element, the index.
    InsertElement,
    /// Two vectors. [`List::POISON_LANE`] marks a poison lane. For a scalable vector the list has its least length.
    Shuffle(List),
    /// The aggregate.
    ExtractValue(List),
    /// The aggregate, the member.
    InsertValue(List),
    /// The base, then the indices. Holds the type that the first index steps over.
    Gep(Type),

    /// The number of elements.
    Alloca {
        ty: Type,
        align: Align,
        inalloca: bool,
        swifterror: bool,
    },
    /// The address.
    Load(Access),
    /// The value, the address.
    Store(Access),
    Fence(Access),
    /// The address, the expected value, the new value.
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// The address, the value.
    AtomicRmw(RmwOp, Access),
    /// The list.
    VaArg,

    /// The arguments, the operands of the bundles, and last the callee.
    Call(Call),
    /// The arguments, then the operands of the bundles. There is no callee: its name follows from the types.
    Intrinsic(Intrinsic, Call),
    /// The clauses. One of array type is a filter.
    LandingPad {
        cleanup: bool,
    },
    /// The `catchswitch`, then the arguments.
    CatchPad,
    /// The parent pad, then the arguments.
    CleanupPad,
}

impl Op {
    pub fn alloca(ty: Type, align: Align) -> Op {
        Op::Alloca { ty, align, inalloca: false, swifterror: false }
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Ret | Br | CondBr | Switch | IndirectBr | Invoke(_) | CallBr(_) | Resume | Unreachable)
            || matches!(self, CatchSwitch { .. } | CatchRet | CleanupRet)
    }

    /// Whether this must come first after a block's phis, and be reached only by unwinding.
    pub fn is_pad(self) -> bool {
        matches!(self, Op::LandingPad { .. } | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. })
    }

    /// The details of a call of any kind.
    #[inline]
    pub fn call(self) -> Option<Call> {
        match self {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) | Op::Intrinsic(_, call) => Some(call),
            _ => None,
        }
    }

    /// The same kind of call with other details. Any other operation stays as it is.
    pub fn with_call(self, call: Call) -> Op {
        match self {
            Op::Call(_) => Op::Call(call),
            Op::Invoke(_) => Op::Invoke(call),
            Op::CallBr(_) => Op::CallBr(call),
            Op::Intrinsic(intrinsic, _) => Op::Intrinsic(intrinsic, call),
            other => other,
        }
    }

    #[inline]
    pub fn intrinsic(self) -> Option<Intrinsic> {
        if let Op::Intrinsic(intrinsic, _) = self { Some(intrinsic) } else { None }
    }

    /// Whether, on floats, the result may depend on the CPU's rounding and on its treatment of subnormals.
    #[inline]
    pub fn reads_float_mode(self) -> bool {
        match self {
            Op::Binary(op) => op.is_float(),
            Op::FCmp(_) | Op::Cast(CastOp::FPTrunc | CastOp::FPExt) => true,
            Op::Intrinsic(id, _) => id.takes_floats() && !id.only_sees_bits(),
            _ => false,
        }
    }

    /// Whether the first two operands can be swapped.
    pub fn is_commutative(self) -> bool {
        use BinOp::*;
        match self {
            Op::Binary(op) => matches!(op, Add | Mul | And | Or | Xor | FAdd | FMul),
            Op::ICmp(pred) => pred.swapped() == pred,
            Op::FCmp(pred) => pred.swapped() == pred,
            Op::Intrinsic(intrinsic, _) => intrinsic.is_commutative(),
            _ => false,
        }
    }
}

keywords! {
    BinOp {
        Add "add", Sub "sub", Mul "mul", UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem", Shl "shl", LShr "lshr",
        AShr "ashr", And "and", Or "or", Xor "xor", FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem",
    }
}

impl BinOp {
    pub fn is_float(self) -> bool {
        matches!(self, BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::FRem)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinOp::Shl | BinOp::LShr | BinOp::AShr)
    }

    /// `and`, `or` or `xor`.
    pub fn is_bitwise(self) -> bool {
        matches!(self, BinOp::And | BinOp::Or | BinOp::Xor)
    }

    /// Whether this is an integer division or remainder, and so can trap.
    pub fn is_division(self) -> bool {
        matches!(self, BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem)
    }
}

keywords! {
    CastOp {
        Trunc "trunc", ZExt "zext", SExt "sext", FPTrunc "fptrunc", FPExt "fpext", FPToUI "fptoui", FPToSI "fptosi",
        UIToFP "uitofp", SIToFP "sitofp", PtrToInt "ptrtoint", PtrToAddr "ptrtoaddr", IntToPtr "inttoptr",
        BitCast "bitcast", AddrSpaceCast "addrspacecast",
    }
}

impl CastOp {
    /// `trunc`, `zext` or `sext`.
    pub fn resizes_integer(self) -> bool {
        self == CastOp::Trunc || self.extends_integer()
    }

    /// `zext` or `sext`.
    pub fn extends_integer(self) -> bool {
        matches!(self, CastOp::ZExt | CastOp::SExt)
    }
}

keywords! {
    IntPred { Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge", Slt "slt", Sle "sle" }
}

impl IntPred {
    /// The predicate that holds with the operands exchanged.
    pub fn swapped(self) -> IntPred {
        use IntPred::*;
        match self {
            Eq | Ne => self,
            Ugt => Ult,
            Uge => Ule,
            Ult => Ugt,
            Ule => Uge,
            Sgt => Slt,
            Sge => Sle,
            Slt => Sgt,
            Sle => Sge,
        }
    }

    /// The predicate that holds when this one does not.
    pub fn inverse(self) -> IntPred {
        use IntPred::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Ugt => Ule,
            Uge => Ult,
            Ult => Uge,
            Ule => Ugt,
            Sgt => Sle,
            Sge => Slt,
            Slt => Sge,
            Sle => Sgt,
        }
    }

    pub fn unsigned(self) -> IntPred {
        use IntPred::*;
        match self {
            Sgt => Ugt,
            Sge => Uge,
            Slt => Ult,
            Sle => Ule,
            _ => self,
        }
    }

    pub fn signed(self) -> IntPred {
        use IntPred::*;
        match self {
            Ugt => Sgt,
            Uge => Sge,
            Ult => Slt,
            Ule => Sle,
            _ => self,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, IntPred::Sgt | IntPred::Sge | IntPred::Slt | IntPred::Sle)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, IntPred::Eq | IntPred::Ne)
    }

    /// The outcomes for which it holds, in the bits of a [`FloatPred`]: 1 equal, 2 greater, 4 less.
    pub fn outcomes(self) -> u8 {
        use IntPred::*;
        match self {
            Eq => 1,
            Ugt | Sgt => 2,
            Uge | Sge => 2 | 1,
            Ult | Slt => 4,
            Ule | Sle => 4 | 1,
            Ne => 4 | 2,
        }
    }

    pub fn holds(self, left: u128, right: u128, bits: u32) -> bool {
        let flip = if self.is_signed() { crate::int::sign_bit(bits) } else { 0 };
        self.outcomes() & outcome_bit(Some((left ^ flip).cmp(&(right ^ flip)))) != 0
    }
}

fn outcome_bit(order: Option<std::cmp::Ordering>) -> u8 {
    order.map_or(8, |order| [4, 1, 2][(order as i8 + 1) as usize])
}

keywords! {
    /// As a number, the outcomes for which it holds: 1 equal, 2 greater, 4 less, 8 unordered.
    FloatPred {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord", Uno "uno",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", True "true",
    }
}

impl FloatPred {
    pub fn swapped(self) -> FloatPred {
        let bits = self as usize;
        FloatPred::ALL[bits & 9 | (bits & 2) << 1 | (bits & 4) >> 1]
    }

    pub fn inverse(self) -> FloatPred {
        FloatPred::ALL[self as usize ^ 15]
    }

    pub fn holds(self, order: Option<std::cmp::Ordering>) -> bool {
        self as u8 & outcome_bit(order) != 0
    }
}

keywords! {
    RmwOp {
        Xchg "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", FMaximum "fmaximum",
        FMinimum "fminimum", UIncWrap "uinc_wrap", UDecWrap "udec_wrap", USubCond "usub_cond", USubSat "usub_sat",
    }
}

keywords! {
    Ordering {
        NotAtomic "", Unordered "unordered", Monotonic "monotonic", Acquire "acquire", Release "release",
        AcqRel "acq_rel", SeqCst "seq_cst",
    }
}

impl Ordering {
    /// `monotonic` or stronger: the access has a place in an order that all threads agree on.
    #[inline]
    pub fn is_ordered(self) -> bool {
        !matches!(self, Ordering::NotAtomic | Ordering::Unordered)
    }

    /// Stronger than `monotonic`: it orders accesses of other addresses too.
    #[inline]
    pub fn synchronizes(self) -> bool {
        self.acquires() || self.releases()
    }

    pub fn acquires(self) -> bool {
        matches!(self, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
    }
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub ordering: Ordering,
    /// The `syncscope`; empty for the whole system.
    pub scope: Name,
}

impl Access {
    pub fn plain(align: Align) -> Access {
        Access { align, volatile: false, ordering: Ordering::NotAtomic, scope: Name::EMPTY }
    }

    /// Neither volatile nor atomic.
    #[inline]
    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }

    /// Not volatile, and at most `unordered`.
    #[inline]
    pub fn is_unordered(self) -> bool {
        !self.volatile && !self.ordering.is_ordered()
    }
}

/// Promises about an instruction's operands, and leave to be inexact. Clearing a flag is always sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// Always comes with `NUSW`.
    pub const INBOUNDS: Flags = Flags(1 | 2);
    pub const NUSW: Flags = Flags(2);
    pub const NUW: Flags = Flags(1 << 2);
    pub const NSW: Flags = Flags(1 << 3);
    pub const EXACT: Flags = Flags(1 << 4);
    pub const DISJOINT: Flags = Flags(1 << 5);
    pub const NNEG: Flags = Flags(1 << 6);
    pub const SAMESIGN: Flags = Flags(1 << 7);
    pub const REASSOC: Flags = Flags(1 << 8);
    pub const NNAN: Flags = Flags(1 << 9);
    pub const NINF: Flags = Flags(1 << 10);
    pub const NSZ: Flags = Flags(1 << 11);
    pub const ARCP: Flags = Flags(1 << 12);
    pub const CONTRACT: Flags = Flags(1 << 13);
    pub const AFN: Flags = Flags(1 << 14);
    pub const FAST: Flags = Flags(0x7f << 8);
    /// The flags that make the result poison when their promise is broken.
    pub const POISONING: Flags = Flags(0xff | Flags::NNAN.0 | Flags::NINF.0);

    /// In the order of printing. A keyword comes before those that it implies.
    pub const KEYWORDS: [(&str, Flags); 16] = [
        ("inbounds", Flags::INBOUNDS),
        ("nusw", Flags::NUSW),
        ("nuw", Flags::NUW),
        ("nsw", Flags::NSW),
        ("exact", Flags::EXACT),
        ("disjoint", Flags::DISJOINT),
        ("nneg", Flags::NNEG),
        ("samesign", Flags::SAMESIGN),
        ("fast", Flags::FAST),
        ("reassoc", Flags::REASSOC),
        ("nnan", Flags::NNAN),
        ("ninf", Flags::NINF),
        ("nsz", Flags::NSZ),
        ("arcp", Flags::ARCP),
        ("contract", Flags::CONTRACT),
        ("afn", Flags::AFN),
    ];

    #[inline]
    pub fn has(self, all: Flags) -> bool {
        self.0 & all.0 == all.0
    }

    #[inline]
    pub fn has_any(self, some: Flags) -> bool {
        self.0 & some.0 != 0
    }

    pub const fn union(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }

    #[inline]
    pub fn without(self, some: Flags) -> Flags {
        Flags(self.0 & !some.0)
    }

    /// These flags if `condition` holds, else none.
    #[inline]
    pub fn when(self, condition: bool) -> Flags {
        if condition { self } else { Flags::NONE }
    }
}

impl std::ops::BitOr for Flags {
    type Output = Flags;

    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Flags {
    type Output = Flags;

    #[inline]
    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

/// An interned list of indices: a shuffle's lanes, or a path into an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct List(u32);

impl List {
    pub const POISON_LANE: u32 = u32::MAX;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tail {
    #[default]
    None,
    Tail,
    MustTail,
    NoTail,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallInfo {
    /// The callee's function type; `void` in an [`Op::Intrinsic`].
    pub ty: Type,
    pub attrs: AttrList,
    /// LLVM's number for the calling convention: 0 is C's, 8 is `fastcc`.
    pub convention: u32,
    pub tail: Tail,
    /// Each operand bundle's tag and number of operands.
    pub bundles: Vec<(Name, u32)>,
}

/// An interned [`CallInfo`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call(u32);

impl Call {
    /// For an intrinsic with no attributes.
    pub const PLAIN: Call = Call(0);
}

impl Context {
    pub fn list(&self, items: &[u32]) -> List {
        List(self.lists.intern_borrowed(items))
    }

    #[inline]
    pub fn list_items(&self, list: List) -> &[u32] {
        self.lists.get(list.0)
    }

    pub fn call(&self, info: CallInfo) -> Call {
        Call(self.calls.intern(info))
    }

    #[inline]
    pub fn call_info(&self, call: Call) -> &CallInfo {
        self.calls.get(call.0)
    }

    /// A call like `call`, as `edit` changes it.
    pub fn edit_call(&self, call: Call, edit: impl FnOnce(&mut CallInfo)) -> Call {
        let mut info = self.call_info(call).clone();
        edit(&mut info);
        self.call(info)
    }
}
