//! A function's entry and exit, and the second version of an `export` function that ISPC code calls.

use crate::abi::{Convention, MASK};
use crate::emitter::Emitter;
use crate::memory::{Address, Owner};
use crate::shape::Val;
use crate::unit::Unit;
use lanewright_ir::{self as ir, Align, AttrKind, Builder, Value};
use lanewright_sema::tree::{Expr, FunctionId, Jumps, LocalId, TASK_VARIABLES};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Version {
    Ispc,
    /// The entry point of an `export` function, which has no mask.
    Application,
}

/// What a function does with the mask that it starts with.
#[derive(Default)]
pub(crate) struct MaskUse {
    pub is_read: bool,
    pub passed_to: Vec<FunctionId>,
}

impl Unit<'_> {
    pub fn define(&mut self, id: FunctionId, version: Version) {
        let (symbol, convention) = (self.function(id, version), self.convention_of(id, version));
        let function = &self.program.functions[id.0];
        let source = function.body.as_ref().expect("only functions with bodies are due");
        let mut body = ir::Body::new(&self.module.cx, self.cx.signature(self.module.globals[symbol].ty).1);
        let scope = self.describe_function(function, symbol);
        let mut emitter = Emitter::new(self, &mut body, function, source);
        emitter.scope = scope;
        emitter.locate(function.span);
        emitter.enter_function(&convention);
        emitter.show_mask();
        emitter.instrument("function entry", function.span);
        emitter.statement_keeping_locals(&source.statement);
        emitter.leave_function(&convention);
        let mask_use = emitter.mask_use;
        self.mask_uses.insert(id, mask_use);
        self.module.set_body(symbol, Some(body));
    }

    /// The functions whose behaviour depends on the mask that they are called with.
    pub fn mask_readers(&self) -> FxHashSet<FunctionId> {
        let mut callers: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
        let mut found = Vec::new();
        for (&id, mask_use) in &self.mask_uses {
            mask_use.passed_to.iter().for_each(|&callee| callers.entry(callee).or_default().push(id));
            if mask_use.is_read || mask_use.passed_to.iter().any(|callee| !self.mask_uses.contains_key(callee)) {
                found.push(id);
            }
        }
        let mut readers = FxHashSet::default();
        while let Some(id) = found.pop() {
            if readers.insert(id) {
                found.extend(callers.remove(&id).unwrap_or_default());
            }
        }
        readers
    }

    /// Most kernels do all their varying work in `foreach`, so their twins only call the entry point.
    pub fn define_twin(&mut self, id: FunctionId, reads_mask: bool, is_called: bool) {
        let (cx, function) = (self.cx, &self.program.functions[id.0]);
        let (twin, entry_point) = (self.function(id, Version::Ispc), self.function(id, Version::Application));
        if reads_mask && function.signature.takes_mask {
            self.define(id, Version::Ispc);
            if !is_called {
                let attrs = &mut self.module.globals[twin].function_mut().expect("it is a function").attrs;
                attrs.function = cx.with_attr(attrs.function, AttrKind::Cold);
            }
            return;
        }
        let mut body = ir::Body::new(&self.module.cx, cx.signature(self.module.globals[twin].ty).1);
        let entry = body.add_block();
        let mut b = Builder::at_end(cx, &mut body, entry);
        let mut info = ir::CallInfo { ty: self.module.globals[entry_point].ty, ..ir::CallInfo::default() };
        info.attrs.function = cx.attrs([AttrKind::NoInline.into()]);
        let arguments: Vec<Value> = (0..cx.signature(info.ty).1.len()).map(Value::argument).collect();
        let call = b.call_with(info, self.module.address(entry_point).into(), &arguments);
        b.ret((!function.signature.result.is_void()).then_some(call.into()));
        self.module.set_body(twin, Some(body));
    }
}

impl Emitter<'_, '_> {
    fn enter_function(&mut self, convention: &Convention) {
        let signature = &convention.signature;
        let count = signature.parameters.len();
        let in_memory = self.unit.returns_in_memory(convention);
        let mut values = Vec::new();
        if signature.is_task {
            values = self.read_task_block(Value::argument(0), signature);
            (0..TASK_VARIABLES.len())
                .for_each(|index| self.bind(LocalId(count + index), Val::One(Value::argument(1 + index))));
        } else {
            let mut position = usize::from(in_memory);
            for (index, &ty) in signature.parameters.iter().chain(convention.takes_mask.then_some(&MASK)).enumerate() {
                let first = position;
                values.push(self.receive(ty, convention.is_private, &mut position));
                if position == first + 1 {
                    let name = if index < count { &self.source.locals[index].name } else { "__mask" };
                    self.b.body.set_argument_name(first, self.b.cx.name(name));
                }
            }
        }
        if let Some(mask) = values.get(count) {
            self.flow.mask = mask.one();
        }
        for (index, value) in values.into_iter().take(count).enumerate() {
            match value {
                // A large argument is a copy already.
                Val::At(address) if address.owner != Owner::Shared && !self.unit.options.debug_info => {
                    self.slots[index] = crate::emitter::Slot::Memory(address);
                }
                _ => self.bind(LocalId(index), value),
            }
        }
        if self.source.launches {
            let (handle, align) = (self.b.entry_alloca(ir::Type::PTR, self.pointer_align()), self.pointer_align());
            self.b.store(self.b.cx.zero(ir::Type::PTR).into(), handle, align);
            self.task_handle = Some(handle);
        }
        let has_varying_return = self.source.statement.jumps.has_varying(Jumps::RETURN);
        if in_memory {
            self.result = Some(self.own_memory(Value::argument(0), signature.result));
        } else if !signature.result.is_void() && (has_varying_return || self.source.launches) {
            let ty = signature.result;
            let is_bare = ty == MASK;
            let memory = if is_bare { self.unit.register_type(ty) } else { self.unit.memory_type(ty) };
            let pointer = self.b.entry_alloca(memory, self.unit.alignment(ty, None));
            self.result = Some(Address { is_bare, ..self.own_memory(pointer, ty) });
        }
        self.start_flow(has_varying_return);
    }

    pub fn pointer_align(&self) -> Align {
        self.b.cx.abi_align(ir::Type::PTR)
    }

    pub fn return_statement(&mut self, source: Option<&Expr>) {
        let ty = self.function.signature.result;
        let value = source.map(|source| self.value(source)).filter(|_| !ty.is_void());
        let has_varying_return = self.source.statement.jumps.has_varying(Jumps::RETURN);
        match (value, self.result) {
            (Some(value), None) => {
                let passed = self.pack(value, ty);
                self.b.ret(Some(passed));
                self.flow.is_reachable = false;
                return;
            }
            (Some(value), Some(slot)) if has_varying_return => {
                let lanes = self.returning_lanes();
                self.store_lanes(slot, value, Some(lanes));
            }
            (Some(value), Some(slot)) => self.overwrite(slot, value),
            (None, _) => {}
        }
        self.leave_by_return();
    }

    fn leave_function(&mut self, convention: &Convention) {
        if !self.enter_exit() {
            return;
        }
        self.sync();
        let ty = convention.signature.result;
        let passed = match self.result {
            _ if ty.is_void() || self.unit.returns_in_memory(convention) => None,
            Some(slot) => {
                let value = self.load(slot);
                Some(self.pack(value, ty))
            }
            // Running off the end is an error only if the caller uses the result.
            None => Some(self.b.cx.undef(self.b.cx.signature(self.unit.function_type(convention)).0).into()),
        };
        self.b.ret(passed);
    }
}
