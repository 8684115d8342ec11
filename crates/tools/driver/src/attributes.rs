//! The options that reach code generation as properties of the module's symbols.

use crate::dispatch::MANGLING;
use crate::{Options, StackProtector};
use lanewright_cpu::{Cpu, Feature};
use lanewright_ir::{AttrKind, AttrValue, Attribute, DllStorage, Mark, Module};
use lanewright_target::{Arch, Os, Target};

pub fn apply(module: &mut Module, target: &Target, options: &Options) {
    let cx = module.cx.clone();
    let text = |key, value| Attribute::text(&cx, key, value);
    let mut features = options.features(target);
    if Cpu::new(target.triple(), "", &features).has(Feature::Avx2) {
        // The optimizer has chosen which gathers to keep, so the code generator must not take them apart.
        features.push_str(",+fast-gather");
    }
    let mut added = vec![text("target-cpu", options.cpu_name(target)), text("target-features", &features)];
    if options.cpu.is_none() {
        added.push(Mark::AnyProcessor.attribute(&cx));
    }
    if options.keep_frame_pointer {
        added.push(text("frame-pointer", "all"));
    }
    if options.disable_zmm {
        added.extend([text("prefer-vector-width", "256"), text("min-legal-vector-width", "256")]);
    }
    match options.stack_protector {
        StackProtector::None => {}
        StackProtector::On => added.push(AttrKind::Ssp.into()),
        StackProtector::Strong => added.push(AttrKind::SspStrong.into()),
        StackProtector::All => added.push(AttrKind::SspReq.into()),
    }

    let is_elf =
        !matches!(target.os, Os::Windows | Os::MacOs | Os::Ios) && !matches!(target.arch, Arch::Wasm32 | Arch::Wasm64);
    module.triple = options.triple(target);
    for id in module.globals.ids().collect::<Vec<_>>() {
        let global = &mut module.globals[id];
        let is_called_by_host = !global.linkage.is_local() && !cx.name_text(global.name).contains(MANGLING);
        let flushes = (options.reset_ftz_daz && is_called_by_host).then(|| Mark::FlushesToZero.attribute(&cx));
        let Some(function) = global.function_mut().filter(|function| function.is_defined) else { continue };
        let own = cx.attr_items(function.attrs.function);
        function.attrs.function = cx.attrs(own.iter().chain(&added).cloned().chain(flushes));
        if options.function_sections && is_elf {
            global.section = cx.name([b".text.", cx.name_bytes(global.name)].concat());
        }
        if options.dll_export && target.os == Os::Windows && !global.linkage.is_local() {
            global.dll_storage = DllStorage::Export;
        }
    }
}

/// For a module that moves to another architecture, where the names of its processor and features mean nothing.
pub fn forget_processor(module: &mut Module) {
    let cx = module.cx.clone();
    let keys = ["target-cpu", "target-features", "tune-cpu"].map(|key| cx.name(key));
    let stays = |item: &&Attribute| !matches!(item.value, AttrValue::Text(key, _) if keys.contains(&key));
    for id in module.globals.ids().collect::<Vec<_>>() {
        let Some(function) = module.globals[id].function_mut() else { continue };
        function.attrs.function = cx.attrs(cx.attr_items(function.attrs.function).iter().filter(stays).cloned());
    }
}
