//! `norecurse`: the function is in no cycle of calls, and unknown code is never called below it or never calls it.

use super::property::{Holds, Property};
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Inst};

/// Nothing that the function calls comes back into the module unseen.
struct NoCallback;

impl Property for NoCallback {
    const NAME: &str = "NoCallback";
    const KIND: AttrKind = AttrKind::NoCallback;

    fn allows(_: View, _: Inst) -> bool {
        true
    }

    /// A callee that came back to its caller would be on a path to itself.
    fn is_implied(_: &mut Solver, f: View, at: Position) -> bool {
        matches!(at, Position::CallSite(_)) && at.has(f, AttrKind::NoRecurse)
    }
}

struct NoRecurse;

impl Attribute for NoRecurse {
    const NAME: &str = "NoRecurse";
    type State = bool;

    fn best() -> bool {
        true
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> bool {
        let program = s.program;
        let by_callers = |s: &mut Solver| {
            program
                .calls(f.id)
                .filter(|_| !program.is_callback(f.id))
                .is_some_and(|calls| calls.iter().all(|call| s.get::<Self>(program.view(call.function), at)))
        };
        let is_known = !program.is_in_cycle[f.id] && program.is_exact(f.id);
        at.has(f, AttrKind::NoRecurse) || (is_known && (s.get::<Holds<NoCallback>>(f, at) || by_callers(s)))
    }

    fn meet(old: &bool, new: bool) -> bool {
        *old && new
    }

    fn is_worst(holds: &bool) -> bool {
        !holds
    }

    fn describe(_: View, holds: &bool) -> String {
        if *holds { "norecurse" } else { "may-recurse" }.to_owned()
    }
}

pub(super) fn manifest<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    if s.get::<NoRecurse>(f, at) { f.cx.with_attr(attrs, AttrKind::NoRecurse) } else { attrs }
}
