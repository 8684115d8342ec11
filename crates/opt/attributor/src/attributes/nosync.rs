//! `nosync`: the function does not communicate with other threads.

use super::property::Property;
use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Inst, Op};

pub(super) struct NoSync;

impl Property for NoSync {
    const NAME: &str = "NoSync";
    const KIND: AttrKind = AttrKind::NoSync;

    fn allows(f: View, inst: Inst) -> bool {
        !f.is_volatile(inst)
            && match f.op(inst) {
                Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) => !access.ordering.synchronizes(),
                Op::CmpXchg { access, failure, .. } => !access.ordering.synchronizes() && !failure.synchronizes(),
                Op::Fence(access) => f.cx.name_bytes(access.scope) == b"singlethread",
                _ => true,
            }
    }

    /// An ordered or volatile access counts as a write, so a call that only reads has none.
    fn is_implied(_: &mut Solver, f: View, at: Position) -> bool {
        matches!(at, Position::CallSite(call) if !f.memory_effect(call).writes() && !at.has(f, AttrKind::Convergent))
    }
}
