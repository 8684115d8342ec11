//! What a function's surroundings forbid: second returns, float modes, and definitions that may be replaced.

use crate::View;
use lanewright_ir::{AttrKind, Constant, Flags, FloatKind, GlobalId, Inst, Op, Type};

impl View<'_> {
    /// Whether this is a call like `setjmp`, after which control may arrive again by an edge that the flow graph lacks.
    #[inline]
    pub fn returns_twice(self, inst: Inst) -> bool {
        let is_builtin = |id: GlobalId| self.cx.name_bytes(self.globals[id].name) == b"llvm.eh.sjlj.setjmp";
        self.callee(inst).is_some()
            && (self.call_has(inst, AttrKind::ReturnsTwice) || self.called_global(inst).is_some_and(is_builtin))
    }

    /// Whether any call [returns twice](Self::returns_twice). Memory that looks dead may then be read again. This
    /// walks the function, so ask once, and only when there is something to change.
    pub fn calls_returns_twice(self) -> bool {
        self.all_insts().any(|inst| self.returns_twice(inst))
    }

    /// Whether arithmetic and comparisons on this float type, or vector of it, treat subnormals as IEEE 754 says. If
    /// not, `x * 1.0` may differ from `x`, and `x == 0.0` may hold for a subnormal.
    pub fn keeps_subnormals(self, ty: Type) -> bool {
        let mode = |key| self.cx.text_attr(self.info().attrs.function, key);
        let own = mode("denormal-fp-math-f32").filter(|_| self.cx.float_kind(ty) == Some(FloatKind::Float));
        own.or_else(|| mode("denormal-fp-math")).is_none_or(|mode| matches!(mode, b"" | b"ieee" | b"ieee,ieee"))
    }

    /// [`fold_wrapping`](lanewright_ir::Context::fold_wrapping), unless the result depends on this function's float
    /// environment. Passes fold with this.
    pub fn fold(self, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
        let result = self.cx.fold_wrapping(op, flags, ty, operands)?;
        let is_float = |&operand: &Constant| self.cx.float_kind(self.cx.constant_type(operand)).is_some();
        if !op.reads_float_mode() || !operands.iter().any(is_float) {
            return Some(result);
        }
        let is_flushed =
            |&value: &Constant| self.cx.has_subnormal(value) && !self.keeps_subnormals(self.cx.constant_type(value));
        let is_strict = op.call().is_some() && self.has_attr(AttrKind::StrictFp);
        (!is_strict && !operands.iter().chain([&result]).any(is_flushed)).then_some(result)
    }
}
