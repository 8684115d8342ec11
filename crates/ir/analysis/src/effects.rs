//! What an instruction does besides giving a value, and so whether it may be removed, moved or copied.

use crate::View;
use lanewright_ir::{
    Align, AttrKind, Attrs, BinOp, Block, CastOp, ConstantKind, Effect, Flags, InlineAsm, Inst, Intrinsic, List,
    MemoryEffects, ModRef, Name, Op, Type, Value, ValueKind,
};

/// How far operands, and the members of a type, are followed.
const MAX_DEPTH: u32 = 4;
/// A phi with more is not looked through.
const MAX_OPERANDS: usize = 4;
/// How many fields of a struct are looked at.
const MAX_FIELDS: usize = 32;
/// Metadata that makes a value poison, or the program undefined, when its promise is broken.
const PROMISES: [Name; 4] = [Name::RANGE, Name::NONNULL, Name::ALIGN, Name::NOUNDEF];

impl<'a> View<'a> {
    /// A shortcut for walks: the commonest instructions that touch no memory, call nothing and stay in the function.
    #[inline]
    pub fn is_plainly_inert(self, inst: Inst) -> bool {
        matches!(self.op(inst), Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Gep(_) | Op::Phi | Op::Br | Op::CondBr)
    }

    /// What a call of any kind may do to memory.
    pub fn call_effects(self, call: Inst) -> MemoryEffects {
        let on_arguments = |effect| MemoryEffects::only(MemoryEffects::ARGUMENTS, effect);
        if let Some(intrinsic) = self.op(call).intrinsic() {
            return match intrinsic.effect() {
                _ if self.is_volatile(call) => MemoryEffects::ANY,
                Effect::Pure => MemoryEffects::NONE,
                Effect::ReadsArguments => on_arguments(ModRef::READ),
                Effect::WritesArguments => on_arguments(ModRef::WRITE),
                Effect::ReadsAndWritesArguments => on_arguments(ModRef::BOTH),
                Effect::Hidden => MemoryEffects::only(MemoryEffects::INACCESSIBLE, ModRef::BOTH),
                Effect::Anything => MemoryEffects::ANY,
            };
        }
        let stated = |attrs: Attrs| self.cx.int_attr(attrs, AttrKind::Memory).map_or(MemoryEffects::ANY, MemoryEffects);
        let [site, callee] = self.call_attrs(call, |list| list.function).map(stated);
        let Some(info) = self.call_info(call).filter(|info| info.bundles.is_empty()) else { return site };
        // The call itself reads what it passes by value.
        let copies = info.attrs.parameters().iter().any(|&attrs| self.cx.has_attr(attrs, AttrKind::ByVal));
        site & callee | on_arguments(if copies { ModRef::READ } else { ModRef::NONE })
    }

    pub fn is_volatile(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
                access.volatile
            }
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, _) => {
                self.operand(inst, 3) != Value::FALSE
            }
            _ => false,
        }
    }

    /// Volatile and ordered accesses count as both reading and writing.
    #[inline]
    pub fn memory_effect(self, inst: Inst) -> ModRef {
        match self.op(inst) {
            Op::Load(access) | Op::Store(access) if !access.is_unordered() => ModRef::BOTH,
            Op::Load(_) => ModRef::READ,
            Op::Store(_) => ModRef::WRITE,
            Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => ModRef::BOTH,
            Op::CatchPad | Op::CatchRet => ModRef::BOTH,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) | Op::Intrinsic(..) => self.call_effects(inst).overall(),
            _ => ModRef::NONE,
        }
    }

    /// Whether an exception may start here.
    pub fn may_unwind(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                !self.call_has(inst, AttrKind::NoUnwind) && self.inline_asm(inst).is_none_or(|asm| asm.can_unwind)
            }
            Op::Resume | Op::CleanupRet | Op::CatchSwitch { .. } => true,
            _ => false,
        }
    }

    /// Whether an exception, or the search for its handler, may leave the function here. The search passes through a
    /// cleanup before that runs, so a cleanup that never resumes does not make its function `nounwind`.
    pub fn may_unwind_to_caller(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::Invoke(_) => self.may_unwind(inst) && !self.catches_everything(self.targets(inst)[1]),
            Op::CleanupRet => self.targets(inst).is_empty(),
            Op::CatchSwitch { has_unwind } => !has_unwind,
            _ => self.may_unwind(inst),
        }
    }

    /// Whether a block is a landing pad with `catch ptr null` or an empty filter.
    pub fn catches_everything(self, block: Block) -> bool {
        let is_total = |&clause: &Value| match self.cx.member_count(self.type_of(clause)) {
            Some(allowed) => allowed == 0,
            None => self.cx.is_zero(clause),
        };
        self.first_non_phi(block)
            .is_some_and(|pad| matches!(self.op(pad), Op::LandingPad { .. }) && self.operands(pad).iter().any(is_total))
    }

    /// Whether control always goes on to the next instruction.
    #[inline]
    pub fn always_continues(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                self.call_has(inst, AttrKind::WillReturn) && !self.may_unwind(inst)
            }
            Op::Intrinsic(Intrinsic::Trap, _) => false,
            _ => !self.is_volatile(inst),
        }
    }

    /// Whether the instruction must stay even if its value is unused.
    #[inline]
    pub fn has_side_effects(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Gep(_) | Op::Phi | Op::Select => false,
            Op::Intrinsic(Intrinsic::StackSave, _) => false,
            Op::Call(_) if self.is_inline_asm(inst) => true,
            op if op.is_terminator() || op.is_pad() => true,
            _ => self.memory_effect(inst).writes() || !self.always_continues(inst),
        }
    }

    pub fn is_inline_asm(self, call: Inst) -> bool {
        self.inline_asm(call).is_some()
    }

    pub fn inline_asm(self, call: Inst) -> Option<&'a InlineAsm> {
        if let ConstantKind::Asm(asm) = self.cx.lane_kind(self.callee(call)?)? { Some(asm) } else { None }
    }

    /// Whether the value follows from the operands alone, so that two such instructions are one.
    #[inline]
    pub fn is_pure(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => true,
            Op::ExtractElement | Op::InsertElement | Op::Shuffle(_) | Op::ExtractValue(_) | Op::InsertValue(_) => true,
            Op::Gep(_) => true,
            Op::Intrinsic(intrinsic, _) => intrinsic.effect() == Effect::Pure,
            Op::Call(_) => self.call_effects(inst) == MemoryEffects::NONE && self.is_ordinary_call(inst),
            _ => false,
        }
    }

    /// Whether nothing ties a call to its place but its effects.
    pub fn is_ordinary_call(self, call: Inst) -> bool {
        !self.has_side_effects(call) && self.may_copy(call) && !self.has_attr(AttrKind::PresplitCoroutine)
    }

    /// Whether it may run where it did not before. For a load, see [`is_dereferenceable`](Self::is_dereferenceable).
    pub fn is_speculatable(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::Binary(op) if op.is_division() => {
                let is_safe = |lane: Value| {
                    self.cx.as_int(lane).is_some_and(|divisor| divisor != 0)
                        && (matches!(op, BinOp::UDiv | BinOp::URem) || !self.cx.is_all_ones(lane))
                };
                let divisor = self.operand(inst, 1);
                let lanes = || self.cx.members(divisor.as_constant()?);
                is_safe(divisor) || lanes().is_some_and(|lanes| lanes.iter().all(|&lane| is_safe(lane.into())))
            }
            Op::Load(access) => {
                let size = self.cx.fixed_size(self.type_of(inst)).filter(|_| access.is_plain() && !self.is_sanitized());
                size.is_some_and(|size| self.is_dereferenceable(self.operand(inst, 0), size, access.align))
            }
            Op::Call(_) => {
                let is_mathematical = || self.library_call(inst).is_some_and(|function| function.is_mathematical());
                self.is_pure(inst) && (self.call_has(inst, AttrKind::Speculatable) || is_mathematical())
            }
            _ => self.is_pure(inst),
        }
    }

    /// Whether a sanitizer will watch the function's accesses.
    pub fn is_sanitized(self) -> bool {
        use AttrKind::*;
        [SanitizeAddress, SanitizeHwAddress, SanitizeThread, SanitizeMemTag].iter().any(|&kind| self.has_attr(kind))
    }

    /// Whether there may be two of the instruction, on different paths.
    pub fn may_copy(self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::IndirectBr | Op::CallBr(_) | Op::CatchRet | Op::CleanupRet => false,
            Op::Call(_) | Op::Invoke(_) => {
                let pinned =
                    [AttrKind::NoDuplicate, AttrKind::Convergent].iter().any(|&kind| self.call_has(inst, kind));
                !pinned && !self.returns_twice(inst) && self.type_of(inst) != Type::TOKEN
            }
            _ => self.type_of(inst) != Type::TOKEN,
        }
    }

    /// Whether `size` bytes at `pointer` can be read anywhere in the function, with that alignment.
    pub fn is_dereferenceable(self, pointer: Value, size: u64, align: Align) -> bool {
        let (base, offset) = self.strip_offsets(pointer);
        let known = self.object_size(base).or_else(|| self.promised_bytes(base)).unwrap_or(0);
        offset >= 0 && (offset as u64).saturating_add(size) <= known && self.known_align(pointer) >= align
    }

    fn promised_bytes(self, pointer: Value) -> Option<u64> {
        match pointer.kind() {
            ValueKind::Argument(index) => {
                let attrs = self.argument_attrs(index);
                let passed =
                    [AttrKind::ByVal, AttrKind::StructRet].iter().find_map(|&kind| self.cx.type_attr(attrs, kind));
                self.cx.int_attr(attrs, AttrKind::Dereferenceable).or_else(|| self.cx.fixed_size(passed?))
            }
            _ => None,
        }
    }

    /// If `pointer` is the start of an `alloca` with vectors in it, or an argument that is marked as pointing into one:
    /// the bytes that are sure to follow it.
    pub fn varying_stack_bytes(self, pointer: Value) -> Option<u64> {
        fn has_vector(cx: &lanewright_ir::Context, ty: Type, depth: u32) -> bool {
            let members = cx.fields(ty).map_or_else(|| cx.member_type(ty, 0).into_iter().collect(), <[Type]>::to_vec);
            cx.is_vector(ty)
                || (depth > 0 && members.into_iter().take(MAX_FIELDS).any(|member| has_vector(cx, member, depth - 1)))
        }
        if let Some((Op::Alloca { ty, .. }, _)) = self.definition(pointer) {
            return self.object_size(pointer).filter(|_| has_vector(self.cx, ty, MAX_DEPTH));
        }
        let is_marked = lanewright_ir::Mark::VaryingStack.is_in(self.cx, self.argument_attrs(pointer.as_argument()?));
        is_marked.then(|| self.promised_bytes(pointer).unwrap_or(0))
    }

    /// The exact size of the `alloca` or the defined variable that starts at `object`.
    pub fn object_size(self, object: Value) -> Option<u64> {
        if let Some((Op::Alloca { ty, .. }, &[count])) = self.definition(object) {
            self.cx.fixed_size(ty)?;
            return self.cx.alloc_size(ty).checked_mul(self.cx.as_int(count)?.try_into().ok()?);
        }
        let global = &self.globals[self.cx.as_global(object).filter(|&id| !self.globals.is_interposable(id))?];
        global.variable()?.initializer?;
        self.cx.fixed_size(global.ty).map(|_| self.cx.alloc_size(global.ty))
    }

    /// Whether the instruction can give poison, or undef, from operands that are neither.
    pub fn can_make_poison(self, inst: Inst) -> bool {
        let below =
            |value: Value, limit: Option<u32>| self.cx.as_int(value).zip(limit).is_some_and(|(x, y)| x < y.into());
        let operands = self.operands(inst);
        let by_operation = match self.op(inst) {
            Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr) => {
                !below(operands[1], self.cx.int_bits(self.type_of(inst)))
            }
            Op::Cast(op) => matches!(op, CastOp::FPToSI | CastOp::FPToUI),
            Op::ExtractElement | Op::InsertElement => {
                !below(operands[operands.len() - 1], self.cx.lanes(self.type_of(operands[0])))
            }
            Op::Shuffle(list) => self.cx.list_items(list).contains(&List::POISON_LANE),
            Op::Intrinsic(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz, _) => operands[1] != Value::FALSE,
            Op::Intrinsic(intrinsic, call) => {
                intrinsic.effect() != Effect::Pure || self.cx.call_info(call).attrs.result != Attrs::NONE
            }
            Op::Phi | Op::Alloca { .. } => false,
            Op::Call(_) => true,
            _ => !self.is_pure(inst),
        };
        by_operation
            || self.flags(inst).has_any(Flags::POISONING)
            || PROMISES.iter().any(|&kind| self.metadata(inst, kind).is_some())
    }

    /// Whether no lane of the value can be poison or undef.
    pub fn is_well_defined(self, value: Value) -> bool {
        self.is_well_defined_within(value, MAX_DEPTH)
    }

    fn is_well_defined_within(self, value: Value, depth: u32) -> bool {
        match value.kind() {
            ValueKind::Argument(index) => self.cx.has_attr(self.argument_attrs(index), AttrKind::NoUndef),
            ValueKind::Constant(constant) => match self.cx.constant_kind(constant) {
                ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Expression { .. } => false,
                _ => self
                    .cx
                    .constant_operands(constant)
                    .iter()
                    .all(|&inner| self.is_well_defined_within(inner.into(), depth)),
            },
            ValueKind::Inst(inst) => {
                let operands = self.operands(inst);
                self.op(inst) == Op::Freeze
                    || self.metadata(inst, Name::NOUNDEF).is_some()
                    || self.call_result_has(inst, AttrKind::NoUndef)
                    || (depth > 0
                        && operands.len() <= MAX_OPERANDS
                        && !self.can_make_poison(inst)
                        && operands.iter().all(|&operand| self.is_well_defined_within(operand, depth - 1)))
            }
        }
    }
}
