//! `loop-unroll-full` and `loop-unroll`: run a loop's rounds one after another, all of them or several at a time.

use lanewright_analysis::{LoopForest, LoopId};
use lanewright_combine::fold_constants;
use lanewright_ir::{Block, Inst, Name, Op, Value};
use lanewright_transform::{Copies, CountedLoop, Editor, Goal, size_of_blocks};

/// The most that a pragma can ask for.
const MAX_FORCED_SIZE: usize = 16_384;
/// No loop of a function this large is unrolled unless a pragma asks.
const MAX_FUNCTION_SIZE: usize = 40_000;
const MAX_SIMULATED_TRIPS: u64 = 32;
const MAX_PARTIAL_SIZE: usize = 32;

/// Makes `count` copies of the loop's body, each leading to the next and the last back to the header. Returns the
/// latches, the original's first. The loop must be closed.
fn chain_copies(f: &mut Editor, loops: &LoopForest, id: LoopId, latch: Block, count: u64) -> Vec<Block> {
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
fn always_continue(f: &mut Editor, latch: Block, exit: Block) {
    f.end_with_jump(latch, f.successors(latch).iter().copied().find(|&next| next != exit));
}

/// What is left of one round when the counter is a constant, and whether that makes constant an index into an `alloca`
/// or into a constant table.
fn size_when_unrolled(f: &Editor, loops: &LoopForest, id: LoopId) -> (usize, bool) {
    let (view, preheader) = (f.view(), loops.preheader(f, id));
    let (mut known, mut size, mut frees_array) = (Copies::default(), 0, false);
    for inst in loops.insts(f, id) {
        let operands: smallvec::SmallVec<[Value; 4]> =
            f.operands(inst).iter().map(|&operand| known.value(operand)).collect();
        let start = || {
            f.incoming_from(inst, preheader?)
                .filter(|start| start.is_constant() && view.induction(loops, id, inst).is_some())
        };
        let folded = if f.is_phi(inst) {
            start()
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

fn may_unroll(f: &Editor, latch: Block) -> bool {
    f.loop_hint(latch, "llvm.loop.unroll.disable").is_none()
}

/// The rounds of a loop whose latch tests only what follows from constants, found by running that part.
fn simulated_trip_count(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block, exit: Block) -> Option<u64> {
    fn evaluate(f: &Editor, phis: &Copies, value: Value, depth: u32) -> Option<Value> {
        let Some(inst) = phis.value(value).as_inst() else {
            return Some(phis.value(value)).filter(|value| value.is_constant());
        };
        (depth > 0 && !f.is_phi(inst) && f.operands(inst).len() <= 3).then_some(())?;
        let operands: smallvec::SmallVec<[Value; 3]> =
            f.operands(inst).iter().map(|&operand| evaluate(f, phis, operand, depth - 1)).collect::<Option<_>>()?;
        fold_constants(f.view(), f.op(inst), f.flags(inst), f.type_of(inst), &operands).map(Value::from)
    }
    let (branch, mut from, mut phis) = (f.terminator(latch), loops.preheader(f, id)?, Copies::default());
    for trips in 1..=MAX_SIMULATED_TRIPS {
        let next = |phi: Inst| Some((phi, evaluate(f, &phis, f.incoming_from(phi, from)?, 4)?));
        (phis.values, from) = (f.phis(loops[id].header).take(16).filter_map(next).collect(), latch);
        if f.targets(branch)[1 - f.cx.as_int(evaluate(f, &phis, f.operand(branch, 0), 5)?)? as usize] == exit {
            return Some(trips);
        }
    }
    None
}

/// The most rounds that a loop can run before it would leave a short local array that it steps through.
fn trips_that_fit_an_array(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block) -> Option<u64> {
    let (view, is_straight) = (f.view(), loops[id].blocks == [latch]);
    let bound = |inst: Inst| {
        let place = view
            .read_place(inst)
            .or_else(|| view.written_place(inst))
            .filter(|place| place.is_exact && view.is_alloca(place.object))?;
        let &[term] = &place.address.terms[..] else { return None };
        let counter = view.induction(loops, id, term.value.as_inst()?)?;
        let (start, stride) = (
            f.cx.as_i64(counter.start).filter(|start| (0..64).contains(start))?,
            counter.step.checked_mul(term.scale)?,
        );
        let first = u64::try_from(start.checked_mul(term.scale)?.checked_add(place.address.offset)?).ok()?;
        let room = view.object_size(place.address.base)?.checked_sub(first.checked_add(place.size?)?)?;
        (stride > 0 && (1..16).contains(&counter.step) && f.cx.size_in_bits(f.type_of(term.value)) >= 16)
            .then(|| room / stride as u64 + 1)
    };
    (is_straight && f.insts(latch).all(|inst| view.always_continues(inst))).then_some(())?;
    f.insts(latch).filter_map(bound).min().filter(|&trips| trips <= 4)
}

fn unroll_whole(f: &mut Editor, loops: &LoopForest, id: LoopId) -> Option<()> {
    let latch = loops.latch(f, id).filter(|&latch| may_unroll(f, latch) && f.op(f.terminator(latch)) == Op::CondBr)?;
    let exit = f.successors(latch).iter().copied().find(|&next| !loops.contains(id, next))?;
    let exact = match f.view().counted_exit(loops, id, latch) {
        Some(counted) => f.view().constant_trip_count(&counted),
        None => simulated_trip_count(f, loops, id, latch, exit),
    };
    let trips = exact
        .or_else(|| trips_that_fit_an_array(f, loops, id, latch))
        .filter(|&trips| trips <= MAX_FORCED_SIZE as u64)?;
    let whole = size_of_blocks(f.view(), &loops[id].blocks)?;
    let asked = f.loop_hint(latch, "llvm.loop.unroll.count");
    let is_forced = asked.is_some_and(|count| count >= trips)
        || ["llvm.loop.unroll.full", "llvm.loop.unroll.enable"].iter().any(|hint| f.loop_hint(latch, hint).is_some());
    let (size, frees_array) = size_when_unrolled(f, loops, id);
    let budget = match f.goal {
        _ if is_forced => MAX_FORCED_SIZE,
        _ if asked.is_some() || f.inst_count() > MAX_FUNCTION_SIZE => 0,
        Goal::LeastSize | Goal::Size => whole,
        _ if frees_array && trips <= 16 => 400,
        _ if f.gang().is_some() => 100,
        Goal::Speed => 150,
        Goal::MostSpeed => 300,
    };
    let fits = trips as usize * size <= budget && trips as usize * whole <= 4 * budget;
    ((trips == 1 || fits) && f.close_loop(loops, id)).then_some(())?;
    let latches = chain_copies(f, loops, id, latch, trips - 1);
    let (&last, others) = latches.split_last()?;
    others.iter().filter(|_| exact.is_some()).for_each(|&latch| always_continue(f, latch, exit));
    f.body.set_metadata(f.terminator(last), Name::LOOP, None);
    f.end_with_jump(last, Some(exit));
    Some(())
}

pub fn unroll_fully(f: &mut Editor) {
    crate::rewrite_loops(f, |f, loops, id| unroll_whole(f, loops, id).is_some());
}

/// Puts before the loop a copy that does `factor` rounds at a time, while more than that many are left.
fn unroll_by(f: &mut Editor, loops: &LoopForest, id: LoopId, factor: u64) -> Option<()> {
    let counted = CountedLoop::new(f, loops, id).filter(|counted| may_unroll(f, counted.latch))?;
    let CountedLoop { preheader, header, latch, exit } = counted;
    f.close_loop(loops, id).then_some(())?;
    f.forget_scopes_declared_in(&loops[id].blocks);
    let head = f.body.add_block_after(preheader);
    let carried: Vec<(Inst, Value)> =
        f.phis(header).filter_map(|phi| Some((phi, f.incoming_from(phi, latch)?))).collect();
    let (mut phis, mut current) = (Vec::new(), Vec::new());
    for &(phi, _) in &carried {
        let (ty, start) = (f.type_of(phi), f.incoming_from(phi, preheader)?);
        phis.push(f.at_end(head).phi(head, ty, &[(preheader, start)]));
        current.push(Value::from(phis[phis.len() - 1]));
    }
    let (mut last, counter) = (head, carried.iter().position(|pair| pair.0 == exit.induction.phi)?);
    f.at_end(head).br(header);
    for _ in 0..factor {
        let mut copies = Copies::default();
        copies.values.extend(carried.iter().map(|pair| pair.0).zip(current));
        f.copy_blocks(&loops[id].blocks, Some(header), &mut copies);
        f.body.set_target(f.terminator(last), 0, copies.block(header));
        f.body.set_metadata(f.terminator(last), Name::LOOP, None);
        (last, current) = (copies.block(latch), carried.iter().map(|pair| copies.value(pair.1)).collect());
        // The values for the next round have no users yet, so the old branch goes alone.
        let branch = f.terminator(last);
        f.drop_incoming(last, exit.exit);
        f.before(branch).br(header);
        f.body.erase(branch);
    }
    let enters = counted.runs_more_than(&mut f.before_end(preheader), factor);
    let repeats = counted.has_more_than(&mut f.before_end(last), current[counter], factor);
    counted.run_first(f, head, last, enters, repeats);
    for ((&(original, _), phi), value) in carried.iter().zip(phis).zip(current) {
        f.body.add_entry(phi, last, value);
        f.body.add_entry(original, last, value);
    }
    Some(())
}

fn partial_factor(f: &Editor, loops: &LoopForest, id: LoopId) -> Option<u64> {
    let (latch, size) = (loops.latch(f, id)?, size_of_blocks(f.view(), &loops[id].blocks)?.max(1));
    if let Some(asked) = f.loop_hint(latch, "llvm.loop.unroll.count") {
        return Some(asked.min((MAX_FORCED_SIZE / size) as u64));
    }
    let is_simple = loops[id].blocks.len() == 1 && !loops.insts(f, id).any(|inst| f.callee(inst).is_some());
    let is_allowed = f.goal.is_speed() && f.loop_hint(latch, "llvm.loop.unroll.runtime.disable").is_none();
    [4, 2].into_iter().find(|&factor| is_simple && is_allowed && factor as usize * size <= MAX_PARTIAL_SIZE)
}

pub fn unroll_partly(f: &mut Editor) {
    crate::rewrite_loops(f, |f, loops, id| {
        let factor = |f: &Editor| partial_factor(f, loops, id).filter(|&factor| factor > 1);
        unroll_whole(f, loops, id).or_else(|| unroll_by(f, loops, id, factor(f)?)).is_some()
    });
}
