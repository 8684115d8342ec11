//! `-mcpu` and `-mattr`, which become attributes of each function.

use super::flags::Flags;
use lanewright_ir::{Attribute, Module};

pub fn apply(module: &mut Module, flags: &Flags) -> Result<(), String> {
    if flags.cpu.as_deref() == Some("native") {
        return Err("`-mcpu=native` is not supported; name the processor".to_owned());
    }
    let signed = |name: &String| {
        if name.starts_with(['+', '-']) { name.to_lowercase() } else { format!("+{}", name.to_lowercase()) }
    };
    let cx = module.cx.clone();
    for id in module.globals.ids().collect::<Vec<_>>() {
        let is_intrinsic = cx.name_bytes(module.globals[id].name).starts_with(b"llvm.");
        let Some(info) = module.globals[id].function_mut().filter(|_| !is_intrinsic) else { continue };
        let attrs = &mut info.attrs.function;
        if let Some(cpu) = flags.cpu.as_ref().filter(|_| cx.text_attr(*attrs, "target-cpu").is_none()) {
            *attrs = cx.with_attr(*attrs, Attribute::text(&cx, "target-cpu", cpu));
        }
        if !flags.features.is_empty() {
            let own = cx.text_attr(*attrs, "target-features").filter(|own| !own.is_empty());
            let all = own
                .map(|own| String::from_utf8_lossy(own).into_owned())
                .into_iter()
                .chain(flags.features.iter().map(signed));
            *attrs = cx.with_attr(*attrs, Attribute::text(&cx, "target-features", &Vec::from_iter(all).join(",")));
        }
    }
    Ok(())
}
