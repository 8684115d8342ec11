//! A walk over the typed tree. Each method of a visitor goes on to the node's parts, unless it is overridden.

use crate::tree::*;

pub(crate) trait Visitor<'t>: Sized {
    fn statement(&mut self, statement: &'t Stmt) {
        walk_statement(self, statement);
    }

    fn expression(&mut self, expression: &'t Expr) {
        walk_expression(self, expression);
    }
}

/// Calls a closure on every expression.
pub(crate) struct Each<F>(pub F);

impl<'t, F: FnMut(&'t Expr)> Visitor<'t> for Each<F> {
    fn expression(&mut self, expression: &'t Expr) {
        self.0(expression);
        walk_expression(self, expression);
    }
}

/// Leaves out the arms that a constant condition rules out.
pub(crate) fn walk_statement<'t>(visitor: &mut impl Visitor<'t>, statement: &'t Stmt) {
    match &statement.kind {
        StmtKind::Expr(value) | StmtKind::Declare(_, Some(value)) | StmtKind::Return(Some(value)) => {
            visitor.expression(value);
        }
        StmtKind::Block(statements) => statements.iter().for_each(|inner| visitor.statement(inner)),
        StmtKind::If { arms, otherwise } => {
            for (condition, body) in arms.iter().filter(|arm| arm.0.as_splat() != Some(0)) {
                visitor.expression(condition);
                visitor.statement(body);
                if condition.as_splat().is_some() {
                    return;
                }
            }
            otherwise.iter().for_each(|body| visitor.statement(body));
        }
        StmtKind::Loop(source) => {
            source.init.iter().for_each(|init| visitor.statement(init));
            source.condition.iter().chain(&source.step).for_each(|value| visitor.expression(value));
            visitor.statement(&source.body);
        }
        StmtKind::Foreach(source) => {
            let bounds = source.dimensions.iter().flat_map(|dimension| [&dimension.start, &dimension.end]);
            bounds.for_each(|bound| visitor.expression(bound));
            visitor.statement(&source.body);
        }
        StmtKind::ForeachActive(_, body) | StmtKind::Unmasked(body) => visitor.statement(body),
        StmtKind::ForeachUnique(_, values, body) => {
            visitor.expression(values);
            visitor.statement(body);
        }
        StmtKind::Switch(switch) => {
            visitor.expression(&switch.selector);
            switch.body.iter().for_each(|inner| visitor.statement(inner));
        }
        StmtKind::Print(_, values) => values.iter().for_each(|value| visitor.expression(value)),
        StmtKind::Declare(_, None) | StmtKind::Return(None) => {}
        StmtKind::Case(_) | StmtKind::Label(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => {}
    }
}

pub(crate) fn walk_expression<'t>(visitor: &mut impl Visitor<'t>, expression: &'t Expr) {
    use ExprKind::*;
    let operands: &[Expr] = match &expression.kind {
        Constant(_) | String(_) | Mask | Function(_) | Overloads(..) | Sync => &[],
        Load(place) | AddressOf(place) => return walk_place(visitor, place),
        Convert(inner) | Unary(_, inner) | Initialize(_, inner) | Swizzle(inner, _) => std::slice::from_ref(inner),
        Delete(inner) | Alloca(inner) | Assert(_, inner) => std::slice::from_ref(inner),
        Binary(_, operands) | Offset(operands) | Distance(operands) => &operands[..],
        Conditional(operands) => &operands[..],
        Sequence(operands) | Aggregate(operands) | Lanes(operands) => operands,
        Primitive(_, operands) | Intrinsic(_, operands) | Tiles(_, operands) => operands,
        Assign(assignment) => {
            walk_place(visitor, &assignment.target);
            std::slice::from_ref(&assignment.value)
        }
        Call(call) => return walk_call(visitor, call),
        Launch(call, counts) => {
            walk_call(visitor, call);
            counts
        }
        New { count, initializer } => {
            visitor.expression(count);
            initializer.as_deref().map_or(&[], std::slice::from_ref)
        }
    };
    operands.iter().for_each(|operand| visitor.expression(operand));
}

fn walk_call<'t>(visitor: &mut impl Visitor<'t>, call: &'t Call) {
    if let Callee::Pointer(pointer) = &call.callee {
        visitor.expression(pointer);
    }
    call.arguments.iter().for_each(|argument| visitor.expression(argument));
}

fn walk_place<'t>(visitor: &mut impl Visitor<'t>, place: &'t Place) {
    match &place.kind {
        PlaceKind::Local(_) | PlaceKind::Global(_) => {}
        PlaceKind::Dereference(value) | PlaceKind::Temporary(value) => visitor.expression(value),
        PlaceKind::Member(whole, _) => walk_place(visitor, whole),
        PlaceKind::Element(whole, index) => {
            walk_place(visitor, whole);
            visitor.expression(index);
        }
    }
}
