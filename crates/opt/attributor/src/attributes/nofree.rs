//! `nofree`: a function frees nothing, or nothing through one of its arguments.

use super::captures::{Capture, PROVENANCE};
use super::property::{Holds, Property, holds_for_call};
use super::uses::all_uses;
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Inst};

pub(super) struct NoFree;

impl Property for NoFree {
    const NAME: &str = "NoFree";
    const KIND: AttrKind = AttrKind::NoFree;

    fn allows(_: View, _: Inst) -> bool {
        true
    }

    fn is_implied(_: &mut Solver, f: View, at: Position) -> bool {
        matches!(at, Position::CallSite(call) if !f.memory_effect(call).writes())
    }
}

struct NotFreed;

impl Attribute for NotFreed {
    const NAME: &str = "NoFree";
    type State = bool;

    fn best() -> bool {
        true
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> bool {
        at.has(f, AttrKind::NoFree)
            || at.has(f, AttrKind::ReadNone)
            || at.has(f, AttrKind::ReadOnly)
            || match at {
                Position::CallArgument(call, index) => {
                    let callee = s.program.callee(f, call).filter(|callee| (index as usize) < callee.argument_count());
                    holds_for_call::<NoFree>(s, f, call)
                        || callee.is_some_and(|callee| s.get::<Self>(callee, Position::Argument(index)))
                }
                _ => {
                    let keeps = |s: &mut Solver<'a>, user: Inst, index: usize| {
                        f.callee(user).is_none()
                            || index + 1 == f.operands(user).len()
                            || s.get::<Self>(f, Position::CallArgument(user, index as u32))
                    };
                    s.get::<Holds<NoFree>>(f, Position::Function)
                        || (s.get::<Capture>(f, at) & PROVENANCE == 0 && all_uses(s, f, at, keeps))
                }
            }
    }

    fn meet(old: &bool, new: bool) -> bool {
        *old && new
    }

    fn is_worst(holds: &bool) -> bool {
        !holds
    }

    fn describe(f: View, holds: &bool) -> String {
        Holds::<NoFree>::describe(f, holds)
    }
}

pub(super) fn manifest_argument<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    if s.get::<NotFreed>(f, at) { f.cx.with_attr(attrs, AttrKind::NoFree) } else { attrs }
}
