//! How a value changes from round to round and from lane to lane.
//!
//! A value is written as a [`Sum`] of what does not change, of the rounds of a loop and of the loops in it, and of the
//! lane. Whatever is not understood stays in the sum as a factor. A sum holds wherever its value is not poison.
//!
//! ```text
//! %i = phi i32 [%first, %before], [%next, %loop]      %next = add nsw i32 %i, 8
//! %p = getelementptr float, ptr %a, i32 %i            is   %a + 4·%first + 32·round
//! ```
//!
//! An extension passes through arithmetic only where a flag or a range rules out wrapping, or under a [`Condition`].

mod dependence;
mod lanes;
mod ranges;
mod sum;
mod trips;

pub use dependence::{Access, Condition};
pub use lanes::{LaneOffsets, Shape};
pub use ranges::Ranges;
pub use sum::{Factor, Product, Sum};
pub use trips::{Count, ExitTest, Trips};

use crate::{Extension, LoopForest, LoopId, Range, View};
use lanewright_ir::{BinOp, CastOp, Constant, Flags, Inst, Op, Value, ValueKind, int};
use smallvec::SmallVec;

/// The instructions that one question may look at.
const MAX_STEPS: u32 = 64;
/// The widest integers that have sums.
const MAX_BITS: u32 = 64;

/// A pointer, or a vector of them, as some bytes after the value that it is derived from.
#[derive(Clone, Debug)]
pub struct Pointer {
    pub base: Value,
    pub offset: Sum,
    /// Whether every step that changes keeps within one object, so that the address does not wrap.
    pub is_bounded: bool,
}

impl Pointer {
    /// The address as a number.
    pub fn address(&self) -> Sum {
        Sum::factor(Factor::Value(self.base, Extension::Signed), self.offset.bits).plus(&self.offset)
    }
}

/// Which changes are asked about. What has none of them loses only its constants, as the rest may be shared or hoisted.
#[derive(Clone, Copy)]
enum Scope<'a> {
    Lanes,
    /// Lanes, and the rounds of this loop and of those in it.
    Nest(&'a LoopForest, LoopId),
    /// All arithmetic is taken apart, and phis stay as they are.
    Arithmetic,
}

pub struct Recurrences<'a> {
    f: View<'a>,
    scope: Scope<'a>,
    /// What the answers so far rest on, if they may rest on anything.
    conditions: Option<Vec<Condition>>,
    /// The phis whose steps are being looked for.
    open: SmallVec<[Inst; 4]>,
    steps_left: u32,
    /// A loop in the outermost one whose rounds count as regular too.
    admitted: Option<LoopId>,
}

impl<'a> Recurrences<'a> {
    fn new(f: View<'a>, scope: Scope<'a>) -> Self {
        Recurrences { f, scope, conditions: None, open: SmallVec::new(), steps_left: 0, admitted: None }
    }

    pub fn over_lanes(f: View<'a>) -> Self {
        Self::new(f, Scope::Lanes)
    }

    pub fn in_loop(f: View<'a>, loops: &'a LoopForest, id: LoopId) -> Self {
        Self::new(f, Scope::Nest(loops, id))
    }

    /// From now on an answer may rest on conditions, which a test before the loop must then check.
    pub fn with_conditions(self) -> Self {
        Recurrences { conditions: Some(Vec::new()), ..self }
    }

    /// From now on a regular sum may have the round of this inner loop, and so may a condition.
    pub fn admitting(self, inner: LoopId) -> Self {
        Recurrences { admitted: Some(inner), ..self }
    }

    pub fn conditions(&self) -> &[Condition] {
        self.conditions.as_deref().unwrap_or_default()
    }

    /// Runs `ask`, and drops the conditions that it added unless it has an answer.
    pub fn attempt<T>(&mut self, ask: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let count = self.conditions().len();
        let answer = ask(self);
        if let (None, Some(conditions)) = (&answer, &mut self.conditions) {
            conditions.truncate(count);
        }
        answer
    }

    /// The bits of an integer, or those of a pointer's offset. Nothing for any other type.
    pub fn width(&self, value: Value) -> Option<u32> {
        let (cx, ty) = (self.f.cx, self.f.type_of(value));
        let of_pointer = || cx.address_space(ty).map(|space| cx.layout().index_bits(space));
        cx.int_bits(ty).or_else(of_pointer).filter(|&bits| bits <= MAX_BITS && !cx.is_scalable(ty))
    }

    /// An integer, or the address of a pointer, at its own width.
    pub fn of(&mut self, value: Value) -> Option<Sum> {
        match self.f.cx.address_space(self.f.type_of(value)) {
            Some(space) if !self.is_flat(space) => None,
            Some(_) => self.pointer(value).map(|pointer| pointer.address()),
            None => self.extended(value, Extension::Signed, self.width(value)?),
        }
    }

    /// An integer, extended or truncated to `bits`.
    pub fn extended(&mut self, value: Value, extension: Extension, bits: u32) -> Option<Sum> {
        self.f.cx.int_bits(self.f.type_of(value)).and(self.width(value))?;
        self.steps_left = MAX_STEPS;
        Some(self.extend(value, extension, bits))
    }

    pub fn pointer(&mut self, value: Value) -> Option<Pointer> {
        self.pointer_modulo(value, self.width(value)?)
    }

    /// With only the low `bits` of the offset.
    pub fn pointer_modulo(&mut self, value: Value, bits: u32) -> Option<Pointer> {
        self.f.cx.address_space(self.f.type_of(value)).and(self.width(value))?;
        self.steps_left = MAX_STEPS;
        Some(self.walk_pointer(value, bits))
    }

    /// What a phi of a header in the nest gains in a round, which may depend on the round.
    pub fn step_of(&mut self, phi: Inst) -> Option<Sum> {
        let (bits, (.., next)) = (self.width(phi.into())?, self.entries(phi)?);
        self.steps_left = MAX_STEPS;
        match self.f.cx.address_space(self.f.type_of(phi)) {
            Some(_) => self.pointer_step(phi, next, bits).map(|step| step.offset),
            None => {
                let (step, own) = (
                    self.integer_step(phi, next, Extension::Signed, bits),
                    Factor::Value(phi.into(), Extension::Signed),
                );
                if step.has(own) {
                    step.substituted(own, &self.walk(phi.into(), Extension::Signed, bits))
                } else {
                    Some(step)
                }
            }
        }
    }

    /// Whether a factor is the same in every round of the loop.
    pub fn is_invariant(&self, id: LoopId, factor: Factor) -> bool {
        let Scope::Nest(loops, _) = self.scope else { return false };
        match factor {
            Factor::Value(value, _) => loops.is_invariant(&self.f, id, value),
            Factor::Round(other) => !loops.contains(id, loops[other as usize].header),
            Factor::Lane => true,
        }
    }

    /// Whether the sum changes only with the lane's number, and with the round of the outermost loop.
    pub fn is_regular(&self, sum: &Sum) -> bool {
        sum.factors().all(|factor| match (factor, self.scope) {
            (Factor::Value(value, _), _) => value.is_constant() || self.is_steady(value),
            (Factor::Round(own), Scope::Nest(_, id)) => own as usize == id || Some(own as usize) == self.admitted,
            _ => true,
        })
    }

    /// Whether an address in this space is just a number.
    fn is_flat(&self, space: u32) -> bool {
        let layout = self.f.cx.layout();
        !layout.is_non_integral(space) && layout.index_bits(space) == layout.pointer_bits(space)
    }

    /// Whether a value, which is no splat, has none of the changes that are asked about.
    fn is_steady(&self, value: Value) -> bool {
        !self.f.cx.is_vector(self.f.type_of(value))
            && match self.scope {
                Scope::Lanes => true,
                Scope::Nest(loops, id) => loops.is_invariant(&self.f, id, value),
                Scope::Arithmetic => false,
            }
    }

    fn unsplat(&self, value: Value) -> Value {
        if self.f.cx.is_vector(self.f.type_of(value)) { self.f.as_splat(value).unwrap_or(value) } else { value }
    }

    fn take_step(&mut self) -> bool {
        let has_steps = self.steps_left > 0;
        self.steps_left -= u32::from(has_steps);
        has_steps
    }

    fn whole(&self, value: Value, extension: Extension, bits: u32) -> Sum {
        let is_extended = self.width(value).is_some_and(|width| width < bits);
        Sum::factor(Factor::Value(value, if is_extended { extension } else { Extension::Signed }), bits)
    }

    fn constant(&self, constant: Constant, extension: Extension, bits: u32) -> Option<Sum> {
        let (cx, width) = (self.f.cx, self.width(constant.into())?);
        let read = |lane: Constant| cx.as_int(lane).map(|number| extension.read(number, width));
        if let Some(number) = read(constant) {
            return Some(Sum::number(number, bits));
        }
        let lanes: SmallVec<[i128; 16]> = cx.members(constant)?.into_iter().map(read).collect::<Option<_>>()?;
        let step = lanes.get(1)? - lanes[0];
        if lanes.windows(2).any(|pair| pair[1] - pair[0] != step) {
            return None;
        }
        Some(Sum::factor(Factor::Lane, bits).times_number(step)?.plus_number(lanes[0]))
    }

    /// Like [`walk`](Self::walk), at the place where the program extends a value.
    fn extend(&mut self, value: Value, extension: Extension, bits: u32) -> Sum {
        let sum = self.walk(value, extension, bits);
        let may_assume = self.conditions.is_some() && self.open.is_empty() && !self.is_regular(&sum);
        if may_assume && let Some(sum) = self.attempt(|this| this.assume_no_wrap(value, extension, bits)) {
            return sum;
        }
        sum
    }

    fn walk(&mut self, value: Value, extension: Extension, bits: u32) -> Sum {
        let value = self.unsplat(value);
        let sum = match self.assumed_constant(value).map_or(value, Value::from).kind() {
            ValueKind::Constant(constant) => self.constant(constant, extension, bits),
            ValueKind::Inst(inst) if self.take_step() => self.take_apart(inst, extension, bits),
            _ => None,
        };
        sum.unwrap_or_else(|| self.whole(value, extension, bits))
    }

    fn take_apart(&mut self, inst: Inst, extension: Extension, bits: u32) -> Option<Sum> {
        let f = self.f;
        let (flags, is_extended) = (f.flags(inst), self.width(inst.into())? < bits);
        match (f.op(inst), f.body.operands(inst)) {
            (Op::Cast(op), &[source]) => {
                let source_width = self.width(source)?;
                match op {
                    CastOp::SExt if !is_extended || extension == Extension::Signed => {
                        Some(self.extend(source, Extension::Signed, bits))
                    }
                    CastOp::ZExt => {
                        let keeps_only_unsigned = |inst| f.flags(inst) & (Flags::NSW | Flags::NUW) == Flags::NUW;
                        let is_signed = flags.has(Flags::NNEG) && !source.as_inst().is_some_and(keeps_only_unsigned);
                        Some(self.extend(source, if is_signed { Extension::Signed } else { Extension::Unsigned }, bits))
                    }
                    CastOp::Trunc if !is_extended || flags.has(extension.no_wrap()) => {
                        Some(self.walk(source, extension, bits))
                    }
                    CastOp::PtrToInt if !is_extended && bits <= source_width => {
                        let is_flat = self.is_flat(f.cx.address_space(f.type_of(source))?);
                        (is_flat && !self.is_steady(source)).then(|| self.walk_pointer(source, bits).address())
                    }
                    _ => None,
                }
            }
            (Op::Binary(op), &[left, right]) => {
                let is_linear = match op {
                    BinOp::Add | BinOp::Sub | BinOp::Mul => true,
                    BinOp::Shl => f.cx.as_int(right).is_some(),
                    BinOp::Or => flags.has(Flags::DISJOINT),
                    BinOp::Xor => f.cx.is_all_ones(right) && (!is_extended || extension == Extension::Signed),
                    _ => false,
                };
                let is_shared = self.is_steady(inst.into()) && !left.is_constant() && !right.is_constant();
                let may_wrap = || !matches!(op, BinOp::Or | BinOp::Xor) && !self.never_wraps(inst, op, extension);
                if !is_linear || is_shared || (is_extended && may_wrap()) {
                    return None;
                }
                self.arithmetic(op, left, right, extension, bits)
            }
            (Op::Phi, _) => {
                let (id, start, next) = self.entries(inst)?;
                let (step, start) = (self.integer_step(inst, next, extension, bits), self.walk(start, extension, bits));
                match self.growth(id, &step) {
                    Some(growth) => Some(start.plus(&growth)),
                    None => self.one_round_behind(id, &step.plus(&self.whole(inst.into(), extension, bits)), &start),
                }
            }
            _ => None,
        }
    }

    fn never_wraps(&self, inst: Inst, op: BinOp, extension: Extension) -> bool {
        let by_range = || {
            let (left, right) = (self.f.range(self.f.operand(inst, 0))?, self.f.range(self.f.operand(inst, 1))?);
            let result = Range::exact(op, left, right)?;
            let least = left.least.min(right.least).min(result.least);
            Some(result.fits(result.width) && (extension == Extension::Signed || least >= 0))
        };
        self.f.flags(inst).has(extension.no_wrap()) || by_range() == Some(true)
    }

    /// The result of an operation as if it did not wrap.
    fn arithmetic(&mut self, op: BinOp, left: Value, right: Value, extension: Extension, bits: u32) -> Option<Sum> {
        if op == BinOp::Shl {
            let width = self.width(left)?;
            let count = self.f.cx.as_int(right).filter(|&count| count < width.into())?;
            return self.walk(left, extension, bits).times_number(1 << count);
        }
        let (a, b) = (self.walk(left, extension, bits), self.walk(right, extension, bits));
        match op {
            BinOp::Mul if a.as_number().is_some() || b.as_number().is_some() => a.times(&b),
            BinOp::Mul => {
                let by_steady = |sum: &Sum, other: Value| {
                    let other = self.unsplat(other);
                    let is_useful = self.is_steady(other) && (self.is_regular(sum) || self.has_rounds());
                    sum.times(&self.whole(other, extension, bits)).filter(|_| is_useful)
                };
                by_steady(&a, right).or_else(|| by_steady(&b, left))
            }
            // Two values that vary at will are better left as their one sum.
            _ if matches!(self.scope, Scope::Lanes) && !self.is_regular(&a) && !self.is_regular(&b) => None,
            BinOp::Sub => Some(a.minus(&b)),
            BinOp::Xor => Some(b.minus(&a)),
            _ => Some(a.plus(&b)),
        }
    }

    fn has_rounds(&self) -> bool {
        matches!(self.scope, Scope::Nest(..))
    }

    /// For a phi of a header in the nest: the loop, the first value, and the next.
    fn entries(&self, phi: Inst) -> Option<(LoopId, Value, Value)> {
        let (Scope::Nest(loops, outermost), block) = (self.scope, self.f.block_of(phi)) else { return None };
        let id = loops.loop_of(block).filter(|&id| loops[id].header == block && loops.contains(outermost, block))?;
        let (start, next) = loops.entries(&self.f, id, phi).filter(|_| !self.open.contains(&phi))?;
        Some((id, start, next))
    }

    fn integer_step(&mut self, phi: Inst, next: Value, extension: Extension, bits: u32) -> Sum {
        self.open.push(phi);
        let next = self.walk(next, extension, bits);
        self.open.pop();
        next.minus(&self.whole(phi.into(), extension, bits))
    }

    fn pointer_step(&mut self, phi: Inst, next: Value, bits: u32) -> Option<Pointer> {
        self.open.push(phi);
        let next = self.walk_pointer(next, bits);
        self.open.pop();
        (next.base == phi.into()).then_some(next)
    }

    /// A phi that only takes over a recurrence, such as `phi(0, i + 1)`, is one too if its start fits in.
    fn one_round_behind(&self, id: LoopId, next: &Sum, start: &Sum) -> Option<Sum> {
        let round = Factor::round(id);
        let behind = next.clone().minus(&next.step(round));
        let is_fixed = behind.factors().all(|factor| factor == round || self.is_invariant(id, factor));
        (is_fixed && behind.without(round).minus(start).as_number() == Some(0)).then_some(behind)
    }

    /// What all rounds so far have added, if each adds the same.
    fn growth(&self, id: LoopId, step: &Sum) -> Option<Sum> {
        let is_fixed = step.factors().all(|factor| self.is_invariant(id, factor));
        step.times(&Sum::factor(Factor::round(id), step.bits)).filter(|_| is_fixed)
    }

    fn walk_pointer(&mut self, value: Value, bits: u32) -> Pointer {
        let base = self.unsplat(value);
        self.take_pointer_apart(base, bits).unwrap_or_else(|| Pointer {
            base,
            offset: Sum::number(0, bits),
            is_bounded: true,
        })
    }

    fn take_pointer_apart(&mut self, value: Value, bits: u32) -> Option<Pointer> {
        let (f, is_steady) = (self.f, self.is_steady(value));
        // The promise of 32-bit offsets starts from the uniform pointer, so over lanes that one stays whole.
        if is_steady && !self.has_rounds() {
            return None;
        }
        if is_steady {
            let (base, offset) = f.strip_offsets(value);
            return Some(Pointer { base, offset: Sum::number(offset.into(), bits), is_bounded: true });
        }
        let inst = value.as_inst().filter(|_| self.take_step())?;
        match (f.op(inst), f.body.operands(inst)) {
            (Op::Gep(element), [base, indices @ ..]) if indices.iter().all(|&index| self.width(index).is_some()) => {
                let mut steps: SmallVec<[(Option<Value>, i64); 4]> = SmallVec::new();
                if !f.gep_steps(element, indices, |index, scale| steps.push((index, scale))) {
                    return None;
                }
                let mut pointer = self.walk_pointer(*base, bits);
                for (index, scale) in steps {
                    let count = index.map_or(Sum::number(1, bits), |index| self.extend(index, Extension::Signed, bits));
                    pointer.offset = pointer.offset.plus(&count.times_number(scale.into())?);
                }
                pointer.is_bounded &= f.flags(inst).has(Flags::INBOUNDS);
                Some(pointer)
            }
            (Op::Phi, _) => {
                let (id, start, next) = self.entries(inst)?;
                self.open.push(inst);
                let step = self.walk_pointer(next, bits);
                self.open.pop();
                if step.base != value {
                    let start = Some(self.walk_pointer(start, bits)).filter(|start| start.base == step.base)?;
                    let offset = self
                        .one_round_behind(id, &step.offset, &start.offset)
                        .filter(|_| self.is_steady(start.base))?;
                    return Some(Pointer { base: start.base, offset, is_bounded: start.is_bounded && step.is_bounded });
                }
                let (growth, start) = (self.growth(id, &step.offset)?, self.walk_pointer(start, bits));
                let is_bounded = start.is_bounded && step.is_bounded;
                Some(Pointer { base: start.base, offset: start.offset.plus(&growth), is_bounded })
            }
            _ => None,
        }
    }

    /// How many of the lowest bits of a term are 0.
    pub fn trailing_zeros(&self, term: &Product) -> u32 {
        let of_factor = |factor: &Factor| match *factor {
            Factor::Value(value, _) => self.f.known_bits(value).trailing_zeros(),
            _ => 0,
        };
        term.coefficient.trailing_zeros() + term.factors().iter().map(of_factor).sum::<u32>()
    }
}

impl Extension {
    /// The flag under which this extension passes through arithmetic.
    pub fn no_wrap(self) -> Flags {
        if self == Extension::Signed { Flags::NSW } else { Flags::NUW }
    }

    pub fn other(self) -> Extension {
        if self == Extension::Signed { Extension::Unsigned } else { Extension::Signed }
    }

    pub fn read(self, number: u128, bits: u32) -> i128 {
        if self == Extension::Signed { int::signed(number, bits) } else { (number & int::mask(bits)) as i128 }
    }

    /// The least and the greatest number of that many bits.
    pub fn limits(self, bits: u32) -> (i128, i128) {
        if self == Extension::Signed { Range::full(bits).signed() } else { (0, int::mask(bits) as i128) }
    }
}
