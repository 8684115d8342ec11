//! What every stage of the ISPC front end shares: places in the source, interned names, tokens and diagnostics.

mod diagnostic;
mod map;
mod render;
mod span;
mod symbol;
mod token;

pub use diagnostic::{Diagnostic, Severity};
pub use map::{Expansion, FileId, Location, SourceMap};
pub use span::{ExpansionId, Span};
pub use symbol::{Symbol, Symbols};
pub use token::{Token, TokenKind};
