//! What unrolling, vectorizing and interleaving ask of a counted loop: how many rounds it has left.

use crate::Editor;
use lanewright_analysis::{CountedExit, LoopForest, LoopId};
use lanewright_ir::{BinOp, Block, Builder, CastOp, IntPred, Value};

/// A loop whose latch leaves it when a counter, which moves towards its bound, gets there.
pub struct CountedLoop {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    pub exit: CountedExit,
}

impl CountedLoop {
    pub fn new(f: &Editor, loops: &LoopForest, id: LoopId) -> Option<CountedLoop> {
        let (preheader, latch) = (loops.preheader(f, id)?, loops.latch(f, id)?);
        let exit = f.view().counted_exit(loops, id, latch)?;
        let step = exit.induction.step;
        let goes_towards = match exit.pred.unsigned() {
            IntPred::Ult | IntPred::Ule => step > 0,
            IntPred::Ugt | IntPred::Uge => step < 0,
            pred => pred == IntPred::Ne,
        };
        let is_roomy = f.cx.size_in_bits(f.type_of(exit.bound)) >= 32 && step.unsigned_abs() < 1 << 16;
        let is_integral = f.cx.address_space(f.type_of(exit.bound)).is_none_or(|space| space == 0);
        (goes_towards && is_roomy && is_integral).then_some(CountedLoop {
            preheader,
            header: loops[id].header,
            latch,
            exit,
        })
    }

    /// How far the bound is from `counter`, if the counter has not passed it.
    pub fn distance(&self, b: &mut Builder, counter: Value) -> Value {
        let ty = b.cx.int_type(b.cx.size_in_bits(b.type_of(counter)) as u32);
        let [counter, bound] = [counter, self.exit.bound].map(|value| b.cast(CastOp::PtrToInt, value, ty));
        if self.exit.induction.step > 0 {
            b.binary(BinOp::Sub, bound, counter)
        } else {
            b.binary(BinOp::Sub, counter, bound)
        }
    }

    /// The distance to the bound beyond which more than `count` rounds are sure to run.
    fn reach(&self, count: u64) -> u64 {
        self.exit.induction.step.unsigned_abs() * (count - u64::from(!self.exit.tests_next))
    }

    fn is_far(&self, b: &mut Builder, counter: Value, count: u64) -> Value {
        let distance = self.distance(b, counter);
        b.icmp(IntPred::Ugt, distance, b.int(b.type_of(distance), self.reach(count)))
    }

    /// Whether more than `count` rounds are still to run, in a loop that once had that many.
    pub fn has_more_than(&self, b: &mut Builder, counter: Value, count: u64) -> Value {
        let (CountedExit { pred, bound, .. }, step) = (self.exit, self.exit.induction.step);
        if pred.is_equality() || b.cx.is_pointer(b.type_of(bound)) {
            return self.is_far(b, counter, count);
        }
        let position =
            std::mem::replace(&mut b.position, lanewright_ir::Position::Before(b.body.terminator(self.preheader)));
        let limit = b.binary_int(if step > 0 { BinOp::Sub } else { BinOp::Add }, bound, self.reach(count));
        b.position = position;
        let strict = if step > 0 { IntPred::Ult } else { IntPred::Ugt };
        b.icmp(if pred.is_signed() { strict.signed() } else { strict }, counter, limit)
    }

    /// Whether the whole loop is sure to run more than `count` rounds.
    pub fn runs_more_than(&self, b: &mut Builder, count: u64) -> Value {
        let start = self.exit.induction.start;
        let is_far = self.is_far(b, start, count);
        let is_short =
            if self.exit.pred.is_equality() { Value::TRUE } else { b.icmp(self.exit.pred, start, self.exit.bound) };
        b.logical_and(is_short, is_far)
    }

    /// Ends the preheader and `last` in branches to `head`, or else to the loop: a faster loop that runs before it.
    pub fn run_first(&self, f: &mut Editor, head: Block, last: Block, enters: Value, repeats: Value) {
        for (block, condition) in [(self.preheader, enters), (last, repeats)] {
            let jump = f.terminator(block);
            f.before(jump).cond_br(condition, head, self.header);
            f.body.erase(jump);
        }
        for latch in [self.latch, last] {
            f.add_loop_hint(latch, "llvm.loop.unroll.disable");
            f.add_loop_hint(latch, "llvm.loop.isvectorized");
        }
    }
}
