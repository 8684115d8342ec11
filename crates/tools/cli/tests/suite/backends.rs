//! Our code generator as users meet it: when it is chosen, what links with its objects, and its other outputs.

use crate::support::{Outcome, Run, Scenario, Scratch, contains, data, named, runnable_targets, scenarios};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    let own: &[Scenario] = named![
        it_needs_no_llvm,
        what_it_does_not_cover_is_named_or_goes_to_llvm,
        objects_of_both_link_together,
        exceptions_unwind_through_its_frames,
        debug_information_changes_no_code,
        patterns_become_single_instructions,
        library_functions_take_quicker_forms,
        a_crowded_loop_starts_with_room,
        inner_loops_share_their_constants,
        only_the_gather_computes_its_indices,
        llvm_gets_what_it_would_not_find,
    ];
    let peers: &[Scenario] = named![assembly_is_the_same_program, gdb_shows_inlined_frames];
    scenarios("backends", own).into_iter().chain(scenarios("peers/backends", peers)).collect()
}

fn copy_sources(scratch: &Scratch) -> Outcome {
    for entry in std::fs::read_dir(data().join("backends"))? {
        let entry = entry?;
        scratch.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path())?);
    }
    Ok(())
}

fn run_all(scratch: &Scratch, commands: &[&str]) -> Outcome {
    commands.iter().try_for_each(|command| scratch.command(command).succeeds().map(drop))
}

/// Those of the targets that this machine runs.
fn among(wanted: &[&str]) -> Vec<String> {
    runnable_targets().into_iter().filter(|target| wanted.contains(&target.as_str())).collect()
}

fn it_needs_no_llvm(scratch: &Scratch) -> Outcome {
    copy_sources(scratch)?;
    let compile =
        "lanewright frames.ispc --woff --pic --stack-protector=all -ffunction-sections --target=sse2,avx2 -o frames.o";
    scratch.command(compile).env("LANEWRIGHT_LLVM", "none").succeeds()?;
    run_all(scratch, &["c++ frames_host.cc frames.o frames_sse2.o frames_avx2.o -o host", "./host"])
}

fn what_it_does_not_cover_is_named_or_goes_to_llvm(scratch: &Scratch) -> Outcome {
    scratch.write("plain.ispc", "export void f() {}");
    scratch.write("pause.ispc", "export void f() { @llvm.x86.sse2.pause(); }");
    let compile =
        |flags: &str| scratch.command(&format!("lanewright --enable-llvm-intrinsics --time-trace -o a.o {flags}"));
    contains(&compile("pause.ispc --target=sse2 --backend=own").fails()?, "does not cover `@llvm.x86.sse2.pause`")?;
    contains(
        &compile("plain.ispc --target=neon --arch=aarch64").env("LANEWRIGHT_LLVM", "none").fails()?,
        "other architectures",
    )?;
    for (flags, is_by_llvm) in [
        ("plain.ispc -O0", false),
        ("plain.ispc -O0 --target-os=windows", false),
        ("plain.ispc -O0 --target-os=macos -g", false),
        ("plain.ispc -O0 --target-os=windows -g", true),
        ("plain.ispc -O0 --backend=llvm", true),
        ("pause.ispc -O0", true),
        ("plain.ispc -O2", true),
        ("plain.ispc -O2 --target=avx2", false),
    ] {
        let target = if flags.contains("--target=") { "" } else { " --target=sse2" };
        compile(&format!("{flags}{target}")).succeeds()?;
        assert_eq!(scratch.read("a.o.json").contains("\"generate code\""), is_by_llvm, "{flags}");
    }
    Ok(())
}

fn objects_of_both_link_together(scratch: &Scratch) -> Outcome {
    copy_sources(scratch)?;
    for target in among(&[
        "sse2-i32x4",
        "avx1-i32x16",
        "avx2-i8x32",
        "avx2-i32x8",
        "avx512skx-x4",
        "avx512skx-x16",
        "avx512icl-x64",
    ]) {
        for [caller, callee] in [["own", "llvm"], ["llvm", "own"]] {
            let compile = |name: &str, backend: &str| {
                format!("lanewright {name}.ispc --woff --pic --target={target} --backend={backend} -o {name}.o")
            };
            let commands =
                [&compile("caller", caller), &compile("callee", callee), "cc caller.o callee.o -o both", "./both"];
            run_all(scratch, &commands).map_err(|fault| format!("{target}, called by {caller}: {fault:?}"))?;
        }
    }
    Ok(())
}

fn exceptions_unwind_through_its_frames(scratch: &Scratch) -> Outcome {
    copy_sources(scratch)?;
    run_all(scratch, &["c++ -O2 -c frames_host.cc"])?;
    for flags in ["--target=sse2 -O0", "--target=sse2 --no-omit-frame-pointer", "--target=host"] {
        let compile = format!("lanewright frames.ispc --woff --pic --backend=own {flags} -o frames.o");
        run_all(scratch, &[&compile, "c++ frames_host.o frames.o -o host", "./host"])?;
    }
    Ok(())
}

fn debug_information_changes_no_code(scratch: &Scratch) -> Outcome {
    copy_sources(scratch)?;
    let code = |flags: &str| {
        let compile = format!("lanewright frames.ispc --woff --backend=own --target=avx2 {flags} -o a.o");
        run_all(scratch, &[&compile, "objcopy -O binary -j .text a.o code"])
            .map(|()| std::fs::read(scratch.path("code")).unwrap())
    };
    assert!(code("-O2")? == code("-O2 -g")?);
    Ok(())
}

/// A target, statements on the varying `float a, b, c` and `int i, j, k`, and an instruction that they become,
/// or after `!` one that they do without.
const PATTERNS: &[(&str, &str, &str)] = &[
    ("avx2", "a = a * b + c;", "vfmadd"),
    ("avx2", "a = a < b ? a : b;", "vminps"),
    ("avx2", "i = ~j & k;", "vpandn"),
    ("avx2", "i = (j & 255) * 77;", "vpmaddwd"),
    ("avx2", "i = j / 7;", "vpmuldq"),
    ("avx2", "a = floats[i];", "vgatherdps"),
    ("avx2", "a = shuffle(b, i);", "vpermd"),
    ("avx2", "for (uniform int n = 0; n < ints[0]; n++) a = sqrt(a) * 3;", "vmulps ymm"),
    ("sse4", "ints[1] /= 10;", "imul"),
    ("sse4-i16x8", "i = rotate((int16)i * (int16)j, 3);", "palignr"),
    (
        "sse4",
        "uniform uint8 *p = (uniform uint8 *uniform)ints + 4 * programIndex; i = 77 * p[0] + 150 * p[1];",
        "pmaddwd",
    ),
    ("sse4", "i = j << (k & 31);", "cvttps2dq"),
    ("sse4", "i = ((int64)i << (k & 63)) >> 32;", "psllq"),
    ("avx2", "a = j < 0 ? b : c;", "!vpcmpgtd"),
    (
        "avx2",
        "uniform uint8 *p = (uniform uint8 *uniform)ints + 3 * programIndex; a = (float)p[0] * p[1] + p[2];",
        "vpshufb ymm",
    ),
    ("avx512skx-x16", "a = b * 3.5f;", "{1to16}"),
    ("avx512skx-x16", "a = (a + c) * floats[1];", "{1to16}"),
    ("avx512skx-x16", "a = j > k ? 0 : b / c;", "!knot"),
    ("avx512skx-x16", "i = j > k ? 0 : j * k;", "!vmovdqu32"),
    ("avx512skx-x16", "i = count_trailing_zeros(j);", "vplzcntd"),
    ("avx512skx-x16", "a = shuffle((double)b + c, i) * 0.1d;", "vpermi2q"),
    ("avx512skx-x16", "a = rotate((double)b + c, ints[0]) * 0.1d;", "vpaddq"),
    ("avx2-i32x8", "i = (int8)j + (int8)j > (int8)k;", "vpaddb"),
    ("sse4-i32x4", "i = (int8)k > (int8)ints[1];", "!punpcklwd"),
    ("avx2-i8x32", "i = rotate((int16)j, 1) > (int16)k;", "!vpblendw"),
    ("avx512skx-x16", "streaming_store(floats, b);", "vmovntps"),
    ("avx512skx-x16", "a = rsqrt((double)b);", "vrsqrt14pd"),
    ("avx512skx-x16", "i = (i & j) ^ k;", "vpternlogd"),
    ("avx512skx-x16", "i = (unsigned int)i << 5 | (unsigned int)i >> 27;", "vprolvd"),
    ("avx512skx-x16", "if (a < b && i > j) c += a;", "}, zmm"),
    ("avx512skx-x16", "if (i > j) { if (k < j) y[4] = k; else y[5] = j; }", "!kand"),
    ("avx512skx-x16", "if (i > j) { if (any(a < b || j > k)) ints[0] = 1; }", "ktest"),
    ("avx2-i8x32", "a = rotate((double)b + c, ints[0]) * 0.1d;", "!vpinsrq"),
    ("avx2", "for (uniform int n = 0; n < 8; n++) a += b * floats[8 * programIndex + n];", "!vblendps"),
    ("avx2", "for (uniform int n = 0; n < 8; n++) floats[8 * programIndex + n] = a + n;", "!vblendps"),
    ("avx2", "a = select(ints[0] == 3, b, c);", "!sete"),
    ("avx2", "a = (int64)b % 97;", "!vpmuludq"),
    ("avx2", "a = isnan(b) ? c : b;", "vcmpunordps"),
    ("avx2", "i = (int64)b >> 20;", "!vcvttss2si"),
    ("avx2", "i = (int64)b % 97;", "vcvttss2si"),
    ("avx2", "a = (double)(int64)((double)b * 0.1d);", "vroundpd"),
    ("avx2", "a = (int64)b;", "vroundps"),
    ("avx2", "a = reduce_equal(i) ? b : c;", "!vblendvps"),
    ("avx2", "i = j > k ? i : i + 1;", "!vblendvps"),
    ("avx2", "i = ints[4 * programIndex] * ints[4 * programIndex + 1] + ints[4 * programIndex + 3];", "!vpermd"),
    ("avx512skx-x8", "i = shuffle((int16)j, k);", "vpermw"),
    ("avx2", "uniform float<4> v = *(uniform float<4> *uniform)floats; a = (v * v).y;", "!vinsertf128"),
];

/// Sixteen sums leave no register for a product. Those that wait longest stay in memory from round to round.
fn a_crowded_loop_starts_with_room(scratch: &Scratch) -> Outcome {
    let source = "export void f(varying float *uniform x, uniform float y[], uniform int n) {
    float low[8], high[8];
    for (uniform int k = 0; k < 8; ++k) low[k] = high[k] = 0;
    #pragma nounroll
    for (uniform int i = 0; i < n; ++i) {
        float first = y[2 * i], second = y[2 * i + 1];
        for (uniform int k = 0; k < 8; ++k) { low[k] += first * x[8 * i + k]; high[k] += second * x[8 * i + k]; }
    }
    for (uniform int k = 0; k < 8; ++k) { x[k] = low[k]; x[8 + k] = high[k]; }
}";
    scratch.write("a.ispc", source);
    let compile = "lanewright a.ispc --backend=own --target=sse4 --emit-asm --x86-asm-syntax=intel -o -";
    let text = scratch.command(compile).succeeds()?;
    let start = text.split_once("mulps").and_then(|(before, _)| before.rsplit_once(":\n"));
    assert!(start.is_some_and(|(_, start)| start.contains("pshufd") && !start.contains("[rsp")), "{text}");
    Ok(())
}

/// The usual path, where the unsigned index does not wrap, is one load.
fn only_the_gather_computes_its_indices(scratch: &Scratch) -> Outcome {
    let source = "export void f(varying float *uniform x, uniform float y[], uniform unsigned int first) {
    x[0] = y[first + programIndex];
}";
    scratch.write("a.ispc", source);
    let text = scratch.command("lanewright a.ispc --woff --backend=own --target=avx2 --emit-asm -o -").succeeds()?;
    assert!(text.split_once("vpaddd").is_some_and(|(before, _)| before.contains("ret")), "{text}");
    Ok(())
}

/// Neither of two inner loops loads its constants again for each row.
fn inner_loops_share_their_constants(scratch: &Scratch) -> Outcome {
    let source = "export void f(varying float *uniform x, uniform int lengths[], uniform int n) {
    for (uniform int row = 0; row < n; ++row) {
        #pragma nounroll
        for (uniform int i = 0; i < lengths[row]; ++i) x[0] = x[0] * 1.5f + x[i];
        #pragma nounroll
        for (uniform int i = 0; i < lengths[n + row]; ++i) x[1] = x[1] * 1.5f - x[i];
    }
}";
    scratch.write("a.ispc", source);
    let text = scratch.command("lanewright a.ispc --backend=own --target=avx2 --emit-asm -o -").succeeds()?;
    let exported = text.split("f___").next().unwrap_or_default();
    assert_eq!(exported.matches("(%rip)").count(), 1, "{text}");
    Ok(())
}

/// Sums stay in registers in a loop of 200 accesses, and the indices of a rotation need no extending.
fn llvm_gets_what_it_would_not_find(scratch: &Scratch) -> Outcome {
    let application = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../benches/application");
    for (kernel, needless) in [("blocked_convolution", "(%rsp), %zmm"), ("all_pairs", "vpmovzxdq")] {
        scratch.write("a.ispc", std::fs::read(application.join(format!("{kernel}.ispc"))).unwrap());
        let compile =
            "lanewright a.ispc --backend=llvm --target=avx512skx-x16 --no-internal-export-functions --emit-asm -o -";
        let text = scratch.command(compile).succeeds()?;
        assert!(!text.contains(needless), "{text}");
    }
    Ok(())
}

fn patterns_become_single_instructions(scratch: &Scratch) -> Outcome {
    for (target, statements, instruction) in PATTERNS {
        let head = "export void f(uniform float floats[], uniform int ints[], varying float *uniform x, varying int *uniform y)";
        let variables = "float a = x[0], b = x[1], c = x[2]; int i = y[0], j = y[1], k = y[2];";
        scratch.write("a.ispc", format!("{head} {{ {variables} {statements} x[3] = a; x[4] = c; y[3] = i; }}"));
        let compile =
            format!("lanewright a.ispc --woff --backend=own --target={target} --emit-asm --x86-asm-syntax=intel -o -");
        let text = scratch.command(&compile).succeeds()?;
        // A loop's constant is in a register.
        assert!(
            !text.contains("vmulps ymm") || text.lines().any(|line| line.contains("vmulps") && !line.contains("rip")),
            "{text}"
        );
        // The second function is the one that takes a mask.
        let text = text.split("f___").next().unwrap_or_default();
        match instruction.strip_prefix('!') {
            Some(needless) => assert!(!text.contains(needless), "{text}"),
            None => contains(text, instruction)?,
        }
    }
    Ok(())
}

/// Where LLVM's own expansion is slower.
fn library_functions_take_quicker_forms(scratch: &Scratch) -> Outcome {
    for (target, ty, expression, instruction) in [
        ("sse4-i32x4", "int8", "reduce_add(x[0])", "psadbw"),
        ("sse4-i32x4", "int64", "popcnt(x[0])", "popcnt"),
        ("sse4-i32x4", "int64", "count_leading_zeros(x[0])", "bsr"),
        ("avx512skx-x16", "int32", "saturating_sub(x[0], x[1])", "vpternlog"),
        ("avx512skx-x8", "int16", "shuffle(x[0], x[1])", "vpermw"),
    ] {
        scratch.write("a.ispc", format!("export void f(varying {ty} *uniform x) {{ x[2] = {expression}; }}"));
        let compile = format!("lanewright a.ispc --woff --backend=llvm --target={target} --emit-asm -o -");
        contains(scratch.command(&compile).succeeds()?.split("f___").next().unwrap_or_default(), instruction)?;
    }
    Ok(())
}

fn assembly_is_the_same_program(scratch: &Scratch) -> Outcome {
    copy_sources(scratch)?;
    for (target, syntax) in [("sse2", "att"), ("sse2", "intel"), ("host", "att"), ("host", "intel")] {
        let compile = format!(
            "lanewright frames.ispc --woff --pic --backend=own --target={target} --emit-asm --x86-asm-syntax={syntax} -o a.s"
        );
        run_all(
            scratch,
            &[&compile, "llvm-mc-22 -filetype=obj a.s -o a.o", "c++ frames_host.cc a.o -o host", "./host"],
        )?;
    }
    Ok(())
}

fn gdb_shows_inlined_frames(scratch: &Scratch) -> Outcome {
    copy_sources(scratch)?;
    scratch.write("script", "break frames.ispc:8\nrun\nbacktrace\nprint weights\n");
    run_all(scratch, &["c++ -c frames_host.cc"])?;
    for (version, is_assembled) in [(2, false), (3, false), (4, false), (5, false), (4, true), (5, true)] {
        let compile =
            format!("lanewright frames.ispc --woff --pic --backend=own -g --dwarf-version={version} --target=sse4");
        match is_assembled {
            true => {
                run_all(scratch, &[&format!("{compile} --emit-asm -o a.s"), "llvm-mc-22 -filetype=obj a.s -o a.o"])?
            }
            false => run_all(scratch, &[&format!("{compile} -o a.o")])?,
        }
        run_all(scratch, &["llvm-dwarfdump-22 --verify a.o", "c++ frames_host.o a.o -o host"])?;
        let session = scratch.command("gdb -nx -batch -x script host").succeeds()?;
        ["#0  weighed (", "frames.ispc:22", "in main", "{0.25, 0.5, 2}"]
            .iter()
            .try_for_each(|part| contains(&session, part))?;
    }
    Ok(())
}
