//! When our own code generator is used, and what happens to a module that it does not cover.

use crate::{Backend, Emit, Error, Options};
use lanewright_ir::Module;
use lanewright_native::Llvm;
use lanewright_target::{Arch, Os, Target};
use lanewright_x86::{Settings, Syntax, Unsupported};

/// The instruction sets for which our optimized code has been measured to keep up with LLVM's.
const AS_FAST_AS_LLVM: [&str; 2] = ["avx2", "avx2vnni"];

/// Whether it is tried even if there is an LLVM.
pub fn is_first_choice(target: &Target, options: &Options) -> bool {
    // Our CodeView has no variables.
    let lacks_variables = target.os == Os::Windows && options.debug_info && options.dwarf_version.is_none();
    let is_default = (options.level() == 0 || AS_FAST_AS_LLVM.contains(&target.isa.name))
        && matches!(target.os, Os::Linux | Os::Windows | Os::MacOs)
        && !lacks_variables
        && refusal(target, options).is_none();
    options.backend.map_or(is_default, |backend| backend == Backend::Own)
}

/// What the flags ask for that it does not cover.
fn refusal(target: &Target, options: &Options) -> Option<&'static str> {
    let causes = [
        (target.arch != Arch::X86_64, "other architectures than x86-64"),
        (options.large_code_model, "`--mcmodel=large`"),
    ];
    causes.into_iter().find(|row| row.0).map(|row| row.1)
}

fn generate(module: &mut Module, target: &Target, options: &Options) -> Result<Result<Vec<u8>, Unsupported>, Error> {
    if let Some(cause) = refusal(target, options) {
        return Ok(Err(Unsupported(cause.into())));
    }
    let settings = Settings {
        position_independent: options.position_independent,
        optimizes: options.level() > 0,
        checks_allocation: cfg!(debug_assertions),
    };
    if settings.optimizes {
        lanewright_pipeline::prepare_for_native(module, &Default::default()).map_err(Error::Internal)?;
    }
    let syntax = if options.intel_syntax { Syntax::Intel } else { Syntax::Att };
    Ok(match options.emit {
        Emit::Assembly => lanewright_x86::assembly(module, settings, syntax).map(String::into_bytes),
        _ => lanewright_x86::object(module, settings),
    })
}

/// Gives the module to `otherwise` if it is for LLVM, or if no machine code is asked for.
pub fn or_else(
    mut module: Module,
    target: &Target,
    options: &Options,
    otherwise: impl FnOnce(Module) -> Result<Vec<u8>, Error>,
) -> Result<Vec<u8>, Error> {
    let is_wanted = || is_first_choice(target, options) || (options.backend.is_none() && Llvm::get().is_err());
    if !matches!(options.emit, Emit::Object | Emit::Assembly) || !is_wanted() {
        return otherwise(module);
    }
    let cause = match options.timed("generate code without LLVM", || generate(&mut module, target, options))? {
        Ok(object) => return Ok(object),
        Err(Unsupported(cause)) => format!("Lanewright's own code generator does not cover {cause}"),
    };
    match options.backend.is_none().then(Llvm::get) {
        Some(Ok(_)) => otherwise(module),
        Some(Err(missing)) => Err(Error::Other(format!("{cause}\nnote: {missing}"))),
        None => Err(Error::Other(cause)),
    }
}
