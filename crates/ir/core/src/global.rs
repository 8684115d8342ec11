//! A module's symbols: variables, functions, aliases and ifuncs. Function bodies are kept apart, so that a pass can
//! edit one body while it reads every symbol.

use crate::{
    Align, AttrList, Attrs, Constant, ConstantKind, Context, Entity, EntityMap, GlobalId, Md, Name, Type, keywords,
};
use rustc_hash::FxHashMap;

keywords! {
    Linkage {
        External "external", AvailableExternally "available_externally", LinkOnce "linkonce",
        LinkOnceOdr "linkonce_odr", Weak "weak", WeakOdr "weak_odr", Appending "appending", Internal "internal",
        Private "private", ExternWeak "extern_weak", Common "common",
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }

    /// Whether the linker may choose a definition that behaves differently. Passes ask [`Globals::is_interposable`],
    /// which also knows of the dynamic loader.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::LinkOnce | Linkage::Weak | Linkage::ExternWeak | Linkage::Common)
    }

    /// Whether the linker keeps this very definition, and not one optimized differently. Passes ask
    /// [`Globals::is_exact`].
    pub fn is_exact(self) -> bool {
        self.is_local() || self == Linkage::External
    }

    /// Whether the definition may go when nothing in the module refers to it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally)
    }
}

keywords! { Visibility { Default "default", Hidden "hidden", Protected "protected" } }
keywords! { DllStorage { Default "", Import "dllimport", Export "dllexport" } }
keywords! { UnnamedAddress { No "", Local "local_unnamed_addr", Global "unnamed_addr" } }
keywords! { ThreadLocal { General "", LocalDynamic "localdynamic", InitialExec "initialexec", LocalExec "localexec" } }
keywords! {
    ComdatKind { Any "any", ExactMatch "exactmatch", Largest "largest", NoDeduplicate "nodeduplicate", SameSize "samesize" }
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// A declaration has none.
    pub initializer: Option<Constant>,
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub code_model: Name,
    /// Such as `no_sanitize_address`.
    pub sanitizer_keywords: Vec<Name>,
    pub attrs: Attrs,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionInfo {
    pub attrs: AttrList,
    /// As in [`CallInfo`](crate::CallInfo).
    pub convention: u32,
    pub personality: Option<Constant>,
    pub prefix: Option<Constant>,
    pub prologue: Option<Constant>,
    pub garbage_collector: Name,
    /// Kept by [`Module::set_body`](crate::Module::set_body).
    pub is_defined: bool,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(FunctionInfo),
    Alias(Constant),
    IFunc(Constant),
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Empty for a numbered global. Change it with [`Globals::rename`].
    pub name: Name,
    pub kind: GlobalKind,
    /// A variable's type, or a function's.
    pub ty: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    pub dso_local: bool,
    pub unnamed_address: UnnamedAddress,
    pub thread_local: Option<ThreadLocal>,
    pub align: Option<Align>,
    pub section: Name,
    pub partition: Name,
    /// The name of one of the module's comdats.
    pub comdat: Option<Name>,
    pub metadata: Vec<(Name, Md)>,
}

impl Global {
    /// With external linkage, and nothing else said.
    pub fn new(name: Name, ty: Type, kind: GlobalKind) -> Global {
        Global {
            name,
            kind,
            ty,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            dso_local: false,
            unnamed_address: UnnamedAddress::No,
            thread_local: None,
            align: None,
            section: Name::EMPTY,
            partition: Name::EMPTY,
            comdat: None,
            metadata: Vec::new(),
        }
    }

    #[inline]
    pub fn function(&self) -> Option<&FunctionInfo> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn function_mut(&mut self) -> Option<&mut FunctionInfo> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    #[inline]
    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => !function.is_defined,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// The constants that it refers to outside a function body.
    pub fn constants(&self) -> impl Iterator<Item = Constant> + use<> {
        let slots = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(function) => [function.personality, function.prefix, function.prologue],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        slots.into_iter().flatten()
    }

    pub fn constants_mut(&mut self) -> impl Iterator<Item = &mut Constant> {
        let slots = match &mut self.kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Function(f) => [f.personality.as_mut(), f.prefix.as_mut(), f.prologue.as_mut()],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        slots.into_iter().flatten()
    }
}

#[derive(Clone, Default)]
pub struct Globals {
    items: Vec<Global>,
    removed: Vec<bool>,
    order: Vec<GlobalId>,
    by_name: FxHashMap<Name, GlobalId>,
    /// The module flag `SemanticInterposition`.
    pub(crate) loader_may_interpose: bool,
    unescaped: EntityMap<GlobalId, bool>,
}

impl Globals {
    /// The name must be empty or free: see [`free_name`](Self::free_name).
    pub fn add(&mut self, global: Global) -> GlobalId {
        let id = GlobalId::new(self.items.len());
        let name = global.name;
        self.items.push(Global { name: Name::EMPTY, ..global });
        self.removed.push(false);
        self.order.push(id);
        self.rename(id, name);
        id
    }

    pub fn rename(&mut self, id: GlobalId, name: Name) {
        let old = std::mem::replace(&mut self[id].name, name);
        self.by_name.remove(&old);
        if name != Name::EMPTY {
            let taken = self.by_name.insert(name, id);
            debug_assert!(taken.is_none(), "two globals have one name");
        }
    }

    /// `stem`, with a number after it if that name is taken.
    pub fn free_name(&self, cx: &Context, stem: impl AsRef<[u8]>) -> Name {
        let stem = stem.as_ref();
        let numbered = (self.items.len()..).map(|number| cx.name([stem, format!(".{number}").as_bytes()].concat()));
        let free = std::iter::once(cx.name(stem)).chain(numbered).find(|name| !self.by_name.contains_key(name));
        free.expect("the numbers do not run out")
    }

    pub fn find(&self, name: Name) -> Option<GlobalId> {
        self.by_name.get(&name).copied()
    }

    /// Whether the variable's address is known to be in no memory, argument or result.
    #[doc(hidden)]
    pub fn is_unescaped(&self, id: GlobalId) -> bool {
        self.unescaped[id]
    }

    /// Whoever says so takes it back before any edit that could make it false.
    #[doc(hidden)]
    pub fn set_unescaped(&mut self, ids: &[GlobalId]) {
        self.unescaped = EntityMap::default();
        ids.iter().for_each(|&id| self.unescaped[id] = true);
    }

    /// In the order of printing.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = GlobalId> + '_ {
        self.order.iter().copied().filter(|&id| self.contains(id))
    }

    /// `order` must name each global once.
    pub fn set_order(&mut self, order: Vec<GlobalId>) {
        self.order = order;
    }

    /// Whether the global has not been removed. Only metadata may still refer to one that has.
    pub fn contains(&self, id: GlobalId) -> bool {
        !self.removed[id.index()]
    }

    /// One more than the greatest index of an id.
    pub fn id_bound(&self) -> usize {
        self.items.len()
    }

    pub fn address(&self, cx: &Context, id: GlobalId) -> Constant {
        cx.constant(cx.pointer_type(self[id].address_space), ConstantKind::Global(id))
    }

    /// Whether a definition that behaves differently may take this one's place, when linking or when loading.
    #[inline]
    pub fn is_interposable(&self, id: GlobalId) -> bool {
        let global = &self[id];
        let is_bound_late =
            || global.linkage == Linkage::External && !global.dso_local && global.visibility == Visibility::Default;
        global.linkage.is_interposable() || (self.loader_may_interpose && is_bound_late())
    }

    /// Whether the definition that runs is this very one, so that what its code happens to do may be relied on.
    pub fn is_exact(&self, id: GlobalId) -> bool {
        self[id].linkage.is_exact() && !self.is_interposable(id)
    }

    pub(crate) fn remove(&mut self, id: GlobalId) {
        self.rename(id, Name::EMPTY);
        self.removed[id.index()] = true;
    }
}

impl std::ops::Index<GlobalId> for Globals {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        &self.items[id.index()]
    }
}

impl std::ops::IndexMut<GlobalId> for Globals {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.items[id.index()]
    }
}
