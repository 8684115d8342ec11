//! `tests/masked/sweep.ispc`, which runs every masked operation under many masks. It guards against faults of the code
//! generator as much as against ours.
//!
//! Each target of the widest instruction set takes one element type, by turns. With `LANEWRIGHT_SWEEP` set, every
//! target of the machine takes every type.

use crate::support::{Run, data, lanewright, runnable_targets};
use libtest_mimic::Trial;

const TYPES: [&str; 7] = ["int8", "int32", "int16", "int64", "double", "float", "float16"];

pub fn trials() -> Vec<Trial> {
    let targets = runnable_targets();
    let pairs: Vec<(&String, &str)> = if std::env::var_os("LANEWRIGHT_SWEEP").is_some() {
        targets.iter().flat_map(|target| TYPES.map(|ty| (target, ty))).collect()
    } else {
        let widest = lanewright_target::Target::host().isa.name;
        targets.iter().filter(|target| target.starts_with(widest)).zip(TYPES).collect()
    };
    let trial = |(target, ty): (&String, &str)| {
        let flags = [format!("--target={target}"), format!("-DT={ty}")];
        Trial::test(format!("masked/{target} {ty}"), move || {
            let mut command = lanewright();
            command.args(["run", "--woff", "-I.", "masked/sweep.ispc"]).args(flags);
            command.current_dir(data()).succeeds().map(drop)
        })
    };
    pairs.into_iter().map(trial).collect()
}
