//! Debug information as CodeView: functions and lines. Inlined code has the lines that it came from, and no frame.
//!
//! The section is a list of subsections, each a kind and a length before its contents.

use super::{Description, Form, LineTable, Metadata, Reference, Row, Section, Target, node_of, rows};
use crate::{Code, FrameStep};
use lanewright_ir::{GlobalId, Md, Module};

const SIGNATURE: u32 = 4;

const SYMBOLS: u32 = 0xf1;
const LINES: u32 = 0xf2;
const STRINGS: u32 = 0xf3;
const FILES: u32 = 0xf4;

const END: u16 = 0x0006;
const LOCAL_PROCEDURE: u16 = 0x110f;
const GLOBAL_PROCEDURE: u16 = 0x1110;
const COMPILER: u16 = 0x113c;

const X86_64: u16 = 0xd0;
/// An entry of the table of files, without a checksum.
const FILE_BYTES: u32 = 8;
const IS_STATEMENT: u32 = 1 << 31;
const MAX_LINE: u32 = (1 << 24) - 1;
/// A record's length has 16 bits.
const MAX_NAME_BYTES: usize = 0xf000;

impl Section {
    fn words(&mut self, words: &[u32]) {
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn text(&mut self, text: &[u8]) {
        self.bytes.extend(text.iter().take(MAX_NAME_BYTES).chain(&[0]));
    }

    fn pad(&mut self) {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    fn refer(&mut self, id: GlobalId, addend: u32, form: Form) {
        let offset = self.bytes.len();
        self.references.push(Reference { offset, target: Target::Global(id), addend: addend.into(), form });
        self.bytes.resize(offset + form.bytes(), 0);
    }

    fn start_of(&mut self, id: GlobalId) {
        self.refer(id, 0, Form::Offset);
        self.refer(id, 0, Form::SectionNumber);
    }

    /// What `fill` writes, after its length in so many bytes.
    fn counted(&mut self, width: usize, fill: impl FnOnce(&mut Section)) {
        let start = self.bytes.len() + width;
        self.bytes.resize(start, 0);
        fill(self);
        let length = (self.bytes.len() - start).to_le_bytes();
        self.bytes[start - width..start].copy_from_slice(&length[..width]);
    }

    fn subsection(&mut self, kind: u32, fill: impl FnOnce(&mut Section)) {
        self.words(&[kind]);
        self.counted(4, fill);
        self.pad();
    }

    fn record(&mut self, kind: u16, fill: impl FnOnce(&mut Section)) {
        self.counted(2, |out| {
            out.bytes.extend(kind.to_le_bytes());
            fill(out);
            out.pad();
        });
    }

    fn compiler(&mut self, name: &[u8]) {
        self.record(COMPILER, |out| {
            // The language is C. Then come two versions of four numbers, the front end's and the back end's. Microsoft's
            // tools take a low one for a compiler that is unsafe.
            out.words(&[0]);
            out.bytes.extend([X86_64, 1, 31, 0, 0, 22, 0, 0, 0].into_iter().flat_map(u16::to_le_bytes));
            out.text(name);
        });
    }

    fn procedure(&mut self, id: GlobalId, code: &Code, name: &[u8], is_local: bool) {
        let size = code.bytes.len() as u32;
        let body = code.frame.iter().find(|step| matches!(step.1, FrameStep::EndPrologue)).map_or(0, |step| step.0);
        self.record(if is_local { LOCAL_PROCEDURE } else { GLOBAL_PROCEDURE }, |out| {
            // The linker fills in three links to other records.
            out.words(&[0; 3]);
            [size, body, size].into_iter().for_each(|offset| out.refer(id, offset, Form::Distance));
            // It has no type, and after its place no flags.
            out.words(&[0]);
            out.start_of(id);
            out.bytes.push(0);
            out.text(name);
        });
        self.record(END, |_| {});
    }

    fn lines(&mut self, id: GlobalId, code: &Code, rows: &[Row], files: &[Vec<u8>]) {
        const BLOCK_HEAD_BYTES: u32 = 12;
        self.start_of(id);
        // The flags say that there are no columns.
        self.bytes.extend([0; 2]);
        self.words(&[code.bytes.len() as u32]);
        for block in rows.chunk_by(|one, next| one.file == next.file) {
            let file = files.iter().position(|file| file == block[0].file).expect("the file is listed") as u32;
            self.words(&[FILE_BYTES * file, block.len() as u32, BLOCK_HEAD_BYTES + 8 * block.len() as u32]);
            block.iter().for_each(|row| self.words(&[row.bytes.start, row.line.min(MAX_LINE) | IS_STATEMENT]));
        }
    }

    fn files(&mut self, files: &[Vec<u8>]) {
        self.subsection(FILES, |out| {
            let mut start = 1;
            for file in files {
                out.words(&[start, 0]);
                start += file.len().min(MAX_NAME_BYTES) as u32 + 1;
            }
        });
        self.subsection(STRINGS, |out| {
            out.text(b"");
            files.iter().for_each(|file| out.text(file));
        });
    }
}

pub(super) fn describe(module: &Module, functions: &[(GlobalId, Code)], unit: Md, lines: LineTable) -> Description {
    let (md, mut files) = (Metadata(&module.cx), Vec::<Vec<u8>>::new());
    let mut section = Section { name: ".debug$S", ..Section::default() };
    section.words(&[SIGNATURE]);
    section.subsection(SYMBOLS, |out| out.compiler(md.text(unit, "producer").unwrap_or_default()));
    for &(id, ref code) in functions {
        let Some(function) = node_of(module, id) else { continue };
        let (name, mut rows) = (md.text(function, "name").unwrap_or_default(), rows(module, id, code));
        section.subsection(SYMBOLS, |out| out.procedure(id, code, name, module.globals[id].linkage.is_local()));
        // CodeView cannot say that code is of no line.
        rows.retain(|row| row.line > 0);
        rows.dedup_by_key(|row| (row.file, row.line));
        for row in &rows {
            if !files.iter().any(|file| file == row.file) {
                files.push(row.file.to_vec());
            }
        }
        if lines == LineTable::Written {
            section.subsection(LINES, |out| out.lines(id, code, &rows, &files));
        }
    }
    if lines == LineTable::Written {
        section.files(&files);
    }
    Description { is_codeview: true, sections: vec![section], files, first_file: 1 }
}
