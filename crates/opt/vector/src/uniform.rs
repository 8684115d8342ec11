//! `scalarize-uniform`: computes once, as a scalar, what is the same in every lane, or differs by constants.
//!
//! A vector's shape is the constant by which each lane exceeds the first. Shapes are found optimistically, so that
//! those that go round loops are found too.

use lanewright_ir::{BinOp, Constant, EntityMap, Flags, Inst, Op, Position, Value, ValueKind};
use lanewright_transform::Editor;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Default)]
enum Shape {
    #[default]
    Unvisited,
    Uniform,
    /// Integers that exceed lane 0 by these constants, wrapping.
    Offset(Constant),
    Arbitrary,
}

impl Shape {
    fn meet(self, other: Shape) -> Shape {
        match (self, other) {
            (Shape::Unvisited, shape) | (shape, Shape::Unvisited) => shape,
            _ if self == other => self,
            _ => Shape::Arbitrary,
        }
    }
}

struct Shapes {
    of: EntityMap<Inst, Shape>,
    /// Lane 0 of each vector that has been needed.
    scalars: EntityMap<Inst, Option<Value>>,
    unfilled_phis: Vec<(Inst, Inst)>,
}

impl Shapes {
    fn shape(&self, f: &Editor, value: Value) -> Shape {
        let (cx, ty) = (f.cx, f.type_of(value));
        match value.kind() {
            _ if !cx.is_vector(ty) => Shape::Uniform,
            ValueKind::Inst(inst) => self.of[inst],
            ValueKind::Argument(_) => Shape::Arbitrary,
            ValueKind::Constant(_) if cx.is_undef_or_poison(value) || f.view().as_splat(value).is_some() => {
                Shape::Uniform
            }
            ValueKind::Constant(constant) => {
                let is_counting = cx.int_bits(ty).is_some_and(|bits| bits >= 32)
                    && cx.members(constant).is_some_and(|lanes| lanes.iter().all(|&lane| cx.as_int(lane).is_some()));
                let first = cx.member(constant, 0).filter(|_| is_counting).map(|first| cx.broadcast(ty, first));
                first
                    .and_then(|first| cx.fold(Op::Binary(BinOp::Sub), Flags::NONE, ty, &[constant, first]))
                    .map_or(Shape::Arbitrary, Shape::Offset)
            }
        }
    }

    fn derive(&self, f: &Editor, inst: Inst) -> Shape {
        let (cx, op, ty, operands) = (f.cx, f.op(inst), f.type_of(inst), f.operands(inst));
        if f.view().as_splat(inst.into()).is_some() {
            return Shape::Uniform;
        }
        if op == Op::Phi {
            let defined = operands.iter().filter(|&&value| !cx.is_undef_or_poison(value));
            return defined.fold(Shape::Unvisited, |shape, &value| shape.meet(self.shape(f, value)));
        }
        // An estimate is cheap only as a vector.
        let is_estimate = matches!(
            op.intrinsic(),
            Some(lanewright_ir::Intrinsic::RcpEstimate | lanewright_ir::Intrinsic::RsqrtEstimate)
        );
        if !crate::is_lanewise(f, inst) || is_estimate {
            return Shape::Arbitrary;
        }
        let shapes: SmallVec<[Shape; 3]> = operands.iter().map(|&operand| self.shape(f, operand)).collect();
        if let Some(&decisive) = [Shape::Arbitrary, Shape::Unvisited].iter().find(|shape| shapes.contains(shape)) {
            return decisive;
        }
        if shapes.iter().all(|&shape| shape == Shape::Uniform) {
            return Shape::Uniform;
        }
        let offsets = |index: usize| if let Shape::Offset(offsets) = shapes[index] { offsets } else { cx.zero(ty) };
        let right = match op {
            Op::Binary(BinOp::Add | BinOp::Sub) => Some(offsets(1)),
            Op::Binary(BinOp::Mul | BinOp::Shl) => {
                operands[1].as_constant().filter(|&factor| cx.as_int(factor).is_some())
            }
            _ => None,
        };
        match right.and_then(|right| cx.fold(op, Flags::NONE, ty, &[offsets(0), right])) {
            Some(offsets) if cx.is_zero(offsets) => Shape::Uniform,
            Some(offsets) if !cx.is_poison(offsets) => Shape::Offset(offsets),
            _ => Shape::Arbitrary,
        }
    }

    fn solve(f: &Editor, vectors: &[Inst]) -> Shapes {
        let mut shapes = Shapes {
            of: EntityMap::filled(f.inst_bound(), Shape::Arbitrary),
            scalars: EntityMap::default(),
            unfilled_phis: Vec::new(),
        };
        vectors.iter().for_each(|&inst| shapes.of[inst] = Shape::Unvisited);
        let mut work: Vec<Inst> = vectors.iter().rev().copied().collect();
        while let Some(inst) = work.pop() {
            let old = shapes.of[inst];
            if old != Shape::Arbitrary {
                shapes.of[inst] = old.meet(shapes.derive(f, inst));
                if shapes.of[inst] != old {
                    work.extend(f.users(inst).filter(|&user| f.is_phi(user) || shapes.of[user] != Shape::Unvisited));
                }
            }
        }
        shapes
    }

    /// Lane 0 of a value whose operands have theirs already.
    fn scalar(&self, f: &Editor, value: Value) -> Value {
        match value.kind() {
            _ if !f.cx.is_vector(f.type_of(value)) => value,
            ValueKind::Constant(constant) => f.cx.member(constant, 0).expect("a vector of known lanes").into(),
            _ => value.as_inst().and_then(|inst| self.scalars[inst]).expect("definitions come first"),
        }
    }

    fn make_scalar(&mut self, f: &mut Editor, inst: Inst) -> Value {
        if let Some(scalar) = f.view().as_splat(inst.into()) {
            return scalar;
        }
        let (block, ty) = (f.block_of(inst), f.cx.scalar_type(f.type_of(inst)));
        if f.is_phi(inst) {
            let phi = f.at_end(block).phi(block, ty, &[]);
            self.unfilled_phis.push((inst, phi));
            return phi.into();
        }
        let operands: SmallVec<[Value; 3]> = f.operands(inst).iter().map(|&operand| self.scalar(f, operand)).collect();
        let scalar = f.body.create_like(None, inst, &operands);
        f.body.set_type(scalar, ty);
        f.body.place(scalar, Position::Before(inst));
        // Lane 0 may overflow where the lanes that matter do not.
        if !f.operands(inst).iter().all(|&operand| self.shape(f, operand) == Shape::Uniform) {
            f.drop_poison_flags(scalar);
        }
        scalar.into()
    }
}

/// The instructions whose lane 0 is needed: the uniform ones, the phis with offsets, and what those are made from.
fn wanted(f: &Editor, shapes: &Shapes, vectors: &[Inst]) -> EntityMap<Inst, bool> {
    let is_splat = |inst: Inst| f.view().as_splat(inst.into()).is_some();
    let is_root = |&inst: &Inst| match shapes.of[inst] {
        Shape::Uniform => !is_splat(inst),
        Shape::Offset(_) => f.is_phi(inst),
        _ => false,
    };
    let (mut work, mut is_wanted) = (Vec::from_iter(vectors.iter().copied().filter(is_root)), EntityMap::default());
    while let Some(inst) = work.pop() {
        if !std::mem::replace(&mut is_wanted[inst], true) && !is_splat(inst) {
            work.extend(
                f.operands(inst)
                    .iter()
                    .filter(|&&operand| f.cx.is_vector(f.type_of(operand)))
                    .filter_map(|operand| operand.as_inst()),
            );
        }
    }
    is_wanted
}

pub fn scalarize_uniform_values(f: &mut Editor) {
    if !crate::is_spmd(f) {
        return;
    }
    f.remove_unreachable_blocks();
    let dominators = f.dominators();
    let vectors: Vec<Inst> = dominators
        .order()
        .iter()
        .flat_map(|&block| f.insts(block))
        .filter(|&inst| f.cx.lanes(f.type_of(inst)).is_some())
        .collect();
    let mut shapes = Shapes::solve(f, &vectors);
    if vectors.iter().any(|&inst| shapes.of[inst] == Shape::Unvisited) {
        return;
    }
    let is_wanted = wanted(f, &shapes, &vectors);
    let chosen: Vec<Inst> = vectors.into_iter().filter(|&inst| is_wanted[inst]).collect();
    for &inst in &chosen {
        shapes.scalars[inst] = Some(shapes.make_scalar(f, inst));
    }
    for &(vector, phi) in &shapes.unfilled_phis {
        for (from, value) in f.incoming(vector).collect::<Vec<_>>() {
            f.body.add_entry(phi, from, shapes.scalar(f, value));
        }
    }
    let is_replaced = |&inst: &Inst| {
        f.view().as_splat(inst.into()).is_none() && (shapes.of[inst] == Shape::Uniform || f.is_phi(inst))
    };
    let replaced: Vec<Inst> = chosen.into_iter().filter(is_replaced).collect();
    let mut splats = Vec::new();
    for inst in replaced {
        let (scalar, lanes) = (shapes.scalar(f, inst.into()), f.cx.lanes(f.type_of(inst)).unwrap_or(1));
        let point = f.first_point_after(inst.into()).expect("an ISPC function has no pads");
        let mut b = f.before(point);
        let splat = b.splat(scalar, lanes);
        let whole = if let Shape::Offset(offsets) = shapes.of[inst] {
            b.binary(BinOp::Add, splat, offsets.into())
        } else {
            splat
        };
        f.body.replace(inst, whole);
        splats.push(whole);
    }
    splats.into_iter().for_each(|splat| f.erase_if_dead(splat));
}
