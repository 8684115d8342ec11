//! The moves that turn the state at the end of a block into that at the start of the join after it.

use super::liveness::passed;
use super::places::{CLASSES, Place, Set, has, members, of_class};
use super::{Allocator, Move, Phase, value_of};
use regalloc2::{Block, Function, RegClass};
use rustc_hash::FxHashMap;

/// Orders copies that are all to read before any writes. A cycle is broken through `spare`.
fn in_sequence(copies: &[(Place, Place)], spare: Place) -> Vec<(Place, Place)> {
    let mut readers: FxHashMap<Place, u32> = FxHashMap::default();
    copies.iter().for_each(|copy| *readers.entry(copy.0).or_default() += 1);
    let mut sources: FxHashMap<Place, Place> = copies.iter().map(|&(from, to)| (to, from)).collect();
    let mut sequence = Vec::with_capacity(copies.len());
    for &(_, mut to) in copies {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = sources.remove(&to)
        {
            sequence.push((from, to));
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    for &(_, first) in copies {
        sequence.extend(sources.contains_key(&first).then_some((first, spare)));
        let mut to = first;
        while let Some(from) = sources.remove(&to) {
            sequence.push((if from == first { spare } else { from }, to));
            to = from;
        }
    }
    sequence
}

impl<F: Function> Allocator<'_, F> {
    /// `busy` are the registers that hold something before the copies or after.
    fn copy_at_once(&mut self, before: u32, class: RegClass, copies: &[(Place, Place)], busy: Set) {
        let ([spare_slot, refuge], all) = (self.slots.spares(class), self.usable & of_class(class));
        let mut idle = members(all & self.cheap & !busy).map(Place::Register);
        let (carrier, spare) = (idle.next(), idle.next());
        let is_between_slots = |copy: &(Place, Place)| matches!(copy, (Place::Slot(_), Place::Slot(_)));
        let spare = if copies.iter().any(|copy| matches!(copy, (Place::Slot(_), _) | (_, Place::Slot(_)))) {
            spare
        } else {
            carrier
        };
        let mut add = |(from, to)| self.moves.push(Move { before, phase: Phase::OnEdge, from, to, saves: None });
        for copy @ (from, to) in in_sequence(copies, spare.unwrap_or(spare_slot)) {
            match (is_between_slots(&copy), carrier, Place::Register(all.trailing_zeros() as u8)) {
                (false, ..) => add(copy),
                (_, Some(carrier), _) => [(from, carrier), (carrier, to)].into_iter().for_each(&mut add),
                (_, _, lent) => {
                    [(lent, refuge), (from, lent), (lent, to), (refuge, lent)].into_iter().for_each(&mut add)
                }
            }
        }
    }

    pub(super) fn mend_edge(&mut self, block: Block) {
        let (f, liveness, slots) = (self.f, self.liveness, self.slots);
        let &[next] = f.block_succs(block) else { return };
        let (from, to, jump) =
            (self.states[block.index()][1], self.states[next.index()][0], f.block_insns(block).last().raw_u32());
        self.frequency = self.guesses[block.index()].frequency;
        let class_of = |value: u32| liveness.classes[value as usize];
        let source = |value: u32| from.find(value, class_of(value)).map_or(slots.of(value), Place::Register);
        let is_parameter = |value: u32| f.block_params(next).binary_search_by_key(&value, |&own| value_of(own)).is_ok();
        let mut copies: [Vec<(Place, Place)>; CLASSES.len()] = Default::default();
        let mut busy = to.taken;
        for (number, value) in to.held().filter(|held| !is_parameter(held.1)) {
            copies[class_of(value) as usize].push((source(value), Place::Register(number)));
        }
        // A value's slot is its own for as long as it lives, so these stores can go first.
        for (number, value) in from.held().filter(|held| !has(from.saved, held.0) && !is_parameter(held.1)) {
            let is_expected = to.find(value, class_of(value)).is_none_or(|own| has(to.saved, own));
            if is_expected && liveness.time_to_use(next, value).is_some() {
                self.save(value, number, jump, Phase::OnEdge);
            }
        }
        for (parameter, argument) in passed(f, block).map(|pair| (value_of(pair.0), value_of(pair.1))) {
            let target = to.find(parameter, class_of(parameter)).map_or(slots.of(parameter), Place::Register);
            match source(argument) {
                _ if liveness.time_to_use(next, parameter).is_none() => {}
                Place::Register(number) if target == slots.of(argument) && has(from.saved, number) => {}
                Place::Register(number) if target == slots.of(argument) => {
                    self.save(argument, number, jump, Phase::OnEdge)
                }
                place => copies[class_of(parameter) as usize].push((place, target)),
            }
        }
        for (class, mut copies) in CLASSES.into_iter().zip(copies) {
            copies.retain(|copy| copy.0 != copy.1);
            busy = copies
                .iter()
                .fold(busy, |set, copy| if let Place::Register(number) = copy.0 { set | 1 << number } else { set });
            if !copies.is_empty() {
                self.copy_at_once(jump, class, &copies, busy);
            }
        }
    }
}
