//! `nounwind`: no exception leaves the function.

use super::property::Property;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Inst, Op};

pub(super) struct NoUnwind;

impl Property for NoUnwind {
    const NAME: &str = "NoUnwind";
    const KIND: AttrKind = AttrKind::NoUnwind;

    fn allows(f: View, inst: Inst) -> bool {
        // An exception that no clause names passes a pad by, and the search for a handler passes cleanups too.
        let catches_all = || {
            f.operands(inst).iter().any(|&clause| {
                f.cx.is_zero(clause) && f.cx.member_count(f.type_of(clause)).is_none_or(|count| count == 0)
            })
        };
        match f.op(inst) {
            Op::LandingPad { .. } => catches_all(),
            Op::CleanupPad => false,
            op => !f.may_unwind(inst) || op == Op::CatchSwitch { has_unwind: true },
        }
    }

    /// The pad of an `invoke` is live if the callee unwinds, and answers for it.
    fn depends_on_callee(call: Op) -> bool {
        !matches!(call, Op::Invoke(_))
    }
}
