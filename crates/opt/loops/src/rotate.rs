//! `loop-rotate`: copies a loop's test from its head to before it, so that the loop tests at its foot.

use lanewright_analysis::{LoopForest, LoopId};
use lanewright_combine::simplify;
use lanewright_ir::{Block, Inst, Name, Op, Position, Value};
use lanewright_transform::{Copies, Editor, Goal, size_of_blocks};

const MAX_HEADER_SIZE: usize = 16;
/// When size matters most, a header that is little more than its test.
const MAX_TINY_HEADER_SIZE: usize = 2;

/// Whether the header tests one of its phis against a bound, and the latch something that it has loaded or called for.
fn is_better_last(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block) -> bool {
    let sides = |block: Block| match f.operands(f.terminator(block)) {
        &[condition] => f
            .definition(condition)
            .filter(|test| matches!(test.0, Op::ICmp(_) | Op::FCmp(_)))
            .map_or(&[][..], |test| test.1),
        _ => &[],
    };
    let is_inside = |side: &&Value| !loops.is_invariant(f, id, **side);
    let made_by = |block| sides(block).iter().filter(is_inside).filter_map(|side| side.as_inst());
    let (header, mut counters) = (loops[id].header, made_by(loops[id].header));
    f.goal.is_speed()
        && counters.next().is_some_and(|phi| f.is_phi(phi) && f.block_of(phi) == header && counters.next().is_none())
        && made_by(latch).any(|inst| matches!(f.op(inst), Op::Load(_) | Op::Call(_)) && f.block_of(inst) != header)
}

/// When size matters most: whether the copy of the test folds away, or unrolling or the SPMD passes need the loop rotated.
fn is_worth_a_test(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block) -> bool {
    const HINTS: [&str; 3] = ["llvm.loop.unroll.count", "llvm.loop.unroll.enable", "llvm.loop.unroll.full"];
    let header = loops[id].header;
    let starts_constant = |&side: &Value| match side.as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == header)
    {
        Some(phi) => loops.entries(f, id, phi).is_some_and(|(start, _)| start.is_constant()),
        None => side.is_constant(),
    };
    let test = f.definition(f.operand(f.terminator(header), 0));
    matches!(test, Some((Op::ICmp(_), sides)) if sides.iter().all(starts_constant))
        || f.gang().is_some()
        || HINTS.iter().any(|hint| f.loop_hint(latch, hint).is_some())
}

/// The block after the header, if the header is a test that is worth moving to the foot.
fn first_of_body(f: &Editor, loops: &LoopForest, id: LoopId, latch: Block) -> Option<Block> {
    let header = loops[id].header;
    let leaves = |block| f.successors(block).iter().any(|&next| !loops.contains(id, next));
    if f.op(f.terminator(header)) != Op::CondBr
        || !leaves(header)
        || (leaves(latch) && !is_better_last(f, loops, id, latch))
    {
        return None;
    }
    let limit = match f.goal {
        Goal::LeastSize if is_worth_a_test(f, loops, id, latch) => MAX_TINY_HEADER_SIZE,
        Goal::LeastSize => return None,
        _ => MAX_HEADER_SIZE,
    };
    if size_of_blocks(f.view(), &[header])? > limit || f.insts(header).any(|inst| f.view().is_alloca(inst.into())) {
        return None;
    }
    f.successors(header).iter().copied().find(|&next| loops.contains(id, next) && f.predecessors(next).len() == 1)
}

fn rotate(f: &mut Editor, loops: &LoopForest, id: LoopId) -> bool {
    let (Some(preheader), Some(latch)) = (loops.preheader(f, id), loops.latch(f, id)) else { return false };
    let Some(body) = first_of_body(f, loops, id, latch) else { return false };
    let (header, branch) = (loops[id].header, f.terminator(loops[id].header));
    f.forget_scopes_declared_in(&[header]);
    let (jump, originals, mut copies) =
        (f.terminator(preheader), f.insts(header).collect::<Vec<Inst>>(), Copies::default());
    copies.values.extend(f.phis(header).filter_map(|phi| Some((phi, f.incoming_from(phi, preheader)?))));
    f.body.erase(jump);
    for &inst in originals.iter().filter(|&&inst| !copies.values.contains_key(&inst)).collect::<Vec<_>>() {
        let copy = f.copy_inst(inst, Position::End(preheader), &mut copies);
        if let Some(value) = simplify(f.view(), copy).filter(|_| !f.view().has_side_effects(copy)) {
            copies.values.insert(inst, value);
            f.body.erase(copy);
        }
    }
    f.drop_incoming(preheader, header);
    for side in 0..2 {
        f.add_copied_incoming(f.targets(branch)[side], header, preheader, &copies);
    }
    originals.iter().for_each(|&inst| f.reconcile_copies(inst, &[(preheader, copies.value(inst.into()))]));
    if f.has_debug_records() {
        // What the header computes is now for the next round.
        let phis: Vec<_> = f.phis(body).map(|phi| (f.incoming_from(phi, header), phi)).collect();
        let stale = |&inst: &Inst| {
            let phi = phis.iter().find(|pair| pair.0 == Some(inst.into()));
            (inst, phi.map_or(f.poison_like(inst), |pair| pair.1.into()))
        };
        let current = Copies { values: originals.iter().map(stale).collect(), ..Copies::default() };
        f.map_debug_records(
            &loops[id].blocks[1..].iter().copied().filter(|&block| f.has_block(block)).collect::<Vec<_>>(),
            |value| current.value(value),
        );
    }
    f.body.set_metadata(branch, Name::LOOP, f.metadata(f.terminator(latch), Name::LOOP));
    f.body.set_metadata(f.terminator(latch), Name::LOOP, None);
    let guard = f.terminator(preheader);
    if f.cx.as_int(f.operand(guard, 0)).is_some_and(|taken| f.targets(guard)[1 - taken as usize] == body) {
        f.end_with_jump(preheader, Some(body));
    }
    f.merge_into_predecessor(header);
    true
}

pub fn rotate_loops(f: &mut Editor) {
    crate::rewrite_loops(f, |f, _, loops, id| rotate(f, loops, id));
}
