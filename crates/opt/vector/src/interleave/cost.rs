//! How many gangs to run at once: enough to fill the cycles that one spends waiting, if the registers hold them.

use super::plan::Plan;
use lanewright_analysis::{LoopForest, LoopId};
use lanewright_cpu::Cost;
use lanewright_ir::{BinOp, Call, Flags, Inst, Intrinsic, Op};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

/// The waiting operations that a CPU holds. It overlaps shorter rounds by itself.
const WINDOW: u32 = 18;

fn is_fused_product(f: &Editor, inst: Inst) -> bool {
    f.op(inst) == Op::Binary(BinOp::FMul)
        && f.flags(inst).has(Flags::CONTRACT)
        && f.cpu().has_fused_multiply_add()
        && f.users(inst).all(|user| matches!(f.op(user), Op::Binary(BinOp::FAdd | BinOp::FSub)))
}

fn timing(f: &Editor, inst: Inst) -> Cost {
    let mut operands = f.operands(inst).iter().filter_map(|operand| operand.as_inst());
    let is_fused_sum = operands.any(|operand| is_fused_product(f, operand));
    let op = if is_fused_sum { Op::Intrinsic(Intrinsic::Fma, Call::PLAIN) } else { f.op(inst) };
    if is_fused_product(f, inst) { Cost { latency: 0, slots: 0 } } else { f.cpu().cost(f.cx, op, f.type_of(inst)) }
}

fn registers(f: &Editor, inst: Inst) -> u32 {
    f.cpu().vector_registers_for(f.cx, f.type_of(inst))
}

/// The longest chain through the instructions of a loop, after each of several rounds.
fn chain_lengths<const ROUNDS: usize>(f: &Editor, insts: &[Inst]) -> [u32; ROUNDS] {
    let mut ready: FxHashMap<Inst, u32> = FxHashMap::default();
    std::array::from_fn(|_| {
        for &inst in insts {
            let start = f.operands(inst).iter().filter_map(|operand| ready.get(&operand.as_inst()?)).max();
            ready.insert(inst, start.unwrap_or(&0) + Cost::SLOTS_PER_CYCLE * timing(f, inst).latency);
        }
        ready.values().copied().max().unwrap_or(0)
    })
}

/// The most registers that the values of one gang fill at any of these instructions.
fn pressure(f: &Editor, plan: &Plan, insts: &[Inst]) -> u32 {
    let places: FxHashMap<Inst, usize> = insts.iter().copied().zip(0..).collect();
    let mut changes = vec![0i32; insts.len() + 1];
    for (place, &inst) in insts.iter().enumerate().filter(|pair| plan.is_own.contains(pair.1)) {
        let used_at = |user: Inst| places.get(&user).copied().filter(|&at| at > place).unwrap_or(insts.len());
        changes[place] += registers(f, inst) as i32;
        changes[f.users(inst).map(used_at).max().unwrap_or(place)] -= registers(f, inst) as i32;
    }
    changes.iter().scan(0, |live, change| Some(std::mem::replace(live, *live + change))).max().unwrap_or(0) as u32
}

pub(super) fn best_gang_count(f: &Editor, loops: &LoopForest, id: LoopId, plan: &Plan, most: usize) -> Option<usize> {
    let available = f.cpu().vector_register_count();
    let headers = loops[id].blocks.iter().filter(|&&block| loops.is_header(block) && !plan.is_apart(block));
    let innermost =
        headers.filter_map(|&header| loops.loop_of(header)).filter(|&inner| loops[inner].children.is_empty());
    let count_for = |inner: LoopId| {
        let insts: Vec<Inst> = loops.insts(f, inner).filter(|&inst| !plan.is_apart(f.block_of(inst))).collect();
        let own = insts.iter().filter(|inst| plan.is_own.contains(inst));
        let work = own.map(|&inst| timing(f, inst).slots).sum::<u32>().max(1);
        let [first, second, third] = chain_lengths(f, &insts);
        // The recurrences of the loop itself stay in order.
        let recurrence = third - second;
        let long_chain = if work > WINDOW { first / 2 } else { 0 };
        let (waiting, least) =
            if inner == id { (long_chain, work.max(recurrence)) } else { (long_chain.max(recurrence), work) };
        // Without a recurrence to hide, the gain is too small to pay for spills.
        let may_spill = inner != id && recurrence >= long_chain;
        let pressure = Some(pressure(f, plan, &insts)).filter(|&pressure| pressure > 0)?;
        let time = |gangs: u32| (waiting / gangs).max(least + 2 * (gangs * pressure).saturating_sub(available) / gangs);
        [2, 4]
            .into_iter()
            .take_while(|&gangs| {
                gangs as usize <= most
                    && (may_spill || gangs * pressure <= available)
                    && 4 * time(gangs) <= 3 * time(gangs / 2)
            })
            .last()
    };
    innermost.map(count_for).min().flatten().map(|gangs| gangs as usize)
}
