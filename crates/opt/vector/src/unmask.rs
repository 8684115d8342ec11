//! `unmask-loads`: a masked load needs no mask where an earlier access has shown that all its bytes are there. It is not
//! needed at all, nor is a gather, where an earlier one has read its lanes.

use crate::masks::is_within;
use lanewright_analysis::InstOrder;
use lanewright_ir::{Inst, Intrinsic, Op};
use lanewright_transform::Editor;

/// How many users of the pointer are looked at.
const MAX_USERS: usize = 16;

fn is_masked_read(f: &Editor, inst: Inst) -> bool {
    matches!(f.op(inst).intrinsic(), Some(Intrinsic::MaskedLoad | Intrinsic::Gather))
}

/// The other reads of the same kind from the same addresses.
fn twins<'a>(f: &'a Editor, read: Inst) -> impl Iterator<Item = Inst> + 'a {
    let addresses = Some(f.operand(read, 0)).filter(|addresses| !addresses.is_constant());
    let is_twin = move |&other: &Inst| {
        other != read && f.op(other).intrinsic() == f.op(read).intrinsic() && f.type_of(other) == f.type_of(read)
    };
    let uses = addresses.into_iter().flat_map(|addresses| f.uses(addresses).take(MAX_USERS));
    uses.filter(|at| at.index == 0).map(|at| at.user).filter(is_twin)
}

fn reuse_reads(f: &mut Editor) {
    let reads =
        Vec::from_iter(f.all_insts().filter(|&inst| is_masked_read(f, inst) && twins(f, inst).next().is_some()));
    if reads.is_empty() {
        return;
    }
    f.remove_unreachable_blocks();
    let (dominators, mut memory) = (f.dominators(), f.memory_ssa());
    for read in reads {
        let Some(place) = f.is_placed(read).then(|| f.view().read_place(read)).flatten() else { continue };
        let (view, mask, otherwise) = (f.view(), f.operand(read, 1), f.operand(read, 2));
        let has_lanes = |&earlier: &Inst| {
            let own = f.operand(earlier, 1);
            (f.cx.is_all_ones(own) || is_within(view, &dominators, mask, own))
                && memory.order.dominates(f, &dominators, earlier, read)
                && !memory.is_written_between(view, earlier, read, &place)
        };
        let Some(earlier) = twins(f, read).find(has_lanes) else { continue };
        let is_unset = f.cx.is_poison(otherwise);
        let result = if is_unset { earlier.into() } else { f.before(read).select(mask, earlier.into(), otherwise) };
        f.body.replace(read, result);
    }
}

pub fn unmask_loads(f: &mut Editor) {
    reuse_reads(f);
    let loads: Vec<Inst> =
        f.all_insts().filter(|&inst| f.op(inst).intrinsic() == Some(Intrinsic::MaskedLoad)).collect();
    let may_free = |inst: Inst| f.callee(inst).is_some() && f.view().memory_effect(inst).writes();
    if loads.is_empty() || f.all_insts().any(may_free) {
        return;
    }
    let (dominators, order) = (f.dominators(), InstOrder::new(f));
    for load in loads {
        let (&[pointer, mask, otherwise], ty) = (f.operands(load), f.type_of(load)) else { continue };
        let shows_bytes = |user: Inst| {
            let accessed = match (f.op(user), f.operands(user)) {
                (Op::Load(_), _) => f.type_of(user),
                (Op::Store(_), &[value, to]) if to == pointer => f.type_of(value),
                _ => return false,
            };
            f.cx.store_size(accessed) >= f.cx.store_size(ty) && order.dominates(f, &dominators, user, load)
        };
        if f.users(pointer).take(MAX_USERS).any(shows_bytes) {
            let (align, is_unset) = (f.argument_align(load, 0), f.cx.is_poison(otherwise));
            let mut b = f.before(load);
            let whole = b.load(ty, pointer, align);
            let result = if is_unset { whole } else { b.select(mask, whole, otherwise) };
            f.body.replace(load, result);
        }
    }
}
