//! `noreturn`: no `ret` is live.

use super::property::Property;
use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Inst, Intrinsic, Op};

pub(super) struct NoReturn;

impl Property for NoReturn {
    const NAME: &str = "NoReturn";
    const KIND: AttrKind = AttrKind::NoReturn;

    fn allows(f: View, inst: Inst) -> bool {
        f.op(inst) != Op::Ret
    }

    fn is_implied(_: &mut Solver, f: View, at: Position) -> bool {
        matches!(at, Position::CallSite(call) if f.op(call).intrinsic() == Some(Intrinsic::Trap))
    }

    fn depends_on_callee(_: Op) -> bool {
        false
    }
}
