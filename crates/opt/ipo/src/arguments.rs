//! `ipsccp` and `deadargelim`: constants go into functions and out of them, and unused arguments go.

use crate::references::{Reference, References};
use lanewright_ir::{AttrKind, AttrList, Attrs, Constant, Context, GlobalId, MemoryEffects, Module, Op, Type, Value};

/// Attributes that make an argument more than its value.
const SPECIAL: [AttrKind; 7] = [
    AttrKind::ByVal,
    AttrKind::InAlloca,
    AttrKind::Preallocated,
    AttrKind::SwiftAsync,
    AttrKind::SwiftError,
    AttrKind::SwiftSelf,
    AttrKind::Returned,
];
const MAX_ROUNDS: usize = 8;

pub(crate) fn is_plain_argument(module: &Module, id: GlobalId, index: usize) -> bool {
    let attrs = module.globals[id].function().map_or(Attrs::NONE, |info| info.attrs.parameter(index));
    !SPECIAL.iter().any(|&kind| module.cx.has_attr(attrs, kind))
}

pub(crate) fn argument_at(module: &Module, call: &Reference, index: usize) -> Option<Value> {
    Some(module.bodies.get(call.function)?.operand(call.inst, index))
}

/// The constant that every call passes, not counting recursive calls that pass the argument on.
fn shared_constant(module: &Module, id: GlobalId, calls: &[Reference], index: usize) -> Option<Constant> {
    let passes_on =
        |call: &&Reference| call.function == id && argument_at(module, call, index) == Some(Value::argument(index));
    let mut values =
        calls.iter().filter(|call| !passes_on(call)).map(|call| argument_at(module, call, index)?.as_constant());
    let first = values.next()??;
    let is_per_thread = module
        .cx
        .as_global(module.cx.constant_base(first).0)
        .is_some_and(|id| module.globals[id].thread_local.is_some());
    (!is_per_thread && values.all(|value| value == Some(first))).then_some(first)
}

fn returned_constant(module: &Module, id: GlobalId) -> Option<Value> {
    let body = module.bodies.get(id)?;
    let ends = body.blocks().map(|block| body.terminator(block)).filter(|&end| matches!(body.op(end), Op::Ret));
    let mut values = ends.map(|end| body.operands(end).first().copied());
    let first = values.next()?.filter(|value| value.is_constant())?;
    values.all(|value| value == Some(first)).then_some(first)
}

/// Is given the functions that have gained constants, so that these reach further calls.
pub type Simplify<'a> = &'a dyn Fn(&mut Module, &[GlobalId]) -> Result<(), String>;

pub fn propagate_arguments(module: &mut Module, simplify: Simplify) -> Result<(), String> {
    for _ in 0..MAX_ROUNDS {
        let (references, mut changed) = (References::new(module), Vec::new());
        for id in module.bodies.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            let Some(calls) = references.all_calls(module, id) else { continue };
            for index in 0..module.bodies.get(id).map_or(0, |body| body.argument_count()) {
                let constant =
                    shared_constant(module, id, calls, index).filter(|_| is_plain_argument(module, id, index));
                let body = module.bodies.get_mut(id).expect("a defined function");
                if let Some(constant) = constant.filter(|_| !body.is_unused(Value::argument(index))) {
                    body.replace_uses(Value::argument(index), constant);
                    if module.cx.address_space(module.cx.constant_type(constant)).is_some()
                        && !module.cx.is_zero(constant)
                    {
                        crate::spread_effects(module, id, calls, MemoryEffects::ARGUMENTS, MemoryEffects::OTHER);
                    }
                    changed.push(id);
                }
            }
            for (call, constant) in calls.iter().zip(returned_constant(module, id).into_iter().cycle()) {
                let body = module.bodies.get_mut(call.function).expect("a call is in a body");
                changed.extend((!body.is_unused(call.inst)).then_some(call.function));
                body.replace_uses(call.inst, constant);
            }
        }
        changed.sort_unstable();
        changed.dedup();
        if changed.is_empty() {
            crate::ranges::bound_arguments(module, &references);
            break;
        }
        simplify(module, &changed)?;
    }
    Ok(())
}

fn keep_attributes(cx: &Context, attrs: &AttrList, kept: &[usize]) -> AttrList {
    let mut result = AttrList::default();
    (result.function, result.result) = (cx.without_attrs(attrs.function, &[AttrKind::AllocSize]), attrs.result);
    kept.iter().enumerate().for_each(|(new, &old)| result.set_parameter(new, attrs.parameter(old)));
    result
}

pub fn remove_dead_arguments(module: &mut Module) {
    let (references, cx) = (References::new(module), module.cx.clone());
    // Changing a call moves its callee among the operands, so all is decided first.
    let plan = |(id, body): (GlobalId, &lanewright_ir::Body)| {
        let calls = references.all_calls(module, id).filter(|_| !cx.signature(module.globals[id].ty).2)?;
        let is_needed =
            |&index: &usize| !body.is_unused(Value::argument(index)) || !is_plain_argument(module, id, index);
        let kept: Vec<usize> = (0..body.argument_count()).filter(is_needed).collect();
        (kept.len() < body.argument_count()).then_some((id, calls, kept))
    };
    for (id, calls, kept) in module.bodies.iter().filter_map(plan).collect::<Vec<_>>() {
        let global = &mut module.globals[id];
        let (result, parameters, _) = cx.signature(global.ty);
        let types: Vec<Type> = kept.iter().map(|&index| parameters[index]).collect();
        let ty = cx.function_type(result, &types, false);
        global.ty = ty;
        global.metadata.retain(|item| !crate::describes_signature(&cx, item.0));
        let info = global.function_mut().expect("a function");
        info.attrs = keep_attributes(&cx, &info.attrs, &kept);
        let layout: Vec<(Option<usize>, Type)> = kept.iter().map(|&index| (Some(index), parameters[index])).collect();
        module.bodies.get_mut(id).expect("a defined function").reshape_arguments(&layout);
        for call in calls {
            let body = module.bodies.get_mut(call.function).expect("a call is in a body");
            let (op, old) = (body.op(call.inst), body.operands(call.inst));
            let operands: Vec<Value> =
                kept.iter().map(|&index| old[index]).chain(old[parameters.len()..].iter().copied()).collect();
            let details = cx.edit_call(op.call().expect("a call"), |info| {
                (info.ty, info.attrs) = (ty, keep_attributes(&cx, &info.attrs, &kept))
            });
            body.set_operands(call.inst, &operands);
            body.set_op(call.inst, op.with_call(details));
        }
    }
}
