//! From an opcode and its operands to bytes.

use crate::isa::{RBP, RSP};
use crate::opcodes::*;
use lanewright_machine::{Code, Reach, Relocation, Symbol};

/// The operand that may be in memory.
#[derive(Clone, Copy, Default)]
pub(crate) enum Place {
    #[default]
    None,
    Register(u8),
    Memory {
        base: Option<u8>,
        /// With its scale.
        index: Option<(u8, u8)>,
        offset: i32,
    },
    Symbol(Symbol, Reach, i32),
    /// In the thread's control block.
    Thread(i32),
}

impl Place {
    pub fn at(base: u8, offset: i32) -> Place {
        Place::Memory { base: Some(base), index: None, offset }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Fields {
    pub first: u8,
    pub second: u8,
    pub place: Place,
    pub mask: u8,
    pub is_zeroing: bool,
    pub immediate: Option<i64>,
}

impl Fields {
    pub fn new(first: u8, place: Place) -> Fields {
        Fields { first, place, ..Fields::default() }
    }
}

pub(crate) struct Encoder {
    pub code: Code,
    pub has_vex: bool,
}

impl Encoder {
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.code.bytes.extend_from_slice(bytes);
    }

    /// Four bytes that count from the end of the instruction, which is `tail` bytes after them.
    pub fn reference(&mut self, symbol: Symbol, reach: Reach, offset: i32, tail: usize) {
        let addend = i64::from(offset) - 4 - tail as i64;
        self.code.relocations.push(Relocation { offset: self.code.bytes.len() as u32, symbol, reach, addend });
        self.bytes(&[0; 4]);
    }

    /// A short displacement counts in `unit`s. There is none if the unit is unknown.
    fn place(&mut self, first: u8, place: Place, unit: Option<i32>, tail: usize) {
        const WITH_INDEX: u8 = RSP;
        const NO_BASE: u8 = RBP;
        let byte = |high: u8, middle: u8, low: u8| high << 6 | (middle & 7) << 3 | low & 7;
        match place {
            Place::None => {}
            Place::Register(register) => self.bytes(&[byte(3, first, register)]),
            Place::Symbol(symbol, reach, offset) => {
                self.bytes(&[byte(0, first, NO_BASE)]);
                self.reference(symbol, reach, offset, tail);
            }
            Place::Thread(offset) => self.place(first, Place::Memory { base: None, index: None, offset }, unit, tail),
            Place::Memory { base, index, offset } => {
                let short = unit.filter(|unit| offset % unit == 0).and_then(|unit| i8::try_from(offset / unit).ok());
                let (mode, displacement, length) = match (base, short) {
                    (None, _) => (0, offset, 4),
                    (Some(base), _) if offset == 0 && base & 7 != NO_BASE => (0, 0, 0),
                    (_, Some(short)) => (1, short.into(), 1),
                    _ => (2, offset, 4),
                };
                match (base, index) {
                    (Some(base), None) if base & 7 != WITH_INDEX => self.bytes(&[byte(mode, first, base)]),
                    _ => {
                        let (index, scale) = index.unwrap_or((RSP, 1));
                        self.bytes(&[
                            byte(mode, first, WITH_INDEX),
                            byte(scale.ilog2() as u8, index, base.unwrap_or(NO_BASE)),
                        ]);
                    }
                }
                self.bytes(&displacement.to_le_bytes()[..length]);
            }
        }
    }

    pub fn encode(&mut self, op: Opcode, size: u32, mut fields: Fields) {
        if op.has(MASK_IN_IMMEDIATE) {
            (fields.immediate, fields.mask) = (Some(i64::from(fields.mask) << 4), 0);
        }
        let Fields { second, place, mask, .. } = fields;
        let (first, is_sized) = (op.digit.unwrap_or(fields.first), op.has(SIZED));
        let (base, index) = match place {
            _ if op.has(PLUS_REGISTER) => (first, 0),
            // The fifth bit of a vector register goes where the fourth of an index would.
            Place::Register(register) => (register, register >> 1 & 8),
            Place::Memory { base, index, .. } => (base.unwrap_or(0), index.map_or(0, |pair| pair.0)),
            _ => (0, 0),
        };
        let extensions =
            (if op.has(PLUS_REGISTER) { 0 } else { first >> 3 & 1 }) << 2 | (index >> 3 & 1) << 1 | base >> 3 & 1;
        let is_evex = op.has(EVEX | BROADCASTS) || size == 64 || mask != 0 || (first | second | base | index) >= 16;
        let w = u8::from(op.has(W) || (is_sized && size == 8) || (is_evex && op.has(EW)));
        let prefix = [0, 0x66, 0xf3, 0xf2].iter().position(|&prefix| prefix == op.prefix).unwrap_or(0) as u8;
        let middle = w << 7 | (!second & 15) << 3 | prefix;
        if is_evex {
            assert!(!op.has(VEX | SIZED | MASK_IN_IMMEDIATE), "{op:x?} has no EVEX form");
            let last = u8::from(fields.is_zeroing) << 7
                | (size.ilog2() as u8 - 4) << 5
                | u8::from(op.has(BROADCASTS)) << 4
                | (!(second | index) >> 4 & 1) << 3
                | mask;
            self.bytes(&[0x62, !extensions << 5 | !first & 16 | op.map, middle | 4, last]);
        } else if op.has(VEX) || (self.has_vex && !is_sized) {
            let middle = middle | u8::from(size == 32 || op.has(L)) << 2;
            if op.map == 1 && w == 0 && extensions & 3 == 0 {
                self.bytes(&[0xc5, !extensions << 5 & 0x80 | middle]);
            } else {
                self.bytes(&[0xc4, !extensions << 5 | op.map, middle]);
            }
        } else {
            let is_byte = size == 1 || op.has(BYTE_SOURCE);
            let prefixes = [
                (op.has(LOCKED), 0xf0),
                (matches!(place, Place::Thread(_)), 0x64),
                (size == 2, 0x66),
                (op.prefix != 0, op.prefix),
                (w != 0 || extensions != 0 || is_byte, 0x40 | w << 3 | extensions),
                (op.map > 0, 0x0f),
                (op.map == 2, 0x38),
                (op.map == 3, 0x3a),
            ];
            self.code.bytes.extend(prefixes.into_iter().filter(|row| row.0).map(|row| row.1));
        }
        self.bytes(&[if op.has(PLUS_REGISTER) { op.byte + (first & 7) } else { op.byte & !u8::from(size == 1) }]);
        let length = match fields.immediate {
            None => 0,
            Some(_) if op.has(PLUS_REGISTER) => size as usize,
            Some(_) if op.has(LONG_IMMEDIATE) => size.min(4) as usize,
            Some(_) => 1,
        };
        let unit = if op.has(BROADCASTS) { 4 << w } else { size as i32 };
        self.place(first, place, if is_evex { op.has(WHOLE).then_some(unit) } else { Some(1) }, length);
        self.bytes(&fields.immediate.unwrap_or(0).to_le_bytes()[..length]);
    }
}
