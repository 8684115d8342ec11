//! `constexpr`: values that are computed while the program is checked.
//!
//! An interpreter runs the typed tree under a mask, as the gang would. It is used where the language needs a constant
//! and the expression names something `constexpr`. Everywhere else a `constexpr` function is an ordinary one.

mod expression;
mod machine;
mod primitive;
mod statement;

use crate::Scalar;
use crate::checker::{Checked, Checker, Reported};
use crate::tree::*;
use crate::types::Type;
use crate::walk::{Each, Visitor};
use lanewright_source::Span;
use lanewright_syntax::MAX_NESTING;
use lanewright_syntax::ast::{self, Qualifier, Specifiers};
use machine::Machine;
use rustc_hash::FxHashSet;

/// For all the constants of a program together. A step is about one node of the tree.
pub(crate) const MAX_STEPS: u64 = 20_000_000;
/// For a `const` local, whose value need not be known. Those stop when half of all steps are gone.
const MAX_OPTIONAL_STEPS: u64 = 50_000;

fn named_function(value: &Expr) -> Option<FunctionId> {
    match &value.kind {
        ExprKind::Function(id) => Some(*id),
        ExprKind::Call(call) => match call.callee {
            Callee::Direct(id) => Some(id),
            Callee::Pointer(_) => None,
        },
        _ => None,
    }
}

impl Checker<'_> {
    pub fn note_constexpr(&mut self, specifiers: &Specifiers) {
        if specifiers.qualifiers.has(Qualifier::Constexpr) {
            self.extension(specifiers.span, "`constexpr`");
        }
    }

    fn mentions_constexpr(&self, value: &Expr) -> bool {
        let mut found = false;
        Each(|part: &Expr| {
            found |= named_function(part).is_some_and(|id| self.functions[id.0].is_constexpr);
            if let ExprKind::Load(place) | ExprKind::AddressOf(place) = &part.kind {
                found |= matches!(place.root().kind, PlaceKind::Global(id) if self.globals[id.0].is_constexpr);
            }
        })
        .expression(value);
        found
    }

    /// The value of an initializer that must be known. Unless `is_constexpr`, what ispc would not take is left unknown.
    pub fn constant_value(&mut self, value: &Expr, is_constexpr: bool) -> Checked<Option<Static>> {
        match &value.kind {
            ExprKind::Constant(constant) => Ok(Some(Static::Constant(constant.clone()))),
            ExprKind::Aggregate(members) => {
                let members = members.iter().map(|member| self.constant_value(member, is_constexpr));
                Ok(members.collect::<Checked<Option<_>>>()?.map(Static::Members))
            }
            _ if !is_constexpr && !self.mentions_constexpr(value) => Ok(self.static_value(value)),
            // The interpreter does not know where the linker puts things.
            _ => match self.types.target(value.ty).and_then(|_| self.static_value(value)) {
                Some(address) => Ok(Some(address)),
                None => self.evaluate(value, MAX_STEPS).map(Some),
            },
        }
    }

    /// The value of a number that must be known.
    pub fn known_scalar(&mut self, value: &Expr) -> Checked<Option<Constant>> {
        self.scalar_within(value, MAX_STEPS)
    }

    /// The value of a number or a pointer, if little work shows it.
    pub fn cheaply_known(&mut self, value: &Expr) -> Option<Constant> {
        let steps =
            if self.steps_left > MAX_STEPS / 2 && value.ty.as_scalar().is_some() { MAX_OPTIONAL_STEPS } else { 0 };
        // The errors of a body that it needs are no failure of the evaluation, and must stay.
        if steps > 0 && self.mentions_constexpr(value) {
            self.prepare_bodies(value).ok()?;
        }
        self.quietly(|checker| checker.scalar_within(value, steps)).ok()?
    }

    fn scalar_within(&mut self, value: &Expr, steps: u64) -> Checked<Option<Constant>> {
        match &value.kind {
            ExprKind::Constant(constant) => Ok(Some(constant.clone())),
            _ if steps > 0 && self.mentions_constexpr(value) => match self.evaluate(value, steps)? {
                Static::Constant(constant) => Ok(Some(constant)),
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    pub fn constexpr_condition(&mut self, source: &ast::Expr, span: Span) -> Checked<Expr> {
        self.extension(span, "`if constexpr`");
        let condition = self.expression(source).and_then(|value| self.condition(value))?;
        match self.evaluate(&condition, MAX_STEPS)? {
            Static::Constant(Constant::Splat(bits)) => {
                Ok(Expr::constant(bits, Type::uniform(Scalar::Bool), source.span))
            }
            _ => self.fail(source.span, "the condition of `if constexpr` must be the same in all lanes"),
        }
    }

    fn evaluate(&mut self, value: &Expr, steps: u64) -> Checked<Static> {
        self.prepare_bodies(value)?;
        let steps = steps.min(self.steps_left);
        let mut machine = Machine::new(self, steps);
        let outcome = machine.run(value);
        self.steps_left -= steps - machine.steps_left;
        outcome.or_else(|(span, cause)| {
            let is_elsewhere = span != value.span && span != Span::default();
            let error =
                lanewright_source::Diagnostic::error(value.span, format!("this must be a constant, but {cause}"));
            self.reject(if is_elsewhere { error.with_note(Some(span), "here") } else { error })
        })
    }

    /// Checks now the bodies of the instances and library functions that the evaluation may call.
    fn prepare_bodies(&mut self, value: &Expr) -> Checked<()> {
        let (mut due, mut seen) = (Vec::new(), FxHashSet::default());
        Each(|part: &Expr| due.extend(named_function(part))).expression(value);
        while let Some(id) = due.pop() {
            if !(self.functions[id.0].is_constexpr || self.functions[id.0].is_library) || !seen.insert(id) {
                continue;
            }
            if self.depth > MAX_NESTING {
                let message = format!("constants need one another past the limit of {MAX_NESTING} levels of nesting");
                return self.fail(value.span, message);
            }
            self.depth += 1;
            self.check_lazy_body(id);
            self.depth -= 1;
            if self.origins[id.0].has_errors {
                return Err(Reported);
            }
            if let Some(body) = &self.functions[id.0].body {
                Each(|part: &Expr| due.extend(named_function(part))).statement(&body.statement);
            }
        }
        Ok(())
    }
}
