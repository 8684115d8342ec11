//! What the common intrinsics that we do not model do to memory. LLVM knows it from their names, so IR may leave it out.

use lanewright_ir::{AttrKind, Attribute, Attrs, GlobalId, MemoryEffects, ModRef, Module};

/// These names follow `llvm.`. All of them return, and none unwinds.
const PURE: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh sincos modf exp exp2 exp10 log log2 log10 pow powi \
    ldexp frexp lround llround lrint llrint canonicalize minimumnum maximumnum arithmetic.fence sshl.sat ushl.sat \
    smul.fix umul.fix smul.fix.sat umul.fix.sat ptrmask vscale stepvector vector.insert vector.extract vector.reverse \
    vector.splice get.active.lane.mask strip.invariant.group experimental.gc.relocate experimental.gc.result donothing";
const HIDDEN: &str = "sideeffect launder.invariant.group pseudoprobe";

/// For a declaration that states no attributes.
pub fn annotate(module: &mut Module, id: GlobalId, base_name: &str) {
    let rows = [(PURE, MemoryEffects::NONE), (HIDDEN, MemoryEffects::only(MemoryEffects::INACCESSIBLE, ModRef::BOTH))];
    let row = rows.iter().find(|row| row.0.split(' ').any(|name| base_name.strip_prefix("llvm.") == Some(name)));
    let info = module.globals[id].function_mut().filter(|info| info.attrs.function == Attrs::NONE);
    if let Some((info, (_, effects))) = info.zip(row) {
        let memory = Attribute::int(AttrKind::Memory, effects.0);
        info.attrs.function = module.cx.attrs([AttrKind::NoUnwind.into(), AttrKind::WillReturn.into(), memory]);
    }
}
