//! `mergefunc`: of functions that do the same, one keeps its body. The others go, or become aliases or thunks, as
//! their linkage and the significance of their addresses allow.

mod spelling;
mod thunk;

use crate::symbols::{pinned, substitute};
use lanewright_ipo::{References, after_merging, merging_key};
use lanewright_ir::{Constant, FunctionInfo, Global, GlobalId, Linkage, Module, Name, UnnamedAddress};
use rustc_hash::{FxHashMap, FxHashSet};
use spelling::{Speller, structural_hash};

/// Merging callees makes callers equal, one level of calls in each round.
const MAX_ROUNDS: usize = 16;
/// Of interrupt handlers and GPU kernels, which no thunk can call.
const ENTRY_CONVENTIONS: [u32; 7] = [69, 71, 76, 83, 84, 85, 91];

fn is_candidate(module: &Module, id: GlobalId) -> bool {
    let (global, body) = (&module.globals[id], module.bodies.get(id));
    let is_ordinary = |info: &FunctionInfo| {
        !ENTRY_CONVENTIONS.contains(&info.convention) && merging_key(&module.cx, info.attrs.function).is_some()
    };
    global.linkage != Linkage::AvailableExternally
        && global.function().is_some_and(is_ordinary)
        && body.is_some_and(|body| !body.blocks().any(|block| body.is_address_taken(block)))
}

/// Whether this very body will be in the program. Were a thunk to call a copy that the linker may exchange, two
/// modules could choose opposite directions and make a cycle.
fn is_final(module: &Module, id: GlobalId) -> bool {
    module.globals.is_exact(id) && module.globals[id].comdat.is_none()
}

/// The sets of equal functions, each with the best one to keep first.
fn classes(module: &Module, hashed: &[(u64, GlobalId)]) -> Vec<Vec<GlobalId>> {
    let (mut speller, mut found) = (Speller::new(module), Vec::new());
    for bucket in hashed.chunk_by(|a, b| a.0 == b.0).filter(|bucket| bucket.len() > 1) {
        let spell = |&(_, id): &(u64, GlobalId)| {
            let global = &module.globals[id];
            let rank = (!is_final(module, id), global.linkage.is_local(), module.cx.name_bytes(global.name));
            Some((speller.spell(id, module.bodies.get(id)?), rank, id))
        };
        let mut spelled: Vec<_> = bucket.iter().filter_map(spell).collect();
        spelled.sort_unstable();
        let equal = spelled.chunk_by(|a, b| a.0 == b.0).filter(|class| class.len() > 1);
        found.extend(equal.map(|class| class.iter().map(|member| member.2).collect::<Vec<_>>()));
    }
    found.sort_unstable();
    found
}

/// Gives a copy of the function to a new private one.
fn private_copy(module: &mut Module, id: GlobalId) -> GlobalId {
    let old = &module.globals[id];
    let name = module.globals.free_name(&module.cx, [module.cx.name_bytes(old.name), b".merged"].concat());
    let copy = module.globals.add(Global {
        linkage: Linkage::Private,
        dso_local: true,
        unnamed_address: UnnamedAddress::Global,
        address_space: old.address_space,
        align: old.align,
        section: old.section,
        partition: old.partition,
        metadata: old.metadata.iter().filter(|item| item.0 == Name::DBG).copied().collect(),
        ..Global::new(name, old.ty, old.kind.clone())
    });
    module.set_body(copy, module.bodies.get(id).cloned());
    copy
}

/// Whether the address of `kept` will do wherever that of `id` is used.
fn may_share_address(module: &Module, id: GlobalId, kept: GlobalId) -> bool {
    let types = |id: GlobalId| module.globals[id].metadata.iter().filter(|item| item.0 != Name::DBG);
    module.globals[id].unnamed_address == UnnamedAddress::Global && types(id).eq(types(kept))
}

fn redirect_calls(module: &mut Module, targets: &FxHashMap<GlobalId, Constant>) {
    for (_, body) in module.bodies.iter_mut() {
        let redirected = |inst| Some((inst, *targets.get(&body.called_global(inst)?)?));
        for (call, target) in body.all_insts().filter_map(redirected).collect::<Vec<_>>() {
            body.set_operand(call, body.operands(call).len() - 1, target);
        }
    }
}

/// Each pair is a function and the one that takes its place.
fn merge(module: &mut Module, pairs: &[(GlobalId, GlobalId)], use_aliases: bool) {
    let (pinned, mut addresses, mut callees) = (pinned(module), FxHashMap::default(), FxHashMap::default());
    for &(id, kept) in pairs {
        let other = module.globals[id].function().expect("a function").attrs.function;
        let attrs = &mut module.globals[kept].function_mut().expect("a function").attrs;
        attrs.function = after_merging(&module.cx, attrs.function, other);
        if may_share_address(module, id, kept) {
            module.globals[kept].align = module.globals[kept].align.max(module.globals[id].align);
        }
        if !module.globals.is_interposable(id) && module.globals[id].ty == module.globals[kept].ty {
            callees.insert(id, module.address(kept));
            if may_share_address(module, id, kept) && !pinned.contains(&id) {
                addresses.insert(module.address(id), module.address(kept));
            }
        }
    }
    redirect_calls(module, &callees);
    substitute(module, addresses);
    let (references, mut members) = (References::new(module), FxHashMap::<Name, usize>::default());
    module
        .globals
        .ids()
        .filter_map(|id| module.globals[id].comdat)
        .for_each(|name| *members.entry(name).or_default() += 1);
    for &(id, kept) in pairs {
        let global = &module.globals[id];
        let is_used = references.in_data[id] || references.in_code[id].iter().any(|at| at.function != id);
        let is_alone = global.comdat.is_none_or(|comdat| members[&comdat] == 1);
        if global.linkage.is_discardable() && !is_used && is_alone {
            module.remove(id);
        } else if use_aliases && may_share_address(module, id, kept) && global.comdat.is_none() {
            thunk::make_alias(module, id, kept);
        } else if thunk::is_possible(module, id) {
            thunk::make_thunk(module, id, kept);
        }
    }
}

pub fn merge_functions(module: &mut Module, use_aliases: bool) {
    let candidates = module.bodies.iter().filter(|&(id, _)| is_candidate(module, id));
    let mut hashed: Vec<(u64, GlobalId)> = candidates.map(|(id, body)| (structural_hash(body), id)).collect();
    for _ in 0..MAX_ROUNDS {
        hashed.sort_unstable();
        let mut pairs = Vec::new();
        for class in classes(module, &hashed) {
            let mut kept = class[0];
            if !is_final(module, kept) {
                if !thunk::is_possible(module, kept) {
                    continue;
                }
                kept = private_copy(module, kept);
                hashed.extend(module.bodies.get(kept).map(|body| (structural_hash(body), kept)));
            }
            pairs.extend(class.into_iter().filter(|&id| id != kept).map(|id| (id, kept)));
        }
        if pairs.is_empty() {
            break;
        }
        merge(module, &pairs, use_aliases);
        let merged: FxHashSet<GlobalId> = pairs.iter().map(|pair| pair.0).collect();
        hashed.retain(|entry| !merged.contains(&entry.1));
    }
    let comdats: FxHashSet<Name> = module.globals.ids().filter_map(|id| module.globals[id].comdat).collect();
    module.comdats.retain(|comdat| comdats.contains(&comdat.0));
}
