//! `lanewright lsp`: the language server, on standard input and output.

use crate::arguments::{parse, split_words};
use crate::compile::print;
use lanewright_driver::Error;
use lanewright_lsp::CommandLine;
use std::ffi::OsString;
use std::io::{self, BufReader};
use std::process::ExitCode;

const USAGE: &str = "\
Usage: lanewright lsp

Speaks the Language Server Protocol on standard input and output. A file's flags come from compile_commands.json, or
else from the editor's setting `flags`.
";

pub fn main(arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    // Some editors add `--stdio` of their own accord.
    match arguments.iter().find(|argument| *argument != "--stdio") {
        Some(argument) if argument == "--help" => return print(USAGE.to_owned()),
        Some(argument) => return Err(format!("`lsp` takes no `{}`; `lsp --help` says more", argument.display()).into()),
        None => {}
    }
    let reader =
        CommandLine { split: split_words, parse: |words| parse(words).map(|invocation| invocation.job.options) };
    let was_shut_down = lanewright_lsp::serve(BufReader::new(io::stdin()), io::stdout(), reader);
    Ok(ExitCode::from(!was_shut_down.map_err(|error| format!("cannot start a thread: {error}"))? as u8))
}
