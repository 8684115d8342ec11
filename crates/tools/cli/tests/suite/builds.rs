//! What users' builds rely on: headers, dispatch, other platforms, other LLVMs, CMake and repeatable output.

use crate::support::{LANEWRIGHT, Outcome, Run, Scratch, contains, data, named, scenarios};
use libtest_mimic::Trial;
use std::fs;

pub fn trials() -> Vec<Trial> {
    let mut trials = scenarios(
        "builds",
        named![
            headers_serve_c_and_cpp,
            each_platform_gets_its_object_format,
            output_is_the_same_from_any_folder,
            large_files_keep_their_static_symbols_apart,
            a_link_named_ispc_has_no_subcommands,
            a_missing_llvm_is_explained,
            the_example_leaves_a_picture,
            debug_information_changes_no_result,
            instrumentation_reports_masks,
        ],
    );
    if cfg!(target_arch = "x86_64") {
        trials.extend(scenarios("builds", named![several_targets_link_and_run, subnormals_are_flushed_on_request]));
    }
    trials.extend(scenarios(
        "peers/builds",
        named![
            the_dispatcher_follows_the_processor,
            other_llvms_generate_code,
            cmake_builds_and_rebuilds,
            gdb_shows_lanes
        ],
    ));
    trials
}

fn copy_project(scratch: &Scratch) -> Outcome {
    for entry in fs::read_dir(data().join("builds"))? {
        let entry = entry?;
        scratch.write(entry.file_name().to_str().unwrap(), fs::read(entry.path())?);
    }
    Ok(())
}

fn headers_serve_c_and_cpp(scratch: &Scratch) -> Outcome {
    copy_project(scratch)?;
    scratch.command("lanewright layout.ispc --pic -o layout.o -h layout.h").succeeds()?;
    for compiler in ["cc -std=c99", "c++ -x c++ -std=c++11"] {
        scratch
            .command(&format!("{compiler} -Wall -Wextra -Werror layout_host.c -x none layout.o -o layout"))
            .succeeds()?;
        scratch.command("./layout").succeeds()?;
    }
    Ok(())
}

/// A file this large is generated in parts, which are then merged.
fn large_files_keep_their_static_symbols_apart(scratch: &Scratch) -> Outcome {
    let steps: String = (0..100).map(|step| format!("x = x * x + table[(x >> {}) & 3];\n", step % 7)).collect();
    let function = |number| {
        format!(
            "static noinline uniform uint32 f{number}(uniform uint32 x) {{ ++calls; {steps} return x + {number}; }}\n"
        )
    };
    let source = format!(
        "static uniform uint32 calls, table[4] = {{SEED, 2, 3, 5}};\n{}\
         export uniform uint32 NAME(uniform uint32 x) {{ assert(x < 9); table[1] += x; x = f0(f1(f2(f3(x)))); return x + calls; }}",
        (0..4).map(function).collect::<String>()
    );
    scratch.write("large.ispc", source);
    scratch.write(
        "host.c",
        "#include <stdio.h>\nunsigned a(unsigned), b(unsigned);\nint main() { printf(\"%u %u\", a(1), b(2)); }",
    );
    let compile = |name, seed, threads| {
        let line =
            format!("lanewright large.ispc --backend=llvm --pic -DNAME={name} -DSEED={seed} -o {name}{threads}.o");
        scratch.command(&line).env("RAYON_NUM_THREADS", threads).succeeds()
    };
    [("a", 1, "1"), ("a", 1, "4"), ("b", 7, "4")]
        .into_iter()
        .try_for_each(|(name, seed, threads)| compile(name, seed, threads).map(drop))?;
    assert!(fs::read(scratch.path("a1.o"))? == fs::read(scratch.path("a4.o"))?);
    if cfg!(target_os = "linux") {
        // Only a merged object names the message of the assertion.
        contains(&String::from_utf8_lossy(&fs::read(scratch.path("a4.o"))?), "local.text")?;
    }
    scratch.command("cc host.c a4.o b4.o -o host").succeeds()?;
    let expected = |seed: u32, start: u32| {
        let table = [seed, 2 + start, 3, 5];
        let step = |x: u32, step: u32| x.wrapping_mul(x).wrapping_add(table[(x >> (step % 7)) as usize & 3]);
        (0..4).rev().fold(start, |x, number| (0..100).fold(x, step).wrapping_add(number)).wrapping_add(4)
    };
    assert_eq!(scratch.command("./host").succeeds()?, format!("{} {}", expected(1, 1), expected(7, 2)));
    Ok(())
}

fn each_platform_gets_its_object_format(scratch: &Scratch) -> Outcome {
    copy_project(scratch)?;
    for (flags, magic) in [
        ("--target=sse2 --arch=x86 --target-os=linux", &b"\x7fELF\x01"[..]),
        ("--target=avx512spr-x64 --target-os=freebsd", b"\x7fELF\x02"),
        ("--target=avx2 --arch=x86_64 --target-os=windows --dllexport", b"\x64\x86"),
        ("--target=neon --arch=aarch64 --target-os=macos --darwin-version-min=13.0", b"\xcf\xfa\xed\xfe"),
        ("--target=neon-i16x8 --arch=arm --target-os=linux", b"\x7fELF\x01"),
        ("--target=avx2 --emit-llvm", b"BC"),
    ] {
        scratch.command(&format!("lanewright width.ispc -o out {flags}")).succeeds()?;
        assert!(fs::read(scratch.path("out"))?.starts_with(magic), "{flags}");
    }
    let assembly = "lanewright width.ispc -o - --target=avx2 --target-os=linux --emit-asm -ffunction-sections";
    contains(&scratch.command(assembly).succeeds()?, ".text.gang_width")?;
    contains(&scratch.command(assembly).arg("--x86-asm-syntax=intel").succeeds()?, ".intel_syntax")
}

fn output_is_the_same_from_any_folder(scratch: &Scratch) -> Outcome {
    let source = fs::read(data().join("../examples/ambient_occlusion.ispc"))?;
    let mut objects = Vec::new();
    for (folder, threads) in [("one", "1"), ("another", "5")] {
        scratch.write(&format!("{folder}/a.ispc"), &source);
        let mut command = scratch.command("lanewright a.ispc --woff -o a.o");
        command.current_dir(scratch.path(folder)).env("RAYON_NUM_THREADS", threads).succeeds()?;
        objects.push(fs::read(scratch.path(folder).join("a.o"))?);
    }
    assert!(objects[0] == objects[1]);
    Ok(())
}

fn a_link_named_ispc_has_no_subcommands(scratch: &Scratch) -> Outcome {
    scratch.write("run", "export void f() {}");
    scratch.command("ln -s").args([LANEWRIGHT, "ispc"]).succeeds()?;
    contains(&scratch.command("./ispc run -h -").succeeds()?, "void f(void)")
}

fn a_missing_llvm_is_explained(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "export void f() {}");
    let compile =
        |flags| scratch.command(&format!("env LANEWRIGHT_LLVM=/missing/libLLVM.so {LANEWRIGHT} a.ispc {flags}"));
    contains(&compile("-o a.o --backend=llvm").fails()?, "/missing/libLLVM.so")?;
    contains(&compile("-o - --emit-llvm-text").succeeds()?, "@f(")
}

fn the_example_leaves_a_picture(scratch: &Scratch) -> Outcome {
    scratch.command("lanewright run").arg(data().join("../examples/ambient_occlusion.ispc")).succeeds()?;
    let picture = fs::read(scratch.path("ambient_occlusion.bmp"))?;
    let pixels = &picture[54..];
    assert!(picture.starts_with(b"BM") && pixels.len() == 3 * 640 * 400);
    let shaded = pixels.iter().filter(|&&level| level < 200).count();
    assert!((pixels.len() / 20..pixels.len() / 3).contains(&shaded), "{shaded} bytes are shaded");
    Ok(())
}

/// Each target has its own width, so the program's output tells which one ran.
fn build_dispatched(scratch: &Scratch) -> Outcome {
    copy_project(scratch)?;
    let targets = "--target=avx2-i32x16,sse2-i32x4,sse4-i32x8,avx512skx-x32";
    scratch.command(&format!("lanewright width.ispc --pic -o k.o -h width_ispc.h {targets}")).succeeds()?;
    assert!(scratch.path("width_ispc_sse4.h").exists());
    scratch.command("cc width_host.c k.o k_sse2.o k_sse4.o k_avx2.o k_avx512skx.o -o width").succeeds().map(drop)
}

fn several_targets_link_and_run(scratch: &Scratch) -> Outcome {
    build_dispatched(scratch)?;
    #[cfg(target_arch = "x86_64")]
    let best =
        [is_x86_feature_detected!("sse4.2"), is_x86_feature_detected!("avx2"), is_x86_feature_detected!("avx512vl")];
    #[cfg(not(target_arch = "x86_64"))]
    let best = [false; 3];
    let width = 4 << best.iter().filter(|&&present| present).count();
    contains(&scratch.command("./width").succeeds()?, &format!("width {width}, 2 calls"))
}

fn the_dispatcher_follows_the_processor(scratch: &Scratch) -> Outcome {
    build_dispatched(scratch)?;
    for (processor, width) in [("core2duo", 4), ("Nehalem", 8), ("Haswell", 16), ("Haswell,-xsave", 8)] {
        contains(
            &scratch.command(&format!("qemu-x86_64 -cpu {processor} width")).succeeds()?,
            &format!("width {width},"),
        )?;
    }
    Ok(())
}

fn other_llvms_generate_code(scratch: &Scratch) -> Outcome {
    for llvm in ["libLLVM.so.19.1", "libLLVM.so.22.1", "clang-22"] {
        let mut command = scratch.command("lanewright run -I");
        command.args([data(), data().join("library/memory.ispc")]).env("LANEWRIGHT_LLVM", llvm).succeeds()?;
    }
    Ok(())
}

fn cmake_builds_and_rebuilds(scratch: &Scratch) -> Outcome {
    for (folder, generator) in [("ninja", "Ninja"), ("make", "Unix Makefiles")] {
        copy_project(scratch)?;
        let compiler = format!("-DCMAKE_ISPC_COMPILER={LANEWRIGHT}");
        scratch.command(&format!("cmake -S . -B {folder} -G")).args([generator, &compiler]).succeeds()?;
        for step in [1, 5] {
            scratch.write("step.isph", format!("#define STEP {step}\n"));
            scratch.command(&format!("cmake --build {folder}")).succeeds()?;
            contains(&scratch.command(&format!("./{folder}/width")).succeeds()?, &format!("{} calls", 2 * step))?;
        }
    }
    Ok(())
}

fn debug_information_changes_no_result(scratch: &Scratch) -> Outcome {
    copy_project(scratch)?;
    scratch.command("lanewright run -g -O2 --target=generic-i32x4 debugged.ispc").succeeds()?;
    let windows = "lanewright -g --target=avx2 --target-os=windows --emit-asm -o - layout.ispc";
    contains(&scratch.command(windows).succeeds()?, ".cv_loc")
}

fn gdb_shows_lanes(scratch: &Scratch) -> Outcome {
    copy_project(scratch)?;
    scratch.command("lanewright -g -O0 --pic --target=generic-i32x4 debugged.ispc -o debugged.o").succeeds()?;
    scratch.command("cc debugged.o -o debugged").succeeds()?;
    scratch.write(
        "script",
        "break debugged.ispc:8\nrun\ninfo locals\ninfo args\nprint visits\nprint programIndex\nprint programCount\n",
    );
    let session = scratch.command("gdb -nx -batch -x script debugged").succeeds()?;
    let expected = [
        "node.weight = doubled / 4",
        "lane = {0, 1, 2, 3}",
        "5, 7}",
        "__mask = {0, 0, -1, -1}",
        "rounds = 7",
        "$1 = 3",
        "$2 = {0, 1, 2, 3}",
        "$3 = 4",
    ];
    expected.iter().try_for_each(|part| contains(&session, part))
}

fn instrumentation_reports_masks(scratch: &Scratch) -> Outcome {
    copy_project(scratch)?;
    let report = r#"{ printf("%s:%d %s %d\n", file, line, note, (int)mask); }"#;
    let head = "void ISPCInstrument(const char *file, const char *note, int line, unsigned long long mask)";
    scratch.write("report.c", format!("#include <stdio.h>\n{head} {report}"));
    let printed =
        scratch.command("lanewright run --instrument --target=generic-i32x4 debugged.ispc report.c").succeeds()?;
    contains(&printed, "debugged.ispc:4 function entry 15\ndebugged.ispc:6 if: true lanes 12\n")
}

fn subnormals_are_flushed_on_request(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "export uniform float halve(uniform float x) { return x * 0.5f; }");
    let check = "volatile float least = 0x1p-126f; return !(halve(least) == 0 && least / 2 > 0);";
    scratch.write("host.c", format!("float halve(float); int main(void) {{ {check} }}"));
    scratch.command("lanewright run a.ispc host.c").fails()?;
    scratch.command("lanewright run --opt=reset-ftz-daz a.ispc host.c").succeeds().map(drop)
}
