//! Float constants: making them, reading them and folding operations on them, in software and so alike on every host.

use crate::{BinOp, CastOp, Constant, ConstantKind, Context, FloatKind, Intrinsic, Type, Value, int};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use std::cmp::Ordering;

/// Evaluates `$body` with `$format` naming the type for `$kind`. PowerPC's pairs of doubles are not folded.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        in_format!($kind, $format => $body; Half Half, BFloat BFloat, Float Single, Double Double,
            X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident $ty:ty),*) => {
        match $kind {
            $(FloatKind::$variant => { type $format = $ty; $body })*
            FloatKind::PpcFp128 => None,
        }
    };
}

impl FloatKind {
    /// Converts a float's bits to another format, rounding to nearest. Also says whether that was exact.
    pub fn convert(self, bits: u128, to: FloatKind) -> Option<(u128, bool)> {
        let mut lost = false;
        let wide: Quad = in_format!(self, F => Some(F::from_bits(bits).convert(&mut lost).value))?;
        let bits = in_format!(to, F => Some(FloatConvert::<F>::convert(wide, &mut lost).value.to_bits()))?;
        Some((bits, !lost))
    }

    pub fn compare(self, left: u128, right: u128) -> Option<Option<Ordering>> {
        in_format!(self, F => Some(F::from_bits(left).partial_cmp(&F::from_bits(right))))
    }

    pub fn binary(self, op: BinOp, left: u128, right: u128) -> Option<u128> {
        fn apply<F: Float>(op: BinOp, left: F, right: F) -> Option<u128> {
            let result = match op {
                BinOp::FAdd => left + right,
                BinOp::FSub => left - right,
                BinOp::FMul => left * right,
                BinOp::FDiv => left / right,
                BinOp::FRem => left.c_fmod(right),
                _ => return None,
            };
            Some(result.value.to_bits())
        }
        in_format!(self, F => apply(op, F::from_bits(left), F::from_bits(right)))
    }

    /// A lane-wise intrinsic whose arguments and result are all of this format.
    pub fn intrinsic(self, intrinsic: Intrinsic, arguments: &[u128]) -> Option<u128> {
        fn apply<F: Float>(intrinsic: Intrinsic, arguments: &[u128]) -> Option<u128> {
            let argument = |index: usize| F::from_bits(arguments[index]);
            let x = argument(0);
            let result = match intrinsic {
                Intrinsic::Fabs => x.abs(),
                Intrinsic::CopySign => x.copy_sign(argument(1)),
                Intrinsic::Floor => x.round_to_integral(Round::TowardNegative).value,
                Intrinsic::Ceil => x.round_to_integral(Round::TowardPositive).value,
                Intrinsic::Trunc => x.round_to_integral(Round::TowardZero).value,
                Intrinsic::Round => x.round_to_integral(Round::NearestTiesToAway).value,
                Intrinsic::RoundEven | Intrinsic::Rint | Intrinsic::NearbyInt => {
                    x.round_to_integral(Round::NearestTiesToEven).value
                }
                Intrinsic::MinNum => x.min(argument(1)),
                Intrinsic::MaxNum => x.max(argument(1)),
                Intrinsic::Minimum => x.minimum(argument(1)),
                Intrinsic::Maximum => x.maximum(argument(1)),
                Intrinsic::Fma | Intrinsic::FMulAdd => x.mul_add(argument(1), argument(2)).value,
                _ => return None,
            };
            Some(result.to_bits())
        }
        // The host's square root is correctly rounded; only the sign of its NaNs varies.
        let is_positive = arguments[0] & int::sign_bit(self.bits()) == 0;
        match (intrinsic, self) {
            (Intrinsic::Sqrt, FloatKind::Float) if is_positive => {
                Some(f32::from_bits(arguments[0] as u32).sqrt().to_bits().into())
            }
            (Intrinsic::Sqrt, FloatKind::Double) if is_positive => {
                Some(f64::from_bits(arguments[0] as u64).sqrt().to_bits().into())
            }
            _ => in_format!(self, F => apply::<F>(intrinsic, arguments)),
        }
    }

    /// Truncates to an integer, saturating. Also says whether the value was in range.
    pub fn to_int(self, value: u128, bits: u32, signed: bool) -> Option<(u128, bool)> {
        let result = in_format!(self, F => Some(if signed {
            F::from_bits(value).to_i128(bits as usize).map(|value| value as u128)
        } else {
            F::from_bits(value).to_u128(bits as usize)
        }))?;
        Some((result.value & int::mask(bits), !result.status.contains(Status::INVALID_OP)))
    }

    pub fn round_int(self, value: u128, bits: u32, signed: bool) -> Option<u128> {
        in_format!(self, F => {
            Some(if signed { F::from_i128(int::signed(value, bits)) } else { F::from_u128(value) }.value.to_bits())
        })
    }
}

impl Context {
    /// The nearest float of any format, or a vector with it in every lane.
    pub fn float(&self, ty: Type, value: f64) -> Constant {
        let bits = u128::from(value.to_bits());
        let kind = self.float_kind(ty).expect("a float type");
        // A pair of doubles has its leading double in the low bits.
        self.float_from_bits(ty, FloatKind::Double.convert(bits, kind).map_or(bits, |converted| converted.0))
    }

    /// A float constant or a splat of one, if a double holds it exactly.
    pub fn as_f64(&self, value: impl Into<Value>) -> Option<f64> {
        let constant = value.into().as_constant()?;
        let ConstantKind::Float(bits) = *self.lane_kind(constant)? else { return None };
        match self.float_kind(self.constant_type(constant))? {
            FloatKind::Float => Some(f32::from_bits(bits as u32).into()),
            FloatKind::Double => Some(f64::from_bits(bits as u64)),
            kind => kind.convert(bits, FloatKind::Double).filter(|x| x.1).map(|x| f64::from_bits(x.0 as u64)),
        }
    }

    /// Whether this is a subnormal float, or a vector with one.
    pub fn has_subnormal(&self, constant: Constant) -> bool {
        let Some(kind) = self.float_kind(self.constant_type(constant)) else { return false };
        match *self.constant_kind(constant) {
            ConstantKind::Float(bits) => in_format!(kind, F => Some(F::from_bits(bits).is_denormal())) == Some(true),
            ConstantKind::Splat(lane) => self.has_subnormal(lane),
            ConstantKind::Aggregate(ref lanes) => lanes.iter().any(|&lane| self.has_subnormal(lane)),
            _ => false,
        }
    }

    /// A scalar cast from or to a float, whose operand has the bits `value`.
    pub(crate) fn fold_float_cast(&self, op: CastOp, value: u128, from: Type, to: Type) -> Option<Constant> {
        let bits = match op {
            CastOp::FPTrunc | CastOp::FPExt => self.float_kind(from)?.convert(value, self.float_kind(to)?)?.0,
            CastOp::SIToFP | CastOp::UIToFP => {
                self.float_kind(to)?.round_int(value, self.int_bits(from)?, op == CastOp::SIToFP)?
            }
            CastOp::FPToSI | CastOp::FPToUI => {
                let bits = self.int_bits(to).filter(|&bits| bits <= 128)?;
                let (result, in_range) = self.float_kind(from)?.to_int(value, bits, op == CastOp::FPToSI)?;
                return Some(if in_range { self.int(to, result as i128) } else { self.poison(to) });
            }
            _ => return None,
        };
        Some(self.float_from_bits(to, bits))
    }
}
