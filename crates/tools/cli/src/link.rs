//! `lanewright link`, which stands in for `llvm-link`.

use crate::compile::print;
use crate::tell;
use lanewright_driver::{Error, Messages, Outputs, Source, ir};
use lanewright_ir::Module;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const USAGE: &str = "Usage: lanewright link [FLAGS] FILE...

Links files of LLVM IR, text or bitcode, into one module.

  -o FILE   Write to FILE, not to standard output
  -S        Write text, not bitcode
  -f        Write bitcode even to a terminal
";

fn read(path: &Path) -> Result<(String, Module), Error> {
    let (source, mut messages) = (Source::read(path)?, Messages::default());
    let module = ir::read(&source, &|_| {}, &mut messages)
        .and_then(|module| ir::verify(&source, &module, &mut messages).map(|()| module));
    tell(&messages.to_string());
    Ok((source.name().to_string(), module?))
}

pub fn main(arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let (mut inputs, mut output, mut as_text, mut force) = (Vec::<PathBuf>::new(), PathBuf::from("-"), false, false);
    let mut rest = arguments.into_iter();
    while let Some(argument) = rest.next() {
        let whole = argument.to_string_lossy();
        match whole.strip_prefix("--").or(whole.strip_prefix('-')).filter(|flag| !flag.is_empty()) {
            None => inputs.push(argument.into()),
            Some("o") => output = rest.next().ok_or("`-o` must be followed by FILE".to_owned())?.into(),
            Some(flag) if flag.starts_with("o=") => output = flag[2..].into(),
            Some("S") => as_text = true,
            Some("f") => force = true,
            Some("help" | "h") => return print(USAGE.to_owned()),
            Some(flag) => return Err(format!("unknown flag `-{flag}`; `-help` lists the flags").into()),
        }
    }
    if !as_text && !force && output == Path::new("-") && io::stdout().is_terminal() {
        return Err(crate::opt::NO_BITCODE_TO_TERMINAL.to_owned().into());
    }
    let bytes = ir::with_large_stack(|| {
        let module = lanewright_link::link(&inputs.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?)?;
        lanewright_verify::verify_module(&module).map_err(|error| format!("the files do not fit together: {error}"))?;
        ir::serialize(&module, as_text)
    })?;
    let mut outputs = Outputs::default();
    inputs.iter().for_each(|input| outputs.protect(input));
    outputs.add(&output, bytes);
    outputs.write(&mut io::stdout())?;
    Ok(ExitCode::SUCCESS)
}
