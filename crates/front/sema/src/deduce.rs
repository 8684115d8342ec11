//! Types that come from an initializer: `auto`, a struct template without arguments, and the rate of a compound
//! literal.
//!
//! The initializer's expressions are checked first, and wait in the function's state until the type is known.

use crate::checker::{Checked, Checker};
use crate::scope::{Entity, Namespace};
use crate::struct_template::{Definition, type_argument};
use crate::template::unify_value;
use crate::tree::{Expr, ExprKind, Place, PlaceKind, TemplateArgument};
use crate::types::{Kind, Rate, Type};
use crate::{Scalar, fold};
use lanewright_source::Span;
use lanewright_syntax::ast::{self, BaseType, Derivation, Name, Specifiers};
use std::rc::Rc;

impl Checker<'_> {
    /// An expression of an initializer, which may have been checked already.
    pub fn initial_value(&mut self, source: &ast::Expr) -> Checked<Expr> {
        self.state.checked.remove(&std::ptr::from_ref(source)).map_or_else(|| self.expression(source), Ok)
    }

    /// With `decays`, an array or a function gives a pointer.
    fn type_ahead(&mut self, source: &ast::Expr, decays: bool) -> Checked<Type> {
        let value = self.initial_value(source)?;
        let value = if decays { self.operand(value)? } else { value };
        let ty = value.ty;
        self.state.checked.insert(source, value);
        Ok(ty)
    }

    pub fn is_deduced(&mut self, specifiers: &Specifiers) -> bool {
        match specifiers.base {
            BaseType::Instance(name, None) => {
                matches!(self.lookup(name.symbol, Namespace::Type), Some(Entity::StructTemplate(_)))
            }
            ref base => matches!(base, BaseType::Auto),
        }
    }

    /// The base type for one declarator, and the variable's rate if neither names one.
    pub fn deduced_base(&mut self, specifiers: &Specifiers, declarator: &ast::Declarator) -> Checked<(Type, Rate)> {
        let (ty, rate) = match (&specifiers.base, &declarator.initializer) {
            (&BaseType::Instance(name, _), Some(initializer)) if declarator.derivations.is_empty() => {
                (Some(self.deduce_instance(name, initializer)?), Rate::Varying)
            }
            (BaseType::Auto, Some(initializer)) => {
                self.extension(specifiers.span, "`auto`");
                self.deduce_auto(&declarator.derivations, initializer).map(|(ty, rate)| (Some(ty), rate))?
            }
            _ => (None, Rate::Varying),
        };
        self.state.deduced = ty;
        Ok((self.base_type(specifiers)?, rate))
    }

    fn deduce_auto(&mut self, derivations: &[Derivation], initializer: &ast::Expr) -> Checked<(Type, Rate)> {
        if matches!(initializer.kind, ast::ExprKind::List(_)) {
            return self.fail(initializer.span, "`auto` cannot take its type from a list in braces");
        }
        let is_reference = matches!(derivations.last(), Some(Derivation::Reference));
        let whole = self.type_ahead(initializer, !is_reference)?;
        let mut base = whole;
        for derivation in &derivations[..derivations.len() - usize::from(is_reference)] {
            base = match (derivation, self.types.kind(base)) {
                (Derivation::Pointer(_), Kind::Pointer(target, _)) => target,
                _ => {
                    let message = format!("the declarator of `auto` does not fit `{}`", self.show(whole));
                    return self.fail(initializer.span, message);
                }
            };
        }
        if matches!(self.types.kind(base), Kind::Overloads | Kind::String) {
            return self.fail(initializer.span, format!("`auto` cannot stand for the type `{}`", self.show(base)));
        }
        Ok((base, whole.rate))
    }

    /// As for an aggregate of C++, each initializer is matched with its member.
    fn deduce_instance(&mut self, name: Name, initializer: &ast::Expr) -> Checked<Type> {
        let index = self.struct_template(name)?;
        let primary = Rc::clone(&self.struct_templates.list[index].primary);
        let mut deduced = vec![None; primary.parameters.len()];
        let mut is_consistent = true;
        if let ast::ExprKind::List(items) = &initializer.kind {
            for (pattern, item) in self.member_patterns(&primary).into_iter().zip(items) {
                is_consistent &= self.deduce_from(pattern, item, &mut deduced)?;
            }
        } else {
            let ty = self.type_ahead(initializer, true)?;
            let instance = self.types.structure_within(ty).and_then(|structure| structure.instance.as_ref());
            if instance.is_some_and(|instance| instance.0 == index) {
                return Ok(self.without_rate(ty));
            }
        }
        let arguments = deduced.into_iter().zip(&primary.parameters).map(|pair| match (pair.0?, pair.1.1) {
            (TemplateArgument::Type(ty), _) => Some(type_argument(self.without_rate(ty))),
            (TemplateArgument::Value(_, bits), Some(ty)) => {
                Some(TemplateArgument::Value(ty, fold::convert(bits, Scalar::Int64, self.types.representation(ty)?)))
            }
            (argument, _) => Some(argument),
        });
        match arguments.collect::<Option<_>>().filter(|_| is_consistent) {
            Some(arguments) => self.struct_instance(index, arguments, name.span),
            None => {
                let message =
                    format!("cannot deduce the arguments of `{}` from the initializer", self.text(name.symbol));
                self.fail(name.span, message)
            }
        }
    }

    /// The types of a template's members, over placeholders. One from which nothing can be deduced is `void`.
    fn member_patterns(&mut self, definition: &Definition) -> Vec<Type> {
        let resolve = |checker: &mut Self| {
            checker.state.is_pattern = true;
            (0..)
                .zip(&definition.parameters)
                .for_each(|(index, &parameter)| checker.bind_placeholder(index, parameter));
            let mut patterns = Vec::new();
            for ast::Declaration { specifiers, declarators } in definition.source.members.iter().flatten() {
                let base = checker.base_type(specifiers).unwrap_or(Type::VOID);
                patterns.extend(declarators.is_empty().then_some(Type::VOID));
                for declarator in declarators {
                    let declared = checker.declared_type(base, specifiers, declarator);
                    patterns.push(declared.map_or(Type::VOID, |declared| declared.ty));
                }
            }
            patterns
        };
        self.at_file_scope(false, |checker| checker.quietly(|checker| checker.scoped(resolve)))
    }

    /// Says whether what it deduces agrees with what was deduced before.
    fn deduce_from(
        &mut self,
        pattern: Type,
        item: &ast::Expr,
        deduced: &mut [Option<TemplateArgument>],
    ) -> Checked<bool> {
        let ast::ExprKind::List(items) = &item.kind else {
            let ty = self.type_ahead(item, true)?;
            // A uniform value would give way to an earlier type, as the argument of a call does.
            return Ok(self.unify(pattern, ty.with_rate(Rate::Varying), 0, deduced).is_some());
        };
        let (Kind::Array(_, wanted) | Kind::Vector(_, wanted)) = self.types.kind(pattern) else { return Ok(true) };
        let length = (Type::uniform(Scalar::Int64), items.len() as u64);
        let mut is_consistent = unify_value(wanted.into(), length, 0, deduced).is_some();
        for item in items {
            is_consistent &= self.deduce_from(self.types.element(pattern), item, deduced)?;
        }
        Ok(is_consistent)
    }

    fn has_varying_item(&mut self, source: &ast::Expr) -> Checked<bool> {
        match &source.kind {
            ast::ExprKind::List(items) => {
                items.iter().try_fold(false, |any, item| Ok(any | self.has_varying_item(item)?))
            }
            _ => {
                let ty = self.type_ahead(source, false)?;
                Ok(ty.is_varying() && !matches!(self.types.kind(ty), Kind::Array(..)))
            }
        }
    }

    /// As in a cast, a type that names no rate takes that of the values. The object lasts until the function returns.
    pub fn compound_literal(&mut self, name: &ast::Parameter, list: &ast::Expr, span: Span) -> Checked<Expr> {
        self.extension(span, "a compound literal");
        let mut ty = self.type_name(name)?;
        if ty.rate == Rate::Unbound {
            ty = ty.with_rate(Rate::varying_if(self.has_varying_item(list)?));
        }
        if matches!(self.types.kind(ty), Kind::Reference(_)) {
            return self.fail(span, "a compound literal cannot be a reference");
        }
        ty = self.sized_by(ty, list)?;
        self.require_complete(ty, span, "a compound literal")?;
        if self.is_unsized(ty) {
            return self.fail(span, "an unsized array needs an initializer to give its size");
        }
        let value = Expr { span, ..self.initializer(list, ty)? };
        match value.kind {
            ExprKind::Aggregate(_) => Ok(self.place(Place::whole(PlaceKind::Temporary(Box::new(value)), ty), span)),
            _ => Ok(value),
        }
    }
}
