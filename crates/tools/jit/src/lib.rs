//! ISPC compiled to memory, and called there.
//!
//! The driver makes an object, as it would for a linker, and [`Image`] loads it. Each exported function gets an entry
//! that takes its arguments from an array of words, so one Rust signature calls them all, in the checker too.
//! [`Program`] is that untyped layer, which Python uses. [`typed`] is what `lanewright::jit` offers.

mod checker;
mod entries;
mod float_mode;
mod image;
mod interface;
mod linked;
mod print;
mod process;
mod program;
mod runtime;
mod tasks;
pub mod typed;
mod unwind;

pub use image::Image;
pub use interface::{size_of, spell, unqualified};
pub use program::{Argument, Printer, Program, Request};
pub use runtime::run_main;

use std::fmt;

/// Why there is no module, no function or no result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// The source has errors. This is all the diagnostics, as the command would print them.
    Source(String),
    /// No exported function has that name and that signature.
    Signature(String),
    /// An `assert` failed. The call ended there, with what it had written so far.
    Assertion(String),
    /// The checker found a fault. The call ended there too.
    Check(Box<Finding>),
    /// Something else is wrong or missing, such as a file, a target or an `extern` function.
    Other(String),
    /// A bug in Lanewright.
    Internal(String),
}

/// A fault that the checker found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// As `lanewright check` names it, such as `out-of-bounds-write`.
    pub kind: &'static str,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The lowest lane at fault, if the operation is varying.
    pub lane: Option<u32>,
    /// All that is known, as `lanewright check` would print it.
    pub report: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Source(text) | Error::Signature(text) | Error::Assertion(text) | Error::Other(text) => {
                f.write_str(text.trim_end())
            }
            Error::Check(finding) => f.write_str(&finding.report),
            Error::Internal(cause) => write!(f, "internal error, which is a bug in Lanewright: {cause}"),
        }
    }
}

impl std::error::Error for Error {}

impl Error {
    fn of_driver(error: lanewright_driver::Error, messages: &lanewright_driver::Messages) -> Error {
        match error {
            lanewright_driver::Error::InSource => Error::Source(messages.to_string()),
            lanewright_driver::Error::Other(cause) => Error::Other(cause),
            lanewright_driver::Error::Internal(cause) => Error::Internal(cause),
        }
    }
}
