//! Runs all rounds of a short loop one after another.

use super::{MAX_FORCED_SIZE, may_unroll};
use lanewright_analysis::{DominatorTree, ExitTest, Factor, LoopForest, LoopId, Ranges, Recurrences};
use lanewright_combine::fold_constants;
use lanewright_ir::{BinOp, Block, Inst, Name, Op, Value};
use lanewright_transform::{Copies, Editor, Goal, size_of_blocks};

/// No loop of a function this large is unrolled unless a pragma asks.
const MAX_FUNCTION_SIZE: usize = 40_000;
const MAX_SIMULATED_TRIPS: u64 = 32;
const MAX_SIMULATED_PHIS: usize = 16;
/// The operations between the phis and a test that is simulated.
const MAX_SIMULATED_DEPTH: u32 = 5;
/// The most rounds that are unrolled because an array has room for no more.
const MAX_TRIPS_BY_ARRAY: u64 = 4;
const MAX_TRIPS_BY_EARLIER_EXIT: u64 = 9;

/// The sizes that all rounds may have once constants are folded. Before that they may have several times as much.
const SPEED_BUDGET: usize = 150;
const MOST_SPEED_BUDGET: usize = 300;
/// Where the time goes into inner loops, which would only be copied.
const NEST_BUDGET: usize = 60;
/// Twice this where a quarter of a round folds.
const SPMD_BUDGET: usize = 100;
/// Where an array then becomes registers.
const ARRAY_BUDGET: usize = 400;
const MAX_TRIPS_FOR_ARRAY: u64 = 16;
const MAX_BLOCKS_FOR_ARRAY: usize = 16;
const UNFOLDED_FACTOR: usize = 4;

/// Makes `count` copies of the loop's body, each leading to the next and the last back to the header. Returns the
/// latches, the original's first. The loop must be closed.
pub(super) fn chain_copies(f: &mut Editor, loops: &LoopForest, id: LoopId, latch: Block, count: u64) -> Vec<Block> {
    let (header, blocks) = (loops[id].header, &loops[id].blocks);
    f.forget_scopes_declared_in(blocks);
    let carried: Vec<(Inst, Value)> =
        f.phis(header).filter_map(|phi| Some((phi, f.incoming_from(phi, latch)?))).collect();
    let (mut previous, mut rounds, before) = (Copies::default(), vec![(header, latch)], f.next_block(latch));
    for _ in 0..count {
        let mut copies = Copies::default();
        copies.values.extend(carried.iter().map(|&(phi, next)| (phi, previous.value(next))));
        f.copy_blocks(blocks, before, &mut copies);
        rounds.push((copies.block(header), copies.block(latch)));
        previous = copies;
    }
    let last = rounds[rounds.len() - 1].1;
    for (index, &(own_header, own_latch)) in rounds.iter().enumerate() {
        f.redirect(own_latch, own_header, rounds[(index + 1) % rounds.len()].0);
        if own_latch != last {
            f.body.set_metadata(f.terminator(own_latch), Name::LOOP, None);
        }
    }
    f.drop_incoming(latch, header);
    carried.iter().for_each(|&(phi, next)| f.body.add_entry(phi, last, previous.value(next)));
    rounds.into_iter().map(|round| round.1).collect()
}

/// Takes the exit out of a latch that is known to go on.
pub(super) fn always_continue(f: &mut Editor, latch: Block, exit: Block) {
    f.end_with_jump(latch, f.successors(latch).iter().copied().find(|&next| next != exit));
}

/// The constant that a value is, given those of some phis.
fn evaluate(f: &Editor, phis: &Copies, value: Value, depth: u32) -> Option<Value> {
    let Some(inst) = phis.value(value).as_inst() else {
        return Some(phis.value(value)).filter(|value| value.is_constant());
    };
    if depth == 0 || f.is_phi(inst) || f.operands(inst).len() > 3 {
        return None;
    }
    let operands: smallvec::SmallVec<[Value; 3]> =
        f.operands(inst).iter().map(|&operand| evaluate(f, phis, operand, depth - 1)).collect::<Option<_>>()?;
    fold_constants(f.view(), f.op(inst), f.flags(inst), f.type_of(inst), &operands).map(Value::from)
}

/// What is left of one round when the counter is a constant, and whether that makes constant an index into an `alloca`
/// or into a constant table.
fn size_when_unrolled(f: &Editor, loops: &LoopForest, id: LoopId) -> (usize, bool) {
    let (view, mut recurrences) = (f.view(), Recurrences::in_loop(f.view(), loops, id));
    let (mut known, mut size, mut frees_array) = (Copies::default(), 0, false);
    for inst in loops.insts(f, id) {
        let operands: smallvec::SmallVec<[Value; 4]> =
            f.operands(inst).iter().map(|&operand| known.value(operand)).collect();
        let mut start = || {
            let (start, next) = loops.entries(f, id, inst).filter(|entries| entries.0.is_constant())?;
            let follows_from_itself = || {
                let mut phis = Copies::default();
                phis.values.insert(inst, start);
                evaluate(f, &phis, next, MAX_SIMULATED_DEPTH).is_some()
            };
            let is_counter = recurrences.step_of(inst).is_some_and(|step| step.as_number().is_some());
            (is_counter || follows_from_itself()).then_some(start)
        };
        let folded = if f.is_phi(inst) {
            let start = start();
            let first = loops.entries(f, id, inst).map(|entries| view.strip_offsets(entries.0).0);
            frees_array |= first.is_some_and(|object| view.is_alloca(object))
                && recurrences.step_of(inst).is_some_and(|step| step.as_number().is_some());
            start
        } else {
            fold_constants(view, f.op(inst), f.flags(inst), f.type_of(inst), &operands).map(Value::from)
        };
        match (folded, f.op(inst)) {
            (Some(constant), op) => {
                frees_array |= matches!(op, Op::Load(_));
                known.values.insert(inst, constant);
            }
            (None, Op::CondBr | Op::Switch | Op::Select) if operands[0].is_constant() => {}
            (None, Op::Gep(_)) if operands[1..].iter().all(|index| index.is_constant()) => {
                frees_array |= operands[..] != *f.operands(inst) && view.is_alloca(view.underlying_object(operands[0]));
            }
            _ => size += lanewright_transform::size_of_inst(view, inst),
        }
    }
    (size, frees_array)
}

/// The rounds of a loop whose latch tests only what follows from constants, such as a shifted bit or a constant
/// string. They are no recurrence, so that part is run.
fn simulated_trip_count(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block, exit: Block) -> Option<u64> {
    let (branch, mut from, mut phis) = (f.terminator(latch), loops.preheader(f, id)?, Copies::default());
    for trips in 1..=MAX_SIMULATED_TRIPS {
        let next = |phi: Inst| Some((phi, evaluate(f, &phis, f.incoming_from(phi, from)?, MAX_SIMULATED_DEPTH - 1)?));
        (phis.values, from) = (f.phis(loops[id].header).take(MAX_SIMULATED_PHIS).filter_map(next).collect(), latch);
        if f.targets(branch)[1 - f.cx.as_int(evaluate(f, &phis, f.operand(branch, 0), MAX_SIMULATED_DEPTH)?)? as usize]
            == exit
        {
            return Some(trips);
        }
    }
    None
}

/// The most rounds that a loop can run before it would leave a short local array that it steps through.
fn trips_that_fit_an_array(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block) -> Option<u64> {
    let view = f.view();
    if loops[id].blocks != [latch] || !f.insts(latch).all(|inst| view.always_continues(inst)) {
        return None;
    }
    let mut recurrences = Recurrences::in_loop(view, loops, id);
    let bound = |inst: Inst| {
        let (Op::Load(_) | Op::Store(_), &[.., pointer]) = (f.op(inst), f.operands(inst)) else { return None };
        let room = Some(view.underlying_object(pointer))
            .filter(|&object| view.is_alloca(object))
            .and_then(|object| view.object_size(object))?;
        let access = recurrences.access(inst).filter(|access| view.is_alloca(access.pointer.base))?;
        let stride = u64::try_from(recurrences.stride(&access.pointer)?.as_number()?).ok()?;
        let first = u64::try_from(access.pointer.offset.without(Factor::round(id)).as_number()?).ok()?;
        Some(room.checked_sub(first.checked_add(access.size?)?)?.checked_div(stride)? + 1)
    };
    f.insts(latch).filter_map(bound).min().filter(|&trips| trips <= MAX_TRIPS_BY_ARRAY)
}

/// The most rounds that the loop runs, and whether the latch goes on in all but the last.
fn trips(
    f: &Editor,
    dominators: &DominatorTree,
    loops: &LoopForest,
    id: LoopId,
    latch: Block,
    exit: Block,
) -> Option<(u64, bool)> {
    let ranges = Ranges::new(f.view(), dominators, loops);
    let tests = ranges.trips(id).tests;
    let at_latch = || tests.iter().filter(|test| test.block == latch);
    let count = |test: &ExitTest| ranges.constant_count(id, test)?.checked_add(1);
    let counted = at_latch().filter_map(|test| Some((count(test)?, test.decides_branch))).min();
    let earlier = tests.iter().filter(|test| test.block != latch).filter_map(count).min();
    let earlier = earlier.filter(|&trips| trips <= MAX_TRIPS_BY_EARLIER_EXIT && counted.is_none());
    match counted.or(earlier.map(|trips| (trips, false))) {
        Some((trips, decides_branch)) => Some((trips, decides_branch && at_latch().count() == 1)),
        None => {
            let simulated =
                if at_latch().count() == 0 { simulated_trip_count(f, loops, id, latch, exit) } else { None };
            simulated
                .map(|trips| (trips, true))
                .or_else(|| Some((trips_that_fit_an_array(f, loops, id, latch)?, false)))
        }
    }
}

/// Whether it has inner loops, none of which starts or ends at its counter.
fn only_copies_inner_loops(f: &Editor, loops: &LoopForest, id: LoopId) -> bool {
    let bounds_inner = |user: Inst| {
        let inner =
            loops.loop_of(f.block_of(user)).filter(|&inner| inner != id && loops.contains(id, f.block_of(user)));
        inner.is_some() && matches!(f.op(user), Op::Phi | Op::ICmp(_))
    };
    let is_step = |inst: &Inst| matches!(f.op(*inst), Op::Binary(BinOp::Add | BinOp::Sub));
    let mut counters = f.phis(loops[id].header).filter(|&phi| {
        loops.entries(f, id, phi).is_some_and(|(start, next)| {
            start.is_constant() && f.view().as_binary(next, BinOp::Add).is_some_and(|sum| sum.1.is_constant())
        })
    });
    let is_a_bound = |phi: Inst| f.users(phi).filter(is_step).chain([phi]).any(|own| f.users(own).any(bounds_inner));
    !loops[id].children.is_empty() && !counters.any(is_a_bound)
}

fn is_worth_it(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block, trips: u64) -> bool {
    let Some(whole) = size_of_blocks(f.view(), &loops[id].blocks).filter(|_| trips <= MAX_FORCED_SIZE as u64) else {
        return false;
    };
    let asked = f.loop_hint(latch, "llvm.loop.unroll.count");
    let is_forced = asked.is_some_and(|count| count >= trips)
        || ["llvm.loop.unroll.full", "llvm.loop.unroll.enable"].iter().any(|hint| f.loop_hint(latch, hint).is_some());
    let (size, frees_array) = size_when_unrolled(f, loops, id);
    // Each copy of a branch has to be learned anew.
    let is_branchy = f.gang().is_none() && loops[id].blocks.len() > MAX_BLOCKS_FOR_ARRAY;
    let budget = match f.goal {
        _ if is_forced => MAX_FORCED_SIZE,
        _ if asked.is_some() || f.inst_count() > MAX_FUNCTION_SIZE => 0,
        Goal::LeastSize | Goal::Size => whole,
        _ if frees_array && trips <= MAX_TRIPS_FOR_ARRAY && !is_branchy => ARRAY_BUDGET,
        _ if f.gang().is_some() => SPMD_BUDGET << u8::from(4 * size <= 3 * whole),
        _ if !frees_array && only_copies_inner_loops(f, loops, id) => NEST_BUDGET,
        Goal::Speed => SPEED_BUDGET,
        Goal::MostSpeed => MOST_SPEED_BUDGET,
    };
    trips == 1 || (trips as usize * size <= budget && trips as usize * whole <= UNFOLDED_FACTOR * budget)
}

pub(super) fn unroll(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    let Some(latch) =
        loops.latch(f, id).filter(|&latch| may_unroll(f, latch) && f.op(f.terminator(latch)) == Op::CondBr)
    else {
        return false;
    };
    let Some(exit) = f.successors(latch).iter().copied().find(|&next| !loops.contains(id, next)) else { return false };
    let Some((trips, is_exact)) = trips(f, dominators, loops, id, latch, exit) else { return false };
    if !is_worth_it(f, loops, id, latch, trips) || !f.close_loop(loops, id) {
        return false;
    }
    let location = f.listener.and_then(|_| f.loop_location(loops, id));
    f.remark("loop-unroll", location, || Ok(format!("completely unrolled loop with {trips} iterations")));
    let latches = chain_copies(f, loops, id, latch, trips - 1);
    let (&last, others) = latches.split_last().expect("the original is one");
    others.iter().filter(|_| is_exact).for_each(|&latch| always_continue(f, latch, exit));
    f.body.set_metadata(f.terminator(last), Name::LOOP, None);
    f.end_with_jump(last, Some(exit));
    true
}
