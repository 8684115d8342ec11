//! Names: nested scopes, the user's and the library's global scopes, and what is built in.
//!
//! The library is loaded a name at a time. Its code sees none of the user's names.

use crate::checker::{Checked, Checker, Reported, suggest};
use crate::tree::{Constant, Expr, ExprKind, FunctionId, GlobalId, LocalId};
use crate::types::{Rate, Type};
use crate::{Options, Scalar};
use lanewright_source::{Diagnostic, Span, Symbol};
use lanewright_syntax::Tree;
use lanewright_syntax::ast::Name;
use lanewright_target::Os;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Value,
    Type,
}

#[derive(Clone, Copy)]
pub(crate) enum Entity {
    Local(LocalId),
    Global(GlobalId),
    Constant(Type, u64),
    Type(Type),
    StructTemplate(usize),
    /// A template's non-type parameter, in a pattern for deduction.
    Length(u32),
    /// Its declaration failed, so its uses are not reported.
    Erroneous,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overload {
    Function(FunctionId),
    Template(usize),
}

type Key = (Symbol, Namespace);

#[derive(Default)]
pub(crate) struct Globals {
    entities: FxHashMap<Key, Entity>,
    /// Each with its position among all overloads of all names.
    overloads: FxHashMap<Symbol, Vec<(Overload, usize)>>,
    pub overload_count: usize,
}

/// What the code being checked can see, besides the global scopes.
#[derive(Default)]
pub(crate) struct Context {
    pub is_library: bool,
    /// In a template's body, hides the overloads that were declared after its use.
    pub horizon: Option<usize>,
    /// The type parameters whose rates were not written in a struct's arguments.
    pub loosely_bound: Vec<Symbol>,
    entities: FxHashMap<Key, (Entity, u32)>,
    shadowed: Vec<(Key, Option<(Entity, u32)>)>,
    depth: u32,
}

impl Context {
    pub fn is_global(&self) -> bool {
        self.depth == 0
    }
}

const BUILTIN_TYPES: [&str; 4] = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];

pub(crate) fn is_predeclared_type(name: &str, options: &Options) -> bool {
    let declares_type =
        |text: &str| ["struct", "enum", "typedef"].iter().any(|word| text.trim_start().starts_with(word));
    BUILTIN_TYPES.contains(&name) || (options.stdlib && lanewright_stdlib::lookup(name).is_some_and(declares_type))
}

/// The library's name for a function of C, such as `abs` for `fabsf`.
fn library_name_for_c(name: &str) -> Option<&str> {
    let stem = name.strip_suffix('f').unwrap_or(name);
    let stem = if ["fabs", "fmin", "fmax"].contains(&stem) { &stem[1..] } else { stem };
    (stem != name && (stem == "print" || lanewright_stdlib::lookup(stem).is_some())).then_some(stem)
}

impl Checker<'_> {
    fn own_globals(&mut self) -> &mut Globals {
        if self.context.is_library { &mut self.library } else { &mut self.user }
    }

    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.context.shadowed.len();
        self.context.depth += 1;
        let result = check(self);
        let Context { entities, shadowed, depth, .. } = &mut self.context;
        *depth -= 1;
        for (key, before) in shadowed.drain(mark..).rev() {
            match before {
                Some(before) => entities.insert(key, before),
                None => entities.remove(&key),
            };
        }
        result
    }

    /// Runs `check` at file scope, away from the function being checked.
    pub fn at_file_scope<T>(&mut self, is_library: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let context = std::mem::replace(&mut self.context, Context { is_library, ..Context::default() });
        let state = std::mem::take(&mut self.state);
        let result = check(self);
        (self.context, self.state) = (context, state);
        result
    }

    pub fn bind(&mut self, symbol: Symbol, namespace: Namespace, entity: Entity) {
        let key = (symbol, namespace);
        if self.context.is_global() {
            self.own_globals().entities.insert(key, entity);
        } else {
            let before = self.context.entities.insert(key, (entity, self.context.depth));
            self.context.shadowed.push((key, before));
        }
    }

    /// Binds a name that must be new to the innermost scope.
    pub fn bind_new(&mut self, name: Name, namespace: Namespace, entity: Entity) {
        if self.lookup_innermost(name.symbol, namespace).is_some_and(|earlier| !matches!(earlier, Entity::Erroneous)) {
            self.error(name.span, format!("`{}` is already declared in this scope", self.text(name.symbol)));
        }
        self.bind(name.symbol, namespace, entity);
    }

    pub fn lookup_innermost(&mut self, symbol: Symbol, namespace: Namespace) -> Option<Entity> {
        if self.context.is_global() {
            return self.lookup_global(symbol, namespace);
        }
        let &(entity, depth) = self.context.entities.get(&(symbol, namespace))?;
        (depth == self.context.depth).then_some(entity)
    }

    pub fn lookup_global(&mut self, symbol: Symbol, namespace: Namespace) -> Option<Entity> {
        self.own_globals().entities.get(&(symbol, namespace)).copied()
    }

    pub fn lookup(&mut self, symbol: Symbol, namespace: Namespace) -> Option<Entity> {
        let key = (symbol, namespace);
        let found =
            self.context.entities.get(&key).map(|entry| entry.0).or_else(|| self.lookup_global(symbol, namespace));
        if found.is_some() {
            return found;
        }
        self.load_from_library(symbol);
        let builtin = BUILTIN_TYPES.iter().position(|name| namespace == Namespace::Type && *name == self.text(symbol));
        let scalar = match builtin {
            None => return self.library.entities.get(&key).copied(),
            Some(0) => self.address_sized(false),
            Some(index) => Scalar::integer(self.options.target.pointer_bits(), index != 3),
        };
        Some(Entity::Type(Type::scalar(scalar, Rate::Unbound)))
    }

    pub fn add_overload(&mut self, symbol: Symbol, overload: Overload) {
        let globals = self.own_globals();
        globals.overloads.entry(symbol).or_default().push((overload, globals.overload_count));
        globals.overload_count += 1;
    }

    /// The overloads that a new declaration may repeat.
    pub fn own_overloads(&mut self, symbol: Symbol) -> Vec<Overload> {
        self.own_globals().overloads.get(&symbol).map_or(Vec::new(), |own| own.iter().map(|entry| entry.0).collect())
    }

    pub fn names_function(&self, symbol: Symbol) -> bool {
        self.user.overloads.contains_key(&symbol) || self.library.overloads.contains_key(&symbol)
    }

    /// How many of the user's overloads a call can reach. They are the first.
    pub fn reachable_own_overloads(&self, symbol: Symbol) -> usize {
        let horizon = if self.context.is_library { 0 } else { self.context.horizon.unwrap_or(usize::MAX) };
        self.user.overloads.get(&symbol).map_or(0, |own| own.partition_point(|entry| entry.1 < horizon))
    }

    /// The overloads that a call can reach, the user's first.
    pub fn overloads(&mut self, symbol: Symbol) -> Vec<Overload> {
        self.load_from_library(symbol);
        let [own, library] = [&self.user, &self.library].map(|of| of.overloads.get(&symbol).map_or(&[][..], |all| all));
        own[..self.reachable_own_overloads(symbol)].iter().chain(library).map(|entry| entry.0).collect()
    }

    fn load_from_library(&mut self, symbol: Symbol) {
        if !self.options.stdlib || !self.sought.insert(symbol) {
            return;
        }
        let Some(text) = lanewright_stdlib::lookup(self.text(symbol)) else { return };
        let tokens = lanewright_preprocess::tokenize(text, None, self.symbols);
        let Tree { items, errors, .. } = crate::parse(&tokens, self.symbols, self.options, false);
        let first = self.diagnostics.len();
        errors.into_iter().for_each(|error| self.report(error));
        self.at_file_scope(true, |checker| items.into_iter().for_each(|item| checker.item(item)));
        let note = format!("in the library's `{}`", self.text(symbol));
        self.diagnostics[first..].iter_mut().for_each(|error| error.notes.push((None, note.clone())));
    }

    pub fn builtin_value(&mut self, symbol: Symbol, span: Span) -> Option<Expr> {
        let Options { target, math_lib, fast_math, .. } = *self.options;
        let integer = |value: u32| Expr::constant(value.into(), Type::uniform(Scalar::Int32), span);
        let flag = |value: bool| Expr::constant(value.into(), Type::uniform(Scalar::Bool), span);
        Some(match self.text(symbol) {
            "programCount" => integer(target.width),
            "programIndex" => {
                let lanes = Constant::Lanes((0..target.width.into()).collect());
                Expr::new(ExprKind::Constant(lanes), Type::scalar(Scalar::Int32, Rate::Varying), span)
            }
            "__mask" => {
                let mask = Expr::new(ExprKind::Mask, Type::scalar(Scalar::Bool, Rate::Varying), span);
                if self.context.is_library || target.mask_bits == 1 {
                    return Some(mask);
                }
                let ty = Type::scalar(Scalar::integer(target.mask_bits, false), Rate::Varying);
                let [on, off] = [u64::MAX >> (64 - target.mask_bits), 0].map(|bits| Expr::constant(bits, ty, span));
                Expr::new(ExprKind::Conditional(Box::new([mask, on, off])), ty, span)
            }
            "__math_lib" => integer(math_lib as u32),
            "__fast_math" => flag(fast_math),
            "__have_fma" => flag(target.isa.has_fma),
            "__have_f16c" => flag(target.isa.has_half),
            "__have_fine_estimates" => flag(target.features().contains("+avx512vl")),
            "__have_rdrand" => flag(target.features().contains("+rdrnd")),
            "__target_os" => integer(match target.os {
                Os::Linux => 0,
                Os::Windows => 1,
                Os::Android => 3,
                _ => 2,
            }),
            _ => return None,
        })
    }

    pub fn undeclared<T>(&mut self, name: Name) -> Checked<T> {
        self.excuse(name.symbol)?;
        if self.error_count >= 50 {
            // Suggestions cost a pass over every name.
            return self.fail(name.span, format!("undeclared name `{}`", self.text(name.symbol)));
        }
        if self.lookup(name.symbol, Namespace::Type).is_some() {
            let message = format!("syntax error: expected a value, found the type `{}`", self.text(name.symbol));
            return self.fail(name.span, message);
        }
        let text = self.text(name.symbol);
        let entities = self.context.entities.keys().chain(self.user.entities.keys()).map(|key| key.0);
        let own = entities.chain(self.user.overloads.keys().copied()).map(|symbol| self.text(symbol));
        let library: Vec<&str> = lanewright_stdlib::names().chain(["programIndex", "programCount"]).collect();
        let mut error = Diagnostic::error(name.span, format!("undeclared name `{text}`"));
        error.help = if crate::tree::TASK_VARIABLES.contains(&text) {
            Some("it exists only in a `task` function".to_owned())
        } else if let Some(ours) = library_name_for_c(text) {
            Some(format!("did you mean `{ours}`?"))
        } else {
            suggest(text, own.chain(library))
        };
        self.report(error);
        Err(Reported)
    }
}
