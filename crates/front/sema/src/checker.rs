//! The checker's state, its diagnostics, and the order of its work.

use crate::overload::{CallKey, Ranking};
use crate::scope::{Context, Globals};
use crate::statement::FunctionState;
use crate::struct_template::StructTemplates;
use crate::template::Template;
use crate::tree::{Function, FunctionId, Global, Program, TemplateArgument};
use crate::types::{Type, Types};
use crate::{Fact, Options, Scalar, Survey};
use lanewright_source::{Diagnostic, Severity, Span, Symbol, Symbols};
use lanewright_syntax::{Tree, ast};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::rc::Rc;

/// The checker reports no more errors than this.
pub(crate) const MAX_ERRORS: usize = 1000;

/// An error that is already among the diagnostics.
pub(crate) struct Reported;
pub(crate) type Checked<T> = Result<T, Reported>;

/// Where a function's body comes from, and how far it has got.
#[derive(Default)]
pub(crate) struct Origin {
    /// A body that is checked when the function is first used.
    pub lazy_body: Option<Rc<ast::Function>>,
    pub template: Option<usize>,
    pub is_specialized: bool,
    pub is_defined: bool,
    /// Whether the check of its body has begun. A constant expression may ask for that early.
    pub is_checked: bool,
    pub has_errors: bool,
    pub first_use: Option<Use>,
}

impl Origin {
    /// False for an instance of a template that has only taken part in overload resolution.
    pub fn is_wanted(&self) -> bool {
        self.is_checked || self.first_use.is_some()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub span: Span,
    pub user: Option<FunctionId>,
    /// How many of the user's functions and templates were declared by then.
    pub horizon: usize,
    pub depth: u32,
}

pub(crate) struct Checker<'a> {
    pub symbols: &'a mut Symbols,
    pub options: &'a Options,
    pub types: Types,
    pub functions: Vec<Function>,
    pub origins: Vec<Origin>,
    pub globals: Vec<Global>,
    pub templates: Vec<Template>,
    pub instances: FxHashMap<(usize, Vec<TemplateArgument>), Option<FunctionId>>,
    pub struct_templates: StructTemplates,
    pub user: Globals,
    pub library: Globals,
    /// The names that have been sought in the library.
    pub sought: FxHashSet<Symbol>,
    pub rankings: FxHashMap<CallKey, Ranking>,
    pub context: Context,
    pub state: FunctionState,
    pub pending: VecDeque<FunctionId>,
    pub diagnostics: Vec<Diagnostic>,
    pub error_count: usize,
    /// The expressions, statements and instances being checked, one within another.
    pub depth: u32,
    /// What is left for the evaluation of constants.
    pub steps_left: u64,
    /// Names that are not reported as unknown, since an error has hidden what may have declared them.
    pub excused: FxHashSet<Symbol>,
    /// Only an editor asks for them.
    pub facts: Option<Vec<(Span, Fact)>>,
}

impl<'a> Checker<'a> {
    pub fn new(symbols: &'a mut Symbols, options: &'a Options) -> Self {
        Checker {
            symbols,
            options,
            types: Types::new(options.target),
            functions: Vec::new(),
            origins: Vec::new(),
            globals: Vec::new(),
            templates: Vec::new(),
            instances: FxHashMap::default(),
            struct_templates: StructTemplates::default(),
            user: Globals::default(),
            library: Globals::default(),
            sought: FxHashSet::default(),
            rankings: FxHashMap::default(),
            context: Context::default(),
            state: FunctionState::default(),
            pending: VecDeque::new(),
            diagnostics: Vec::new(),
            error_count: 0,
            depth: 0,
            steps_left: crate::constexpr::MAX_STEPS,
            excused: FxHashSet::default(),
            facts: None,
        }
    }

    pub fn check(mut self, Tree { items, errors, skipped_names }: Tree) -> Survey {
        let is_whole = errors.is_empty();
        (self.error_count, self.diagnostics, self.excused) = (errors.len(), errors, skipped_names);
        for item in items {
            self.item(item);
        }
        self.finish(is_whole)
    }

    /// What follows the last item. `is_whole` says that there was no syntax error.
    pub fn finish(mut self, is_whole: bool) -> Survey {
        while let Some(function) = self.pending.pop_front()
            && self.error_count < MAX_ERRORS
        {
            if self.origins[function.0].lazy_body.is_none() || self.facts.is_some() {
                self.check_lazy_body(function);
            }
        }
        if self.error_count == 0 {
            self.check_reached_bodies();
        }
        self.complete_named_instances();
        self.check_undefined_functions();
        if is_whole && self.options.lints {
            self.lint_functions();
        }
        let Checker { options, types, functions, globals, diagnostics, error_count, facts, .. } = self;
        let program = Program { options: *options, types, functions, globals };
        Survey { program, has_errors: error_count > 0, diagnostics, facts: facts.unwrap_or_default() }
    }

    pub fn item(&mut self, item: ast::Item) {
        let function = match &item {
            ast::Item::Function(function) | ast::Item::Template(_, function) => function.head.declarator.name,
            _ => None,
        };
        let outcome = match item {
            ast::Item::Declaration(declaration) => self.declaration(&declaration).map(drop),
            ast::Item::Function(function) => self.define_function(function),
            ast::Item::Template(parameters, function) => self.declare_template(parameters, function),
            ast::Item::Specialization(function) => self.specialize(function),
            ast::Item::Instantiation(function) => self.instantiate_explicitly(&function),
            ast::Item::StructTemplate(parameters, specifier) => self.declare_struct_template(&parameters, specifier),
            ast::Item::StructInstantiation(specifier) => self.instantiate_struct(&specifier),
            ast::Item::Damaged(damage) => return self.at_file_scope(false, |checker| checker.damaged(&damage)),
        };
        self.excused.extend(function.filter(|_| outcome.is_err()).map(|name| name.symbol));
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.symbols.text(symbol)
    }

    pub fn show(&self, ty: Type) -> String {
        self.types.display(ty)
    }

    /// Whether indices and sizes have 64 bits.
    pub fn has_wide_addresses(&self) -> bool {
        self.options.addressing_64 && self.options.target.pointer_bits() == 64
    }

    pub fn address_sized(&self, signed: bool) -> Scalar {
        Scalar::integer(if self.has_wide_addresses() { 64 } else { 32 }, signed)
    }

    /// Notes a use of what ispc lacks. The check goes on as if it were allowed.
    pub fn extension(&mut self, span: Span, what: &str) {
        if !self.options.extensions {
            self.error(span, format!("{what} is an extension, which `--std=ispc` rules out"));
        }
    }

    /// Runs `check`, and drops what it reports.
    pub fn quietly<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.diagnostics.len(), self.error_count);
        let result = check(self);
        self.diagnostics.truncate(before.0);
        self.error_count = before.1;
        result
    }

    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.reject(Diagnostic::error(span, message))
    }

    pub fn reject<T>(&mut self, error: Diagnostic) -> Checked<T> {
        self.report(error);
        Err(Reported)
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(span, message));
    }

    /// Adds the chain of uses that led to the template instance or library function being checked.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        if self.error_count >= MAX_ERRORS || (self.context.is_library && !is_error) {
            return;
        }
        let mut current = self.state.function;
        for _ in 0..8 {
            let Some(id) = current else { break };
            let origin = &self.origins[id.0];
            let is_lazy = origin.template.is_some() || self.functions[id.0].is_library;
            let Some(first_use) = origin.first_use.filter(|_| is_lazy) else { break };
            let what = if origin.template.is_some() { "template instance" } else { "library function" };
            diagnostic.notes.push((Some(first_use.span), format!("in the {what} `{}`, used here", self.describe(id))));
            current = first_use.user;
        }
        self.error_count += usize::from(is_error);
        self.diagnostics.push(diagnostic);
    }

    /// A function's name with the types of its parameters.
    pub fn describe(&self, id: FunctionId) -> String {
        let function = &self.functions[id.0];
        let arguments = self.show_arguments(&function.template_arguments);
        format!("{}{arguments}({})", function.name, self.show_all(function.signature.parameters.iter().copied()))
    }

    /// In angle brackets, unless there are none.
    pub fn show_arguments(&self, arguments: &[TemplateArgument]) -> String {
        let shown = arguments.iter().map(|argument| match *argument {
            TemplateArgument::Type(ty) | TemplateArgument::Bound(ty) => self.show(ty),
            TemplateArgument::Value(_, bits) => (bits as i64).to_string(),
        });
        if arguments.is_empty() { String::new() } else { format!("<{}>", shown.collect::<Vec<_>>().join(", ")) }
    }

    pub fn show_all(&self, types: impl Iterator<Item = Type>) -> String {
        types.map(|ty| self.show(ty)).collect::<Vec<_>>().join(", ")
    }
}

/// A "did you mean" for the closest of `candidates`, if one is close enough.
pub(crate) fn suggest<'n>(name: &str, candidates: impl Iterator<Item = &'n str>) -> Option<String> {
    let reach = name.len().div_ceil(3).min(3);
    let near = candidates.filter(|candidate| candidate.len().abs_diff(name.len()) <= reach && name.len() <= 64);
    let (distance, best) = near.map(|candidate| (strsim::osa_distance(name, candidate), candidate)).min()?;
    (1..=reach).contains(&distance).then(|| format!("did you mean `{best}`?"))
}
