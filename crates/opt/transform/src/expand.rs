//! Turns the sums and counts of the recurrence analysis back into instructions. None of them can make poison.

use lanewright_analysis::{Count, Extension, Factor, Product, Sum};
use lanewright_ir::{BinOp, Builder, CastOp, Flags, Type, Value};

/// Emits sums at a builder's position. All values in them must be available there.
#[derive(Clone, Copy, Default)]
pub struct Expander {
    /// Stands for the round, which is unsigned and of any width. A sum may have that of only one loop.
    pub round: Option<Value>,
}

impl Expander {
    pub fn at_round(round: Value) -> Expander {
        Expander { round: Some(round) }
    }

    /// A scalar, or a vector of `lanes` if the factor differs from lane to lane.
    fn factor(self, b: &mut Builder, factor: Factor, ty: Type) -> Value {
        let (cx, element) = (b.cx, b.cx.scalar_type(ty));
        match factor {
            Factor::Value(value, extension) => {
                let own = cx.with_scalar(b.type_of(value), element);
                match cx.address_space(b.type_of(value)) {
                    Some(_) => b.cast(CastOp::PtrToInt, value, own),
                    None => b.resize(value, own, extension == Extension::Signed),
                }
            }
            Factor::Round(_) => b.resize(self.round.expect("the sum has a round"), element, false),
            Factor::Lane => cx.int_vector(element, 0..cx.lanes(ty).expect("the sum has lanes").into()).into(),
        }
    }

    fn combine(b: &mut Builder, op: BinOp, left: Value, right: Value) -> Value {
        let lanes = b.cx.lanes(b.type_of(left)).or(b.cx.lanes(b.type_of(right)));
        let [left, right] = [left, right].map(|value| match lanes {
            Some(lanes) if !b.cx.is_vector(b.type_of(value)) => b.splat(value, lanes),
            _ => value,
        });
        b.binary(op, left, right)
    }

    fn product(self, b: &mut Builder, term: &Product, coefficient: i128, ty: Type) -> Value {
        let factors = term.factors().iter().map(|&factor| self.factor(b, factor, ty)).collect::<Vec<_>>();
        let product = factors.into_iter().reduce(|product, factor| Self::combine(b, BinOp::Mul, product, factor));
        let product = product.expect("a term has a factor");
        if coefficient == 1 { product } else { b.binary_int(BinOp::Mul, product, coefficient) }
    }

    /// As a `ty`, which is a vector if the sum has lanes. What changes least is added first.
    pub fn sum(self, b: &mut Builder, sum: &Sum, ty: Type) -> Value {
        let is_vector = |factor: &Factor| match *factor {
            Factor::Value(value, _) => b.cx.is_vector(b.type_of(value)),
            other => other == Factor::Lane,
        };
        let mut terms = sum.terms().to_vec();
        terms.sort_by_key(|term| (term.factors().iter().any(is_vector), has_round(term), term.coefficient < 0));
        let mut total = None;
        for term in &terms {
            let subtracts = term.coefficient < 0 && total.is_some();
            let product = self.product(b, term, if subtracts { -term.coefficient } else { term.coefficient }, ty);
            let op = if subtracts { BinOp::Sub } else { BinOp::Add };
            total = Some(total.map_or(product, |total| Self::combine(b, op, total, product)));
        }
        let Some(total) = total else { return b.int(ty, sum.constant) };
        let total = if sum.constant == 0 { total } else { b.binary_int(BinOp::Add, total, sum.constant) };
        match b.cx.lanes(ty) {
            Some(lanes) if b.type_of(total) != ty => b.splat(total, lanes),
            _ => total,
        }
    }

    /// A sum without lanes, at its own width.
    pub fn scalar(self, b: &mut Builder, sum: &Sum) -> Value {
        self.sum(b, sum, b.cx.int_type(sum.bits))
    }

    /// `base` plus an offset without lanes. One that is narrower than an address is sign-extended.
    pub fn pointer(self, b: &mut Builder, base: Value, offset: &Sum) -> Value {
        let ty = b.cx.index_type(b.type_of(base));
        if b.cx.int_bits(ty) != Some(offset.bits) {
            let bytes = self.scalar(b, offset);
            return b.gep(Flags::NONE, Type::I8, base, &[bytes]);
        }
        let mut terms = offset.terms().to_vec();
        terms.sort_by_key(has_round);
        // One step a term, so that alias analysis sees the scales, and accesses share what they can.
        let pointer = terms.iter().fold(base, |pointer, term| {
            let scale = u32::try_from(term.coefficient.unsigned_abs()).unwrap_or(1);
            let index = self.product(b, term, term.coefficient / i128::from(scale), ty);
            b.gep(Flags::NONE, b.cx.array_type(Type::I8, scale.into()), pointer, &[index])
        });
        b.offset(Flags::NONE, pointer, offset.constant as i64)
    }

    pub fn count(self, b: &mut Builder, count: &Count) -> Value {
        let mut value = self.scalar(b, &count.distance);
        match count.stride.as_number() {
            Some(1) => {}
            Some(stride) if stride.count_ones() == 1 => value = b.binary_int(BinOp::LShr, value, stride.ilog2()),
            Some(stride) => value = b.binary_int(BinOp::UDiv, value, stride),
            None => {
                // The loop may leave before it takes a step, and then the stride may be poison.
                let stride = self.scalar(b, &count.stride);
                let stride = b.freeze(stride);
                let one = b.int(b.type_of(stride), 1);
                let divisor = b.intrinsic(lanewright_ir::Intrinsic::UMax, b.type_of(stride), &[stride, one]);
                value = b.binary(BinOp::UDiv, value, divisor);
            }
        }
        if count.extra != 0 {
            value = b.binary_int(BinOp::Add, value, count.extra);
        }
        let Some((pred, first, bound)) = &count.guard else { return value };
        let [first, bound] = [first, bound].map(|sum| self.scalar(b, sum));
        let starts = b.icmp(*pred, first, bound);
        b.select(starts, value, b.int(b.type_of(value), 0))
    }
}

fn has_round(term: &Product) -> bool {
    term.factors().iter().any(|factor| matches!(factor, Factor::Round(_)))
}
