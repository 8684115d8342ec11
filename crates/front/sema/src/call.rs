//! Calls: of functions, through pointers, of overloaded operators, of what is built in, and by `launch`.

use crate::checker::{Checked, Checker, Reported};
use crate::primitives::{Primitive, Slot};
use crate::scope::Namespace;
use crate::tree::*;
use crate::types::{Kind, Rate, Type};
use crate::{Fact, Scalar};
use lanewright_source::{Span, Symbol};
use lanewright_syntax::ast;
use std::rc::Rc;

impl Checker<'_> {
    pub fn call(&mut self, callee: &ast::Expr, sources: &[ast::Expr], span: Span) -> Checked<Expr> {
        let arguments = self.expressions(sources);
        match &callee.kind {
            ast::ExprKind::Intrinsic(name) => return self.intrinsic(name, arguments?, span),
            ast::ExprKind::Name(symbol) if self.is_builtin_function(*symbol) => {
                return self.call_builtin(*symbol, arguments?, span);
            }
            _ => {}
        }
        let callee = self.expression(callee)?;
        let call = self.bind_call(callee, arguments?, span)?;
        if call.signature.is_task {
            return self.fail(span, "a `task` function can only be called by `launch`");
        }
        self.call_result(call, span)
    }

    fn call_result(&mut self, call: Call, span: Span) -> Checked<Expr> {
        let mut ty = call.signature.result;
        if !ty.is_void() {
            self.require_complete(ty, span, "the result")?;
        }
        if matches!(&call.callee, Callee::Pointer(pointer) if pointer.ty.is_varying()) {
            if self.types.structure_within(ty).is_some_and(|structure| structure.uniform_member.is_some())
                || ty.is_soa()
            {
                return self.fail(span, "a call through a varying pointer cannot return a struct with uniform members");
            }
            ty = ty.with_rate(Rate::Varying);
        }
        Ok(self.through_reference(Expr::new(ExprKind::Call(Box::new(call)), ty, span)))
    }

    fn bind_call(&mut self, callee: Expr, arguments: Vec<Expr>, span: Span) -> Checked<Call> {
        if let ExprKind::Overloads(symbol, explicit) = &callee.kind {
            let id = self.resolve_call(*symbol, explicit, &arguments, span)?;
            self.note(callee.span, Fact::Function(id));
            return self.bind_direct_call(id, arguments, span);
        }
        let pointer = self.operand(callee)?;
        let Some(Kind::Function(signature)) = self.types.target(pointer.ty).map(|target| self.types.kind(target))
        else {
            return self.fail(
                pointer.span,
                format!("cannot call `{}`: it is no function or pointer to one", self.show(pointer.ty)),
            );
        };
        let signature = Rc::clone(self.types.signature(signature));
        if arguments.len() != signature.parameters.len() {
            let message =
                format!("the function takes {} arguments, not {}", signature.parameters.len(), arguments.len());
            return self.fail(span, message);
        }
        let arguments = self.pass_all(arguments, &signature.parameters)?;
        Ok(Call { callee: Callee::Pointer(Box::new(pointer)), signature, arguments })
    }

    fn bind_direct_call(&mut self, id: FunctionId, mut arguments: Vec<Expr>, span: Span) -> Checked<Call> {
        self.mark_used(id, span)?;
        let function = &self.functions[id.0];
        arguments.extend(
            function.parameters[arguments.len()..].iter().filter_map(|parameter| parameter.default.as_deref().cloned()),
        );
        let signature = Rc::clone(&function.signature);
        let arguments = self.pass_all(arguments, &signature.parameters)?;
        Ok(Call { callee: Callee::Direct(id), signature, arguments })
    }

    fn pass_all(&mut self, arguments: Vec<Expr>, parameters: &[Type]) -> Checked<Vec<Expr>> {
        let pass = |(argument, &ty): (Expr, &Type)| match self.types.kind(ty) {
            Kind::Reference(target) => self.bind_reference(argument, target, true, "the argument"),
            _ => self.convert(argument, ty, "the argument"),
        };
        arguments.into_iter().zip(parameters).map(pass).collect()
    }

    pub fn has_operator(&mut self, spelling: &str, operands: &[Expr]) -> bool {
        let symbol = self.symbols.intern(&["operator", spelling].concat());
        // An assignment inside `operator=` itself is the built-in one.
        self.best_overloads(symbol, &[], operands).iter().any(|&id| Some(id) != self.state.function)
    }

    pub fn call_operator(&mut self, spelling: &str, operands: Vec<Expr>, span: Span) -> Checked<Expr> {
        let symbol = self.symbols.intern(&["operator", spelling].concat());
        let id = self.resolve_call(symbol, &[], &operands, span)?;
        let call = self.bind_direct_call(id, operands, span)?;
        self.call_result(call, span)
    }

    pub fn launch(
        &mut self,
        counts: &[ast::Expr],
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let counts = self.expressions(counts)?.into_iter();
        let counts = counts.map(|count| self.convert(count, Type::uniform(Scalar::Int32), "the count of `launch`"));
        let counts = counts.collect::<Checked<_>>()?;
        let (callee, arguments) = (self.expression(callee)?, self.expressions(arguments)?);
        let call = self.bind_call(callee, arguments, span)?;
        if !call.signature.is_task || matches!(&call.callee, Callee::Pointer(pointer) if pointer.ty.is_varying()) {
            return self.fail(span, "`launch` needs a `task` function, or a uniform pointer to one");
        }
        self.state.launches = true;
        Ok(Expr::new(ExprKind::Launch(Box::new(call), counts), Type::VOID, span))
    }

    fn is_builtin_function(&mut self, symbol: Symbol) -> bool {
        let name = self.text(symbol);
        (matches!(name, "alloca" | "__assert") || name.starts_with("__") && Primitive::named(name).is_some())
            && self.lookup(symbol, Namespace::Value).is_none()
            && self.overloads(symbol).is_empty()
    }

    fn call_builtin(&mut self, symbol: Symbol, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        if let Some(primitive) = Primitive::named(self.text(symbol)) {
            return self.primitive(primitive, arguments, span);
        }
        let mut arguments = arguments.into_iter();
        match (self.text(symbol), arguments.next(), arguments.next(), arguments.next()) {
            ("alloca", Some(size), None, None) => {
                let size = self.convert(size, Type::uniform(Scalar::Uint64), "the argument of `alloca`")?;
                Ok(Expr::new(ExprKind::Alloca(Box::new(size)), Type::POINTER, span))
            }
            ("__assert", Some(Expr { kind: ExprKind::String(text), .. }), Some(condition), None) => {
                let assertion = ExprKind::Assert(text, Box::new(self.condition(condition)?));
                let kind = if self.options.assertions { assertion } else { ExprKind::Sequence(Vec::new()) };
                Ok(Expr::new(kind, Type::VOID, span))
            }
            (name, ..) => self.fail(span, format!("`{}` takes one argument", name.trim_start_matches('_'))),
        }
    }

    fn primitive(&mut self, primitive: Primitive, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        let (slots, result) = primitive.signature();
        if arguments.len() != slots.len() {
            return self.fail(span, format!("the primitive takes {} arguments, not {}", slots.len(), arguments.len()));
        }
        let arguments = arguments.into_iter().zip(slots).map(|(argument, slot)| match slot {
            Slot::Text if matches!(argument.kind, ExprKind::String(_)) => Ok(argument),
            _ => self.operand(argument),
        });
        let arguments = arguments.collect::<Checked<Vec<_>>>()?;
        let generic = self.generic_type(&arguments, slots, span)?;
        let arguments = arguments.into_iter().zip(slots).map(|(argument, &slot)| match slot {
            Slot::Text if matches!(argument.kind, ExprKind::String(_)) => Ok(argument),
            Slot::PointerToT | Slot::Pointer if self.types.is_pointer(argument.ty) && !argument.ty.is_varying() => {
                Ok(argument)
            }
            _ => self.convert(argument, slot_type(slot, generic), "the argument"),
        });
        let arguments = arguments.collect::<Checked<_>>()?;
        Ok(Expr::new(ExprKind::Primitive(primitive, arguments), slot_type(result, generic), span))
    }

    /// A primitive's `T`.
    fn generic_type(&mut self, arguments: &[Expr], slots: &[Slot], span: Span) -> Checked<Type> {
        let mut generic: Option<Type> = None;
        let mut is_varying = false;
        for (argument, slot) in arguments.iter().zip(slots) {
            match slot {
                Slot::PointerToT => {
                    generic = self.types.target(argument.ty);
                    break;
                }
                Slot::T | Slot::UniformT | Slot::VaryingT => {
                    let earlier = Expr::new(ExprKind::Mask, generic.unwrap_or(argument.ty), span);
                    generic = Some(self.common_type(&earlier, argument, "the primitive", span)?);
                }
                Slot::Condition => is_varying = argument.ty.is_varying(),
                _ => {}
            }
        }
        let generic = generic.map_or(Type::uniform(Scalar::Int32), |ty| ty.mutable().varying_if(is_varying));
        match self.types.kind(generic) {
            Kind::Scalar(_) | Kind::Enum(_) | Kind::Pointer(_, crate::types::Slice::No) => Ok(generic),
            _ => {
                self.error(span, format!("a primitive cannot apply to `{}`", self.show(generic)));
                Err(Reported)
            }
        }
    }
}

fn slot_type(slot: Slot, generic: Type) -> Type {
    let bits = generic.as_scalar().map_or(32, Scalar::bits);
    match slot {
        Slot::T => generic,
        Slot::UniformT => generic.with_rate(Rate::Uniform),
        Slot::VaryingT => generic.with_rate(Rate::Varying),
        Slot::Condition => Type::scalar(Scalar::Bool, generic.rate),
        Slot::BitsOfT => Type::scalar(Scalar::integer(bits, false), generic.rate),
        Slot::FloatOfT if bits == 16 => Type::scalar(Scalar::Float16, generic.rate),
        Slot::FloatOfT => Type::scalar(if bits == 32 { Scalar::Float } else { Scalar::Double }, generic.rate),
        Slot::UniformBool => Type::uniform(Scalar::Bool),
        Slot::VaryingBool => Type::scalar(Scalar::Bool, Rate::Varying),
        Slot::UniformInt => Type::uniform(Scalar::Int32),
        Slot::VaryingInt => Type::scalar(Scalar::Int32, Rate::Varying),
        Slot::UniformInt64 => Type::uniform(Scalar::Int64),
        Slot::UniformUint64 => Type::uniform(Scalar::Uint64),
        Slot::PointerToT | Slot::Pointer | Slot::Text | Slot::Void => Type::VOID,
    }
}
