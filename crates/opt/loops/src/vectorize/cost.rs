//! What a round costs as it is, and what several cost in lanes.

use super::accesses::{Guard, Layout, Planned};
use super::expansion::Expansion;
use super::plan::Plan;
use lanewright_analysis::{LoopForest, LoopId};
use lanewright_cpu::{LANE_MOVE, Lanewise, Operand};
use lanewright_ir::{Inst, Op, Type, Value};
use lanewright_transform::Editor;

/// Counting, and the branch.
const LOOP: u32 = 2;
/// A branch inside the loop, which the data may well decide at random.
const BRANCH: u32 = 3;
/// Loops with at most this many vector operations fill four registers with each, or two.
const TINY: usize = 10;
const SMALL: usize = 32;
const MAX_LANES: u32 = 128;
/// A masked store that the CPU lacks takes a test for each lane, but none where all lanes agree.
const SCALARIZED_STORE: u32 = 2;
const MAX_SCALARIZED_LANES: u32 = 16;

/// `is_uniform` is asked of the last operand.
pub(crate) fn operation(f: &Editor, inst: Inst, is_uniform: impl Fn(Value) -> bool) -> Lanewise {
    let (op, operands, to) = (f.op(inst), f.operands(inst), f.type_of(inst));
    let last = match operands.last() {
        Some(last) if last.is_constant() && is_uniform(*last) => Operand::Constant,
        Some(&last) if is_uniform(last) => Operand::Uniform,
        _ => Operand::Varying,
    };
    let from = operands.get(usize::from(op == Op::Select)).map_or(to, |&first| f.type_of(first));
    Lanewise { op, from, to, last }
}

/// In halves, as a conditional block counts half.
fn of_scalar_round(f: &Editor, loops: &LoopForest, id: LoopId, plan: &Plan) -> u32 {
    let of_inst = |inst: Inst| {
        let cost = match f.op(inst) {
            Op::CondBr if plan.branches.contains(&inst) => BRANCH,
            Op::CondBr if plan.searches.contains(&inst) => 1,
            Op::Switch => 2 * BRANCH,
            _ if !plan.widened.contains(&inst) => 0,
            _ => f.cpu().scalar_cost(operation(f, inst, |value| loops.is_invariant(f, id, value))),
        };
        cost * if plan.conditional.contains(&f.block_of(inst)) { 1 } else { 2 }
    };
    loops.insts(f, id).map(of_inst).sum::<u32>() + LOOP
}

fn is_scalarized(f: &Editor, planned: &Planned) -> bool {
    planned.guard == Guard::Masked && !f.cpu().has_masked_access(f.cx.store_size(planned.ty))
}

fn of_access(f: &Editor, plan: &Plan, planned: &Planned, lanes: u32) -> u32 {
    let (bits, is_write) = (f.cx.size_in_bits(planned.ty) as u32, planned.access.is_write);
    let registers = f.cpu().registers_for_lanes(bits, lanes);
    let each = match planned.guard {
        Guard::None => 1,
        Guard::Blended => 3,
        Guard::Masked if f.cpu().has_mask_registers() => 1,
        Guard::Masked if is_scalarized(f, planned) => SCALARIZED_STORE * lanes / registers,
        Guard::Masked => 2 + 6 * u32::from(is_write),
    };
    // Bytes and halves have few shuffles without `pshufb`.
    let is_clumsy = bits < 32 && f.cpu().triple.is_x86() && !f.cpu().has(lanewright_cpu::Feature::Ssse3);
    let inst = &planned.access.inst;
    if let Some(record) = plan.records.iter().find(|own| own.stores.contains(inst) || own.own_loads.contains(inst)) {
        return registers * (1 + u32::from(is_write) * record.shuffles * if is_clumsy { 4 } else { 1 });
    }
    match planned.layout {
        Layout::Same => 2 * u32::from(is_write),
        Layout::Forward => registers * each,
        Layout::Backward => registers * (each + if is_clumsy { 5 } else { 1 }),
        Layout::Interleaved { period, width, .. } => {
            let shuffles = if is_clumsy && period > 2 {
                4 * period
            } else if period > 4 && !period.is_power_of_two() {
                3 * period
            } else if period == 2 && bits >= 32 {
                1
            } else {
                period
            };
            registers * (period.div_ceil(width) + shuffles)
        }
        Layout::Strided => lanes * (1 + LANE_MOVE),
        Layout::Scattered => lanes * (1 + 2 * LANE_MOVE),
    }
}

fn of_vector_round(f: &Editor, loops: &LoopForest, id: LoopId, plan: &Plan, lanes: u32) -> Option<u32> {
    let cpu = f.cpu();
    let masks = cpu.registers_for_lanes(32, lanes);
    let of_inst = |&inst: &Inst| {
        let lanewise = operation(f, inst, |value| loops.is_invariant(f, id, value));
        let registers = || cpu.registers_for_lanes(f.cx.size_in_bits(lanewise.to) as u32, lanes);
        match plan.access(inst) {
            Some(planned) => Some(of_access(f, plan, planned, lanes)),
            None if plan.counters.contains_key(&inst) || plan.delayed.contains(&inst) => Some(registers()),
            None if plan.reductions.iter().any(|reduction| reduction.phi == inst) => Some(0),
            None if f.is_phi(inst) => {
                let choice = cpu.lanewise_cost(f.cx, Lanewise { op: Op::Select, ..lanewise }, lanes)?;
                Some(choice * (f.operands(inst).len() as u32 - 1))
            }
            None => match Expansion::of(f, inst) {
                Some(own) => Some(own.cost() * cpu.registers_for_lanes(f.cx.size_in_bits(lanewise.from) as u32, lanes)),
                None => cpu.lanewise_cost(f.cx, lanewise, lanes),
            },
        }
    };
    let ways = plan
        .branches
        .iter()
        .chain(&plan.searches)
        .map(|&branch| (2 * f.targets(branch).len() as u32).saturating_sub(3));
    Some(plan.widened.iter().map(of_inst).sum::<Option<u32>>()? + masks * ways.sum::<u32>() + LOOP)
}

/// Whether that many lanes are clearly quicker than the loop as it is.
pub(super) fn pays(f: &Editor, loops: &LoopForest, id: LoopId, plan: &Plan, lanes: u32) -> bool {
    // The stores of two arms would each take the tests that the loop as it is makes once.
    let is_scalarized = |planned: &&Planned| is_scalarized(f, planned);
    let mut arms = plan.accesses.iter().filter(is_scalarized).map(|planned| f.block_of(planned.access.inst));
    arms.next().is_none_or(|first| arms.all(|arm| arm == first))
        && of_vector_round(f, loops, id, plan, lanes)
            .is_some_and(|cost| 2 * cost * 9 <= lanes * of_scalar_round(f, loops, id, plan) * 8)
}

/// Several registers at a time hide the latency of a sum, and spread the loop's own cost. A long round needs its
/// registers, and has work enough.
pub(super) fn most_lanes(f: &Editor, plan: &Plan, is_long: bool) -> u32 {
    let bits = |ty: Type| (f.cx.size_in_bits(ty) as u32).max(8);
    let moved = plan.accesses.iter().filter(|planned| planned.layout != Layout::Same).map(|planned| bits(planned.ty));
    let carried = plan.reductions.iter().map(|reduction| bits(f.type_of(reduction.phi)));
    let computed = plan.widened.iter().filter(|&&inst| plan.access(inst).is_none()).map(|&inst| bits(f.type_of(inst)));
    let (stored, register) = (moved.chain(carried).max().unwrap_or(32), f.cpu().preferred_register_bits());
    let is_plain =
        plan.accesses.iter().all(|planned| matches!(planned.layout, Layout::Same | Layout::Forward | Layout::Backward));
    let registers = match plan.widened.len() {
        ..=TINY if is_plain && (register > 128 || is_long) && plan.searches.is_empty() => 4,
        ..=SMALL if is_plain => 2,
        _ => 1,
    };
    // What is only computed in wide lanes may fill twice as many.
    let widest = computed.max().unwrap_or(8).max(stored);
    let most =
        if plan.accesses.iter().any(|planned| is_scalarized(f, planned)) { MAX_SCALARIZED_LANES } else { MAX_LANES };
    (registers * register / stored).min(registers.max(2) * 2 * register / widest).min(most)
}
