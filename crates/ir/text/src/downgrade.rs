//! What LLVM 19 to 21 lack or spell otherwise. The printer and the writer of bitcode share this.

use lanewright_ir::{AttrKind, CastOp, Flags, Intrinsic, MemoryEffects, ModRef, Op, Type};

/// The first version of LLVM that knows an attribute.
pub fn introduced(kind: AttrKind) -> u32 {
    use AttrKind::*;
    match kind {
        NoCreateUndefOrPoison | SanitizeAllocToken => 22,
        DeadOnReturn | Captures => 21,
        CoroElideSafe | NoDivergenceSource | NoExt | SanitizeRealtime | SanitizeRealtimeBlocking | SanitizeType => 20,
        _ => 0,
    }
}

/// The fields of debug nodes that came after LLVM 19, with the first version that knows each.
const NEW_DEBUG_FIELDS: &[(&str, &str, u32)] = &[
    ("DIBasicType", "num_extra_inhabitants", 20),
    ("DIBasicType", "dataSize", 22),
    ("DICompileUnit", "sourceLanguageVersion", 22),
    ("DICompositeType", "num_extra_inhabitants", 20),
    ("DICompositeType", "specification", 20),
    ("DICompositeType", "enumKind", 21),
    ("DICompositeType", "bitStride", 21),
    ("DILabel", "column", 21),
    ("DILabel", "isArtificial", 21),
    ("DILabel", "coroSuspendIdx", 21),
    ("DISubprogram", "keyInstructions", 21),
];

pub fn knows_debug_field(kind: &[u8], label: &[u8], version: u32) -> bool {
    version >= crate::LLVM_VERSION
        || !NEW_DEBUG_FIELDS.iter().any(|row| row.2 > version && row.0.as_bytes() == kind && row.1.as_bytes() == label)
}

/// Those of an instruction's flags that the version knows.
#[inline]
pub fn flags(op: Op, flags: Flags, version: u32) -> Flags {
    let are_new = matches!(op, Op::ICmp(_) | Op::Cast(CastOp::FPTrunc | CastOp::FPExt));
    if version < 20 && are_new { Flags::NONE } else { flags }
}

/// The place and the type of an argument that an intrinsic had before LLVM 22: a size if it is first, and else the
/// alignment of the pointer before it.
pub fn dropped_argument(intrinsic: Intrinsic, version: u32) -> Option<(usize, Type)> {
    match intrinsic {
        _ if version >= 22 => None,
        Intrinsic::MaskedLoad | Intrinsic::Gather => Some((1, Type::I32)),
        Intrinsic::MaskedStore | Intrinsic::Scatter => Some((2, Type::I32)),
        Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => Some((0, Type::I64)),
        _ => None,
    }
}

/// Whether a module's own declaration of this name has a signature that the version would refuse.
pub fn is_declared_anew(name: &[u8], version: u32) -> bool {
    let has_changed = |&intrinsic: &Intrinsic| {
        dropped_argument(intrinsic, version).is_some() && name.starts_with(intrinsic.base_name().as_bytes())
    };
    version < 22 && name.starts_with(b"llvm.") && Intrinsic::ALL.iter().any(has_changed)
}

/// How many of the places of `memory(...)` the version knows by their numbers, and the effect on all other memory,
/// which takes in the places that it does not know.
pub fn memory_places(effects: MemoryEffects, version: u32) -> (usize, ModRef) {
    let known = match version {
        22.. => MemoryEffects::PLACES.len(),
        21 => MemoryEffects::ERRNO + 1,
        _ => MemoryEffects::ERRNO,
    };
    let unknown = known..MemoryEffects::PLACES.len();
    (known, unknown.fold(effects.at(MemoryEffects::OTHER), |rest, place| rest | effects.at(place)))
}
