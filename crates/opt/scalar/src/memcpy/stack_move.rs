//! Makes one `alloca` of two, where one is a copy of the other and they never need to hold different bytes.

use super::{Transfer, is_lifetime_marker};
use lanewright_analysis::{InstOrder, MemorySsa};
use lanewright_ir::{Inst, Intrinsic, ModRef, Name, Op};
use lanewright_transform::Editor;

const MAX_USES: usize = 64;

#[derive(Default)]
struct Accesses {
    readers: Vec<Inst>,
    writers: Vec<Inst>,
    markers: Vec<Inst>,
}

/// All but the copy's own. Nothing if the address is used for anything else.
fn accesses(f: &Editor, alloca: Inst, copy: &Transfer) -> Option<Accesses> {
    let (view, mut found, mut pointers, mut budget) = (f.view(), Accesses::default(), vec![alloca], MAX_USES);
    while let Some(pointer) = pointers.pop() {
        for at in f.uses(pointer).filter(|at| at.user != copy.read && at.user != copy.write) {
            budget = budget.checked_sub(1)?;
            let effect = match (f.op(at.user), at.index) {
                _ if view.is_volatile(at.user) => return None,
                _ if is_lifetime_marker(f, at.user) => {
                    found.markers.push(at.user);
                    continue;
                }
                (Op::Gep(_), 0) => {
                    pointers.push(at.user);
                    continue;
                }
                (Op::Load(_), _) | (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _), 1) => ModRef::READ,
                (Op::Store(_), 1) | (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _), 0) => ModRef::WRITE,
                (op, index) if op.call().is_some() && !view.call_captures(at.user, index) => {
                    view.memory_effect(at.user) & view.argument_effect(at.user, index)
                }
                _ => return None,
            };
            found.readers.extend(effect.reads().then_some(at.user));
            found.writers.extend(effect.writes().then_some(at.user));
        }
    }
    Some(found)
}

fn never_differ(f: &Editor, order: &InstOrder, source: &Accesses, destination: &Accesses, copy: Inst) -> bool {
    let shares_an_instruction =
        |a: &Accesses, b: &Accesses| a.writers.iter().any(|inst| b.readers.contains(inst) || b.writers.contains(inst));
    if shares_an_instruction(source, destination) || shares_an_instruction(destination, source) {
        return false;
    }
    // A write of the source does no harm until the destination holds something, or if the copy then follows.
    let late_writers = order.reached(f, &[&destination.writers[..], &[copy]].concat(), &source.writers, None);
    order.reached(f, &late_writers, &destination.readers, Some(copy)).is_empty()
        && order.reached(f, &destination.writers, &[&source.readers[..], &[copy]].concat(), None).is_empty()
}

/// The copy is of the whole of its source, an `alloca`.
pub(super) fn merge_allocas(f: &mut Editor, memory: &MemorySsa, copy: &Transfer) -> bool {
    let as_static = |value: lanewright_ir::Value| match (value.as_inst()?, f.op(value.as_inst()?)) {
        (inst, Op::Alloca { ty, align, inalloca: false, swifterror: false }) if f.block_of(inst) == f.entry() => {
            Some((inst, ty, align))
        }
        _ => None,
    };
    let (Some(from), Some(to)) = (as_static(copy.source), as_static(copy.destination)) else { return false };
    if from.0 == to.0
        || f.type_of(from.0) != f.type_of(to.0)
        || f.view().object_size(copy.destination) != Some(copy.size)
    {
        return false;
    }
    let (Some(source), Some(destination)) = (accesses(f, from.0, copy), accesses(f, to.0, copy)) else { return false };
    // A copy by a load and a store has read the source by the time of the store.
    if !never_differ(f, &memory.order, &source, &destination, copy.write) {
        return false;
    }
    for Accesses { readers, writers, markers } in [source, destination] {
        markers.into_iter().for_each(|marker| f.body.erase(marker));
        for inst in readers.into_iter().chain(writers) {
            f.body.retain_metadata(inst, |kind, _| {
                !matches!(kind, Name::TBAA | Name::TBAA_STRUCT | Name::NOALIAS | Name::ALIAS_SCOPE)
            });
        }
    }
    copy.erase(f);
    let (kept, dropped) = if memory.order.is_before(f, from.0, to.0) { (from, to) } else { (to, from) };
    f.body.set_op(kept.0, Op::alloca(kept.1, kept.2.max(dropped.2)));
    f.body.replace(dropped.0, kept.0);
    true
}
