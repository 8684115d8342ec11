//! Induction variables, and the exits that they decide.

use crate::{Interval, LoopForest, LoopId, View};
use lanewright_ir::{BinOp, Block, Inst, IntPred, Op, Value, int};

/// A phi of a loop's header that grows by a constant each time round.
#[derive(Clone, Copy, Debug)]
pub struct Induction {
    pub phi: Inst,
    pub start: Value,
    /// The `add`, or for a pointer the `getelementptr`, that gives the next value.
    pub next: Inst,
    /// In bytes for a pointer.
    pub step: i64,
}

/// A branch that stays in the loop while `counter pred bound` holds.
#[derive(Clone, Copy, Debug)]
pub struct CountedExit {
    pub induction: Induction,
    /// Whether the counter is the next value, and not the phi.
    pub tests_next: bool,
    pub pred: IntPred,
    pub bound: Value,
    pub compare: Inst,
    pub exit: Block,
}

impl View<'_> {
    pub fn induction(self, loops: &LoopForest, id: LoopId, phi: Inst) -> Option<Induction> {
        if !self.is_phi(phi) || self.block_of(phi) != loops[id].header {
            return None;
        }
        let &[first, second] = self.targets(phi) else { return None };
        let inside = usize::from(loops.contains(id, second));
        let (start, next) = (self.operand(phi, 1 - inside), self.operand(phi, inside).as_inst()?);
        let step = match (self.op(next), self.operands(next)) {
            (_, operands) if operands.first() != Some(&phi.into()) => return None,
            (Op::Binary(BinOp::Add), &[_, step]) => self.cx.as_i64(step)?,
            (Op::Gep(element), [_, indices @ ..]) => self.cx.gep_offset(element, indices.iter().copied())?,
            _ => return None,
        };
        let is_scalar = !self.cx.is_vector(self.type_of(phi));
        (is_scalar && step != 0 && loops.contains(id, first) != loops.contains(id, second)).then_some(Induction {
            phi,
            start,
            next,
            step,
        })
    }

    /// The exit at the end of `block`, if a counter decides it.
    pub fn counted_exit(self, loops: &LoopForest, id: LoopId, block: Block) -> Option<CountedExit> {
        let branch = Some(self.terminator(block)).filter(|&branch| self.op(branch) == Op::CondBr)?;
        let stays = [0, 1].map(|side| loops.contains(id, self.targets(branch)[side]));
        let compare = self.operand(branch, 0).as_inst().filter(|_| stays[0] != stays[1])?;
        let (Op::ICmp(pred), &[left, right]) = (self.op(compare), self.operands(compare)) else { return None };
        let pred = if stays[0] { pred } else { pred.inverse() };
        let (pred, counter, bound) =
            if loops.is_invariant(&self, id, right) { (pred, left, right) } else { (pred.swapped(), right, left) };
        let counter = counter.as_inst().filter(|_| loops.is_invariant(&self, id, bound))?;
        let tests_next = !self.is_phi(counter);
        let phi = if tests_next { self.operands(counter).first()?.as_inst()? } else { counter };
        let induction = self.induction(loops, id, phi).filter(|found| !tests_next || found.next == counter)?;
        Some(CountedExit {
            induction,
            tests_next,
            pred,
            bound,
            compare,
            exit: self.targets(branch)[usize::from(stays[0])],
        })
    }

    /// How often the test runs, counting the time that it leaves the loop, if that is a constant.
    pub fn constant_trip_count(self, exit: &CountedExit) -> Option<u64> {
        let CountedExit { induction: Induction { start, step, .. }, tests_next, pred, bound, .. } = *exit;
        let (width, first, bound) = match self.cx.int_bits(self.type_of(start)) {
            Some(width) => (Some(width).filter(|&width| width <= 64)?, self.cx.as_int(start)?, self.cx.as_int(bound)?),
            None => {
                let distance =
                    self.address(bound).distance_from(&self.address(start)).filter(|_| pred.is_equality())?;
                (64, 0, u128::from(distance as u64))
            }
        };
        let first = first.wrapping_add(if tests_next { step as u128 } else { 0 }) & int::mask(width);
        let staying = Interval::satisfying(pred, bound, width);
        if !staying.contains(first) {
            return Some(1);
        }
        let into = first.wrapping_sub(staying.first) & int::mask(width);
        let room = if step > 0 { staying.count - into } else { into + 1 };
        let rounds = room.div_ceil(step.unsigned_abs().into());
        let last = first.wrapping_add(rounds.wrapping_mul(step as u128)) & int::mask(width);
        u64::try_from(rounds + 1).ok().filter(|_| !staying.contains(last))
    }
}
