//! Warnings about code that is valid and almost surely wrong. They read finished trees, so they are the same at every
//! level of optimization.

mod aliases;
mod bounds;
mod collisions;

use crate::checker::Checker;
use crate::tree::{Expr, FunctionId};
use crate::walk::Visitor;

impl Checker<'_> {
    pub fn lint_functions(&mut self) {
        let written = aliases::written_references(&self.functions, &self.types);
        for index in 0..self.functions.len() {
            let function = &self.functions[index];
            let Some(body) = function.body.as_ref().filter(|_| !function.is_library) else { continue };
            let mut bounds = bounds::Bounds::new(&self.types);
            bounds.statement(&body.statement);
            let mut warnings = bounds.warnings;
            warnings.extend(collisions::warnings(body, &self.types));
            warnings.extend(aliases::warnings(body, &self.functions, &self.types, &written));
            warnings.sort_by_key(|warning| warning.span.start);
            self.state.function = Some(FunctionId(index));
            warnings.into_iter().for_each(|warning| self.report(warning));
        }
        self.state.function = None;
    }

    pub fn lint_initializer(&mut self, value: &Expr) {
        let mut bounds = bounds::Bounds::new(&self.types);
        bounds.expression(value);
        bounds.warnings.into_iter().for_each(|warning| self.report(warning));
    }
}
