//! Gives the declarations of intrinsics that we do not model the attributes that LLVM takes them to have.

use lanewright_ir::{AttrKind, Attribute, GlobalId, MemoryEffects, ModRef, Module};

/// The names after `llvm.`, without their types, of intrinsics that compute a value from their arguments alone.
const PURE: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh sincos sincospi modf pow powi exp exp2 exp10 \
    log log2 log10 ldexp frexp canonicalize minimumnum maximumnum lround llround lrint llrint arithmetic.fence \
    fptrunc.round sshl.sat ushl.sat smul.fix umul.fix ptrmask strip.invariant.group threadlocal.address donothing \
    vscale stepvector vector.reverse vector.extract vector.insert vector.reduce.fminimum vector.reduce.fmaximum";

/// Those that touch only state of their own.
const HIDDEN: &str = "launder.invariant.group sideeffect experimental.constrained";

fn effects(name: &str) -> Option<MemoryEffects> {
    let name = name.strip_prefix("llvm.")?;
    let is_stem = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let rows = [(PURE, ModRef::NONE), (HIDDEN, ModRef::BOTH)];
    let row = rows.into_iter().find(|row| row.0.split_whitespace().any(is_stem))?;
    Some(MemoryEffects::only(MemoryEffects::INACCESSIBLE, row.1))
}

pub(crate) fn annotate(module: &mut Module, id: GlobalId) {
    use AttrKind::*;
    let (cx, global) = (&module.cx, &mut module.globals[id]);
    if let (Some(effects), Some(info)) = (effects(&cx.name_text(global.name)), global.function_mut()) {
        let known = [NoCallback, NoFree, NoSync, NoUnwind, WillReturn].map(Attribute::from);
        let stated = cx.attr_items(info.attrs.function).iter().cloned();
        info.attrs.function = cx.attrs(known.into_iter().chain([Attribute::int(Memory, effects.0)]).chain(stated));
    }
}

pub fn annotate_intrinsics(module: &mut Module) {
    module.globals.ids().collect::<Vec<GlobalId>>().into_iter().for_each(|id| annotate(module, id));
}
