//! Calls and launches.

use crate::abi::{Convention, MASK};
use crate::emitter::Emitter;
use crate::function::Version;
use crate::shape::Val;
use crate::unit::calling_convention;
use lanewright_ir::{self as ir, CallInfo, IntPred, Intrinsic, Value};
use lanewright_sema::Scalar;
use lanewright_sema::tree::{Call, Callee, Expr, TILE_COUNT};
use lanewright_sema::types::Type;

impl Emitter<'_, '_> {
    fn callee(&mut self, call: &Call) -> (Value, Convention) {
        match &call.callee {
            Callee::Direct(id) => (self.unit.function_address(*id).into(), self.unit.convention_of(*id, Version::Ispc)),
            Callee::Pointer(pointer) => (self.value(pointer).one(), Convention::public(&call.signature)),
        }
    }

    fn callee_mask(&mut self, call: &Call) -> Val {
        Val::One(if let Callee::Direct(id) = call.callee { self.mask_for(id) } else { self.mask() })
    }

    pub fn call(&mut self, call: &Call, source: &Expr) -> Val {
        let (callee, convention) = self.callee(call);
        let mut arguments = Vec::new();
        for (argument, &ty) in call.arguments.iter().zip(&convention.signature.parameters) {
            let value = self.value(argument);
            self.pass(value, ty, convention.is_private, &mut arguments);
        }
        self.locate(source.span);
        if !self.is_vector(callee) {
            return self.call_one(call, callee, &convention, arguments);
        }
        let result = (!source.ty.is_void()).then(|| self.temporary(source.ty));
        self.each_distinct(&Val::One(callee), |emitter, callee| {
            let value = emitter.call_one(call, callee.one(), &convention, arguments);
            result.into_iter().for_each(|result| emitter.store(result, value.clone()));
        });
        result.map_or(Val::VOID, |result| self.load(result))
    }

    fn call_one(&mut self, call: &Call, callee: Value, convention: &Convention, mut arguments: Vec<Value>) -> Val {
        let ty = convention.signature.result;
        if convention.takes_mask {
            let mask = self.callee_mask(call);
            self.pass(mask, MASK, convention.is_private, &mut arguments);
        }
        let in_memory = self.unit.returns_in_memory(convention).then(|| self.temporary(ty));
        arguments.splice(0..0, in_memory.map(|result| result.pointer));
        let mut info = CallInfo { ty: self.unit.function_type(convention), ..CallInfo::default() };
        if let Callee::Direct(id) = call.callee {
            info.convention = calling_convention(self.unit.program.functions[id.0].convention);
        } else {
            info.convention = calling_convention(self.unit.program.options.convention());
            info.attrs.result = self.b.cx.attrs(self.unit.extension(convention, ty, false));
            for (position, &ty) in convention.signature.parameters.iter().enumerate() {
                if let Some(extension) = self.unit.extension(convention, ty, true) {
                    info.attrs.set_parameter(position, self.b.cx.attrs([extension]));
                }
            }
        }
        let passed = self.b.call_with(info, callee, &arguments);
        match in_memory {
            Some(result) => Val::At(result),
            None if ty.is_void() => Val::VOID,
            None => self.unpack(passed.into(), ty),
        }
    }

    pub fn call_external(&mut self, name: &str, result: ir::Type, arguments: &[Value]) -> Value {
        let parameters: Vec<ir::Type> = arguments.iter().map(|&argument| self.b.type_of(argument)).collect();
        let ty = self.b.cx.function_type(result, &parameters, false);
        let callee = self.unit.external(name, ty);
        let mut info = CallInfo { ty, ..CallInfo::default() };
        // The integers of 32 bits that C functions take from here are all `int`.
        if let Some(extension) = self.unit.c_extension(Scalar::Int32).filter(|_| !name.starts_with("llvm.")) {
            for position in (0..parameters.len()).filter(|&position| parameters[position] == ir::Type::I32) {
                info.attrs.set_parameter(position, self.b.cx.attrs([extension.into()]));
            }
        }
        self.b.call_with(info, callee.into(), arguments).into()
    }

    pub fn intrinsic(&mut self, name: &str, sources: &[Expr], ty: Type) -> Val {
        let arguments: Vec<Value> = sources.iter().map(|source| self.value(source).one()).collect();
        let result = if ty.is_void() { ir::Type::VOID } else { self.unit.register_type(ty) };
        let mut stems = name.match_indices('.').map(|(end, _)| &name[..end]).chain([name]).rev();
        let known = stems.find_map(Intrinsic::from_base_name).filter(|known| known.arity() == arguments.len());
        let value = match known {
            Some(known) => self.b.intrinsic(known, result, &arguments),
            None => {
                // One name may be used at several types. LLVM puts the suffixes of an overloaded intrinsic right.
                let types: Vec<ir::Type> = arguments.iter().map(|&argument| self.b.type_of(argument)).collect();
                let (module, wanted) = (&self.unit.module, self.b.cx.function_type(result, &types, false));
                let mut name = name.to_owned();
                if module.find(&name).is_some_and(|earlier| module.globals[earlier].ty != wanted) {
                    for ty in types {
                        name.push('.');
                        self.b.cx.mangle_type(ty, &mut name);
                    }
                }
                self.call_external(&name, result, &arguments)
            }
        };
        if ty.is_void() { Val::VOID } else { Val::One(value) }
    }

    /// A tile is a part of the instruction, so one that is not known yet takes a case for each value. The optimizer
    /// then keeps one, if it finds the value. A tile that does not exist, or one that is named twice, traps.
    pub fn tile_instruction(&mut self, name: &str, operands: &[Value]) {
        let cx = self.b.cx;
        let tiles: Vec<Value> = operands.iter().copied().filter(|&one| self.b.type_of(one) == ir::Type::I8).collect();
        let is_bad = |(index, tile): (usize, &Value)| {
            tiles[..index].contains(tile) || cx.as_int(*tile).is_some_and(|number| number >= TILE_COUNT.into())
        };
        if tiles.iter().enumerate().any(is_bad) {
            self.b.intrinsic(Intrinsic::Trap, ir::Type::VOID, &[]);
            return;
        }
        let Some(&unknown) = tiles.iter().find(|&&tile| cx.as_int(tile).is_none()) else {
            self.call_external(name, ir::Type::VOID, operands);
            return;
        };
        let cases: Vec<_> =
            (0..=TILE_COUNT).map(|tile| (cx.int(ir::Type::I8, tile), self.b.body.add_block())).collect();
        let (end, (others, known)) = (self.b.body.create_block(), cases.split_last().expect("there are tiles"));
        self.b.switch(unknown, others.1, known);
        for &(tile, block) in &cases {
            self.b.move_to_end(block);
            let operands = operands.iter().map(|&operand| if operand == unknown { tile.into() } else { operand });
            self.tile_instruction(name, &operands.collect::<Vec<_>>());
            self.b.br(end);
        }
        self.start_block(end);
    }

    pub fn launch(&mut self, call: &Call, counts: &[Expr], source: &Expr) -> Val {
        let counts = [0, 1, 2].map(|index| counts.get(index).map_or(self.i32(1), |count| self.value(count).one()));
        let (task, convention) = self.callee(call);
        let mut values: Vec<Val> = call.arguments.iter().map(|argument| self.value(argument)).collect();
        values.extend(convention.takes_mask.then(|| self.callee_mask(call)));
        self.locate(source.span);
        let handle = self.task_handle.expect("the function launches");
        let layout = self.unit.task_block(&convention.signature).0;
        let request = [handle, self.b.int(ir::Type::I64, layout.size.max(1)), self.i32(layout.align.max(16))];
        let block = self.call_external("ISPCAlloc", ir::Type::PTR, &request);
        self.write_task_block(block, &convention.signature, values);
        self.call_external("ISPCLaunch", ir::Type::VOID, &[handle, task, block, counts[0], counts[1], counts[2]]);
        Val::VOID
    }

    pub fn sync(&mut self) {
        let Some(slot) = self.task_handle else { return };
        let (null, align) = (self.b.cx.zero(ir::Type::PTR).into(), self.pointer_align());
        let handle = self.b.load(ir::Type::PTR, slot, align);
        let (has_tasks, done) = (self.b.icmp(IntPred::Ne, handle, null), self.new_join());
        self.guard(has_tasks, done, self.flow.mask);
        self.call_external("ISPCSync", ir::Type::VOID, &[handle]);
        self.b.store(null, slot, align);
        self.enter(done);
    }
}
