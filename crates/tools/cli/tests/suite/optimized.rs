//! Programs under `tests/optimized` that must exit with 0 at every level.
//!
//! IR is linked with `support.cpp`, which has what is awkward to write in IR. C and C++ need clang to become IR, and are
//! tried as it leaves them for `-O0` and for `-O2`. These comments apply to them:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// flags: ...` | More flags for clang, on the first line |
//! | `// only optimized` | It holds only when optimized |
//! | `// also for: TRIPLE` | It must compile for that target too, where it cannot be run |

use crate::support::{Outcome, Run, Scratch, data, files};
use libtest_mimic::Trial;
use std::fs;
use std::path::Path;

const LEVELS: [&str; 5] = ["O0", "O1", "O2", "O3", "Os"];

pub fn trials() -> Vec<Trial> {
    let in_ir = files("optimized", "ll").into_iter().map(|(name, path)| Trial::test(name, move || run_ir(&path)));
    let sources = [files("optimized", "c"), files("optimized", "cpp")].concat();
    let sources = sources.into_iter().filter(|(_, path)| !path.ends_with("support.cpp"));
    in_ir.chain(sources.map(|(name, path)| Trial::test(format!("peers/{name}"), move || run_source(&path)))).collect()
}

/// Optimizes `in.ll`, and runs it. At `-O0` LLVM's code generator drops a call that touches no memory even if it may
/// never return, so optimized code does not go that way.
fn run_at(scratch: &Scratch, level: &str, link: &str) -> Outcome {
    scratch.command(&format!("lanewright opt -{level} -verify-each -S in.ll -o {level}.ll")).succeeds()?;
    let effort = if level == "O0" { "-O0" } else { "-O2" };
    scratch.command(&format!("lanewright --pic {effort} {level}.ll -o {level}.o")).succeeds()?;
    scratch.command(&format!("{link} {level}.o -o {level}")).succeeds()?;
    scratch.command(&format!("./{level}")).succeeds().map(drop)
}

fn run_ir(path: &Path) -> Outcome {
    let (scratch, text) = (Scratch::new(), fs::read_to_string(path)?);
    scratch.write("in.ll", &text);
    scratch.command("c++ -fPIC -c -o support.o").arg(data().join("optimized/support.cpp")).succeeds()?;
    LEVELS.iter().try_for_each(|level| run_at(&scratch, level, "c++ support.o"))
}

fn run_source(path: &Path) -> Outcome {
    let (scratch, text) = (Scratch::new(), fs::read_to_string(path)?);
    let flags = text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or_default();
    let make_ir = |more: &str| {
        let mut clang =
            scratch.command(&format!("clang-22 -w -Xclang -disable-llvm-passes -S -emit-llvm -o in.ll {more}"));
        clang.args(flags.split_whitespace()).arg(path).succeeds()
    };
    let holds_unoptimized = !text.lines().any(|line| line == "// only optimized");
    if holds_unoptimized {
        make_ir("-fPIC -O0")?;
        run_at(&scratch, "O0", "c++ -pthread")?;
    }
    make_ir("-fPIC -O2")?;
    LEVELS[1..].iter().try_for_each(|level| run_at(&scratch, level, "c++ -pthread"))?;
    for triple in text.lines().filter_map(|line| line.strip_prefix("// also for: ")) {
        for level in holds_unoptimized.then_some("O0").into_iter().chain(["O2"]) {
            make_ir(&format!("-{level} --target={triple}"))?;
            scratch.command(&format!("lanewright opt -{level} -verify-each -S in.ll -o out.ll")).succeeds()?;
            scratch.command(&format!("llc-22 -{level} out.ll -o out.s")).succeeds()?;
        }
    }
    Ok(())
}
