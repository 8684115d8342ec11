//! A store whose lanes have one address and different values, as in `for (int k = 0; k < n; ++k) out[k] = x;`.
//!
//! A varying local is *level* if all active lanes hold one value in it: every value that it gets is level, and all its
//! lanes get it together. The first walk notes what each local depends on, and the second looks at the stores.

use crate::BinaryOp;
use crate::tree::*;
use crate::types::Types;
use crate::walk::{Visitor, walk_expression, walk_statement};
use lanewright_source::Diagnostic;

pub fn warnings(body: &Body, types: &Types) -> Vec<Diagnostic> {
    let count = body.locals.len();
    let mut survey =
        Survey { depth: 0, declared_at: vec![None; count], uneven: Vec::new(), readers: vec![Vec::new(); count] };
    survey.statement(&body.statement);
    let Survey { declared_at, mut uneven, readers, .. } = survey;
    uneven.extend((0..count).filter(|&id| declared_at[id].is_none() || body.locals[id].is_address_taken).map(LocalId));
    let mut is_level = vec![true; count];
    while let Some(id) = uneven.pop() {
        if std::mem::take(&mut is_level[id.0]) {
            uneven.extend(&readers[id.0]);
        }
    }
    let mut stores = Stores { types, is_level, warnings: Vec::new() };
    stores.statement(&body.statement);
    stores.warnings
}

/// Whether all lanes have one value, given that the varying locals for which `is_level` holds do.
fn is_level(value: &Expr, local: &mut impl FnMut(LocalId) -> bool) -> bool {
    match &value.kind {
        _ if !value.ty.is_varying() => true,
        ExprKind::Constant(Constant::Splat(_)) => true,
        ExprKind::Constant(Constant::Lanes(lanes)) => lanes.iter().all(|&lane| lane == lanes[0]),
        ExprKind::Convert(inner) | ExprKind::Unary(_, inner) => is_level(inner, local),
        ExprKind::Binary(_, operands) | ExprKind::Offset(operands) => operands.iter().all(|one| is_level(one, local)),
        ExprKind::Conditional(operands) => operands.iter().all(|one| is_level(one, local)),
        ExprKind::AddressOf(place) => has_one_address(place, local),
        ExprKind::Load(place) => match place.kind {
            PlaceKind::Local(id) => local(id),
            _ => !place.stored.is_varying() && has_one_address(place, local),
        },
        _ => false,
    }
}

fn has_one_address(place: &Place, local: &mut impl FnMut(LocalId) -> bool) -> bool {
    match &place.kind {
        PlaceKind::Local(_) | PlaceKind::Global(_) | PlaceKind::Temporary(_) => true,
        PlaceKind::Dereference(pointer) => is_level(pointer, local),
        PlaceKind::Member(whole, _) => has_one_address(whole, local),
        PlaceKind::Element(whole, index) => has_one_address(whole, local) && is_level(index, local),
    }
}

struct Survey {
    /// How many constructs that may turn lanes off are around the code.
    depth: u32,
    declared_at: Vec<Option<u32>>,
    uneven: Vec<LocalId>,
    /// For each local, those that get values from it.
    readers: Vec<Vec<LocalId>>,
}

impl Survey {
    fn give(&mut self, id: LocalId, value: &Expr) {
        let note_reader = &mut |source: LocalId| {
            self.readers[source.0].push(id);
            true
        };
        if self.declared_at[id.0] != Some(self.depth) || !is_level(value, note_reader) {
            self.uneven.push(id);
        }
    }

    fn within(&mut self, is_masked: bool, walk: impl FnOnce(&mut Self)) {
        self.depth += u32::from(is_masked);
        walk(self);
        self.depth -= u32::from(is_masked);
    }
}

impl<'t> Visitor<'t> for Survey {
    fn statement(&mut self, statement: &'t Stmt) {
        match &statement.kind {
            StmtKind::Declare(id, value) => {
                self.declared_at[id.0] = Some(self.depth);
                value.iter().for_each(|value| self.give(*id, value));
                walk_statement(self, statement);
            }
            // The lanes that are still in a loop take its step together, so its own counter stays level.
            StmtKind::Loop(source) => self.within(true, |survey| {
                source.init.iter().for_each(|init| survey.statement(init));
                source.step.iter().for_each(|step| survey.expression(step));
                survey.within(true, |survey| {
                    source.condition.iter().for_each(|condition| survey.expression(condition));
                    survey.statement(&source.body);
                });
            }),
            kind => {
                let is_plain = matches!(kind, StmtKind::Block(_) | StmtKind::Expr(_));
                self.within(!is_plain, |survey| walk_statement(survey, statement));
            }
        }
    }

    fn expression(&mut self, expression: &'t Expr) {
        if let ExprKind::Assign(assignment) = &expression.kind
            && let PlaceKind::Local(id) = assignment.target.root().kind
        {
            match assignment.target.kind {
                PlaceKind::Local(_) => self.give(id, &assignment.value),
                _ => self.uneven.push(id),
            }
        }
        let chooses =
            matches!(expression.kind, ExprKind::Conditional(_) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, _));
        self.within(chooses, |survey| walk_expression(survey, expression));
    }
}

/// Whether a condition looks as if it were meant to hold in one lane.
fn picks_a_lane(condition: &Expr) -> bool {
    condition.ty.is_varying()
        && match &condition.kind {
            ExprKind::Binary(BinaryOp::And, operands) => operands.iter().any(picks_a_lane),
            ExprKind::Binary(op, _) => *op == BinaryOp::Equal,
            ExprKind::Constant(Constant::Lanes(lanes)) => lanes.iter().filter(|&&lane| lane != 0).count() <= 1,
            _ => false,
        }
}

struct Stores<'t> {
    types: &'t Types,
    is_level: Vec<bool>,
    warnings: Vec<Diagnostic>,
}

impl<'t> Visitor<'t> for Stores<'t> {
    fn statement(&mut self, statement: &'t Stmt) {
        match &statement.kind {
            StmtKind::ForeachActive(..) | StmtKind::ForeachUnique(..) => {}
            StmtKind::If { arms, .. } if arms.iter().any(|arm| picks_a_lane(&arm.0)) => {}
            _ => walk_statement(self, statement),
        }
    }

    fn expression(&mut self, expression: &'t Expr) {
        let local = &mut |id: LocalId| self.is_level[id.0];
        if let ExprKind::Assign(assignment) = &expression.kind
            && let Assignment { target, value, .. } = &**assignment
            && target.is_varying
            && !target.stored.is_varying()
            && !self.types.structure_within(target.stored).is_some_and(|structure| structure.has_varying_member)
            && has_one_address(target, local)
            && !is_level(value, local)
        {
            let message = "all lanes store their values to one address, which keeps only one of them";
            let help = "`reduce_add` and its kin combine the lanes, and an index with `programIndex` keeps them apart";
            self.warnings.push(Diagnostic::warning(expression.span, message).with_help(help));
        }
        walk_expression(self, expression);
    }
}
