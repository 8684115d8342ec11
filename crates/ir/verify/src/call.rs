//! Calls: their arguments, attributes, bundles, tail markers and inline assembly.

use crate::{Checked, Verifier};
use lanewright_ir::{
    AttrKind, Body, CallInfo, CastOp, ConstantKind, GlobalId, InlineAsm, Inst, Op, Tail, Type, TypeKind, Value,
};

/// The conventions under which a `musttail` call may change the signature.
const TAIL_CONVENTIONS: [u32; 2] = [18, 20];

impl Verifier<'_> {
    /// Gives the type that the call should have. `types` are those of all operands.
    pub(crate) fn call(&mut self, function: GlobalId, body: &Body, inst: Inst, types: &[Type]) -> Result<Type, String> {
        let (cx, op, ty) = (self.cx, body.op(inst), body.type_of(inst));
        let Some(call) = op.call() else { return Ok(ty) };
        let info = cx.call_info(call);
        let extra =
            info.bundles.iter().map(|bundle| bundle.1 as usize).sum::<usize>() + usize::from(op.intrinsic().is_none());
        require!(extra <= types.len(), "the bundles have too few operands");
        let (arguments, argument_types) = (body.call_arguments(inst), &types[..types.len() - extra]);
        if let Some(intrinsic) = op.intrinsic() {
            self.intrinsic(intrinsic, body, inst, argument_types)?;
            return self.attribute_list(&info.attrs, ty, argument_types).map(|()| ty);
        }
        let TypeKind::Function { result, ref parameters, variadic } = *cx.type_kind(info.ty) else {
            return Err("the call has no function type".into());
        };
        let has_count =
            if variadic { arguments.len() >= parameters.len() } else { arguments.len() == parameters.len() };
        let mut pairs = parameters.iter().zip(argument_types);
        let fits =
            has_count && pairs.all(|(&parameter, &argument)| parameter == argument || parameter == Type::METADATA);
        require!(fits, "the arguments do not fit `{}`", self.show(info.ty));
        if variadic || self.calls.insert(call) {
            self.attribute_list(&info.attrs, result, argument_types)?;
            let once = |tag| {
                !matches!(
                    cx.name_bytes(tag),
                    b"deopt" | b"funclet" | b"gc-transition" | b"gc-live" | b"kcfi" | b"ptrauth"
                ) || info.bundles.iter().filter(|other| other.0 == tag).count() == 1
            };
            require!(info.bundles.iter().all(|bundle| once(bundle.0)), "it has one kind of bundle twice");
        }
        let callee = body.operand(inst, types.len() - 1);
        require!(cx.is_pointer(types[types.len() - 1]), "the callee must be a pointer");
        let mut is_intrinsic = false;
        match cx.lane_kind(callee) {
            Some(ConstantKind::Asm(asm)) => self.inline_asm(asm, info, body, inst)?,
            Some(&ConstantKind::Global(id)) => {
                self.global_reference(id, body.type_of(callee))?;
                is_intrinsic = self.is_intrinsic(id);
                if is_intrinsic {
                    self.unmodelled_intrinsic(id, info, arguments)?;
                }
            }
            _ => {}
        }
        let is_special = |ty: &Type| matches!(*ty, Type::METADATA | Type::TOKEN | Type::LABEL);
        require!(
            is_intrinsic || !parameters.iter().chain([&result]).any(is_special),
            "only an intrinsic takes or gives this type"
        );
        if info.tail == Tail::MustTail {
            self.must_tail(function, body, inst, info, is_intrinsic)?;
        }
        Ok(result)
    }

    fn unmodelled_intrinsic(&self, id: GlobalId, info: &CallInfo, arguments: &[Value]) -> Checked {
        let (cx, global) = (self.cx, &self.globals[id]);
        for (index, &argument) in arguments.iter().enumerate() {
            let is_immediate =
                global.function().is_some_and(|f| cx.has_attr(f.attrs.parameter(index), AttrKind::ImmArg));
            let is_number = matches!(cx.lane_kind(argument), Some(ConstantKind::Int(_) | ConstantKind::Float(_)));
            require!(is_number || !is_immediate, "argument {index} must be a number");
        }
        if cx.name_bytes(global.name).starts_with(b"llvm.experimental.gc.statepoint") {
            let passed = arguments.get(3).and_then(|&count| cx.as_int(count)).map(|count| count.saturating_add(7));
            let is_current = passed == Some(arguments.len() as u128) && cx.signature(info.ty).0 == Type::TOKEN;
            require!(is_current, "a statepoint gives a token, and takes its live and deopt values in bundles");
        }
        Ok(())
    }

    fn must_tail(&self, function: GlobalId, body: &Body, inst: Inst, info: &CallInfo, is_intrinsic: bool) -> Checked {
        let caller = &self.globals[function];
        let mut last = inst;
        let mut next = body.next_inst(inst);
        if let Some(cast) = next.filter(|&next| body.op(next) == Op::Cast(CastOp::BitCast)) {
            (last, next) = (cast, body.next_inst(cast));
        }
        let returns_it = |value: &Value| *value == last.into() || self.cx.is_undef_or_poison(*value);
        let is_followed =
            next.is_some_and(|next| body.op(next) == Op::Ret && body.operands(next).iter().all(returns_it));
        require!(is_followed, "a musttail call must be followed by a return of its result");
        require!(
            caller.function().is_some_and(|own| own.convention == info.convention),
            "a musttail call keeps the convention"
        );
        let may_differ = is_intrinsic || TAIL_CONVENTIONS.contains(&info.convention);
        require!(may_differ || caller.ty == info.ty, "a musttail call must have its caller's type");
        Ok(())
    }

    fn inline_asm(&self, asm: &InlineAsm, info: &CallInfo, body: &Body, inst: Inst) -> Checked {
        let cx = self.cx;
        let (result, parameters, variadic) = cx.signature(info.ty);
        let (mut outputs, mut inputs, mut labels) = (0, 0, 0);
        for constraint in cx.name_bytes(asm.constraints).split(|&byte| byte == b',') {
            let is_indirect = matches!(constraint, [b'*', ..] | [b'=', b'*', ..]);
            match constraint.first() {
                None | Some(b'~') => {}
                Some(b'!') => labels += 1,
                Some(b'=') if !is_indirect => outputs += 1,
                Some(_) => {
                    let has_type = cx.has_attr(info.attrs.parameter(inputs), AttrKind::ElementType);
                    require!(has_type == is_indirect, "`elementtype` goes with an indirect constraint, and only there");
                    inputs += 1;
                }
            }
        }
        let results = if result == Type::VOID { 0 } else { cx.fields(result).map_or(1, <[Type]>::len) };
        require!(
            outputs == results && inputs == parameters.len() && !variadic,
            "the constraints do not fit the call's type"
        );
        let targets = if let Op::CallBr(_) = body.op(inst) { body.targets(inst).len() - 1 } else { 0 };
        require!(labels == targets, "each indirect target needs a label constraint");
        Ok(())
    }
}
