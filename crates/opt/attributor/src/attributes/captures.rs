//! `captures(none)`: nothing of a pointer outlives the call.

use super::memory::Memory;
use super::nounwind::NoUnwind;
use super::property::Holds;
use super::uses::all_uses;
use super::willreturn::WillReturn;
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Captures, Inst, Op, Type};

/// Something may depend on the address.
pub(super) const ADDRESS: u8 = 1;
/// There may be a copy that no walk of the uses finds.
pub(super) const PROVENANCE: u8 = 2;
/// The result may be derived from it.
pub(super) const RETURNED: u8 = 4;
const ALL: u8 = ADDRESS | PROVENANCE | RETURNED;

pub(super) struct Capture;

fn stated(f: View, at: Position) -> u8 {
    let of_set = |attrs: Attrs| {
        let Some(bits) = f.cx.int_attr(attrs, AttrKind::Captures) else { return ALL };
        let kinds = [(0x33, ADDRESS), (0x0c, PROVENANCE), (0xc0, RETURNED)];
        kinds.iter().filter(|kind| bits & kind.0 != 0).fold(0, |all, kind| all | kind.1)
    };
    let [own, callee] = at.stated(f).map(of_set);
    own & callee
}

fn by_use(s: &mut Solver, f: View, user: Inst, index: usize) -> u8 {
    let if_volatile = if f.is_volatile(user) { ADDRESS } else { 0 };
    match (f.op(user), index) {
        (Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::VaArg, 0) | (Op::Store(_), 1) => if_volatile,
        (Op::ICmp(_), _) => ADDRESS,
        (Op::Ret, _) => RETURNED,
        (Op::Intrinsic(..), _) if !f.call_captures(user, index) => if_volatile,
        _ if f.callee(user).is_none() => ALL,
        _ if index < f.call_arguments(user).len() => {
            match s.get::<Capture>(f, Position::CallArgument(user, index as u32)) {
                found if found & PROVENANCE != 0 => ALL,
                found => found & !RETURNED,
            }
        }
        _ => {
            if index + 1 == f.operands(user).len() {
                0
            } else {
                ALL
            }
        }
    }
}

/// Whether a function or a call has no way to tell anything.
fn is_mute(s: &mut Solver, f: View, whole: Position, result: Type) -> bool {
    result == Type::VOID
        && !s.get::<Memory>(f, whole).overall().writes()
        && s.get::<Holds<NoUnwind>>(f, whole)
        && s.get::<Holds<WillReturn>>(f, whole)
}

impl Attribute for Capture {
    const NAME: &str = "NoCapture";
    type State = u8;

    fn best() -> u8 {
        0
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> u8 {
        let limit = if matches!(at, Position::Argument(_) | Position::CallArgument(..)) { stated(f, at) } else { ALL };
        let mut found = 0;
        match at {
            _ if limit == 0 => {}
            Position::CallArgument(..) if at.has(f, AttrKind::ByVal) => {}
            Position::CallArgument(call, index) => {
                let callee = s.program.callee(f, call).filter(|callee| (index as usize) < callee.argument_count());
                found = match callee {
                    Some(callee) => s.get::<Self>(callee, Position::Argument(index)),
                    None => {
                        if is_mute(s, f, Position::CallSite(call), f.type_of(call)) {
                            0
                        } else {
                            ALL
                        }
                    }
                };
            }
            _ => {
                let add = |s: &mut Solver<'a>, user, index| {
                    found |= by_use(s, f, user, index);
                    found != ALL
                };
                if !all_uses(s, f, at, add) {
                    found = ALL;
                }
            }
        }
        found & limit
    }

    fn meet(old: &u8, new: u8) -> u8 {
        old | new
    }

    fn is_worst(found: &u8) -> bool {
        *found == ALL
    }

    fn describe(_: View, found: &u8) -> String {
        let kinds = [(ADDRESS, "address"), (PROVENANCE, "provenance"), (RETURNED, "returned")];
        let names: Vec<&str> = kinds.iter().filter(|kind| found & kind.0 != 0).map(|kind| kind.1).collect();
        format!("captures({})", if names.is_empty() { "none".to_owned() } else { names.join(",") })
    }
}

pub(super) fn manifest<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    let is_kept =
        s.get::<Capture>(f, at) != 0 && !is_mute(s, f, Position::Function, f.cx.signature(f.globals[f.id].ty).0);
    if is_kept {
        attrs
    } else {
        f.cx.with_attr(attrs, lanewright_ir::Attribute::int(AttrKind::Captures, Captures::NONE.0))
    }
}
