//! Checks each rule that involves floats on telling values of each type, with the matcher, as `refinement` does.

use super::refinement::{Choices, Tree, build};
use super::*;
use lanewright_ir::{Body, Builder, Constant, Context, DataLayout, Module, Type, ValueKind};

/// Sums and products of the first five are exact, so that even a rule that reassociates must keep them.
const FLOATS: [f64; 12] =
    [0.0, -0.0, 1.0, -1.0, 2.5, 0.1, -7e-8, 1e-40, 3e38, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const INTEGERS: [i128; 5] = [0, 1, -1, 100, -32768];
const TYPES: [Type; 5] = [Type::I1, Type::I16, Type::I32, Type::FLOAT, Type::DOUBLE];

/// Whether the operands of an operation are floats, and whether its result is one.
fn float_sides(op: Op) -> (bool, bool) {
    match op {
        Op::Binary(op) => (op.is_float(), op.is_float()),
        Op::FNeg | Op::Cast(CastOp::FPExt | CastOp::FPTrunc) => (true, true),
        Op::FCmp(_) | Op::Cast(CastOp::FPToSI | CastOp::FPToUI) => (true, false),
        Op::Cast(CastOp::SIToFP | CastOp::UIToFP) => (false, true),
        Op::Intrinsic(intrinsic, _) => {
            (intrinsic as u8 >= Intrinsic::Sqrt as u8, intrinsic as u8 >= Intrinsic::Sqrt as u8)
        }
        _ => (false, false),
    }
}

fn pattern_nodes(rule: &Rule) -> &'static [Node] {
    &NODES[rule.start as usize..skip(rule.start as usize)]
}

pub(super) fn is_float_rule(rule: &Rule) -> bool {
    pattern_nodes(rule).iter().any(|node| matches!(*node, Node::Apply { op, .. } if float_sides(op) != (false, false)))
}

fn pattern_has(rule: &Rule, flag: Flags) -> bool {
    pattern_nodes(rule).iter().any(|node| matches!(node, Node::Apply { flags, .. } if flags.has(flag)))
}

fn pick_value(cx: &Context, choices: &mut Choices, rule: &Rule, ty: Type) -> Constant {
    match cx.float_kind(ty) {
        Some(_) => cx.float(ty, FLOATS[choices.pick(if pattern_has(rule, Flags::REASSOC) { 5 } else { FLOATS.len() })]),
        None => cx.int(ty, INTEGERS[choices.pick(INTEGERS.len())]),
    }
}

struct Instance<'a> {
    cx: &'a Context,
    choices: &'a mut Choices,
    rule: &'a Rule,
    at: usize,
    slots: [Option<(Value, Type)>; 8],
    parameters: Vec<Type>,
}

impl Instance<'_> {
    /// Nothing if the types chosen do not fit the pattern.
    fn tree(&mut self, ty: Type) -> Option<Tree> {
        let (cx, is_float) = (self.cx, self.cx.float_kind(ty).is_some());
        self.at += 1;
        let leaf = match NODES[self.at - 1] {
            Node::Bind(slot, class) => {
                let value = if class == Class::Any {
                    self.parameters.push(ty);
                    Value::argument(self.parameters.len() - 1)
                } else {
                    pick_value(cx, self.choices, self.rule, ty).into()
                };
                self.slots[usize::from(slot)].insert((value, ty)).0
            }
            Node::Bound(slot) => self.slots[usize::from(slot)].filter(|bound| bound.1 == ty)?.0,
            Node::Literal(Literal::Float(value), _) => is_float.then(|| cx.float(ty, value.into()))?.into(),
            Node::Literal(literal, _) => cx.int(ty, literal.at_width(cx.int_bits(ty)?)? as i128).into(),
            Node::Apply { op, arity, flags, .. } => {
                let from =
                    if matches!(op, Op::Cast(_) | Op::FCmp(_)) { TYPES[self.choices.pick(TYPES.len())] } else { ty };
                let fits = match op {
                    Op::FCmp(_) => ty == Type::I1,
                    Op::Cast(CastOp::Trunc | CastOp::FPTrunc) => cx.size_in_bits(from) > cx.size_in_bits(ty),
                    Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::FPExt) => {
                        cx.size_in_bits(from) < cx.size_in_bits(ty)
                    }
                    _ => true,
                };
                (fits && float_sides(op) == (cx.float_kind(from).is_some(), is_float)).then_some(())?;
                return Some(Tree::Apply(op, flags, ty, (0..arity).map(|_| self.tree(from)).collect::<Option<_>>()?));
            }
            Node::WidthOf(_) | Node::Test(..) => unreachable!("these are not in patterns"),
        };
        Some(Tree::Leaf(leaf))
    }
}

/// Nothing for poison.
fn run(body: &Body, value: Value, arguments: &[Constant]) -> Option<Constant> {
    let (cx, ValueKind::Inst(inst)) = (body.cx(), value.kind()) else {
        return value.as_constant().or_else(|| Some(arguments[value.as_argument()?]));
    };
    let operands: Vec<Constant> =
        body.operands(inst).iter().map(|&operand| run(body, operand, arguments)).collect::<Option<_>>()?;
    let result = cx.fold(body.op(inst), body.flags(inst), body.type_of(inst), &operands).expect("the operation folds");
    let has_nan = operands.iter().chain([&result]).any(|&value| cx.as_f64(value).is_some_and(f64::is_nan));
    (!(cx.is_poison(result) || has_nan && body.flags(inst).has(Flags::NNAN))).then_some(result)
}

/// Says whether the pattern was rewritten.
fn check(module: &Module, rule: &Rule, tree: &Tree, parameters: &[Type]) -> bool {
    let (cx, mut body) = (&*module.cx, Body::new(&module.cx, parameters));
    let block = body.add_block();
    let root = build(&mut Builder::at_end(cx, &mut body, block), tree).as_inst().expect("an operation");
    let f = View { cx, globals: &module.globals, id: module.globals.ids().next().expect("one function"), body: &body };
    let (existing, created) =
        (find(f, root, false).and_then(|mut found| found.existing_result(f)), find(f, root, true));
    let Some(result) = existing.or_else(|| Some(created?.build_result(&mut Builder::at_end(cx, &mut body, block))))
    else {
        return false;
    };
    let mut inputs = Choices::default();
    loop {
        let arguments: Vec<Constant> = parameters.iter().map(|&ty| pick_value(cx, &mut inputs, rule, ty)).collect();
        let (before, after) = (run(&body, root.into(), &arguments), run(&body, result, &arguments));
        let [old, new] = [before, after].map(|value| cx.as_f64(value?));
        let is_as_good = old
            .zip(new)
            .is_some_and(|(old, new)| (old.is_nan() && new.is_nan()) || (old == new && pattern_has(rule, Flags::NSZ)));
        let shown: Vec<_> = arguments.iter().map(|&argument| cx.constant_kind(argument)).collect();
        assert!(
            before.is_none() || before == after || is_as_good,
            "`{}` on {shown:x?}: {old:?} became {new:?}",
            NAMES[usize::from(rule.name)]
        );
        if !inputs.advance() {
            return true;
        }
    }
}

#[test]
fn every_float_rule_is_a_refinement() {
    let mut module = Module::new(Context::new(DataLayout::parse("").expect("a layout")));
    module.declare_function("f", module.cx.function_type(Type::VOID, &[], false));
    for rule in RULES.iter().filter(|rule| !rule.is_commuted && is_float_rule(rule)) {
        let (mut choices, mut has_applied) = (Choices::default(), false);
        loop {
            let (cx, ty) = (&*module.cx, TYPES[choices.pick(TYPES.len())]);
            let mut instance = Instance {
                cx,
                choices: &mut choices,
                rule,
                at: rule.start as usize,
                slots: [None; 8],
                parameters: Vec::new(),
            };
            has_applied |= instance.tree(ty).is_some_and(|tree| check(&module, rule, &tree, &instance.parameters));
            if !choices.advance() {
                break;
            }
        }
        assert!(has_applied, "`{}` never applied", NAMES[usize::from(rule.name)]);
    }
}
