//! What linkers know of a global.

use lanewright_ir::{Context, Global, Linkage};

/// LLVM's number for the convention.
pub const VECTORCALL: u32 = 80;

/// Without Apple's underscore. The name of a `vectorcall` function ends with the bytes of its parameters.
pub(crate) fn symbol_name(cx: &Context, global: &Global) -> Vec<u8> {
    let mut name = cx.name_bytes(global.name).to_vec();
    if global.function().is_some_and(|function| function.convention == VECTORCALL) {
        let bytes: u64 = cx.signature(global.ty).1.iter().map(|&ty| cx.alloc_size(ty).next_multiple_of(8)).sum();
        name.extend(format!("@@{bytes}").bytes());
    }
    name
}

pub(crate) fn is_weak(global: &Global) -> bool {
    !global.linkage.is_local() && !matches!(global.linkage, Linkage::External | Linkage::AvailableExternally)
}
