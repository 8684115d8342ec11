//! `test-strides`: tests, where a record is accessed, for the likely case that makes its addresses constants apart.
//!
//! ```text
//! p = bytes + x * pixel_stride;  r = p[0];  g = p[1];  b = p[2];       is pixel_stride 12, so that the pixels are packed?
//! ```
//!
//! The likely stride is the size of the record. An unsigned or wide index likely does not wrap. The test is on scalars and
//! nearly always goes one way, so unlike a second form of the loop, it serves where the loop has branches or calls, or
//! reads the stride from memory.

use crate::access::{LaneAccess, uniform_pointer};
use crate::contiguous::lane_stride;
use crate::records::Record;
use lanewright_analysis::{Condition, Footprint, InstOrder, MemorySsa, Recurrences};
use lanewright_ir::{Flags, Gang, Inst, Op, Position, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;

/// Each adds a branch, so only this many records of a function are changed.
const MAX_RECORDS: usize = 32;
const MAX_MEMBERS: usize = 16;
const MAX_RECORD_BYTES: i64 = 64;
const MAX_CONDITIONS: usize = 2 * MAX_MEMBERS;
/// Of the arithmetic that makes an address.
const MAX_DEPTH: u32 = 10;
/// How often the guess is taken to be right, and how often wrong.
const WEIGHTS: [u64; 2] = [8, 1];
/// A lone element at a run-time stride is often one of a matrix's column.
const DOUBTFUL_WEIGHTS: [u64; 2] = [3, 2];

struct Guess {
    /// With the footprints that hold if the conditions do.
    record: Record,
    conditions: Vec<Condition>,
    weights: [u64; 2],
}

/// The footprint if nothing wraps, provided that this makes it differ only by a step from lane to lane.
fn hopeful_footprint(f: &Editor, gang: Gang, inst: Inst) -> Option<Footprint> {
    let footprint = Footprint::by(f.view(), inst, gang, &mut Recurrences::over_lanes(f.view()).with_conditions())?;
    (footprint.has_uniform_origin(f.view()) || footprint.run_time_step(f.view()).is_some()).then_some(footprint)
}

fn neighbours(
    f: &Editor,
    memory: &mut MemorySsa,
    gang: Gang,
    leader: Footprint,
    taken: &FxHashSet<Inst>,
) -> Option<Record> {
    // Any other footprint would let the group pass an access on conditions that are not tested.
    let (kind, first) = ((leader.is_store, leader.mask), leader.clone());
    let is_near = |other: &Footprint| {
        (other.is_store, other.mask) == kind
            && !taken.contains(&other.inst)
            && Record::of(f, vec![first.clone(), other.clone()]).is_some_and(|pair| pair.bytes <= MAX_RECORD_BYTES)
    };
    let footprint = |inst| hopeful_footprint(f, gang, inst).filter(is_near);
    let mut members = memory.group_by(f.view(), leader, footprint, |_, _| true);
    members.truncate(MAX_MEMBERS);
    Record::of(f, members)
}

fn guess(f: &Editor, gang: Gang, hoped: &Record) -> Option<Guess> {
    let (view, lowest) = (f.view(), &hoped.lowest().footprint);
    let mut recurrences = Recurrences::over_lanes(view).with_conditions();
    if let Some(step) = lowest.run_time_step(view) {
        let fixed = lowest.offsets.get(1)?.wrapping_sub(lowest.offsets[0]);
        if !recurrences.assume_step(&step.plus_number(fixed.into()), hoped.bytes.into()) {
            return None;
        }
    }
    let footprints = hoped.members.iter().map(|member| Footprint::by(view, member.access.inst, gang, &mut recurrences));
    let record = Record::of(f, footprints.collect::<Option<_>>()?)?;
    let site = record.site();
    let is_regular =
        |footprint: &Footprint| footprint.has_uniform_origin(view) && footprint.has_origin_of(&site.footprint);
    // Under a mask only some forms are quicker. A mask that is one comparison is mostly that of a loop's last gang.
    let is_tail = matches!(f.definition(site.access.mask), Some((Op::ICmp(_), _)));
    let pays = f.cx.is_all_ones(site.access.mask)
        || (lane_stride(f, &site.footprint) == Some(site.access.size)
            && f.cpu().has_masked_access(site.access.size as u64))
        || (!site.access.is_store && record.members.len() > 1 && !is_tail);
    let conditions = Condition::joined(recurrences.conditions());
    let is_doubtful = record.members.len() == 1 && lowest.run_time_step(view).is_some();
    let weights = if is_doubtful { DOUBTFUL_WEIGHTS } else { WEIGHTS };
    (pays
        && (1..=MAX_CONDITIONS).contains(&conditions.len())
        && record.members.iter().all(|member| is_regular(&member.footprint)))
    .then_some(Guess { record, conditions, weights })
}

/// Moves arithmetic up until `value` is available before `point`, and says whether it is.
fn raise(f: &mut Editor, order: &mut InstOrder, value: Value, point: Inst, depth: u32) -> bool {
    let is_later = |&inst: &Inst| f.block_of(inst) == f.block_of(point) && !order.is_before(f, inst, point);
    let Some(inst) = value.as_inst().filter(is_later) else { return true };
    let can_move = depth > 0
        && f.view().is_pure(inst)
        && f.view().is_speculatable(inst)
        && (0..f.operands(inst).len()).all(|index| raise(f, order, f.operand(inst, index), point, depth - 1));
    if can_move {
        f.speculate(inst, point);
        order.forget(inst);
    }
    can_move
}

/// Puts the members on one side of a test, and copies with regular addresses on the other.
fn branch(f: &mut Editor, Guess { record, conditions, weights }: &Guess) {
    let (site, cx) = (record.site().access, f.cx);
    let (head, location) = (f.block_of(site.inst), f.location(site.inst));
    let test = f.test_lane_conditions(site.inst, conditions);
    let join = f.split_block(f.next_inst(site.inst).expect("a terminator follows"));
    let (jump, likely) = (f.terminator(head), f.body.add_block_after(head));
    let other = f.body.add_block_after(likely);
    let branch = f.before(jump).cond_br(test, likely, other);
    f.body.erase(jump);
    f.set_branch_weights(branch, weights);
    let mut b = f.at_end(likely);
    b.location = location;
    let first = uniform_pointer(&mut b, &record.site().footprint, 0);
    for member in &record.members {
        let (access, footprint) = (LaneAccess::of(f, member.access.inst).expect("it is a member"), &member.footprint);
        let mut b = f.at_end(likely);
        b.location = location;
        let offsets = cx.int_vector(cx.index_type(b.type_of(first)), footprint.offsets.iter().copied());
        let pointers = b.gep(Flags::NONE, Type::I8, first, &[offsets.into()]);
        if access.is_store {
            b.masked_store(access.values, pointers, access.align, access.mask);
            f.body.place(access.inst, Position::End(other));
            continue;
        }
        let unset = Value::from(cx.poison(b.type_of(access.values)));
        let regular = b.masked_load(pointers, access.align, access.mask, unset);
        b.move_to_end(other);
        let own = b.masked_load(access.pointers, access.align, access.mask, unset);
        let merged = b.phi(join, b.type_of(own), &[(likely, regular), (other, own)]);
        access.finish(f, Some(merged.into()));
    }
    for block in [likely, other] {
        let jump = f.at_end(block).br(join);
        f.body.set_location(jump, location);
    }
}

pub fn test_strides(f: &mut Editor) {
    let (Some(gang), accesses) = (f.gang(), LaneAccess::all(f)) else { return };
    if !f.goal.is_speed() || accesses.is_empty() {
        return;
    }
    let (mut memory, mut taken, mut guesses) = (f.memory_ssa(), FxHashSet::default(), Vec::new());
    let mut order = InstOrder::new(f);
    for inst in accesses {
        let is_open = guesses.len() < MAX_RECORDS && !taken.contains(&inst) && memory.is_access(inst);
        if is_open
            && let Some(leader) = hopeful_footprint(f, gang, inst)
            && let Some(hoped) = neighbours(f, &mut memory, gang, leader, &taken)
        {
            taken.extend(hoped.members.iter().map(|member| member.access.inst));
            let found = guess(f, gang, &hoped);
            guesses.extend(found.filter(|Guess { record, .. }| {
                let site = record.site().access.inst;
                record.members.iter().all(|member| raise(f, &mut order, member.access.pointers, site, MAX_DEPTH))
            }));
        }
    }
    // Splitting a block moves what follows, so the last go first.
    guesses.iter().rev().for_each(|guess| branch(f, guess));
}
