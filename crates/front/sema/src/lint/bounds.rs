//! A constant index outside its array or short vector. The address just past the end may be taken.

use crate::tree::{Expr, ExprKind, Place, PlaceKind};
use crate::types::Types;
use crate::walk::{Visitor, walk_expression};
use lanewright_source::Diagnostic;

pub struct Bounds<'t> {
    types: &'t Types,
    pub warnings: Vec<Diagnostic>,
}

impl<'t> Bounds<'t> {
    pub fn new(types: &'t Types) -> Self {
        Bounds { types, warnings: Vec::new() }
    }

    fn place(&mut self, mut place: &Place, mut may_be_end: bool) {
        while let PlaceKind::Member(whole, _) | PlaceKind::Element(whole, _) = &place.kind {
            let position = match &place.kind {
                PlaceKind::Element(_, index) => index.as_splat().map(|position| (position, index.span)),
                _ => None,
            };
            if let Some((position, span)) = position
                && let Some(length @ 1..) = self.types.member_count(whole.stored)
                && position >= length as u64 + u64::from(may_be_end)
            {
                let message = format!("the index {} is outside the {length} elements", position as i64);
                self.warnings.push(Diagnostic::warning(span, message));
            }
            // `&rows[count][0]` is the end too.
            may_be_end &= matches!(position, Some((0, _)));
            place = whole;
        }
    }
}

impl<'t> Visitor<'t> for Bounds<'t> {
    fn expression(&mut self, expression: &'t Expr) {
        match &expression.kind {
            ExprKind::Load(place) => self.place(place, false),
            ExprKind::AddressOf(place) => self.place(place, true),
            ExprKind::Assign(assignment) => self.place(&assignment.target, false),
            _ => {}
        }
        walk_expression(self, expression);
    }
}
