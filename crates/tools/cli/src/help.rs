//! The texts of `--help`, `--version` and `--support-matrix`.

use crate::flags::{Form, GROUPS, OPTIMIZATIONS};
use lanewright_target::{Arch, CPUS, Cpu, Os, Target};

const HELP_COLUMN: usize = 38;
const WIDTH: usize = 100;

const COMMANDS: &str = "
usage: lanewright [flags] FILE         compile; FILE may be `-`
       lanewright run [flags] FILE...  compile, link, and run `main`; arguments for it follow `--`
       lanewright check [flags] FILE...  run `main` and find memory errors; `check --help` says more
       lanewright opt [flags] [FILE]   optimize LLVM IR; `opt --help` says more
       lanewright link [flags] FILE... link files of LLVM IR into one
       lanewright cc ARGS, c++ ARGS    clang or clang++, with our optimizer
       lanewright cargo ARGS           Cargo, with our optimizer
       lanewright lsp                  serve an editor, on standard input and output

`@FILE` reads more flags from a file. Those in the variable ISPC_ARGS come last.
";

/// CMake and ispc-rs read the first number.
pub fn version() -> String {
    format!("Lanewright (compatible with ISPC), 1.31.0 (lanewright {})\n", env!("CARGO_PKG_VERSION"))
}

pub fn usage() -> String {
    let mut text = version() + COMMANDS;
    for (group, flags) in GROUPS {
        text += &format!("\n{group}:\n");
        for flag in *flags {
            let spell = |name: &str| match flag.form {
                Form::Switch => name.to_owned(),
                Form::Value(value) if name.starts_with("--") => format!("{name}={value}"),
                Form::Value(value) | Form::Joined(value) => format!("{name} {value}"),
                Form::Optional(value) => format!("{name}[={value}]"),
            };
            text += &row(&flag.names().map(spell).collect::<Vec<_>>().join(", "), flag.help);
        }
    }
    text += "\nChoices for --opt:\n";
    text.extend(OPTIMIZATIONS.iter().map(|(name, help, _)| row(name, help)));
    text += &paragraph("Targets", Target::names().iter().map(String::as_str));
    text += &paragraph("Operating systems", Os::ALL.map(Os::name).into_iter());
    text + &paragraph("Processors", CPUS.iter().flat_map(Cpu::names))
}

fn row(term: &str, help: &str) -> String {
    let line_break = if term.len() < HELP_COLUMN { String::new() } else { format!("\n  {:HELP_COLUMN$}", "") };
    format!("  {term:HELP_COLUMN$}{line_break}{help}\n")
}

fn paragraph<'a>(title: &str, words: impl Iterator<Item = &'a str>) -> String {
    let (mut text, mut column) = (format!("\n{title}:"), WIDTH);
    for word in words {
        if column + word.len() >= WIDTH {
            text += "\n ";
            column = 1;
        }
        text += &format!(" {word}");
        column += word.len() + 1;
    }
    text + "\n"
}

pub fn support_matrix() -> String {
    let mut text = String::new();
    for name in Target::names() {
        for arch in Arch::ALL {
            let systems = Os::ALL.into_iter().filter(|&os| Target::new(&name, Some(arch), Some(os)).is_ok());
            let systems: Vec<_> = systems.map(Os::name).collect();
            if !systems.is_empty() {
                text += &format!("{name:16} | {:8} | {}\n", arch.name(), systems.join(", "));
            }
        }
    }
    text
}
