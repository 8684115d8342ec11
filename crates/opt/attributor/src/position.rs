//! The places that an attribute can be about.

use lanewright_analysis::View;
use lanewright_ir::{AttrList, Attrs, Inst, Value, ValueKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Position {
    Function,
    Return,
    Argument(u32),
    CallSite(Inst),
    CallArgument(Inst, u32),
    CallReturn(Inst),
    /// Any other value. A block is known by its terminator.
    Floating(Value),
}

impl Position {
    pub fn of(f: View, value: Value) -> Position {
        match value.kind() {
            ValueKind::Argument(index) => Position::Argument(index as u32),
            ValueKind::Inst(inst) if f.callee(inst).is_some() => Position::CallReturn(inst),
            _ => Position::Floating(value),
        }
    }

    pub fn value(self, f: View) -> Option<Value> {
        match self {
            Position::Function | Position::Return | Position::CallSite(_) => None,
            Position::Argument(index) => Some(Value::argument(index as usize)),
            Position::CallArgument(call, index) => Some(f.operand(call, index as usize)),
            Position::CallReturn(call) => Some(call.into()),
            Position::Floating(value) => Some(value),
        }
    }

    /// The instruction at which the attribute holds.
    pub fn context(self, f: View) -> Option<Inst> {
        match self {
            Position::Function | Position::Return | Position::Argument(_) => f.first_inst(f.entry()),
            Position::CallSite(call) | Position::CallArgument(call, _) | Position::CallReturn(call) => Some(call),
            Position::Floating(value) => value.as_inst(),
        }
    }

    /// The attributes that the IR has here. A call has its own and its callee's.
    pub fn stated(self, f: View) -> [Attrs; 2] {
        let pick = |list: &AttrList| match self {
            Position::Function | Position::CallSite(_) => list.function,
            Position::Return | Position::CallReturn(_) => list.result,
            Position::Argument(index) | Position::CallArgument(_, index) => list.parameter(index as usize),
            Position::Floating(_) => Attrs::NONE,
        };
        match self {
            Position::CallSite(call) | Position::CallArgument(call, _) | Position::CallReturn(call) => {
                f.call_attrs(call, pick)
            }
            _ => [pick(&f.info().attrs), Attrs::NONE],
        }
    }

    pub fn has(self, f: View, kind: lanewright_ir::AttrKind) -> bool {
        self.stated(f).iter().any(|&attrs| f.cx.has_attr(attrs, kind))
    }
}
