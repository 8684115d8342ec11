//! Capture tracking: whether a pointer can be reached other than through the values derived from it.

use crate::View;
use lanewright_ir::{AttrKind, Captures, CastOp, Effect, Inst, Op, Value};
use rustc_hash::FxHashSet;

const MAX_USES: usize = 4000;

impl View<'_> {
    /// Whether a call may keep the pointer that it is given as operand `index`, or return it.
    pub fn call_captures(self, call: Inst, index: usize) -> bool {
        if let Some(intrinsic) = self.op(call).intrinsic() {
            use lanewright_ir::Intrinsic::*;
            return match intrinsic {
                MaskedStore | Scatter => index == 0,
                MaskedLoad | Gather => index == 2,
                _ => intrinsic.effect() == Effect::Pure,
            };
        }
        if index >= self.call_arguments(call).len() {
            return index + 1 != self.operands(call).len();
        }
        let keeps_none = |attrs| {
            self.cx.int_attr(attrs, AttrKind::Captures) == Some(Captures::NONE.0)
                || self.cx.has_attr(attrs, AttrKind::ByVal)
        };
        !self.call_attrs(call, |list| list.parameter(index)).into_iter().any(keeps_none)
    }

    /// Calls `visit` with each instruction that captures `pointer`, until it returns true, and says whether it did.
    /// True also if there are too many uses to look at. A comparison counts unless it is with null.
    pub fn find_capture(self, pointer: Value, mut visit: impl FnMut(Inst) -> bool) -> bool {
        let (mut work, mut merges, mut budget) = (vec![pointer], FxHashSet::default(), MAX_USES);
        while let Some(value) = work.pop() {
            for at in self.uses(value) {
                budget -= 1;
                let captures = match self.op(at.user) {
                    _ if budget == 0 => return true,
                    Op::Load(access) => access.volatile,
                    Op::Store(access) => at.index == 0 || access.volatile,
                    Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => at.index != 0 || access.volatile,
                    Op::VaArg => false,
                    Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                        work.push(at.user.into());
                        false
                    }
                    Op::Phi | Op::Select => {
                        work.extend(merges.insert(at.user).then_some(Value::from(at.user)));
                        false
                    }
                    Op::ICmp(_) => !self.cx.is_zero(self.operand(at.user, 1 - at.index)),
                    op if op.call().is_some() => self.call_captures(at.user, at.index),
                    _ => true,
                };
                if captures && visit(at.user) {
                    return true;
                }
            }
        }
        false
    }
}
