//! Puts before a counted loop a copy that does several rounds at a time, without their counted tests.

use super::whole::{always_continue, chain_copies};
use super::{MAX_FORCED_SIZE, may_unroll};
use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{BinOp, Block, Inst, IntPred, Name, Op, Value};
use lanewright_transform::{Copies, CountedLoop, Editor, is_machine_instruction, size_of_blocks};
use rustc_hash::FxHashMap;

/// Of all copies together, unless a pragma asks.
const MAX_SIZE: usize = 32;
/// Where the CPU is recent enough to replay longer loops from its queue.
const MAX_RECENT_SIZE: usize = 56;
/// Where each round has a test that is seldom passed, and so less else in a cycle.
const MAX_BRANCHING_SIZE: usize = 72;
/// A way is seldom taken if the other is this many times as likely.
const RARELY: u64 = 100;
/// A CPU starts at least this many scalar instructions in a cycle.
const ISSUE_WIDTH: usize = 4;
const FACTORS: [u64; 3] = [8, 4, 2];
/// For a known count of rounds, which leaves none over and needs no second loop.
const MAX_EXACT_SIZE: usize = 48;
const MAX_EXACT_BLOCKS: usize = 4;
const MAX_EXACT_FACTOR: u64 = 8;

fn has_call(f: &Editor, loops: &LoopForest, id: LoopId) -> bool {
    loops.insts(f, id).any(|inst| f.callee(inst).is_some() && !is_machine_instruction(f.view(), inst))
}

/// Repeats the body of a short loop inside it, by a factor of its count of rounds.
pub(super) fn unroll_exactly(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    let is_short = loops[id].children.is_empty() && loops[id].blocks.len() <= MAX_EXACT_BLOCKS;
    let Some(latch) = loops.latch(f, id).filter(|&latch| is_short && f.goal.is_speed() && may_unroll(f, latch)) else {
        return false;
    };
    let size = size_of_blocks(f.view(), &loops[id].blocks).filter(|&size| 2 * size <= MAX_EXACT_SIZE);
    // The vectorizers have chosen how much a round does.
    let has_vectors = || loops.insts(f, id).any(|inst| f.cx.is_vector(f.type_of(inst)));
    if size.is_none()
        || f.loop_hint(latch, "llvm.loop.unroll.count").is_some()
        || has_call(f, loops, id)
        || has_vectors()
    {
        return false;
    }
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id);
    let Some(counted) = counted.filter(|counted| counted.trips.tests.len() == 1 && counted.trips.counts_exit_of(latch))
    else {
        return false;
    };
    let fits = |&factor: &u64| {
        size.is_some_and(|size| factor as usize * size <= MAX_EXACT_SIZE)
            && counted.most_back_edges().is_some_and(|back_edges| back_edges % factor == factor - 1)
    };
    let Some(factor) = (2..=MAX_EXACT_FACTOR).rev().find(fits).filter(|_| f.close_loop(loops, id)) else {
        return false;
    };
    let exit =
        f.successors(latch).iter().copied().find(|&next| next != counted.header).expect("a counted loop has an exit");
    let latches = chain_copies(f, loops, id, latch, factor - 1);
    latches[..latches.len() - 1].iter().for_each(|&latch| always_continue(f, latch, exit));
    f.mark_loop_finished(latches[latches.len() - 1]);
    true
}

/// The size of the blocks that each round of a gang passes, if it seldom enters the others.
fn usual_size(f: &Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId, latch: Block) -> Option<usize> {
    let (usual, others): (Vec<Block>, Vec<Block>) =
        loops[id].blocks.iter().partition(|&&block| dominators.dominates(block, latch));
    let is_predictable = |&block: &Block| {
        let (branch, next) = (f.terminator(block), f.successors(block));
        let is_usual =
            |weights: [u64; 2], side: usize| usual.contains(&next[side]) && weights[side] / RARELY >= weights[1 - side];
        block == latch || f.branch_weights(branch).is_some_and(|weights| is_usual(weights, 0) || is_usual(weights, 1))
    };
    let [size, rest] = [&usual, &others].map(|blocks| size_of_blocks(f.view(), blocks));
    let is_plain = f.gang().is_some() && loops[id].children.is_empty() && usual.iter().all(is_predictable);
    size.filter(|_| is_plain && !others.is_empty() && rest <= size && rest.is_some())
}

/// Whether each round of a loop of one block waits for integers of the last for longer than it takes to start. Fewer tests
/// of the counter then gain nothing, and the rounds that are left over cost a second exit to predict.
fn waits_for_itself(f: &Editor, block: Block, size: usize) -> bool {
    let cycles_from = |phi: Inst| {
        let mut ready = FxHashMap::from_iter([(Value::from(phi), 0)]);
        for inst in f.insts(block).filter(|&inst| !f.is_phi(inst)) {
            let cycles = match f.op(inst) {
                Op::Load(_) => 4,
                Op::Binary(op) if op == BinOp::Mul || op.is_division() => 3,
                Op::Cast(_) | Op::Gep(_) | Op::Freeze => 0,
                _ => 1,
            };
            let start = f.operands(inst).iter().filter_map(|operand| ready.get(operand)).max().copied();
            ready.extend(start.map(|start| (inst.into(), start + cycles)));
        }
        ready.get(&f.incoming_from(phi, block)?).copied()
    };
    let is_integer = |&phi: &Inst| !f.cx.is_vector(f.type_of(phi)) && f.cx.float_kind(f.type_of(phi)).is_none();
    f.phis(block)
        .filter(is_integer)
        .filter_map(cycles_from)
        .any(|cycles: usize| cycles > 2 && cycles * ISSUE_WIDTH > size)
}

fn factor(f: &Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Option<u64> {
    let latch = loops.latch(f, id).filter(|&latch| may_unroll(f, latch))?;
    let size = || size_of_blocks(f.view(), &loops[id].blocks).map(|size| size.max(1));
    if let Some(asked) = f.loop_hint(latch, "llvm.loop.unroll.count") {
        return Some(asked.min((MAX_FORCED_SIZE / size()?) as u64)).filter(|&factor| factor > 1);
    }
    // A search has an exit that no counter decides, and little else.
    let is_search = f.goal == lanewright_transform::Goal::MostSpeed
        && loops[id].blocks.len() == 2
        && loops.exits(f, id).len() == 2
        && size()? <= MAX_SIZE / 4;
    let usual_size = usual_size(f, dominators, loops, id, latch);
    let is_simple = (loops[id].blocks.len() == 1 || is_search || usual_size.is_some()) && !has_call(f, loops, id);
    if !is_simple || !f.goal.is_speed() || f.loop_hint(latch, "llvm.loop.unroll.runtime.disable").is_some() {
        return None;
    }
    let size = usual_size.or_else(size)?;
    let has_carries = || loops.insts(f, id).any(|inst| is_machine_instruction(f.view(), inst));
    let is_scalar_block = f.gang().is_none() && loops[id].blocks.len() == 1;
    if is_scalar_block && size <= MAX_RECENT_SIZE && !has_carries() && waits_for_itself(f, latch, size) {
        return None;
    }
    let is_recent = f.cpu().has(lanewright_cpu::Feature::Avx2);
    let factors = &FACTORS[usize::from(!is_recent || f.gang().is_some())..];
    let most = match usual_size {
        Some(_) => MAX_BRANCHING_SIZE,
        // A chain of carries is broken at each test of the counter.
        None if is_recent || has_carries() => MAX_RECENT_SIZE,
        None => MAX_SIZE,
    };
    factors.iter().copied().find(|&factor| factor as usize * size <= most)
}

/// The values for the next round have no users yet, so the old branch goes alone.
fn stay_in_loop(f: &mut Editor, block: Block, exit: Block) {
    let branch = f.terminator(block);
    if let Some(next) =
        f.targets(branch).iter().copied().find(|&next| next != exit).filter(|_| f.targets(branch).len() == 2)
    {
        f.drop_incoming(block, exit);
        f.before(branch).br(next);
        f.body.erase(branch);
    }
}

pub(super) fn unroll(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    let Some(factor) = factor(f, dominators, loops, id) else { return false };
    let ranges = Ranges::new(f.view(), dominators, loops);
    let counted = CountedLoop::new(f, &ranges, loops, id);
    let Some(counted) = counted.filter(|counted| counted.trips.counts_exit_of(counted.latch)) else { return false };
    // A count that takes work to find is that of a loop written with pointers, which is often short.
    let is_plain = |test| {
        let count = ranges.simplest_count(id, test);
        count.stride.as_number() == Some(1) || count.guard.is_none() && count.distance.terms().len() <= 2
    };
    let is_asked = f.gang().is_some() || f.loop_hint(counted.latch, "llvm.loop.unroll.count").is_some();
    if !(is_asked || counted.trips.tests.iter().all(is_plain)) || !f.close_loop(loops, id) {
        return false;
    }
    let CountedLoop { preheader, header, latch, .. } = counted;
    f.forget_scopes_declared_in(&loops[id].blocks);
    let head = f.body.add_block_after(preheader);
    f.at_end(head).br(header);
    let originals = f.phi_list(header);
    let entry = |f: &Editor, phi: Inst, from: Block| f.incoming_from(phi, from).expect("the loop is simple");
    let mut copy_phi = |&phi: &Inst| {
        let (ty, start) = (f.type_of(phi), entry(f, phi, preheader));
        f.at_end(head).phi(head, ty, &[(preheader, start)])
    };
    let phis: Vec<Inst> = originals.iter().map(&mut copy_phi).collect();
    let (mut last, mut current) = (head, Vec::from_iter(phis.iter().copied().map(Value::from)));
    let mut copies = Copies::default();
    for _ in 0..factor {
        copies = Copies::default();
        copies.values.extend(originals.iter().copied().zip(current));
        f.copy_blocks(&loops[id].blocks, Some(header), &mut copies);
        f.body.set_target(f.terminator(last), 0, copies.block(header));
        for test in counted.trips.tests.iter().filter(|test| test.decides_branch) {
            stay_in_loop(f, copies.block(test.block), test.exit);
        }
        last = copies.block(latch);
        f.body.set_target(f.terminator(last), 0, header);
        f.body.set_metadata(f.terminator(last), Name::LOOP, None);
        current = originals.iter().map(|&phi| copies.value(entry(f, phi, latch))).collect();
    }
    // Where only the latch leaves, the copies may do the last round too, and then the old loop is skipped.
    let finishes =
        f.gang().is_none() && counted.trips.is_exact() && counted.trips.tests.iter().all(|test| test.block == latch);
    let back_edges = counted.back_edges(f);
    let available = if finishes { f.before_end(preheader).binary_int(BinOp::Add, back_edges, 1) } else { back_edges };
    let fast = counted.start_fast_loop(f, head, available, factor);
    counted.finish_fast_loop(f, &fast, last, Value::TRUE);
    for ((original, phi), value) in originals.into_iter().zip(phis).zip(current) {
        f.body.add_entry(phi, last, value);
        f.body.add_entry(original, last, value);
    }
    if finishes {
        let exit = f.successors(latch).iter().copied().find(|&next| next != header).expect("the latch leaves");
        let after = f.block_on_edge(last, header);
        for phi in f.phi_list(exit) {
            let value = copies.value(entry(f, phi, latch));
            f.body.add_entry(phi, after, value);
        }
        let jump = f.terminator(after);
        let is_done = f.before(jump).icmp(IntPred::Eq, fast.rounds, available);
        f.before(jump).cond_br(is_done, exit, header);
        f.body.erase(jump);
    }
    true
}
