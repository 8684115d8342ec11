//! The operands and types of each instruction.

use crate::{Checked, Verifier};
use lanewright_ir::{
    Access, Attachments, Body, ConstantKind, Flags, GlobalId, Inst, Op, Ordering, RmwOp, Type, TypeKind, ValueKind,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Whether an operation can have this many operands and targets.
fn has_arity(op: Op, operands: usize, targets: usize) -> bool {
    match op {
        Op::Ret => operands <= 1 && targets == 0,
        Op::Br => (operands, targets) == (0, 1),
        Op::CondBr => (operands, targets) == (1, 2),
        Op::Switch => operands == targets && operands > 0,
        Op::Phi => operands == targets,
        Op::IndirectBr => operands == 1,
        Op::Invoke(_) => operands > 0 && targets == 2,
        Op::CallBr(_) => operands > 0 && targets > 0,
        Op::CatchSwitch { has_unwind } => operands == 1 && targets >= has_unwind.into(),
        Op::CatchRet => (operands, targets) == (1, 1),
        Op::CleanupRet => operands == 1 && targets <= 1,
        _ if targets != 0 => false,
        Op::Unreachable | Op::Fence(_) => operands == 0,
        Op::Resume | Op::Cast(_) | Op::Alloca { .. } | Op::Load(_) | Op::VaArg => operands == 1,
        Op::Store(_) | Op::AtomicRmw(..) => operands == 2,
        Op::CmpXchg { .. } => operands == 3,
        Op::Call(_) | Op::CatchPad | Op::CleanupPad => operands > 0,
        _ => true,
    }
}

impl Verifier<'_> {
    #[inline]
    pub(crate) fn instruction(&mut self, function: GlobalId, body: &Body, inst: Inst) -> Checked {
        let (cx, op, ty, operands) = (self.cx, body.op(inst), body.type_of(inst), body.operands(inst));
        require!(has_arity(op, operands.len(), body.targets(inst).len()), "it has too many or too few operands");
        let mut types = SmallVec::<[Type; 8]>::new();
        for (index, &operand) in operands.iter().enumerate() {
            match operand.kind() {
                ValueKind::Constant(constant) if index + 1 == operands.len() && op.call().is_some() => {
                    if !matches!(cx.constant_kind(constant), ConstantKind::Asm(_) | ConstantKind::Global(_))
                        || op.intrinsic().is_some()
                    {
                        self.constant(constant)?;
                    }
                }
                ValueKind::Constant(constant) => self.constant(constant)?,
                ValueKind::Argument(number) => require!(number < body.argument_count(), "there is no such argument"),
                ValueKind::Inst(_) => {}
            }
            types.push(body.type_of(operand));
        }
        require!(!types.contains(&Type::VOID), "an operand has no value");
        let flags = body.flags(inst);
        require!(flags == Flags::NONE || cx.allowed_flags(op, ty).has(flags), "it cannot have these flags");
        if op.is_pad() || op == Op::Resume {
            let personality = self.globals[function].function().and_then(|info| info.personality);
            require!(personality.is_some(), "the function needs a personality");
        }
        let expected = match op {
            Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => {
                self.access(op, ty, &types)?
            }
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) | Op::Intrinsic(..) => {
                self.call(function, body, inst, &types)?
            }
            _ => match cx.result_type(op, operands, &types)? {
                Some(result) => result,
                None => self.other(function, body, inst, &types)?,
            },
        };
        require!(ty == expected, "its type is `{}`, but should be `{}`", self.show(ty), self.show(expected));
        if body.attachments(inst) != Attachments::NONE {
            self.attachments(body, inst)?;
        }
        Ok(())
    }

    /// Gives the type that the instruction should have.
    fn other(&self, function: GlobalId, body: &Body, inst: Inst, types: &[Type]) -> Result<Type, String> {
        let (cx, op, ty, operands) = (self.cx, body.op(inst), body.type_of(inst), body.operands(inst));
        let is_integer = |ty| matches!(cx.type_kind(ty), TypeKind::Int(_));
        match op {
            Op::Ret => {
                let result = cx.signature(self.globals[function].ty).0;
                require!(
                    types.first().copied().unwrap_or(Type::VOID) == result,
                    "the function returns `{}`",
                    self.show(result)
                );
            }
            Op::CondBr => require!(types[0] == Type::I1, "the condition must be an i1"),
            Op::Switch => {
                require!(is_integer(types[0]), "the condition must be an integer");
                let mut seen = FxHashSet::default();
                for (&case, &case_type) in operands.iter().zip(types).skip(1) {
                    let is_number = matches!(cx.lane_kind(case), Some(ConstantKind::Int(_) | ConstantKind::WideInt(_)));
                    require!(is_number && case_type == types[0], "a case must be a constant of the condition's type");
                    require!(seen.insert(case), "two cases have one value");
                }
            }
            Op::IndirectBr => require!(cx.is_pointer(types[0]), "the address must be a pointer"),
            Op::Cast(cast) => cx.check_cast(cast, types[0], ty)?,
            Op::Phi => {
                require!(types.iter().all(|&incoming| incoming == ty), "the values must have the phi's type");
                require!(![Type::TOKEN, Type::VOID, Type::LABEL, Type::METADATA].contains(&ty), "no phi has this type");
            }
            Op::Alloca { ty: allocated, .. } => {
                require!(cx.is_sized(allocated), "the type has no size");
                require!(
                    self.stack_space.is_none_or(|space| cx.address_space(ty) == Some(space)),
                    "the target's stack is in another address space"
                );
                require!(is_integer(types[0]) && cx.is_pointer(ty), "it takes an integer and gives a pointer");
            }
            Op::LandingPad { cleanup } => {
                require!(cleanup || !operands.is_empty(), "a landingpad needs a clause or `cleanup`");
                let is_clause = |&ty| cx.is_pointer(ty) || matches!(cx.type_kind(ty), TypeKind::Array { .. });
                let is_constant = operands.iter().all(|clause| clause.is_constant());
                require!(is_constant && types.iter().all(is_clause), "a clause must be a constant pointer or array");
            }
            Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. } => return Ok(Type::TOKEN),
            _ => {}
        }
        Ok(if op.is_terminator() { Type::VOID } else { ty })
    }

    fn access(&self, op: Op, ty: Type, types: &[Type]) -> Result<Type, String> {
        use Ordering::*;
        let cx = self.cx;
        let among = |access: Access, allowed: &[Ordering]| allowed.contains(&access.ordering);
        let is_strong = |access: Access| access.ordering >= Monotonic;
        let (access, pointer, value, result, is_ordered) = match op {
            Op::Load(access) => (access, types[0], ty, ty, !among(access, &[Release, AcqRel])),
            Op::Store(access) => (access, types[1], types[0], Type::VOID, !among(access, &[Acquire, AcqRel])),
            Op::Fence(access) => (access, Type::PTR, Type::I8, Type::VOID, access.ordering >= Acquire),
            Op::CmpXchg { access, failure, .. } => {
                require!(types[1] == types[2], "the values must have one type");
                let is_scalar = cx.is_pointer(types[1]) || matches!(cx.type_kind(types[1]), TypeKind::Int(_));
                require!(is_scalar, "the values must be integers or pointers");
                let is_ordered = is_strong(access) && matches!(failure, Monotonic | Acquire | SeqCst);
                (access, types[0], types[1], cx.struct_type(&[types[1], Type::I1], false), is_ordered)
            }
            Op::AtomicRmw(operation, access) => {
                let fits = match operation {
                    RmwOp::Xchg => !cx.is_vector(types[1]),
                    _ if (RmwOp::FAdd..=RmwOp::FMinimum).contains(&operation) => cx.float_kind(types[1]).is_some(),
                    _ => matches!(cx.type_kind(types[1]), TypeKind::Int(_)),
                };
                require!(fits, "`{}` does not work on `{}`", operation.keyword(), self.show(types[1]));
                (access, types[0], types[1], types[1], is_strong(access))
            }
            _ => return Ok(ty),
        };
        require!(is_ordered, "it cannot have this ordering");
        require!(cx.is_pointer(pointer), "the address must be a pointer");
        require!(cx.is_sized(value), "the type has no size");
        if access.ordering != NotAtomic {
            let bits = cx.size_in_bits(value);
            let is_single = !cx.is_aggregate(value) && !cx.is_scalable(value);
            require!(
                is_single && bits >= 8 && bits.is_power_of_two(),
                "an atomic access is of a scalar or vector of 2^n bytes"
            );
        }
        Ok(result)
    }
}
