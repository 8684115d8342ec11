//! LLVM's code generator for x86 makes branches of the `select`s whose conditions come late in a round. That pays for
//! the least of a long array, which seldom changes, but not for the data of other counted loops.

use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{Inst, Name, Op};
use lanewright_transform::{CountedLoop, Editor};

/// The least of this many numbers changes too often to be predicted.
const FEW_ROUNDS: u64 = 64;

pub(super) fn keep(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) {
    let header = loops[id].header;
    if loops[id].blocks.len() > 1 || !f.cpu().triple.is_x86() || f.gang().is_some() {
        return;
    }
    let is_move = |&inst: &Inst| {
        f.op(inst) == Op::Select
            && !f.cx.is_vector(f.type_of(inst))
            && f.cx.int_bits(f.type_of(inst)).is_some_and(|bits| bits > 1)
            && f.metadata(inst, Name::PROF).is_none()
    };
    let mut selects = Vec::from_iter(f.insts(header).filter(is_move));
    let counted =
        (!selects.is_empty()).then(|| CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id));
    let Some(counted) = counted.flatten().filter(|counted| counted.trips.is_complete) else { return };
    if counted.most_back_edges().is_none_or(|most| most >= FEW_ROUNDS) {
        selects.retain(|&select| !f.operands(select).iter().any(|arm| arm.as_inst().is_some_and(|arm| f.is_phi(arm))));
    }
    let mark = f.cx.tuple(&[]);
    selects.into_iter().for_each(|select| f.body.set_metadata(select, Name::UNPREDICTABLE, Some(mark)));
}
