//! Extensions of instruction sets, under LLVM's names, and what each implies.

macro_rules! features {
    ($($variant:ident $name:literal $([$($implied:ident)*])?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature { $($variant),* }

        impl Feature {
            const ALL: &[Feature] = &[$(Feature::$variant),*];

            pub fn from_name(name: &str) -> Option<Feature> {
                match name { $($name => Some(Feature::$variant),)* _ => None }
            }

            const fn directly_implied(self) -> &'static [Feature] {
                match self { $(Feature::$variant => &[$($(Feature::$implied),*)?]),* }
            }
        }
    };
}

features! {
    X87 "x87", Cx8 "cx8", Cmov "cmov", Mmx "mmx", Fxsr "fxsr", Cx16 "cx16", Sahf "sahf", Popcnt "popcnt", Crc32 "crc32",
    Movbe "movbe", Lzcnt "lzcnt", Bmi "bmi", Bmi2 "bmi2", Adx "adx", Tbm "tbm",
    Sse "sse", Sse2 "sse2" [Sse], Sse3 "sse3" [Sse2], Ssse3 "ssse3" [Sse3], Sse41 "sse4.1" [Ssse3],
    Sse42 "sse4.2" [Sse41], Sse4a "sse4a" [Sse3], Avx "avx" [Sse42], F16c "f16c" [Avx], Fma "fma" [Avx],
    Fma4 "fma4" [Avx Sse4a], Xop "xop" [Fma4], Avx2 "avx2" [Avx],
    Avxifma "avxifma" [Avx2], Avxneconvert "avxneconvert" [Avx2], Avxvnni "avxvnni" [Avx2],
    Avxvnniint8 "avxvnniint8" [Avx2], Avxvnniint16 "avxvnniint16" [Avx2],
    Avx512f "avx512f" [Avx2 F16c Fma], Avx512bw "avx512bw" [Avx512f], Avx512cd "avx512cd" [Avx512f],
    Avx512dq "avx512dq" [Avx512f], Avx512vl "avx512vl" [Avx512f], Avx512ifma "avx512ifma" [Avx512f],
    Avx512vnni "avx512vnni" [Avx512f], Avx512vp2intersect "avx512vp2intersect" [Avx512f],
    Avx512vpopcntdq "avx512vpopcntdq" [Avx512f], Avx512bf16 "avx512bf16" [Avx512bw],
    Avx512bitalg "avx512bitalg" [Avx512bw], Avx512fp16 "avx512fp16" [Avx512bw], Avx512vbmi "avx512vbmi" [Avx512bw],
    Avx512vbmi2 "avx512vbmi2" [Avx512bw],
    Avx10v1 "avx10.1" [Avx512bf16 Avx512bitalg Avx512cd Avx512dq Avx512fp16 Avx512ifma
        Avx512vbmi Avx512vbmi2 Avx512vl Avx512vnni Avx512vpopcntdq],
    Avx10v2 "avx10.2" [Avx10v1],
    AmxTile "amx-tile", AmxBf16 "amx-bf16" [AmxTile], AmxInt8 "amx-int8" [AmxTile], AmxFp16 "amx-fp16" [AmxTile],
    AmxComplex "amx-complex" [AmxTile],
    Aes "aes" [Sse2], Pclmul "pclmul" [Sse2], Gfni "gfni" [Sse2], Sha "sha" [Sse2], Vaes "vaes" [Aes Avx2],
    Vpclmulqdq "vpclmulqdq" [Avx Pclmul], Sha512 "sha512" [Avx2], Sm3 "sm3" [Avx], Sm4 "sm4" [Avx2],
    Xsave "xsave", Xsavec "xsavec" [Xsave], Xsaveopt "xsaveopt" [Xsave], Xsaves "xsaves" [Xsave], Rdrnd "rdrnd",
    Rdseed "rdseed", Fsgsbase "fsgsbase", Prfchw "prfchw", Clflushopt "clflushopt", Clwb "clwb",
    Neon "neon", Sve "sve" [Neon], Vsx "vsx", RiscvVector "v", Simd128 "simd128", SoftFloat "soft-float",
    PreferNoGather "prefer-no-gather", PreferNoScatter "prefer-no-scatter",
}

/// A set that holds all that its members imply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(u128);

/// For each feature, itself and all that it implies.
const CLOSURES: [Features; Feature::ALL.len()] = {
    let (mut closures, mut index) = ([Features::NONE; Feature::ALL.len()], 0);
    while index < closures.len() {
        closures[index] = Features::of(&[Feature::ALL[index]]);
        index += 1;
    }
    closures
};

impl Features {
    pub const NONE: Features = Features(0);

    pub(crate) const fn of(features: &[Feature]) -> Features {
        Features::NONE.and(features)
    }

    pub(crate) const fn and(self, features: &[Feature]) -> Features {
        let [first, rest @ ..] = features else { return self };
        Features(self.0 | 1 << *first as u32).and(first.directly_implied()).and(rest)
    }

    pub fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 != 0
    }

    pub fn includes(self, other: Features) -> bool {
        other.0 & !self.0 == 0
    }

    pub(crate) fn union(self, other: Features) -> Features {
        Features(self.0 | other.0)
    }

    /// Applies a list such as `+avx2,-fma`, in order. Taking a feature away takes all that implies it.
    pub(crate) fn edited_by(self, list: &str) -> Features {
        edits(list).fold(self, |set, (is_added, name)| match Feature::from_name(name) {
            Some(feature) if is_added => set.union(CLOSURES[feature as usize]),
            Some(feature) if set.has(feature) => {
                let dependents = Feature::ALL.iter().filter(|&&other| CLOSURES[other as usize].has(feature));
                Features(dependents.fold(set.0, |bits, &other| bits & !(1 << other as u32)))
            }
            _ => set,
        })
    }
}

/// Each name of a list, and whether it is added.
pub(crate) fn edits(list: &str) -> impl Iterator<Item = (bool, &str)> {
    list.split(',').filter_map(|item| item.split_at_checked(1)).map(|(sign, name)| (sign == "+", name))
}
