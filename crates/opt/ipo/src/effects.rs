//! Keeps `memory(...)` true when a pointer changes between being an argument and not being one.

use crate::Reference;
use lanewright_ir::{AttrKind, Attribute, Attrs, GlobalId, MemoryEffects, Module};

/// What the function was said to do to the place `from`, it may now do to `to` as well.
pub fn spread_effects(module: &mut Module, id: GlobalId, calls: &[Reference], from: usize, to: usize) {
    let cx = &module.cx;
    let spread = |attrs: Attrs| {
        cx.int_attr(attrs, AttrKind::Memory).map(MemoryEffects).map_or(attrs, |effects| {
            cx.with_attr(
                attrs,
                Attribute::int(AttrKind::Memory, (effects | MemoryEffects::only(to, effects.at(from))).0),
            )
        })
    };
    let info = module.globals[id].function_mut().expect("a function");
    info.attrs.function = spread(info.attrs.function);
    for call in calls {
        let body = module.bodies.get_mut(call.function).expect("a call is in a body");
        if body.call_info(call.inst).is_some_and(|info| cx.has_attr(info.attrs.function, AttrKind::Memory)) {
            let op = body.op(call.inst);
            let details =
                cx.edit_call(op.call().expect("a call"), |info| info.attrs.function = spread(info.attrs.function));
            body.set_op(call.inst, op.with_call(details));
        }
    }
}
