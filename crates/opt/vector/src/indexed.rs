//! The addresses of a gather or a scatter as one base and 32-bit indices, which is the form that CPUs take.

use crate::access::{LaneAccess, uniform_pointer};
use lanewright_analysis::{Extension, Factor, Footprint, Product, View};
use lanewright_ir::{BinOp, Builder, CastOp, Flags, Intrinsic, Op, Type, Value};
use lanewright_transform::{Editor, Expander};

const INDEX_BITS: u32 = 32;
/// The greatest that an instruction has.
const MAX_SCALE: i64 = 8;
/// A constant below this, such as a member's offset, goes on the base, so that the members share their indices.
const MAX_PEELED: u64 = 4096;
/// How far before an index a conversion is looked for.
const MAX_DEPTH: u32 = 4;

/// Lane `i` is at `base + scale * indices[i]`.
#[derive(Clone, Copy)]
pub(crate) struct Indexed {
    pub base: Value,
    pub indices: Value,
    pub scale: i64,
    /// Whether the indices are promised not to be near the ends of their type, in active lanes.
    pub is_short: bool,
}

/// The one value that makes the lanes differ, if it needs no arithmetic to be an index.
fn lone_index(f: View, footprint: &Footprint) -> Option<(Value, Extension, i64)> {
    let mut varying = footprint.origin.terms().iter().filter(|term| !Footprint::is_uniform(f, term));
    let term = varying.next().filter(|_| varying.next().is_none())?;
    let ((value, extension), scale) = (term.lone_value()?, i64::from(u32::try_from(term.coefficient).ok()?));
    let is_exact = f.cx.int_bits(f.cx.index_type(f.type_of(footprint.base))) == Some(footprint.origin.bits);
    let is_level = footprint.offsets.iter().all(|&offset| offset == footprint.offsets[0]);
    let has_scale =
        (scale <= MAX_SCALE && scale.count_ones() == 1) || !(footprint.is_short || varies_little(f, footprint));
    (is_exact && is_level && has_scale && f.cx.int_bits(f.type_of(value))? <= INDEX_BITS)
        .then_some((value, extension, scale))
}

/// Whether the terms that differ from lane to lane, with the offsets, are sure to add up to few enough bytes.
fn varies_little(f: View, footprint: &Footprint) -> bool {
    let bounds = |factor: Factor| match factor {
        Factor::Value(value, Extension::Signed) => f.range(value).map(|range| range.signed()),
        Factor::Value(value, Extension::Unsigned) => f.range(value).map(|range| range.unsigned()),
        _ => Some((0, footprint.offsets.len() as i128)),
    };
    let varying = footprint.origin.filtered(|term| !Footprint::is_uniform(f, term));
    let (least, most) = varying.bounds(|factor| bounds(factor).unwrap_or((i128::MIN, i128::MAX)));
    let fits = |bytes: i128, offset: i64| {
        i32::try_from(bytes.saturating_add(offset.wrapping_sub(footprint.offsets[0]).into())).is_ok()
    };
    footprint.offsets.iter().all(|&offset| fits(least, offset) && fits(most, offset))
}

/// Whether a float has been converted on the way to this integer.
fn comes_from_float(f: View, value: Value, depth: u32) -> bool {
    match f.definition(value) {
        Some((Op::Cast(CastOp::FPToSI | CastOp::FPToUI), _)) => true,
        Some((
            Op::Binary(_) | Op::Select | Op::Freeze | Op::Phi | Op::Intrinsic(Intrinsic::SMin | Intrinsic::SMax, _),
            operands,
        )) => {
            let is_alike = |operand: &&Value| f.type_of(**operand) == f.type_of(value);
            depth > 0
                && operands.iter().filter(is_alike).take(2).any(|&operand| comes_from_float(f, operand, depth - 1))
        }
        _ => false,
    }
}

impl Indexed {
    /// NaN and infinity convert to the least integer. Programs that index with it work with ispc, where the offset
    /// wraps to 0 in 32 bits, so here it does too.
    pub fn wrapping(self, f: &mut Editor, access: &LaneAccess) -> Indexed {
        let may_be_least = f.view().range(self.indices).is_none_or(|range| range.least == i32::MIN.into());
        if !self.is_short || self.scale == 1 || !may_be_least || !comes_from_float(f.view(), self.indices, MAX_DEPTH) {
            return self;
        }
        Indexed { indices: f.before(access.inst).binary_int(BinOp::Mul, self.indices, self.scale), scale: 1, ..self }
    }

    pub fn of(f: &mut Editor, access: &LaneAccess, footprint: &Footprint) -> Option<Indexed> {
        let (view, first, is_short) = (f.view(), footprint.offsets[0], footprint.is_short);
        let ty = f.cx.vector_type(Type::I32, access.lanes);
        if !footprint.has_uniform_base(view) {
            return None;
        }
        if let Some((value, extension, scale)) = lone_index(view, footprint) {
            // An unsigned index is a signed one from the middle of its range.
            let is_biased = extension == Extension::Unsigned && f.type_of(value) == ty && !view.is_non_negative(value);
            let mut b = f.before(access.inst);
            let indices = if is_biased {
                b.binary_int(BinOp::Xor, value, i32::MIN)
            } else {
                b.resize(value, ty, extension == Extension::Signed)
            };
            let base = uniform_pointer(
                &mut b,
                footprint,
                first.wrapping_add(if is_biased { scale << (INDEX_BITS - 1) } else { 0 }),
            );
            return Some(Indexed { base, indices, scale, is_short });
        }
        if !is_short && !varies_little(view, footprint) {
            return None;
        }
        // The promise is about the whole offset, so under it the uniform terms go into the indices too.
        let goes_in = |term: &Product| is_short || !Footprint::is_uniform(view, term);
        let (terms, peeled) = (
            footprint.origin.filtered(goes_in),
            if is_short && first.unsigned_abs() >= MAX_PEELED { 0 } else { first },
        );
        let offsets = footprint.offsets.iter().map(|offset| offset.wrapping_sub(peeled));
        let amounts = terms.terms().iter().map(|term| term.coefficient as i64).chain(offsets.clone());
        let scale = 1i64 << amounts.fold(MAX_SCALE, |bits, bytes| bits | bytes).trailing_zeros();
        let (constants, terms) =
            (f.cx.int_vector(Type::I32, offsets.map(|offset| offset / scale)), terms.divided_exactly(scale.into()));
        let mut b = f.before(access.inst);
        let indices = Expander::default().sum(&mut b, &terms, ty);
        let indices = if b.cx.is_zero(constants) { indices } else { b.binary(BinOp::Add, indices, constants.into()) };
        let base = if is_short {
            b.offset(Flags::NONE, footprint.base, peeled)
        } else {
            uniform_pointer(&mut b, footprint, peeled)
        };
        Some(Indexed { base, indices, scale, is_short })
    }

    /// What an index steps over.
    pub fn step(&self, b: &Builder) -> Type {
        if self.scale <= MAX_SCALE && self.scale.count_ones() == 1 {
            return b.cx.int_type(8 * self.scale as u32);
        }
        b.cx.array_type(Type::I8, self.scale as u64)
    }

    pub fn pointers(&self, b: &mut Builder) -> Value {
        b.gep(Flags::NONE, self.step(b), self.base, &[self.indices])
    }
}
