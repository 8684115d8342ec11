//! One program that clang's driver runs.

use crate::process;
use lanewright_driver::Error;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitCode;

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub program: OsString,
    pub arguments: Vec<OsString>,
}

impl Job {
    /// Whether it is clang's compiler or assembler, which report their own failures.
    pub fn is_clang(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "-cc1" || first == "-cc1as")
    }

    /// The place of what follows the last such flag.
    pub fn place_of_value(&self, flag: &str) -> Option<usize> {
        self.arguments.windows(2).rposition(|pair| pair[0] == flag).map(|place| place + 1)
    }

    pub fn value(&self, flag: &str) -> Option<&OsStr> {
        self.place_of_value(flag).map(|place| &*self.arguments[place])
    }

    pub fn discard_output_on_failure(&self, outcome: Result<ExitCode, Error>) -> Result<ExitCode, Error> {
        if let Some(output) = self.value("-o").filter(|_| !matches!(outcome, Ok(ExitCode::SUCCESS))) {
            process::discard(Path::new(output));
        }
        outcome
    }
}

/// What `CC_PRINT_OPTIONS` writes: a job is a line of words in quotes, and other lines have no quotes.
pub fn parse_log(log: &[u8]) -> Vec<Job> {
    let (mut jobs, mut words, mut bytes) = (Vec::new(), Vec::new(), log.iter().copied());
    while let Some(byte) = bytes.next() {
        if byte == b'"' {
            let mut word = Vec::new();
            while let Some(byte) = bytes.next().filter(|&byte| byte != b'"') {
                word.extend(if byte == b'\\' { bytes.next() } else { Some(byte) });
            }
            words.push(process::word_from(word));
        } else if byte == b'\n' && !words.is_empty() {
            jobs.push(Job { program: words.remove(0), arguments: std::mem::take(&mut words) });
        }
    }
    jobs
}

#[test]
fn words_keep_quotes_and_line_breaks() {
    let log = "[Logging clang options]\n (in-process)\n \"clang\" \"X=\\\"é\\$\n\\\\\" \"\"\n[Logging]\n \"ld\"\n";
    let first = Job { program: "clang".into(), arguments: vec!["X=\"é$\n\\".into(), "".into()] };
    assert_eq!(parse_log(log.as_bytes()), [first, Job { program: "ld".into(), arguments: Vec::new() }]);
}
