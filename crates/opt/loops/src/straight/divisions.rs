//! Pairs of divisions or of square roots, which share the divider well whatever uses them.

use lanewright_ir::{BinOp, Block, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::{FxHashMap, FxHashSet};

/// The cycles that one may wait for the other. A division takes longer, so neither of a pair needs the other.
const MAX_WAIT: u32 = 6;
const MAX_PAIRS: usize = 16;
const MAX_PHIS: usize = 8;

pub(super) fn is_slow(f: &Editor, inst: Inst) -> bool {
    matches!(f.op(inst), Op::Binary(BinOp::FDiv) | Op::Intrinsic(Intrinsic::Sqrt, _))
        && matches!(f.type_of(inst), Type::FLOAT | Type::DOUBLE)
}

/// Whether the next round of the block waits for this one's `inst`, which then should wait for no other lane.
fn is_on_recurrence(f: &Editor, block: Block, inst: Inst) -> bool {
    let carries = |phi: Inst| {
        let (mut from_phi, mut from_inst) = (FxHashSet::from_iter([Value::from(phi)]), FxHashSet::default());
        for own in f.insts(block).filter(|&own| !f.is_phi(own)) {
            let needs = |set: &FxHashSet<Value>| f.operands(own).iter().any(|operand| set.contains(operand));
            if needs(&from_inst) || (own == inst && needs(&from_phi)) {
                from_inst.insert(own.into());
            } else if needs(&from_phi) {
                from_phi.insert(own.into());
            }
        }
        f.incoming_from(phi, block).is_some_and(|next| from_inst.contains(&next))
    };
    f.successors(block).contains(&block)
        && f.phis(block).filter(|&phi| f.type_of(phi) == f.type_of(inst)).take(MAX_PHIS).any(carries)
}

/// Those that follow each other, and whose operands are ready at about the same time.
pub(super) fn pairs(f: &Editor, block: Block) -> Vec<[Inst; 2]> {
    let (mut ready, mut pairs, mut waiting) = (FxHashMap::<Inst, u32>::default(), Vec::new(), None::<(Inst, u32)>);
    for inst in f.insts(block) {
        let operands = f.operands(inst).iter().filter_map(|operand| ready.get(&operand.as_inst()?));
        let start = operands.max().copied().unwrap_or(0);
        ready.insert(inst, start + f.cpu().unit_cost(f.op(inst)).latency);
        if !is_slow(f, inst) || pairs.len() == MAX_PAIRS {
            continue;
        }
        let is_partner = |&(other, at): &(Inst, u32)| {
            (f.op(other), f.type_of(other)) == (f.op(inst), f.type_of(inst)) && at.abs_diff(start) <= MAX_WAIT
        };
        match waiting.take().filter(is_partner) {
            Some((other, _)) => pairs.push([other, inst]),
            None => waiting = Some((inst, start)),
        }
    }
    pairs.retain(|pair| !pair.iter().any(|&inst| is_on_recurrence(f, block, inst)));
    pairs
}
