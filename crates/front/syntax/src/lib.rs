//! The ISPC syntax tree and its parser. Internal to Lanewright.
//!
//! The parser is recursive descent over preprocessed tokens. As in C it must know which names are types, so it keeps
//! scopes of its own. It recovers at statements, members and declarations, and always gives a tree.

pub mod ast;
mod declaration;
mod expression;
mod literal;
mod parser;
mod recovery;
mod statement;
mod template;
mod word;

pub use parser::{MAX_NESTING, Tree, parse, parse_each};
pub use word::keywords;
