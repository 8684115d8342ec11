//! Attributes that a function has if each of its live instructions allows it.

use super::liveness::live_insts;
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Inst, Op};
use std::marker::PhantomData;

pub(super) trait Property: 'static {
    const NAME: &'static str;
    const KIND: AttrKind;

    /// Of an instruction that has no callee.
    fn allows(f: View, inst: Inst) -> bool;

    /// Whether other attributes imply it, of a function or a call.
    fn is_implied(_s: &mut Solver, _f: View, _at: Position) -> bool {
        false
    }

    /// What the function as a whole must fulfil besides.
    fn allows_body(_s: &mut Solver, _f: View) -> bool {
        true
    }

    /// Whether the callee matters for this call. A caller's property may hold whatever the callee does.
    fn depends_on_callee(_call: Op) -> bool {
        true
    }
}

pub(super) struct Holds<P>(PhantomData<P>);

pub(super) fn holds_for_call<P: Property>(s: &mut Solver, f: View, call: Inst) -> bool {
    f.call_has(call, P::KIND) || s.get::<Holds<P>>(f, Position::CallSite(call))
}

impl<P: Property> Attribute for Holds<P> {
    const NAME: &'static str = P::NAME;
    type State = bool;

    fn best() -> bool {
        true
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> bool {
        let by_body = |s: &mut Solver<'a>| match at {
            Position::CallSite(call) => {
                s.program.callee(f, call).is_some_and(|callee| s.get::<Self>(callee, Position::Function))
            }
            _ => {
                let is_call = |&&inst: &&Inst| f.callee(inst).is_some();
                let live = live_insts(s, f);
                live.iter().filter(|inst| !is_call(inst)).all(|&inst| P::allows(f, inst))
                    && P::allows_body(s, f)
                    && live
                        .iter()
                        .filter(is_call)
                        .all(|&call| !P::depends_on_callee(f.op(call)) || holds_for_call::<P>(s, f, call))
            }
        };
        at.has(f, P::KIND) || by_body(s) || P::is_implied(s, f, at)
    }

    fn meet(old: &bool, new: bool) -> bool {
        *old && new
    }

    fn is_worst(holds: &bool) -> bool {
        !holds
    }

    fn describe(_: View, holds: &bool) -> String {
        format!("{}{}", if *holds { "" } else { "not-" }, P::KIND.keyword())
    }
}

pub(super) fn manifest<'a, P: Property>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    if s.get::<Holds<P>>(f, at) { f.cx.with_attr(attrs, P::KIND) } else { attrs }
}
