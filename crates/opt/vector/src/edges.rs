//! `test-adjacent`: a gather whose index counts up, but is clamped or wrapped at the edges of an array, first tests
//! whether its lanes are adjacent. Away from the edges they are, and it is one load.

use crate::gathers::indexed;
use crate::lane_address::{LaneAccess, LaneAddress};
use lanewright_analysis::View;
use lanewright_ir::{BinOp, CastOp, Flags, Inst, IntPred, Intrinsic, Op, Position, Type, Value};
use lanewright_transform::Editor;

/// Each adds a branch, so only this many gathers of a function are changed.
const MAX_GATHERS: usize = 64;

/// Whether each lane is likely to be one more than the lane before it.
fn usually_counts_up(f: View, value: Value, depth: u32) -> bool {
    if let Some(lanes) = value.as_constant().and_then(|constant| f.cx.members(constant)) {
        return lanes
            .windows(2)
            .all(|pair| f.cx.as_i64(pair[0]).is_some_and(|low| f.cx.as_i64(pair[1]) == low.checked_add(1)));
    }
    let Some((op, operands)) = f.definition(value).filter(|_| depth > 0) else { return false };
    let counts = |index: usize| usually_counts_up(f, operands[index], depth - 1);
    let is_uniform = |index: usize| f.as_splat(operands[index]).is_some();
    let is_long = |index: usize| is_uniform(index) && f.cx.as_int(operands[index]).is_none_or(|period| period >= 63);
    match op {
        Op::Binary(BinOp::Add | BinOp::Or)
        | Op::Intrinsic(Intrinsic::SMin | Intrinsic::SMax | Intrinsic::UMin | Intrinsic::UMax, _) => {
            (is_uniform(1) && counts(0)) || (is_uniform(0) && counts(1))
        }
        Op::Binary(BinOp::Sub) => is_uniform(1) && counts(0),
        Op::Binary(BinOp::And | BinOp::SRem | BinOp::URem) => is_long(1) && counts(0),
        Op::Cast(CastOp::SExt | CastOp::ZExt) | Op::Intrinsic(Intrinsic::Abs, _) => counts(0),
        Op::Select => {
            let Some((Op::ICmp(_), sides)) = f.definition(operands[0]) else { return false };
            sides.iter().any(|&side| usually_counts_up(f, side, depth - 1)) && (counts(1) || counts(2))
        }
        _ => false,
    }
}

fn test_adjacent(f: &mut Editor, inst: Inst) -> Option<()> {
    let access = LaneAccess::of(f, inst).filter(|access| !access.is_store && f.cx.is_all_ones(access.mask))?;
    let address = LaneAddress::of(f, &access)?;
    let &[term] = &address.varying[..] else { return None };
    let is_level = address.constants.iter().all(|&constant| constant == address.constants[0]);
    (is_level && term.scale == access.size && usually_counts_up(f.view(), term.value, 8)).then_some(())?;
    let table = indexed(f, &access, &address).filter(|table| access.size % table.scale == 0)?;

    let (cx, ty, head) = (f.cx, f.type_of(inst), f.block_of(inst));
    let mut b = f.before(inst);
    let first = b.extract_lane(table.indices, 0);
    let steps = cx.int_vector(Type::I32, (0..access.lanes).map(|lane| i64::from(lane) * access.size / table.scale));
    let start = b.splat(first, access.lanes);
    let adjacent = b.binary(BinOp::Add, start, steps.into());
    let strays = b.icmp(IntPred::Ne, table.indices, adjacent);
    let is_at_edge = b.any(strays);

    let join = f.split_block(f.next_inst(inst)?);
    let (jump, whole) = (f.terminator(head), f.body.add_block_after(head));
    let edge = f.body.add_block_after(whole);
    let branch = f.before(jump).cond_br(is_at_edge, edge, whole);
    f.body.erase(jump);
    f.set_branch_weights(branch, &[1, 16]);
    f.body.place(inst, Position::End(edge));
    f.at_end(edge).br(join);
    let mut b = f.at_end(whole);
    let pointer = b.gep(Flags::NONE, table.step(&b), table.base, &[first]);
    let loaded = b.load(ty, pointer, access.align.at_offset(access.size as u64));
    b.br(join);
    let merged = f.at_end(join).phi(join, ty, &[]);
    f.body.replace_uses(inst, merged);
    f.body.add_entry(merged, whole, loaded);
    f.body.add_entry(merged, edge, inst);
    Some(())
}

pub fn test_adjacent_gathers(f: &mut Editor) {
    // Splitting a block moves what follows, so the last go first.
    let mut left = if f.goal.is_speed() { MAX_GATHERS } else { 0 };
    for inst in LaneAccess::all(f).into_iter().rev() {
        left -= usize::from(left > 0 && test_adjacent(f, inst).is_some());
    }
}
