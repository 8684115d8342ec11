//! Struct templates. Naming an instance makes an undefined struct. It is defined when its members are first needed, by
//! resolving the syntax of the template or of its best specialization again, with the parameters bound.
//!
//! A type argument that names no rate has none, so that `uniform Pair<float>` has uniform members.

use crate::checker::{Checked, Checker, MAX_ERRORS, Reported};
use crate::resolve::FIRST_DEPENDENT_LENGTH;
use crate::scope::{Entity, Namespace};
use crate::template::Parameters;
use crate::tree::TemplateArgument;
use crate::types::{Kind, Rate, StructId, Structure, Type};
use crate::{Scalar, fold};
use lanewright_source::Span;
use lanewright_syntax::MAX_NESTING;
use lanewright_syntax::ast::{self, BaseType, Derivation, Name, Qualifier};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

const MAX_INSTANCES: usize = 100_000;
/// What an instance that is needed within another counts towards the limit on nesting.
const INSTANCE_DEPTH: u32 = 4;
/// Arguments can double a name at each level. A longer one gives way to a number.
const MAX_NAME_BYTES: usize = 256;
const MAX_NOTES: usize = 8;

#[derive(Default)]
pub(crate) struct StructTemplates {
    pub list: Vec<StructTemplate>,
    instances: FxHashMap<(usize, Vec<TemplateArgument>), StructId>,
    /// The instances that were named outside a pattern, each with where.
    named: Vec<(Type, Span)>,
    in_progress: FxHashSet<StructId>,
}

pub(crate) struct StructTemplate {
    pub primary: Rc<Definition>,
    specializations: Vec<Rc<Definition>>,
}

pub(crate) struct Definition {
    pub parameters: Parameters,
    /// The arguments that a specialization is for.
    pattern: Vec<TemplateArgument>,
    pub source: ast::StructSpecifier,
}

/// The one form of a type among a struct's arguments.
pub(crate) fn type_argument(ty: Type) -> TemplateArgument {
    if ty.rate == Rate::Unbound { TemplateArgument::Type(ty) } else { TemplateArgument::Bound(ty) }
}

/// In a pattern, a value of type `void` is numbered as a dependent length is.
pub(crate) fn dependent_value(argument: TemplateArgument) -> Option<u64> {
    match argument {
        TemplateArgument::Value(ty, number) if ty.is_void() => Some(number),
        _ => None,
    }
}

fn settle(deduced: &mut [Option<TemplateArgument>], index: usize, argument: TemplateArgument) -> bool {
    deduced.get_mut(index).is_some_and(|slot| *slot.get_or_insert(argument) == argument)
}

fn settle_value(deduced: &mut [Option<TemplateArgument>], dependent: u64, bits: u64) -> bool {
    let index = dependent - u64::from(FIRST_DEPENDENT_LENGTH);
    settle(deduced, index as usize, TemplateArgument::Value(Type::uniform(Scalar::Int64), bits))
}

impl Checker<'_> {
    pub fn declare_struct_template(
        &mut self,
        sources: &[ast::TemplateParameter],
        source: ast::StructSpecifier,
    ) -> Checked<()> {
        let name = source.name.ok_or(Reported)?;
        self.extension(name.span, "a struct template");
        if source.arguments.is_some() {
            return self.specialize_struct(name, sources, source);
        }
        if sources.is_empty() {
            return self.fail(name.span, "a specialization needs arguments after the name");
        }
        let (parameters, ()) = self.as_pattern(sources, |_| Ok(()))?;
        let definition = Rc::new(Definition { parameters, pattern: Vec::new(), source });
        let Some(Entity::StructTemplate(index)) = self.lookup_global(name.symbol, Namespace::Type) else {
            self.bind_new(name, Namespace::Type, Entity::StructTemplate(self.struct_templates.list.len()));
            self.struct_templates.list.push(StructTemplate { primary: definition, specializations: Vec::new() });
            return Ok(());
        };
        let mut primary = Rc::clone(&self.struct_templates.list[index].primary);
        self.redeclare(&mut primary, definition, name)?;
        self.struct_templates.list[index].primary = primary;
        Ok(())
    }

    fn redeclare(&mut self, earlier: &mut Rc<Definition>, later: Rc<Definition>, name: Name) -> Checked<()> {
        let text = self.text(name.symbol);
        if !earlier.parameters.iter().map(|entry| entry.1).eq(later.parameters.iter().map(|entry| entry.1)) {
            return self.fail(name.span, format!("the template `{text}` was declared with other parameters"));
        }
        match (&earlier.source.members, &later.source.members) {
            (Some(_), Some(_)) => return self.fail(name.span, format!("the template `{text}` is already defined")),
            (None, _) => *earlier = later,
            (_, None) => {}
        }
        Ok(())
    }

    fn specialize_struct(
        &mut self,
        name: Name,
        sources: &[ast::TemplateParameter],
        source: ast::StructSpecifier,
    ) -> Checked<()> {
        let (index, written) = (self.struct_template(name)?, source.arguments.as_deref().unwrap_or_default());
        let (parameters, pattern) =
            self.as_pattern(sources, |checker| checker.struct_arguments(index, written, name))?;
        let definition = Rc::new(Definition { parameters, pattern: pattern.clone(), source });
        if self.deduce_exactly(&definition, &pattern).is_none() {
            let message = "each parameter of a specialization must stand alone among its arguments, or as a length";
            return self.fail(name.span, message);
        }
        let mut others = std::mem::take(&mut self.struct_templates.list[index].specializations);
        let outcome = match others.iter_mut().find(|other| other.pattern == pattern) {
            Some(earlier) => self.redeclare(earlier, Rc::clone(&definition), name),
            None => {
                others.push(Rc::clone(&definition));
                Ok(())
            }
        };
        self.struct_templates.list[index].specializations = others;
        outcome?;
        if !sources.is_empty() || definition.source.members.is_none() {
            return Ok(());
        }
        let ty = self.struct_instance(index, pattern, name.span)?;
        if self.types.structure_within(ty).is_some_and(|structure| structure.is_defined) {
            return self.fail(name.span, format!("`{}` is specialized after its use", self.show(ty)));
        }
        self.complete(ty, name.span)
    }

    pub fn instantiate_struct(&mut self, specifier: &ast::StructSpecifier) -> Checked<()> {
        let span = specifier.name.ok_or(Reported)?.span;
        if specifier.arguments.is_none() {
            return self.fail(span, "an instantiation needs arguments after the name");
        }
        self.struct_type(specifier, span).and_then(|ty| self.require_complete(ty, span, "an instantiation"))
    }

    /// Within its own definition the name is the instance, so the template is sought at file scope.
    pub fn struct_template(&mut self, name: Name) -> Checked<usize> {
        match self.lookup_global(name.symbol, Namespace::Type) {
            Some(Entity::StructTemplate(index)) => Ok(index),
            Some(Entity::Erroneous) => Err(Reported),
            _ => self.fail(name.span, format!("`{}` is not a struct template", self.text(name.symbol))),
        }
    }

    pub fn instance_type(&mut self, name: Name, sources: &[ast::TemplateArgument]) -> Checked<Type> {
        let index = self.struct_template(name)?;
        let arguments = self.struct_arguments(index, sources, name)?;
        self.struct_instance(index, arguments, name.span)
    }

    fn struct_arguments(
        &mut self,
        index: usize,
        sources: &[ast::TemplateArgument],
        name: Name,
    ) -> Checked<Vec<TemplateArgument>> {
        let (primary, text) =
            (Rc::clone(&self.struct_templates.list[index].primary), self.text(name.symbol).to_owned());
        if sources.len() != primary.parameters.len() {
            let message = format!("`{text}` takes {} arguments, not {}", primary.parameters.len(), sources.len());
            return self.fail(name.span, message);
        }
        let mut arguments = Vec::new();
        for (source, &(_, value_type)) in sources.iter().zip(&primary.parameters) {
            arguments.push(match (source, value_type) {
                (ast::TemplateArgument::Type(written), None) => self.struct_type_argument(written)?,
                (ast::TemplateArgument::Value(written), Some(ty)) => self.struct_value_argument(written, ty)?,
                _ => {
                    let (number, wanted) =
                        (arguments.len() + 1, if value_type.is_some() { "a value" } else { "a type" });
                    return self.fail(name.span, format!("argument {number} of `{text}` must be {wanted}"));
                }
            });
        }
        Ok(arguments)
    }

    /// A function's `T` always has a rate, which here counts only if it came from the arguments of a struct.
    fn struct_type_argument(&mut self, written: &ast::Parameter) -> Checked<TemplateArgument> {
        let (ty, specifiers) = (self.type_name(written)?, &written.specifiers);
        let loose = &self.context.loosely_bound;
        let is_loose = matches!(specifiers.base, BaseType::Named(name) if loose.contains(&name.symbol))
            && ![Qualifier::Uniform, Qualifier::Varying].iter().any(|&rate| specifiers.qualifiers.has(rate))
            && written.declarator.derivations.iter().all(|derivation| matches!(derivation, Derivation::Array(_)));
        Ok(type_argument(if is_loose { self.without_rate(ty) } else { ty }))
    }

    pub fn without_rate(&self, ty: Type) -> Type {
        let keeps = ty.is_soa() || matches!(self.types.kind(ty), Kind::Reference(_) | Kind::Function(_));
        if keeps { ty } else { ty.with_rate(Rate::Unbound) }
    }

    fn struct_value_argument(&mut self, written: &ast::Expr, ty: Type) -> Checked<TemplateArgument> {
        if let ast::ExprKind::Name(symbol) = written.kind
            && let Some(Entity::Length(index)) = self.lookup(symbol, Namespace::Value)
        {
            return Ok(TemplateArgument::Value(Type::VOID, (FIRST_DEPENDENT_LENGTH + index).into()));
        }
        let value = match self.value(written) {
            // An expression over a template's parameters, from which nothing can be deduced.
            Err(Reported) if self.state.is_pattern => return Ok(TemplateArgument::Value(Type::VOID, u32::MAX.into())),
            value => value?,
        };
        let number = self.as_integer(&value, "a non-type template argument")?;
        let scalar = self.types.representation(ty).ok_or(Reported)?;
        let bits = fold::convert(number as u64, Scalar::Int64, scalar);
        let kept = if scalar.is_signed() { i128::from(bits as i64) } else { bits.into() };
        if kept != number || ty.as_scalar().is_none() && value.ty.core != ty.core {
            return self.fail(written.span, format!("the argument is no `{}`", self.show(ty)));
        }
        Ok(TemplateArgument::Value(ty, bits))
    }

    pub fn struct_instance(&mut self, index: usize, arguments: Vec<TemplateArgument>, span: Span) -> Checked<Type> {
        let key = (index, arguments);
        let id = match self.struct_templates.instances.get(&key) {
            Some(&id) => id,
            None if self.struct_templates.instances.len() >= MAX_INSTANCES => {
                return self.fail(span, format!("struct templates pass the limit of {MAX_INSTANCES} instances"));
            }
            None => {
                let mut shown = self.show_arguments(&key.1).replace("struct ", "").replace("enum ", "");
                if shown.len() > MAX_NAME_BYTES || shown.contains("...") {
                    shown = format!("<#{}>", self.types.structures.len());
                }
                let template = self.struct_templates.list[index].primary.source.name.ok_or(Reported)?;
                let (name, instance) =
                    (self.text(template.symbol).to_owned() + &shown, Some((index, key.1[..].into())));
                let id = self.types.add_structure(Structure { name, instance, ..Structure::default() });
                *self.struct_templates.instances.entry(key).or_insert(id)
            }
        };
        let ty = self.types.intern(Kind::Struct(id), Rate::Unbound);
        if !self.state.is_pattern && !self.types.structure(id).is_defined {
            self.struct_templates.named.push((ty, span));
        }
        Ok(ty)
    }

    /// Defines the instance that `ty` is or is an array of, if there is one that can be defined now.
    pub fn complete(&mut self, ty: Type, span: Span) -> Checked<()> {
        let Kind::Struct(id) = self.types.kind(self.types.innermost(ty)) else { return Ok(()) };
        let structure = self.types.structure(id);
        let is_due =
            !structure.is_defined && !self.state.is_pattern && !self.struct_templates.in_progress.contains(&id);
        let Some((index, arguments)) = structure.instance.clone().filter(|_| is_due) else { return Ok(()) };
        if self.depth > MAX_NESTING || self.error_count >= MAX_ERRORS {
            let levels = MAX_NESTING / INSTANCE_DEPTH;
            return self
                .fail(span, format!("instances of struct templates nest deeper than the limit of {levels} levels"));
        }
        let (definition, arguments) = self.choose_definition(index, &arguments, id, span)?;
        let (Some(name), Some(_)) = (definition.source.name, &definition.source.members) else { return Ok(()) };
        let (own, first) = (self.types.intern(Kind::Struct(id), Rate::Unbound), self.diagnostics.len());
        let names: Vec<Name> = definition.parameters.iter().map(|entry| entry.0).collect();
        self.struct_templates.in_progress.insert(id);
        self.depth += INSTANCE_DEPTH;
        let outcome = self.with_arguments(false, &names, &arguments, |checker| {
            checker.bind(name.symbol, Namespace::Type, Entity::Type(own));
            checker.define_struct(id, &definition.source, name.span)
        });
        self.depth -= INSTANCE_DEPTH;
        self.struct_templates.in_progress.remove(&id);
        for diagnostic in self.diagnostics[first..].iter_mut().filter(|diagnostic| diagnostic.notes.len() < MAX_NOTES) {
            diagnostic.notes.push((Some(span), format!("in `{}`, needed here", self.types.structure(id).name)));
        }
        outcome
    }

    /// A header or a debugger should show an instance even if the program only points to it.
    pub fn complete_named_instances(&mut self) {
        let mut seen = FxHashSet::default();
        for (ty, span) in std::mem::take(&mut self.struct_templates.named) {
            if seen.insert(ty) && self.error_count == 0 {
                _ = self.quietly(|checker| checker.complete(ty, span));
            }
        }
    }

    /// As in C++, the specialization whose own arguments match all the others that match.
    fn choose_definition(
        &mut self,
        index: usize,
        arguments: &[TemplateArgument],
        id: StructId,
        span: Span,
    ) -> Checked<(Rc<Definition>, Vec<TemplateArgument>)> {
        let template = &self.struct_templates.list[index];
        let matching =
            |definition: &Rc<Definition>| Some((Rc::clone(definition), self.deduce_exactly(definition, arguments)?));
        let matches: Vec<_> = template.specializations.iter().filter_map(matching).collect();
        if matches.is_empty() {
            return Ok((Rc::clone(&template.primary), arguments.to_vec()));
        }
        let is_best =
            |own: &Definition| matches.iter().all(|other| self.deduce_exactly(&other.0, &own.pattern).is_some());
        match matches.iter().find(|own| is_best(&own.0)) {
            Some(best) => Ok(best.clone()),
            None => {
                self.fail(span, format!("the specializations for `{}` are ambiguous", self.types.structure(id).name))
            }
        }
    }

    /// The values of a specialization's parameters for which its arguments are just these.
    fn deduce_exactly(&self, definition: &Definition, arguments: &[TemplateArgument]) -> Option<Vec<TemplateArgument>> {
        let mut deduced = vec![None; definition.parameters.len()];
        if !self.match_arguments(&definition.pattern, arguments, &mut deduced) {
            return None;
        }
        let typed = deduced.into_iter().zip(&definition.parameters).map(|pair| match (pair.0?, pair.1.1) {
            (TemplateArgument::Value(_, bits), Some(ty)) => {
                Some(TemplateArgument::Value(ty, fold::convert(bits, Scalar::Int64, self.types.representation(ty)?)))
            }
            (argument, _) => Some(argument),
        });
        typed.collect()
    }

    fn match_arguments(
        &self,
        patterns: &[TemplateArgument],
        actuals: &[TemplateArgument],
        deduced: &mut [Option<TemplateArgument>],
    ) -> bool {
        use TemplateArgument::*;
        patterns.iter().zip(actuals).all(|(&pattern, &actual)| match (pattern, actual, dependent_value(pattern)) {
            (_, Value(_, bits), Some(dependent)) => settle_value(deduced, dependent, bits),
            (Type(pattern) | Bound(pattern), Type(actual) | Bound(actual), _) => {
                self.match_type(pattern, actual, deduced)
            }
            _ => pattern == actual,
        })
    }

    fn match_type(&self, pattern: Type, actual: Type, deduced: &mut [Option<TemplateArgument>]) -> bool {
        let is_same_outside = (pattern.rate, pattern.is_const) == (actual.rate, actual.is_const);
        match (self.types.kind(pattern), self.types.kind(actual)) {
            (Kind::Parameter(index), _) => {
                let rest = if pattern.rate == Rate::Unbound { actual } else { actual.with_rate(Rate::Unbound) };
                (pattern.rate == Rate::Unbound || pattern.rate == actual.rate)
                    && (actual.is_const || !pattern.is_const)
                    && settle(
                        deduced,
                        index as usize,
                        type_argument(rest.with_const(rest.is_const && !pattern.is_const)),
                    )
            }
            (Kind::Array(_, wanted), Kind::Array(_, length)) | (Kind::Vector(_, wanted), Kind::Vector(_, length)) => {
                let is_dependent = wanted >= FIRST_DEPENDENT_LENGTH;
                (if is_dependent { settle_value(deduced, wanted.into(), length.into()) } else { wanted == length })
                    && self.match_type(self.types.element(pattern), self.types.element(actual), deduced)
            }
            (Kind::Pointer(pattern, _), Kind::Pointer(actual, _))
            | (Kind::Reference(pattern), Kind::Reference(actual)) => {
                is_same_outside && self.match_type(pattern, actual, deduced)
            }
            _ => match self.arguments_of_one_template(pattern, actual) {
                Some([patterns, actuals]) => is_same_outside && self.match_arguments(patterns, actuals, deduced),
                None => pattern == actual,
            },
        }
    }

    /// The arguments of both types, if they are instances of the same template.
    pub fn arguments_of_one_template(&self, a: Type, b: Type) -> Option<[&[TemplateArgument]; 2]> {
        let (Kind::Struct(a), Kind::Struct(b)) = (self.types.kind(a), self.types.kind(b)) else { return None };
        let (a, b) = self.types.structure(a).instance.as_ref().zip(self.types.structure(b).instance.as_ref())?;
        (a.0 == b.0).then_some([&a.1, &b.1])
    }
}
