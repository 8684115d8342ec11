//! The files and macro expansions of one compilation, and the way from a span to a file, line and column.

use crate::{ExpansionId, Span};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// Files are numbered densely from 0, in the order they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

/// A place as people name it, after `#line`. Lines and columns count from 1; a column counts bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: FileId,
    pub name: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    /// The macro's name where it is used.
    pub call: Span,
    /// The macro's name where it is defined.
    pub definition: Span,
    /// The outermost call, kept so that look-up does not walk the chain.
    origin: Span,
}

struct File {
    name: String,
    start: u32,
    text: Arc<[u8]>,
    line_starts: OnceLock<Vec<u32>>,
    /// From the index of the line after each `#line`, to the number and the file name that it sets.
    renumberings: BTreeMap<u32, (u32, String)>,
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = self.text.iter().zip(self.start + 1..).filter(|&(&byte, _)| byte == b'\n');
            std::iter::once(self.start).chain(ends.map(|(_, next)| next)).collect()
        })
    }

    /// The index of the line that holds `offset`, and the offset at which that line starts.
    fn line_at(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts();
        let index = starts.partition_point(|&start| start <= offset) - 1;
        (index as u32, starts[index])
    }
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
    expansions: Vec<Expansion>,
}

impl SourceMap {
    /// Adds a file, less its UTF-8 byte order mark. A lone carriage return ends a line, as in C compilers. Fails when
    /// the files together pass 4 GiB.
    pub fn add_file(&mut self, name: &str, text: &[u8]) -> Option<FileId> {
        let mut text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).to_vec();
        if text.contains(&b'\r') {
            let is_lone = |at: usize| text[at] == b'\r' && !matches!(text.get(at + 1), Some(b'\n'));
            text = (0..text.len()).map(|at| if is_lone(at) { b'\n' } else { text[at] }).collect();
        }
        // Offset 0 is no place, and each file owns the offset just past its end.
        let start = self.files.last().map_or(1, |last| last.start + last.text.len() as u32 + 1);
        start.checked_add(u32::try_from(text.len() + 2).ok()?)?;
        self.files.push(File {
            name: name.to_owned(),
            start,
            text: text.into(),
            line_starts: OnceLock::new(),
            renumberings: BTreeMap::new(),
        });
        Some(FileId(self.files.len() as u32 - 1))
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &Arc<[u8]> {
        &self.files[file.0 as usize].text
    }

    /// The offset of the file's first byte.
    pub fn start(&self, file: FileId) -> u32 {
        self.files[file.0 as usize].start
    }

    /// Gives the line after the one that holds `offset` a new number and file name.
    pub fn renumber(&mut self, offset: u32, line: u32, name: String) {
        if let Some(id) = self.file_at(offset) {
            let file = &mut self.files[id.0 as usize];
            file.renumberings.insert(file.line_at(offset).0 + 1, (line, name));
        }
    }

    pub fn add_expansion(&mut self, call: Span, definition: Span) -> ExpansionId {
        self.expansions.push(Expansion { call, definition, origin: self.origin(call) });
        ExpansionId(self.expansions.len() as u32)
    }

    pub fn expansions(&self) -> &[Expansion] {
        &self.expansions
    }

    pub fn expansion(&self, id: ExpansionId) -> Option<&Expansion> {
        self.expansions.get((id.0 as usize).checked_sub(1)?)
    }

    /// The outermost macro call that produced `span`, or `span` itself outside macros.
    pub fn origin(&self, span: Span) -> Span {
        self.expansion(span.expansion).map_or(span, |expansion| expansion.origin)
    }

    /// Where the user wrote `span`, or the macro call that produced it. Costs two binary searches.
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let offset = self.origin(span).start;
        let id = self.file_at(offset)?;
        let file = &self.files[id.0 as usize];
        let (index, line_start) = file.line_at(offset);
        let (line, name) = match file.renumberings.range(..=index).next_back() {
            Some((first, (line, name))) => (line.saturating_add(index - first), name),
            None => (index + 1, &file.name),
        };
        Some(Location { file: id, name, line, column: offset - line_start + 1 })
    }

    /// The byte at a line and column of the file of that name, unless `#line` has moved it.
    pub fn span_at(&self, name: &str, line: u32, column: u32) -> Option<Span> {
        let file = self.files.iter().find(|file| file.name == name)?;
        let start = file.line_starts().get(line.checked_sub(1)? as usize)? + column.checked_sub(1)?;
        let span = Span { start, end: start + 1, ..Span::default() };
        self.locate(span).filter(|at| (at.name, at.line) == (name, line)).map(|_| span)
    }

    /// The bytes that `span` covers, as far as they lie in one file.
    pub fn spelling(&self, span: Span) -> &[u8] {
        let rest = self.text_from(span.start);
        &rest[..rest.len().min(span.end.saturating_sub(span.start) as usize)]
    }

    /// The bytes from `offset` to the end of its file.
    pub(crate) fn text_from(&self, offset: u32) -> &[u8] {
        self.file_at(offset).map_or(&[], |id| &self.text(id)[(offset - self.start(id)) as usize..])
    }

    pub fn file_at(&self, offset: u32) -> Option<FileId> {
        let index = self.files.partition_point(|file| file.start <= offset).checked_sub(1)?;
        let file = &self.files[index];
        ((offset - file.start) as usize <= file.text.len()).then_some(FileId(index as u32))
    }
}
