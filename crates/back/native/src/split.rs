//! Divides a module into parts whose code can be generated side by side.
//!
//! A part is a run of functions, and the first also has the variables. Local symbols are hidden ones in the parts, and
//! local again in the merged object. The parts depend only on the module, so the output is the same on any machine.

use crate::Machine;
use lanewright_cpu::{Arch, Os, Triple};
use lanewright_ir::{Global, GlobalId, GlobalKind, Globals, Linkage, Module, Name, Visibility};

/// In instructions. Below this, starting LLVM once more costs too much of the gain.
const LEAST_PART: usize = 300;
/// A large module is divided into about this many.
const PARTS: usize = 10;

struct Part {
    functions: Vec<GlobalId>,
    size: usize,
}

pub struct Parts<'a> {
    whole: &'a Module,
    /// Those of the whole, with none local.
    globals: Globals,
    parts: Vec<Part>,
}

/// The merger knows 64-bit ELF whose relocations carry their addends.
fn can_merge(triple: &str) -> bool {
    let Triple { arch, os, has_short_pointers, .. } = Triple::parse(triple);
    matches!(os, Os::Linux | Os::Android | Os::FreeBsd)
        && matches!(arch, Arch::X86_64 | Arch::Aarch64)
        && !has_short_pointers
}

/// Whether the symbol means the same when another object refers to it.
fn can_be_apart(module: &Module, global: &Global) -> bool {
    let is_plain = match &global.kind {
        GlobalKind::Variable(_) => global.thread_local.is_none() && global.linkage != Linkage::Common,
        GlobalKind::Function(_) => global.constants().next().is_none(),
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
    };
    let is_run_by_loader =
        [".init_array", ".fini_array"].iter().any(|&name| module.cx.name_text(global.section).starts_with(name));
    is_plain && !is_run_by_loader && global.comdat.is_none() && !module.cx.name_bytes(global.name).starts_with(b"\x01")
}

impl<'a> Parts<'a> {
    /// Nothing if the module is small, or has something that ties its functions together.
    pub fn of(whole: &'a Module, machine: &Machine) -> Option<Parts<'a>> {
        let total: usize = whole.bodies.iter().map(|(_, body)| body.inst_count()).sum();
        let has_debug_info = whole.named_metadata.iter().any(|entry| whole.cx.name_bytes(entry.0) == b"llvm.dbg.cu");
        let has_labels = whole.bodies.iter().any(|(_, body)| body.blocks().any(|block| body.is_address_taken(block)));
        let is_divisible =
            whole.assembly.is_empty() && whole.globals.ids().all(|id| can_be_apart(whole, &whole.globals[id]));
        if !can_merge(&machine.triple) || !is_divisible || has_debug_info || has_labels {
            return None;
        }

        let (share, mut left, mut parts) = (LEAST_PART.max(total / PARTS), total, Vec::<Part>::new());
        for (id, body) in whole.globals.ids().filter_map(|id| Some((id, whole.bodies.get(id)?))) {
            let size = body.inst_count();
            left -= size;
            match parts.last_mut() {
                Some(last) if last.size + size <= share || last.size.min(size + left) < LEAST_PART / 2 => {
                    last.functions.push(id);
                    last.size += size;
                }
                _ => parts.push(Part { functions: vec![id], size }),
            }
        }
        if parts.len() < 2 {
            return None;
        }

        let mut globals = whole.globals.clone();
        for id in whole.globals.ids().filter(|&id| whole.globals[id].linkage.is_local()) {
            // To the assembler, a name with a dot first may be a section or a temporary label.
            let name = whole.cx.name_bytes(globals[id].name);
            if name.first().is_none_or(|&first| first == b'.') {
                globals.rename(id, globals.free_name(&whole.cx, [b"local", name].concat()));
            }
            (globals[id].linkage, globals[id].visibility) = (Linkage::External, Visibility::Hidden);
        }
        Some(Parts { whole, globals, parts })
    }

    pub fn largest_first(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.parts.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(self.parts[index].size));
        order
    }

    pub fn module(&self, index: usize) -> Module {
        let Module { cx, source_filename, triple, named_metadata, .. } = self.whole;
        let is_needed = |entry: &&(Name, _)| index == 0 || cx.name_bytes(entry.0) == b"llvm.module.flags";
        let mut part = Module {
            globals: self.globals.clone(),
            source_filename: *source_filename,
            triple: triple.clone(),
            named_metadata: named_metadata.iter().filter(is_needed).cloned().collect(),
            ..Module::new(cx.clone())
        };
        for &id in &self.parts[index].functions {
            part.set_body(id, self.whole.bodies.get(id).cloned());
        }
        for id in self.globals.ids().filter(|&id| !self.globals[id].is_declaration()) {
            let global = &mut part.globals[id];
            match &mut global.kind {
                GlobalKind::Variable(_) if index > 0 && global.linkage == Linkage::Appending => {
                    part.remove(id);
                    continue;
                }
                GlobalKind::Variable(variable) if index > 0 => variable.initializer = None,
                GlobalKind::Function(function) if part.bodies.get(id).is_none() => function.is_defined = false,
                _ => continue,
            }
            (global.linkage, global.metadata) = (Linkage::External, Vec::new());
        }
        part
    }

    /// One object from those of the parts, in their order. Nothing if they hold a kind of section that cannot be joined.
    pub fn merge<'b>(&self, objects: impl Iterator<Item = &'b [u8]>) -> Option<Vec<u8>> {
        let is_local = |name: &[u8]| {
            self.globals.find(self.whole.cx.name(name)).is_some_and(|id| self.whole.globals[id].linkage.is_local())
        };
        crate::merge::merge(objects, is_local)
    }
}
