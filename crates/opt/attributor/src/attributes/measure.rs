//! Attributes of values that are a number, of which more is better. A merge has the least of its sources.

use super::demands::{Demand, Demands};
use super::returned::{Passed, passed_through};
use super::sources::for_each_source;
use super::values::{PotentialValues, Values, may_replace};
use crate::position::Position;
use crate::program::PASSED_IN_MEMORY;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Op, Value};
use std::marker::PhantomData;

pub(crate) trait Measure: 'static {
    const NAME: &'static str;
    const KIND: AttrKind;
    /// 1 for an attribute that has no number.
    const BEST: u64;
    /// What any value has.
    const TRIVIAL: u64 = 0;

    /// Of a constant, or an instruction that merges nothing.
    fn of_value(s: &mut Solver, f: View, value: Value) -> u64;
    fn demanded(demand: Demand) -> u64;

    /// What other attributes at the position imply, or a `select` or a call takes away.
    fn adjust(_s: &mut Solver, _f: View, _at: Position, found: u64) -> u64 {
        found
    }
}

pub(crate) struct Measured<M>(PhantomData<M>);

pub(super) fn stated<M: Measure>(f: View, at: Position) -> u64 {
    let of_set = |attrs: Attrs| f.cx.int_attr(attrs, M::KIND).unwrap_or(f.cx.has_attr(attrs, M::KIND).into());
    at.stated(f).into_iter().map(of_set).fold(M::TRIVIAL, u64::max)
}

impl<M: Measure> Attribute for Measured<M> {
    const NAME: &'static str = M::NAME;
    type State = u64;

    fn best() -> u64 {
        M::BEST
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> u64 {
        // On a call, the attributes of what is passed in memory are about the copy.
        let is_copied =
            matches!(at, Position::CallArgument(..)) && PASSED_IN_MEMORY.iter().any(|&kind| at.has(f, kind));
        let mut known = if is_copied { M::TRIVIAL } else { stated::<M>(f, at) };
        if let Position::Argument(index) = at {
            known = known.max(
                s.get::<Demands>(f, Position::Function).get(index as usize).map_or(0, |&demand| M::demanded(demand)),
            );
        }
        if known >= M::BEST {
            return M::BEST;
        }
        let mut found = M::BEST;
        let is_merge = for_each_source(s, f, at, |s, f, source| {
            found = found.min(s.get::<Self>(f, source));
            found > known
        });
        if !is_merge {
            let is_plain = |&value: &Value| !matches!(f.definition(value), Some((Op::Invoke(_) | Op::CallBr(_), _)));
            found = at
                .value(f)
                .filter(|value| value.as_argument().is_none())
                .filter(is_plain)
                .map_or(0, |value| M::of_value(s, f, value));
        }
        if let Passed::Operand(operand) = passed_through(s, f, at) {
            found = found.max(s.get::<Self>(f, operand));
        }
        if found < M::BEST && matches!(at, Position::Floating(_) | Position::CallReturn(_)) && may_replace(s, f, at) {
            // The constant is going to take the value's place.
            match s.get::<PotentialValues>(f, at) {
                values if values == Values::none() => return M::BEST,
                values => {
                    found = found.max(values.single(f.cx).map_or(0, |constant| M::of_value(s, f, constant.into())))
                }
            }
        }
        M::adjust(s, f, at, found.max(known)).max(stated::<M>(f, at).min(known))
    }

    fn meet(old: &u64, new: u64) -> u64 {
        new.min(*old)
    }

    fn is_worst(found: &u64) -> bool {
        *found <= M::TRIVIAL
    }

    fn widen(_: u64) -> u64 {
        M::TRIVIAL
    }

    fn describe(_: View, found: &u64) -> String {
        match (M::BEST, *found) {
            (1, 0) => format!("not-{}", M::KIND.keyword()),
            (1, _) => M::KIND.keyword().to_owned(),
            _ => format!("{}<{found}>", M::KIND.keyword()),
        }
    }
}

pub(super) fn manifest<'a, M: Measure>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    let found = s.get::<Measured<M>>(f, at);
    let ty = at.value(f).map_or(f.cx.signature(f.globals[f.id].ty).0, |value| f.type_of(value));
    match M::BEST {
        _ if found <= stated::<M>(f, at)
            || !f.cx.is_sized(ty)
            || PASSED_IN_MEMORY.iter().any(|&kind| at.has(f, kind)) =>
        {
            attrs
        }
        1 => f.cx.with_attr(attrs, M::KIND),
        _ => f.cx.with_attr(attrs, lanewright_ir::Attribute::int(M::KIND, found)),
    }
}
