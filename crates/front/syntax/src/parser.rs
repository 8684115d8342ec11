//! The parser's state: the cursor, the scopes that tell types from values, and the nesting limit.

use crate::ast::{BinaryOp, Item, Name};
use crate::recovery::Recovery;
use crate::word::Word;
use lanewright_source::{Diagnostic, Span, Symbol, Symbols, Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// How deep expressions, statements and declarators may nest, all together.
pub const MAX_NESTING: u32 = 4096;

/// The parser gives up after this many errors: later ones mostly follow from the earlier.
const MAX_ERRORS: usize = 100;

/// An error that is already among the diagnostics.
pub(crate) struct Reported;
pub(crate) type Parsed<T> = Result<T, Reported>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Undeclared,
    Value,
    Type,
    Template,
    StructTemplate,
}

pub(crate) struct Parser<'a> {
    pub(crate) tokens: &'a [Token],
    pub(crate) words: Vec<Word>,
    pub(crate) position: usize,
    pub(crate) symbols: &'a mut Symbols,
    pub(crate) diagnostics: Vec<Diagnostic>,
    predeclared_type: &'a dyn Fn(&str) -> bool,
    meanings: FxHashMap<Symbol, Meaning>,
    pub(crate) shadowed: Vec<(Symbol, Meaning)>,
    pub(crate) depth: u32,
    pub(crate) gave_up: bool,
    pub(crate) recovery: Recovery,
}

pub struct Tree {
    pub items: Vec<Item>,
    pub errors: Vec<Diagnostic>,
    /// The names in text that was skipped after an error. Any of them may have been declared there.
    pub skipped_names: FxHashSet<Symbol>,
}

/// Parses tokens that finish with `End`. With `salvages`, what has an error keeps the pieces that have none.
pub fn parse(tokens: &[Token], symbols: &mut Symbols, predeclared_type: &dyn Fn(&str) -> bool, salvages: bool) -> Tree {
    with_parser(tokens, symbols, predeclared_type, salvages, |mut parser| {
        let mut items = Vec::new();
        while parser.peek() != Word::End {
            if !parser.item_or_damage(&mut items) {
                parser.eat(Word::CloseBrace);
            }
        }
        Tree { items, errors: parser.diagnostics, skipped_names: parser.recovery.skipped_names }
    })
}

/// Hands over each item as soon as it is parsed. Stops at the first syntax error, and says whether there was none.
pub fn parse_each(
    tokens: &[Token],
    symbols: &mut Symbols,
    predeclared_type: &dyn Fn(&str) -> bool,
    take: &mut dyn FnMut(Item, &mut Symbols),
) -> bool {
    with_parser(tokens, symbols, predeclared_type, false, |mut parser| {
        let mut items = Vec::new();
        while parser.peek() != Word::End {
            if !parser.item_or_damage(&mut items) || !parser.diagnostics.is_empty() {
                return false;
            }
            items.drain(..).for_each(|item| take(item, parser.symbols));
        }
        true
    })
}

fn with_parser<T>(
    tokens: &[Token],
    symbols: &mut Symbols,
    predeclared_type: &dyn Fn(&str) -> bool,
    salvages: bool,
    run: impl FnOnce(Parser) -> T,
) -> T {
    let is_foreign_pragma = |token: &Token| {
        let is_ours = |word| symbols.text(token.text).trim_start().starts_with(word);
        token.kind == TokenKind::Pragma && !is_ours("unroll") && !is_ours("nounroll")
    };
    let filtered: Vec<Token>;
    let mut tokens = tokens;
    if tokens.iter().any(is_foreign_pragma) {
        filtered = tokens.iter().filter(|token| !is_foreign_pragma(token)).copied().collect();
        tokens = &filtered;
    }
    let words = Word::of_all(tokens, symbols);
    run(Parser {
        tokens,
        words,
        position: 0,
        symbols,
        diagnostics: Vec::new(),
        predeclared_type,
        meanings: FxHashMap::default(),
        shadowed: Vec::new(),
        depth: 0,
        gave_up: false,
        recovery: Recovery::new(salvages, tokens.len()),
    })
}

impl Parser<'_> {
    pub(crate) fn peek(&self) -> Word {
        self.peek_at(0)
    }

    pub(crate) fn peek_at(&self, ahead: usize) -> Word {
        self.words.get(self.position + ahead).copied().unwrap_or(Word::End)
    }

    pub(crate) fn token_at(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub(crate) fn text(&self) -> &str {
        self.symbols.text(self.token_at(0).text)
    }

    pub(crate) fn span(&self) -> Span {
        self.token_at(0).span
    }

    pub(crate) fn span_from(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    /// The tokens from `start` up to the cursor, as they were written.
    pub(crate) fn text_from(&self, start: usize) -> String {
        let mut text = String::new();
        for token in &self.tokens[start..self.position] {
            if token.after_space && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.symbols.text(token.text));
        }
        text
    }

    pub(crate) fn advance(&mut self) -> Token {
        let token = self.token_at(0);
        if self.peek() != Word::End {
            self.position += 1;
        }
        token
    }

    pub(crate) fn eat(&mut self, word: Word) -> bool {
        let found = self.peek() == word;
        if found {
            self.advance();
        }
        found
    }

    pub(crate) fn expect(&mut self, word: Word) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{}`", word.spelling())) }
    }

    /// A `;` that is missing at the end of a line or of a block is reported, and taken as written.
    pub(crate) fn expect_semicolon(&mut self) -> Parsed<()> {
        let goes_on = matches!(self.peek(), Word::OpenBrace | Word::CloseParen | Word::CloseBracket | Word::Comma);
        let is_at_end = self.peek() == Word::CloseBrace || (self.token_at(0).starts_line && !goes_on);
        self.expect(Word::Semicolon).or_else(|error| if is_at_end { Ok(()) } else { Err(error) })
    }

    /// Takes the `>` that closes a list, which may be half of a `>>`.
    pub(crate) fn expect_closing_angle(&mut self) -> Parsed<()> {
        if self.peek() == Word::Operator(BinaryOp::ShiftRight) {
            self.words[self.position] = Word::GREATER;
            return Ok(());
        }
        self.expect(Word::GREATER)
    }

    pub(crate) fn name(&mut self) -> Parsed<Name> {
        if self.peek() != Word::Identifier {
            return self.expected("a name");
        }
        let token = self.advance();
        Ok(Name { symbol: token.text, span: token.span })
    }

    /// Items separated by commas, up to and including `close`.
    pub(crate) fn list<T>(&mut self, close: Word, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.peek() != close || (close != Word::CloseBrace && !items.is_empty()) {
            items.push(item(self)?);
            if !self.eat(Word::Comma) {
                break;
            }
        }
        self.expect(close)?;
        Ok(items)
    }

    pub(crate) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let message = match self.token_at(0).kind {
            TokenKind::End => format!("syntax error: expected {what}, found the end of the file"),
            TokenKind::Character => "syntax error: ISPC has no character constants".to_owned(),
            TokenKind::Pragma => "`#pragma unroll` and `#pragma nounroll` must stand before a loop".to_owned(),
            _ => format!("syntax error: expected {what}, found `{}`", self.text()),
        };
        // What is missing at the end of a line is best shown there.
        let is_missing = self.peek() == Word::End || (what == "`;`" && self.token_at(0).starts_line);
        let span = if is_missing { self.tokens[self.position.saturating_sub(1)].span } else { self.span() };
        self.fail(span, message)
    }

    pub(crate) fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.report(Diagnostic::error(span, message));
        Err(Reported)
    }

    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        if !self.gave_up {
            self.diagnostics.push(diagnostic);
        }
        if self.peek() == Word::End || self.diagnostics.len() >= MAX_ERRORS {
            self.give_up();
        }
    }

    pub(crate) fn give_up(&mut self) {
        self.gave_up = true;
        self.position = self.tokens.len() - 1;
    }

    pub(crate) fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return Ok(());
        }
        self.report(Diagnostic::error(
            self.span(),
            format!("nesting is deeper than the limit of {MAX_NESTING} levels"),
        ));
        self.give_up();
        Err(Reported)
    }

    pub(crate) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    pub(crate) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.shadowed.len();
        let result = parse(self);
        for (symbol, meaning) in self.shadowed.drain(mark..).rev() {
            self.meanings.insert(symbol, meaning);
        }
        result
    }

    pub(crate) fn declare(&mut self, symbol: Symbol, meaning: Meaning) {
        let before = self.meaning(symbol);
        self.shadowed.push((symbol, before));
        self.meanings.insert(symbol, meaning);
    }

    pub(crate) fn meaning(&mut self, symbol: Symbol) -> Meaning {
        *self.meanings.entry(symbol).or_insert_with(|| {
            if (self.predeclared_type)(self.symbols.text(symbol)) { Meaning::Type } else { Meaning::Undeclared }
        })
    }

    /// Whether the token `ahead` of the cursor can begin a type or a declaration.
    pub(crate) fn starts_type(&mut self, ahead: usize) -> bool {
        match self.peek_at(ahead) {
            Word::Qualifier(_) => self.peek_at(ahead + 1) != Word::New,
            Word::Scalar(_) | Word::Storage(_) | Word::Void | Word::Struct | Word::Enum => true,
            Word::Soa | Word::Attribute => true,
            Word::Identifier => self.names_type(ahead) || self.is_auto(ahead) || self.is_constexpr(ahead),
            _ => false,
        }
    }

    pub(crate) fn names_type(&mut self, ahead: usize) -> bool {
        matches!(self.meaning(self.token_at(ahead).text), Meaning::Type | Meaning::StructTemplate)
    }

    /// A contextual keyword is a name that the program has not declared, before a token that no name can precede.
    fn is_undeclared(&mut self, ahead: usize, spelling: &str) -> bool {
        let symbol = self.token_at(ahead).text;
        self.symbols.text(symbol) == spelling && self.meaning(symbol) == Meaning::Undeclared
    }

    pub(crate) fn is_auto(&mut self, ahead: usize) -> bool {
        matches!(self.peek_at(ahead + 1), Word::Identifier | Word::Qualifier(_) | Word::STAR | Word::AMPERSAND)
            && self.is_undeclared(ahead, "auto")
    }

    pub(crate) fn is_constexpr(&mut self, ahead: usize) -> bool {
        use Word::*;
        matches!(
            self.peek_at(ahead + 1),
            Identifier | Qualifier(_) | Scalar(_) | Storage(_) | Void | Struct | Enum | Soa
        ) && self.is_undeclared(ahead, "constexpr")
    }
}
