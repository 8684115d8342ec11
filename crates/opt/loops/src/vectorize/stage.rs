//! Puts the vector loops of a plan, one after another, before the old loop.
//!
//! ```text
//! preheader -> start -> before -> loop -> after -> next start ... -> resume -> old loop -> exit
//! ```
//!
//! A start skips its loop if too few rounds are left, and an `after` goes to the exit if none are.

use super::emit::Emitter;
use super::phis::{Counter, Kind, Reduction};
use super::plan::Plan;
use lanewright_analysis::LoopForest;
use lanewright_ir::{BinOp, Block, Builder, Call, Flags, Inst, IntPred, Intrinsic, Op, Position, Value};
use lanewright_transform::{CountedLoop, Editor, Expander};
use rustc_hash::FxHashMap;

/// A loop of so few operations fits in one line that the CPU fetches, and takes twice as long if it lies in two.
const MAX_ALIGNED_SIZE: usize = 6;
const FETCH_BYTES: u32 = 64;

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

fn counter_at(b: &mut Builder, counter: &Counter, round: Value) -> Value {
    match counter {
        Counter::Integer(sum) => Expander::at_round(round).scalar(b, sum),
        Counter::Pointer(pointer) => Expander::at_round(round).pointer(b, pointer.base, &pointer.offset),
    }
}

/// The start is in lane 0, and the others hold what leaves it as it is.
fn start_reduction(b: &mut Builder, kind: Kind, start: Value, lanes: u32) -> Value {
    let ty = b.type_of(start);
    let neutral = match kind {
        Kind::Joined(Intrinsic::ReduceAdd | Intrinsic::ReduceXor) => b.int(ty, 0),
        Kind::Joined(Intrinsic::ReduceMul) => b.int(ty, 1),
        Kind::Joined(Intrinsic::ReduceFAdd) => b.cx.float(ty, -0.0).into(),
        Kind::Joined(Intrinsic::ReduceFMul) => b.cx.float(ty, 1.0).into(),
        Kind::Last(_) => return b.int(b.cx.vector_type(ty, lanes), -1),
        _ => return b.splat(start, lanes),
    };
    let rest = b.splat(neutral, lanes);
    b.insert_lane(rest, start, 0)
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
    let (first, flags) = match reduce {
        Intrinsic::ReduceFAdd => (Some(-0.0), Flags::REASSOC),
        Intrinsic::ReduceFMul => (Some(1.0), Flags::REASSOC),
        Intrinsic::ReduceFMin | Intrinsic::ReduceFMax => (None, Flags::NNAN | Flags::NSZ),
        _ => (None, Flags::NONE),
    };
    let operands = Vec::from_iter(first.map(|first| b.cx.float(ty, first).into()).into_iter().chain([vector]));
    b.emit(Op::Intrinsic(reduce, Call::PLAIN), flags, ty, &operands)
}

/// Gives a block another end than its placeholder.
fn end_with_branch(f: &mut Editor, block: Block, condition: Value, [if_true, if_false]: [Block; 2]) {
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
        for planned in plan.accesses.iter().filter(|planned| !plan.final_stores.contains(&planned.access.inst)) {
            e.access(planned);
        }
        let mut done = State { block: after, round: end, carried: Vec::new() };
        for &(phi, first) in &start.carried {
            let own = e.vector(phi.into());
            let last = e.vector(e.f.incoming_from(phi, counted.latch).expect("the latch leads to the header"));
            let value = match plan.reductions.iter().find(|reduction| reduction.phi == phi) {
                Some(reduction) => {
                    e.f.body.add_entry(own.as_inst().expect("it is a phi"), block, last);
                    finish_reduction(&mut e.f.before_end(after), reduction, first, last)
                }
                None => e.f.before_end(after).extract_lane(last, lanes - 1),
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

        let f = e.f;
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
        State { block: next, round: merge(start.round, end), carried }
    }
}

/// It may still be unrolled whole.
fn mark_vectorized(f: &mut Editor, latch: Block) {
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
    let is_safe = f.test_conditions(counted.trips.id, preheader, back_edges, &plan.conditions);
    let mut b = f.before_end(preheader);
    let available = if plan.finishes { b.binary_int(BinOp::Add, back_edges, 1) } else { back_edges };
    let fewest = b.int(b.type_of(available), plan.widths[plan.widths.len() - 1]);
    let (has_rounds, zero) = (b.icmp(IntPred::Uge, available, fewest), b.int(b.type_of(available), 0));
    let enters = b.logical_and(has_rounds, is_safe);

    let (stages, phis) = (Stages { loops, counted, plan, available }, f.phi_list(header));
    let start = |&phi: &Inst| {
        let value = f.incoming_from(phi, preheader).expect("the loop is simple");
        // A flag is compared with its start.
        let is_flag = plan.reductions.iter().any(|sum| sum.phi == phi && matches!(sum.kind, Kind::Flag(_)));
        (phi, if is_flag { f.frozen_before(value, f.terminator(preheader)) } else { value })
    };
    let carried = phis.iter().filter(|phi| !plan.counters.contains_key(phi)).map(start).collect();
    let first = State { block: stages.new_block(f), round: zero, carried };
    end_with_branch(f, preheader, enters, [first.block, header]);
    let resume = plan.widths.iter().fold(first, |state, &lanes| stages.add_loop(f, state, lanes));
    for phi in phis {
        let value = match plan.counters.get(&phi) {
            Some(counter) => counter_at(&mut f.before_end(resume.block), counter, resume.round),
            None => carried_value(&resume, phi),
        };
        f.body.add_entry(phi, resume.block, value);
    }
    end_with_jump(f, resume.block, header);
    // Where the conditions fail, the old loop does all the work, and `-O3` unrolls it.
    if plan.conditions.is_empty() || f.goal != lanewright_transform::Goal::MostSpeed {
        mark_vectorized(f, latch)
    } else {
        f.add_loop_hint(latch, "llvm.loop.isvectorized")
    }
}
