//! `lanewright check`: link the files, and run `main` in the interpreter that looks for memory errors.

use crate::arguments::{Invocation, parse};
use crate::compile::print;
use crate::tell;
use lanewright_driver::{Error, Messages, Outputs, Source, ir};
use lanewright_exec::{Host, Limits, Outcome};
use std::ffi::OsString;
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::process::ExitCode;

const USAGE: &str = "\
Usage: lanewright check [FLAGS] FILE... [-- ARGUMENTS]

Links .ispc, .ll and .bc files, runs `main`, and reports memory errors with their line and lane.

  --report=FILE     Also write the findings as JSON Lines
  --max-steps=N     Stop after N jumps and calls
  --max-memory=MIB  Let the program allocate this much (2048)
  --max-depth=N     Let calls nest this deep (100000)

It also takes the compiler's flags, such as --target, -D and -I.
";

/// Takes this command's own flags out of `arguments`.
fn own_flags(arguments: &mut Vec<OsString>) -> Result<(Option<PathBuf>, Limits), String> {
    let (mut report, mut limits) = (None, Limits::default());
    let mut rest = std::mem::take(arguments).into_iter();
    while let Some(argument) = rest.next() {
        let text = argument.to_string_lossy();
        let (name, value) = text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value.into())));
        if !["--report", "--max-steps", "--max-memory", "--max-depth"].contains(&name) {
            arguments.push(argument);
            continue;
        }
        let value: OsString = value.or_else(|| rest.next()).ok_or_else(|| format!("`{name}` needs a value"))?;
        let number = || value.to_string_lossy().parse::<u64>().map_err(|_| format!("`{name}` takes a number"));
        match name {
            "--max-steps" => limits.steps = number()?,
            "--max-memory" => limits.memory_bytes = number()?.saturating_mul(1 << 20),
            "--max-depth" => limits.call_depth = number()? as usize,
            _ => report = Some(value.into()),
        }
    }
    Ok((report, limits))
}

pub fn main(mut arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let own_count = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    let program_arguments: Vec<_> = arguments.drain(own_count..).skip(1).collect();
    if arguments.iter().any(|argument| argument == "--help") {
        return print(USAGE.to_owned());
    }
    let (report, limits) = own_flags(&mut arguments)?;
    let Invocation { job, inputs, quiet, answer } = parse(arguments)?;
    if let Some(answer) = answer {
        return print(answer);
    }
    let Some(first) = inputs.first() else { return Err("no file to check".to_owned().into()) };
    let arguments = [first.clone().into_os_string()].into_iter().chain(program_arguments);
    let arguments = arguments.map(OsString::into_encoded_bytes).collect();
    let Outcome { status, findings, heap } = ir::with_large_stack(|| {
        let mut messages = Messages::default();
        let read = |path: &PathBuf| {
            Ok((path.display().to_string(), ir::unoptimized(&Source::read(path)?, &job.options, &mut messages)?))
        };
        let modules = inputs.iter().map(read).collect::<Result<Vec<_>, Error>>();
        tell(&if quiet && modules.is_ok() { String::new() } else { messages.to_string() });
        let (input, output, errors) = (&mut io::stdin().lock(), &mut BufWriter::new(io::stdout()), &mut io::stderr());
        Ok(lanewright_exec::check(
            &lanewright_link::link(&modules?)?,
            Host { arguments, input, output, errors, limits },
        ))
    })?;
    if !quiet {
        heap.iter().for_each(|heap| tell(&format!("{heap}\n")));
        let total: u64 = findings.iter().map(|finding| finding.count).sum();
        tell(&format!("findings: {}, and {} repeats\n", findings.len(), total - findings.len() as u64));
    }
    let mut outputs = Outputs::default();
    inputs.iter().for_each(|input| outputs.protect(input));
    if let Some(path) = report {
        outputs.add(path, findings.iter().map(|finding| finding.to_json() + "\n").collect::<String>());
    }
    outputs.write(&mut io::stdout())?;
    let status = status?;
    Ok(ExitCode::from(if findings.is_empty() { status } else { 1 }))
}
