//! `strided-accesses`: gathers and scatters at constant offsets from one origin become wide accesses and shuffles.
//!
//! A wide load reads only from the first to the last byte that the gathers read, and its gaps are shorter than a page,
//! so it cannot fault. A wide store is made only where the scatters leave no gap.

use crate::access::{LaneAccess, uniform_pointer};
use crate::rows::{ROW, WORD_BYTES, columns_of, fits_a_row, row_of, transposed};
use lanewright_analysis::{Footprint, MemorySsa};
use lanewright_cpu::Feature;
use lanewright_ir::{Align, Builder, CastOp, Inst, List, Value};
use lanewright_transform::{Editor, concatenate};
use rustc_hash::FxHashMap;

const MAX_MEMBERS: usize = 16;
/// The most vectors' worth of bytes that a group may span.
const MAX_SPAN: usize = 16;
/// A load may span this many more vectors than it has members.
const SPARE_VECTORS: usize = 3;
/// A longer span of words is transposed, as each shuffle would draw on all of its registers.
const MAX_SHUFFLED_SPAN: usize = 6;
/// For loads of this many members or more, where no shuffle draws on two whole registers.
const MAX_SPAN_WITHOUT_PAIRS: usize = 3;
/// Offsets stay far from overflow.
const MAX_OFFSET: u64 = 1 << 40;

struct Member {
    access: LaneAccess,
    footprint: Footprint,
}

/// Whether each lane is a whole number of elements, and not too many, from the leader's first.
fn is_near(leader: &Footprint, other: &Footprint) -> bool {
    let (first, reach) = (leader.offsets[0], (MAX_SPAN * leader.offsets.len()) as u64 * leader.size as u64);
    let is_near = |&offset: &i64| {
        offset.unsigned_abs() < MAX_OFFSET && offset.abs_diff(first) <= reach && (offset - first) % leader.size == 0
    };
    (other.size, other.offsets.len()) == (leader.size, leader.offsets.len()) && other.offsets.iter().all(is_near)
}

fn group(f: &Editor, memory: &mut MemorySsa, access: &LaneAccess, leader: Footprint) -> Option<Vec<Member>> {
    let space = |access: &LaneAccess| f.cx.address_space(access.element);
    let admits = |members: &[Footprint], other: &Footprint| {
        members.len() < MAX_MEMBERS
            && is_near(&members[0], other)
            && LaneAccess::of(f, other.inst).is_some_and(|other| space(&other) == space(access))
    };
    let footprints = memory.group(f.view(), f.gang()?, leader, admits);
    footprints
        .into_iter()
        .map(|footprint| Some(Member { access: LaneAccess::of(f, footprint.inst)?, footprint }))
        .collect()
}

/// The first byte that the members access, and the number of elements from there to the last.
fn span(members: &[Member]) -> (i64, usize) {
    let offsets = members.iter().flat_map(|member| member.footprint.offsets.iter().copied());
    let (first, last) =
        offsets.fold((i64::MAX, i64::MIN), |(first, last), offset| (first.min(offset), last.max(offset)));
    (first, ((last - first) / members[0].access.size + 1) as usize)
}

fn positions(member: &Member, first: i64) -> impl Iterator<Item = u32> {
    member.footprint.offsets.iter().map(move |offset| ((offset - first) / member.access.size) as u32)
}

/// Each member's word in the lanes' records, if those are long and alike.
fn columns(members: &[Member], count: usize, most_shuffled: usize) -> Option<Vec<u32>> {
    let lowest = members.iter().map(|member| &member.footprint.offsets).min_by_key(|offsets| offsets[0])?;
    let column = |Member { footprint, .. }: &Member| {
        let distance = footprint.offsets[0] - lowest[0];
        let is_alike = footprint.offsets.iter().zip(lowest.iter()).all(|(own, other)| own - other == distance);
        is_alike.then_some((distance / WORD_BYTES) as u32)
    };
    let (access, columns) = (&members[0].access, members.iter().map(column).collect::<Option<Vec<_>>>()?);
    let is_long = count > most_shuffled * access.lanes as usize && columns.iter().any(|&column| column >= ROW - 1);
    (is_long && access.size == WORD_BYTES && fits_a_row(access)).then_some(columns)
}

/// Loads four words of each lane at a time, and transposes them. Returns the loads.
fn load_rows(f: &mut Editor, members: &[Member], columns: &[u32], align: Align) -> Vec<Inst> {
    let (Member { access: leader, footprint }, cx) = (&members[0], f.cx);
    let last_row = columns.iter().fold(0, |last, &column| last.max((column + 1).saturating_sub(ROW)));
    let (mut b, mut loads, mut squares) = (f.before(leader.inst), Vec::new(), FxHashMap::default());
    let mut pick = |(member, &column): (&Member, &u32)| {
        let start = (column / ROW * ROW).min(last_row);
        let square = squares.entry(start).or_insert_with(|| {
            let load = |offset: &i64| {
                let shift = (i64::from(start) - i64::from(columns[0])) * WORD_BYTES;
                let pointer = uniform_pointer(&mut b, footprint, offset + shift);
                b.load(cx.vector_type(leader.element, ROW), pointer, align.at_offset(WORD_BYTES as u64))
            };
            let rows = Vec::from_iter(footprint.offsets.iter().map(load));
            loads.extend(rows.iter().filter_map(|row| row.as_inst()));
            columns_of(&mut b, &rows, ROW)
        });
        b.cast(CastOp::BitCast, square[(column - start) as usize], b.type_of(member.access.values))
    };
    let results: Vec<Value> = members.iter().zip(columns).map(&mut pick).collect();
    members.iter().zip(&results).for_each(|(member, &result)| f.body.replace_uses(member.access.inst, result));
    loads
}

/// Returns the loads, if they are worth making.
fn load_group(f: &mut Editor, members: &[Member]) -> Option<Vec<Inst>> {
    let (Member { access: leader, footprint }, (first, count)) = (&members[0], span(members));
    if count > leader.lanes as usize * (SPARE_VECTORS + members.len()).min(MAX_SPAN) {
        return None;
    }
    let (cx, align) = (f.cx, members.iter().map(|member| member.access.align).min()?);
    let has_few_shuffles = f.cpu().has(Feature::Avx) && !f.cpu().has_mask_registers();
    let is_full = has_few_shuffles && members.len() >= MAX_SPAN_WITHOUT_PAIRS;
    if let Some(columns) = columns(members, count, if is_full { MAX_SPAN_WITHOUT_PAIRS } else { MAX_SHUFFLED_SPAN }) {
        return Some(load_rows(f, members, &columns, align));
    }
    let mut b = f.before(leader.inst);
    let pointer = uniform_pointer(&mut b, footprint, first);
    let wide = b.load(cx.vector_type(leader.element, count as u32), pointer, align);
    let mut pick = |member: &Member| {
        let lanes = b.swizzle(wide, &Vec::from_iter(positions(member, first)));
        b.cast(CastOp::BitCast, lanes, b.type_of(member.access.values))
    };
    let results: Vec<Value> = members.iter().map(&mut pick).collect();
    members.iter().zip(&results).for_each(|(member, &result)| f.body.replace_uses(member.access.inst, result));
    Some(vec![wide.as_inst()?])
}

/// Transposes four members at a time, and stores their words of each lane. The members fill the records. Returns the stores.
fn store_rows(b: &mut Builder, members: &[Member], columns: &[u32], vectors: &[Value], align: Align) -> Vec<Inst> {
    let mut in_order = Vec::from_iter(columns.iter().zip(members).zip(vectors));
    in_order.sort_by_key(|member| member.0.0);
    let mut stores = Vec::new();
    for start in (0..members.len()).step_by(ROW as usize).map(|start| start.min(members.len() - ROW as usize)) {
        let footprint = &in_order[start].0.1.footprint;
        let squares = transposed(b, [0, 1, 2, 3].map(|word| *in_order[start + word].1), ROW);
        for (lane, &offset) in (0..).zip(&footprint.offsets) {
            let row = row_of(b, &squares, lane, ROW);
            let pointer = uniform_pointer(b, footprint, offset);
            stores.push(b.store(row, pointer, align));
        }
    }
    stores
}

/// Returns the stores, if the members leave no gap.
fn store_group(f: &mut Editor, members: &[Member]) -> Option<Vec<Inst>> {
    let (Member { access: last, footprint }, (first, count)) = (members.last()?, span(members));
    let mut sources =
        vec![List::POISON_LANE; Some(count).filter(|&count| count <= members.len() * last.lanes as usize)?];
    for (source, position) in (0..).zip(members.iter().flat_map(|member| positions(member, first))) {
        sources[position as usize] = source;
    }
    if sources.contains(&List::POISON_LANE) {
        return None;
    }
    let (ty, align) = (f.type_of(last.values), members.iter().map(|member| member.access.align).min()?);
    let mut b = f.before(last.inst);
    let vectors: Vec<Value> =
        members.iter().map(|member| b.cast(CastOp::BitCast, b.body.operand(member.access.inst, 0), ty)).collect();
    let are_adjacent = |columns: &Vec<u32>| {
        count == members.len() * last.lanes as usize && columns.iter().all(|&column| (column as usize) < members.len())
    };
    if let Some(columns) = columns(members, count, MAX_SHUFFLED_SPAN).filter(are_adjacent) {
        return Some(store_rows(&mut b, members, &columns, &vectors, align.at_offset(WORD_BYTES as u64)));
    }
    let (all, pointer) = (concatenate(&mut b, &vectors), uniform_pointer(&mut b, footprint, first));
    let wide = b.swizzle(all, &sources);
    Some(vec![b.store(wide, pointer, align)])
}

pub fn combine_strided_accesses(f: &mut Editor) {
    let mut memory = None;
    for inst in LaneAccess::all(f) {
        let Some((access, leader)) = f.is_placed(inst).then(|| LaneAccess::with_footprint(f, inst)).flatten() else {
            continue;
        };
        if !f.cx.is_all_ones(access.mask) || !leader.has_uniform_origin(f.view()) || !is_near(&leader, &leader) {
            continue;
        }
        let memory = memory.get_or_insert_with(|| f.memory_ssa());
        let Some(members) = memory.is_access(inst).then(|| group(f, memory, &access, leader)).flatten() else {
            continue;
        };
        let combine = if access.is_store { store_group } else { load_group };
        if let Some((wide, done)) =
            [&members[..], &members[..1]].into_iter().find_map(|part| Some((combine(f, part)?, part)))
        {
            let next = if access.is_store { done[done.len() - 1].access.inst } else { inst };
            wide.into_iter().for_each(|wide| memory.insert(f.view(), wide, Some(next)));
            done.iter().for_each(|member| f.erase_with_operands(member.access.inst));
        }
    }
}
