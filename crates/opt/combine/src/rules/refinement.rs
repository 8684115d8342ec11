//! Checks each integer rule on every input at small widths, poison included.
//!
//! The rule's pattern is built as IR, and the combiner's own matcher rewrites it, whichever rule it picks. So the order
//! of the rules, the tables and the matcher are checked too.

use super::evaluate::compute;
use super::*;
use lanewright_ir::{Body, Builder, Context, DataLayout, Module, Type, ValueKind};

/// Why an operation has no ordinary result.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Poison,
    Undefined,
}

fn run(body: &Body, value: Value, arguments: &[Option<u128>]) -> Result<u128, Fault> {
    let width = |value: Value| body.cx().int_bits(body.type_of(value)).expect("an integer");
    let inst = match value.kind() {
        ValueKind::Argument(index) => return arguments[index].ok_or(Fault::Poison),
        ValueKind::Constant(constant) => return body.cx().as_int(constant).ok_or(Fault::Poison),
        ValueKind::Inst(inst) => inst,
    };
    let results: smallvec::SmallVec<[_; 3]> =
        body.operands(inst).iter().map(|&operand| run(body, operand, arguments)).collect();
    let op = body.op(inst);
    let divides = matches!(op, Op::Binary(op) if op.is_division());
    if results.contains(&Err(Fault::Undefined)) || (divides && results[1].unwrap_or(0) == 0) {
        return Err(Fault::Undefined);
    }
    if op == Op::Select {
        return results[2 - results[0]? as usize];
    }
    if matches!(op, Op::Freeze | Op::Cast(CastOp::BitCast)) {
        return results[0].or_else(|fault| if op == Op::Freeze { Ok(0) } else { Err(fault) });
    }
    let numbers =
        results.iter().zip(body.operands(inst)).map(|(result, &operand)| result.map(|bits| (bits, width(operand))));
    let numbers: smallvec::SmallVec<[_; 3]> = numbers.collect::<Result<_, _>>()?;
    let at = |flags| compute(op, flags, &numbers, width(value)).expect("an integer operation");
    at(body.flags(inst)).ok_or(if divides && at(Flags::NONE).is_none() { Fault::Undefined } else { Fault::Poison })
}

/// Makes every sequence of choices in turn, like an odometer.
#[derive(Default)]
pub(super) struct Choices {
    digits: Vec<(usize, usize)>,
    next: usize,
}

impl Choices {
    pub(super) fn pick(&mut self, count: usize) -> usize {
        if self.next == self.digits.len() {
            self.digits.push((0, count));
        }
        self.next += 1;
        self.digits[self.next - 1].0
    }

    pub(super) fn advance(&mut self) -> bool {
        self.next = 0;
        while self.digits.pop_if(|digit| digit.0 + 1 == digit.1).is_some() {}
        self.digits.last_mut().map(|digit| digit.0 += 1).is_some()
    }
}

const WIDTHS: [u32; 3] = [1, 3, 4];

/// One way to fill in a pattern, as a tree. Variables become arguments.
struct Instance<'a> {
    cx: &'a Context,
    choices: &'a mut Choices,
    at: usize,
    slots: [Option<(Value, u32)>; 8],
    parameters: Vec<Type>,
}

pub(super) enum Tree {
    Leaf(Value),
    Apply(Op, Flags, Type, Vec<Tree>),
}

impl Instance<'_> {
    /// Nothing if the widths chosen do not fit the pattern.
    fn tree(&mut self, width: u32) -> Option<Tree> {
        let ty = self.cx.int_type(width);
        self.at += 1;
        let leaf = match NODES[self.at - 1] {
            Node::Bind(slot, class) => {
                let value = if class == Class::Any {
                    self.parameters.push(ty);
                    Value::argument(self.parameters.len() - 1)
                } else {
                    self.cx.int(ty, self.choices.pick(1 << width) as u64).into()
                };
                self.slots[usize::from(slot)].insert((value, width)).0
            }
            Node::Bound(slot) => self.slots[usize::from(slot)].filter(|bound| bound.1 == width)?.0,
            Node::Literal(Literal::Poison, _) => self.cx.poison(ty).into(),
            Node::Literal(literal, _) => self.cx.int(ty, literal.at_width(width)? as i128).into(),
            Node::Apply { op, arity, flags, .. } => {
                let mut other = |fits: &dyn Fn(u32) -> bool| {
                    Some(WIDTHS[self.choices.pick(WIDTHS.len())]).filter(|&from| fits(from))
                };
                let from = match op {
                    Op::ICmp(_) => other(&|_| width == 1)?,
                    Op::Cast(CastOp::Trunc) => other(&|from| from > width)?,
                    Op::Cast(CastOp::BitCast) => width,
                    Op::Cast(_) => other(&|from| from < width)?,
                    Op::Intrinsic(Intrinsic::SCmp | Intrinsic::UCmp, _) => other(&|_| width > 1)?,
                    _ => width,
                };
                let takes_flag = matches!(op.intrinsic(), Some(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz));
                let is_bool = |index: u8| (op == Op::Select && index == 0) || (takes_flag && index == 1);
                let operands =
                    (0..arity).map(|index| self.tree(if is_bool(index) { 1 } else { from })).collect::<Option<_>>()?;
                return Some(Tree::Apply(op, flags, ty, operands));
            }
            Node::WidthOf(_) | Node::Test(..) => unreachable!("these are not in patterns"),
        };
        Some(Tree::Leaf(leaf))
    }
}

pub(super) fn build(b: &mut Builder, tree: &Tree) -> Value {
    match tree {
        Tree::Leaf(value) => *value,
        Tree::Apply(op, flags, ty, operands) => {
            let operands: Vec<Value> = operands.iter().map(|operand| build(b, operand)).collect();
            let inst = b.insert(*op, *ty, &operands);
            b.body.set_flags(inst, *flags);
            inst.into()
        }
    }
}

fn is_integer_rule(rule: &Rule) -> bool {
    // The widths here are too small for bytes to be swapped, which is left to `proofs`.
    let pattern = &NODES[rule.start as usize..skip(rule.start as usize)];
    let swaps_bytes =
        pattern.iter().any(|node| matches!(node, Node::Apply { op: Op::Intrinsic(Intrinsic::Bswap, _), .. }));
    !swaps_bytes && !super::floats::is_float_rule(rule)
}

/// The flags that a root of this kind may have besides those in the pattern, for rules that keep them.
pub(super) fn optional_flags(op: Op) -> &'static [Flags] {
    match op {
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl) => &[Flags::NONE, Flags::NSW, Flags::NUW],
        Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::LShr | BinOp::AShr) => &[Flags::NONE, Flags::EXACT],
        _ => &[Flags::NONE],
    }
}

/// An input on which the rewritten pattern does not refine the pattern.
fn counterexample(module: &Module, rule: &Rule) -> Option<String> {
    let (cx, mut choices) = (&*module.cx, Choices::default());
    let id = module.globals.ids().next().expect("one function");
    loop {
        let width = WIDTHS[choices.pick(WIDTHS.len())];
        let mut instance =
            Instance { cx, choices: &mut choices, at: rule.start as usize, slots: [None; 8], parameters: Vec::new() };
        let (tree, parameters) = (instance.tree(width), instance.parameters);
        if let Some(tree) = tree {
            let mut body = Body::new(&module.cx, &parameters);
            let block = body.add_block();
            let root = build(&mut Builder::at_end(cx, &mut body, block), &tree).as_inst().expect("an operation");
            let extra = optional_flags(body.op(root));
            body.set_flags(root, body.flags(root) | extra[choices.pick(extra.len())]);
            let f = View { cx, globals: &module.globals, id, body: &body };
            let existing = find(f, root, false).and_then(|mut found| found.existing_result(f));
            let created = find(f, root, true);
            let result = existing.or_else(|| Some(created?.build_result(&mut Builder::at_end(cx, &mut body, block))));
            let mut inputs = Choices::default();
            while let Some(result) = result {
                assert_eq!(
                    body.type_of(result),
                    body.type_of(root),
                    "`{}` changes the type",
                    NAMES[usize::from(rule.name)]
                );
                let input =
                    |&ty: &Type| inputs.pick((1 << cx.size_in_bits(ty)) + 1).checked_sub(1).map(|bits| bits as u128);
                let arguments: smallvec::SmallVec<[_; 4]> = parameters.iter().map(input).collect();
                let (before, after) = (run(&body, root.into(), &arguments), run(&body, result, &arguments));
                if before != after && before != Err(Fault::Undefined) && (before.is_ok() || after.is_err()) {
                    return Some(format!(
                        "choices {:?}, inputs {arguments:?}: {before:?} became {after:?}",
                        choices.digits
                    ));
                }
                if !inputs.advance() {
                    break;
                }
            }
        }
        if !choices.advance() {
            return None;
        }
    }
}

#[test]
fn every_integer_rule_is_a_refinement() {
    let mut module = Module::new(Context::new(DataLayout::parse("n1:3:4").expect("a layout")));
    module.declare_function("f", module.cx.function_type(Type::VOID, &[], false));
    let checked = RULES.iter().filter(|rule| !rule.is_commuted && is_integer_rule(rule));
    let report = |rule: &Rule| Some(format!("{}: {}", NAMES[usize::from(rule.name)], counterexample(&module, rule)?));
    let failures: Vec<String> = checked.filter_map(report).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
