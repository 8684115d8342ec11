//! The live uses of a pointer and of the pointers that are derived from it.

use super::captures::{Capture, RETURNED};
use super::liveness::is_live;
use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{CastOp, Inst, Op};
use rustc_hash::FxHashSet;

const MAX_USES: usize = 2000;

/// Whether `accept` holds of each user and the index of its operand, but for those that only derive a pointer.
pub(super) fn all_uses<'a>(
    s: &mut Solver<'a>,
    f: View<'a>,
    at: Position,
    mut accept: impl FnMut(&mut Solver<'a>, Inst, usize) -> bool,
) -> bool {
    let (mut work, mut seen, mut budget) = (Vec::from_iter(at.value(f)), FxHashSet::default(), MAX_USES);
    while let Some(pointer) = work.pop() {
        for used in f.uses(pointer) {
            budget -= 1;
            let derives = match f.op(used.user) {
                _ if budget == 0 => return false,
                Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => true,
                _ if !is_live(s, f, used.user) => false,
                _ if !accept(s, used.user, used.index) => return false,
                _ => {
                    let is_argument = f.callee(used.user).is_some() && used.index < f.call_arguments(used.user).len();
                    is_argument
                        && !f.is_unused(used.user)
                        && s.get::<Capture>(f, Position::CallArgument(used.user, used.index as u32)) & RETURNED != 0
                }
            };
            work.extend((derives && seen.insert(used.user)).then_some(lanewright_ir::Value::from(used.user)));
        }
    }
    true
}
