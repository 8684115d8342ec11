//! `noalias`: a result that is a new allocation, or an argument that is the only way to its object.

use super::captures::{Capture, PROVENANCE};
use super::liveness::null_is_invalid;
use super::sources::for_each_source;
use super::uses::all_uses;
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Inst, Value};

struct NoAlias;

fn points_nowhere(f: View, pointer: Value) -> bool {
    f.cx.is_undef_or_poison(pointer) || (f.cx.is_zero(pointer) && null_is_invalid(f, f.type_of(pointer)))
}

/// Whether a call's result is a new allocation, of which the caller then makes no copy.
fn is_fresh<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> bool {
    let Position::CallReturn(call) = at else { return false };
    let callee = s.program.callee(f, call);
    (at.has(f, AttrKind::NoAlias) || callee.is_some_and(|callee| s.get::<NoAlias>(callee, Position::Return)))
        && s.get::<Capture>(f, at) & PROVENANCE == 0
}

/// Whether the operand is all that the callee can have of its object.
fn is_only_way<'a>(s: &mut Solver<'a>, f: View<'a>, call: Inst, index: usize) -> bool {
    let object = f.underlying_object(f.operand(call, index));
    let at = Position::of(f, object);
    let is_private =
        |s: &mut Solver<'a>| is_fresh(s, f, at) || (f.is_alloca(object) && s.get::<Capture>(f, at) & PROVENANCE == 0);
    points_nowhere(f, f.operand(call, index))
        || (is_private(s) && all_uses(s, f, at, |_, user, other| user != call || other == index))
}

impl Attribute for NoAlias {
    const NAME: &str = "NoAlias";
    type State = bool;

    fn best() -> bool {
        true
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> bool {
        match at {
            Position::CallArgument(call, index) => is_only_way(s, f, call, index as usize),
            Position::Argument(_) if s.program.is_callback(f.id) => false,
            Position::CallReturn(_) => is_fresh(s, f, at),
            Position::Floating(value) if value.is_constant() => points_nowhere(f, value),
            _ => {
                let mut holds = true;
                let is_merge = for_each_source(s, f, at, |s, f, source| {
                    // To be the only way into a function is not to be new.
                    holds = !matches!(source, Position::Argument(_)) && s.get::<Self>(f, source);
                    holds
                });
                at.has(f, AttrKind::NoAlias) || (is_merge && holds)
            }
        }
    }

    fn meet(old: &bool, new: bool) -> bool {
        *old && new
    }

    fn is_worst(holds: &bool) -> bool {
        !holds
    }

    fn describe(_: View, holds: &bool) -> String {
        if *holds { "noalias" } else { "may-alias" }.to_owned()
    }
}

pub(super) fn manifest<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    if s.get::<NoAlias>(f, at) { f.cx.with_attr(attrs, AttrKind::NoAlias) } else { attrs }
}
