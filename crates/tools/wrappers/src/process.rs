//! Running other programs, and the files that pass between them.

use lanewright_driver::{Error, Outputs};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Output};
use std::{fs, io};
use tempfile::TempDir;

/// In bytes. Every system takes a command line of this length.
pub const LONGEST_COMMAND_LINE: usize = 30_000;

fn cannot_run(command: &Command, error: io::Error) -> Error {
    Error::Other(format!("cannot run `{}`: {error}", command.get_program().display()))
}

pub fn run(command: &mut Command) -> Result<ExitStatus, Error> {
    command.status().map_err(|error| cannot_run(command, error))
}

pub fn capture(command: &mut Command) -> Result<Output, Error> {
    command.output().map_err(|error| cannot_run(command, error))
}

/// Replaces this process where the system can, so that signals reach the program.
pub fn hand_over(command: &mut Command) -> Result<ExitCode, Error> {
    #[cfg(unix)]
    {
        let error = std::os::unix::process::CommandExt::exec(command);
        Err(cannot_run(command, error))
    }
    #[cfg(not(unix))]
    run(command).map(exit_code)
}

pub fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}

pub fn length(arguments: &[OsString]) -> usize {
    arguments.iter().map(|argument| argument.len() + 1).sum()
}

/// A word that another program has written to a file.
pub fn word_from(bytes: Vec<u8>) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    String::from_utf8_lossy(&bytes).into_owned().into()
}

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    Ok(fs::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?)
}

/// Whole or not at all. The path `-` is standard output.
pub fn write(path: &Path, contents: Vec<u8>) -> Result<(), Error> {
    let mut outputs = Outputs::default();
    outputs.add(path, contents);
    Ok(outputs.write(&mut io::stdout())?)
}

/// Removes what a failed step has left, or what an earlier build did. A device stays.
pub fn discard(output: &Path) {
    if output != Path::new("-") && fs::symlink_metadata(output).is_ok_and(|metadata| metadata.is_file()) {
        fs::remove_file(output).ok();
    }
}

/// A folder for temporary files, which go when it does.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Scratch, Error> {
        let folder = TempDir::with_prefix("lanewright-");
        Ok(Scratch(folder.map_err(|error| format!("cannot make a temporary folder: {error}"))?))
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &[u8]) -> Result<PathBuf, Error> {
        let path = self.path(name);
        fs::write(&path, contents).map_err(|error| format!("cannot write `{}`: {error}", path.display()))?;
        Ok(path)
    }

    /// Too many arguments go in a response file, but for the first, which may tell the program what it is.
    pub fn command(&self, program: &OsStr, arguments: &[OsString]) -> Result<Command, Error> {
        let mut command = Command::new(program);
        if length(arguments) <= LONGEST_COMMAND_LINE {
            command.args(arguments);
            return Ok(command);
        }
        let mut text = Vec::new();
        for argument in &arguments[1..] {
            text.push(b'"');
            for &byte in argument.as_encoded_bytes() {
                text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\').into_iter().chain([byte]));
            }
            text.extend(b"\"\n");
        }
        let mut reference = OsString::from("@");
        reference.push(self.write("arguments", &text)?);
        command.arg(&arguments[0]).arg(reference);
        Ok(command)
    }
}
