//! The module being built: its symbols, and the queue of bodies to lower.

use crate::Options;
use crate::abi::Convention;
use crate::debug::DebugInfo;
use crate::function::{MaskUse, Version};
use crate::mangle::mangled_name;
use crate::shape::Shape;
use lanewright_ir::{
    self as ir, Align, AttrKind, Attribute, Constant, Context, Gang, Global, GlobalKind, Mark, Module,
};
use lanewright_sema::tree::{self, FunctionId, GlobalId, Inlining, Linkage, Program};
use lanewright_sema::types::{Kind, Type, Types};
use lanewright_source::SourceMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

const VECTORCALL: u32 = 80;
const REGCALL: u32 = 92;

pub(crate) struct Unit<'a> {
    pub cx: &'a Context,
    pub module: Module,
    pub program: &'a Program,
    pub types: &'a Types,
    pub sources: &'a SourceMap,
    pub options: &'a Options,
    pub width: u32,
    pub shapes: FxHashMap<Type, Shape>,
    pub struct_names: FxHashSet<String>,
    pub debug: Option<DebugInfo>,
    pub mask_uses: FxHashMap<FunctionId, MaskUse>,
    functions: FxHashMap<(FunctionId, Version), ir::GlobalId>,
    globals: Vec<Option<ir::GlobalId>>,
    strings: FxHashMap<Vec<u8>, Constant>,
    due_functions: VecDeque<(FunctionId, Version)>,
    due_globals: Vec<GlobalId>,
    /// The attributes of every defined function.
    common_attributes: Vec<Attribute>,
}

impl<'a> Unit<'a> {
    pub fn new(
        cx: &'a Context,
        module: Module,
        program: &'a Program,
        sources: &'a SourceMap,
        options: &'a Options,
    ) -> Self {
        let gang =
            Gang { mask_bits: program.options.target.mask_bits, has_32_bit_offsets: !program.options.addressing_64 };
        let common_attributes = gang.attributes(cx).chain([AttrKind::NoUnwind.into()]).collect();
        Unit {
            cx,
            module,
            program,
            types: &program.types,
            sources,
            options,
            width: program.options.target.width,
            shapes: FxHashMap::default(),
            struct_names: FxHashSet::default(),
            debug: options.debug_info.then(|| DebugInfo::new(cx)),
            mask_uses: FxHashMap::default(),
            functions: FxHashMap::default(),
            globals: vec![None; program.globals.len()],
            strings: FxHashMap::default(),
            due_functions: VecDeque::new(),
            due_globals: Vec::new(),
            common_attributes,
        }
    }

    pub fn lower(mut self) -> Module {
        let program = self.program;
        for (index, global) in program.globals.iter().enumerate() {
            if !global.is_internal && global.value.is_some() {
                self.global(GlobalId(index));
            }
        }
        let defined = program.functions.iter().enumerate().filter(|(_, function)| function.body.is_some());
        let mut twins = Vec::new();
        for (index, function) in defined.filter(|(_, function)| function.linkage != Linkage::Internal) {
            let is_export = function.linkage == Linkage::Export;
            self.function(FunctionId(index), if is_export { Version::Application } else { Version::Ispc });
            twins.extend((is_export && !function.is_external_only).then_some(FunctionId(index)));
        }
        self.drain();
        let mask_readers = self.mask_readers();
        for id in twins {
            let is_called = self.functions.contains_key(&(id, Version::Ispc));
            self.define_twin(id, mask_readers.contains(&id), is_called);
        }
        self.drain();
        self.finish_debug_info();
        self.module
    }

    fn drain(&mut self) {
        loop {
            if let Some((id, version)) = self.due_functions.pop_front() {
                self.define(id, version);
            } else if let Some(id) = self.due_globals.pop() {
                let (global, symbol) = (&self.program.globals[id.0], self.global(id));
                let initializer = global.value.as_ref().map(|value| self.static_constant(value, global.ty));
                if let Some(initializer) = initializer {
                    self.module.globals[symbol].ty = self.cx.constant_type(initializer);
                }
                self.module.globals[symbol].variable_mut().expect("it is a variable").initializer = initializer;
            } else {
                return;
            }
        }
    }

    /// Makes `name` free for a symbol that other objects see, unless such a symbol has it already.
    fn claim(&mut self, name: &str) -> Option<ir::GlobalId> {
        let holder = self.module.find(name)?;
        if !self.module.globals[holder].linkage.is_local() {
            return Some(holder);
        }
        let other = self.module.globals.free_name(self.cx, name);
        self.module.globals.rename(holder, other);
        None
    }

    /// A function of the C library or of the task system.
    pub fn external(&mut self, name: &str, ty: ir::Type) -> Constant {
        let id = self.claim(name).unwrap_or_else(|| self.module.declare_function(name, ty));
        self.module.address(id)
    }

    /// With a 0 after the text.
    pub fn string(&mut self, text: &[u8]) -> Constant {
        if let Some(&address) = self.strings.get(text) {
            return address;
        }
        let id = self.module.add_constant(".text", self.cx.bytes(&[text, &[0]].concat()));
        self.strings.insert(text.to_vec(), self.module.address(id));
        self.module.address(id)
    }

    pub fn alignment(&self, ty: Type, requested: Option<u32>) -> Align {
        Align::of(self.types.layout(ty).align.max(requested.map_or(1, u64::from)))
    }

    pub fn global(&mut self, id: GlobalId) -> ir::GlobalId {
        if let Some(symbol) = self.globals[id.0] {
            return symbol;
        }
        let global = &self.program.globals[id.0];
        if !global.is_internal {
            self.claim(&global.name);
        }
        let variable = ir::Variable { is_constant: global.ty.is_const, ..ir::Variable::default() };
        let (name, ty) = (self.module.globals.free_name(self.cx, &global.name), self.memory_type(global.ty));
        let is_internal = global.is_internal && global.value.is_some();
        let symbol = self.module.globals.add(Global {
            linkage: if is_internal { ir::Linkage::Internal } else { ir::Linkage::External },
            align: Some(self.alignment(global.ty, global.alignment)),
            ..Global::new(name, ty, GlobalKind::Variable(variable))
        });
        self.globals[id.0] = Some(symbol);
        self.describe_global(global, symbol);
        self.due_globals.push(id);
        symbol
    }

    pub fn function_address(&mut self, id: FunctionId) -> Constant {
        let symbol = self.function(id, Version::Ispc);
        self.module.address(symbol)
    }

    pub fn function(&mut self, id: FunctionId, version: Version) -> ir::GlobalId {
        if let Some(&symbol) = self.functions.get(&(id, version)) {
            return symbol;
        }
        let function = &self.program.functions[id.0];
        let name = match function.convention {
            tree::Convention::RegCall => format!("__regcall3__{}", function.name),
            _ if version == Version::Application || function.linkage == Linkage::C || function.is_unmangled => {
                function.name.clone()
            }
            _ => mangled_name(self.types, function),
        };
        let convention = self.convention_of(id, version);
        let ty = self.function_type(&convention);
        let info = ir::FunctionInfo {
            attrs: self.attributes(function, &convention),
            convention: calling_convention(function.convention),
            ..ir::FunctionInfo::default()
        };

        let mut global = Global {
            linkage: match function.linkage {
                Linkage::Internal => ir::Linkage::Internal,
                Linkage::Shared => ir::Linkage::WeakOdr,
                _ => ir::Linkage::External,
            },

            ..Global::new(ir::Name::EMPTY, ty, GlobalKind::Function(info))
        };
        // The library, the lowering itself and the user may all declare one C function.
        let holder = if function.linkage == Linkage::Internal { None } else { self.claim(&name) };
        let symbol = match holder {
            Some(holder) if function.body.is_none() => holder,
            _ => {
                global.name = self.module.globals.free_name(self.cx, &name);
                self.module.globals.add(global)
            }
        };
        self.functions.insert((id, version), symbol);
        let is_twin = function.linkage == Linkage::Export && version == Version::Ispc;
        if function.body.is_some() && !is_twin {
            self.due_functions.push_back((id, version));
        }
        symbol
    }

    fn attributes(&mut self, function: &tree::Function, convention: &Convention) -> ir::AttrList {
        let (cx, types) = (self.cx, self.types);
        let is_defined = function.body.is_some();
        let mut own = if is_defined { self.common_attributes.clone() } else { vec![AttrKind::NoUnwind.into()] };
        match function.inlining {
            Inlining::Always if is_defined => own.push(AttrKind::AlwaysInline.into()),
            Inlining::Never if function.is_library => own.extend([AttrKind::NoInline.into(), AttrKind::Cold.into()]),
            Inlining::Never => own.push(AttrKind::NoInline.into()),
            _ => {}
        }
        let mut list = ir::AttrList::default();
        list.function = cx.attrs(own);
        list.result = cx.attrs(self.extension(convention, function.signature.result, is_defined));
        if function.signature.is_task {
            list.set_parameter(0, cx.attrs([AttrKind::NoAlias.into()]));
            return list;
        }
        let mut position = usize::from(self.returns_in_memory(convention));
        for parameter in &function.parameters {
            let ty = parameter.ty;
            let mut attributes: Vec<Attribute> = Vec::new();
            let is_address = types.target(ty).is_some_and(|target| !matches!(types.kind(target), Kind::Function(_)));
            if is_address && !ty.is_varying() && !types.is_slice(ty) && is_defined && !function.is_library {
                attributes.push(AttrKind::NoAlias.into());
            }
            if parameter.is_noescape && !types.is_slice(ty) {
                attributes.push(Attribute::int(AttrKind::Captures, ir::Captures::NONE.0));
            }
            attributes.extend(self.extension(convention, ty, !is_defined));
            if !attributes.is_empty() {
                list.set_parameter(position, cx.attrs(attributes));
            }
            position += self.parameter_types(ty, convention.is_private).len();
        }
        if convention.takes_mask && convention.is_private {
            list.set_parameter(position, cx.attrs([Mark::CallMask.attribute(cx)]));
        }
        list
    }
}

pub(crate) fn calling_convention(convention: tree::Convention) -> u32 {
    match convention {
        tree::Convention::Default => 0,
        tree::Convention::VectorCall => VECTORCALL,
        tree::Convention::RegCall => REGCALL,
    }
}
