//! `lanewright run`: compile, link with the system's C compiler, and run `main`.

use crate::arguments::{Invocation, parse};
use crate::compile::print;
use crate::tell;
use lanewright_driver::{Emit, Error, Job, Messages, Options, Source};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, fs, io};

const TASK_SYSTEM: &str = include_str!("tasks.c");
/// Files that go to the C compiler as they are.
const CPP_EXTENSIONS: [&str; 3] = ["cc", "cpp", "cxx"];
const OTHER_EXTENSIONS: [&str; 5] = ["c", "s", "o", "a", "so"];

pub fn main(mut arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let own_count = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    let program_arguments: Vec<_> = arguments.drain(own_count..).skip(1).collect();
    let Invocation { mut job, inputs, quiet, answer } = parse(arguments)?;
    if let Some(answer) = answer {
        return print(answer);
    }
    if inputs.is_empty() {
        return Err("no file to run".to_owned().into());
    }
    if job.output.is_some() || job.options.emit != Emit::Object {
        return Err("`run` writes no code, so it takes neither `-o` nor a kind of output".to_owned().into());
    }
    job.options.position_independent = true;

    let failure = |error: io::Error| format!("cannot use a temporary folder: {error}");
    let folder = tempfile::tempdir().map_err(failure)?;
    let (mut files, sources): (Vec<_>, Vec<_>) = inputs
        .into_iter()
        .partition(|path| has_extension(path, &CPP_EXTENSIONS) || has_extension(path, &OTHER_EXTENSIONS));
    for (index, source) in sources.iter().enumerate() {
        let job = Job { output: Some(folder.path().join(format!("{index}.o"))), ..job.clone() };
        let mut messages = Messages::default();
        let outcome = job.run(&Source::read(source)?, &mut messages);
        if !quiet {
            tell(&messages.to_string());
        }
        outcome?.write(&mut io::stdout())?;
    }
    let mut objects = fs::read_dir(&folder).map_err(failure)?.flatten().map(|entry| entry.path()).collect::<Vec<_>>();
    objects.sort();
    if objects.iter().any(|object| launches_tasks(object)) {
        objects.push(folder.path().join("tasks.c"));
        fs::write(folder.path().join("tasks.c"), TASK_SYSTEM).map_err(failure)?;
    }
    files.splice(..0, objects);

    let program = folder.path().join("program");
    link(&files, &job.options, &program)?;
    let status = Command::new(&program).args(program_arguments).status();
    Ok(exit_code(status.map_err(|error| format!("cannot run the program: {error}"))?))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| path.extension().is_some_and(|own| own == *extension))
}

fn launches_tasks(object: &Path) -> bool {
    let names: [&[u8]; 2] = [b"ISPCLaunch", b"ISPCSync"];
    fs::read(object).is_ok_and(|bytes| names.iter().any(|name| bytes.windows(name.len()).any(|window| window == *name)))
}

fn link(files: &[PathBuf], options: &Options, program: &Path) -> Result<(), String> {
    let (compiler, libraries): (OsString, &[&str]) = match (env::var_os("CC"), cfg!(windows)) {
        (named, false) => (named.unwrap_or("cc".into()), &["-lm", "-pthread"]),
        (Some(named), true) => (named, &[]),
        // That is where Microsoft keeps `printf`.
        (None, true) => ("clang".into(), &["-llegacy_stdio_definitions"]),
    };
    let mut command = Command::new(&compiler);
    command.arg("-O1").args(files).args(libraries).arg("-o").arg(program);
    command.args(options.sanitize_address.then_some("-fsanitize=address"));
    command.args(options.include_paths.iter().flat_map(|path| ["-I".as_ref(), path.as_os_str()]));
    if files.iter().any(|path| has_extension(path, &CPP_EXTENSIONS)) {
        command.arg(if cfg!(target_vendor = "apple") { "-lc++" } else { "-lstdc++" });
    }
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err("linking failed; a program starts at `export uniform int main()`".to_owned()),
        Err(error) => Err(format!("cannot run `{}` to link; CC names another C compiler: {error}", compiler.display())),
    }
}

/// The program's own status, or a shell's for a signal.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        tell(&format!("lanewright: the program ended with {status}\n"));
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().unwrap_or(1) as u8)
}
