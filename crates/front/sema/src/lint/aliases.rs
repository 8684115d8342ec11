//! One object passed for two references, of which the callee writes one. The optimizer assumes that this never happens.

use crate::tree::*;
use crate::types::{Kind, Types};
use crate::walk::{Each, Visitor};
use lanewright_source::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

/// Later arguments of a call are not compared, as each pair is.
const MAX_REFERENCES: usize = 64;

/// A function, and the position of one of its parameters.
type Reference = (FunctionId, usize);

/// A place that is passed by reference, with its position among the arguments.
type Argument<'t> = (usize, &'t Place, Span);

/// A direct call's callee, and what it takes by reference.
fn references<'t>(call: &'t Expr, types: &Types) -> Option<(FunctionId, Vec<Argument<'t>>)> {
    let ExprKind::Call(call) = &call.kind else { return None };
    let Callee::Direct(callee) = call.callee else { return None };
    let pairs = call.arguments.iter().zip(&call.signature.parameters).enumerate();
    let places = pairs.filter_map(|(position, (argument, &ty))| match (&argument.kind, types.kind(ty)) {
        (ExprKind::AddressOf(place), Kind::Reference(_)) => Some((position, &**place, argument.span)),
        _ => None,
    });
    Some((callee, places.take(MAX_REFERENCES).collect()))
}

/// The local that points or refers to the object that `place` is a part of.
fn behind_local(place: &Place) -> Option<usize> {
    let PlaceKind::Dereference(pointer) = &place.root().kind else { return None };
    let ExprKind::Load(pointer) = &pointer.kind else { return None };
    if let PlaceKind::Local(id) = pointer.kind { Some(id.0) } else { None }
}

/// The parameters that are written through, directly or by a callee. Without a body, all but `const` ones may be.
pub fn written_references(functions: &[Function], types: &Types) -> FxHashSet<Reference> {
    let mut found = Vec::new();
    let mut passers: FxHashMap<Reference, Vec<Reference>> = FxHashMap::default();
    for (index, function) in functions.iter().enumerate().filter(|(_, function)| !function.is_library) {
        let id = FunctionId(index);
        let Some(body) = &function.body else {
            let is_mutable =
                |&position: &usize| types.target(function.parameters[position].ty).is_some_and(|ty| !ty.is_const);
            found.extend((0..function.parameters.len()).filter(is_mutable).map(|position| (id, position)));
            continue;
        };
        Each(|expression: &Expr| {
            if let ExprKind::Assign(assignment) = &expression.kind {
                found.extend(behind_local(&assignment.target).map(|own| (id, own)));
            } else if let Some((callee, places)) = references(expression, types) {
                for (position, place, _) in places {
                    passers.entry((callee, position)).or_default().extend(behind_local(place).map(|own| (id, own)));
                }
            }
        })
        .statement(&body.statement);
    }
    let mut written = FxHashSet::default();
    while let Some(reference) = found.pop() {
        if written.insert(reference) {
            found.extend(passers.remove(&reference).unwrap_or_default());
        }
    }
    written
}

fn is_same_value(a: &Expr, b: &Expr) -> bool {
    let all = |a: &[Expr; 2], b: &[Expr; 2]| a.iter().zip(b).all(|(a, b)| is_same_value(a, b));
    match (&a.kind, &b.kind) {
        (ExprKind::Constant(a), ExprKind::Constant(b)) => a == b,
        (ExprKind::Load(a), ExprKind::Load(b)) | (ExprKind::AddressOf(a), ExprKind::AddressOf(b)) => {
            is_same_place(a, b)
        }
        (ExprKind::Convert(x), ExprKind::Convert(y)) => a.ty == b.ty && is_same_value(x, y),
        (ExprKind::Offset(a), ExprKind::Offset(b)) => all(a, b),
        (ExprKind::Binary(op, a), ExprKind::Binary(other, b)) => op == other && all(a, b),
        _ => false,
    }
}

fn is_same_place(a: &Place, b: &Place) -> bool {
    match (&a.kind, &b.kind) {
        (PlaceKind::Local(a), PlaceKind::Local(b)) => a == b,
        (PlaceKind::Global(a), PlaceKind::Global(b)) => a == b,
        (PlaceKind::Dereference(a), PlaceKind::Dereference(b)) => is_same_value(a, b),
        (PlaceKind::Member(a, i), PlaceKind::Member(b, j)) => i == j && is_same_place(a, b),
        (PlaceKind::Element(a, i), PlaceKind::Element(b, j)) => is_same_value(i, j) && is_same_place(a, b),
        _ => false,
    }
}

/// Whether `part` is `whole` or lies in it.
fn is_within(part: &Place, whole: &Place) -> bool {
    is_same_place(part, whole)
        || matches!(&part.kind, PlaceKind::Member(outer, _) | PlaceKind::Element(outer, _) if is_within(outer, whole))
}

pub fn warnings(body: &Body, functions: &[Function], types: &Types, written: &FxHashSet<Reference>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    Each(|expression: &Expr| {
        let Some((callee, places)) = references(expression, types) else { return };
        for (count, &(second, place, span)) in places.iter().enumerate() {
            let clash = places[..count].iter().find(|&&(first, other, _)| {
                (written.contains(&(callee, first)) || written.contains(&(callee, second)))
                    && (is_within(place, other) || is_within(other, place))
            });
            warnings.extend(clash.map(|&(first, ..)| {
                let (name, first, second) = (&functions[callee.0].name, first + 1, second + 1);
                let message = format!("arguments {first} and {second} refer to one object, and `{name}` writes to it");
                Diagnostic::warning(span, message).with_help("references must not alias; pass a copy")
            }));
        }
    })
    .statement(&body.statement);
    warnings
}
