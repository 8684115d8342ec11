//! Architectures and operating systems, with LLVM's triple and data layout for each pair that exists.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    X86,
    X86_64,
    Arm,
    Aarch64,
    Ppc64le,
    Riscv64,
    Wasm32,
    Wasm64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Os {
    Linux,
    CustomLinux,
    FreeBsd,
    Android,
    Windows,
    MacOs,
    Ios,
    Ps4,
    Ps5,
    Web,
}

use {Arch::*, Os::*};

impl Arch {
    pub const ALL: [Arch; 8] = [X86, X86_64, Arm, Aarch64, Ppc64le, Riscv64, Wasm32, Wasm64];

    pub fn name(self) -> &'static str {
        ["x86", "x86-64", "arm", "aarch64", "ppc64le", "riscv64", "wasm32", "wasm64"][self as usize]
    }

    /// Takes ispc's names, and Rust's.
    pub fn parse(name: &str) -> Option<Arch> {
        match name {
            "x86_64" => Some(X86_64),
            "arm64" => Some(Aarch64),
            "powerpc64" => Some(Ppc64le),
            _ => Self::ALL.into_iter().find(|arch| arch.name() == name),
        }
    }

    pub fn host() -> Option<Arch> {
        Self::parse(std::env::consts::ARCH)
    }

    pub fn pointer_bits(self) -> u32 {
        if matches!(self, X86 | Arm | Wasm32) { 32 } else { 64 }
    }

    /// The name of the least target of this architecture.
    pub fn baseline(self) -> &'static str {
        match self {
            X86 | X86_64 => "sse2",
            Arm | Aarch64 => "neon",
            Ppc64le => "vsx",
            Riscv64 => "generic",
            Wasm32 | Wasm64 => "wasm",
        }
    }
}

impl Os {
    pub const ALL: [Os; 10] = [Linux, CustomLinux, FreeBsd, Android, Windows, MacOs, Ios, Ps4, Ps5, Web];

    pub fn name(self) -> &'static str {
        ["linux", "custom_linux", "freebsd", "android", "windows", "macos", "ios", "ps4", "ps5", "web"][self as usize]
    }

    pub fn parse(name: &str) -> Option<Os> {
        Self::ALL.into_iter().find(|os| os.name() == name)
    }

    pub fn host() -> Os {
        Self::parse(std::env::consts::OS).unwrap_or(Linux)
    }
}

const X86_ELF: &str = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128";
const X86_COFF: &str = "e-m:x-p:32:32-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32";
const X86_64_ELF: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
const X86_64_COFF: &str = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
const X86_64_MACHO: &str = "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
const ARM_ELF: &str = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64";
const AARCH64_ELF: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32";
const AARCH64_COFF: &str = "e-m:w-p270:32:32-p271:32:32-p272:64:64-p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32";
const AARCH64_MACHO: &str = "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32";
const PPC64_ELF: &str = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512";
const RISCV64_ELF: &str = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128";
const WASM32: &str = "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20";
const WASM64: &str = "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20";

const PLATFORMS: &[(Arch, Os, &str, &str)] = &[
    (X86, Linux, "i686-unknown-linux-gnu", X86_ELF),
    (X86, FreeBsd, "i686-unknown-freebsd", X86_ELF),
    (X86, Android, "i686-unknown-linux-android", X86_ELF),
    (X86, Windows, "i686-pc-windows-msvc", X86_COFF),
    (X86_64, Linux, "x86_64-unknown-linux-gnu", X86_64_ELF),
    (X86_64, FreeBsd, "x86_64-unknown-freebsd", X86_64_ELF),
    (X86_64, Android, "x86_64-unknown-linux-android", X86_64_ELF),
    (X86_64, Windows, "x86_64-pc-windows-msvc", X86_64_COFF),
    (X86_64, MacOs, "x86_64-apple-macosx10.12.0", X86_64_MACHO),
    (X86_64, Ps4, "x86_64-scei-ps4", X86_64_ELF),
    (X86_64, Ps5, "x86_64-sie-ps5", X86_64_ELF),
    (Arm, Linux, "armv8a-unknown-linux-gnueabihf", ARM_ELF),
    (Arm, FreeBsd, "armv8a-unknown-freebsd-gnueabihf", ARM_ELF),
    (Arm, Android, "armv8a-unknown-linux-androideabi", ARM_ELF),
    (Aarch64, Linux, "aarch64-unknown-linux-gnu", AARCH64_ELF),
    (Aarch64, FreeBsd, "aarch64-unknown-freebsd", AARCH64_ELF),
    (Aarch64, Android, "aarch64-unknown-linux-android", AARCH64_ELF),
    (Aarch64, Windows, "aarch64-pc-windows-msvc", AARCH64_COFF),
    (Aarch64, MacOs, "arm64-apple-macosx11.0.0", AARCH64_MACHO),
    (Aarch64, Ios, "arm64-apple-ios11.0.0", AARCH64_MACHO),
    (Ppc64le, Linux, "powerpc64le-unknown-linux-gnu", PPC64_ELF),
    (Riscv64, Linux, "riscv64-unknown-linux-gnu", RISCV64_ELF),
    (Wasm32, Web, "wasm32-unknown-unknown", WASM32),
    (Wasm64, Web, "wasm64-unknown-unknown", WASM64),
];

pub(crate) fn triple_and_layout(arch: Arch, os: Os) -> Option<(&'static str, &'static str)> {
    let os = if os == CustomLinux { Linux } else { os };
    PLATFORMS.iter().find(|row| (row.0, row.1) == (arch, os)).map(|row| (row.2, row.3))
}
