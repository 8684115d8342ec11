//! Reads, builds, optimizes and prints LLVM IR, with no LLVM on the machine. The compiler never prints or exits.
//!
//! ```
//! let mut module = lanewright::parse("define i32 @f(i32 %x) {\n %y = add i32 %x, 0\n ret i32 %y\n}")?;
//! lanewright::optimize(&mut module, "default<O2>")?;
//! assert!(lanewright::print(&module).contains("ret i32 %x"));
//! # Ok::<(), lanewright::Error>(())
//! ```
//!
//! The functions here and the items of [`ir`] and [`jit`] are the public API. The crates behind them are internal.

use std::fmt;

/// The data model. A [`Module`](ir::Module) holds [`Global`](ir::Global)s and the [`Body`](ir::Body) of each defined
/// function. Types and constants come from its [`Context`](ir::Context), and instructions from a
/// [`Builder`](ir::Builder).
pub mod ir {
    pub use lanewright_ir::{
        Align, BinOp, Block, Body, Builder, CastOp, Constant, ConstantKind, Context, DataLayout, Flags, FloatPred,
        Global, GlobalId, GlobalKind, Globals, Inst, IntPred, Intrinsic, Linkage, Module, Name, Op, Type, TypeKind,
        Value, ValueKind,
    };
}

/// Compiles ISPC to memory, and calls it. On x86-64 that needs no LLVM and no linker.
///
/// ```
/// use lanewright::jit::Compiler;
///
/// let source = "export void scale(uniform float a[], uniform int n) { foreach (i = 0 ... n) a[i] *= FACTOR; }";
/// let module = Compiler::new().define("FACTOR", 2).compile(source)?;
/// let scale = module.function::<fn(*mut [f32], i32)>("scale")?;
/// let mut values = [1.0, 2.0, 3.0];
/// // SAFETY: the kernel stays within the three values.
/// unsafe { scale.call(&mut values[..], 3) }?;
/// assert_eq!(values, [2.0, 4.0, 6.0]);
/// # Ok::<(), lanewright::jit::Error>(())
/// ```
pub mod jit {
    pub use lanewright_jit::typed::{Compiler, Data, Float16, Function, Module, Signature};
    pub use lanewright_jit::{Error, Finding};
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The text is not IR. Lines and columns count from 1.
    Syntax { line: usize, column: usize, message: String },
    /// The module breaks a rule. The message names the function and the instruction.
    Invalid(String),
    /// The list of passes is malformed, or names one that does not exist.
    Passes(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Syntax { line, column, message } => write!(f, "{line}:{column}: {message}"),
            Error::Invalid(message) | Error::Passes(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// Reads and verifies the text of any LLVM from 3.0 on. Debug info that is too old to upgrade is dropped.
pub fn parse(text: impl AsRef<[u8]>) -> Result<ir::Module, Error> {
    let syntax = |lanewright_text::Error { line, column, message }| Error::Syntax { line, column, message };
    let module = lanewright_text::parse(text.as_ref()).map_err(syntax)?.module;
    verify(&module).map(|()| module)
}

/// Checks a module that was built or edited by hand.
pub fn verify(module: &ir::Module) -> Result<(), Error> {
    lanewright_verify::verify_module(module).map_err(|error| Error::Invalid(error.to_string()))
}

/// Verifies the module and runs passes on it, given as for `opt -passes=`: `default<O2>`, say, or `sroa,gvn`.
/// Functions are optimized in parallel on rayon's current pool.
pub fn optimize(module: &mut ir::Module, passes: &str) -> Result<(), Error> {
    let pipeline = lanewright_pipeline::Pipeline::parse(passes).map_err(Error::Passes)?;
    verify(module)?;
    pipeline.run(module, &lanewright_pipeline::Options::default()).map_err(|failure| Error::Invalid(failure.into()))
}

/// The module in LLVM 22's text.
pub fn print(module: &ir::Module) -> String {
    lanewright_text::print(module, lanewright_text::LLVM_VERSION)
}
