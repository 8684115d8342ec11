//! `scalarize-uniform`: computes once, as a scalar, what is the same in every lane, or differs by constants.

use lanewright_analysis::{LaneOffsets, Shape};
use lanewright_ir::{BinOp, EntityMap, Inst, Position, Value, ValueKind};
use lanewright_transform::Editor;
use smallvec::SmallVec;

struct Shapes {
    offsets: LaneOffsets,
    /// Lane 0 of each vector that has been needed.
    scalars: EntityMap<Inst, Option<Value>>,
    unfilled_phis: Vec<(Inst, Inst)>,
}

impl Shapes {
    fn shape(&self, f: &Editor, value: impl Into<Value>) -> Shape {
        self.offsets.of(f.view(), value.into())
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
    let is_root = |&inst: &Inst| match shapes.shape(f, inst) {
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
    f.remove_unreachable_blocks();
    let dominators = f.dominators();
    crate::strips::compare_once(f, &dominators);
    let vectors: Vec<Inst> = dominators
        .order()
        .iter()
        .flat_map(|&block| f.insts(block))
        .filter(|&inst| f.cx.lanes(f.type_of(inst)).is_some())
        .collect();
    let mut shapes = Shapes {
        offsets: LaneOffsets::new(f.view(), &vectors),
        scalars: EntityMap::default(),
        unfilled_phis: Vec::new(),
    };
    if vectors.iter().any(|&inst| shapes.shape(f, inst) == Shape::Undefined) {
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
        f.view().as_splat(inst.into()).is_none() && (shapes.shape(f, inst) == Shape::Uniform || f.is_phi(inst))
    };
    let replaced: Vec<Inst> = chosen.into_iter().filter(is_replaced).collect();
    let mut splats = Vec::new();
    for inst in replaced {
        let (scalar, lanes) = (shapes.scalar(f, inst.into()), f.cx.lanes(f.type_of(inst)).unwrap_or(1));
        let point = f.first_point_after(inst.into()).expect("an ISPC function has no pads");
        let (shape, mut b) = (shapes.shape(f, inst), f.before(point));
        let splat = b.splat(scalar, lanes);
        let whole =
            if let Shape::Offset(offsets) = shape { b.binary(BinOp::Add, splat, offsets.into()) } else { splat };
        f.body.replace(inst, whole);
        splats.push(whole);
    }
    splats.into_iter().for_each(|splat| f.erase_if_dead(splat));
    crate::uniform_tests::test_conditions_alone(f, &dominators);
}
