//! Work done by a `clang` program, where there is no libLLVM.

use crate::{Error, Format, Task};
use lanewright_cpu::{Os, Triple};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

/// For each version of LLVM, IR with all that the printer writes for it and for none before it.
const SAMPLES: [(u32, &str); 4] = [
    (
        22,
        "declare void @g() nocreateundeforpoison sanitize_alloc_token memory(target_mem0: read)
        define <2 x i8> @f(ptr %p, <2 x i1> %m) { %a = ptrtoaddr ptr %p to i64
        call void @llvm.lifetime.end.p0(ptr poison)
        %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 1 %p, <2 x i1> %m, <2 x i8> poison) ret <2 x i8> %v }
        declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)
        declare void @llvm.lifetime.end.p0(ptr)",
    ),
    (21, "declare void @g(ptr captures(none) dead_on_return) memory(errnomem: write)"),
    (
        20,
        "define i1 @f(i8 %x, float %y) nodivergencesource sanitize_realtime_blocking sanitize_type {
        %z = fpext nnan float %y to double %c = icmp samesign ult i8 %x, 1 ret i1 %c }",
    ),
    (
        19,
        "define ptr @f(ptr initializes((0, 1)) %p, i16 range(i16 0, 9) %x) { %y = trunc nuw i16 %x to i8
        %q = getelementptr nusw nuw i8, ptr %p, i8 %y ret ptr %q }",
    ),
];

/// The version of LLVM whose IR it reads. Apple numbers its clang otherwise, and branches it between LLVM's releases.
pub fn version(program: &Path) -> Result<u32, String> {
    let reads = |text: &str| {
        let mut command = Command::new(program);
        command.args(["-x", "ir", "-", "-o", "-", "-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]);
        feed(&mut command, text.as_bytes()).map(|output| output.status.success()).map_err(|error| error.to_string())
    };
    for (version, sample) in SAMPLES {
        if reads(sample)? {
            return Ok(version);
        }
    }
    Err(format!("it does not read the IR of LLVM {}", crate::locate::OLDEST_VERSION))
}

pub fn run(program: &Path, input: &[u8], task: &Task) -> Result<Vec<u8>, Error> {
    let mut command = Command::new(program);
    command.args(["-x", "ir", "-", "-o", "-", "-w", "-Xclang", "-disable-llvm-passes"]);
    match task {
        Task::Generate(machine, format) => {
            command.arg(if *format == Format::Object { "-c" } else { "-S" });
            command.arg(format!("--target={}", machine.triple)).arg(format!("-O{}", machine.opt_level));
            // Windows has no such choice, and clang refuses the flag there.
            if Triple::parse(&machine.triple).os != Os::Windows {
                command.arg(if machine.position_independent { "-fPIC" } else { "-fno-pic" });
            }
            command.args(machine.large_code_model.then_some("-mcmodel=large"));
            command.args(machine.intel_syntax.then_some("-masm=intel"));
            let cpu = [("-target-cpu", machine.cpu.as_str())];
            let features = machine.features.split(',').map(|feature| ("-target-feature", feature));
            for (flag, value) in cpu.into_iter().chain(features).filter(|(_, value)| !value.is_empty()) {
                command.args(["-Xclang", flag, "-Xclang", value]);
            }
        }
        Task::GenerateAsLlc(..) => unreachable!("only a library adopts flags"),
        Task::WriteBitcode | Task::WriteText => {
            command.args(["-emit-llvm", if matches!(task, Task::WriteText) { "-S" } else { "-c" }]);
            // Without this, clang would give the module the host's triple.
            command.args(triple_of(input).map(|triple| format!("--target={triple}")));
        }
    }
    let output = feed(&mut command, input).map_err(|error| Error::Failed(format!("{}: {error}", program.display())))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(Error::Failed(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().into())),
    }
}

fn triple_of(text: &[u8]) -> Option<&str> {
    str::from_utf8(text).ok()?.lines().find_map(|line| line.strip_prefix("target triple = \"")?.strip_suffix('"'))
}

fn feed(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    command.stdin(file).output()
}
