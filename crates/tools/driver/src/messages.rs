//! The rendered diagnostics of a compilation, filtered as the options ask.

use crate::{Error, Warnings};
use lanewright_source::{Diagnostic, FileId, Severity, SourceMap, Symbols, Token, TokenKind};
use std::collections::{HashMap, HashSet};
use std::fmt;

#[derive(Clone, Debug, Default)]
pub struct Message {
    /// All of it, as a terminal shows it.
    pub text: String,
    /// The words of its first line.
    pub summary: String,
    pub is_error: bool,
    /// The file, the line and the column.
    pub place: Option<(String, u32, u32)>,
}

/// Each message appears once, however many targets or template instances repeat it.
#[derive(Clone, Debug, Default)]
pub struct Messages {
    list: Vec<Message>,
    seen: HashSet<String>,
}

impl Messages {
    pub fn iter(&self) -> impl Iterator<Item = &Message> {
        self.list.iter()
    }

    pub(crate) fn push(&mut self, text: String) {
        self.add(Message { text, ..Message::default() });
    }

    pub(crate) fn add(&mut self, message: Message) {
        if self.seen.insert(message.text.clone()) {
            self.list.push(message);
        }
    }
}

impl fmt::Display for Messages {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|message| f.write_str(&message.text))
    }
}

/// Turns one target's diagnostics into messages.
pub struct Reporter {
    pub sources: SourceMap,
    warnings: Warnings,
    /// The file and line after each `#pragma ignore warning`, and whether it silences more than performance warnings.
    silenced: HashMap<(FileId, u32), bool>,
}

impl Reporter {
    pub fn new(sources: SourceMap, warnings: &Warnings, tokens: &[Token], symbols: &Symbols) -> Reporter {
        let mut silenced = HashMap::new();
        for (index, pragma) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Pragma) {
            let everything = match symbols.text(pragma.text).replace([' ', '\t'], "").as_str() {
                "ignorewarning" | "ignorewarning(all)" => true,
                "ignorewarning(perf)" => false,
                _ => continue,
            };
            silenced.extend(sources.locate(tokens[index + 1].span).map(|at| ((at.file, at.line), everything)));
        }
        Reporter { sources, warnings: warnings.clone(), silenced }
    }

    /// Fails if any of the diagnostics is an error, or counts as one.
    pub fn report(&self, diagnostics: Vec<Diagnostic>, messages: &mut Messages) -> Result<(), Error> {
        let mut errors = 0;
        for mut diagnostic in diagnostics.into_iter().filter(|diagnostic| !self.is_silenced(diagnostic)) {
            if self.warnings.as_errors {
                diagnostic.severity = Severity::Error;
            }
            errors += usize::from(diagnostic.severity == Severity::Error);
            if self.warnings.error_limit.is_some_and(|limit| errors > limit) {
                break;
            }
            messages.add(Message {
                text: self.sources.render(&diagnostic, self.warnings.colored),
                is_error: diagnostic.severity == Severity::Error,
                place: self.sources.locate(diagnostic.span).map(|at| (at.name.to_owned(), at.line, at.column)),
                summary: diagnostic.message,
            });
        }
        if errors == 0 { Ok(()) } else { Err(Error::InSource) }
    }

    pub fn is_silenced(&self, diagnostic: &Diagnostic) -> bool {
        let pragma = || self.sources.locate(diagnostic.span).and_then(|at| self.silenced.get(&(at.file, at.line)));
        match diagnostic.severity {
            Severity::Error => false,
            Severity::Warning => self.warnings.off || pragma() == Some(&true),
            Severity::Performance => self.warnings.off || self.warnings.no_performance || pragma().is_some(),
        }
    }
}
