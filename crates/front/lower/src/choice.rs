//! `&&`, `||` and `?:`. They branch only around operands that can trap or have effects.

use crate::emitter::Emitter;
use crate::shape::Val;
use lanewright_ir::Value;
use lanewright_sema::BinaryOp;
use lanewright_sema::tree::{Expr, ExprKind, Place, PlaceKind};
use lanewright_sema::types::{Kind, Type, Types};

/// An operand with more nodes than this is worth a branch in any case.
const BUDGET: u32 = 40;

/// What it takes to evaluate an expression where the program would not.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hazard {
    None,
    /// It is safe in the lanes that are off.
    NeedsMask,
    NeedsBranch,
}

pub(crate) fn divides(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
}

struct Survey<'t> {
    types: &'t Types,
    budget: u32,
}

impl Survey<'_> {
    fn all(&mut self, sources: &[Expr]) -> Hazard {
        let mut hazard = Hazard::None;
        for source in sources {
            hazard = hazard.max(self.expression(source));
            if hazard == Hazard::NeedsBranch {
                break;
            }
        }
        hazard
    }

    fn expression(&mut self, source: &Expr) -> Hazard {
        let Some(budget) = self.budget.checked_sub(1) else { return Hazard::NeedsBranch };
        self.budget = budget;
        match &source.kind {
            ExprKind::Constant(_) | ExprKind::Function(_) => Hazard::None,
            ExprKind::Mask => Hazard::NeedsMask,
            ExprKind::Load(place) if place.is_varying => self.address(place).max(Hazard::NeedsMask),
            ExprKind::Load(place) if self.is_in_bounds(place) => self.address(place),
            ExprKind::AddressOf(place) => self.address(place),
            ExprKind::Convert(inner) | ExprKind::Unary(_, inner) | ExprKind::Swizzle(inner, _) => {
                self.expression(inner)
            }
            ExprKind::Binary(op, operands) if divides(*op) && !self.is_safe_divisor(&operands[1]) => self
                .all(&operands[..])
                .max(if source.ty.is_varying() { Hazard::NeedsMask } else { Hazard::NeedsBranch }),
            ExprKind::Binary(_, operands) | ExprKind::Offset(operands) | ExprKind::Distance(operands) => {
                self.all(&operands[..])
            }
            ExprKind::Conditional(operands) => self.all(&operands[..]),
            ExprKind::Aggregate(operands) | ExprKind::Sequence(operands) => self.all(operands),
            _ => Hazard::NeedsBranch,
        }
    }

    fn is_safe_divisor(&self, divisor: &Expr) -> bool {
        self.types.representation(divisor.ty).is_some_and(|scalar| scalar.is_float())
            || divisor.as_splat().is_some_and(|bits| bits as i64 > 0)
    }

    fn address(&mut self, place: &Place) -> Hazard {
        match &place.kind {
            PlaceKind::Local(_) | PlaceKind::Global(_) => Hazard::None,
            PlaceKind::Dereference(inner) | PlaceKind::Temporary(inner) => self.expression(inner),
            PlaceKind::Member(whole, _) => self.address(whole),
            PlaceKind::Element(whole, index) => self.address(whole).max(self.expression(index)),
        }
    }

    fn is_in_bounds(&self, place: &Place) -> bool {
        match &place.kind {
            PlaceKind::Local(_) | PlaceKind::Global(_) | PlaceKind::Temporary(_) => true,
            PlaceKind::Dereference(pointer) => matches!(self.types.kind(pointer.ty), Kind::Reference(_)),
            PlaceKind::Member(whole, _) => self.is_in_bounds(whole),
            PlaceKind::Element(whole, index) => {
                let bounds = index.as_splat().zip(self.types.member_count(whole.stored));
                bounds.is_some_and(|(index, count)| index < count as u64) && self.is_in_bounds(whole)
            }
        }
    }
}

impl Emitter<'_, '_> {
    pub fn hazard(&self, source: &Expr) -> Hazard {
        Survey { types: self.unit.types, budget: BUDGET }.expression(source)
    }

    /// Evaluates `source` where `test` is as `wanted`. Elsewhere its value is poison.
    fn value_where(&mut self, test: Value, wanted: bool, source: &Expr) -> Val {
        match self.hazard(source) {
            Hazard::None => self.value(source),
            Hazard::NeedsMask if self.is_vector(test) => {
                let lanes = self.lanes_where(test, wanted);
                self.under_mask(lanes, |emitter| emitter.value(source))
            }
            _ => self.branching(test, wanted, |emitter| emitter.value(source)),
        }
    }

    fn branching(&mut self, test: Value, wanted: bool, evaluate: impl FnOnce(&mut Self) -> Val) -> Val {
        let lanes = self.is_vector(test).then(|| self.lanes_where(test, wanted));
        let (test, wanted) = lanes.map_or((test, wanted), |lanes| (self.b.any(lanes), true));
        let (before, inside, after) = (self.b.block(), self.b.body.add_block(), self.b.body.create_block());
        if wanted {
            self.b.cond_br(test, inside, after)
        } else {
            self.b.cond_br(test, after, inside)
        };
        self.b.move_to_end(inside);
        let value = match lanes {
            Some(lanes) => self.under_mask(lanes, evaluate),
            None => evaluate(self),
        };
        let last = self.b.block();
        self.b.br(after);
        self.start_block(after);
        value.map(&mut |leaf| {
            let ty = self.b.type_of(leaf);
            self.b.phi(after, ty, &[(before, self.b.cx.poison(ty).into()), (last, leaf)]).into()
        })
    }

    pub fn logical(&mut self, op: BinaryOp, [left, right]: &[Expr; 2]) -> Val {
        let (test, is_and) = (self.value(left).one(), op == BinaryOp::And);
        if !left.ty.is_varying() && self.hazard(right) != Hazard::None {
            let decided = self.b.int(self.unit.register_type(right.ty), i32::from(!is_and));
            let evaluate = |emitter: &mut Self| emitter.value(right);
            let skip = |_: &mut Self| Val::One(decided);
            return if is_and { self.diamond(test, evaluate, skip) } else { self.diamond(test, skip, evaluate) };
        }
        let second = self.value_where(test, is_and, right).one();
        let test = self.spread_if(test, right.ty.is_varying());
        Val::One(if is_and { self.b.logical_and(test, second) } else { self.b.logical_or(test, second) })
    }

    fn diamond(
        &mut self,
        test: Value,
        if_true: impl FnOnce(&mut Self) -> Val,
        if_false: impl FnOnce(&mut Self) -> Val,
    ) -> Val {
        let [first, second, after] = [(); 3].map(|()| self.b.body.create_block());
        self.b.cond_br(test, first, second);
        self.start_block(first);
        let (a, first_end) = (if_true(self), self.b.block());
        self.b.br(after);
        self.start_block(second);
        let (b, second_end) = (if_false(self), self.b.block());
        self.b.br(after);
        self.start_block(after);
        a.zip(&b, |a, b| self.b.phi(after, self.b.type_of(a), &[(first_end, a), (second_end, b)]).into())
    }

    pub fn conditional(&mut self, [condition, a, b]: &[Expr; 3], ty: Type) -> Val {
        let test = self.value(condition);
        if self.unit.types.vector_length(condition.ty).is_some() {
            let (a, b) = (self.value(a), self.value(b));
            let mut tests = test.leaves().into_iter();
            return a.zip(&b, |a, b| self.b.select(tests.next().expect("the lengths are equal"), a, b));
        }
        let test = test.one();
        if self.unit.is_large(ty) {
            let result = self.temporary(ty);
            for (wanted, source) in [(true, a), (false, b)] {
                self.branching(test, wanted, |emitter| {
                    let value = emitter.value(source);
                    emitter.store(result, value);
                    Val::VOID
                });
            }
            return Val::At(result);
        }
        if !condition.ty.is_varying() && self.hazard(a).max(self.hazard(b)) != Hazard::None {
            return self.diamond(test, |emitter| emitter.value(a), |emitter| emitter.value(b));
        }
        let (a, b) = (self.value_where(test, true, a), self.value_where(test, false, b));
        a.zip(&b, |a, b| self.b.select(test, a, b))
    }
}
