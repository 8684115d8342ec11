//! The steps for each instruction.
//!
//! Lowering leaves its masks in plain sight, and the checks read them off: lanes narrow by `select mask, x, false`, a
//! divisor is `select mask, x, 1`, and a varying branch tests `llvm.vector.reduce.or` of its lanes.

use super::{Translated, Translator};
use crate::code::{Argument, Arithmetic, Call, Folded, Lanes, Register, Span, Step};
use lanewright_ir::{
    BinOp, CastOp, ConstantKind, Entity, FloatKind, Inst, IntPred, Intrinsic, List, Op, Ordering, RmwOp, Type, Value,
};
use smallvec::SmallVec;

/// How far a value is traced back for its lane.
const MAX_TRACE: usize = 6;

impl Translator<'_> {
    pub(super) fn instruction(&mut self, inst: Inst) -> Translated {
        let (cx, body) = (self.cx, self.body);
        let (op, ty, operands, out) = (body.op(inst), body.type_of(inst), body.operands(inst), self.results[inst]);
        if let Some(ConstantKind::Asm(asm)) = body.callee(inst).and_then(|callee| cx.lane_kind(callee))
            && cx.name_bytes(asm.code).is_empty()
            && out.count == 0
            && matches!(op, Op::Call(_))
        {
            return Ok(());
        }
        let inputs =
            operands.iter().map(|&operand| self.value(operand)).collect::<Translated<SmallVec<[Span; 4]>>>()?;
        let first = inputs.first().copied().unwrap_or_default();
        let step = match op {
            Op::Ret => {
                self.taint_result(first);
                Step::Return(first)
            }
            Op::Br => return self.take_edge(body.block_of(inst), body.targets(inst)[0]),
            Op::CondBr => Step::Branch {
                condition: first.start,
                targets: [0, 1].map(|index| self.edge(body.targets(inst)[index])),
            },
            Op::Switch | Op::IndirectBr => self.switch(inst, first)?,
            Op::Unreachable => return Err("the program reaches an `unreachable` instruction".into()),
            Op::Phi => Step::Copy { out, from: self.spare(inst).start },
            Op::Call(_) | Op::Invoke(_) => {
                self.call(inst, &inputs)?;
                return body
                    .targets(inst)
                    .first()
                    .map_or(Ok(()), |&normal| self.take_edge(body.block_of(inst), normal));
            }
            Op::Intrinsic(intrinsic, _) => return self.intrinsic(intrinsic, inst, &inputs),
            Op::Alloca { ty: allocated, .. } => {
                let name = cx.name_text(body.name(inst));
                let what = if name.is_empty() {
                    "a local variable".into()
                } else {
                    format!("the local variable `{}`", name.escape_debug())
                };
                let origin = self.findings.add_origin(what, [(self.code.function, inst)].into_iter().collect());
                Step::Allocate { out: out.start, count: first.start, size: cx.alloc_size(allocated), origin }
            }
            Op::Load(access) => {
                self.bounds(operands[0], cx.store_size(ty), None, false)?;
                let is_atomic = access.ordering != Ordering::NotAtomic;
                Step::Load { out: out.start, address: first.start, shape: self.shape(ty)?, is_atomic }
            }
            Op::Store(access) => {
                let (stored, is_atomic) = (body.type_of(operands[0]), access.ordering != Ordering::NotAtomic);
                self.bounds(operands[1], cx.store_size(stored), None, true)?;
                Step::Store { from: first.start, address: inputs[1].start, shape: self.shape(stored)?, is_atomic }
            }
            Op::Fence(_) => return Ok(()),
            Op::CmpXchg { .. } | Op::AtomicRmw(..) => return self.atomic(inst, &inputs),
            Op::Gep(element) => return self.address(element, operands, &inputs, out),
            Op::Select if first.count == 1 => {
                Step::Choose { out, operands: [0, 1, 2].map(|index| inputs[index].start) }
            }
            Op::Cast(CastOp::BitCast) if self.width(ty) == self.width(body.type_of(operands[0])) => {
                Step::Copy { out, from: first.start }
            }
            Op::Cast(CastOp::BitCast) => {
                let shapes = [self.shape(body.type_of(operands[0]))?, self.shape(ty)?];
                Step::Reinterpret { out: out.start, from: first.start, shapes }
            }
            Op::ExtractValue(path) => {
                Step::Copy { out, from: first.start + self.cells_before(body.type_of(operands[0]), path)? }
            }
            Op::InsertValue(path) => {
                self.copy(out, first.start);
                Step::Copy {
                    out: Span { start: out.start + self.cells_before(ty, path)?, ..inputs[1] },
                    from: inputs[1].start,
                }
            }
            Op::Freeze => self.lanes(Arithmetic::Freeze, 64, out, &inputs),
            Op::ExtractElement if out.count == 1 => {
                Step::Extract { out: out.start, vector: first, index: inputs[1].start }
            }
            Op::InsertElement if inputs[1].count == 1 => {
                self.copy(out, first.start);
                Step::Insert { vector: out, element: inputs[1].start, index: inputs[2].start }
            }
            Op::Shuffle(lanes) if self.width(ty) <= 64 => {
                let poison = self.value(cx.poison(cx.scalar_type(ty)).into())?.start;
                let source = |&lane: &u32| {
                    inputs
                        .get((lane / first.count) as usize)
                        .filter(|_| lane != List::POISON_LANE)
                        .map_or(poison, |from| from.start + lane % first.count)
                };
                Step::Pick { out: out.start, from: cx.list_items(lanes).iter().map(source).collect() }
            }
            Op::Select if self.width(ty) <= 64 => self.lanes(Arithmetic::Select, 1, out, &inputs),
            Op::FNeg
            | Op::Binary(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Cast(_)
            | Op::Select
            | Op::ExtractElement
            | Op::InsertElement
            | Op::Shuffle(_) => self.arithmetic(inst, &inputs)?,
            _ => return Err("exceptions, `callbr` and `va_arg` cannot be run".into()),
        };
        self.emit(step);
        Ok(())
    }

    pub(super) fn lanes(&self, operation: Arithmetic, bits: u32, out: Span, inputs: &[Span]) -> Step {
        let operands = [0, 1, 2]
            .map(|index| inputs.get(index).filter(|input| input.count == out.count).unwrap_or(&inputs[0]).start);
        Step::Compute(operation, Lanes { out, operands, bits })
    }

    /// Whether a cell holds each lane of the result and of the operands, in a format that Rust computes in.
    pub(super) fn is_native(&self, inst: Inst) -> bool {
        let is_native = |ty| match self.cx.float_kind(ty) {
            Some(kind) => matches!(kind, FloatKind::Float | FloatKind::Double),
            None => self.cx.is_aggregate(ty) || self.width(ty) <= 64,
        };
        self.body.operands(inst).iter().all(|&operand| is_native(self.body.type_of(operand)))
            && is_native(self.body.type_of(inst))
    }

    pub(super) fn folded(&self, inst: Inst, inputs: &[Span]) -> Translated<Step> {
        let types = self.body.operands(inst).iter().map(|&operand| self.body.type_of(operand));
        let (operands, ty): (Vec<_>, _) = (inputs.iter().copied().zip(types).collect(), self.body.type_of(inst));
        if operands.iter().map(|operand| operand.1).chain([ty]).any(|ty| self.cx.address_space(ty).is_some()) {
            return Err("a pointer cannot be converted to or from so wide an integer".into());
        }
        Ok(Step::Fold(Box::new(Folded { op: self.body.op(inst), operands, out: (self.results[inst], ty) })))
    }

    fn arithmetic(&mut self, inst: Inst, inputs: &[Span]) -> Translated<Step> {
        let (op, ty, operands, out) =
            (self.body.op(inst), self.body.type_of(inst), self.body.operands(inst), self.results[inst]);
        if !self.is_native(inst) {
            return self.folded(inst, inputs);
        }
        let bits = self.width(self.body.type_of(operands[0]));
        let operation = match op {
            Op::Binary(op) => {
                if op.is_division() {
                    let mask = self.selecting_mask(operands[1])?;
                    self.emit(Step::Divisors { divisors: inputs[1], mask });
                }
                Arithmetic::Binary(op)
            }
            Op::ICmp(pred) => pred.into(),
            Op::FCmp(pred) => Arithmetic::FCmp(pred),
            Op::Cast(cast) => Arithmetic::Cast(cast, self.width(ty)),
            _ => {
                let signs = self.value(self.cx.float(ty, -0.0).into())?;
                return Ok(self.lanes(Arithmetic::Binary(BinOp::Xor), bits, out, &[inputs[0], signs]));
            }
        };
        Ok(self.lanes(operation, bits, out, inputs))
    }

    /// The mask of `select mask, x, constant`.
    pub(super) fn selecting_mask(&mut self, value: Value) -> Translated<Option<Span>> {
        match self.body.definition(value) {
            Some((Op::Select, &[mask, _, other]))
                if other.is_constant() && self.cx.is_vector(self.body.type_of(mask)) =>
            {
                self.value(mask).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn cells_before(&mut self, mut ty: Type, path: List) -> Translated<u32> {
        let mut cells = 0;
        for &index in self.cx.list_items(path) {
            let member = self.cx.member_type(ty, index.into()).unwrap_or_default();
            cells += match self.cx.fields(ty) {
                Some(fields) => {
                    fields[..index as usize].iter().map(|&field| self.cell_count(field)).sum::<Translated<u32>>()?
                }
                None => index * self.cell_count(member)?,
            };
            ty = member;
        }
        Ok(cells)
    }

    fn switch(&mut self, inst: Inst, value: Span) -> Translated<Step> {
        let (targets, by_offset) = (self.body.targets(inst), self.body.op(inst) == Op::IndirectBr);
        let (Some(&default), 1) = (targets.first(), value.count) else { return Err("this jump cannot be run".into()) };
        let mut cases = Vec::new();
        for (index, &target) in targets.iter().enumerate().skip(1) {
            let key = if by_offset {
                1 + target.index() as u64
            } else {
                self.cx.as_int(self.body.operand(inst, index)).unwrap_or(0) as u64
            };
            cases.push((key, self.edge(target)));
        }
        cases.sort_unstable();
        Ok(Step::Switch { value: value.start, cases: cases.into(), default: self.edge(default), by_offset })
    }

    fn address(&mut self, element: Type, operands: &[Value], inputs: &[Span], out: Span) -> Translated {
        let cx = self.cx;
        let (mut base, mut ty, mut constant) = (inputs[0], element, 0u64);
        for (position, (&index, &cells)) in operands.iter().zip(inputs).enumerate().skip(1) {
            let known = cx.as_i64(index).map(|index| index as u64);
            if position > 1 {
                let outer = std::mem::replace(&mut ty, Type::VOID);
                ty = cx.member_type(outer, known.unwrap_or(0)).unwrap_or_default();
                if cx.fields(outer).is_some() {
                    constant = constant.wrapping_add(cx.member_offset(outer, known.unwrap_or(0)));
                    continue;
                }
            }
            match known {
                Some(known) => constant = constant.wrapping_add(known.wrapping_mul(cx.alloc_size(ty))),
                None => {
                    let bits = self.width(self.body.type_of(index)).min(64);
                    self.emit(Step::Offset { out, base, index: cells, bits, scale: cx.alloc_size(ty) });
                    base = out;
                }
            }
        }
        if constant != 0 || base.start != out.start {
            let index = self.number(1)?;
            self.emit(Step::Offset { out, base, index, bits: 64, scale: constant });
        }
        Ok(())
    }

    /// Tasks run one after another, so an atomic operation is a load, arithmetic and a store.
    fn atomic(&mut self, inst: Inst, inputs: &[Span]) -> Translated {
        let (ty, out, spare) = (self.body.type_of(self.body.operand(inst, 1)), self.results[inst], self.spare(inst));
        let (shape, bits, address, value) = (self.shape(ty)?, self.width(ty), inputs[0].start, inputs[1]);
        if !self.is_native(inst) {
            return Err("an atomic operation on this type cannot be run".into());
        }
        let [old, new] = [out, spare].map(|span| Span { start: span.start, ..value });
        self.emit(Step::Load { out: old.start, address, shape, is_atomic: true });
        let binary = Arithmetic::Binary;
        let intrinsic = |intrinsic| Arithmetic::Intrinsic(intrinsic, bits);
        let step = match self.body.op(inst) {
            Op::AtomicRmw(RmwOp::Xchg, _) => Step::Copy { out: new, from: value.start },
            Op::AtomicRmw(operation, _) => {
                let operation = match operation {
                    RmwOp::Max => intrinsic(Intrinsic::SMax),
                    RmwOp::Min => intrinsic(Intrinsic::SMin),
                    RmwOp::UMax => intrinsic(Intrinsic::UMax),
                    RmwOp::UMin => intrinsic(Intrinsic::UMin),
                    RmwOp::FMax => intrinsic(Intrinsic::MaxNum),
                    RmwOp::FMin => intrinsic(Intrinsic::MinNum),
                    other => binary(
                        BinOp::from_keyword(other.keyword())
                            .ok_or_else(|| format!("`atomicrmw {}` cannot be run", other.keyword()))?,
                    ),
                };
                self.lanes(operation, bits, new, &[old, value])
            }
            _ => {
                let matches = Span { start: out.start + 1, count: 1 };
                self.emit(self.lanes(IntPred::Eq.into(), bits, matches, &[old, value]));
                self.lanes(Arithmetic::Select, 1, new, &[matches, inputs[2], old])
            }
        };
        self.emit(step);
        self.emit(Step::Store { from: new.start, address, shape, is_atomic: true });
        Ok(())
    }

    /// The register that says from which lane of a vector a scalar was taken.
    fn lane_of(&mut self, mut value: Value) -> Translated<Option<Register>> {
        for _ in 0..MAX_TRACE {
            match self.body.definition(value) {
                Some((Op::ExtractElement, &[_, lane])) => return Ok(Some(self.value(lane)?.start)),
                Some((Op::Cast(_) | Op::Gep(_), &[source, ..])) => value = source,
                Some((Op::Select, &[condition, a, _])) => value = if a.is_constant() { condition } else { a },
                _ => break,
            }
        }
        Ok(None)
    }

    fn call(&mut self, inst: Inst, inputs: &[Span]) -> Translated {
        let callee = inputs[inputs.len() - 1].start;
        let name = self.body.called_global(inst).map(|id| self.cx.name_bytes(self.module.globals[id].name));
        let (out, ty) = (self.results[inst], self.body.type_of(inst));
        if let Some(step) = name.and_then(|name| self.expanded_intrinsic(name, inst, inputs)) {
            self.emit(step);
            return Ok(());
        }
        let is_intrinsic = name.is_some_and(|name| name.starts_with(b"llvm."));
        if !is_intrinsic || !self.cx.is_vector(ty) {
            return self.call_address(callee, inst, inputs);
        }
        // The library's functions for intrinsics such as `llvm.sin` take one lane.
        for lane in 0..out.count {
            let one = |span: &Span| Span { start: span.start + lane.min(span.count.saturating_sub(1)), count: 1 };
            let arguments =
                inputs[..inputs.len() - 1].iter().map(|span| Argument { cells: one(span), lane: None }).collect();
            self.emit(Step::Call(Box::new(Call {
                callee,
                arguments,
                out: one(&out),
                result_bits: self.width(ty).min(64),
            })));
        }
        Ok(())
    }

    pub(super) fn call_address(&mut self, callee: Register, inst: Inst, inputs: &[Span]) -> Translated {
        let mut arguments = Vec::new();
        for (&value, &cells) in self.body.call_arguments(inst).iter().zip(inputs) {
            arguments.push(Argument { cells, lane: self.lane_of(value)? });
        }
        let shape = self.shape(self.body.type_of(inst))?;
        let result_bits = self.code.shapes[shape as usize].pieces.first().map_or(64, |piece| piece.1);
        self.emit(Step::Call(Box::new(Call { callee, arguments, out: self.results[inst], result_bits })));
        Ok(())
    }
}
