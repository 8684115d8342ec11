//! A summary of the optimized IR of each benchmark kernel, so that a change in their code shows in review.
//!
//! `LANEWRIGHT_BLESS=1 cargo test --test suite -- snapshot` rewrites `tests/snapshot/TARGET.txt`.

use crate::support::{Outcome, Run, data, files, lanewright};
use lanewright::ir::{Body, Context, Inst, Intrinsic, Op};
use lanewright_analysis::{DominatorTree, LoopForest};
use libtest_mimic::Trial;
use std::path::Path;
use std::{env, fs};

const TARGETS: [&str; 2] = ["avx2-i32x8", "avx512skx-x16"];

pub fn trials() -> Vec<Trial> {
    TARGETS.map(|target| Trial::test(format!("snapshot/{target}"), move || compare(target))).into()
}

/// The instructions in the first of the most deeply nested loops. A faster loop stands before the one that it came from.
fn hot_loop_size(body: &Body) -> usize {
    let dominators = DominatorTree::new(body);
    let loops = LoopForest::new(body, &dominators);
    let place = |id: usize| body.blocks().position(|block| block == loops[id].header);
    let hottest = loops.ids().min_by_key(|&id| (std::cmp::Reverse(loops[id].depth), place(id)));
    hottest.map_or(0, |id| loops.insts(body, id).count())
}

fn is_blend(cx: &Context, body: &Body, inst: Inst) -> bool {
    body.op(inst) == Op::Select && cx.is_vector(body.type_of(body.operand(inst, 0)))
}

fn summary(kernel: &Path, target: &str) -> Result<String, libtest_mimic::Failed> {
    let flags = ["-O2", "--woff", "--emit-llvm-text", "-o", "-", &format!("--target={target}")];
    let module = lanewright::parse(lanewright().arg(kernel).args(flags).succeeds()?)?;
    let body = module.find("kernel").and_then(|id| module.bodies.get(id)).ok_or("there is no `kernel`")?;
    let calls = |intrinsic| body.all_insts().filter(|&inst| body.op(inst).intrinsic() == Some(intrinsic)).count();
    Ok(format!(
        "{:20}{:>8}{:>9}{:>7}{:>9}{:>6}\n",
        kernel.file_stem().unwrap_or_default().display(),
        calls(Intrinsic::Gather),
        calls(Intrinsic::Scatter),
        body.all_insts().filter(|&inst| is_blend(&module.cx, body, inst)).count(),
        hot_loop_size(body),
        body.inst_count(),
    ))
}

fn compare(target: &str) -> Outcome {
    let mut table = "kernel               gathers scatters blends hot loop   all\n".to_owned();
    for (_, kernel) in files("../benches", "ispc").iter().filter(|(name, _)| !name.contains("accuracy")) {
        table += &summary(kernel, target)?;
    }
    let path = data().join(format!("snapshot/{target}.txt"));
    if env::var_os("LANEWRIGHT_BLESS").is_some() {
        return Ok(fs::write(path, table)?);
    }
    let kept = fs::read_to_string(path)?;
    if kept.lines().eq(table.lines()) {
        return Ok(());
    }
    let only_in = |sign, text: &str, other: &str| -> String {
        text.lines().filter(|line| !other.contains(line)).map(|line| format!("{sign}{line}\n")).collect()
    };
    let (header, old, new) =
        (table.lines().next().unwrap_or_default(), only_in('-', &kept, &table), only_in('+', &table, &kept));
    Err(format!("the kernels' code has changed; if that is meant, set LANEWRIGHT_BLESS=1\n {header}\n{old}{new}")
        .into())
}
