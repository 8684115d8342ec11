//! What the ways to a function show: that it cannot recurse, and which calls through pointers can reach it.

use crate::{CallGraph, References};
use lanewright_ir::{AttrKind, Body, GlobalId, Inst, MdValue, Module, Op, Value};

/// A longer list of callees helps nobody.
const MAX_CALLEES: usize = 4;
/// How many values are followed for one call.
const MAX_SOURCES: usize = 32;

/// `rpo-function-attrs`: a function does not recurse if all that call it do not.
pub fn deduce_from_callers(module: &mut Module) {
    let references = References::new(module);
    for &id in CallGraph::new(module).levels.iter().rev().flatten() {
        let never_recurses = |id: GlobalId| {
            module.globals[id]
                .function()
                .is_some_and(|info| module.cx.has_attr(info.attrs.function, AttrKind::NoRecurse))
        };
        if references.all_calls(module, id).is_some_and(|calls| calls.iter().all(|call| never_recurses(call.function)))
        {
            let attrs = &mut module.globals[id].function_mut().expect("it has calls").attrs.function;
            *attrs = module.cx.with_attr(*attrs, AttrKind::NoRecurse);
        }
    }
}

/// What is ever in a local variable, if it is only loaded and stored whole.
fn stored_values(module: &Module, references: &References, id: GlobalId) -> Option<Vec<(GlobalId, Value)>> {
    let (global, address) = (&module.globals[id], Value::from(module.address(id)));
    let variable = global.variable().filter(|variable| !variable.externally_initialized)?;
    let first = variable.initializer.filter(|_| global.linkage.is_local() && !references.in_data[id])?;
    let mut values = vec![(id, first.into())];
    for reference in &references.in_code[id] {
        let body = module.bodies.get(reference.function)?;
        match (body.op(reference.inst), body.operands(reference.inst)) {
            (Op::Load(_), _) => {}
            (Op::Store(_), &[value, to]) if to == address && value != address => {
                values.push((reference.function, value))
            }
            _ => return None,
        }
    }
    Some(values)
}

fn possible_callees(
    module: &Module,
    references: &References,
    caller: GlobalId,
    callee: Value,
) -> Option<Vec<GlobalId>> {
    let (mut sources, mut callees, mut next) = (vec![(caller, callee)], Vec::new(), 0);
    while let Some(&(home, value)) = sources.get(next) {
        next += 1;
        let here = |values: &[Value]| values.iter().map(|&value| (home, value)).collect();
        let more: Vec<(GlobalId, Value)> =
            match (module.bodies.get(home).and_then(|body| body.definition(value)), value.as_argument()) {
                (Some((Op::Phi, values)), _) => here(values),
                (Some((Op::Select, values)), _) => here(&values[1..]),
                (Some((Op::Load(_), &[address])), _) => {
                    stored_values(module, references, module.cx.as_global(address)?)?
                }
                (_, Some(index)) => {
                    let passed = |call: &crate::Reference| {
                        Some((call.function, module.bodies.get(call.function)?.operand(call.inst, index)))
                    };
                    references.all_calls(module, home)?.iter().map(passed).collect::<Option<_>>()?
                }
                _ if module.cx.is_zero(value) => Vec::new(),
                _ => {
                    callees.push(module.cx.as_global(value).filter(|&id| module.globals[id].function().is_some())?);
                    Vec::new()
                }
            };
        for source in more {
            sources.extend((!sources.contains(&source)).then_some(source));
            (sources.len() <= MAX_SOURCES).then_some(())?;
        }
    }
    callees.sort_unstable();
    callees.dedup();
    (1..=MAX_CALLEES).contains(&callees.len()).then_some(callees)
}

/// `called-value-propagation`: a call through a pointer gets `!callees`, if those are few and all known.
pub fn list_callees(module: &mut Module) {
    let references = References::new(module);
    let in_body = |(id, body): (GlobalId, &Body)| -> Vec<(GlobalId, Inst, Vec<GlobalId>)> {
        let unknown =
            body.all_insts().filter_map(|inst| Some((inst, body.callee(inst).filter(|callee| !callee.is_constant())?)));
        unknown
            .filter_map(|(inst, callee)| Some((id, inst, possible_callees(module, &references, id, callee)?)))
            .collect()
    };
    for (id, call, callees) in module.bodies.iter().flat_map(in_body).collect::<Vec<_>>() {
        let list =
            module.cx.tuple(&Vec::from_iter(callees.into_iter().map(|id| MdValue::Constant(module.address(id)))));
        module.bodies.get_mut(id).expect("it has the call").set_metadata(call, module.cx.name("callees"), Some(list));
    }
}
