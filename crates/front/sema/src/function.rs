//! Declarations and definitions of functions.

use crate::checker::{Checked, Checker, Origin, Reported, Use};
use crate::resolve::Declared;
use crate::scope::{Entity, Namespace, Overload};
use crate::statement::FunctionState;
use crate::tree::*;
use crate::types::{Kind, Type};
use crate::{Fact, Scalar};
use lanewright_source::{Diagnostic, Span};
use lanewright_syntax::ast::{self, Name, Qualifier, Specifiers, Storage};
use lanewright_target::Os;
use std::rc::Rc;

/// How long a chain of template instances, each first used by the one before, may be.
const MAX_TEMPLATE_DEPTH: u32 = 1024;
const MAX_TEMPLATE_INSTANCES: usize = 100_000;

impl Checker<'_> {
    pub fn head_type(&mut self, head: &ast::Parameter) -> Checked<Declared> {
        let base = self.base_type(&head.specifiers)?;
        self.declared_type(base, &head.specifiers, &head.declarator)
    }

    /// A function as its head describes it, not yet in any scope.
    pub fn new_function(&mut self, name: Name, specifiers: &Specifiers, declared: Declared) -> Checked<Function> {
        let Kind::Function(signature) = self.types.kind(declared.ty) else { return Err(Reported) };
        let signature = Rc::clone(self.types.signature(signature));
        let attributes = self.attributes(&specifiers.attributes)?;
        let has = |qualifier| specifiers.qualifiers.has(qualifier);
        let (is_export, is_c) = (has(Qualifier::Export), specifiers.storage == Storage::ExternC);
        let has_convention = has(Qualifier::VectorCall) || has(Qualifier::RegCall);
        let rules = [
            (has(Qualifier::Task) && is_export, "a function cannot be both `task` and `export`"),
            (has(Qualifier::Task) && has(Qualifier::Constexpr), "a function cannot be both `task` and `constexpr`"),
            (has(Qualifier::Task) && is_c, "a function cannot be both `task` and `extern \"C\"`"),
            (is_export && is_c, "a function cannot be both `export` and `extern \"C\"`"),
            (has(Qualifier::Inline) && has(Qualifier::NoInline), "a function cannot be both `inline` and `noinline`"),
            (attributes.is_unmangled && is_c, "a function cannot be both `unmangled` and `extern \"C\"`"),
            (attributes.is_unmangled && is_export, "a function cannot be both `unmangled` and `export`"),
            (has(Qualifier::Task) && !signature.result.is_void(), "a `task` function must return `void`"),
            (has_convention && !is_c, "only an `extern \"C\"` function can name a calling convention"),
            (has(Qualifier::VectorCall) && self.options.target.os != Os::Windows, "`__vectorcall` is only for Windows"),
        ];
        if let Some((_, message)) = rules.iter().find(|rule| rule.0) {
            return self.fail(name.span, *message);
        }
        if attributes.is_external_only && !is_export {
            self.warn(name.span, "`external_only` is ignored, because the function is not `export`");
        }
        let parameters = if declared.parameters.len() == signature.parameters.len() {
            declared.parameters
        } else {
            signature
                .parameters
                .iter()
                .map(|&ty| Parameter { name: None, span: name.span, ty, is_noescape: false, default: None })
                .collect()
        };
        if parameters.windows(2).any(|pair| pair[0].default.is_some() && pair[1].default.is_none()) {
            return self.fail(name.span, "every parameter after one with a default value needs one too");
        }
        let function = Function {
            name: self.text(name.symbol).to_owned(),
            span: name.span,
            signature,
            parameters,
            template_arguments: Vec::new(),
            linkage: match specifiers.storage {
                Storage::Static => Linkage::Internal,
                _ if is_export => Linkage::Export,
                Storage::ExternC => Linkage::C,
                _ if has(Qualifier::Inline) || has(Qualifier::Constexpr) || self.context.is_library => {
                    Linkage::Internal
                }
                _ => Linkage::External,
            },
            inlining: match (has(Qualifier::Inline), has(Qualifier::NoInline)) {
                (true, _) => Inlining::Always,
                (_, true) => Inlining::Never,
                _ => Inlining::Unspecified,
            },
            convention: match (has(Qualifier::VectorCall), has(Qualifier::RegCall)) {
                (true, _) => Convention::VectorCall,
                (_, true) => Convention::RegCall,
                _ if is_c => Convention::Default,
                _ => self.options.convention(),
            },
            is_unmangled: attributes.is_unmangled,
            is_external_only: is_export && (attributes.is_external_only || !self.options.internal_exports),
            is_library: self.context.is_library,
            is_constexpr: has(Qualifier::Constexpr),
            is_address_taken: false,
            deprecation: attributes.deprecation,
            body: None,
        };
        self.check_interface(&function)?;
        Ok(function)
    }

    /// Checks that the parameters and the result can be passed, and that C can pass them where it has to.
    fn check_interface(&mut self, function: &Function) -> Checked<()> {
        let named = function.parameters.iter().map(|one| (Some(one.name.as_deref().unwrap_or("")), one.ty, one.span));
        let result = Some(function.signature.result).filter(|ty| !ty.is_void());
        let errors = self.error_count;
        for (name, ty, span) in named.chain(result.map(|ty| (None, ty, function.span))) {
            let kind = self.types.kind(ty);
            if !matches!(function.linkage, Linkage::Export | Linkage::C) && !matches!(kind, Kind::Struct(_)) {
                continue;
            }
            if name.is_some_and(|name| self.require_complete(ty, span, format_args!("the parameter `{name}`")).is_err())
            {
                continue;
            }
            let mut pointee = ty;
            while let Some(target) = self.types.target(pointee) {
                pointee = target;
            }
            let problem = match (function.linkage, kind) {
                (Linkage::Export | Linkage::C, Kind::Struct(_)) if name.is_some() => {
                    "a struct by value; use a pointer or a reference"
                }
                (Linkage::Export, Kind::Vector(..)) if name.is_some() => {
                    "a short vector by value; use a pointer or a reference"
                }
                (Linkage::Export, _) if ty.is_varying() => "varying; make it uniform",
                (Linkage::Export, _) if pointee.is_soa() && !matches!(kind, Kind::Reference(_)) => "`soa` data",
                _ => continue,
            };
            let what = name.map_or("the result".to_owned(), |name| format!("the parameter `{name}`"));
            let message = format!("{what} of a function shared with the application cannot be {problem}");
            self.report(Diagnostic::error(span, message).with_note(None, format!("its type is `{}`", self.show(ty))));
        }
        if self.error_count == errors { Ok(()) } else { Err(Reported) }
    }

    pub fn add_function(&mut self, function: Function, origin: Origin) -> FunctionId {
        self.functions.push(function);
        self.origins.push(origin);
        FunctionId(self.functions.len() - 1)
    }

    pub fn declare_function(&mut self, name: Name, specifiers: &Specifiers, declared: Declared) -> Checked<FunctionId> {
        let function = self.new_function(name, specifiers, declared)?;
        if matches!(self.lookup_global(name.symbol, Namespace::Value), Some(Entity::Global(_))) {
            return self.fail(name.span, format!("`{}` is already declared as a variable", function.name));
        }
        for overload in self.own_overloads(name.symbol) {
            let Overload::Function(id) = overload else { continue };
            let earlier = &self.functions[id.0];
            let shares_symbol = |linkage| function.linkage == linkage && earlier.linkage == linkage;
            let problem = if earlier.signature.parameters != function.signature.parameters {
                if !shares_symbol(Linkage::Export) && !shares_symbol(Linkage::C) {
                    continue;
                }
                "an `export` or `extern \"C\"` function cannot be overloaded"
            } else if earlier.signature.result != function.signature.result {
                "functions cannot be overloaded by their return type alone"
            } else if earlier.signature.is_task != function.signature.is_task {
                "the declarations of the function disagree on `task`"
            } else {
                self.merge_function(id, function);
                self.note(name.span, Fact::Function(id));
                return Ok(id);
            };
            return self.reject(Diagnostic::error(name.span, problem).with_note(Some(earlier.span), "the earlier one"));
        }
        let id = self.add_function(function, Origin::default());
        self.add_overload(name.symbol, Overload::Function(id));
        self.note(name.span, Fact::Function(id));
        Ok(id)
    }

    fn merge_function(&mut self, id: FunctionId, later: Function) {
        if self.origins[id.0].is_defined {
            return;
        }
        if later.parameters.iter().any(|parameter| parameter.default.is_some()) {
            self.rankings.clear();
        }
        let earlier = &mut self.functions[id.0];
        for (parameter, mut newer) in earlier.parameters.iter_mut().zip(later.parameters) {
            newer.default = newer.default.or(parameter.default.take());
            *parameter = newer;
        }
        // A prototype's symbol stays visible even if the definition is `inline`.
        if matches!(later.linkage, Linkage::Export | Linkage::C) {
            earlier.linkage = later.linkage;
        }
        if later.inlining != Inlining::Unspecified {
            earlier.inlining = later.inlining;
        }
        if !later.signature.takes_mask && self.origins[id.0].first_use.is_none() {
            earlier.signature = later.signature;
        }
        earlier.is_constexpr |= later.is_constexpr;
        earlier.is_unmangled |= later.is_unmangled;
        earlier.is_external_only |= later.is_external_only;
        earlier.deprecation = later.deprecation.or(earlier.deprecation.take());
    }

    pub fn define_function(&mut self, source: ast::Function) -> Checked<()> {
        let name = source.head.declarator.name.ok_or(Reported)?;
        if source.head.specifiers.storage == Storage::Typedef {
            return self.fail(name.span, "a function's definition cannot be a `typedef`");
        }
        self.note_constexpr(&source.head.specifiers);
        let declared = self.head_type(&source.head)?;
        let id = self.declare_function(name, &source.head.specifiers, declared)?;
        self.mark_defined(id, name.span)?;
        if self.context.is_library {
            self.origins[id.0].lazy_body = Some(Rc::new(source));
        } else {
            self.check_body(id, &source);
        }
        Ok(())
    }

    pub fn mark_defined(&mut self, id: FunctionId, span: Span) -> Checked<()> {
        if std::mem::replace(&mut self.origins[id.0].is_defined, true) {
            let error = Diagnostic::error(span, format!("`{}` is already defined", self.describe(id)));
            return self.reject(error.with_note(Some(self.functions[id.0].span), "the earlier one"));
        }
        self.functions[id.0].span = span;
        Ok(())
    }

    /// Records a call or a taking of the address, which makes a lazy body due.
    pub fn mark_used(&mut self, id: FunctionId, span: Span) -> Checked<()> {
        let function = &self.functions[id.0];
        if function.is_external_only {
            return self.fail(
                span,
                format!("the exported function `{}` has no version that ISPC code can call", function.name),
            );
        }
        if let Some(reason) = &function.deprecation {
            self.warn(span, format!("`{}` is deprecated{reason}", function.name));
        }
        if self.functions[id.0].is_library && self.origins[id.0].template.is_some() {
            self.extension(span, &format!("`{}` of a pointer", self.functions[id.0].name));
        }
        if self.origins[id.0].first_use.is_some() {
            return Ok(());
        }
        let user = self.state.function;
        let outer =
            user.filter(|user| self.origins[user.0].template.is_some()).and_then(|user| self.origins[user.0].first_use);
        let depth = outer.map_or(0, |outer| outer.depth + 1);
        if depth > MAX_TEMPLATE_DEPTH || self.instances.len() > MAX_TEMPLATE_INSTANCES {
            self.pending.clear();
            let limits = format!("{MAX_TEMPLATE_DEPTH} levels or {MAX_TEMPLATE_INSTANCES} instances");
            return self.fail(span, format!("template instantiation passes the limit of {limits}"));
        }
        let horizon = self.context.horizon.unwrap_or(self.user.overload_count);
        self.origins[id.0].first_use = Some(Use { span, user, horizon, depth });
        self.pending.push_back(id);
        Ok(())
    }

    pub fn check_lazy_body(&mut self, id: FunctionId) {
        let origin = &mut self.origins[id.0];
        if let Some(source) = origin.lazy_body.take() {
            self.at_file_scope(true, |checker| checker.check_body(id, &source));
        } else if let Some(template) = origin.template.filter(|_| !origin.is_specialized && !origin.is_checked) {
            self.check_instance_body(id, template);
        }
    }

    pub fn check_body(&mut self, id: FunctionId, source: &ast::Function) {
        let Some(ast::Stmt { kind: ast::StmtKind::Block(statements), span }) = &source.body else { return };
        let function = &self.functions[id.0];
        let types: Vec<Type> = function.parameters.iter().map(|parameter| parameter.ty).collect();
        let (signature, name_span) = (Rc::clone(&function.signature), function.span);
        let errors = self.error_count;
        self.origins[id.0].is_checked = true;
        self.state = FunctionState::of(id);
        if !signature.result.is_void() {
            let _ = self.require_complete(signature.result, name_span, "the result");
        }
        let statement = self.scoped(|checker| {
            for (parameter, ty) in source.head.declarator.parameters().into_iter().flatten().zip(types) {
                match parameter.declarator.name {
                    Some(name) => checker.declare_local(name, ty),
                    None => checker.add_local(String::new(), ty, parameter.specifiers.span),
                };
            }
            checker.scoped(|checker| {
                for name in TASK_VARIABLES.iter().filter(|_| signature.is_task) {
                    let symbol = checker.symbols.intern(name);
                    let local = checker.add_local(
                        (*name).to_owned(),
                        Type::uniform(Scalar::Uint32).with_const(true),
                        name_span,
                    );
                    if !matches!(checker.lookup(symbol, Namespace::Value), Some(Entity::Local(_))) {
                        checker.bind(symbol, Namespace::Value, Entity::Local(local));
                    }
                }
                checker.block(statements, *span)
            })
        });
        self.check_labels();
        if !signature.result.is_void() && !statement.jumps.has(Jumps::RETURN) && self.error_count == 0 {
            self.warn(
                name_span,
                format!("`{}` has a result type but never returns a value", self.functions[id.0].name),
            );
        }
        self.origins[id.0].has_errors = self.error_count > errors;
        let mut state = std::mem::take(&mut self.state);
        let label_count = state.labels.len();
        state.locals.shrink_to_fit();
        self.functions[id.0].body =
            Some(Body { locals: state.locals, statement, launches: state.launches, label_count });
    }

    /// A function with no body here must come from another object, whatever its declaration says.
    pub fn check_undefined_functions(&mut self) {
        // The head of a template may have needed a body for a constant, while its errors were being dropped.
        if let Some(index) = self.origins.iter().position(|origin| origin.has_errors).filter(|_| self.error_count == 0)
        {
            let message = format!("the body of `{}` has an error", self.describe(FunctionId(index)));
            self.error(self.functions[index].span, message);
        }
        for function in self.functions.iter_mut().filter(|function| function.body.is_none()) {
            if matches!(function.linkage, Linkage::Internal | Linkage::Shared) {
                function.linkage = Linkage::External;
            }
        }
    }
}
