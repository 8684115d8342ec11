//! `transpose-gathers`: gathers of adjacent 32-bit elements, such as the members of `points[index]`, become one short
//! load for each lane and a transposition.
//!
//! A row runs from the first to the last element that the gathers read, so it cannot fault. An inactive lane reads a
//! scratch slot.

use crate::gathers::indexed;
use crate::lane_address::{LaneAccess, LaneAddress};
use crate::strided::concatenate;
use lanewright_ir::{Align, Builder, CastOp, Flags, Inst, List, Type, Value};
use lanewright_transform::Editor;

/// How far apart, in instructions, the members of a group may be.
const REACH: usize = 200;
const ROW: u32 = 4;
const ELEMENT_BYTES: i64 = 4;

struct Member {
    access: LaneAccess,
    address: LaneAddress,
}

impl Member {
    fn of(f: &Editor, inst: Inst) -> Option<Member> {
        let is_number = |element: Type| element == Type::I32 || element == Type::FLOAT;
        let access = LaneAccess::of(f, inst).filter(|access| {
            !access.is_store && is_number(access.element) && access.lanes.is_power_of_two() && access.lanes >= ROW
        })?;
        Some(Member { access, address: LaneAddress::of(f, &access)? })
    }

    /// The elements by which each lane's address exceeds the other member's.
    fn distance_from(&self, other: &Member) -> Option<i64> {
        let mut distances =
            self.address.constants.iter().zip(&other.address.constants).map(|(a, b)| a.wrapping_sub(*b));
        let first = distances.next().filter(|first| first % ELEMENT_BYTES == 0)?;
        let is_alike = self.access.mask == other.access.mask && self.address.has_same_origin(&other.address);
        (is_alike && distances.all(|distance| distance == first)).then_some(first / ELEMENT_BYTES)
    }
}

/// The leader and the later gathers that fit in a row with it, each with its column.
fn collect(f: &Editor, leader: Member) -> Vec<(Member, i64)> {
    let (view, first) = (f.view(), leader.access.inst);
    let (mut members, mut least, mut most) = (vec![(leader, 0)], 0, 0);
    let later = std::iter::successors(f.next_inst(first), |&inst| f.next_inst(inst)).take(REACH);
    let mut aliases = lanewright_analysis::Aliases::default();
    let place = view.place(members[0].0.address.base, None);
    for inst in later.take_while(|&inst| view.always_continues(inst) && !aliases.effect_on(view, inst, &place).writes())
    {
        let Some(other) = Member::of(f, inst) else { continue };
        if let Some(column) = other.distance_from(&members[0].0).filter(|&at| most.max(at) - least.min(at) < ROW.into())
        {
            (least, most) = (least.min(column), most.max(column));
            members.push((other, column));
        }
    }
    members.iter_mut().for_each(|member| member.1 -= least);
    members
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

fn transpose(f: &mut Editor, members: &[(Member, i64)], scratch: &mut Option<Value>) -> Option<()> {
    let (cx, leader, width) = (f.cx, members[0].0.access, members.iter().map(|member| member.1).max()? as u32 + 1);
    let lowest = &members.iter().find(|member| member.1 == 0)?.0;
    let is_all_on = cx.is_all_ones(leader.mask);
    (width > 1 && cx.address_space(f.type_of(lowest.address.base)) == Some(0)).then_some(())?;
    let table = indexed(f, &leader, &lowest.address)?;
    let mut b = f.before(leader.inst);
    let constants = &lowest.address.constants;
    let origin =
        (is_all_on && lowest.address.varying.is_empty()).then(|| lowest.address.scalar_pointer(&mut b, constants[0]));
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
            _ => {
                let index = b.extract_lane(table.indices, lane);
                b.gep(Flags::NONE, table.step(&b), table.base, &[index])
            }
        };
        let row = b.load(cx.vector_type(Type::FLOAT, width), pointer, lowest.access.align);
        b.swizzle(row, &padding)
    };
    let rows: Vec<Value> = (0..leader.lanes).map(&mut load_row).collect();
    let [first, second, third, fourth] = [0, 1, 2, 3]
        .map(|start| concatenate(&mut b, &Vec::from_iter(rows[start..].iter().copied().step_by(ROW as usize))));
    let mut halves = [None; 2];
    let mut column = |&(ref member, column): &(Member, i64)| {
        let (half, pattern) = (column as usize / 2, if column < 2 { [0, 4, 1, 5] } else { [2, 6, 3, 7] });
        let [low, high] = *halves[half].get_or_insert_with(|| {
            [(first, second), (third, fourth)].map(|(x, y)| shuffle_fours(&mut b, x, y, pattern))
        });
        let lanes = shuffle_fours(&mut b, low, high, if column % 2 == 0 { [0, 1, 4, 5] } else { [2, 3, 6, 7] });
        b.cast(CastOp::BitCast, lanes, b.type_of(member.access.values))
    };
    let columns: Vec<Value> = members.iter().map(&mut column).collect();
    for ((member, _), loaded) in members.iter().zip(columns) {
        // Its operands may have been members too.
        LaneAccess::of(f, member.access.inst)?.finish(f, Some(loaded));
    }
    Some(())
}

pub fn transpose_gathers(f: &mut Editor) {
    let mut scratch = None;
    for inst in LaneAccess::all(f) {
        if f.is_placed(inst)
            && f.cpu().has_vectors()
            && let Some(leader) = Member::of(f, inst)
        {
            let members = collect(f, leader);
            transpose(f, &members, &mut scratch);
        }
    }
}
