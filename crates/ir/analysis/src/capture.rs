//! Capture tracking: whether a pointer can be reached other than through the values derived from it.

use crate::View;
use lanewright_ir::{AttrKind, Captures, CastOp, Effect, Inst, Op, Value};
use rustc_hash::FxHashSet;

const MAX_USES: usize = 4000;

/// Sets of the components of [`Captures`], whether returned or not.
const EVERYTHING: u64 = 0xff;
const PROVENANCE: u64 = 0xcc;
const WRITE_PROVENANCE: u64 = 0x88;

impl View<'_> {
    /// Whether a call may keep the pointer that it is given as operand `index`, or return it.
    pub fn call_captures(self, call: Inst, index: usize) -> bool {
        self.captured_by_call(call, index) != Captures::NONE
    }

    /// Whether the pointer that a call is given as operand `index` is written through, by it or by anything later.
    pub fn call_may_write_through(self, call: Inst, index: usize) -> bool {
        self.captured_by_call(call, index).0 & WRITE_PROVENANCE != 0
            || (self.memory_effect(call) & self.argument_effect(call, index)).writes()
    }

    fn captured_by_call(self, call: Inst, index: usize) -> Captures {
        let all_if = |captures: bool| Captures(if captures { EVERYTHING } else { 0 });
        if let Some(intrinsic) = self.op(call).intrinsic() {
            use lanewright_ir::Intrinsic::*;
            return all_if(match intrinsic {
                MaskedStore | Scatter => index == 0,
                MaskedLoad | Gather => index == 2,
                _ => intrinsic.effect() == Effect::Pure,
            });
        }
        if index >= self.call_arguments(call).len() {
            return all_if(index + 1 != self.operands(call).len());
        }
        let allowed = |attrs| match self.cx.int_attr(attrs, AttrKind::Captures) {
            Some(components) => components,
            None => all_if(!self.cx.has_attr(attrs, AttrKind::ByVal)).0,
        };
        let [site, callee] = self.call_attrs(call, |list| list.parameter(index)).map(allowed);
        Captures(site & callee)
    }

    /// Calls `visit` with each instruction that captures `pointer`, until it returns true, and says whether it did.
    /// True also if there are too many uses to look at. A comparison counts unless it is with null.
    pub fn find_capture(self, pointer: Value, visit: impl FnMut(Inst) -> bool) -> bool {
        self.find_capture_of(pointer, EVERYTHING, visit)
    }

    /// Like [`find_capture`](Self::find_capture), but calls that learn only the address do not count.
    pub fn find_escape(self, pointer: Value, visit: impl FnMut(Inst) -> bool) -> bool {
        self.find_capture_of(pointer, PROVENANCE, visit)
    }

    fn find_capture_of(self, pointer: Value, components: u64, mut visit: impl FnMut(Inst) -> bool) -> bool {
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
                    op if op.call().is_some() => self.captured_by_call(at.user, at.index).0 & components != 0,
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
