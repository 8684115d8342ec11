//! Compiles, checks and times the programs of a folder here with Lanewright and with `ispc`, side by side.
//!
//! `cargo bench --bench kernels -- [--set=FOLDER,...] [--target=T] [--peer=PATH] [--chart=FILE.svg] [NAME...]`
//!
//! `--sweep` times the library instead, on each of a list of targets.
//!
//! Every program exports `kernel(float dst[4n], const float src[4n], int n)`. A ratio above 1 means that Lanewright is
//! faster. The exit status is 1 if any results differ.

mod chart;
mod sweep;

use libloading::Library;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

const ELEMENTS: usize = 1 << 16;
const RUN_ROUNDS: usize = 40;
const COMPILE_ROUNDS: usize = 3;
/// Contraction and math libraries differ between compilers, and a chaotic kernel magnifies that.
const TOLERANCE: f32 = 2e-3;
const MOST_DIFFERING: f64 = 0.005;

type Kernel = unsafe extern "C" fn(*mut f32, *const f32, i32);

struct Comparison {
    run: [f64; 2],
    compile: [f64; 2],
    agrees: bool,
}

fn main() -> ExitCode {
    let (flags, names): (Vec<String>, Vec<String>) = env::args().skip(1).partition(|word| word.starts_with("--"));
    let flag = |name: &str, default| flags.iter().find_map(|flag| flag.strip_prefix(name)).unwrap_or(default);
    let compilers = [env!("CARGO_BIN_EXE_lanewright"), flag("--peer=", "ispc")];
    let (root, target) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.."), flag("--target=", "avx2-i32x8"));
    if flags.iter().any(|flag| flag == "--sweep") {
        target.split(',').for_each(|target| sweep::run(compilers, target));
        return ExitCode::SUCCESS;
    }
    let entries =
        flag("--set=", "kernels").split(',').flat_map(|set| fs::read_dir(root.join("benches").join(set)).unwrap());
    let mut sources: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    sources.retain(|source| names.is_empty() || names.iter().any(|name| source.file_stem().unwrap() == name.as_str()));
    sources.sort();

    let input = random_input();
    let mut comparisons = Vec::new();
    for source in &sources {
        let comparison = compare(source, compilers, target, &input);
        let Comparison { run, compile, agrees } = comparison;
        println!(
            "{:14} run {:8.0} us vs {:8.0} us {:5.2}x   compile {:5.0} ms vs {:5.0} ms {:5.1}x{}",
            source.file_stem().unwrap().display(),
            run[0] * 1e6,
            run[1] * 1e6,
            run[1] / run[0],
            compile[0] * 1e3,
            compile[1] * 1e3,
            compile[1] / compile[0],
            if agrees { "" } else { "   RESULTS DIFFER" }
        );
        comparisons.push(comparison);
    }
    let mean = |times: fn(&Comparison) -> [f64; 2]| {
        let logarithms = comparisons.iter().map(times).map(|[ours, peer]| (peer / ours).ln());
        (logarithms.sum::<f64>() / comparisons.len() as f64).exp()
    };
    let differing = comparisons.iter().filter(|comparison| !comparison.agrees).count();
    println!("run geomean {:.2}, compile geomean {:.2}, differing {differing}", mean(|c| c.run), mean(|c| c.compile));
    if let Some(file) = flags.iter().find_map(|flag| flag.strip_prefix("--chart=")) {
        let names = sources.iter().map(|source| source.file_stem().unwrap().display().to_string());
        let bars = names.zip(comparisons.iter().map(|comparison| comparison.run[1] / comparison.run[0])).collect();
        fs::write(
            root.join(file),
            chart::draw(&format!("Speed of our code, as a multiple of ispc's, at {target}"), bars),
        )
        .unwrap();
    }
    ExitCode::from(u8::from(differing > 0))
}

fn compare(source: &Path, compilers: [&str; 2], target: &str, input: &[f32]) -> Comparison {
    let folder = tempfile::tempdir().unwrap();
    let file = |side: usize, extension| folder.path().join(format!("{side}.{extension}"));
    let flags = ["-O2", "--pic", "--woff", &format!("--target={target}"), "-o"];
    let compile = best_of(COMPILE_ROUNDS, |side| {
        execute(Command::new(compilers[side]).arg(source).args(flags).arg(file(side, "o")))
    });
    let libraries = [0, 1].map(|side| {
        execute(Command::new("cc").arg("-shared").arg(file(side, "o")).args(["-lm", "-o"]).arg(file(side, "so")));
        // SAFETY: the library has no initializers.
        unsafe { Library::new(file(side, "so")) }.unwrap()
    });
    // SAFETY: every program of the folder exports this signature.
    let kernels = libraries.each_ref().map(|library| *unsafe { library.get::<Kernel>(b"kernel") }.unwrap());
    let mut outputs = [vec![0.0; input.len()], vec![0.0; input.len()]];
    // SAFETY: both arrays hold four floats an element.
    let run = best_of(RUN_ROUNDS, |side| unsafe {
        kernels[side](outputs[side].as_mut_ptr(), input.as_ptr(), ELEMENTS as i32)
    });
    Comparison { run, compile, agrees: agree(&outputs[0], &outputs[1]) }
}

/// The least seconds of each side. They alternate, so that a drift in the machine's speed hits both.
fn best_of(rounds: usize, mut action: impl FnMut(usize)) -> [f64; 2] {
    let mut best = [f64::INFINITY; 2];
    for side in (0..2 * rounds).map(|turn| turn % 2) {
        let start = Instant::now();
        action(side);
        best[side] = best[side].min(start.elapsed().as_secs_f64());
    }
    best
}

fn execute(command: &mut Command) {
    assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed");
}

fn agree(ours: &[f32], peer: &[f32]) -> bool {
    let written: Vec<_> = ours.iter().zip(peer).filter(|&(&a, &b)| a != 0.0 || b != 0.0).collect();
    let close = written.iter().filter(|&&(a, b)| (a - b).abs() <= TOLERANCE * b.abs().max(1.0)).count();
    !written.is_empty() && (written.len() - close) as f64 <= MOST_DIFFERING * written.len() as f64
}

/// The same numbers in [0, 1) on every run.
fn random_input() -> Vec<f32> {
    let states =
        std::iter::successors(Some(1u64), |state| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1)));
    states.skip(1).take(4 * ELEMENTS).map(|state| (state >> 40) as f32 / (1 << 24) as f32).collect()
}
