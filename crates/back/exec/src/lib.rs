//! An interpreter for unoptimized IR that finds memory errors, and names the lane at fault.
//!
//! Each function is translated on its first call into [`code::Step`]s over a flat file of registers. A register holds
//! one scalar or one lane, with a shadow that says which of its bits are undefined. Memory has the same shadow.

mod access;
mod arithmetic;
mod code;
mod finding;
mod leak;
mod libc;
mod load;
mod machine;
mod memory;
mod race;
mod session;
mod translate;
mod validate;

pub use finding::{Finding, Frame, Kind};
pub use leak::HeapSummary;
pub use libc::ASSERTION_FAILURE;
pub use session::{Interruption, Loan, Session, Word};
pub use validate::{Verdict, validate};

use lanewright_ir::Module;
use std::io::{BufRead, Write};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Of the program's own memory. The shadow takes as much again.
    pub memory_bytes: u64,
    pub call_depth: usize,
    /// Jumps and calls.
    pub steps: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { memory_bytes: 2 << 30, call_depth: 100_000, steps: u64::MAX }
    }
}

/// The program's surroundings.
pub struct Host<'a> {
    /// The first is the program's name.
    pub arguments: Vec<Vec<u8>>,
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
    /// Also gets each finding when it first occurs.
    pub errors: &'a mut dyn Write,
    pub limits: Limits,
}

pub struct Outcome {
    /// The program's exit status, or why it could not be run to its end.
    pub status: Result<u8, String>,
    pub findings: Vec<Finding>,
    /// Only of a program that ran to its end.
    pub heap: Option<HeapSummary>,
}

/// Runs `main` of a verified module. Constants are walked recursively, so the thread needs a large stack.
pub fn check(module: &Module, host: Host) -> Outcome {
    let mut machine = machine::Machine::new(module, host);
    let status = match machine.run_program() {
        Ok(status) | Err(machine::Stop::Exit(status)) => Ok(status),
        Err(machine::Stop::Failed(cause) | machine::Stop::Assertion(cause)) => {
            Err(format!("{cause}{}", finding::show_stack(&machine.stack())))
        }
    };
    let flushed = machine.host.output.flush().map_err(|error| format!("cannot write the program's output: {error}"));
    let heap = status.is_ok().then(|| machine.find_leaks());
    Outcome { status: flushed.and(status), findings: machine.findings.list, heap }
}
