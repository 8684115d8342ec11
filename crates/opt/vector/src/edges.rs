//! `test-adjacent`: a gather or a scatter whose index counts up, but is clamped or may wrap at the edges of an array, first
//! tests whether its active lanes are adjacent. Away from the edges they are, and it is one access.

use crate::access::LaneAccess;
use crate::indexed::Indexed;
use lanewright_analysis::Recurrences;
use lanewright_ir::{BinOp, Flags, Inst, IntPred, Intrinsic, Position, Type, Value};
use lanewright_transform::Editor;

/// Each adds a branch, so only this many accesses of a function are changed.
const MAX_ACCESSES: usize = 64;
/// How often the lanes are taken to be apart, and how often adjacent.
const WEIGHTS: [u64; 2] = [1, 16];

fn usually_adjacent(f: &mut Editor, inst: Inst) -> Option<(LaneAccess, Indexed)> {
    let (access, footprint) = LaneAccess::with_footprint(f, inst)?;
    let is_level = footprint.offsets.iter().all(|&offset| offset == footprint.offsets[0]);
    if !is_level || Recurrences::over_lanes(f.view()).usual_lane_step(&footprint.origin)? != access.size.into() {
        return None;
    }
    Indexed::of(f, &access, &footprint).filter(|table| access.size % table.scale == 0).map(|table| (access, table))
}

fn test_adjacent(f: &mut Editor, access: &LaneAccess, table: &Indexed) {
    let LaneAccess { inst, mask, lanes, size, .. } = *access;
    let (cx, ty, head, step) = (f.cx, f.type_of(access.values), f.block_of(inst), size / table.scale);
    let indices = if cx.is_all_ones(mask) { table.indices } else { f.frozen_before(table.indices, inst) };
    let mut b = f.before(inst);
    // Indices that count up across the end of their type are not adjacent.
    let (first, last_start) =
        (b.extract_lane(indices, 0), b.int(Type::I32, i64::from(i32::MAX) - i64::from(lanes) * step));
    let first = if table.is_short { first } else { b.intrinsic(Intrinsic::SMin, Type::I32, &[first, last_start]) };
    let (start, steps) =
        (b.splat(first, lanes), cx.int_vector(Type::I32, (0..lanes).map(|lane| i64::from(lane) * step)));
    let adjacent = b.binary(BinOp::Add, start, steps.into());
    let strays = b.icmp(IntPred::Ne, indices, adjacent);
    let strays = b.logical_and(mask, strays);
    let is_at_edge = b.any(strays);

    let join = f.split_block(f.next_inst(inst).expect("a terminator follows"));
    let (jump, whole) = (f.terminator(head), f.body.add_block_after(head));
    let edge = f.body.add_block_after(whole);
    let branch = f.before(jump).cond_br(is_at_edge, edge, whole);
    f.body.erase(jump);
    f.set_branch_weights(branch, &WEIGHTS);
    f.body.place(inst, Position::End(edge));
    f.at_end(edge).br(join);
    let (location, mut b) = (f.location(inst), f.at_end(whole));
    b.location = location;
    let (pointer, align) =
        (b.gep(Flags::NONE, table.step(&b), table.base, &[first]), access.align.at_offset(size as u64));
    let result: Value = if access.is_store {
        b.masked_store(access.values, pointer, align, mask).into()
    } else {
        b.masked_load(pointer, align, mask, access.values)
    };
    b.br(join);
    if !access.is_store {
        let merged = f.at_end(join).phi(join, ty, &[]);
        f.body.replace_uses(inst, merged);
        f.body.add_entry(merged, whole, result);
        f.body.add_entry(merged, edge, inst);
    }
}

pub fn test_adjacent_gathers(f: &mut Editor) {
    let mut left = if f.goal.is_speed() { MAX_ACCESSES } else { 0 };
    // Splitting a block moves what follows, so the last go first.
    for inst in LaneAccess::all(f).into_iter().rev() {
        if left > 0
            && let Some((access, table)) = usually_adjacent(f, inst)
        {
            test_adjacent(f, &access, &table);
            left -= 1;
        }
    }
}
