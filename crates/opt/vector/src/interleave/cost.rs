//! How many gangs to run at once: enough to fill the cycles that one spends waiting, if the registers hold them.

use super::plan::Plan;
use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{BinOp, CastOp, Flags, Inst, Intrinsic, Op};
use lanewright_transform::{Editor, Family};
use rustc_hash::FxHashMap;

/// In thirds of a cycle, as a CPU starts about three vector operations in each.
const CYCLE: u32 = 3;
/// The waiting operations that a CPU holds. It overlaps shorter rounds by itself.
const WINDOW: u32 = 18;

/// The cycles until the result is ready, and the thirds of a cycle that the operation takes from others.
fn timing(f: &Editor, inst: Inst) -> (u32, u32) {
    let is_fused = || {
        let is_sum = |user: Inst| matches!(f.op(user), Op::Binary(BinOp::FAdd | BinOp::FSub));
        f.flags(inst).has(Flags::CONTRACT) && f.cpu().has("avx2") && f.users(inst).all(is_sum)
    };
    let (latency, slots) = match f.op(inst) {
        Op::Phi | Op::Freeze | Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::SExt) | Op::Br | Op::CondBr => (0, 0),
        Op::Binary(BinOp::FMul) if is_fused() => (1, 0),
        Op::Binary(BinOp::FMul | BinOp::FAdd | BinOp::FSub | BinOp::Mul) | Op::FCmp(_) | Op::Cast(_) => (3, 1),
        Op::Intrinsic(Intrinsic::Fma | Intrinsic::RcpEstimate | Intrinsic::RsqrtEstimate, _) => (4, 1),
        Op::Binary(BinOp::FDiv) | Op::Intrinsic(Intrinsic::Sqrt, _) => (12, 8),
        Op::Binary(op) if op.is_division() => (24, 20),
        Op::Intrinsic(Intrinsic::Gather | Intrinsic::Scatter, _) => (26, 40),
        Op::Call(_) => (0, 100),
        Op::Load(_) | Op::Store(_) => (1, 1),
        _ => (2, 1),
    };
    (latency, slots * registers(f, inst).max(1))
}

fn registers(f: &Editor, inst: Inst) -> u32 {
    let ty = f.type_of(inst);
    if f.cx.is_vector(ty) { (f.cx.size_in_bits(ty) as u32).div_ceil(f.cpu().register_bits()) } else { 0 }
}

/// The longest chain through the instructions of a loop, after each of several rounds.
fn chain_lengths<const ROUNDS: usize>(f: &Editor, insts: &[Inst]) -> [u32; ROUNDS] {
    let mut ready: FxHashMap<Inst, u32> = FxHashMap::default();
    std::array::from_fn(|_| {
        for &inst in insts {
            let start = f.operands(inst).iter().filter_map(|operand| ready.get(&operand.as_inst()?)).max();
            ready.insert(inst, start.unwrap_or(&0) + CYCLE * timing(f, inst).0);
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
    let available = if f.cpu().family == Family::X86 && !f.cpu().has("avx512f") { 16 } else { 32 };
    let headers = loops[id].blocks.iter().filter(|&&block| loops.is_header(block) && !plan.is_apart(block));
    let innermost =
        headers.filter_map(|&header| loops.loop_of(header)).filter(|&inner| loops[inner].children.is_empty());
    let count_for = |inner: LoopId| {
        let insts: Vec<Inst> = loops.insts(f, inner).filter(|&inst| !plan.is_apart(f.block_of(inst))).collect();
        let own = insts.iter().filter(|inst| plan.is_own.contains(inst));
        let work = own.map(|&inst| timing(f, inst).1).sum::<u32>().max(1);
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
