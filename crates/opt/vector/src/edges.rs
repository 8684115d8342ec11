//! `test-adjacent`: a gather or a scatter whose index counts up, but is clamped or may wrap at the edges of an array, first
//! tests whether its active lanes are adjacent. Away from the edges they are, and it is one access. Likewise a store
//! that is masked only at the edges first tests whether all lanes are on.

use crate::access::LaneAccess;
use crate::indexed::Indexed;
use lanewright_analysis::{Recurrences, View};
use lanewright_ir::{BinOp, Block, Flags, Inst, IntPred, Intrinsic, Op, Position, Type, Value};
use lanewright_transform::Editor;

/// Each adds a branch, so only this many accesses of a function are changed.
const MAX_ACCESSES: usize = 64;
/// How many parts of a mask are looked at.
const MAX_MASKS: usize = 24;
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

/// Leaves the access for the edges. Returns an empty block for the usual case, the access's block, and where they join.
pub(crate) fn set_aside(f: &mut Editor, inst: Inst, is_at_edge: Value) -> [Block; 3] {
    let head = f.block_of(inst);
    let join = f.split_block(f.next_inst(inst).expect("a terminator follows"));
    let (jump, whole) = (f.terminator(head), f.body.add_block_after(head));
    let edge = f.body.add_block_after(whole);
    let branch = f.before(jump).cond_br(is_at_edge, edge, whole);
    f.body.erase(jump);
    f.set_branch_weights(branch, &WEIGHTS);
    f.body.place(inst, Position::End(edge));
    f.at_end(edge).br(join);
    [whole, edge, join]
}

fn test_adjacent(f: &mut Editor, access: &LaneAccess, table: &Indexed) {
    let LaneAccess { inst, mask, lanes, size, .. } = *access;
    let (cx, ty, step) = (f.cx, f.type_of(access.values), size / table.scale);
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

    let [whole, edge, join] = set_aside(f, inst, is_at_edge);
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

/// Whether the mask only keeps an index that counts up within uniform bounds, so that it is full away from the edges.
pub(crate) fn is_usually_full(f: View, mask: Value) -> bool {
    let (mut seen, mut done, mut moves, mut recurrences) = (vec![mask], 0, false, Recurrences::over_lanes(f));
    while let Some(&mask) = seen.get(done) {
        done += 1;
        let parts: &[Value] = match f.definition(mask) {
            _ if done > MAX_MASKS => return false,
            _ if mask.is_constant() || f.as_splat(mask).is_some() => &[],
            Some((Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor) | Op::Select | Op::Phi, parts)) => parts,
            Some((Op::ICmp(pred), sides)) if pred != IntPred::Eq => {
                for &side in sides {
                    match recurrences.of(side).and_then(|sum| recurrences.usual_lane_step(&sum)) {
                        _ if side.is_constant() => {}
                        Some(step) => moves |= step != 0,
                        None => return false,
                    }
                }
                &[]
            }
            _ => return false,
        };
        let new = Vec::from_iter(
            parts.iter().copied().filter(|part| f.cx.is_vector(f.type_of(*part)) && !seen.contains(part)),
        );
        seen.extend(new);
    }
    moves
}

/// Makes a masked store a plain one when all lanes are on. Without mask registers, some CPUs take twenty cycles for it.
pub(crate) fn try_plain_store(f: &mut Editor, store: Inst) {
    let (&[values, pointer, mask], align) = (f.operands(store), f.argument_align(store, 1)) else { return };
    let mut b = f.before(store);
    let is_full = b.intrinsic(Intrinsic::ReduceAnd, Type::I1, &[mask]);
    let is_at_edge = b.not(is_full);
    let (location, [whole, _, join]) = (f.location(store), set_aside(f, store, is_at_edge));
    let mut b = f.at_end(whole);
    b.location = location;
    b.store(values, pointer, align);
    b.br(join);
}

pub fn test_adjacent_gathers(f: &mut Editor) {
    if !f.goal.is_speed() {
        return;
    }
    crate::neighbours::test_neighbours(f);
    let mut left = MAX_ACCESSES;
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
