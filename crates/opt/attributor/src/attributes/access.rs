//! `readnone`, `readonly` and `writeonly`: what is done through a pointer argument.

use super::captures::{Capture, PROVENANCE};
use super::memory::Memory;
use super::uses::all_uses;
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Inst, Intrinsic, MemoryEffects, ModRef, Op};

/// By the bits of a `ModRef`.
const KINDS: [AttrKind; 3] = [AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::WriteOnly];

pub(super) struct Accesses;

/// What an instruction without a callee does through one of its operands.
pub(super) fn direct_effect(f: View, inst: Inst, index: usize) -> ModRef {
    match (f.op(inst), index) {
        // It is going to be removed.
        (Op::Load(access), _) if access.is_plain() && f.is_unused(inst) => ModRef::NONE,
        (Op::Store(_), 0) | (Op::AtomicRmw(..) | Op::CmpXchg { .. }, 1..) => ModRef::NONE,
        (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _), _) if !f.is_volatile(inst) => {
            [ModRef::WRITE, ModRef::READ][index.min(1)]
        }
        (Op::Intrinsic(..), _) => f.call_effects(inst).at(MemoryEffects::ARGUMENTS),
        _ => f.memory_effect(inst),
    }
}

fn stated(f: View, at: Position) -> ModRef {
    (0..3).filter(|&bits| at.has(f, KINDS[bits as usize])).fold(ModRef::BOTH, |limit, bits| limit & ModRef(bits))
}

impl Attribute for Accesses {
    const NAME: &str = "MemoryBehavior";
    type State = ModRef;

    fn best() -> ModRef {
        ModRef::NONE
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> ModRef {
        if at.has(f, AttrKind::InAlloca) || at.has(f, AttrKind::Preallocated) {
            return ModRef::BOTH;
        }
        if let Position::CallArgument(call, index) = at {
            if at.has(f, AttrKind::ByVal) {
                return ModRef::READ;
            }
            let callee = s.program.callee(f, call).filter(|callee| (index as usize) < callee.argument_count());
            let found = callee.map_or(ModRef::BOTH, |callee| s.get::<Self>(callee, Position::Argument(index)));
            return found & stated(f, at) & s.get::<Memory>(f, Position::CallSite(call)).at(MemoryEffects::ARGUMENTS);
        }
        let mut found = ModRef::NONE;
        let add = |s: &mut Solver<'a>, user: Inst, index: usize| {
            found = found
                | match f.callee(user) {
                    None => direct_effect(f, user, index),
                    Some(_) if index < f.call_arguments(user).len() => {
                        s.get::<Self>(f, Position::CallArgument(user, index as u32))
                    }
                    Some(_) => s.get::<Memory>(f, Position::CallSite(user)).overall(),
                };
            found != ModRef::BOTH
        };
        if s.get::<Capture>(f, at) & PROVENANCE != 0 || !all_uses(s, f, at, add) {
            found = ModRef::BOTH;
        }
        // `memory` says nothing of the copy that `byval` makes.
        let whole =
            if at.has(f, AttrKind::ByVal) { ModRef::BOTH } else { s.get::<Memory>(f, Position::Function).overall() };
        found & stated(f, at) & whole
    }

    fn meet(old: &ModRef, new: ModRef) -> ModRef {
        *old | new
    }

    fn is_worst(effect: &ModRef) -> bool {
        *effect == ModRef::BOTH
    }

    fn describe(_: View, effect: &ModRef) -> String {
        KINDS.get(effect.0 as usize).map_or("may-read/write", |kind| kind.keyword()).to_owned()
    }
}

pub(super) fn manifest<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position, mut attrs: Attrs) -> Attrs {
    let effect = s.get::<Accesses>(f, at);
    if !effect.writes() || !s.get::<Memory>(f, Position::Function).at(MemoryEffects::ARGUMENTS).writes() {
        attrs = f.cx.without_attrs(attrs, &[AttrKind::Writable]);
    }
    KINDS.get(effect.0 as usize).map_or(attrs, |&kind| f.cx.with_attr(f.cx.without_attrs(attrs, &KINDS), kind))
}
