//! Bytes to preprocessing tokens. Line splices are taken out first, and a table leads back to the file's offsets.

use lanewright_source::{ExpansionId, Span, Symbols, Token, TokenKind};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Lexer {
    text: Arc<[u8]>,
    /// For each splice: where it was in `text`, and how many bytes have been taken out up to its end.
    splices: Arc<[(u32, u32)]>,
    start: u32,
    position: usize,
    starts_line: bool,
    after_space: bool,
    pub unterminated_comment: Option<Span>,
}

impl Lexer {
    /// `start` is the offset of `text` in the source map.
    pub fn new(mut text: Arc<[u8]>, start: u32) -> Self {
        let (mut joined, mut splices, mut copied) = (Vec::new(), Vec::new(), 0);
        for index in memchr::memchr_iter(b'\\', &text) {
            let blanks = text[index + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
            if text.get(index + 1 + blanks) == Some(&b'\n') {
                joined.extend_from_slice(&text[copied..index]);
                copied = index + blanks + 2;
                splices.push((joined.len() as u32, (copied - joined.len()) as u32));
            }
        }
        if copied > 0 {
            joined.extend_from_slice(&text[copied..]);
            text = joined.into();
        }
        let splices = splices.into();
        Lexer { text, splices, start, position: 0, starts_line: true, after_space: false, unterminated_comment: None }
    }

    fn offset(&self, position: usize) -> u32 {
        let passed = self.splices.partition_point(|&(at, _)| at as usize <= position);
        self.start + position as u32 + self.splices[..passed].last().map_or(0, |&(_, removed)| removed)
    }

    fn span(&self, from: usize, to: usize) -> Span {
        let start = self.offset(from);
        let end = if to > from { self.offset(to - 1) + 1 } else { start };
        Span { start, end, expansion: ExpansionId::default() }
    }

    fn rest(&self) -> &[u8] {
        &self.text[self.position..]
    }

    /// The offset of the next byte.
    pub fn here(&self) -> u32 {
        self.offset(self.position)
    }

    /// Passes blanks and comments, and says whether the line ends there.
    pub fn at_line_end(&mut self) -> bool {
        loop {
            self.position += match self.rest() {
                [] | [b'\n', ..] => return true,
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => 1,
                rest @ [b'/', b'/', ..] => rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()),
                [b'/', b'*', body @ ..] => match body.windows(2).position(|pair| pair == b"*/") {
                    Some(length) => length + 4,
                    None => {
                        self.unterminated_comment = Some(self.span(self.position, self.position + 2));
                        self.rest().len()
                    }
                },
                _ => return false,
            };
            self.after_space = true;
        }
    }

    /// The first byte of the next token, on whatever line.
    pub fn peek(&mut self) -> Option<u8> {
        while self.at_line_end() && self.position < self.text.len() {
            self.position += 1;
            self.starts_line = true;
            self.after_space = true;
        }
        self.rest().first().copied()
    }

    pub fn next(&mut self, symbols: &mut Symbols) -> Token {
        self.peek();
        let (kind, length) = scan(self.rest());
        self.take(kind, length, symbols)
    }

    pub fn next_on_line(&mut self, symbols: &mut Symbols) -> Option<Token> {
        (!self.at_line_end()).then(|| self.next(symbols))
    }

    pub fn rest_of_line(&mut self, symbols: &mut Symbols) -> Vec<Token> {
        std::iter::from_fn(|| self.next_on_line(symbols)).collect()
    }

    /// `<name>` as one token, if that is what follows.
    pub fn angled_name(&mut self, symbols: &mut Symbols) -> Option<Token> {
        if self.at_line_end() || self.rest()[0] != b'<' {
            return None;
        }
        let close = self.rest().iter().take_while(|&&byte| byte != b'\n').position(|&byte| byte == b'>')?;
        Some(self.take(TokenKind::String, close + 1, symbols))
    }

    /// Passes text up to the next `#` that starts a line, or to the end.
    pub fn skip_to_directive(&mut self) {
        while self.peek().is_some_and(|byte| byte != b'#' || !self.starts_line) {
            self.position += scan(self.rest()).1;
            self.starts_line = false;
        }
    }

    fn take(&mut self, kind: TokenKind, length: usize, symbols: &mut Symbols) -> Token {
        let bytes = &self.rest()[..length];
        let text = match std::str::from_utf8(bytes) {
            Ok(text) => symbols.intern(text),
            Err(_) => symbols.intern(&escape_invalid_bytes(bytes)),
        };
        let span = self.span(self.position, self.position + length);
        self.position += length;
        let (after_space, starts_line) = (std::mem::take(&mut self.after_space), std::mem::take(&mut self.starts_line));
        Token { kind, text, span, after_space, starts_line }
    }
}

/// Octal escapes keep the value of a string that is not UTF-8.
fn escape_invalid_bytes(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
    }
    text
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The kind and length of the token that starts `text`.
pub(crate) fn scan(text: &[u8]) -> (TokenKind, usize) {
    use TokenKind::*;
    match *text {
        [] => (End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            (Identifier, text.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(text.len()))
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Number, number_length(text)),
        [b'"', ..] => quoted_length(text).map_or((Stray, 1), |length| (String, length)),
        [b'\'', ..] => quoted_length(text).map_or((Stray, 1), |length| (Character, length)),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Punctuator, 3),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!', b'=', ..]
        | [b'-', b'>', ..] => (Punctuator, 2),
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#'), second, ..] if first == second => (Punctuator, 2),
        [b'@' | b'$' | b'`' | b'\\', ..] => (Stray, 1),
        [first, ..] if first.is_ascii_punctuation() => (Punctuator, 1),
        _ => {
            let first = text[..text.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
            (Stray, first.map_or(1, char::len_utf8))
        }
    }
}

/// Unlike C's, an ISPC number ends before the sign in `0xe+1`, and may have the exponent `d`.
fn number_length(text: &[u8]) -> usize {
    let hexadecimal = matches!(text, [b'0', b'x' | b'X', ..]);
    let mut length = 0;
    loop {
        length += match text[length..] {
            [b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'e' | b'E', b'+' | b'-', ..] | [b'd' | b'D', b'+' | b'-', b'0'..=b'9', ..] if !hexadecimal => 2,
            [b'.', b'.', b'.', ..] => return length,
            [byte, ..] if byte == b'.' || is_word_byte(byte) => 1,
            _ => return length,
        };
    }
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += match *text.get(length)? {
            b'\n' => return None,
            b'\\' => 2,
            byte if byte == text[0] => return Some(length + 1),
            _ => 1,
        };
    }
}

/// The tokens' text, with one space wherever the source had any.
pub(crate) fn spell(tokens: impl IntoIterator<Item = Token>, symbols: &Symbols) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.after_space && !text.is_empty() {
            text.push(' ');
        }
        text += symbols.text(token.text);
    }
    text
}

/// All tokens of a file as it is written, directives and skipped groups too. `start` is its offset in the source map.
pub fn written_tokens(text: Arc<[u8]>, start: u32, symbols: &mut Symbols) -> Vec<Token> {
    let mut lexer = Lexer::new(text, start);
    std::iter::from_fn(|| Some(lexer.next(symbols)).filter(|token| token.kind != TokenKind::End)).collect()
}

/// The tokens of text that has no macros and no directive but `#pragma`, ending with `End`. `start` is the text's
/// offset in the source map; without one, the tokens have no place.
pub fn tokenize(text: &str, start: Option<u32>, symbols: &mut Symbols) -> Vec<Token> {
    let mut lexer = Lexer::new(text.as_bytes().into(), start.unwrap_or(0));
    let mut tokens = Vec::with_capacity(text.len() / 4);
    loop {
        let mut token = lexer.next(symbols);
        if token.starts_line && symbols.text(token.text) == "#" {
            let line = lexer.rest_of_line(symbols);
            let text = spell(line.into_iter().skip(1), symbols);
            token = Token { kind: TokenKind::Pragma, text: symbols.intern(&text), ..token };
        }
        tokens.push(Token { span: if start.is_some() { token.span } else { Span::default() }, ..token });
        if token.kind == TokenKind::End {
            return tokens;
        }
    }
}
