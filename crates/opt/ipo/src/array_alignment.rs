//! `align-arrays`: starts each long global array at a cache line, so that the vectors of a loop over it seldom span two.

use crate::references::References;
use lanewright_cpu::Cpu;
use lanewright_ir::{Align, AttrKind, Global, GlobalId, Module, Name};

/// The padding before an array of this size adds little to it.
const MIN_BYTES: u64 = 1024;
const CACHE_LINE: u64 = 64;

/// A section may be read as one table, and a program may hold its own copy of a library's variable, aligned as it was
/// when that program was linked.
fn may_move(global: &Global) -> bool {
    global.variable().is_some_and(|variable| variable.initializer.is_some() && !variable.is_constant)
        && (global.linkage.is_local() || (global.linkage.is_exact() && global.dso_local))
        && (global.section, global.comdat, global.address_space) == (Name::EMPTY, None, 0)
        && global.thread_local.is_none()
}

fn may_use_vectors(module: &Module, function: GlobalId) -> bool {
    module.globals[function].function().map(|info| info.attrs.function).is_some_and(|attrs| {
        !module.cx.has_attr(attrs, AttrKind::OptSize)
            && Cpu::of_function(&module.cx, &module.triple, attrs).has_vectors()
    })
}

pub fn align_arrays(module: &mut Module) {
    let (line, cx) = (Align::of(CACHE_LINE), module.cx.clone());
    let is_wanted = |global: &Global| {
        may_move(global)
            && cx.fixed_size(global.ty) >= Some(MIN_BYTES)
            && global.align.unwrap_or_else(|| cx.preferred_align(global.ty)) < line
    };
    let arrays = Vec::from_iter(module.globals.ids().filter(|&id| is_wanted(&module.globals[id])));
    if arrays.is_empty() {
        return;
    }
    let references = References::new(module);
    for id in arrays {
        if references.in_code[id].first().is_some_and(|reference| may_use_vectors(module, reference.function)) {
            module.globals[id].align = Some(line);
        }
    }
}
