//! Where a position gets its value from, when it only passes values on. All attributes of values flow along this.

use super::liveness::{is_edge_live, live_insts, may_run};
use super::values::PotentialValues;
use crate::callers::Caller;
use crate::position::Position;
use crate::program::PASSED_IN_MEMORY;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{Op, Value};

/// Calls `visit` with each live source until it returns false. False if the position makes a value of its own.
pub(super) fn for_each_source<'a>(
    s: &mut Solver<'a>,
    f: View<'a>,
    at: Position,
    mut visit: impl FnMut(&mut Solver<'a>, View<'a>, Position) -> bool,
) -> bool {
    let (program, local) = (s.program, |value: Value| Position::of(f, value));
    match at {
        Position::Return => {
            let live = live_insts(s, f);
            live.iter().filter(|&&inst| f.op(inst) == Op::Ret).all(|&end| visit(s, f, local(f.operand(end, 0))))
        }
        Position::Argument(index) => {
            let is_plain = !PASSED_IN_MEMORY.iter().any(|&kind| at.has(f, kind));
            let is_passed = |calls: &&[Caller]| is_plain && calls.iter().all(|call| call.operand_for(index).is_some());
            let Some(calls) = program.calls(f.id).filter(is_passed) else { return false };
            calls.iter().all(|call| {
                let caller = program.view(call.function);
                !may_run(s, caller, call.inst)
                    || call
                        .operand_for(index)
                        .is_some_and(|operand| visit(s, caller, Position::CallArgument(call.inst, operand)))
            })
        }
        Position::CallArgument(call, index) => visit(s, f, local(f.operand(call, index as usize))),
        Position::CallReturn(call) => {
            let Some(callee) = program.callee(f, call) else { return false };
            visit(s, callee, Position::Return)
        }
        Position::Floating(value) => match (value.as_inst(), f.definition(value)) {
            (Some(phi), Some((Op::Phi, _))) => f
                .incoming(phi)
                .all(|(from, value)| !is_edge_live(s, f, from, f.block_of(phi)) || visit(s, f, local(value))),
            (_, Some((Op::Select, &[condition, if_true, if_false]))) => {
                let conditions = PotentialValues::of(s, f, condition);
                (!conditions.may_be_bool(f.cx, true) || visit(s, f, local(if_true)))
                    && (!conditions.may_be_bool(f.cx, false) || visit(s, f, local(if_false)))
            }
            _ => return false,
        },
        Position::Function | Position::CallSite(_) => return false,
    };
    true
}
