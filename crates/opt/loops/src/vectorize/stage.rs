//! Puts the vector loops of a plan, one after another, before the old loop.
//!
//! ```text
//! preheader -> tests -> start -> before -> loop -> after -> next start ... -> resume -> old loop -> exit
//! ```
//!
//! A start skips its loop if too few rounds are left, and an `after` goes to the exit if none are.

use super::emit::Emitter;
use super::phis::{Counter, Kind, Reduction};
use super::plan::Plan;
use lanewright_analysis::LoopForest;
use lanewright_ir::{BinOp, Block, Builder, Call, Flags, Inst, IntPred, Intrinsic, Op, Position, Type, Value};
use lanewright_transform::{CountedLoop, Editor, Expander};
use rustc_hash::FxHashMap;

/// A loop of so few operations fits in one line that the CPU fetches, and takes twice as long if it lies in two.
const MAX_ALIGNED_SIZE: usize = 6;
const FETCH_BYTES: u32 = 64;
const MIN_TESTED_LANES: u32 = 8;

/// Where one loop hands over to the next.
struct State {
    block: Block,
    /// How many rounds are done.
    round: Value,
    /// The value of each phi that is no counter.
    carried: Vec<(Inst, Value)>,
}

fn carried_value(state: &State, phi: Inst) -> Value {
    state.carried.iter().find(|entry| entry.0 == phi).expect("the phi is carried").1
}

pub(super) fn counter_at(b: &mut Builder, counter: &Counter, round: Value) -> Value {
    match counter {
        Counter::Integer(sum) => Expander::at_round(round).scalar(b, sum),
        Counter::Pointer(pointer) => Expander::at_round(round).pointer(b, pointer.base, &pointer.offset),
    }
}

/// What leaves a sum or a product as it is. Their starts join at the end, so that a short loop need not wait for them.
fn neutral(b: &Builder, reduce: Intrinsic, ty: Type) -> Option<Value> {
    match reduce {
        Intrinsic::ReduceAdd | Intrinsic::ReduceXor => Some(b.int(ty, 0)),
        Intrinsic::ReduceMul => Some(b.int(ty, 1)),
        Intrinsic::ReduceFAdd => Some(b.cx.float(ty, -0.0).into()),
        Intrinsic::ReduceFMul => Some(b.cx.float(ty, 1.0).into()),
        _ => None,
    }
}

fn start_reduction(b: &mut Builder, kind: Kind, start: Value, lanes: u32) -> Value {
    let ty = b.type_of(start);
    let first = match kind {
        Kind::Joined(reduce) => neutral(b, reduce, ty).unwrap_or(start),
        Kind::Last(_) => b.int(ty, -1),
        Kind::Flag(_) => start,
    };
    b.splat(first, lanes)
}

fn finish_reduction(b: &mut Builder, reduction: &Reduction, start: Value, vector: Value) -> Value {
    let ty = b.type_of(start);
    let reduce = match reduction.kind {
        Kind::Joined(reduce) => reduce,
        Kind::Last(_) => {
            let frozen = b.freeze(vector);
            let last = b.intrinsic(Intrinsic::ReduceSMax, ty, &[frozen]);
            let is_found = b.icmp(IntPred::Sge, last, b.int(ty, 0));
            return b.select(is_found, last, start);
        }
        Kind::Flag(value) => {
            let starts = b.splat(start, b.cx.lanes(b.type_of(vector)).unwrap_or(1));
            let has_changed = b.icmp(IntPred::Ne, vector, starts);
            // A later round may overwrite what an earlier one made poison.
            let has_changed = b.freeze(has_changed);
            let is_found = b.any(has_changed);
            return b.select(is_found, value, start);
        }
    };
    let (operands, flags) = match reduce {
        Intrinsic::ReduceFAdd | Intrinsic::ReduceFMul => (&[start, vector][..], Flags::REASSOC),
        Intrinsic::ReduceFMin | Intrinsic::ReduceFMax => {
            (&[vector][..], b.body.flags(reduction.next) & (Flags::NNAN | Flags::NSZ))
        }
        _ => (&[vector][..], Flags::NONE),
    };
    let joined = b.emit(Op::Intrinsic(reduce, Call::PLAIN), flags, ty, operands);
    match reduce.reduction_step().filter(|_| operands.len() == 1 && neutral(b, reduce, ty).is_some()) {
        Some(step) => b.emit(step, Flags::NONE, ty, &[joined, start]),
        None => joined,
    }
}

/// Gives a block another end than its placeholder.
pub(super) fn end_with_branch(f: &mut Editor, block: Block, condition: Value, [if_true, if_false]: [Block; 2]) {
    let old = f.terminator(block);
    f.before(old).cond_br(condition, if_true, if_false);
    f.body.erase(old);
}

struct Stages<'a> {
    loops: &'a LoopForest,
    counted: &'a CountedLoop,
    plan: &'a Plan,
    /// The rounds that the vector loops may do.
    available: Value,
}

impl Stages<'_> {
    fn new_block(&self, f: &mut Editor) -> Block {
        let (block, location) = (f.body.create_block(), f.location(f.terminator(self.counted.latch)));
        f.body.place_block(block, Some(self.counted.header));
        let placeholder = f.at_end(block).unreachable();
        f.body.set_location(placeholder, location);
        block
    }

    /// The value of an instruction in the last round, which is the last lane's.
    fn last_value(&self, e: &mut Emitter, after: &State, value: Value) -> Value {
        let Some(inst) = value.as_inst().filter(|_| !self.loops.is_invariant(e.f, self.counted.trips.id, value)) else {
            return value;
        };
        if let Some(reduction) = self.plan.reductions.iter().find(|reduction| reduction.next == inst) {
            return carried_value(after, reduction.phi);
        }
        if let Some(counter) = self.plan.counters.get(&inst) {
            let mut b = e.f.before_end(after.block);
            let last = b.binary_int(BinOp::Add, after.round, -1);
            return counter_at(&mut b, counter, last);
        }
        let vector = e.vector(value);
        e.f.before_end(after.block).extract_lane(vector, e.lanes - 1)
    }

    fn add_loop(&self, f: &mut Editor, start: State, lanes: u32) -> State {
        let Stages { loops, counted, plan, available } = *self;
        let [before, block, after, next] = [(); 4].map(|()| self.new_block(f));
        let (ty, mut b) = (f.type_of(available), f.before_end(start.block));
        let end = b.binary_int(BinOp::And, available, -i128::from(lanes));
        let has_rounds = b.icmp(IntPred::Ne, end, start.round);
        let round = b.phi(block, ty, &[(before, start.round)]);
        end_with_branch(f, start.block, has_rounds, [before, next]);

        let (vectors, earlier, masks) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        let (first_round, round_value) = (start.round, round.into());
        let mut e = Emitter {
            f,
            loops,
            plan,
            counted,
            lanes,
            before,
            block,
            first_round,
            round: round_value,
            vectors,
            earlier,
            masks,
            loaded_records: FxHashMap::default(),
            masked_stores: Vec::new(),
        };
        for &(phi, value) in &start.carried {
            let (reduction, mut b) =
                (plan.reductions.iter().find(|reduction| reduction.phi == phi), e.f.before_end(before));
            let first = match reduction {
                Some(reduction) => start_reduction(&mut b, reduction.kind, value, lanes),
                None => b.splat(value, lanes),
            };
            let vector = b.phi(block, b.type_of(first), &[(before, first)]);
            match reduction {
                Some(_) => drop(e.vectors.insert(phi.into(), vector.into())),
                None => drop(e.earlier.insert(phi, vector)),
            }
        }
        let made = plan.accesses.iter().filter(|planned| !plan.final_stores.contains(&planned.access.inst));
        let (ahead, behind): (Vec<_>, Vec<_>) = made.partition(|planned| plan.ahead.contains(&planned.access.inst));
        ahead.into_iter().for_each(|planned| e.access(planned));
        let leaves = e.any_leaves();
        behind.into_iter().for_each(|planned| e.access(planned));
        // A search that may have found something hands over the state from before these rounds.
        let mut on_leaving = Vec::new();
        let mut at_end = |f: &mut Editor, early: Value, late: Value| {
            let Some(_) = leaves else { return late };
            let ty = f.type_of(late);
            let phi = f.before_end(after).phi(after, ty, &[(block, late)]);
            on_leaving.push((phi, early));
            phi.into()
        };
        let mut done = State { block: after, round: at_end(e.f, round.into(), end), carried: Vec::new() };
        for &(phi, first) in &start.carried {
            let own = e.vector(phi.into());
            let last = e.vector(e.f.incoming_from(phi, counted.latch).expect("the latch leads to the header"));
            let value = match plan.reductions.iter().find(|reduction| reduction.phi == phi) {
                Some(reduction) => {
                    e.f.body.add_entry(own.as_inst().expect("it is a phi"), block, last);
                    let last = at_end(e.f, own, last);
                    finish_reduction(&mut e.f.before_end(after), reduction, first, last)
                }
                None => {
                    let last = at_end(e.f, e.earlier[&phi].into(), last);
                    e.f.before_end(after).extract_lane(last, lanes - 1)
                }
            };
            done.carried.push((phi, value));
        }
        for &store in &plan.final_stores {
            let (sum, pointer) = (e.f.operand(store, 0), e.f.operand(store, 1));
            let total = self.last_value(&mut e, &done, sum);
            let copy = e.f.body.create_like(None, store, &[total, pointer]);
            e.f.body.place(copy, Position::Before(e.f.terminator(after)));
        }
        let exit = counted.trips.tests[0].exit;
        for phi in e.f.phi_list(exit).into_iter().filter(|_| plan.finishes) {
            let value = e.f.incoming_from(phi, counted.latch).expect("the latch leads to the exit");
            let last = self.last_value(&mut e, &done, value);
            e.f.body.add_entry(phi, after, last);
        }

        let Emitter { f, masked_stores, .. } = e;
        let mut b = f.before_end(block);
        let following = b.binary_with(BinOp::Add, Flags::NUW, round.into(), b.int(ty, lanes));
        b.body.add_entry(round, block, following);
        let repeats = b.icmp(IntPred::Ne, following, end);
        end_with_branch(f, block, repeats, [block, after]);
        mark_vectorized(f, block);
        if lanes == plan.widths[0] && plan.widened.len() <= MAX_ALIGNED_SIZE && f.cpu().triple.is_x86() {
            f.add_loop_hint_with(block, "llvm.loop.align", Some(FETCH_BYTES));
        }
        end_with_jump(f, before, block);
        if let Some(leaves) = leaves {
            let rest = f.split_block(f.next_inst(leaves).expect("a test ends no block"));
            end_with_branch(f, block, leaves.into(), [after, rest]);
            on_leaving.into_iter().for_each(|(phi, early)| f.body.add_entry(phi, block, early));
        }
        if !f.cpu().has_mask_registers() && (MIN_TESTED_LANES..=64).contains(&lanes) {
            masked_stores.into_iter().for_each(|store| store.test_for_all_and_none(f, lanes));
        }
        if plan.finishes {
            let is_done = f.before_end(after).icmp(IntPred::Eq, end, available);
            end_with_branch(f, after, is_done, [exit, next]);
        } else {
            end_with_jump(f, after, next);
        }
        let mut b = f.before_end(next);
        let mut merge =
            |old: Value, new: Value| Value::from(b.phi(next, b.type_of(old), &[(start.block, old), (after, new)]));
        let carried = start.carried.iter().zip(&done.carried).map(|(old, new)| (old.0, merge(old.1, new.1))).collect();
        State { block: next, round: merge(start.round, done.round), carried }
    }
}

/// It may still be unrolled whole.
pub(super) fn mark_vectorized(f: &mut Editor, latch: Block) {
    f.add_loop_hint(latch, "llvm.loop.isvectorized");
    f.add_loop_hint(latch, "llvm.loop.unroll.runtime.disable");
}

fn end_with_jump(f: &mut Editor, block: Block, target: Block) {
    let old = f.terminator(block);
    f.before(old).br(target);
    f.body.erase(old);
}

/// The loop must be closed if the plan finishes it.
pub(super) fn vectorize(f: &mut Editor, loops: &LoopForest, counted: &CountedLoop, plan: &Plan) {
    let &CountedLoop { preheader, header, latch, .. } = counted;
    let back_edges = counted.back_edges(f);
    let mut b = f.before_end(preheader);
    let available = if plan.finishes { b.binary_int(BinOp::Add, back_edges, 1) } else { back_edges };
    let fewest = b.int(b.type_of(available), plan.widths[plan.widths.len() - 1]);
    let (has_rounds, zero) = (b.icmp(IntPred::Uge, available, fewest), b.int(b.type_of(available), 0));

    let (stages, phis) = (Stages { loops, counted, plan, available }, f.phi_list(header));
    let start = |&phi: &Inst| {
        let value = f.incoming_from(phi, preheader).expect("the loop is simple");
        // A flag is compared with its start.
        let is_flag = plan.reductions.iter().any(|sum| sum.phi == phi && matches!(sum.kind, Kind::Flag(_)));
        (phi, if is_flag { f.frozen_before(value, f.terminator(preheader)) } else { value })
    };
    let carried = phis.iter().filter(|phi| !plan.counters.contains_key(phi)).map(start).collect();
    let mut first = State { block: stages.new_block(f), round: zero, carried };
    end_with_branch(f, preheader, has_rounds, [first.block, header]);
    // A short loop does not wait for these tests.
    if !plan.conditions.is_empty() {
        let tests = std::mem::replace(&mut first.block, stages.new_block(f));
        let is_safe = f.test_conditions(counted.trips.id, tests, back_edges, &plan.conditions);
        end_with_branch(f, tests, is_safe, [first.block, header]);
        for &phi in &phis {
            let start = f.incoming_from(phi, preheader).expect("the loop is simple");
            f.body.add_entry(phi, tests, start);
        }
    }
    let resume = plan.widths.iter().fold(first, |state, &lanes| stages.add_loop(f, state, lanes));
    for phi in phis {
        let value = match plan.counters.get(&phi) {
            Some(counter) => counter_at(&mut f.before_end(resume.block), counter, resume.round),
            None => carried_value(&resume, phi),
        };
        f.body.add_entry(phi, resume.block, value);
    }
    end_with_jump(f, resume.block, header);
    // Where the conditions fail, the old loop does all the work. Within one array they well may.
    let may_fail = f.goal == lanewright_transform::Goal::MostSpeed || plan.tests_one_array(f);
    if may_fail && !plan.conditions.is_empty() {
        f.add_loop_hint(latch, "llvm.loop.isvectorized")
    } else {
        mark_vectorized(f, latch)
    }
}
