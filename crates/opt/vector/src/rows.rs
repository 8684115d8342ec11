//! `transpose-gathers`: gathers of adjacent 32-bit elements, such as the members of `points[index]`, become one short
//! load for each lane and a transposition.
//!
//! A row runs from the first to the last element that the gathers read, so it cannot fault. An inactive lane reads a
//! scratch slot.

use crate::access::{LaneAccess, uniform_pointer};
use crate::indexed::Indexed;
use crate::strided::concatenate;
use lanewright_analysis::{Footprint, MemorySsa};
use lanewright_ir::{Align, Builder, CastOp, Flags, List, Type, Value};
use lanewright_transform::Editor;

const ROW: u32 = 4;
const ELEMENT_BYTES: i64 = 4;

struct Member {
    access: LaneAccess,
    footprint: Footprint,
    column: i64,
}

fn fits_a_row(access: &LaneAccess) -> bool {
    let is_number = access.element == Type::I32 || access.element == Type::FLOAT;
    !access.is_store && is_number && access.lanes.is_power_of_two() && access.lanes >= ROW
}

/// The elements by which each lane's address exceeds the leader's.
fn distance(leader: &Footprint, other: &Footprint) -> Option<i64> {
    let mut distances = other.offsets.iter().zip(&leader.offsets).map(|(a, b)| a.wrapping_sub(*b));
    let first = distances.next().filter(|first| first % ELEMENT_BYTES == 0)?;
    distances.all(|distance| distance == first).then_some(first / ELEMENT_BYTES)
}

/// The leader and the later gathers that fit in a row with it.
fn row(f: &Editor, memory: &mut MemorySsa, leader: Footprint) -> Option<Vec<Member>> {
    let admits = |members: &[Footprint], other: &Footprint| {
        let is_near =
            |member: &Footprint| distance(member, other).is_some_and(|columns| columns.unsigned_abs() < ROW.into());
        LaneAccess::of(f, other.inst).is_some_and(|other| fits_a_row(&other)) && members.iter().all(is_near)
    };
    let footprints = memory.group(f.view(), f.gang()?, leader, admits);
    let lowest = footprints.iter().min_by_key(|footprint| distance(&footprints[0], footprint))?.clone();
    let member = |footprint: Footprint| {
        Some(Member { access: LaneAccess::of(f, footprint.inst)?, column: distance(&lowest, &footprint)?, footprint })
    };
    footprints.into_iter().map(member).collect()
}

/// Shuffles within each group of four lanes. An index of 4 or more picks from `second`.
fn shuffle_fours(b: &mut Builder, first: Value, second: Value, pattern: [u32; 4]) -> Value {
    let lanes = b.cx.lanes(b.type_of(first)).unwrap_or(ROW);
    let source = |lane: u32| {
        let index = pattern[(lane % ROW) as usize];
        lane - lane % ROW + index % ROW + index / ROW * lanes
    };
    b.shuffle(first, second, &Vec::from_iter((0..lanes).map(source)))
}

fn transpose(f: &mut Editor, members: &[Member], scratch: &mut Option<Value>) {
    let (cx, leader) = (f.cx, members[0].access);
    let width = members.iter().map(|member| member.column as u32 + 1).fold(1, u32::max);
    let lowest = members.iter().find(|member| member.column == 0).expect("columns count from the lowest");
    if width == 1 || cx.address_space(f.type_of(lowest.footprint.base)) != Some(0) {
        return;
    }
    let Some(table) = Indexed::of(f, &leader, &lowest.footprint) else { return };
    let (is_all_on, constants) = (cx.is_all_ones(leader.mask), &lowest.footprint.offsets);
    let is_regular = is_all_on && lowest.footprint.has_uniform_origin(f.view());
    let mut b = f.before(leader.inst);
    let origin = is_regular.then(|| uniform_pointer(&mut b, &lowest.footprint, constants[0]));
    let masked = (!is_all_on).then(|| {
        let slot = *scratch.get_or_insert_with(|| b.entry_alloca(Type::I128, Align::of(16)));
        let (pointers, slots) = (table.pointers(&mut b), b.splat(slot, leader.lanes));
        b.select(leader.mask, pointers, slots)
    });
    let padding = Vec::from_iter((0..ROW).map(|column| if column < width { column } else { List::POISON_LANE }));
    let mut load_row = |lane: u32| {
        let pointer = match (origin, masked) {
            (Some(origin), _) => b.offset(Flags::NONE, origin, constants[lane as usize].wrapping_sub(constants[0])),
            (_, Some(pointers)) => b.extract_lane(pointers, lane),
            _ => table.pointer_in_lane(&mut b, table.indices, lane),
        };
        let row = b.load(cx.vector_type(Type::FLOAT, width), pointer, lowest.access.align);
        b.swizzle(row, &padding)
    };
    let rows: Vec<Value> = (0..leader.lanes).map(&mut load_row).collect();
    let [first, second, third, fourth] = [0, 1, 2, 3]
        .map(|start| concatenate(&mut b, &Vec::from_iter(rows[start..].iter().copied().step_by(ROW as usize))));
    let mut halves = [None; 2];
    let mut column = |member: &Member| {
        let column = member.column;
        let (half, pattern) = (column as usize / 2, if column < 2 { [0, 4, 1, 5] } else { [2, 6, 3, 7] });
        let [low, high] = *halves[half].get_or_insert_with(|| {
            [(first, second), (third, fourth)].map(|(x, y)| shuffle_fours(&mut b, x, y, pattern))
        });
        let lanes = shuffle_fours(&mut b, low, high, if column % 2 == 0 { [0, 1, 4, 5] } else { [2, 3, 6, 7] });
        b.cast(CastOp::BitCast, lanes, b.type_of(member.access.values))
    };
    let columns: Vec<Value> = members.iter().map(&mut column).collect();
    for (member, loaded) in members.iter().zip(columns) {
        // Its operands may have been members too.
        LaneAccess::of(f, member.access.inst).expect("it is a gather").finish(f, Some(loaded));
    }
}

pub fn transpose_gathers(f: &mut Editor) {
    let gathers = LaneAccess::all(f);
    if gathers.len() < 2 || !f.cpu().has_vectors() {
        return;
    }
    // Rows are only read, and the groups of later reads do not depend on them.
    let (mut memory, mut scratch) = (f.memory_ssa(), None);
    for inst in gathers {
        if f.is_placed(inst)
            && memory.is_access(inst)
            && let Some((_, leader)) = LaneAccess::with_footprint(f, inst).filter(|pair| fits_a_row(&pair.0))
            && let Some(members) = row(f, &mut memory, leader)
        {
            transpose(f, &members, &mut scratch);
        }
    }
}
