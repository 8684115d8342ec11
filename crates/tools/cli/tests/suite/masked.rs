//! `tests/masked/sweep.ispc`, which runs every masked operation under many masks. It guards against faults of the code
//! generator as much as against ours.
//!
//! By default, each AVX-512 target, or else the machine's best, takes one element type. With `LANEWRIGHT_SWEEP` set,
//! every target of the machine takes every type.

use crate::support::{Run, data, lanewright, runnable_targets};
use libtest_mimic::Trial;

const TYPES: [&str; 7] = ["int16", "int8", "int64", "int32", "float16", "double", "float"];

pub fn trials() -> Vec<Trial> {
    let is_full = std::env::var_os("LANEWRIGHT_SWEEP").is_some();
    let mut settings = runnable_targets();
    settings.retain(|target| is_full || target.starts_with("avx512"));
    let without_zmm = settings.iter().filter(|target| target.starts_with("avx512") && target.ends_with("x16"));
    settings.extend(without_zmm.map(|target| format!("{target} --opt=disable-zmm")).collect::<Vec<_>>());
    settings.extend(settings.is_empty().then(|| "host".to_owned()));
    let mut trials = Vec::new();
    for (index, setting) in settings.iter().enumerate() {
        for ty in if is_full { &TYPES[..] } else { &TYPES[index % 5..][..1] } {
            let flags = format!("--target={setting} -DT={ty}");
            trials.push(Trial::test(format!("masked/{setting} {ty}"), move || {
                let mut command = lanewright();
                command.args(["run", "--woff", "-I.", "masked/sweep.ispc"]).args(flags.split(' '));
                command.current_dir(data()).succeeds().map(drop)
            }));
        }
    }
    trials
}
