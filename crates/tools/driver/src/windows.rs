//! What LLVM's objects for Windows need in order to link, with Microsoft's libraries and with MinGW's alike.

use lanewright_cpu::{Arch, Os, Triple};
use lanewright_ir::{AttrKind, Attribute, ComdatKind, Linkage, Module};
use lanewright_native::Machine;

/// The kind of unwind table that holds at every instruction.
const ASYNCHRONOUS: u64 = 2;
const PROBE_NAME: &str = "lanewright.probe";

/// Touches the pages of `rax` bytes of stack, and keeps every register. The two libraries have no name in common for this.
/// It is in bytes, which both syntaxes read.
const PROBE: [&str; 14] = [
    ".text",
    ".seh_proc lanewright.probe",
    "lanewright.probe:",
    ".byte 0x50", // push rax
    ".seh_stackalloc 8",
    ".byte 0x51", // push rcx
    ".seh_stackalloc 8",
    ".seh_endprologue",
    ".byte 0x48, 0x8d, 0x4c, 0x24, 0x18", // lea rcx, [rsp + 24]
    ".byte 0x85, 0x01",                   // again: test [rcx], eax
    ".byte 0x48, 0x81, 0xe9, 0, 0x10, 0, 0, 0x48, 0x2d, 0, 0x10, 0, 0", // sub rcx, 4096; sub rax, 4096
    ".byte 0x7d, 0xef",                   // jge again
    ".byte 0x59, 0x58, 0xc3",             // pop rcx; pop rax; ret
    ".seh_endproc",
];

pub fn complete(module: &mut Module, machine: &Machine) {
    let (cx, triple) = (module.cx.clone(), Triple::parse(&machine.triple));
    if triple.os != Os::Windows {
        return;
    }
    // Microsoft's library has none.
    machine.include_half_conversions(module);
    let probe = (triple.arch == Arch::X86_64).then(|| Attribute::text(&cx, "probe-stack", PROBE_NAME));
    if probe.is_some() {
        module.assembly.extend(PROBE.map(|line| cx.name(line)));
    }
    // Windows walks stacks by the tables, even through functions that throw nothing.
    let added = Vec::from_iter(probe.into_iter().chain([Attribute::int(AttrKind::UwTable, ASYNCHRONOUS)]));
    for id in module.globals.ids().collect::<Vec<_>>() {
        let global = &mut module.globals[id];
        // COFF has no weak definitions.
        if global.linkage == Linkage::WeakOdr && !global.is_declaration() {
            global.comdat = Some(global.name);
            module.comdats.push((global.name, ComdatKind::Any));
        }
        if let Some(function) = global.function_mut().filter(|function| function.is_defined) {
            function.attrs.function = cx.attrs(cx.attr_items(function.attrs.function).iter().chain(&added).cloned());
        }
    }
}
