//! Which instructions the gangs share, what becomes of each branch, and the proof that an idle gang changes nothing.

use super::memory::Traffic;
use crate::idle::Idle;
use crate::masks::{is_within, tested_mask};
use lanewright_analysis::{Condition, DominatorTree, LoopForest, LoopId, Recurrences, View};
use lanewright_ir::{BinOp, Block, Flags, Inst, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How far a value is followed to show that idling leaves it as it was.
const DEPTH: u32 = 6;
const MAX_WEB: usize = 16;

/// A branch at the end of `head` whose ways lead through `blocks`, or straight, to `join`.
pub(super) struct Detour {
    pub head: Block,
    pub blocks: Vec<Block>,
    pub join: Block,
    /// Whether all gangs enter when one does, which pays where there is a loop. Otherwise each has its own copy.
    pub is_joint: bool,
}

/// A phi of the header that gains a constant in each round.
pub(super) struct Counter {
    pub phi: Inst,
    /// In bytes for a pointer.
    pub step: i64,
    /// What holds of adding several steps at once.
    pub flags: Flags,
}

fn counter(f: View, loops: &LoopForest, id: LoopId, phi: Inst) -> Option<Counter> {
    let step =
        Recurrences::in_loop(f, loops, id).step_of(phi)?.as_number().and_then(|step| i32::try_from(step).ok())?;
    let next = loops.entries(&f, id, phi)?.1;
    let is_one_sum = f.as_binary(next, BinOp::Add).is_some_and(|(left, _)| left == phi.into());
    let flags = next.as_inst().filter(|_| is_one_sum).map_or(Flags::NONE, |next| f.flags(next));
    (!f.cx.is_vector(f.type_of(phi))).then_some(Counter { phi, step: step.into(), flags })
}

/// Whether only phis further on in the round take the phi's value, and some do.
fn is_passed_on(f: View, loops: &LoopForest, id: LoopId, phi: Inst) -> bool {
    let (mut web, mut next) = (vec![phi], 0);
    while let Some(&link) = web.get(next) {
        next += 1;
        for user in f.users(link).filter(|&user| user != phi && loops.contains(id, f.block_of(user))) {
            if !f.is_phi(user) || f.block_of(user) == loops[id].header || web.len() > MAX_WEB {
                return false;
            }
            web.extend((!web.contains(&user)).then_some(user));
        }
    }
    let is_last = |&link: &Inst| loops.entries(&f, id, phi).is_some_and(|entries| entries.1 == link.into());
    // Any other use after the loop could be of what the gang before the last has set.
    let stays = |link: &Inst| is_last(link) || f.users(*link).all(|user| loops.contains(id, f.block_of(user)));
    web.len() > 1 && web.iter().all(stays) && web.iter().any(is_last)
}

pub(super) struct Plan {
    /// What differs from gang to gang. The rest is computed once.
    pub is_own: FxHashSet<Inst>,
    pub counters: Vec<Counter>,
    /// The phis that no gang looks at, such as those of a variable that is declared before the loop and set in it.
    pub passed_on: Vec<Inst>,
    /// Outer ones first.
    pub detours: Vec<Detour>,
    /// The end of the latch, which the gangs run one after another. Only this may use what the gang before computed.
    pub in_order: Vec<Inst>,
    /// Whether the gangs share longer vectors.
    pub is_fused: bool,
    /// What keeps the gangs' memory apart.
    pub conditions: Vec<Condition>,
}

struct Planner<'a> {
    f: View<'a>,
    dominators: &'a DominatorTree,
    loops: &'a LoopForest,
    id: LoopId,
}

impl Plan {
    pub fn new(
        f: View,
        dominators: &DominatorTree,
        loops: &LoopForest,
        id: LoopId,
        traffic: &mut Traffic,
    ) -> Option<Plan> {
        let (header, latch) = (loops[id].header, loops.latch(&f, id)?);
        let counters: Vec<Counter> = f.phis(header).filter_map(|phi| counter(f, loops, id, phi)).collect();
        let others = f.phis(header).filter(|&phi| counters.iter().all(|other| other.phi != phi));
        let (passed_on, carried): (Vec<Inst>, Vec<Inst>) = others.partition(|&phi| is_passed_on(f, loops, id, phi));
        let is_ordered = |inst: Inst| {
            let is_carried = |operand: &Value| operand.as_inst().is_some_and(|inst| carried.contains(&inst));
            !f.is_phi(inst) && (f.has_side_effects(inst) || f.operands(inst).iter().any(is_carried))
        };
        let in_order: Vec<Inst> = f.insts(latch).skip_while(|&inst| !is_ordered(inst)).collect();
        let may_use = |user: Inst| in_order.contains(&user) || !loops.contains(id, f.block_of(user));
        if !carried.iter().all(|&phi| f.users(phi).all(may_use)) {
            return None;
        }
        let planner = Planner { f, dominators, loops, id };
        let mut plan = Plan {
            is_own: FxHashSet::default(),
            counters,
            passed_on,
            detours: Vec::new(),
            in_order,
            is_fused: false,
            conditions: Vec::new(),
        };
        let is_planned = planner.find_own(&mut plan, traffic) && planner.idles_harmlessly(&plan);
        // Where all gangs go one way, either each sets such a variable or none does.
        let is_shared = |&block: &Block| block == latch || !plan.is_own.contains(&f.terminator(block));
        (is_planned && (plan.passed_on.is_empty() || loops[id].blocks.iter().all(is_shared))).then_some(plan)
    }

    /// Whether each gang has its own copy of the block.
    pub fn is_apart(&self, block: Block) -> bool {
        self.detours.iter().any(|detour| !detour.is_joint && detour.blocks.contains(&block))
    }
}

impl Planner<'_> {
    fn leaves_its_loop(&self, block: Block) -> bool {
        let inner = self.loops.loop_of(block).unwrap_or(self.id);
        self.f.successors(block).iter().any(|&next| !self.loops.contains(inner, next))
    }

    fn detour(&self, head: Block) -> Option<Detour> {
        let (f, &[first, second]) = (self.f, self.f.successors(head)) else { return None };
        let around = |arms: &[Block]| {
            if arms.iter().any(|&arm| f.predecessors(arm) != [head]) {
                return None;
            }
            let is_inside = |block: &Block| arms.iter().any(|&arm| self.dominators.dominates(arm, *block));
            let blocks: Vec<Block> = self.loops[self.id].blocks.iter().copied().filter(is_inside).collect();
            let successors = blocks.iter().chain([&head]).flat_map(|&block| f.successors(block));
            let ways_out: Vec<Block> = successors.copied().filter(|next| !blocks.contains(next)).collect();
            let join = *ways_out.first().filter(|&first| ways_out.iter().all(|next| next == first))?;
            let is_joint = second == join
                && tested_mask(f, head).is_some()
                && blocks.iter().any(|&block| self.loops.is_header(block));
            Some(Detour { head, blocks, join, is_joint })
        };
        [&[first][..], &[second], &[first, second]]
            .into_iter()
            .find_map(around)
            .filter(|_| f.op(f.terminator(head)) == Op::CondBr)
    }

    /// Spreads from the header's phis, and from memory that the loop may write. Says whether each branch has a plan.
    fn find_own(&self, plan: &mut Plan, traffic: &mut Traffic) -> bool {
        let Planner { f, loops, id, .. } = *self;
        let is_seed = |&inst: &Inst| {
            (f.is_phi(inst) && f.block_of(inst) == loops[id].header)
                || (!f.op(inst).is_terminator() && !f.is_phi(inst) && !f.is_pure(inst) && f.read_place(inst).is_none())
        };
        let mut work: Vec<Inst> = loops.insts(&f, id).filter(is_seed).collect();
        work.extend(traffic.reads_of_written());
        while let Some(inst) = work.pop() {
            let block = f.block_of(inst);
            if !loops.contains(id, block) || !plan.is_own.insert(inst) {
                continue;
            }
            work.extend(f.users(inst));
            if f.successors(block).len() > 1 && f.op(inst).is_terminator() && !self.leaves_its_loop(block) {
                let Some(detour) = self.detour(block) else { continue };
                work.extend(f.phis(detour.join));
                work.extend(detour.blocks.iter().filter(|_| !detour.is_joint).flat_map(|&block| f.insts(block)));
                plan.detours.push(detour);
            }
        }
        let nested: Vec<Block> =
            plan.detours.iter().map(|detour| detour.head).filter(|&head| plan.is_apart(head)).collect();
        plan.detours.retain(|detour| !nested.contains(&detour.head));
        plan.detours.sort_by_key(|detour| self.dominators.position(detour.head));
        let is_planned = |&block: &Block| {
            !plan.is_own.contains(&f.terminator(block))
                || plan.is_apart(block)
                || self.leaves_its_loop(block)
                || plan.detours.iter().any(|detour| detour.head == block)
        };
        loops[id].blocks.iter().all(is_planned)
    }

    fn idle(&self, mask: Value) -> Idle<'_> {
        Idle { f: self.f, dominators: self.dominators, mask }
    }

    /// Gives each block the mask that is off in a gang which should not be there, and checks the block under it.
    fn idles_harmlessly(&self, plan: &Plan) -> bool {
        let Planner { f, loops, id, dominators } = *self;
        let mut guards: FxHashMap<Block, Value> = FxHashMap::default();
        let narrows = |guards: &FxHashMap<Block, Value>, block: Block, mask: Option<Value>| {
            guards.get(&block).is_none_or(|&guard| mask.is_some_and(|mask| is_within(f, dominators, mask, guard)))
        };
        for &block in loops[id].blocks.iter().filter(|&&block| !plan.is_apart(block)) {
            let inner = loops.loop_of(block).filter(|&inner| inner != id);
            if let Some(inner) = inner.filter(|&inner| loops[inner].header == block)
                && loops.exits(&f, inner).iter().any(|exit| plan.is_own.contains(&f.terminator(exit.0)))
            {
                let starts_within = |&mask: &Inst| {
                    loops.entries(&f, inner, mask).is_some_and(|(start, _)| narrows(&guards, block, Some(start)))
                };
                let Some(mask) = self.check_divergent_loop(plan, inner).filter(starts_within) else { return false };
                guards.extend(loops[inner].blocks.iter().map(|&block| (block, mask.into())));
            }
            let (branch, tested, idle) =
                (f.terminator(block), tested_mask(f, block), guards.get(&block).map(|&guard| self.idle(guard)));
            let mut own =
                f.insts(block).filter(|&inst| plan.is_own.contains(&inst) && inst != branch && !f.is_phi(inst));
            if idle.is_some_and(|idle| !own.all(|inst| idle.is_harmless(inst))) {
                return false;
            }
            if !plan.is_own.contains(&branch) {
                continue;
            }
            match (plan.detours.iter().find(|detour| detour.head == block), inner, tested) {
                _ if !narrows(&guards, block, tested) => return false,
                (Some(detour), _, Some(mask)) if detour.is_joint => {
                    guards.extend(detour.blocks.iter().map(|&block| (block, mask)))
                }
                (Some(detour), ..) => {
                    let way = f.successors(block)[1];
                    let is_harmless = |idle: Idle| {
                        f.insts(way).all(|inst| f.op(inst) == Op::Br || idle.is_harmless(inst))
                            && f.successors(way) == [detour.join]
                    };
                    if way != detour.join && !idle.is_none_or(is_harmless) {
                        return false;
                    }
                }
                (None, Some(inner), Some(mask)) => {
                    let after = loops[inner].blocks.iter().filter(|&&later| dominators.dominates(block, later));
                    guards.extend(after.map(|&block| (block, mask)));
                }
                (None, Some(_), None) => return false,
                (None, None, _) => {}
            }
        }
        true
    }

    /// For a loop that gangs leave at different times, the phi that is all off once a gang has left. What is used after
    /// the loop must then keep its value.
    fn check_divergent_loop(&self, plan: &Plan, inner: LoopId) -> Option<Inst> {
        let Planner { f, loops, dominators, .. } = *self;
        let (header, latch, exits) = (loops[inner].header, loops.latch(&f, inner)?, loops.exits(&f, inner));
        let after = exits[0].1;
        let is_plain = |&(from, to): &(Block, Block)| {
            to == after && loops.loop_of(from) == Some(inner) && dominators.dominates(from, latch)
        };
        if !exits.iter().all(is_plain) || loops.loop_of(after) != loops[inner].parent {
            return None;
        }
        // For each exit that a mask decides, its place among the exits, which are in order.
        let mut tests = Vec::new();
        for (index, &(from, _)) in exits.iter().enumerate().filter(|exit| plan.is_own.contains(&f.terminator(exit.1.0)))
        {
            tests.push((index, tested_mask(f, from).filter(|_| f.successors(from)[1] == after)?));
        }
        let next = |phi: Inst| f.incoming_from(phi, latch).expect("the latch leads to the header");
        let mask = f.phis(header).find(|&phi| {
            self.idle(phi.into()).is_off(tests[0].1) && self.idle(tests[tests.len() - 1].1).is_off(next(phi))
        })?;
        let is_kept = |at_exits: &[Value]| {
            let in_later_rounds = |value: Value| self.idle(mask.into()).value(value, DEPTH);
            let kept = in_later_rounds(at_exits[0]);
            let is_fixed = loops.is_invariant(&f, inner, kept);
            let phi = kept.as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == header);
            let carried = phi.map_or(kept, next);
            (is_fixed || phi.is_some())
                && at_exits.iter().chain([&carried]).all(|&value| in_later_rounds(value) == kept)
                && tests.iter().all(|&(index, mask)| {
                    let once_left = |value: Value| self.idle(mask).value(value, DEPTH);
                    let mut later = at_exits[index..].iter().chain([&carried]);
                    later.all(|&value| once_left(value) == once_left(at_exits[index]))
                })
        };
        let is_phi_kept = |phi: Inst| {
            exits
                .iter()
                .map(|exit| f.incoming_from(phi, exit.0))
                .collect::<Option<Vec<_>>>()
                .is_some_and(|v| is_kept(&v))
        };
        let escapes = |inst: Inst| f.uses(inst).any(|at| !loops.contains(inner, f.block_of_use(at)));
        let mut escaping = loops.insts(&f, inner).filter(|&inst| escapes(inst));
        (f.phis(after).all(is_phi_kept) && escaping.all(|inst| is_kept(&vec![inst.into(); exits.len()])))
            .then_some(mask)
    }
}
