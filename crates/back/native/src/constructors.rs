//! Puts constructors and destructors in `.init_array` and `.fini_array`, as `llc` and clang do.
//!
//! Through its C interface LLVM uses the old `.ctors` and `.dtors`, which some linkers and C libraries ignore, and
//! which run in another order.

use lanewright_cpu::{Arch, Os, Triple};
use lanewright_ir::{Global, GlobalKind, Linkage, Module, Variable};

const LISTS: [(&str, &str); 2] = [("llvm.global_ctors", ".init_array"), ("llvm.global_dtors", ".fini_array")];
const DEFAULT_PRIORITY: u128 = 65535;

/// 32-bit Arm has the arrays anyway, with a relocation of its own.
fn needs_arrays(triple: Triple) -> bool {
    let is_processor = matches!(triple.arch, Arch::X86 | Arch::X86_64 | Arch::Aarch64 | Arch::Ppc64le | Arch::Riscv64);
    let is_elf = matches!(triple.os, Os::Linux | Os::Android | Os::FreeBsd) || (triple.os == Os::Other && is_processor);
    is_elf && triple.arch != Arch::Arm
}

pub(crate) fn lower(module: &mut Module, triple: Triple) {
    let cx = module.cx.clone();
    for (list, section) in LISTS.into_iter().filter(|_| needs_arrays(triple)) {
        let Some(id) = module.find(list) else { continue };
        let Some(contents) = module.globals[id].variable().and_then(|variable| variable.initializer) else { continue };
        let count = cx.member_count(module.globals[id].ty).unwrap_or(0);
        let row = |index: u64| {
            let [priority, function, key] = [0, 1, 2].map(|field| cx.member(cx.member(contents, index)?, field));
            let function = function.filter(|&function| !cx.is_zero(function))?;
            Some((cx.as_int(priority?)?.min(DEFAULT_PRIORITY), function, key.and_then(|key| cx.as_global(key))))
        };
        // A null function ends the list.
        let mut rows: Vec<_> = (0..count).map_while(row).collect();
        rows.sort_by_key(|row| row.0);
        module.remove(id);
        for (priority, function, key) in rows {
            // The entry belongs to the object that defines its key.
            let key = key.map(|key| &module.globals[key]);
            if key.is_some_and(|key| key.is_declaration() || key.linkage == Linkage::AvailableExternally) {
                continue;
            }
            let (comdat, ty) = (key.and_then(|key| key.comdat), cx.constant_type(function));
            let name = module.globals.free_name(&cx, &section[1..]);
            let section =
                if priority == DEFAULT_PRIORITY { section.to_owned() } else { format!("{section}.{priority}") };
            let variable = Variable { initializer: Some(function), ..Variable::default() };
            module.globals.add(Global {
                linkage: Linkage::Private,
                dso_local: true,
                align: Some(cx.abi_align(ty)),
                section: cx.name(section),
                comdat,
                ..Global::new(name, ty, GlobalKind::Variable(variable))
            });
        }
    }
}
