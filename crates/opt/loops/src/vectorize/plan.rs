//! What becomes of each instruction of a loop, and on which conditions.

use super::accesses::{self, Layout, Planned};
use super::phis::{Counter, Reduction};
use super::records::Record;
use super::{Refusal, cost};
use lanewright_analysis::{Condition, DominatorTree, Factor, LoopForest, LoopId, Ranges, Recurrences};
use lanewright_ir::{Block, CastOp, Inst, IntPred, Intrinsic, Name, Op, Type, Value};
use lanewright_transform::{CountedLoop, Editor};
use rustc_hash::{FxHashMap, FxHashSet};

/// A loop may have this many conditions, or more if it has so many accesses that they cost little beside a round.
const MAX_CONDITIONS: usize = 20;
const CONDITIONS_PER_ACCESS: usize = 3;
const MAX_ACCESSES: usize = 64;
const MAX_CASES: usize = 9;
const MIN_ROUNDS_OF_SEARCH: u64 = 15;
/// A loop of this many lanes is followed by one of a quarter as many.
const MIN_LANES_FOR_SECOND: u32 = 16;
/// But where the count is not known, the rounds that it leaves are done one by one. It then has the square root of the
/// lanes if those pay, and else no more than this.
const MAX_LANES_OF_SECOND: u32 = 8;
const MANY_ROUNDS: u64 = 256;
/// A loop of unknown count over a shorter local array seldom fills a vector.
const MIN_ROOM: u64 = 8;
const MIN_ROUNDS_APART: u64 = 16;
/// Tests before a loop do not pay for fewer rounds than this, for each of them.
const ROUNDS_PER_CONDITION: u64 = 4;

#[derive(Default)]
pub(super) struct Plan {
    /// The header's counters, and what else is cheaper to count than to compute.
    pub counters: FxHashMap<Inst, Counter>,
    pub reductions: Vec<Reduction>,
    /// The phis that hold a value of the round before.
    pub delayed: Vec<Inst>,
    /// The instructions that get a vector, and the stores.
    pub widened: FxHashSet<Inst>,
    /// In the order of the program.
    pub accesses: Vec<Planned>,
    /// The interleaved stores that need no transposing.
    pub records: Vec<Record>,
    /// The stores of a sum so far to one address, of which only the last matters.
    pub final_stores: Vec<Inst>,
    /// The branches that stay in the loop either way, and the blocks that they may skip.
    pub branches: Vec<Inst>,
    pub conditional: Vec<Block>,
    /// The branches that may leave the loop although no count says so, and what their conditions are computed from.
    pub searches: Vec<Inst>,
    pub ahead: FxHashSet<Inst>,
    pub conditions: Vec<Condition>,
    /// Whether the vector loops may do the last round too.
    pub finishes: bool,
    /// The lanes of each vector loop.
    pub widths: Vec<u32>,
}

pub(super) fn is_lane_type(f: &Editor, ty: Type) -> bool {
    matches!(ty, Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::FLOAT | Type::DOUBLE)
        || (ty == Type::PTR && !f.cx.is_non_integral(ty))
}

/// A quick look for what no plan can take.
pub(super) fn check_instructions(f: &Editor, loops: &LoopForest, id: LoopId) -> Result<(), Refusal> {
    loops.insts(f, id).try_for_each(|inst| match f.op(inst) {
        Op::Load(access) | Op::Store(access) if access.is_plain() && f.metadata(inst, Name::NONTEMPORAL).is_none() => {
            Ok(())
        }
        Op::Br | Op::CondBr | Op::Phi | Op::Intrinsic(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl, _) => Ok(()),
        Op::Switch if f.targets(inst).len() <= MAX_CASES => Ok(()),
        Op::Call(_) | Op::Invoke(_) if !f.view().is_pure(inst) => Err("it has a call"),
        op if op.is_terminator() => Err("it has a branch with many ways"),
        _ if f.view().is_pure(inst) => Ok(()),
        _ => Err("it has an instruction with effects"),
    })
}

struct Planner<'a> {
    f: &'a Editor<'a>,
    loops: &'a LoopForest,
    counted: &'a CountedLoop,
    recurrences: Recurrences<'a>,
    plan: Plan,
    /// The place of each instruction in the loop.
    places: FxHashMap<Inst, usize>,
    /// For each value that has a vector, the place of the last load that it needs. Nothing while that is being found.
    ready: FxHashMap<Inst, Option<usize>>,
}

impl Planner<'_> {
    fn need_all(&mut self, values: impl IntoIterator<Item = Value>) -> Result<usize, Refusal> {
        values.into_iter().try_fold(0, |last, value| Ok(last.max(self.need(value)?)))
    }

    /// The conditions of the branches before an instruction.
    fn need_masks(&mut self, inst: Inst) -> Result<usize, Refusal> {
        let earlier = self.plan.branches.iter().filter(|branch| self.places[*branch] < self.places[&inst]);
        self.need_all(earlier.map(|&branch| self.f.operand(branch, 0)).collect::<Vec<_>>())
    }

    fn need_access(&mut self, inst: Inst) -> Result<usize, Refusal> {
        let (f, place) = (self.f, self.places[&inst]);
        let planned = self.plan.access(inst).expect("each load and store is planned");
        let (is_write, is_scattered) = (planned.access.is_write, planned.layout == Layout::Scattered);
        if !is_lane_type(f, planned.ty) || planned.ty == Type::I1 {
            return Err("it moves a type that has no lanes");
        }
        let wanted =
            [is_write.then(|| f.operand(inst, 0)), is_scattered.then(|| f.operand(inst, usize::from(is_write)))];
        let is_guarded = planned.guard != accesses::Guard::None;
        let last =
            self.need_all(wanted.into_iter().flatten())?.max(if is_guarded { self.need_masks(inst)? } else { 0 });
        if last < place { Ok(place) } else { Err("it uses a value of the round before too early") }
    }

    fn need_inst(&mut self, inst: Inst) -> Result<usize, Refusal> {
        let (f, id) = (self.f, self.counted.trips.id);
        if f.op(inst) == Op::Cast(CastOp::Trunc)
            && f.type_of(inst) != Type::I1
            && let Some(counter) = Counter::of(f, &mut Recurrences::in_loop(f.view(), self.loops, id), inst.into())
        {
            self.plan.counters.insert(inst, counter);
        }
        let operands = f.operands(inst).iter().copied();
        match f.op(inst) {
            _ if self.plan.counters.contains_key(&inst) => Ok(0),
            Op::Load(_) | Op::Store(_) => self.need_access(inst),
            Op::Phi if self.plan.delayed.contains(&inst) => {
                self.need(f.incoming_from(inst, self.counted.latch).expect("the latch leads to the header"))
            }
            Op::Phi if f.block_of(inst) == self.counted.header => Ok(0),
            Op::Phi => Ok(self.need_all(operands)?.max(self.need_masks(inst)?)),
            _ if self.plan.conditional.contains(&f.block_of(inst)) && !f.view().is_speculatable(inst) => {
                Err("it divides under a condition")
            }
            _ if f.view().is_lanewise(inst) => self.need_all(operands),
            _ => Err("it has an operation without a vector form"),
        }
    }

    /// Plans the vector of a value, and gives the place of the last load that this needs.
    fn need(&mut self, value: Value) -> Result<usize, Refusal> {
        let ty = self.f.type_of(value);
        if !is_lane_type(self.f, ty) && ty != Type::VOID {
            return Err("it computes a type that has no lanes");
        }
        let Some(inst) = value.as_inst().filter(|inst| self.places.contains_key(inst)) else { return Ok(0) };
        if let Some(&known) = self.ready.get(&inst) {
            return known.ok_or("each round needs the result of the one before");
        }
        self.ready.insert(inst, None);
        let last = self.need_inst(inst)?;
        self.ready.insert(inst, Some(last));
        self.plan.widened.insert(inst);
        Ok(last)
    }

    /// Whether it is a counter that rises in small steps and is never negative, so that it cannot wrap.
    fn rises(&self, dominators: &DominatorTree, value: Value) -> bool {
        let (f, id, latch) = (self.f, self.counted.trips.id, self.counted.latch);
        let Some(Counter::Integer(sum)) = Counter::of(f, &mut Recurrences::in_loop(f.view(), self.loops, id), value)
        else {
            return false;
        };
        let (round, greatest) = (Factor::round(id), lanewright_ir::int::mask(sum.bits - 1) as i128);
        let Some(step) = sum.step(round).as_number().filter(|step| (1..=i8::MAX.into()).contains(step)) else {
            return false;
        };
        let ends = sum.without(round).as_number().zip(self.counted.most_back_edges());
        let is_in_range = || {
            let wide =
                f.definition(value).filter(|made| made.0 == Op::Cast(CastOp::Trunc)).map_or(value, |made| made.1[0]);
            let ranges = Ranges::new(f.view(), dominators, self.loops);
            let holds = |(pred, bound)| ranges.holds(pred, wide, f.cx.int(f.type_of(wide), bound).into(), latch);
            [(IntPred::Sge, 0), (IntPred::Sle, greatest)].into_iter().all(holds)
        };
        sum.bits >= 16
            && value.as_inst().is_some_and(|inst| dominators.dominates(f.block_of(inst), latch))
            && (ends.is_some_and(|(first, rounds)| first >= 0 && first + step * i128::from(rounds) <= greatest)
                || is_in_range())
    }

    fn classify_phis(&mut self, dominators: &DominatorTree) {
        let (f, loops, id) = (self.f, self.loops, self.counted.trips.id);
        for phi in f.phis(self.counted.header) {
            let is_final_store = |user: Inst| {
                matches!(f.op(user), Op::Store(_))
                    && loops.is_invariant(f, id, f.operand(user, 1))
                    && !self.plan.conditional.contains(&f.block_of(user))
            };
            if let Some(counter) = Counter::of(f, &mut self.recurrences, phi.into()) {
                self.plan.counters.insert(phi, counter);
            } else if let Some(reduction) =
                Reduction::of(f, loops, id, phi, is_final_store, |value| self.rises(dominators, value))
            {
                let stores =
                    f.users(reduction.next).filter(|&user| self.places.contains_key(&user) && is_final_store(user));
                self.plan.final_stores.extend(stores.collect::<Vec<_>>());
                self.plan.reductions.push(reduction);
            } else {
                self.plan.delayed.push(phi);
            }
        }
    }

    fn plan_accesses(&mut self) -> Result<(), Refusal> {
        let (f, loops, id) = (self.f, self.loops, self.counted.trips.id);
        let insts: Vec<Inst> =
            loops.insts(f, id).filter(|&inst| matches!(f.op(inst), Op::Load(_) | Op::Store(_))).collect();
        if insts.len() > MAX_ACCESSES {
            return Err("it is too large");
        }
        let planned = insts.iter().map(|&inst| Planned::of(f, self.loops, &mut self.recurrences, id, inst));
        let mut all: Vec<Planned> = planned.collect::<Option<_>>().ok_or("an address is not understood")?;
        let is_conditional = |inst: Inst| self.plan.conditional.contains(&f.block_of(inst));
        accesses::guard(f, loops, self.counted, &mut all, is_conditional)?;
        accesses::interleave(f, id, &mut all, is_conditional);
        self.plan.accesses = all;
        Ok(())
    }

    /// Whether any lane leaves is found before the stores, for rounds that may never run.
    fn plan_searches(&mut self) -> Result<(), Refusal> {
        let f = self.f;
        for branch in self.plan.searches.clone() {
            if f.op(branch) != Op::CondBr {
                return Err("a `switch` leaves it");
            }
            self.need(f.operand(branch, 0))?;
            self.need_masks(branch)?;
        }
        let Planner { plan, places, counted, .. } = self;
        plan.ahead = plan.widened.clone();
        let stores = plan.accesses.iter().filter(|planned| planned.access.is_write);
        let first_store = stores.map(|planned| places[&planned.access.inst]).min().unwrap_or(usize::MAX);
        let may_run_ahead = |&inst: &Inst| match plan.access(inst) {
            Some(planned) => places[&inst] < first_store && planned.is_readable(f, counted),
            None => f.is_phi(inst) || f.view().is_speculatable(inst),
        };
        let mut hoisted = plan.accesses.iter().filter(|planned| planned.layout == Layout::Same);
        let is_safe = plan.final_stores.is_empty()
            && plan.ahead.iter().all(may_run_ahead)
            && hoisted.all(|planned| planned.is_readable(f, counted));
        if is_safe { Ok(()) } else { Err("it searches memory whose end is not known") }
    }

    /// Whether all that is used after the loop can be had from the vector loop.
    fn can_finish(&mut self) -> bool {
        let (f, trips, plan) = (self.f, &self.counted.trips, &mut self.plan);
        if !trips.is_exact() || trips.tests.iter().any(|test| test.block != self.counted.latch) {
            return false;
        }
        let escapes = |&inst: &Inst| f.users(inst).any(|user| !self.places.contains_key(&user));
        self.loops.insts(f, trips.id).filter(escapes).all(|inst| {
            if let Some(reduction) = plan.reductions.iter().find(|reduction| reduction.chain.contains(&inst)) {
                return reduction.next == inst;
            }
            let counter = || Counter::of(f, &mut Recurrences::in_loop(f.view(), self.loops, trips.id), inst.into());
            plan.widened.contains(&inst)
                || plan.counters.contains_key(&inst)
                || counter().map(|counter| plan.counters.insert(inst, counter)).is_some()
        })
    }

    fn choose_widths(&mut self) -> Result<(), Refusal> {
        let (f, loops, id, plan) = (self.f, self.loops, self.counted.trips.id, &mut self.plan);
        let rounds = self.counted.most_back_edges().map_or(u64::MAX, |most| most.saturating_add(plan.finishes.into()));
        let is_always_made = |planned: &&Planned| !plan.conditional.contains(&f.block_of(planned.access.inst));
        let limits = plan.accesses.iter().filter(is_always_made).filter_map(|planned| planned.rounds_in_object(f, id));
        let room = limits.min().filter(|&room| room < rounds);
        if room.is_some_and(|room| room < MIN_ROOM) {
            return Err("its array is short");
        }
        let rounds = room.unwrap_or(rounds);
        // Such a loop is better unrolled, or has adjacent accesses within a round for `slp-vectorizer`.
        let is_apart = |planned: &Planned| matches!(planned.layout, Layout::Strided | Layout::Scattered);
        if rounds < MIN_ROUNDS_APART && plan.accesses.iter().any(is_apart) {
            return Err("it has few rounds, whose accesses lie apart");
        }
        let is_long = self.counted.constant_back_edges().is_some() && rounds >= MANY_ROUNDS;
        let halves = std::iter::successors(Some(cost::most_lanes(f, plan, is_long)), |lanes| Some(lanes / 2));
        let candidates = halves.take_while(|&lanes| lanes >= 2).filter(|&lanes| u64::from(lanes) <= rounds);
        let mut refusal = "it would be no faster";
        for lanes in candidates.filter(|&lanes| cost::pays(f, loops, id, plan, lanes)) {
            refusal = "its rounds may depend on each other through memory";
            let conditions = self.recurrences.attempt(|recurrences| {
                let is_safe = accesses::may_overlap_rounds(recurrences, &plan.accesses, lanes);
                Some(Condition::joined(recurrences.conditions())).filter(|conditions| {
                    is_safe
                        && conditions.len() <= MAX_CONDITIONS.max(CONDITIONS_PER_ACCESS * plan.accesses.len())
                        && conditions.len() as u64 * ROUNDS_PER_CONDITION <= rounds
                })
            });
            if let Some(conditions) = conditions {
                // Where the rounds that are left are known, the second loop takes most of them at once.
                let left = self.counted.constant_back_edges().map(|_| (rounds % u64::from(lanes)) as u32);
                let is_enough = |&few: &u32| left.is_none() && few < lanes / 4 && cost::pays(f, loops, id, plan, few);
                let usual = if left.is_some() { lanes / 4 } else { (lanes / 4).min(MAX_LANES_OF_SECOND) };
                let usual = Some(1 << (lanes.ilog2() / 2)).filter(is_enough).unwrap_or(usual);
                let second = left.filter(|left| left.is_power_of_two()).unwrap_or(0).max(usual);
                let has_second = lanes >= MIN_LANES_FOR_SECOND
                    && left.is_none_or(|left| left >= second)
                    && cost::pays(f, loops, id, plan, second);
                plan.widths = [lanes].into_iter().chain(has_second.then_some(second)).collect();
                plan.conditions = conditions;
                return Ok(());
            }
        }
        Err(refusal)
    }
}

impl Plan {
    pub fn new(
        f: &Editor,
        dominators: &DominatorTree,
        loops: &LoopForest,
        counted: &CountedLoop,
    ) -> Result<Plan, Refusal> {
        let (id, mut plan) = (counted.trips.id, Plan::default());
        let (blocks, stays) = (&loops[id].blocks, |block: &Block| loops.contains(id, *block));
        let is_cycle = |&block: &Block| {
            let is_back =
                |&next: &Block| next != counted.header && dominators.position(next) <= dominators.position(block);
            f.successors(block).iter().filter(|next| stays(next)).any(is_back)
        };
        if blocks.iter().any(is_cycle) {
            return Err("it has a cycle with several entries");
        }
        plan.conditional =
            blocks.iter().copied().filter(|&block| !dominators.dominates(block, counted.latch)).collect();
        let is_inner = |&&block: &&Block| f.successors(block).iter().filter(|next| stays(next)).count() >= 2;
        let is_search =
            |&&block: &&Block| !f.successors(block).iter().all(stays) && !counted.trips.counts_exit_of(block);
        plan.searches = blocks.iter().filter(is_search).map(|&block| f.terminator(block)).collect();
        if !plan.searches.is_empty() && counted.most_back_edges().is_none_or(|most| most < MIN_ROUNDS_OF_SEARCH) {
            return Err("its rounds cannot be counted");
        }
        plan.branches = blocks.iter().filter(is_inner).map(|&block| f.terminator(block)).collect();
        let (recurrences, places) =
            (Recurrences::in_loop(f.view(), loops, id).with_conditions(), loops.insts(f, id).zip(1..).collect());
        let mut planner = Planner { f, loops, counted, recurrences, plan, places, ready: FxHashMap::default() };
        planner.classify_phis(dominators);
        let carried = planner.plan.delayed.iter().copied().chain(planner.plan.reductions.iter().map(|sum| sum.next));
        let carried: Vec<Inst> = carried.collect();
        planner.plan_accesses()?;
        if !planner.plan.searches.is_empty() {
            planner.plan_searches()?;
        }
        let stores =
            planner.plan.accesses.iter().filter(|planned| planned.access.is_write).map(|planned| planned.access.inst);
        planner.need_all(carried.into_iter().chain(stores).map(Value::from).collect::<Vec<_>>())?;
        // A load that only a counted test uses cannot matter.
        planner.plan.accesses.retain(|planned| planner.plan.widened.contains(&planned.access.inst));
        if planner.plan.widened.is_empty() {
            return Err("it does nothing");
        }
        planner.plan.records = Record::all(f, &planner.plan);
        planner.plan.finishes = planner.can_finish();
        planner.choose_widths()?;
        Ok(planner.plan)
    }

    /// Whether a store shares its object with an access that moves otherwise.
    pub fn tests_one_array(&self, f: &Editor) -> bool {
        let object = |planned: &Planned| f.view().underlying_object(planned.access.pointer.base);
        let meet = |store: &Planned, other: &Planned| {
            store.access.is_write && store.layout != other.layout && object(store) == object(other)
        };
        self.accesses.iter().any(|store| self.accesses.iter().any(|other| meet(store, other)))
    }

    pub fn access(&self, inst: Inst) -> Option<&Planned> {
        self.accesses.iter().find(|planned| planned.access.inst == inst)
    }
}
