//! Where arguments and results go. Aggregates and long vectors are split as LLVM splits them, so that objects of both link.

use crate::isa::{CHUNK, GENERAL, Isa, RAX, RCX, RDI, RDX, RSI};
use regalloc2::RegClass;

const WORD: u32 = 8;
const SYSTEM_V_ARGUMENTS: [u8; 6] = [RDI, RSI, RDX, RCX, 8, 9];
const SYSTEM_V_VECTOR_COUNT: u8 = 8;
const WINDOWS_ARGUMENTS: [u8; 4] = [RCX, RDX, 8, 9];
const RESULTS: [u8; 3] = [RAX, RDX, RCX];
const VECTOR_RESULT_COUNT: u8 = 4;
const FLOAT_RESULT_COUNT: u8 = 2;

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
    /// The third and fourth float of a result.
    FloatStack,
}

pub(super) struct Arguments {
    pub locations: Vec<Location>,
    pub stack_bytes: u32,
    pub vector_count: u8,
}

impl Isa {
    /// Windows passes a vector as the address of a copy.
    pub(super) fn passes_by_address(&self, unit: Unit) -> bool {
        self.is_windows() && unit.bytes >= CHUNK
    }

    pub(super) fn windows_twin(&self, location: Location) -> Option<u8> {
        let Location::Register(position) = location else { return None };
        self.is_windows().then(|| WINDOWS_ARGUMENTS[usize::from(position)])
    }

    pub(super) fn place_arguments(&self, units: &[Unit]) -> Arguments {
        if self.is_windows() {
            let place = |(&unit, position): (&Unit, u8)| match WINDOWS_ARGUMENTS.get(usize::from(position)) {
                Some(&register) if unit.class == GENERAL || self.passes_by_address(unit) => {
                    Location::Register(register)
                }
                _ => Location::Register(position),
            };
            let in_registers = units.iter().zip(0..WINDOWS_ARGUMENTS.len() as u8).map(place);
            let on_stack =
                (WINDOWS_ARGUMENTS.len()..units.len()).map(|position| Location::Stack(WORD * position as u32));
            return Arguments {
                locations: in_registers.chain(on_stack).collect(),
                stack_bytes: WORD * units.len().max(WINDOWS_ARGUMENTS.len()) as u32,
                vector_count: 0,
            };
        }
        let (mut general, mut vectors, mut stack_bytes) =
            (SYSTEM_V_ARGUMENTS.into_iter(), 0..SYSTEM_V_VECTOR_COUNT, 0u32);
        let place = |unit: &Unit| match if unit.class == GENERAL { general.next() } else { vectors.next() } {
            Some(register) => Location::Register(register),
            None => {
                let offset = stack_bytes.next_multiple_of(unit.bytes.max(WORD));
                stack_bytes = offset + unit.bytes.max(WORD);
                Location::Stack(offset)
            }
        };
        let locations = units.iter().map(place).collect();
        Arguments { locations, stack_bytes, vector_count: vectors.start }
    }
}

/// Nothing if they go to memory, whose address is then the first argument.
pub(super) fn place_results(units: &[Unit]) -> Option<Vec<Location>> {
    let (mut general, mut vectors, mut float_stack) =
        (RESULTS.into_iter(), 0..VECTOR_RESULT_COUNT, 0..FLOAT_RESULT_COUNT);
    let place = |unit: &Unit| match unit.bytes {
        _ if unit.class == GENERAL => general.next().map(Location::Register),
        4 | 8 if vectors.start >= FLOAT_RESULT_COUNT => float_stack.next().map(|_| Location::FloatStack),
        _ => vectors.next().map(Location::Register),
    };
    units.iter().map(place).collect()
}
