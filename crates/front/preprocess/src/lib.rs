//! The C preprocessor of the ISPC front end.

mod lexer;

pub use lexer::tokenize;
