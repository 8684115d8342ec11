//! `argpromotion`: a function that only reads a few scalars through a pointer is given those scalars.

use crate::references::{Reference, References};
use lanewright_analysis::{Aliases, View};
use lanewright_ir::{
    Align, AttrKind, AttrList, Attrs, Builder, Context, Flags, GlobalId, Inst, MemoryEffects, Module, Op, Type, Value,
};
use rustc_hash::FxHashSet;

const MAX_PARTS: usize = 3;
const MAX_PART_BYTES: u64 = 8;
/// More parameters than this no longer travel in registers.
const MAX_PARAMETERS: usize = 8;
/// Instructions looked at between the entry and the loads of one argument.
const MAX_SCAN: usize = 2000;
/// Each round can carry the loads one call further up.
const MAX_ROUNDS: usize = 3;
const PINNED: [AttrKind; 5] =
    [AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError, AttrKind::SwiftSelf, AttrKind::Nest];

struct Part {
    offset: i64,
    ty: Type,
    align: Align,
    loads: Vec<Inst>,
}

struct Promotion {
    /// In the order of their offsets.
    parts: Vec<Part>,
    /// Each comes after its base.
    addresses: Vec<Inst>,
}

fn view(module: &Module, id: GlobalId) -> View<'_> {
    View { cx: &module.cx, globals: &module.globals, id, body: module.bodies.get(id).expect("a defined function") }
}

/// Nothing unless every use ends in a plain load of a scalar at a constant offset.
fn find_parts(f: View, argument: Value) -> Option<Promotion> {
    let (mut parts, mut addresses, mut work) = (Vec::<Part>::new(), Vec::new(), vec![(argument, 0i64)]);
    while let Some((pointer, offset)) = work.pop() {
        for user in f.users(pointer) {
            let ty = f.type_of(user);
            match f.op(user) {
                Op::Gep(element) if f.cx.is_pointer(ty) => {
                    let step = f.cx.gep_offset(element, f.operands(user)[1..].iter().copied())?;
                    work.push((user.into(), offset.checked_add(step)?));
                    addresses.push(user);
                }
                Op::Load(access) if access.is_plain() && !f.cx.is_aggregate(ty) && !f.cx.is_vector(ty) => {
                    f.cx.fixed_size(ty).filter(|&size| size <= MAX_PART_BYTES)?;
                    match parts.iter().position(|part| (part.offset, part.ty) == (offset, ty)) {
                        Some(known) => parts[known].loads.push(user),
                        None if parts.len() == MAX_PARTS => return None,
                        None => parts.push(Part { offset, ty, align: access.align, loads: vec![user] }),
                    }
                }
                _ => return None,
            }
        }
    }
    parts.sort_by_key(|part| part.offset);
    (!parts.is_empty()).then_some(Promotion { parts, addresses })
}

/// Whether each load finds what was there when the function was entered.
fn is_unwritten(f: View, parts: &[Part]) -> bool {
    let (mut aliases, mut budget) = (Aliases::default(), MAX_SCAN);
    parts.iter().flat_map(|part| &part.loads).all(|&load| {
        let Some(place) = f.read_place(load) else { return false };
        let (mut work, mut seen) = (vec![load], FxHashSet::default());
        while let Some(last) = work.pop() {
            for inst in std::iter::successors(Some(last), |&inst| f.previous_inst(inst)) {
                budget = budget.saturating_sub(1);
                if budget == 0 || (f.memory_effect(inst).writes() && aliases.effect_on(f, inst, &place).writes()) {
                    return false;
                }
            }
            let earlier = f.predecessors(f.block_of(last)).iter().filter(|&&block| seen.insert(block));
            work.extend(earlier.map(|&block| f.terminator(block)));
        }
        true
    })
}

fn plan_argument(module: &Module, f: View, calls: &[Reference], index: usize) -> Option<Promotion> {
    let (argument, attrs) = (Value::argument(index), f.argument_attrs(index));
    if !f.cx.is_pointer(f.type_of(argument)) || PINNED.iter().any(|&kind| f.cx.has_attr(attrs, kind)) {
        return None;
    }
    let mut promotion = find_parts(f, argument)?;
    for part in &mut promotion.parts {
        let mut certain = f.insts(f.entry()).take(MAX_SCAN).take_while(|&inst| f.always_continues(inst));
        let first = certain.find(|inst| part.loads.contains(inst)).map(|load| f.op(load));
        // The copy that `byval` makes may be better aligned than the original.
        if let Some(Op::Load(access)) = first.filter(|_| !f.cx.has_attr(attrs, AttrKind::ByVal)) {
            part.align = access.align;
            continue;
        }
        let end = u64::try_from(part.offset).ok()? + f.cx.store_size(part.ty);
        let is_readable = |call: &Reference| {
            let caller = view(module, call.function);
            caller.is_dereferenceable(caller.operand(call.inst, index), end, Align::ONE)
        };
        if f.is_sanitized() || !(f.is_dereferenceable(argument, end, Align::ONE) || calls.iter().all(is_readable)) {
            return None;
        }
        part.align = Align::ONE;
    }
    (f.is_local_object(argument) || is_unwritten(f, &promotion.parts)).then_some(promotion)
}

/// For each argument, what takes its place.
fn plan(module: &Module, id: GlobalId, calls: &[Reference]) -> Option<Vec<Option<Promotion>>> {
    let f = view(module, id);
    let has_late_result = f.cx.has_attr(f.argument_attrs(1), AttrKind::StructRet);
    let is_off_limits = f.has_attr(AttrKind::OptNone) || f.has_attr(AttrKind::PresplitCoroutine);
    if calls.is_empty() || f.cx.signature(f.globals[id].ty).2 || has_late_result || is_off_limits {
        return None;
    }
    let mut room = MAX_PARAMETERS.saturating_sub(f.argument_count());
    let promote = |index| {
        let promotion = plan_argument(module, f, calls, index)?;
        room = room.checked_sub(promotion.parts.len() - 1)?;
        Some(promotion)
    };
    let plan: Vec<_> = (0..f.argument_count()).map(promote).collect();
    plan.iter().any(Option::is_some).then_some(plan)
}

fn moved_attributes(cx: &Context, attrs: &AttrList, layout: &[(Option<usize>, Type)]) -> AttrList {
    let mut result = AttrList::default();
    (result.function, result.result) = (cx.without_attrs(attrs.function, &[AttrKind::AllocSize]), attrs.result);
    for (new, &(old, _)) in layout.iter().enumerate() {
        result.set_parameter(new, old.map_or(Attrs::NONE, |old| attrs.parameter(old)));
    }
    result
}

fn apply(module: &mut Module, id: GlobalId, calls: &[Reference], plan: &[Option<Promotion>]) {
    let cx = module.cx.clone();
    let (result, parameters, _) = cx.signature(module.globals[id].ty);
    let mut layout = Vec::new();
    for (index, promotion) in plan.iter().enumerate() {
        match promotion {
            Some(promotion) => layout.extend(promotion.parts.iter().map(|part| (None, part.ty))),
            None => layout.push((Some(index), parameters[index])),
        }
    }
    if layout.iter().any(|slot| slot.0.is_none() && cx.is_pointer(slot.1)) {
        crate::spread_effects(module, id, calls, MemoryEffects::OTHER, MemoryEffects::ARGUMENTS);
    }
    let ty = cx.function_type(result, &layout.iter().map(|slot| slot.1).collect::<Vec<_>>(), false);
    let global = &mut module.globals[id];
    global.ty = ty;
    global.metadata.retain(|item| !crate::describes_signature(&cx, item.0));
    let info = global.function_mut().expect("a function");
    info.attrs = moved_attributes(&cx, &info.attrs, &layout);

    let body = module.bodies.get_mut(id).expect("a defined function");
    let parts = || plan.iter().flatten().flat_map(|promotion| &promotion.parts);
    for &load in parts().flat_map(|part| &part.loads) {
        body.set_operand(load, 0, cx.poison(body.type_of(body.operand(load, 0))));
    }
    plan.iter().flatten().flat_map(|promotion| promotion.addresses.iter().rev()).for_each(|&gep| body.erase(gep));
    body.reshape_arguments(&layout);
    for (part, index) in parts().zip((0..layout.len()).filter(|&index| layout[index].0.is_none())) {
        part.loads.iter().for_each(|&load| body.replace(load, Value::argument(index)));
    }

    for call in calls {
        let body = module.bodies.get_mut(call.function).expect("a call is in a body");
        let (op, old, mut operands) = (body.op(call.inst), body.operands(call.inst).to_vec(), Vec::new());
        let mut b = Builder::before(&cx, body, call.inst);
        for (index, &operand) in old.iter().enumerate() {
            match plan.get(index).and_then(Option::as_ref) {
                Some(promotion) => operands.extend(promotion.parts.iter().map(|part| {
                    let address = b.offset(Flags::NONE, operand, part.offset);
                    b.load(part.ty, address, part.align)
                })),
                None => operands.push(operand),
            }
        }
        let details = cx.edit_call(op.call().expect("a call"), |info| {
            (info.ty, info.attrs) = (ty, moved_attributes(&cx, &info.attrs, &layout))
        });
        body.set_operands(call.inst, &operands);
        body.set_op(call.inst, op.with_call(details));
    }
}

pub fn promote_arguments(module: &mut Module) {
    let mut candidates: Vec<GlobalId> = module.bodies.iter().map(|(id, _)| id).collect();
    let references = References::new(module);
    // Changing a call moves its callee among the operands, so the calls are found first.
    let calls_of: rustc_hash::FxHashMap<GlobalId, &[Reference]> =
        candidates.iter().filter_map(|&id| Some((id, references.all_calls(module, id)?))).collect();
    for _ in 0..MAX_ROUNDS {
        for id in std::mem::take(&mut candidates) {
            let Some(&calls) = calls_of.get(&id) else { continue };
            if let Some(plan) = plan(module, id, calls) {
                apply(module, id, calls, &plan);
                candidates.extend(calls.iter().map(|call| call.function));
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
    }
}
