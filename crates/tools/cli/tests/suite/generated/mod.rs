//! Random programs must print the same checksums in the interpreter, natively, as C++ and with ispc.
//!
//! The seeds take the machine's targets by turns. By default there is one for each target, with few programs.
//! `LANEWRIGHT_SEEDS=N` or `=FIRST..END` asks for those seeds, with 20 programs each.

mod program;

use crate::support::{Outcome, Random, Run, Scratch, data, requested_seeds, runnable_targets};
use libtest_mimic::Trial;

const FEW_PROGRAMS: usize = 4;
const MANY_PROGRAMS: usize = 20;
/// Of these seeds, one also goes through C++, and one through ispc.
const SEEDS_PER_COMPILER: u64 = 32;

/// Each with the topic of its trials.
const BACKENDS: &[(&str, &str)] = &[
    ("generated/llvm", "llvm"),
    #[cfg(target_arch = "x86_64")]
    ("generated/own", "own"),
];

/// A seed takes one of these.
#[rustfmt::skip]
const FLAGS: [&str; 10] = [
    "-O2", "-O2", "-O2", "-O2", "-O2", "-O3", "-O1", "-O0", "-O2 --addressing=64", "-O2 --opt=disable-zmm",
];

/// The last of the commands prints the checksums, which must be the interpreter's for the same target. Those that do
/// not depend on the width must also be the interpreter's for another.
fn compare(source: &str, count: usize, target: &str, commands: &[String]) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("main.ispc", source);
    for header in ["guarded.isph", "generated/prelude.isph"] {
        scratch.write(header, std::fs::read(data().join(header))?);
    }
    let interpret = |target: &str| {
        scratch.command(&format!("lanewright check --woff -I. -DINTERPRETED --target={target} main.ispc")).succeeds()
    };
    let expected = interpret(target)?;
    assert_eq!(expected.lines().count(), count);
    let agrees = |way: &str, printed: &str, is_compared: fn(usize) -> bool| {
        let differs =
            |&number: &usize| is_compared(number) && printed.lines().nth(number) != expected.lines().nth(number);
        (0..count)
            .find(differs)
            .map_or(Ok(()), |number| Err(format!("{way} and the interpreter differ in program {number}")))
    };
    let other = if target.ends_with("x4") { "generic-i32x8" } else { "generic-i32x4" };
    agrees(other, &interpret(other)?, is_width_free)?;
    let printed = commands.iter().try_fold(String::new(), |_, command| scratch.command(command).succeeds())?;
    // ispc lets inactive lanes show in operations across lanes.
    let is_peer = commands[0].starts_with("ispc");
    Ok(agrees(&commands[0], &printed, if is_peer { is_width_free } else { |_| true })?)
}

fn is_width_free(number: usize) -> bool {
    !program::depends_on_width(number)
}

pub fn trials() -> Vec<Trial> {
    let targets = runnable_targets();
    let (seeds, count) =
        requested_seeds().map_or((0..targets.len() as u64, FEW_PROGRAMS), |seeds| (seeds, MANY_PROGRAMS));
    let mut trials = Vec::new();
    for seed in seeds {
        let mut add = |topic: &str, target: &str, commands: &[&str]| {
            let commands: Vec<String> = commands.iter().map(|command| command.replace("TARGET", target)).collect();
            let target = target.to_owned();
            trials.push(Trial::test(format!("{topic}/{seed} {target}"), move || {
                let source = program::source(seed, count);
                compare(&source, count, &target, &commands)
                    .map_err(|failure| format!("{}\n{source}", failure.message().unwrap_or_default()).into())
            }));
        };
        let (flags, target) = (FLAGS[Random(seed).below(FLAGS.len())], &targets[seed as usize % targets.len()]);
        for (topic, backend) in BACKENDS {
            add(
                topic,
                target,
                &[&format!("lanewright run --woff -I. --target=TARGET {flags} --backend={backend} main.ispc")],
            );
        }
        if seed % SEEDS_PER_COMPILER == 0 {
            let translate = "lanewright --woff -I. --emit-c++ --target=TARGET main.ispc -o main.cc";
            add("generated/c++", "generic-i32x8", &[translate, "c++ -std=c++17 main.cc -o main", "./main"]);
            let peer = "ispc --woff -I. --pic --target=TARGET main.ispc -o main.o";
            add("peers/generated", "generic-i32x4", &[peer, "cc main.o -o main", "./main"]);
        }
    }
    trials
}
