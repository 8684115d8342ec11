//! Where a gang's bytes or halves fill only part of a register, several gangs share each instruction.

use super::memory::stride;
use super::plan::Plan;
use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{Block, Inst, Op, Position, Value};
use lanewright_transform::{Copies, Editor};
use rustc_hash::FxHashMap;

/// The vector that an instruction computes or stores.
fn data(f: &Editor, inst: Inst) -> Option<Value> {
    Some(if matches!(f.op(inst), Op::Store(_)) { f.operand(inst, 0) } else { inst.into() })
        .filter(|&value| f.cx.is_vector(f.type_of(value)))
}

/// How many gangs fill a register, if the loop only streams through arrays and computes lane by lane.
pub(super) fn gang_count(f: &Editor, loops: &LoopForest, id: LoopId, plan: &Plan) -> Option<usize> {
    let (view, &[block]) = (f.view(), &loops[id].blocks[..]) else { return None };
    let mut least_bits = u64::MAX;
    for inst in f.insts(block) {
        let Some(vector) = data(f, inst) else {
            let is_scalar = |operand: &Value| !f.cx.is_vector(f.type_of(*operand));
            let is_counter = plan.counters.iter().any(|counter| counter.phi == inst);
            let is_control = view.is_pure(inst) || is_counter || f.op(inst) == Op::CondBr;
            (is_control && f.operands(inst).iter().all(is_scalar)).then_some(())?;
            continue;
        };
        let (ty, operands) = (f.type_of(vector), f.operands(inst));
        f.users(inst).all(|user| f.block_of(user) == block).then_some(())?;
        if let Op::Load(access) | Op::Store(access) = f.op(inst) {
            let (bits, step) =
                (f.cx.size_in_bits(ty), stride(view, loops, id, plan, &view.address(*operands.last()?))?);
            (access.is_plain()
                && f.cx.int_bits(ty).is_none_or(|bits| bits % 8 == 0)
                && step.checked_mul(8)? == bits as i64)
                .then_some(())?;
            least_bits = least_bits.min(bits);
        } else {
            let is_alike = |&operand: &Value| f.cx.is_vector(f.type_of(operand)) || loops.is_invariant(f, id, operand);
            (crate::is_lanewise(f, inst) && operands.iter().all(is_alike)).then_some(())?;
        }
    }
    let is_narrow = |inst: Inst| {
        data(f, inst).is_some_and(|vector| f.cx.int_bits(f.type_of(vector)).is_some_and(|bits| bits == 8 || bits == 16))
    };
    Some((u64::from(f.cpu().register_bits()) / least_bits).min(4) as usize)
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
