//! Work done by a `clang` program, where there is no libLLVM.

use crate::{Error, Format, Task};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

pub fn version(program: &Path) -> Result<u32, String> {
    let output = Command::new(program).arg("-dumpversion").output().map_err(|error| error.to_string())?;
    let text = String::from_utf8_lossy(&output.stdout);
    text.split('.').next().and_then(|major| major.trim().parse().ok()).ok_or_else(|| "it reports no version".into())
}

pub fn run(program: &Path, input: &[u8], task: &Task) -> Result<Vec<u8>, Error> {
    let mut command = Command::new(program);
    command.args(["-x", "ir", "-", "-o", "-", "-w", "-Xclang", "-disable-llvm-passes"]);
    match task {
        Task::Generate(machine, format) => {
            command.arg(if *format == Format::Object { "-c" } else { "-S" });
            command.arg(format!("--target={}", machine.triple)).arg(format!("-O{}", machine.opt_level));
            command.arg(if machine.position_independent { "-fPIC" } else { "-fno-pic" });
            command.args(machine.large_code_model.then_some("-mcmodel=large"));
            command.args(machine.intel_syntax.then_some("-masm=intel"));
            let cpu = [("-target-cpu", machine.cpu.as_str())];
            let features = machine.features.split(',').map(|feature| ("-target-feature", feature));
            for (flag, value) in cpu.into_iter().chain(features).filter(|(_, value)| !value.is_empty()) {
                command.args(["-Xclang", flag, "-Xclang", value]);
            }
        }
        Task::WriteBitcode | Task::WriteText => {
            command.args(["-emit-llvm", if matches!(task, Task::WriteText) { "-S" } else { "-c" }]);
            // Without this, clang would give the module the host's triple.
            command.args(triple_of(input).map(|triple| format!("--target={triple}")));
        }
    }
    let output = feed(&mut command, input).map_err(|error| Error::Failed(format!("{}: {error}", program.display())))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(Error::Failed(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().into())),
    }
}

fn triple_of(text: &[u8]) -> Option<&str> {
    str::from_utf8(text).ok()?.lines().find_map(|line| line.strip_prefix("target triple = \"")?.strip_suffix('"'))
}

fn feed(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    command.stdin(file).output()
}
