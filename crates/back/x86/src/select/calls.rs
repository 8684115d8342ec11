//! Calls, and the entry to and return from the function.

use super::abi::{Location, POINTER, Unit};
use super::build::{fixed_def, fixed_use};
use super::{Parts, Selector};
use crate::allocate::STACK_ALIGN;
use crate::convention::Convention;
use crate::isa::{CHUNK, GENERAL, Kind, RAX, Shape, VECTOR};
use crate::mir::{Action, Address, Base, Instruction, Reg, Rm, Slot};
use crate::opcodes::*;
use lanewright_ir::{AttrKind, AttrList, DllStorage, Inst, Type, Value};
use lanewright_machine::{Symbol, Unsupported};
use regalloc2::PReg;

enum Callee {
    Symbol(Symbol),
    Pointer(Reg),
}

/// `fld` or `fstp`.
fn float_stack(bytes: u32, is_pop: bool, address: Address) -> Instruction {
    Instruction::new(general(if bytes == 8 { 0xdd } else { 0xd9 }).digit(if is_pop { 3 } else { 0 }), 4)
        .source(address)
        .kept()
}

fn widest(units: &[Unit]) -> u32 {
    units.iter().map(|unit| unit.bytes).max().unwrap_or(0)
}

impl Selector<'_> {
    /// How a vector or a mask is passed, and how it is held. A mask is passed as the narrowest lanes that fill a chunk.
    fn passed_shapes(&self, ty: Type) -> Option<[Shape; 2]> {
        let (lane, lanes) = match self.kind_of(ty) {
            Kind::Vector(shape) => (shape.lane, shape.lanes),
            Kind::Mask(lanes) => ((CHUNK / lanes.next_power_of_two()).clamp(1, 8), lanes),
            _ => return None,
        };
        Some([Shape::new(lane, lanes, self.isa.argument_width), self.isa.shape(lane, lanes)])
    }

    /// The lanes of a mask that goes in a general register, a bit for each.
    fn passed_bits(&self, convention: Convention, ty: Type) -> Option<u32> {
        let Kind::Mask(lanes @ 8..) = self.kind_of(ty) else { return None };
        (convention.is_regcall() && self.isa.has_masks()).then_some(lanes)
    }

    fn units(&self, convention: Convention, ty: Type) -> Vec<Unit> {
        let of_leaf = |(leaf, _): (Type, u32)| match self.passed_shapes(leaf) {
            _ if self.passed_bits(convention, leaf).is_some() => vec![POINTER],
            Some([shape, _]) => {
                vec![
                    Unit { class: VECTOR, bytes: if self.cx.is_vector(leaf) { shape.size } else { shape.lane } };
                    shape.parts
                ]
            }
            None => vec![POINTER; self.classes(leaf).len()],
        };
        self.leaves(ty).into_iter().flat_map(of_leaf).collect()
    }

    fn parts_to_units(&mut self, convention: Convention, ty: Type, mut parts: &[Reg]) -> Parts {
        let mut units = Parts::new();
        for (leaf, _) in self.leaves(ty) {
            let mut own: Parts = parts.split_off(..self.classes(leaf).len()).expect("the parts of a member").into();
            if let Some(lanes) = self.passed_bits(convention, leaf) {
                own = Parts::from_elem(self.bits_of_mask(&own, self.isa.shape(self.isa.mask_lane(lanes), lanes)), 1);
            } else if let Some([passed, held]) = self.passed_shapes(leaf) {
                if let Kind::Mask(lanes) = self.kind_of(leaf) {
                    own = self.reshape_mask(own, self.isa.shape(self.isa.mask_lane(lanes), lanes), held);
                    own = self.mask_to_lanes(own, held);
                }
                own = self.concatenate(own, held.size, passed.parts);
            }
            units.extend(own);
        }
        units
    }

    /// Only the lowest bit of an `i1` is passed, in a lane or in a register.
    fn units_to_parts(&mut self, convention: Convention, ty: Type, mut units: &[Reg]) -> Parts {
        let mut parts = Parts::new();
        for (leaf, _) in self.leaves(ty) {
            let own = units.split_off(..self.units(convention, leaf).len()).expect("the registers of a member");
            if let Some(lanes) = self.passed_bits(convention, leaf) {
                parts.extend(self.mask_of_bits(own[0], lanes, self.isa.mask_lane(lanes)));
                continue;
            }
            let Some([passed, held]) = self.passed_shapes(leaf) else {
                parts.extend(
                    own.iter()
                        .map(|&word| if leaf == Type::I1 { self.extend_register(word, 1, false, 4) } else { word }),
                );
                continue;
            };
            let mut own: Parts = (0..held.parts as u32)
                .map(|part| self.piece_of(own, passed.size, part * held.size, held.size))
                .collect();
            if let Kind::Mask(lanes) = self.kind_of(leaf) {
                let ones = self.repeated(1, held.lane, held.size);
                for part in &mut own {
                    let low = self.binary(PAND, held.size, *part, ones);
                    *part = self.equal_lanes(held.lane, held.size, low, ones.into());
                }
                own = self.reshape_mask(own, held, self.isa.shape(self.isa.mask_lane(lanes), lanes));
            }
            parts.extend(own);
        }
        parts
    }

    fn load_unit(&mut self, unit: Unit, address: Address) -> Reg {
        if unit.class == GENERAL {
            self.load_general(address, unit.bytes)
        } else {
            self.load_vector(address, unit.bytes)
        }
    }

    fn store_unit(&mut self, unit: Unit, value: Reg, address: Address) {
        if unit.class == GENERAL {
            self.store_general(value, address, unit.bytes)
        } else {
            self.store_vector(value, address, unit.bytes)
        }
    }

    /// With the extension that its attributes ask for.
    fn passed_parts(&mut self, value: Value, has: impl Fn(AttrKind) -> bool) -> Parts {
        match self.kind(value) {
            Kind::Integer(..32) if has(AttrKind::SignExt) || has(AttrKind::ZeroExt) => {
                Parts::from_elem(self.extended(value, has(AttrKind::SignExt), 4), 1)
            }
            _ => self.parts(value),
        }
    }

    /// LLVM passes some types in ways of its own, which matters only between objects.
    fn check_convention(
        &self,
        convention: u32,
        attrs: &AttrList,
        signature: Type,
        is_private: bool,
    ) -> Result<Convention, Unsupported> {
        use AttrKind::*;
        let (result, parameters, _) = self.cx.signature(signature);
        let is_special = |&attrs| {
            [ByVal, InAlloca, Preallocated, InReg, Nest, SwiftSelf, SwiftError]
                .into_iter()
                .any(|kind| self.cx.has_attr(attrs, kind))
        };
        let is_odd = |(leaf, _): (Type, u32)| {
            self.cx.lanes(leaf).is_some_and(|lanes| lanes == 1 || !lanes.is_power_of_two())
                || matches!(self.kind_of(leaf), Kind::Integer(65..) | Kind::Mask(65..))
        };
        let has_odd_type = |&ty: &Type| {
            self.isa.kind(self.cx, ty).is_none() || (!is_private && self.leaves(ty).into_iter().any(is_odd))
        };
        let convention = Convention::new(convention, self.isa)
            .filter(|_| !attrs.parameters().iter().any(is_special))
            .ok_or_else(|| Unsupported("this calling convention".into()))?;
        match parameters.iter().chain([&result]).find(|ty| has_odd_type(ty)) {
            Some(&ty) => {
                Err(Unsupported(format!("passing `{}` between objects", lanewright_text::print_type(self.cx, ty))))
            }
            None => Ok(convention),
        }
    }

    pub(super) fn reserve_outgoing(&mut self, size: u32, align: u32) {
        let old = self.out.outgoing.unwrap_or(Slot { size: 0, align: STACK_ALIGN });
        self.out.outgoing = Some(Slot { size: old.size.max(size), align: old.align.max(align) });
    }

    pub(super) fn enter(&mut self) -> Result<(), Unsupported> {
        let (info, global) = (self.f.info(), &self.f.globals[self.f.id]);
        let convention = self.check_convention(info.convention, &info.attrs, global.ty, global.linkage.is_local())?;
        self.out.preserved = convention.preserved();
        // Its frame is probed after the prologue, where registers can be saved.
        self.out.keeps_frame_pointer = convention == Convention::WindowsRegCall;
        let (result, parameters, _) = self.cx.signature(global.ty);
        let has_result_pointer = convention.place_results(&self.units(convention, result)).is_none();
        let units: Vec<Unit> = has_result_pointer
            .then_some(POINTER)
            .into_iter()
            .chain(parameters.iter().flat_map(|&ty| self.units(convention, ty)))
            .collect();
        let (locations, mut entry) =
            (convention.place_arguments(&units).locations, Instruction::special(Action::Bytes(&[])));
        let as_passed = |(index, &unit)| if convention.passes_by_address(unit, index) { POINTER } else { unit };
        let passed: Vec<Unit> = units.iter().enumerate().map(as_passed).collect();
        let mut registers: Vec<Reg> = passed.iter().map(|unit| self.new_reg(unit.class)).collect();
        for (&reg, &location) in registers.iter().zip(&locations) {
            if let Location::Register(number) = location {
                entry.operands.push(fixed_def(reg, number));
            }
        }
        self.push(Instruction { size: widest(&passed), ..entry });
        for (index, reg) in registers.iter_mut().enumerate() {
            if let Location::Stack(offset) = locations[index] {
                *reg = self.load_unit(passed[index], Address::of(Base::Incoming).plus(offset));
            }
            if convention.passes_by_address(units[index], index) {
                *reg = self.load_unit(units[index], Address::of(Base::Reg(*reg)));
            }
        }
        let returns_first = has_result_pointer || self.cx.has_attr(self.f.argument_attrs(0), AttrKind::StructRet);
        self.result_pointer = returns_first.then(|| registers[0]);
        let mut rest = &registers[usize::from(has_result_pointer)..];
        for &ty in parameters {
            let own = rest.split_off(..self.units(convention, ty).len()).expect("the registers of an argument");
            let parts = self.units_to_parts(convention, ty, own);
            self.arguments.push(parts);
        }
        self.set_guard();
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        self.check_guard();
        let convention = Convention::new(self.f.info().convention, self.isa).expect("the entry has checked it");
        let mut exit = Instruction::special(Action::Return);
        if let Some(&value) = self.f.operands(self.current).first() {
            let (cx, attrs, ty) = (self.cx, self.f.info().attrs.result, self.f.type_of(value));
            let (units, parts) =
                (self.units(convention, ty), self.passed_parts(value, |kind| cx.has_attr(attrs, kind)));
            match (convention.place_results(&units), self.result_pointer) {
                (Some(locations), _) => {
                    for ((reg, location), unit) in
                        self.parts_to_units(convention, ty, &parts).into_iter().zip(locations).zip(&units).rev()
                    {
                        let Location::Register(number) = location else {
                            let slot = self.new_slot(8, 8);
                            self.store_unit(*unit, reg, slot);
                            self.push(float_stack(unit.bytes, false, slot));
                            continue;
                        };
                        exit.operands.push(fixed_use(reg, number));
                        self.out.preserved.remove(PReg::new(number.into(), unit.class));
                    }
                    exit.size = widest(&units);
                }
                (None, pointer) => {
                    self.store(ty, &parts, Address::of(Base::Reg(pointer.expect("a pointer for the result"))))
                }
            }
        }
        exit.operands.extend(self.result_pointer.map(|pointer| fixed_use(pointer, RAX)));
        self.push(exit);
    }

    fn transfer(
        &mut self,
        convention: Convention,
        callee: Callee,
        arguments: &[(Type, Parts)],
        result: Type,
        is_variadic: bool,
    ) -> Parts {
        let result_units = self.units(convention, result);
        let (result_locations, mut units, mut values) =
            (convention.place_results(&result_units), Vec::new(), Parts::new());
        let result_slot = result_locations
            .is_none()
            .then(|| self.new_slot(self.cx.alloc_size(result) as u32, self.cx.abi_align(result).bytes() as u32));
        if let Some(slot) = result_slot {
            units.push(POINTER);
            values.push(self.address_register(slot));
        }
        for (ty, parts) in arguments {
            units.extend(self.units(convention, *ty));
            values.extend(self.parts_to_units(convention, *ty, parts));
        }
        let placed = convention.place_arguments(&units);
        let mut call = match callee {
            Callee::Symbol(symbol) => Instruction::special(Action::Call { callee: Some(symbol), convention }),
            Callee::Pointer(pointer) => {
                Instruction::special(Action::Call { callee: None, convention }).source(Rm::Reg(pointer))
            }
        };
        self.reserve_outgoing(placed.stack_bytes, STACK_ALIGN);
        for (index, ((mut unit, mut value), location)) in
            units.into_iter().zip(values).zip(placed.locations).enumerate()
        {
            if convention.passes_by_address(unit, index) {
                let copy = self.new_slot(unit.bytes, unit.bytes);
                self.store_unit(unit, value, copy);
                (unit, value) = (POINTER, self.address_register(copy));
            }
            if let Some(twin) = (is_variadic && unit.class == VECTOR).then(|| convention.twin(location)).flatten() {
                call.operands.push(fixed_use(self.vector_to_general(value, 8), twin));
            }
            match location {
                Location::Stack(offset) => {
                    self.reserve_outgoing(0, unit.bytes);
                    self.store_unit(unit, value, Address::of(Base::Outgoing).plus(offset));
                }
                Location::Register(number) => {
                    call.size = call.size.max(unit.bytes);
                    call.operands.push(fixed_use(value, number));
                }
                Location::FloatStack => unreachable!("only results go there"),
            }
        }
        if is_variadic && !self.isa.is_windows() {
            call.operands.push(fixed_use(self.number(placed.vector_count.into()), RAX));
        }
        let Some(locations) = result_locations else {
            self.push(call);
            return self.load(result, result_slot.expect("memory for the result"));
        };
        let mut results: Parts = result_units.iter().map(|unit| self.new_reg(unit.class)).collect();
        for (&reg, &location) in results.iter().zip(&locations) {
            if let Location::Register(number) = location {
                call.operands.push(fixed_def(reg, number));
            }
        }
        self.push(call);
        // The width of the results counts for spills, though not for whether the upper halves may be cleaned.
        self.push(Instruction { size: widest(&result_units), ..Instruction::special(Action::Bytes(&[])) });
        for index in (0..results.len()).filter(|&index| locations[index] == Location::FloatStack) {
            let slot = self.new_slot(8, 8);
            self.push(float_stack(result_units[index].bytes, true, slot));
            results[index] = self.load_unit(result_units[index], slot);
        }
        self.units_to_parts(convention, result, &results)
    }

    pub(super) fn call_library(&mut self, name: &'static str, arguments: &[(Type, Parts)], result: Type) -> Parts {
        self.transfer(Convention::of_system(self.isa), Callee::Symbol(Symbol::Library(name)), arguments, result, false)
    }

    pub(super) fn call(&mut self, inst: Inst) -> Result<Parts, Unsupported> {
        if let Some(parts) = self.system_call(inst)? {
            return Ok(parts);
        }
        let (f, info) = (self.f, self.f.body.call_info(inst).expect("a call"));
        let direct = f.called_global(inst).filter(|&id| f.globals[id].dll_storage != DllStorage::Import);
        let convention = self.check_convention(
            info.convention,
            &info.attrs,
            info.ty,
            direct.is_some_and(|id| f.globals[id].linkage.is_local()),
        )?;
        let argument = |(index, &value): (usize, &Value)| {
            (f.type_of(value), self.passed_parts(value, |kind| f.call_argument_has(inst, index, kind)))
        };
        let arguments: Vec<_> = f.call_arguments(inst).iter().enumerate().map(argument).collect();
        let callee = direct.map_or_else(
            || Callee::Pointer(self.reg(f.callee(inst).expect("a callee"))),
            |id| Callee::Symbol(Symbol::Global(id)),
        );
        Ok(self.transfer(convention, callee, &arguments, f.type_of(inst), self.cx.signature(info.ty).2))
    }
}
