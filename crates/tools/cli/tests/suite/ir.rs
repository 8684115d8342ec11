//! IR files with their expectations inside, under `tests/ir` and `tests/passes`.
//!
//! A line of five dashes in a comment (`; -----`) starts another module in the same file. Each module is run through
//! `lanewright opt -S -verify-each`. These comments apply to it:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `; passes: LIST` | The passes to run; on a file's first line it applies to all its modules |
//! | `; CHECK: TEXT` | A later line of the output holds the text |
//! | `; CHECK-NEXT: TEXT` | The very next line holds it |
//! | `; CHECK-NOT: TEXT` | No line between the matches before and after holds it |
//! | `; ERROR: TEXT` | The module is refused with a message that holds the text |
//! | `; WARNING: TEXT` | There is such a warning; without this comment there must be none |
//! | `; UNCHANGED` | The output is the input without its comment lines and empty lines |
//!
//! Whatever is printed must be read back and printed the same.

use crate::support::{Outcome, Run, Scratch, contains, expect_status, files};
use libtest_mimic::Trial;
use std::fs;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (name, path) in [files("ir", "ll"), files("passes", "ll")].concat() {
        let text = fs::read_to_string(path).expect("the file is UTF-8");
        let passes = directive(text.lines().next().unwrap_or_default(), "passes:").map(str::to_owned);
        let modules: Vec<&str> = text.split("; -----\n").collect();
        for (index, &module) in modules.iter().enumerate() {
            let name = if modules.len() == 1 { name.clone() } else { format!("{name}/{}", index + 1) };
            let (module, passes) = (module.to_owned(), passes.clone());
            if !module.contains("; ERROR:") {
                let (module, passes) = (module.clone(), passes.clone());
                trials.push(Trial::test(format!("peers/{name}"), move || llvm_accepts(&module, passes.as_deref())));
            }
            trials.push(Trial::test(name, move || run(&module, passes.as_deref())));
        }
    }
    trials
}

fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    Some(line.trim_start().strip_prefix(';')?.trim_start().strip_prefix(name)?.trim())
}

fn optimize(scratch: &Scratch, module: &str, passes: Option<&str>) -> std::process::Command {
    scratch.write("in.ll", module);
    let mut command = scratch.command("lanewright opt -S -verify-each in.ll -o out.ll");
    let passes = module.lines().find_map(|line| directive(line, "passes:")).or(passes);
    command.args(passes.map(|passes| format!("-passes={}", passes.replace(' ', ""))));
    command
}

fn run(module: &str, passes: Option<&str>) -> Outcome {
    let find = |name| module.lines().find_map(|line| directive(line, name));
    let scratch = Scratch::new();
    let mut command = optimize(&scratch, module, passes);
    if let Some(expected) = find("ERROR:") {
        return contains(&command.fails()?, expected);
    }
    let [_, warnings] = expect_status(&mut command, 0)?;
    match find("WARNING:") {
        Some(expected) => contains(&warnings, expected)?,
        None => assert_eq!(warnings, ""),
    }
    let output = scratch.read("out.ll");
    assert_eq!(scratch.command("lanewright opt -S out.ll").succeeds()?, output, "reading the output changes it");
    if find("UNCHANGED").is_none() {
        return check(module, &output).map_err(|why| format!("{why}\n\n{output}").into());
    }
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with(';') && !line.starts_with("source_filename");
    for (printed, written) in output.lines().filter(is_code).zip(module.lines().filter(is_code)) {
        assert_eq!(printed, written);
    }
    assert_eq!(output.lines().filter(is_code).count(), module.lines().filter(is_code).count(), "{output}");
    Ok(())
}

fn check(module: &str, output: &str) -> Result<(), String> {
    let lines: Vec<&str> = output.lines().collect();
    let (mut next, mut forbidden, mut count) = (0, Vec::new(), 0);
    let ensure_absent = |lines: &[&str], forbidden: &mut Vec<&str>| match forbidden
        .drain(..)
        .find(|text| lines.iter().any(|line| line.contains(text)))
    {
        Some(text) => Err(format!("CHECK-NOT: `{text}` is there")),
        None => Ok(()),
    };
    for line in module.lines() {
        let (text, end) = match directive(line, "CHECK").and_then(|rest| rest.split_once(':')) {
            Some(("", text)) => (text.trim(), lines.len()),
            Some(("-NEXT", text)) => (text.trim(), lines.len().min(next + 1)),
            Some(("-NOT", text)) => {
                forbidden.push(text.trim());
                count += 1;
                continue;
            }
            Some((other, _)) => return Err(format!("there is no `CHECK{other}`")),
            None => continue,
        };
        let found = (next..end).find(|&index| lines[index].contains(text));
        let found = found.ok_or_else(|| format!("`{}` has no match after line {next}", line.trim()))?;
        ensure_absent(&lines[next..found], &mut forbidden)?;
        (next, count) = (found + 1, count + 1);
    }
    ensure_absent(&lines[next..], &mut forbidden)?;
    if count == 0 { Err("the module has no expectation".into()) } else { Ok(()) }
}

fn llvm_accepts(module: &str, passes: Option<&str>) -> Outcome {
    let scratch = Scratch::new();
    optimize(&scratch, module, passes).succeeds()?;
    let [_, warnings] = expect_status(&mut scratch.command("llvm-as-22 out.ll"), 0)?;
    assert_eq!(warnings, "");
    Ok(())
}
