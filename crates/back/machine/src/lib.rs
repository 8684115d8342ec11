//! What code generators share: the order of blocks, the bytes of constants, and the writing of objects and assembly.

mod allocate;
mod assembly;
mod data;
mod debug;
mod frames;
mod names;
mod object_file;
mod order;
mod relocatable;

pub use allocate::{BlockGuess, allocate};
pub use assembly::{Disassembler, write_assembly};
pub use data::constant_bytes;
pub use names::VECTORCALL;
pub use object_file::write_object;
pub use order::BlockOrder;

use lanewright_ir::{GlobalId, Md};

/// Why a code generator cannot compile a module: words that follow "it does not cover".
#[derive(Debug)]
pub struct Unsupported(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    /// A function or variable of the C library that the IR does not name.
    Library(&'static str),
    /// One of [`Code::constants`].
    Constant(u32),
}

/// How 32 bits of an instruction reach a symbol, counting from where they stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Direct,
    Call,
    /// They reach the entry of the global offset table that holds its address.
    Table,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u32,
    pub symbol: Symbol,
    pub reach: Reach,
    pub addend: i64,
}

/// What an instruction has done to the frame. Registers have the numbers of their encoding.
#[derive(Clone, Copy, Debug)]
pub enum FrameStep {
    Push(u8),
    Pop,
    /// The stack pointer has moved down by so many bytes.
    Allocate(i32),
    /// The frame pointer now has the stack pointer's value, and describes the frame in its place.
    SetFramePointer(u8),
    /// At so many bytes above the stack pointer, as it was when the frame was described last.
    SaveVector(u8, u32),
    /// The stack pointer describes the frame again, with so many bytes pushed.
    LeaveFrame(u32),
    EndPrologue,
    StartEpilogue,
    EndEpilogue,
}

/// Where a variable is. Registers have the numbers of their encoding.
#[derive(Clone, Copy)]
pub enum Home {
    General(u8),
    Vector(u8),
    /// At an offset from a general register.
    Memory(u8, i32),
}

/// A variable of the source, for a debugger.
pub struct Variable {
    pub node: Md,
    pub inlined_at: Option<Md>,
    /// Each for some bytes of the code, or else for all.
    pub homes: Vec<(Option<std::ops::Range<u32>>, Home)>,
}

/// A compiled function.
#[derive(Default)]
pub struct Code {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// Each is aligned to its size, as far as that is a power of two.
    pub constants: Vec<Box<[u8]>>,
    /// Each with the offset of the end of its instruction.
    pub frame: Vec<(u32, FrameStep)>,
    /// Where the code of each source location starts.
    pub locations: Vec<(u32, Md)>,
    pub variables: Vec<Variable>,
}

/// What functions are aligned to, so that the loops in them can be.
pub const CODE_ALIGN: u64 = 32;

fn constant_align(bytes: &[u8]) -> u64 {
    const WIDEST_REGISTER: usize = 64;
    bytes.len().next_power_of_two().min(WIDEST_REGISTER) as u64
}
