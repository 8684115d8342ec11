//! Initializers, and their values where they must be known before the program runs.

use crate::checker::{Checked, Checker};
use crate::tree::*;
use crate::types::{Kind, Rate, Type};
use crate::{BinaryOp, UnaryOp, fold};
use lanewright_source::Span;
use lanewright_syntax::ast;

impl Checker<'_> {
    /// Takes the lengths that an array type leaves open from the shape of its initializer.
    pub fn sized_by(&mut self, ty: Type, initializer: &ast::Expr) -> Checked<Type> {
        let (Kind::Array(_, length), ast::ExprKind::List(items)) = (self.types.kind(ty), &initializer.kind) else {
            return Ok(ty);
        };
        let open = self.types.element(ty);
        let mut element = open;
        if self.is_unsized(open) {
            for item in items {
                let sized = self.sized_by(open, item)?;
                if element != open && element != sized {
                    return self.fail(item.span, "lists of different lengths cannot give an unsized array its size");
                }
                element = sized;
            }
        }
        Ok(self.types.array(element, if length == 0 { items.len() as u32 } else { length }))
    }

    pub fn initializer(&mut self, source: &ast::Expr, ty: Type) -> Checked<Expr> {
        let span = source.span;
        let ast::ExprKind::List(items) = &source.kind else {
            let value = self.initial_value(source)?;
            return match self.types.kind(ty) {
                Kind::Reference(target) => self.bind_reference(value, target, target.is_const, "the initializer"),
                Kind::Array(..) => self.fail(span, "the initializer of an array must be a list in braces"),
                _ => self.convert(value, ty, "the initializer"),
            };
        };
        self.complete(ty, span)?;
        let Some(count) = self.types.member_count(ty) else { return self.lanes(items, ty, span) };
        if items.len() > count {
            let message = format!("`{}` takes at most {count} initializers, not {}", self.show(ty), items.len());
            return self.fail(span, message);
        }
        let members =
            items.iter().enumerate().map(|(index, item)| self.initializer(item, self.types.member(ty, index)));
        let members = members.collect::<Vec<_>>().into_iter().collect::<Checked<_>>()?;
        Ok(Expr::new(ExprKind::Aggregate(members), ty.mutable(), span))
    }

    /// A list for a type that has no members: one value, or one for each lane.
    fn lanes(&mut self, items: &[ast::Expr], ty: Type, span: Span) -> Checked<Expr> {
        let width = match ty.rate {
            Rate::Varying => self.options.target.width as usize,
            Rate::Soa(width) => width.into(),
            _ => 1,
        };
        match items {
            [only] if !ty.is_soa() => return self.initializer(only, ty),
            _ if items.len() == width && !self.types.is_slice(ty) => {}
            _ => {
                let choices =
                    if width == 1 { "1 initializer".to_owned() } else { format!("1 or {width} initializers") };
                return self.fail(span, format!("`{}` takes {choices}, not {}", self.show(ty), items.len()));
            }
        }
        let lanes = items.iter().map(|item| self.initializer(item, ty.with_rate(Rate::Uniform)));
        let lanes = lanes.collect::<Checked<Vec<_>>>()?;
        let kind = match lanes.iter().map(Expr::as_splat).collect() {
            Some(bits) => ExprKind::Constant(Constant::Lanes(bits)),
            None => ExprKind::Lanes(lanes),
        };
        Ok(Expr::new(kind, ty.mutable(), span))
    }

    pub fn static_value(&self, value: &Expr) -> Option<Static> {
        match &value.kind {
            ExprKind::Constant(constant) => Some(Static::Constant(constant.clone())),
            ExprKind::Function(id) => Some(Static::Function(*id)),
            ExprKind::Aggregate(members) | ExprKind::Lanes(members) => {
                members.iter().map(|member| self.static_value(member)).collect::<Option<_>>().map(Static::Members)
            }
            ExprKind::Sequence(operands) if operands.len() == 1 => self.static_value(&operands[0]),
            ExprKind::AddressOf(place) => self.static_address(place),
            ExprKind::Load(place) => self.static_contents(place),
            ExprKind::Offset(operands) => {
                let stride = self.types.layout(self.types.target(value.ty)?).size;
                let pointer = self.static_value(&operands[0]).filter(|_| !self.types.is_slice(value.ty))?;
                displaced(pointer, operands[1].as_splat()?.wrapping_mul(stride))
            }
            ExprKind::Convert(inner) => {
                let known = self.static_value(inner)?;
                let is_pointer = |ty| self.types.is_pointer(ty) && !self.types.is_slice(ty);
                if inner.ty.core == value.ty.core || is_pointer(inner.ty) && is_pointer(value.ty) {
                    return Some(known);
                }
                let (from, to) = (self.types.representation(inner.ty)?, self.types.representation(value.ty)?);
                self.static_elements(value.ty, [known], |[bits]| Some(fold::convert(bits, from, to)))
            }
            ExprKind::Unary(op, operand) => {
                let (op, scalar): (UnaryOp, _) = (*op, self.types.representation(value.ty)?);
                self.static_elements(value.ty, [self.static_value(operand)?], |[a]| Some(fold::unary(op, a, scalar)))
            }
            ExprKind::Binary(op, operands) => {
                let (op, scalar): (BinaryOp, _) = (*op, self.types.representation(operands[0].ty)?);
                let known = [self.static_value(&operands[0])?, self.static_value(&operands[1])?];
                self.static_elements(value.ty, known, |[a, b]| fold::binary(op, a, b, scalar))
            }
            _ => None,
        }
    }

    /// Applies `operation` to scalars, or to each element of short vectors.
    fn static_elements<const N: usize>(
        &self,
        ty: Type,
        operands: [Static; N],
        operation: impl Fn([u64; N]) -> Option<u64>,
    ) -> Option<Static> {
        let at = |index: usize| {
            let element = |operand: &Static| match operand {
                Static::Members(members) if self.types.vector_length(ty).is_some() => {
                    members.get(index).cloned().unwrap_or(Static::Zero)
                }
                other => other.clone(),
            };
            let constants = operands.iter().map(|operand| match element(operand) {
                Static::Zero => Some(Constant::Splat(0)),
                Static::Constant(constant) => Some(constant),
                _ => None,
            });
            let constants: [Constant; N] = constants.collect::<Option<Vec<_>>>()?.try_into().ok()?;
            Constant::combine(constants.each_ref(), &operation).map(Static::Constant)
        };
        match self.types.vector_length(ty) {
            Some(length) => (0..length as usize).map(at).collect::<Option<_>>().map(Static::Members),
            None => at(0),
        }
    }

    fn static_address(&self, place: &Place) -> Option<Static> {
        match &place.kind {
            PlaceKind::Global(id) => Some(Static::Global(*id, 0)),
            PlaceKind::Dereference(pointer) => self.static_value(pointer),
            PlaceKind::Member(whole, index) => {
                displaced(self.static_address(whole)?, self.types.member_offset(whole.stored, *index))
            }
            PlaceKind::Element(whole, index) => displaced(
                self.static_address(whole)?,
                index.as_splat()?.wrapping_mul(self.types.layout(place.stored).size),
            ),
            PlaceKind::Local(_) | PlaceKind::Temporary(_) => None,
        }
    }

    fn static_contents(&self, place: &Place) -> Option<Static> {
        let (whole, index) = match &place.kind {
            PlaceKind::Global(id) if self.globals[id.0].ty.is_const => return self.globals[id.0].value.clone(),
            PlaceKind::Temporary(value) if matches!(value.kind, ExprKind::Aggregate(_)) => {
                return self.static_value(value);
            }
            PlaceKind::Member(whole, index) => (whole, *index),
            PlaceKind::Element(whole, index) => (whole, index.as_splat()? as usize),
            _ => return None,
        };
        match self.static_contents(whole)? {
            Static::Members(members) => Some(members.get(index).cloned().unwrap_or(Static::Zero)),
            Static::Zero => Some(Static::Zero),
            _ => None,
        }
    }
}

fn displaced(address: Static, bytes: u64) -> Option<Static> {
    let Static::Global(id, offset) = address else { return None };
    Some(Static::Global(id, offset.wrapping_add(bytes as i64)))
}
