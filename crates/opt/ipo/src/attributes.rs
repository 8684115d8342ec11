//! `function-attrs`: what a function's body shows about it, given the attributes of its callees.

use crate::CallGraph;
use lanewright_analysis::View;
use lanewright_ir::{
    AttrKind, AttrList, Attribute, Attrs, Captures, CastOp, Global, Inst, MemoryEffects, ModRef, Op, Type, Use, Value,
};
use lanewright_transform::Editor;

/// The call itself makes the memory of such a parameter.
const COPIED: [AttrKind; 3] = [AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated];

/// Attributes to be given to a function at the next barrier.
pub struct Deduced(AttrList);

impl Deduced {
    pub fn commit(self, function: &mut Global) {
        function.function_mut().expect("a function").attrs = self.0;
    }
}

/// An access through `pointer`, as the callers see it.
fn access_through(f: View, pointer: Value, effect: ModRef) -> MemoryEffects {
    let elsewhere =
        MemoryEffects::only(MemoryEffects::OTHER, effect) | MemoryEffects::only(MemoryEffects::ERRNO, effect);
    let on_arguments = MemoryEffects::only(MemoryEffects::ARGUMENTS, effect);
    let of_object = |object: Value| match () {
        _ if f.is_alloca(object) || f.is_constant_object(object) => MemoryEffects::NONE,
        _ if object.as_argument().is_some() => on_arguments,
        _ if object.is_constant() || f.is_local_object(object) => elsewhere,
        _ => elsewhere | on_arguments,
    };
    f.underlying_objects(pointer).map_or(elsewhere | on_arguments, |objects| {
        objects.into_iter().map(of_object).fold(MemoryEffects::NONE, |a, b| a | b)
    })
}

fn effects_of(f: View, inst: Inst) -> MemoryEffects {
    let (op, effect) = (f.op(inst), f.memory_effect(inst));
    match op {
        _ if effect == ModRef::NONE => MemoryEffects::NONE,
        Op::Load(access) | Op::Store(access) if access.is_unordered() => {
            access_through(f, f.operands(inst)[usize::from(matches!(op, Op::Store(_)))], effect)
        }
        _ if op.call().is_some() => {
            let effects = f.call_effects(inst);
            let pointers = f
                .call_arguments(inst)
                .iter()
                .enumerate()
                .filter(|argument| f.cx.address_space(f.type_of(*argument.1)).is_some());
            // The callee may come upon a copy of an argument that was captured.
            let takes_pointers =
                (0..f.argument_count()).any(|index| f.cx.address_space(f.type_of(Value::argument(index))).is_some());
            let by_copies = if takes_pointers { effects.at(MemoryEffects::OTHER) } else { ModRef::NONE };
            pointers.fold(effects.with(MemoryEffects::ARGUMENTS, by_copies), |sum, (index, &pointer)| {
                sum | access_through(f, pointer, effects.at(MemoryEffects::ARGUMENTS) & operand_effect(f, inst, index))
            })
        }
        _ => MemoryEffects::ANY,
    }
}

fn operand_effect(f: View, call: Inst, index: usize) -> ModRef {
    match f.op(call).intrinsic() {
        Some(lanewright_ir::Intrinsic::Memcpy | lanewright_ir::Intrinsic::Memmove) if !f.is_volatile(call) => {
            if index == 0 { ModRef::WRITE } else { ModRef::READ }
        }
        _ => f.argument_effect(call, index),
    }
}

/// A call of the function by itself, which does nothing that the rest of its body does not.
fn is_plain_recursion(f: &Editor, inst: Inst) -> bool {
    let copies = |&attrs: &Attrs| COPIED.iter().any(|&kind| f.cx.has_attr(attrs, kind));
    f.view().called_function(inst) == Some(f.id)
        && f.call_info(inst).is_some_and(|info| info.bundles.is_empty())
        && !f.view().info().attrs.parameters().iter().any(copies)
}

/// Adds what the function does to its arguments, to all that it passes to itself.
fn with_recursion(f: View, effects: MemoryEffects, calls: &[Inst]) -> MemoryEffects {
    let arguments = calls.iter().flat_map(|&call| f.call_arguments(call));
    let pointers = arguments.filter(|&&argument| f.cx.address_space(f.type_of(argument)).is_some());
    pointers.fold(effects, |sum, &pointer| sum | access_through(f, pointer, effects.at(MemoryEffects::ARGUMENTS)))
}

/// Whether a pointer that is not captured may be written through.
fn may_write_through(f: View, pointer: Value, hands_back: impl Fn(Use) -> bool) -> bool {
    let (mut work, mut seen) = (vec![pointer], rustc_hash::FxHashSet::default());
    while let Some(value) = work.pop() {
        for at in f.uses(value) {
            match f.op(at.user) {
                Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                    work.extend(seen.insert(at.user).then_some(Value::from(at.user)));
                }
                op if op.call().is_some() && (hands_back(at) || !operand_effect(f, at.user, at.index).writes()) => {}
                _ if f.memory_effect(at.user).writes() => return true,
                _ => {}
            }
        }
    }
    false
}

/// Whether a result is null, or lies in a new block of memory of which nothing else is kept.
fn is_fresh(f: View, result: Value) -> bool {
    let is_new = |object: Value| {
        let is_allocated =
            object.as_inst().is_some_and(|inst| f.call_info(inst).is_some()) && f.is_local_object(object);
        is_allocated && !f.find_escape(object, |by| f.op(by) != Op::Ret)
    };
    // An offset from null may be any address, so null counts only as itself.
    let is_fresh_arm = |&arm: &Value| {
        f.cx.is_zero(arm) || f.underlying_objects(arm).is_some_and(|objects| objects.into_iter().all(is_new))
    };
    match f.definition(result) {
        Some((Op::Phi, arms) | (Op::Select, [_, arms @ ..])) => arms.iter().all(is_fresh_arm),
        _ => is_fresh_arm(&result),
    }
}

/// Nothing if there is nothing new to say, or if another definition may run in this one's place.
pub fn deduce_attributes(f: &mut Editor, graph: &CallGraph) -> Option<Deduced> {
    if !f.globals.is_exact(f.id)
        || [AttrKind::Naked, AttrKind::OptNone, AttrKind::PresplitCoroutine, AttrKind::ReturnsTwice]
            .iter()
            .any(|&kind| f.view().has_attr(kind))
    {
        return None;
    }
    let (dominators, view, cx) = (f.dominators(), f.view(), f.cx);
    let mut attrs = view.info().attrs.clone();
    let (mut effects, mut unwinds, mut continues, mut returned, mut is_leaf) =
        (MemoryEffects::NONE, false, true, Vec::new(), true);
    let (mut callees_progress, mut recursions) = (true, Vec::new());
    for inst in dominators.order().iter().flat_map(|&block| f.insts(block)) {
        if view.is_plainly_inert(inst) {
            continue;
        }
        if is_plain_recursion(f, inst) {
            recursions.push(inst);
        } else {
            effects = effects | effects_of(view, inst);
            unwinds |= view.may_unwind_to_caller(inst);
        }
        let op = f.op(inst);
        continues &= if f.callee(inst).is_some() {
            view.call_has(inst, AttrKind::WillReturn)
        } else {
            view.always_continues(inst)
        };
        callees_progress &= f.callee(inst).is_none()
            || [AttrKind::MustProgress, AttrKind::WillReturn].iter().any(|&kind| view.call_has(inst, kind));
        is_leaf &= f.callee(inst).is_none() || view.call_has(inst, AttrKind::NoRecurse);
        returned.extend((op == Op::Ret).then(|| f.operands(inst).first().copied()));
    }
    let effects = with_recursion(view, effects, &recursions);
    let has_cycle = dominators
        .order()
        .iter()
        .any(|&block| f.successors(block).iter().any(|&next| dominators.position(next) <= dominators.position(block)));
    // A callee that made no such promise may loop for ever.
    let must_end = view.has_attr(AttrKind::MustProgress) && callees_progress && !effects.overall().writes();
    let effects = effects & cx.int_attr(attrs.function, AttrKind::Memory).map_or(MemoryEffects::ANY, MemoryEffects);
    let facts = [
        (AttrKind::NoUnwind, !unwinds),
        (AttrKind::WillReturn, (continues && !has_cycle) || must_end),
        (AttrKind::NoReturn, returned.is_empty()),
        (AttrKind::NoRecurse, is_leaf && !graph.is_in_cycle[f.id]),
    ];
    let stated = cx.attr_items(attrs.function).iter().cloned();
    let memory = (effects != MemoryEffects::ANY).then(|| Attribute::int(AttrKind::Memory, effects.0));
    attrs.function = cx.attrs(stated.chain(facts.iter().filter(|fact| fact.1).map(|fact| fact.0.into())).chain(memory));
    if !returned.is_empty()
        && returned
            .iter()
            .all(|value| value.is_some_and(|value| cx.is_pointer(f.type_of(value)) && view.is_nonzero(value)))
    {
        attrs.result = cx.with_attr(attrs.result, AttrKind::NonNull);
    }
    let is_allocator = effects.overall().writes()
        && returned.iter().any(|value| value.is_some_and(|value| !value.is_constant()))
        && returned
            .iter()
            .all(|value| value.is_some_and(|value| f.type_of(value) == Type::PTR && is_fresh(view, value)));
    if is_allocator && !view.has_attr(AttrKind::NullPointerIsValid) {
        attrs.result = cx.with_attr(attrs.result, AttrKind::NoAlias);
    }
    if let Some(&Some(first)) = returned.first().filter(|_| f.gang().is_none()) {
        let ranges = returned.iter().map(|&value| view.range(value?));
        attrs.result = crate::ranges::with_hull(cx, attrs.result, f.type_of(first), ranges);
    }
    for index in (0..f.argument_count()).filter(|&index| cx.is_pointer(f.type_of(Value::argument(index)))) {
        let (argument, mut set) = (Value::argument(index), attrs.parameter(index));
        if !effects.at(MemoryEffects::ARGUMENTS).writes() {
            set = cx.without_attrs(set, &[AttrKind::Writable]);
        }
        let hands_back = |at: Use| at.index == index && is_plain_recursion(f, at.user);
        let captured = view.captured_components(argument, hands_back);
        if captured != Captures::ALL {
            let stated = cx.int_attr(set, AttrKind::Captures).map_or(Captures::ALL, Captures);
            set = cx.with_attr(set, Attribute::int(AttrKind::Captures, (captured & stated).0));
            let says_more = [
                AttrKind::ReadNone,
                AttrKind::WriteOnly,
                AttrKind::InAlloca,
                AttrKind::Preallocated,
                AttrKind::Writable,
            ];
            if !says_more.iter().any(|&kind| cx.has_attr(set, kind)) && !may_write_through(view, argument, hands_back) {
                set = cx.with_attr(set, AttrKind::ReadOnly);
            }
        }
        attrs.set_parameter(index, set);
    }
    (attrs != view.info().attrs).then_some(Deduced(attrs))
}
