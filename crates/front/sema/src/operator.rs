//! Unary, binary, conditional and assignment operators.

use crate::checker::{Checked, Checker};
use crate::tree::*;
use crate::types::{Kind, Rate, Type};
use crate::{BinaryOp, Scalar, UnaryOp, fold};
use lanewright_source::Span;

fn constant_of(value: &Expr) -> Option<&Constant> {
    if let ExprKind::Constant(constant) = &value.kind { Some(constant) } else { None }
}

impl Checker<'_> {
    fn is_struct(&self, value: &Expr) -> bool {
        matches!(self.types.kind(value.ty), Kind::Struct(_))
    }

    fn invalid_operand<T>(&mut self, spelling: &str, ty: Type, span: Span) -> Checked<T> {
        self.fail(span, format!("`{spelling}` cannot apply to an operand of type `{}`", self.show(ty)))
    }

    /// `ty` with another scalar in the place of its own.
    fn reshaped(&mut self, ty: Type, scalar: Scalar) -> Type {
        let element = Type::scalar(scalar, Rate::varying_if(ty.is_varying()));
        self.types.vector_length(ty).map_or(element, |length| self.types.vector(element, length))
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Expr, span: Span) -> Checked<Expr> {
        if self.is_struct(&operand) {
            if op == UnaryOp::Plus && !self.has_operator("+", std::slice::from_ref(&operand)) {
                return self.operand(operand);
            }
            return self.call_operator(op.spelling(), vec![operand], span);
        }
        let mut operand = self.operand(operand)?;
        if op == UnaryOp::Not {
            let ty = self.reshaped(operand.ty, Scalar::Bool);
            operand = self.convert(operand, ty, "`!`")?;
        } else if op == UnaryOp::Negate && matches!(self.types.kind(operand.ty), Kind::Enum(_)) {
            let ty = self.reshaped(operand.ty, Scalar::Int32);
            operand = self.converted(operand, ty);
        }
        let ty = operand.ty;
        let scalar = self.types.representation(ty).filter(|scalar| match op {
            UnaryOp::Not | UnaryOp::Plus => true,
            UnaryOp::Negate => *scalar != Scalar::Bool,
            UnaryOp::Complement => scalar.is_integer(),
        });
        let Some(scalar) = scalar.filter(|_| !ty.is_soa()) else {
            return self.invalid_operand(op.spelling(), ty, span);
        };
        let folded = constant_of(&operand).and_then(|a| Constant::combine([a], |[a]| Some(fold::unary(op, a, scalar))));
        Ok(Expr::new(folded.map_or_else(|| ExprKind::Unary(op, Box::new(operand)), ExprKind::Constant), ty, span))
    }

    /// The type that both operands convert to.
    pub fn common_type(&mut self, a: &Expr, b: &Expr, purpose: &str, span: Span) -> Checked<Type> {
        let rate = Rate::varying_if(a.ty.is_varying() || b.ty.is_varying());
        if a.ty.core == b.ty.core && !a.ty.is_soa() {
            return Ok(a.ty.with_rate(rate));
        }
        let [x, y] = [a, b].map(|value| self.types.representation(value.ty));
        let common = match (self.types.kind(a.ty), self.types.kind(b.ty), x.zip(y)) {
            _ if a.ty.is_soa() || b.ty.is_soa() => (a.ty == b.ty).then_some(a.ty),
            (Kind::Pointer(..), ..) if self.is_null(b) => Some(a.ty.with_rate(rate)),
            (_, Kind::Pointer(..), _) if self.is_null(a) => Some(b.ty.with_rate(rate)),
            (Kind::Pointer(x, slice), Kind::Pointer(y, _), _) => {
                let target = if y.is_void() { y } else { x }.with_const(x.is_const || y.is_const);
                Some(self.types.intern(Kind::Pointer(target, slice), rate))
            }
            (Kind::Vector(_, m), Kind::Vector(_, n), _) if m != n => None,
            (first, second, Some((x, y))) => {
                let scalar = match (first, second) {
                    (Kind::Enum(_), _) if y != Scalar::Bool => y,
                    (_, Kind::Enum(_)) if x != Scalar::Bool => x,
                    _ => x.max(y),
                };
                let shape = if matches!(first, Kind::Vector(..)) { a.ty } else { b.ty };
                Some(self.reshaped(shape.with_rate(rate), scalar))
            }
            _ => None,
        };
        match common {
            Some(ty) => Ok(ty),
            None => self.fail(
                span,
                format!("`{}` and `{}` have no common type for {purpose}", self.show(a.ty), self.show(b.ty)),
            ),
        }
    }

    fn accepts(&self, op: BinaryOp, ty: Type) -> bool {
        !ty.is_soa()
            && self.types.representation(ty).is_some_and(|scalar| match op {
                _ if op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or) => true,
                _ if op.is_bitwise() => !scalar.is_float(),
                BinaryOp::Remainder | BinaryOp::ShiftLeft | BinaryOp::ShiftRight => scalar.is_integer(),
                _ => scalar != Scalar::Bool,
            })
    }

    pub fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        if self.is_struct(&left) || self.is_struct(&right) {
            return self.call_operator(op.spelling(), vec![left, right], span);
        }
        let (mut left, mut right) = (self.operand(left)?, self.operand(right)?);
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            return self.logical(op, left, right, span);
        }
        let has_pointer = self.types.is_pointer(left.ty) || self.types.is_pointer(right.ty);
        if has_pointer && !op.is_comparison() {
            return self.pointer_arithmetic(op, left, right, span);
        }
        if !has_pointer {
            // A `bool` takes part in arithmetic only by converting to the other operand's type.
            let is_bool = |value: &Expr| self.types.representation(value.ty) == Some(Scalar::Bool);
            let converts = is_bool(&left) != is_bool(&right);
            if let Some(bad) =
                [&left, &right].into_iter().find(|value| !(self.accepts(op, value.ty) || converts && is_bool(value)))
            {
                return self.invalid_operand(op.spelling(), bad.ty, bad.span);
            }
        }
        let purpose = "the operator";
        let mut ty = self.common_type(&left, &right, purpose, span)?;
        let shifted = self.types.representation(left.ty).filter(|scalar| op.is_shift() && scalar.is_integer());
        if let Some(scalar) = shifted {
            ty = self.reshaped(ty, scalar);
            // C would have widened the operand first.
            let bits = u64::from(scalar.bits());
            if let Some(count) = right.as_splat().filter(|count| bits < 32 && (bits..32).contains(count)) {
                let name = scalar.name();
                self.warn(span, format!("`{name}` has too few bits for a shift by {count}; convert it to `int` first"));
            }
        }
        (left, right) = (self.convert(left, ty, purpose)?, self.convert(right, ty, purpose)?);
        let result = if op.is_comparison() { self.reshaped(ty, Scalar::Bool) } else { ty };
        let scalar = self.types.representation(ty).unwrap_or(Scalar::Uint64);
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && scalar.is_integer() && right.as_splat() == Some(0) {
            self.warn(span, "division by zero");
        }
        let operands = constant_of(&left).zip(constant_of(&right));
        let folded = operands.and_then(|(a, b)| Constant::combine([a, b], |[a, b]| fold::binary(op, a, b, scalar)));
        Ok(Expr::new(
            folded.map_or_else(|| ExprKind::Binary(op, Box::new([left, right])), ExprKind::Constant),
            result,
            span,
        ))
    }

    /// The left operand keeps its own rate, since a uniform one decides by a plain branch.
    fn logical(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        if self.types.vector_length(left.ty).or(self.types.vector_length(right.ty)).is_some() {
            let [a, b] = [left.ty, right.ty].map(|ty| self.reshaped(ty, Scalar::Bool));
            let (left, right) = (self.convert(left, a, "a condition")?, self.convert(right, b, "a condition")?);
            return self.binary(
                if op == BinaryOp::And { BinaryOp::BitAnd } else { BinaryOp::BitOr },
                left,
                right,
                span,
            );
        }
        let (left, right) = (self.condition(left)?, self.condition(right)?);
        let ty = right.ty.varying_if(left.ty.is_varying());
        let right = self.converted(right, ty);
        let operands = constant_of(&left).zip(constant_of(&right));
        let folded =
            operands.and_then(|(a, b)| Constant::combine([a, b], |[a, b]| fold::binary(op, a, b, Scalar::Bool)));
        Ok(match (folded, left.as_splat()) {
            (Some(constant), _) => Expr::new(ExprKind::Constant(constant), ty, span),
            (_, Some(bits)) if (bits != 0) == (op == BinaryOp::Or) => Expr::constant(bits, ty, span),
            (_, Some(_)) => right,
            _ => Expr::new(ExprKind::Binary(op, Box::new([left, right])), ty, span),
        })
    }

    fn pointer_arithmetic(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        let [is_left, is_right] = [&left, &right].map(|value| self.types.is_pointer(value.ty));
        if op == BinaryOp::Subtract && is_left && is_right {
            let ty = self.common_type(&left, &right, "the operator", span)?;
            self.check_arithmetic(ty, span)?;
            let operands = [self.convert(left, ty, "the operator")?, self.convert(right, ty, "the operator")?];
            let result = Type::scalar(self.address_sized(true), ty.rate);
            return Ok(Expr::new(ExprKind::Distance(Box::new(operands)), result, span));
        }
        let (pointer, count) = if is_left { (left, right) } else { (right, left) };
        if !(op == BinaryOp::Add || op == BinaryOp::Subtract && is_left) {
            return self.invalid_operand(op.spelling(), pointer.ty, pointer.span);
        }
        let mut index = self.pointer_step(op, count)?;
        if op == BinaryOp::Subtract {
            index = self.unary(UnaryOp::Negate, index, span)?;
        }
        self.offset(pointer, index, span)
    }

    fn pointer_step(&mut self, op: BinaryOp, count: Expr) -> Checked<Expr> {
        if self.types.representation(count.ty).is_none() {
            return self.invalid_operand(op.spelling(), count.ty, count.span);
        }
        self.index(count)
    }

    pub fn conditional(&mut self, [test, a, b]: [Expr; 3], span: Span) -> Checked<Expr> {
        let (test, a, b) = (self.operand(test)?, self.operand(a)?, self.operand(b)?);
        let test_type = self.reshaped(test.ty, Scalar::Bool);
        let test = self.convert(test, test_type, "a condition")?;
        let mut ty = self.common_type(&a, &b, "`?:`", span)?.varying_if(test.ty.is_varying());
        let (mut test, mut a, mut b) = (test, a, b);
        if let Some(length) = self.types.vector_length(test.ty) {
            if self.types.vector_length(ty).is_none() && ty.as_scalar().is_some() {
                ty = self.types.vector(ty, length);
            }
            if self.types.vector_length(ty) != Some(length) {
                return self.fail(span, format!("a vector of {length} conditions cannot choose a `{}`", self.show(ty)));
            }
            test = self.converted(test, test_type.with_rate(ty.rate));
        }
        if !ty.is_void() {
            (a, b) = (self.convert(a, ty, "`?:`")?, self.convert(b, ty, "`?:`")?);
        }
        if let (true, Some(member)) =
            (test.ty.is_varying(), self.types.structure_within(ty).and_then(|s| s.uniform_member.as_ref()))
        {
            return self
                .fail(span, format!("a varying condition cannot choose a struct whose member `{member}` is uniform"));
        }
        if let Some(bits) = test.as_splat() {
            let chosen = if bits != 0 { a } else { b };
            return Ok(if constant_of(&chosen).is_some() {
                chosen
            } else {
                Expr::new(ExprKind::Sequence(vec![chosen]), ty, span)
            });
        }
        let folded = match [&test, &a, &b].map(constant_of) {
            [Some(test), Some(a), Some(b)] => {
                Constant::combine([test, a, b], |[test, a, b]| Some(if test != 0 { a } else { b }))
            }
            _ => None,
        };
        Ok(Expr::new(
            folded.map_or_else(|| ExprKind::Conditional(Box::new([test, a, b])), ExprKind::Constant),
            ty,
            span,
        ))
    }

    /// As in ispc and unlike in C, `a op= b` converts `b` to the type of `a` first.
    pub fn assign(&mut self, op: Option<BinaryOp>, target: Expr, value: Expr, span: Span) -> Checked<Expr> {
        if self.is_struct(&target) || self.is_struct(&value) {
            let spelling = format!("{}=", op.map_or("", BinaryOp::spelling));
            let operands = vec![target, value];
            if op.is_some() || self.has_operator(&spelling, &operands) {
                return self.call_operator(&spelling, operands, span);
            }
            let Ok([target, value]) = <[Expr; 2]>::try_from(operands) else { unreachable!("there are two operands") };
            return self.assign_builtin(None, target, value, false, span);
        }
        self.assign_builtin(op, target, value, false, span)
    }

    fn assign_builtin(
        &mut self,
        op: Option<BinaryOp>,
        target: Expr,
        value: Expr,
        yields_old_value: bool,
        span: Span,
    ) -> Checked<Expr> {
        if matches!(target.kind, ExprKind::Swizzle(..)) {
            return self.assign_swizzle(op, target, value, yields_old_value, span);
        }
        let target = self.assignable(target)?;
        let ty = target.value_type();
        let wraps_as_bool = |op| {
            matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)
                && ty.as_scalar() == Some(Scalar::Bool)
        };
        let value = match op {
            Some(op @ (BinaryOp::Add | BinaryOp::Subtract)) if self.types.is_pointer(ty) => {
                self.check_arithmetic(ty, span)?;
                let index = self.pointer_step(op, value)?;
                let index_type = index.ty.with_rate(if ty.is_varying() { index.ty.rate } else { Rate::Uniform });
                self.convert(index, index_type, "the assignment")?
            }
            Some(op) if !self.accepts(op, ty) && !wraps_as_bool(op) => {
                return self.invalid_operand(&format!("{}=", op.spelling()), ty, span);
            }
            _ => self.convert(value, ty, "the assignment")?,
        };
        Ok(Expr::new(ExprKind::Assign(Box::new(Assignment { target, op, value, yields_old_value })), ty, span))
    }

    pub fn step(&mut self, op: BinaryOp, is_postfix: bool, target: Expr, span: Span) -> Checked<Expr> {
        let spelling = if op == BinaryOp::Add { "++" } else { "--" };
        let integer = |bits| Expr::constant(bits, Type::uniform(Scalar::Int32), span);
        let one = match self.types.kind(target.ty) {
            Kind::Struct(_) if !target.ty.is_soa() => {
                return self.call_operator(
                    spelling,
                    [target].into_iter().chain(is_postfix.then(|| integer(0))).collect(),
                    span,
                );
            }
            Kind::Pointer(..) => integer(1),
            Kind::Enum(_) => Expr::constant(1, target.ty.mutable(), span),
            _ if self.accepts(op, target.ty) => integer(1),
            _ => return self.invalid_operand(spelling, target.ty, span),
        };
        self.assign_builtin(Some(op), target, one, is_postfix, span)
    }
}
