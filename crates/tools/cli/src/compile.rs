//! The default command, which stands in for `ispc`.

use crate::arguments::{Invocation, parse};
use crate::tell;
use lanewright_driver::{Error, Messages, Outputs, Source};
use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

pub fn main(arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let Invocation { job, inputs, quiet, answer } = parse(arguments)?;
    if let Some(answer) = answer {
        return print(answer);
    }
    let [input] = &inputs[..] else {
        return Err(match &inputs[..] {
            [first, second, ..] => {
                format!("one file is compiled at a time, not `{}` and `{}`", first.display(), second.display())
            }
            _ => "no file to compile; `--help` shows the usage".to_owned(),
        }
        .into());
    };
    let mut messages = Messages::default();
    let outcome = job.run(&Source::read(input)?, &mut messages);
    if !quiet {
        tell(&messages.to_string());
    }
    let outputs = outcome?;
    if outputs.is_empty() && !quiet && !job.options.warnings.off {
        tell("lanewright: warning: the source was only checked, as no `-o` or `-h` names an output\n");
    }
    outputs.write(&mut io::stdout())?;
    Ok(ExitCode::SUCCESS)
}

pub fn print(text: String) -> Result<ExitCode, Error> {
    let mut outputs = Outputs::default();
    outputs.add("-", text);
    outputs.write(&mut io::stdout())?;
    Ok(ExitCode::SUCCESS)
}
