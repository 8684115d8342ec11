//! Records the toolchain that builds us: its LLVM is the first choice, and asking `rustc` at run time is slow.

use std::process::Command;

fn main() {
    println!("cargo::rerun-if-env-changed=RUSTC");
    let rustc = std::env::var_os("RUSTC").expect("Cargo sets RUSTC");
    let output = Command::new(rustc).args(["--print", "sysroot"]).output().expect("rustc runs");
    println!("cargo::rustc-env=LANEWRIGHT_SYSROOT={}", String::from_utf8_lossy(&output.stdout).trim());
}
