//! The form in which a function is run. Registers are numbered from the start of the function's frame.

use lanewright_ir::{BinOp, CastOp, FloatPred, Inst, IntPred, Intrinsic, Op, Type};

/// Up to 64 bits of a value, zero-extended.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub bits: u64,
    /// Which of the bits are undefined.
    pub undefined: u64,
    /// Where the undefined bits arose; 0 if there are none, or nobody knows.
    pub origin: u32,
}

impl Cell {
    #[inline(always)]
    pub fn of(bits: u64) -> Cell {
        Cell { bits, undefined: 0, origin: 0 }
    }

    /// A result that is undefined where `undefined` says, because of `first` or else of `second`.
    #[inline(always)]
    pub fn derived(bits: u64, undefined: u64, first: Cell, second: Cell) -> Cell {
        Cell { bits, undefined, origin: if first.undefined != 0 { first.origin } else { second.origin } }
    }
}

#[inline(always)]
pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

#[inline(always)]
pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

pub type Register = u32;
pub type Label = u32;

/// Registers in a row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: Register,
    pub count: u32,
}

impl Span {
    #[inline(always)]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.count) as usize
    }
}

/// Where the cells of a type lie in memory.
#[derive(Debug, Default)]
pub struct Shape {
    pub size: u64,
    /// The offset and the width of each cell, in bits.
    pub pieces: Vec<(u64, u32)>,
    /// The size of each cell if they follow each other in whole bytes, else 0.
    pub stride: usize,
    pub is_vector: bool,
}

/// An operation on each lane. An operand that it does not have repeats the first.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    pub out: Span,
    pub operands: [Register; 3],
    /// The width of the first operand's lanes.
    pub bits: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Binary(BinOp),
    /// `outcomes` is as [`IntPred::outcomes`] gives it.
    ICmp {
        outcomes: u8,
        is_signed: bool,
    },
    FCmp(FloatPred),
    /// With the width of the result.
    Cast(CastOp, u32),
    Select,
    Freeze,
    /// The first operand, which is wholly undefined if the second is at all.
    Taint,
    /// A lane-wise intrinsic, with the width of the result.
    Intrinsic(Intrinsic, u32),
    /// The flag of a `with.overflow` intrinsic.
    Overflows(Intrinsic),
}

impl From<IntPred> for Arithmetic {
    fn from(pred: IntPred) -> Arithmetic {
        Arithmetic::ICmp { outcomes: pred.outcomes(), is_signed: pred.is_signed() }
    }
}

/// A masked access.
#[derive(Debug)]
pub struct Masked {
    pub values: Span,
    /// One, or one for each lane.
    pub addresses: Span,
    pub mask: Register,
    pub bytes: usize,
    pub is_store: bool,
}

/// A part of a block that an access must stay in.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// An array that is a member of a struct, by its addresses.
    Member { start: Span, size: u64 },
    /// An array within an array, by the index into it. `limit` is the least that is too large.
    Row { index: Span, bits: u32, length: u64, limit: u64 },
}

/// Tells that an address was made by indexing a part of a block.
#[derive(Debug)]
pub struct Bounds {
    pub addresses: Span,
    pub part: Part,
    pub access_size: u64,
    pub mask: Option<Span>,
    /// Whether the lanes of a single address follow each other.
    pub is_contiguous: bool,
    pub is_store: bool,
}

#[derive(Debug)]
pub struct Argument {
    pub cells: Span,
    /// Holds the lane that the value was taken from.
    pub lane: Option<Register>,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Register,
    pub arguments: Vec<Argument>,
    pub out: Span,
    /// Of a scalar result.
    pub result_bits: u32,
}

/// An operation on types that no cell holds, done by the constant folder.
#[derive(Debug)]
pub struct Folded {
    pub op: Op,
    pub operands: Vec<(Span, Type)>,
    pub out: (Span, Type),
}

#[derive(Debug)]
pub enum Step {
    Copy {
        out: Span,
        from: Register,
    },
    Pick {
        out: Register,
        from: Box<[Register]>,
    },
    Compute(Arithmetic, Lanes),
    /// Checks the divisors of the division that follows.
    Divisors {
        divisors: Span,
        mask: Option<Span>,
    },
    /// Joins the lanes of `from` into `out`, which holds the start value.
    Reduce {
        operation: Arithmetic,
        bits: u32,
        out: Register,
        from: Span,
    },
    /// Chooses between whole values.
    Choose {
        out: Span,
        operands: [Register; 3],
    },
    Extract {
        out: Register,
        vector: Span,
        index: Register,
    },
    Insert {
        vector: Span,
        element: Register,
        index: Register,
    },
    Compress {
        out: Span,
        values: Register,
        mask: Register,
    },
    Reinterpret {
        out: Register,
        from: Register,
        shapes: [u32; 2],
    },
    Fold(Box<Folded>),
    /// Adds a multiple of an index to an address. Either may be one for all lanes.
    Offset {
        out: Span,
        base: Span,
        index: Span,
        bits: u32,
        scale: u64,
    },
    Allocate {
        out: Register,
        count: Register,
        size: u64,
        origin: u32,
    },
    /// Starts or ends the life of a local.
    Lifetime {
        address: Register,
        starts: bool,
    },
    Load {
        out: Register,
        address: Register,
        shape: u32,
        is_atomic: bool,
    },
    Store {
        from: Register,
        address: Register,
        shape: u32,
        is_atomic: bool,
    },
    Masked(Box<Masked>),
    Bounds(Box<Bounds>),
    /// Checks the lanes that the branch after it tests together.
    Conditions {
        lanes: Span,
        mask: Option<Span>,
    },
    Jump(Label),
    Branch {
        condition: Register,
        targets: [Label; 2],
    },
    /// The cases are sorted. `by_offset` looks only at the low half, which is a block's number in a `blockaddress`.
    Switch {
        value: Register,
        cases: Box<[(u64, Label)]>,
        default: Label,
        by_offset: bool,
    },
    Call(Box<Call>),
    Return(Span),
    Fail(Box<str>),
}

#[derive(Debug, Default)]
pub struct Code {
    pub function: usize,
    pub steps: Vec<Step>,
    /// The instruction that each step comes from.
    pub sources: Vec<Inst>,
    pub labels: Vec<u32>,
    pub shapes: Vec<Shape>,
    /// The first registers are the parameters' cells.
    pub parameter_count: usize,
    pub parameter_cells: usize,
    /// The register and the size of each parameter that points to a copy.
    pub by_value: Vec<(Register, u64)>,
    /// The last registers hold these.
    pub constants: Vec<Cell>,
    pub register_count: usize,
}

impl Shape {
    /// Reads a value from bytes and their shadow.
    pub fn decode(&self, bytes: &[u8], shadow: &[u8], cells: &mut [Cell]) {
        let read = |bytes: &[u8], (offset, bits): (u64, u32)| {
            let covered = &bytes[offset as usize / 8..(offset + u64::from(bits)).div_ceil(8) as usize];
            let word = covered.iter().rev().fold(0u128, |word, &byte| word << 8 | u128::from(byte));
            (word >> (offset % 8)) as u64 & mask(bits)
        };
        for (cell, &piece) in cells.iter_mut().zip(&self.pieces) {
            *cell = Cell { bits: read(bytes, piece), undefined: read(shadow, piece), origin: 0 };
        }
    }

    /// Writes a value to bytes and their shadow. Padding is left alone, but for the rest of a byte that is begun.
    pub fn encode(&self, cells: &[Cell], bytes: &mut [u8], shadow: &mut [u8]) {
        let write = |bytes: &mut [u8], (offset, bits): (u64, u32), value: u64| {
            let covered = &mut bytes[offset as usize / 8..(offset + u64::from(bits)).div_ceil(8) as usize];
            let word = u128::from(value) << (offset % 8) | u128::from(covered[0] & ((1 << (offset % 8)) - 1));
            covered.copy_from_slice(&word.to_le_bytes()[..covered.len()]);
        };
        for (cell, &piece) in cells.iter().zip(&self.pieces) {
            write(bytes, piece, cell.bits);
            write(shadow, piece, cell.undefined);
        }
    }
}
