//! The processors that `--cpu` names.

use crate::{Isa, isa};

#[derive(Debug, PartialEq, Eq)]
pub struct Cpu {
    /// LLVM's name, then the other names that ispc takes, separated by spaces.
    names: &'static str,
    isa: &'static str,
}

macro_rules! cpus {
    ($($isa:literal: $($names:literal),*;)*) => { &[$($(Cpu { names: $names, isa: $isa }),*),*] };
}

pub static CPUS: &[Cpu] = cpus! {
    "sse2": "x86-64", "bonnell atom", "core2";
    "sse4.1": "penryn";
    "sse4.2": "nehalem corei7", "silvermont slm";
    "avx1": "sandybridge corei7-avx", "ivybridge core-avx-i", "btver2 ps4";
    "avx2": "haswell core-avx2", "broadwell", "skylake", "znver1", "znver2 ps5", "znver3";
    "avx2vnni": "alderlake adl", "meteorlake mtl", "arrowlake arl", "lunarlake lnl";
    "avx512skx": "skylake-avx512 skx";
    "avx512icl": "icelake-client icl", "icelake-server icx", "tigerlake tgl", "znver4", "znver5";
    "avx512spr": "sapphirerapids spr";
    "avx512gnr": "graniterapids gnr";
    "avx10.2nvl": "novalake nvl";
    "avx10.2dmr": "diamondrapids dmr";
    "neon": "cortex-a35", "cortex-a53", "cortex-a55", "cortex-a57", "cortex-a78", "cortex-a510", "cortex-a520",
        "apple-a7", "apple-a10", "apple-a11", "apple-a12", "apple-a13", "apple-a14", "apple-a15", "apple-a16",
        "apple-a17";
    "vsx": "pwr8", "pwr9", "pwr10";
    "rvv": "generic-rv64", "spacemit-x60";
};

impl Cpu {
    pub fn find(name: &str) -> Option<&'static Cpu> {
        CPUS.iter().find(|cpu| cpu.names().any(|known| known == name))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }

    pub fn llvm_name(&self) -> &'static str {
        self.names.split_once(' ').map_or(self.names, |(first, _)| first)
    }

    /// The best instruction set that it runs.
    pub fn isa(&self) -> &'static Isa {
        isa::find(self.isa).expect("each row names an instruction set").0
    }

    pub fn runs(&self, isa: &Isa) -> bool {
        isa.is_generic() || isa.archs == self.isa().archs && isa.rank <= self.isa().rank
    }
}
