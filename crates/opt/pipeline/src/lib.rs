//! The table of passes, the standard pipelines, and what runs them.

mod parse;
mod passes;
mod print;
mod run;
mod standard;

pub use lanewright_ipo::{ForcedAttribute, refuse_unlowered_intrinsics};
pub use lanewright_transform::Remark;
pub use parse::Pipeline;
pub use passes::{PASSES, Pass, WITHOUT_JOB};
pub use run::{Event, Failure, Observer, Options, panic_message};
pub use standard::Level;

use lanewright_ir::Module;
use lanewright_transform::Goal;

/// Runs the standard pipeline of a level, on rayon's current pool.
pub fn optimize(module: &mut Module, level: Level, options: &Options) -> Result<(), Failure> {
    Pipeline::standard(level.part(false), level.goal()).run(module, options)
}

/// Adds AddressSanitizer's checks to optimized code.
pub fn sanitize(module: &mut Module, options: &Options) -> Result<(), Failure> {
    Pipeline::standard(standard::SANITIZE, Goal::Speed).run(module, options)
}

/// The last passes before LLVM's code generator.
pub fn prepare_for_llvm(module: &mut Module, options: &Options) -> Result<(), String> {
    Ok(Pipeline::standard(standard::NATIVE | standard::LLVM, Goal::Speed).run(module, options)?)
}

/// The last passes before our code generator, which shape the IR for the CPU.
pub fn prepare_for_native(module: &mut Module, options: &Options) -> Result<(), String> {
    Ok(Pipeline::standard(standard::NATIVE | standard::OWN, Goal::Speed).run(module, options)?)
}

/// The last passes before C++ is written, which do what C++ compilers would not.
pub fn prepare_for_cpp(module: &mut Module, options: &Options) -> Result<(), String> {
    Ok(Pipeline::standard(standard::CPP, Goal::Speed).run(module, options)?)
}
