//! Evaluates the guards and the result of a rule whose pattern has matched.

use super::{Inherit, Like, Literal, Match, NODES, Node, Test, key, skip};
use lanewright_analysis::View;
use lanewright_ir::{Body, Builder, Constant, Context, Flags, Op, Type, Value, int};
use smallvec::SmallVec;

/// An integer with its width.
pub(super) type Number = (u128, u32);

/// An operation on integers. The inner `None` is poison or undefined; the outer, an operation of another kind.
pub(super) fn compute(op: Op, flags: Flags, operands: &[Number], width: u32) -> Option<Option<u128>> {
    let (first, from) = operands[0];
    Some(match op {
        Op::Binary(op) if !op.is_float() => int::binary(op, flags, first, operands[1].0, from),
        Op::ICmp(pred) => Some(pred.holds(first, operands[1].0, from).into()),
        Op::Cast(op) if op.resizes_integer() => int::resize(op, flags, first, from, width),
        Op::Intrinsic(intrinsic, _) => {
            let arguments: SmallVec<[u128; 3]> = operands.iter().map(|operand| operand.0).collect();
            int::intrinsic(intrinsic, &arguments, from)?.map(|value| value & int::mask(width))
        }
        _ => return None,
    })
}

/// The fast-math flags of all the instructions of one operation in the part of a pattern that starts `at` a node.
fn common_flags(body: &Body, wanted: Op, mut at: usize, value: Value) -> Flags {
    let (Node::Apply { op, arity, .. }, Some(inst)) = (NODES[at], value.as_inst()) else { return Flags::FAST };
    let mut flags = if key(op) == key(wanted) { body.flags(inst) } else { Flags::FAST };
    at += 1;
    for &operand in &body.operands(inst)[..arity.into()] {
        flags = flags & common_flags(body, wanted, at, operand);
        at = skip(at);
    }
    flags
}

impl Match {
    fn type_like(&self, body: &Body, like: Like) -> Type {
        match like {
            Like::Slot(slot) => body.type_of(self.slots[usize::from(slot)]),
            Like::Flag => Type::I1,
            Like::Bool => body.cx().with_scalar(body.type_of(self.slots[0]), Type::I1),
        }
    }

    fn variable(&mut self) -> Value {
        let Node::Bound(slot) = self.next() else { unreachable!("a test or a width is of a variable") };
        self.slots[usize::from(slot)]
    }

    fn number(&mut self, f: View) -> Option<Number> {
        let width = |found: &Match, like| match like {
            Like::Bool => Some(1),
            _ => f.cx.int_bits(found.type_like(&f, like)),
        };
        match self.next() {
            Node::Bound(slot) => f.cx.as_int(self.slots[usize::from(slot)]).zip(width(self, Like::Slot(slot))),
            Node::Literal(literal, like) => width(self, like).and_then(|width| Some((literal.at_width(width)?, width))),
            Node::WidthOf(like) => Some((f.cx.int_bits(f.type_of(self.variable()))?.into(), width(self, like)?)),
            Node::Apply { op, arity, ty, .. } => {
                let operands: SmallVec<[Number; 3]> = (0..arity).map(|_| self.number(f)).collect::<Option<_>>()?;
                let width = width(self, ty)?;
                Some((compute(op, Flags::NONE, &operands, width)??, width))
            }
            Node::Bind(..) | Node::Test(..) => unreachable!("these are not numbers"),
        }
    }

    pub(super) fn guard(&mut self, f: View) -> bool {
        let Node::Test(test, arity) = NODES[self.next_node] else { return self.number(f) == Some((1, 1)) };
        self.next();
        let (cx, value) = (f.cx, self.variable());
        let ty = f.type_of(value);
        let mut other_type = || f.type_of(if arity == 2 { self.variable() } else { self.slots[0] });
        match test {
            Test::NonNegative => f.known_bits(value).is_non_negative(),
            Test::NonZero => f.is_nonzero(value),
            Test::IsBool => cx.int_bits(ty) == Some(1),
            Test::SameType => ty == other_type(),
            Test::SameLanes => cx.with_scalar(ty, Type::I1) == cx.with_scalar(other_type(), Type::I1),
            Test::Ieee => f.keeps_subnormals(ty),
            Test::Narrower => cx.int_bits(ty).zip(cx.int_bits(other_type())).is_some_and(|(own, other)| own < other),
            Test::Scalar => !cx.is_vector(ty),
            Test::Vector => cx.is_vector(ty),
            Test::Native => cx.int_bits(ty).is_some_and(|bits| cx.is_vector(ty) || crate::is_good_width(cx, bits)),
            Test::WellDefined => f.is_well_defined(value),
            Test::Variable => !value.is_constant(),
            Test::ZeroBits => self
                .number(f)
                .is_some_and(|(bits, width)| width <= 64 && f.known_bits(value).possible() & bits as u64 == 0),
        }
    }

    fn leaf(&mut self, cx: &Context, body: &Body, node: Node) -> Value {
        let constant: Constant = match node {
            Node::Bound(slot) => return self.slots[usize::from(slot)],
            Node::WidthOf(like) => {
                cx.int(self.type_like(body, like), cx.int_bits(body.type_of(self.variable())).unwrap_or(0))
            }
            Node::Literal(literal, like) => {
                let ty = self.type_like(body, like);
                match literal {
                    Literal::Poison => cx.poison(ty),
                    Literal::Float(value) => cx.float(ty, value.into()),
                    Literal::Int(value) => cx.int(ty, value),
                    // These literals are in a result only where the pattern matched a constant, which is not wider.
                    _ => cx.int(ty, cx.int_bits(ty).and_then(|width| literal.at_width(width)).unwrap_or(0) as i128),
                }
            }
            _ => unreachable!("this is no leaf of a result"),
        };
        constant.into()
    }

    /// The result of a rule that makes no instruction.
    pub(crate) fn existing_result(&mut self, f: View) -> Option<Value> {
        match self.next() {
            Node::Apply { op, arity, ty, .. } => {
                let operands: SmallVec<[Constant; 3]> =
                    (0..arity).map(|_| self.existing_result(f)?.as_constant()).collect::<Option<_>>()?;
                f.cx.fold(op, Flags::NONE, self.type_like(&f, ty), &operands).map(Value::from)
            }
            node => Some(self.leaf(f.cx, &f, node)),
        }
    }

    pub(crate) fn build_result(&mut self, b: &mut Builder) -> Value {
        match self.next() {
            Node::Apply { op, arity, flags, inherits, ty, .. } => {
                let operands: SmallVec<[Value; 3]> = (0..arity).map(|_| self.build_result(b)).collect();
                let kept = match inherits {
                    Inherit::Nothing => Flags::NONE,
                    Inherit::Root => self.slots[0].as_inst().map_or(Flags::NONE, |root| b.body.flags(root)),
                    Inherit::Common => common_flags(b.body, op, self.start, self.slots[0]),
                };
                let ty = match op {
                    Op::Cast(_) | Op::Intrinsic(lanewright_ir::Intrinsic::SCmp | lanewright_ir::Intrinsic::UCmp, _) => {
                        self.type_like(b.body, ty)
                    }
                    Op::ICmp(_) | Op::FCmp(_) => b.cx.with_scalar(b.type_of(operands[0]), Type::I1),
                    _ => b.type_of(operands[usize::from(op == Op::Select)]),
                };
                b.emit(op, flags | kept, ty, &operands)
            }
            node => self.leaf(b.cx, b.body, node),
        }
    }
}
