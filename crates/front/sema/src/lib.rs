//! Turns the syntax tree into a typed tree. Internal to Lanewright.
//!
//! Each expression is typed once. In the result, conversions, variability and overloads are all resolved and constants
//! are folded. Bodies of templates and of library functions are checked only if they are called, after the rest.

mod access;
mod call;
mod checker;
mod constexpr;
mod convert;
mod deduce;
mod expression;
mod fold;
mod function;
mod initializer;
mod intrinsic;
mod intrinsic_result;
mod layout;
mod lint;
mod operator;
mod overload;
pub mod primitives;
mod reach;
mod resolve;
mod scope;
mod statement;
mod struct_template;
mod structure;
mod survey;
mod swizzle;
mod template;
pub mod tree;
pub mod types;
mod variable;
mod walk;

pub use lanewright_syntax::ast::{BinaryOp, Scalar, UnaryOp, Unroll};
pub use layout::Layout;
pub use survey::{Fact, Survey};
pub use tree::{Linkage, Program};

use lanewright_source::{Diagnostic, Symbols, Token};
use lanewright_syntax::Tree;
use lanewright_target::Target;

/// Fewer than in a header of one-line functions.
const TOKENS_PER_FUNCTION: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MathLib {
    #[default]
    Default,
    Fast,
    System,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub target: Target,
    pub addressing_64: bool,
    pub math_lib: MathLib,
    pub fast_math: bool,
    pub stdlib: bool,
    pub assertions: bool,
    pub llvm_intrinsics: bool,
    /// Whether ISPC code can call `export` functions.
    pub internal_exports: bool,
    /// Whether the language has what ispc's lacks.
    pub extensions: bool,
    /// Whether all functions but the `extern "C"` ones are `__vectorcall`.
    pub vectorcall: bool,
    /// Whether to look for code that is valid and almost surely wrong.
    pub lints: bool,
}

impl Options {
    pub fn new(target: Target) -> Options {
        Options {
            target,
            addressing_64: false,
            math_lib: MathLib::Default,
            fast_math: false,
            stdlib: true,
            assertions: true,
            llvm_intrinsics: false,
            internal_exports: true,
            extensions: true,
            vectorcall: false,
            lints: true,
        }
    }

    /// Of a function of ISPC's, and of every call through a pointer.
    pub fn convention(&self) -> tree::Convention {
        if self.vectorcall { tree::Convention::VectorCall } else { tree::Convention::Default }
    }
}

/// Parses and checks preprocessed tokens. There is a program unless a diagnostic is an error.
pub fn check(tokens: Vec<Token>, symbols: &mut Symbols, options: &Options) -> (Option<Program>, Vec<Diagnostic>) {
    let Survey { program, has_errors, diagnostics, .. } = check_while_parsing(&tokens, symbols, options)
        .unwrap_or_else(|| {
            // A syntax error changes what the checker reports, also before it.
            let tree = parse(&tokens, symbols, options, false);
            checker::Checker::new(symbols, options).check(tree)
        });
    ((!has_errors).then_some(program), diagnostics)
}

/// The syntax of one item at a time stays in the cache, where that of all headers takes megabytes. Nothing after a syntax error.
fn check_while_parsing(tokens: &[Token], symbols: &mut Symbols, options: &Options) -> Option<Survey> {
    // The parser and the checker both add symbols, so they take turns to hold them.
    let mut absent = Symbols::default();
    let mut checker = checker::Checker::new(&mut absent, options);
    // To grow a long list is to copy it, and room that is never touched costs nothing.
    checker.functions.reserve(tokens.len() / TOKENS_PER_FUNCTION);
    let is_type = |name: &str| scope::is_predeclared_type(name, options);
    let is_whole = lanewright_syntax::parse_each(tokens, symbols, &is_type, &mut |item, symbols| {
        std::mem::swap(checker.symbols, symbols);
        checker.item(item);
        std::mem::swap(checker.symbols, symbols);
    });
    is_whole.then(|| checker::Checker { symbols, ..checker }.finish(true))
}

/// With `salvages`, what has a syntax error keeps the pieces that have none.
pub fn parse(tokens: &[Token], symbols: &mut Symbols, options: &Options, salvages: bool) -> Tree {
    lanewright_syntax::parse(tokens, symbols, &|name| scope::is_predeclared_type(name, options), salvages)
}

/// Checks a tree, and notes what each name stands for.
pub fn survey(tree: Tree, symbols: &mut Symbols, options: &Options) -> Survey {
    checker::Checker { facts: Some(Vec::new()), ..checker::Checker::new(symbols, options) }.check(tree)
}
