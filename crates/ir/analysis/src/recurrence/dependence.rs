//! Whether accesses of different rounds touch the same bytes, and the conditions on which an answer may rest.

use super::{Factor, Pointer, Recurrences, Scope, Sum};
use crate::{Alias, Aliases, Extension, LoopId, Place};
use lanewright_ir::{Constant, Gang, Inst, Intrinsic, Op, Value};

/// A sum is tested for wrapping in this width.
const TEST_BITS: u32 = 64;
/// The most rounds for which such a test may be made, best first. It must not overflow itself.
const ROUND_LIMITS: [u64; 2] = [1 << 32, 1 << 28];
const MAX_LANES: i128 = 64;
/// Conditions are joined if their sums are this close, and too wide to wrap for it.
const MAX_JOINED_GAP: i128 = 256;
const MIN_JOINED_BITS: u32 = 32;

/// Numbers of rounds by which one access is ahead of another.
type Leads = std::ops::RangeInclusive<u32>;

/// Something that a test before a loop can show. Its sums are regular.
#[derive(Clone, Debug)]
pub enum Condition {
    /// The loop has at most `rounds` rounds, and in each of them and of `lanes` lanes the sum is within the limits.
    Fits {
        sum: Sum,
        limits: (i128, i128),
        lanes: u32,
        rounds: u64,
    },
    Equals {
        value: Value,
        constant: Constant,
    },
    /// The sum, which does not change, is not from `least` to `most`.
    Avoids {
        sum: Sum,
        least: i128,
        most: i128,
    },
    /// The bytes that each address and its size cover in all rounds do not overlap.
    Apart([(Sum, u64); 2]),
}

impl Condition {
    /// Fewer conditions that imply these. Those about sums that differ by small constants become one.
    pub fn joined(conditions: &[Condition]) -> Vec<Condition> {
        let mut joined: Vec<Condition> = Vec::new();
        for condition in conditions {
            if !joined.iter_mut().any(|known| known.absorb(condition)) {
                joined.push(condition.clone());
            }
        }
        joined
    }

    /// The same for all rounds of an inner loop, from 0 to `last`, in conditions that do not have its round.
    pub fn at_ends(&self, round: Factor, last: Value) -> Vec<Condition> {
        match *self {
            Condition::Fits { ref sum, limits, lanes, rounds } if sum.has(round) => {
                let last = Sum::factor(Factor::Value(last, Extension::Unsigned), sum.bits);
                let end = sum.substituted(round, &last).expect("one factor takes the place of another");
                let is_short = Condition::Fits { sum: last, limits: (0, i128::from(rounds) - 1), lanes: 1, rounds };
                let fits = |sum| Condition::Fits { sum, limits, lanes, rounds };
                vec![fits(sum.without(round)), fits(end), is_short]
            }
            _ => vec![self.clone()],
        }
    }

    fn absorb(&mut self, other: &Condition) -> bool {
        use Condition::*;
        let shift = |own: &Sum, other: &Sum| {
            Some(own.constant - other.constant).filter(|shift| own.has_terms_of(other) && shift.abs() <= MAX_JOINED_GAP)
        };
        let both = match (&*self, other) {
            (Equals { value, constant }, Equals { value: same, constant: alike }) => {
                return (value, constant) == (same, alike);
            }
            (Fits { sum, limits, lanes, rounds }, Fits { sum: other, limits: own, lanes: count, rounds: most }) => {
                shift(sum, other)
                    .map(|shift| (limits.0.max(own.0 + shift), limits.1.min(own.1 + shift)))
                    .filter(|limits| limits.0 <= limits.1 && (lanes, rounds) == (count, most))
                    .map(|limits| Fits { sum: sum.clone(), limits, lanes: *lanes, rounds: *rounds })
            }
            (Avoids { sum, least, most }, Avoids { sum: other, least: low, most: high }) => shift(sum, other)
                .map(|shift| Avoids {
                    sum: sum.clone(),
                    least: (low + shift).min(*least),
                    most: (high + shift).max(*most),
                })
                .filter(|_| sum.bits >= MIN_JOINED_BITS),
            (Apart(own), Apart(others)) => [[0, 1], [1, 0]].into_iter().find_map(|order| {
                let hull = |side: usize| {
                    let ((sum, size), (other, own_size)) = (&own[side], &others[order[side]]);
                    let start = -shift(sum, other)?;
                    let end = (start + i128::from(*own_size)).max((*size).into());
                    Some((sum.clone().plus_number(start.min(0)), (end - start.min(0)) as u64))
                };
                Some(Apart([hull(0)?, hull(1)?]))
            }),
            _ => None,
        };
        both.map(|both| *self = both).is_some()
    }
}

/// A read or a write in a loop.
pub struct Access {
    pub inst: Inst,
    pub is_write: bool,
    pub pointer: Pointer,
    /// The bytes from the pointer on, if it is one pointer and they are known.
    pub size: Option<u64>,
    /// All that it may touch in any round.
    whole: Place,
}

impl Recurrences<'_> {
    fn outermost(&self) -> LoopId {
        let Scope::Nest(_, id) = self.scope else { panic!("only a loop has rounds") };
        id
    }

    fn assume(&mut self, condition: Condition) -> bool {
        self.conditions.as_mut().map(|conditions| conditions.push(condition)).is_some()
    }

    pub(super) fn assumed_constant(&self, subject: Value) -> Option<Constant> {
        self.conditions().iter().find_map(|condition| match *condition {
            Condition::Equals { value, constant } if value == subject => Some(constant),
            _ => None,
        })
    }

    /// A value is congruent to its narrow sum. So it equals that sum done in more bits, if this stays within its type.
    pub(super) fn assume_no_wrap(&mut self, value: Value, extension: Extension, bits: u32) -> Option<Sum> {
        let width = self.width(value).filter(|&width| width < bits && bits == TEST_BITS)?;
        let narrow = self.walk(value, Extension::Signed, width);
        let sum = narrow.rebuilt(bits, |term, factor| match factor {
            Factor::Value(value, _) if self.width(value) == Some(width) && term.factors().len() == 1 => {
                Factor::Value(value, extension)
            }
            other => other,
        });
        let cannot_overflow = |&rounds: &u64| {
            let (least, most) = sum.bounds(|factor| match factor {
                Factor::Value(value, extension) => extension.limits(self.width(value).unwrap_or(bits)),
                Factor::Round(_) => (0, rounds.into()),
                Factor::Lane => (0, MAX_LANES),
            });
            i64::try_from(least).is_ok() && i64::try_from(most).is_ok()
        };
        let rounds = ROUND_LIMITS.into_iter().find(cannot_overflow)?;
        let lanes = self.f.cx.lanes(self.f.type_of(value)).unwrap_or(1);
        // Only the first and the last lane are tested.
        let has_pattern = sum.factors().any(|factor| matches!(factor, Factor::Value(value, _) if value.is_constant()));
        if !self.is_regular(&sum) || has_pattern || i128::from(lanes) > MAX_LANES {
            return None;
        }
        let is_known = |old: &Condition| {
            matches!(old, Condition::Fits { sum: old, limits, .. }
                if old.has_terms_of(&sum) && old.constant == sum.constant && *limits == extension.limits(width))
        };
        if !self.conditions().iter().any(is_known) {
            self.assume(Condition::Fits { sum: sum.clone(), limits: extension.limits(width), lanes, rounds });
        }
        Some(sum)
    }

    /// Takes `step`, a multiple of one run-time value, to be `wanted`. Later answers have the constant for that value.
    pub fn assume_step(&mut self, step: &Sum, wanted: i128) -> bool {
        let [term] = step.terms() else { return false };
        let Some((value, _)) = term.lone_value() else { return false };
        let (ty, rest) = (self.f.type_of(value), wanted - step.constant);
        let number = rest / term.coefficient;
        let fits = self.f.cx.int_bits(ty).is_some_and(|bits| (0..=Extension::Signed.limits(bits).1).contains(&number));
        fits && rest % term.coefficient == 0
            && self.is_steady(value)
            && self.assume(Condition::Equals { value, constant: self.f.cx.int(ty, number) })
    }

    /// Of a load or a store of any kind, or a fill.
    pub fn access(&mut self, inst: Inst) -> Option<Access> {
        use Intrinsic::*;
        let f = self.f;
        let (place, index, is_write) = match f.op(inst) {
            Op::Load(_) | Op::Intrinsic(MaskedLoad | Gather, _) => (f.read_place(inst)?, 0, false),
            Op::Store(_) | Op::Intrinsic(MaskedStore | Scatter, _) => (f.written_place(inst)?, 1, true),
            Op::Intrinsic(Memset | LifetimeStart | LifetimeEnd, _) => (f.written_place(inst)?, 0, true),
            _ => return None,
        };
        let whole = Place { metadata: place.metadata, ..f.place(place.object, None) };
        let whole = match self.scope {
            super::Scope::Nest(loops, id) => whole.across_rounds_of(f, loops, id),
            _ => whole.across_rounds(f.cx),
        };
        Some(Access { inst, is_write, pointer: self.pointer(f.operand(inst, index))?, size: place.size, whole })
    }

    /// The bytes by which the address grows in each round of the outermost loop, if nothing else changes it.
    pub fn stride(&self, pointer: &Pointer) -> Option<Sum> {
        let is_regular = self.is_steady(pointer.base) && self.is_regular(&pointer.offset);
        is_regular.then(|| pointer.offset.step(Factor::round(self.outermost())))
    }

    /// Whether `ahead` keeps off the bytes of `behind`, when it runs from 1 to `lead` rounds further on.
    pub fn stay_apart(&mut self, aliases: &mut Aliases, ahead: &Access, behind: &Access, lead: u32) -> bool {
        self.stay_apart_at(aliases, ahead, behind, 1..=lead)
    }

    /// The same for any of these leads, which may include the same round.
    pub fn stay_apart_at(&mut self, aliases: &mut Aliases, ahead: &Access, behind: &Access, leads: Leads) -> bool {
        if !ahead.is_write && !behind.is_write || !ahead.may_share_object(self.f, aliases, behind) {
            return true;
        }
        let (Some(ahead_size), Some(behind_size)) = (ahead.size, behind.size) else { return false };
        let sizes = [ahead_size, behind_size].map(i128::from);
        let [first, second] = [&ahead.pointer, &behind.pointer];
        if first.base == second.base
            && self.is_steady(first.base)
            && (self.interleave(first, second, sizes, leads.clone())
                || self.keep_to_columns(first, second, sizes, &leads))
        {
            return true;
        }
        let space = |pointer: &Pointer| self.f.cx.address_space(self.f.type_of(pointer.base));
        let are_comparable = space(first) == space(second) && space(first).is_some_and(|space| self.is_flat(space));
        let (Some(stride), Some(_), true) = (self.stride(first), self.stride(second), are_comparable) else {
            return false;
        };
        let distance = first.address().minus(&second.address());
        match stride.as_number() {
            _ if distance.as_number().is_some() => false,
            Some(stride) if !distance.has(Factor::round(self.outermost())) => {
                let [near, far] = [leads.start(), leads.end()].map(|&lead| stride * i128::from(lead));
                let (least, most) = (1 - sizes[0] - near.max(far), sizes[1] - 1 - near.min(far));
                most - least < Extension::Signed.limits(distance.bits).1
                    && self.assume(Condition::Avoids { sum: distance, least, most })
            }
            _ => self.assume(Condition::Apart([(first.address(), ahead_size), (second.address(), behind_size)])),
        }
    }

    /// Whether an inner loop takes both down the rows of a matrix, which are too long for the leads to reach the next.
    fn keep_to_columns(&mut self, ahead: &Pointer, behind: &Pointer, sizes: [i128; 2], leads: &Leads) -> bool {
        let (id, round) = (self.outermost(), Factor::round(self.outermost()));
        let is_inner = |factor: &Factor| matches!(factor, Factor::Round(_)) && *factor != round;
        let Some(inner) = ahead.offset.factors().chain(behind.offset.factors()).find(is_inner) else { return false };
        // One of them may stay in a single row.
        let rows = [ahead, behind].map(|pointer| pointer.offset.step(inner));
        let row = rows[usize::from(!ahead.offset.has(inner))].clone();
        if rows.iter().any(|own| own.as_number() != Some(0) && own.clone().minus(&row).as_number() != Some(0)) {
            return false;
        }
        let distance = ahead.offset.without(inner).minus(&behind.offset.without(inner));
        let (Some(stride), Some(distance)) = (ahead.offset.step(round).as_number(), distance.as_number()) else {
            return false;
        };
        let is_fixed = |sum: &Sum| sum.factors().all(|factor| factor != Factor::Lane && self.is_invariant(id, factor));
        let cannot_wrap = ahead.is_bounded && behind.is_bounded
            || Gang::of(self.f.cx, self.f.info().attrs.function).is_some_and(|gang| gang.has_32_bit_offsets);
        if !cannot_wrap
            || row.bits != TEST_BITS
            || !is_fixed(&row)
            || !is_fixed(&ahead.offset.without(inner).without(round))
        {
            return false;
        }
        let gaps = || leads.clone().map(|lead| distance + stride * i128::from(lead));
        let reach = gaps().map(i128::abs).max().unwrap_or(0) + sizes[0].max(sizes[1]);
        gaps().all(|gap| gap >= sizes[1] || gap + sizes[0] <= 0)
            && match row.as_number() {
                Some(row) => row.abs() >= reach,
                None => self.assume(Condition::Avoids { sum: row, least: 1 - reach, most: reach - 1 }),
            }
    }

    /// The distance between the two is a constant, plus a stride for each round of lead, plus any multiple of a power
    /// of two, which stands for the terms that we know nothing of.
    fn interleave(&self, ahead: &Pointer, behind: &Pointer, sizes: [i128; 2], leads: Leads) -> bool {
        let (id, round) = (self.outermost(), Factor::round(self.outermost()));
        let is_known = |term: &super::Product| {
            term.factors().iter().all(|&factor| factor == round || self.is_invariant(id, factor))
        };
        let [first, second] = [ahead, behind].map(|pointer| pointer.offset.filtered(is_known));
        let (stride, distance) = (first.step(round), first.minus(&second));
        let loose = ahead.offset.terms().iter().chain(behind.offset.terms()).filter(|term| !is_known(term));
        let zeros = loose.chain(distance.terms()).chain(stride.terms()).map(|term| self.trailing_zeros(term));
        let period = 1i128 << zeros.fold(distance.bits, u32::min);
        leads.map(i128::from).all(|rounds| {
            let gap = (distance.constant + stride.constant * rounds).rem_euclid(period);
            gap >= sizes[1] && gap + sizes[0] <= period
        })
    }
}

impl Access {
    pub fn may_share_object(&self, f: crate::View, aliases: &mut Aliases, other: &Access) -> bool {
        aliases.alias(f, &self.whole, &other.whole) != Alias::No
    }
}
