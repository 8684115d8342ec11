//! Merges what two arms both do: at their starts into the block above, at their ends into the block below.

use lanewright_ir::{Block, Inst, Intrinsic, ModRef, Name, Op, Position, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// The most arms whose stores become one.
const MAX_ARMS: usize = 4;
/// How many instructions such a store moves past.
const MAX_PASSED: usize = 4;

fn streams_alike(f: &Editor, first: Inst, second: Inst) -> bool {
    f.metadata(first, Name::NONTEMPORAL).is_some() == f.metadata(second, Name::NONTEMPORAL).is_some()
}

pub(super) fn may_merge(f: &Editor, first: Inst, second: Inst) -> bool {
    let op = f.op(first);
    // A gather is worth more beside its neighbours, which it may join.
    let is_pinned = matches!(op.intrinsic(), Some(Intrinsic::Gather | Intrinsic::Scatter))
        || op.is_terminator()
        || op.is_pad()
        || matches!(op, Op::Phi | Op::Alloca { .. });
    op == f.op(second)
        && !is_pinned
        && streams_alike(f, first, second)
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
        if f.location(first) == f.location(second) {
            f.body.place(first, Position::Before(branch));
        } else {
            f.hoist(first, branch);
        }
        f.body.replace(second, first);
        has_changed = true;
    }
    has_changed
}

/// Whether two addresses are one, or are computed alike from the same values.
fn is_same_address(f: &Editor, first: Value, second: Value) -> bool {
    first == second
        || (matches!(f.definition(first), Some((Op::Gep(_), _))) && f.definition(first) == f.definition(second))
}

/// The last store of a block, if all that follows it may go first.
fn last_movable_store(f: &Editor, from: Block) -> Option<Inst> {
    let is_passed = |&inst: &Inst| f.view().memory_effect(inst) == ModRef::NONE && f.view().always_continues(inst);
    let mut before_jump = f.insts_reversed(from).skip(1).take(MAX_PASSED + 1);
    before_jump
        .find(|inst| !is_passed(inst))
        .filter(|&inst| matches!(f.op(inst), Op::Store(access) if access.is_plain()))
}

/// `mldst-motion`: only the stores of [`sink`].
pub fn merge_stores(f: &mut Editor) {
    f.remove_unreachable_blocks();
    for block in f.blocks().collect::<Vec<Block>>() {
        while f.op(f.terminator(block)) == Op::Br && sink(f, block) {}
    }
}

/// Stores to one address, each last before a join, become one store of a phi.
pub(super) fn sink(f: &mut Editor, block: Block) -> bool {
    let join = f.successors(block)[0];
    let last_store = |&from: &Block| {
        last_movable_store(f, Some(from).filter(|&from| f.op(f.terminator(from)) == Op::Br && from != join)?)
    };
    if !(2..=MAX_ARMS).contains(&f.predecessors(join).len()) {
        return false;
    }
    let stores: Option<SmallVec<[Inst; MAX_ARMS]>> = f.predecessors(join).iter().map(last_store).collect();
    let (Some(stores), Some(point)) = (stores, f.insertion_point(join)) else { return false };
    let (first, address, ty) = (stores[0], f.operand(stores[0], 1), f.type_of(f.operand(stores[0], 0)));
    let is_alike = |&store: &Inst| {
        is_same_address(f, address, f.operand(store, 1))
            && f.type_of(f.operand(store, 0)) == ty
            && streams_alike(f, first, store)
    };
    // What all arms use is available at the join, unless the join is a loop's header and makes it anew.
    let twin = address.as_inst().filter(|_| stores.iter().any(|&store| f.operand(store, 1) != address));
    let parts = twin.map_or(std::slice::from_ref(&address), |twin| f.operands(twin));
    let is_made_in_join = |part: &Value| part.as_inst().is_some_and(|inst| f.block_of(inst) == join);
    if !stores[1..].iter().all(is_alike) || parts.iter().any(is_made_in_join) {
        return false;
    }
    let entries: SmallVec<[_; MAX_ARMS]> =
        stores.iter().map(|&store| (f.block_of(store), f.operand(store, 0))).collect();
    let phi = f.at_end(join).phi(join, ty, &entries);
    let twin = twin.map(|twin| f.copy_inst(twin, Position::Before(point), &mut Default::default()));
    for &other in &stores[1..] {
        twin.zip(f.operand(other, 1).as_inst()).inspect(|&(twin, own)| f.merge_promises(twin, own));
        f.merge_accesses(first, other);
        f.erase_with_operands(other);
    }
    f.body.set_operands(first, &[phi.into(), twin.map_or(address, Value::from)]);
    f.body.place(first, Position::Before(point));
    f.erase_if_dead(address);
    true
}

pub(crate) fn must_precede_return(f: &Editor, inst: Inst) -> bool {
    let deoptimizes = |id| f.cx.name_bytes(f.globals[id].name).starts_with(b"llvm.experimental.deoptimize");
    f.call_info(inst).is_some_and(|info| info.tail == lanewright_ir::Tail::MustTail)
        || f.called_global(inst).is_some_and(deoptimizes)
}
