//! The architecture and the system that a target triple names.
//!
//! Old IR has triples such as `i486-pc-mingw32`, `amd64--freebsd` and `ppc64le--`, which strict parsers refuse. So words
//! are matched by their starts, and what is unknown is `Other`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86,
    X86_64,
    /// Little-endian, as is the next.
    Arm,
    Aarch64,
    Ppc64le,
    Riscv64,
    Wasm32,
    Wasm64,
    AmdGpu,
    NvidiaGpu,
    Spirv,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Android,
    FreeBsd,
    Apple,
    Windows,
    Other,
}

/// A longer start comes before one that it holds.
const ARCHITECTURES: &[(&[&str], Arch)] = &[
    (&["x86_64", "amd64"], Arch::X86_64),
    (&["i386", "i486", "i586", "i686"], Arch::X86),
    (&["aarch64_", "arm64_", "armeb", "thumbeb"], Arch::Other),
    (&["aarch64", "arm64"], Arch::Aarch64),
    (&["arm", "thumb"], Arch::Arm),
    (&["powerpc64le", "ppc64le"], Arch::Ppc64le),
    (&["riscv64"], Arch::Riscv64),
    (&["wasm32"], Arch::Wasm32),
    (&["wasm64"], Arch::Wasm64),
    (&["amdgcn"], Arch::AmdGpu),
    (&["nvptx"], Arch::NvidiaGpu),
    (&["spirv32", "spirv64"], Arch::Spirv),
];

/// Android's triples also say `linux`, so it comes first.
const SYSTEMS: &[(&[&str], Os)] = &[
    (&["android"], Os::Android),
    (&["linux"], Os::Linux),
    (&["freebsd"], Os::FreeBsd),
    (&["apple", "darwin", "macos", "ios"], Os::Apple),
    (&["windows", "win32", "mingw", "cygwin"], Os::Windows),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triple {
    pub arch: Arch,
    pub os: Os,
    /// A 64-bit architecture with 32-bit pointers, such as x32.
    pub has_short_pointers: bool,
}

impl Triple {
    pub fn parse(text: &str) -> Triple {
        let starts_with_any = |word: &str, starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        let later_words = || text.split('-').skip(1);
        let arch = ARCHITECTURES.iter().find(|row| starts_with_any(text, row.0));
        let os = SYSTEMS.iter().find(|row| later_words().any(|word| starts_with_any(word, row.0)));
        Triple {
            arch: arch.map_or(Arch::Other, |row| row.1),
            os: os.map_or(Os::Other, |row| row.1),
            has_short_pointers: text.ends_with("x32") || text.ends_with("ilp32"),
        }
    }

    pub fn is_x86(self) -> bool {
        matches!(self.arch, Arch::X86 | Arch::X86_64)
    }
}
