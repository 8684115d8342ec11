//! What a compilation is asked to do.

use lanewright_target::{Arch, Cpu, Os, Target};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emit {
    #[default]
    Object,
    Assembly,
    LlvmText,
    Bitcode,
    Cpp,
    Preprocessed,
    /// Unoptimized IR for the memory checker, which only [`crate::ir::unoptimized`] gives.
    Checked,
    /// Only check the source, and describe its interface.
    Nothing,
}

/// The code generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Own,
    Llvm,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MathLibrary {
    #[default]
    Default,
    Fast,
    System,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FastMath {
    #[default]
    Off,
    Legacy,
    Balanced,
    Aggressive,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackProtector {
    #[default]
    None,
    On,
    Strong,
    All,
}

#[derive(Clone, Debug, Default)]
pub struct Warnings {
    pub off: bool,
    pub no_performance: bool,
    pub as_errors: bool,
    pub error_limit: Option<usize>,
    pub colored: bool,
}

/// Each field is named after the flag that sets it, and defaults to ispc's behaviour without that flag.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub emit: Emit,
    pub backend: Option<Backend>,
    pub warnings: Warnings,
    /// Receives the time of each stage and pass, for `--time-trace`.
    pub trace: Option<std::sync::Arc<crate::Trace>>,

    /// None stands for the host's best. Several get a dispatcher.
    pub targets: Vec<String>,
    pub arch: Option<Arch>,
    pub os: Option<Os>,
    pub cpu: Option<&'static Cpu>,
    /// LLVM features that amend those of an x86 target.
    pub x86_features: Vec<String>,
    pub darwin_version: Option<String>,

    /// Each as it would follow `-D`.
    pub macros: Vec<String>,
    pub include_paths: Vec<PathBuf>,
    /// Included files that come from memory.
    pub overlay: std::sync::Arc<crate::Overlay>,
    pub print_definitions: bool,
    pub print_only_definitions: bool,
    pub ignore_preprocessor_errors: bool,
    pub no_cpp: bool,

    /// `--std=ispc`
    pub no_extensions: bool,
    pub no_stdlib: bool,
    pub llvm_intrinsics: bool,
    pub include_float16_conversions: bool,
    pub math_library: MathLibrary,
    pub addressing_64: bool,
    pub wrap_signed_int: bool,
    pub no_internal_exports: bool,
    pub force_alignment: Option<u32>,

    /// From 0 to 3, where 1 optimizes for size. None stands for 2.
    pub opt_level: Option<u8>,
    pub fast_math: FastMath,
    pub disable_assertions: bool,
    pub disable_fma: bool,
    pub disable_loop_unroll: bool,
    pub disable_zmm: bool,
    pub reset_ftz_daz: bool,

    pub debug_info: bool,
    pub dwarf_version: Option<u32>,
    pub instrument: bool,
    pub sanitize_address: bool,
    pub keep_frame_pointer: bool,
    pub stack_protector: StackProtector,
    pub position_independent: bool,
    pub large_code_model: bool,
    pub function_sections: bool,
    pub dll_export: bool,
    pub vectorcall: bool,
    pub intel_syntax: bool,
}

impl Options {
    pub fn level(&self) -> u8 {
        self.opt_level.unwrap_or(2)
    }

    /// The targets to compile for, the least first.
    pub fn resolve_targets(&self) -> Result<Vec<Target>, String> {
        let best = self.cpu.map_or("host", |cpu| cpu.isa().name);
        let default = [if self.emit == Emit::Cpp { "generic-i32x8" } else { best }.to_owned()];
        let names = if self.targets.is_empty() { &default[..] } else { &self.targets };
        let targets = names.iter().map(|name| Target::new(name, self.arch, self.os));
        let mut targets = targets.collect::<Result<Vec<_>, _>>()?;
        targets.sort_by_key(|target| target.isa.rank);

        if let Some((cpu, target)) = self.cpu.and_then(|cpu| Some((cpu, targets.iter().find(|t| !cpu.runs(t.isa))?))) {
            return Err(format!("the CPU `{}` does not run the target `{}`", cpu.llvm_name(), target.name()));
        }
        if self.emit == Emit::Cpp && (targets.len() > 1 || !targets[0].isa.is_generic()) {
            return Err("`--emit-c++` takes one generic target, such as `--target=generic-i32x8`".into());
        }
        if self.emit == Emit::Cpp && (self.reset_ftz_daz || self.sanitize_address) {
            return Err("`--emit-c++` cannot be used with `--opt=reset-ftz-daz` or a sanitizer".into());
        }
        if self.reset_ftz_daz && !matches!(targets[0].arch, Arch::X86 | Arch::X86_64) {
            return Err("`--opt=reset-ftz-daz` is supported only on x86".into());
        }
        if targets.len() == 1 {
            return Ok(targets);
        }
        if self.cpu.is_some() {
            return Err("`--cpu` cannot be used with several targets".into());
        }
        if let Some(target) = targets.iter().find(|t| t.isa.is_generic() || !matches!(t.arch, Arch::X86 | Arch::X86_64))
        {
            return Err(format!("`{}` cannot be one of several targets: only x86 has a dispatcher", target.name()));
        }
        match targets.windows(2).find(|pair| pair[0].isa.suffix == pair[1].isa.suffix) {
            Some([a, b]) => Err(format!("`{}` and `{}` are variants of one instruction set", a.name(), b.name())),
            _ => Ok(targets),
        }
    }

    pub(crate) fn cpu_name(&self, target: &Target) -> &'static str {
        self.cpu.map_or(target.cpu(), Cpu::llvm_name)
    }

    pub(crate) fn features(&self, target: &Target) -> String {
        let amendments = self.x86_features.iter().filter(|_| matches!(target.arch, Arch::X86 | Arch::X86_64));
        amendments.fold(target.features(), |features, feature| format!("{features},{feature}"))
    }

    pub(crate) fn triple(&self, target: &Target) -> String {
        match (&self.darwin_version, target.os) {
            (Some(version), Os::MacOs | Os::Ios) => {
                target.triple().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned() + version
            }
            _ => target.triple().to_owned(),
        }
    }
}
