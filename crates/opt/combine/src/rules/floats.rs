//! Checks each rule that involves floats on telling values of each type, with the matcher, as `refinement` does.

use super::refinement::{Choices, Tree, build};
use super::*;
use lanewright_ir::{Body, Builder, Constant, Context, DataLayout, Module, Type, ValueKind};

/// Sums, products, quotients and roots of these are exact, so that even a rule that reassociates must keep them.
const EXACT_FLOATS: [f64; 6] = [0.0, -0.0, 1.0, -1.0, 4.0, 0.25];
const FLOATS: [f64; 12] =
    [0.0, -0.0, 1.0, -1.0, 2.5, 0.1, -7e-8, 1e-40, 3e38, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const INTEGERS: [i128; 5] = [0, 1, -1, 100, -32768];
const TYPES: [Type; 6] = [Type::I1, Type::I16, Type::I32, Type::HALF, Type::FLOAT, Type::DOUBLE];

/// Whether the operands of an operation are floats, and whether its result is one.
fn float_sides(op: Op) -> (bool, bool) {
    match op {
        Op::Binary(op) => (op.is_float(), op.is_float()),
        Op::FNeg | Op::Cast(CastOp::FPExt | CastOp::FPTrunc) => (true, true),
        Op::FCmp(_) | Op::Cast(CastOp::FPToSI | CastOp::FPToUI) => (true, false),
        Op::Cast(CastOp::SIToFP | CastOp::UIToFP) => (false, true),
        Op::Intrinsic(intrinsic, _) => (intrinsic.takes_floats(), intrinsic.takes_floats()),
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
    let floats: &[f64] = if pattern_has(rule, Flags::REASSOC) { &EXACT_FLOATS } else { &FLOATS };
    match cx.float_kind(ty) {
        Some(_) => cx.float(ty, floats[choices.pick(floats.len())]),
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
            Node::Apply { op: Op::Select, flags, .. } => {
                let operands = [Type::I1, ty, ty].into_iter().map(|ty| self.tree(ty)).collect::<Option<_>>()?;
                return Some(Tree::Apply(Op::Select, flags, ty, operands));
            }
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
                if !fits || float_sides(op) != (cx.float_kind(from).is_some(), is_float) {
                    return None;
                }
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
    let (op, flags, ty) = (body.op(inst), body.flags(inst), body.type_of(inst));
    let operand = |index: usize| run(body, body.operand(inst, index), arguments);
    let operands: Vec<Constant> = match op {
        Op::Select => vec![operand(if operand(0)? == Constant::TRUE { 1 } else { 2 })?],
        _ => (0..body.operands(inst).len()).map(operand).collect::<Option<_>>()?,
    };
    let result = match op {
        Op::Select => operands[0],
        Op::Intrinsic(Intrinsic::Sqrt, _) => cx.float(ty, cx.as_f64(operands[0]).expect("a float").sqrt()),
        _ => cx.fold(op, flags, ty, &operands).expect("the operation folds"),
    };
    // Algebra knows neither NaNs nor infinities, so a rule that reassociates is not held to them.
    let breaks_promise = |value: f64| {
        (value.is_nan() && flags.has_any(Flags::NNAN | Flags::REASSOC))
            || (value.is_infinite() && flags.has_any(Flags::NINF | Flags::REASSOC))
    };
    let is_broken = operands.iter().chain([&result]).any(|&value| cx.as_f64(value).is_some_and(breaks_promise));
    (!cx.is_poison(result) && !is_broken).then_some(result)
}

/// Says whether the pattern was rewritten, or on what input that went wrong.
fn check(module: &Module, rule: &Rule, tree: &Tree, parameters: &[Type]) -> Result<bool, String> {
    let (cx, mut body) = (&*module.cx, Body::new(&module.cx, parameters));
    let block = body.add_block();
    let root = build(&mut Builder::at_end(cx, &mut body, block), tree).as_inst().expect("an operation");
    let f = View { cx, globals: &module.globals, id: module.globals.ids().next().expect("one function"), body: &body };
    let (existing, created) =
        (find(f, root, false).and_then(|mut found| found.existing_result(f)), find(f, root, true));
    let Some(result) = existing.or_else(|| Some(created?.build_result(&mut Builder::at_end(cx, &mut body, block))))
    else {
        return Ok(false);
    };
    let mut inputs = Choices::default();
    loop {
        let arguments: Vec<Constant> = parameters.iter().map(|&ty| pick_value(cx, &mut inputs, rule, ty)).collect();
        let (before, after) = (run(&body, root.into(), &arguments), run(&body, result, &arguments));
        let [old, new] = [before, after].map(|value| cx.as_f64(value?));
        let is_as_good = old
            .zip(new)
            .is_some_and(|(old, new)| (old.is_nan() && new.is_nan()) || (old == new && pattern_has(rule, Flags::NSZ)));
        if before.is_some() && before != after && !is_as_good {
            let shown: Vec<_> = arguments.iter().map(|&argument| cx.as_f64(argument)).collect();
            return Err(format!("on {shown:?}: {old:?} became {new:?}"));
        }
        if !inputs.advance() {
            return Ok(true);
        }
    }
}

#[test]
fn every_float_rule_is_a_refinement() {
    let mut module = Module::new(Context::new(DataLayout::parse("").expect("a layout")));
    module.declare_function("f", module.cx.function_type(Type::VOID, &[], false));
    let verdict = |rule: &Rule| {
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
            if let Some(tree) = instance.tree(ty) {
                has_applied |= check(&module, rule, &tree, &instance.parameters)?;
            }
            if !choices.advance() {
                return if has_applied { Ok(()) } else { Err("never applied".to_owned()) };
            }
        }
    };
    let checked = RULES.iter().filter(|rule| !rule.is_commuted && is_float_rule(rule));
    let report = |rule: &Rule| Some(format!("{}: {}", NAMES[usize::from(rule.name)], verdict(rule).err()?));
    let failures: Vec<String> = checked.filter_map(report).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
