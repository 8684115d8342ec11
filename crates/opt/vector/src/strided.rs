//! `strided-accesses`: gathers and scatters at constant offsets from one origin become wide accesses and shuffles.
//!
//! A wide load reads only from the first to the last byte that the gathers read, and its gaps are shorter than a page,
//! so it cannot fault. A wide store is made only where the scatters leave no gap.

use crate::access::{LaneAccess, uniform_pointer};
use lanewright_analysis::{Footprint, MemorySsa};
use lanewright_ir::{CastOp, Inst, List, Value};
use lanewright_transform::{Editor, concatenate};

const MAX_MEMBERS: usize = 16;
/// The most vectors' worth of bytes that a group may span.
const MAX_SPAN: usize = 16;
/// A load may span this many more vectors than it has members.
const SPARE_VECTORS: usize = 3;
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

/// Returns the wide load, if it is worth making.
fn load_group(f: &mut Editor, members: &[Member]) -> Option<Inst> {
    let (Member { access: leader, footprint }, (first, count)) = (&members[0], span(members));
    if count > leader.lanes as usize * (SPARE_VECTORS + members.len()).min(MAX_SPAN) {
        return None;
    }
    let (cx, align) = (f.cx, members.iter().map(|member| member.access.align).min()?);
    let mut b = f.before(leader.inst);
    let pointer = uniform_pointer(&mut b, footprint, first);
    let wide = b.load(cx.vector_type(leader.element, count as u32), pointer, align);
    let mut pick = |member: &Member| {
        let lanes = b.swizzle(wide, &Vec::from_iter(positions(member, first)));
        b.cast(CastOp::BitCast, lanes, b.type_of(member.access.values))
    };
    let results: Vec<Value> = members.iter().map(&mut pick).collect();
    members.iter().zip(&results).for_each(|(member, &result)| f.body.replace_uses(member.access.inst, result));
    wide.as_inst()
}

/// Returns the wide store, if the members leave no gap.
fn store_group(f: &mut Editor, members: &[Member]) -> Option<Inst> {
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
    let (all, pointer) = (concatenate(&mut b, &vectors), uniform_pointer(&mut b, footprint, first));
    let wide = b.swizzle(all, &sources);
    Some(b.store(wide, pointer, align))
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
            memory.insert(f.view(), wide, Some(next));
            done.iter().for_each(|member| f.erase_with_operands(member.access.inst));
        }
    }
}
