//! The table of instruction sets. A target is a row of it together with one of the row's shapes.

use crate::Arch::{self, *};

#[derive(Debug, PartialEq, Eq)]
pub struct Isa {
    pub name: &'static str,
    /// What follows `_` in the name of this set's file when several targets are compiled at once.
    pub suffix: &'static str,
    /// Of the sets that a machine runs, the one of highest rank is the best.
    pub rank: u8,
    /// The architectures that have this set, the default first.
    pub archs: &'static [Arch],
    /// Each target's mask element bits and width. One bit stands for mask registers.
    pub shapes: &'static [(u32, u32)],
    /// The shape that the set's bare name stands for.
    pub default_shape: (u32, u32),
    pub has_fma: bool,
    /// Converts between `float16` and `float` in hardware.
    pub has_half: bool,
    /// Computes on `float16` in hardware, on every CPU with this set.
    pub has_half_arithmetic: bool,
    pub(crate) cpu: &'static str,
    /// LLVM's names, in groups that are each joined by commas.
    pub(crate) features: &'static [&'static str],
    /// What follows `ISPC_TARGET_` in the macro that names the set.
    pub(crate) macro_name: &'static str,
}

impl Isa {
    /// What follows `_` in the name of this set's variant of a dispatched function.
    pub fn symbol_suffix(&self) -> String {
        self.suffix.replace('.', "_")
    }

    pub fn is_generic(&self) -> bool {
        self.name == GENERIC.name
    }

    pub(crate) fn target_name(&self, (mask_bits, width): (u32, u32)) -> String {
        match mask_bits {
            1 if !self.is_generic() => format!("{}-x{width}", self.name),
            _ => format!("{}-i{mask_bits}x{width}", self.name),
        }
    }
}

#[rustfmt::skip]
const GENERIC: Isa = Isa {
    name: "generic", suffix: "generic", rank: 0, macro_name: "GENERIC", cpu: "generic", features: &[],
    archs: &[X86_64, X86, Aarch64, Arm, Ppc64le, Riscv64, Wasm32, Wasm64], default_shape: (32, 4),
    shapes: &[
        (1, 4), (1, 8), (1, 16), (1, 32), (1, 64), (8, 16), (8, 32), (16, 8), (16, 16),
        (32, 4), (32, 8), (32, 16), (32, 32), (32, 64), (64, 4),
    ],
    has_fma: false, has_half: false, has_half_arithmetic: false,
};
const SSE: Isa = Isa { archs: &[X86_64, X86], shapes: &[(8, 16), (16, 8), (32, 4), (32, 8)], ..GENERIC };
const AVX2: Isa = Isa { default_shape: (32, 8), has_fma: true, has_half: true, ..SSE };
const AVX512: Isa = Isa { shapes: &[(1, 4), (1, 8), (1, 16), (1, 32), (1, 64)], default_shape: (1, 16), ..AVX2 };
const AVX512_HALF: Isa = Isa { has_half_arithmetic: true, ..AVX512 };

const HASWELL: &str = "+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+popcnt,+rdrnd";
const SKYLAKE: &str = "+avx512f,+avx512cd,+avx512dq,+avx512bw,+avx512vl";
const ICELAKE: &str = "+avx512vnni,+avx512vbmi,+avx512vbmi2,+avx512bitalg,+avx512vpopcntdq,+avx512ifma,+gfni";
const SAPPHIRE: &str = "+avx512fp16,+avx512bf16,+avxvnni";
const AMX: &str = "+amx-tile,+amx-int8,+amx-bf16";

#[rustfmt::skip]
pub static ISAS: &[Isa] = &[
    Isa { name: "sse2", suffix: "sse2", rank: 1, macro_name: "SSE2", cpu: "x86-64", features: &["+sse2"],
          shapes: &[(32, 4), (32, 8)], ..SSE },
    Isa { name: "sse4.1", suffix: "sse4", rank: 2, macro_name: "SSE4", cpu: "penryn", features: &["+sse4.1"], ..SSE },
    Isa { name: "sse4.2", suffix: "sse4", rank: 3, macro_name: "SSE4", cpu: "nehalem",
          features: &["+sse4.2,+popcnt"], ..SSE },
    Isa { name: "avx1", suffix: "avx", rank: 4, macro_name: "AVX", cpu: "sandybridge", features: &["+avx,+popcnt"],
          shapes: &[(32, 4), (32, 8), (32, 16), (64, 4)], default_shape: (32, 8), ..SSE },
    Isa { name: "avx2", suffix: "avx2", rank: 5, macro_name: "AVX2", cpu: "haswell", features: &[HASWELL],
          shapes: &[(8, 32), (16, 16), (32, 4), (32, 8), (32, 16), (64, 4)], ..AVX2 },
    Isa { name: "avx2vnni", suffix: "avx2vnni", rank: 6, macro_name: "AVX2VNNI", cpu: "alderlake",
          features: &[HASWELL, "+avxvnni"], shapes: &[(32, 4), (32, 8), (32, 16)], ..AVX2 },
    Isa { name: "avx512skx", suffix: "avx512skx", rank: 7, macro_name: "AVX512SKX", cpu: "skylake-avx512",
          features: &[HASWELL, SKYLAKE], ..AVX512 },
    Isa { name: "avx512icl", suffix: "avx512icl", rank: 8, macro_name: "AVX512ICL", cpu: "icelake-client",
          features: &[HASWELL, SKYLAKE, ICELAKE], ..AVX512 },
    Isa { name: "avx512spr", suffix: "avx512spr", rank: 9, macro_name: "AVX512SPR", cpu: "sapphirerapids",
          features: &[HASWELL, SKYLAKE, ICELAKE, SAPPHIRE, AMX], ..AVX512_HALF },
    Isa { name: "avx512gnr", suffix: "avx512gnr", rank: 10, macro_name: "AVX512GNR", cpu: "graniterapids",
          features: &[HASWELL, SKYLAKE, ICELAKE, SAPPHIRE, AMX, "+amx-fp16"], ..AVX512_HALF },
    Isa { name: "avx10.2nvl", suffix: "avx10.2nvl", rank: 11, macro_name: "AVX10_2NVL", cpu: "novalake",
          features: &[HASWELL, SKYLAKE, ICELAKE, SAPPHIRE, "+avx10.2"], ..AVX512_HALF },
    Isa { name: "avx10.2dmr", suffix: "avx10.2dmr", rank: 12, macro_name: "AVX10_2DMR", cpu: "diamondrapids",
          features: &[HASWELL, SKYLAKE, ICELAKE, SAPPHIRE, AMX, "+amx-fp16,+avx10.2"], ..AVX512_HALF },
    Isa { name: "neon", suffix: "neon", rank: 1, macro_name: "NEON", cpu: "cortex-a35", features: &["+neon,+fp-armv8"],
          archs: &[Aarch64, Arm], shapes: &[(8, 16), (8, 32), (16, 8), (16, 16), (32, 4), (32, 8)],
          has_fma: true, has_half: true, ..GENERIC },
    Isa { name: "vsx", suffix: "vsx", rank: 1, macro_name: "VSX", cpu: "pwr8", features: &["+vsx,+power8-vector"],
          archs: &[Ppc64le], shapes: &[(8, 16), (8, 32), (16, 8), (16, 16), (32, 4), (32, 8)],
          has_fma: true, ..GENERIC },
    Isa { name: "rvv", suffix: "rvv", rank: 1, macro_name: "RVV", cpu: "generic-rv64",
          features: &["+m,+a,+f,+d,+c,+v"], archs: &[Riscv64], shapes: &[(1, 4), (1, 8), (1, 16)],
          default_shape: (1, 4), has_fma: true, ..GENERIC },
    Isa { name: "wasm", suffix: "wasm", rank: 1, macro_name: "WASM", features: &["+simd128"],
          archs: &[Wasm32, Wasm64], shapes: &[(32, 4)], ..GENERIC },
    GENERIC,
];

/// Former names of instruction sets.
const ISA_ALIASES: &[(&str, &str)] =
    &[("sse4", "sse4.2"), ("avx", "avx1"), ("avx10.2", "avx10.2dmr"), ("riscv64", "rvv")];

/// Former names of targets that no rule gives.
const TARGET_ALIASES: &[(&str, &str)] = &[
    ("neon-8", "neon-i8x16"),
    ("neon-16", "neon-i16x8"),
    ("neon-32", "neon-i32x4"),
    ("sse4-8", "sse4.2-i8x16"),
    ("sse4-16", "sse4.2-i16x8"),
];

/// The set and the shape that a target's name stands for.
pub(crate) fn find(name: &str) -> Option<(&'static Isa, (u32, u32))> {
    fn current<'a>(aliases: &[(&str, &'a str)], name: &'a str) -> &'a str {
        aliases.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1)
    }
    let name = current(TARGET_ALIASES, name);
    let (set, shape) = name.split_once('-').map_or((name, None), |(set, shape)| (set, Some(shape)));
    let isa = ISAS.iter().find(|isa| isa.name == current(ISA_ALIASES, set))?;
    let shape = match shape.map(|shape| shape.split_once('x').unwrap_or(("", shape))) {
        None => isa.default_shape,
        Some(("", "2")) if isa.default_shape.0 != 1 => (isa.default_shape.0, isa.default_shape.1 * 2),
        Some(("", width)) => (1, width.parse().ok()?),
        // Sets with mask registers were once named by their element size, as in `avx512skx-i32x16`.
        Some(("i8" | "i16" | "i32", width)) if isa.default_shape.0 == 1 => (1, width.parse().ok()?),
        Some((bits, width)) => (bits.strip_prefix('i')?.parse().ok()?, width.parse().ok()?),
    };
    isa.shapes.contains(&shape).then_some((isa, shape))
}

/// The best instruction set of the machine that the compiler runs on.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
pub(crate) fn host() -> &'static str {
    macro_rules! has {
        ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
    }
    // Stable Rust cannot detect AMX or AVX10, so the sets past avx512spr are used only when they are named.
    let icelake = has!("avx512vnni" "avx512vbmi" "avx512vbmi2" "avx512bitalg" "avx512vpopcntdq" "avx512ifma" "gfni");
    let haswell = has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt");
    let candidates = [
        ("avx512spr", icelake && has!("avx512fp16" "avx512bf16")),
        ("avx512icl", icelake),
        ("avx512skx", has!("avx512f" "avx512cd" "avx512dq" "avx512bw" "avx512vl")),
        ("avx2", haswell),
        ("avx1", has!("avx")),
        ("sse4.2", has!("sse4.2" "popcnt")),
        ("sse4.1", has!("sse4.1")),
    ];
    candidates.iter().find(|candidate| candidate.1).map_or("sse2", |candidate| candidate.0)
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
pub(crate) fn host() -> &'static str {
    Arch::host().map_or("generic", Arch::baseline)
}
