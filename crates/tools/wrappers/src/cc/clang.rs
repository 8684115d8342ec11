//! Finding clang, and running its driver.

use super::job::{self, Job};
use crate::process::{self, Scratch};
use lanewright_bitcode::VERSIONS;
use lanewright_driver::Error;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

pub struct Clang {
    program: PathBuf,
    is_cxx: bool,
}

fn what_to_install() -> String {
    let (oldest, newest) = VERSIONS.into_inner();
    format!(
        "install LLVM's clang, version {oldest} to {newest} (on Debian, the package `clang-{newest}` or \
         `clang-{oldest}`), or set LANEWRIGHT_CLANG to its path"
    )
}

fn on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&name)).find(|path| path.is_file())
}

/// Of a program such as `/usr/bin/aarch64-linux-gnu-g++-12`, the `g++`.
fn compiler_name(program: &OsStr) -> Option<&str> {
    let name = Path::new(program).file_name()?.to_str()?;
    let name = name.strip_suffix(".exe").unwrap_or(name);
    let is_version = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let word = name.rsplit('-').find(|word| !is_version(word))?;
    let is_flag = program.as_encoded_bytes().starts_with(b"-") || program.as_encoded_bytes().starts_with(b"@");
    (!is_flag && crate::is_listed("clang clang++ cc c++ gcc g++", word)).then_some(word)
}

impl Clang {
    /// A launcher's first argument is the compiler, which is taken off.
    pub fn find(arguments: &mut Vec<OsString>, is_cxx: bool) -> Result<Clang, Error> {
        let Some(name) = arguments.first().and_then(|first| compiler_name(first)) else {
            return Ok(Clang { program: Clang::installed()?, is_cxx });
        };
        let is_cxx = is_cxx || name.ends_with("++");
        let program = PathBuf::from(arguments.remove(0));
        let found = if program.is_file() { Some(program.clone()) } else { on_path(&program.to_string_lossy()) };
        let real = found.and_then(|path| path.canonicalize().ok()).unwrap_or_default();
        let is_clang = |path: &Path| compiler_name(path.as_os_str()).is_some_and(|name| name.starts_with("clang"));
        if is_clang(&program) || is_clang(&real) {
            return Ok(Clang { program, is_cxx });
        }
        if env::current_exe().and_then(|own| own.canonicalize()).is_ok_and(|own| own == real) {
            return Ok(Clang { program: Clang::installed()?, is_cxx });
        }
        Err(Error::Other(format!(
            "as a launcher it needs clang, and was given `{}`; set CMAKE_C_COMPILER and CMAKE_CXX_COMPILER to clang's",
            program.display()
        )))
    }

    fn installed() -> Result<PathBuf, String> {
        if let Some(program) = env::var_os("LANEWRIGHT_CLANG").filter(|program| !program.is_empty()) {
            let found = Some(PathBuf::from(&program)).filter(|path| path.is_file());
            return found.or_else(|| on_path(program.to_str()?)).ok_or_else(|| {
                format!("LANEWRIGHT_CLANG names `{}`, which does not exist; {}", program.display(), what_to_install())
            });
        }
        let mut names = VERSIONS.rev().map(|version| format!("clang-{version}")).chain(["clang".to_owned()]);
        names.find_map(|name| on_path(&name)).ok_or_else(|| format!("no clang is on the path; {}", what_to_install()))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.is_cxx.then_some("--driver-mode=g++"));
        command
    }

    /// Runs the driver with its output captured, and gives the jobs that it ran or would have.
    pub fn logged(&self, arguments: &[OsString], scratch: &Scratch) -> Result<(Output, Vec<Job>), Error> {
        let (mut command, log) = (self.command(), scratch.path("jobs"));
        // The driver would see only our pipe.
        let has_colors = io::stderr().is_terminal()
            && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_some_and(|terminal| terminal != "dumb");
        command.args(has_colors.then_some("-fcolor-diagnostics")).args(arguments);
        command.env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
        // The files between jobs get names in our folder.
        command.env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, scratch.folder());
        let output = process::capture(&mut command)?;
        Ok((output, job::parse_log(&fs::read(log).unwrap_or_default())))
    }

    pub fn check_version(&self) -> Result<(), Error> {
        let output = process::capture(self.command().arg("-dumpversion"))?;
        let text = String::from_utf8_lossy(&output.stdout);
        match text.trim().split('.').next().and_then(|major| major.parse().ok()) {
            Some(major) if VERSIONS.contains(&major) => Ok(()),
            _ => Err(self.unusable()),
        }
    }

    pub fn unusable(&self) -> Error {
        Error::Other(format!("cannot read the IR of `{}`; {}", self.program.display(), what_to_install()))
    }
}

#[test]
fn compilers_are_known_by_name() {
    let name = |program: &'static str| compiler_name(OsStr::new(program));
    assert_eq!(name("/usr/bin/aarch64-linux-gnu-g++-12"), Some("g++"));
    assert_eq!(name("clang-22.1.exe"), Some("clang"));
    assert_eq!(name("bin/lanewright-cc"), Some("cc"));
    assert_eq!(["a.cc", "clang.o", "-cc", "-I/src/clang", "@dir/cc"].map(name), [None; 5]);
}
