//! The one test binary. Each module turns a topic, mostly data files under `tests/` at the root, into trials.
//!
//! `cargo test --test suite -- WORD` runs the trials whose names hold `WORD`. Trials named `peers/...` need more than
//! Rust and a C compiler, so they are ignored unless `--ignored` is given.

mod allocation;
mod array_loops;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod backends;
mod bitcode;
mod builds;
mod check;
mod command_line;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod conventions;
mod counted_loops;
mod csmith;
mod flow;
mod generated;
mod interfaces;
mod intrinsics;
mod ir;
mod ir_properties;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod jit;
mod library;
mod limits;
mod linking;
mod lsp;
mod masked;
mod objects;
mod opt;
mod opt_tool;
mod optimized;
mod portable;
mod programs;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod selection;
mod snapshot;
mod support;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod systems;
mod whole_program;
#[cfg(target_os = "linux")]
mod wrappers;

use libtest_mimic::Arguments;

fn main() {
    let topics = [
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        backends::trials,
        allocation::trials,
        array_loops::trials,
        bitcode::trials,
        builds::trials,
        command_line::trials,
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        conventions::trials,
        counted_loops::trials,
        csmith::trials,
        flow::trials,
        generated::trials,
        interfaces::trials,
        intrinsics::trials,
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        jit::trials,
        library::trials,
        limits::trials,
        linking::trials,
        lsp::trials,
        masked::trials,
        check::trials,
        ir::trials,
        ir_properties::trials,
        objects::trials,
        opt::trials,
        opt_tool::trials,
        optimized::trials,
        portable::trials,
        programs::trials,
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        selection::trials,
        snapshot::trials,
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        systems::trials,
        whole_program::trials,
        #[cfg(target_os = "linux")]
        wrappers::trials,
    ];
    let trials = topics.into_iter().flat_map(|trials| trials()).map(|trial| {
        let needs_peers = trial.name().starts_with("peers/");
        trial.with_ignored_flag(needs_peers)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}
