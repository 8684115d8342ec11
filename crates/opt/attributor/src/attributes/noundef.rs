//! `noundef`: no bit of a value is undefined, and it is not poison.

use super::demands::Demand;
use super::measure::{Measure, Measured};
use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Flags, Op, Value};

/// The attributes that make a value poison when they are broken.
const POISONING: [AttrKind; 4] = [AttrKind::NonNull, AttrKind::Align, AttrKind::Range, AttrKind::NoFpClass];

pub(super) struct NoUndef;

fn is_defined(s: &mut Solver, f: View, value: Value) -> bool {
    s.of::<Measured<NoUndef>>(f, value) != 0
}

impl Measure for NoUndef {
    const NAME: &str = "NoUndef";
    const KIND: AttrKind = AttrKind::NoUndef;
    const BEST: u64 = 1;

    fn of_value(s: &mut Solver, f: View, value: Value) -> u64 {
        let follows = |inst| {
            f.is_pure(inst)
                && !f.can_make_poison(inst)
                && f.operands(inst).iter().all(|&operand| is_defined(s, f, operand))
        };
        (f.is_well_defined(value) || value.as_inst().is_some_and(follows)).into()
    }

    fn demanded(demand: Demand) -> u64 {
        demand.noundef
    }

    fn adjust(s: &mut Solver, f: View, at: Position, found: u64) -> u64 {
        if at.has(f, AttrKind::Dereferenceable) || at.has(f, AttrKind::DereferenceableOrNull) {
            return 1;
        }
        let is_spoilt = match at {
            Position::Floating(value) => value.as_inst().is_some_and(|inst| match f.op(inst) {
                Op::Phi => f.flags(inst).has_any(Flags::POISONING),
                Op::Select => f.flags(inst).has_any(Flags::POISONING) || !is_defined(s, f, f.operand(inst, 0)),
                _ => false,
            }),
            Position::CallReturn(call)
                if f.metadata(call, lanewright_ir::Name::RANGE).is_some()
                    || f.flags(call).has_any(Flags::POISONING) =>
            {
                true
            }
            _ => POISONING.iter().any(|&kind| at.has(f, kind)),
        };
        found.min((!is_spoilt).into())
    }
}
