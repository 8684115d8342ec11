//! Random C programs from Csmith print the same checksum before and after our optimizer.

use crate::support::{Outcome, Run, Scratch};
use libtest_mimic::Trial;

/// Seeds whose programs end at once.
const SEEDS: [u32; 12] = [1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13];
const LIMITS: &str = "--max-funcs 4 --max-block-depth 3 --max-array-dim 2 --max-array-len-per-dim 5 --no-argc";

pub fn trials() -> Vec<Trial> {
    SEEDS.into_iter().map(|seed| Trial::test(format!("peers/csmith/{seed}"), move || keeps_checksum(seed))).collect()
}

fn keeps_checksum(seed: u32) -> Outcome {
    let scratch = Scratch::new();
    scratch.command(&format!("csmith --seed {seed} {LIMITS} -o a.c")).succeeds()?;
    scratch
        .command("clang-22 -w -I/usr/include/csmith -O2 -Xclang -disable-llvm-passes -S -emit-llvm a.c")
        .succeeds()?;
    let run = |file: &str| scratch.command(&format!("timeout 60 lli-22 -O0 --jit-kind=mcjit {file}")).succeeds();
    let expected = run("a.ll")?;
    assert!(expected.starts_with("checksum = "), "{expected}");
    for passes in ["default<O2>", "sroa,reassociate,instcombine,gvn,memcpyopt,instcombine"] {
        scratch.command(&format!("lanewright opt -S -verify-each -passes={passes} a.ll -o b.ll")).succeeds()?;
        assert_eq!(run("b.ll")?, expected, "after {passes}");
    }
    Ok(())
}
