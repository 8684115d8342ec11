//! `lanewright run`: compile, link, and run `main`.
//!
//! A program that is ISPC alone is linked in memory, and any other by the system's C compiler. Either runs in a process
//! of its own, so that this one can say how it ended.

use crate::arguments::{Invocation, parse};
use crate::compile::print;
use crate::tell;
use lanewright_driver::{Emit, Error, Job, Messages, Options, Source, ir};
use lanewright_jit::Image;
use lanewright_target::Os;
use std::ffi::{CString, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, fs, io};

const TASK_SYSTEM: &str = include_str!("tasks.c");
/// Files that go to the C compiler as they are.
const CPP_EXTENSIONS: [&str; 3] = ["cc", "cpp", "cxx"];
const OTHER_EXTENSIONS: [&str; 5] = ["c", "s", "o", "a", "so"];
/// The first argument of the process that links objects in memory and runs them.
const IN_MEMORY: &str = "--objects-in-memory";

pub fn main(mut arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let own_count = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    let program_arguments: Vec<_> = arguments.drain(own_count..).skip(1).collect();
    if arguments.first().is_some_and(|first| first == IN_MEMORY) {
        return run_in_memory(&arguments[1..], program_arguments);
    }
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
    let options = &job.options;
    // A debugger does not see code that is linked in memory.
    let mut is_alone = files.is_empty() && !options.sanitize_address && !options.debug_info;
    is_alone &= cfg!(target_arch = "x86_64") && options.os.is_none_or(|os| os == Os::host());
    for (index, source) in sources.iter().enumerate() {
        let source = Source::read(source)?;
        is_alone &= !ir::is_ir(&source);
        let job = Job { output: Some(folder.path().join(format!("{index}.o"))), ..job.clone() };
        let mut messages = Messages::default();
        let outcome = job.run(&source, &mut messages);
        if !quiet {
            tell(&messages.to_string());
        }
        outcome?.write(&mut io::stdout())?;
    }
    let mut objects = fs::read_dir(&folder).map_err(failure)?.flatten().map(|entry| entry.path()).collect::<Vec<_>>();
    objects.retain(|path| has_extension(path, &["o"]));
    objects.sort();
    // What cannot be linked in memory may yet be a matter for the linker, such as a function of a static library.
    let obstacle = match is_alone.then(|| load(&objects)) {
        Some(Ok(image)) if image.address("main").is_none() => {
            return Err("there is no `main`; a program starts at `export uniform int main()`".to_owned().into());
        }
        Some(Ok(_)) => {
            let own = env::current_exe().map_err(|error| format!("cannot find this program: {error}"))?;
            return run(Command::new(own).args(["run", IN_MEMORY]).args(objects).arg("--").args(program_arguments));
        }
        Some(Err(cause)) => cause + "\nnote: ",
        None => String::new(),
    };
    if objects.iter().any(|object| launches_tasks(object)) {
        objects.push(folder.path().join("tasks.c"));
        fs::write(folder.path().join("tasks.c"), TASK_SYSTEM).map_err(failure)?;
    }
    files.splice(..0, objects);

    let program = folder.path().join("program");
    link(&files, &job.options, &program).map_err(|cause| obstacle + &cause)?;
    run(Command::new(&program).args(program_arguments))
}

fn run(program: &mut Command) -> Result<ExitCode, Error> {
    Ok(exit_code(program.status().map_err(|error| format!("cannot run the program: {error}"))?))
}

fn load(objects: &[impl AsRef<Path>]) -> Result<Image, String> {
    let objects = objects.iter().map(fs::read).collect::<Result<Vec<_>, _>>();
    let objects = objects.map_err(|error| format!("cannot read an object: {error}"))?;
    Image::load(&objects.iter().map(Vec::as_slice).collect::<Vec<_>>(), &|_| None)
}

fn run_in_memory(objects: &[OsString], arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    // Rust's start-up code changes how these end a process.
    #[cfg(unix)]
    for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: this restores the default.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    let image = load(objects)?;
    let arguments = ["program".into()].into_iter().chain(arguments).map(OsString::into_encoded_bytes);
    let arguments: Vec<_> = arguments.map(|bytes| CString::new(bytes).unwrap_or_default()).collect();
    // SAFETY: this process is there to run the user's program.
    let status = unsafe { lanewright_jit::run_main(&image, &arguments) };
    // The C library may still call into it at exit.
    std::mem::forget(image);
    Ok(ExitCode::from(status.map_err(|error| error.to_string())? as u8))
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
        if signal == libc::SIGILL {
            tell("note: it ran into a trap, or this CPU lacks the instructions of its `--target`\n");
        }
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().unwrap_or(1) as u8)
}
