//! Tokens, cut from bytes on demand. The lexer has no state but an offset, so the reader can go anywhere in the file.

use crate::spelling::NAME_BYTES;

/// The bytes of a keyword.
const WORD_BYTES: [bool; 256] = {
    let mut table = NAME_BYTES;
    (table[b'-' as usize], table[b'$' as usize], table[b'.' as usize]) = (false, false, false);
    table
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    End,
    /// A byte that starts no token, or a quote that is not closed.
    Bad,
    Punctuation(u8),
    Ellipsis,
    Word,
    /// `i32`
    IntType,
    /// `name:`
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name` or `!0`
    Metadata,
    /// `#0` or `#dbg_value`
    Hash,
    String,
    Integer,
    Float,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub is_quoted: bool,
    /// Without sigil, quotes or colon. Escapes are not undone.
    pub text: &'a [u8],
    pub start: usize,
    pub end: usize,
}

impl<'a> Token<'a> {
    /// The text of a keyword; empty for any other token.
    #[inline]
    pub fn word(&self) -> &'a str {
        if self.kind == Kind::Word { self.bare_text() } else { "" }
    }

    /// Empty for a token in quotes.
    #[inline]
    pub fn bare_text(&self) -> &'a str {
        // SAFETY: outside quotes the lexer takes only ASCII into a token's text.
        if self.is_quoted { "" } else { unsafe { str::from_utf8_unchecked(self.text) } }
    }

    /// The text as a number, if it is all digits.
    #[inline]
    pub fn number(&self) -> Option<u64> {
        let step = |value: u64, &byte: &u8| value.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?.into());
        if self.is_quoted || self.text.is_empty() { None } else { self.text.iter().try_fold(0, step) }
    }
}

#[inline(always)]
fn skip_while(source: &[u8], from: usize, holds: impl Fn(u8) -> bool) -> usize {
    let rest = source.get(from..).unwrap_or_default();
    from + rest.iter().position(|&byte| !holds(byte)).unwrap_or(rest.len())
}

#[inline(always)]
fn name_end(source: &[u8], from: usize) -> usize {
    skip_while(source, from, |byte| NAME_BYTES[usize::from(byte)])
}

fn find(source: &[u8], from: usize, byte: u8) -> usize {
    memchr::memchr(byte, &source[from..]).map_or(source.len(), |offset| from + offset)
}

/// The offset after the comment at `at`, if one starts there.
#[inline]
fn comment_end(source: &[u8], at: usize) -> Option<usize> {
    match source[at..] {
        [b';', ..] => Some(memchr::memchr2(b'\n', b'\r', &source[at..]).map_or(source.len(), |offset| at + offset)),
        [b'/', b'*', ref rest @ ..] => {
            Some(memchr::memmem::find(rest, b"*/").map_or(source.len(), |offset| at + offset + 4))
        }
        _ => None,
    }
}

/// The first token at or after `start`.
#[inline(always)]
pub fn lex(source: &[u8], mut start: usize) -> Token<'_> {
    let first = loop {
        match source.get(start) {
            Some(b' ' | b'\n' | b'\t' | b'\r' | 0) => start += 1,
            Some(&byte @ (b';' | b'/')) => match comment_end(source, start) {
                Some(end) => start = end,
                None => break byte,
            },
            Some(&byte) => break byte,
            None => return Token { kind: Kind::End, is_quoted: false, text: &[], start, end: start },
        }
    };
    let at = |offset: usize| source.get(offset).copied().unwrap_or(0);
    let bare =
        |kind, from: usize, to: usize, end| Token { kind, is_quoted: false, text: &source[from..to], start, end };
    match first {
        b'%' => after_sigil(source, start, Kind::Local),
        b'@' => after_sigil(source, start, Kind::Global),
        b'#' => after_sigil(source, start, Kind::Hash),
        b'!' => match skip_while(source, start + 1, |byte| NAME_BYTES[usize::from(byte)] || byte == b'\\') {
            end if end > start + 1 => bare(Kind::Metadata, start + 1, end, end),
            end => bare(Kind::Punctuation(b'!'), start, end, end),
        },
        b'"' => match quoted(source, start, start, Kind::String) {
            token if at(token.end) == b':' => Token { kind: Kind::Label, end: token.end + 1, ..token },
            token => token,
        },
        b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|' | b':' | b'^' => {
            bare(Kind::Punctuation(first), start, start + 1, start + 1)
        }
        _ => {
            let word_end = skip_while(source, start, |byte| WORD_BYTES[usize::from(byte)]);
            let end = name_end(source, word_end);
            let (kind, end) = match first {
                _ if end > start && at(end) == b':' => return bare(Kind::Label, start, end, end + 1),
                b'$' => return after_sigil(source, start, Kind::Comdat),
                b'i' if at(start + 1).is_ascii_digit() => {
                    let end = skip_while(source, start + 1, |byte| byte.is_ascii_digit());
                    return bare(Kind::IntType, start + 1, end, end);
                }
                b'u' | b's' if source[start + 1..].starts_with(b"0x") => (Kind::Integer, word_end),
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Kind::Word, word_end),
                b'0' if at(start + 1) == b'x' && word_end > start + 2 => (Kind::Float, word_end),
                b'0'..=b'9' => number(source, start),
                b'-' | b'+' if at(start + 1).is_ascii_digit() => number(source, start + 1),
                b'.' if source[start..].starts_with(b"...") => (Kind::Ellipsis, start + 3),
                _ => return bad(start, start + 1),
            };
            bare(kind, start, end, end)
        }
    }
}

#[inline(always)]
fn bad(start: usize, end: usize) -> Token<'static> {
    Token { kind: Kind::Bad, is_quoted: false, text: &[], start, end }
}

#[inline(always)]
fn quoted(source: &[u8], start: usize, open: usize, kind: Kind) -> Token<'_> {
    match find(source, open + 1, b'"') {
        close if close == source.len() => bad(start, close),
        close => Token { kind, is_quoted: true, text: &source[open + 1..close], start, end: close + 1 },
    }
}

// A call that returns a token would send every token through memory.
#[inline(always)]
fn after_sigil(source: &[u8], start: usize, kind: Kind) -> Token<'_> {
    match name_end(source, start + 1) {
        end if end > start + 1 => Token { kind, is_quoted: false, text: &source[start + 1..end], start, end },
        end if source.get(end) == Some(&b'"') => quoted(source, start, end, kind),
        _ => bad(start, start + 1),
    }
}

fn number(source: &[u8], start: usize) -> (Kind, usize) {
    let digits = |from| skip_while(source, from, |byte| byte.is_ascii_digit());
    let whole = digits(start);
    if source.get(whole) != Some(&b'.') {
        return (Kind::Integer, whole);
    }
    let fraction = digits(whole + 1);
    match source[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            (Kind::Float, digits(fraction + 2))
        }
        _ => (Kind::Float, fraction),
    }
}

/// The offset after the bracket that closes the one at `open`, or the end of the file. Makes no tokens.
pub fn skip_brackets(source: &[u8], open: usize) -> usize {
    let (opening, closing) = match source[open] {
        b'(' => (b'(', b')'),
        b'[' => (b'[', b']'),
        _ => (b'{', b'}'),
    };
    let (mut at, mut depth, mut bracket) = (open + 1, 1usize, open);
    while depth > 0 {
        if bracket < at {
            let Some(offset) = source.get(at..).and_then(|rest| memchr::memchr2(opening, closing, rest)) else {
                return source.len();
            };
            bracket = at + offset;
        }
        // A string or a comment may hide it.
        at = memchr::memchr3(b'"', b';', b'/', &source[at..bracket]).map_or(bracket, |offset| at + offset);
        match source[at] {
            b'"' => at = find(source, at + 1, b'"'),
            b';' | b'/' => at = comment_end(source, at).map_or(at, |end| end - 1),
            byte if byte == opening => depth += 1,
            _ => depth -= 1,
        }
        at += 1;
    }
    at
}

pub fn unescape(text: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    if memchr::memchr(b'\\', text).is_none() {
        return text.into();
    }
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (first, 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.into()
}
