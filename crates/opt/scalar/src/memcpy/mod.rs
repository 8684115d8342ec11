//! `memcpyopt`: removes copies, or shortens chains of them, and makes runs of stores of one byte a `memset`.

mod call_slot;
mod fills;
mod forward;
mod paths;
mod stack_move;

use lanewright_analysis::{Alias, Aliases, Place};
use lanewright_ir::{Align, Inst, Intrinsic, ModRef, Op, Type, Value};
use lanewright_transform::Editor;

/// How many instructions a search passes.
const REACH: usize = 100;

/// The instructions that are sure to have run just before `inst`, the latest first.
fn earlier<'a>(f: &'a Editor, inst: Inst) -> impl Iterator<Item = Inst> + 'a {
    let step = |&inst: &Inst| {
        f.previous_inst(inst)
            .or_else(|| if let [from] = *f.predecessors(f.block_of(inst)) { f.last_inst(from) } else { None })
    };
    std::iter::successors(step(&inst), step).take(REACH)
}

/// The instructions after `first` and before `last`, if `first` is among those [`earlier`] than it.
fn between(f: &Editor, first: Inst, last: Inst) -> Option<Vec<Inst>> {
    earlier(f, last).position(|inst| inst == first).map(|count| earlier(f, last).take(count).collect())
}

fn is_lifetime_marker(f: &Editor, inst: Inst) -> bool {
    matches!(f.op(inst).intrinsic(), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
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

    /// Makes the copy needless, by having its source be its destination from the start.
    fn elide(&self, f: &mut Editor, aliases: &mut Aliases) -> Option<()> {
        (f.view().is_alloca(self.source) && f.view().object_size(self.source) == Some(self.size)).then_some(())?;
        stack_move::merge_allocas(f, self).or_else(|| call_slot::fill_in_place(f, aliases, self))?;
        // The uses of one object have gone to another.
        *aliases = Aliases::default();
        Some(())
    }
}

/// A store of what was just loaded may be elided, and for an aggregate is better a `memcpy`.
fn copy_by_store(f: &mut Editor, aliases: &mut Aliases, store: Inst) -> Option<()> {
    let (view, Op::Store(written), &[value, destination]) = (f.view(), f.op(store), f.operands(store)) else {
        return None;
    };
    let load = value.as_inst().filter(|&load| f.has_one_use(load) && f.block_of(load) == f.block_of(store))?;
    let (Op::Load(read), ty) = (f.op(load), f.type_of(load)) else { return None };
    let (source, size) = (f.operand(load, 0), f.cx.fixed_size(ty)?);
    (read.is_plain() && written.is_plain() && (f.cx.is_aggregate(ty) || view.is_alloca(source))).then_some(())?;
    let (passed, from, to) = (between(f, load, store)?, view.read_place(load)?, view.written_place(store)?);
    let is_unchanged = !passed.iter().any(|&inst| aliases.effect_on(view, inst, &from).writes());
    let can_write_early = !is_unchanged
        && passed.iter().all(|&inst| {
            destination != inst.into()
                && view.always_continues(inst)
                && aliases.effect_on(view, inst, &to) == ModRef::NONE
        });
    let are_apart = aliases.alias(view, &from, &to) == Alias::No || view.is_constant_object(from.object);
    let transfer = Transfer { read: load, write: store, source, destination, size, destination_align: written.align };
    if is_unchanged && transfer.elide(f, aliases).is_some() {
        return Some(());
    }
    (f.cx.is_aggregate(ty) && (is_unchanged || can_write_early)).then_some(())?;
    let arguments = [destination, source, f.cx.int(Type::I64, size).into(), Value::FALSE];
    let kind = if are_apart { Intrinsic::Memcpy } else { Intrinsic::Memmove };
    let aligns = [(0, written.align), (1, read.align)];
    f.before(if is_unchanged { store } else { load }).aligned_intrinsic(kind, Type::VOID, &arguments, &aligns);
    transfer.erase(f);
    Some(())
}

fn copy_by_call(f: &mut Editor, aliases: &mut Aliases, copy: Inst) -> Option<()> {
    let (view, &[destination, source, length, _]) = (f.view(), f.operands(copy)) else { return None };
    let (from, to): (Place, Place) = view.read_place(copy).zip(view.written_place(copy))?;
    if destination == source || f.cx.is_zero(length) || f.cx.is_undef_or_poison(length) {
        f.body.erase(copy);
        return Some(());
    }
    let are_apart = aliases.alias(view, &from, &to) == Alias::No;
    if are_apart {
        if let Op::Intrinsic(Intrinsic::Memmove, call) = f.op(copy) {
            f.body.set_op(copy, Op::Intrinsic(Intrinsic::Memcpy, call));
        }
        fills::drop_overwritten(f, aliases, copy, &to);
    }
    forward::shorten_chain(f, aliases, copy, &from, &to).or_else(|| Transfer::of_memcpy(f, copy)?.elide(f, aliases))
}

pub fn optimize_copies(f: &mut Editor) {
    f.remove_unreachable_blocks();
    let mut aliases = Aliases::default();
    for inst in f.inst_list() {
        if !f.is_placed(inst) || f.view().is_volatile(inst) {
            continue;
        }
        match f.op(inst) {
            Op::Store(_) => copy_by_store(f, &mut aliases, inst).or_else(|| fills::merge(f, inst)),
            Op::Intrinsic(Intrinsic::Memset, _) => fills::merge(f, inst),
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) => copy_by_call(f, &mut aliases, inst),
            _ => None,
        };
    }
}
