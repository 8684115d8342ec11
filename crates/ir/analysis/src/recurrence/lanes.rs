//! How the lanes of a vector differ, where a walk back from one value cannot tell: round cycles, and at an array's edges.

use super::{Factor, Recurrences, Sum};
use crate::{Extension, View};
use lanewright_ir::{BinOp, Constant, EntityMap, Flags, Inst, Intrinsic, Op, Value, ValueKind};
use smallvec::SmallVec;

/// Narrower lanes soon wrap, and then their offsets say nothing of an address.
const MIN_COUNTING_BITS: u32 = 32;
/// An index that wraps sooner than this is seldom adjacent in a whole gang.
const MIN_PERIOD: u128 = 63;
const MAX_CHOICES: usize = 4;
/// How many clamps and wraps are looked through.
const MAX_EDGES: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Default)]
pub enum Shape {
    /// Nothing but undefined values reach it.
    #[default]
    Undefined,
    Uniform,
    /// Integers that exceed lane 0 by these constants, wrapping.
    Offset(Constant),
    Arbitrary,
}

impl Shape {
    fn meet(self, other: Shape) -> Shape {
        match (self, other) {
            (Shape::Undefined, shape) | (shape, Shape::Undefined) => shape,
            _ if self == other => self,
            _ => Shape::Arbitrary,
        }
    }
}

/// The shape of every vector of a function. It is found optimistically, so that shapes go round loops.
pub struct LaneOffsets(EntityMap<Inst, Shape>);

impl LaneOffsets {
    /// `vectors` has all reachable instructions that give one, in reverse postorder.
    pub fn new(f: View, vectors: &[Inst]) -> LaneOffsets {
        let mut shapes = LaneOffsets(EntityMap::filled(f.inst_bound(), Shape::Arbitrary));
        vectors.iter().for_each(|&inst| shapes.0[inst] = Shape::Undefined);
        let mut work: Vec<Inst> = vectors.iter().rev().copied().collect();
        while let Some(inst) = work.pop() {
            let old = shapes.0[inst];
            if old != Shape::Arbitrary {
                shapes.0[inst] = old.meet(shapes.derive(f, inst));
                if shapes.0[inst] != old {
                    work.extend(f.users(inst).filter(|&user| f.is_phi(user) || shapes.0[user] != Shape::Undefined));
                }
            }
        }
        shapes
    }

    pub fn of(&self, f: View, value: Value) -> Shape {
        let (cx, ty) = (f.cx, f.type_of(value));
        match value.kind() {
            _ if !cx.is_vector(ty) => Shape::Uniform,
            ValueKind::Inst(inst) => self.0[inst],
            ValueKind::Argument(_) => Shape::Arbitrary,
            ValueKind::Constant(_) if cx.is_undef_or_poison(value) || f.as_splat(value).is_some() => Shape::Uniform,
            ValueKind::Constant(constant) => {
                let is_counting = cx.int_bits(ty).is_some_and(|bits| bits >= MIN_COUNTING_BITS)
                    && cx.members(constant).is_some_and(|lanes| lanes.iter().all(|&lane| cx.as_int(lane).is_some()));
                let first = cx.member(constant, 0).filter(|_| is_counting).map(|first| cx.broadcast(ty, first));
                first
                    .and_then(|first| cx.fold(Op::Binary(BinOp::Sub), Flags::NONE, ty, &[constant, first]))
                    .map_or(Shape::Arbitrary, Shape::Offset)
            }
        }
    }

    fn derive(&self, f: View, inst: Inst) -> Shape {
        let (cx, op, ty, operands) = (f.cx, f.op(inst), f.type_of(inst), f.body.operands(inst));
        if f.as_splat(inst.into()).is_some() {
            return Shape::Uniform;
        }
        if op == Op::Phi {
            let defined = operands.iter().filter(|&&value| !cx.is_undef_or_poison(value));
            return defined.fold(Shape::Undefined, |shape, &value| shape.meet(self.of(f, value)));
        }
        // An estimate is cheap only as a vector.
        if !f.is_lanewise(inst) || matches!(op.intrinsic(), Some(Intrinsic::RcpEstimate | Intrinsic::RsqrtEstimate)) {
            return Shape::Arbitrary;
        }
        let shapes: SmallVec<[Shape; 3]> = operands.iter().map(|&operand| self.of(f, operand)).collect();
        if let Some(&decisive) = [Shape::Arbitrary, Shape::Undefined].iter().find(|shape| shapes.contains(shape)) {
            return decisive;
        }
        if shapes.iter().all(|&shape| shape == Shape::Uniform) {
            return Shape::Uniform;
        }
        let offsets = |index: usize| if let Shape::Offset(offsets) = shapes[index] { offsets } else { cx.zero(ty) };
        let right = match op {
            Op::Binary(BinOp::Add | BinOp::Sub) => Some(offsets(1)),
            Op::Binary(BinOp::Mul | BinOp::Shl) => operands[1].as_constant().filter(|&by| cx.as_int(by).is_some()),
            _ => None,
        };
        match right.and_then(|right| cx.fold(op, Flags::NONE, ty, &[offsets(0), right])) {
            Some(offsets) if cx.is_zero(offsets) => Shape::Uniform,
            Some(offsets) if !cx.is_poison(offsets) => Shape::Offset(offsets),
            _ => Shape::Arbitrary,
        }
    }
}

impl View<'_> {
    /// Whether each lane of the result depends only on the same lane of the operands.
    pub fn is_lanewise(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::Cast(lanewright_ir::CastOp::BitCast) => {
                self.cx.lanes(self.type_of(inst)) == self.cx.lanes(self.type_of(self.operand(inst, 0)))
            }
            Op::FNeg
            | Op::Binary(_)
            | Op::Cast(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Select
            | Op::Gep(_)
            | Op::Freeze => true,
            Op::Intrinsic(intrinsic, _) => intrinsic.is_lanewise(),
            _ => false,
        }
    }
}

impl Recurrences<'_> {
    /// What each lane of a sum exceeds the one before it by, except where an index is clamped or wraps. It is a guess.
    pub fn usual_lane_step(&mut self, sum: &Sum) -> Option<i128> {
        self.usual_step_within(sum, MAX_EDGES)
    }

    fn usual_step_within(&mut self, sum: &Sum, depth: u32) -> Option<i128> {
        sum.terms().iter().try_fold(0i128, |total, term| {
            let step = match *term.factors() {
                [Factor::Lane] => 1,
                [Factor::Value(value, _)] if !self.is_steady(value) => self.usual_step_of(value, depth)?,
                _ if self.is_regular(&sum.filtered(|other| other.factors() == term.factors()))
                    && !term.factors().contains(&Factor::Lane) =>
                {
                    0
                }
                _ => return None,
            };
            total.checked_add(term.coefficient.checked_mul(step)?)
        })
    }

    fn usual_step_of(&mut self, value: Value, depth: u32) -> Option<i128> {
        use Intrinsic::*;
        let (f, depth) = (self.f, depth.checked_sub(1)?);
        let (op, operands) = f.body.definition(value)?;
        let mut step = |value: Value| {
            let sum = self.extended(value, Extension::Signed, self.width(value)?)?;
            self.usual_step_within(&sum, depth)
        };
        let is_long = |period: Value| {
            f.as_splat(period).is_some() && f.cx.as_int(period).is_none_or(|period| period >= MIN_PERIOD)
        };
        match op {
            // It was left whole because it may wrap.
            Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl) | Op::Cast(_) => step(value),
            Op::Binary(BinOp::And | BinOp::SRem | BinOp::URem) if is_long(operands[1]) => step(operands[0]),
            Op::Intrinsic(Abs, _) => step(operands[0]),
            Op::Intrinsic(SMin | SMax | UMin | UMax, _) => match (step(operands[0])?, step(operands[1])?) {
                (0, step) | (step, 0) => Some(step),
                _ => None,
            },
            // A setting chooses how to treat the edges.
            Op::Phi | Op::Select if op == Op::Phi || !f.cx.is_vector(f.type_of(operands[0])) => {
                let (&first, others) = operands[usize::from(op == Op::Select)..].split_first()?;
                let shared = (others.len() < MAX_CHOICES).then(|| step(first))??;
                others.iter().all(|&other| step(other) == Some(shared)).then_some(shared)
            }
            Op::Select => {
                let (Op::ICmp(_), sides) = f.body.definition(operands[0])? else { return None };
                let mut moving =
                    |values: &[Value]| values.iter().filter_map(|&value| step(value)).filter(|&step| step != 0).max();
                moving(sides).and(moving(&operands[1..]))
            }
            _ => None,
        }
    }
}
