//! Swizzles, such as `v.zx`. An assignment to one becomes an assignment to each of its elements.

use crate::checker::{Checked, Checker};
use crate::tree::{Expr, ExprKind, Place, PlaceKind};
use crate::types::Type;
use crate::{BinaryOp, Scalar};
use lanewright_source::Span;
use lanewright_syntax::ast::Name;

/// Whether the place can be named again and again, with no effect and no cost.
fn is_fixed(place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Local(_) | PlaceKind::Global(_) => true,
        PlaceKind::Member(whole, _) => is_fixed(whole),
        PlaceKind::Element(whole, index) => index.as_splat().is_some() && is_fixed(whole),
        PlaceKind::Dereference(_) | PlaceKind::Temporary(_) => false,
    }
}

impl Checker<'_> {
    pub fn swizzle(&mut self, mut base: Expr, length: u32, name: Name, span: Span) -> Checked<Expr> {
        let position = |letter| ["xru", "ygv", "zb", "wa"].iter().position(|names| names.contains(letter));
        let positions =
            self.text(name.symbol).chars().map(|letter| position(letter).filter(|&at| at < length as usize));
        let Some(mut positions) = positions.collect::<Option<Vec<_>>>() else {
            return self
                .fail(name.span, format!("`{}` has no element `{}`", self.show(base.ty), self.text(name.symbol)));
        };
        // A swizzle of a swizzle is one of the vector, and so can be assigned to.
        if self.options.extensions
            && let ExprKind::Swizzle(vector, earlier) = base.kind
        {
            positions.iter_mut().for_each(|at| *at = earlier[*at]);
            base = match vector.kind {
                ExprKind::Load(place) => self.place(*place, vector.span),
                _ => *vector,
            };
        }
        if let [only] = positions[..] {
            return self.element_at(base, only, span);
        }
        let base = self.operand(base)?;
        let ty = self.types.vector(self.types.element(base.ty), positions.len() as u32);
        Ok(Expr::new(ExprKind::Swizzle(Box::new(base), positions), ty, span))
    }

    fn element_at(&mut self, vector: Expr, position: usize, span: Span) -> Checked<Expr> {
        self.element(vector, Expr::constant(position as u64, Type::uniform(Scalar::Int32), span), span)
    }

    pub fn assign_swizzle(
        &mut self,
        op: Option<BinaryOp>,
        target: Expr,
        value: Expr,
        yields_old_value: bool,
        span: Span,
    ) -> Checked<Expr> {
        let (ty, mut steps) = (target.ty, Vec::new());
        let (place, positions) = match target.kind {
            ExprKind::Swizzle(vector, positions) => match vector.kind {
                ExprKind::Load(place) if !matches!(place.root().kind, PlaceKind::Temporary(_)) => (*place, positions),
                _ => {
                    return self
                        .fail(target.span, format!("cannot assign to this `{}`: it is not an lvalue", self.show(ty)));
                }
            },
            _ => unreachable!("the target is a swizzle"),
        };
        self.extension(target.span, "assignment to a swizzle");
        if (1..positions.len()).any(|count| positions[..count].contains(&positions[count])) {
            return self.fail(target.span, "cannot assign to a swizzle that names an element twice");
        }
        let needs_pointer = !is_fixed(&place);
        let mut vector = self.place(place, target.span);
        if needs_pointer {
            let pointer = self.address_of_place(vector)?;
            vector = self.hold(pointer, &mut steps).and_then(|pointer| self.dereference(pointer, target.span))?;
        }
        let value = self.convert(value, ty, "the assignment")?;
        let mut new = self.hold(value, &mut steps)?;
        let mut result = new.clone();
        if let Some(op) = op {
            let old =
                Expr::new(ExprKind::Swizzle(Box::new(self.operand(vector.clone())?), positions.clone()), ty, span);
            let old = self.hold(old, &mut steps)?;
            new = self.binary(op, old.clone(), new, span).and_then(|new| self.hold(new, &mut steps))?;
            result = if yields_old_value { old } else { new.clone() };
        }
        for (index, &position) in positions.iter().enumerate() {
            let element = self.element_at(vector.clone(), position, target.span)?;
            let part = self.element_at(new.clone(), index, span)?;
            steps.push(self.assign(None, element, part, span)?);
        }
        steps.push(self.operand(result)?);
        Ok(Expr::new(ExprKind::Sequence(steps), ty, span))
    }
}
