//! The walk over expressions, with names, `sizeof`, `new` and `delete`.

use crate::checker::{Checked, Checker, Reported};
use crate::scope::{Entity, Namespace};
use crate::tree::*;
use crate::types::{Kind, Rate, Type};
use crate::{BinaryOp, Fact, Scalar};
use lanewright_source::{Span, Symbol};
use lanewright_syntax::ast::{self, Name};

/// A chain of operators is cut into pieces of this length, so that the tree is no deeper than the source's nesting.
const CHAIN_PIECE: usize = 16;

impl Checker<'_> {
    pub fn value(&mut self, source: &ast::Expr) -> Checked<Expr> {
        let value = self.expression(source)?;
        self.operand(value)
    }

    /// Checks all of them, so that each one's errors are reported.
    pub fn expressions(&mut self, sources: &[ast::Expr]) -> Checked<Vec<Expr>> {
        let mut checked = Vec::with_capacity(sources.len());
        checked.extend(sources.iter().filter_map(|source| self.expression(source).ok()));
        if checked.len() == sources.len() { Ok(checked) } else { Err(Reported) }
    }

    fn pair(&mut self, a: &ast::Expr, b: &ast::Expr) -> Checked<(Expr, Expr)> {
        let (a, b) = (self.expression(a), self.expression(b));
        Ok((a?, b?))
    }

    /// The result may be a place, an array or an overloaded name.
    pub fn expression(&mut self, source: &ast::Expr) -> Checked<Expr> {
        self.depth += 1;
        let checked = self.expression_by_kind(source);
        self.depth -= 1;
        checked
    }

    fn expression_by_kind(&mut self, source: &ast::Expr) -> Checked<Expr> {
        use ast::ExprKind as Source;
        let span = source.span;
        match &source.kind {
            Source::Literal(scalar, bits) => Ok(Expr::constant(*bits, Type::uniform(*scalar), span)),
            Source::Null => Ok(Expr::constant(0, Type::POINTER, span)),
            Source::String(bytes) => {
                Ok(Expr::new(ExprKind::String(bytes[..].into()), self.types.intern(Kind::String, Rate::Uniform), span))
            }
            Source::Name(symbol) => self.name(*symbol, span),
            Source::TemplateName(symbol, arguments) => {
                self.template_arguments(arguments).map(|arguments| self.overloaded(*symbol, &arguments, span))
            }
            Source::Unary(op, operand) => self.expression(operand).and_then(|operand| self.unary(*op, operand, span)),
            Source::AddressOf(operand) => self.expression(operand).and_then(|operand| self.address_of(operand, span)),
            Source::Dereference(pointer) => {
                self.expression(pointer).and_then(|pointer| self.dereference(pointer, span))
            }
            Source::Step { op, is_postfix, target } => {
                self.expression(target).and_then(|target| self.step(*op, *is_postfix, target, span))
            }
            Source::Binary(first, rest) => self.chain(first, rest),
            Source::Assign(op, target, value) => {
                self.pair(target, value).and_then(|(a, b)| self.assign(*op, a, b, span))
            }
            Source::Conditional(operands) => {
                let operands = self.expressions(&operands[..])?;
                self.conditional(operands.try_into().map_err(|_| Reported)?, span)
            }
            Source::Comma(operands) => self.comma(operands, span),
            Source::Cast(name, operand) => {
                let ty = self.type_name(name)?;
                self.expression(operand).and_then(|operand| self.cast(operand, ty, span))
            }
            Source::Compound(name, list) => self.compound_literal(name, list, span),
            Source::Constexpr(condition) => self.constexpr_condition(condition, span),
            Source::SizeOfType(name) => self.type_name(name).and_then(|ty| self.size_of(ty, span)),
            Source::SizeOf(operand) => self.expression(operand).and_then(|operand| self.size_of(operand.ty, span)),
            Source::Index(base, index) => {
                self.pair(base, index).and_then(|(base, index)| self.element(base, index, span))
            }
            Source::Member { base, member, is_arrow } => {
                self.expression(base).and_then(|base| self.member(base, *member, *is_arrow, span))
            }
            Source::Call(callee, arguments) => self.call(callee, arguments, span),
            Source::Launch { counts, callee, arguments } => self.launch(counts, callee, arguments, span),
            Source::Sync => Ok(Expr::new(ExprKind::Sync, Type::VOID, span)),
            Source::New(new) => self.allocation(new, span),
            Source::Delete(pointer) => self.deletion(pointer, span),
            Source::Intrinsic(_) => self.fail(span, "an LLVM intrinsic can only be called"),
            Source::List(_) => self.fail(span, "a list in braces is allowed only as an initializer"),
        }
    }

    fn name(&mut self, symbol: Symbol, span: Span) -> Checked<Expr> {
        let place = match self.lookup(symbol, Namespace::Value) {
            Some(Entity::Local(id)) => Place::whole(PlaceKind::Local(id), self.state.locals[id.0].ty),
            Some(Entity::Global(id)) => Place::whole(PlaceKind::Global(id), self.globals[id.0].ty),
            Some(Entity::Constant(ty, bits)) => {
                self.note(span, Fact::Constant(ty, bits));
                return Ok(Expr::constant(bits, ty, span));
            }
            Some(Entity::Type(_) | Entity::StructTemplate(_) | Entity::Length(_) | Entity::Erroneous) => {
                return Err(Reported);
            }
            None => {
                return match self.builtin_value(symbol, span) {
                    Some(value) => {
                        self.note(
                            span,
                            value.as_splat().map_or(Fact::Variable(value.ty), |bits| Fact::Constant(value.ty, bits)),
                        );
                        Ok(value)
                    }
                    None if self.overloads(symbol).is_empty() => self.undeclared(Name { symbol, span }),
                    None => Ok(self.overloaded(symbol, &[], span)),
                };
            }
        };
        self.note(span, Fact::Variable(place.stored));
        Ok(self.place(place, span))
    }

    fn overloaded(&mut self, symbol: Symbol, arguments: &[TemplateArgument], span: Span) -> Expr {
        Expr::new(
            ExprKind::Overloads(symbol, arguments.into()),
            self.types.intern(Kind::Overloads, Rate::Uniform),
            span,
        )
    }

    /// Adds a step that evaluates `value` into a new local, and gives that local.
    pub fn hold(&mut self, value: Expr, steps: &mut Vec<Expr>) -> Checked<Expr> {
        let value = self.operand(value)?;
        let (ty, span) = (value.ty, value.span);
        let local = self.add_local(String::new(), ty, span);
        steps.push(Expr::new(ExprKind::Initialize(local, Box::new(value)), Type::VOID, span));
        Ok(self.place(Place::whole(PlaceKind::Local(local), ty), span))
    }

    fn chain(&mut self, first: &ast::Expr, rest: &[(BinaryOp, ast::Expr)]) -> Checked<Expr> {
        let mut pieces = Vec::new();
        let mut left = self.expression(first)?;
        for (count, (op, source)) in rest.iter().enumerate() {
            if count % CHAIN_PIECE == CHAIN_PIECE - 1
                && !matches!(left.kind, ExprKind::Constant(_))
                && !left.ty.is_void()
            {
                left = self.hold(left, &mut pieces)?;
            }
            let right = self.expression(source)?;
            left = self.binary(*op, left, right, first.span.to(source.span))?;
        }
        if pieces.is_empty() {
            return Ok(left);
        }
        let last = self.operand(left)?;
        let (ty, span) = (last.ty, last.span);
        pieces.push(last);
        Ok(Expr::new(ExprKind::Sequence(pieces), ty, span))
    }

    fn comma(&mut self, sources: &[ast::Expr], span: Span) -> Checked<Expr> {
        let mut operands = self.expressions(sources)?;
        let last = self.operand(operands.pop().ok_or(Reported)?)?;
        let mut operands = operands.into_iter().map(|operand| self.discarded(operand)).collect::<Checked<Vec<_>>>()?;
        let ty = last.ty;
        operands.push(last);
        Ok(Expr::new(ExprKind::Sequence(operands), ty, span))
    }

    fn size_of(&mut self, ty: Type, span: Span) -> Checked<Expr> {
        let ty =
            if let Kind::Reference(target) = self.types.kind(ty) { target } else { self.types.bind(ty, Rate::Varying) };
        self.require_complete(ty, span, "the operand of `sizeof`")?;
        let size = self.types.layout(ty).size;
        let scalar = if size > u32::MAX.into() { Scalar::Uint64 } else { self.address_sized(false) };
        Ok(Expr::constant(size, Type::uniform(scalar), span))
    }

    fn allocation(&mut self, new: &ast::New, span: Span) -> Checked<Expr> {
        let allocated = self.type_name(&new.allocated)?;
        let allocated = self.types.bind(allocated, Rate::Uniform);
        self.require_complete(allocated, span, "what `new` allocates")?;
        let rate = Rate::varying_if(!new.is_uniform);
        let count_type = Type::scalar(Scalar::Uint64, rate);
        let count = match &new.count {
            Some(_) if new.initializer.is_some() => {
                return self.fail(span, "`new` takes a count or an initializer, not both");
            }
            Some(count) => self.value(count).and_then(|count| self.convert(count, count_type, "the count of `new`"))?,
            None => Expr::constant(1, count_type, span),
        };
        let ty = self.types.pointer(allocated, rate);
        let mut initializer = None;
        if let Some(list) = &new.initializer {
            let pointee =
                self.dereference(Expr::constant(0, ty, span), span).and_then(|pointee| self.loaded(pointee))?;
            initializer = Some(Box::new(self.initializer(list, pointee.ty)?));
        }
        Ok(Expr::new(ExprKind::New { count: Box::new(count), initializer }, ty, span))
    }

    fn deletion(&mut self, source: &ast::Expr, span: Span) -> Checked<Expr> {
        let pointer = self.value(source)?;
        if !self.types.is_pointer(pointer.ty) {
            return self.fail(span, format!("cannot delete `{}`, which is not a pointer", self.show(pointer.ty)));
        }
        Ok(Expr::new(ExprKind::Delete(Box::new(pointer)), Type::VOID, span))
    }
}
