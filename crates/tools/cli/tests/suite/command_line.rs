//! Flags, and the care taken with outputs.

use crate::support::{LANEWRIGHT, Outcome, Run, Scenario, Scratch, contains, expect_status, named, scenarios};
use libtest_mimic::Trial;
use std::fs;

pub fn trials() -> Vec<Trial> {
    let list: &[Scenario] = named![
        version_and_help_suit_build_systems,
        bad_flags_are_named,
        flags_come_from_files_and_the_environment,
        a_time_trace_has_stages_and_passes,
        standard_input_is_read,
        four_targets_fit_in_a_gigabyte_of_addresses,
        ir_is_known_by_its_extension_in_any_case,
        macros_tell_of_the_target_and_the_flags,
        depfiles_escape_paths,
        paths_may_be_those_of_windows,
        folders_to_search_may_be_a_list,
        an_input_is_never_an_output,
        a_missing_folder_leaves_earlier_outputs,
        a_full_device_leaves_earlier_outputs,
        a_kill_in_mid_write_leaves_earlier_outputs,
        links_and_devices_stay_what_they_are,
    ];
    scenarios("command-line", list)
}

fn version_and_help_suit_build_systems(scratch: &Scratch) -> Outcome {
    contains(
        &scratch.command("lanewright --version").succeeds()?,
        "Lanewright (compatible with ISPC), 1.31.0 (lanewright ",
    )?;
    contains(&scratch.command("lanewright --help").succeeds()?, "--arch={x86, x86-64, arm, aarch64")?;
    contains(&scratch.command("lanewright --support-matrix").succeeds()?, "neon-i32x4       | aarch64")
}

fn bad_flags_are_named(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "");
    for (flags, message) in [
        ("--taget=avx2", "did you mean `--target`"),
        ("--target=avx3", "unknown target `avx3`"),
        ("--emit-spirv", "`--emit-spirv` is not supported"),
        ("--math-lib=svml", "`svml` is not supported"),
        ("--opt=fastest", "`fastest` is not supported"),
        ("--target=avx2 --cpu=nehalem", "does not run"),
        ("--target=avx2-i32x8,avx2-i32x16", "one instruction set"),
        ("--force-alignment=3", "power of two"),
        ("--pic=1", "takes no value"),
        ("b.ispc", "one file"),
        ("-o", "must be followed by"),
        ("@missing", "`missing`"),
    ] {
        contains(&scratch.command(&format!("lanewright a.ispc {flags}")).fails()?, message)?;
    }
    Ok(())
}

fn flags_come_from_files_and_the_environment(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "A B C");
    scratch.write("outer", "\u{feff}-E \"-DA=one two\"\r\n@inner");
    scratch.write("inner", "-DB=three a.ispc");
    contains(&scratch.command("lanewright @outer").env("ISPC_ARGS", "-DC=four").succeeds()?, "one two three four")?;
    scratch.write("loop", "@loop");
    contains(&scratch.command("lanewright @loop").fails()?, "nest")
}

fn a_time_trace_has_stages_and_passes(scratch: &Scratch) -> Outcome {
    scratch.write("k.ispc", "export uniform int twice(uniform int x) { return x + x; }");
    scratch.command("lanewright k.ispc -o k.o --time-trace --backend=llvm").succeeds()?;
    ["preprocess", "peephole", "generate code"]
        .iter()
        .try_for_each(|span| contains(&scratch.read("k.o.json"), &format!("\"name\":\"{span}\"")))
}

fn standard_input_is_read(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "width TARGET_WIDTH");
    let input = fs::File::open(scratch.path("a.ispc"))?;
    contains(&scratch.command("lanewright -E --target=avx2-i32x16 -").stdin(input).succeeds()?, "width 16")
}

fn macros_tell_of_the_target_and_the_flags(scratch: &Scratch) -> Outcome {
    let features = ["INTEL_VNNI", "CONFLICT_DETECTION", "RCPD", "RSQRTD"];
    let tests = features.map(|name| format!("#ifdef ISPC_TARGET_HAS_{name}\n1\n#else\n0\n#endif\n"));
    scratch.write("a.ispc", tests.concat() + "ISPC_MATH_LIB_VAL");
    for (flags, expected) in [
        ("--target=avx2-i32x8", "00000"),
        ("--target=avx2vnni-i32x8 --math-lib=fast", "10001"),
        ("--target=avx512skx-x16 --math-lib=system", "01113"),
        ("--target=avx512icl-x32", "11000"),
    ] {
        let text = scratch.command(&format!("lanewright -E a.ispc {flags}")).succeeds()?;
        assert_eq!(text.lines().filter(|line| !line.starts_with('#')).map(str::trim).collect::<String>(), expected);
    }
    Ok(())
}

fn ir_is_known_by_its_extension_in_any_case(scratch: &Scratch) -> Outcome {
    scratch.write("A.LL", "define i32 @main() {\n ret i32 7\n}");
    expect_status(&mut scratch.command("lanewright run A.LL"), 7).map(drop)
}

fn depfiles_escape_paths(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "#include \"é $#.isph\"\n");
    scratch.write("é $#.isph", "");
    scratch.command("lanewright -E a.ispc -o a.i -M -MF a.d -MMM a.list").succeeds()?;
    assert_eq!(scratch.read("a.d"), "a.i: a.ispc \\\n é\\ $$\\#.isph\n");
    assert_eq!(scratch.read("a.list"), "a.ispc\né $#.isph\n");
    Ok(())
}

fn paths_may_be_those_of_windows(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "#include <n.isph>\n");
    scratch.write(r"C:\my files\new/n.isph", "__FILE__");
    scratch.command("lanewright -E a.ispc -o a.i -M -MF a.d -I").arg(r"C:\my files\new").succeeds()?;
    contains(&scratch.read("a.d"), r" C:\my\ files\new/n.isph")?;
    contains(&scratch.read("a.i"), r#""C:\\my files\\new/n.isph""#)
}

fn folders_to_search_may_be_a_list(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "#include <b.isph>\n");
    scratch.write("second/b.isph", "found");
    contains(&scratch.command("lanewright -E a.ispc -I first:second").succeeds()?, "found")
}

fn an_input_is_never_an_output(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "#include \"b.isph\"\n");
    scratch.write("b.isph", "// kept");
    for output in ["a.ispc", "./b.isph"] {
        contains(&scratch.command(&format!("lanewright -E a.ispc -o {output}")).fails()?, "is also an input")?;
    }
    assert_eq!(scratch.read("b.isph"), "// kept");
    contains(&scratch.command("lanewright -E a.ispc -o x -MMM x").fails()?, "two outputs")
}

fn fails_and_keeps_the_output(scratch: &Scratch, list_file: &str) -> Outcome {
    scratch.write("a.ispc", "new");
    scratch.write("a.i", "old");
    contains(&scratch.command(&format!("lanewright -E a.ispc -o a.i -MMM {list_file}")).fails()?, list_file)?;
    assert_eq!(scratch.read("a.i"), "old");
    assert_eq!(fs::read_dir(scratch.path(""))?.count(), 2, "a temporary file is left");
    Ok(())
}

fn a_missing_folder_leaves_earlier_outputs(scratch: &Scratch) -> Outcome {
    fails_and_keeps_the_output(scratch, "missing/a.list")
}

fn a_full_device_leaves_earlier_outputs(scratch: &Scratch) -> Outcome {
    fails_and_keeps_the_output(scratch, "/dev/full")
}

/// The limit on file size kills the compiler with SIGXFSZ, part of the way through its output.
fn a_kill_in_mid_write_leaves_earlier_outputs(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "new ".repeat(10_000));
    scratch.write("a.i", "old");
    let script = ["-c", "ulimit -c 0; ulimit -f 1; exec \"$0\" -E a.ispc -o a.i", LANEWRIGHT];
    assert!(!scratch.command("sh").args(script).output()?.status.success());
    assert_eq!(scratch.read("a.i"), "old");
    Ok(())
}

fn links_and_devices_stay_what_they_are(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "new");
    scratch.command("ln -s real link").succeeds()?;
    scratch.command("lanewright -E a.ispc -o link").succeeds()?;
    assert!(scratch.path("link").is_symlink());
    contains(&scratch.read("real"), "new")?;

    scratch.command("mkfifo pipe").succeeds()?;
    let mut writer = scratch.command("lanewright -E a.ispc -o pipe").spawn()?;
    contains(&scratch.read("pipe"), "new")?;
    assert!(writer.wait()?.success() && !scratch.path("pipe").is_file());
    Ok(())
}

fn four_targets_fit_in_a_gigabyte_of_addresses(scratch: &Scratch) -> Outcome {
    scratch
        .write("a.ispc", "export void f(uniform float a[], uniform int n) { foreach (i = 0 ... n) a[i] = sin(a[i]); }");
    let script = "ulimit -v 1000000; exec \"$0\" a.ispc -o a.o --arch=x86-64 --target=sse2,sse4,avx2,avx512skx-x16";
    scratch.command("sh").args(["-c", script, LANEWRIGHT]).env("RAYON_NUM_THREADS", "32").succeeds()?;
    assert!(scratch.path("a_avx512skx.o").exists());
    Ok(())
}
