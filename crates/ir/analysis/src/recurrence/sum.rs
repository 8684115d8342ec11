//! A polynomial over values, rounds and the lane, such as `4·start + 12·stride·round + 4·lane + 8`.

use crate::{Extension, LoopId};
use lanewright_ir::{Value, int};
use smallvec::SmallVec;

/// Enough for `stride·round·lane`.
const MAX_FACTORS: usize = 3;
/// An exact sum with a larger number in it is given up, so that adding some of them cannot overflow.
const MAX_MAGNITUDE: u128 = 1 << 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    /// Extended or truncated to the sum's width. A pointer stands for its address.
    Value(Value, Extension),
    /// How often the loop has gone round since it was entered.
    Round(u32),
    /// The lane's number.
    Lane,
}

impl Factor {
    pub fn round(id: LoopId) -> Factor {
        Factor::Round(id as u32)
    }

    /// The same on every run.
    fn rank(self) -> (u8, u32, bool) {
        match self {
            Factor::Value(value, extension) => (0, value.rank(), extension == Extension::Signed),
            Factor::Round(id) => (1, id, false),
            Factor::Lane => (2, 0, false),
        }
    }
}

/// A constant times at least one factor.
#[derive(Clone, Copy, Debug)]
pub struct Product {
    pub coefficient: i128,
    factors: [Factor; MAX_FACTORS],
    count: u8,
}

impl Product {
    pub fn factors(&self) -> &[Factor] {
        &self.factors[..self.count.into()]
    }

    /// The value that is its only factor.
    pub fn lone_value(&self) -> Option<(Value, Extension)> {
        if let [Factor::Value(value, extension)] = *self.factors() { Some((value, extension)) } else { None }
    }

    fn new(coefficient: i128, factors: impl Iterator<Item = Factor>) -> Option<Product> {
        let mut product = Product { coefficient, factors: [Factor::Lane; MAX_FACTORS], count: 0 };
        for factor in factors {
            *product.factors.get_mut(usize::from(product.count))? = factor;
            product.count += 1;
        }
        product.factors[..product.count.into()].sort_by_key(|factor| factor.rank());
        Some(product)
    }
}

#[derive(Clone, Debug)]
pub struct Sum {
    /// It wraps at this width, which is at most 64 or else [`Sum::EXACT`]. Its numbers are kept signed.
    pub bits: u32,
    pub constant: i128,
    terms: SmallVec<[Product; 2]>,
}

impl Sum {
    /// The width of a sum that never wraps.
    pub const EXACT: u32 = 128;

    pub fn number(constant: i128, bits: u32) -> Sum {
        Sum { bits, constant: int::signed(constant as u128, bits), terms: SmallVec::new() }
    }

    pub fn factor(factor: Factor, bits: u32) -> Sum {
        let mut sum = Sum::number(0, bits);
        sum.add_product(Product { coefficient: 1, factors: [factor; MAX_FACTORS], count: 1 });
        sum
    }

    pub fn terms(&self) -> &[Product] {
        &self.terms
    }

    pub fn factors(&self) -> impl Iterator<Item = Factor> + '_ {
        self.terms.iter().flat_map(|term| term.factors().iter().copied())
    }

    pub fn has(&self, factor: Factor) -> bool {
        self.factors().any(|own| own == factor)
    }

    pub fn as_number(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Of the term with just these factors.
    pub fn coefficient_of(&self, factors: &[Factor]) -> i128 {
        self.terms.iter().find(|term| term.factors() == factors).map_or(0, |term| term.coefficient)
    }

    /// Whether the two differ at most by a constant.
    pub fn has_terms_of(&self, other: &Sum) -> bool {
        (self.bits, self.terms.len()) == (other.bits, other.terms.len())
            && other.terms.iter().all(|term| self.coefficient_of(term.factors()) == term.coefficient)
    }

    fn add_product(&mut self, product: Product) {
        let bits = self.bits;
        let wrapped = |number: i128| int::signed(number as u128, bits);
        if product.count == 0 {
            self.constant = wrapped(self.constant + product.coefficient);
        } else if let Some(index) = self.terms.iter().position(|term| term.factors() == product.factors()) {
            match wrapped(self.terms[index].coefficient + product.coefficient) {
                0 => drop(self.terms.remove(index)),
                coefficient => self.terms[index].coefficient = coefficient,
            }
        } else if wrapped(product.coefficient) != 0 {
            let place = self.terms.partition_point(|term| term.factors[0].rank() <= product.factors[0].rank());
            self.terms.insert(place, Product { coefficient: wrapped(product.coefficient), ..product });
        }
    }

    pub fn plus_number(mut self, number: i128) -> Sum {
        self.constant = int::signed((self.constant + number) as u128, self.bits);
        self
    }

    pub fn plus(mut self, other: &Sum) -> Sum {
        other.terms.iter().for_each(|&term| self.add_product(term));
        self.plus_number(other.constant)
    }

    pub fn minus(mut self, other: &Sum) -> Sum {
        other.terms.iter().for_each(|&term| self.add_product(Product { coefficient: -term.coefficient, ..term }));
        self.plus_number(-other.constant)
    }

    pub fn negated(&self) -> Sum {
        Sum::number(0, self.bits).minus(self)
    }

    fn with_constant_as_term(&self) -> impl Iterator<Item = Product> + '_ {
        let constant = Product { coefficient: self.constant, factors: [Factor::Lane; MAX_FACTORS], count: 0 };
        self.terms.iter().copied().chain((self.constant != 0).then_some(constant))
    }

    /// Nothing if a term would have too many factors, or an exact number would be too large.
    pub fn times(&self, other: &Sum) -> Option<Sum> {
        let mut sum = Sum::number(0, self.bits);
        for left in self.with_constant_as_term() {
            for right in other.with_constant_as_term() {
                let coefficient = left.coefficient.checked_mul(right.coefficient)?;
                if self.bits == Sum::EXACT && coefficient.unsigned_abs() > MAX_MAGNITUDE {
                    return None;
                }
                sum.add_product(Product::new(coefficient, left.factors().iter().chain(right.factors()).copied())?);
            }
        }
        Some(sum)
    }

    pub fn times_number(&self, number: i128) -> Option<Sum> {
        self.times(&Sum::number(number, self.bits))
    }

    /// For a number that divides all of its own.
    pub fn divided_exactly(mut self, divisor: i128) -> Sum {
        self.terms.iter_mut().for_each(|term| term.coefficient /= divisor);
        Sum { constant: self.constant / divisor, ..self }
    }

    /// The constant, and the terms that `keep` picks.
    pub fn filtered(&self, keep: impl Fn(&Product) -> bool) -> Sum {
        Sum { terms: self.terms.iter().copied().filter(keep).collect(), ..*self }
    }

    /// What it is where `factor` is 0.
    pub fn without(&self, factor: Factor) -> Sum {
        self.filtered(|term| !term.factors().contains(&factor))
    }

    /// What it grows by when `factor` grows by 1. No term may have that factor twice.
    pub fn step(&self, factor: Factor) -> Sum {
        let mut step = Sum::number(0, self.bits);
        for term in self.terms.iter().filter(|term| term.factors().contains(&factor)) {
            let others = term.factors().iter().copied().filter(|&other| other != factor);
            step.add_product(Product::new(term.coefficient, others).expect("there are fewer factors"));
        }
        step
    }

    /// What it is where `factor`, which no term has twice, is `value`.
    pub fn substituted(&self, factor: Factor, value: &Sum) -> Option<Sum> {
        Some(self.without(factor).plus(&self.step(factor).times(value)?))
    }

    /// The same numbers at another width, with other factors. It is congruent if those are.
    pub(super) fn rebuilt(&self, bits: u32, mut map: impl FnMut(&Product, Factor) -> Factor) -> Sum {
        let mut sum = Sum::number(self.constant, bits);
        for term in &self.terms {
            let factors = term.factors().iter().map(|&factor| map(term, factor));
            sum.add_product(Product::new(term.coefficient, factors).expect("there are as many factors"));
        }
        sum
    }

    /// The least and the greatest value without wrapping, given those of each factor.
    pub fn bounds(&self, mut of_factor: impl FnMut(Factor) -> (i128, i128)) -> (i128, i128) {
        self.terms.iter().fold((self.constant, self.constant), |(least, most), term| {
            let (low, high) = term.factors().iter().fold((term.coefficient, term.coefficient), |(a, b), &factor| {
                let (c, d) = of_factor(factor);
                let ends = [a.saturating_mul(c), a.saturating_mul(d), b.saturating_mul(c), b.saturating_mul(d)];
                (ends.into_iter().fold(i128::MAX, i128::min), ends.into_iter().fold(i128::MIN, i128::max))
            });
            // What has saturated must stay so.
            let add = |sum: i128, part: i128, limit: i128| {
                if sum == limit || part == limit { limit } else { sum.saturating_add(part) }
            };
            (add(least, low, i128::MIN), add(most, high, i128::MAX))
        })
    }
}
