//! Runs the peephole rules. The build script turns each into a run of nodes in prefix order: the pattern, the guards,
//! the result. `index` picks the few rules worth trying.

mod evaluate;
#[cfg(test)]
mod floats;
mod index;
#[cfg(test)]
mod proofs;
#[cfg(test)]
mod refinement;

use index::key;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, Call, CastOp, ConstantKind, Flags, FloatPred, Inst, IntPred, Intrinsic, Op, Value, int};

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
            Literal::Bool(_) if width != 1 => return None,
            Literal::Bool(value) => value.into(),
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
    Vector,
    Native,
    WellDefined,
    Variable,
    Ieee,
}

/// The flags that a new instruction takes from the pattern.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Inherit {
    Nothing,
    Root,
    /// Those that all instructions of its own operation have. Only for floats.
    Common,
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
        inherits: Inherit,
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

/// The position after the tree that starts at `at`.
const fn skip(at: usize) -> usize {
    let mut operands = match NODES[at] {
        Node::Apply { arity, .. } | Node::Test(_, arity) => arity,
        Node::WidthOf(_) => 1,
        _ => 0,
    };
    let mut next = at + 1;
    while operands > 0 {
        (next, operands) = (skip(next), operands - 1);
    }
    next
}

/// A rule that applies, with the values of its variables.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    /// Slot 0 is the root.
    slots: [Value; 8],
    start: usize,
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
            Node::Apply { op, arity, flags, one_use, .. } => value.as_inst().is_some_and(|inst| {
                key(f.op(inst)) == key(op)
                    && f.flags(inst).has(flags)
                    && (!one_use || f.has_one_use(inst))
                    && f.operands(inst)[..arity.into()].iter().all(|&operand| self.pattern(f, operand))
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
            f.cx.is_vector(f.type_of(value))
                && lanes.iter().all(|&lane| f.cx.is_poison(lane) || is_immediate(f, lane.into()))
        }
        _ => false,
    }
}

/// The first rule that applies to `inst`, among those that make new instructions or those that do not.
pub(crate) fn find(f: View, inst: Inst, creating: bool) -> Option<Match> {
    index::find_map(f, inst, creating, |rule| {
        let mut found = Match { slots: [inst.into(); 8], start: rule.start as usize, next_node: rule.start as usize };
        (found.pattern(f, inst.into()) && (0..rule.guards).all(|_| found.guard(f))).then_some(found)
    })
}
