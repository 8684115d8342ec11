//! A counter that only ends its loop goes, and another counter is tested in its place.

use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{BinOp, Block, Flags, Inst, Op, Type, Value};
use lanewright_transform::Editor;

/// A counter with steps so small cannot come round to a value again within years.
const MAX_STEP: u64 = 1 << 12;

#[derive(Clone, Copy)]
struct Counter {
    phi: Inst,
    start: Value,
    next: Inst,
    step: i64,
}

fn counters(f: &Editor, loops: &LoopForest, id: LoopId) -> Vec<Counter> {
    let counter = |phi: Inst| {
        let (start, next) = loops.entries(f, id, phi)?;
        let step = f.view().as_binary(next, BinOp::Add).filter(|sides| sides.0 == phi.into())?.1;
        let step = f.cx.as_i64(step).filter(|step| (1..=MAX_STEP).contains(&step.unsigned_abs()))?;
        Some(Counter { phi, start, next: next.as_inst()?, step })
    };
    f.phis(loops[id].header).filter(|&phi| f.type_of(phi) == Type::I64).filter_map(counter).collect()
}

pub(crate) fn use_other_counter(f: &mut Editor, loops: &LoopForest, id: LoopId, preheader: Block, latch: Block) {
    let branch = f.terminator(latch);
    let test = (f.op(branch) == Op::CondBr).then(|| f.operand(branch, 0).as_inst()).flatten();
    let Some(test) =
        test.filter(|&test| matches!(f.op(test), Op::ICmp(pred) if pred.is_equality()) && f.has_one_use(test))
    else {
        return;
    };
    let (all, bound) = (counters(f, loops, id), f.operand(test, 1));
    let is_idle = |own: &&Counter| {
        f.operand(test, 0) == own.next.into()
            && f.has_one_use(own.phi)
            && f.users(own.next).all(|user| user == own.phi || user == test)
    };
    let Some(&idle) = all.iter().find(is_idle).filter(|_| loops.is_invariant(f, id, bound)) else { return };
    let serves =
        |other: &&Counter| other.phi != idle.phi && other.step % idle.step == 0 && f.block_of(other.next) == latch;
    // The loop must be sure to reach its bound, which steps of 1 or a promise not to wrap make it.
    let is_reached = loops.exits(f, id).len() == 1 && (idle.step.abs() == 1 || f.flags(idle.next).has(Flags::NUW));
    let Some(&other) = all.iter().find(serves).filter(|_| is_reached) else { return };
    let mut b = f.before_end(preheader);
    let distance = if b.cx.is_zero(idle.start) { bound } else { b.binary(BinOp::Sub, bound, idle.start) };
    let distance = b.binary_int(BinOp::Mul, distance, other.step / idle.step);
    let start = b.freeze(other.start);
    let end = if b.cx.is_zero(start) { distance } else { b.binary(BinOp::Add, start, distance) };
    let entry = f.targets(other.phi).iter().position(|&from| from == preheader).expect("the loop is simple");
    f.body.set_operand(other.phi, entry, start);
    f.drop_poison_flags(other.next);
    f.body.place(test, lanewright_ir::Position::Before(branch));
    f.drop_poison_flags(test);
    f.body.set_operands(test, &[other.next.into(), end]);
    f.body.replace(idle.phi, f.poison_like(idle.phi));
    f.erase_if_dead(idle.next.into());
}
