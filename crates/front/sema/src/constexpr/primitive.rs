//! The primitives that the interpreter knows: those whose results are the same on every processor.

use super::machine::{Evaluated, Machine, Mask, Value};
use crate::primitives::Primitive;
use crate::tree::{Constant, Expr};
use crate::types::Type;
use crate::{BinaryOp, Scalar, UnaryOp, fold};

/// One lane of the result. `scalar` is the type of the last operand.
fn apply(primitive: Primitive, [a, b, c]: [u64; 3], scalar: Scalar) -> Option<u64> {
    let [x, y, z] = [a, b, c].map(f64::from_bits);
    let rounded = |value: f64| scalar.is_float().then(|| fold::convert(value.to_bits(), Scalar::Double, scalar));
    let holds = |op, a, b| fold::binary(op, a, b, scalar) == Some(1);
    let spare_bits = 64 - scalar.bits();
    match (primitive, scalar) {
        (Primitive::Freeze | Primitive::Rarely, _)
        | (Primitive::ToBits, Scalar::Double)
        | (Primitive::FromBits, Scalar::Uint64) => Some(a),
        (Primitive::ToBits, Scalar::Float) => Some((x as f32).to_bits().into()),
        (Primitive::FromBits, Scalar::Uint32) => Some(f64::from(f32::from_bits(a as u32)).to_bits()),
        (Primitive::Select, _) => Some(if a != 0 { b } else { c }),
        (Primitive::Min, _) => Some(if holds(BinaryOp::Less, a, b) { a } else { b }),
        (Primitive::Max, _) => Some(if holds(BinaryOp::Greater, a, b) { a } else { b }),
        (Primitive::Abs, _) if scalar.is_float() => rounded(x.abs()),
        (Primitive::Abs, _) => {
            Some(if holds(BinaryOp::Less, a, 0) { fold::unary(UnaryOp::Negate, a, scalar) } else { a })
        }
        (Primitive::Sqrt, _) => rounded(x.sqrt()),
        (Primitive::Floor, _) => rounded(x.floor()),
        (Primitive::Ceil, _) => rounded(x.ceil()),
        (Primitive::Trunc, _) => rounded(x.trunc()),
        (Primitive::RoundEven, _) => rounded(x.round_ties_even()),
        (Primitive::CopySign, _) => rounded(x.copysign(y)),
        (Primitive::Fma, Scalar::Float) => rounded((x as f32).mul_add(y as f32, z as f32).into()),
        (Primitive::Fma, _) => rounded(x.mul_add(y, z)),
        (Primitive::CountOnes, _) => Some((a << spare_bits).count_ones().into()),
        (Primitive::LeadingZeros, _) => Some((a << spare_bits).leading_zeros().min(scalar.bits()).into()),
        (Primitive::TrailingZeros, _) => Some(a.trailing_zeros().min(scalar.bits()).into()),
        _ => None,
    }
}

impl Machine<'_, '_> {
    pub fn primitive(&mut self, primitive: Primitive, sources: &[Expr], ty: Type, mask: Mask) -> Evaluated<Value> {
        let operands = sources.iter().map(|source| self.number(source, mask)).collect::<Evaluated<Vec<_>>>()?;
        let scalar =
            sources.last().and_then(|last| self.checker.types.representation(last.ty)).unwrap_or(Scalar::Uint64);
        let width = self.all_lanes.count_ones() as usize;
        self.spend(width as u64 / 4)?;
        let bits_of = |test: &Constant| (0..width).fold(0, |bits, lane| bits | test.lane(lane) << lane);
        let at = |lane: usize| {
            apply(primitive, [0, 1, 2].map(|index| operands.get(index).map_or(0, |one| one.lane(lane))), scalar)
        };
        Ok(Value::Number(match (primitive, &operands[..]) {
            (Primitive::MaskBits, [test]) => Constant::Splat(bits_of(test)),
            (Primitive::Any, [test]) => Constant::Splat((bits_of(test) != 0).into()),
            (Primitive::Extract, [values, lane]) => Constant::Splat(values.lane(lane.lane(0) as usize % width)),
            (Primitive::Permute, [values, from]) => self.by_lane(|lane| values.lane(from.lane(lane) as usize % width)),
            _ if at(0).is_none() => return self.stop("it calls a library function that needs the processor"),
            _ if ty.is_varying() => self.by_lane(|lane| at(lane).unwrap_or(0)),
            _ => Constant::Splat(at(mask.trailing_zeros() as usize).unwrap_or(0)),
        }))
    }
}
