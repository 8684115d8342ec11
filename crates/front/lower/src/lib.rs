//! Turns ISPC's typed tree into IR, as `docs/lowering.md` describes. Internal to Lanewright.
//!
//! Only what other objects can reach is lowered: a function or a global is declared when it is first mentioned, and its
//! body then waits in a queue.

mod abi;
mod arithmetic;
mod call;
mod choice;
mod constant;
mod debug;
mod emitter;
mod expression;
mod flow;
mod foreach;
mod function;
mod loops;
mod mangle;
mod memory;
mod primitive;
mod runtime;
mod shape;
mod statement;
mod unit;

use lanewright_ir::{Context, DataLayout, Module};
use lanewright_sema::Program;
use lanewright_source::SourceMap;

/// What becomes of the module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Machine,
    /// C++ for any processor, so the module may use no processor's intrinsics.
    Cpp,
    /// The memory checker, which needs the lives of locals, the bounds of rows and every division spelled out.
    Check,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub purpose: Purpose,
    /// The source file's name.
    pub name: String,
    pub wrap_signed_int: bool,
    pub fma: bool,
    /// What `new` aligns to, in the place of the default.
    pub heap_alignment: Option<u32>,
    pub debug_info: bool,
    /// Without one, Windows gets CodeView.
    pub dwarf_version: Option<u32>,
    pub instrument: bool,
    /// Whether float arithmetic outside the library may be reassociated, and may lose the sign of zero.
    pub reassociate: bool,
    /// Whether it may assume that there is no NaN and no infinity.
    pub finite_only: bool,
}

pub fn lower(program: &Program, sources: &SourceMap, options: &Options) -> Module {
    let target = program.options.target;
    let cx = Context::new(DataLayout::parse(target.data_layout()).expect("the targets' layouts are valid"));
    let mut module = Module::new(cx.clone());
    module.source_filename = cx.name(&options.name);
    module.triple = target.triple().to_owned();
    unit::Unit::new(&cx, module, program, sources, options).lower()
}
