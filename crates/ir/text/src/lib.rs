//! LLVM's text format. The reader takes every version from 3.0 on, and the printer writes for 19 to 22.

mod print;
mod read;
mod spelling;
mod upgrade;

pub use print::{
    print, print_constant, print_function, print_instruction, print_instructions, print_operands, print_type,
};
pub use read::{Error, MAX_NESTING, Parsed, Platform, parse, parse_for};

/// The version of LLVM whose data model ours is.
pub const LLVM_VERSION: u32 = 22;
