//! The operations that the search knows, on one lane, and their results on sample values.

use lanewright_ir::{BinOp, CastOp, Context, Flags, FloatKind, Intrinsic, Op, Type, int};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Class {
    Integer,
    /// With the number of bits of its fraction.
    Float(u32),
    /// Its bits may only be compared.
    Pointer,
    /// A result, with the bit that reports its overflow above it.
    Checked,
}

/// A type whose lanes have at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sort {
    pub ty: Type,
    pub width: u32,
    pub class: Class,
}

impl Sort {
    #[inline]
    pub fn of(cx: &Context, ty: Type) -> Option<Sort> {
        let (width, class) = match cx.int_bits(ty) {
            Some(bits) => (bits, Class::Integer),
            None => match (cx.float_kind(ty), cx.fields(ty)) {
                (Some(FloatKind::Half), _) => (16, Class::Float(10)),
                (Some(FloatKind::Float), _) => (32, Class::Float(23)),
                (Some(FloatKind::Double), _) => (64, Class::Float(52)),
                (_, Some(&[result, Type::I1])) => (cx.int_bits(result)? + 1, Class::Checked),
                _ => (cx.layout().pointer_bits(cx.address_space(ty)?), Class::Pointer),
            },
        };
        (width <= 64).then_some(Sort { ty, width, class })
    }

    #[inline]
    pub fn is_bool(self) -> bool {
        self.width == 1
    }

    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    #[inline]
    pub fn sign(self) -> u64 {
        1 << (self.width - 1)
    }

    /// Of a float: the least magnitude of a subnormal, a normal, an infinity, a signaling NaN and a quiet one.
    pub fn thresholds(self) -> [u64; 5] {
        let Class::Float(fraction) = self.class else { return [0; 5] };
        let infinity = self.sign() - (1 << fraction);
        [1, 1 << fraction, infinity, infinity + 1, infinity | 1 << (fraction - 1)]
    }

    /// The bit that stands for a float's class in the mask of `llvm.is.fpclass`.
    pub fn float_class(self, value: u64) -> u64 {
        let passed = self.thresholds().iter().filter(|&&least| value & !self.sign() >= least).count();
        1 << FLOAT_CLASSES[passed][usize::from(value & self.sign() != 0)]
    }
}

/// By the number of thresholds that the magnitude reaches, and by the sign.
pub(super) const FLOAT_CLASSES: [[u32; 2]; 6] = [[6, 5], [7, 4], [8, 3], [9, 2], [0, 0], [1, 1]];
const NAN_CLASSES: u64 = 3;
const INFINITE_CLASSES: u64 = 0x204;

/// The classes that fast-math flags make poison.
#[inline]
pub(super) fn forbidden_classes(flags: Flags) -> u64 {
    NAN_CLASSES * u64::from(flags.has(Flags::NNAN)) + INFINITE_CLASSES * u64::from(flags.has(Flags::NINF))
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Operand {
    Node(usize),
    Constant(u64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub op: Op,
    pub flags: Flags,
    pub sort: Sort,
    /// Of the operands, but for a condition, a flag and a mask of classes.
    pub from: Sort,
    /// Those that the operation does not take are 0.
    pub operands: [Operand; 3],
    /// Whether an `extractvalue` takes the bit that reports overflow.
    pub takes_overflow: bool,
}

impl Term {
    #[inline]
    pub fn new(op: Op, sort: Sort, from: Sort, given: &[Operand]) -> Term {
        let mut operands = [Operand::Constant(0); 3];
        operands[..given.len()].copy_from_slice(given);
        Term { op, flags: Flags::NONE, sort, from, operands, takes_overflow: false }
    }

    #[inline]
    pub fn is_known(op: Op) -> bool {
        use Intrinsic::*;
        match op {
            Op::Binary(op) => !op.is_float(),
            Op::Cast(op) => op.resizes_integer() || op == CastOp::BitCast,
            Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::FNeg | Op::ExtractValue(_) => true,
            Op::Intrinsic(intrinsic, _) => {
                matches!(intrinsic, Abs | SMin | SMax | UMin | UMax | SCmp | UCmp | Ctpop | Ctlz | Cttz | Bswap)
                    || matches!(intrinsic, BitReverse | Fshl | Fshr | SAddSat | UAddSat | SSubSat | USubSat)
                    || matches!(intrinsic, Fabs | CopySign | IsFpClass)
                    || intrinsic.overflow_check().is_some()
            }
            _ => false,
        }
    }

    pub fn arity(&self) -> usize {
        match self.op {
            Op::Select => 3,
            Op::Intrinsic(intrinsic, _) => intrinsic.arity(),
            Op::Cast(_) | Op::FNeg | Op::ExtractValue(_) => 1,
            _ => 2,
        }
    }

    /// The type of an operand that is a flag or a mask of classes.
    pub fn special_type(&self, index: usize) -> Option<Type> {
        match (self.op.intrinsic()?, index) {
            (Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz, 1) => Some(Type::I1),
            (Intrinsic::IsFpClass, 1) => Some(Type::I32),
            _ => None,
        }
    }

    /// How many of the first operands are floats that fast-math flags speak of.
    pub fn float_operands(&self) -> usize {
        if self.op == Op::Select || self.special_type(1).is_some() { 0 } else { self.arity() }
    }

    /// `None` stands for poison.
    #[inline]
    pub fn evaluate(&self, operands: [Option<u64>; 3]) -> Option<u64> {
        let result = match operands {
            [condition, first, second] if matches!(self.op, Op::Select) => {
                if condition? != 0 {
                    first?
                } else {
                    second?
                }
            }
            [a, b, c] => self.compute(a?, b?, c?)? & self.sort.mask(),
        };
        let forbidden = forbidden_classes(self.flags);
        let is_allowed = |value: &Option<u64>| value.is_some_and(|value| self.from.float_class(value) & forbidden == 0);
        let keeps_promises = || {
            operands[..self.float_operands()].iter().all(is_allowed)
                && (self.sort.is_bool() || is_allowed(&Some(result)))
        };
        (forbidden == 0 || keeps_promises()).then_some(result)
    }

    #[inline]
    fn compute(&self, a: u64, b: u64, c: u64) -> Option<u64> {
        let (from, sign) = (self.from, self.from.sign());
        let binary = |op, flags| int::binary(op, flags, a.into(), b.into(), from.width).map(|value| value as u64);
        Some(match self.op {
            Op::Binary(BinOp::And) => a & b,
            Op::Binary(BinOp::Xor) => a ^ b,
            // Candidates have no flags, and are most of what is evaluated.
            Op::Binary(BinOp::Or) if self.flags == Flags::NONE => a | b,
            Op::Binary(BinOp::Add) if self.flags == Flags::NONE => a.wrapping_add(b),
            Op::Binary(BinOp::Sub) if self.flags == Flags::NONE => a.wrapping_sub(b),
            Op::Binary(BinOp::Mul) if self.flags == Flags::NONE => a.wrapping_mul(b),
            Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr) if b >= from.width.into() => return None,
            Op::Binary(BinOp::Shl) if self.flags == Flags::NONE => a << b,
            Op::Binary(BinOp::LShr) if self.flags == Flags::NONE => a >> b,
            Op::Intrinsic(Intrinsic::UMin, _) => a.min(b),
            Op::Intrinsic(Intrinsic::UMax, _) => a.max(b),
            Op::Intrinsic(Intrinsic::SMin, _) => (a ^ sign).min(b ^ sign) ^ sign,
            Op::Intrinsic(Intrinsic::SMax, _) => (a ^ sign).max(b ^ sign) ^ sign,
            Op::Binary(op) => binary(op, self.flags)?,
            Op::ICmp(_) if self.flags.has(Flags::SAMESIGN) && (a ^ b) & sign != 0 => return None,
            Op::ICmp(pred) => pred.holds(a.into(), b.into(), from.width).into(),
            Op::FCmp(pred) => {
                let ranked = |value: u64| {
                    let magnitude = Some(value & !sign).filter(|&magnitude| magnitude <= from.thresholds()[2])? as i64;
                    Some(if value & sign == 0 { magnitude } else { -magnitude })
                };
                pred.holds(ranked(a).zip(ranked(b)).map(|(a, b)| a.cmp(&b))).into()
            }
            Op::Cast(op) => int::resize(op, self.flags, a.into(), from.width, self.sort.width)? as u64,
            Op::ExtractValue(_) => a >> if self.takes_overflow { from.width - 1 } else { 0 },
            Op::FNeg => a ^ sign,
            Op::Intrinsic(Intrinsic::Fabs, _) => a & !sign,
            Op::Intrinsic(Intrinsic::CopySign, _) => a & !sign | b & sign,
            Op::Intrinsic(Intrinsic::IsFpClass, _) => (from.float_class(a) & b != 0).into(),
            Op::Intrinsic(intrinsic, _) => match intrinsic.overflow_check() {
                Some((op, flag)) => binary(op, Flags::NONE)? | u64::from(binary(op, flag).is_none()) << from.width,
                None => int::intrinsic(intrinsic, &[a, b, c].map(u128::from), from.width)?? as u64,
            },
            _ => unreachable!("the search knows no other operation"),
        })
    }
}
