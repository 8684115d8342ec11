//! The wrapper round the linker, to which rustc hands a crate's bitcode as if the linker had a plugin for it.

use super::objects::{Recipe, is_ours};
use crate::optimizer::Optimizer;
use crate::process::{self, Scratch};
use lanewright_driver::Error;
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

/// The variables that the wrapper round rustc sets for this one.
pub const REAL_LINKER: &str = "LANEWRIGHT_CARGO_LINKER";
pub const RECIPE: &str = "LANEWRIGHT_CARGO_RECIPE";

/// rustc puts a long command line in a file, a word to a line, with a backslash before spaces and backslashes.
fn expand(arguments: Vec<OsString>) -> Result<Vec<OsString>, Error> {
    let [only] = &arguments[..] else { return Ok(arguments) };
    let Some(path) = only.to_str().and_then(|word| word.strip_prefix('@')) else { return Ok(arguments) };
    let (mut words, mut word, mut bytes) = (Vec::new(), Vec::new(), process::read(path.as_ref())?.into_iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\n' => words.push(process::word_from(std::mem::take(&mut word))),
            b'\\' => word.extend(bytes.next()),
            _ => word.push(byte),
        }
    }
    Ok(words)
}

pub fn linker(arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let optimizer = Optimizer::new();
    let recipe = env::var(RECIPE).ok().and_then(|text| Recipe::parse(&text));
    let (Some(recipe), Some(linker)) = (recipe, env::var_os(REAL_LINKER)) else {
        return Err("only `lanewright cargo` runs this link".to_owned().into());
    };
    let (mut arguments, scratch) = (expand(arguments)?, Scratch::new()?);
    arguments.retain(|argument| !argument.as_encoded_bytes().starts_with(b"-Wl,-plugin-opt="));
    for argument in arguments.iter_mut().filter(|argument| argument.as_encoded_bytes().ends_with(b".o")) {
        let name = Path::new(argument).file_name().unwrap_or_default().to_string_lossy().into_owned();
        // The file may be a hard link into the incremental cache, so it stays as it is.
        if let Some(bitcode) = std::fs::read(&argument).ok().filter(|contents| is_ours(&name, contents)) {
            *argument = scratch.write(&name, &recipe.compile(&name, bitcode, &optimizer)?)?.into();
        }
    }
    process::run(&mut scratch.command(&linker, &arguments)?).map(process::exit_code)
}
