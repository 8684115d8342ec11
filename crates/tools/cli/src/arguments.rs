//! Reading a command line against the table of flags.

use crate::flags::{Form, GROUPS, REFUSED};
use lanewright_driver::Job;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::{env, fs};

/// How deep response files may name one another.
const RESPONSE_FILE_NESTING: usize = 16;

#[derive(Default)]
pub struct Invocation {
    pub job: Job,
    pub inputs: Vec<PathBuf>,
    pub quiet: bool,
    /// Text to print in place of compiling.
    pub answer: Option<String>,
}

/// The flags in `ISPC_ARGS` come after `arguments`.
pub fn parse(mut arguments: Vec<OsString>) -> Result<Invocation, String> {
    arguments.extend(env::var("ISPC_ARGS").iter().flat_map(|text| split_words(text)));
    let mut invocation = Invocation::default();
    invocation.job.options.warnings.colored = io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none();
    let mut rest = expand_response_files(arguments, 0)?.into_iter();
    while let Some(argument) = rest.next() {
        if argument == "-" || !argument.as_encoded_bytes().starts_with(b"-") {
            invocation.inputs.push(argument.into());
        } else {
            apply(&mut invocation, &argument, &mut rest)?;
        }
    }
    Ok(invocation)
}

fn apply(
    invocation: &mut Invocation,
    argument: &OsStr,
    rest: &mut impl Iterator<Item = OsString>,
) -> Result<(), String> {
    let text = argument.to_string_lossy();
    let flags = || GROUPS.iter().flat_map(|group| group.1);
    for (flag, name) in flags().flat_map(|flag| flag.names().map(move |name| (flag, name))) {
        let Some(tail) = text.strip_prefix(name) else { continue };
        // SAFETY: the cut follows an ASCII prefix.
        let after =
            |length: usize| unsafe { OsStr::from_encoded_bytes_unchecked(&argument.as_encoded_bytes()[length..]) };
        let value = match flag.form {
            Form::Switch | Form::Optional(_) if tail.is_empty() => OsString::new(),
            Form::Value(what) | Form::Joined(what) if tail.is_empty() => {
                rest.next().ok_or_else(|| format!("`{name}` must be followed by {what}"))?
            }
            Form::Joined(_) => after(name.len()).to_owned(),
            Form::Value(_) | Form::Optional(_) if tail.starts_with('=') => after(name.len() + 1).to_owned(),
            _ => continue,
        };
        return (flag.apply)(invocation, &value).map_err(|why| format!("`{name}`: {why}"));
    }

    let name = text.split('=').next().unwrap_or_default();
    if let Some((_, why)) = REFUSED.iter().find(|row| row.0.split(' ').any(|refused| refused == name)) {
        return Err(format!("`{name}` is not supported: {why}"));
    }
    let nearest = flags().flat_map(|flag| flag.names()).min_by_key(|known| strsim::damerau_levenshtein(known, name));
    Err(match nearest.filter(|known| strsim::damerau_levenshtein(known, name) <= name.len() / 4) {
        Some(known) if known == name => format!("`{name}` takes no value"),
        Some(known) => format!("unknown flag `{name}`; did you mean `{known}`?"),
        None => format!("unknown flag `{name}`; `--help` lists the flags"),
    })
}

fn expand_response_files(arguments: Vec<OsString>, depth: usize) -> Result<Vec<OsString>, String> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let Some(path) = argument.to_str().and_then(|text| text.strip_prefix('@')) else {
            expanded.push(argument);
            continue;
        };
        if depth == RESPONSE_FILE_NESTING {
            return Err(format!("response files nest more than {RESPONSE_FILE_NESTING} deep at `{path}`"));
        }
        let text =
            fs::read_to_string(path).map_err(|error| format!("cannot read the response file `{path}`: {error}"))?;
        expanded.extend(expand_response_files(split_words(text.trim_start_matches('\u{feff}')), depth + 1)?);
    }
    Ok(expanded)
}

/// What starts a quotation, and what a backslash protects. On Windows a path may hold `'`, and may end with a backslash.
const QUOTES: &str = if cfg!(windows) { "\"" } else { "\"'" };
const PROTECTED: &str = if cfg!(windows) { "\"" } else { "\"' " };

/// Splits at white space outside quotes. A backslash that protects nothing is part of a path.
pub fn split_words(text: &str) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            _ if quote == Some(character) => quote = None,
            _ if quote.is_none() && QUOTES.contains(character) => {
                (quote, word) = (Some(character), word.or(Some(String::new())))
            }
            _ if quote.is_none() && character.is_whitespace() => words.extend(word.take()),
            '\\' => {
                word.get_or_insert_default().push(characters.next_if(|next| PROTECTED.contains(*next)).unwrap_or('\\'))
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.into_iter().chain(word).map(OsString::from).collect()
}
