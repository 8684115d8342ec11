//! `loop-vectorize`: puts before a counted innermost loop a copy that does several rounds at once, in lanes.
//!
//! Branches inside become masks. A wide copy is followed by a narrow one, and the old loop does what is left. It does all
//! rounds if the conditions of the recurrence analysis fail, and at least the last one if it has an exit before its
//! latch, so every such exit stays its business. A search hands over at the first rounds among which one may leave.

mod accesses;
mod cost;
mod emit;
mod expansion;
mod nest;
mod phis;
mod plan;
mod records;
mod stage;

use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_ir::{AttrKind, BinOp, Block, IntPred, Op, Value};
use lanewright_transform::{CountedLoop, Editor};
use plan::Plan;

pub(crate) use cost::operation;

const MAX_BLOCKS: usize = 16;
const MAX_INSTRUCTIONS: usize = 300;

/// Why a loop stays as it is.
type Refusal = &'static str;

fn is_forbidden(f: &Editor, latch: Block) -> bool {
    f.loop_hint(latch, "llvm.loop.isvectorized").is_some()
        || f.loop_hint(latch, "llvm.loop.vectorize.enable") == Some(0)
        || f.loop_hint(latch, "llvm.loop.vectorize.width") == Some(1)
        || (f.loop_hint(latch, "llvm.loop.disable_nonforced").is_some()
            && f.loop_hint(latch, "llvm.loop.vectorize.enable").is_none())
}

fn plan(
    f: &Editor,
    dominators: &DominatorTree,
    loops: &LoopForest,
    id: LoopId,
) -> Result<(CountedLoop, Plan), Refusal> {
    if loops.latch(f, id).is_none_or(|latch| is_forbidden(f, latch)) {
        return Err("a hint forbids it");
    }
    if loops[id].blocks.len() > MAX_BLOCKS || loops.insts(f, id).nth(MAX_INSTRUCTIONS).is_some() {
        return Err("it is too large");
    }
    plan::check_instructions(f, loops, id)?;
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id);
    let counted = counted.ok_or("its rounds cannot be counted")?;
    let plan = Plan::new(f, dominators, loops, &counted)?;
    Ok((counted, plan))
}

fn vectorize(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Result<u32, Refusal> {
    let (counted, plan) = plan(f, dominators, loops, id)?;
    if plan.finishes && !f.close_loop(loops, id) {
        return Err("its exit is shared");
    }
    stage::vectorize(f, loops, &counted, &plan);
    Ok(plan.widths[0])
}

/// Where the counter's step is a parameter, and a step of 1 would let the loop be vectorized, gives that case a loop of
/// its own. A step that an outer loop computes is seldom 1.
fn split_off_unit_step(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Option<()> {
    let (preheader, latch) = (loops.preheader(f, id)?, loops.latch(f, id).filter(|_| loops[id].children.is_empty())?);
    let branch = Some(f.terminator(latch)).filter(|&branch| f.op(branch) == Op::CondBr)?;
    let (Op::ICmp(_), &[next, _]) = f.definition(f.operand(branch, 0))? else { return None };
    let (left, right) = f.view().as_binary(next, BinOp::Add)?;
    let is_parameter = |mut value: Value| {
        if let Some((Op::Cast(_), &[narrow])) = f.definition(value).filter(|_| loops.is_invariant(f, id, value)) {
            value = narrow;
        }
        !value.is_constant() && value.as_inst().is_none_or(|inst| loops.loop_of(f.block_of(inst)).is_none())
    };
    let (next, position) = (next.as_inst()?, [left, right].into_iter().rposition(is_parameter)?);
    let (step, one) = (f.operand(next, position), f.cx.int(f.type_of(next), 1).into());
    if loops.is_invariant(f, id, next.into()) || plan(f, dominators, loops, id).is_ok() {
        return None;
    }
    f.body.set_operand(next, position as _, one);
    let would_pay = plan(f, dominators, loops, id).is_ok();
    f.body.set_operand(next, position as _, step);
    (would_pay && f.close_loop(loops, id)).then_some(())?;
    let frozen = f.frozen_before(step, f.terminator(preheader));
    let is_unit = f.before_end(preheader).icmp(IntPred::Eq, frozen, one);
    let copies = f.version_loop(loops, id, preheader, is_unit);
    f.add_loop_hint(copies.block(latch), "llvm.loop.isvectorized");
    f.body.set_operand(next, position as _, one);
    Some(())
}

/// Whether an innermost loop cannot be vectorized, or only with accesses lane by lane.
fn gains_little(f: &Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    let is_strided = |plan: &Plan| plan.accesses.iter().any(|planned| planned.layout == accesses::Layout::Strided);
    loops.latch(f, id).is_some_and(|latch| !is_forbidden(f, latch))
        && plan(f, dominators, loops, id).ok().is_none_or(|(_, plan)| is_strided(&plan))
}

/// What comes before any innermost loop is vectorized. Says whether the flow graph has changed.
fn prepare(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> bool {
    let inner = &loops[id].children;
    if inner.is_empty() {
        return split_off_unit_step(f, dominators, loops, id).is_some();
    }
    let is_nest = inner.iter().all(|&inner| loops[inner].children.is_empty())
        && f.gang().is_none()
        && loops.latch(f, id).is_some_and(|latch| !is_forbidden(f, latch));
    let location = f.listener.and_then(|_| f.loop_location(loops, id));
    let gains_little = |f: &Editor, inner| gains_little(f, dominators, loops, inner);
    let Some(outcome) = is_nest.then(|| nest::vectorize(f, dominators, loops, id, gains_little)) else { return false };
    f.remark("loop-vectorize", location, || match outcome {
        Ok(lanes) => Ok(format!("vectorized outer loop (vectorization width: {lanes})")),
        Err(why) => Err(format!("outer loop not vectorized: {why}")),
    });
    outcome.is_ok()
}

pub fn vectorize_loops(f: &mut Editor) {
    if f.goal.is_speed() && f.cpu().has_vectors() && !f.view().has_attr(AttrKind::NoImplicitFloat) {
        crate::rewrite_loops(f, prepare);
        crate::rewrite_loops(f, |f, dominators, loops, id| {
            if !loops[id].children.is_empty() {
                return false;
            }
            let location = f.listener.and_then(|_| f.loop_location(loops, id));
            let outcome = vectorize(f, dominators, loops, id);
            f.remark("loop-vectorize", location, || match outcome {
                Ok(lanes) => Ok(format!("vectorized loop (vectorization width: {lanes})")),
                Err(why) => Err(format!("loop not vectorized: {why}")),
            });
            outcome.is_ok()
        });
    }
}
