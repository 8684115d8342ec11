//! Decides which values are in which registers at the start of a block.

use super::liveness::{EXIT, STEP, passed, uses};
use super::places::{CLASSES, State, has, of_class};
use super::{Allocator, value_of};
use regalloc2::{Block, Function, OperandConstraint};
use rustc_hash::FxHashMap;

/// A value that only some ways into a join have in a register stays there if it is needed this soon.
const SOON: u32 = 40 * STEP;
/// What it costs beside a load to read an operand from memory, and to keep there a value that a loop changes.
const MEMORY_OPERAND: f32 = 0.4;
const CARRIED: f32 = 4.0;

/// A value that could be in a register at the start of a block.
struct Candidate {
    value: u32,
    is_parameter: bool,
    /// Where the hottest way in has it.
    register: Option<u8>,
    /// Whether every way in has it in its slot.
    is_saved: bool,
    /// Whether every way in that is not much colder has it in a register.
    is_always_held: bool,
}

impl<F: Function> Allocator<'_, F> {
    fn candidate(&self, value: u32, position: Option<usize>, sources: &[Block]) -> Candidate {
        let (f, class) = (self.f, self.liveness.classes[value as usize]);
        let mut candidate = Candidate {
            value,
            is_parameter: position.is_some(),
            register: None,
            is_saved: position.is_none(),
            is_always_held: true,
        };
        for &from in sources {
            let (state, frequency) = (&self.states[from.index()][1], self.guesses[from.index()].frequency);
            let given = position
                .map_or(value, |index| value_of(f.branch_blockparams(from, f.block_insns(from).last(), 0)[index]));
            let register = state.find(given, class);
            candidate.register = if from == sources[0] { register } else { candidate.register };
            candidate.is_saved &= register.is_none_or(|number| has(state.saved, number));
            candidate.is_always_held &=
                register.is_some() || 4.0 * frequency < self.guesses[sources[0].index()].frequency;
        }
        candidate
    }

    /// Those that a loop, which ends with the block `last`, has room for.
    fn fit_to_loop(&self, header: Block, last: usize, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        let hot = || {
            (header.index()..=last)
                .filter(|&index| !self.guesses[index].is_cold || self.guesses[header.index()].is_cold)
        };
        let mut excess = CLASSES.map(|class| {
            let pressure = hot().map(|index| self.liveness.pressure[index][class as usize]).max().unwrap_or(0);
            pressure.saturating_sub((self.usable & of_class(class)).count_ones())
        });
        // What is in memory already makes room too.
        let is_needed = |value: u32| self.next_use[value as usize] < EXIT;
        let is_listed = |value| candidates.iter().any(|own| own.value == value);
        for &(value, _) in self.liveness.live_in(header).iter().filter(|live| !is_needed(live.0) && !is_listed(live.0))
        {
            let excess = &mut excess[self.liveness.classes[value as usize] as usize];
            *excess = excess.saturating_sub(1);
        }
        if excess == [0; CLASSES.len()] {
            return candidates;
        }
        let mut costs: FxHashMap<u32, f32> = candidates.iter().map(|own| (own.value, 0.0)).collect();
        for index in hot() {
            for operand in
                self.f.block_insns(Block::new(index)).iter().flat_map(|inst| uses(self.f.inst_operands(inst)))
            {
                let share = if operand.constraint() == OperandConstraint::Any { MEMORY_OPERAND } else { 1.0 };
                costs.entry(value_of(operand.vreg())).and_modify(|cost| *cost += share * self.guesses[index].frequency);
            }
        }
        let cost = |own: &Candidate| {
            costs[&own.value] + if own.is_parameter { CARRIED * self.guesses[header.index()].frequency } else { 0.0 }
        };
        candidates.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        // A parameter mostly makes room by itself, when it dies or is not needed for long.
        candidates.retain(|own| {
            let excess = &mut excess[self.liveness.classes[own.value as usize] as usize];
            let leaves = *excess > 0 && !own.is_parameter;
            *excess -= u32::from(leaves);
            !leaves
        });
        // One that would leave before its first use starts in its slot, or each round would store and load it twice.
        let outwaits_peak = |value: u32| {
            let peak = self.liveness.peaks[header.index()][self.liveness.classes[value as usize] as usize];
            let early = self.f.block_insns(header).iter().take_while(|inst| inst.raw_u32() <= peak);
            early.flat_map(|inst| uses(self.f.inst_operands(inst))).all(|operand| value_of(operand.vreg()) != value)
        };
        candidates.sort_by_key(|own| std::cmp::Reverse(self.next_use[own.value as usize]));
        candidates.retain(|own| {
            let excess = &mut excess[self.liveness.classes[own.value as usize] as usize];
            let leaves = *excess > 0 && last <= header.index() + 1 && outwaits_peak(own.value);
            *excess -= u32::from(leaves);
            !leaves
        });
        candidates
    }

    pub(super) fn enter(&mut self, block: Block) {
        let (f, liveness) = (self.f, self.liveness);
        let (mut sources, latches): (Vec<Block>, Vec<Block>) =
            f.block_preds(block).iter().partition(|from| from.index() < block.index());
        sources.sort_by(|a, b| self.guesses[b.index()].frequency.total_cmp(&self.guesses[a.index()].frequency));
        let before = sources.first().map_or(State::EMPTY, |from| self.states[from.index()][1]);
        let is_live = |value: u32| liveness.time_to_use(block, value).is_some();
        self.now.clear();
        if f.block_preds(block).len() < 2 && f.block_params(block).is_empty() {
            before
                .held()
                .filter(|held| is_live(held.1))
                .for_each(|(number, value)| self.now.put(value, number, has(before.saved, number)));
            return;
        }
        let parameters = f.block_params(block).iter().enumerate().map(|(index, &own)| (value_of(own), Some(index)));
        let is_parameter =
            |value: u32| f.block_params(block).binary_search_by_key(&value, |&own| value_of(own)).is_ok();
        let is_wanted = |value: u32| {
            !is_parameter(value)
                && !latches.is_empty()
                && self.next_use[value as usize] < EXIT
                && before.find(value, liveness.classes[value as usize]).is_none()
        };
        let reloaded = liveness.live_in(block).iter().map(|live| live.0).filter(|&value| is_wanted(value));
        let others = before
            .held()
            .map(|held| held.1)
            .filter(|&value| !is_parameter(value))
            .chain(reloaded)
            .map(|value| (value, None));
        let mut candidates = Vec::from_iter(
            others.chain(parameters).filter(|own| is_live(own.0)).map(|own| self.candidate(own.0, own.1, &sources)),
        );
        let last = latches.iter().map(|latch| latch.index()).max();
        match last {
            Some(last) => candidates = self.fit_to_loop(block, last, candidates),
            None => candidates.retain(|own| own.is_always_held || self.next_use[own.value as usize] < SOON),
        }
        candidates.sort_by_key(|own| self.next_use[own.value as usize]);
        let mut room = CLASSES.map(|class| (self.usable & of_class(class)).count_ones());
        candidates.retain(|own| {
            let room = &mut room[liveness.classes[own.value as usize] as usize];
            std::mem::replace(room, room.saturating_sub(1)) > 0
        });
        // Whatever can stay where it is does so, and a value before the parameter that it is copied to.
        candidates.sort_by_key(|own| own.is_parameter);
        let first = f.block_insns(block).first().raw_u32();
        for may_move in [false, true] {
            for &Candidate { value, is_parameter, register, is_saved, .. } in &candidates {
                let free = self.free(liveness.classes[value as usize]);
                let number =
                    if may_move { self.choose(value, free, 2 * first) } else { register.filter(|&own| has(free, own)) };
                let Some(number) = number.filter(|_| self.now.home(value).is_none()) else { continue };
                self.now.put(value, number, is_saved);
                self.wishes.note(value, number);
                if is_parameter {
                    self.births[value as usize].place = Some((first, number, self.frequency));
                    self.wishes.note_for_heir(value, number);
                }
            }
        }
        for (parameter, argument) in last.into_iter().flat_map(|last| passed(f, Block::new(last))) {
            let due = self.wishes.origins[argument.vreg()];
            self.now
                .home(value_of(parameter))
                .into_iter()
                .for_each(|number| self.wishes.due[usize::from(number)] = due);
        }
    }
}
