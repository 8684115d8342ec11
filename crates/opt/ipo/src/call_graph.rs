//! Orders the functions so that callees come before their callers, in levels whose functions can be done in parallel.
//!
//! Within a cycle a function with one caller comes before that caller, and otherwise the smaller come first, since those are
//! the ones worth inlining.

use crate::references::References;
use lanewright_ir::{AttrKind, EntityMap, GlobalId, Module};

pub struct CallGraph {
    pub levels: Vec<Vec<GlobalId>>,
    /// How often each global was named when the graph was made.
    pub(crate) reference_counts: EntityMap<GlobalId, usize>,
    /// Whether the function can reach itself through the functions that it names.
    pub is_in_cycle: EntityMap<GlobalId, bool>,
}

/// Tarjan's algorithm. The components come callees first.
fn components(functions: &[GlobalId], callees: &EntityMap<GlobalId, Vec<GlobalId>>) -> Vec<Vec<GlobalId>> {
    const DONE: usize = usize::MAX;
    // Numbers are heights of the stack, from 1.
    let mut lowest: EntityMap<GlobalId, usize> = EntityMap::default();
    let (mut stack, mut found) = (Vec::new(), Vec::new());
    let mut walk: Vec<(GlobalId, usize, usize)> = functions.iter().rev().map(|&id| (id, 0, 0)).collect();
    while let Some((id, mut next, mut number)) = walk.pop() {
        if number == 0 {
            if lowest[id] != 0 {
                continue;
            }
            stack.push(id);
            (number, lowest[id]) = (stack.len(), stack.len());
        }
        while let Some(&callee) = callees[id].get(next).filter(|&&callee| lowest[callee] != 0) {
            lowest[id] = lowest[id].min(lowest[callee]);
            next += 1;
        }
        if let Some(&callee) = callees[id].get(next) {
            walk.extend([(id, next, number), (callee, 0, 0)]);
        } else if lowest[id] == number {
            let component = stack.split_off(number - 1);
            component.iter().for_each(|&member| lowest[member] = DONE);
            found.push(component);
        }
    }
    found
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let references = References::new(module);
        let functions: Vec<GlobalId> = module.bodies.iter().map(|(id, _)| id).collect();
        let mut graph =
            CallGraph { levels: Vec::new(), reference_counts: EntityMap::default(), is_in_cycle: EntityMap::default() };
        let mut callees: EntityMap<GlobalId, Vec<GlobalId>> = EntityMap::with_len(module.globals.id_bound());
        for &id in &functions {
            graph.reference_counts[id] = references.in_code[id].len() + usize::from(references.in_data[id]);
            references.in_code[id].iter().for_each(|reference| callees[reference.function].push(id));
        }
        let mut level_of: EntityMap<GlobalId, Option<usize>> = EntityMap::with_len(module.globals.id_bound());
        let mut is_begun: EntityMap<GlobalId, bool> = EntityMap::default();
        for mut component in components(&functions, &callees) {
            let is_forced = |id: GlobalId| {
                module.globals[id]
                    .function()
                    .is_some_and(|info| module.cx.has_attr(info.attrs.function, AttrKind::AlwaysInline))
            };
            let has_one_caller =
                |id: GlobalId| module.globals[id].linkage.is_local() && graph.reference_counts[id] == 1;
            component.sort_by_key(|&id| {
                (!is_forced(id), !has_one_caller(id), module.bodies.get(id).map(|body| body.inst_count()), id)
            });
            let mut work: Vec<(GlobalId, bool)> = component.iter().rev().map(|&id| (id, false)).collect();
            while let Some((id, is_due)) = work.pop() {
                if !is_due {
                    if !std::mem::replace(&mut is_begun[id], true) {
                        let own = callees[id].iter().filter(|&&callee| !is_forced(id) && has_one_caller(callee));
                        work.extend([(id, true)].into_iter().chain(own.map(|&callee| (callee, false))));
                    }
                    continue;
                }
                let level =
                    callees[id].iter().filter_map(|&callee| level_of[callee]).max().map_or(0, |below| below + 1);
                graph.levels.resize(graph.levels.len().max(level + 1), Vec::new());
                graph.levels[level].push(id);
                level_of[id] = Some(level);
                graph.is_in_cycle[id] = component.len() > 1 || callees[id].contains(&id);
            }
        }
        graph
    }
}
