//! ISPC programs under `tests/`, which say in comments what should become of them.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `//~ error: words`, `//~ warning: words` | A message that holds the words is reported on this line |
//! | `// flags: -DX` | More flags |
//! | `// targets: generic-i1x64` | Targets to run on, besides the usual ones. Those that the CPU lacks run in the interpreter |
//! | `// prints: text` | The next line of standard output; the program then runs only at width 4 |
//!
//! A program with expected messages is only compiled, and every error must be expected; so must every warning if it
//! expects no error. Any other program is run, and
//! its `main` must return 0. `tests/expect.isph` has macros for that.

use crate::support::{Outcome, Run, Scratch, data, expect_status, files, lanewright, runnable_targets};
use libtest_mimic::Trial;
use std::fs;
use std::path::Path;

/// The folders of `tests/` that hold such programs.
const TOPICS: &[&str] = &["errors", "language", "library", "spmd"];

fn usual_settings(name: &str) -> Vec<(&'static str, &'static str)> {
    let mut settings = vec![("generic-i32x4", "-O0"), ("generic-i32x4", "-O2"), ("host", "-O2")];
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        settings.extend([("avx2-i32x8", "-O2"), ("host", "--backend=own")]);
        settings.extend(name.starts_with("spmd").then_some(("avx2-i32x16", "-O2")));
    }
    settings
}

pub fn trials() -> Vec<Trial> {
    let (mut trials, runnable) = (Vec::new(), runnable_targets());
    for (name, path) in TOPICS.iter().flat_map(|topic| files(topic, "ispc")) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        if text.contains("//~") {
            trials.push(Trial::test(name, move || check_messages(&path, &text)));
            continue;
        }
        let mut settings = usual_settings(&name);
        settings.retain(|(target, _)| target.ends_with("x4") || directives(&text, "prints").next().is_none());
        for target in directives(&text, "targets").flat_map(str::split_whitespace) {
            if target.starts_with("generic") || runnable.iter().any(|own| own == target) {
                settings.push((target, "-O2"));
            } else {
                let (path, text, flag) = (path.clone(), text.clone(), format!("--target={target}"));
                trials
                    .push(Trial::test(format!("{name} {target} interpreted"), move || interpret(&path, &text, &flag)));
            }
        }
        for (target, level) in settings {
            let (path, text, flags) = (path.clone(), text.clone(), [format!("--target={target}"), level.to_owned()]);
            trials.push(Trial::test(format!("{name} {target} {level}"), move || run(&path, &text, &flags)));
        }
    }
    trials
}

fn directives<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.trim_start().strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
}

pub fn own_flags(text: &str) -> impl Iterator<Item = String> {
    let flags = directives(text, "flags").flat_map(str::split_whitespace).map(str::to_owned);
    flags.chain([format!("-I{}", data().display())])
}

fn run(path: &Path, text: &str, flags: &[String]) -> Outcome {
    let printed = lanewright().args(["run", "--woff"]).args(flags).args(own_flags(text)).arg(path).succeeds()?;
    check_printed(text, &printed)
}

fn interpret(path: &Path, text: &str, target: &str) -> Outcome {
    let scratch = Scratch::new();
    let mut compile = scratch.command("lanewright --woff -O2 --emit-llvm-text -o a.ll");
    compile.arg(target).args(own_flags(text)).arg(path).succeeds()?;
    check_printed(text, &scratch.command("lanewright check a.ll").succeeds()?)
}

pub fn check_printed(text: &str, printed: &str) -> Outcome {
    let expected: String = directives(text, "prints").map(|line| format!("{line}\n")).collect();
    if printed == expected { Ok(()) } else { Err(format!("expected:\n{expected}printed:\n{printed}").into()) }
}

fn check_messages(path: &Path, text: &str) -> Outcome {
    let mut command = lanewright();
    command.args(["--target=avx2-i32x8", "--emit-llvm-text", "-o", "-"]).args(own_flags(text)).arg(path);
    let [_, messages] = expect_status(&mut command, text.contains("//~ error").into())?;
    let prefix = format!("{}:", path.display());
    let mut reported: Vec<(usize, &str)> = messages
        .lines()
        .filter_map(|line| line.strip_prefix(&prefix)?.split_once(':'))
        .filter_map(|(line, rest)| Some((line.parse().ok()?, rest.split_once(": ")?.1)))
        .collect();
    for (line, source) in (1..).zip(text.lines()) {
        for (kind, words) in source.split("//~ ").skip(1).filter_map(|expected| expected.trim().split_once(": ")) {
            let matches = |&(at, message): &(usize, &str)| {
                at == line
                    && message
                        .split_once(": ")
                        .is_some_and(|(label, text)| label.ends_with(kind) && text.contains(words))
            };
            let found = reported.iter().position(matches);
            reported.remove(found.ok_or_else(|| format!("no {kind} with `{words}` on line {line}:\n{messages}"))?);
        }
    }
    let strict = if text.contains("//~ error") { "error" } else { "warning" };
    match reported.iter().find(|(_, message)| message.starts_with(strict)) {
        Some((line, _)) => Err(format!("an unexpected {strict} on line {line}:\n{messages}").into()),
        None => Ok(()),
    }
}
