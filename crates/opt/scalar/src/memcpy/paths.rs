//! Which of some instructions can run after which.

use lanewright_ir::{Block, Inst};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Past this many blocks or instructions a search takes everything to be reachable.
const MAX_BLOCKS: usize = 200;
const MAX_INSTS: usize = 2000;

/// Those of `targets` that can run after one of `starts`, on a path that does not go through `barrier`.
pub(super) fn reached(f: &Editor, starts: &[Inst], targets: &[Inst], barrier: Option<Inst>) -> Vec<Inst> {
    let blocks: SmallVec<[Block; 8]> = targets.iter().chain(&barrier).map(|&inst| f.block_of(inst)).collect();
    let mut work: Vec<(Block, Option<Inst>)> =
        starts.iter().map(|&inst| (f.block_of(inst), f.next_inst(inst))).collect();
    let (mut found, mut seen, mut steps) = (Vec::new(), FxHashSet::default(), 0);
    'paths: while let Some((block, first)) = work.pop().filter(|_| found.len() < targets.len()) {
        for inst in std::iter::successors(first.filter(|_| blocks.contains(&block)), |&inst| f.next_inst(inst)) {
            steps += 1;
            if steps > MAX_INSTS {
                return targets.to_vec();
            }
            if targets.contains(&inst) && !found.contains(&inst) {
                found.push(inst);
            }
            if Some(inst) == barrier {
                continue 'paths;
            }
        }
        work.extend(
            f.successors(block).iter().filter(|&&next| seen.insert(next)).map(|&next| (next, f.first_inst(next))),
        );
        if seen.len() > MAX_BLOCKS {
            return targets.to_vec();
        }
    }
    found
}
