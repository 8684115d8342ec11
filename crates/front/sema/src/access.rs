//! Places: variables, members, elements and what pointers lead to. A place is a `Load` until its use is known.

use crate::checker::{Checked, Checker, suggest};
use crate::tree::*;
use crate::types::{Kind, Rate, Slice, Type};
use crate::{Fact, Scalar};
use lanewright_source::{Diagnostic, Span};
use lanewright_syntax::ast::Name;

/// Of temporaries, only a compound literal has one.
fn has_address(place: &Place) -> bool {
    match &place.root().kind {
        PlaceKind::Temporary(value) => matches!(value.kind, ExprKind::Aggregate(_)),
        _ => true,
    }
}

impl Checker<'_> {
    /// A reference stands for what it refers to.
    pub fn place(&mut self, place: Place, span: Span) -> Expr {
        let ty = place.value_type();
        self.through_reference(Expr::new(ExprKind::Load(Box::new(place)), ty, span))
    }

    pub fn through_reference(&mut self, value: Expr) -> Expr {
        let Kind::Reference(stored) = self.types.kind(value.ty) else { return value };
        let (span, is_varying) = (value.span, value.ty.is_varying());
        self.place(Place { kind: PlaceKind::Dereference(Box::new(value)), stored, is_varying, slice: Slice::No }, span)
    }

    /// The value of an expression: arrays and functions become pointers, and constants take the place of their names.
    pub fn operand(&mut self, value: Expr) -> Checked<Expr> {
        let span = value.span;
        match self.types.kind(value.ty) {
            Kind::Array(..) => {
                let place = self.place_of(value);
                let element = self.types.element(place.stored);
                Ok(self.address(place, element, span))
            }
            Kind::Overloads => self.function_pointer(value, None),
            Kind::String => self.fail(span, "a string is allowed only in `print`"),
            _ => self.loaded(value),
        }
    }

    pub fn loaded(&mut self, value: Expr) -> Checked<Expr> {
        let (ty, span) = (value.ty.mutable(), value.span);
        let ExprKind::Load(place) = &value.kind else { return Ok(Expr { ty, ..value }) };
        let constant = match &place.kind {
            PlaceKind::Local(id) => self.state.locals[id.0].constant.clone(),
            PlaceKind::Global(id) if place.stored.is_const => match &self.globals[id.0].value {
                Some(Static::Constant(constant)) => Some(constant.clone()),
                _ => None,
            },
            _ => None,
        };
        self.check_readable(place, span)?;
        Ok(Expr { kind: constant.map_or(value.kind, ExprKind::Constant), ty, span })
    }

    fn check_readable(&mut self, place: &Place, span: Span) -> Checked<()> {
        self.complete(place.stored, span)?;
        let Some(structure) = self.types.structure_within(place.stored) else { return Ok(()) };
        // As in ispc, `*pointer` is allowed, and takes such a member from one lane.
        let is_plain =
            matches!(&place.kind, PlaceKind::Dereference(pointer) if !matches!(pointer.kind, ExprKind::Offset(_)));
        if let (true, Some(member)) = (place.is_varying && !is_plain, &structure.uniform_member) {
            let name = &structure.name;
            return self.fail(span, format!("cannot gather `struct {name}`, because its member `{member}` is uniform"));
        }
        self.require_complete(place.stored, span, "a value")
    }

    /// An expression that is evaluated only for its effects.
    pub fn discarded(&mut self, value: Expr) -> Checked<Expr> {
        match value.kind {
            ExprKind::Load(_) => self.address_of_place(value),
            _ => self.operand(value),
        }
    }

    fn place_of(&self, value: Expr) -> Place {
        match value.kind {
            ExprKind::Load(place) => *place,
            _ => {
                let stored = value.ty;
                Place::whole(PlaceKind::Temporary(Box::new(value)), stored)
            }
        }
    }

    fn address(&mut self, place: Place, target: Type, span: Span) -> Expr {
        if let PlaceKind::Local(id) = place.root().kind {
            self.state.locals[id.0].is_address_taken = true;
        }
        let rate = Rate::varying_if(place.is_varying);
        let ty = match place.slice {
            Slice::No => self.types.pointer(target, rate),
            slice => self.types.intern(Kind::Pointer(target, slice), rate),
        };
        Expr::new(ExprKind::AddressOf(Box::new(place)), ty, span)
    }

    pub fn address_of_place(&mut self, value: Expr) -> Checked<Expr> {
        let span = value.span;
        let place = self.place_of(value);
        let target = place.stored;
        Ok(self.address(place, target, span))
    }

    pub fn address_of(&mut self, value: Expr, span: Span) -> Checked<Expr> {
        match &value.kind {
            ExprKind::Overloads(..) => Ok(value),
            ExprKind::Load(place) if has_address(place) => self.address_of_place(Expr { span, ..value }),
            _ => self.fail(span, "cannot take the address of something that is not an lvalue or a function"),
        }
    }

    /// The place that an assignment or an increment changes.
    pub fn assignable(&mut self, target: Expr) -> Checked<Place> {
        let (ty, span) = (target.ty, target.span);
        let place = self.place_of(target);
        if matches!(place.root().kind, PlaceKind::Temporary(_)) {
            return self.fail(span, format!("cannot assign to this `{}`: it is not an lvalue", self.show(ty)));
        }
        if matches!(self.types.kind(ty), Kind::Array(..)) {
            return self.fail(span, format!("cannot assign to the array type `{}`", self.show(ty)));
        }
        if ty.is_const {
            return self.fail(span, format!("cannot assign to `{}`", self.show(ty)));
        }
        self.complete(ty, span)?;
        if let Some(member) = self.types.structure_within(ty).and_then(|structure| structure.const_member.as_ref()) {
            return self.fail(span, format!("cannot assign to `{}`: its member `{member}` is `const`", self.show(ty)));
        }
        self.require_complete(place.stored, span, "a value")?;
        if let PlaceKind::Local(id) = place.root().kind {
            self.state.locals[id.0].is_assigned = true;
        }
        Ok(place)
    }

    pub fn dereference(&mut self, pointer: Expr, span: Span) -> Checked<Expr> {
        let pointer = self.operand(pointer)?;
        let Kind::Pointer(stored, slice) = self.types.kind(pointer.ty) else {
            return self.fail(span, format!("cannot dereference `{}`, which is not a pointer", self.show(pointer.ty)));
        };
        match self.types.kind(stored) {
            Kind::Void => self.fail(span, "cannot dereference a pointer to `void`"),
            Kind::Function(_) => Ok(pointer),
            _ => {
                let is_varying = pointer.ty.is_varying();
                Ok(self
                    .place(Place { kind: PlaceKind::Dereference(Box::new(pointer)), stored, is_varying, slice }, span))
            }
        }
    }

    /// An `int32` or an `int64` of the value's rate: one that holds every value of an integer index.
    pub fn index(&mut self, value: Expr) -> Checked<Expr> {
        let value = self.operand(value)?;
        let is_varying = value.ty.is_varying();
        let is_wide = value.ty.as_scalar().is_some_and(|scalar| scalar == Scalar::Uint32 || scalar.bits() == 64);
        let bits = if is_wide { self.options.target.pointer_bits() } else { 32 };
        self.convert(value, Type::scalar(Scalar::integer(bits, true), Rate::varying_if(is_varying)), "an index")
    }

    /// Checks that a pointer's target has a size.
    pub fn check_arithmetic(&mut self, pointer: Type, span: Span) -> Checked<()> {
        let target = self.types.target(pointer).unwrap_or(pointer);
        self.require_complete(target, span, "the target of pointer arithmetic")
    }

    pub fn offset(&mut self, pointer: Expr, index: Expr, span: Span) -> Checked<Expr> {
        self.check_arithmetic(pointer.ty, span)?;
        let ty = pointer.ty.varying_if(index.ty.is_varying());
        Ok(Expr::new(ExprKind::Offset(Box::new([pointer, index])), ty, span))
    }

    pub fn element(&mut self, base: Expr, index: Expr, span: Span) -> Checked<Expr> {
        let index = self.index(index)?;
        let is_slice = matches!(&base.kind, ExprKind::Load(place) if place.slice != Slice::No);
        match self.types.kind(base.ty) {
            Kind::Array(..) | Kind::Vector(..) if !base.ty.is_soa() || is_slice => {
                let whole = self.place_of(base);
                let (stored, slice) = (self.types.element(whole.stored), whole.slice);
                let is_varying = whole.is_varying || index.ty.is_varying();
                Ok(self.place(
                    Place { kind: PlaceKind::Element(Box::new(whole), Box::new(index)), stored, is_varying, slice },
                    span,
                ))
            }
            Kind::Array(..) | Kind::Pointer(..) => {
                let pointer = self.operand(base)?;
                if self.types.target(pointer.ty).is_some_and(Type::is_void) {
                    return self.fail(span, "cannot dereference a pointer to `void`");
                }
                let address = self.offset(pointer, index, span)?;
                self.dereference(address, span)
            }
            _ => self
                .fail(base.span, format!("cannot index `{}`: it is no array, vector or pointer", self.show(base.ty))),
        }
    }

    pub fn member(&mut self, mut base: Expr, name: Name, is_arrow: bool, span: Span) -> Checked<Expr> {
        let is_pointer = matches!(self.types.kind(base.ty), Kind::Pointer(..) | Kind::Array(..));
        self.note(name.span, Fact::Owner(self.types.target(base.ty).unwrap_or(base.ty)));
        if is_arrow != is_pointer {
            let (used, other, negation) = if is_arrow { ("->", ".", "not ") } else { (".", "->", "") };
            let message = format!("`{used}` cannot apply to `{}`, which is {negation}a pointer", self.show(base.ty));
            return self.reject(Diagnostic::error(span, message).with_help(format!("did you mean `{other}`?")));
        }
        if is_arrow {
            base = self.dereference(base, span)?;
        }
        let id = match self.types.kind(base.ty) {
            Kind::Struct(id) => id,
            Kind::Vector(_, length) => return self.swizzle(base, length, name, span),
            _ => return self.fail(span, format!("`{}` has no members", self.show(base.ty))),
        };
        self.complete(base.ty, span)?;
        let Some(&position) = self.types.structure(id).positions.get(&name.symbol) else {
            self.excuse(name.symbol)?;
            let (structure, text) = (self.types.structure(id), self.text(name.symbol));
            let reason = if structure.is_defined { "" } else { ": it is declared but not defined" };
            let mut error =
                Diagnostic::error(name.span, format!("`struct {}` has no member `{text}`{reason}", structure.name));
            error.help = suggest(text, structure.members.iter().map(|member| member.name.as_str()));
            return self.reject(error);
        };
        let whole = self.place_of(base);
        let (stored, is_varying) = (self.types.member(whole.stored, position), whole.is_varying);
        let slice = if whole.slice == Slice::No { Slice::No } else { Slice::Frozen };
        let member =
            self.place(Place { kind: PlaceKind::Member(Box::new(whole), position), stored, is_varying, slice }, span);
        if self.types.structure(id).members[position].name.is_empty() {
            self.member(member, name, false, span)
        } else {
            let declared_at = self.types.structure(id).members[position].span;
            self.note(name.span, Fact::Member { ty: member.ty, declared_at });
            Ok(member)
        }
    }
}
