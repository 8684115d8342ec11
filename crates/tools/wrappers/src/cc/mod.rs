//! `lanewright cc` and `lanewright c++`.
//!
//! Clang's driver alone knows what a command line means, so it is asked for its jobs. We do those that compile, and run
//! the others as they are. Starting clang is dear beside a small file, so [`shortcut`] spares that question for the
//! command lines that builds mostly have.

mod clang;
mod compile;
mod flags;
mod job;
mod shortcut;

use crate::optimizer::Optimizer;
use crate::process::{self, Scratch};
use crate::{tell, warn};
use clang::Clang;
use compile::Compile;
use flags::Kind;
use job::Job;
use lanewright_driver::Error;
use shortcut::Shortcut;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::ExitCode;

pub fn cc(arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    main(arguments, false)
}

pub fn cxx(arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    main(arguments, true)
}

fn main(mut arguments: Vec<OsString>, is_cxx: bool) -> Result<ExitCode, Error> {
    let optimizer = Optimizer::new();
    let clang = Clang::find(&mut arguments, is_cxx)?;
    let outcome = match Shortcut::of(&arguments) {
        Some(Shortcut::NothingToCompile) => None,
        Some(Shortcut::OneSource(source)) => match source.compile(&clang, &optimizer, &arguments)? {
            Some(status) => Some(status),
            None => plan_and_run(&clang, &optimizer, &arguments)?,
        },
        None if arguments.iter().any(|argument| argument == "-###") => None,
        None => plan_and_run(&clang, &optimizer, &arguments)?,
    };
    outcome.map_or_else(|| process::hand_over(clang.command().args(&arguments)), Ok)
}

/// Nothing if clang is to do it all.
fn plan_and_run(clang: &Clang, optimizer: &Optimizer, arguments: &[OsString]) -> Result<Option<ExitCode>, Error> {
    let scratch = Scratch::new()?;
    // First, since all that follows `--` is an input.
    let (output, jobs) = clang.logged(&[&["-fdriver-only".into()], arguments].concat(), &scratch)?;
    let kinds: Vec<Kind> = jobs.iter().map(flags::kind).collect();
    if !output.status.success() {
        clang.check_version()?;
    } else if let Some(cause) = kinds.iter().find_map(Kind::cause_of_handing_over) {
        warn(&format!("{cause} needs LLVM's own passes, so clang does all the work"));
        return Ok(None);
    } else if !kinds.iter().any(|kind| matches!(kind, Kind::Compile(_))) {
        return Ok(None);
    }
    tell(&output.stderr);
    io::stdout().write_all(&output.stdout).ok();
    if !output.status.success() {
        return Ok(Some(process::exit_code(output.status)));
    }

    // As with clang, a failure stops only the jobs that need its output.
    let (mut status, mut missing) = (ExitCode::SUCCESS, Vec::<&OsStr>::new());
    for (job, kind) in jobs.iter().zip(kinds) {
        if !job.arguments.iter().any(|argument| missing.contains(&&**argument)) {
            let own = match kind {
                Kind::Compile(plan) => Compile { job, plan, clang, optimizer, scratch: &scratch }.run(),
                _ => run_tool(job, &scratch),
            };
            match job.discard_output_on_failure(own)? {
                ExitCode::SUCCESS => continue,
                own if status == ExitCode::SUCCESS => status = own,
                _ => {}
            }
        }
        missing.extend(job.value("-o"));
    }
    Ok(Some(status))
}

fn run_tool(job: &Job, scratch: &Scratch) -> Result<ExitCode, Error> {
    let status = process::run(&mut scratch.command(&job.program, &job.arguments)?)?;
    if !status.success() && !job.is_clang() {
        tell(format!(
            "lanewright: error: `{}` failed with {status} (use -v to see the command)\n",
            job.program.display()
        ));
    }
    Ok(process::exit_code(status))
}
