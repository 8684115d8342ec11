//! The steps for the intrinsics that the IR models.

use super::{Translated, Translator};
use crate::code::{Arithmetic, Cell, Masked, Span, Step};
use lanewright_ir::{BinOp, Inst, Intrinsic, Op, Type};

/// The library functions that stand in for intrinsics.
pub const HELPERS: [(Intrinsic, &str); 9] = [
    (Intrinsic::Memcpy, "memmove"),
    (Intrinsic::Memmove, "memmove"),
    (Intrinsic::Memset, "memset"),
    (Intrinsic::VaStart, "llvm.va_start"),
    (Intrinsic::VaCopy, "llvm.va_copy"),
    (Intrinsic::StackSave, "llvm.stacksave"),
    (Intrinsic::StackRestore, "llvm.stackrestore"),
    (Intrinsic::ReadCycleCounter, "clock"),
    (Intrinsic::Trap, "abort"),
];

/// What our own intrinsics have become in IR that was written for a processor.
const EXPANSIONS: [(&str, Intrinsic); 7] = [
    ("llvm.x86.sse.rcp.ps", Intrinsic::RcpEstimate),
    ("llvm.x86.avx.rcp.ps", Intrinsic::RcpEstimate),
    ("llvm.x86.avx512.rcp14.p", Intrinsic::RcpEstimate),
    ("llvm.x86.sse.rsqrt.ps", Intrinsic::RsqrtEstimate),
    ("llvm.x86.avx.rsqrt.ps", Intrinsic::RsqrtEstimate),
    ("llvm.x86.avx512.rsqrt14.p", Intrinsic::RsqrtEstimate),
    ("llvm.experimental.vector.compress.", Intrinsic::Compress),
];

impl Translator<'_> {
    pub(super) fn permutes_pair(&self, inst: Inst) -> bool {
        let name = self.body.called_global(inst).map(|id| self.cx.name_bytes(self.module.globals[id].name));
        name.is_some_and(|name| name.starts_with(b"llvm.x86.avx512.vpermi2var."))
    }

    /// Both sources are copied to the spare registers.
    fn permute_pair(&mut self, inst: Inst, sources: [Span; 2], indices: Span) -> Option<Step> {
        let out = self.results[inst];
        sources.iter().chain([&indices]).all(|input| input.count == out.count).then_some(())?;
        let vector = Span { count: 2 * out.count, ..self.spare(inst) };
        for (half, source) in (0..).zip(sources) {
            self.copy(Span { start: vector.start + half * out.count, ..out }, source.start);
        }
        let step = |lane| Step::Extract { out: out.start + lane, vector, index: indices.start + lane };
        (1..out.count).for_each(|lane| self.emit(step(lane)));
        Some(step(0))
    }

    /// Nothing for a `pshufb` whose indices may ask for zeros, as ours never do.
    fn permute_narrow(&mut self, name: &[u8], inst: Inst, vector: Span, indices: Span) -> Option<Step> {
        let (out, chosen) = (self.results[inst], self.body.operand(inst, 1));
        let is_small = |value| self.cx.as_int(value).is_some_and(|bound| bound <= i8::MAX as u128);
        let is_masked =
            matches!(self.body.definition(chosen), Some((Op::Binary(BinOp::And), &[_, bound])) if is_small(bound));
        let is_plain =
            name.starts_with(b"llvm.x86.avx512.permvar.") || (name == b"llvm.x86.ssse3.pshuf.b.128" && is_masked);
        if !is_plain || [vector.count, indices.count] != [out.count; 2] {
            return None;
        }
        let step = |lane| Step::Extract { out: out.start + lane, vector, index: indices.start + lane };
        (1..out.count).for_each(|lane| self.emit(step(lane)));
        Some(step(0))
    }

    /// A `psadbw` with zeros sums each half.
    fn sum_bytes(&mut self, inst: Inst, bytes: Span) -> Option<Step> {
        let out = self.results[inst];
        if !self.cx.is_zero(self.body.operand(inst, 1)) || [bytes.count, out.count] != [16, 2] {
            return None;
        }
        let [low, high] = [0, 1].map(|half| {
            let (sum, first) = (out.start + half, bytes.start + 8 * half);
            self.copy(Span { start: sum, count: 1 }, first);
            let from = Span { start: first + 1, count: 7 };
            Step::Reduce { operation: Arithmetic::Binary(BinOp::Add), bits: 64, out: sum, from }
        });
        self.emit(low);
        Some(high)
    }

    /// Nothing for a call that keeps some lanes of another vector, as ours never do.
    pub(super) fn expanded_intrinsic(&mut self, name: &[u8], inst: Inst, inputs: &[Span]) -> Option<Step> {
        if let ([value, _], true) = (inputs, name.starts_with(b"llvm.arithmetic.fence.")) {
            return Some(Step::Copy { out: self.results[inst], from: value.start });
        }
        if let (&[low, indices, high, _], true) = (inputs, self.permutes_pair(inst)) {
            return self.permute_pair(inst, [low, high], indices);
        }
        if let (&[bytes, _, _], b"llvm.x86.sse2.psad.bw") = (inputs, name) {
            return self.sum_bytes(inst, bytes);
        }
        if let &[vector, indices, _] = inputs
            && let Some(step) = self.permute_narrow(name, inst, vector, indices)
        {
            return Some(step);
        }
        let intrinsic = EXPANSIONS.iter().find(|row| name.starts_with(row.0.as_bytes()))?.1;
        let (ty, out, arguments) = (self.body.type_of(inst), self.results[inst], self.body.call_arguments(inst));
        let (bits, last) = (self.width(ty), arguments.get(2).copied());
        (bits <= 64 && self.body.type_of(*arguments.first()?) == ty).then_some(())?;
        if intrinsic == Intrinsic::Compress {
            (self.cx.is_undef_or_poison(last?) && inputs[1].count == out.count).then_some(())?;
            return Some(Step::Compress { out, values: inputs[0].start, mask: inputs[1].start });
        }
        last.is_none_or(|mask| self.cx.is_all_ones(mask)).then_some(())?;
        Some(self.lanes(Arithmetic::Intrinsic(intrinsic, bits), bits, out, &inputs[..1]))
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, inst: Inst, inputs: &[Span]) -> Translated {
        use Intrinsic::*;
        let (ty, out, operands) = (self.body.type_of(inst), self.results[inst], self.body.operands(inst));
        if let Some(index) = HELPERS.iter().position(|helper| helper.0 == intrinsic) {
            let callee = self.cells(&[Cell::of(self.helpers[index])]).start;
            return self.call_address(callee, inst, inputs);
        }
        let bits = operands.first().map_or(0, |&first| self.width(self.body.type_of(first)));
        let step = match intrinsic {
            Assume | Prefetch | NoAliasScopeDecl | VaEnd => return Ok(()),
            LifetimeStart | LifetimeEnd => {
                Step::Lifetime { address: inputs[0].start, starts: intrinsic == LifetimeStart }
            }
            Expect => Step::Copy { out, from: inputs[0].start },
            IsConstant => Step::Copy { out, from: self.number(0)?.start },
            ObjectSize => {
                let unknown = self.cx.int(ty, if self.cx.is_zero(operands[1]) { -1 } else { 0 });
                Step::Copy { out, from: self.value(unknown.into())?.start }
            }
            MaskedLoad | Gather => {
                self.copy(out, inputs[2].start);
                self.masked(ty, out, operands[0], inputs[1], false)?
            }
            MaskedStore | Scatter => {
                self.masked(self.body.type_of(operands[0]), inputs[0], operands[1], inputs[2], true)?
            }
            Permute if bits <= 64 => {
                for lane in 0..out.count {
                    self.emit(Step::Extract {
                        out: out.start + lane,
                        vector: inputs[0],
                        index: inputs[1].start + lane,
                    });
                }
                return Ok(());
            }
            Compress if bits <= 64 => Step::Compress { out, values: inputs[0].start, mask: inputs[1].start },
            _ if !self.is_native(inst) => self.folded(inst, inputs)?,
            _ if intrinsic.is_lanewise() => {
                let mut inputs = inputs.to_vec();
                if intrinsic == IsFpClass {
                    let classes = Cell::of(self.cx.as_int(operands[1]).unwrap_or(0) as u64);
                    inputs[1] = self.cells(&vec![classes; out.count as usize]);
                }
                self.lanes(Arithmetic::Intrinsic(intrinsic, self.width(ty)), bits, out, &inputs)
            }
            _ => match intrinsic.overflow_check() {
                Some((op, _)) => {
                    let (values, flags) = (
                        Span { start: out.start, ..inputs[0] },
                        Span { start: out.start + inputs[0].count, ..inputs[0] },
                    );
                    self.emit(self.lanes(Arithmetic::Binary(op), bits, values, inputs));
                    self.lanes(Arithmetic::Overflows(intrinsic), bits, flags, inputs)
                }
                None => self.reduction(intrinsic, inst, inputs)?,
            },
        };
        self.emit(step);
        Ok(())
    }

    fn masked(
        &mut self,
        ty: Type,
        values: Span,
        address: lanewright_ir::Value,
        mask: Span,
        is_store: bool,
    ) -> Translated<Step> {
        let bytes @ (1 | 2 | 4 | 8) = self.width(ty) as usize / 8 else {
            return Err("a masked access of this type cannot be run".into());
        };
        self.bounds(address, bytes as u64, Some(mask), is_store)?;
        Ok(Step::Masked(Box::new(Masked {
            values,
            addresses: self.value(address)?,
            mask: mask.start,
            bytes,
            is_store,
        })))
    }

    fn reduction(&mut self, intrinsic: Intrinsic, inst: Inst, inputs: &[Span]) -> Translated<Step> {
        let (bits, out, vector) = (self.width(self.body.type_of(inst)), self.results[inst], inputs[inputs.len() - 1]);
        let operation = match (intrinsic, intrinsic.reduction_step()) {
            (_, Some(Op::Binary(op))) => Arithmetic::Binary(op),
            (_, Some(Op::Intrinsic(step, _))) => Arithmetic::Intrinsic(step, bits),
            (Intrinsic::ReduceFAdd, _) => Arithmetic::Binary(BinOp::FAdd),
            (Intrinsic::ReduceFMul, _) => Arithmetic::Binary(BinOp::FMul),
            (Intrinsic::ReduceFMin, _) => Arithmetic::Intrinsic(Intrinsic::MinNum, bits),
            (Intrinsic::ReduceFMax, _) => Arithmetic::Intrinsic(Intrinsic::MaxNum, bits),
            _ => return Err(format!("`{}` cannot be run", intrinsic.base_name())),
        };
        if intrinsic == Intrinsic::ReduceOr && self.body.users(inst).any(|user| self.body.op(user) == Op::CondBr) {
            let mask = self.selecting_mask(self.body.operand(inst, 0))?;
            self.emit(Step::Conditions { lanes: vector, mask });
        }
        self.copy(out, inputs[0].start);
        let from =
            if intrinsic.arity() == 2 { vector } else { Span { start: vector.start + 1, count: vector.count - 1 } };
        Ok(Step::Reduce { operation, bits, out: out.start, from })
    }
}
