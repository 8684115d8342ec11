//! The processors that `target-cpu` can name, and what every processor of a triple has.

use crate::Feature::*;
use crate::{Arch, Family, Features, Os, Triple};

const I686: Features = Features::of(&[X87, Cx8, Cmov]);
const PENTIUM3: Features = I686.and(&[Mmx, Fxsr, Sse]);
const LEVEL1: Features = PENTIUM3.and(&[Sse2]);
const CORE2: Features = LEVEL1.and(&[Cx16, Sahf, Ssse3]);
const LEVEL2: Features = CORE2.and(&[Sse42, Popcnt, Crc32]);
const LEVEL3: Features = LEVEL2.and(&[Avx2, Xsave, Bmi, Bmi2, F16c, Fma, Lzcnt, Movbe]);
const LEVEL4: Features = LEVEL3.and(&[Avx512bw, Avx512cd, Avx512dq, Avx512vl]);

const SILVERMONT: Features = LEVEL2.and(&[Pclmul, Movbe, Prfchw, Rdrnd]);
const GOLDMONT: Features = SILVERMONT.and(&[Aes, Clflushopt, Fsgsbase, Rdseed, Sha, Xsavec, Xsaveopt, Xsaves]);
const SANDY_BRIDGE: Features = LEVEL2.and(&[Pclmul, Avx, Xsaveopt]);
const HASWELL: Features = LEVEL3.and(&[Fsgsbase, Pclmul, Rdrnd, Xsaveopt]);
const BROADWELL: Features = HASWELL.and(&[Adx, Prfchw, Rdseed]);
const SKYLAKE: Features = BROADWELL.and(&[Aes, Clflushopt, Xsavec, Xsaves]);
const SKYLAKE_SERVER: Features = SKYLAKE.and(&[Avx512bw, Avx512cd, Avx512dq, Avx512vl, Clwb]);
const CANNON_LAKE: Features = SKYLAKE.and(&[Avx512cd, Avx512dq, Avx512vl, Avx512ifma, Avx512vbmi, Sha]);
const ICE_LAKE: Features =
    CANNON_LAKE.and(&[Avx512bitalg, Avx512vbmi2, Avx512vnni, Avx512vpopcntdq, Gfni, Vaes, Vpclmulqdq]);
const SAPPHIRE_RAPIDS: Features = ICE_LAKE.and(&[Clwb, AmxBf16, AmxInt8, Avx512bf16, Avx512fp16, Avxvnni]);
const ALDER_LAKE: Features = SKYLAKE.and(&[Avxvnni, Clwb, Gfni, Sha, Vaes, Vpclmulqdq]);
const ARROW_LAKE: Features = ALDER_LAKE.and(&[Avxifma, Avxneconvert, Avxvnniint8]);
const LUNAR_LAKE: Features = ARROW_LAKE.and(&[Avxvnniint16, Sha512, Sm3, Sm4]);

const K10: Features = LEVEL1.and(&[Prfchw, Cx16, Lzcnt, Popcnt, Sahf, Sse4a]);
const BULLDOZER: Features = K10.and(&[Aes, Pclmul, Xop, Crc32, Xsave]);
const PILEDRIVER: Features = BULLDOZER.and(&[Bmi, F16c, Fma, Tbm]);
const ZEN: Features = SKYLAKE.and(&[Sse4a, Sha]);
const ZEN4: Features = ICE_LAKE.and(&[Sse4a, Clwb, Avx512bf16]);

#[rustfmt::skip]
const X86_MODELS: &[(&[&str], Family, Features)] = &[
    (&["x86-64"], Family::Unknown, LEVEL1),
    (&["x86-64-v2"], Family::Unknown, LEVEL2),
    (&["x86-64-v3"], Family::Unknown, LEVEL3),
    (&["x86-64-v4"], Family::Unknown, LEVEL4),
    (&["generic", "i386", "i486"], Family::Unknown, Features::of(&[X87])),
    (&["i586", "pentium"], Family::Unknown, Features::of(&[X87, Cx8])),
    (&["i686", "pentiumpro"], Family::Unknown, I686),
    (&["pentium3", "pentium3m"], Family::Unknown, PENTIUM3),
    (&["pentium4", "pentium4m", "pentium-m", "k8", "opteron", "athlon64"], Family::Unknown, LEVEL1),
    (&["yonah", "prescott"], Family::Unknown, LEVEL1.and(&[Sse3])),
    (&["nocona"], Family::Unknown, LEVEL1.and(&[Sse3, Cx16])),
    (&["core2"], Family::Unknown, CORE2),
    (&["bonnell", "atom"], Family::Unknown, CORE2.and(&[Movbe])),
    (&["penryn"], Family::Unknown, CORE2.and(&[Sse41])),
    (&["nehalem", "corei7"], Family::Unknown, LEVEL2),
    (&["westmere"], Family::Unknown, LEVEL2.and(&[Pclmul])),
    (&["silvermont", "slm"], Family::Unknown, SILVERMONT),
    (&["goldmont", "goldmont-plus"], Family::Unknown, GOLDMONT),
    (&["tremont"], Family::Unknown, GOLDMONT.and(&[Clwb, Gfni])),
    (&["sandybridge", "corei7-avx"], Family::Intel, SANDY_BRIDGE),
    (&["ivybridge", "core-avx-i"], Family::Intel, SANDY_BRIDGE.and(&[F16c, Fsgsbase, Rdrnd])),
    (&["haswell", "core-avx2"], Family::Intel, HASWELL),
    (&["broadwell"], Family::Intel, BROADWELL),
    (&["skylake"], Family::Intel, SKYLAKE),
    (&["skylake-avx512", "skx"], Family::Intel, SKYLAKE_SERVER),
    (&["cascadelake"], Family::Intel, SKYLAKE_SERVER.and(&[Avx512vnni])),
    (&["cooperlake"], Family::Intel, SKYLAKE_SERVER.and(&[Avx512vnni, Avx512bf16])),
    (&["cannonlake"], Family::Intel, CANNON_LAKE),
    (&["icelake-client", "rocketlake"], Family::Intel, ICE_LAKE),
    (&["icelake-server"], Family::Intel, ICE_LAKE.and(&[Clwb])),
    (&["tigerlake"], Family::Intel, ICE_LAKE.and(&[Clwb, Avx512vp2intersect])),
    (&["sapphirerapids", "emeraldrapids"], Family::Intel, SAPPHIRE_RAPIDS),
    (&["graniterapids"], Family::Intel, SAPPHIRE_RAPIDS.and(&[AmxFp16])),
    (&["graniterapids-d"], Family::Intel, SAPPHIRE_RAPIDS.and(&[AmxFp16, AmxComplex])),
    (&["diamondrapids"], Family::Intel, LUNAR_LAKE.and(&[Avx10v2, AmxBf16, AmxInt8, AmxFp16, AmxComplex])),
    (&["alderlake", "raptorlake", "meteorlake", "gracemont"], Family::Intel, ALDER_LAKE),
    (&["arrowlake", "sierraforest", "grandridge"], Family::Intel, ARROW_LAKE),
    (&["arrowlake-s", "lunarlake", "pantherlake", "wildcatlake", "clearwaterforest"], Family::Intel, LUNAR_LAKE),
    (&["novalake"], Family::Intel, LUNAR_LAKE.and(&[Avx10v2])),
    (&["amdfam10", "barcelona"], Family::Unknown, K10),
    (&["btver1"], Family::Unknown, K10.and(&[Ssse3])),
    (&["btver2"], Family::Unknown, K10.and(&[Avx, Crc32, Aes, Bmi, F16c, Movbe, Pclmul, Xsaveopt])),
    (&["bdver1"], Family::Unknown, BULLDOZER),
    (&["bdver2", "bdver3"], Family::Unknown, PILEDRIVER),
    (&["bdver4"], Family::Unknown, PILEDRIVER.and(&[Avx2, Bmi2, Movbe, Rdrnd, Fsgsbase, Xsaveopt])),
    (&["znver1"], Family::Zen, ZEN),
    (&["znver2"], Family::Zen, ZEN.and(&[Clwb])),
    (&["znver3"], Family::Zen, ZEN.and(&[Clwb, Vaes, Vpclmulqdq])),
    (&["znver4"], Family::Zen, ZEN4),
    (&["znver5"], Family::Zen5, ZEN4.and(&[Avx512vp2intersect, Avxvnni])),
];

/// By the starts of their names. Their features come from the triple and from `target-features`.
const ARM_FAMILIES: [(&str, Family); 2] = [("neoverse", Family::Neoverse), ("apple", Family::Apple)];

/// The family of a processor, and its features if they are known.
pub(crate) fn find(triple: Triple, name: &str) -> (Family, Option<Features>) {
    if triple.is_x86() {
        let model = X86_MODELS.iter().find(|row| row.0.contains(&name));
        return model.map_or((Family::Unknown, None), |row| (row.1, Some(row.2)));
    }
    (ARM_FAMILIES.iter().find(|row| name.starts_with(row.0)).map_or(Family::Unknown, |row| row.1), None)
}

pub(crate) fn baseline(triple: Triple) -> Features {
    match (triple.arch, triple.os) {
        (Arch::X86_64, _) => LEVEL1,
        (Arch::X86, Os::Apple | Os::Android) => LEVEL1.and(&[Sse3]),
        (Arch::Aarch64, _) => Features::of(&[Neon]),
        (Arch::Ppc64le, _) => Features::of(&[Vsx]),
        _ => Features::NONE,
    }
}
