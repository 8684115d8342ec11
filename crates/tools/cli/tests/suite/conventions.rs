//! Seeded signatures, called by each code generator's objects in the other's. Each function gives back its arguments.

use crate::support::{Outcome, Random, Run, Scratch, named, requested_seeds, runnable_targets, scenarios};
use crate::systems::{MINGW, wine};
use libtest_mimic::Trial;

/// Each gives a function.
const SEEDS: std::ops::Range<u64> = 0..15;
/// With more floats than this in a `regcall` result, LLVM runs out of registers.
const MAX_PARAMETERS: usize = 18;
/// Each type, and the part of it that is checked.
const GENERAL: [(&str, &str); 4] =
    [("uniform int8", ""), ("uniform int", ""), ("uniform int64", ""), ("uniform bool", "")];
const FLOATS: [(&str, &str); 2] = [("uniform float", ""), ("uniform double", "")];
const OTHERS: [(&str, &str); 10] = [
    ("uniform float16", ""),
    ("varying bool", ""),
    ("varying int8", ""),
    ("varying float", ""),
    ("varying double", ""),
    ("uniform float<3>", "[2]"),
    ("uniform int16<5>", "[4]"),
    ("uniform int8<2>", "[1]"),
    ("uniform double<7>", "[6]"),
    ("uniform bool<6>", "[5]"),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = scenarios("conventions", named![system_v_and_regcall]);
    trials.extend(scenarios("peers/conventions", named![windows_vectorcall_and_regcall]));
    trials
}

/// A function named with `OWN`, and statements that call its twin, which is named with `OTHER`.
fn function(number: usize) -> [String; 2] {
    let (mut random, all) = (Random(number as u64), [&GENERAL[..], &FLOATS, &OTHERS].concat());
    let choices = [&GENERAL[..], &FLOATS, &all, &all, &all[4..9]][number % 5];
    let count = if number < 2 { MAX_PARAMETERS } else { 1 + random.below(MAX_PARAMETERS) };
    let types: Vec<_> = (0..count).map(|_| choices[random.below(choices.len())]).collect();
    let join = |separator: &str, spell: &dyn Fn(usize, &str, &str) -> String| {
        Vec::from_iter(types.iter().enumerate().map(|(index, (ty, part))| spell(index, ty, part))).join(separator)
    };
    let (parameters, arguments) =
        (join(", ", &|i, ty, _| format!("{ty} p{i}")), join(", ", &|i, _, _| format!("p{i}")));
    let head = |side: &str| format!("CONVENTION uniform R{number} NAME({side}, {number})({parameters})");
    let definitions = format!(
        "struct R{number} {{ {} }};\n{};\n{} {{ uniform R{number} r; {} return r; }}\n",
        join(" ", &|i, ty, _| format!("{ty} m{i};")),
        head("OTHER"),
        head("OWN"),
        join(" ", &|i, _, _| format!("r.m{i} = p{i};")),
    );
    let value = |i: usize, ty: &str| {
        let number = format!("(one + {i} + {})", if ty.starts_with("varying") { "programIndex" } else { "0" });
        if ty.contains("bool") { format!("{number} % 3 == 0") } else { number }
    };
    let statements = format!(
        "{{ {} uniform R{number} r = NAME(OTHER, {number})({arguments}); if (!all({})) return {number} + 1; }}\n",
        join(" ", &|i, ty, _| format!("{ty} p{i} = {};", value(i, ty))),
        join(" && ", &|i, _, part| format!("r.m{i}{part} == p{i}{part}")),
    );
    [definitions, statements]
}

/// Links one program for all conventions, each given by its qualifiers and its flags.
fn build(scratch: &Scratch, compiler: &str, conventions: &[(&str, &str)]) -> Outcome {
    let seeds = requested_seeds().unwrap_or(SEEDS);
    let (definitions, calls): (String, String) = seeds.map(|seed| function(seed as usize).into()).unzip();
    let macros = "#define PASTE(a, b) a##_##b\n#define NAME(a, b) PASTE(a, b)\n";
    scratch.write(
        "a.ispc",
        format!("{macros}{definitions}export uniform int OWN(uniform int one) {{\n{calls}return 0; }}"),
    );
    let wanted = ["sse2-i32x4", "avx2-i32x8", "avx512skx-x16"];
    let (mut objects, mut checks) = (Vec::new(), String::new());
    for target in runnable_targets().iter().filter(|target| wanted.contains(&target.as_str())) {
        for (qualifiers, flags) in conventions {
            let pair = objects.len();
            for [own, other] in [["own", "llvm"], ["llvm", "own"]] {
                let names = format!("-DOWN={own}{pair} -DOTHER={other}{pair} -o {own}{pair}.o");
                let line = format!("lanewright a.ispc --woff --target={target} --backend={own} {flags} {names}");
                scratch.command(&line).arg(format!("-DCONVENTION={qualifiers}")).succeeds()?;
                objects.push(format!("{own}{pair}.o"));
                let symbol = format!("{own}{pair}{}", if flags.contains("--vectorcall") { "@@8" } else { "" });
                let case = format!("{target} {flags} {}, called by {own}", qualifiers.replace('"', ""));
                checks +=
                    &format!("int {own}{pair}(int) __asm__(\"\\\"{symbol}\\\"\"); CHECK({own}{pair}(1), \"{case}\")\n");
            }
        }
    }
    let check = "#define CHECK(call, text) if ((n = call)) printf(\"%s: function %d\\n\", text, n - 1), failed = 1;";
    scratch.write(
        "host.c",
        format!("#include <stdio.h>\n{check}\nint main() {{ int n, failed = 0;\n{checks}return failed; }}"),
    );
    scratch.command(&format!("{compiler} -O1 host.c -o host.exe")).args(objects).succeeds().map(drop)
}

fn system_v_and_regcall(scratch: &Scratch) -> Outcome {
    build(scratch, "cc", &[("", "--pic"), ("extern \"C\" __regcall", "--pic")])?;
    scratch.command("./host.exe").succeeds().map(drop)
}

fn windows_vectorcall_and_regcall(scratch: &Scratch) -> Outcome {
    let windows = "--target-os=windows";
    let conventions = [("", windows), ("", "--target-os=windows --vectorcall"), ("extern \"C\" __regcall", windows)];
    build(scratch, &format!("{MINGW}gcc"), &conventions)?;
    wine(scratch, "host.exe").map(drop)
}
