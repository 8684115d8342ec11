//! The command lines that need no question to clang's driver beforehand.
//!
//! To compile one source, the driver runs the front end at once, and logs the job as it does. That log decides: if it
//! is not the one job that was expected, the work is thrown away and done the long way. So these tables affect only speed.

use super::clang::Clang;
use super::compile::{BITCODE, Compile};
use super::flags::{self, Kind, NEED_PASSES};
use super::job::Job;
use crate::is_listed;
use crate::optimizer::Optimizer;
use crate::process::{self, LONGEST_COMMAND_LINE, Scratch};
use lanewright_driver::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const ORDINARY: &str = "-D* -U* -I* -L* -l* -W* -O* -f* -m* -g* -w -s -std=* -stdlib=* --target=* --sysroot=* -isystem*
    -pedantic* -ansi -pthread -pipe -MP -shared -static* -pie -no-pie -rdynamic -nostd* -Qunused-arguments";
const ORDINARY_WITH_VALUE: &str = "-D -U -I -L -l -include -isystem -iquote -idirafter -isysroot -target";
/// These would pass for ordinary, but take a value, make other jobs, or name files after the output.
const UNUSUAL: &str =
    "-mllvm -Wp,* -gsplit-dwarf* -gcodeview -gen-* -fno-integrated-* -fstack-usage -ftime-trace* -fmodule*
    -fprofile* -fsave-optimization-record* -fsyntax-only -fdriver-only -fxray* -fproc-stat-report*";
const SOURCES: &str = "c cc cpp cxx c++ C i ii";
const LINKED: &str = "o a so obj lib dylib";
const FRONT_END_ONLY: [&str; 2] = ["-emit-llvm-bc", "-disable-llvm-passes"];

#[derive(Debug, PartialEq)]
pub enum Shortcut {
    /// It only preprocesses or links.
    NothingToCompile,
    OneSource(OneSource),
}

#[derive(Debug, PartialEq)]
pub struct OneSource {
    output: PathBuf,
    /// Flags for the names in a depfile, which the driver would take from the output's.
    depfile_flags: Vec<OsString>,
}

impl Shortcut {
    pub fn of(arguments: &[OsString]) -> Option<Shortcut> {
        let (mut seen, mut sources, mut output, mut links) = (Vec::new(), Vec::new(), None, false);
        let mut rest = arguments.iter();
        while let Some(argument) = rest.next() {
            match argument.to_str()? {
                flag @ ("-c" | "-E" | "-MD" | "-MMD") => seen.push(flag),
                flag @ ("-MF" | "-MT" | "-MQ") => seen.push(rest.next().and(Some(flag))?),
                "-o" => output = Some(PathBuf::from(rest.next().filter(|&path| path != "-")?)),
                flag if is_listed(ORDINARY_WITH_VALUE, flag) => _ = rest.next()?,
                flag if flag.starts_with(['-', '@']) => {
                    if !is_listed(ORDINARY, flag) || is_listed(UNUSUAL, flag) || is_listed(NEED_PASSES, flag) {
                        return None;
                    }
                }
                input => match Path::new(input).extension()?.to_str()? {
                    extension if is_listed(SOURCES, extension) => sources.push(Path::new(input)),
                    extension if is_listed(LINKED, extension) => links = true,
                    _ => return None,
                },
            }
        }
        let has = |patterns| seen.iter().any(|flag| is_listed(patterns, flag));
        if sources.is_empty() || has("-E") {
            return Some(Shortcut::NothingToCompile);
        }
        if sources.len() > 1 || links || !has("-c") || process::length(arguments) > LONGEST_COMMAND_LINE {
            return None;
        }
        let output = output.or_else(|| Some(Path::new(sources[0].file_name()?).with_extension("o")))?;
        let mut depfile_flags = Vec::new();
        if has("-MD -MMD") && !has("-MF") {
            depfile_flags.extend(["-MF".into(), output.with_extension("d").into()]);
        }
        if has("-MD -MMD") && !has("-MT -MQ") {
            depfile_flags.extend(["-MQ".into(), output.clone().into()]);
        }
        Some(Shortcut::OneSource(OneSource { output, depfile_flags }))
    }
}

impl OneSource {
    /// Nothing if the driver had something else in mind.
    pub fn compile(&self, clang: &Clang, optimizer: &Optimizer, given: &[OsString]) -> Result<Option<ExitCode>, Error> {
        let scratch = Scratch::new()?;
        let mut arguments = [given, &self.depfile_flags].concat();
        arguments.extend(FRONT_END_ONLY.iter().flat_map(|&flag| ["-Xclang", flag]).map(OsString::from));
        arguments.extend(["-o".into(), scratch.path(BITCODE).into()]);
        let (front, jobs) = clang.logged(&arguments, &scratch)?;
        let Some(job) = self.as_asked_for(jobs, &scratch) else { return Ok(None) };
        let Kind::Compile(plan) = flags::kind(&job) else { return Ok(None) };
        let compile = Compile { job: &job, plan, clang, optimizer, scratch: &scratch };
        job.discard_output_on_failure(compile.finish(&front)).map(Some)
    }

    /// The job that the driver would have run without our flags.
    fn as_asked_for(&self, jobs: Vec<Job>, scratch: &Scratch) -> Option<Job> {
        let [mut job] = <[Job; 1]>::try_from(jobs).ok()?;
        let ours = job.arguments.windows(2).rposition(|pair| pair == FRONT_END_ONLY)?;
        job.arguments.drain(ours..ours + FRONT_END_ONLY.len());
        let place = job.place_of_value("-o")?;
        job.arguments[place] = self.output.clone().into();
        let folder = scratch.folder().file_name()?.to_str()?;
        job.arguments.iter().all(|argument| !argument.to_string_lossy().contains(folder)).then_some(job)
    }
}

#[test]
fn only_plain_command_lines_take_a_shortcut() {
    let of = |line: &str| Shortcut::of(&line.split(' ').map(OsString::from).collect::<Vec<_>>());
    let one = |output: &str, flags: &[&str]| {
        let depfile_flags = flags.iter().map(OsString::from).collect();
        Some(Shortcut::OneSource(OneSource { output: output.into(), depfile_flags }))
    };
    assert_eq!(of("-O2 -c src/a.b.c -D -E"), one("a.b.o", &[]));
    assert_eq!(of("-MMD -c a.c -o x/y.o"), one("x/y.o", &["-MF", "x/y.d", "-MQ", "x/y.o"]));
    assert_eq!(of("-MD -MT t -MF f -c a.c"), one("a.o", &[]));
    assert_eq!(of("a.o b.a -lm -o a.c"), Some(Shortcut::NothingToCompile));
    for line in ["a.c", "-c a.c b.c", "-Xlinker -E a.c", "-x c a.o", "@a.o", "-flto a.o", "-c a.s", "-c a.c -o -"] {
        assert_eq!(of(line), None, "{line}");
    }
}
