//! The ISPC compiler as a library. It returns its errors and its messages; it never prints and never exits.
//!
//! [`compile`] turns a source into bytes for each target. [`Job::run`] names those as ispc does, and [`Outputs`] writes
//! them whole or not at all.

mod address_space;
mod attributes;
mod back;
mod compile;
mod cpp;
mod depfile;
mod dispatch;
mod front;
mod interface;
pub mod ir;
mod job;
mod llvm_defects;
mod messages;
mod options;
mod outputs;
mod own;
mod performance;
mod trace;
mod windows;

pub use address_space::spare_address_space;
pub use compile::{Compilation, Source, Variant, compile};
pub use job::{Dependencies, Job};
pub use lanewright_preprocess::Overlay;
pub use messages::{Message, Messages};
pub use options::{Backend, Emit, FastMath, MathLibrary, Options, StackProtector, Warnings};
pub use outputs::Outputs;
pub use trace::Trace;

/// The stages of [`compile`] for one target, for the JIT and the language server. They need [`STACK_BYTES`] of stack.
///
/// [`STACK_BYTES`]: stages::STACK_BYTES
pub mod stages {
    pub use crate::compile::{STACK_BYTES, generate, optimize};
    pub use crate::front::{Unit, for_checker, for_preprocessor, translate};
    pub use crate::messages::Reporter;
    pub use crate::performance::{Access, slow_accesses};
}

use std::fmt;

#[derive(Clone, Debug)]
pub enum Error {
    /// The source has errors, which are among the [`Messages`].
    InSource,
    /// What is wrong with the options, a file or the machine.
    Other(String),
    /// A bug in Lanewright.
    Internal(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::InSource => f.write_str("the source has errors"),
            Error::Other(message) | Error::Internal(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

impl From<lanewright_pipeline::Failure> for Error {
    fn from(failure: lanewright_pipeline::Failure) -> Error {
        match failure {
            lanewright_pipeline::Failure::Unsupported(message) => Error::Other(message),
            lanewright_pipeline::Failure::Fault(message) => Error::Internal(message),
        }
    }
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::Other(message)
    }
}

impl From<lanewright_native::Error> for Error {
    fn from(error: lanewright_native::Error) -> Error {
        Error::Other(error.to_string())
    }
}
