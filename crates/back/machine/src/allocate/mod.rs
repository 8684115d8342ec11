//! Register allocation, in one walk over a function in SSA form. It speaks `regalloc2`'s language, whose checker proves it.
//!
//! When registers run out, the value that is needed last leaves. A join takes over the registers of its hottest
//! predecessor, and a loop starts without the values that it has no room for. Moves on the edges mend the rest. A value
//! is stored where it leaves its register, or once where it is made, whichever runs less often.
//!
//! Blocks come after their dominators, and those of a loop lie together. An edge into a join is its source's only one.
//! All uses are early, and the parameters of a block have rising numbers.

mod edges;
mod entries;
mod instructions;
mod liveness;
mod places;
mod slots;
#[cfg(test)]
mod tests;
mod wishes;

use liveness::Liveness;
use places::{Place, Registers, Set, State, number_of};
use regalloc2::{Allocation, Block, Edit, Function, Inst, MachineEnv, Output, ProgPoint, VReg};
use slots::Slots;
use wishes::Wishes;

/// The most variables whose places are followed at one time.
const MAX_WATCHED: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct BlockGuess {
    /// How often it runs in one call.
    pub frequency: f32,
    pub loop_depth: u32,
    pub is_cold: bool,
}

/// In which order the moves before one instruction come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    AfterDefinition,
    ForOperands,
    OnEdge,
}

struct Move {
    before: u32,
    phase: Phase,
    from: Place,
    to: Place,
    /// The value that it saves, if a store after the definition would do as well.
    saves: Option<u32>,
}

/// Where a value was first in a register, and what its stores have cost.
#[derive(Clone, Copy, Default)]
struct Birth {
    /// The next instruction, the register, and the block's frequency.
    place: Option<(u32, u8, f32)>,
    store_cost: f32,
}

struct Allocator<'a, F> {
    f: &'a F,
    guesses: &'a [BlockGuess],
    liveness: &'a Liveness,
    slots: &'a Slots,
    wishes: Wishes,
    /// The registers that cost nothing to use, and all that may be used.
    cheap: Set,
    usable: Set,
    now: Registers,
    /// For each live value, when it is next needed.
    next_use: Vec<u32>,
    time: u32,
    births: Vec<Birth>,
    /// The state at the start and at the end of each block so far.
    states: Vec<[State; 2]>,
    /// The place of each operand of each instruction so far, and where those of each instruction start.
    places: Vec<Place>,
    starts: Vec<u32>,
    moves: Vec<Move>,
    frequency: f32,
    /// Where the values of variables were, and for which instructions.
    sightings: Vec<(u32, u32, u32, Place)>,
}

fn value_of(register: VReg) -> u32 {
    register.vreg() as u32
}

impl<F: Function> Allocator<'_, F> {
    fn save(&mut self, value: u32, from: u8, before: u32, phase: Phase) {
        self.births[value as usize].store_cost += self.frequency;
        self.moves.push(Move {
            before,
            phase,
            from: Place::Register(from),
            to: self.slots.of(value),
            saves: Some(value),
        });
    }

    fn place_of(&self, value: u32) -> Place {
        self.now.home(value).map_or(self.slots.of(value), Place::Register)
    }

    /// Notes where the watched values are during an instruction. Each comes with its latest sighting.
    fn watch(&mut self, watched: &mut Vec<(u32, Option<usize>)>, at: u32) {
        watched.retain(|&(value, _)| self.next_use[value as usize] != liveness::NEVER);
        for (value, latest) in watched {
            let place = self.place_of(*value);
            match latest.map(|index| &mut self.sightings[index]).filter(|sighting| sighting.3 == place) {
                Some(sighting) => sighting.2 = at + 1,
                None => {
                    *latest = Some(self.sightings.len());
                    self.sightings.push((*value, at, at + 1, place));
                }
            }
        }
    }

    fn block(&mut self, block: Block) {
        let (f, labels) = (self.f, self.f.debug_value_labels());
        let is_labelled = |value: &u32| labels.binary_search_by_key(value, |label| value_of(label.0)).is_ok();
        (self.frequency, self.time) = (self.guesses[block.index()].frequency, 0);
        let later_uses = self.liveness.find_next_uses(f, self.guesses, block, &mut self.next_use);
        self.enter(block);
        let entry = self.now.state;
        let live = self.liveness.live_in(block).iter().take_while(|_| !labels.is_empty()).map(|live| live.0);
        let mut watched = Vec::from_iter(live.filter(is_labelled).take(MAX_WATCHED).map(|value| (value, None)));
        let mut later_uses = &later_uses[..];
        for inst in f.block_insns(block).iter() {
            let operands = f.inst_operands(inst);
            self.watch(&mut watched, inst.raw_u32());
            self.instruction(inst, later_uses.split_off(..operands.len()).expect("one for each operand"));
            let room = if labels.is_empty() { 0 } else { MAX_WATCHED - watched.len() };
            watched.extend(
                liveness::definitions(operands).map(value_of).filter(is_labelled).take(room).map(|value| (value, None)),
            );
        }
        self.states.push([entry, self.now.state]);
    }

    /// Puts a store after the definition in the place of those that cost more.
    fn store_early(&mut self) {
        let is_early = |birth: &Birth| birth.place.is_some_and(|place| birth.store_cost > place.2);
        self.moves.retain(|step| step.saves.is_none_or(|value| !is_early(&self.births[value as usize])));
        for (value, birth) in (0..).zip(&self.births).filter(|pair| is_early(pair.1)) {
            let Some((before, register, _)) = birth.place else { continue };
            let (from, to) = (Place::Register(register), self.slots.of(value));
            self.moves.push(Move { before, phase: Phase::AfterDefinition, from, to, saves: None });
        }
    }

    fn output(mut self) -> Output {
        self.store_early();
        self.moves.sort_by_key(|step| (step.before, step.phase));
        let frame = self.slots.lay_out(self.f, self.moves.iter().map(|step| step.to));
        let allocation = |place: Place| match place {
            Place::Register(number) => Some(Allocation::reg(places::register(number))),
            Place::Slot(slot) => frame.find(slot).map(Allocation::stack),
        };
        let stored = |place| allocation(place).expect("what is read has been stored");
        let point = |index: u32| ProgPoint::before(Inst::new(index as usize));
        let edit = |step: &Move| (point(step.before), Edit::Move { from: stored(step.from), to: stored(step.to) });
        let labels = self.f.debug_value_labels();
        let described = |&(value, from, to, place): &(u32, u32, u32, Place)| {
            let own = labels[labels.partition_point(|label| value_of(label.0) < value)..].iter();
            own.take_while(move |label| value_of(label.0) == value).filter_map(move |&(_, first, end, number)| {
                let (from, to) = (from.max(first.raw_u32()), to.min(end.raw_u32()));
                Some((number, point(from), point(to), allocation(place).filter(|_| from < to)?))
            })
        };
        let mut debug_locations = Vec::from_iter(self.sightings.iter().flat_map(described));
        debug_locations.sort_unstable();
        Output {
            num_spillslots: frame.size,
            edits: self.moves.iter().map(edit).collect(),
            allocs: self.places.iter().copied().map(stored).collect(),
            inst_alloc_offsets: self.starts,
            debug_locations,
            ..Output::default()
        }
    }
}

/// A class has at most 32 registers. Labels are sorted by their values.
pub fn allocate(f: &impl Function, environment: &MachineEnv, guesses: &[BlockGuess]) -> Output {
    let [cheap, dear] = [environment.preferred_regs_by_class, environment.non_preferred_regs_by_class]
        .map(|sets| sets.into_iter().flatten().fold(0, |set: Set, register| set | 1 << number_of(register)));
    let liveness = &Liveness::new(f, guesses, cheap | dear);
    let mut allocator = Allocator {
        f,
        guesses,
        liveness,
        slots: &Slots::new(f, guesses, liveness),
        wishes: Wishes::new(f, guesses, liveness),
        cheap,
        usable: cheap | dear,
        now: Registers::new(f.num_vregs()),
        next_use: vec![liveness::NEVER; f.num_vregs()],
        time: 0,
        births: vec![Birth::default(); f.num_vregs()],
        states: Vec::with_capacity(f.num_blocks()),
        places: Vec::with_capacity(3 * f.num_insts()),
        starts: Vec::with_capacity(f.num_insts()),
        moves: Vec::new(),
        frequency: 1.0,
        sightings: Vec::new(),
    };
    let blocks = || (0..f.num_blocks()).map(Block::new);
    blocks().for_each(|block| allocator.block(block));
    blocks().for_each(|block| allocator.mend_edge(block));
    allocator.output()
}
