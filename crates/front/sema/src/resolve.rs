//! From specifiers and declarators to types, with the definitions of enums.

use crate::checker::{Checked, Checker, Reported};
use crate::layout::{MAX_LEAVES, MAX_SIZE};
use crate::scope::{Entity, Namespace};
use crate::tree::{Constant, Parameter};
use crate::types::{EnumId, Enumeration, Kind, Rate, Signature, Structure, Type};
use crate::{Fact, Scalar};
use lanewright_source::Span;
use lanewright_syntax::MAX_NESTING;
use lanewright_syntax::ast::{self, BaseType, Derivation, Qualifier, Qualifiers, Specifiers, Storage};
use std::rc::Rc;

const MAX_VECTOR_LENGTH: u32 = 4096;

/// In a pattern, lengths from this one up stand for the template's parameters.
pub(crate) const FIRST_DEPENDENT_LENGTH: u32 = 1 << 31;

/// A declarator's type, with the parameters if it is a function's.
pub(crate) struct Declared {
    pub ty: Type,
    pub parameters: Vec<Parameter>,
}

impl Checker<'_> {
    pub fn base_type(&mut self, specifiers: &Specifiers) -> Checked<Type> {
        let Specifiers { qualifiers, span, .. } = *specifiers;
        let has_sign = qualifiers.has(Qualifier::Signed) || qualifiers.has(Qualifier::Unsigned);
        let mut ty = match &specifiers.base {
            BaseType::Missing => {
                if !has_sign {
                    self.warn(span, "the declaration names no type, so it has `int32`");
                }
                Type::scalar(Scalar::Int32, Rate::Unbound)
            }
            BaseType::Void => Type::VOID,
            BaseType::Scalar(scalar) => Type::scalar(*scalar, Rate::Unbound),
            BaseType::Named(name) => match self.lookup(name.symbol, Namespace::Type) {
                Some(Entity::Type(ty)) => {
                    self.note(name.span, Fact::Type(ty));
                    ty
                }
                Some(_) => return Err(Reported),
                None if self.excuse(name.symbol).is_err() => return Err(Reported),
                // A struct that was first named in an inner scope, where the parser does not look.
                None => return self.fail(name.span, format!("unknown type `{}`", self.text(name.symbol))),
            },
            BaseType::Auto => match self.state.deduced.take() {
                Some(ty) => ty,
                None => return self.fail(span, "`auto` is allowed only for a variable that has an initializer"),
            },
            BaseType::Instance(name, Some(arguments)) => self.instance_type(*name, arguments)?,
            BaseType::Instance(name, None) => {
                match (self.state.deduced.take(), self.lookup(name.symbol, Namespace::Type)) {
                    (Some(ty), _) | (_, Some(Entity::Type(ty))) => ty,
                    _ => {
                        return self
                            .fail(name.span, format!("the template `{}` needs arguments", self.text(name.symbol)));
                    }
                }
            }
            BaseType::Struct(specifier) => self.struct_type(specifier, span)?,
            BaseType::Enum(specifier) => self.enum_type(specifier)?,
        };
        if has_sign {
            ty = self.with_sign(ty, qualifiers, span)?;
        }
        if let Some(length) = &specifiers.vector_length {
            if !matches!(self.types.kind(ty), Kind::Scalar(_) | Kind::Parameter(_)) {
                return self.fail(span, format!("a short vector holds a basic type, not `{}`", self.show(ty)));
            }
            let length = self.length(length, "a short vector", MAX_VECTOR_LENGTH)?;
            if length == 0 {
                return self.fail(span, "a short vector cannot have length 0");
            }
            ty = self.types.vector(ty, length);
        }
        ty = self.qualify(ty, qualifiers, span)?;
        match &specifiers.soa_width {
            Some(width) => self.soa_type(ty, width, span),
            None => Ok(ty),
        }
    }

    fn with_sign(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Checked<Type> {
        let is_signed = qualifiers.has(Qualifier::Signed);
        if is_signed && qualifiers.has(Qualifier::Unsigned) {
            return self.fail(span, "a type cannot be both `signed` and `unsigned`");
        }
        match ty.as_scalar() {
            Some(scalar) if scalar.is_integer() => {
                Ok(Type::scalar(Scalar::integer(scalar.bits(), is_signed), ty.rate).with_const(ty.is_const))
            }
            None if matches!(self.types.kind(ty), Kind::Parameter(_)) => Ok(ty),
            _ => {
                let word = if is_signed { "signed" } else { "unsigned" };
                self.fail(span, format!("`{word}` applies only to integer types, not to `{}`", self.show(ty)))
            }
        }
    }

    fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Checked<Type> {
        if let Kind::Reference(target) = self.types.kind(ty) {
            let target = self.qualify(target, qualifiers, span)?;
            return Ok(self.types.intern(Kind::Reference(target), Rate::Uniform));
        }
        let ty = ty.with_const(ty.is_const || qualifiers.has(Qualifier::Const));
        let (rate, word) = match (qualifiers.has(Qualifier::Uniform), qualifiers.has(Qualifier::Varying)) {
            (false, false) => return Ok(ty),
            (true, true) => return self.fail(span, "a type cannot be both `uniform` and `varying`"),
            (true, false) => (Rate::Uniform, "uniform"),
            (false, true) => (Rate::Varying, "varying"),
        };
        if ty.is_void() {
            return self.fail(span, format!("`void` cannot be `{word}`"));
        }
        Ok(ty.with_rate(rate))
    }

    fn soa_type(&mut self, ty: Type, width: &ast::Expr, span: Span) -> Checked<Type> {
        let width = self.integer_constant(width, "the width of `soa`")?;
        self.complete(ty, span)?;
        let Kind::Struct(id) = self.types.kind(ty) else {
            return self.fail(span, format!("`soa` applies only to structs, not to `{}`", self.show(ty)));
        };
        let Some(width) = u16::try_from(width).ok().filter(|width| width.is_power_of_two()) else {
            return self.fail(span, format!("the width of `soa` must be a power of two up to 32768, not {width}"));
        };
        if ty.rate != Rate::Unbound {
            return self.fail(span, "a type cannot be both `soa` and `uniform` or `varying`");
        }
        if let Some(member) = &self.types.structure(id).bound_member {
            return self.fail(span, format!("`soa` cannot apply to a struct whose member `{member}` has a bound rate"));
        }
        Ok(ty.with_rate(Rate::Soa(width)))
    }

    pub fn integer_constant(&mut self, source: &ast::Expr, what: &str) -> Checked<i128> {
        let value = self.value(source)?;
        self.as_integer(&value, what)
    }

    pub fn as_integer(&mut self, value: &crate::tree::Expr, what: &str) -> Checked<i128> {
        let scalar = self.types.representation(value.ty).filter(|scalar| !scalar.is_float());
        let scalar = scalar.filter(|_| self.types.vector_length(value.ty).is_none());
        let known = if scalar.is_some() { self.known_scalar(value)? } else { None };
        match (scalar, known) {
            (Some(scalar), Some(Constant::Splat(bits))) => {
                Ok(if scalar.is_signed() { (bits as i64).into() } else { bits.into() })
            }
            _ => self.fail(value.span, format!("{what} must be a compile-time integer constant")),
        }
    }

    fn length(&mut self, source: &ast::Expr, owner: &str, limit: u32) -> Checked<u32> {
        if let ast::ExprKind::Name(symbol) = source.kind
            && let Some(Entity::Length(index)) = self.lookup(symbol, Namespace::Value)
        {
            return Ok(FIRST_DEPENDENT_LENGTH + index);
        }
        let length = match self.integer_constant(source, &format!("the length of {owner}")) {
            // An expression over a template's parameters, from which nothing can be deduced.
            Err(Reported) if self.state.is_pattern => return Ok(u32::MAX),
            length => length?,
        };
        match u32::try_from(length) {
            Ok(length) if length <= limit => Ok(length),
            _ if length < 0 => self.fail(source.span, format!("the length of {owner} cannot be negative")),
            _ => self.fail(source.span, format!("the length of {owner} passes the limit of {limit}")),
        }
    }

    pub fn declared_type(
        &mut self,
        base: Type,
        specifiers: &Specifiers,
        declarator: &ast::Declarator,
    ) -> Checked<Declared> {
        let span = declarator.span;
        let mut declared = Declared { ty: base, parameters: Vec::new() };
        for derivation in &declarator.derivations {
            let inner = declared.ty;
            let kind = self.types.kind(inner);
            let refusal = match (derivation, kind) {
                (Derivation::Pointer(_), Kind::Reference(_)) => Some("a pointer to a reference"),
                (Derivation::Reference, Kind::Reference(_)) => Some("a reference to a reference"),
                (Derivation::Reference, Kind::Void) => Some("a reference to `void`"),
                (Derivation::Array(_), Kind::Reference(_)) => Some("an array of references"),
                (Derivation::Array(_), Kind::Void) => Some("an array of `void`"),
                (Derivation::Array(_), Kind::Function(_)) => Some("an array of functions"),
                (Derivation::Function(_), Kind::Array(..)) => Some("a function that returns an array"),
                (Derivation::Function(_), Kind::Function(_)) => Some("a function that returns a function"),
                _ => None,
            };
            if let Some(refusal) = refusal {
                return self.fail(span, format!("{refusal} is not allowed"));
            }
            declared.ty = match derivation {
                Derivation::Pointer(qualifiers) => {
                    let pointer = self.types.pointer(self.types.bind(inner, Rate::Uniform), Rate::Unbound);
                    self.qualify(pointer, *qualifiers, span)?
                }
                Derivation::Reference => {
                    self.types.intern(Kind::Reference(self.types.bind(inner, Rate::Varying)), Rate::Uniform)
                }
                Derivation::Array(None) => self.types.array(inner, 0),
                Derivation::Array(Some(length)) => {
                    let length = self.length(length, "an array", i32::MAX as u32)?;
                    self.types.array(inner, length)
                }
                Derivation::Function(parameters) => {
                    declared.parameters = Vec::with_capacity(parameters.len());
                    declared
                        .parameters
                        .extend(parameters.iter().filter_map(|parameter| self.parameter(parameter).ok()));
                    if declared.parameters.len() < parameters.len() {
                        return Err(Reported);
                    }
                    let qualifiers = specifiers.qualifiers;
                    self.types.function(Rc::new(Signature {
                        parameters: declared.parameters.iter().map(|parameter| parameter.ty.mutable()).collect(),
                        result: self.types.bind(inner, Rate::Varying).mutable(),
                        is_task: qualifiers.has(Qualifier::Task),
                        takes_mask: !qualifiers.has(Qualifier::Unmasked) && specifiers.storage != Storage::ExternC,
                    }))
                }
            };
            self.limit_depth(self.types.depth(declared.ty), span)?;
        }
        Ok(declared)
    }

    pub fn limit_depth(&mut self, depth: u32, span: Span) -> Checked<()> {
        if depth > MAX_NESTING {
            return self.fail(span, format!("the type nests deeper than the limit of {MAX_NESTING} levels"));
        }
        Ok(())
    }

    /// The type in a cast, a `sizeof`, a `new` or a template argument. Its rate may be unbound.
    pub fn type_name(&mut self, name: &ast::Parameter) -> Checked<Type> {
        if name.specifiers.qualifiers.has(Qualifier::Constexpr) {
            return self.fail(name.specifiers.span, "only a variable or a function can be `constexpr`");
        }
        let base = self.base_type(&name.specifiers)?;
        Ok(self.declared_type(base, &name.specifiers, &name.declarator)?.ty)
    }

    fn parameter(&mut self, source: &ast::Parameter) -> Checked<Parameter> {
        let ast::Parameter { specifiers, declarator } = source;
        let span = declarator.name.map_or(specifiers.span, |name| name.span);
        if specifiers.storage != Storage::None {
            return self.fail(span, "a parameter cannot have a storage class");
        }
        let ty = self.type_name(source)?;
        self.refuse_function_qualifiers(specifiers, ty, span)?;
        let mut ty = self.types.bind(ty, Rate::Varying);
        match self.types.kind(ty) {
            Kind::Void => return self.fail(span, "a parameter cannot have type `void`"),
            Kind::Array(..) => {
                let element = self.types.element(ty);
                if self.is_unsized(element) {
                    return self.fail(span, "only the first dimension of an array parameter can be unsized");
                }
                self.require_complete(element, span, "the elements of a parameter")?;
                ty = self.types.pointer(element, Rate::Uniform);
            }
            Kind::Function(_) => ty = self.types.pointer(ty, Rate::Varying),
            _ => {}
        }
        let attributes = self.attributes(&specifiers.attributes)?;
        if attributes.is_noescape && (!self.types.is_pointer(ty) || ty.is_varying()) {
            return self.fail(span, format!("`noescape` needs a uniform pointer, not `{}`", self.show(ty)));
        }
        let default = match &declarator.initializer {
            Some(value) if !self.state.is_pattern => Some(Box::new(self.default_argument(value, ty)?)),
            _ => None,
        };
        declarator.name.into_iter().for_each(|name| self.note(name.span, Fact::Variable(ty)));
        let name = declarator.name.map(|name| self.text(name.symbol).to_owned());
        Ok(Parameter { name, span, ty, is_noescape: attributes.is_noescape, default })
    }

    fn default_argument(&mut self, source: &ast::Expr, mut ty: Type) -> Checked<crate::tree::Expr> {
        if let Kind::Reference(target) = self.types.kind(ty) {
            ty = target;
        }
        let value = self.initializer(source, ty)?;
        match self.constant_value(&value, false)? {
            Some(_) => Ok(value),
            None => self.fail(source.span, "a default argument must be a compile-time constant"),
        }
    }

    /// `task`, `unmasked` and the like may also stand before a pointer to a function.
    pub fn refuse_function_qualifiers(&mut self, specifiers: &Specifiers, ty: Type, span: Span) -> Checked<()> {
        let Some((_, word)) = Qualifier::OF_FUNCTIONS.iter().find(|entry| specifiers.qualifiers.has(entry.0)) else {
            return Ok(());
        };
        let mut inner = self.types.innermost(ty);
        while let Some(target) = self.types.target(inner) {
            inner = self.types.innermost(target);
        }
        match self.types.kind(inner) {
            Kind::Function(_) => Ok(()),
            _ => self.fail(span, format!("only a function can be `{word}`")),
        }
    }

    pub fn is_unsized(&self, ty: Type) -> bool {
        matches!(self.types.kind(ty), Kind::Array(_, length) if length == 0 || self.is_unsized(self.types.element(ty)))
    }

    /// Checks that objects of the type can exist.
    pub fn require_complete(&mut self, ty: Type, span: Span, what: impl std::fmt::Display) -> Checked<()> {
        if ty.is_void() || matches!(self.types.kind(ty), Kind::Function(_) | Kind::Overloads | Kind::String) {
            return self.fail(span, format!("{what} cannot have type `{}`", self.show(ty)));
        }
        self.complete(ty, span)?;
        let may_wait = |structure: &Structure| self.state.is_pattern && structure.instance.is_some();
        if self.types.structure_within(ty).is_some_and(|structure| !structure.is_defined && !may_wait(structure)) {
            let shown = self.show(self.types.innermost(ty));
            return self.fail(span, format!("{what} cannot have the incomplete type `{shown}`: it is not defined"));
        }
        if !self.state.is_pattern && self.types.layout(ty).size > MAX_SIZE {
            return self.fail(span, format!("the size of `{}` passes the limit of {MAX_SIZE} bytes", self.show(ty)));
        }
        if !self.state.is_pattern && self.types.layout(ty).leaves > MAX_LEAVES {
            return self.fail(
                span,
                format!("`{}` and the structs within it pass the limit of {MAX_LEAVES} members", self.show(ty)),
            );
        }
        Ok(())
    }

    fn enum_type(&mut self, specifier: &ast::EnumSpecifier) -> Checked<Type> {
        let name = specifier.name.map_or(String::new(), |name| self.text(name.symbol).to_owned());
        let Some(enumerators) = &specifier.enumerators else {
            let tag = specifier.name.ok_or(Reported)?;
            return match self.lookup(tag.symbol, Namespace::Type) {
                Some(Entity::Type(ty)) if matches!(self.types.kind(ty), Kind::Enum(_)) => Ok(ty),
                _ => {
                    self.excuse(tag.symbol)?;
                    let mut error = lanewright_source::Diagnostic::error(tag.span, format!("unknown enum `{name}`"));
                    error.help =
                        crate::checker::suggest(&name, self.types.enumerations.iter().map(|e| e.name.as_str()));
                    self.reject(error)
                }
            };
        };
        let index = self.types.enumerations.len();
        self.types.enumerations.push(Enumeration { name, enumerators: Vec::new() });
        let ty = self.types.intern(Kind::Enum(EnumId(index as u32)), Rate::Unbound);
        if let Some(name) = specifier.name {
            self.bind_new(name, Namespace::Type, Entity::Type(ty));
            self.note(name.span, Fact::Type(ty));
        }
        let mut next = 0;
        for (name, value) in enumerators {
            if let Some(value) = value {
                next = self.integer_constant(value, "the value of an enumerator").unwrap_or(next);
            }
            if next < i32::MIN.into() || next > u32::MAX.into() {
                self.error(name.span, "the value of an enumerator must fit in 32 bits");
            }
            let bits = next as u32;
            self.bind_new(*name, Namespace::Value, Entity::Constant(ty.with_rate(Rate::Uniform), bits.into()));
            self.note(name.span, Fact::Constant(ty.with_rate(Rate::Uniform), bits.into()));
            let entry = (self.text(name.symbol).to_owned(), bits);
            self.types.enumerations[index].enumerators.push(entry);
            next = bits.wrapping_add(1).into();
        }
        Ok(ty)
    }
}
