//! `clone-all-lanes`: gives the callers that have all lanes on their own copy of a masked ISPC function, or of a task.

use crate::arguments::{Simplify, argument_at};
use crate::references::{Reference, References};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Body, Gang, Global, GlobalId, Inst, Linkage, Module, Op, Value};

/// A larger function gets no copy.
const MAX_SIZE: usize = 1500;
/// Each round goes one call deeper.
const MAX_ROUNDS: usize = 8;

/// The places in a function where its mask comes in, the mask that they get in the copy, and who is to use that.
struct Specialty<'a> {
    sources: Vec<Value>,
    all_on: Value,
    users: Vec<&'a Reference>,
}

fn of_calls<'a>(module: &Module, references: &'a References, id: GlobalId, body: &Body) -> Option<Specialty<'a>> {
    let mask = body
        .argument_count()
        .checked_sub(1)
        .filter(|&last| module.cx.is_vector(body.type_of(Value::argument(last))))?;
    let is_all_on = |call: &&Reference| {
        References::is_direct_call(module, id, call)
            && argument_at(module, call, mask).is_some_and(|value| module.cx.is_all_ones(value))
    };
    let users: Vec<&Reference> = references.in_code[id].iter().filter(is_all_on).collect();
    Some(Specialty { sources: vec![Value::argument(mask)], all_on: argument_at(module, users.first()?, mask)?, users })
}

/// A task reads its mask from its block of arguments, which nothing changes after the launch. The mask is written last.
fn of_launches<'a>(module: &Module, references: &'a References, id: GlobalId, body: &Body) -> Option<Specialty<'a>> {
    let (cx, globals, launcher) = (&*module.cx, &module.globals, module.find("ISPCLaunch")?);
    let mask_of = |launch: &Reference| {
        let f = View { cx, globals, id: launch.function, body: module.bodies.get(launch.function)? };
        let is_launch = f.called_global(launch.inst) == Some(launcher) && launch.index == 1;
        let store = f.previous_inst(launch.inst).filter(|&store| is_launch && matches!(f.op(store), Op::Store(_)))?;
        let (mask, (block, offset)) = (f.operand(store, 0), f.strip_offsets(f.operand(store, 1)));
        (block == f.operand(launch.inst, 2) && cx.is_all_ones(mask)).then_some((mask, offset))
    };
    let (all_on, offset) = references.in_code[id].iter().find_map(mask_of)?;
    let users = references.in_code[id].iter().filter(|launch| mask_of(launch) == Some((all_on, offset))).collect();
    let task = View { cx, globals, id, body };
    let is_mask = |&load: &Inst| {
        matches!(task.op(load), Op::Load(_))
            && task.type_of(load) == task.type_of(all_on)
            && task.strip_offsets(task.operand(load, 0)) == (Value::argument(0), offset)
    };
    Some(Specialty { sources: body.all_insts().filter(is_mask).map(Value::from).collect(), all_on, users })
}

fn clone(module: &mut Module, references: &References, id: GlobalId) -> Option<GlobalId> {
    let (cx, global, body) = (module.cx.clone(), &module.globals[id], module.bodies.get(id)?);
    let attrs = global.function()?.attrs.function;
    Gang::of(&cx, attrs)?;
    let is_worthwhile = body.inst_count() <= MAX_SIZE && !cx.has_attr(attrs, AttrKind::Cold);
    let is_copyable = global.metadata.is_empty()
        && !module.globals.is_interposable(id)
        && !body.blocks().any(|block| body.is_address_taken(block));
    (is_worthwhile && is_copyable).then_some(())?;
    let found = of_calls(module, references, id, body).or_else(|| of_launches(module, references, id, body));
    let Specialty { sources, all_on, users } =
        found.filter(|found| found.sources.iter().any(|&mask| !body.is_unused(mask)))?;
    let name = module.globals.free_name(&cx, [cx.name_bytes(global.name), b".all_on"].concat());
    let twin =
        Global { linkage: Linkage::Internal, dso_local: true, ..Global::new(name, global.ty, global.kind.clone()) };
    let mut body = body.clone();
    sources.into_iter().for_each(|mask| body.replace_uses(mask, all_on));
    let twin = module.globals.add(twin);
    module.set_body(twin, Some(body));
    for user in users {
        let address = module.address(twin);
        module.bodies.get_mut(user.function)?.set_operand(user.inst, user.index, address);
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
