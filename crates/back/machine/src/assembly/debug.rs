//! Debug information for an assembler. Lines are directives, and the rest is bytes with labels for places in the code.

use super::Printer;
use crate::Code;
use crate::debug::{Description, Form, Reference, Target, rows};
use lanewright_cpu::Os;
use lanewright_ir::{Entity, GlobalId};
use rustc_hash::FxHashMap;

/// For each global, the offsets in it that debug information refers to.
pub(super) fn marked_places(debug: &Description) -> FxHashMap<GlobalId, Vec<u32>> {
    let mut places = FxHashMap::<GlobalId, Vec<u32>>::default();
    for reference in debug.sections.iter().flat_map(|section| &section.references) {
        if let Target::Global(id) = reference.target {
            places.entry(id).or_default().push(reference.addend as u32);
        }
    }
    for offsets in places.values_mut() {
        offsets.sort_unstable();
        offsets.dedup();
    }
    places
}

fn string(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(bytes.iter().map(spell)))
}

impl Printer<'_> {
    fn mark(&self, id: GlobalId, offset: impl Into<i64>) -> String {
        format!("{}at{}", self.label(id), offset.into())
    }

    pub(super) fn source_files(&mut self) {
        for (number, file) in (self.debug.first_file..).zip(&self.debug.files) {
            self.say(match (self.debug.is_codeview, number) {
                (true, _) => format!(".cv_file {number} {}", string(file)),
                (false, 0) => format!(".file 0 \".\" {}", string(file)),
                (false, _) => format!(".file {number} {}", string(file)),
            });
        }
    }

    /// Each with the offset that it belongs at.
    pub(super) fn source_lines(&self, id: GlobalId, code: &Code, marked: &[u32]) -> Vec<(u32, String)> {
        let mut lines: Vec<_> = marked.iter().map(|&offset| (offset, self.mark(id, offset) + ":")).collect();
        if self.debug.is_codeview {
            lines.push((0, format!(".cv_func_id {}", id.index())));
        }
        for row in rows(self.module, id, code) {
            let Some(index) = self.debug.files.iter().position(|file| file == row.file) else { continue };
            let place = format!("{} {} {}", self.debug.first_file + index, row.line, row.column);
            match (self.debug.is_codeview, row.ends_prologue) {
                (true, _) if row.line == 0 => {}
                (true, _) => lines.push((row.bytes.start, format!(".cv_loc {} {place}", id.index()))),
                (false, true) => lines.push((row.bytes.start, format!(".loc {place} prologue_end"))),
                (false, false) => lines.push((row.bytes.start, format!(".loc {place}"))),
            }
        }
        lines
    }

    fn reference(&self, &Reference { target, addend, form, .. }: &Reference) -> String {
        let place = match target {
            Target::Global(id) if self.module.globals[id].function().is_some() => self.mark(id, addend),
            Target::Global(id) => self.name(id),
            Target::Section(_) if self.os == Os::Apple => addend.to_string(),
            Target::Section(name) => format!("{}+{addend}", self.local(name)),
        };
        match (form, target) {
            (Form::Address, _) => format!(".quad {place}"),
            (Form::SectionNumber, _) => format!(".secidx {place}"),
            (Form::Distance, Target::Global(id)) => format!(".long {place}-{}", self.mark(id, 0)),
            _ if self.os == Os::Windows => format!(".secrel32 {place}"),
            _ => format!(".long {place}"),
        }
    }

    pub(super) fn debug_sections(&mut self, functions: &[(GlobalId, Code)]) {
        for section in &self.debug.sections {
            self.say(match self.os {
                Os::Windows => format!(".section {},\"dr\"", section.name),
                Os::Apple => format!(".section __DWARF,{},regular,debug", section.name.replace('.', "__")),
                _ => format!(".section {},\"\",@progbits", section.name),
            });
            self.lines.push(self.local(section.name) + ":");
            let mut start = 0;
            for reference in &section.references {
                self.bytes(&section.bytes[start..reference.offset]);
                self.say(self.reference(reference));
                start = reference.offset + reference.form.bytes();
            }
            self.bytes(&section.bytes[start..]);
        }
        if self.debug.is_codeview {
            let module = self.module;
            for (id, code) in functions.iter().filter(|(id, code)| !rows(module, *id, code).is_empty()) {
                let [start, end] = [0, code.bytes.len() as u32].map(|offset| self.mark(*id, offset));
                self.say(format!(".cv_linetable {}, {start}, {end}", id.index()));
            }
            self.say(".cv_filechecksums");
            self.say(".cv_stringtable");
        }
    }
}
