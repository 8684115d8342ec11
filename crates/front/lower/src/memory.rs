//! Addresses, loads and stores.

use crate::emitter::{Emitter, Slot};
use crate::flow::Scope;
use crate::shape::{Parts, Val};
use lanewright_ir::{self as ir, Align, BinOp, CastOp, Flags, IntPred, Value};
use lanewright_sema::Unroll;
use lanewright_sema::tree::{Expr, ExprKind, Place, PlaceKind};
use lanewright_sema::types::{Kind, Rate, Type};
use lanewright_source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// Only this function sees it, so inactive lanes may be written with their own values.
    Local(Scope),
    Global,
    Shared,
    /// Reached through a cast, so the inactive lanes of a varying value may lie past the end of the memory.
    Reinterpreted,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    /// A vector if each lane has its own.
    pub pointer: Value,
    pub stored: Type,
    /// The position within a block of `soa` data.
    pub position: Option<Value>,
    pub owner: Owner,
    /// Whether a `bool` is stored as it is in registers.
    pub is_bare: bool,
}

impl Address {
    pub fn shared(pointer: Value, stored: Type) -> Address {
        Address { pointer, stored, position: None, owner: Owner::Shared, is_bare: false }
    }

    /// What a plain or a slice pointer leads to.
    pub fn behind(pointer: &Val, stored: Type) -> Address {
        match pointer {
            Val::Parts(parts) => Address { position: Some(parts[1].one()), ..Address::shared(parts[0].one(), stored) },
            _ => Address::shared(pointer.one(), stored),
        }
    }
}

fn is_cast(pointer: &Expr) -> bool {
    match &pointer.kind {
        ExprKind::Offset(operands) => is_cast(&operands[0]),
        kind => matches!(kind, ExprKind::Convert(_)),
    }
}

impl Emitter<'_, '_> {
    pub fn own_memory(&self, pointer: Value, stored: Type) -> Address {
        Address { owner: Owner::Local(self.flow.scope), ..Address::shared(pointer, stored) }
    }

    pub fn temporary(&mut self, ty: Type) -> Address {
        let memory = self.unit.memory_type(ty);
        let pointer = self.b.entry_alloca(memory, self.unit.alignment(ty, None));
        self.own_memory(pointer, ty)
    }

    /// A new copy in memory.
    pub fn spill(&mut self, value: Val, ty: Type) -> Address {
        let copy = self.temporary(ty);
        self.overwrite(copy, value);
        copy
    }

    pub fn address(&mut self, place: &Place) -> Address {
        match &place.kind {
            PlaceKind::Local(id) => self.local_address(*id),
            PlaceKind::Global(id) => {
                let symbol = self.unit.global(*id);
                Address {
                    owner: Owner::Global,
                    ..Address::shared(self.unit.module.address(symbol).into(), place.stored)
                }
            }
            PlaceKind::Dereference(pointer) => {
                let owner = if is_cast(pointer) { Owner::Reinterpreted } else { Owner::Shared };
                Address { owner, ..Address::behind(&self.value(pointer), place.stored) }
            }
            PlaceKind::Member(whole, index) => {
                let whole = self.address(whole);
                self.part_address(whole, *index)
            }
            PlaceKind::Element(whole, index) => {
                let is_row = matches!(whole.kind, PlaceKind::Element(..) | PlaceKind::Dereference(_))
                    && matches!(self.unit.types.kind(whole.stored), Kind::Array(..));
                let (whole, index) = (self.address(whole), self.value(index).one());
                if is_row && self.is_for_check() {
                    return self.bounded_element_address(whole, index);
                }
                self.element_address(whole, index)
            }
            PlaceKind::Temporary(value) => {
                let value = self.value(value);
                self.spill(value, place.stored)
            }
        }
    }

    fn part_address(&mut self, whole: Address, index: usize) -> Address {
        if !self.unit.types.is_record(whole.stored) {
            return self.element_address(whole, self.i32(index as u64));
        }
        let memory = self.unit.memory_type(whole.stored);
        let operands = [whole.pointer, self.i32(0), self.i32(index as u64)];
        let member = self.b.cx.member_type(memory, index as u64).map(|member| self.b.cx.type_kind(member));
        let pointer = match member {
            // `check` takes an array's bounds from this instruction, so it is not folded away.
            Some(ir::TypeKind::Array { .. }) => {
                self.b.insert(ir::Op::Gep(memory), self.b.type_of(whole.pointer), &operands).into()
            }
            _ => self.b.gep(Flags::NONE, memory, whole.pointer, &operands[1..]),
        };
        Address { pointer, stored: self.unit.types.part(whole.stored, index), ..whole }
    }

    fn element_address(&mut self, whole: Address, index: Value) -> Address {
        let stored = self.unit.types.part(whole.stored, 0);
        Address { pointer: self.advance(whole.pointer, stored, index), stored, ..whole }
    }

    /// The form that names the array's type, from which `check` takes its length.
    fn bounded_element_address(&mut self, whole: Address, index: Value) -> Address {
        let lanes = [whole.pointer, index].iter().find_map(|&part| self.b.cx.lanes(self.b.type_of(part)));
        let ty = lanes.map_or(ir::Type::PTR, |lanes| self.b.cx.vector_type(ir::Type::PTR, lanes));
        let op = ir::Op::Gep(self.unit.memory_type(whole.stored));
        let pointer = self.b.insert(op, ty, &[whole.pointer, self.i32(0), index]).into();
        Address { pointer, stored: self.unit.types.part(whole.stored, 0), ..whole }
    }

    fn advance(&mut self, pointer: Value, element: Type, mut index: Value) -> Value {
        if !self.is_vector(index) {
            index = self.b.resize(index, self.b.cx.index_type(ir::Type::PTR), true);
        }
        let memory = self.unit.memory_type(element);
        self.b.gep(Flags::NONE, memory, pointer, &[index])
    }

    /// The pointer of type `ty` that lies `index` elements on.
    pub fn offset(&mut self, pointer: &Val, ty: Type, index: Value) -> Val {
        let Kind::Pointer(target, slice) = self.unit.types.kind(ty) else { unreachable!("only pointers have offsets") };
        let mut address = Address::behind(pointer, target);
        let mut blocks = index;
        if let (Some(position), Rate::Soa(width), lanewright_sema::types::Slice::Yes) =
            (address.position, target.rate, slice)
        {
            let (position, index) =
                (self.spread_if(position, self.is_vector(index)), self.spread_if(index, self.is_vector(position)));
            let start = self.b.resize(position, self.b.type_of(index), true);
            let sum =
                if self.b.cx.is_zero(start) { index } else { self.b.binary_with(BinOp::Add, Flags::NSW, start, index) };
            blocks = self.b.binary_int(BinOp::AShr, sum, width.ilog2());
            let within = self.b.binary_int(BinOp::And, sum, width - 1);
            address.position = Some(self.b.resize(within, self.b.type_of(position), true));
        }
        address.pointer = self.advance(address.pointer, target, blocks);
        self.pointer_to(address, ty)
    }

    /// The address as a value of the pointer type `ty`.
    pub fn pointer_to(&mut self, address: Address, ty: Type) -> Val {
        let pointer = Val::One(self.spread_if(address.pointer, ty.is_varying()));
        if !self.unit.types.is_slice(ty) {
            return pointer;
        }
        let position = self.spread_if(address.position.unwrap_or(self.i32(0)), ty.is_varying());
        Val::Parts(vec![pointer, Val::One(position)])
    }

    fn is_varying(&self, address: Address) -> bool {
        self.is_vector(address.pointer) || address.position.is_some_and(|position| self.is_vector(position))
    }

    fn value_type(&self, address: Address) -> Type {
        let is_varying = self.is_varying(address);
        if is_varying || address.position.is_some() {
            address.stored.with_rate(Rate::varying_if(is_varying))
        } else {
            address.stored
        }
    }

    /// How many parts an access goes by, unless it is a single one.
    fn access_parts(&self, address: Address) -> Option<usize> {
        let types = self.unit.types;
        let is_single = types.is_packed(address.stored) && !self.is_varying(address);
        let one_slot =
            if address.position.is_some() { address.stored.with_rate(Rate::Uniform) } else { address.stored };
        types.part_count(one_slot).filter(|_| !is_single)
    }

    /// The pointer or pointers to a single value, and their alignment.
    pub fn leaf_pointer(&mut self, address: Address) -> (Value, Align) {
        let Address { mut pointer, stored, .. } = address;
        let scalar = self.unit.types.element(stored).with_rate(Rate::Uniform);
        if let Some(position) = address.position {
            pointer = self.advance(pointer, scalar, position);
        } else if stored.is_varying() && self.is_vector(pointer) {
            pointer = self.advance(pointer, scalar, self.lane_numbers());
        }
        let is_aligned = matches!(address.owner, Owner::Local(_) | Owner::Global);
        let is_whole = is_aligned && !self.is_vector(pointer) && address.position.is_none();
        (pointer, self.unit.alignment(if is_whole { stored } else { scalar }, None))
    }

    pub fn read(&mut self, place: &Place, span: Span) -> Val {
        match self.in_registers(place) {
            Some(value) => value,
            None => {
                let address = self.address(place);
                self.locate(span);
                self.load(address)
            }
        }
    }

    /// Emits nothing unless it gives a value.
    fn in_registers(&mut self, place: &Place) -> Option<Val> {
        let (whole, index) = match &place.kind {
            PlaceKind::Local(id) => {
                return if let Slot::Register(value) = &self.slots[id.0] { Some(value.clone()) } else { None };
            }
            PlaceKind::Temporary(value) => return (!self.unit.is_large(place.stored)).then(|| self.value(value)),
            PlaceKind::Member(whole, index) => (whole, *index),
            PlaceKind::Element(whole, index) if !place.is_varying => (whole, index.as_splat()? as usize),
            _ => return None,
        };
        if index >= self.unit.types.part_count(whole.stored)? {
            return None;
        }
        Some(match self.in_registers(whole)? {
            Val::Parts(mut parts) => parts.swap_remove(index),
            packed => Val::One(self.b.extract_lane(packed.one(), index as u32)),
        })
    }

    pub fn load(&mut self, address: Address) -> Val {
        let ty = self.value_type(address);
        if self.unit.is_large(ty) {
            return Val::At(address);
        }
        if let Some(count) = self.access_parts(address) {
            let parts = (0..count).map(|index| self.load_part(address, index));
            let parts = parts.collect();
            return self.join_parts(parts, ty);
        }
        let register = self.unit.register_type(ty);
        let memory = if address.is_bare { register } else { self.unit.widen_bools(register) };
        let (pointer, align) = self.leaf_pointer(address);
        let loaded = if self.is_vector(pointer) || ty.is_varying() && address.owner == Owner::Reinterpreted {
            let mask = self.mask();
            self.b.masked_load(pointer, align, mask, self.b.cx.poison(memory).into())
        } else {
            self.b.load(memory, pointer, align)
        };
        Val::One(if memory == register { loaded } else { self.b.icmp(IntPred::Ne, loaded, self.b.int(memory, 0)) })
    }

    /// A member that is bound to be uniform comes from the address of the first active lane.
    fn load_part(&mut self, whole: Address, index: usize) -> Val {
        let mut part = self.part_address(whole, index);
        if self.is_vector(part.pointer)
            && !self.unit.types.part(whole.stored.with_rate(Rate::Varying), index).is_varying()
        {
            let lane = self.first_active_lane();
            part.pointer = self.b.extract_element(part.pointer, lane);
        }
        self.load(part)
    }

    /// The value of type `ty` that has these parts.
    pub fn join_parts(&mut self, parts: Vec<Val>, ty: Type) -> Val {
        if !self.unit.types.is_packed(ty) {
            return Val::Parts(parts);
        }
        let empty = self.b.cx.poison(self.unit.register_type(ty)).into();
        Val::One((0..).zip(parts).fold(empty, |whole, (lane, part)| self.b.insert_lane(whole, part.one(), lane)))
    }

    pub fn split(&mut self, value: Val, count: usize) -> Vec<Val> {
        match value {
            Val::Parts(parts) => parts,
            Val::One(packed) => (0..count as u32).map(|lane| Val::One(self.b.extract_lane(packed, lane))).collect(),
            Val::At(_) => unreachable!("large values are copied in memory"),
        }
    }

    /// Assigns in the active lanes.
    pub fn store(&mut self, address: Address, value: Val) {
        let is_varying = self.is_varying(address);
        let is_plain =
            !is_varying && (address.owner == Owner::Local(self.flow.scope) || self.is_all_uniform(address.stored));
        let mask = (!is_plain).then(|| self.mask());
        self.store_lanes(address, value, mask);
    }

    /// Assigns in all lanes. The address is uniform.
    pub fn overwrite(&mut self, address: Address, value: Val) {
        self.store_lanes(address, value, None);
    }

    /// The value may be uniform where the place is varying.
    pub fn store_lanes(&mut self, address: Address, value: Val, mask: Option<Value>) {
        let mask = mask.unwrap_or(self.flow.all_on);
        if let Val::At(source) = value {
            return self.copy(address, source, mask);
        }
        if let Some(count) = self.access_parts(address) {
            for (index, part) in self.split(value, count).into_iter().enumerate() {
                let destination = self.part_address(address, index);
                self.store_lanes(destination, part, Some(mask));
            }
            return;
        }
        let ty = self.value_type(address);
        let value = if let Val::Parts(parts) = value { self.join_parts(parts, ty) } else { value };
        let mut value = self.spread_if(value.one(), ty.is_varying());
        if !address.is_bare {
            // ispc sets every bit of a true varying `bool`. C needs 1 in a uniform one.
            let extension = if ty.is_varying() && !self.is_varying(address) { CastOp::SExt } else { CastOp::ZExt };
            value = self.b.cast(extension, value, self.unit.widen_bools(self.b.type_of(value)));
        }
        let (pointer, align) = self.leaf_pointer(address);
        if !self.is_vector(pointer) && (!ty.is_varying() || mask == self.flow.all_on) {
            self.b.store(value, pointer, align);
        } else if !self.is_vector(pointer) && matches!(address.owner, Owner::Local(_)) {
            let old = self.b.load(self.b.type_of(value), pointer, align);
            let blended = self.b.select(mask, value, old);
            self.b.store(blended, pointer, align);
        } else {
            self.b.masked_store(value, pointer, align, mask);
        }
    }

    fn block_of(&mut self, address: Address) -> ((Value, Align), Value) {
        let align = if matches!(address.owner, Owner::Local(_)) {
            self.unit.alignment(address.stored, None)
        } else {
            Align::ONE
        };
        let size = self.unit.types.layout(address.stored).size;
        ((address.pointer, align), self.b.int(self.b.cx.index_type(ir::Type::PTR), size))
    }

    fn is_all_uniform(&self, ty: Type) -> bool {
        let types = self.unit.types;
        match types.kind(ty) {
            Kind::Struct(id) => !ty.is_varying() && !types.structure(id).has_varying_member,
            Kind::Array(..) => self.is_all_uniform(types.element(ty)),
            _ => !ty.is_varying(),
        }
    }

    fn copy(&mut self, destination: Address, source: Address, mask: Value) {
        let is_contiguous = |address: Address| !self.is_varying(address) && address.position.is_none();
        let is_same = destination.stored.mutable() == source.stored.mutable();
        let is_whole = mask == self.flow.all_on || self.is_all_uniform(destination.stored);
        if is_same && is_whole && is_contiguous(destination) && is_contiguous(source) {
            let ((to, size), (from, _)) = (self.block_of(destination), self.block_of(source));
            self.b.memcpy(to, from, size);
            return;
        }
        let count = self.unit.types.part_count(destination.stored).unwrap_or(0);
        if self.unit.types.is_record(destination.stored) {
            for index in 0..count {
                let (to, value) = (self.part_address(destination, index), self.load_part(source, index));
                self.store_lanes(to, value, Some(mask));
            }
            return;
        }
        self.count([self.i32(0), self.i32(count as u64)], 1, true, Unroll::Unspecified, |emitter, index| {
            let [to, from] = [destination, source].map(|whole| emitter.element_address(whole, index));
            let value = emitter.load(from);
            emitter.store_lanes(to, value, Some(mask));
        });
    }

    /// Fills new memory. A large list goes straight into it.
    pub fn initialize(&mut self, address: Address, source: &Expr) {
        let members = match &source.kind {
            ExprKind::Aggregate(members) if self.unit.is_large(source.ty) => members,
            _ => {
                let value = self.value(source);
                return self.overwrite(address, value);
            }
        };
        if Some(members.len()) != self.unit.types.part_count(source.ty) {
            let (block, size) = self.block_of(address);
            self.b.memset(block, self.b.int(ir::Type::I8, 0), size);
        }
        for (index, member) in members.iter().enumerate() {
            let part = self.part_address(address, index);
            self.initialize(part, member);
        }
    }
}
