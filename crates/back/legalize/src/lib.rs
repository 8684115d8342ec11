//! Spells out, in simpler IR, each operation that a code generator has no instructions for.
//!
//! The [`Target`] says what it has. Anything else goes to the first expansion that takes it, and what that makes is looked
//! at in turn. The last resort for a vector is to go lane by lane. Splitting vectors into registers is left to the target.

mod division;
mod floats;
mod flow;
mod half;
mod integers;
mod lanes;
mod masks;

pub use floats::estimable_root;
pub use flow::follows_vote;
use lanewright_analysis::View;
use lanewright_ir::{
    Body, Builder, Constant, ConstantKind, Context, Entity, Flags, GlobalId, Globals, Inst, Intrinsic, Op, Position,
    Type, Value,
};

pub trait Target {
    fn has(&self, f: View, inst: Inst) -> bool;

    /// The integer type whose lanes best hold a mask.
    fn mask_lane(&self, cx: &Context, lanes: u32) -> Type;

    fn register_bits(&self) -> u64;
}

/// An instruction that is being replaced.
struct Site<'a> {
    globals: &'a Globals,
    function: GlobalId,
    inst: Inst,
    op: Op,
    flags: Flags,
    ty: Type,
    operands: &'a [Value],
    mask_lane: Type,
    register_bits: u64,
}

impl Site<'_> {
    fn view<'b>(&'b self, b: &'b Builder) -> View<'b> {
        View { cx: b.cx, globals: self.globals, id: self.function, body: b.body }
    }
}

/// Gives the value that stands for the instruction, having made it at the builder's position; or else makes nothing.
type Expansion = fn(&mut Builder, &Site) -> Option<Value>;

const EXPANSIONS: [Expansion; 8] = [
    masks::expand,
    half::expand,
    division::expand,
    integers::expand,
    floats::expand,
    flow::expand,
    lanes::expand,
    lanes::one_by_one,
];

/// Whether a constant holds an expression, other than a symbol plus an offset.
fn is_computed(cx: &Context, constant: Constant) -> bool {
    match cx.constant_kind(constant) {
        ConstantKind::Expression { .. } => {
            cx.is_vector(cx.constant_type(constant)) || cx.as_global(cx.constant_base(constant).0).is_none()
        }
        _ => cx.constant_operands(constant).iter().any(|&member| is_computed(cx, member)),
    }
}

/// Makes instructions of such constants among the operands.
fn spell_out_constants(cx: &Context, body: &mut Body, inst: Inst) {
    for index in 0..body.operands(inst).len() {
        let Some(constant) = body.operand(inst, index).as_constant().filter(|&constant| is_computed(cx, constant))
        else {
            continue;
        };
        let point = if body.is_phi(inst) { body.terminator(body.targets(inst)[index]) } else { inst };
        let (ty, mut b) = (cx.constant_type(constant), Builder::before(cx, body, point));
        let made = if let ConstantKind::Expression { op, operands, .. } = cx.constant_kind(constant) {
            b.insert(*op, ty, &Vec::from_iter(operands.iter().map(|&operand| operand.into()))).into()
        } else {
            let members = (0..cx.member_count(ty).unwrap_or(0))
                .map(|index| cx.member(constant, index).expect("a member"))
                .zip(0..);
            members.fold(Value::from(cx.poison(ty)), |whole, (member, position)| match cx.is_vector(ty) {
                true => b.insert(Op::InsertElement, ty, &[whole, member.into(), b.int(Type::I32, position)]).into(),
                false => b.insert(Op::InsertValue(cx.list(&[position])), ty, &[whole, member.into()]).into(),
            })
        };
        body.set_operand(inst, index, made);
    }
}

/// A gather or a scatter takes a base and indices, which it would lose if other uses made whole addresses of them.
fn unshare_addresses(body: &mut Body) {
    let is_access =
        |body: &Body, inst: Inst| matches!(body.op(inst).intrinsic(), Some(Intrinsic::Gather | Intrinsic::Scatter));
    for access in body.all_insts().filter(|&inst| is_access(body, inst)).collect::<Vec<_>>() {
        let index = usize::from(body.op(access).intrinsic() == Some(Intrinsic::Scatter));
        let shared = body.operand(access, index).as_inst().filter(|&gep| matches!(body.op(gep), Op::Gep(_)));
        if let Some(gep) = shared.filter(|&gep| !body.users(gep).all(|user| is_access(body, user))) {
            let operands = body.operands(gep).to_vec();
            let own = body.create_like(None, gep, &operands);
            body.place(own, Position::Before(access));
            body.set_operand(access, index, own);
        }
    }
}

/// Fails with the instruction that is left.
pub fn legalize(
    cx: &Context,
    globals: &Globals,
    id: GlobalId,
    body: &mut Body,
    target: &impl Target,
) -> Result<(), Inst> {
    unshare_addresses(body);
    // New instructions get later numbers. One that has been seen is seen again when an operand changes.
    let (mut next, mut changed) = (0, Vec::new());
    while let Some(inst) =
        changed.pop().or_else(|| (next < body.inst_bound()).then(|| Inst::new(next)).inspect(|_| next += 1))
    {
        if !body.is_placed(inst) {
            continue;
        }
        spell_out_constants(cx, body, inst);
        if target.has(View { cx, globals, id, body }, inst) {
            continue;
        }
        let (ty, operands) = (body.type_of(inst), body.operands(inst).to_vec());
        let lanes = cx.lanes(ty).or_else(|| operands.iter().find_map(|&operand| cx.lanes(body.type_of(operand))));
        let mask_lane = target.mask_lane(cx, lanes.unwrap_or(1));
        let site = Site {
            globals,
            function: id,
            inst,
            op: body.op(inst),
            flags: body.flags(inst),
            ty,
            operands: &operands,
            mask_lane,
            register_bits: target.register_bits(),
        };
        let value =
            EXPANSIONS.iter().find_map(|expand| expand(&mut Builder::before(cx, body, inst), &site)).ok_or(inst)?;
        changed.extend(body.users(inst).filter(|user| user.index() < next));
        if ty == Type::VOID { body.erase(inst) } else { body.replace(inst, value) }
    }
    Ok(())
}

/// The same bits as another type, with as many lanes.
fn with_lanes_as(b: &mut Builder, value: Value, element: Type) -> Value {
    b.cast(lanewright_ir::CastOp::BitCast, value, b.cx.with_scalar(b.type_of(value), element))
}

/// Floats as the integers of their bits.
fn as_bits(b: &mut Builder, value: Value) -> Value {
    let bits = b.cx.size_in_bits(b.cx.scalar_type(b.type_of(value))) as u32;
    with_lanes_as(b, value, b.cx.int_type(bits))
}

fn compare_int(b: &mut Builder, pred: lanewright_ir::IntPred, value: Value, constant: impl Into<i128>) -> Value {
    b.icmp(pred, value, b.int(b.type_of(value), constant))
}

fn float_like(b: &Builder, like: Value, number: f64) -> Value {
    let ty = b.type_of(like);
    let scalar = b.cx.float(b.cx.scalar_type(ty), number);
    if b.cx.is_vector(ty) { b.cx.broadcast(ty, scalar).into() } else { scalar.into() }
}
