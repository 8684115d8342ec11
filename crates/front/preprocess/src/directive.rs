//! Lines that start with `#`, and skipping the groups that conditionals leave out.

use crate::Preprocessor;
use crate::expand::unquote;
use crate::include::Frame;
use crate::lexer::spell;
use lanewright_source::{Diagnostic, Span, Symbol, Token, TokenKind};

pub(crate) struct Conditional {
    pub span: Span,
    /// One of its groups has been chosen.
    taken: bool,
    has_else: bool,
    /// Its macro, while it may yet prove to be the file's include guard.
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    /// The next token of the current file, after carrying out the directives before it.
    pub(crate) fn next_from_file(&mut self) -> Token {
        while !self.stopped
            && let Some(frame) = self.files.stack.last_mut()
        {
            let token = frame.lexer.next(self.symbols);
            if !token.starts_line || !self.is(token, "#") {
                return token;
            }
            if let Some(pragma) = self.directive(token) {
                return pragma;
            }
        }
        self.end
    }

    fn frame(&mut self) -> &mut Frame {
        self.files.stack.last_mut().expect("a directive is read from a file")
    }

    /// Carries out one directive, and gives the token of a pragma that is the parser's.
    fn directive(&mut self, hash: Token) -> Option<Token> {
        let lexer = &mut self.files.stack.last_mut()?.lexer;
        let name = lexer.next_on_line(self.symbols)?;
        let angled = self.symbols.text(name.text).starts_with("include").then(|| lexer.angled_name(self.symbols));
        let mut line = lexer.rest_of_line(self.symbols);
        line.splice(..0, angled.flatten());
        match self.text(name) {
            other
                if self.options.is_preprocessed
                    && name.kind != TokenKind::Number
                    && !["line", "pragma"].contains(&other) =>
            {
                self.error(name.span, format!("`#{other}` needs the preprocessor, which `--nocpp` turns off"));
            }
            "define" => {
                let name = self.macro_name(name, &line)?;
                line.remove(0);
                self.define(name, line)?;
            }
            "undef" => {
                let name = self.macro_name(name, &line)?;
                self.mention(name);
                self.macros.slot(name.text).definition = None;
            }
            "include" | "include_next" => self.include(name, &line)?,
            "if" | "ifdef" | "ifndef" => {
                let file = self.frame().file;
                let opens_file = self.files.loaded[file].first_token == hash.span.start;
                let guard = line.first().filter(|_| opens_file && self.text(name) == "ifndef").map(|token| token.text);
                let taken = self.holds(name, &line);
                self.frame().conditionals.push(Conditional { span: name.span, taken, has_else: false, guard });
                if !taken {
                    self.skip_groups();
                }
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if !self.end_group(name, &line) {
                    self.skip_groups();
                }
            }
            "line" => {
                let line = self.expand_tokens(&line);
                self.renumber(name, &line)?;
            }
            _ if name.kind == TokenKind::Number => self.renumber(name, &[&[name], &line[..]].concat())?,
            "error" => self.error(name.span, format!("#error {}", spell(line, self.symbols))),
            "warning" => self.report(Diagnostic::warning(name.span, format!("#warning {}", spell(line, self.symbols)))),
            "pragma" => return self.pragma(Token { span: hash.span.to(line.last()?.span), ..hash }, line),
            "ident" | "sccs" => {}
            other => self.error(name.span, format!("unknown preprocessor directive `#{other}`")),
        }
        None
    }

    fn macro_name(&mut self, directive: Token, line: &[Token]) -> Option<Token> {
        match line.first() {
            Some(&name) if name.kind == TokenKind::Identifier => Some(name),
            other => {
                let message = format!("expected a macro's name after `#{}`", self.text(directive));
                self.fail(other.unwrap_or(&directive).span, message)
            }
        }
    }

    fn holds(&mut self, directive: Token, line: &[Token]) -> bool {
        let wants_defined = match self.text(directive) {
            "ifdef" | "elifdef" => true,
            "ifndef" | "elifndef" => false,
            _ => return self.evaluate(directive, line),
        };
        self.macro_name(directive, line).is_some_and(|name| self.mention(name) == wants_defined)
    }

    /// Carries out `#elif`, `#else` or `#endif`, and says whether the text after it is to be read.
    fn end_group(&mut self, directive: Token, line: &[Token]) -> bool {
        let Some(Conditional { span, taken, has_else, guard }) = self.frame().conditionals.pop() else {
            self.error(directive.span, format!("`#{}` has no `#if` before it", self.text(directive)));
            return true;
        };
        if self.text(directive) == "endif" {
            if guard.is_some() && self.frame().lexer.peek().is_none() {
                let file = self.frame().file;
                self.files.loaded[file].guard = guard;
            }
            return true;
        }
        if has_else {
            self.error(directive.span, format!("`#{}` comes after `#else`", self.text(directive)));
        }
        let has_else = self.text(directive) == "else";
        let chosen = !taken && (has_else || self.holds(directive, line));
        self.frame().conditionals.push(Conditional { span, taken: taken || chosen, has_else, guard: None });
        chosen
    }

    /// Skips to the innermost conditional's chosen group, or past its `#endif`.
    fn skip_groups(&mut self) -> Option<()> {
        let mut depth = 0usize;
        while !self.stopped {
            let lexer = &mut self.files.stack.last_mut()?.lexer;
            lexer.skip_to_directive();
            lexer.peek()?;
            let hash = lexer.next(self.symbols);
            let Some(name) = lexer.next_on_line(self.symbols).filter(|_| self.symbols.text(hash.text) == "#") else {
                continue;
            };
            match self.symbols.text(name.text) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth > 0 => depth -= 1,
                "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                    let line = lexer.rest_of_line(self.symbols);
                    if self.end_group(name, &line) {
                        break;
                    }
                }
                _ => {}
            }
        }
        Some(())
    }

    fn renumber(&mut self, directive: Token, line: &[Token]) -> Option<()> {
        let Some(number) = line.first().and_then(|&token| self.text(token).parse().ok()) else {
            return self.fail(directive.span, "expected a line number in decimal digits");
        };
        let name = match line.get(1) {
            None => self.sources.locate(directive.span)?.name.to_owned(),
            Some(&name) if name.kind == TokenKind::String => unquote(self.text(name)),
            Some(other) => return self.fail(other.span, "expected a file name in quotes"),
        };
        let line_end = self.frame().lexer.here();
        self.sources.renumber(line_end, number, name);
        Some(())
    }

    /// Carries out the preprocessor's own pragmas, and makes a token of any other.
    pub(crate) fn pragma(&mut self, place: Token, mut line: Vec<Token>) -> Option<Token> {
        match self.text(*line.first()?) {
            "once" => {
                let file = self.frame().file;
                self.files.loaded[file].once = true;
                return None;
            }
            operation @ ("push_macro" | "pop_macro") => {
                let pushes = operation == "push_macro";
                let Some(&literal) = line.get(2).filter(|token| token.kind == TokenKind::String) else {
                    return self.fail(place.span, "expected a macro's name, as (\"NAME\")");
                };
                let name = self.intern(&unquote(self.text(literal)));
                let current = self.macros.get(name).cloned();
                let saved = self.macros.saved.entry(name).or_default();
                if pushes {
                    saved.push(current);
                } else if let Some(definition) = saved.pop() {
                    self.macros.slot(name).definition = definition;
                }
                return None;
            }
            "unroll" => {
                let count = line.split_off(1);
                line.extend(self.expand_tokens(&count));
            }
            _ => {}
        }
        Some(Token { kind: TokenKind::Pragma, text: self.intern(&spell(line, self.symbols)), ..place })
    }
}
