//! LLVM's text format. The reader takes every version from 3.0 on, and the printer writes for 19 to 22.

mod print;
mod spelling;

pub use print::{print, print_function, print_instruction, print_type};

/// The version of LLVM whose data model ours is.
pub const LLVM_VERSION: u32 = 22;
