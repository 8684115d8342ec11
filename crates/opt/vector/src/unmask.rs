//! `unmask-loads`: a masked load needs no mask where an earlier access has shown that all its bytes are there.

use lanewright_analysis::InstOrder;
use lanewright_ir::{Inst, Intrinsic, Op};
use lanewright_transform::Editor;

/// How many users of the pointer are looked at.
const MAX_USERS: usize = 16;

pub fn unmask_loads(f: &mut Editor) {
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
