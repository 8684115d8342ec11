//! `-mcpu` and `-mattr`, which become attributes of each function.

use super::flags::Flags;
use lanewright_ir::{Attribute, Module};

/// The highest of x86-64's levels that this machine has.
#[cfg(target_arch = "x86_64")]
fn host_level() -> Option<&'static str> {
    macro_rules! has {
        ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
    }
    let levels = [
        ("x86-64", true),
        ("x86-64-v2", has!("ssse3" "sse4.2" "popcnt" "cmpxchg16b")),
        ("x86-64-v3", has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "movbe")),
        ("x86-64-v4", has!("avx512f" "avx512cd" "avx512dq" "avx512bw" "avx512vl")),
    ];
    levels.iter().take_while(|level| level.1).last().map(|level| level.0)
}

#[cfg(not(target_arch = "x86_64"))]
fn host_level() -> Option<&'static str> {
    None
}

pub fn apply(module: &mut Module, flags: &Flags) -> Result<(), String> {
    let cpu = match flags.cpu.as_deref() {
        Some("native") => Some(
            host_level()
                .filter(|_| module.triple.starts_with("x86_64"))
                .ok_or("`-mcpu=native` needs a module and a host that are x86-64; name the processor")?,
        ),
        named => named,
    };
    let signed = |name: &String| {
        if name.starts_with(['+', '-']) { name.to_lowercase() } else { format!("+{}", name.to_lowercase()) }
    };
    let cx = module.cx.clone();
    for id in module.globals.ids().collect::<Vec<_>>() {
        let is_intrinsic = cx.name_bytes(module.globals[id].name).starts_with(b"llvm.");
        let Some(info) = module.globals[id].function_mut().filter(|_| !is_intrinsic) else { continue };
        let attrs = &mut info.attrs.function;
        if let Some(cpu) = cpu.filter(|_| cx.text_attr(*attrs, "target-cpu").is_none()) {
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
