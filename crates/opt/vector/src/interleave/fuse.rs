//! Where a gang's bytes or halves fill only part of a register, several gangs share each instruction.

use super::memory::Traffic;
use super::plan::Plan;
use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{Block, Inst, Op, Position, Value};
use lanewright_transform::{Copies, Editor};
use rustc_hash::FxHashMap;

const MAX_GANGS: u64 = 4;

/// The vector that an instruction computes or stores.
fn data(f: &Editor, inst: Inst) -> Option<Value> {
    Some(if matches!(f.op(inst), Op::Store(_)) { f.operand(inst, 0) } else { inst.into() })
        .filter(|&value| f.cx.is_vector(f.type_of(value)))
}

/// How many gangs fill a register, if the loop only streams through arrays and computes lane by lane.
pub(super) fn gang_count(f: &Editor, loops: &LoopForest, id: LoopId, plan: &Plan, traffic: &Traffic) -> Option<usize> {
    let (view, &[block]) = (f.view(), &loops[id].blocks[..]) else { return None };
    let is_fusable = |inst: Inst| {
        let Some(vector) = data(f, inst) else {
            let is_counter = plan.counters.iter().any(|counter| counter.phi == inst);
            let is_control = view.is_pure(inst) || is_counter || f.op(inst) == Op::CondBr;
            return is_control && f.operands(inst).iter().all(|&operand| !f.cx.is_vector(f.type_of(operand)));
        };
        let (ty, is_alike) = (f.type_of(vector), |&operand: &Value| {
            f.cx.is_vector(f.type_of(operand)) || loops.is_invariant(f, id, operand)
        });
        f.users(inst).all(|user| f.block_of(user) == block)
            && match f.op(inst) {
                Op::Load(access) | Op::Store(access) => {
                    let is_dense = traffic.stride(inst).is_some_and(|bytes| 8 * bytes == f.cx.size_in_bits(ty).into());
                    access.is_plain() && f.cx.int_bits(ty).is_none_or(|bits| bits % 8 == 0) && is_dense
                }
                _ => view.is_lanewise(inst) && f.operands(inst).iter().all(is_alike),
            }
    };
    if !f.insts(block).all(is_fusable) {
        return None;
    }
    let accessed = f
        .insts(block)
        .filter(|&inst| matches!(f.op(inst), Op::Load(_) | Op::Store(_)))
        .filter_map(|inst| data(f, inst));
    let least_bits = accessed.map(|vector| f.cx.size_in_bits(f.type_of(vector))).min()?;
    let is_narrow = |inst: Inst| {
        data(f, inst).is_some_and(|vector| f.cx.int_bits(f.type_of(vector)).is_some_and(|bits| bits == 8 || bits == 16))
    };
    Some((u64::from(f.cpu().register_bits()) / least_bits).min(MAX_GANGS) as usize)
        .filter(|&gangs| gangs > 1 && f.insts(block).any(is_narrow))
}

/// Copies a vector instruction once, with the lanes of all gangs. False for any other instruction.
pub(super) fn copy(
    f: &mut Editor,
    inst: Inst,
    block: Block,
    first: &Copies,
    gangs: u32,
    fused: &mut FxHashMap<Value, Value>,
) -> bool {
    let cx = f.cx;
    let Some(lanes) = data(f, inst).and_then(|vector| cx.lanes(f.type_of(vector))) else { return false };
    let mut operands = f.operands(inst).to_vec();
    for operand in &mut operands {
        let is_vector = cx.is_vector(f.type_of(*operand));
        let repeated =
            || f.at_end(block).swizzle(*operand, &Vec::from_iter((0..lanes * gangs).map(|lane| lane % lanes)));
        *operand = if is_vector { *fused.entry(*operand).or_insert_with(repeated) } else { first.value(*operand) };
    }
    let copy = f.body.create_like(None, inst, &operands);
    if cx.is_vector(f.type_of(inst)) {
        f.body.set_type(copy, cx.vector_type(cx.scalar_type(f.type_of(inst)), lanes * gangs));
    }
    f.body.place(copy, Position::End(block));
    fused.insert(inst.into(), copy.into());
    true
}
