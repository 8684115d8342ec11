//! `strided-accesses`: gathers and scatters at constant offsets from one origin become wide accesses and shuffles.
//!
//! A wide load reads only from the first to the last byte that the gathers read, and its gaps are shorter than a page,
//! so it cannot fault. A wide store is made only where the scatters leave no gap.

use crate::lane_address::{LaneAccess, LaneAddress};
use lanewright_analysis::Aliases;
use lanewright_ir::{Block, Builder, Inst, List, Value};
use lanewright_transform::Editor;

/// How far apart, in instructions, the members of a group may be.
const REACH: usize = 400;
const MAX_MEMBERS: usize = 16;

struct Member {
    access: LaneAccess,
    address: LaneAddress,
}

impl Member {
    fn of(f: &Editor, inst: Inst) -> Option<Member> {
        let access = LaneAccess::of(f, inst).filter(|access| f.cx.is_all_ones(access.mask))?;
        let address = LaneAddress::of(f, &access).filter(|address| address.varying.is_empty())?;
        address.constants.iter().all(|constant| constant.unsigned_abs() < 1 << 40).then_some(Member { access, address })
    }

    /// Whether each lane is a whole number of elements, and not too many, from the leader's first.
    fn is_near(&self, leader: &Member) -> bool {
        let (first, LaneAccess { size, lanes, .. }) = (leader.address.constants[0], leader.access);
        let is_near = |offset: &i64| {
            (offset - first) % size == 0 && offset.abs_diff(first) <= 16 * size as u64 * u64::from(lanes)
        };
        self.address.constants.iter().all(is_near)
    }

    fn is_apart_from(&self, other: &Member) -> bool {
        let is_apart = |a: i64, b: i64| a + self.access.size <= b || b + other.access.size <= a;
        self.address.has_same_origin(&other.address)
            && self.address.constants.iter().all(|&a| other.address.constants.iter().all(|&b| is_apart(a, b)))
    }
}

/// The first byte that the members access, and the number of elements from there to the last.
fn span(members: &[Member]) -> (i64, usize) {
    let offsets = members.iter().flat_map(|member| member.address.constants.iter().copied());
    let (first, last) =
        offsets.fold((i64::MAX, i64::MIN), |(first, last), offset| (first.min(offset), last.max(offset)));
    (first, ((last - first) / members[0].access.size + 1) as usize)
}

/// The accesses after `leader` that can be done with it: loads at the first one's place, stores at the last one's.
fn collect(f: &Editor, aliases: &mut Aliases, leader: Member) -> Vec<Member> {
    let (view, LaneAccess { inst: first, is_store, size, lanes, .. }) = (f.view(), leader.access);
    let (place, mut members, mut passed_stores) =
        (view.place(leader.address.base, None), vec![leader], Vec::<Member>::new());
    for inst in std::iter::successors(f.next_inst(first), |&inst| f.next_inst(inst)).take(REACH) {
        let Some(other) = Member::of(f, inst).filter(|other| other.address.has_same_origin(&members[0].address)) else {
            let effect = aliases.effect_on(view, inst, &place);
            if effect.writes() || (is_store && effect.reads()) || !view.always_continues(inst) {
                break;
            }
            continue;
        };

        let fits = (other.access.is_store, other.access.size, other.access.lanes) == (is_store, size, lanes)
            && other.is_near(&members[0])
            && f.cx.address_space(other.access.element) == f.cx.address_space(members[0].access.element);
        if fits && members.len() < MAX_MEMBERS && passed_stores.iter().all(|store| store.is_apart_from(&other)) {
            members.push(other);
        } else if is_store && !members.iter().all(|member| member.is_apart_from(&other)) {
            break;
        } else if !is_store && other.access.is_store {
            passed_stores.push(other);
        }
    }
    members
}

fn positions(member: &Member, first: i64) -> impl Iterator<Item = u32> {
    member.address.constants.iter().map(move |offset| ((offset - first) / member.access.size) as u32)
}

fn load_group(f: &mut Editor, members: &[Member]) -> Option<()> {
    let (Member { access: leader, address }, (first, count)) = (&members[0], span(members));
    (count <= leader.lanes as usize * (3 + members.len()).min(16)).then_some(())?;
    let (cx, align) = (f.cx, members.iter().map(|member| member.access.align).min()?);
    let mut b = f.before(leader.inst);
    let pointer = address.scalar_pointer(&mut b, first);
    let wide = b.load(cx.vector_type(leader.element, count as u32), pointer, align);
    let mut pick = |member: &Member| {
        let lanes = b.swizzle(wide, &Vec::from_iter(positions(member, first)));
        b.cast(lanewright_ir::CastOp::BitCast, lanes, b.type_of(member.access.values))
    };
    let results: Vec<Value> = members.iter().map(&mut pick).collect();
    members.iter().zip(&results).for_each(|(member, &result)| f.body.replace_uses(member.access.inst, result));
    Some(())
}

/// One vector with all lanes of `vectors`, which have one type, in order; then poison.
pub(crate) fn concatenate(b: &mut Builder, vectors: &[Value]) -> Value {
    if let [only] = *vectors {
        return only;
    }
    let ty = b.type_of(vectors[0]);
    let (lanes, poison) = (b.cx.lanes(ty).unwrap_or(0), b.cx.poison(ty).into());
    let join = |pair: &[Value]| {
        let lane = |lane: u32| if lane < pair.len() as u32 * lanes { lane } else { List::POISON_LANE };
        b.shuffle(pair[0], pair.get(1).copied().unwrap_or(poison), &Vec::from_iter((0..2 * lanes).map(lane)))
    };
    let pairs: Vec<Value> = vectors.chunks(2).map(join).collect();
    concatenate(b, &pairs)
}

fn store_group(f: &mut Editor, members: &[Member]) -> Option<()> {
    let (Member { access: last, address }, (first, count)) = (members.last()?, span(members));
    let mut sources =
        vec![List::POISON_LANE; Some(count).filter(|&count| count <= members.len() * last.lanes as usize)?];
    (0..)
        .zip(members.iter().flat_map(|member| positions(member, first)))
        .for_each(|(source, position)| sources[position as usize] = source);
    (!sources.contains(&List::POISON_LANE)).then_some(())?;
    let (ty, align) = (f.type_of(last.values), members.iter().map(|member| member.access.align).min()?);
    let mut b = f.before(last.inst);
    let vectors: Vec<Value> = members
        .iter()
        .map(|member| b.cast(lanewright_ir::CastOp::BitCast, b.body.operand(member.access.inst, 0), ty))
        .collect();
    let (all, pointer) = (concatenate(&mut b, &vectors), address.scalar_pointer(&mut b, first));
    let wide = b.swizzle(all, &sources);
    b.store(wide, pointer, align);
    Some(())
}

fn combine_in(f: &mut Editor, aliases: &mut Aliases, block: Block) {
    for inst in f.insts(block).collect::<Vec<_>>() {
        let is_regular = |leader: &Member| leader.is_near(leader);
        let Some(leader) = f.is_placed(inst).then(|| Member::of(f, inst)).flatten().filter(is_regular) else {
            continue;
        };
        let members = collect(f, aliases, leader);
        let combine = if members[0].access.is_store { store_group } else { load_group };
        let done = if combine(f, &members).is_some() {
            &members[..]
        } else {
            combine(f, &members[..1]).map_or(&[][..], |()| &members[..1])
        };
        done.iter().for_each(|member| f.erase_with_operands(member.access.inst));
    }
}

pub fn combine_strided_accesses(f: &mut Editor) {
    let mut blocks: Vec<Block> = LaneAccess::all(f).into_iter().map(|inst| f.block_of(inst)).collect();
    blocks.dedup();
    let mut aliases = Aliases::default();
    blocks.into_iter().for_each(|block| combine_in(f, &mut aliases, block));
}
