//! The standard library as a whole: every overload compiles at every width, and the math keeps its bounds.

use crate::support::{Outcome, Run, Scratch, data, lanewright};
use libtest_mimic::Trial;

const TARGETS: [&str; 5] = ["sse2-i32x4", "avx2-i32x8", "neon-i8x16", "avx2-i8x32", "avx512skx-x64"];

pub fn trials() -> Vec<Trial> {
    let settings = TARGETS.map(|target| format!("--target={target}")).into_iter();
    let settings = settings.chain(["fast", "system"].map(|library| format!("--math-lib={library}")));
    let bodies =
        settings.map(|flag| Trial::test(format!("library/every body {flag}"), move || compile_every_body(&flag)));
    let accuracy = ["--target=host", "--target=generic-i32x4", "-DUNIFORM"]
        .map(|flag| Trial::test(format!("library/accuracy {flag}"), move || measure_accuracy(flag)));
    bodies.chain(accuracy).collect()
}

fn measure_accuracy(flag: &str) -> Outcome {
    lanewright()
        .args(["run", "--woff", flag, "kernels.ispc", "accuracy.c"])
        .current_dir(data().join("math"))
        .succeeds()
        .map(drop)
}

/// A body is checked only where it is called. LLVM verifies the bitcode as it reads it.
fn compile_every_body(flag: &str) -> Outcome {
    let public = lanewright_stdlib::names().filter(|name| !name.starts_with("__"));
    let lines = public.flat_map(|name| lanewright_stdlib::lookup(name).unwrap().lines());
    let heads = lines.filter_map(|line| line.strip_prefix("static inline ")?.strip_suffix(") {"));
    let callers: Vec<String> = heads.enumerate().map(|(index, head)| caller(index, head)).collect();
    assert!(callers.len() > 1000, "only {} overloads were found", callers.len());

    let scratch = Scratch::new();
    scratch.write("all.ispc", callers.concat());
    scratch.command(&format!("lanewright all.ispc -O0 --woff --emit-llvm -o all.bc {flag}")).succeeds()?;
    lanewright_native::Llvm::get()?.bitcode_to_text(std::fs::read(scratch.path("all.bc"))?)?;
    Ok(())
}

/// `head` is a result, a name, `(` and parameters, with a space after each token.
fn caller(index: usize, head: &str) -> String {
    let (before, parameters) = head.split_once(" ( ").unwrap();
    let (result, name) = before.rsplit_once(' ').unwrap();
    let arguments: Vec<_> = parameters.split(',').filter_map(|parameter| parameter.split_whitespace().last()).collect();
    let keyword = if result == "void" { "" } else { "return" };
    format!("{result} call{index}({parameters}) {{ {keyword} {name}({}); }}\n", arguments.join(", "))
}
