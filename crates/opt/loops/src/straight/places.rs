//! Where the instructions of a block stand, and how far they may move.

use lanewright_analysis::Aliases;
use lanewright_ir::{Block, Inst, ModRef, Op};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

/// How many instructions another may pass.
const MAX_DISTANCE: usize = 200;
const MAX_MOVED: usize = 32;

/// The order of a block's instructions. New ones have no place, and join no bundle.
pub(super) struct Places {
    pub block: Block,
    numbers: FxHashMap<Inst, usize>,
}

impl Places {
    pub fn new(f: &Editor, block: Block) -> Places {
        Places { block, numbers: f.insts(block).zip(1..).collect() }
    }

    pub fn of(&self, inst: Inst) -> usize {
        self.numbers.get(&inst).copied().unwrap_or(0)
    }

    pub fn last(&self, insts: &[Inst]) -> Inst {
        insts.iter().copied().max_by_key(|&inst| self.of(inst)).expect("a bundle has lanes")
    }

    /// Whether each of these accesses may wait for the last. The stores in `later` will be made after all of them.
    pub fn may_meet_at_last(&self, f: &Editor, aliases: &mut Aliases, accesses: &[Inst], later: &[Inst]) -> bool {
        let (view, last) = (f.view(), self.last(accesses));
        accesses.iter().filter(|&&access| access != last).all(|&access| {
            let is_store = matches!(f.op(access), Op::Store(_));
            let Some(place) = view.read_place(access).or_else(|| view.written_place(access)) else { return false };
            let mut passed = std::iter::successors(f.next_inst(access), |&inst| f.next_inst(inst)).take(MAX_DISTANCE);
            let stops = |&inst: &Inst| {
                let effect = if later.contains(&inst) { ModRef::NONE } else { aliases.effect_on(view, inst, &place) };
                inst == last || effect.writes() || (is_store && (effect.reads() || !view.always_continues(inst)))
            };
            passed.find(stops) == Some(last)
        })
    }

    /// Whether `user` is run after `inst`, which is in the block.
    pub fn follows(&self, f: &Editor, user: Inst, inst: Inst) -> bool {
        f.block_of(user) != self.block || f.is_phi(user) || self.of(user) > self.of(inst)
    }

    /// All that must move for `users` to come just before `last`, in order, if it may. What `is_fixed` may not.
    pub fn waiting_for(
        &self,
        f: &Editor,
        last: Inst,
        users: impl Iterator<Item = Inst>,
        is_fixed: impl Fn(Inst) -> bool,
    ) -> Option<Vec<Inst>> {
        let (mut work, mut moved) = (Vec::from_iter(users), Vec::new());
        while let Some(user) = work.pop() {
            if self.follows(f, user, last) || moved.contains(&user) {
                continue;
            }
            let is_near = self.of(user) > self.of(last).saturating_sub(MAX_DISTANCE);
            if !is_near || moved.len() == MAX_MOVED || is_fixed(user) || !f.view().is_pure(user) {
                return None;
            }
            moved.push(user);
            work.extend(f.users(user));
        }
        moved.sort_by_key(|&inst| self.of(inst));
        Some(moved)
    }

    /// Restores the order once instructions have moved down, from the place `first` at most to before `last`.
    pub fn renumber(&mut self, f: &Editor, first: usize, last: Inst) {
        let upwards =
            std::iter::successors(Some(last), |&inst| f.previous_inst(inst)).filter(|&inst| self.of(inst) > 0);
        let insts = Vec::from_iter(upwards.take_while(|&inst| self.of(inst) >= first));
        let highest = self.of(last);
        self.numbers.extend(insts.into_iter().zip((first..=highest).rev()));
    }
}
