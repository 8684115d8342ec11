//! What is known of the module before anything is deduced: who calls whom, and which bodies can be trusted.

use crate::callers::{Caller, callers};
use lanewright_analysis::{DominatorTree, View};
use lanewright_ipo::{CallGraph, References};
use lanewright_ir::{AttrKind, EntityMap, GlobalId, Inst, Module, Op};
use std::cell::OnceCell;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Module,
    /// Facts go from callees to callers only, and no function is removed.
    BottomUp,
}

/// With these a parameter is not the pointer that the caller passes, or its alignment is part of the convention.
pub(crate) const PASSED_IN_MEMORY: [AttrKind; 5] =
    [AttrKind::ByVal, AttrKind::ByRef, AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError];

pub(crate) struct Program<'a> {
    pub module: &'a Module,
    pub references: References,
    /// Callees first.
    pub order: Vec<GlobalId>,
    pub is_in_cycle: EntityMap<GlobalId, bool>,
    /// Whether C++ handlers also catch faults of the hardware, as with `/EHa`.
    pub catches_faults: bool,
    callers: EntityMap<GlobalId, Option<Vec<Caller>>>,
    dominators: EntityMap<GlobalId, OnceCell<std::rc::Rc<DominatorTree>>>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, scope: Scope) -> Self {
        let (references, CallGraph { levels, is_in_cycle, .. }) = (References::new(module), CallGraph::new(module));
        let (order, mut known) = (levels.concat(), EntityMap::default());
        for &id in order.iter().filter(|_| scope == Scope::Module) {
            known[id] = callers(module, &references, id);
        }
        let dominators = EntityMap::with_len(module.globals.id_bound());
        let catches_faults = module.flag("eh-asynch").is_some();
        Program { module, references, order, is_in_cycle, catches_faults, callers: known, dominators }
    }

    pub fn view(&self, id: GlobalId) -> View<'a> {
        let Module { cx, globals, bodies, .. } = self.module;
        View { cx, globals, id, body: bodies.get(id).expect("a defined function") }
    }

    pub fn dominators(&self, f: View) -> &DominatorTree {
        self.dominators[f.id].get_or_init(|| DominatorTree::new(f.body).into())
    }

    pub fn may_change(&self, id: GlobalId) -> bool {
        let f = self.view(id);
        ![AttrKind::Naked, AttrKind::OptNone, AttrKind::PresplitCoroutine, AttrKind::ReturnsTwice]
            .into_iter()
            .any(|kind| f.has_attr(kind))
    }

    /// Whether callers may rely on what the body shows.
    pub fn is_exact(&self, id: GlobalId) -> bool {
        self.module.bodies.get(id).is_some() && self.module.globals.is_exact(id) && self.may_change(id)
    }

    /// The function that a call goes to, if its body is the one that runs.
    pub fn callee(&self, f: View, call: Inst) -> Option<View<'a>> {
        let id = f.called_function(call).filter(|&id| self.is_exact(id) && !matches!(f.op(call), Op::CallBr(_)))?;
        Some(self.view(id))
    }

    /// All calls of a function, if it can be reached in no other way.
    pub fn calls(&self, id: GlobalId) -> Option<&[Caller]> {
        self.callers[id].as_deref().filter(|_| self.may_change(id))
    }

    pub fn is_callback(&self, id: GlobalId) -> bool {
        self.callers[id].iter().flatten().any(|caller| caller.forwarded.is_some())
    }
}
