//! `nonnull`: a pointer is not null, unless it is poison.

use super::demands::Demand;
use super::liveness::null_is_invalid;
use super::measure::{Measure, Measured};
use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Flags, Op, Value};

pub(super) struct NonNull;

impl Measure for NonNull {
    const NAME: &str = "NonNull";
    const KIND: AttrKind = AttrKind::NonNull;
    const BEST: u64 = 1;

    fn of_value(s: &mut Solver, f: View, value: Value) -> u64 {
        match (value.as_inst().map(|inst| f.flags(inst)), f.definition(value)) {
            _ if f.cx.is_poison(value) || f.is_nonzero(value) => 1,
            (Some(flags), Some((Op::Gep(element), [base, indices @ ..]))) => {
                let stays_inside = flags.has(Flags::INBOUNDS) && null_is_invalid(f, f.type_of(value));
                match f.cx.gep_offset(element, indices.iter().copied()) {
                    Some(offset) if stays_inside && offset != 0 => 1,
                    offset if stays_inside || flags.has(Flags::NUW) || offset == Some(0) => {
                        s.of::<Measured<Self>>(f, *base)
                    }
                    _ => 0,
                }
            }
            _ => 0,
        }
    }

    fn demanded(demand: Demand) -> u64 {
        demand.nonnull
    }

    fn adjust(_: &mut Solver, f: View, at: Position, found: u64) -> u64 {
        let ty = at.value(f).map_or(f.cx.signature(f.globals[f.id].ty).0, |value| f.type_of(value));
        found.max((at.has(f, AttrKind::Dereferenceable) && null_is_invalid(f, ty)).into())
    }
}
