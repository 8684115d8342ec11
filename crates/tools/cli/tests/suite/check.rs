//! `lanewright check` on the programs in `tests/memory`.
//!
//! Each starts with `// expect: clean` or `// expect: KIND line N lane L`, where `-` is no lane. One that mentions
//! `FIXED` has a correct twin: with that macro defined it must be clean.

use crate::support::{Outcome, Run, Scratch, contains, expect_status, files, named, scenarios};
use libtest_mimic::Trial;
use std::fs;

pub fn trials() -> Vec<Trial> {
    let cases = files("memory", "ispc")
        .into_iter()
        .map(|(name, path)| Trial::test(name, move || case(&fs::read_to_string(path)?)));
    cases
        .chain(scenarios(
            "check",
            named![
                ir_is_linked_with_ispc,
                what_cannot_run_is_named,
                limits_stop_a_program,
                the_sanitizer_names_lane_and_line,
                run_links_the_sanitizer
            ],
        ))
        .collect()
}

fn case(source: &str) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("a.ispc", source);
    let run = |flags: &str, status| {
        let line = format!("lanewright check --target=avx2-i32x8 --report=report.jsonl {flags}a.ispc");
        expect_status(&mut scratch.command(&line), status).map(|_| scratch.read("report.jsonl"))
    };
    let expectation: Vec<&str> = source.lines().next().unwrap_or_default().split(' ').skip(2).collect();
    let [kind, "line", line, "lane", lane] = expectation[..] else {
        assert_eq!((expectation, &*run("", 0)?), (vec!["clean"], ""));
        return Ok(());
    };
    let report = run("", 1)?;
    assert_eq!(report.lines().count(), 1, "{report}");
    let lane = if lane == "-" { "null" } else { lane };
    contains(&report, &format!(r#""file":"a.ispc","kind":"{kind}","lane":{lane},"line":{line},"#))?;
    if source.contains("FIXED") {
        assert_eq!(run("-DFIXED ", 0)?, "");
    }
    Ok(())
}

fn ir_is_linked_with_ispc(scratch: &Scratch) -> Outcome {
    scratch.write("twice.ispc", "export uniform int twice(uniform int x) { return 2 * x; }");
    scratch.write(
        "host.ll",
        r#"@format = constant [18 x i8] c"%s %+05d %g %.2e\0A\00"
        declare i32 @printf(ptr, ...)
        declare i32 @twice(i32)
        define i32 @main(i32 %count, ptr %arguments) {
          %slot = getelementptr ptr, ptr %arguments, i32 1
          %first = load ptr, ptr %slot
          %four = call i32 @twice(i32 %count)
          call i32 (ptr, ...) @printf(ptr @format, ptr %first, i32 %four, double 0.25, double 1234.0)
          ret i32 7
        }"#,
    );
    let [output, _] = expect_status(&mut scratch.command("lanewright check host.ll twice.ispc -- word"), 7)?;
    assert_eq!(output, "word +0004 0.25 1.23e+03\n");
    Ok(())
}

fn what_cannot_run_is_named(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "extern \"C\" void mystery();\nexport uniform int main() { mystery(); return 0; }");
    contains(&scratch.command("lanewright check a.ispc").fails()?, "`mystery`")
}

fn the_sanitizer_names_lane_and_line(scratch: &Scratch) -> Outcome {
    scratch.write("k.ispc", "export void fill(uniform int a[], uniform int n) {\n foreach (i = 0 ... n)\n a[i] = i;\n}\n\
         export uniform int pick(uniform int a[], uniform int n) {\n return reduce_add(a[programIndex * programIndex % n]);\n}");
    scratch.write(
        "host.c",
        "#include <stdlib.h>\nvoid fill(int *, int); int pick(int *, int);\n\
         int main(int c, char **v) { int *a = malloc(24); fill(a, atoi(v[1])); pick(a, atoi(v[2])); free(a); }",
    );
    scratch.command("lanewright --target=generic-i32x4 --pic --sanitize=address k.ispc -o k.o").succeeds()?;
    scratch.command("cc -fsanitize=address host.c k.o -o host").succeeds()?;
    let run = |arguments: &str| {
        let mut command = scratch.command(&format!("./host {arguments}"));
        command.env("ASAN_OPTIONS", "detect_leaks=0");
        command
    };
    run("6 6").succeeds()?;
    let report = run("7 6").fails()?;
    contains(&report, "k.ispc:3: bad write in lane 2")?;
    contains(&report, "heap-buffer-overflow")?;
    contains(&run("6 10").fails()?, "k.ispc:6: bad read in lane 3")
}

fn run_links_the_sanitizer(scratch: &Scratch) -> Outcome {
    scratch.write(
        "a.ispc",
        "uniform int *uniform row;\nexport uniform int main() {\n row = uniform new uniform int[COUNT];\n \
         row[programIndex] = 1;\n return 0;\n}",
    );
    let run = |count: u32| {
        let line = format!("lanewright run --sanitize=address --target=generic-i32x4 -DCOUNT={count} a.ispc");
        let mut command = scratch.command(&line);
        command.env("ASAN_OPTIONS", "detect_leaks=0");
        command
    };
    run(4).succeeds()?;
    contains(&run(3).fails()?, "a.ispc:4: bad write in lane 3")
}

fn limits_stop_a_program(scratch: &Scratch) -> Outcome {
    scratch.write("loop.ispc", "export uniform int main() { while (true) {} return 0; }");
    contains(&scratch.command("lanewright check --max-steps=1000 loop.ispc").fails()?, "limit of 1000 steps")?;
    scratch.write("deep.ispc", "static uniform int f() { return f() + 1; }\nexport uniform int main() { return f(); }");
    contains(&scratch.command("lanewright check deep.ispc").fails()?, "deeper than the limit")
}
