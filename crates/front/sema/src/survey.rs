//! Checking text that has syntax errors, and noting for an editor what the names in it stand for.

use crate::checker::{Checked, Checker, Reported};
use crate::scope::{Entity, Namespace};
use crate::tree::{FunctionId, Program};
use crate::types::Type;
use lanewright_source::{Diagnostic, Span, Symbol};
use lanewright_syntax::ast::Damage;

/// What was found at a name, or at the keyword of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// A variable, where it is declared or used.
    Variable(Type),
    Constant(Type, u64),
    Type(Type),
    /// The overload or the instance that is declared, called or pointed to.
    Function(FunctionId),
    /// What a member is sought in, whether or not it is there.
    Owner(Type),
    Member {
        ty: Type,
        declared_at: Span,
    },
    /// Lanes may leave the loop at different times.
    DivergentLoop,
}

pub struct Survey {
    /// Where there is an error it lacks parts, and cannot be lowered.
    pub program: Program,
    pub has_errors: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// A place in a template has facts from each instance.
    pub facts: Vec<(Span, Fact)>,
}

impl Checker<'_> {
    pub fn note(&mut self, span: Span, fact: Fact) {
        if let Some(facts) = self.facts.as_mut().filter(|_| !self.context.is_library && !self.state.is_pattern) {
            facts.push((span, fact));
        }
    }

    /// Fails in silence if the name may have been declared where an error has been reported.
    pub fn excuse(&mut self, symbol: Symbol) -> Checked<()> {
        if self.error_count == 0 || !self.excused.contains(&symbol) {
            return Ok(());
        }
        self.error_count += 1;
        Err(Reported)
    }

    pub fn damaged(&mut self, damage: &Damage) {
        self.quietly(|checker| checker.block(&damage.pieces, damage.span));
        self.error_count += 1;
        for &(symbol, is_type) in &damage.declared {
            let namespace = if is_type { Namespace::Type } else { Namespace::Value };
            if self.lookup_innermost(symbol, namespace).is_none() && !self.names_function(symbol) {
                self.bind(symbol, namespace, Entity::Erroneous);
            }
        }
    }
}
