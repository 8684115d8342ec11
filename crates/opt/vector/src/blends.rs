//! `dead-blends`: removes a `select` that keeps old values in inactive lanes, where nothing looks at those lanes.
//!
//! The search follows the would-be difference forward as pairs of a value and a guard: the value may differ only where
//! the guard is off. At a phi the guard becomes a phi of masks beside it. The search fails at any use that could show it.

use crate::masks::is_within;
use lanewright_analysis::DominatorTree;
use lanewright_ir::{BinOp, Inst, Intrinsic, Op, Use, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;

const MAX_VALUES: usize = 200;
/// How many phis of a block are tried as the guard of another.
const MAX_PHIS: usize = 64;

enum Outcome {
    Hidden,
    /// An `and` hides the lanes, but not their poison, so it must become a `select`.
    HiddenByAnd,
    Spreads(Value),
    Shows,
}

fn outcome(f: &Editor, dominators: &DominatorTree, at: Use, guard: Value) -> Outcome {
    let (view, user, operands) = (f.view(), at.user, f.operands(at.user));
    let within = |mask: Value| is_within(view, dominators, mask, guard);
    let hidden_if = |mask: Value| if within(mask) { Outcome::Hidden } else { Outcome::Shows };
    match (f.op(user), at.index) {
        (Op::Select, 1) if within(operands[0]) => Outcome::Hidden,
        (Op::Binary(BinOp::And), index) if within(operands[1 - index]) => Outcome::HiddenByAnd,
        (Op::Intrinsic(Intrinsic::Gather, _), 0) => hidden_if(operands[1]),
        (Op::Intrinsic(Intrinsic::MaskedStore | Intrinsic::Scatter, _), 0 | 1) => hidden_if(operands[2]),
        (Op::Intrinsic(Intrinsic::MaskedLoad | Intrinsic::Gather, _), 2) => Outcome::Spreads(guard),
        (Op::Binary(op), index) if op.is_division() && !view.is_speculatable(user) => {
            let is_safe = match f.definition(operands[1]) {
                Some((Op::Select, &[mask, _, one])) => within(mask) && f.cx.as_int(one) == Some(1),
                _ => false,
            };
            if index == 0 && is_safe { Outcome::Spreads(guard) } else { Outcome::Shows }
        }
        (Op::Phi, index) => {
            let (block, from) = (f.block_of(user), f.targets(user)[index]);
            let is_fixed = guard
                .as_inst()
                .is_none_or(|guard| f.block_of(guard) != block && dominators.dominates(f.block_of(guard), block));
            // The phis of a block mostly list their edges in one order, which spares a search through them.
            let incoming = |phi| {
                if f.targets(phi)[index] == from { Some(f.operand(phi, index)) } else { f.incoming_from(phi, from) }
            };
            let beside =
                || f.phis(block).take(MAX_PHIS).find(|&phi| incoming(phi).is_some_and(within)).map(Value::from);
            is_fixed.then_some(guard).or_else(beside).map_or(Outcome::Shows, Outcome::Spreads)
        }
        _ if f.view().is_lanewise(user) => Outcome::Spreads(guard),
        _ => Outcome::Shows,
    }
}

/// If the inactive lanes of `blend` are never seen, the `and`s that this rests on.
fn hiding_ands(f: &Editor, dominators: &DominatorTree, blend: Inst) -> Option<Vec<Use>> {
    let start = (blend, f.operand(blend, 0));
    let (mut work, mut seen, mut ands) = (vec![start], FxHashSet::from_iter([start]), Vec::new());
    while let Some((value, guard)) = work.pop() {
        // The blend's own old value is about to be no use.
        for at in f.uses(value).filter(|&at| at != Use { user: blend, index: 2 }) {
            match outcome(f, dominators, at, guard) {
                Outcome::Hidden => {}
                Outcome::HiddenByAnd => ands.push(at),
                Outcome::Spreads(guard) if seen.len() < MAX_VALUES && guard != at.user.into() => {
                    work.extend(seen.insert((at.user, guard)).then_some((at.user, guard)))
                }
                Outcome::Spreads(_) | Outcome::Shows => return None,
            }
        }
    }
    Some(ands)
}

pub fn remove_dead_blends(f: &mut Editor) {
    f.remove_unreachable_blocks();
    let dominators = f.dominators();
    let is_blend = |f: &Editor, inst: Inst| {
        f.op(inst) == Op::Select
            && f.cx.is_vector(f.type_of(f.operand(inst, 0)))
            && f.view().as_logical(inst.into(), true).is_none()
    };
    for blend in f.inst_list().into_iter().rev() {
        let Some(ands) =
            (f.is_placed(blend) && is_blend(f, blend)).then(|| hiding_ands(f, &dominators, blend)).flatten()
        else {
            continue;
        };
        for Use { user, index } in ands {
            if f.op(user) != Op::Select {
                let operands = [f.operand(user, 1 - index), f.operand(user, index), f.cx.zero(f.type_of(user)).into()];
                f.body.set_op(user, Op::Select);
                f.body.set_operands(user, &operands);
            }
        }
        f.replace_with_operands(blend, f.operand(blend, 1));
    }
}
