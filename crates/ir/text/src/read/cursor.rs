//! Moving over tokens, and the smallest pieces of syntax.

use super::lexer::{self, Kind, Token};
use super::{Id, MAX_NESTING, Read, Reader, fail};
use lanewright_ir::{Align, Flags, Name};
use std::borrow::Cow;

impl<'a> Reader<'a> {
    #[inline(never)]
    pub(super) fn seek(&mut self, offset: usize) {
        self.token = lexer::lex(self.source, offset);
    }

    #[inline]
    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.token;
        self.seek(token.end);
        token
    }

    #[inline(never)]
    pub(super) fn peek(&self) -> Token<'a> {
        lexer::lex(self.source, self.token.end)
    }

    /// Reads something elsewhere in the file, and comes back.
    pub(super) fn detour<T>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let here = self.token;
        self.seek(offset);
        let result = self.nested(read)?;
        self.token = here;
        Ok(result)
    }

    #[inline]
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth == MAX_NESTING {
            return fail(self.token.start, format!("nesting is deeper than the limit of {MAX_NESTING}"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Read<T> {
        let Token { kind, start, end, .. } = self.token;
        let text =
            String::from_utf8_lossy(&self.source[start..end.max(start + 4).min(start + 40).min(self.source.len())]);
        let found = match (kind, text.chars().next()) {
            (Kind::End, _) | (_, None) => "the end of the file".to_owned(),
            (Kind::Bad, _) if end > start + 1 => "a quote that is never closed".to_owned(),
            (Kind::Bad, Some('\u{a0}')) => "a non-breaking space".to_owned(),
            (Kind::Bad, Some('\u{2018}'..='\u{201f}')) => "a curly quote".to_owned(),
            (Kind::Bad, Some(other)) => format!("the character `{}`", other.escape_debug()),
            _ => format!("`{}`", text.chars().take(end - start).filter(|c| !c.is_control()).collect::<String>()),
        };
        fail(start, format!("expected {what}, found {found}"))
    }

    #[inline]
    pub(super) fn is(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    #[inline]
    fn advance_if(&mut self, condition: bool) -> bool {
        if condition {
            self.advance();
        }
        condition
    }

    #[inline]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        self.advance_if(self.is(punctuation))
    }

    #[inline]
    pub(super) fn eat_kind(&mut self, kind: Kind) -> bool {
        self.advance_if(self.token.kind == kind)
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.token.word() == word)
    }

    /// Takes a comma, unless metadata attachments follow it.
    #[inline]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        let is_attachment = || match self.source[self.token.end..] {
            [b' ', b'!', ..] => true,
            [b' ', b'a'..=b'z' | b'[', ..] => false,
            _ => self.peek().kind == Kind::Metadata,
        };
        self.advance_if(self.is(b',') && !is_attachment())
    }

    #[inline]
    pub(super) fn expect(&mut self, punctuation: u8) -> Read {
        if self.eat(punctuation) { Ok(()) } else { self.expected(&format!("`{}`", char::from(punctuation))) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Read {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    #[inline]
    pub(super) fn take(&mut self, kind: Kind, what: &str) -> Read<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    /// Takes a keyword that `lookup` knows.
    #[inline]
    pub(super) fn keyword<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let found = if self.token.kind == Kind::Word { lookup(self.token.word()) } else { None };
        found.inspect(|_| _ = self.advance())
    }

    pub(super) fn expect_keyword<T>(&mut self, what: &str, lookup: impl FnOnce(&str) -> Option<T>) -> Read<T> {
        self.keyword(lookup).map_or_else(|| self.expected(what), Ok)
    }

    /// Items between commas, up to and including `close`.
    #[inline]
    pub(super) fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Read) -> Read {
        if self.eat(close) {
            return Ok(());
        }
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        self.expect(close)
    }

    pub(super) fn parenthesized<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.expect(b'(')?;
        let result = read(self)?;
        self.expect(b')').map(|()| result)
    }

    /// Skips a pair of brackets with all that is in them.
    pub(super) fn skip_brackets(&mut self, open: u8) -> Read {
        if !self.is(open) {
            return self.expect(open);
        }
        self.seek(lexer::skip_brackets(self.source, self.token.start));
        Ok(())
    }

    #[inline]
    pub(super) fn id(&self, token: Token<'a>) -> Id<'a> {
        if !token.is_quoted && token.kind != Kind::Metadata {
            return token.number().map_or(Id::Name(token.text), Id::Number);
        }
        match lexer::unescape(token.text) {
            Cow::Borrowed(text) => Id::Name(text),
            Cow::Owned(text) => Id::Name(self.cx.name_bytes(self.cx.name(text))),
        }
    }

    /// Empty for a number.
    #[inline]
    pub(super) fn name_of(&self, id: Id) -> Name {
        if let Id::Name(name) = id { self.cx.name(name) } else { Name::EMPTY }
    }

    pub(super) fn string(&mut self) -> Read<Name> {
        let token = self.take(Kind::String, "a string")?;
        Ok(self.cx.name(lexer::unescape(token.text)))
    }

    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Read<T> {
        match self.token.number().filter(|_| self.token.kind == Kind::Integer).map(T::try_from) {
            Some(Ok(number)) => Ok((number, self.advance()).0),
            _ => self.expected(&format!("an unsigned number of up to {} bits", 8 * size_of::<T>())),
        }
    }

    pub(super) fn signed_number(&mut self) -> Read<i64> {
        match self.token.bare_text().parse() {
            Ok(number) if self.token.kind == Kind::Integer => Ok((number, self.advance()).0),
            _ => self.expected("a number of up to 64 bits"),
        }
    }

    /// The number after `align`. Old IR has 0 for none.
    pub(super) fn alignment(&mut self) -> Read<Option<Align>> {
        let start = self.token.start;
        match self.number::<u64>()? {
            0 => Ok(None),
            bytes if Align::of(bytes).bytes() == bytes => Ok(Some(Align::of(bytes))),
            _ => fail(start, "an alignment must be a power of two, up to 4294967296"),
        }
    }

    #[inline]
    pub(super) fn address_space(&mut self) -> Read<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|reader| {
            let (layout, token) = (reader.cx.layout(), reader.token);
            let space = match (token.kind, token.text) {
                (Kind::String, b"A") => layout.alloca_space,
                (Kind::String, b"G") => layout.global_space,
                (Kind::String, b"P") => layout.program_space,
                (Kind::Integer, _) if token.number().is_some_and(|space| space < 1 << 24) => return reader.number(),
                _ => return reader.expected("an address space of up to 24 bits"),
            };
            Ok((space, reader.advance()).0)
        })
        .map(Some)
    }

    #[inline]
    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        // A type most often comes next.
        if self.token.word() == "ptr" {
            return flags;
        }
        let lookup = |word: &str| Flags::KEYWORDS.iter().find(|entry| entry.0 == word).map(|entry| entry.1);
        while let Some(flag) = self.keyword(lookup) {
            flags = flags | flag;
        }
        flags
    }
}
