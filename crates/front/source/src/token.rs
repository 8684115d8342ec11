//! The tokens that the preprocessor hands to the parser.

use crate::{Span, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Keywords too.
    Identifier,
    /// A preprocessing number, which the parser converts. It never takes in a following `...`.
    Number,
    /// With its quotes and escapes as written.
    String,
    /// With its quotes and escapes as written.
    Character,
    /// The longest operator or separator, including `...`.
    Punctuator,
    /// The text of a `#pragma` or `_Pragma` that the preprocessor leaves to the parser, such as `unroll 4`.
    Pragma,
    /// A character that starts no token. It is an error if it reaches the parser.
    Stray,
    /// The last token of every stream.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Symbol,
    pub span: Span,
    pub after_space: bool,
    pub starts_line: bool,
}
