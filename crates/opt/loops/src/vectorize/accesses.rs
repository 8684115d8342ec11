//! How the lanes of each load and store lie, and whether the rounds may overlap.

use super::Refusal;
use lanewright_analysis::{Access, Aliases, Factor, LoopForest, LoopId, Recurrences, Sum};
use lanewright_ir::{Align, Block, Inst, Op, Type};
use lanewright_transform::{CountedLoop, Editor};

/// Accesses this many elements apart, or fewer, are made whole and shuffled.
const MAX_PERIOD: i128 = 8;

#[derive(Clone, PartialEq)]
pub(super) enum Layout {
    /// One address for all rounds.
    Same,
    Forward,
    Backward,
    /// The element `column` of records of `period` elements, of which the loop accesses the first `width`. A store
    /// has all columns, in `members`, and the last of them does the work.
    Interleaved {
        period: u32,
        column: u32,
        width: u32,
        members: Vec<Inst>,
    },
    /// Lane by lane, at addresses that scalar arithmetic gives.
    Strided,
    /// Lane by lane, at addresses that come from a vector.
    Scattered,
}

/// What becomes of an access that is not made in every round.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guard {
    None,
    /// Some store writes these bytes in every round, so the old values may be written back.
    Blended,
    Masked,
}

pub(super) struct Planned {
    pub access: Access,
    pub ty: Type,
    pub align: Align,
    pub layout: Layout,
    pub guard: Guard,
}

impl Planned {
    /// A stride that is only known at run time is taken to be one element, unless an outer loop steps it.
    pub fn of(
        f: &Editor,
        loops: &LoopForest,
        recurrences: &mut Recurrences,
        id: LoopId,
        inst: Inst,
    ) -> Option<Planned> {
        let (Op::Load(how) | Op::Store(how)) = f.op(inst) else { return None };
        let mut access = recurrences.access(inst)?;
        let ty = if access.is_write { f.type_of(f.operand(inst, 0)) } else { f.type_of(inst) };
        let (size, round) = (i128::from(f.cx.store_size(ty)), Factor::round(id));
        let is_stepped = |factor| {
            let Factor::Value(value, _) = factor else { return false };
            let block = value.as_inst().filter(|&inst| f.is_phi(inst)).map(|phi| f.block_of(phi));
            block.is_some_and(|block| {
                loops
                    .loop_of(block)
                    .is_some_and(|outer| loops[outer].header == block && loops.contains(outer, loops[id].header))
            })
        };
        if let Some(stride) = recurrences.stride(&access.pointer).filter(|stride| stride.as_number().is_none())
            && !stride.factors().any(is_stepped)
            && recurrences.assume_step(&stride, size)
        {
            let steps = Sum::factor(round, stride.bits).times_number(size)?;
            access.pointer.offset = access.pointer.offset.without(round).plus(&steps);
        }
        let layout = match recurrences.stride(&access.pointer).map(|stride| stride.as_number()) {
            None => Layout::Scattered,
            Some(Some(0)) => Layout::Same,
            Some(Some(stride)) if stride == size => Layout::Forward,
            Some(Some(stride)) if stride == -size => Layout::Backward,
            Some(_) => Layout::Strided,
        };
        Some(Planned { access, ty, align: how.align, layout, guard: Guard::None })
    }

    /// The bytes by which it lies after another, in every round.
    pub fn distance_from(&self, other: &Planned) -> Option<i128> {
        let (own, other) = (&self.access.pointer, &other.access.pointer);
        let is_alike = own.base == other.base && own.offset.has_terms_of(&other.offset);
        (is_alike && self.layout != Layout::Scattered).then(|| own.offset.constant - other.offset.constant)
    }

    /// Whether it may be read in any round that the counts allow, even one that never runs.
    pub fn is_readable(&self, f: &Editor, counted: &CountedLoop) -> bool {
        self.layout != Layout::Scattered && !f.view().is_sanitized() && stays_in_object(f, counted, self) == Some(true)
    }

    /// The most rounds for which its object has room, if it steps through one of a known size.
    pub fn rounds_in_object(&self, f: &Editor, id: LoopId) -> Option<u64> {
        let pointer = &self.access.pointer;
        let step = pointer.offset.step(Factor::round(id)).as_number().filter(|_| self.layout != Layout::Scattered)?;
        let &[object] = &f.view().underlying_objects(pointer.base)?[..] else { return None };
        let size =
            Some(object).filter(|&object| f.view().is_alloca(object)).and_then(|own| f.view().object_size(own))?;
        Some(size.div_ceil(u64::try_from(step.unsigned_abs()).ok().filter(|&step| step > 0)?))
    }

    /// The instruction at whose place it is done.
    fn site(&self) -> Inst {
        match &self.layout {
            Layout::Interleaved { members, .. } => members.iter().copied().next_back().unwrap_or(self.access.inst),
            _ => self.access.inst,
        }
    }
}

/// Whether every round passes one of these blocks.
fn is_unavoidable(f: &Editor, loops: &LoopForest, counted: &CountedLoop, blocks: &[Block]) -> bool {
    let mut open = vec![counted.header];
    for block in &loops[counted.trips.id].blocks {
        if open.contains(block) && !blocks.contains(block) {
            if *block == counted.latch {
                return false;
            }
            open.extend(f.successors(*block));
        }
    }
    true
}

/// Whether the object has the bytes of all rounds.
fn stays_in_object(f: &Editor, counted: &CountedLoop, planned: &Planned) -> Option<bool> {
    let (pointer, round) = (&planned.access.pointer, Factor::round(counted.trips.id));
    let (first, step) = (pointer.offset.without(round).as_number()?, pointer.offset.step(round).as_number()?);
    let last = first + step.checked_mul(if step == 0 { 0 } else { counted.most_back_edges()?.into() })?;
    let end = u64::try_from(first.max(last)).ok()?.checked_add(planned.access.size?)?;
    let is_aligned = [first, step].iter().all(|bytes| bytes % i128::from(planned.align.bytes()) == 0);
    Some(first.min(last) >= 0 && is_aligned && f.view().is_dereferenceable(pointer.base, end, planned.align))
}

/// Decides the guards. `is_conditional` says whether a block is skipped in some rounds.
pub(super) fn guard(
    f: &Editor,
    loops: &LoopForest,
    counted: &CountedLoop,
    all: &mut [Planned],
    is_conditional: impl Fn(Inst) -> bool,
) -> Result<(), Refusal> {
    for index in (0..all.len()).filter(|&index| is_conditional(all[index].access.inst)).collect::<Vec<_>>() {
        let own = &all[index];
        let is_twin = |other: &&Planned| {
            own.distance_from(other) == Some(0)
                && (other.access.size, other.align >= own.align) == (own.access.size, true)
                && (other.access.is_write || !own.access.is_write)
        };
        let twins: Vec<Block> = all.iter().filter(is_twin).map(|other| f.block_of(other.access.inst)).collect();
        let is_always_made = !twins.is_empty() && is_unavoidable(f, loops, counted, &twins);
        let is_adjacent = matches!(own.layout, Layout::Forward | Layout::Backward);
        all[index].guard = match own.access.is_write {
            false if own.layout != Layout::Scattered && (is_always_made || own.is_readable(f, counted)) => Guard::None,
            true if is_adjacent && is_always_made => Guard::Blended,
            _ if is_adjacent && f.cpu().has_masked_access(f.cx.store_size(own.ty)) => Guard::Masked,
            true if is_adjacent && f.cpu().triple.is_x86() && f.gang().is_none() => Guard::Masked,
            _ => return Err("it has a conditional access that this CPU cannot mask"),
        };
    }
    Ok(())
}

/// Finds the strided accesses that are members of short records.
pub(super) fn interleave(f: &Editor, id: LoopId, all: &mut [Planned], is_conditional: impl Fn(Inst) -> bool) {
    let is_free = |planned: &Planned| planned.layout == Layout::Strided && !is_conditional(planned.access.inst);
    for leader in 0..all.len() {
        let size = i128::from(f.cx.store_size(all[leader].ty));
        let stride = all[leader].access.pointer.offset.step(Factor::round(id)).as_number();
        let is_short = |stride: &i128| stride % size == 0 && (2..=MAX_PERIOD).contains(&(stride / size));
        let Some(period) =
            stride.filter(|stride| is_free(&all[leader]) && is_short(stride)).map(|stride| stride / size)
        else {
            continue;
        };
        let mut members: Vec<(usize, i128)> = Vec::new();
        for (index, other) in all.iter().enumerate().skip(leader) {
            let is_alike =
                is_free(other) && (other.ty, other.access.is_write) == (all[leader].ty, all[leader].access.is_write);
            let fits = |column: &i128| {
                members
                    .iter()
                    .all(|(_, own)| (own - column).abs() < period && (own != column || !other.access.is_write))
            };
            let distance = other.distance_from(&all[leader]).filter(|distance| is_alike && distance % size == 0);
            members.extend(distance.map(|distance| distance / size).filter(fits).map(|column| (index, column)));
        }
        let lowest = members.iter().map(|member| member.1).min().unwrap_or(0);
        let width = (members.iter().map(|member| member.1).max().unwrap_or(0) - lowest + 1) as u32;
        let is_write = all[leader].access.is_write;
        if is_write && members.len() as i128 != period {
            continue;
        }
        let stores: Vec<Inst> = members.iter().filter(|_| is_write).map(|member| all[member.0].access.inst).collect();
        for (index, column) in members {
            all[index].layout = Layout::Interleaved {
                period: period as u32,
                column: (column - lowest) as u32,
                width,
                members: stores.clone(),
            };
        }
    }
}

/// Whether all lanes of each access may come before any lane of a later one. `all` is in the order of the program.
pub(super) fn may_overlap_rounds(recurrences: &mut Recurrences, all: &[Planned], lanes: u32) -> bool {
    let mut aliases = Aliases::default();
    let position = |inst: Inst| all.iter().position(|planned| planned.access.inst == inst);
    all.iter().enumerate().all(|(index, later)| {
        all[..index].iter().all(|earlier| {
            let (first, second) = (&earlier.access, &later.access);
            if earlier.site() == later.site() {
                // The members of one record.
                true
            } else if position(earlier.site()) < position(later.site()) {
                recurrences.stay_apart(&mut aliases, first, second, lanes - 1)
            } else {
                recurrences.stay_apart_at(&mut aliases, second, first, 0..=lanes - 1)
            }
        })
    })
}
