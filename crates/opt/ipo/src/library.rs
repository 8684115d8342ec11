//! `inferattrs`: gives declarations of C library functions the attributes that the standard promises.

use lanewright_analysis::{LibraryFunction, View};
use lanewright_ir::{AttrKind, AttrList, Attribute, Captures, Context, EntityMap, GlobalId, MemoryEffects, Module};

fn annotate(cx: &Context, function: &LibraryFunction, attrs: &mut AttrList) {
    if !function.may_unwind {
        attrs.function = cx.with_attr(attrs.function, AttrKind::NoUnwind);
    }
    if function.will_return() {
        let stated = cx.int_attr(attrs.function, AttrKind::Memory).map_or(MemoryEffects::ANY, MemoryEffects);
        let memory = Attribute::int(AttrKind::Memory, (function.effects() & stated).0);
        attrs.function = cx.with_attr(cx.with_attr(attrs.function, AttrKind::WillReturn), memory);
    }
    if function.returns_new_pointer() {
        attrs.result = cx.with_attr(attrs.result, AttrKind::NoAlias);
    }
    for (index, is_only_read) in function.borrowed_parameters() {
        let set = cx.without_attrs(attrs.parameter(index), &[AttrKind::ReadNone, AttrKind::WriteOnly]);
        let set = cx.with_attr(set, Attribute::int(AttrKind::Captures, Captures::NONE.0));
        attrs.set_parameter(index, if is_only_read { cx.with_attr(set, AttrKind::ReadOnly) } else { set });
    }
}

/// For a declaration that a pass has just added.
pub(crate) fn annotate_declaration(module: &mut Module, id: GlobalId) {
    let function = LibraryFunction::declared_by(&module.cx, &module.globals[id]);
    if let (Some(function), Some(info)) = (function, module.globals[id].function_mut()) {
        annotate(&module.cx, function, &mut info.attrs);
    }
}

pub fn annotate_library_functions(module: &mut Module) {
    crate::annotate_intrinsics(module);
    let Module { cx, globals, bodies, .. } = module;
    let mut rows: EntityMap<GlobalId, Option<&LibraryFunction>> = EntityMap::with_len(globals.id_bound());
    globals.ids().for_each(|id| rows[id] = LibraryFunction::declared_by(cx, &globals[id]));
    // A declaration's attributes speak for all its calls, so none of them may be of the program's own function.
    for (id, body) in bodies.iter() {
        let f = View { cx, globals, id, body };
        for call in body.all_insts() {
            if let Some(callee) = f.called_function(call).filter(|&callee| rows[callee].is_some()) {
                // In strict code even `rint` reads the float environment.
                let is_strict = f.call_has(call, AttrKind::StrictFp);
                rows[callee] = f.library_call(call).filter(|row| !is_strict || row.effects() != MemoryEffects::NONE);
            }
        }
    }
    for id in globals.ids().collect::<Vec<_>>() {
        if let (Some(function), Some(info)) = (rows[id], globals[id].function_mut()) {
            annotate(cx, function, &mut info.attrs);
        }
    }
}
