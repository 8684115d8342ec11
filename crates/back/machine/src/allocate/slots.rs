//! The slots of values. A parameter shares one with its arguments where their lives allow, which saves a copy on each edge.

use super::BlockGuess;
use super::liveness::{Liveness, passed};
use super::places::{CLASSES, Place};
use regalloc2::{Block, Function, RegClass, SpillSlot};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Values whose lives have more pieces together keep their own slots.
const MAX_RANGES: usize = 200;

pub(super) struct Slots {
    /// For each value, the one that stands for all that share its slot.
    owners: Vec<u32>,
    /// For each slot, when it is in use and what it holds. After those of the values come two spare ones for each class.
    lives: Vec<(Range<u32>, RegClass)>,
}

pub(super) struct Frame {
    starts: FxHashMap<u32, usize>,
    pub size: usize,
}

impl Frame {
    pub fn find(&self, slot: u32) -> Option<SpillSlot> {
        self.starts.get(&slot).copied().map(SpillSlot::new)
    }
}

fn find(owners: &mut [u32], mut value: usize) -> usize {
    while owners[value] as usize != value {
        owners[value] = owners[owners[value] as usize];
        value = owners[value] as usize;
    }
    value
}

impl Slots {
    pub fn new(f: &impl Function, guesses: &[BlockGuess], liveness: &Liveness) -> Slots {
        let (mut owners, mut hulls) = (Vec::from_iter(0..f.num_vregs() as u32), liveness.hulls.clone());
        let mut merged: FxHashMap<usize, Vec<Range<u32>>> = FxHashMap::default();
        let mut sources =
            Vec::from_iter((0..f.num_blocks()).map(Block::new).filter(|&block| passed(f, block).next().is_some()));
        sources.sort_by(|a, b| guesses[b.index()].frequency.total_cmp(&guesses[a.index()].frequency));
        let joined = |a: &Range<u32>, b: &Range<u32>| a.start.min(b.start)..a.end.max(b.end);
        for block in sources {
            for (parameter, argument) in passed(f, block).filter(|pair| !liveness.ranges[pair.0.vreg()].is_empty()) {
                let [first, second] = [parameter, argument].map(|own| find(&mut owners, own.vreg()));
                // The parameter's slot is written on the edge.
                let jump = 2 * f.block_insns(block).last().raw_u32();
                hulls[first] = joined(&hulls[first], &(jump..jump + 2));
                let [own, other] = [first, second].map(|owner| merged.get(&owner).unwrap_or(&liveness.ranges[owner]));
                if first == second || own.len() + other.len() > MAX_RANGES {
                    continue;
                }
                let mut all = [&own[..], other].concat();
                all.sort_by_key(|range| Reverse(range.start));
                if all.windows(2).all(|pair| pair[1].end <= pair[0].start) {
                    all.dedup_by(|earlier, later| {
                        let touches = earlier.end == later.start;
                        later.start = if touches { earlier.start } else { later.start };
                        touches
                    });
                    merged.remove(&second);
                    merged.insert(first, all);
                    (owners[second], hulls[first]) = (first as u32, joined(&hulls[first], &hulls[second]));
                }
            }
        }
        (0..owners.len()).for_each(|value| owners[value] = find(&mut owners, value) as u32);
        let spares = CLASSES.into_iter().flat_map(|class| [(0..u32::MAX, class), (0..u32::MAX, class)]);
        Slots { owners, lives: hulls.into_iter().zip(liveness.classes.iter().copied()).chain(spares).collect() }
    }

    pub fn of(&self, value: u32) -> Place {
        Place::Slot(self.owners[value as usize])
    }

    pub fn spares(&self, class: RegClass) -> [Place; 2] {
        [0, 1].map(|index| Place::Slot((self.owners.len() + 2 * class as usize + index) as u32))
    }

    /// Gives room to the slots that are written. Those that are in use at different times get the same.
    pub fn lay_out(&self, f: &impl Function, written: impl Iterator<Item = Place>) -> Frame {
        let mut slots =
            Vec::from_iter(written.filter_map(|place| if let Place::Slot(slot) = place { Some(slot) } else { None }));
        let size_of = |slot: u32| f.spillslot_size(self.lives[slot as usize].1);
        // The largest come first, so that each is aligned to its size.
        slots.sort_unstable_by_key(|&slot| (Reverse(size_of(slot)), self.lives[slot as usize].0.start, slot));
        slots.dedup();
        let mut frame = Frame { starts: FxHashMap::default(), size: 0 };
        for group in slots.chunk_by(|&a, &b| size_of(a) == size_of(b)) {
            let mut in_use: BinaryHeap<Reverse<(u32, usize)>> = BinaryHeap::new();
            for &slot in group {
                let life = &self.lives[slot as usize].0;
                let free = in_use.peek().is_some_and(|first| first.0.0 <= life.start).then(|| in_use.pop()).flatten();
                let start = free.map_or(frame.size, |free| free.0.1);
                frame.size = frame.size.max(start + size_of(slot));
                frame.starts.insert(slot, start);
                in_use.push(Reverse((life.end, start)));
            }
        }
        frame
    }
}
