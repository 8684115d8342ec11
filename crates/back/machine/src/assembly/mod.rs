//! Writes a module's compiled functions and its variables as text for an assembler.

mod debug;

use crate::data::{Contents, contents};
use crate::debug::{Description, LineTable, describe};
use crate::frames::{directives, windows_directives};
use crate::names::{is_weak, symbol_name};
use crate::{CODE_ALIGN, Code, Reach, Symbol, Unsupported, constant_align};
use lanewright_cpu::{Os, Triple};
use lanewright_ir::{DllStorage, Entity, Global, GlobalId, Linkage, Module, Name, Visibility};

/// Reads machine code back.
pub trait Disassembler {
    /// What the file starts with.
    fn preamble(&self) -> &str;

    /// The prefix of a register's name in a directive.
    fn register_prefix(&self) -> &str;

    /// Each line with the offset that it belongs at. `symbol` spells a relocation's target, given its addend from the end
    /// of the instruction. Labels start with `label`.
    fn lines(&self, code: &Code, label: &str, symbol: &dyn Fn(&crate::Relocation, i64) -> String)
    -> Vec<(u32, String)>;
}

/// The sections for code, constants, constants with addresses, and variables.
const SECTIONS: [(Os, [&str; 4]); 3] = [
    (Os::Windows, [".text", ".section .rdata,\"dr\"", ".section .rdata,\"dr\"", ".data"]),
    (Os::Apple, [".text", ".section __TEXT,__const", ".section __DATA,__const", ".data"]),
    (Os::Other, [".text", ".section .rodata", ".section .data.rel.ro,\"aw\"", ".data"]),
];
const BYTES_PER_LINE: usize = 16;

struct Printer<'a> {
    module: &'a Module,
    /// `Other` for all that use ELF.
    os: Os,
    debug: &'a Description,
    lines: Vec<String>,
}

fn quoted(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter))
        && !name.starts_with(|letter: char| letter.is_ascii_digit());
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")) }
}

impl Printer<'_> {
    fn say(&mut self, line: impl AsRef<str>) {
        self.lines.push(format!("\t{}", line.as_ref()));
    }

    fn decorated(&self, name: &str) -> String {
        match name.strip_prefix('\x01') {
            None if self.os == Os::Apple => quoted(&format!("_{name}")),
            verbatim => quoted(verbatim.unwrap_or(name)),
        }
    }

    fn name(&self, id: GlobalId) -> String {
        let global = &self.module.globals[id];
        let name = String::from_utf8_lossy(&symbol_name(&self.module.cx, global)).into_owned();
        // A string's name may be that of a section.
        if global.linkage == Linkage::Private { quoted(&self.local(name)) } else { self.decorated(&name) }
    }

    /// A name that stays out of the object.
    fn local(&self, name: impl std::fmt::Display) -> String {
        format!("{}L{name}", if self.os == Os::Apple { "" } else { "." })
    }

    /// How the labels of a function start.
    fn label(&self, id: GlobalId) -> String {
        self.local(format_args!("{}_", id.index()))
    }

    fn section(&mut self, kind: usize, align: u64) {
        self.say(SECTIONS.iter().find(|row| row.0 == self.os).expect("a row for the system").1[kind]);
        self.say(format!(".p2align {}", align.ilog2()));
    }

    fn define(&mut self, id: GlobalId, kind: usize, align: u64) {
        let (global, name): (&Global, _) = (&self.module.globals[id], self.name(id));
        if global.dll_storage == DllStorage::Export {
            self.say(".section .drectve,\"yni\"");
            self.say(format!(".ascii \" -export:{}\"", name.trim_matches('"')));
        }
        let is_comdat = self.os == Os::Windows && is_weak(global);
        if is_comdat {
            self.say(format!(".section .text,\"xr\",discard,{name}"));
            self.say(format!(".p2align {}", align.ilog2()));
        } else if global.section == Name::EMPTY || self.os != Os::Other {
            self.section(kind, align);
        } else {
            self.say(format!(
                ".section {},\"{}\",@progbits",
                quoted(&self.module.cx.name_text(global.section)),
                ["ax", "a", "aw", "aw"][kind]
            ));
            self.say(format!(".p2align {}", align.ilog2()));
        }
        let (is_apple, is_weak) = (self.os == Os::Apple, is_weak(global) && !is_comdat);
        let marks = [
            (!global.linkage.is_local() && (is_apple || !is_weak), ".globl"),
            (is_weak, if is_apple { ".weak_definition" } else { ".weak" }),
            (
                global.visibility == Visibility::Hidden && self.os != Os::Windows,
                if is_apple { ".private_extern" } else { ".hidden" },
            ),
        ];
        marks.into_iter().filter(|row| row.0).for_each(|row| self.say(format!("{} {name}", row.1)));
        if self.os == Os::Other {
            self.say(format!(".type {name},@{}", if kind == 0 { "function" } else { "object" }));
        }
        if self.os == Os::Windows && kind == 0 {
            self.say(format!(".def {name}; .scl {}; .type 32; .endef", 2 + u8::from(global.linkage.is_local())));
        }
        self.lines.push(format!("{name}:"));
    }

    fn end(&mut self, id: GlobalId) {
        if self.os == Os::Other {
            self.say(format!(".size {0}, .-{0}", self.name(id)));
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        for line in bytes.chunks(BYTES_PER_LINE) {
            self.say(format!(".byte {}", Vec::from_iter(line.iter().map(u8::to_string)).join(",")));
        }
    }

    fn function(&mut self, id: GlobalId, code: &Code, marked: &[u32], reader: &impl Disassembler) {
        let label = self.label(id);
        let symbol = |relocation: &crate::Relocation, addend: i64| {
            let name = match relocation.symbol {
                Symbol::Global(id) => self.name(id),
                Symbol::Library(name) => self.decorated(name),
                Symbol::Constant(index) => format!("{label}constant{index}"),
            };
            match (relocation.reach, self.os) {
                (Reach::Table, _) => format!("{name}@GOTPCREL"),
                (Reach::Call, Os::Other) => format!("{name}@PLT"),
                _ if addend == 0 => name,
                _ => format!("{name}{addend:+}"),
            }
        };
        let prefix = reader.register_prefix();
        let mut lines =
            if self.os == Os::Windows { windows_directives(code, &self.name(id), prefix) } else { directives(code) };
        lines.extend(self.source_lines(id, code, marked));
        lines.extend(reader.lines(code, &label, &symbol));
        lines.sort_by_key(|line| line.0);
        self.define(id, 0, CODE_ALIGN);
        self.lines
            .extend(lines.into_iter().map(|line| if line.1.ends_with(':') { line.1 } else { format!("\t{}", line.1) }));
        self.end(id);
        for (index, bytes) in code.constants.iter().enumerate() {
            self.section(1, constant_align(bytes));
            self.lines.push(format!("{label}constant{index}:"));
            self.bytes(bytes);
        }
    }

    fn variable(&mut self, id: GlobalId, Contents { size, align, is_constant, bytes, addresses }: Contents) {
        self.define(id, if is_constant { 1 + usize::from(!addresses.is_empty()) } else { 3 }, align);
        let mut start = 0;
        for (offset, target, addend) in addresses {
            self.bytes(&bytes[start..offset as usize]);
            self.say(format!(".quad {}{addend:+}", self.name(target)));
            start = offset as usize + 8;
        }
        if bytes.is_empty() {
            self.say(format!(".zero {size}"))
        } else {
            self.bytes(&bytes[start..])
        }
        self.end(id);
    }
}

pub fn write_assembly(
    module: &Module,
    functions: &[(GlobalId, Code)],
    reader: &impl Disassembler,
) -> Result<String, Unsupported> {
    let os =
        Some(Triple::parse(&module.triple).os).filter(|os| matches!(os, Os::Windows | Os::Apple)).unwrap_or(Os::Other);
    let debug = &describe(module, functions, LineTable::LeftToAssembler);
    let (mut printer, marked) = (Printer { module, os, debug, lines: Vec::new() }, debug::marked_places(debug));
    printer.say(reader.preamble());
    printer.source_files();
    for (id, code) in functions {
        printer.function(*id, code, marked.get(id).map_or(&[], Vec::as_slice), reader);
    }
    for id in module.globals.ids() {
        contents(module, id)?.into_iter().for_each(|contents| printer.variable(id, contents));
    }
    printer.debug_sections(functions);
    if os == Os::Other {
        printer.say(".section .note.GNU-stack,\"\",@progbits");
    }
    Ok(printer.lines.join("\n") + "\n")
}
