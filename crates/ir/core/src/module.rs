//! A module: one unit of compilation.

use crate::{
    Body, ComdatKind, Constant, Context, Entity, FunctionInfo, Global, GlobalId, GlobalKind, Globals, Linkage, Md,
    MdValue, Name, Type, UnnamedAddress, Variable,
};
use std::sync::Arc;

/// The bodies of the defined functions.
#[derive(Clone, Default)]
pub struct Bodies(Vec<Option<Box<Body>>>);

impl Bodies {
    pub fn get(&self, id: GlobalId) -> Option<&Body> {
        self.0.get(id.index())?.as_deref()
    }

    pub fn get_mut(&mut self, id: GlobalId) -> Option<&mut Body> {
        self.0.get_mut(id.index())?.as_deref_mut()
    }

    /// Lends a body out, to be edited while others are read. The function still counts as defined.
    pub fn take(&mut self, id: GlobalId) -> Option<Box<Body>> {
        self.0.get_mut(id.index())?.take()
    }

    /// Returns a body that was lent out.
    pub fn put(&mut self, id: GlobalId, body: Box<Body>) {
        if id.index() >= self.0.len() {
            self.0.resize(id.index() + 1, None);
        }
        self.0[id.index()] = Some(body);
    }

    pub fn iter(&self) -> impl Iterator<Item = (GlobalId, &Body)> {
        self.0.iter().enumerate().filter_map(|(index, body)| Some((GlobalId::new(index), body.as_deref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (GlobalId, &mut Body)> {
        self.0.iter_mut().enumerate().filter_map(|(index, body)| Some((GlobalId::new(index), body.as_deref_mut()?)))
    }
}

#[derive(Clone)]
pub struct Module {
    pub cx: Arc<Context>,
    pub globals: Globals,
    pub bodies: Bodies,
    pub source_filename: Name,
    pub triple: String,
    /// The lines of `module asm`.
    pub assembly: Vec<Name>,
    pub comdats: Vec<(Name, ComdatKind)>,
    pub named_metadata: Vec<(Name, Vec<Md>)>,
}

impl Module {
    pub fn new(cx: Arc<Context>) -> Module {
        Module {
            cx,
            globals: Globals::default(),
            bodies: Bodies::default(),
            source_filename: Name::EMPTY,
            triple: String::new(),
            assembly: Vec::new(),
            comdats: Vec::new(),
            named_metadata: Vec::new(),
        }
    }

    pub fn find(&self, name: &str) -> Option<GlobalId> {
        self.globals.find(self.cx.name(name))
    }

    /// The value of an entry of `llvm.module.flags`.
    pub fn flag(&self, key: &str) -> Option<MdValue> {
        let is_named = |name: Name, text: &str| self.cx.name_bytes(name) == text.as_bytes();
        let lists = self.named_metadata.iter().filter(|list| is_named(list.0, "llvm.module.flags"));
        lists.flat_map(|list| &list.1).find_map(|&flag| match *self.cx.node_items(flag) {
            [_, MdValue::String(name), value] if is_named(name, key) => Some(value),
            _ => None,
        })
    }

    /// Tells the globals of the module's flags, for [`Globals::is_interposable`]. A pipeline does so when it starts.
    pub fn apply_flags(&mut self) {
        self.globals.loader_may_interpose =
            matches!(self.flag("SemanticInterposition"), Some(MdValue::Constant(value)) if !self.cx.is_zero(value));
    }

    /// The global of that name, or else a new declaration of a function of type `ty`.
    pub fn declare_function(&mut self, name: &str, ty: Type) -> GlobalId {
        let name = self.cx.name(name);
        let declaration = || Global::new(name, ty, GlobalKind::Function(FunctionInfo::default()));
        self.globals.find(name).unwrap_or_else(|| self.globals.add(declaration()))
    }

    /// A new private constant whose address means nothing, named after `stem`.
    pub fn add_constant(&mut self, stem: &str, value: Constant) -> GlobalId {
        let variable = Variable { initializer: Some(value), is_constant: true, ..Variable::default() };
        let (name, ty) = (self.globals.free_name(&self.cx, stem), self.cx.constant_type(value));
        self.globals.add(Global {
            linkage: Linkage::Private,
            unnamed_address: UnnamedAddress::Global,
            align: Some(self.cx.abi_align(ty)),
            ..Global::new(name, ty, GlobalKind::Variable(variable))
        })
    }

    pub fn address(&self, id: GlobalId) -> Constant {
        self.globals.address(&self.cx, id)
    }

    /// Defines a function, or with `None` makes it a declaration.
    pub fn set_body(&mut self, id: GlobalId, body: Option<Body>) {
        self.globals[id].function_mut().expect("only a function has a body").is_defined = body.is_some();
        match body {
            Some(body) => self.bodies.put(id, Box::new(body)),
            None => drop(self.bodies.take(id)),
        }
    }

    /// No code or initializer that stays may refer to it.
    pub fn remove(&mut self, id: GlobalId) {
        self.bodies.take(id);
        self.globals.remove(id);
    }
}
