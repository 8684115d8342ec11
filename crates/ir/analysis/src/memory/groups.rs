//! Access groups: the gathers or scatters at constant distances from one origin that can be done together.

use super::MemorySsa;
use crate::{Extension, Factor, Product, Recurrences, Sum, View};
use lanewright_ir::{Gang, Inst, Intrinsic, Op, Value};
use smallvec::SmallVec;

/// How many accesses after its leader a group may reach.
const REACH: usize = 100;
/// The width of an index that carries the promise of [`Gang::has_32_bit_offsets`].
const SHORT_BITS: u32 = 32;

/// Some 32-bit indices, each times less than this, cannot wrap an address.
const MAX_EXACT_SCALE: u128 = 1 << 24;

fn common_divisor(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { common_divisor(second, first % second) }
}

/// Where a gather or a scatter goes: lane `i` is at `base + origin + offsets[i]`.
#[derive(Clone)]
pub struct Footprint {
    pub inst: Inst,
    pub is_store: bool,
    pub mask: Value,
    /// Of one lane.
    pub size: i64,
    /// A vector, if the lanes start from pointers of their own.
    pub base: Value,
    /// It has no constant. If it has fewer bits than an address, the whole offset holds modulo those, and fits in them.
    pub origin: Sum,
    pub offsets: SmallVec<[i64; 16]>,
    /// Whether an active lane's whole offset is promised to fit in 32 signed bits.
    pub is_short: bool,
}

/// Whether no index on the way from a uniform pointer has more than 32 bits, unless it is a constant that fits in them.
fn has_only_short_indices(f: View, mut pointers: Value) -> bool {
    let is_short = |&index: &Value| {
        f.cx.int_bits(f.type_of(index)) <= Some(SHORT_BITS)
            || (index.is_constant() && f.range(index).is_some_and(|range| range.fits(SHORT_BITS / 2)))
    };
    while let Some((Op::Gep(_), [base, indices @ ..])) =
        f.definition(pointers).filter(|_| f.cx.is_vector(f.type_of(pointers)))
    {
        if !indices.iter().all(is_short) {
            return false;
        }
        pointers = *base;
    }
    true
}

impl Footprint {
    /// Nothing for any other instruction.
    pub fn of(f: View, inst: Inst, gang: Gang) -> Option<Footprint> {
        Footprint::by(f, inst, gang, &mut Recurrences::over_lanes(f))
    }

    /// With recurrences over lanes that may rest on conditions.
    pub fn by(f: View, inst: Inst, gang: Gang, recurrences: &mut Recurrences) -> Option<Footprint> {
        let (is_store, pointers, mask, values) = match (f.op(inst).intrinsic()?, f.body.operands(inst)) {
            (Intrinsic::Gather, &[pointers, mask, values]) => (false, pointers, mask, values),
            (Intrinsic::Scatter, &[values, pointers, mask]) => (true, pointers, mask, values),
            _ => return None,
        };
        let (cx, ty, mut pointer) = (f.cx, f.type_of(values), recurrences.pointer(pointers)?);
        let is_short =
            gang.has_32_bit_offsets && cx.is_pointer(f.type_of(pointer.base)) && has_only_short_indices(f, pointers);
        if is_short && !recurrences.is_regular(&pointer.offset) {
            // Arithmetic that may wrap hides nothing from a sum that wraps with it.
            let short = recurrences.pointer_modulo(pointers, SHORT_BITS).filter(|short| short.base == pointer.base);
            pointer = short.filter(|short| recurrences.is_regular(&short.offset)).unwrap_or(pointer);
        }
        let (lanes, bits) = (cx.lanes(ty)?, pointer.offset.bits);
        let in_lane = |term: &Product, lane: u32| {
            let of_factor = |product: i64, factor: &Factor| {
                let number = match *factor {
                    Factor::Lane => lane.into(),
                    Factor::Value(value, extension) => {
                        let member =
                            cx.member(value.as_constant().filter(|_| cx.is_vector(f.type_of(value)))?, lane.into())?;
                        extension.read(cx.as_int(member)?, cx.int_bits(f.type_of(value))?)
                    }
                    Factor::Round(_) => return None,
                };
                Some(product.wrapping_mul(number as i64))
            };
            term.factors().iter().try_fold(term.coefficient as i64, of_factor)
        };
        let is_constant = |term: &Product| (0..lanes).all(|lane| in_lane(term, lane).is_some());
        let (constants, mut origin) =
            (pointer.offset.filtered(is_constant), pointer.offset.filtered(|term| !is_constant(term)));
        let first = std::mem::take(&mut origin.constant) as i64;
        let offset = |lane| {
            let bytes = constants.terms().iter().filter_map(|term| in_lane(term, lane)).fold(first, i64::wrapping_add);
            Extension::Signed.read(bytes as u128, bits) as i64
        };
        let (size, offsets) = (cx.store_size(cx.scalar_type(ty)) as i64, (0..lanes).map(offset).collect());
        Some(Footprint { inst, is_store, mask, size, base: pointer.base, origin, offsets, is_short })
    }

    /// Whether a term of the origin is the same in all lanes.
    pub fn is_uniform(f: View, term: &Product) -> bool {
        term.factors()
            .iter()
            .all(|factor| matches!(*factor, Factor::Value(value, _) if !f.cx.is_vector(f.type_of(value))))
    }

    pub fn has_uniform_base(&self, f: View) -> bool {
        f.cx.is_pointer(f.type_of(self.base))
    }

    pub fn has_uniform_origin(&self, f: View) -> bool {
        self.has_uniform_base(f) && self.origin.terms().iter().all(|term| Self::is_uniform(f, term))
    }

    /// The bytes, known only at run time, that the origin gains from each lane to the next, if nothing else varies.
    pub fn run_time_step(&self, f: View) -> Option<Sum> {
        let (first, step) = (self.origin.without(Factor::Lane), self.origin.step(Factor::Lane));
        let is_uniform = first.terms().iter().chain(step.terms()).all(|term| Self::is_uniform(f, term));
        (self.has_uniform_base(f) && is_uniform && !step.terms().is_empty()).then_some(step)
    }

    /// Whether any two lanes are either at one address, or at least `bytes` apart.
    pub fn keeps_lanes_apart(&self, f: View, bytes: u64) -> bool {
        let varying = self.origin.filtered(|term| !Self::is_uniform(f, term));
        let pairs = self.offsets.iter().flat_map(|&a| self.offsets.iter().map(move |&b| a.abs_diff(b)));
        if varying.terms().is_empty() {
            return self.has_uniform_base(f) && pairs.into_iter().all(|gap| gap == 0 || gap >= bytes);
        }
        let recurrences = Recurrences::over_lanes(f);
        // Where the sum may wrap, only its powers of two are sure to divide the distance.
        let is_exact = self.origin.bits == u64::BITS
            && varying.terms().iter().all(|term| {
                let is_narrow = |(value, _)| f.cx.int_bits(f.type_of(value)) <= Some(SHORT_BITS);
                term.lone_value().is_some_and(is_narrow) && term.coefficient.unsigned_abs() < MAX_EXACT_SCALE
            });
        let periods = varying.terms().iter().map(|term| {
            let (zeros, odd) =
                (recurrences.trailing_zeros(term), term.coefficient >> term.coefficient.trailing_zeros());
            (if is_exact { odd.unsigned_abs() as u64 } else { 1 }) << zeros.min(SHORT_BITS - 1)
        });
        self.has_uniform_base(f) && periods.chain(pairs).fold(0, common_divisor) >= bytes
    }

    pub fn has_origin_of(&self, other: &Footprint) -> bool {
        self.base == other.base && self.origin.has_terms_of(&other.origin)
    }

    fn is_apart_from(&self, f: View, other: &Footprint) -> bool {
        let is_apart = |a: i64, b: i64| b.wrapping_sub(a) >= self.size || a.wrapping_sub(b) >= other.size;
        self.has_origin_of(other)
            && self.has_uniform_origin(f)
            && self.offsets.iter().all(|&a| other.offsets.iter().all(|&b| is_apart(a, b)))
    }
}

impl MemorySsa {
    /// The leader, and the later accesses of its block with its origin, direction and mask that `admits` takes. Loads can
    /// all be done at the place of the first, and stores at that of the last.
    pub fn group(
        &mut self,
        f: View,
        gang: Gang,
        leader: Footprint,
        admits: impl Fn(&[Footprint], &Footprint) -> bool,
    ) -> Vec<Footprint> {
        self.group_by(f, leader, |inst| Footprint::of(f, inst, gang), admits)
    }

    /// Like [`group`](Self::group). An access to which `footprint` gives none is passed only if it cannot interfere.
    pub fn group_by(
        &mut self,
        f: View,
        leader: Footprint,
        footprint: impl Fn(Inst) -> Option<Footprint>,
        admits: impl Fn(&[Footprint], &Footprint) -> bool,
    ) -> Vec<Footprint> {
        let (place, is_store) = (f.place(leader.base, None), leader.is_store);
        let later: SmallVec<[Inst; 16]> = self.later(&f, leader.inst).take(REACH).collect();
        let (mut members, mut passed_stores) = (vec![leader], Vec::<Footprint>::new());
        for inst in later {
            let Some(other) = footprint(inst).filter(|other| other.has_origin_of(&members[0])) else {
                let effect = self.aliases.effect_on(f, inst, &place);
                if effect.writes() || (is_store && effect.reads()) || !f.always_continues(inst) {
                    break;
                }
                continue;
            };
            let is_alike = (other.is_store, other.mask) == (is_store, members[0].mask);
            if is_alike && admits(&members, &other) && passed_stores.iter().all(|store| store.is_apart_from(f, &other))
            {
                members.push(other);
            } else if is_store && !members.iter().all(|member| member.is_apart_from(f, &other)) {
                break;
            } else if !is_store && other.is_store {
                passed_stores.push(other);
            }
        }
        members
    }
}
