//! Going on after a syntax error: where the damage ends, what it declared, and which pieces of it are sound.

use crate::ast::{Damage, Declaration, Item, Stmt, StmtKind, Storage};
use crate::parser::{Meaning, Parsed, Parser};
use crate::word::Word;
use lanewright_source::{Span, Symbol};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// How many places in one damaged statement are tried as the start of a piece.
const MAX_PIECES: usize = 200;
/// How many tokens the search for pieces may read in all, besides the file's own number.
const SALVAGE_BUDGET: usize = 1_000_000;

pub(crate) struct Recovery {
    /// How many more tokens the search for pieces may read.
    budget: usize,
    /// While pieces are sought, an expression ends before the first suffix that is not whole.
    pub is_salvaging: bool,
    /// While the open blocks end, because the next function has begun.
    pub is_leaving: bool,
    /// How many `}` the rest of the file lacks, once that has been counted.
    missing_braces: Option<usize>,
    pub skipped_names: FxHashSet<Symbol>,
    /// The tokens of the last damage, which the next may enclose.
    last: Range<usize>,
}

impl Recovery {
    pub fn new(salvages: bool, token_count: usize) -> Recovery {
        let (budget, skipped_names) = (if salvages { SALVAGE_BUDGET + token_count } else { 0 }, FxHashSet::default());
        Recovery { budget, last: 0..0, is_salvaging: false, is_leaving: false, missing_braces: None, skipped_names }
    }
}

/// Where a statement or a declaration starts, and how many names had been declared by then.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub position: usize,
    declared: usize,
}

impl Parser<'_> {
    pub(crate) fn start(&self) -> Start {
        Start { position: self.position, declared: self.shadowed.len() }
    }

    /// Says whether the item is whole.
    pub(crate) fn item_or_damage(&mut self, items: &mut Vec<Item>) -> bool {
        let (start, depth) = (self.start(), self.depth);
        let is_whole = self.item(items).is_ok();
        self.depth = depth;
        if !std::mem::take(&mut self.recovery.is_leaving) && !is_whole {
            items.push(Item::Damaged(self.damage(start)));
        }
        is_whole
    }

    /// For a function that starts at `first`, within a block: ends the open blocks there, if the file lacks a `}`.
    pub(crate) fn leave_blocks(&mut self, first: usize) -> Parsed<()> {
        let count = |brace| self.words.iter().filter(|&&word| word == brace).count();
        let lacking = || count(Word::OpenBrace).saturating_sub(count(Word::CloseBrace));
        let missing = self.recovery.missing_braces.unwrap_or_else(lacking);
        self.recovery.missing_braces = Some(missing);
        if missing == 0 || self.recovery.is_salvaging || !self.tokens[first].starts_line {
            return Ok(());
        }
        (self.position, self.recovery.is_leaving, self.recovery.missing_braces) = (first, true, Some(missing - 1));
        self.fail(self.tokens[first - 1].span, "syntax error: expected `}` before the next function")
    }

    /// Skips the rest of what has failed to parse.
    pub(crate) fn damage(&mut self, start: Start) -> Box<Damage> {
        self.skip_rest(start.position);
        let (first, end) = (start.position, self.position);
        let last = std::mem::replace(&mut self.recovery.last, first..end);
        let fresh = (first..end.min(last.start)).chain(first.max(last.end)..end);
        let names = fresh.filter(|&at| self.words[at] == Word::Identifier).map(|at| self.tokens[at].text);
        self.recovery.skipped_names.extend(names);
        // Each use of a type that was not declared would be another syntax error.
        let is_typedef = self.words[first] == Word::Storage(Storage::Typedef);
        for at in first..if is_typedef { end } else { first } {
            if self.words[at] == Word::Identifier && self.meaning(self.tokens[at].text) == Meaning::Undeclared {
                self.declare(self.tokens[at].text, Meaning::Type);
                break;
            }
        }
        let names: Vec<Symbol> = self.shadowed[start.declared..].iter().map(|entry| entry.0).collect();
        let is_type = |meaning| matches!(meaning, Meaning::Type | Meaning::StructTemplate);
        let declared = names.into_iter().map(|name| (name, is_type(self.meaning(name)))).collect();
        let salvages = self.recovery.budget > 0 && !self.recovery.is_salvaging;
        let pieces = if salvages { self.scoped(|parser| parser.salvage(first, end)) } else { Vec::new() };
        Box::new(Damage { declared, pieces, span: self.span_to_cursor(self.tokens[first].span) })
    }

    pub(crate) fn span_to_cursor(&self, start: Span) -> Span {
        self.span_from(start).to(Span { end: self.span().start, ..self.span() })
    }

    /// Passes the end of the statement or declaration that began at `start`, but not a `}` that closes its block.
    fn skip_rest(&mut self, start: usize) {
        if self.gave_up {
            return self.give_up();
        }
        let failed_at = std::mem::replace(&mut self.position, start);
        // A `;` within braces, or within the head of a `for`, ends nothing.
        let (mut braces, mut head_parens, mut previous) = (0usize, 0usize, Word::End);
        loop {
            let (word, is_past) = (self.peek(), self.position >= failed_at);
            match word {
                Word::End => return,
                Word::CloseBrace if braces == 0 && is_past => return,
                Word::OpenBrace => (braces, head_parens) = (braces + 1, 0),
                Word::CloseBrace => braces = braces.saturating_sub(1),
                Word::OpenParen if previous == Word::For || head_parens > 0 => head_parens += 1,
                Word::CloseParen => head_parens = head_parens.saturating_sub(1),
                _ => {}
            }
            previous = word;
            self.advance();
            let ends = braces == 0 && head_parens == 0 && matches!(word, Word::Semicolon | Word::CloseBrace);
            if is_past && ends && self.peek() != Word::Else {
                return;
            }
        }
    }

    /// Tries for a piece at each token, and reports nothing.
    fn salvage(&mut self, first: usize, end: usize) -> Vec<Stmt> {
        let (errors, gave_up, depth) = (std::mem::take(&mut self.diagnostics), self.gave_up, self.depth);
        self.recovery.is_salvaging = true;
        let (mut pieces, mut next) = (Vec::new(), first);
        for _ in 0..MAX_PIECES {
            if next >= end || self.recovery.budget == 0 {
                break;
            }
            self.recovery.budget = self.recovery.budget.saturating_sub(end - next);
            (self.position, self.gave_up, self.depth) = (next, false, depth);
            self.diagnostics.clear();
            let piece = self.piece().ok().flatten();
            next = if piece.is_some() { self.position.max(next + 1) } else { next + 1 };
            pieces.extend(piece);
        }
        self.recovery.is_salvaging = false;
        (self.position, self.diagnostics, self.gave_up, self.depth) = (end, errors, gave_up, depth);
        pieces
    }

    fn piece(&mut self) -> Parsed<Option<Stmt>> {
        let (span, word) = (self.span(), self.peek());
        let is_member = matches!(self.words[self.position.saturating_sub(1)], Word::Dot | Word::Arrow);
        let kind = match word {
            Word::OpenBrace => return self.nested(Self::block).map(Some),
            _ if is_member => return Ok(None),
            _ if self.starts_type(0) => {
                let specifiers = self.specifiers()?;
                let declarator = self.named_declarator(&specifiers)?;
                // The parameters of a function are pieces of their own, so that its body sees them.
                if declarator.parameters().is_some() {
                    return Ok(None);
                }
                StmtKind::Declaration(Box::new(Declaration { specifiers, declarators: vec![declarator] }))
            }
            Word::Identifier | Word::OpenParen => StmtKind::Expr(self.postfix()?),
            _ => return Ok(None),
        };
        Ok(Some(Stmt { kind, span }))
    }
}
