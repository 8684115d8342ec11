//! `lanewright opt`, which stands in for LLVM's `opt`.

mod alias_report;
mod flags;
mod passes;
mod reports;
mod target;

use crate::compile::print;
use crate::tell;
use flags::{Flags, Question};
use lanewright_driver::{Error, Messages, Outputs, Source, ir};
use lanewright_text::{LLVM_VERSION, Platform};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

/// Types and constants are walked recursively, as deep as the reader's limit on nesting allows.
const STACK_BYTES: usize = 64 << 20;

pub const NO_BITCODE_TO_TERMINAL: &str =
    "bitcode is not written to a terminal: use `-S` for text, `-o` for a file, or `-f`";

pub fn main(arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let flags = flags::parse(arguments, passes::check)?;
    match flags.question {
        Some(Question::Help) => return print(flags::help()),
        Some(Question::Passes) => return print(passes::list()),
        Some(Question::Version) => {
            return print(format!("Lanewright {}, for LLVM version {LLVM_VERSION}\n", env!("CARGO_PKG_VERSION")));
        }
        None => {}
    }
    let count = if flags.needs_one_thread() { 1 } else { flags.threads };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build();
    threads.map_err(|error| format!("cannot start threads: {error}"))?.install(|| optimize(&flags))?;
    Ok(ExitCode::SUCCESS)
}

fn optimize(flags: &Flags) -> Result<(), Error> {
    let pipeline = passes::Plan::new(flags)?;
    if flags.print_pipeline {
        return print(format!("{}\n", pipeline.text())).map(drop);
    }
    let output = flags.output.as_deref().unwrap_or(Path::new("-"));
    let is_readable = flags.as_text || flags.disable_output;
    if !is_readable && !flags.force && output == Path::new("-") && io::stdout().is_terminal() {
        return Err(NO_BITCODE_TO_TERMINAL.to_owned().into());
    }
    let retarget = |platform: &mut Platform| {
        flags.triple.iter().for_each(|triple| platform.triple.clone_from(triple));
        flags.layout.iter().for_each(|layout| platform.layout.clone_from(layout));
    };
    let mut source = Source::read(flags.input.as_deref().unwrap_or(Path::new("-")))?;
    let mut messages = Messages::default();
    let outcome = ir::read(&source, &retarget, &mut messages).and_then(|module| {
        source.text = Vec::new();
        // Passes rely on valid IR, so it is verified for them whatever the flags say.
        let is_verified = !flags.disable_verify || !pipeline.is_empty();
        if is_verified { ir::verify(&source, &module, &mut messages).map(|()| module) } else { Ok(module) }
    });
    tell(&messages.to_string());
    let (mut module, mut outputs) = (outcome?, Outputs::default());
    target::apply(&mut module, flags)?;
    if flags.strip_debug {
        module.strip_debug_info();
    }
    if !pipeline.is_empty() {
        pipeline.run(&mut module, flags, &mut outputs)?;
        if !flags.disable_verify {
            let invalid = |error| Error::Internal(format!("the optimized module is not valid: {error}"));
            lanewright_verify::verify_module(&module).map_err(invalid)?;
        }
    }

    // The output may be the input, as it is written beside it and then renamed.
    if !flags.disable_output {
        outputs.add(output, ir::serialize(&module, flags.as_text)?);
    }
    // The process is about to end, which frees it much faster.
    std::mem::forget(module);
    Ok(outputs.write(&mut io::stdout())?)
}
