//! From a module to the bytes of an output.

use crate::ir::for_llvm;
use crate::{Emit, Error, Options};
use lanewright_ir::Module;
use lanewright_native::{Format, Llvm, Machine, Parts, adapt_to_system, expand_intrinsics, missing_instruction};
use lanewright_pipeline::Level;
use lanewright_target::{Arch, Target};
use rayon::iter::{ParallelBridge, ParallelIterator};

pub fn optimize(module: &mut Module, options: &Options) -> Result<(), Error> {
    // To ispc, -O1 means size.
    let level = [Level::O0, Level::Os, Level::O2, Level::O3][usize::from(options.level().min(3))];
    let observer = options.trace.as_deref().map(|trace| trace as &dyn lanewright_pipeline::Observer);
    options
        .timed("optimize", || {
            lanewright_pipeline::optimize(
                module,
                level,
                &lanewright_pipeline::Options { observer, ..Default::default() },
            )
        })
        .map_err(Error::from)
}

pub fn machine(target: &Target, options: &Options) -> Machine {
    Machine {
        triple: options.triple(target),
        cpu: options.cpu_name(target).to_owned(),
        features: options.features(target),
        opt_level: if options.level() == 0 { 0 } else { options.level().max(2) },
        position_independent: options.position_independent,
        large_code_model: options.large_code_model,
        intel_syntax: options.intel_syntax && matches!(target.arch, Arch::X86 | Arch::X86_64),
    }
}

/// Uses every core on a large module. Nothing if it must go to LLVM whole, which is also what explains an error.
fn generate_in_parts(llvm: &'static Llvm, module: &Module, machine: &Machine) -> Option<Vec<u8>> {
    let parts = Parts::of(module, machine)?;
    let generate = |index: usize| {
        let ir = for_llvm(&parts.module(index), llvm.version());
        Some((index, llvm.generate(ir, machine, Format::Object).ok()?))
    };
    let mut objects: Vec<_> = parts.largest_first().into_iter().par_bridge().map(generate).collect::<Option<_>>()?;
    objects.sort_unstable_by_key(|object| object.0);
    parts.merge(objects.iter().map(|object| &object.1[..]))
}

pub fn shape_for_llvm(module: &mut Module, machine: &Machine) -> Result<(), Error> {
    if machine.opt_level > 0 {
        lanewright_pipeline::prepare_for_llvm(module, &Default::default()).map_err(Error::Internal)?;
    }
    expand_intrinsics(module, machine);
    crate::llvm_defects::copy_stored_arguments(module, machine);
    Ok(())
}

pub fn emit(mut module: Module, machine: &Machine, options: &Options) -> Result<Vec<u8>, Error> {
    let emit = options.emit;
    if emit == Emit::Cpp {
        return crate::cpp::emit(module, options);
    }
    if matches!(emit, Emit::Object | Emit::Assembly) {
        lanewright_pipeline::refuse_unlowered_intrinsics(&mut module)?;
    }
    shape_for_llvm(&mut module, machine)?;
    if matches!(emit, Emit::LlvmText | Emit::Bitcode) {
        return crate::ir::serialize(&module, emit == Emit::LlvmText);
    }
    let llvm = Llvm::get()?;
    adapt_to_system(&mut module, machine);
    if emit == Emit::Object
        && let Some(object) = generate_in_parts(llvm, &module, machine)
    {
        return Ok(object);
    }
    let format = if emit == Emit::Assembly { Format::Assembly } else { Format::Object };
    llvm.generate(for_llvm(&module, llvm.version()), machine, format).map_err(|error| {
        let cause =
            missing_instruction(&module, machine).filter(|_| matches!(error, lanewright_native::Error::Failed(_)));
        Error::Other(cause.map_or_else(|| error.to_string(), |cause| format!("{cause}\nnote: {error}")))
    })
}
