//! The tables that all functions of a module share. Each kind of entry has its methods in its own file.

use crate::attribute::AttrSet;
use crate::constant::ConstantData;
use crate::interner::Interner;
use crate::types::TypeData;
use crate::{CallInfo, DataLayout, Md, MdNode, Name, Type};
use std::sync::{Arc, OnceLock};

/// Interned types, constants, names, attributes and metadata, with the data layout that gives types their sizes.
pub struct Context {
    pub(crate) layout: DataLayout,
    pub(crate) names: Interner<Box<[u8]>>,
    pub(crate) types: Interner<TypeData>,
    pub(crate) constants: Interner<ConstantData>,
    pub(crate) lists: Interner<Box<[u32]>>,
    pub(crate) attrs: Interner<AttrSet>,
    pub(crate) calls: Interner<CallInfo>,
    pub(crate) nodes: Interner<OnceLock<MdNode>>,
    pub(crate) attachments: Interner<Box<[(Name, Md)]>>,
}

impl Context {
    pub fn new(layout: DataLayout) -> Arc<Context> {
        let cx = Context {
            layout,
            names: Interner::default(),
            types: Interner::default(),
            constants: Interner::default(),
            lists: Interner::default(),
            attrs: Interner::default(),
            calls: Interner::default(),
            nodes: Interner::default(),
            attachments: Interner::default(),
        };
        // These give the associated constants, such as `Type::I32`, their ids.
        cx.intern_fixed_names();
        cx.intern_fixed_types();
        cx.int(Type::I1, 0);
        cx.int(Type::I1, 1);
        cx.attrs([]);
        cx.call(CallInfo::default());
        cx.attachments([]);
        cx.reserve_node();
        Arc::new(cx)
    }

    #[inline]
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }
}
