//! `lanewright cc`, `c++` and `cargo`, alone and under the tools that builds use. The projects are in `tests/wrappers`.

use crate::support::{LANEWRIGHT, Outcome, Run, Scratch, contains, data, expect_status, named, scenarios};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

pub fn trials() -> Vec<Trial> {
    let own = scenarios("wrappers", named![a_missing_or_old_clang_is_explained, the_launcher_needs_clang]);
    let peers = scenarios(
        "peers/wrappers",
        named![
            programs_run_at_every_level,
            levels_and_flags_reach_the_optimizer,
            our_code_generator_is_set_up_as_clangs,
            rare_flags_reach_the_code_generator,
            other_steps_are_clangs,
            depfiles_are_clangs,
            a_failure_leaves_no_output,
            what_needs_passes_goes_to_clang,
            an_older_clang_serves,
            jobserver_tokens_come_back,
            cmake_takes_it_as_compiler_and_as_launcher,
            ccache_hits,
            distcc_compiles_elsewhere,
            cargo_runs_tests_and_benches,
        ],
    );
    own.into_iter().chain(peers).collect()
}

/// What `main.c` and `throws.cc` print.
const SUMS: &str = "782 6\n";
const THROWS: &str = "7 1\n";

/// A manifest is kept as `Cargo.toml.in`, so that no tool takes it for one of ours.
fn copy(from: &Path, to: &Path) -> Outcome {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let path = entry?.path();
        let copied = to.join(path.file_name().unwrap().to_str().unwrap().trim_end_matches(".in"));
        if path.is_dir() { copy(&path, &copied)? } else { _ = fs::copy(path, copied)? }
    }
    Ok(())
}

fn c_project(scratch: &Scratch) -> Outcome {
    symlink(LANEWRIGHT, scratch.path("lanewright-cc"))?;
    symlink(LANEWRIGHT, scratch.path("lanewright-c++"))?;
    copy(&data().join("wrappers/c"), &scratch.path(""))
}

/// Standard output. Any warning is a failure, and so then is a compile that was given back to clang.
fn quietly(command: &mut Command) -> Result<String, Failed> {
    let [output, errors] = expect_status(command, 0)?;
    if errors.is_empty() { Ok(output) } else { Err(format!("{command:?} said:\n{errors}").into()) }
}

fn cc(scratch: &Scratch, flags: &str) -> Result<String, Failed> {
    quietly(&mut scratch.command(&format!("lanewright cc {flags}")))
}

fn script(scratch: &Scratch, name: &str, text: &str) -> Outcome {
    // Written by another process, as a descriptor of ours might be open in a child when the script is run.
    scratch.write("script", format!("#!/bin/sh\n{text}\n"));
    scratch.command(&format!("cp script {name}")).succeeds()?;
    Ok(fs::set_permissions(scratch.path(name), fs::Permissions::from_mode(0o755))?)
}

fn a_missing_or_old_clang_is_explained(scratch: &Scratch) -> Outcome {
    let compile = || scratch.command("lanewright cc -c a.c");
    contains(&compile().env("PATH", "").env_remove("LANEWRIGHT_CLANG").fails()?, "no clang is on the path; install")?;
    contains(&compile().env("LANEWRIGHT_CLANG", "./none").fails()?, "`./none`, which does not exist")?;
    script(scratch, "clang", "[ $1 = -dumpversion ] && echo 14.0.6")?;
    contains(&compile().env("LANEWRIGHT_CLANG", "./clang").fails()?, "cannot read the IR of `./clang`; install")
}

fn the_launcher_needs_clang(scratch: &Scratch) -> Outcome {
    script(scratch, "gcc-12", "")?;
    contains(&scratch.command("lanewright cc ./gcc-12 -c a.c").fails()?, "as a launcher it needs clang")
}

fn programs_run_at_every_level(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    scratch.write("the flags", "-O3 \"main.c\"\r\nsums.c");
    scratch.write("flags", "'@the flags'");
    for flags in ["main.c sums.c", "-O2 -g main.c sums.c", "-Oz -fno-pie -no-pie main.c sums.c", "@flags"] {
        cc(scratch, flags)?;
        assert_eq!(scratch.command("./a.out").succeeds()?, SUMS, "{flags}");
        fs::remove_file(scratch.path("a.out"))?;
    }
    quietly(&mut scratch.command("./lanewright-cc -O1 -c sums.c"))?;
    quietly(
        scratch.command("./lanewright-c++ -O2 -g sums.o -x c++ -").stdin(fs::File::open(scratch.path("throws.cc"))?),
    )?;
    assert_eq!(scratch.command("./a.out").succeeds()?, THROWS);
    // A command line that no system takes whole.
    scratch.write("long", (0..3000).map(|number| format!("-DNAME_{number}=\\\"\\\\n\\\"\n")).collect::<String>());
    cc(scratch, "@long -O1 main.c sums.o")?;
    assert_eq!(scratch.command("./a.out").succeeds()?, SUMS);
    Ok(())
}

fn levels_and_flags_reach_the_optimizer(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    let ir = |flags| cc(scratch, &format!("{flags} -S -emit-llvm sums.c -o -"));
    let (plain, scalar, vector) = (ir("-O0")?, ir("-O2 -fno-vectorize")?, ir("-O2")?);
    assert!(plain.contains("alloca") && !scalar.contains("alloca"));
    assert!(vector.contains(" x i32> %") && !scalar.contains(" x i32> %"));
    scratch.write("four.c", "void twice(int *a) { a[0] *= 2; a[1] *= 2; a[2] *= 2; a[3] *= 2; }");
    let has_lanes =
        |flags| cc(scratch, &format!("{flags} -S -emit-llvm four.c -o -")).map(|ir| ir.contains("<4 x i32>"));
    assert!(has_lanes("-O2")? && !has_lanes("-O2 -fno-slp-vectorize")?);
    Ok(())
}

/// With no libLLVM, clang generates the code. With clang's own, we must make the same bytes of the same flags.
fn our_code_generator_is_set_up_as_clangs(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    script(scratch, "clang", "echo >>runs; exec clang-22 \"$@\"")?;
    let lines = [
        "-O0 -g",
        "-O2 -g -glldb -fPIC -ftls-model=initial-exec -fno-plt",
        "-Os -ffunction-sections -fdata-sections -fno-addrsig -gdwarf-4",
        "-O3 --target=x86_64-linux-gnu -fno-pie -mcmodel=kernel -fstack-protector-all -gline-tables-only",
        "-O2 --target=x86_64-linux-gnu -march=haswell -mno-avx2 -fcf-protection -fPIC -mtls-dialect=gnu2",
        "-O2 --target=aarch64-linux-gnu -g -fPIC -mcpu=neoverse-n1 -mbranch-protection=standard",
    ];
    for flags in lines {
        let object = |llvm| {
            let mut command = scratch.command(&format!("lanewright cc {flags} -c sums.c"));
            quietly(
                command
                    .env("LANEWRIGHT_CLANG", "./clang")
                    .env("LANEWRIGHT_LLVM", llvm)
                    .env("LD_DEBUG", "files")
                    .env("LD_DEBUG_OUTPUT", "loader"),
            )?;
            // We load the library only to generate code with it.
            let loads = scratch.command("sh -c").arg("cat loader.* && rm loader.*").succeeds()?;
            assert_eq!(loads.contains("dynamically loaded by"), llvm != "none", "{flags}");
            Ok::<_, Failed>(fs::read(scratch.path("sums.o"))?)
        };
        assert!(object("libLLVM.so.22.1")? == object("none")?, "{flags}");
    }
    assert_eq!(scratch.read("runs").len(), 2 * lines.len(), "the driver runs once for a compile");
    Ok(())
}

fn rare_flags_reach_the_code_generator(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    let cases = [
        ("-femulated-tls", "__emutls_get_address"),
        ("-fno-use-init-array", ".ctors"),
        ("-fstack-size-section", ".stack_sizes"),
        ("-g -gsplit-dwarf", "sums.dwo"),
        ("--target=arm64-apple-macosx13", "__thread_vars"),
        ("--target=riscv64-linux-gnu -march=rv64imac", "rv64i2p1_m2p0_a2p1_c2p0"),
        ("-S -masm=intel --target=x86_64-linux-gnu", ".intel_syntax"),
    ];
    for (flags, mark) in cases {
        cc(scratch, &format!("-O2 {flags} {}sums.c -o sums.o", if flags.starts_with("-S") { "" } else { "-c " }))?;
        contains(&scratch.read("sums.o"), mark).map_err(|_| format!("`{flags}` leaves no `{mark}`"))?;
    }
    let [_, warning] = expect_status(&mut scratch.command("lanewright cc -S -Wno-such-thing sums.c"), 0)?;
    assert!(warning.contains("unknown warning option") && !warning.contains("lanewright"), "{warning}");
    contains(&scratch.read("sums.dwo"), "summer")
}

fn other_steps_are_clangs(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    scratch.write("warns.c", "int f(int unused) { return 0; }");
    let lines = [
        "--version",
        "-### -O2 -c sums.c",
        "-print-resource-dir",
        "-E sums.c",
        "-MM main.c",
        "-fsyntax-only -Wextra warns.c",
        "-c -Wextra warns.c -lm",
        "-c -Wextra -Werror warns.c",
        "-c missing.c",
        "-c -fno-such-flag sums.c",
    ];
    for flags in lines {
        let outcome = |compiler| scratch.command(&format!("{compiler} {flags}")).output();
        assert_eq!(outcome("lanewright cc")?, outcome("clang-22")?, "{flags}");
    }
    cc(scratch, "-O2 -S sums.c")?;
    cc(scratch, "-O2 -save-temps main.c sums.s")?;
    assert!(scratch.path("main.i").exists());
    assert_eq!(scratch.command("./a.out").succeeds()?, SUMS);
    Ok(())
}

fn depfiles_are_clangs(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    let cases = [("-MMD", "sums.d"), ("-MD -MP -o é$.x.o", "é$.x.d"), ("-MMD -MT t -MF f", "f"), ("-Wp,-MMD,w", "w")];
    for (flags, depfile) in cases {
        scratch.command(&format!("clang-22 -c sums.c {flags}")).succeeds()?;
        let expected = scratch.read(depfile);
        fs::remove_file(scratch.path(depfile))?;
        cc(scratch, &format!("-c sums.c {flags}"))?;
        assert_eq!(scratch.read(depfile), expected);
    }
    Ok(())
}

fn a_failure_leaves_no_output(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    scratch.write("typo.c", "int f(void) { return x; }");
    scratch.write("asm.c", "void f(void) {\n__asm__(\"nonsense\"); }");
    let cases = [
        ("-c typo.c", "typo.c:1:22: error"),
        ("-O2 -c asm.c", "asm.c:2:9: error"),
        ("-O2 -S asm.c", "asm.c:2:9: error"),
        ("main.c", "undefined reference to `sum'"),
    ];
    for (flags, message) in cases {
        scratch.write("out", "stale");
        contains(&scratch.command(&format!("lanewright cc {flags} -o out")).fails()?, message)?;
        assert!(!scratch.path("out").exists(), "{flags}");
    }
    // The other inputs are still compiled, and nothing is linked.
    scratch.command("lanewright cc -c typo.c sums.c").fails()?;
    assert!(!scratch.command("lanewright cc typo.c main.c").fails()?.contains("ld"));
    assert!(scratch.path("sums.o").exists() && !scratch.path("typo.o").exists() && !scratch.path("a.out").exists());
    Ok(())
}

fn what_needs_passes_goes_to_clang(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    for flags in ["-fsanitize=address", "--coverage", "-fprofile-generate", "-flto", "-mllvm -inline-threshold=5"] {
        let line = format!("-O2 -c sums.c {flags}");
        let [_, warning] = expect_status(&mut scratch.command(&format!("lanewright cc {line}")), 0)?;
        contains(&warning, "needs LLVM's own passes")?;
        assert_eq!(warning.lines().count(), 1);
        let ours = fs::read(scratch.path("sums.o"))?;
        scratch.command(&format!("clang-22 {line}")).succeeds()?;
        assert!(ours == fs::read(scratch.path("sums.o"))?, "{flags}");
    }
    Ok(())
}

fn an_older_clang_serves(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    for llvm in ["libLLVM.so.19.1", ""] {
        let mut command = scratch.command("lanewright c++ -O2 -g throws.cc -x c sums.c");
        quietly(command.env("LANEWRIGHT_CLANG", "clang-19").env("LANEWRIGHT_LLVM", llvm))?;
        assert_eq!(scratch.command("./a.out").succeeds()?, THROWS);
    }
    Ok(())
}

/// Make complains at its end if a token is missing.
fn jobserver_tokens_come_back(scratch: &Scratch) -> Outcome {
    let function = |number| format!("int f{number}(int *p) {{ {} return *p; }}\n", "p[1] = p[2] + p[3];".repeat(200));
    scratch.write("large.c", (0..60).map(function).collect::<String>());
    scratch.write("Makefile", format!("all:\n\t+{LANEWRIGHT} cc -O1 -c large.c -o shared.o\n"));
    quietly(scratch.command("make -s -j4").env_remove("MAKEFLAGS"))?;
    cc(scratch, "-O1 -c large.c -o alone.o")?;
    assert!(fs::read(scratch.path("shared.o"))? == fs::read(scratch.path("alone.o"))?);
    Ok(())
}

fn cmake_takes_it_as_compiler_and_as_launcher(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    let [c, cxx] = ["lanewright-cc", "lanewright-c++"].map(|link| scratch.path(link).display().to_string());
    let as_compiler = format!("-DCMAKE_C_COMPILER={c} -DCMAKE_CXX_COMPILER={cxx}");
    let as_launcher = format!(
        "-DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_C_COMPILER_LAUNCHER={c} \
         -DCMAKE_CXX_COMPILER_LAUNCHER={LANEWRIGHT};cc"
    );
    for (folder, flags) in [("compiler", as_compiler), ("launcher", as_launcher)] {
        let line = format!("cmake -GNinja -DCMAKE_BUILD_TYPE=RelWithDebInfo -B {folder} {flags}");
        contains(&scratch.command(&line).succeeds()?, "Detecting CXX compiler ABI info - done")?;
        let log = scratch.command(&format!("cmake --build {folder} -v")).succeeds()?;
        assert!(log.contains("lanewright-cc") && !log.contains("warning"), "{log}");
        assert_eq!(scratch.command(&format!("./{folder}/throws")).succeeds()?, THROWS);
    }
    // CMake learns this from what `-v` prints.
    let found = scratch.command("grep -rh CMAKE_CXX_IMPLICIT_LINK_LIBRARIES compiler --include=*.cmake").succeeds()?;
    contains(&found, "stdc++")
}

fn ccache_hits(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    let ccache =
        |line: &str| quietly(scratch.command(&format!("ccache {line}")).env("CCACHE_DIR", scratch.path("cache")));
    cc(scratch, "-O2 -c sums.c -o expected.o")?;
    for _ in 0..2 {
        ccache("./lanewright-cc -O2 -MD -c sums.c -o sums.o")?;
        assert!(fs::read(scratch.path("sums.o"))? == fs::read(scratch.path("expected.o"))?);
        fs::remove_file(scratch.path("sums.o"))?;
    }
    let counts = ccache("--print-stats")?;
    contains(&counts, "cache_miss\t1")?;
    assert!(counts.contains("direct_cache_hit\t1") || counts.contains("preprocessed_cache_hit\t1"), "{counts}");
    Ok(())
}

fn distcc_compiles_elsewhere(scratch: &Scratch) -> Outcome {
    c_project(scratch)?;
    // The daemon gives up root, and must still reach the program.
    fs::set_permissions(scratch.path(""), fs::Permissions::from_mode(0o755))?;
    fs::remove_file(scratch.path("lanewright-cc"))?;
    scratch.command(&format!("cp {LANEWRIGHT} lanewright-cc")).succeeds()?;
    let compiler = scratch.path("lanewright-cc").display().to_string();
    scratch.write("allowed", format!("{compiler}\n"));
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let line = format!("distccd --daemon --no-detach --no-fork --listen 127.0.0.1 --allow 127.0.0.1 --port {port}");
    let mut daemon = scratch.command(&format!("{line} --lifetime 120 --log-stderr --enable-tcp-insecure"));
    let mut daemon = daemon.env("DISTCC_CMDLIST", scratch.path("allowed")).stderr(Stdio::null()).spawn()?;
    while TcpStream::connect(("127.0.0.1", port)).is_err() && daemon.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut client = scratch.command(&format!("distcc {compiler} -O2 -c sums.c -o sums.o"));
    client.env("DISTCC_HOSTS", format!("127.0.0.1:{port}")).env("DISTCC_DIR", scratch.path(""));
    let outcome = quietly(client.env("DISTCC_FALLBACK", "0"));
    daemon.kill()?;
    daemon.wait()?;
    outcome?;
    cc(scratch, "main.c sums.o")?;
    assert_eq!(scratch.command("./a.out").succeeds()?, SUMS);
    Ok(())
}

fn cargo_runs_tests_and_benches(scratch: &Scratch) -> Outcome {
    copy(&data().join("wrappers/cargo"), &scratch.path(""))?;
    let cargo = |line: &str| {
        let mut command = scratch.command(&format!("lanewright cargo --offline {line}"));
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "RUSTFLAGS", "RUSTC_WRAPPER"] {
            command.env_remove(name);
        }
        command
    };
    let expected = "built HELLO 780 true\n";
    assert_eq!(quietly(&mut cargo("run -q --release"))?, expected);
    assert!(!scratch.path("target/release").exists());
    let deps = scratch.path("target/lanewright/release/deps");
    let members = scratch.command("ar t libsums.rlib").current_dir(&deps).succeeds()?;
    assert_eq!(members.lines().filter(|name| name.ends_with(".rcgu.o")).count(), 1, "{members}");
    scratch.write("host.c", "unsigned triangle(unsigned);\nint main(void) { return triangle(40) != 780; }");
    for library in ["libsums.a", "libsums.so"] {
        scratch.command("cc host.c").arg(deps.join(library)).succeeds()?;
        scratch.command("./a.out").succeeds()?;
    }
    let report = quietly(&mut cargo("test -q --release -p app -p sums"))?;
    assert_eq!(report.matches("ok. 1 passed").count(), 2, "a test and a doctest:\n{report}");
    contains(&quietly(&mut cargo("bench -q --bench once"))?, "benchmark of 9")?;
    let [_, log] = expect_status(&mut cargo("build --release"), 0)?;
    assert!(!log.contains("Compiling"), "{log}");

    let [_, warning] = expect_status(&mut cargo("build -q --profile whole -p sums --target-dir=other"), 0)?;
    contains(&warning, "warning: `lto`")?;
    assert!(scratch.path("other/lanewright/whole/libsums.a").exists());
    Ok(())
}
