//! `align`: a power of two that divides an address, unless it is poison.

use super::demands::Demand;
use super::measure::{Measure, Measured};
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{Align, AttrKind, Value};

pub(crate) struct Alignment;

impl Measure for Alignment {
    const NAME: &str = "Align";
    const KIND: AttrKind = AttrKind::Align;
    const BEST: u64 = 1 << 32;
    const TRIVIAL: u64 = 1;

    fn of_value(s: &mut Solver, f: View, value: Value) -> u64 {
        let address = f.address(value);
        if address.base == value {
            return if f.cx.is_zero(value) || f.cx.is_poison(value) {
                Self::BEST
            } else {
                f.known_align(value).bytes()
            };
        }
        let steps = address.terms.iter().map(|term| term.scale).chain([address.offset]);
        steps
            .fold(Align::of(s.of::<Measured<Self>>(f, address.base)), |align, step| align.at_offset(step as u64))
            .bytes()
    }

    fn demanded(demand: Demand) -> u64 {
        demand.align
    }
}
