//! Merges what two arms both do: at their starts into the block above, at their ends into the block below.

use lanewright_ir::{Block, Inst, Op, Position};
use lanewright_transform::Editor;

fn may_merge(f: &Editor, first: Inst, second: Inst) -> bool {
    let op = f.op(first);
    let is_pinned = op.is_terminator() || op.is_pad() || matches!(op, Op::Phi | Op::Alloca { .. });
    op == f.op(second)
        && !is_pinned
        && f.type_of(first) == f.type_of(second)
        && f.operands(first).len() == f.operands(second).len()
        && f.view().may_copy(first)
        && !must_precede_return(f, first)
        && !f.view().call_has(first, lanewright_ir::AttrKind::NoMerge)
}

pub(super) fn hoist(f: &mut Editor, head: Block) -> bool {
    let branch = f.terminator(head);
    let &[left, right] = f.targets(branch) else { return false };
    if f.predecessors(left).len() != 1 || f.predecessors(right).len() != 1 || left == head || right == head {
        return false;
    }
    let mut has_changed = false;
    while let Some((first, second)) = f.first_inst(left).zip(f.first_inst(right))
        && may_merge(f, first, second)
        && f.operands(first) == f.operands(second)
    {
        f.merge_promises(first, second);
        f.body.place(first, Position::Before(branch));
        f.body.replace(second, first);
        has_changed = true;
    }
    has_changed
}

/// Two stores to one address, each last before a join, become one store of a phi.
pub(super) fn sink(f: &mut Editor, block: Block) -> bool {
    let join = f.successors(block)[0];
    let &[left, right] = f.predecessors(join) else { return false };
    let last_store = |from: Block| {
        let jump = Some(f.terminator(from)).filter(|&jump| f.op(jump) == Op::Br && from != join)?;
        f.previous_inst(jump).filter(|&inst| matches!(f.op(inst), Op::Store(access) if access.is_plain()))
    };
    let (Some(first), Some(second), Some(point)) = (last_store(left), last_store(right), f.insertion_point(join))
    else {
        return false;
    };
    let (values, address) = ([first, second].map(|store| f.operand(store, 0)), f.operand(first, 1));
    let ty = f.type_of(values[0]);
    if f.operand(second, 1) != address
        || f.type_of(values[1]) != ty
        || address.as_inst().is_some_and(|inst| f.block_of(inst) == join)
    {
        return false;
    }
    let phi = f.at_end(join).phi(join, ty, &[(left, values[0]), (right, values[1])]);
    f.merge_accesses(first, second);
    f.body.erase(second);
    f.body.set_operand(first, 0, phi);
    f.body.place(first, Position::Before(point));
    true
}

fn must_precede_return(f: &Editor, inst: Inst) -> bool {
    let deoptimizes = |id| f.cx.name_bytes(f.globals[id].name).starts_with(b"llvm.experimental.deoptimize");
    f.call_info(inst).is_some_and(|info| info.tail == lanewright_ir::Tail::MustTail)
        || f.called_global(inst).is_some_and(deoptimizes)
}
