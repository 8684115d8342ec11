//! C++ output under several compilers, and both it and objects on other processors.

use crate::programs::{check_printed, own_flags};
use crate::support::{Outcome, Run, Scratch, contains, data, named, scenarios};
use libtest_mimic::Trial;
use std::fs;

/// A program of `tests/`, and the width to compile it for.
type Program = (&'static str, u32);

/// Each compiler with its flags, and the programs that it builds.
const COMPILERS: &[(&str, &[Program])] = &[
    ("c++ -O1", &[("cpp/names", 4), ("language/tasks", 8), ("language/control", 16), ("spmd/division", 16)]),
    (
        "c++ -O0",
        &[
            ("spmd/overlapping", 16),
            ("library/atomics", 64),
            ("library/machine", 8),
            ("language/struct_templates", 4),
            ("language/conveniences", 4),
            ("library/halves", 8),
            ("library/integers", 4),
            ("language/print", 4),
        ],
    ),
    ("c++ -O1 -march=native", &[("library/lanes", 8), ("library/memory", 16), ("spmd/inactive_lanes", 32)]),
    ("c++ -O0 -DLANEWRIGHT_PLAIN_LOOPS", &[("library/lanes", 16), ("language/arithmetic", 8)]),
    ("c++ -O0 -DLANEWRIGHT_STANDARD_CXX", &[("library/atomics", 4), ("language/pointers", 8)]),
];

const PEER_COMPILERS: &[(&str, &[Program])] = &[
    ("clang++-22 -O2", &[("cpp/names", 4), ("language/control", 16), ("library/math_exact", 8)]),
    ("clang++-22 -O2 -march=native", &[("library/memory", 16), ("spmd/strided", 8)]),
    (
        "g++ -O0 -fsanitize=undefined,address,float-cast-overflow -fno-sanitize-recover=all",
        &[("spmd/inactive_lanes", 16), ("spmd/overflow", 8), ("language/arithmetic", 4)],
    ),
];

/// The architecture, which is also qemu's name for it; the prefix of its compilers; and its own target.
const PROCESSORS: [(&str, &str, &str); 3] = [
    ("aarch64", "aarch64-linux-gnu", "neon-i32x4"),
    ("ppc64le", "powerpc64le-linux-gnu", "vsx-i32x4"),
    ("riscv64", "riscv64-linux-gnu", "generic-i32x4"),
];
const CROSS_PROGRAMS: [&str; 3] = ["library/halves", "library/lanes", "spmd/division"];

const STRICT: &str = "-std=c++17 -Wall -Wextra -Werror";

pub fn trials() -> Vec<Trial> {
    let mut trials = scenarios(
        "portable",
        named![
            cpp_has_the_header_and_convention_of_an_object,
            avx512_ir_runs_in_the_interpreter,
            cpp_is_readable,
            cpp_needs_no_llvm,
            what_cpp_lacks_is_named,
            a_missing_instruction_set_is_named
        ],
    );
    for (topic, table) in [("portable", COMPILERS), ("peers/portable", PEER_COMPILERS)] {
        for &(compiler, programs) in table {
            let trial = |&(name, width): &Program| {
                Trial::test(format!("{topic}/{name} generic-{width} {compiler}"), move || {
                    on_host(compiler, name, width)
                })
            };
            trials.extend(programs.iter().map(trial));
        }
    }
    for processor in PROCESSORS {
        for (form, as_cpp) in [("object", false), ("c++", true)] {
            let name = format!("peers/portable/{} {form}", processor.0);
            trials.push(Trial::test(name, move || under_qemu(processor, as_cpp)));
        }
    }
    trials.extend(scenarios("peers/portable", named![clang_keeps_the_convention, wasm_runs_under_node]));
    trials
}

/// Returns the program's text.
fn translate(scratch: &Scratch, program: &str, flags: &str) -> Result<String, libtest_mimic::Failed> {
    let path = data().join(program).with_extension("ispc");
    let text = fs::read_to_string(&path)?;
    scratch.command(&format!("lanewright --woff --pic {flags}")).args(own_flags(&text)).arg(path).succeeds()?;
    Ok(text)
}

fn on_host(compiler: &str, program: &str, width: u32) -> Outcome {
    let scratch = Scratch::new();
    let text = translate(&scratch, program, &format!("--emit-c++ --target=generic-{width} -o a.cc"))?;
    scratch.write("tasks.c", include_str!("../../src/tasks.c"));
    scratch.command("cc -c tasks.c").succeeds()?;
    scratch.command(&format!("{compiler} {STRICT} a.cc tasks.o -pthread -o a")).succeeds()?;
    check_printed(&text, &scratch.command("./a").succeeds()?)
}

fn under_qemu((arch, prefix, target): (&str, &str, &str), as_cpp: bool) -> Outcome {
    let scratch = Scratch::new();
    let build = |program| {
        if !as_cpp {
            return translate(&scratch, program, &format!("--arch={arch} --target={target} -o a.o -h convention.h"));
        }
        translate(&scratch, program, &format!("--arch={arch} --emit-c++ --target=generic-8 -o a.cc -h convention.h"))?;
        scratch.command(&format!("{prefix}-g++ {STRICT} -O1 -c a.cc")).succeeds()
    };
    let run = |files: &str| {
        scratch.command(&format!("{prefix}-gcc -O2 -static {files} -lm -o a")).succeeds()?;
        scratch.command(&format!("qemu-{arch} a")).succeeds().map(drop)
    };
    CROSS_PROGRAMS.iter().try_for_each(|program| build(program).and_then(|_| run("a.o")))?;
    build("cpp/convention")?;
    scratch.write("host.c", fs::read(data().join("cpp/convention_host.c"))?);
    run("a.o host.c")
}

fn wasm_runs_under_node(scratch: &Scratch) -> Outcome {
    for program in CROSS_PROGRAMS {
        translate(scratch, program, "--arch=wasm32 --target=wasm-i32x4 -o a.o")?;
        scratch.command("wasm-ld-22 --no-entry --export=main --allow-undefined a.o -o a.wasm").succeeds()?;
        scratch.command("node").arg(data().join("cpp/run_wasm.js")).arg("a.wasm").succeeds()?;
    }
    Ok(())
}

fn avx512_ir_runs_in_the_interpreter(scratch: &Scratch) -> Outcome {
    for program in ["library/math_exact", "library/memory", "library/wide_integers", "spmd/rotations"] {
        translate(scratch, program, "--target=avx512skx-x16 --emit-llvm-text -o a.ll")?;
        scratch.command("lanewright check a.ll").succeeds()?;
    }
    Ok(())
}

fn cpp_has_the_header_and_convention_of_an_object(scratch: &Scratch) -> Outcome {
    check_convention(scratch, "c++")
}

fn clang_keeps_the_convention(scratch: &Scratch) -> Outcome {
    check_convention(scratch, "clang++-22")
}

fn check_convention(scratch: &Scratch, compiler: &str) -> Outcome {
    translate(scratch, "cpp/convention", "--target=generic-16 -o a.o -h convention.h")?;
    let header = scratch.read("convention.h");
    translate(scratch, "cpp/convention", "--target=generic-16 --emit-c++ -o a.cc -h convention.h")?;
    assert_eq!(scratch.read("convention.h"), header);
    scratch.write("host.c", fs::read(data().join("cpp/convention_host.c"))?);
    scratch.command(&format!("{compiler} -std=c++17 -O2 -c a.cc -o b.o")).succeeds()?;
    for object in ["a.o", "b.o"] {
        scratch.command(&format!("cc -O2 host.c {object} -o a")).succeeds()?;
        scratch.command("./a").succeeds()?;
    }
    Ok(())
}

const HALVING: &str = "export void halve(uniform float heights[], uniform int count) {
    foreach (i = 0 ... count) {
        float height = heights[i];
        while (height > 1) height /= 2;
        heights[i] = height;
    }
}";

fn cpp_is_readable(scratch: &Scratch) -> Outcome {
    scratch.write("a \"b\".ispc", HALVING);
    let emit = |flags| scratch.command(&format!("lanewright --emit-c++ -o - {flags}")).arg("a \"b\".ispc").succeeds();
    // At -O2 a loop may gain a second exit, which takes a `goto`.
    let text = emit("-O1")?;
    ["void halve_(ptr heights_, i32 count_)", "height_", "for (;;)"]
        .iter()
        .try_for_each(|part| contains(&text, part))?;
    for absent in ["goto", "#line", "gather", "atomic_add", "square_root"] {
        assert!(!text.contains(absent), "`{absent}` is in:\n{text}");
    }
    contains(&emit("-g")?, "#line 4 \"a \\\"b\\\".ispc\"")
}

fn cpp_needs_no_llvm(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", HALVING);
    scratch.command("lanewright a.ispc --emit-c++ -o a.cc").env("LANEWRIGHT_LLVM", "/missing").succeeds()?;
    contains(&scratch.command("c++ -std=c++17 -ffast-math -fsyntax-only a.cc").fails()?, "needs exact floats")
}

fn what_cpp_lacks_is_named(scratch: &Scratch) -> Outcome {
    for (code, construct) in [
        ("call void asm sideeffect \"nop\", \"\"()", "inline assembly"),
        ("store volatile i32 1, ptr %p", "a volatile access"),
        ("store i256 -7, ptr %p", "an integer of 256 bits"),
    ] {
        scratch.write("a.ll", format!("define void @odd(ptr %p) {{\n{code}\nret void\n}}"));
        contains(&scratch.command("lanewright a.ll --emit-c++ -o a.cc").fails()?, &format!("{construct}, in `odd`"))?;
    }
    scratch.write("a.ispc", HALVING);
    contains(&scratch.command("lanewright a.ispc --emit-c++ --target=avx2 -o a.cc").fails()?, "one generic target")?;
    assert!(!scratch.path("a.cc").exists());
    Ok(())
}

fn a_missing_instruction_set_is_named(scratch: &Scratch) -> Outcome {
    let module = |attributes| {
        let (signs, triple) = ("@llvm.x86.avx2.pmovmskb", "target triple = \"x86_64-unknown-linux-gnu\"");
        let body = format!("%v = load <32 x i8>, ptr %p\n%r = call i32 {signs}(<32 x i8> %v)\nret i32 %r");
        format!("{triple}\ndeclare i32 {signs}(<32 x i8>)\ndefine i32 @signs(ptr %p) {attributes} {{\n{body}\n}}")
    };
    let call = "`signs` calls `llvm.x86.avx2.pmovmskb`, which";
    scratch.write("a.ll", module(""));
    contains(&scratch.command("lanewright a.ll -o a.o").fails()?, &format!("{call} the target lacks"))?;
    contains(&scratch.command("lanewright a.ll -o a.o --target=neon").fails()?, &format!("{call} does not exist on"))?;
    scratch.command("lanewright a.ll -o a.o --target=avx2").succeeds()?;
    scratch.write("a.ll", module("\"target-features\"=\"+sse4.2\""));
    contains(&scratch.command("lanewright a.ll -o a.o").fails()?, &format!("{call} its \"target-features\""))
}
