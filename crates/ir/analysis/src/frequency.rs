//! A guess at how often each block runs in one call of its function.

use crate::{DominatorTree, LoopForest, View};
use lanewright_ir::{Block, EntityMap, Gang, Inst, MdValue, Name, Op};
use smallvec::SmallVec;

/// How often a loop goes round.
const ROUNDS: f32 = 16.0;
/// Beside 1 for any other, the weight of a way that ends the program or handles an exception.
const FATAL: f32 = 1e-4;
/// A way that is taken less often than this stays as rare in SPMD code, where all others are likely to run.
const SELDOM: f32 = 0.02;

pub struct Frequencies(EntityMap<Block, f32>);

impl View<'_> {
    /// What `!prof` says of the two ways of a branch or a `select`.
    pub fn branch_weights(self, inst: Inst) -> Option<[u64; 2]> {
        use MdValue::Constant;
        let &[.., Constant(first), Constant(second)] = self.cx.node_items(self.metadata(inst, Name::PROF)?) else {
            return None;
        };
        Some([self.cx.as_int(first)? as u64, self.cx.as_int(second)? as u64])
    }
}

/// The blocks that handle an exception, and those from which no path returns or loops.
fn fatal_blocks(f: View, dominators: &DominatorTree) -> EntityMap<Block, bool> {
    let mut is_fatal = EntityMap::<Block, bool>::with_len(f.block_bound());
    for &block in dominators.order().iter().rev() {
        let goes_on = f.op(f.terminator(block)) == Op::Ret || f.successors(block).iter().any(|&next| !is_fatal[next]);
        is_fatal[block] = !goes_on || f.first_non_phi(block).is_some_and(|first| f.op(first).is_pad());
    }
    is_fatal
}

impl Frequencies {
    pub fn new(f: View, dominators: &DominatorTree, loops: &LoopForest) -> Frequencies {
        let (is_fatal, mut runs) = (fatal_blocks(f, dominators), EntityMap::<Block, f32>::with_len(f.block_bound()));
        let is_spmd = Gang::of(f.cx, f.info().attrs.function).is_some();
        runs[f.entry()] = 1.0;
        for &block in dominators.order() {
            runs[block] *= if loops.is_header(block) { ROUNDS } else { 1.0 };
            let (end, depth) = (f.terminator(block), loops.depth(block));
            let stated = f.branch_weights(end).filter(|_| f.op(end) == Op::CondBr);
            // What leaves a loop does so once for all its rounds.
            let per_round = |next: Block| {
                let around = std::iter::successors(loops.loop_of(block), |&id| loops[id].parent);
                around.take_while(|&id| !loops.contains(id, next)).fold(1.0, |share, _| share / ROUNDS)
            };
            let weight = |(index, &next): (usize, &Block)| match stated {
                _ if is_fatal[next] => FATAL * per_round(next),
                _ if loops.depth(next) < depth => per_round(next),
                Some(weights) => (weights[index] as f32 + 1.0) / (weights[0].max(weights[1]) as f32 + 1.0),
                None => 1.0,
            };
            let weights: SmallVec<[f32; 4]> = f.successors(block).iter().enumerate().map(weight).collect();
            let total: f32 = weights.iter().sum();
            for (&next, weight) in f.successors(block).iter().zip(weights) {
                let share = weight / total;
                runs[next] = match () {
                    _ if dominators.position(next) <= dominators.position(block) => continue,
                    _ if is_spmd && share >= SELDOM && loops.depth(next) >= depth => runs[next].max(runs[block]),
                    _ => runs[next] + runs[block] * share,
                };
            }
        }
        Frequencies(runs)
    }

    pub fn of(&self, block: Block) -> f32 {
        self.0[block]
    }
}
