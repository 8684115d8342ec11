//! `memcpyopt`: removes copies, or shortens chains of them, and makes runs of stores of one byte a `memset`.

mod call_slot;
mod fills;
mod forward;
mod stack_move;

use lanewright_analysis::{Alias, MemorySsa};
use lanewright_ir::{Align, Inst, Intrinsic, ModRef, Op, Type, Value};
use lanewright_transform::Editor;

/// How many accesses of a block may lie between two that are changed together.
const REACH: usize = 64;

/// The accesses after `first` and before `last`, if they are in one block.
fn between(f: &Editor, memory: &MemorySsa, first: Inst, last: Inst) -> Option<Vec<Inst>> {
    let count = memory.earlier(f, last).take(REACH).position(|inst| inst == first)?;
    Some(memory.earlier(f, last).take(count).collect())
}

/// Whether a value is there before `point`. It is used later in that block.
fn is_ready(f: &Editor, memory: &MemorySsa, value: Value, point: Inst) -> bool {
    value.as_inst().is_none_or(|inst| f.block_of(inst) != f.block_of(point) || memory.order.is_before(f, inst, point))
}

fn is_lifetime_marker(f: &Editor, inst: Inst) -> bool {
    matches!(f.op(inst).intrinsic(), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
}

struct Pass {
    memory: MemorySsa,
    /// After a second return from `setjmp`, variables are read that seemed to be finished with.
    may_share_slots: bool,
}

/// A `memcpy`, or a store of what a load has read from bytes that have not changed since.
struct Transfer {
    read: Inst,
    write: Inst,
    source: Value,
    destination: Value,
    size: u64,
    destination_align: Align,
}

impl Transfer {
    fn of_memcpy(f: &Editor, copy: Inst) -> Option<Transfer> {
        let &[destination, source, length, _] = f.operands(copy) else { return None };
        let (size, destination_align) = (f.cx.as_int(length)?.try_into().ok()?, f.argument_align(copy, 0));
        Some(Transfer { read: copy, write: copy, source, destination, size, destination_align })
    }

    fn erase(&self, f: &mut Editor) {
        f.body.erase(self.write);
        if self.read != self.write {
            f.body.erase(self.read);
        }
    }
}

impl Pass {
    /// Makes the copy needless, by having its source be its destination from the start.
    fn elide(&mut self, f: &mut Editor, copy: &Transfer) -> bool {
        let is_whole = f.view().is_alloca(copy.source) && f.view().object_size(copy.source) == Some(copy.size);
        let is_elided = is_whole
            && self.may_share_slots
            && (stack_move::merge_allocas(f, &self.memory, copy)
                || call_slot::fill_in_place(f, &mut self.memory, copy));
        if is_elided {
            self.memory.forget_answers();
        }
        is_elided
    }

    /// A store of what was just loaded may be elided, and for an aggregate is better a `memcpy`.
    fn copy_by_store(&mut self, f: &mut Editor, store: Inst) -> bool {
        let (view, Op::Store(written), &[value, destination]) = (f.view(), f.op(store), f.operands(store)) else {
            return false;
        };
        let Some(load) = value.as_inst().filter(|&load| f.has_one_use(load) && f.block_of(load) == f.block_of(store))
        else {
            return false;
        };
        let (Op::Load(read), ty, Some(size)) = (f.op(load), f.type_of(load), f.cx.fixed_size(f.type_of(load))) else {
            return false;
        };
        let source = f.operand(load, 0);
        if !read.is_plain() || !written.is_plain() || !(f.cx.is_aggregate(ty) || view.is_alloca(source)) {
            return false;
        }
        let Some((from, to)) = view.read_place(load).zip(view.written_place(store)) else { return false };
        let memory = &mut self.memory;
        let is_unchanged = !memory.is_written_between(view, load, store, &from);
        let can_write_early = !is_unchanged
            && is_ready(f, memory, destination, load)
            && between(f, memory, load, store).is_some_and(|passed| {
                passed.iter().all(|&inst| {
                    view.always_continues(inst) && memory.aliases.effect_on(view, inst, &to) == ModRef::NONE
                })
            });
        let are_apart = memory.aliases.alias(view, &from, &to) == Alias::No || view.is_constant_object(from.object);
        let transfer =
            Transfer { read: load, write: store, source, destination, size, destination_align: written.align };
        if is_unchanged && self.elide(f, &transfer) {
            return true;
        }
        let kind = if are_apart { Intrinsic::Memcpy } else { Intrinsic::Memmove };
        let is_bytes = f.cx.is_aggregate(ty) && !f.cx.is_non_integral(ty);
        if !is_bytes || !(is_unchanged || can_write_early) || !f.view().may_add_intrinsic(kind) {
            return false;
        }
        let (arguments, point) = (
            [destination, source, f.cx.int(Type::I64, size).into(), Value::FALSE],
            if is_unchanged { store } else { load },
        );
        let copy =
            f.before(point).aligned_intrinsic(kind, Type::VOID, &arguments, &[(0, written.align), (1, read.align)]);
        self.memory.insert(f.view(), copy, Some(point));
        transfer.erase(f);
        true
    }

    fn copy_by_call(&mut self, f: &mut Editor, copy: Inst) {
        let (view, &[destination, source, length, _]) = (f.view(), f.operands(copy)) else { return };
        let Some((from, to)) = view.read_place(copy).zip(view.written_place(copy)) else { return };
        if destination == source || f.cx.is_zero(length) || f.cx.is_undef_or_poison(length) {
            return f.body.erase(copy);
        }
        if self.memory.aliases.alias(view, &from, &to) == Alias::No {
            if let Op::Intrinsic(Intrinsic::Memmove, call) = f.op(copy)
                && view.may_add_intrinsic(Intrinsic::Memcpy)
            {
                f.body.set_op(copy, Op::Intrinsic(Intrinsic::Memcpy, call));
            }
            fills::drop_overwritten(f, &mut self.memory, copy, &to);
        }
        if !forward::shorten_chain(f, &mut self.memory, copy, &from, &to)
            && let Some(transfer) = Transfer::of_memcpy(f, copy)
        {
            self.elide(f, &transfer);
        }
    }
}

pub fn optimize_copies(f: &mut Editor) {
    f.remove_unreachable_blocks();
    let is_candidate = |&inst: &Inst| match f.op(inst) {
        Op::Store(_) => f.definition(f.operand(inst, 0)).is_none_or(|(op, _)| matches!(op, Op::Load(_))),
        op => matches!(op.intrinsic(), Some(Intrinsic::Memset | Intrinsic::Memcpy | Intrinsic::Memmove)),
    };
    let candidates: Vec<Inst> =
        f.all_insts().filter(is_candidate).filter(|&inst| !f.view().is_volatile(inst)).collect();
    if candidates.is_empty() {
        return;
    }
    let mut pass = Pass { memory: f.memory_ssa(), may_share_slots: !f.view().calls_returns_twice() };
    for inst in candidates {
        match f.is_placed(inst).then(|| f.op(inst)) {
            Some(Op::Store(_)) if pass.copy_by_store(f, inst) => {}
            Some(Op::Store(_) | Op::Intrinsic(Intrinsic::Memset, _)) => fills::merge(f, &mut pass.memory, inst),
            Some(_) => pass.copy_by_call(f, inst),
            None => {}
        }
    }
}
