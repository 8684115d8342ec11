//! Explains a failure of code generation by an intrinsic that the machine lacks.
//!
//! This is no check beforehand: LLVM rewrites many of a processor's intrinsics as plain IR, which compiles anywhere.

use crate::Machine;
use lanewright_ir::Module;

/// The word after `llvm.`, and the starts of the triples that have such intrinsics.
const FAMILIES: &[(&str, &[&str])] = &[
    ("x86", &["x86", "amd64", "i386", "i486", "i586", "i686"]),
    ("aarch64", &["aarch64", "arm64"]),
    ("arm", &["arm", "thumb"]),
    ("ppc", &["powerpc", "ppc"]),
    ("riscv", &["riscv"]),
    ("wasm", &["wasm"]),
];

/// Each implies those before it.
const X86_LEVELS: [&str; 9] = ["sse", "sse2", "sse3", "ssse3", "sse41", "sse42", "avx", "avx2", "avx512"];

/// `set` is as the name of an intrinsic spells it: without dots, and with one word for all of AVX-512.
fn has_set(features: &str, set: &str) -> bool {
    let level = |name: &str| X86_LEVELS.iter().position(|&level| level == name);
    let enabled = features.split(',').filter_map(|feature| feature.strip_prefix('+'));
    enabled.map(|feature| feature.replace('.', "")).any(|feature| {
        let own = level(if feature.starts_with("avx512") { "avx512" } else { &feature });
        feature == set || level(set).is_some_and(|wanted| own >= Some(wanted))
    })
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
            let triples = FAMILIES.iter().find(|row| row.0 == family)?.1;
            let cause = match &own {
                _ if !triples.iter().any(|start| machine.triple.starts_with(start)) => {
                    format!("does not exist on `{}`", machine.triple)
                }
                _ if has_set(own.as_deref().unwrap_or(&machine.features), set) => return None,
                Some(_) => "its \"target-features\" do not enable".to_owned(),
                None => "the target lacks; choose one that has it with `--target` or `--cpu`".to_owned(),
            };
            Some(format!("`{caller}` calls `{name}`, which {cause}"))
        })
    })
}
