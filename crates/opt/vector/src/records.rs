//! A record is the accesses that lie within a few bytes of each other in every lane, such as the members of
//! `points[index]`.

use crate::access::LaneAccess;
use lanewright_analysis::{Footprint, MemorySsa};
use lanewright_ir::{Builder, CastOp, Inst, Type, Value};
use lanewright_transform::Editor;

pub(crate) struct Member {
    pub access: LaneAccess,
    pub footprint: Footprint,
    /// Its first byte in the record.
    pub column: i64,
}

/// In the order of the program. Loads can all be done at the place of the first, and stores at that of the last.
pub(crate) struct Record {
    pub members: Vec<Member>,
    /// From the first byte that is accessed to the last.
    pub bytes: i64,
}

/// The bytes by which each lane's address exceeds the leader's.
fn distance(leader: &Footprint, other: &Footprint) -> Option<i64> {
    let mut distances = other.offsets.iter().zip(&leader.offsets).map(|(a, b)| a.wrapping_sub(*b));
    let first = distances.next().filter(|first| i32::try_from(*first).is_ok())?;
    (leader.offsets.len() == other.offsets.len() && distances.all(|distance| distance == first)).then_some(first)
}

impl Record {
    /// Nothing unless the accesses are at constant distances.
    pub fn of(f: &Editor, footprints: Vec<Footprint>) -> Option<Record> {
        let distances: Vec<i64> = footprints.iter().map(|own| distance(&footprints[0], own)).collect::<Option<_>>()?;
        let lowest = *distances.iter().min()?;
        let member = |(footprint, distance): (Footprint, i64)| {
            Some(Member { access: LaneAccess::of(f, footprint.inst)?, footprint, column: distance - lowest })
        };
        let members: Vec<Member> = footprints.into_iter().zip(distances).map(member).collect::<Option<_>>()?;
        Some(Record { bytes: members.iter().map(|member| member.column + member.access.size).max()?, members })
    }

    /// The leader and the later accesses that `fits` takes, if at least two lie within `bytes` bytes. Members are whole
    /// multiples of `grain` bytes apart, and stores do not overlap.
    pub fn starting_at(
        f: &Editor,
        memory: &mut MemorySsa,
        leader: Inst,
        (grain, bytes): (i64, i64),
        fits: impl Fn(&LaneAccess) -> bool,
    ) -> Option<Record> {
        if !f.is_placed(leader) || !memory.is_access(leader) {
            return None;
        }
        let (_, leader) = LaneAccess::with_footprint(f, leader).filter(|pair| fits(&pair.0))?;
        let admits = |members: &[Footprint], other: &Footprint| {
            let is_near = |member: &Footprint| {
                distance(member, other).is_some_and(|distance| {
                    let overlaps = -other.size < distance && distance < member.size;
                    let is_within = distance + other.size <= bytes && member.size - distance <= bytes;
                    is_within && distance % grain == 0 && !(other.is_store && overlaps)
                })
            };
            LaneAccess::of(f, other.inst).is_some_and(|other| fits(&other)) && members.iter().all(is_near)
        };
        Record::of(f, memory.group(f.view(), f.gang()?, leader, admits)).filter(|record| record.members.len() > 1)
    }

    /// The member at whose place all can be done.
    pub fn site(&self) -> &Member {
        &self.members[if self.members[0].access.is_store { self.members.len() - 1 } else { 0 }]
    }

    pub fn lowest(&self) -> &Member {
        self.members.iter().find(|member| member.column == 0).expect("columns count from the lowest")
    }

    /// Whether writing lane by lane leaves what writing member by member does.
    pub fn may_store_by_lanes(&self, f: &Editor) -> bool {
        self.lowest().footprint.keeps_lanes_apart(f.view(), self.bytes as u64)
    }

    /// Erases the members. For loads, `loaded` has the active lanes of each.
    pub fn finish(&self, f: &mut Editor, loaded: &[Value]) {
        for (index, member) in self.members.iter().enumerate() {
            // Its operands may have been members too.
            let access = LaneAccess::of(f, member.access.inst).expect("it is a gather or a scatter");
            access.finish(f, loaded.get(index).copied());
        }
    }
}

/// The same bits as another type. Pointers pass through integers.
pub(crate) fn reinterpreted(b: &mut Builder, value: Value, ty: Type) -> Value {
    let (cx, own) = (b.cx, b.type_of(value));
    match (cx.address_space(own), cx.address_space(ty)) {
        _ if own == ty => value,
        (Some(_), _) => {
            let numbers = b.cast(CastOp::PtrToInt, value, cx.with_scalar(own, cx.index_type(cx.scalar_type(own))));
            reinterpreted(b, numbers, ty)
        }
        (_, Some(_)) => {
            let numbers = b.cast(CastOp::BitCast, value, cx.with_scalar(ty, cx.index_type(cx.scalar_type(ty))));
            b.cast(CastOp::IntToPtr, numbers, ty)
        }
        _ => b.cast(CastOp::BitCast, value, ty),
    }
}
