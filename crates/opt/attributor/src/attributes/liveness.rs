//! Which functions are called, which blocks are reached, and how each is left. All is dead until shown otherwise.

use super::noreturn::NoReturn;
use super::nounwind::NoUnwind;
use super::property::holds_for_call;
use super::values::{PotentialValues, Values};
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Block, Inst, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;
use std::rc::Rc;

/// Personalities that also catch faults of the hardware, which `nounwind` says nothing about.
const ASYNCHRONOUS: [&[u8]; 3] = [b"__C_specific_handler", b"_except_handler3", b"_except_handler4"];

#[derive(Clone, PartialEq)]
pub(crate) enum Exit {
    /// Nothing has been looked at yet.
    Unknown,
    Nowhere {
        before: Inst,
    },
    /// Some of the targets of a branch.
    To(SmallVec<[Block; 2]>),
    Invoke {
        returns: bool,
        unwinds: bool,
    },
    Anywhere,
}

/// How a block is left, were it reached.
pub(crate) struct Exits;

fn is_undefined(f: View, inst: Inst) -> bool {
    let pointer = match f.op(inst) {
        Op::Load(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } if !access.volatile => {
            f.operand(inst, 0)
        }
        Op::Store(access) if !access.volatile => f.operand(inst, 1),
        Op::Intrinsic(Intrinsic::Assume, _) => return f.operand(inst, 0) == Value::FALSE,
        Op::Call(_) => f.operand(inst, f.operands(inst).len() - 1),
        _ => return false,
    };
    f.cx.is_undef_or_poison(pointer) || (f.cx.is_zero(pointer) && null_is_invalid(f, f.type_of(pointer)))
}

pub(super) fn null_is_invalid(f: View, pointer: Type) -> bool {
    pointer == Type::PTR && !f.has_attr(AttrKind::NullPointerIsValid)
}

fn branch_exit<'a>(s: &mut Solver<'a>, f: View<'a>, end: Inst) -> Exit {
    let Values::Among(conditions) = PotentialValues::of(s, f, f.operand(end, 0)) else { return Exit::Anywhere };
    let mut targets = SmallVec::new();
    for condition in conditions.into_iter().filter(|&condition| !f.cx.is_undef_or_poison(condition)) {
        let way = match f.cx.as_int(condition) {
            None => return Exit::Anywhere,
            Some(value) if f.op(end) == Op::CondBr => usize::from(value == 0),
            Some(_) => {
                f.operands(end)[1..].iter().position(|&case| case == condition.into()).map_or(0, |case| case + 1)
            }
        };
        targets.push(f.targets(end)[way]);
    }
    targets.sort_unstable();
    targets.dedup();
    if targets.is_empty() { Exit::Nowhere { before: end } } else { Exit::To(targets) }
}

impl Attribute for Exits {
    const NAME: &str = "Exits";
    type State = Exit;

    fn best() -> Exit {
        Exit::Unknown
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> Exit {
        let end = at.context(f).expect("a terminator");
        for inst in f.insts(f.block_of(end)).filter(|&inst| inst != end) {
            if is_undefined(f, inst) {
                return Exit::Nowhere { before: inst };
            }
            if matches!(f.op(inst), Op::Call(_) | Op::Intrinsic(Intrinsic::Trap, _))
                && holds_for_call::<NoReturn>(s, f, inst)
            {
                return Exit::Nowhere { before: f.next_inst(inst).unwrap_or(end) };
            }
        }
        match f.op(end) {
            Op::CondBr | Op::Switch => branch_exit(s, f, end),
            Op::Invoke(_) => {
                let personality = f.info().personality.and_then(|function| f.cx.as_global(function));
                let catches_faults = s.program.catches_faults
                    || personality.is_none_or(|id| ASYNCHRONOUS.contains(&f.cx.name_bytes(f.globals[id].name)));
                match (!holds_for_call::<NoReturn>(s, f, end), catches_faults || !holds_for_call::<NoUnwind>(s, f, end))
                {
                    (true, true) => Exit::Anywhere,
                    (returns, unwinds) => Exit::Invoke { returns, unwinds },
                }
            }
            _ => Exit::Anywhere,
        }
    }

    /// An update follows from states that only get worse, so it is no better than the last.
    fn meet(_: &Exit, new: Exit) -> Exit {
        new
    }

    fn is_worst(exit: &Exit) -> bool {
        *exit == Exit::Anywhere
    }

    fn describe(_: View, exit: &Exit) -> String {
        match exit {
            Exit::Unknown | Exit::Nowhere { .. } => "dead-end".to_owned(),
            Exit::To(targets) => format!("to-{}-of-its-targets", targets.len()),
            Exit::Invoke { returns, unwinds } => format!("returns={returns},unwinds={unwinds}"),
            Exit::Anywhere => "to-all-targets".to_owned(),
        }
    }
}

fn exit(s: &mut Solver, f: View, block: Block) -> Exit {
    s.get::<Exits>(f, Position::Floating(f.terminator(block).into()))
}

pub(crate) fn is_reached(s: &mut Solver, f: View, block: Block) -> bool {
    block == f.entry() || s.get::<Reached>(f, Position::Floating(f.terminator(block).into()))
}

pub(super) fn is_edge_live(s: &mut Solver, f: View, from: Block, to: Block) -> bool {
    is_reached(s, f, from)
        && match exit(s, f, from) {
            Exit::Unknown | Exit::Nowhere { .. } => false,
            Exit::To(targets) => targets.contains(&to),
            Exit::Invoke { returns, unwinds } => {
                if f.successors(from)[0] == to {
                    returns
                } else {
                    unwinds
                }
            }
            Exit::Anywhere => true,
        }
}

pub(super) fn is_live(s: &mut Solver, f: View, inst: Inst) -> bool {
    is_reached(s, f, f.block_of(inst))
        && match exit(s, f, f.block_of(inst)) {
            Exit::Unknown => false,
            Exit::Nowhere { before } => {
                std::iter::successors(Some(before), |&next| f.next_inst(next)).all(|dead| dead != inst)
            }
            _ => true,
        }
}

/// Declares an attribute that is false until an update finds it true.
macro_rules! dead_until_shown {
    ($(#[$doc:meta])* $name:ident, $update:expr) => {
        $(#[$doc])*
        pub(crate) struct $name;

        impl Attribute for $name {
            const NAME: &str = stringify!($name);
            type State = bool;

            fn best() -> bool {
                false
            }

            fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> bool {
                $update(s, f, at)
            }

            fn meet(old: &bool, new: bool) -> bool {
                *old || new
            }

            fn is_worst(is_live: &bool) -> bool {
                *is_live
            }

            fn describe(_: View, is_live: &bool) -> String {
                if *is_live { "live" } else { "dead" }.to_owned()
            }
        }
    };
}

fn has_live_edge(s: &mut Solver, f: View, at: Position) -> bool {
    let (block, dominators) = (f.block_of(at.context(f).expect("a terminator")), s.program.dominators(f));
    // An edge back from the block's own region cannot be the first to reach it.
    let mut entries = f
        .predecessors(block)
        .iter()
        .filter(|&&from| dominators.is_reachable(from) && !dominators.dominates(block, from));
    entries.any(|&from| is_edge_live(s, f, from, block))
}

fn has_live_call(s: &mut Solver, f: View, _: Position) -> bool {
    s.program
        .calls(f.id)
        .is_none_or(|calls| calls.iter().any(|call| may_run(s, s.program.view(call.function), call.inst)))
}

dead_until_shown!(
    /// Of a block, were its function called.
    Reached,
    has_live_edge
);
dead_until_shown!(Called, has_live_call);

/// Whether the instruction is live, in a function that is called.
pub(super) fn may_run(s: &mut Solver, f: View, inst: Inst) -> bool {
    s.get::<Called>(f, Position::Function) && is_live(s, f, inst)
}

/// The live instructions of a function, in reverse postorder.
struct IsDead;

impl Attribute for IsDead {
    const NAME: &str = "IsDead";
    type State = Rc<[Inst]>;

    fn best() -> Rc<[Inst]> {
        Rc::default()
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, _: Position) -> Rc<[Inst]> {
        let mut live = Vec::with_capacity(f.inst_count());
        for &block in s.program.dominators(f).order() {
            match if is_reached(s, f, block) { exit(s, f, block) } else { Exit::Unknown } {
                Exit::Unknown => {}
                Exit::Nowhere { before } => live.extend(f.insts(block).take_while(|&inst| inst != before)),
                _ => live.extend(f.insts(block)),
            }
        }
        live.into()
    }

    fn meet(_: &Rc<[Inst]>, new: Rc<[Inst]>) -> Rc<[Inst]> {
        new
    }

    fn is_worst(_: &Rc<[Inst]>) -> bool {
        false
    }

    fn describe(f: View, live: &Rc<[Inst]>) -> String {
        format!("Live[#instructions {}/{}]", live.len(), f.inst_count())
    }
}

pub(crate) fn live_insts(s: &mut Solver, f: View) -> Rc<[Inst]> {
    s.get::<IsDead>(f, Position::Function)
}
