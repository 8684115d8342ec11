//! Picks the rules that may match an instruction, without looking further than its operands.
//!
//! The operations of the root and of its first operand select a short list. A signature then rules out most of that: it
//! has the operation of each operand, and what is special about those that are constants.

use super::{Class, Literal, NODES, Node, RULES, Rule, Test, skip};
use lanewright_analysis::View;
use lanewright_ir::{ConstantKind, Inst, Op, Value, ValueKind, int};
use std::sync::LazyLock;

/// Kinds of operand, besides the keys of operations.
const ANYTHING: u8 = 0;
const CONSTANT: u8 = 1;
const OTHER: u8 = 2;

/// An operand has 16 bits of a signature: its key, and these.
const INTEGER: u16 = 1 << 8;
const ZERO: u16 = 1 << 9;
const ONE: u16 = 1 << 10;
const ALL_ONES: u16 = 1 << 11;
const EXTREME: u16 = 1 << 12;
const POISON: u16 = 1 << 13;
const BOOLEAN: u16 = 1 << 14;
const SAME_AS_FIRST: u16 = 1 << 15;
const KEY: u16 = 0xff;
const MAX_OPERANDS: usize = 3;

/// A small number for each operation that rules can name.
#[inline]
pub(super) fn key(op: Op) -> u8 {
    match op {
        Op::FNeg => 3,
        Op::Select => 4,
        Op::Freeze => 5,
        Op::Binary(op) => 6 + op as u8,
        Op::Cast(op) => 24 + op as u8,
        Op::ICmp(pred) => 38 + pred as u8,
        Op::FCmp(pred) => 48 + pred as u8,
        Op::Intrinsic(intrinsic, _) => 64 + intrinsic as u8,
        _ => OTHER,
    }
}

/// A rule, with the bits of a signature that matter to it and the values that they must have.
#[derive(Clone, Copy)]
struct Candidate {
    wanted: u64,
    mask: u64,
    rule: &'static Rule,
}

impl Candidate {
    fn new(rule: &'static Rule) -> Candidate {
        let start = rule.start as usize;
        let Node::Apply { arity, .. } = NODES[start] else { unreachable!("a root is an operation") };
        let is_first = |slot: u8| matches!(NODES[start + 1], Node::Bind(first, _) if first == slot);
        let is_boolean = |slot: u8| {
            let guard = &NODES[skip(start)..];
            matches!(guard, [Node::Test(Test::IsBool, _), Node::Bound(tested), ..] if *tested == slot)
        };
        let (mut candidate, mut at) = (Candidate { wanted: 0, mask: 0, rule }, start + 1);
        for position in 0..u32::from(arity) {
            let (key, traits) = match NODES[at] {
                Node::Apply { op, .. } => (key(op), 0),
                Node::Bind(slot, Class::Any) if position == 0 && is_boolean(slot) => (ANYTHING, BOOLEAN),
                Node::Bound(slot) if is_first(slot) => (ANYTHING, SAME_AS_FIRST),
                Node::Bind(_, Class::Any) | Node::Bound(_) => (ANYTHING, 0),
                Node::Literal(Literal::Int(0), _) => (CONSTANT, ZERO),
                Node::Literal(Literal::Int(1), _) => (CONSTANT, ONE),
                Node::Literal(Literal::Int(-1), _) => (CONSTANT, ALL_ONES),
                Node::Literal(Literal::Bool(value), _) => (CONSTANT, BOOLEAN | if value { ONE } else { ZERO }),
                Node::Literal(Literal::Min | Literal::Max, _) => (CONSTANT, EXTREME),
                Node::Literal(Literal::Poison, _) => (CONSTANT, POISON),
                Node::Bind(_, Class::Integer) => (CONSTANT, INTEGER),
                _ => (CONSTANT, 0),
            };
            candidate.wanted |= u64::from(u16::from(key) | traits) << (16 * position);
            candidate.mask |= u64::from(if key == ANYTHING { traits } else { KEY | traits }) << (16 * position);
            at = skip(at);
        }
        candidate
    }

    fn first_key(self) -> u8 {
        self.wanted as u8
    }
}

/// The rules for one operation, in their order.
struct Lists {
    /// By the key of the first operand. List 0 serves the keys that no rule names.
    list_of: [u8; 256],
    lists: Vec<Vec<Candidate>>,
}

impl Lists {
    fn add(&mut self, candidate: Candidate) {
        let list = &mut self.list_of[usize::from(candidate.first_key())];
        if candidate.first_key() == ANYTHING {
            return self.lists.iter_mut().for_each(|list| list.push(candidate));
        }
        if *list == 0 {
            *list = self.lists.len() as u8;
            self.lists.push(self.lists[0].clone());
        }
        self.lists[usize::from(*list)].push(candidate);
    }
}

/// By the key of the root, and by whether the rules make instructions.
static INDEX: LazyLock<[[Option<Box<Lists>>; 2]; 256]> = LazyLock::new(|| {
    let mut index = [const { [None, None] }; 256];
    for rule in RULES {
        let Node::Apply { op, .. } = NODES[rule.start as usize] else { unreachable!("a root is an operation") };
        index[usize::from(key(op))][usize::from(rule.creates)]
            .get_or_insert_with(|| Box::new(Lists { list_of: [0; 256], lists: vec![Vec::new()] }))
            .add(Candidate::new(rule));
    }
    index
});

#[inline]
fn describe(f: View, value: Value) -> u16 {
    let constant = match value.kind() {
        ValueKind::Inst(inst) => return key(f.op(inst)).into(),
        ValueKind::Argument(_) => return OTHER.into(),
        ValueKind::Constant(constant) => constant,
    };
    let traits = match f.cx.lane_kind(constant) {
        Some(&ConstantKind::Int(bits)) => {
            let width = f.cx.int_bits(f.cx.constant_type(constant)).unwrap_or(1);
            let (ones, when) = (int::mask(width), |holds: bool, mark: u16| if holds { mark } else { 0 });
            INTEGER
                | when(bits == 0, ZERO)
                | when(bits == 1, ONE)
                | when(bits == ones, ALL_ONES)
                | when(bits == ones >> 1 || bits == ones ^ ones >> 1, EXTREME)
                | when(width == 1, BOOLEAN)
        }
        Some(ConstantKind::Poison) => POISON,
        _ => 0,
    };
    u16::from(CONSTANT) | traits
}

#[inline]
pub(super) fn candidates(f: View, inst: Inst, creating: bool) -> impl Iterator<Item = &'static Rule> {
    let (mut signature, mut list) = (0, &[][..]);
    if let Some(lists) = &INDEX[usize::from(key(f.op(inst)))][usize::from(creating)] {
        let operands = f.operands(inst);
        let is_boolean = f.cx.int_bits(f.type_of(operands[0])) == Some(1);
        signature = u64::from(describe(f, operands[0]) | if is_boolean { BOOLEAN } else { 0 });
        for (position, &operand) in operands.iter().enumerate().take(MAX_OPERANDS).skip(1) {
            let same = if operand == operands[0] { SAME_AS_FIRST } else { 0 };
            signature |= u64::from(describe(f, operand) | same) << (16 * position);
        }
        list = &lists.lists[usize::from(lists.list_of[usize::from(signature as u8)])];
    }
    list.iter().filter(move |candidate| signature & candidate.mask == candidate.wanted).map(|candidate| candidate.rule)
}
