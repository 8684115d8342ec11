//! What each fuzzer does with an input. A finding is a panic: the compiler's own, or one here about its output.
//!
//! With the feature `optimizer`, every valid module also goes through `-O2`.

pub mod mutate;

use lanewright_ir::Module;
use lanewright_preprocess::Preprocessed;
use lanewright_source::{Diagnostic, Severity, SourceMap, Symbols};
use lanewright_target::Target;
use lanewright_verify::verify_module;

/// Masks in vectors, masks in their own registers, and 32-bit pointers.
const TARGETS: [(&str, Option<lanewright_target::Arch>); 3] =
    [("avx2-i32x8", None), ("avx512skx-x16", None), ("sse4.2-i32x4", Some(lanewright_target::Arch::X86))];

/// Defines a fuzzer that gives `$test` texts, mutated by words as well as by bytes.
#[macro_export]
macro_rules! text_fuzzer {
    ($test:path) => {
        libfuzzer_sys::fuzz_target!(|text: &[u8]| $test(text));
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, limit: usize, seed: u32| {
            if seed % 3 == 0 {
                return libfuzzer_sys::fuzzer_mutate(buffer, size, limit);
            }
            let text = buffer[..size].to_vec();
            $crate::mutate::write_mutant(&text, &text, seed, &mut buffer[..limit])
        });
        libfuzzer_sys::fuzz_crossover!(|text: &[u8], other: &[u8], buffer: &mut [u8], seed: u32| {
            $crate::mutate::write_mutant(text, other, seed, buffer)
        });
    };
}

/// An input must not include the machine's files.
fn names_a_path(text: &[u8]) -> bool {
    text.windows(2).any(|pair| pair == b"\"/" || pair == b"</") || text.windows(3).any(|three| three == b"../")
}

fn expand(text: &[u8], target: Target, sources: &mut SourceMap, symbols: &mut Symbols) -> Preprocessed {
    let mut builtin_files = lanewright_stdlib::headers().to_vec();
    builtin_files.push(("expect.isph", include_str!("../../tests/expect.isph")));
    let options = lanewright_preprocess::Options {
        macros: target.predefined_macros(),
        builtin_files,
        list_definitions: true,
        ..Default::default()
    };
    lanewright_preprocess::preprocess("input.ispc", text, &options, sources, symbols)
}

/// Renders the diagnostics, and says whether one is an error.
fn has_error(diagnostics: &[Diagnostic], sources: &SourceMap) -> bool {
    diagnostics.iter().take(4).for_each(|diagnostic| assert!(!sources.render(diagnostic, false).is_empty()));
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

fn target_for(text: &[u8]) -> Target {
    let (name, arch) = TARGETS[text.len() % TARGETS.len()];
    Target::new(name, arch, None).expect("the target exists")
}

pub fn preprocess(text: &[u8]) {
    if names_a_path(text) {
        return;
    }
    let (mut sources, mut symbols) = (SourceMap::default(), Symbols::default());
    let expanded = expand(text, target_for(text), &mut sources, &mut symbols);
    if !has_error(&expanded.diagnostics, &sources) {
        lanewright_preprocess::print_tokens(&expanded.tokens, &sources, &symbols);
    }
}

pub fn ispc(text: &[u8]) {
    if names_a_path(text) {
        return;
    }
    let (mut sources, mut symbols, target) = (SourceMap::default(), Symbols::default(), target_for(text));
    let expanded = expand(text, target, &mut sources, &mut symbols);
    if has_error(&expanded.diagnostics, &sources) {
        return;
    }
    let options = lanewright_sema::Options::new(target);
    let (program, diagnostics) = lanewright_sema::check(expanded.tokens, &mut symbols, &options);
    assert_eq!(program.is_none(), has_error(&diagnostics, &sources), "there is either a program or an error");
    if let Some(program) = program {
        let options = lanewright_lower::Options { debug_info: text.len() % 4 == 0, ..Default::default() };
        let module = lanewright_lower::lower(&program, &sources, &options);
        verify_module(&module).unwrap_or_else(|error| panic!("the lowered module is invalid: {error}"));
        optimize(module);
    }
}

pub fn ir(text: &[u8]) {
    let Some(module) = lanewright_text::parse(text).ok().map(|parsed| parsed.module) else { return };
    if verify_module(&module).is_err() {
        return;
    }
    let printed = lanewright_text::print(&module, lanewright_text::LLVM_VERSION);
    let again = lanewright_text::parse(printed.as_bytes());
    let again = again.unwrap_or_else(|error| panic!("our output does not read: {error}"));
    verify_module(&again.module).unwrap_or_else(|error| panic!("our output is invalid: {error}"));
    optimize(module);
}

pub fn bitcode(bytes: &[u8]) {
    let Ok(parsed) = lanewright_bitcode::read(bytes, &|_| {}) else { return };
    if verify_module(&parsed.module).is_err() {
        return;
    }
    let version = lanewright_bitcode::VERSIONS.cycle().nth(bytes.len() / 4).expect("a cycle has no end");
    if let Ok(written) = lanewright_bitcode::write(&parsed.module, version)
        && let Err(error @ lanewright_bitcode::Error::Damaged(_)) = lanewright_bitcode::read(&written, &|_| {})
    {
        panic!("our output does not read: {error}");
    }
    optimize(parsed.module);
}

#[cfg(feature = "optimizer")]
fn optimize(mut module: Module) {
    use lanewright_pipeline::{Failure, Level};
    match lanewright_pipeline::optimize(&mut module, Level::O2, &Default::default()) {
        Ok(_) => verify_module(&module).unwrap_or_else(|error| panic!("the optimized module is invalid: {error}")),
        // A clear refusal is the right answer to what we do not support.
        Err(Failure::Unsupported(_)) => {}
        Err(Failure::Fault(fault)) => panic!("{fault}"),
    }
}

#[cfg(not(feature = "optimizer"))]
fn optimize(_: Module) {}
