//! Whether neighbouring gangs keep to bytes of their own, so that the order of their accesses does not matter.

use super::plan::Plan;
use lanewright_analysis::{Address, Alias, Aliases, Extension, LoopForest, LoopId, Place, Term, View};
use lanewright_ir::{Flags, Inst, ModRef};

fn may_share_object(f: View, aliases: &mut Aliases, first: &Place, second: &Place) -> bool {
    aliases.alias(f, &f.place(first.object, None), &f.place(second.object, None)) != Alias::No
}

pub(super) fn reads_of_written(f: View, loops: &LoopForest, id: LoopId) -> Vec<Inst> {
    let written: Vec<Place> = loops.insts(&f, id).filter_map(|inst| f.written_place(inst)).collect();
    let mut aliases = Aliases::default();
    let mut is_written = |read: Place| written.iter().any(|place| may_share_object(f, &mut aliases, &read, place));
    loops.insts(&f, id).filter(|&inst| f.read_place(inst).is_some_and(&mut is_written)).collect()
}

/// The bytes by which a term grows from one gang to the next, if that is fixed.
fn step(f: View, loops: &LoopForest, id: LoopId, plan: &Plan, term: &Term) -> Option<i64> {
    if loops.is_invariant(&f, id, term.value) {
        return Some(0);
    }
    let counter = plan.counters.iter().find(|counter| term.value == counter.phi.into())?;
    let no_wrap = if term.extension == Extension::Signed { Flags::NSW } else { Flags::NUW };
    let is_exact = f.cx.size_in_bits(f.type_of(term.value)) >= f.cx.layout().index_bits(0).into()
        || f.flags(counter.next).has(no_wrap);
    counter.step.checked_mul(term.scale).filter(|_| is_exact)
}

pub(super) fn stride(f: View, loops: &LoopForest, id: LoopId, plan: &Plan, address: &Address) -> Option<i64> {
    let start = loops.is_invariant(&f, id, address.base).then_some(0i64)?;
    address.terms.iter().try_fold(start, |sum, term| sum.checked_add(step(f, loops, id, plan, term)?))
}

/// The distance between two addresses is a constant, plus a stride for each gang, plus any multiple of a power of two,
/// which stands for the terms that we know nothing of.
fn are_apart(f: View, loops: &LoopForest, id: LoopId, plan: &Plan, places: [&Place; 2], gangs: usize) -> Option<()> {
    let [first, second] = places.map(|place| &place.address);
    let [first_size, second_size] = [places[0].size?, places[1].size?];
    let is_known = |term: &Term| {
        first.terms.contains(term) && second.terms.contains(term) && step(f, loops, id, plan, term).is_some()
    };
    let known = Address { terms: first.terms.iter().copied().filter(is_known).collect(), ..*first };
    let stride = stride(f, loops, id, plan, &known).filter(|_| first.base == second.base)?;
    let zeros = |term: &Term| term.scale.trailing_zeros() + f.known_bits(term.value).trailing_zeros();
    let unknown = first.terms.iter().chain(&second.terms).filter(|term| !is_known(term));
    let (period, reach) =
        (1u64 << unknown.map(zeros).fold(f.cx.layout().index_bits(0).min(62), u32::min), gangs as i64 - 1);
    let is_apart = |gang: i64| {
        let distance = second.offset.wrapping_sub(first.offset).wrapping_add(stride.wrapping_mul(gang)) as u64 % period;
        distance >= first_size && distance + second_size <= period
    };
    (-reach..=reach).filter(|&gang| gang != 0).all(is_apart).then_some(())
}

pub(super) fn may_reorder(f: View, loops: &LoopForest, id: LoopId, plan: &Plan, gangs: usize) -> bool {
    let (mut accesses, mut readers) = (Vec::new(), Vec::new());
    for inst in loops.insts(&f, id) {
        let (read, written) = (f.read_place(inst), f.written_place(inst));
        let is_described = match f.memory_effect(inst) {
            ModRef::NONE | ModRef::READ => true,
            ModRef::WRITE => written.is_some(),
            _ => false,
        };
        if !is_described || f.may_unwind(inst) || f.is_alloca(inst.into()) {
            return false;
        }
        readers.extend((read.is_none() && f.memory_effect(inst) == ModRef::READ).then_some(inst));
        accesses.extend(written.or(read).map(|place| (inst, place)));
    }
    let mut aliases = Aliases::default();
    accesses.iter().filter(|write| f.memory_effect(write.0).writes()).all(|(write, written)| {
        let object = f.place(written.object, None);
        readers.iter().all(|&call| aliases.effect_on(f, call, &object) == ModRef::NONE)
            && accesses.iter().all(|(other, place)| {
                (plan.in_order.contains(write) && plan.in_order.contains(other))
                    || !may_share_object(f, &mut aliases, written, place)
                    || are_apart(f, loops, id, plan, [written, place], gangs).is_some()
            })
    })
}
