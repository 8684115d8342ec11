//! How arguments and results are passed. Functions that others can reach follow ispc: aggregates go whole, by value.
//! A private function takes small aggregates member by member, and large ones through memory.

use crate::emitter::Emitter;
use crate::function::Version;
use crate::memory::Address;
use crate::shape::{Parts, Val};
use crate::unit::Unit;
use lanewright_ir::{self as ir, Align, AttrKind, Attribute, CastOp, Flags, IntPred, List, Mark, Value};
use lanewright_sema::tree::{FunctionId, Linkage, TASK_VARIABLES};
use lanewright_sema::types::{Rate, Signature, Type};
use lanewright_sema::{Layout, Scalar};
use lanewright_target::Arch;
use std::rc::Rc;

pub(crate) const MASK: Type = Type::scalar(Scalar::Bool, Rate::Varying);

pub(crate) struct Convention {
    pub signature: Rc<Signature>,
    pub takes_mask: bool,
    /// Whether every call is a direct one from this module.
    pub is_private: bool,
}

impl Convention {
    pub fn public(signature: &Rc<Signature>) -> Convention {
        Convention { signature: Rc::clone(signature), takes_mask: signature.takes_mask, is_private: false }
    }
}

impl Unit<'_> {
    pub fn convention_of(&self, id: FunctionId, version: Version) -> Convention {
        let function = &self.program.functions[id.0];
        Convention {
            signature: Rc::clone(&function.signature),
            takes_mask: function.signature.takes_mask && version == Version::Ispc,
            is_private: function.linkage == Linkage::Internal && !function.is_address_taken,
        }
    }

    /// The type of a value that is passed whole.
    fn passed_type(&mut self, ty: Type) -> ir::Type {
        let (cx, types) = (self.cx, self.types);
        if types.representation(ty) != Some(Scalar::Bool) {
            return self.memory_type(ty);
        }
        let lane = cx.int_type(if ty.is_varying() { self.program.options.target.mask_bits } else { 1 });
        let element = if ty.is_varying() { cx.vector_type(lane, self.width) } else { lane };
        match types.vector_length(ty) {
            Some(length) if ty.is_varying() => cx.array_type(element, length.into()),
            Some(length) => cx.vector_type(element, types.padded_length(length)),
            None => element,
        }
    }

    fn is_split(&mut self, ty: Type, is_private: bool) -> Option<usize> {
        self.types.part_count(ty).filter(|_| is_private && !self.types.is_packed(ty) && !self.is_large(ty))
    }

    pub fn parameter_types(&mut self, ty: Type, is_private: bool) -> Vec<ir::Type> {
        match self.is_split(ty, is_private) {
            Some(count) => {
                (0..count).flat_map(|index| self.parameter_types(self.types.part(ty, index), true)).collect()
            }
            None if is_private && self.is_large(ty) => vec![ir::Type::PTR],
            None => vec![self.passed_type(ty)],
        }
    }

    /// How C fills the rest of the register that holds an integer.
    pub fn c_extension(&self, scalar: Scalar) -> Option<AttrKind> {
        let by_sign = if scalar.is_signed() { AttrKind::SignExt } else { AttrKind::ZeroExt };
        match (scalar.bits(), self.program.options.target.arch) {
            _ if scalar.is_float() => None,
            (..32, _) | (32, Arch::Ppc64le) => Some(by_sign),
            (32, Arch::Riscv64) => Some(AttrKind::SignExt),
            _ => None,
        }
    }

    /// C expects narrow integers to be extended, but ispc's objects do not extend them: give, and never assume.
    /// What is received unsigned is only marked so, for C++ output to declare it as the caller does.
    pub fn extension(&self, convention: &Convention, ty: Type, is_given: bool) -> Option<Attribute> {
        let is_for_c = !convention.is_private && !convention.takes_mask && !convention.signature.is_task;
        (is_for_c && !ty.is_varying() && self.types.vector_length(ty).is_none()).then_some(())?;
        match self.c_extension(self.types.representation(ty)?)? {
            kind if is_given => Some(kind.into()),
            AttrKind::ZeroExt => Some(Mark::Unsigned.attribute(self.cx)),
            _ => None,
        }
    }

    /// Whether the first argument says where the result goes.
    pub fn returns_in_memory(&mut self, convention: &Convention) -> bool {
        convention.is_private && self.is_large(convention.signature.result)
    }

    pub fn function_type(&mut self, convention: &Convention) -> ir::Type {
        let Signature { parameters, result, is_task, .. } = &*convention.signature;
        if *is_task {
            let parameters: Vec<_> = [ir::Type::PTR].into_iter().chain(TASK_VARIABLES.map(|_| ir::Type::I32)).collect();
            return self.cx.function_type(ir::Type::VOID, &parameters, false);
        }
        let in_memory = self.returns_in_memory(convention);
        let mut passed = if in_memory { vec![ir::Type::PTR] } else { Vec::new() };
        for &ty in parameters.iter().chain(convention.takes_mask.then_some(&MASK)) {
            passed.extend(self.parameter_types(ty, convention.is_private));
        }
        let result = if in_memory || result.is_void() { ir::Type::VOID } else { self.passed_type(*result) };
        self.cx.function_type(result, &passed, false)
    }

    /// The block in which a task gets its arguments and then its mask: the layout, and the offset of each.
    pub fn task_block(&mut self, signature: &Signature) -> (Layout, Vec<u64>) {
        let passed = self.passed_type(MASK);
        let mask = Layout { size: self.cx.alloc_size(passed), align: self.cx.abi_align(passed).bytes(), leaves: 1 };
        // ispc gives a varying `bool` the room of a mask, which moves the later arguments.
        let arguments = signature.parameters.iter().map(|&ty| match self.types.layout(ty) {
            layout if ty == MASK && layout.size < mask.size => mask,
            layout => layout,
        });
        Layout::of_members(arguments.chain(signature.takes_mask.then_some(mask)))
    }
}

impl Emitter<'_, '_> {
    pub fn pack(&mut self, value: Val, ty: Type) -> Value {
        let passed = self.unit.passed_type(ty);
        if self.unit.is_large(ty) {
            let copy = self.spill(value, ty);
            return self.b.load(passed, copy.pointer, self.unit.alignment(ty, None));
        }
        self.assemble(value, passed)
    }

    fn assemble(&mut self, value: Val, ty: ir::Type) -> Value {
        let cx = self.b.cx;
        let parts = match value {
            Val::Parts(parts) => parts,
            _ => {
                let mut leaf = value.one();
                if let (Some(length), Some(padded)) = (cx.lanes(self.b.type_of(leaf)), cx.lanes(ty)) {
                    let lanes: Vec<u32> =
                        (0..padded).map(|lane| if lane < length { lane } else { List::POISON_LANE }).collect();
                    leaf = self.b.swizzle(leaf, &lanes);
                }
                return self.b.cast(if cx.is_vector(ty) { CastOp::SExt } else { CastOp::ZExt }, leaf, ty);
            }
        };
        (0..).zip(parts).fold(cx.poison(ty).into(), |whole, (index, part): (u32, _)| {
            let member = self.assemble(part, cx.member_type(ty, index.into()).expect("the types agree"));
            if cx.is_vector(ty) {
                self.b.insert_lane(whole, member, index)
            } else {
                self.b.insert_value(whole, member, &[index])
            }
        })
    }

    pub fn unpack(&mut self, passed: Value, ty: Type) -> Val {
        let (cx, types) = (self.b.cx, self.unit.types);
        let passed_type = self.b.type_of(passed);
        if self.unit.is_large(ty) {
            let copy = self.temporary(ty);
            self.b.store(passed, copy.pointer, self.unit.alignment(ty, None));
            return Val::At(copy);
        }
        if let Some(count) = types.part_count(ty).filter(|_| !types.is_packed(ty)) {
            let parts = (0..count as u32).map(|index| {
                let is_vector = cx.is_vector(passed_type);
                let member =
                    if is_vector { self.b.extract_lane(passed, index) } else { self.b.extract_value(passed, &[index]) };
                self.unpack(member, types.part(ty, index as usize))
            });
            return Val::Parts(parts.collect());
        }
        let leaf =
            types.vector_length(ty).map_or(passed, |length| self.b.swizzle(passed, &(0..length).collect::<Vec<_>>()));
        if types.representation(ty) != Some(Scalar::Bool) || cx.scalar_type(passed_type) == ir::Type::I1 {
            return Val::One(leaf);
        }
        // Only a varying `bool` that is passed by itself is sure to have all its bits set.
        let is_mask = ty.is_varying() && cx.int_bits(passed_type) != Some(8);
        let zero = cx.zero(self.b.type_of(leaf)).into();
        Val::One(self.b.icmp(if is_mask { IntPred::Slt } else { IntPred::Ne }, leaf, zero))
    }

    pub fn pass(&mut self, value: Val, ty: Type, is_private: bool, arguments: &mut Vec<Value>) {
        match (self.unit.is_split(ty, is_private), value) {
            (Some(_), Val::Parts(parts)) => {
                for (index, part) in parts.into_iter().enumerate() {
                    self.pass(part, self.unit.types.part(ty, index), true, arguments);
                }
            }
            (_, value) if is_private && self.unit.is_large(ty) => arguments.push(self.spill(value, ty).pointer),
            (_, value) => arguments.push(self.pack(value, ty)),
        }
    }

    /// The parameter that starts at argument `position`, which moves past it.
    pub fn receive(&mut self, ty: Type, is_private: bool, position: &mut usize) -> Val {
        if let Some(count) = self.unit.is_split(ty, is_private) {
            return Val::Parts(
                (0..count).map(|index| self.receive(self.unit.types.part(ty, index), true, position)).collect(),
            );
        }
        let argument = Value::argument(*position);
        *position += 1;
        if is_private && self.unit.is_large(ty) {
            Val::At(self.own_memory(argument, ty))
        } else {
            self.unpack(argument, ty)
        }
    }

    pub fn write_task_block(&mut self, block: Value, signature: &Signature, values: Vec<Val>) {
        for (index, (value, offset)) in values.into_iter().zip(self.unit.task_block(signature).1).enumerate() {
            let pointer = self.b.offset(Flags::INBOUNDS, block, offset as i64);
            match signature.parameters.get(index) {
                Some(&ty) => self.overwrite(Address::shared(pointer, ty), value),
                None => {
                    let mask = self.pack(value, MASK);
                    self.b.store(mask, pointer, Align::ONE);
                }
            }
        }
    }

    pub fn read_task_block(&mut self, block: Value, signature: &Signature) -> Vec<Val> {
        let values = self.unit.task_block(signature).1.into_iter().enumerate().map(|(index, offset)| {
            let pointer = self.b.offset(Flags::INBOUNDS, block, offset as i64);
            match signature.parameters.get(index) {
                Some(&ty) => self.load(Address::shared(pointer, ty)),
                None => {
                    let mask = self.b.load(self.unit.passed_type(MASK), pointer, Align::ONE);
                    self.unpack(mask, MASK)
                }
            }
        });
        values.collect()
    }
}
