//! LLVM's bitcode. The reader takes what LLVM 19 to 22 wrote, and the writer writes for any of them.
//!
//! Neither guesses: what it has no row for is [`Error::Unsupported`], and the caller may then ask LLVM.

mod format;
mod read;
mod write;

pub use read::{read, version};
pub use write::write;

use std::fmt;
use std::ops::RangeInclusive;

/// The versions of LLVM whose bitcode is read and written.
pub const VERSIONS: RangeInclusive<u32> = 19..=lanewright_text::LLVM_VERSION;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// No version of LLVM would take this.
    Damaged(String),
    /// It may well be valid. The text names the thing, such as "attribute 200".
    Unsupported(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Damaged(cause) => write!(f, "the bitcode is damaged: {cause}"),
            Error::Unsupported(what) => write!(f, "{what} needs LLVM"),
        }
    }
}

impl std::error::Error for Error {}

/// The error is boxed, so that a result fits in registers.
type Fallible<T = ()> = Result<T, Box<Error>>;

#[cold]
fn damage(cause: impl Into<String>) -> Box<Error> {
    Box::new(Error::Damaged(cause.into()))
}

#[cold]
fn unsupported(what: impl Into<String>) -> Box<Error> {
    Box::new(Error::Unsupported(what.into()))
}

#[inline]
fn require(holds: bool, cause: &str) -> Fallible {
    if holds { Ok(()) } else { Err(damage(cause)) }
}

/// By its first bytes.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(format::MAGIC) || bytes.starts_with(format::WRAPPER_MAGIC)
}
