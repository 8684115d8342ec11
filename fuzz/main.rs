//! Feeds mutated files to one part of the compiler, and keeps those that make it panic, hang or produce invalid IR.
//!
//! `cargo run --profile fuzz --example fuzz -- TARGET MINUTES SEED FOLDER...`
//!
//! The targets are `preprocess`, `ispc`, `read` and `optimize`. The folders hold the files to mutate, such as `tests`.
//! Findings go to the current folder. So does the input in progress, for a crash that cannot be caught.

mod mutate;

use lanewright_driver::{Emit, Error, Messages, Options, Source, compile};
use lanewright_ir::Module;
use lanewright_pipeline::{Level, optimize};
use lanewright_verify::verify_module;
use mutate::Mutator;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{env, fs, panic, thread};

const MAX_FILE_BYTES: usize = 12_000;
const HANG: Duration = Duration::from_secs(60);

/// Says whether the input was accepted. An error is a finding.
type Target = fn(&[u8], &[PathBuf]) -> Result<bool, String>;

const TARGETS: [(&str, &str, Target); 4] = [
    ("preprocess", "ispc", |text, folders| compile_to(Emit::Preprocessed, text, folders).map(|code| code.is_some())),
    ("ispc", "ispc", compile_ispc),
    ("read", "ll", |text, _| read(text).map_or(Ok(false), |module| check_printed(&module))),
    ("optimize", "ll", optimize_ir),
];

fn compile_to(emit: Emit, text: &[u8], folders: &[PathBuf]) -> Result<Option<Vec<u8>>, String> {
    let options =
        Options { emit, targets: vec!["avx2-i32x8".to_owned()], include_paths: folders.to_vec(), ..Options::default() };
    let mut messages = Messages::default();
    match compile(&Source { path: None, text: text.to_vec() }, &options, &mut messages) {
        Ok(mut compilation) => Ok(compilation.variants.pop().map(|variant| variant.code)),
        Err(Error::Internal(message)) => Err(message),
        Err(Error::InSource) if messages.to_string().is_empty() => Err("an error has no message".to_owned()),
        Err(_) => Ok(None),
    }
}

fn compile_ispc(text: &[u8], folders: &[PathBuf]) -> Result<bool, String> {
    compile_to(Emit::LlvmText, text, folders)?.map_or(Ok(false), |code| check_text(&code))
}

fn read(text: &[u8]) -> Option<Module> {
    lanewright_text::parse(text).ok().map(|parsed| parsed.module).filter(|module| verify_module(module).is_ok())
}

fn check_text(text: &[u8]) -> Result<bool, String> {
    let parsed =
        lanewright_text::parse(text).map_err(|error| format!("our output does not read: {}", error.message))?;
    verify_module(&parsed.module).map(|()| true).map_err(|error| format!("our output is invalid: {error}"))
}

fn check_printed(module: &Module) -> Result<bool, String> {
    check_text(lanewright_text::print(module, lanewright_text::LLVM_VERSION).as_bytes())
}

fn optimize_ir(text: &[u8], _: &[PathBuf]) -> Result<bool, String> {
    let Some(mut module) = read(text) else { return Ok(false) };
    optimize(&mut module, Level::O2, &Default::default())?;
    verify_module(&module).map(|()| true).map_err(|error| format!("the optimized module is invalid: {error}"))
}

fn collect(path: &Path, extension: &str, files: &mut Vec<PathBuf>) {
    if let Ok(entries) = fs::read_dir(path) {
        entries.flatten().for_each(|entry| collect(&entry.path(), extension, files));
    } else if path.extension().is_some_and(|own| own == extension) {
        files.push(path.to_owned());
    }
}

/// The files' code, without comment lines, in pieces that stand alone.
fn corpus(folders: &[PathBuf], extension: &str) -> Vec<Vec<u8>> {
    let mut files = Vec::new();
    folders.iter().for_each(|folder| collect(folder, extension, &mut files));
    files.sort();
    let is_code = |line: &&str| !line.trim_start().starts_with(';') && !line.starts_with("//");
    let texts: Vec<String> = files.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    let pieces = texts
        .iter()
        .flat_map(|text| text.split("; -----\n"))
        .map(|text| text.split_inclusive('\n').filter(is_code).collect::<String>());
    pieces.filter(|code| (1..=MAX_FILE_BYTES).contains(&code.len())).map(String::into_bytes).collect()
}

fn fuzz(
    (name, extension, target): (&str, &str, Target),
    length: Duration,
    seed: u64,
    folders: &[PathBuf],
    beat: impl Fn(),
) -> usize {
    let (corpus, start) = (corpus(folders, extension), Instant::now());
    let (mut mutator, mut findings, mut runs, mut accepted) = (Mutator::new(seed), HashSet::new(), 0u64, 0u64);
    while start.elapsed() < length && !corpus.is_empty() {
        let input = mutator.next(&corpus);
        fs::write(format!("{name}-current.{extension}"), &input).expect("the current folder is writable");
        beat();
        runs += 1;
        match panic::catch_unwind(|| target(&input, folders))
            .unwrap_or_else(|payload| Err(lanewright_pipeline::panic_message(&*payload)))
        {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(problem) => {
                let words = problem.split(' ').filter(|word| word.chars().all(char::is_alphabetic));
                if findings.insert(words.take(16).collect::<String>()) {
                    let path = format!("{name}-{seed}-{runs}.{extension}");
                    fs::write(&path, &input).expect("the current folder is writable");
                    println!("{path}: {problem}");
                }
            }
        }
    }
    println!(
        "{name}: {runs} inputs from {} files, {accepted} accepted, {} kinds of finding",
        corpus.len(),
        findings.len()
    );
    findings.len() + usize::from(runs == 0)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let request = || {
        Some((
            *TARGETS.iter().find(|row| Some(row.0) == arguments.first().map(String::as_str))?,
            arguments.get(1)?.parse::<f64>().ok()?,
            arguments.get(2)?.parse().ok()?,
        ))
    };
    let Some((target, minutes, seed)) = request() else {
        eprintln!("usage: fuzz preprocess|ispc|read|optimize MINUTES SEED FOLDER...");
        return ExitCode::FAILURE;
    };
    let (folders, (beats, heard)) = (Vec::from_iter(arguments[3..].iter().map(PathBuf::from)), channel());
    panic::set_hook(Box::new(|_| {}));
    let work = move || fuzz(target, Duration::from_secs_f64(60.0 * minutes), seed, &folders, || _ = beats.send(()));
    let worker = thread::Builder::new().stack_size(1 << 30).spawn(work).expect("a thread starts");
    loop {
        match heard.recv_timeout(HANG) {
            Ok(()) => {}
            Err(RecvTimeoutError::Disconnected) => return ExitCode::from(u8::from(worker.join().ok() != Some(0))),
            Err(RecvTimeoutError::Timeout) => {
                println!("{}-current.{}: it hangs", target.0, target.1);
                return ExitCode::FAILURE;
            }
        }
    }
}
