//! Byte offsets, and the protocol's positions, which count UTF-16 units.

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use serde_json::{Value, json};
use std::ops::Range;

pub struct Lines {
    /// As long as the original, with `?` for each byte that is not UTF-8 and a line feed for a lone carriage return.
    pub text: String,
    index: LineIndex,
}

impl Lines {
    pub fn new(bytes: &[u8]) -> Lines {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.extend(chunk.valid().split_inclusive("\r\n").flat_map(|line| {
                let (body, end) = line.strip_suffix("\r\n").map_or((line, ""), |body| (body, "\r\n"));
                [body.replace('\r', "\n"), end.to_owned()]
            }));
            text.extend(chunk.invalid().iter().map(|_| '?'));
        }
        Lines { index: LineIndex::new(&text), text }
    }

    fn boundary(&self, offset: usize) -> usize {
        (0..=offset.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: &Value) -> Option<usize> {
        let [line, column] =
            ["line", "character"].map(|key| position[key].as_u64().map(|n| n.min(i32::MAX as u64) as u32));
        let (line, col) = (line?, column?);
        let Some(range) = self.index.line(line) else { return Some(self.text.len()) };
        let length = self.text[range].trim_end_matches(['\r', '\n']).len();
        let column = self.index.to_utf8(WideEncoding::Utf16, WideLineCol { line, col })?.col as usize;
        Some(self.boundary(usize::from(range.start()) + column.min(length)))
    }

    pub fn position(&self, offset: usize) -> Value {
        let narrow = self.index.line_col(TextSize::new(self.boundary(offset) as u32));
        let column = self.index.to_wide(WideEncoding::Utf16, narrow).map_or(narrow.col, |wide| wide.col);
        json!({ "line": narrow.line, "character": column })
    }

    pub fn range(&self, range: Range<usize>) -> Value {
        json!({ "start": self.position(range.start), "end": self.position(range.end) })
    }

    /// The name that an offset is in or at an end of. It is empty if there is none.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(self.boundary(offset));
        before.trim_end_matches(is_in_name).len()..self.text.len() - after.trim_start_matches(is_in_name).len()
    }

    /// The line that an offset is in, without its end.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(self.boundary(offset));
        before.rfind('\n').map_or(0, |at| at + 1)..before.len() + after.find(['\r', '\n']).unwrap_or(after.len())
    }
}

pub fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
