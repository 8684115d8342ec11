//! `globaldce` and `elim-avail-extern`: remove what the module does not need.

use crate::references::globals_in;
use lanewright_ir::{EntityMap, GlobalId, Linkage, Module, Name};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn remove_dead_globals(module: &mut Module) {
    let (cx, globals) = (&*module.cx, &module.globals);
    let mut members: FxHashMap<Name, Vec<GlobalId>> = FxHashMap::default();
    globals
        .ids()
        .filter_map(|id| Some((globals[id].comdat?, id)))
        .for_each(|(comdat, id)| members.entry(comdat).or_default().push(id));
    let mut work: Vec<GlobalId> =
        globals.ids().filter(|&id| !globals[id].is_declaration() && !globals[id].linkage.is_discardable()).collect();
    let (mut is_live, mut seen) = (EntityMap::<GlobalId, bool>::with_len(globals.id_bound()), FxHashSet::default());
    while let Some(id) = work.pop() {
        if std::mem::replace(&mut is_live[id], true) {
            continue;
        }
        // The linker keeps or drops a comdat whole.
        work.extend(globals[id].comdat.and_then(|comdat| members.remove(&comdat)).into_iter().flatten());
        let operands = module.bodies.get(id).map(|body| body.symbolic_operands()).unwrap_or_default();
        for constant in operands.iter().map(|operand| operand.constant).chain(globals[id].constants()) {
            globals_in(cx, constant, &mut seen, &mut |used| work.push(used));
        }
    }
    let dead: Vec<GlobalId> = globals.ids().filter(|&id| !is_live[id]).collect();
    dead.into_iter().for_each(|id| module.remove(id));
    module.comdats.retain(|comdat| !members.contains_key(&comdat.0));
}

/// Definitions that were there only to be inlined become declarations.
pub fn drop_available_externally(module: &mut Module) {
    let lent: Vec<GlobalId> =
        module.globals.ids().filter(|&id| module.globals[id].linkage == Linkage::AvailableExternally).collect();
    for id in lent {
        let global = &mut module.globals[id];
        match &mut global.kind {
            lanewright_ir::GlobalKind::Variable(variable) => variable.initializer = None,
            lanewright_ir::GlobalKind::Function(info) => {
                (info.personality, info.prefix, info.prologue) = (None, None, None)
            }
            _ => continue,
        }
        (global.linkage, global.comdat, global.metadata) = (Linkage::External, None, Vec::new());
        if global.function().is_some() {
            module.set_body(id, None);
        }
    }
}
