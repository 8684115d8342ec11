//! The registers of IR values, and what may be folded in their place.

use super::{Form, Parts, Selector};
use crate::isa::{CHUNK, GENERAL, Kind, Shape, VECTOR};
use crate::mir::{Address, Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{Block, Inst, Op, Type, Use, Value, ValueKind};
use regalloc2::RegClass;
use smallvec::{SmallVec, smallvec};

/// A constant is made again after so many instructions, which is cheaper than to keep a register for it.
const CONSTANT_LIFETIME: usize = 24;
/// A value with more users than this is taken to live on.
const MAX_USERS_SEEN: usize = 8;

pub(super) type Sources = SmallVec<[Rm; 2]>;

impl<'a> Selector<'a> {
    pub(super) fn kind_of(&self, ty: Type) -> Kind {
        self.isa.kind(self.cx, ty).expect("the type is legal")
    }

    pub(super) fn kind(&self, value: Value) -> Kind {
        self.kind_of(self.f.type_of(value))
    }

    pub(super) fn shape(&self, value: Value) -> Shape {
        match self.kind(value) {
            Kind::Vector(shape) => shape,
            _ => unreachable!("a vector or a float"),
        }
    }

    pub(super) fn bits(&self, value: Value) -> u32 {
        self.cx.size_in_bits(self.f.type_of(value)) as u32
    }

    /// Each member that is no aggregate, with its offset in memory.
    pub(super) fn leaves(&self, ty: Type) -> SmallVec<[(Type, u32); 2]> {
        let Kind::Aggregate = self.kind_of(ty) else { return smallvec![(ty, 0)] };
        let of_member = |index| {
            let (member, start) =
                (self.cx.member_type(ty, index).expect("a member"), self.cx.member_offset(ty, index) as u32);
            self.leaves(member).into_iter().map(move |(leaf, offset)| (leaf, start + offset))
        };
        (0..self.cx.member_count(ty).unwrap_or(0)).flat_map(of_member).collect()
    }

    /// The class of each part.
    pub(super) fn classes(&self, ty: Type) -> SmallVec<[RegClass; 8]> {
        match self.kind_of(ty) {
            Kind::Integer(bits) => smallvec![GENERAL; bits.div_ceil(64) as usize],
            Kind::Vector(shape) => smallvec![VECTOR; shape.parts],
            Kind::Mask(lanes) => smallvec![self.mask_class(); self.isa.shape(self.isa.mask_lane(lanes), lanes).parts],
            Kind::Aggregate => self.leaves(ty).into_iter().flat_map(|leaf| self.classes(leaf.0)).collect(),
        }
    }

    /// Makes a form once in each block.
    pub(super) fn cached(&mut self, form: Form, make: impl FnOnce(&mut Self) -> Parts) -> Parts {
        let is_cheap = matches!(form, Form::Made(_) | Form::Symbol(_) | Form::Zeros | Form::Reordered(..));
        let oldest = self.block_start.max(if is_cheap {
            self.out.instructions.len().saturating_sub(CONSTANT_LIFETIME)
        } else {
            0
        });
        if let Some((_, parts)) = self.forms.get(&form).filter(|entry| entry.0 > oldest) {
            return parts.clone();
        }
        let parts = make(self);
        self.forms.insert(form, (self.out.instructions.len(), parts.clone()));
        parts
    }

    /// A mask comes in the lanes that [`Isa::mask_lane`](crate::isa::Isa::mask_lane) names.
    pub(super) fn parts(&mut self, value: Value) -> Parts {
        if let Kind::Mask(lanes) = self.kind(value) {
            return self.mask(value, self.isa.mask_lane(lanes));
        }
        match value.kind() {
            ValueKind::Argument(index) => self.arguments[index].clone(),
            ValueKind::Constant(constant) => self.cached(Form::Made(value), |s| s.constant(constant)),
            ValueKind::Inst(inst) if self.results[inst].is_empty() && self.cx.is_pointer(self.f.type_of(value)) => self
                .cached(Form::Made(value), |s| {
                    let address = s.address(value);
                    smallvec![s.unary(LEA, 8, address)]
                }),
            ValueKind::Inst(inst) => self.results[inst].clone(),
        }
    }

    pub(super) fn reg(&mut self, value: Value) -> Reg {
        self.parts(value)[0]
    }

    /// The operation that made a value in this block.
    pub(super) fn local(&self, value: Value) -> Option<(Op, &'a [Value])> {
        let (body, inst) = (self.f.body, value.as_inst()?);
        (body.block_of(inst) == body.block_of(self.current)).then(|| (body.op(inst), body.operands(inst)))
    }

    /// The same, if nothing else uses it.
    pub(super) fn owned(&self, value: Value) -> Option<(Op, &'a [Value])> {
        self.local(value).filter(|_| self.f.has_one_use(value))
    }

    /// Whether this is likely the last use, so that the register may be overwritten for free.
    pub(super) fn dies(&self, value: Value) -> bool {
        let Some(inst) = value.as_inst() else { return value.is_constant() };
        let loop_of = |inst: Inst| self.order.loops.loop_of(self.f.block_of(inst));
        let here = self.f.block_of(self.current);
        let next = self.f.successors(here).iter().take(2).map(|&next| self.labels[next]).min().unwrap_or(usize::MAX);
        // The other arms of a branch stand before the place where this one goes on.
        let is_aside = |block: Block| block != here && self.labels[block] < next.max(self.labels[here]);
        let is_done = |(index, at): (usize, Use)| {
            index < MAX_USERS_SEEN
                && match self.f.is_phi(at.user) {
                    true => is_aside(self.f.targets(at.user)[at.index]),
                    false => at.user == self.current || self.epochs[at.user] != 0 || is_aside(self.f.block_of(at.user)),
                }
        };
        loop_of(inst) == loop_of(self.current) && self.f.uses(value).enumerate().all(is_done)
    }

    /// The pointer and alignment of a load that could as well happen here.
    pub(super) fn unchanged_load(&self, value: Value) -> Option<(Value, u64)> {
        let (Op::Load(access), &[pointer]) = self.local(value)? else { return None };
        (access.is_plain() && self.epochs[value.as_inst()?] == self.epoch).then_some((pointer, access.align.bytes()))
    }

    /// The same, if only this instruction uses it.
    pub(super) fn movable_load(&self, value: Value) -> Option<(Value, u64)> {
        self.unchanged_load(value).filter(|_| self.f.has_one_use(value))
    }

    /// Where the value lies in memory, if it has just so many bytes.
    pub(super) fn folded(&mut self, value: Value, bytes: u32) -> Option<Address> {
        if let Some((Op::ExtractElement, &[vector, index])) =
            self.owned(value).filter(|_| self.bits(value) == 8 * bytes)
        {
            return self.lane_address(vector, index);
        }
        let (pointer, align) = self.movable_load(value).filter(|_| self.bits(value) == 8 * bytes)?;
        (bytes < CHUNK || align >= CHUNK.into() || self.isa.has(Feature::Avx)).then(|| self.address(pointer))
    }

    /// A scalar of so many bytes.
    pub(super) fn source(&mut self, value: Value, bytes: u32) -> Rm {
        self.folded(value, bytes).map_or_else(|| self.reg(value).into(), Rm::Mem)
    }

    /// The parts of a vector, in memory where that saves a load. Whole registers may be read.
    pub(super) fn sources(&mut self, value: Value) -> Sources {
        let shape = self.shape(value);
        if let Some(bytes) = self.bytes_of(value).filter(|bytes| bytes.iter().any(|&byte| byte != 0)) {
            return self.pooled_parts(bytes, shape).into_iter().map(Rm::Mem).collect();
        }
        match self.folded(value, shape.size * shape.parts as u32) {
            Some(address) => (0..shape.parts as u32).map(|part| address.plus(part * shape.size).into()).collect(),
            None => self.parts(value).into_iter().map(Rm::Reg).collect(),
        }
    }

    pub(super) fn is_in_memory(&self, value: Value) -> bool {
        let can_fold = |align: u64| self.bits(value) < 8 * CHUNK || align >= CHUNK.into() || self.isa.has(Feature::Avx);
        value.is_constant() || self.movable_load(value).is_some_and(|load| can_fold(load.1))
    }

    /// Orders the operands of a commutative operation: the second may be in memory, and the first may be overwritten.
    pub(super) fn commuted(&self, left: Value, right: Value) -> (Value, Value) {
        // What goes from phi to phi should stay in its register.
        let is_phi = |value: Value| value.as_inst().is_some_and(|inst| self.f.is_phi(inst));
        let is_carried = || {
            is_phi(right)
                && !is_phi(left)
                && self.f.users(self.current).take(MAX_USERS_SEEN).any(|user| self.f.is_phi(user))
        };
        let swaps = !self.is_in_memory(right)
            && (self.is_in_memory(left) || (self.dies(right) && (!self.dies(left) || is_carried())));
        if swaps { (right, left) } else { (left, right) }
    }

    pub(super) fn member_operation(&mut self, op: Op, operands: &[Value]) -> Parts {
        let (Op::ExtractValue(path) | Op::InsertValue(path)) = op else { unreachable!("an operation on members") };
        let (mut ty, mut start) = (self.f.type_of(operands[0]), 0);
        for &index in self.cx.list_items(path) {
            let member = self.cx.member_type(ty, index.into()).expect("a member");
            start += match self.cx.fields(ty) {
                Some(fields) => fields[..index as usize].iter().map(|&field| self.classes(field).len()).sum(),
                None => index as usize * self.classes(member).len(),
            };
            ty = member;
        }
        let (mut whole, range) = (self.parts(operands[0]), start..start + self.classes(ty).len());
        let Some(&member) = operands.get(1) else { return whole[range].into() };
        whole[range].copy_from_slice(&self.parts(member));
        whole
    }
}
