//! What unrolling, vectorizing and idiom recognition ask of a counted loop: its rounds, and the strides of its accesses.

use lanewright_analysis::{CountedExit, Extension, LoopForest, LoopId};
use lanewright_ir::{BinOp, Block, Builder, CastOp, Flags, IntPred, Value};
use lanewright_transform::Editor;

/// A loop whose latch leaves it when a counter, which moves towards its bound, gets there.
pub(crate) struct CountedLoop {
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

/// The bytes by which an address grows in each round.
pub(crate) fn stride(f: &Editor, loops: &LoopForest, id: LoopId, pointer: Value) -> Option<i64> {
    let (view, address) = (f.view(), f.view().address(pointer));
    let index_bits = f.cx.size_in_bits(f.cx.index_type(f.type_of(pointer)));
    let step = |value: Value, extension: Extension| {
        if loops.is_invariant(f, id, value) {
            return Some(0);
        }
        let induction = view.induction(loops, id, value.as_inst()?)?;
        let no_wrap = if extension == Extension::Signed { Flags::NSW } else { Flags::NUW };
        (f.cx.size_in_bits(f.type_of(value)) >= index_bits || f.flags(induction.next).has(no_wrap))
            .then_some(induction.step)
    };
    address.terms.iter().try_fold(step(address.base, Extension::Signed)?, |sum, term| {
        sum.checked_add(step(term.value, term.extension)?.checked_mul(term.scale)?)
    })
}

/// Computes at the builder's position what a pure value of the loop is when its phis are as `known` says.
pub(crate) fn recompute(
    b: &mut Builder,
    is_inside: &impl Fn(Block) -> bool,
    known: &mut lanewright_transform::Copies,
    value: Value,
) -> Value {
    let Some(inst) =
        value.as_inst().filter(|inst| !known.values.contains_key(inst) && is_inside(b.body.block_of(*inst)))
    else {
        return known.value(value);
    };
    let operands: Vec<Value> =
        b.body.operands(inst).to_vec().into_iter().map(|operand| recompute(b, is_inside, known, operand)).collect();
    let copy = b.emit(b.body.op(inst), b.body.flags(inst), b.type_of(value), &operands);
    known.values.insert(inst, copy);
    copy
}
