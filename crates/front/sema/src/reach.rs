//! Checks the library's functions that other objects can reach. Most of what a header's functions call, nothing reaches.

use crate::checker::Checker;
use crate::tree::*;
use crate::walk::{Visitor, walk_expression, walk_statement};

/// Gathers the functions that are called or pointed to.
struct Mentions(Vec<FunctionId>);

impl<'t> Visitor<'t> for Mentions {
    fn statement(&mut self, statement: &'t Stmt) {
        // An arm that a constant rules out may still have a label.
        let StmtKind::If { arms, otherwise } = &statement.kind else { return walk_statement(self, statement) };
        for (condition, body) in arms {
            self.expression(condition);
            self.statement(body);
        }
        otherwise.iter().for_each(|body| self.statement(body));
    }

    fn expression(&mut self, expression: &'t Expr) {
        match &expression.kind {
            ExprKind::Function(id) => self.0.push(*id),
            ExprKind::Call(call) | ExprKind::Launch(call, _) => {
                self.0.extend(if let Callee::Direct(id) = call.callee { Some(id) } else { None });
            }
            _ => {}
        }
        walk_expression(self, expression);
    }
}

impl Checker<'_> {
    pub fn check_reached_bodies(&mut self) {
        let is_root = |&id: &FunctionId| {
            let function = &self.functions[id.0];
            function.linkage != Linkage::Internal || function.is_address_taken
        };
        let mut due = Mentions((0..self.functions.len()).map(FunctionId).filter(is_root).collect());
        let mut is_reached = Vec::new();
        while let Some(id) = due.0.pop() {
            is_reached.resize(self.functions.len(), false);
            if !std::mem::replace(&mut is_reached[id.0], true) && self.origins[id.0].is_wanted() {
                self.check_lazy_body(id);
                self.functions[id.0].body.iter().for_each(|body| due.statement(&body.statement));
            }
        }
    }
}
