//! Picks the rules that may match an instruction, without looking further than its operands.
//!
//! The operations of the root and of its first operand select a short list. A signature then rules out most of that: it
//! has the operation of each operand, and what is special about those that are constants.

use super::{Class, Literal, NODES, Node, RULES, Rule, Test, skip};
use lanewright_analysis::View;
use lanewright_ir::{ConstantKind, Inst, Op, Value, ValueKind, int};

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
pub(super) const fn key(op: Op) -> u8 {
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
    /// The rule's position in `RULES` is above the bits that a signature uses.
    mask_and_rule: u64,
}

const RULE_SHIFT: usize = 16 * MAX_OPERANDS;

impl Candidate {
    const fn new(rule: usize) -> Candidate {
        let start = RULES[rule].start as usize;
        let Node::Apply { arity, .. } = NODES[start] else { panic!("a root is an operation") };
        let first = if let Node::Bind(slot, _) = NODES[start + 1] { slot } else { 0 };
        let is_boolean = matches!(NODES[skip(start)], Node::Test(Test::IsBool, _))
            && matches!(NODES[skip(start) + 1], Node::Bound(tested) if tested == first);
        let mut candidate = Candidate { wanted: 0, mask_and_rule: (rule as u64) << RULE_SHIFT };
        let (mut position, mut at) = (0, start + 1);
        while position < arity {
            let (key, traits) = match NODES[at] {
                Node::Apply { op, .. } => (key(op), 0),
                Node::Bind(_, Class::Any) if position == 0 && is_boolean => (ANYTHING, BOOLEAN),
                Node::Bound(slot) if slot == first => (ANYTHING, SAME_AS_FIRST),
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
            candidate.wanted |= ((key as u16 | traits) as u64) << (16 * position);
            candidate.mask_and_rule |= (if key == ANYTHING { traits } else { KEY | traits } as u64) << (16 * position);
            (position, at) = (position + 1, skip(at));
        }
        candidate
    }

    fn rule(&self) -> usize {
        (self.mask_and_rule >> RULE_SHIFT) as usize
    }
}

/// Rules are grouped by the key of their root, and by whether they make instructions. Group 0 is empty.
const GROUPS: ([[u8; 2]; 256], usize) = {
    let (mut groups, mut count, mut rule) = ([[0; 2]; 256], 1, 0);
    while rule < RULES.len() {
        let group = &mut groups[root_key(rule)][RULES[rule].creates as usize];
        if *group == 0 {
            (*group, count) = (count, count + 1);
        }
        rule += 1;
    }
    (groups, count as usize)
};

const fn root_key(rule: usize) -> usize {
    let Node::Apply { op, .. } = NODES[RULES[rule].start as usize] else { panic!("a root is an operation") };
    key(op) as usize
}

/// A list for each group and each key of a first operand, in the order of the rules.
struct Index {
    groups: [[u8; 2]; 256],
    /// Each list ends where the next starts.
    starts: [u16; GROUPS.1 * 256 + 1],
    candidates: [Candidate; RULES.len()],
}

/// Sorted while we are compiled, as it would take a tenth of the time to optimize a small program.
static INDEX: Index = {
    const fn list_of(groups: &[[u8; 2]; 256], rule: usize, candidate: Candidate) -> usize {
        groups[root_key(rule)][RULES[rule].creates as usize] as usize * 256 + candidate.wanted as u8 as usize
    }
    let mut index =
        Index { groups: GROUPS.0, starts: [0; GROUPS.1 * 256 + 1], candidates: [Candidate::new(0); RULES.len()] };
    let (mut rule, mut list) = (0, 1);
    while rule < RULES.len() {
        index.starts[list_of(&index.groups, rule, Candidate::new(rule))] += 1;
        rule += 1;
    }
    while list < index.starts.len() {
        index.starts[list] += index.starts[list - 1];
        list += 1;
    }
    while rule > 0 {
        rule -= 1;
        let candidate = Candidate::new(rule);
        let start = &mut index.starts[list_of(&index.groups, rule, candidate)];
        *start -= 1;
        index.candidates[*start as usize] = candidate;
    }
    index
};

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
fn signature(f: View, inst: Inst) -> u64 {
    let operands = f.operands(inst);
    let is_boolean = f.cx.int_bits(f.type_of(operands[0])) == Some(1);
    let mut signature = u64::from(describe(f, operands[0]) | if is_boolean { BOOLEAN } else { 0 });
    for position in 1..operands.len().min(MAX_OPERANDS) {
        let same = if operands[position] == operands[0] { SAME_AS_FIRST } else { 0 };
        signature |= u64::from(describe(f, operands[position]) | same) << (16 * position);
    }
    signature
}

/// What `attempt` gives for the first rule for which it gives anything.
#[inline]
pub(super) fn find_map<T>(f: View, inst: Inst, creating: bool, attempt: impl Fn(&Rule) -> Option<T>) -> Option<T> {
    let group = usize::from(INDEX.groups[usize::from(key(f.op(inst)))][usize::from(creating)]);
    if group == 0 {
        return None;
    }
    let signature = signature(f, inst);
    let fitting = |first: u8| {
        let list = group * 256 + usize::from(first);
        let candidates = INDEX.candidates[INDEX.starts[list].into()..INDEX.starts[list + 1].into()].iter();
        candidates.filter(move |candidate| signature & candidate.mask_and_rule == candidate.wanted).map(Candidate::rule)
    };
    let (mut general, mut special) = (fitting(ANYTHING), fitting(signature as u8));
    let (mut next_general, mut next_special) = (general.next(), special.next());
    loop {
        let rule = if next_general.unwrap_or(usize::MAX) < next_special.unwrap_or(usize::MAX) {
            std::mem::replace(&mut next_general, general.next())
        } else {
            std::mem::replace(&mut next_special, special.next())
        };
        if let Some(found) = attempt(&RULES[rule?]) {
            return Some(found);
        }
    }
}
