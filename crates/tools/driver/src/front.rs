//! From source text to a module, for one target.

use crate::messages::Reporter;
use crate::{Emit, Error, FastMath, MathLibrary, Messages, Options, Source, interface};
use lanewright_bindings::Interface;
use lanewright_ir::Module;
use lanewright_lower::Purpose;
use lanewright_preprocess::{preprocess, print_tokens};
use lanewright_sema::MathLib;
use lanewright_source::{SourceMap, Symbols};
use lanewright_target::{Arch, Os, Target};
use std::path::PathBuf;

pub struct Unit {
    pub target: Target,
    pub reporter: Reporter,
    pub included: Vec<PathBuf>,
    /// Empty unless it is what the options ask for.
    pub preprocessed: String,
    pub interface: Interface,
    /// None if the options ask for no code.
    pub module: Option<Module>,
}

pub fn translate(source: &Source, target: Target, options: &Options, messages: &mut Messages) -> Result<Unit, Error> {
    let (mut sources, mut symbols) = (SourceMap::default(), Symbols::default());
    let expanded = options.timed("preprocess", || {
        preprocess(&source.name(), &source.text, &for_preprocessor(target, options), &mut sources, &mut symbols)
    });
    let reporter = Reporter::new(sources, &options.warnings, &expanded.tokens, &symbols);
    if !options.ignore_preprocessor_errors {
        reporter.report(expanded.diagnostics, messages)?;
    }
    let (mut preprocessed, mut interface, mut module) = (String::new(), Interface::default(), None);
    if options.emit == Emit::Preprocessed {
        preprocessed.extend(expanded.definitions.iter().map(|line| format!("{line}\n")));
        if !options.print_only_definitions {
            preprocessed += &print_tokens(&expanded.tokens, &reporter.sources, &symbols);
        }
    } else {
        let (program, diagnostics) = options.timed("parse and check", || {
            lanewright_sema::check(expanded.tokens, &mut symbols, &for_checker(target, options))
        });
        reporter.report(diagnostics, messages)?;
        let program = program.ok_or(Error::InSource)?;
        interface = interface::describe(&program);
        if options.emit != Emit::Nothing {
            module = Some(options.timed("lower", || {
                lanewright_lower::lower(&program, &reporter.sources, &for_lowering(source, options))
            }));
        }
    }
    Ok(Unit { target, reporter, included: expanded.included, preprocessed, interface, module })
}

fn macros_of_flags(options: &Options) -> Vec<String> {
    let math_library = match options.math_library {
        MathLibrary::Default => 0,
        MathLibrary::Fast => 1,
        MathLibrary::System => 3,
    };
    let mut macros = vec![format!("ISPC_MATH_LIB_VAL={math_library}")];
    macros.extend(options.disable_assertions.then(|| "ISPC_ASSERTS_DISABLED".to_owned()));
    macros.extend(options.llvm_intrinsics.then(|| "ISPC_LLVM_INTRINSICS_ENABLED".to_owned()));
    macros
}

pub fn for_preprocessor(target: Target, options: &Options) -> lanewright_preprocess::Options {
    lanewright_preprocess::Options {
        macros: [target.predefined_macros(), macros_of_flags(options), options.macros.clone()].concat(),
        include_paths: options.include_paths.clone(),
        builtin_files: lanewright_stdlib::headers().to_vec(),
        is_preprocessed: options.no_cpp,
        list_definitions: options.print_definitions || options.print_only_definitions,
        overlay: options.overlay.clone(),
        is_for_editor: false,
    }
}

fn for_lowering(source: &Source, options: &Options) -> lanewright_lower::Options {
    lanewright_lower::Options {
        purpose: match options.emit {
            Emit::Checked => Purpose::Check,
            Emit::Cpp => Purpose::Cpp,
            _ => Purpose::Machine,
        },
        name: source.name().to_string(),
        wrap_signed_int: options.wrap_signed_int,
        fma: !options.disable_fma,
        heap_alignment: options.force_alignment,
        debug_info: options.debug_info,
        dwarf_version: options.dwarf_version,
        instrument: options.instrument,
        reassociate: options.fast_math >= FastMath::Balanced,
        finite_only: options.fast_math == FastMath::Aggressive,
    }
}

pub fn for_checker(target: Target, options: &Options) -> lanewright_sema::Options {
    lanewright_sema::Options {
        target,
        addressing_64: options.addressing_64,
        math_lib: match options.math_library {
            MathLibrary::Default => MathLib::Default,
            MathLibrary::Fast => MathLib::Fast,
            MathLibrary::System => MathLib::System,
        },
        fast_math: options.fast_math != FastMath::Off,
        stdlib: !options.no_stdlib,
        assertions: !options.disable_assertions,
        llvm_intrinsics: options.llvm_intrinsics,
        extensions: !options.no_extensions,
        lints: !options.warnings.off,
        internal_exports: !options.no_internal_exports,
        vectorcall: options.vectorcall && (target.os, target.arch) == (Os::Windows, Arch::X86_64),
    }
}
