//! What the optimizer knows of the CPU. It reads the triple and the function's attributes, so IR needs no flags.

use crate::Editor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    X86,
    Arm64,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Cpu<'a> {
    pub family: Family,
    features: &'a [u8],
    /// The width of a mask's lanes in an ISPC function: 1 where there are mask registers.
    pub mask_bits: Option<u32>,
    /// Whether an active lane's byte offset from a uniform base may be taken to fit in 32 signed bits.
    pub has_32_bit_offsets: bool,
}

/// Each feature implies those before it.
const X86_LEVELS: [&str; 7] = ["sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "avx", "avx2"];

impl Cpu<'_> {
    fn lists(&self, feature: &str) -> bool {
        self.features.split(|&byte| byte == b',').any(|item| item.strip_prefix(b"+") == Some(feature.as_bytes()))
    }

    /// Whether an x86 CPU has a feature.
    pub fn has(&self, feature: &str) -> bool {
        let implied = |level: usize| self.lists("avx512f") || X86_LEVELS[level..].iter().any(|later| self.lists(later));
        self.family == Family::X86
            && X86_LEVELS.iter().position(|&level| level == feature).map_or_else(|| self.lists(feature), implied)
    }

    /// The width of the vector registers that integers can use.
    pub fn register_bits(&self) -> u32 {
        [("avx512f", 512), ("avx2", 256)].into_iter().find(|row| self.has(row.0)).map_or(128, |row| row.1)
    }
}

impl<'a> Editor<'a> {
    pub fn cpu(&self) -> Cpu<'a> {
        let text = |key| self.cx.text_attr(self.view().info().attrs.function, key);
        let family = match self.triple.split('-').next() {
            Some("x86_64" | "i386" | "i486" | "i586" | "i686") => Family::X86,
            Some("aarch64" | "arm64") => Family::Arm64,
            _ => Family::Other,
        };
        Cpu {
            family,
            features: text("target-features").unwrap_or_default(),
            mask_bits: text("lanewright-mask-bits").and_then(|bits| str::from_utf8(bits).ok()?.parse().ok()),
            has_32_bit_offsets: text("lanewright-addressing") == Some(b"32"),
        }
    }
}
