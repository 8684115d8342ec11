//! The `lanewright` command: it picks a subcommand, and turns the outcome into a message and an exit status.

mod allocator;
mod arguments;
mod check;
mod compile;
mod flags;
mod help;
mod link;
mod lsp;
mod opt;
mod run;

use lanewright_driver::Error;
use lanewright_wrappers as wrappers;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::{env, panic};

#[global_allocator]
static ALLOCATOR: allocator::Mimalloc = allocator::Mimalloc;

/// The exit status for a bug of ours. It is `EX_SOFTWARE`.
const INTERNAL_ERROR: u8 = 70;

/// A command takes the arguments that follow its name.
type Command = fn(Vec<OsString>) -> Result<ExitCode, Error>;

const SUBCOMMANDS: &[(&str, Command)] = &[
    ("c++", wrappers::cxx),
    ("cargo", wrappers::cargo),
    ("cc", wrappers::cc),
    ("check", check::main),
    ("link", link::main),
    ("lsp", lsp::main),
    ("opt", opt::main),
    ("run", run::main),
];
/// A link with one of these names is that command.
const LINK_NAMES: &[(&str, Command)] = &[
    ("ispc", compile::main),
    ("opt", opt::main),
    ("lanewright-cc", wrappers::cc),
    ("lanewright-c++", wrappers::cxx),
    (wrappers::RUSTC, wrappers::rustc),
    (wrappers::LINKER, wrappers::linker),
    (wrappers::LINKER_AS_GCC, wrappers::linker),
];

fn main() -> ExitCode {
    // Windows gives the first thread 1 MiB of stack, which is too little for the deepest types.
    const STACK_BYTES: usize = 64 << 20;
    match cfg!(windows).then(|| std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run_command)) {
        Some(Ok(thread)) => thread.join().unwrap_or(ExitCode::from(INTERNAL_ERROR)),
        _ => run_command(),
    }
}

fn run_command() -> ExitCode {
    if env::var_os("RUST_BACKTRACE").is_none() {
        // A panic comes back as an error, with the pass and the function where those are known.
        panic::set_hook(Box::new(|_| {}));
    }
    lanewright_driver::spare_address_space();
    let mut arguments = env::args_os();
    let program = arguments.next().unwrap_or_default();
    let mut arguments: Vec<OsString> = arguments.collect();
    let find = |table: &[(&str, Command)], name: Option<&std::ffi::OsStr>| {
        table.iter().find(|row| name.is_some_and(|name| is_named(name, row.0))).map(|row| row.1)
    };
    let command = find(LINK_NAMES, Path::new(&program).file_stem()).or_else(|| {
        find(SUBCOMMANDS, arguments.first().map(OsString::as_os_str)).inspect(|_| drop(arguments.remove(0)))
    });
    let outcome = panic::catch_unwind(|| command.unwrap_or(compile::main)(arguments));
    outcome
        .unwrap_or_else(|payload| Err(Error::Internal(lanewright_pipeline::panic_message(&*payload))))
        .unwrap_or_else(|error| {
            complain(&error);
            ExitCode::from(if matches!(error, Error::Internal(_)) { INTERNAL_ERROR } else { 1 })
        })
}

/// Windows finds `ispc.exe` as `ISPC.EXE` too.
fn is_named(name: &std::ffi::OsStr, wanted: &str) -> bool {
    if cfg!(windows) { name.eq_ignore_ascii_case(wanted) } else { name == wanted }
}

fn complain(error: &Error) {
    match error {
        Error::InSource => {}
        Error::Other(message) => tell(&format!("lanewright: error: {message}\n")),
        Error::Internal(message) => {
            tell(&format!("lanewright: internal error, which is a bug in Lanewright: {message}\n"))
        }
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
fn tell(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}
