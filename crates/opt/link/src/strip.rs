//! Passes that take names and notes out of a module, and change no code.

use lanewright_ir::{AttrValue, Block, GlobalId, Inst, Module, Name};

/// `strip`: removes debug info, and every name that a linker does not see.
pub fn strip(module: &mut Module) {
    module.strip_debug_info();
    let pinned = crate::symbols::pinned(module);
    let is_unseen = |&id: &GlobalId| {
        let global = &module.globals[id];
        global.linkage.is_local() && global.comdat.is_none() && !pinned.contains(&id)
    };
    for id in module.globals.ids().filter(is_unseen).collect::<Vec<_>>() {
        module.globals.rename(id, Name::EMPTY);
    }
    for (_, body) in module.bodies.iter_mut() {
        (0..body.argument_count()).for_each(|index| body.set_argument_name(index, Name::EMPTY));
        body.blocks().collect::<Vec<Block>>().into_iter().for_each(|block| body.set_block_name(block, Name::EMPTY));
        body.all_insts().collect::<Vec<Inst>>().into_iter().for_each(|inst| body.set_name(inst, Name::EMPTY));
    }
}

/// `memprof-remove-attributes`: removes what a profile of the heap has left on calls.
pub fn remove_heap_profile(module: &mut Module) {
    let cx = module.cx.clone();
    let kinds = ["memprof", "callsite"].map(|kind| cx.name(kind));
    for (_, body) in module.bodies.iter_mut() {
        for inst in body.all_insts().collect::<Vec<Inst>>() {
            let Some(call) = body.op(inst).call() else { continue };
            if kinds.iter().any(|&kind| body.metadata(inst, kind).is_some()) {
                body.retain_metadata(inst, |kind, _| !kinds.contains(&kind));
            }
            if cx.text_attr(cx.call_info(call).attrs.function, "memprof").is_some() {
                let is_kept = |item: &&lanewright_ir::Attribute| !matches!(item.value, AttrValue::Text(key, _) if key == kinds[0]);
                let call = cx.edit_call(call, |info| {
                    info.attrs.function = cx.attrs(cx.attr_items(info.attrs.function).iter().filter(is_kept).cloned());
                });
                body.set_op(inst, body.op(inst).with_call(call));
            }
        }
    }
}
