//! `clone-all-lanes`: gives the callers that have all lanes on their own copy of a masked ISPC function.

use crate::arguments::{Simplify, argument_at};
use crate::references::{Reference, References};
use lanewright_ir::{AttrKind, Gang, Global, GlobalId, Linkage, Module, Value};

/// A larger function gets no copy.
const MAX_SIZE: usize = 1500;
/// Each round goes one call deeper.
const MAX_ROUNDS: usize = 8;

fn clone(module: &mut Module, references: &References, id: GlobalId) -> Option<GlobalId> {
    let (cx, global, body) = (module.cx.clone(), &module.globals[id], module.bodies.get(id)?);
    let attrs = global.function()?.attrs.function;
    Gang::of(&cx, attrs)?;
    let mask =
        body.argument_count().checked_sub(1).filter(|&last| cx.is_vector(body.type_of(Value::argument(last))))?;
    let is_worthwhile =
        !body.is_unused(Value::argument(mask)) && body.inst_count() <= MAX_SIZE && !cx.has_attr(attrs, AttrKind::Cold);
    let is_copyable = global.metadata.is_empty()
        && !module.globals.is_interposable(id)
        && !body.blocks().any(|block| body.is_address_taken(block));
    let is_all_on = |call: &&Reference| {
        References::is_direct_call(module, id, call)
            && argument_at(module, call, mask).is_some_and(|value| cx.is_all_ones(value))
    };
    let calls: Vec<&Reference> =
        references.in_code[id].iter().filter(|_| is_worthwhile && is_copyable).filter(is_all_on).collect();
    let all_on = argument_at(module, calls.first()?, mask)?;
    let name = module.globals.free_name(&cx, [cx.name_bytes(global.name), b".all_on"].concat());
    let twin =
        Global { linkage: Linkage::Internal, dso_local: true, ..Global::new(name, global.ty, global.kind.clone()) };
    let mut body = body.clone();
    body.replace_uses(Value::argument(mask), all_on);
    let twin = module.globals.add(twin);
    module.set_body(twin, Some(body));
    for call in calls {
        let address = module.address(twin);
        module.bodies.get_mut(call.function)?.set_operand(call.inst, call.index, address);
    }
    Some(twin)
}

pub fn clone_for_all_lanes(module: &mut Module, simplify: Simplify) -> Result<(), String> {
    for _ in 0..MAX_ROUNDS {
        let (references, ids) = (References::new(module), Vec::from_iter(module.bodies.iter().map(|(id, _)| id)));
        let copies: Vec<GlobalId> = ids.into_iter().filter_map(|id| clone(module, &references, id)).collect();
        if copies.is_empty() {
            break;
        }
        simplify(module, &copies)?;
    }
    Ok(())
}
