//! Where arguments and results go. Aggregates and long vectors are split as LLVM splits them, so that objects of both link.

use crate::convention::Convention;
use crate::isa::{CHUNK, GENERAL};
use regalloc2::RegClass;

const WORD: u32 = 8;
/// `regcall` has no rule for `half`, which so follows the system's.
const HALF: u32 = 2;
const FLOAT_STACK_RESULTS: u8 = 2;

/// What one register holds.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub class: RegClass,
    /// Less than a chunk for a scalar.
    pub bytes: u32,
}

pub(super) const POINTER: Unit = Unit { class: GENERAL, bytes: WORD };

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Location {
    Register(u8),
    Stack(u32),
    /// The floats of a result that find no vector register.
    FloatStack,
}

pub(super) struct Arguments {
    pub locations: Vec<Location>,
    pub stack_bytes: u32,
    pub vector_count: u8,
}

impl Convention {
    /// Windows passes a vector as the address of a copy, unless `vectorcall` has a register for it.
    pub(super) fn passes_by_address(self, unit: Unit, position: usize) -> bool {
        let has_register = self == Convention::VectorCall && position < self.rules().vector_arguments.into();
        self.rules().is_positional && unit.bytes >= CHUNK && !has_register
    }

    /// The general register that also holds a float of a variadic call.
    pub(super) fn twin(self, location: Location) -> Option<u8> {
        let Location::Register(position) = location else { return None };
        (self == Convention::Windows).then(|| self.rules().general_arguments[usize::from(position)])
    }

    fn place_by_position(self, units: &[Unit]) -> Arguments {
        let rules = self.rules();
        let place = |(position, &unit): (usize, &Unit)| {
            let register = if unit.class == GENERAL || self.passes_by_address(unit, position) {
                rules.general_arguments.get(position).copied()
            } else {
                (0..rules.vector_arguments).nth(position)
            };
            register.map_or(Location::Stack(WORD * position as u32), Location::Register)
        };
        Arguments {
            locations: units.iter().enumerate().map(place).collect(),
            stack_bytes: WORD * units.len().max(rules.general_arguments.len()) as u32,
            vector_count: 0,
        }
    }

    pub(super) fn place_arguments(self, units: &[Unit]) -> Arguments {
        let rules = self.rules();
        if rules.is_positional {
            return self.place_by_position(units);
        }
        let (mut general, mut vectors, mut stack_bytes) =
            (rules.general_arguments.to_vec(), 0..rules.vector_arguments, 0u32);
        let system = self.system().rules();
        let place = |unit: &Unit| {
            let register = match unit.bytes {
                _ if unit.class == GENERAL => (!general.is_empty()).then(|| general.remove(0)),
                HALF if vectors.start >= system.vector_arguments => None,
                HALF if system.is_positional => vectors.next().inspect(|&position| {
                    general.retain(|&register| register != system.general_arguments[usize::from(position)])
                }),
                _ => vectors.next(),
            };
            register.map(Location::Register).unwrap_or_else(|| {
                let offset = stack_bytes.next_multiple_of(unit.bytes.max(WORD));
                stack_bytes = offset + unit.bytes.max(WORD);
                Location::Stack(offset)
            })
        };
        let locations = units.iter().map(place).collect();
        Arguments { locations, stack_bytes, vector_count: vectors.start }
    }

    /// Nothing if they go to memory, whose address is then the first argument.
    pub(super) fn place_results(self, units: &[Unit]) -> Option<Vec<Location>> {
        let rules = self.rules();
        let (mut general, mut vectors, mut float_stack) =
            (rules.general_results.iter().copied(), 0..rules.vector_results, 0..FLOAT_STACK_RESULTS);
        let place = |unit: &Unit| match unit.bytes {
            _ if unit.class == GENERAL => general.next().map(Location::Register),
            HALF if vectors.start >= self.system().rules().vector_results => None,
            4 | 8 if vectors.start >= rules.float_results => float_stack.next().map(|_| Location::FloatStack),
            _ => vectors.next().map(Location::Register),
        };
        units.iter().map(place).collect()
    }
}
