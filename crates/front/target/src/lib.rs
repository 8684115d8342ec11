//! What ISPC programs compile for: an instruction set and a gang's shape, on an architecture and an operating system.

mod cpu;
mod isa;
mod macros;
mod platform;

pub use cpu::{CPUS, Cpu};
pub use isa::{ISAS, Isa};
pub use platform::{Arch, Os};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub isa: &'static Isa,
    /// The number of program instances in a gang.
    pub width: u32,
    /// The size of one lane of the mask: 1 with mask registers.
    pub mask_bits: u32,
    pub arch: Arch,
    pub os: Os,
    triple: &'static str,
    data_layout: &'static str,
}

impl Target {
    /// `name` is a target's name, an alias or `host`. What is not given is the host's, where the target allows that.
    pub fn new(name: &str, arch: Option<Arch>, os: Option<Os>) -> Result<Target, String> {
        let name = if name == "host" { Self::default_name(arch) } else { name };
        let (isa, (mask_bits, width)) =
            isa::find(name).ok_or_else(|| format!("unknown target `{name}`; `--support-matrix` lists the targets"))?;
        let arch = arch.or(Arch::host().filter(|host| isa.archs.contains(host))).unwrap_or(isa.archs[0]);
        if !isa.archs.contains(&arch) {
            return Err(format!("target `{name}` does not exist on the architecture `{}`", arch.name()));
        }
        let os = os.unwrap_or(if matches!(arch, Arch::Wasm32 | Arch::Wasm64) { Os::Web } else { Os::host() });
        let (triple, data_layout) = platform::triple_and_layout(arch, os)
            .ok_or_else(|| format!("the architecture `{}` is not supported on `{}`", arch.name(), os.name()))?;
        Ok(Target { isa, width, mask_bits, arch, os, triple, data_layout })
    }

    /// The best target of this machine, or plain SSE2 Linux on a platform that has no row.
    pub fn host() -> Target {
        Self::new("host", None, None)
            .or_else(|_| Self::new("sse2", Some(Arch::X86_64), Some(Os::Linux)))
            .expect("the tables hold SSE2 on Linux")
    }

    fn default_name(arch: Option<Arch>) -> &'static str {
        let host = isa::host();
        let runs_on_host = |arch: &Arch| isa::find(host).is_some_and(|(isa, _)| isa.archs.contains(arch));
        arch.filter(|arch| !runs_on_host(arch)).map_or(host, Arch::baseline)
    }

    /// Every target's name, without aliases.
    pub fn names() -> Vec<String> {
        ISAS.iter().flat_map(|isa| isa.shapes.iter().map(|&shape| isa.target_name(shape))).collect()
    }

    pub fn name(&self) -> String {
        self.isa.target_name((self.mask_bits, self.width))
    }

    pub fn triple(&self) -> &'static str {
        self.triple
    }

    pub fn data_layout(&self) -> &'static str {
        self.data_layout
    }

    pub fn pointer_bits(&self) -> u32 {
        self.arch.pointer_bits()
    }

    /// LLVM's name for the CPU that is used when the user names none.
    pub fn cpu(&self) -> &'static str {
        match self.arch {
            Arch::Riscv64 => "generic-rv64",
            _ => self.effective_isa().cpu,
        }
    }

    /// LLVM's feature string.
    pub fn features(&self) -> String {
        match self.arch {
            Arch::Riscv64 if self.isa.is_generic() => "+m,+a,+f,+d,+c".to_owned(),
            _ => self.effective_isa().features.join(","),
        }
    }

    /// Generic targets use what every CPU of the architecture has.
    fn effective_isa(&self) -> &'static Isa {
        isa::find(self.arch.baseline()).filter(|_| self.isa.is_generic()).map_or(self.isa, |(isa, _)| isa)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_leads_back_to_itself() {
        for name in Target::names() {
            let os = (!name.starts_with("wasm")).then_some(Os::Linux);
            assert_eq!(Target::new(&name, None, os).unwrap().name(), name);
        }
    }

    #[test]
    fn aliases() {
        for (alias, name) in [
            ("avx", "avx1-i32x8"),
            ("avx-x2", "avx1-i32x16"),
            ("avx2", "avx2-i32x8"),
            ("sse2-x2", "sse2-i32x8"),
            ("sse4", "sse4.2-i32x4"),
            ("sse4-i8x16", "sse4.2-i8x16"),
            ("avx512skx-i32x16", "avx512skx-x16"),
            ("avx10.2-x8", "avx10.2dmr-x8"),
            ("neon-16", "neon-i16x8"),
            ("generic-16", "generic-i1x16"),
        ] {
            assert_eq!(Target::new(alias, None, Some(Os::Linux)).unwrap().name(), name);
        }
    }

    #[test]
    fn what_does_not_exist_is_refused() {
        assert!(Target::new("avx2-i32x5", None, None).is_err());
        assert!(Target::new("avx2", Some(Arch::Arm), None).is_err());
        assert!(Target::new("neon", None, Some(Os::Ps4)).is_err());
    }

    #[test]
    fn macros_describe_the_target() {
        let macros = Target::new("sse4.1-i16x8", Some(Arch::X86), Some(Os::Linux)).unwrap().predefined_macros();
        for expected in ["ISPC_TARGET_SSE4", "TARGET_WIDTH=8", "TARGET_ELEMENT_WIDTH=2", "ISPC_POINTER_SIZE=32"] {
            assert!(macros.iter().any(|text| text == expected), "{expected}");
        }
    }
}
