//! Does one of clang's jobs that make code: its front end, our optimizer, and LLVM's code generator.
//!
//! Only clang can put a line of source to a message of the code generator, and apply `-W` flags to it. So a job that
//! draws one is given back to clang, as is one whose IR we do not support.

use super::clang::Clang;
use super::flags::{self, ACTIONS, Plan};
use super::job::Job;
use crate::optimizer::Optimizer;
use crate::process::{self, Scratch};
use crate::{is_listed, tell, warn};
use lanewright_driver::{Error, Source};
use lanewright_native::{Llc, Llvm};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{ExitCode, Output, Stdio};

/// The front end has acted on these, and would write its files again. The last would let invalid IR through.
const NOT_FOR_CODE: &str = "-v -verify* -ftime-trace* -stats-file=* -fmodule-output=* -serialize-diagnostic-file
    -diagnostic-log-file -header-include-file -disable-llvm-verifier";
/// Where the front end leaves its work, in the scratch folder.
pub const BITCODE: &str = "front.bc";
const STANDARD_INPUT: &str = "input";

pub struct Compile<'a> {
    pub job: &'a Job,
    pub plan: Plan,
    pub clang: &'a Clang,
    pub optimizer: &'a Optimizer,
    pub scratch: &'a Scratch,
}

impl Compile<'_> {
    pub fn run(&self) -> Result<ExitCode, Error> {
        if self.reads_standard_input() {
            self.scratch.write(STANDARD_INPUT, &Source::read(Path::new("-"))?.text)?;
        }
        let mut arguments = Vec::new();
        for (flag, words) in flags::split(self.job).filter(|flag| flag.0 != "-emit-llvm-uselists") {
            if is_listed(ACTIONS, &flag) {
                arguments.push("-emit-llvm-bc".into())
            } else {
                arguments.extend_from_slice(words)
            }
        }
        arguments.extend(["-disable-llvm-passes".into(), "-o".into(), self.scratch.path(BITCODE).into()]);
        arguments.push(self.input().to_owned());
        self.finish(&self.capture(&arguments)?)
    }

    /// All that follows the front end, which has left this output.
    pub fn finish(&self, front: &Output) -> Result<ExitCode, Error> {
        if !front.status.success() {
            return Ok(replay(front));
        }
        let bitcode = process::read(&self.scratch.path(BITCODE))?;
        let version = lanewright_bitcode::version(&bitcode).map_err(|_| self.clang.unusable())?;
        let name = self.input().to_string_lossy();
        let made = self.optimizer.run(&name, bitcode, self.plan.settings, version);
        match made.and_then(|optimized| self.generate(optimized.ir, optimized.triple, version)) {
            Ok(code) => {
                replay(front);
                code.map_or(Ok(()), |code| process::write(self.output(), code)).map(|()| ExitCode::SUCCESS)
            }
            Err(Error::Internal(message)) => Err(Error::Internal(format!("`{name}`: {message}"))),
            Err(cause) => {
                let cause = cause.to_string();
                warn(&format!("clang compiles `{name}` itself: {}", cause.lines().next().unwrap_or_default()));
                Ok(replay(&self.capture(&self.job.arguments)?))
            }
        }
    }

    /// Gives what is still to be written to the output.
    fn generate(&self, ir: Vec<u8>, triple: String, version: u32) -> Result<Option<Vec<u8>>, Error> {
        if let Some(flags) = self.plan.llc_flags.clone() {
            let llc = Llc { triple, opt_level: self.plan.settings.opt_level(), flags };
            // Another version would not know all of this clang's processors and features.
            if let Some(llvm) = Llvm::get().ok().filter(|llvm| llvm.version() == version && llvm.adopt_flags(&llc)) {
                let (object, warnings) = llvm.generate_as_llc(ir, &llc)?;
                return warnings.into_iter().next().map_or(Ok(Some(object)), |warning| Err(warning.into()));
            }
        }
        let kept = flags::split(self.job).filter(|flag| !is_listed(NOT_FOR_CODE, &flag.0) && flag.0 != "-x");
        let mut arguments: Vec<OsString> = kept.flat_map(|flag| flag.1).cloned().collect();
        // The front end has already spoken of any `-W` flag that it does not know.
        arguments.extend(["-Wno-unknown-warning-option", "-disable-llvm-passes", "-x", "ir"].map(OsString::from));
        arguments.push(self.scratch.write("optimized.bc", &ir)?.into());
        let output = self.capture(&arguments)?;
        match String::from_utf8_lossy(&output.stderr) {
            message if !message.is_empty() => Err(message.into_owned().into()),
            _ if !output.status.success() => Err(format!("its code generator failed with {}", output.status).into()),
            _ => Ok((self.output() == Path::new("-")).then_some(output.stdout)),
        }
    }

    fn input(&self) -> &OsStr {
        self.job.arguments.last().expect("a job that compiles has an input")
    }

    fn output(&self) -> &Path {
        Path::new(self.job.value("-o").unwrap_or("-".as_ref()))
    }

    fn reads_standard_input(&self) -> bool {
        self.input() == "-"
    }

    fn capture(&self, arguments: &[OsString]) -> Result<Output, Error> {
        let input = match self.reads_standard_input() {
            true => File::open(self.scratch.path(STANDARD_INPUT)).map_err(|error| error.to_string())?.into(),
            false => Stdio::inherit(),
        };
        process::capture(self.scratch.command(&self.job.program, arguments)?.stdin(input))
    }
}

fn replay(output: &Output) -> ExitCode {
    tell(&output.stderr);
    let is_written = io::stdout().write_all(&output.stdout).and_then(|()| io::stdout().flush()).is_ok();
    if output.status.code().is_none() {
        tell(format!("lanewright: error: clang ended with {}\n", output.status));
    }
    if is_written { process::exit_code(output.status) } else { ExitCode::FAILURE }
}
