//! Explains a failure of code generation by an intrinsic that the machine lacks.
//!
//! This is no check beforehand: LLVM rewrites many of a processor's intrinsics as plain IR, which compiles anywhere.

use crate::Machine;
use lanewright_cpu::{Arch, Cpu, Feature, Triple};
use lanewright_ir::Module;

/// The word after `llvm.`, and the architectures that have such intrinsics.
const FAMILIES: &[(&str, &[Arch])] = &[
    ("x86", &[Arch::X86, Arch::X86_64]),
    ("aarch64", &[Arch::Aarch64]),
    ("arm", &[Arch::Arm]),
    ("ppc", &[Arch::Ppc64le, Arch::Other]),
    ("riscv", &[Arch::Riscv64, Arch::Other]),
    ("wasm", &[Arch::Wasm32, Arch::Wasm64]),
];

/// The sets that the names of intrinsics spell otherwise than feature strings do.
const SPELLINGS: [(&str, &str); 3] = [("sse41", "sse4.1"), ("sse42", "sse4.2"), ("avx512", "avx512f")];

fn has_set(machine: &Machine, features: &str, set: &str) -> bool {
    let name = SPELLINGS.iter().find(|row| row.0 == set).map_or(set, |row| row.1);
    match Feature::from_name(name) {
        Some(feature) => Cpu::new(&machine.triple, &machine.cpu, features).has(feature),
        None => features.split(',').any(|feature| feature.strip_prefix('+') == Some(name)),
    }
}

/// Names the first call of an intrinsic that belongs to another architecture, or to a set that is not enabled.
pub fn missing_instruction(module: &Module, machine: &Machine) -> Option<String> {
    let (cx, globals) = (&module.cx, &module.globals);
    globals.ids().find_map(|id| {
        let (body, caller) = (module.bodies.get(id)?, cx.name_text(globals[id].name));
        let own = cx.text_attr(globals[id].function()?.attrs.function, "target-features").map(String::from_utf8_lossy);
        let insts = body.blocks().flat_map(|block| body.insts(block));
        insts.filter_map(|inst| body.called_global(inst)).find_map(|callee| {
            let name = cx.name_text(globals[callee].name);
            let mut words = name.strip_prefix("llvm.")?.split('.');
            let (family, set) = words.next().zip(words.next())?;
            let architectures = FAMILIES.iter().find(|row| row.0 == family)?.1;
            let cause = match &own {
                _ if !architectures.contains(&Triple::parse(&machine.triple).arch) => {
                    format!("does not exist on `{}`", machine.triple)
                }
                _ if has_set(machine, own.as_deref().unwrap_or(&machine.features), set) => return None,
                Some(_) => "its \"target-features\" do not enable".to_owned(),
                None => "the target lacks; choose one that has it with `--target` or `--cpu`".to_owned(),
            };
            Some(format!("`{caller}` calls `{name}`, which {cause}"))
        })
    })
}
