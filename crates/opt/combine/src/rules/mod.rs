//! Runs the peephole rules. The build script turns each into a run of nodes in prefix order: the pattern, the guards,
//! the result. An index by the operations of the root and its operands picks the few rules worth trying.

mod evaluate;
#[cfg(test)]
mod floats;
#[cfg(test)]
mod proofs;
#[cfg(test)]
mod refinement;

use lanewright_analysis::View;
use lanewright_ir::{BinOp, Call, CastOp, ConstantKind, Flags, FloatPred, Inst, IntPred, Intrinsic, Op, Value, int};
use std::sync::LazyLock;

/// The type of a slot's value, or booleans with as many lanes as the root.
#[derive(Clone, Copy, Debug)]
enum Like {
    Slot(u8),
    Bool,
    /// One boolean, even among vectors, as `abs`, `ctlz` and `cttz` take.
    Flag,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Any,
    Integer,
    Immediate,
}

#[derive(Clone, Copy, Debug)]
enum Literal {
    Int(i32),
    Bool(bool),
    Float(f32),
    Width,
    LastBit,
    Min,
    Max,
    Poison,
}

impl Literal {
    fn at_width(self, width: u32) -> Option<u128> {
        let value = match self {
            _ if width > 128 => return None,
            Literal::Int(value) => value as u128,
            Literal::Bool(value) => (width == 1).then_some(value.into())?,
            Literal::Width => width.into(),
            Literal::LastBit => (width - 1).into(),
            Literal::Min => int::sign_bit(width),
            Literal::Max => int::mask(width - 1),
            Literal::Float(_) | Literal::Poison => return None,
        };
        Some(value & int::mask(width))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Test {
    NonNegative,
    NonZero,
    ZeroBits,
    IsBool,
    SameType,
    SameLanes,
    Narrower,
    Scalar,
    Native,
    WellDefined,
    Variable,
}

#[derive(Clone, Copy, Debug)]
enum Node {
    Bind(u8, Class),
    Bound(u8),
    Literal(Literal, Like),
    /// Of the one node that follows.
    WidthOf(Like),
    /// With its number of operands.
    Test(Test, u8),
    Apply {
        op: Op,
        arity: u8,
        flags: Flags,
        keeps_flags: bool,
        one_use: bool,
        ty: Like,
    },
}

#[cfg_attr(not(test), expect(dead_code, reason = "the name and the commuted mark serve the tests"))]
struct Rule {
    name: u16,
    start: u32,
    guards: u8,
    /// Whether the result needs new instructions.
    creates: bool,
    is_commuted: bool,
}

const fn all_of(flags: &[Flags]) -> Flags {
    match flags {
        [] => Flags::NONE,
        [first, rest @ ..] => first.union(all_of(rest)),
    }
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// Kinds of operand, besides the keys of operations.
const ANYTHING: u8 = 0;
const CONSTANT: u8 = 1;
const OTHER: u8 = 2;

/// A small number for each operation that rules can name.
#[inline]
fn key(op: Op) -> u8 {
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

/// The position after the tree that starts at `at`.
fn skip(at: usize) -> usize {
    let operands = match NODES[at] {
        Node::Apply { arity, .. } | Node::Test(_, arity) => arity,
        Node::WidthOf(_) => 1,
        _ => 0,
    };
    (0..operands).fold(at + 1, |at, _| skip(at))
}

/// A rule, with a byte for the key that each of the root's operands must have and a mask of the bytes that matter.
struct Candidate {
    keys: u32,
    mask: u32,
    rule: &'static Rule,
}

static BY_ROOT: LazyLock<Vec<Vec<Candidate>>> = LazyLock::new(|| {
    let mut index: Vec<Vec<Candidate>> = (0..=u8::MAX).map(|_| Vec::new()).collect();
    for rule in RULES {
        let Node::Apply { op, arity, .. } = NODES[rule.start as usize] else { unreachable!("a root is an operation") };
        let (mut keys, mut at) = ([ANYTHING; 4], rule.start as usize + 1);
        for slot in &mut keys[..arity.into()] {
            *slot = match NODES[at] {
                Node::Apply { op, .. } => key(op),
                Node::Bind(_, Class::Any) | Node::Bound(_) => ANYTHING,
                _ => CONSTANT,
            };
            at = skip(at);
        }
        let mask = u32::from_le_bytes(keys.map(|key| if key == ANYTHING { 0 } else { 0xff }));
        index[usize::from(key(op))].push(Candidate { keys: u32::from_le_bytes(keys), mask, rule });
    }
    index
});

/// A rule that applies, with the values of its variables.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    /// Slot 0 is the root.
    slots: [Value; 8],
    next_node: usize,
}

impl Match {
    fn next(&mut self) -> Node {
        self.next_node += 1;
        NODES[self.next_node - 1]
    }

    fn pattern(&mut self, f: View, value: Value) -> bool {
        match self.next() {
            Node::Bind(slot, class) => {
                self.slots[usize::from(slot)] = value;
                match class {
                    Class::Any => true,
                    Class::Integer => f.cx.as_int(value).is_some(),
                    Class::Immediate => is_immediate(f, value),
                }
            }
            Node::Bound(slot) => self.slots[usize::from(slot)] == value,
            Node::Literal(literal, _) => match (literal, f.cx.lane_kind(value)) {
                (_, None) => false,
                (Literal::Poison, Some(kind)) => *kind == ConstantKind::Poison,
                (Literal::Float(wanted), _) => {
                    f.cx.as_f64(value).map(f64::to_bits) == Some(f64::from(wanted).to_bits())
                }
                (_, Some(&ConstantKind::Int(bits))) => {
                    f.cx.int_bits(f.type_of(value)).and_then(|width| literal.at_width(width)) == Some(bits)
                }
                _ => false,
            },
            Node::Apply { op, flags, one_use, .. } => value.as_inst().is_some_and(|inst| {
                key(f.op(inst)) == key(op)
                    && f.flags(inst).has(flags)
                    && (!one_use || f.has_one_use(inst))
                    && f.call_arguments(inst).iter().all(|&operand| self.pattern(f, operand))
            }),
            Node::WidthOf(_) | Node::Test(..) => unreachable!("these are not in patterns"),
        }
    }
}

/// Whether this is a number, or a vector of numbers, that folding can always work on.
pub(crate) fn is_immediate(f: View, value: Value) -> bool {
    match f.cx.lane_kind(value) {
        Some(ConstantKind::Int(_)) => true,
        Some(ConstantKind::Float(_)) => f.cx.float_kind(f.type_of(value)) != Some(lanewright_ir::FloatKind::PpcFp128),
        Some(ConstantKind::Aggregate(lanes)) => {
            f.cx.is_vector(f.type_of(value)) && lanes.iter().all(|&lane| is_immediate(f, lane.into()))
        }
        _ => false,
    }
}

/// The first rule that applies to `inst`, among those that make new instructions or those that do not.
pub(crate) fn find(f: View, inst: Inst, creating: bool) -> Option<Match> {
    let candidates = &BY_ROOT[usize::from(key(f.op(inst)))];
    if candidates.is_empty() {
        return None;
    }
    let kind = |value: &Value| {
        value.as_inst().map_or(if value.is_constant() { CONSTANT } else { OTHER }, |inst| key(f.op(inst)))
    };
    let keys = f.operands(inst).iter().take(4).rev().fold(0u32, |keys, operand| keys << 8 | u32::from(kind(operand)));
    let mut fitting = candidates
        .iter()
        .filter(|candidate| keys & candidate.mask == candidate.keys && candidate.rule.creates == creating);
    fitting.find_map(|&Candidate { rule, .. }| {
        let mut found = Match { slots: [inst.into(); 8], next_node: rule.start as usize };
        (found.pattern(f, inst.into()) && (0..rule.guards).all(|_| found.guard(f))).then_some(found)
    })
}
