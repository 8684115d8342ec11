//! Preprocessed tokens as text, with line markers, so that compiling the text gives the same program.

use crate::expand::escape;
use crate::lexer::scan;
use lanewright_source::{SourceMap, Symbols, Token, TokenKind};

/// A longer gap is bridged by a line marker.
const MOST_BLANK_LINES: u32 = 8;

pub fn print_tokens(tokens: &[Token], sources: &SourceMap, symbols: &Symbols) -> String {
    let mut text = String::new();
    let (mut file, mut line) = (None, 0u32);
    // Where the last token starts in `text`, unless the line is empty.
    let mut previous = None;
    for token in tokens.iter().take_while(|token| token.kind != TokenKind::End) {
        let is_pragma = token.kind == TokenKind::Pragma;
        if is_pragma || token.starts_line || previous.is_none() {
            if previous.take().is_some() {
                text.push('\n');
                line = line.saturating_add(1);
            }
            if let Some(place) = sources.locate(token.span) {
                match place.line.checked_sub(line) {
                    Some(gap @ 0..=MOST_BLANK_LINES) if file == Some(place.name) => text += &"\n".repeat(gap as usize),
                    _ => text += &format!("# {} \"{}\"\n", place.line, escape(place.name)),
                }
                (file, line) = (Some(place.name), place.line);
                if token.starts_line && !is_pragma {
                    text += &" ".repeat(place.column.min(200) as usize - 1);
                }
            }
        }
        let spelling = symbols.text(token.text);
        if is_pragma {
            text += &format!("#pragma {spelling}\n");
            line = line.saturating_add(1);
            continue;
        }
        if previous.is_some_and(|start| token.after_space || would_join(&text[start..], spelling)) {
            text.push(' ');
        }
        previous = Some(text.len());
        text += spelling;
    }
    if previous.is_some() {
        text.push('\n');
    }
    text
}

fn would_join(left: &str, right: &str) -> bool {
    matches!((left, right.as_bytes()), ("/", [b'/' | b'*', ..]) | (".", [b'.', ..]))
        || scan([left, right].concat().as_bytes()).1 != left.len()
}
