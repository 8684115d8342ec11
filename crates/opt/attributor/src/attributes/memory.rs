//! `memory(...)`: which kinds of place a function or a call reads and writes.

use super::access::{Accesses, direct_effect};
use super::captures::{Capture, PROVENANCE};
use super::liveness::live_insts;
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Inst, Intrinsic, MemoryEffects, ModRef, Op, Value};

const ARGUMENTS: usize = MemoryEffects::ARGUMENTS;

pub(super) struct Memory;

/// An access through `pointer`, as the callers see it.
fn access_through(f: View, pointer: Value, effect: ModRef) -> MemoryEffects {
    let elsewhere =
        MemoryEffects::only(MemoryEffects::OTHER, effect) | MemoryEffects::only(MemoryEffects::ERRNO, effect);
    let on_arguments = MemoryEffects::only(ARGUMENTS, effect);
    let of_object = |object: Value| match () {
        _ if f.is_alloca(object) || f.is_constant_object(object) || f.cx.is_undef_or_poison(object) => {
            MemoryEffects::NONE
        }
        _ if object.as_argument().is_some() => on_arguments,
        _ if object.is_constant() || f.is_local_object(object) => elsewhere,
        _ => elsewhere | on_arguments,
    };
    let all = f.underlying_objects(pointer).map(|objects| objects.into_iter().map(of_object));
    all.map_or(elsewhere | on_arguments, |all| all.fold(MemoryEffects::NONE, |a, b| a | b))
}

fn pointer_arguments(f: View) -> impl Iterator<Item = Position> {
    let is_pointer = move |&index: &usize| f.cx.address_space(f.type_of(Value::argument(index))).is_some();
    (0..f.argument_count()).filter(is_pointer).map(|index| Position::Argument(index as u32))
}

fn effects_of(s: &mut Solver, f: View, inst: Inst) -> MemoryEffects {
    let (op, hidden) = (f.op(inst), MemoryEffects::only(MemoryEffects::INACCESSIBLE, ModRef::BOTH));
    let beside = match op {
        _ if f.callee(inst).is_some() => s.get::<Memory>(f, Position::CallSite(inst)),
        _ if f.memory_effect(inst) == ModRef::NONE => return MemoryEffects::NONE,
        Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) if access.ordering.synchronizes() => {
            return MemoryEffects::ANY;
        }
        Op::CmpXchg { access, failure, .. } if access.ordering.synchronizes() || failure.synchronizes() => {
            return MemoryEffects::ANY;
        }
        Op::Load(_)
        | Op::Store(_)
        | Op::AtomicRmw(..)
        | Op::CmpXchg { .. }
        | Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, _) => {
            MemoryEffects::only(ARGUMENTS, ModRef::BOTH)
                | if f.is_volatile(inst) { hidden } else { MemoryEffects::NONE }
        }
        Op::Intrinsic(..) => f.call_effects(inst),
        _ => return MemoryEffects::ANY,
    };
    let mut sum = beside.with(ARGUMENTS, ModRef::NONE);
    // The callee may come upon a copy of an argument.
    if beside.at(MemoryEffects::OTHER) != ModRef::NONE
        && pointer_arguments(f).any(|at| s.get::<Capture>(f, at) & PROVENANCE != 0)
    {
        sum = sum.with(ARGUMENTS, beside.at(MemoryEffects::OTHER));
    }
    let operands = if op.call().is_some() { f.call_arguments(inst) } else { f.operands(inst) };
    for (index, &pointer) in operands.iter().enumerate().filter(|_| beside.at(ARGUMENTS) != ModRef::NONE) {
        // Most add nothing whatever the callee does, and then need no attribute of their own.
        if f.cx.address_space(f.type_of(pointer)).is_some() && sum | access_through(f, pointer, ModRef::BOTH) != sum {
            let effect = match f.callee(inst) {
                Some(_) => s.get::<Accesses>(f, Position::CallArgument(inst, index as u32)),
                None => direct_effect(f, inst, index),
            };
            sum = sum | access_through(f, pointer, effect & beside.at(ARGUMENTS));
        }
    }
    sum
}

impl Attribute for Memory {
    const NAME: &str = "MemoryLocation";
    type State = MemoryEffects;

    fn best() -> MemoryEffects {
        MemoryEffects::NONE
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> MemoryEffects {
        if let Position::CallSite(call) = at {
            let info = f.call_info(call).expect("a call");
            let copies = info.attrs.parameters().iter().any(|&attrs| f.cx.has_attr(attrs, AttrKind::ByVal));
            let callee = s.program.callee(f, call).filter(|_| info.bundles.is_empty());
            let found = callee.map_or(MemoryEffects::ANY, |callee| s.get::<Self>(callee, Position::Function));
            return f.call_effects(call) & (found | MemoryEffects::only(ARGUMENTS, ModRef(copies.into())));
        }
        let stated = f.cx.int_attr(at.stated(f)[0], AttrKind::Memory).map_or(MemoryEffects::ANY, MemoryEffects);
        let is_clobbered =
            |&attrs: &Attrs| f.cx.has_attr(attrs, AttrKind::InAlloca) || f.cx.has_attr(attrs, AttrKind::Preallocated);
        let is_clobbered = f.info().attrs.parameters().iter().any(is_clobbered);
        let mut sum = MemoryEffects::only(ARGUMENTS, if is_clobbered { ModRef::BOTH } else { ModRef::NONE });
        for &inst in live_insts(s, f).iter() {
            sum = sum | effects_of(s, f, inst);
            if sum & stated == stated {
                break;
            }
        }
        sum & stated
    }

    fn meet(old: &MemoryEffects, new: MemoryEffects) -> MemoryEffects {
        *old | new
    }

    fn is_worst(effects: &MemoryEffects) -> bool {
        *effects == MemoryEffects::ANY
    }

    fn describe(_: View, effects: &MemoryEffects) -> String {
        let names = ["argument", "inaccessible", "errno", "other"].iter().enumerate();
        let places = names.map(|(place, name)| {
            format!("{name}:{}", ["none", "read", "write", "readwrite"][effects.at(place).0 as usize])
        });
        format!("memory({})", places.collect::<Vec<_>>().join(","))
    }
}

pub(super) fn manifest<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    let effects = s.get::<Memory>(f, at);
    let vacuous = if pointer_arguments(f).next().is_none() { ModRef::BOTH } else { ModRef::NONE };
    if Memory::is_worst(&(effects | MemoryEffects::only(ARGUMENTS, vacuous))) {
        attrs
    } else {
        f.cx.with_attr(attrs, lanewright_ir::Attribute::int(AttrKind::Memory, effects.0))
    }
}
