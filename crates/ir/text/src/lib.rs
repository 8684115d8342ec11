//! LLVM's text format. The reader takes every version from 3.0 on, and the printer writes for 19 to 22.

pub mod downgrade;
mod print;
mod read;
mod spelling;
pub mod upgrade;

pub use print::{
    print, print_constant, print_function, print_instruction, print_instructions, print_labels, print_operands,
    print_type,
};
pub use read::{Error, MAX_INT_BITS, MAX_NESTING, Parsed, Platform, STACK_BYTES, parse, parse_for, shuffle_lanes};

/// The version of LLVM whose data model ours is.
pub const LLVM_VERSION: u32 = 22;
