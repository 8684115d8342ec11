//! Bounds on the preprocessor's work, far above real code. Passing one is an error that names it.

/// Tokens handled in expanding one macro call of the source. A byte made by `#` or `##` counts as a token.
pub const EXPANSION_TOKENS: usize = 10_000_000;
/// Tokens handled in expanding all macros together.
pub const TOTAL_EXPANSION_TOKENS: usize = 100_000_000;
/// Tokens of the preprocessed program.
pub const OUTPUT_TOKENS: usize = 30_000_000;
/// Macro calls within arguments of macro calls. A chain of macros that name one another is not nesting.
pub const ARGUMENT_NESTING: usize = 1024;
/// Parentheses within one another in a macro's argument.
pub const ARGUMENT_PARENTHESES: usize = 10_000;
/// Parentheses and operators within one another in `#if`.
pub const CONDITION_NESTING: usize = 1024;
/// Braces within one another. The parser allows fewer, but would say so only after the whole file has been read.
pub const BRACE_NESTING: usize = 20_000;
pub const INCLUDE_NESTING: usize = 200;
/// Inclusions that a guard or `#pragma once` does not skip.
pub const INCLUSIONS: usize = 100_000;
/// Errors reported before giving up.
pub const ERRORS: usize = 50;
