//! `transform-warning`: says which loops still carry a request that no pass has met.

use lanewright_transform::Editor;

/// Each hint that asks for something, and what has not happened if it is still there.
const REQUESTS: [(&str, &str); 5] = [
    ("llvm.loop.vectorize.enable", "vectorized"),
    ("llvm.loop.unroll.enable", "unrolled"),
    ("llvm.loop.unroll.full", "unrolled"),
    ("llvm.loop.unroll_and_jam.enable", "unroll-and-jammed"),
    ("llvm.loop.distribute.enable", "distributed"),
];

pub fn report_unmet_requests(f: &mut Editor) {
    let loops = f.loops();
    for (id, latch) in loops.ids().filter_map(|id| Some((id, loops.latch(f, id)?))) {
        let is_finished = |done: &str| {
            let mark = if done == "vectorized" { "llvm.loop.isvectorized" } else { "llvm.loop.unroll.disable" };
            done != "distributed" && f.loop_hint(latch, mark).is_some()
        };
        for (_, done) in
            REQUESTS.into_iter().filter(|&(hint, done)| f.loop_hint(latch, hint) == Some(1) && !is_finished(done))
        {
            f.remark("transform-warning", f.loop_location(&loops, id), || {
                Err(format!("loop not {done}, although a hint asks for it"))
            });
        }
    }
}
