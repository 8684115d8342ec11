//! Function templates. An instance is made by resolving the template's syntax again, with its parameters bound.

use crate::checker::{Checked, Checker, Origin, Reported};
use crate::resolve::FIRST_DEPENDENT_LENGTH;
use crate::scope::{Entity, Namespace, Overload};
use crate::struct_template::dependent_value;
use crate::tree::{FunctionId, Inlining, Linkage, TemplateArgument};
use crate::types::{Kind, Rate, Type};
use crate::{Fact, Scalar, fold};
use lanewright_syntax::ast::{self, Name, Qualifier, Storage};
use std::rc::Rc;

/// The names of a template's parameters, and the types of those that are values.
pub(crate) type Parameters = Vec<(Name, Option<Type>)>;

pub(crate) struct Template {
    pub name: Name,
    parameters: Parameters,
    /// The types of the function's parameters and result, over `Kind::Parameter`.
    patterns: Rc<[Type]>,
    result: Type,
    /// The first declaration, which gives default arguments, and the definition.
    declaration: Rc<ast::Function>,
    declared_names: Vec<Name>,
    definition: Option<Rc<ast::Function>>,
    is_library: bool,
    horizon: usize,
}

/// Deduces the parameter that a dependent length stands for, if it stands for one from `first` on.
pub(crate) fn unify_value(
    wanted: u64,
    (ty, bits): (Type, u64),
    first: usize,
    deduced: &mut [Option<TemplateArgument>],
) -> Option<()> {
    let index = wanted.checked_sub(FIRST_DEPENDENT_LENGTH.into()).map(|index| index as usize);
    let Some(slot) = index.filter(|&index| index >= first).and_then(|index| deduced.get_mut(index)) else {
        return Some(());
    };
    matches!(*slot.get_or_insert(TemplateArgument::Value(ty, bits)), TemplateArgument::Value(_, own) if own == bits)
        .then_some(())
}

impl Checker<'_> {
    fn refuse_template_specifiers(&mut self, head: &ast::Parameter) -> Checked<Name> {
        let name = head.declarator.name.ok_or(Reported)?;
        let ast::Specifiers { qualifiers, storage, .. } = head.specifiers;
        let refused = [
            (qualifiers.has(Qualifier::Export), "export"),
            (qualifiers.has(Qualifier::Task), "task"),
            (qualifiers.has(Qualifier::VectorCall), "__vectorcall"),
            (qualifiers.has(Qualifier::RegCall), "__regcall"),
            (storage == Storage::ExternC, "extern \"C\""),
            (storage == Storage::Typedef, "typedef"),
        ];
        match refused.iter().find(|entry| entry.0) {
            Some((_, word)) => self.fail(name.span, format!("a template cannot be `{word}`")),
            None => Ok(name),
        }
    }

    pub fn declare_template(&mut self, sources: Vec<ast::TemplateParameter>, function: ast::Function) -> Checked<()> {
        let name = self.refuse_template_specifiers(&function.head)?;
        if function.head.declarator.template_arguments.is_some() {
            return self.fail(name.span, "a function template cannot be partially specialized");
        }
        self.note_constexpr(&function.head.specifiers);
        let (parameters, declared) = self.as_pattern(&sources, |checker| checker.head_type(&function.head))?;
        let Kind::Function(signature) = self.types.kind(declared.ty) else { return Err(Reported) };
        let signature = self.types.signature(signature);
        let (patterns, result): (Rc<[Type]>, _) = (signature.parameters.as_slice().into(), signature.result);
        let function = Rc::new(function);
        let definition = function.body.is_some().then(|| Rc::clone(&function));
        let horizon = self.user.overload_count + 1;
        for overload in self.own_overloads(name.symbol) {
            let Overload::Template(index) = overload else { continue };
            let earlier = &mut self.templates[index];
            let kinds =
                |parameters: &[(Name, Option<Type>)]| parameters.iter().map(|entry| entry.1).collect::<Vec<_>>();
            if earlier.patterns != patterns
                || earlier.result != result
                || kinds(&earlier.parameters) != kinds(&parameters)
            {
                continue;
            }
            if definition.is_some() {
                if earlier.definition.is_some() {
                    return self
                        .fail(name.span, format!("the template `{}` is already defined", self.text(name.symbol)));
                }
                (earlier.definition, earlier.parameters, earlier.horizon) = (definition, parameters, horizon);
            }
            return Ok(());
        }
        let (is_library, declared_names) = (self.context.is_library, parameters.iter().map(|entry| entry.0).collect());
        self.add_overload(name.symbol, Overload::Template(self.templates.len()));
        let declaration = function;
        self.templates.push(Template {
            name,
            parameters,
            patterns,
            result,
            declaration,
            declared_names,
            definition,
            is_library,
            horizon,
        });
        Ok(())
    }

    /// Runs `resolve` with placeholders for a template's parameters.
    pub fn as_pattern<T>(
        &mut self,
        sources: &[ast::TemplateParameter],
        resolve: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(Parameters, T)> {
        self.state.is_pattern = true;
        let outcome = self.scoped(|checker| {
            let mut parameters = Vec::new();
            for (index, source) in (0..).zip(sources) {
                let value_type = source.value_type.as_ref().map(|ty| checker.template_value_type(ty)).transpose()?;
                checker.bind_placeholder(index, (source.name, value_type));
                parameters.push((source.name, value_type));
            }
            Ok((parameters, resolve(checker)?))
        });
        self.state.is_pattern = false;
        outcome
    }

    pub fn bind_placeholder(&mut self, index: u32, (name, value_type): (Name, Option<Type>)) {
        let placeholder = self.types.intern(Kind::Parameter(index), Rate::Unbound);
        match value_type {
            Some(_) => self.bind_new(name, Namespace::Value, Entity::Length(index)),
            None => self.bind_new(name, Namespace::Type, Entity::Type(placeholder)),
        }
    }

    fn template_value_type(&mut self, specifiers: &ast::Specifiers) -> Checked<Type> {
        let ty = self.base_type(specifiers)?;
        let is_integral = matches!(self.types.kind(ty), Kind::Enum(_)) || ty.as_scalar().is_some_and(|s| !s.is_float());
        if !is_integral || ty.is_varying() {
            let message = format!("a non-type parameter must be a uniform integer or enum, not `{}`", self.show(ty));
            return self.fail(specifiers.span, message);
        }
        Ok(ty.with_rate(Rate::Uniform).mutable())
    }

    pub fn template_arguments(&mut self, sources: &[ast::TemplateArgument]) -> Checked<Vec<TemplateArgument>> {
        let argument = |source: &ast::TemplateArgument| match source {
            ast::TemplateArgument::Type(name) => {
                let ty = self.type_name(name)?;
                Ok(TemplateArgument::Type(self.types.bind(ty, Rate::Varying)))
            }
            ast::TemplateArgument::Value(value) => {
                let value = self.value(value)?;
                Ok(TemplateArgument::Value(value.ty, self.as_integer(&value, "a non-type template argument")? as u64))
            }
        };
        sources.iter().map(argument).collect()
    }

    /// The instance that explicit arguments and the types of a call's arguments ask for, if there is one.
    pub fn deduce(&mut self, index: usize, explicit: &[TemplateArgument], arguments: &[Type]) -> Option<FunctionId> {
        let template = &self.templates[index];
        let (patterns, count) = (Rc::clone(&template.patterns), template.parameters.len());
        if explicit.len() > count || arguments.len() > patterns.len() {
            return None;
        }
        let mut deduced = vec![None; count];
        for (&pattern, &argument) in patterns.iter().zip(arguments) {
            let (pattern, argument) = match (self.types.kind(pattern), self.types.kind(argument)) {
                (Kind::Reference(target), _) => (target, argument),
                (_, Kind::Array(..)) => (pattern, self.types.pointer(self.types.element(argument), Rate::Uniform)),
                _ => (pattern, argument.mutable()),
            };
            self.unify(pattern, argument, explicit.len(), &mut deduced)?;
        }
        let given = explicit.iter().copied().map(Some).chain(deduced.into_iter().skip(explicit.len()));
        let bound = given.zip(&self.templates[index].parameters).map(|pair| match (pair.0?, pair.1.1) {
            (argument @ (TemplateArgument::Type(_) | TemplateArgument::Bound(_)), None) => Some(argument),
            (TemplateArgument::Value(given, bits), Some(ty)) if ty.as_scalar().is_some() || given.core == ty.core => {
                Some(TemplateArgument::Value(ty, fold::convert(bits, Scalar::Int64, self.types.representation(ty)?)))
            }
            _ => None,
        });
        let bound = bound.collect::<Option<Vec<_>>>()?;
        self.instance(index, bound)
    }

    /// Deduces the parameters from `first` on. Fails only where two deductions conflict.
    pub fn unify(
        &self,
        pattern: Type,
        actual: Type,
        first: usize,
        deduced: &mut [Option<TemplateArgument>],
    ) -> Option<()> {
        match (self.types.kind(pattern), self.types.kind(actual)) {
            (Kind::Parameter(index), kind)
                if index as usize >= first && !matches!(kind, Kind::Overloads | Kind::String) =>
            {
                // A rate written on the parameter is taken to be there to override the opposite one.
                let rate = match pattern.rate {
                    _ if actual.rate == Rate::Unbound => Rate::Varying,
                    Rate::Uniform => Rate::Varying,
                    Rate::Varying => Rate::Uniform,
                    _ => actual.rate,
                };
                let mut ty = actual.with_rate(rate).with_const(actual.is_const && !pattern.is_const);
                if let Some(TemplateArgument::Bound(earlier)) = deduced[index as usize] {
                    return (earlier.core == ty.core || !actual.is_varying()).then_some(());
                }
                if let Some(TemplateArgument::Type(earlier)) = deduced[index as usize] {
                    // As in ispc, a uniform argument of any type converts to what a varying one has decided. So does
                    // `NULL`.
                    if earlier.core != ty.core {
                        return (earlier.is_varying() && !actual.is_varying() || actual.is_void()).then_some(());
                    }
                    ty = ty.varying_if(earlier.is_varying()).with_const(ty.is_const && earlier.is_const);
                }
                deduced[index as usize] = Some(TemplateArgument::Type(ty));
                Some(())
            }
            (Kind::Pointer(pattern, _), Kind::Pointer(actual, _))
            | (Kind::Reference(pattern), Kind::Reference(actual)) => self.unify(pattern, actual, first, deduced),
            (Kind::Array(_, wanted), Kind::Array(_, length)) | (Kind::Vector(_, wanted), Kind::Vector(_, length)) => {
                unify_value(wanted.into(), (Type::uniform(Scalar::Int64), length.into()), first, deduced)?;
                self.unify(self.types.element(pattern), self.types.element(actual), first, deduced)
            }
            (Kind::Function(pattern), Kind::Function(actual)) => {
                let [pattern, actual] = [pattern, actual].map(|id| self.types.signature(id));
                let pairs =
                    pattern.parameters.iter().zip(&actual.parameters).chain([(&pattern.result, &actual.result)]);
                pairs.into_iter().try_for_each(|(&pattern, &actual)| self.unify(pattern, actual, first, deduced))
            }
            _ => self.arguments_of_one_template(pattern, actual).map_or(Some(()), |[patterns, actuals]| {
                let mut pairs = patterns.iter().zip(actuals);
                pairs.try_for_each(|(&pattern, &actual)| self.unify_arguments(pattern, actual, first, deduced))
            }),
        }
    }

    /// For one argument of a struct template.
    fn unify_arguments(
        &self,
        pattern: TemplateArgument,
        actual: TemplateArgument,
        first: usize,
        deduced: &mut [Option<TemplateArgument>],
    ) -> Option<()> {
        use TemplateArgument::*;
        match (pattern, actual, dependent_value(pattern)) {
            (_, Value(ty, bits), Some(dependent)) => unify_value(dependent, (ty, bits), first, deduced),
            (Type(pattern) | Bound(pattern), Type(ty) | Bound(ty), _) => {
                self.unify(pattern, ty, first, deduced)?;
                if let (Kind::Parameter(index), Rate::Unbound, Bound(_)) =
                    (self.types.kind(pattern), pattern.rate, actual)
                {
                    deduced[index as usize] = Some(Bound(ty.with_const(ty.is_const && !pattern.is_const)));
                }
                Some(())
            }
            _ => Some(()),
        }
    }

    /// How much of its parameters' types a template spells out. Of two that match equally, the greater wins.
    pub fn specificity(&self, index: usize) -> u32 {
        let of = |&pattern: &Type| {
            let pattern = if let Kind::Reference(target) = self.types.kind(pattern) { target } else { pattern };
            let is_open = matches!(self.types.kind(pattern), Kind::Parameter(_));
            let arguments = self.arguments_of_one_template(pattern, pattern).map_or(&[][..], |both| both[0]);
            let is_spelled = |&&argument: &&TemplateArgument| match argument {
                TemplateArgument::Type(ty) => !matches!(self.types.kind(ty), Kind::Parameter(_)),
                _ => dependent_value(argument).is_none(),
            };
            let depth = if arguments.is_empty() {
                self.types.depth(pattern)
            } else {
                arguments.iter().filter(is_spelled).count() as u32
            };
            4 * (depth + u32::from(!is_open)) + 2 * u32::from(pattern.rate != Rate::Unbound)
        };
        let template = &self.templates[index];
        (template.patterns.iter().map(of).sum::<u32>() + 1) * 64 - template.parameters.len().min(63) as u32
    }

    pub fn with_arguments<T>(
        &mut self,
        is_library: bool,
        names: &[Name],
        arguments: &[TemplateArgument],
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.at_file_scope(is_library, |checker| {
            checker.scoped(|checker| {
                for (name, argument) in names.iter().zip(arguments) {
                    match *argument {
                        TemplateArgument::Bound(ty) => checker.bind(name.symbol, Namespace::Type, Entity::Type(ty)),
                        TemplateArgument::Type(ty) => {
                            checker.bind(name.symbol, Namespace::Type, Entity::Type(ty));
                            checker.context.loosely_bound.push(name.symbol);
                        }
                        TemplateArgument::Value(ty, bits) => {
                            checker.bind(name.symbol, Namespace::Value, Entity::Constant(ty, bits));
                        }
                    }
                }
                check(checker)
            })
        })
    }

    /// An instance whose head is not valid is no error: it only takes no part in overloading.
    fn instance(&mut self, index: usize, arguments: Vec<TemplateArgument>) -> Option<FunctionId> {
        let key = (index, arguments);
        if let Some(&known) = self.instances.get(&key) {
            return known;
        }
        // A default argument may name the instance itself.
        self.instances.insert(key.clone(), None);
        let template = &self.templates[index];
        let (name, source, names) = (template.name, Rc::clone(&template.declaration), template.declared_names.clone());
        let function = self.with_arguments(template.is_library, &names, &key.1, |checker| {
            checker.quietly(|checker| {
                let declared = checker.head_type(&source.head)?;
                checker.new_function(name, &source.head.specifiers, declared)
            })
        });
        let mut function = function.ok()?;
        function.template_arguments = key.1.clone();
        function.linkage = Linkage::Internal;
        let id = self.add_function(function, Origin { template: Some(index), ..Origin::default() });
        self.instances.insert(key, Some(id));
        Some(id)
    }

    pub fn check_instance_body(&mut self, id: FunctionId, index: usize) {
        let template = &self.templates[index];
        let Some(source) = template.definition.clone() else { return };
        let names: Vec<Name> = template.parameters.iter().map(|entry| entry.0).collect();
        let horizon = self.origins[id.0].first_use.map(|first_use| first_use.horizon.max(template.horizon));
        let arguments = self.functions[id.0].template_arguments.clone();
        self.with_arguments(template.is_library, &names, &arguments, |checker| {
            checker.context.horizon = horizon;
            checker.check_body(id, &source);
        });
    }

    /// The instance that an explicit instantiation or a specialization names, given its linkage and inlining.
    fn named_instance(&mut self, head: &ast::Parameter) -> Checked<FunctionId> {
        let name = self.refuse_template_specifiers(head)?;
        let explicit = self.template_arguments(head.declarator.template_arguments.as_deref().unwrap_or_default())?;
        let declared = self.head_type(head)?;
        let wanted = self.new_function(name, &head.specifiers, declared)?;
        let strip = |&ty: &Type| if let Kind::Reference(target) = self.types.kind(ty) { target } else { ty };
        let arguments: Vec<Type> = wanted.signature.parameters.iter().map(strip).collect();
        let mut matches = Vec::new();
        for overload in self.overloads(name.symbol) {
            if let Overload::Template(index) = overload
                && let Some(id) = self.deduce(index, &explicit, &arguments)
                && self.functions[id.0].signature.parameters == wanted.signature.parameters
                && self.functions[id.0].signature.result == wanted.signature.result
            {
                matches.push((index, id));
            }
        }
        let Some(&(index, id)) = matches.iter().max_by_key(|entry| self.specificity(entry.0)) else {
            return self.fail(name.span, format!("no template `{}` matches this declaration", wanted.name));
        };
        self.note(name.span, Fact::Function(id));
        let primary = self.templates[index].declaration.head.specifiers.storage;
        if head.specifiers.storage != Storage::None && head.specifiers.storage != primary {
            return self.fail(name.span, "the storage class differs from that of the primary template");
        }
        let function = &mut self.functions[id.0];
        if function.signature.takes_mask && !wanted.signature.takes_mask {
            return self.fail(name.span, "the primary template is not `unmasked`, so its instances cannot be");
        }
        function.inlining = wanted.inlining;
        function.parameters.iter_mut().zip(wanted.parameters).for_each(|(own, given)| own.ty = given.ty);
        if primary != Storage::Static && wanted.inlining != Inlining::Always {
            function.linkage = Linkage::Shared;
        }
        Ok(id)
    }

    pub fn instantiate_explicitly(&mut self, source: &ast::Function) -> Checked<()> {
        let id = self.named_instance(&source.head)?;
        self.mark_used(id, source.head.declarator.span)
    }

    pub fn specialize(&mut self, source: ast::Function) -> Checked<()> {
        let span = source.head.declarator.span;
        let id = self.named_instance(&source.head)?;
        let origin = &mut self.origins[id.0];
        if !std::mem::replace(&mut origin.is_specialized, true) && origin.first_use.is_some() {
            return self.fail(span, format!("`{}` is specialized after its use", self.describe(id)));
        }
        if source.body.is_some() {
            self.mark_defined(id, span)?;
            self.check_body(id, &source);
        }
        Ok(())
    }
}
