//! Who refers to each global. Globals have no use lists, so module passes gather this when they start.

use lanewright_ir::{AttrKind, Body, Constant, ConstantKind, Context, EntityMap, GlobalId, Inst, Module, Op, Tail};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Calls `visit` with each global in a constant. `seen` keeps shared parts from being walked again.
pub(crate) fn globals_in(
    cx: &Context,
    root: Constant,
    seen: &mut FxHashSet<Constant>,
    visit: &mut impl FnMut(GlobalId),
) {
    if let Some(id) = cx.as_global(root) {
        return visit(id);
    }
    let mut work: smallvec::SmallVec<[Constant; 4]> = smallvec::smallvec![root];
    while let Some(constant) = work.pop() {
        match *cx.constant_kind(constant) {
            ConstantKind::Global(id) | ConstantKind::BlockAddress(id, _) => visit(id),
            ConstantKind::Int(_) | ConstantKind::Float(_) => {}
            _ if seen.insert(constant) => work.extend_from_slice(cx.constant_operands(constant)),
            _ => {}
        }
    }
}

/// An operand that is a global, or a constant with a global in it.
#[derive(Clone, Copy)]
pub struct Reference {
    pub function: GlobalId,
    pub inst: Inst,
    pub index: usize,
}

fn references_of(cx: &Context, function: GlobalId, body: &Body) -> Vec<(GlobalId, Reference)> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for operand in body.symbolic_operands().iter() {
        let reference = Reference { function, inst: operand.inst, index: operand.index as usize };
        seen.clear();
        globals_in(cx, operand.constant, &mut seen, &mut |id| found.push((id, reference)));
    }
    found
}

pub struct References {
    pub in_code: EntityMap<GlobalId, Vec<Reference>>,
    /// Whether an initializer, an alias or a personality names the global.
    pub in_data: EntityMap<GlobalId, bool>,
}

impl References {
    pub fn new(module: &Module) -> References {
        let mut references =
            References { in_code: EntityMap::with_len(module.globals.id_bound()), in_data: EntityMap::default() };
        let bodies: Vec<(GlobalId, &Body)> = module.bodies.iter().collect();
        let found: Vec<_> = bodies.par_iter().map(|&(id, body)| references_of(&module.cx, id, body)).collect();
        found.into_iter().flatten().for_each(|(id, reference)| references.in_code[id].push(reference));
        let mut seen = FxHashSet::default();
        for constant in module.globals.ids().flat_map(|id| module.globals[id].constants()) {
            globals_in(&module.cx, constant, &mut seen, &mut |id| references.in_data[id] = true);
        }
        references
    }

    /// Whether the reference is the callee of a call that fits the function.
    pub fn is_direct_call(module: &Module, id: GlobalId, reference: &Reference) -> bool {
        module.bodies.get(reference.function).is_some_and(|body| {
            let inst = reference.inst;
            matches!(body.op(inst), Op::Call(_) | Op::Invoke(_))
                && reference.index + 1 == body.operands(inst).len()
                && body.called_global(inst) == Some(id)
                && body
                    .call_info(inst)
                    .is_some_and(|info| info.ty == module.globals[id].ty && info.tail != Tail::MustTail)
        })
    }

    /// The calls of a defined function, if it can be reached in no other way.
    pub fn all_calls(&self, module: &Module, id: GlobalId) -> Option<&[Reference]> {
        let (body, calls) = (module.bodies.get(id)?, &self.in_code[id]);
        let is_known = module.globals[id].linkage.is_local() && !self.in_data[id];
        // Such a function may take its arguments and return in ways that its body does not show.
        let attrs = module.globals[id].function()?.attrs.function;
        let is_opaque = [AttrKind::Naked, AttrKind::ReturnsTwice, AttrKind::PresplitCoroutine]
            .iter()
            .any(|&kind| module.cx.has_attr(attrs, kind));
        let must_tail = |block| {
            let before = body.previous_inst(body.terminator(block));
            before.and_then(|inst| body.call_info(inst)).is_some_and(|info| info.tail == Tail::MustTail)
        };
        (is_known
            && !is_opaque
            && calls.iter().all(|call| Self::is_direct_call(module, id, call))
            && !body.blocks().any(must_tail))
        .then_some(calls)
    }
}
