//! What last wrote some bytes.
//!
//! The walk goes up the dominator tree from write to write. It passes a phi if nothing between that block and its
//! immediate dominator writes the bytes. Where it got from each phi is kept for the next question about them.

use super::{MemorySsa, State};
use crate::{Address, Alias, Place, View};
use lanewright_ir::{Attachments, Block, Inst, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The writes and edges that one walk may look at.
const MAX_STEPS: i32 = 250;
/// For two addresses whose indices differ, which are compared by their ranges.
const STEPS_PER_RANGE: i32 = 16;

#[derive(Default)]
pub(super) struct Cache {
    places: FxHashMap<(Address, Option<u64>, bool, Attachments), u32>,
    /// For a phi and a place, a state above the phi with no write of the place in between; or the phi, if there is none.
    reached: FxHashMap<(Block, u32), State>,
    steps_left: i32,
}

impl MemorySsa {
    /// The nearest state from `start` up that may have written the place. With `limit`, the walk may end as soon as it
    /// is above that access.
    pub fn last_write(&mut self, f: View, start: State, place: &Place, limit: Option<Inst>) -> State {
        let (mut state, mut key, mut passed) = (start, None, SmallVec::<[Block; 8]>::new());
        self.walks.steps_left = MAX_STEPS;
        while self.walks.steps_left > 0 && !limit.is_some_and(|limit| self.is_above(f, state, limit)) {
            state = match state {
                State::After(write) if !self.may_write(f, write, Some(place)) => self.before(write),
                State::Join(block) => {
                    let key = *key.get_or_insert_with(|| self.walks.key_of(place));
                    let above = match self.walks.reached.get(&(block, key)) {
                        Some(&known) => known,
                        None => self.pass_join(f, block, Some(place)).unwrap_or(state),
                    };
                    passed.push(block);
                    self.walks.steps_left -= 1;
                    if above == state {
                        break;
                    }
                    above
                }
                State::After(_) | State::Entry => break,
            };
        }
        self.walks
            .reached
            .extend(key.into_iter().flat_map(|key| passed.iter().map(move |&block| ((block, key), state))));
        state
    }

    /// Whether anything may write the place after `first`, and before `last`, which it dominates.
    pub fn is_written_between(&mut self, f: View, first: Inst, last: Inst, place: &Place) -> bool {
        let state = self.last_write(f, self.before(last), place, Some(first));
        !self.is_above(f, state, first)
    }

    /// Like [`is_written_between`](Self::is_written_between), for any bytes at all.
    pub fn is_anything_written_between(&mut self, f: View, first: Inst, last: Inst) -> bool {
        let mut state = self.before(last);
        self.walks.steps_left = MAX_STEPS;
        while !self.is_above(f, state, first) {
            let above = match state {
                State::After(write) if !self.may_write(f, write, None) => Some(self.before(write)),
                State::Join(block) => self.pass_join(f, block, None),
                _ => None,
            };
            let Some(above) = above.filter(|_| self.walks.steps_left > 0) else { return true };
            state = above;
        }
        false
    }

    /// Whether the loop of this header may write a place whose address it does not change.
    pub fn is_written_in_loop(&mut self, f: View, header: Block, place: &Place) -> bool {
        self.walks.steps_left = MAX_STEPS;
        let key = (header, self.walks.key_of(place));
        let known = self.walks.reached.get(&key).copied();
        let above = known.or_else(|| self.pass_join(f, header, Some(place))).unwrap_or(State::Join(header));
        self.walks.reached.insert(key, above);
        above == State::Join(header)
    }

    /// Whether a state is no later than `access`. Both dominate one point.
    pub fn is_above(&self, f: View, state: State, access: Inst) -> bool {
        match state {
            State::Entry => true,
            State::Join(block) => self.dominators.dominates(block, f.block_of(access)),
            State::After(write) => {
                f.is_placed(write) && (write == access || self.order.dominates(&f, &self.dominators, write, access))
            }
        }
    }

    /// With no place, whether it may write anything.
    fn may_write(&mut self, f: View, write: Inst, place: Option<&Place>) -> bool {
        self.walks.steps_left -= 1;
        if !f.is_placed(write) {
            return false;
        }
        let Some(place) = place else { return !f.is_alloca(write.into()) };
        match (f.op(write), &self.places[write]) {
            (Op::Alloca { .. }, _) => place.object == write.into(),
            (Op::Store(access), Some(written)) if access.is_plain() => {
                let needs_ranges =
                    written.address.base == place.address.base && written.address.terms != place.address.terms;
                self.walks.steps_left -= if needs_ranges { STEPS_PER_RANGE } else { 0 };
                self.aliases.alias(f, place, written) != Alias::No
            }
            _ => place.object == write.into() || self.aliases.effect_on(f, write, place).writes(),
        }
    }

    /// The state at the end of the immediate dominator, if no path from there to `join` writes the place.
    fn pass_join(&mut self, f: View, join: Block, place: Option<&Place>) -> Option<State> {
        let top = self.at_end(self.dominators.parent(join)?);
        let (mut joins, mut seen, mut in_other_round) =
            (SmallVec::<[Block; 8]>::from([join].as_slice()), FxHashSet::default(), None);
        while let Some(block) = joins.pop() {
            for &from in f.predecessors(block) {
                let Some(mut state) = self.lists[from].at_end else { continue };
                let goes_back = self.dominators.position(from) >= self.dominators.position(block);
                if let Some(place) = place.filter(|_| goes_back && in_other_round.is_none()) {
                    // A value made after the join would mean another evaluation in another round.
                    let is_fixed = |value: Value| {
                        value.as_inst().is_none_or(|inst| !self.dominators.dominates(join, f.block_of(inst)))
                    };
                    if !is_fixed(place.address.base) || !place.address.terms.iter().all(|term| is_fixed(term.value)) {
                        return None;
                    }
                    in_other_round = Some(place.clone().across_rounds(f.cx));
                }
                self.walks.steps_left -= 1;
                while state != top && state != State::Join(join) && seen.insert(state) {
                    match state {
                        _ if self.walks.steps_left <= 0 => return None,
                        State::After(write) if self.may_write(f, write, in_other_round.as_ref().or(place)) => {
                            return None;
                        }
                        State::After(write) => state = self.before(write),
                        State::Join(inner) => joins.push(inner),
                        State::Entry => return None,
                    }
                }
            }
        }
        Some(top)
    }
}

impl Cache {
    fn key_of(&mut self, place: &Place) -> u32 {
        let next = self.places.len() as u32;
        *self.places.entry((place.address.clone(), place.size, place.is_exact, place.metadata)).or_insert(next)
    }
}
