//! The C preprocessor of the ISPC front end.
//!
//! Tokens come from a stack of macro replacements on top of a stack of files. A macro is disabled while its
//! replacement is on the stack, and its name, if read then, is marked so that it never expands.

mod builtin;
mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod lexer;
pub mod limits;
mod overlay;
mod print;

pub use lexer::{tokenize, written_tokens};
pub use overlay::{Overlay, identity};
pub use print::print_tokens;

use lanewright_source::{Diagnostic, FileId, Severity, SourceMap, Span, Symbol, Symbols, Token, TokenKind};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Each as it would follow `-D`: `A`, `A=2` or `F(x)=x`.
    pub macros: Vec<String>,
    pub include_paths: Vec<PathBuf>,
    /// The names and texts of headers that are found after `include_paths`.
    pub builtin_files: Vec<(&'static str, &'static str)>,
    /// The text is the output of a preprocessor: there are no macros, and no directives but lines and pragmas.
    pub is_preprocessed: bool,
    /// Whether to fill `Preprocessed::definitions`.
    pub list_definitions: bool,
    pub overlay: Arc<Overlay>,
    /// Fills `Preprocessed::record`, and goes on past a missing file or a macro call that is not closed.
    pub is_for_editor: bool,
}

/// What the directives did, for an editor. The source map has the expansions.
#[derive(Default)]
pub struct Record {
    /// The name of each macro that was defined, with its `#define` line.
    pub macros: Vec<(Token, String)>,
    /// A macro's name in `#ifdef`, `defined` or `#undef`, and that name in its definition.
    pub mentions: Vec<(Span, Span)>,
    /// The name in each `#include`, and the file that it found.
    pub includes: Vec<(Span, FileId)>,
    /// Whether some of the program is missing from the tokens.
    pub is_incomplete: bool,
}

pub struct Preprocessed {
    /// Ends with `End`. Not worth parsing if there is an error.
    pub tokens: Vec<Token>,
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were read, once each, in the order of their first inclusion.
    pub included: Vec<PathBuf>,
    /// A `#define` line for each macro that is defined at the end, sorted.
    pub definitions: Vec<String>,
    pub record: Record,
}

/// Preprocesses `text`, the contents of the file at the path `name`. The deepest nesting allowed needs a stack of 8 MB.
pub fn preprocess(
    name: &str,
    text: &[u8],
    options: &Options,
    sources: &mut SourceMap,
    symbols: &mut Symbols,
) -> Preprocessed {
    let end = Token {
        kind: TokenKind::End,
        text: symbols.intern(""),
        span: Span::default(),
        after_space: false,
        starts_line: true,
    };
    let mut preprocessor = Preprocessor {
        options,
        sources,
        symbols,
        macros: Default::default(),
        files: Default::default(),
        expander: Default::default(),
        diagnostics: Vec::new(),
        record: Record::default(),
        errors: 0,
        stopped: false,
        end,
    };
    if !options.is_preprocessed {
        preprocessor.define_builtins();
    }
    preprocessor.open_main(name, text);
    let tokens = preprocessor.run();
    let definitions = if options.list_definitions { preprocessor.list_definitions() } else { Vec::new() };
    let Preprocessor { diagnostics, files, mut record, stopped, .. } = preprocessor;
    record.is_incomplete |= stopped;
    Preprocessed { tokens, diagnostics, included: files.included, definitions, record }
}

const USUAL_TOKENS: usize = 1 << 18;

struct Preprocessor<'a> {
    options: &'a Options,
    sources: &'a mut SourceMap,
    symbols: &'a mut Symbols,
    macros: define::Macros,
    files: include::Files,
    expander: expand::Expander,
    diagnostics: Vec<Diagnostic>,
    record: Record,
    errors: usize,
    /// Set by an error that ends the work. Every read then gives `end`, and nothing more is reported.
    stopped: bool,
    end: Token,
}

impl Preprocessor<'_> {
    fn run(&mut self) -> Vec<Token> {
        // Room that is never written costs nothing, and growing would copy.
        let (mut tokens, mut depth) = (Vec::with_capacity(USUAL_TOKENS), 0);
        let [open, close] = ["{", "}"].map(|brace| self.symbols.intern(brace));
        loop {
            let token = self.next_expanded().token;
            depth = (depth + usize::from(token.text == open)).saturating_sub(usize::from(token.text == close));
            match token.kind {
                TokenKind::End if self.close_file() => {}
                TokenKind::End => {
                    tokens.push(token);
                    return tokens;
                }
                TokenKind::Stray => {
                    self.report_stray(token);
                    tokens.push(token);
                }
                _ if depth > limits::BRACE_NESTING => {
                    self.stop(token.span, format!("braces nest past the limit of {} levels", limits::BRACE_NESTING))
                }
                _ if tokens.len() >= limits::OUTPUT_TOKENS => {
                    self.stop(token.span, format!("the program passes the limit of {} tokens", limits::OUTPUT_TOKENS))
                }
                _ => tokens.push(token),
            }
        }
    }

    /// Names the characters that editors put in unseen. Other strays are the parser's to report.
    fn report_stray(&mut self, token: Token) {
        let message = match self.text(token).chars().next().unwrap_or_default() {
            '\u{a0}' | '\u{202f}' => "a non-breaking space is not allowed here; use a plain space".to_owned(),
            '“' | '”' | '„' => "a curly quote is not allowed here; use a straight `\"`".to_owned(),
            '‘' | '’' => "a curly quote is not allowed here; use a straight `'`".to_owned(),
            '\u{200b}' => "a zero-width space is not allowed here".to_owned(),
            '\u{feff}' => "a byte order mark is allowed only at the start of a file".to_owned(),
            '"' => "this string has no closing `\"` on its line".to_owned(),
            '\\' if self.text(token) == "\\240" => "a non-breaking space (in Latin-1) is not allowed here".to_owned(),
            '\\' if self.text(token).len() > 1 => "a byte that is not UTF-8 is not allowed here".to_owned(),
            other if other.is_ascii_graphic() => return,
            other => format!("the character {other:?} (U+{:04X}) is not allowed here", other as u32),
        };
        self.error(token.span, message);
    }

    fn text(&self, token: Token) -> &str {
        self.symbols.text(token.text)
    }

    fn is(&self, token: Token, punctuator: &str) -> bool {
        token.kind == TokenKind::Punctuator && self.text(token) == punctuator
    }

    fn intern(&mut self, text: &str) -> Symbol {
        self.symbols.intern(text)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.stopped {
            self.errors += usize::from(diagnostic.severity == Severity::Error);
            self.diagnostics.push(diagnostic);
            self.stopped = self.errors >= limits::ERRORS;
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Reports an error in a function that gives nothing when it fails.
    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.error(span, message);
        None
    }

    fn stop(&mut self, span: Span, message: impl Into<String>) {
        self.error(span, message);
        self.stopped = true;
    }
}
