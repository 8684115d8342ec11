//! Objects for Windows, which MinGW links and Wine runs, and objects for macOS, which are only linked.
//!
//! Each scenario goes through both code generators.

use crate::support::{Outcome, Run, Scratch, contains, data, named, scenarios};
use libtest_mimic::{Failed, Trial};
use std::fs::{self, File};
use std::path::Path;
use std::sync::Mutex;

pub const MINGW: &str = "x86_64-w64-mingw32-";
const BACKENDS: [&str; 2] = ["--backend=own", "--backend=llvm"];

pub fn trials() -> Vec<Trial> {
    scenarios(
        "peers/systems",
        named![
            windows_hosts_call_and_are_called,
            a_dll_exports_its_dispatcher,
            the_task_system_runs_on_windows,
            exceptions_cross_large_guarded_frames,
            frames_touch_each_page_in_turn,
            windows_debuggers_find_lines,
            apple_objects_link_and_keep_their_lines,
            a_clang_is_judged_by_what_it_reads,
        ],
    )
}

/// What the program prints, if it succeeds.
pub fn wine(scratch: &Scratch, line: &str) -> Result<String, Failed> {
    // The first run sets up Wine's folder, which is kept.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let (_turn, mut command) = (ONE_AT_A_TIME.lock(), scratch.command(&format!("wine {line}")));
    command.env("WINEPREFIX", Path::new(env!("CARGO_TARGET_TMPDIR")).join("wine"));
    command.env("WINEDEBUG", "-all").env("WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe=");
    // Wine's server outlives the program, and would hold a pipe open.
    let [output, errors] = ["output", "errors"].map(|name| File::create(scratch.path(name)));
    let status = command.stdout(output?).stderr(errors?).status().map_err(|error| format!("wine: {error}"))?;
    match status.success() {
        true => Ok(scratch.read("output")),
        false => {
            Err(format!("{line} ended with {status}\n{}{}", scratch.read("output"), scratch.read("errors")).into())
        }
    }
}

fn copy(scratch: &Scratch, topic: &str) -> Outcome {
    for entry in fs::read_dir(data().join(topic))? {
        let entry = entry?;
        scratch.write(entry.file_name().to_str().unwrap(), fs::read(entry.path())?);
    }
    Ok(())
}

fn run(scratch: &Scratch, line: impl AsRef<str>) -> Result<String, Failed> {
    scratch.command(line.as_ref()).succeeds()
}

/// Makes `NAME.o` and `NAME.h`. Assembly goes through `llvm-mc`.
fn compile(scratch: &Scratch, name: &str, os: &str, flags: &str) -> Outcome {
    let head = format!("lanewright {name}.ispc --woff -D{} --target-os={os} -h {name}.h {flags}", os.to_uppercase());
    if !flags.contains("--emit-asm") {
        return run(scratch, format!("{head} -o {name}.o")).map(drop);
    }
    run(scratch, format!("{head} -o {name}.s"))?;
    run(scratch, format!("llvm-mc-22 -triple=x86_64-{os} -filetype=obj {name}.s -o {name}.o")).map(drop)
}

fn windows_hosts_call_and_are_called(scratch: &Scratch) -> Outcome {
    copy(scratch, "systems")?;
    for backend in BACKENDS {
        for flags in ["-O0", "--vectorcall", "--vectorcall --emit-asm"] {
            for name in ["kernels", "twice"] {
                compile(scratch, name, "windows", &format!("--target=avx2-i32x8 {backend} {flags}"))?;
            }
            run(scratch, "clang-22 --target=x86_64-w64-mingw32 -mavx2 -O1 -c kernels_host.cc")?;
            run(scratch, format!("{MINGW}gcc kernels_host.o kernels.o twice.o -o host.exe"))?;
            let printed = wine(scratch, "host.exe").map_err(|fault| format!("{backend} {flags}: {fault:?}"))?;
            contains(&printed, "1.500000 and [17,15,13,11,9,7,5,3]")?;
            // MinGW has these conversions, but Microsoft's library does not.
            assert!(!run(scratch, "llvm-nm-22 --undefined-only kernels.o")?.contains("hf2"));
        }
    }
    Ok(())
}

fn the_task_system_runs_on_windows(scratch: &Scratch) -> Outcome {
    scratch.write("tasks.c", include_str!("../../src/tasks.c"));
    scratch.write(
        "a.ispc",
        "uniform int sum;
         task void leaf(float lanes) { atomic_add_global(&sum, taskIndex + (uniform int)extract(round(lanes + 0.5), 1)); }
         task void branch() { launch[100] leaf(programIndex); }
         export uniform int main() { launch[8] branch(); sync; return sum == 8 * 5150 ? 0 : 1; }",
    );
    run(scratch, format!("{MINGW}gcc -c -Wall -Werror tasks.c"))?;
    for backend in BACKENDS {
        compile(scratch, "a", "windows", &format!("--target=sse2 {backend}"))?;
        run(scratch, format!("{MINGW}gcc a.o tasks.o -o a.exe"))?;
        wine(scratch, "a.exe")?;
    }
    Ok(())
}

fn a_dll_exports_its_dispatcher(scratch: &Scratch) -> Outcome {
    copy(scratch, "builds")?;
    scratch.write("floats.c", "int _fltused;");
    run(scratch, format!("{MINGW}gcc -c floats.c"))?;
    for backend in BACKENDS {
        compile(scratch, "width", "windows", &format!("--target=sse2-i32x4,sse4-i32x8 --dllexport {backend}"))?;
        fs::rename(scratch.path("width.h"), scratch.path("width_ispc.h"))?;
        run(
            scratch,
            "lld-link-22 /dll /noentry /export:calls,DATA width.o width_sse2.o width_sse4.o floats.o /out:width.dll",
        )?;
        run(scratch, format!("{MINGW}gcc width_host.c width.lib -o host.exe"))?;
        contains(&wine(scratch, "host.exe")?, "width 8, 2 calls")?;
    }
    Ok(())
}

fn exceptions_cross_large_guarded_frames(scratch: &Scratch) -> Outcome {
    copy(scratch, "systems")?;
    run(scratch, format!("{MINGW}g++ -O2 -c stack_host.cc"))?;
    for backend in BACKENDS {
        for flags in ["--target=sse2 -O0", "--target=avx2 --emit-asm", "--target=avx2 --stack-protector=all"] {
            compile(scratch, "stack", "windows", &format!("{backend} {flags}"))?;
            run(scratch, format!("{MINGW}g++ -static stack_host.o stack.o -o host.exe"))?;
            wine(scratch, "host.exe").map_err(|fault| format!("{backend} {flags}: {fault:?}"))?;
        }
        // That is the last byte of Windows' status for a broken guard.
        contains(wine(scratch, "host.exe overflow").unwrap_err().message().unwrap(), "exit status: 9\n")?;
    }
    Ok(())
}

/// GNU's linker takes a COFF object into a program for Linux.
fn frames_touch_each_page_in_turn(scratch: &Scratch) -> Outcome {
    copy(scratch, "systems")?;
    for backend in BACKENDS {
        compile(scratch, "stack", "windows", &format!("--target=sse4 {backend}"))?;
        run(scratch, "cc -no-pie pages_host.c stack.o -o host")?;
        run(scratch, "./host")?;
    }
    Ok(())
}

/// Whether some of a function's code is said to be in it, at a line of `stack.ispc`.
fn has_line(scratch: &Scratch, symbolize: &str, start: u64, function: &str, line: u32) -> Outcome {
    let addresses = (start..start + 0x1000).step_by(2).map(|address| format!("{address:#x}"));
    let places = scratch.command(&format!("llvm-symbolizer-22 -p {symbolize}")).args(addresses).succeeds()?;
    let (name, place) = (format!("{function} at "), format!("stack.ispc:{line}:"));
    match places.lines().any(|said| said.contains(&name) && said.contains(&place)) {
        true => Ok(()),
        false => Err(format!("no code is of `{name}{place}`").into()),
    }
}

fn windows_debuggers_find_lines(scratch: &Scratch) -> Outcome {
    copy(scratch, "systems")?;
    let own = ["--backend=own", "--backend=own --emit-asm", "--backend=own --dwarf-version=5"];
    for flags in own.into_iter().chain(["--backend=llvm"]) {
        compile(scratch, "stack", "windows", &format!("--target=sse4 -O0 -g {flags}"))?;
        let debug = if flags.contains("dwarf") { "/debug:dwarf" } else { "/debug" };
        run(scratch, format!("lld-link-22 /dll /noentry /force:unresolved {debug} stack.o /out:a.dll"))?;
        has_line(scratch, "--relative-address -e a.dll", 0x1000, "grows", 16)
            .and_then(|()| has_line(scratch, "--relative-address -e a.dll", 0x1000, "fixed", 8))
            .map_err(|fault| format!("{flags}: {fault:?}"))?;
    }
    Ok(())
}

fn apple_objects_link_and_keep_their_lines(scratch: &Scratch) -> Outcome {
    copy(scratch, "systems")?;
    scratch.write("counter.ispc", "uniform int zeros[5], counter = 7;\nexport void count() { zeros[1] = ++counter; }");
    let cases = [
        ("x86_64", "--target=avx2 --backend=own"),
        ("x86_64", "--target=avx2 --backend=own --emit-asm"),
        ("x86_64", "--target=avx2 --backend=llvm"),
        // Only x86 has this convention.
        ("arm64", "--target=neon-i32x8 -D__regcall= -Dblend_in_registers=__regcall3__blend_in_registers"),
    ];
    for (arch, flags) in cases {
        for name in ["stack", "kernels", "twice", "counter"] {
            compile(scratch, name, "macos", &format!("--arch={arch} --pic -O0 -g --stack-protector=all {flags}"))?;
        }
        let link = format!("ld64.lld-22 -dylib -fatal_warnings -arch {arch} -platform_version macos 11 11");
        run(scratch, format!("{link} stack.o kernels.o twice.o counter.o libSystem.tbd -o a.dylib"))?;
        run(scratch, "dsymutil-22 a.dylib")?;
        run(scratch, "llvm-dwarfdump-22 --verify a.dylib.dSYM")?;
        let symbols = run(scratch, "llvm-nm-22 a.dylib")?;
        let address = |name: &str| symbols.lines().find(|line| line.ends_with(name)).map(|line| &line[..16]).unwrap();
        has_line(scratch, "-e a.dylib", u64::from_str_radix(address(" _grows"), 16)?, "grows", 16)?;
        for name in ["zeros", "counter"] {
            let entry = run(scratch, format!("llvm-dwarfdump-22 --name={name} a.dylib.dSYM"))?;
            contains(&entry, &format!("DW_OP_addr 0x{})", address(&format!(" _{name}")).trim_start_matches('0')))?;
        }
    }
    Ok(())
}

/// This one has Apple's number, and reads only what LLVM 19 does.
fn a_clang_is_judged_by_what_it_reads(scratch: &Scratch) -> Outcome {
    let script = "#!/bin/sh\n[ \"$1\" = -dumpversion ] && exec echo 17.0.0\ncat >input\n\
        grep -Eq 'captures|samesign|ptrtoaddr' input && exit 1\nexec clang-22 \"$@\" <input\n";
    scratch.write("script", script);
    scratch.write("a.ispc", "export void f(uniform float a[], uniform int n) { foreach (i = 0 ... n) a[i] += 1; }");
    run(scratch, "install script clang")?;
    for (os, magic) in [("macos", b"\xcf\xfa"), ("windows", b"\x64\x86")] {
        let line =
            format!("lanewright a.ispc --backend=llvm --pic --target=avx2 --arch=x86-64 --target-os={os} -o a.o");
        scratch.command(&line).env("LANEWRIGHT_LLVM", scratch.path("clang")).succeeds()?;
        assert!(fs::read(scratch.path("a.o"))?.starts_with(magic));
    }
    Ok(())
}
