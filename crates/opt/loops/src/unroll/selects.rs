//! LLVM's code generator for x86 makes branches of the `select`s whose conditions come late in a round. That pays for
//! the least of a long array, which seldom changes, but not for the data of other counted loops. The index of a ring
//! wraps so seldom that it is better off with a branch.

use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{BinOp, Inst, Name, Op, Type, Value};
use lanewright_transform::{CountedLoop, Editor};

/// The least of this many numbers changes too often to be predicted.
const FEW_ROUNDS: u64 = 64;
/// The weights from which a code generator takes a `select` to be predictable.
const USUAL: u64 = 1000;

/// The `select` that takes a phi one step further or back to its start, and the side on which it steps.
fn wrap_of_ring(f: &Editor, loops: &LoopForest, id: LoopId, phi: Inst) -> Option<(Inst, usize)> {
    let select = loops.entries(f, id, phi)?.1.as_inst().filter(|&next| f.metadata(next, Name::PROF).is_none())?;
    let (Op::Select, &[condition, first, second]) = (f.op(select), f.operands(select)) else { return None };
    let is_step = |value: Value| {
        let sum = f.view().as_binary(value, BinOp::Add);
        sum.is_some_and(|(from, step)| from == phi.into() && matches!(f.cx.as_i64(step), Some(1 | -1)))
    };
    let (Op::ICmp(_), &[tested, bound]) = f.definition(condition)? else { return None };
    let is_ring = (tested == phi.into() || is_step(tested))
        && loops.is_invariant(f, id, bound)
        && ![first, second].contains(&phi.into());
    [first, second]
        .into_iter()
        .position(is_step)
        .filter(|_| is_ring && f.type_of(condition) == Type::I1)
        .map(|side| (select, side))
}

pub(super) fn predict_rings(f: &mut Editor, loops: &LoopForest, id: LoopId) {
    if f.goal.is_speed() && f.gang().is_none() {
        let wraps = Vec::from_iter(f.phis(loops[id].header).filter_map(|phi| wrap_of_ring(f, loops, id, phi)));
        for (select, side) in wraps {
            f.set_branch_weights(select, &if side == 0 { [USUAL, 1] } else { [1, USUAL] });
        }
    }
}

pub(super) fn keep(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) {
    if !loops[id].children.is_empty() || !f.cpu().triple.is_x86() || f.gang().is_some() {
        return;
    }
    let is_move = |&inst: &Inst| {
        f.op(inst) == Op::Select
            && !f.cx.is_vector(f.type_of(inst))
            && f.cx.int_bits(f.type_of(inst)).is_some_and(|bits| bits > 1)
            && f.metadata(inst, Name::PROF).is_none()
    };
    let mut selects = Vec::from_iter(loops.insts(f, id).filter(is_move));
    let counted =
        (!selects.is_empty()).then(|| CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id));
    let Some(counted) = counted.flatten() else { return };
    if counted.most_back_edges().is_none_or(|most| most >= FEW_ROUNDS) {
        selects.retain(|&select| {
            !f.operands(select)
                .iter()
                .any(|arm| arm.as_inst().is_some_and(|arm| f.is_phi(arm) && f.block_of(arm) == loops[id].header))
        });
    }
    let mark = f.cx.tuple(&[]);
    selects.into_iter().for_each(|select| f.body.set_metadata(select, Name::UNPREDICTABLE, Some(mark)));
}
