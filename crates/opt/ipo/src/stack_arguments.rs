//! `stack-arguments`: marks the parameters of ISPC functions that only ever point into varying variables on the stack.
//! Callers go first, so that a pointer that is passed on keeps its mark.

use crate::CallGraph;
use crate::references::{Reference, References};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attribute, Gang, Mark, Module, Type, Value};

/// The bytes that are sure to follow a call's argument, if it points into a varying variable on the stack.
fn bytes_at(module: &Module, call: &Reference, index: usize) -> Option<u64> {
    let f =
        View { cx: &module.cx, globals: &module.globals, id: call.function, body: module.bodies.get(call.function)? };
    let address = f.address(f.operand(call.inst, index));
    let room = f.varying_stack_bytes(address.base)?;
    Some(if address.terms.is_empty() { room.saturating_sub(address.offset as u64) } else { 0 })
}

pub fn mark_stack_arguments(module: &mut Module) {
    let cx = module.cx.clone();
    let is_spmd = |module: &Module, id| {
        module.globals[id].function().is_some_and(|info| Gang::of(&cx, info.attrs.function).is_some())
    };
    if !module.globals.ids().any(|id| is_spmd(module, id)) {
        return;
    }
    let references = References::new(module);
    for id in CallGraph::new(module).levels.into_iter().rev().flatten() {
        let Some((calls, body)) =
            references.all_calls(module, id).zip(module.bodies.get(id)).filter(|_| is_spmd(module, id))
        else {
            continue;
        };
        let pointers = (0..body.argument_count()).filter(|&index| body.type_of(Value::argument(index)) == Type::PTR);
        let least = |index: usize| Some((index, calls.iter().map(|call| bytes_at(module, call, index)).min()??));
        for (index, bytes) in pointers.filter_map(least).collect::<Vec<_>>() {
            let attrs = &mut module.globals[id].function_mut().expect("a function").attrs;
            let marked = cx.with_attr(attrs.parameter(index), Mark::VaryingStack.attribute(&cx));
            attrs.set_parameter(
                index,
                if bytes > 0 { cx.with_attr(marked, Attribute::int(AttrKind::Dereferenceable, bytes)) } else { marked },
            );
        }
    }
}
