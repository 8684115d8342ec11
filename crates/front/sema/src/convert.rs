//! Implicit conversions and casts.

use crate::checker::{Checked, Checker};
use crate::tree::{Constant, Expr, ExprKind, Place, PlaceKind};
use crate::types::{Kind, Rate, Slice, Type};
use crate::{Scalar, fold};
use lanewright_source::{Diagnostic, Span};

impl Checker<'_> {
    /// `NULL`, or an integer constant 0.
    pub fn is_null(&self, value: &Expr) -> bool {
        let is_integer = value.ty.as_scalar().is_some_and(Scalar::is_integer);
        value.as_splat() == Some(0) && (is_integer || self.types.target(value.ty).is_some_and(Type::is_void))
    }

    /// Why a value of one type cannot become the other, where that is so. The reason may be empty.
    pub fn refusal(&self, from: Type, to: Type, is_cast: bool) -> Option<&'static str> {
        if from.mutable() == to.mutable() && !from.is_void() {
            return None;
        }
        if from.is_soa() || to.is_soa() {
            return Some("their `soa` widths differ");
        }
        let is_integer = |ty: Type| self.types.representation(ty).is_some_and(Scalar::is_integer);
        let by_kind = match (self.types.kind(from), self.types.kind(to)) {
            _ if from.core == to.core && !from.is_void() => None,
            (Kind::Scalar(_) | Kind::Enum(_), Kind::Scalar(_) | Kind::Vector(..)) => None,
            (Kind::Scalar(_) | Kind::Enum(_), Kind::Enum(_)) => (!is_cast).then_some("only a cast makes an enum"),
            (Kind::Vector(_, a), Kind::Vector(_, b)) => (a != b).then_some("the vectors differ in length"),
            (Kind::Pointer(..), Kind::Scalar(Scalar::Bool)) => None,
            (Kind::Pointer(..), Kind::Scalar(_) | Kind::Enum(_)) if is_cast && is_integer(to) => None,
            (Kind::Scalar(_) | Kind::Enum(_), Kind::Pointer(..)) if is_cast && is_integer(from) => None,
            (Kind::Pointer(_, Slice::Yes | Slice::Frozen), Kind::Pointer(_, Slice::No)) => {
                Some("a pointer to SOA data cannot become a pointer to other data")
            }
            (Kind::Pointer(..), Kind::Pointer(..)) if is_cast => None,
            (Kind::Pointer(source, _), Kind::Pointer(target, _)) => {
                (!target.is_void() && !self.is_same_target(source, target)).then_some("the pointers are incompatible")
            }
            _ => Some(""),
        };
        by_kind.or((from.is_varying() && !to.is_varying()).then_some("a varying value cannot become uniform"))
    }

    pub fn drops_const(&self, from: Type, to: Type) -> bool {
        self.types
            .target(from)
            .zip(self.types.target(to))
            .is_some_and(|(source, target)| source.is_const && !target.is_const)
    }

    fn is_same_target(&self, source: Type, target: Type) -> bool {
        match (self.types.kind(source), self.types.kind(target)) {
            // A function that takes no mask can ignore one.
            (Kind::Function(source), Kind::Function(target)) => {
                let [source, target] = [source, target].map(|id| self.types.signature(id));
                (&source.parameters, source.result, source.is_task)
                    == (&target.parameters, target.result, target.is_task)
                    && (target.takes_mask || !source.takes_mask)
            }
            (Kind::Array(a, _), Kind::Array(b, 0)) => a == b && source.rate == target.rate,
            _ => source.mutable() == target.mutable(),
        }
    }

    pub fn convert(&mut self, value: Expr, to: Type, purpose: &str) -> Checked<Expr> {
        self.convert_or_cast(value, to.mutable(), purpose, false)
    }

    fn convert_or_cast(&mut self, value: Expr, to: Type, purpose: &str, is_cast: bool) -> Checked<Expr> {
        let value = match value.kind {
            ExprKind::Overloads(..) => self.function_pointer(value, Some(to))?,
            _ if value.ty.core == to.core && matches!(self.types.kind(to), Kind::Array(..)) => self.loaded(value)?,
            _ => self.operand(value)?,
        };
        if self.types.is_pointer(to) && self.is_null(&value) && (to.is_varying() || !value.ty.is_varying()) {
            return Ok(Expr::constant(0, to, value.span));
        }
        let Some(reason) = self.refusal(value.ty, to, is_cast) else {
            if !is_cast && self.drops_const(value.ty, to) {
                self.warn(
                    value.span,
                    format!("converting `{}` to `{}` drops `const`", self.show(value.ty), self.show(to)),
                );
            }
            return Ok(self.converted(value, to));
        };
        let (from, target) = (self.show(value.ty), self.show(to));
        let separator = if reason.is_empty() { "" } else { ": " };
        let message = format!("cannot convert `{from}` to `{target}` for {purpose}{separator}{reason}");
        let mut error = Diagnostic::error(value.span, message);
        if self.refusal(value.ty, to.with_rate(Rate::Varying), is_cast).is_none() {
            error.help = Some("`extract` takes one lane, and `reduce_add` and its kin combine all lanes".to_owned());
        }
        self.reject(error)
    }

    /// A conversion that is known to be allowed.
    pub fn converted(&self, value: Expr, to: Type) -> Expr {
        let (from, span) = (value.ty, value.span);
        if from.mutable() == to {
            return Expr { ty: to, ..value };
        }
        if let ExprKind::Constant(constant) = &value.kind {
            if let Some(length) = self.types.vector_length(to) {
                let element = self.converted(value, self.types.element(to));
                return Expr::new(ExprKind::Aggregate(vec![element; length as usize]), to, span);
            }
            let address = Scalar::integer(self.options.target.pointer_bits(), false);
            let [source, target] = [from, to].map(|ty| self.types.representation(ty).unwrap_or(address));
            if let Some(folded) = Constant::combine([constant], |[bits]| Some(fold::convert(bits, source, target))) {
                return Expr::new(ExprKind::Constant(folded), to, span);
            }
        }
        Expr::new(ExprKind::Convert(Box::new(value)), to, span)
    }

    /// A `bool` of the value's own rate.
    pub fn condition(&mut self, value: Expr) -> Checked<Expr> {
        let value = self.operand(value)?;
        let ty = Type::scalar(Scalar::Bool, Rate::varying_if(value.ty.is_varying()));
        self.convert(value, ty, "a condition")
    }

    pub fn cast(&mut self, value: Expr, to: Type, span: Span) -> Checked<Expr> {
        match self.types.kind(to) {
            Kind::Void => {
                let effect = self.discarded(value)?;
                Ok(Expr::new(ExprKind::Sequence(vec![effect]), Type::VOID, span))
            }
            Kind::Reference(target) => {
                let address = self.address_of(value, span)?;
                let pointer = self.types.pointer(target, address.ty.rate);
                let address = self.convert_or_cast(address, pointer, "a cast", true)?;
                self.dereference(address, span)
            }
            Kind::Array(..) => self.fail(span, format!("cannot cast to the array type `{}`", self.show(to))),
            _ => {
                let value = if matches!(value.kind, ExprKind::Overloads(..)) { value } else { self.operand(value)? };
                let to = self.types.bind(to, value.ty.rate).mutable();
                Ok(Expr { span, ..self.convert_or_cast(value, to, "a cast", true)? })
            }
        }
    }

    /// The address that binds a reference to `target`. With `may_copy`, a value that has no place gets a temporary one.
    pub fn bind_reference(&mut self, value: Expr, target: Type, may_copy: bool, purpose: &str) -> Checked<Expr> {
        let span = value.span;
        let pointer = self.types.intern(Kind::Pointer(target, Slice::No), Rate::Uniform);
        let place = match &value.kind {
            ExprKind::Load(place) if may_copy || !matches!(place.root().kind, PlaceKind::Temporary(_)) => Some(place),
            _ => None,
        };
        let problem = match place {
            Some(place) if place.is_varying || place.slice != Slice::No => {
                "a reference cannot bind to a varying lvalue, whose address differs by lane, or to a slice of SOA data"
            }
            Some(place) if !self.is_same_target(place.stored, target) => "the types differ",
            Some(place) if place.stored.is_const && !target.is_const => "that would drop `const`",
            Some(_) => return Ok(Expr { ty: pointer, ..self.address_of_place(value)? }),
            None => "it is not an lvalue",
        };
        if !may_copy || (place.is_some() && !target.is_const) {
            let (from, to) = (self.show(value.ty), self.show(target));
            return self.fail(span, format!("cannot bind `{to} &` to `{from}` for {purpose}: {problem}"));
        }
        let copy = self.convert(value, target, purpose)?;
        let temporary = Place::whole(PlaceKind::Temporary(Box::new(copy)), target);
        Ok(Expr::new(ExprKind::AddressOf(Box::new(temporary)), pointer, span))
    }
}
