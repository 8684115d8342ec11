//! What old IR means in today's terms. Changes of mere syntax are in the reader; these change the data.
//! The reader of bitcode calls them too.

mod attachment;
mod debug_info;
mod effects;
mod exception;
mod expression;
mod intrinsic;
mod signature;

pub use attachment::Attachments;
pub use debug_info::{DebugInfo, field_label, is_node_kind};
pub use exception::{exception_type, exceptions};
pub use expression::Expressions;
pub use intrinsic::{
    Argument, Arguments, asm_labels, declaration, declarations, element_types, intrinsic_arguments, is_intrinsic_name,
    lifetimes, split_assumption,
};

use crate::Parsed;
use lanewright_ir::{Module, Type, TypeKind};

/// The upgrades that need the whole module.
pub fn finish(mut module: Module, debug_info: &DebugInfo) -> Parsed {
    signature::signatures(&mut module);
    structor_lists(&mut module);
    let warnings = debug_info.settle(&mut module).into_iter().collect();
    Parsed { module, warnings }
}

/// Without the parts that LLVM no longer takes: the alignment of stack objects, and that of `i8`, which is fixed.
pub fn data_layout(text: &str) -> String {
    let is_dropped = |part: &&str| {
        part.is_empty() || part.starts_with('s') || (part.starts_with("i8:") && !part.starts_with("i8:8"))
    };
    // Old versions took a colon for the dash before the native widths.
    text.replace(":n8", "-n8").split('-').filter(|part| !is_dropped(part)).collect::<Vec<_>>().join("-")
}

/// Gives the entries of `llvm.global_ctors` and `llvm.global_dtors` their third field.
fn structor_lists(module: &mut Module) {
    let cx = module.cx.clone();
    for id in ["llvm.global_ctors", "llvm.global_dtors"].map(|name| module.find(name)).into_iter().flatten() {
        let global = &mut module.globals[id];
        let TypeKind::Array { element, count } = *cx.type_kind(global.ty) else { continue };
        let Some(&[priority, function]) = cx.fields(element) else { continue };
        let entry_type = cx.struct_type(&[priority, function, Type::PTR], false);
        let ty = cx.array_type(entry_type, count);
        let Some(variable) = global.variable_mut() else { continue };
        if let Some(old) = variable.initializer {
            let entry = |index| {
                let old = cx.member(old, index)?;
                Some(cx.aggregate(entry_type, &[cx.member(old, 0)?, cx.member(old, 1)?, cx.zero(Type::PTR)]))
            };
            let is_blank = cx.constant_operands(old).is_empty();
            let Some(entries) = (0..count).take_while(|_| !is_blank).map(entry).collect::<Option<Vec<_>>>() else {
                continue;
            };
            variable.initializer = Some(cx.aggregate(ty, &entries));
        }
        global.ty = ty;
    }
}
