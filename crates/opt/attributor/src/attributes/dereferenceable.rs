//! `dereferenceable`: the bytes that can be read at a pointer. Passes take that to hold all through a function, so
//! it is deduced only where nothing is freed meanwhile.

use super::demands::Demand;
use super::measure::{Measure, Measured};
use super::nofree::NoFree;
use super::nosync::NoSync;
use super::property::Holds;
use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Value};

pub(super) struct Dereferenceable;

impl Measure for Dereferenceable {
    const NAME: &str = "Dereferenceable";
    const KIND: AttrKind = AttrKind::Dereferenceable;
    const BEST: u64 = u32::MAX as u64;

    fn of_value(s: &mut Solver, f: View, value: Value) -> u64 {
        match f.strip_offsets(value) {
            (base, _) if base == value => f.object_size(value).unwrap_or(0).min(Self::BEST),
            (base, offset @ 0..) => s.of::<Measured<Self>>(f, base).saturating_sub(offset as u64),
            _ => 0,
        }
    }

    fn demanded(demand: Demand) -> u64 {
        demand.bytes.min(Self::BEST - 1)
    }

    fn adjust(s: &mut Solver, f: View, at: Position, found: u64) -> u64 {
        let may_outlive = match at {
            Position::Argument(_) => s.program.is_callback(f.id),
            // A pointer into the frame is dead once it is returned.
            Position::Return => {
                f.blocks().map(|block| f.terminator(block)).filter(|&end| f.op(end) == lanewright_ir::Op::Ret).any(
                    |end| {
                        f.underlying_objects(f.operand(end, 0))
                            .is_none_or(|objects| objects.into_iter().any(|object| f.is_alloca(object)))
                    },
                )
            }
            // A pointer that was good earlier in the caller may have been freed since, unless it is not of the heap.
            Position::CallArgument(call, index) => {
                let object = f.underlying_object(f.operand(call, index as usize));
                if f.is_alloca(object) || object.is_constant() {
                    return found;
                }
                false
            }
            _ => return found,
        };
        // Another thread may free it once the function has synchronized with that.
        let is_kept = |s: &mut Solver| {
            s.get::<Holds<NoFree>>(f, Position::Function) && s.get::<Holds<NoSync>>(f, Position::Function)
        };
        if found > 0 && !may_outlive && is_kept(s) { found } else { 0 }
    }
}
