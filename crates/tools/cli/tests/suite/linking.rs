//! ISPC objects that call each other, built by us alone and with ispc on either side.

use crate::support::{Outcome, Run, Scratch, data};
use libtest_mimic::Trial;

fn link_and_run(caller: &str, callee: &str) -> Outcome {
    let scratch = Scratch::new();
    for file in
        ["linking/interface.isph", "linking/caller.ispc", "linking/callee.ispc", "linking/tasks.c", "expect.isph"]
    {
        scratch.write(file.trim_start_matches("linking/"), std::fs::read(data().join(file))?);
    }
    for (compiler, name) in [(caller, "caller"), (callee, "callee")] {
        scratch
            .command(&format!("{compiler} --target=generic-i32x4 --pic --woff {name}.ispc -o {name}.o"))
            .succeeds()?;
    }
    scratch.command("cc tasks.c caller.o callee.o -o program").succeeds()?;
    std::process::Command::new(scratch.path("program")).succeeds().map(drop)
}

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("linking/two objects", || link_and_run("lanewright", "lanewright")),
        Trial::test("peers/linking/calling ispc", || link_and_run("lanewright", "ispc")),
        Trial::test("peers/linking/called by ispc", || link_and_run("ispc", "lanewright")),
    ]
}
