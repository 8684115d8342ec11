//! Phis that only spell out, case by case, a value that the branches before them have tested.
//!
//! ```text
//! length = n > 1 ? n - 1 : 0;  if (n != 0) length += 1;        length = n;
//! ```

use lanewright_analysis::{DominatorTree, Interval};
use lanewright_ir::{BinOp, Block, Inst, Value, int};
use lanewright_transform::Editor;

/// Of phis inside each other, and the entries of each.
const MAX_DEPTH: u32 = 3;
const MAX_ENTRIES: usize = 4;
const MAX_DOMINATORS: usize = 8;

/// A value without the constant that was added to it, and that constant.
fn split_sum(f: &Editor, value: Value) -> (Value, u128) {
    let sum = f.view().as_binary(value, BinOp::Add).and_then(|(base, step)| Some((base, f.cx.as_int(step)?)));
    sum.unwrap_or((value, 0))
}

fn as_small_phi(f: &Editor, value: Value) -> Option<Inst> {
    value.as_inst().filter(|&phi| f.is_phi(phi) && f.operands(phi).len() <= MAX_ENTRIES)
}

struct Subject<'a> {
    f: &'a Editor<'a>,
    dominators: &'a DominatorTree,
    value: Value,
    bits: u32,
}

impl Subject<'_> {
    fn comes_before(&self, block: Block) -> bool {
        self.value.as_inst().is_none_or(|inst| {
            let home = self.f.block_of(inst);
            home != block && self.dominators.dominates(home, block) && !self.f.op(inst).is_terminator()
        })
    }

    /// What is left of `possible` on an edge.
    fn narrowed(&self, possible: Interval, from: Block, to: Block) -> Interval {
        let (f, dominators) = (self.f, self.dominators);
        let above = std::iter::successors(Some(from), |&block| dominators.parent(block)).take(MAX_DOMINATORS);
        let entry = |to: Block| Some((dominators.parent(to).filter(|&from| f.predecessors(to) == [from])?, to));
        let tested = |(from, to)| {
            let (condition, holds) = f.view().branch_outcome(from, to)?;
            let (_, interval) = f.view().as_interval_test(condition).filter(|test| test.0 == self.value)?;
            Some(if holds { interval } else { interval.complement() })
        };
        let intervals = std::iter::once((from, to)).chain(above.filter_map(entry)).filter_map(tested);
        intervals.fold(possible, |possible, own| possible.intersection(own).unwrap_or(possible))
    }

    /// Whether it equals `phi + offset`, where it is one of `possible`.
    fn equals(&self, phi: Inst, offset: u128, possible: Interval, depth: u32) -> bool {
        let (f, mask) = (self.f, int::mask(self.bits));
        let agrees = |(from, value): (Block, Value)| {
            let (base, step) = if value == self.value { (value, 0) } else { split_sum(f, value) };
            let offset = offset.wrapping_add(step) & mask;
            let possible = || self.narrowed(possible, from, f.block_of(phi));
            if base == self.value && offset == 0 {
                true
            } else if let Some(inner) = as_small_phi(f, base).filter(|_| depth > 0 && base != self.value) {
                self.equals(inner, offset, possible(), depth - 1)
            } else {
                let (possible, number) =
                    (possible(), f.cx.as_int(base).map(|number| number.wrapping_add(offset) & mask));
                possible.count == 0 || (possible.count == 1 && Some(possible.first) == number)
            }
        };
        self.comes_before(f.block_of(phi)) && f.incoming(phi).all(agrees)
    }
}

pub(super) fn tested_value(f: &Editor, dominators: &DominatorTree, phi: Inst) -> Option<Value> {
    let bits =
        f.cx.int_bits(f.type_of(phi)).filter(|bits| (8..=64).contains(bits) && !f.cx.is_vector(f.type_of(phi)))?;
    let inner = |&value: &Value| {
        let variable = f.operands(as_small_phi(f, value)?).iter().find(|value| !value.is_constant())?;
        Some(split_sum(f, *variable).0)
    };
    let all = Interval { first: 0, count: 1 << bits, width: bits };
    let mut candidates = std::iter::successors(inner(&phi.into()), inner).take(MAX_DEPTH as usize);
    candidates
        .find(|&value| f.gang().is_none() && Subject { f, dominators, value, bits }.equals(phi, 0, all, MAX_DEPTH))
}
