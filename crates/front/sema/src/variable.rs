//! Declarations of variables and typedefs, and attributes.

use crate::Fact;
use crate::checker::{Checked, Checker, Reported};
use crate::scope::{Entity, Namespace};
use crate::tree::*;
use crate::types::{Kind, Rate, Type};
use lanewright_source::{Diagnostic, Span};
use lanewright_syntax::ast::{self, Name, Qualifier, Specifiers, Storage};

const MAX_ALIGNMENT: i128 = 1 << 29;

/// A local array or struct with a constant initializer of at least this many members is copied from a table.
const TABLE_MEMBERS: usize = 16;

#[derive(Default)]
pub(crate) struct Attributes {
    pub alignment: Option<u32>,
    pub deprecation: Option<String>,
    pub is_noescape: bool,
    pub is_unmangled: bool,
    pub is_external_only: bool,
}

struct Variable<'s> {
    name: Name,
    ty: Type,
    alignment: Option<u32>,
    storage: Storage,
    is_constexpr: bool,
    /// Whether it is varying only for want of a rate.
    has_default_rate: bool,
    initializer: Option<&'s ast::Expr>,
}

impl Checker<'_> {
    pub fn attributes(&mut self, sources: &[ast::Attribute]) -> Checked<Attributes> {
        let mut attributes = Attributes::default();
        for ast::Attribute { name, argument } in sources {
            match (self.text(name.symbol), argument) {
                ("noescape", _) => attributes.is_noescape = true,
                ("unmangled", _) => attributes.is_unmangled = true,
                ("external_only", _) => attributes.is_external_only = true,
                ("deprecated", Some(ast::Expr { kind: ast::ExprKind::String(text), .. })) => {
                    attributes.deprecation = Some(format!(": {}", String::from_utf8_lossy(text)));
                }
                ("deprecated", _) => attributes.deprecation = Some(String::new()),
                ("aligned", None) => return self.fail(name.span, "`aligned` needs a value"),
                ("aligned", Some(value)) => {
                    let alignment = self.integer_constant(value, "an alignment")?;
                    if !(1..=MAX_ALIGNMENT).contains(&alignment) || alignment.count_ones() != 1 {
                        return self
                            .fail(value.span, format!("an alignment must be a power of 2 up to {MAX_ALIGNMENT}"));
                    }
                    attributes.alignment = Some(alignment as u32);
                }
                ("address_space", _) => {
                    return self.fail(name.span, "`address_space` is for Xe GPUs, which are not supported");
                }
                ("cdecl" | "memory", _) => {}
                (other, _) => self.warn(name.span, format!("the unknown attribute `{other}` is ignored")),
            }
        }
        Ok(attributes)
    }

    /// Declares the names, and gives the statements that initialize locals.
    pub fn declaration(&mut self, declaration: &ast::Declaration) -> Checked<Vec<Stmt>> {
        let specifiers = &declaration.specifiers;
        self.note_constexpr(specifiers);
        let is_shared = declaration.declarators.is_empty() || !self.is_deduced(specifiers);
        let shared = is_shared.then(|| self.base_type(specifiers).ok());
        let mut statements = Vec::with_capacity(declaration.declarators.len());
        for declarator in &declaration.declarators {
            let name = declarator.name.ok_or(Reported)?;
            let base = match shared {
                Some(base) => base.map(|base| (base, Rate::Varying)).ok_or(Reported),
                None => self.deduced_base(specifiers, declarator),
            };
            let declared = base.and_then(|base| self.declarator(base, specifiers, declarator));
            let namespace = if specifiers.storage == Storage::Typedef { Namespace::Type } else { Namespace::Value };
            match declared {
                Ok(kind) => statements.extend(kind.map(|kind| Stmt { kind, span: name.span, jumps: Jumps::NONE })),
                Err(Reported) => {
                    if declarator.parameters().is_none() && self.lookup_innermost(name.symbol, namespace).is_none() {
                        self.bind(name.symbol, namespace, Entity::Erroneous);
                    }
                    self.excused.extend(declarator.parameters().map(|_| name.symbol));
                }
            }
        }
        Ok(statements)
    }

    fn declarator(
        &mut self,
        (base, default_rate): (Type, Rate),
        specifiers: &Specifiers,
        declarator: &ast::Declarator,
    ) -> Checked<Option<StmtKind>> {
        let name = declarator.name.ok_or(Reported)?;
        let declared = self.declared_type(base, specifiers, declarator)?;
        let is_function = matches!(self.types.kind(declared.ty), Kind::Function(_));
        if declarator.template_arguments.is_some() {
            return self.fail(name.span, "template arguments need `template` or `template <>` before the declaration");
        }
        if declarator.initializer.is_some() && (is_function || specifiers.storage == Storage::Typedef) {
            return self.fail(name.span, "only a variable can have an initializer");
        }
        self.refuse_function_qualifiers(specifiers, declared.ty, name.span)?;
        let is_constexpr = specifiers.qualifiers.has(Qualifier::Constexpr);
        let is_definition =
            matches!(specifiers.storage, Storage::None | Storage::Static) && declarator.initializer.is_some();
        if is_constexpr && (specifiers.storage == Storage::Typedef || !is_function && !is_definition) {
            return self
                .fail(name.span, "a `constexpr` variable needs an initializer, and cannot be `extern` or a type");
        }
        if specifiers.storage == Storage::Typedef {
            self.typedef(name, declared.ty);
            return Ok(None);
        }
        if is_function {
            return self.declare_function(name, specifiers, declared).map(|_| None);
        }
        let mut ty = self.types.bind(declared.ty, default_rate).with_const(declared.ty.is_const || is_constexpr);
        let initializer = declarator.initializer.as_ref();
        if let Some(initializer) = initializer {
            ty = self.sized_by(ty, initializer)?;
        }
        let is_extern = matches!(specifiers.storage, Storage::Extern | Storage::ExternC) && initializer.is_none();
        if !is_extern || ty.is_void() {
            self.require_complete(ty, name.span, "a variable")?;
            if self.is_unsized(ty) {
                return self.fail(name.span, "an unsized array needs an initializer to give its size");
            }
        }
        let of_type = self.types.structure_within(ty).and_then(|structure| structure.alignment);
        let alignment = self.attributes(&specifiers.attributes)?.alignment.or(of_type);
        let storage = if is_constexpr { Storage::Static } else { specifiers.storage };
        let has_default_rate = declared.ty.rate == Rate::Unbound;
        let variable = Variable { name, ty, alignment, storage, is_constexpr, has_default_rate, initializer };
        if self.context.is_global() || storage != Storage::None {
            self.global_variable(variable, is_extern).map(|()| None)
        } else {
            self.local_variable(variable)
        }
    }

    fn typedef(&mut self, name: Name, ty: Type) {
        self.note(name.span, Fact::Type(ty));
        // As in C++, an unnamed struct or enum is known outside by the first name that it gets.
        let text = self.text(name.symbol).to_owned();
        let own_name = match self.types.kind(ty) {
            Kind::Struct(id) => Some(&mut self.types.structures[id.0 as usize].name),
            Kind::Enum(id) => Some(&mut self.types.enumerations[id.0 as usize].name),
            _ => None,
        };
        if let Some(own_name) = own_name.filter(|own_name| own_name.is_empty()) {
            *own_name = text;
        }
        match self.lookup_innermost(name.symbol, Namespace::Type) {
            Some(Entity::Type(earlier)) if earlier.core == ty.core => {
                self.bind(name.symbol, Namespace::Type, Entity::Type(ty))
            }
            _ => self.bind_new(name, Namespace::Type, Entity::Type(ty)),
        }
    }

    pub fn add_local(&mut self, name: String, ty: Type, span: Span) -> LocalId {
        let local =
            Local { name, span, ty, alignment: None, is_address_taken: false, is_assigned: false, constant: None };
        self.state.locals.push(local);
        LocalId(self.state.locals.len() - 1)
    }

    pub fn declare_local(&mut self, name: Name, ty: Type) -> LocalId {
        let id = self.add_local(self.text(name.symbol).to_owned(), ty, name.span);
        self.bind_new(name, Namespace::Value, Entity::Local(id));
        self.note(name.span, Fact::Variable(ty));
        id
    }

    fn local_variable(&mut self, variable: Variable) -> Checked<Option<StmtKind>> {
        let Variable { name, ty, alignment, initializer, .. } = variable;
        // As in ispc, an initializer still sees the variable that the new one hides.
        let hides = self.lookup(name.symbol, Namespace::Value).is_some() || self.names_function(name.symbol);
        let early = initializer.filter(|_| hides).map(|initializer| self.initializer(initializer, ty));
        let id = self.declare_local(name, ty);
        self.state.locals[id.0].alignment = alignment;
        let Some(initializer) = initializer else {
            if matches!(self.types.kind(ty), Kind::Reference(_)) {
                return self.fail(name.span, "a reference needs an initializer");
            }
            if ty.is_const {
                return self.fail(name.span, "a `const` variable needs an initializer");
            }
            return Ok(Some(StmtKind::Declare(id, None)));
        };
        let mut value = early.unwrap_or_else(|| self.initializer(initializer, ty))?;
        if ty.is_const {
            self.state.locals[id.0].constant = self.cheaply_known(&value);
        }
        let is_constant_array = ty.is_const && matches!(self.types.kind(ty), Kind::Array(..));
        let is_long = matches!(&value.kind, ExprKind::Aggregate(members) if members.len() >= TABLE_MEMBERS);
        if (is_constant_array || is_long)
            && let Some(table) = self.static_value(&value)
        {
            let global = self.add_static(name, ty.with_const(true), alignment);
            self.globals[global.0].value = Some(table);
            if is_constant_array {
                self.bind(name.symbol, Namespace::Value, Entity::Global(global));
                return Ok(None);
            }
            value.kind = ExprKind::Load(Box::new(Place::whole(PlaceKind::Global(global), ty)));
        }
        Ok(Some(StmtKind::Declare(id, Some(value))))
    }

    /// A global that only this function, or only the library, can name.
    fn add_static(&mut self, name: Name, ty: Type, alignment: Option<u32>) -> GlobalId {
        let id = GlobalId(self.globals.len());
        let text = format!("{}.{}", self.text(name.symbol), id.0);
        let (span, is_constexpr) = (name.span, false);
        self.globals.push(Global { name: text, span, ty, alignment, is_internal: true, is_constexpr, value: None });
        id
    }

    fn global_variable(&mut self, variable: Variable, is_extern: bool) -> Checked<()> {
        let Variable { name, ty, storage, is_constexpr, initializer, .. } = variable;
        let is_private = storage == Storage::Static && (!self.context.is_global() || self.context.is_library);
        let id = if is_private {
            let id = self.add_static(name, ty, variable.alignment);
            self.bind_new(name, Namespace::Value, Entity::Global(id));
            id
        } else {
            self.merge_global(&variable, is_extern)?
        };
        self.note(name.span, Fact::Variable(ty));
        if is_extern {
            return Ok(());
        }
        self.globals[id.0].value = Some(Static::Zero);
        let Some(initializer) = initializer else {
            let needs_value = matches!(self.types.kind(ty), Kind::Reference(_));
            return if needs_value { self.fail(name.span, "a reference needs an initializer") } else { Ok(()) };
        };
        let value = self.initializer(initializer, ty)?;
        self.lint_initializer(&value);
        // A `constexpr` variable must not find itself to be zero.
        self.globals[id.0].value.take_if(|_| is_constexpr);
        let known = self.constant_value(&value, is_constexpr);
        (self.globals[id.0].value, self.globals[id.0].is_constexpr) = (Some(Static::Zero), is_constexpr);
        let Some(value) = known? else {
            let what = if self.context.is_global() { "global" } else { "static" };
            let text = self.text(name.symbol);
            return self.fail(initializer.span, format!("the initializer of the {what} `{text}` must be a constant"));
        };
        if is_constexpr && variable.has_default_rate && self.is_same_in_all_lanes(&value, ty) {
            self.globals[id.0].ty.rate = Rate::Uniform;
        }
        self.globals[id.0].value = Some(value);
        Ok(())
    }

    fn is_same_in_all_lanes(&self, value: &Static, ty: Type) -> bool {
        match value {
            Static::Constant(constant) => matches!(constant, Constant::Splat(_)),
            Static::Members(members) => {
                self.types.member_count(ty).is_some()
                    && members
                        .iter()
                        .enumerate()
                        .all(|(at, one)| self.is_same_in_all_lanes(one, self.types.member(ty, at)))
            }
            Static::Zero | Static::Global(..) | Static::Function(_) => true,
        }
    }

    /// Finds the global that an earlier declaration made, or makes it.
    fn merge_global(&mut self, variable: &Variable, is_extern: bool) -> Checked<GlobalId> {
        let Variable { name, ty, alignment, storage, .. } = *variable;
        let text = self.text(name.symbol).to_owned();
        if !self.own_overloads(name.symbol).is_empty() {
            return self.fail(name.span, format!("`{text}` is already declared as a function"));
        }
        let id = match self.lookup_global(name.symbol, Namespace::Value) {
            Some(Entity::Global(id)) => {
                let earlier = &self.globals[id.0];
                let is_completed = (self.is_unsized(earlier.ty) || self.is_unsized(ty))
                    && self.types.element(earlier.ty) == self.types.element(ty);
                let problem = if earlier.ty != ty && !is_completed {
                    Some(format!("`{text}` conflicts with its declaration as `{}`", self.show(earlier.ty)))
                } else {
                    (earlier.value.is_some() && !is_extern).then(|| format!("`{text}` is already defined"))
                };
                if let Some(problem) = problem {
                    let error = Diagnostic::error(name.span, problem).with_note(Some(earlier.span), "the earlier one");
                    return self.reject(error);
                }
                id
            }
            Some(Entity::Constant(..)) => return self.fail(name.span, format!("`{text}` is already an enumerator")),
            _ => {
                let global = Global {
                    name: text,
                    span: name.span,
                    ty,
                    alignment,
                    is_internal: false,
                    is_constexpr: false,
                    value: None,
                };
                self.globals.push(global);
                GlobalId(self.globals.len() - 1)
            }
        };
        let is_unsized = self.is_unsized(ty);
        let global = &mut self.globals[id.0];
        global.ty = if is_unsized { global.ty } else { ty };
        global.alignment = global.alignment.max(alignment);
        global.is_internal |= storage == Storage::Static;
        self.bind(name.symbol, Namespace::Value, Entity::Global(id));
        let is_library = self.context.is_library;
        self.at_file_scope(is_library, |checker| checker.bind(name.symbol, Namespace::Value, Entity::Global(id)));
        Ok(id)
    }
}
