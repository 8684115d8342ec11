//! `constmerge`: equal constants whose addresses mean nothing become one.

use crate::symbols::{pinned, substitute};
use lanewright_ir::{Constant, Global, GlobalId, Module, Name, UnnamedAddress};
use rustc_hash::FxHashMap;

/// A constant that points to merged ones can be merged in the next round.
const MAX_ROUNDS: usize = 4;

fn contents(global: &Global) -> Option<Constant> {
    let variable = global.variable().filter(|variable| variable.is_constant && !variable.externally_initialized)?;
    let is_plain = global.linkage.is_local()
        && global.unnamed_address == UnnamedAddress::Global
        && (global.section, global.partition, global.comdat, global.thread_local)
            == (Name::EMPTY, Name::EMPTY, None, None)
        && global.metadata.iter().all(|attachment| attachment.0 == Name::DBG)
        && variable.sanitizer_keywords.is_empty()
        && (variable.attrs, variable.code_model) == Default::default();
    variable.initializer.filter(|_| is_plain)
}

pub fn merge_constants(module: &mut Module) {
    let pinned = pinned(module);
    for _ in 0..MAX_ROUNDS {
        let mut first_with = FxHashMap::default();
        let twin = |id: GlobalId| {
            let key = (contents(&module.globals[id])?, module.globals[id].address_space);
            Some((id, *first_with.entry(key).or_insert(id))).filter(|pair| pair.0 != pair.1)
        };
        let twins: Vec<(GlobalId, GlobalId)> =
            module.globals.ids().filter(|id| !pinned.contains(id)).filter_map(twin).collect();
        if twins.is_empty() {
            return;
        }
        let replacements: FxHashMap<Constant, Constant> =
            twins.iter().map(|&(id, kept)| (module.address(id), module.address(kept))).collect();
        for (_, body) in module.bodies.iter_mut() {
            body.map_weak_values(|value| {
                value.as_constant().and_then(|old| replacements.get(&old)).map_or(value, |&new| new.into())
            });
        }
        substitute(module, replacements);
        for (id, kept) in twins {
            let align_of =
                |id: GlobalId| module.globals[id].align.unwrap_or(module.cx.preferred_align(module.globals[id].ty));
            module.globals[kept].align = Some(align_of(id).max(align_of(kept)));
            let metadata = std::mem::take(&mut module.globals[id].metadata);
            module.globals[kept].metadata.extend(metadata);
            module.remove(id);
        }
    }
}
