//! `lanewright cargo`: Cargo, with a target folder of its own and a wrapper round rustc.
//!
//! The wrapper has rustc leave each crate as one module of unoptimized bitcode. Where that lands in a library's archive,
//! the wrapper replaces it by an object. Where rustc hands it to the linker, a second wrapper does. Both are links to
//! this program.

mod linker;
mod objects;
mod rustc;

pub use linker::linker;
pub use rustc::rustc;

use crate::process::{self, Scratch};
use crate::warn;
use lanewright_driver::Error;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

/// The names of the links. From the last, rustc gathers that the linker is not to be its own lld.
pub const RUSTC: &str = "lanewright-rustc";
pub const LINKER: &str = "lanewright-linker";
pub const LINKER_AS_GCC: &str = "lanewright-linker-gcc";

/// The variables that tell the wrapper the folder of the links, and the wrapper that the user had.
const LINKS: &str = "LANEWRIGHT_CARGO_LINKS";
const INNER_WRAPPER: &str = "LANEWRIGHT_CARGO_WRAPPER";
/// In the folder of the links, once a crate has been left to rustc. One warning is enough for a build.
const WARNED: &str = "warned";
/// Ours is this folder inside Cargo's.
const SUBFOLDER: &str = "lanewright";

pub fn cargo(mut arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let mut command = Command::new("cargo");
    if !cfg!(target_os = "linux") {
        warn("`lanewright cargo` optimizes only on Linux, so rustc does all the work");
        return process::hand_over(command.args(arguments));
    }
    // A Cargo that a build script or a test runs is set up already.
    if env::var_os(LINKS).is_some() && env::var_os("RUSTC_WRAPPER").is_some_and(|path| is_our_wrapper(&path)) {
        return process::hand_over(command.args(arguments));
    }
    let (target, build) = folders(&mut arguments);
    // With no project, as for `cargo install`, Cargo builds in a temporary folder.
    let scratch = target.is_none().then(Scratch::new).transpose()?;
    let links = match (&target, &scratch) {
        (Some(target), _) => target.join(".wrappers"),
        (None, scratch) => scratch.as_ref().expect("it was just made").path("wrappers"),
    };
    make_links(&links).map_err(|error| format!("cannot make links in `{}`: {error}", links.display()))?;
    let inner = env::var_os("RUSTC_WRAPPER").or_else(|| env::var_os("CARGO_BUILD_RUSTC_WRAPPER"));
    command.args(arguments).env("RUSTC_WRAPPER", links.join(RUSTC)).env(LINKS, &links);
    command.env(INNER_WRAPPER, inner.unwrap_or_default());
    command.envs(target.map(|folder| ("CARGO_TARGET_DIR", folder)));
    command.envs(build.map(|folder| ("CARGO_BUILD_BUILD_DIR", folder)));
    match scratch {
        Some(_) => process::run(&mut command).map(process::exit_code),
        None => process::hand_over(&mut command),
    }
}

fn is_our_wrapper(path: &OsStr) -> bool {
    Path::new(path).file_name() == Some(RUSTC.as_ref())
}

/// Where each value of one of Cargo's own flags is: the place of its word, and the value.
fn values<'a>(arguments: &'a [OsString], flag: &str) -> Vec<(usize, &'a OsStr)> {
    let own = &arguments[..arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len())];
    let value = |place: usize| match own[place].to_str()?.strip_prefix(flag)? {
        "" => Some((place + 1, &**own.get(place + 1)?)),
        rest => Some((place, rest.strip_prefix('=')?.as_ref())),
    };
    (0..own.len()).filter_map(value).collect()
}

/// Our folder for artefacts, and that for intermediate files if Cargo's is another. A `--target-dir` is changed to ours.
fn folders(arguments: &mut [OsString]) -> (Option<PathBuf>, Option<PathBuf>) {
    let mut query = Command::new("cargo");
    query.args(arguments.first().filter(|first| first.as_encoded_bytes().starts_with(b"+")));
    query.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    for flag in ["--manifest-path", "--config"] {
        query.args(values(arguments, flag).into_iter().flat_map(|(_, value)| [flag.as_ref(), value]));
    }
    // If this fails for another reason than that there is no project, Cargo is about to say why.
    let answer = query.output().ok().and_then(|output| serde_json::from_slice(&output.stdout).ok());
    let answer: serde_json::Value = answer.unwrap_or_default();
    let [mut target, build] =
        ["target_directory", "build_directory"].map(|key| answer[key].as_str().map(PathBuf::from));
    let build = build.filter(|build| Some(build) != target.as_ref());
    if let Some((place, value)) = values(arguments, "--target-dir").pop() {
        target = Some(value.into());
        let last = Path::new(&arguments[place]).join(SUBFOLDER);
        arguments[place] = last.into();
    }
    let target = target.or_else(|| env::var_os("CARGO_TARGET_DIR").map(PathBuf::from));
    let ours = |folder: PathBuf| std::path::absolute(folder.join(SUBFOLDER)).ok();
    (target.and_then(ours), build.and_then(ours))
}

fn make_links(folder: &Path) -> io::Result<()> {
    let program = env::current_exe()?;
    fs::create_dir_all(folder)?;
    fs::remove_file(folder.join(WARNED)).ok();
    for link in [RUSTC, LINKER, LINKER_AS_GCC].map(|name| folder.join(name)) {
        if fs::read_link(&link).is_ok_and(|old| old == program) {
            continue;
        }
        // Another build may be using the old one.
        #[cfg(unix)]
        tempfile::Builder::new().make_in(folder, |new| std::os::unix::fs::symlink(&program, new))?.persist(link)?;
    }
    Ok(())
}
