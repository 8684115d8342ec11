//! Macro definitions: the table, and reading `#define` into parts that are quick to substitute.

use crate::Preprocessor;
use crate::builtin::Builtin;
use crate::lexer::spell;
use lanewright_source::{Diagnostic, Symbol, Token, TokenKind};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(crate) enum Operand {
    Literal,
    Parameter(usize),
    /// `__VA_OPT__(...)`.
    Optional(Vec<Part>),
}

pub(crate) struct Part {
    pub token: Token,
    pub operand: Operand,
    /// After `#`.
    pub stringized: bool,
    /// After `##`.
    pub pasted: bool,
}

pub(crate) struct Macro {
    pub name: Token,
    /// None for a macro without parentheses. The variable arguments count as one.
    pub parameter_count: Option<usize>,
    pub variadic: bool,
    pub parts: Vec<Part>,
    pub builtin: Option<Builtin>,
    /// The parameter list and the body as written.
    pub line: Vec<Token>,
}

#[derive(Clone, Default)]
pub(crate) struct Slot {
    pub definition: Option<Rc<Macro>>,
    pub disabled: bool,
}

#[derive(Default)]
pub(crate) struct Macros {
    by_symbol: Vec<Slot>,
    /// What `#pragma push_macro` has saved.
    pub saved: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
    /// The next value of `__COUNTER__`.
    pub counter: u32,
}

impl Macros {
    pub fn get(&self, name: Symbol) -> Option<&Rc<Macro>> {
        self.by_symbol.get(name.index())?.definition.as_ref()
    }

    pub fn is_disabled(&self, name: Symbol) -> bool {
        self.by_symbol.get(name.index()).is_some_and(|slot| slot.disabled)
    }

    pub fn slot(&mut self, name: Symbol) -> &mut Slot {
        if self.by_symbol.len() <= name.index() {
            self.by_symbol.resize(name.index() + 1, Slot::default());
        }
        &mut self.by_symbol[name.index()]
    }
}

#[derive(Default)]
struct Parameters {
    positions: FxHashMap<Symbol, usize>,
    parenthesized: bool,
    variadic: bool,
}

impl Preprocessor<'_> {
    /// Defines `name` from the tokens that follow it.
    pub(crate) fn define(&mut self, name: Token, line: Vec<Token>) -> Option<()> {
        if self.text(name) == "defined" {
            return self.fail(name.span, "`defined` cannot be a macro's name");
        }
        let mut rest = line.iter().copied();
        let mut parameters = Parameters::default();
        if line.first().is_some_and(|&first| !first.after_space && self.is(first, "(")) {
            rest.next();
            parameters = self.parameters(line[0], &mut rest)?;
        }
        let parts = self.parts(&mut rest, &parameters, None)?;
        let parameter_count = parameters.parenthesized.then_some(parameters.positions.len());
        let definition = Macro { name, parameter_count, variadic: parameters.variadic, parts, builtin: None, line };
        // Programs often have a `PI` or an `INT32_MAX` of their own, which is no cause for a warning.
        if let Some(old) = self.macros.get(name.text)
            && !self.files.command_line.contains(&old.name.span.start)
            && self.spell_definition(old) != self.spell_definition(&definition)
        {
            let warning = Diagnostic::warning(name.span, format!("macro `{}` is redefined", self.text(name)));
            self.report(warning.with_note(Some(old.name.span), "the earlier definition"));
        }
        if self.options.is_for_editor {
            self.record.macros.push((name, self.spell_definition(&definition)));
        }
        self.macros.slot(name.text).definition = Some(Rc::new(definition));
        Some(())
    }

    /// Whether there is a macro of that name, for a directive that names one without expanding it.
    pub(crate) fn mention(&mut self, name: Token) -> bool {
        let Some(definition) = self.macros.get(name.text) else { return false };
        self.record.mentions.extend(self.options.is_for_editor.then_some((name.span, definition.name.span)));
        true
    }

    fn parameters(&mut self, open: Token, rest: &mut impl Iterator<Item = Token>) -> Option<Parameters> {
        let mut parameters = Parameters { parenthesized: true, ..Parameters::default() };
        let missing = Token { span: open.span, ..self.end };
        let mut next = || rest.next().unwrap_or(missing);
        loop {
            let token = next();
            if self.is(token, ")") && parameters.positions.is_empty() {
                return Some(parameters);
            }
            parameters.variadic = self.is(token, "...");
            if !parameters.variadic && token.kind != TokenKind::Identifier {
                return self.fail(token.span, "expected the name of a macro parameter");
            }
            let name = if parameters.variadic { self.intern("__VA_ARGS__") } else { token.text };
            if parameters.positions.insert(name, parameters.positions.len()).is_some() {
                return self.fail(token.span, format!("two macro parameters are named `{}`", self.text(token)));
            }
            let mut separator = next();
            if !parameters.variadic && self.is(separator, "...") {
                parameters.variadic = true;
                separator = next();
            }
            if self.is(separator, ")") {
                return Some(parameters);
            }
            if parameters.variadic || !self.is(separator, ",") {
                return self.fail(separator.span, "expected `)` to end the macro's parameters");
            }
        }
    }

    /// Reads a body, or with `optional` the inside of that `__VA_OPT__` and its `)`.
    fn parts(
        &mut self,
        rest: &mut impl Iterator<Item = Token>,
        parameters: &Parameters,
        optional: Option<Token>,
    ) -> Option<Vec<Part>> {
        let (mut parts, mut paste, mut depth) = (Vec::new(), None::<Token>, 0);
        loop {
            let Some(mut token) = rest.next() else {
                match optional {
                    Some(opener) => return self.fail(opener.span, "`__VA_OPT__` has no closing `)`"),
                    None => break,
                }
            };
            depth += i64::from(self.is(token, "(")) - i64::from(self.is(token, ")"));
            if optional.is_some() && depth < 0 {
                break;
            }
            if self.is(token, "##") {
                if parts.is_empty() {
                    return self.fail(token.span, "`##` needs a token before it");
                }
                paste = Some(token);
                continue;
            }
            let stringized = parameters.parenthesized && self.is(token, "#");
            if stringized {
                token = Token { after_space: token.after_space, ..rest.next().unwrap_or(token) };
            }
            let operand = if let Some(&position) = parameters.positions.get(&token.text) {
                Operand::Parameter(position)
            } else if parameters.variadic && self.text(token) == "__VA_OPT__" {
                if optional.is_some() || !rest.next().is_some_and(|open| self.is(open, "(")) {
                    return self.fail(token.span, "`__VA_OPT__` needs `(` after it, and cannot be nested");
                }
                Operand::Optional(self.parts(rest, parameters, Some(token))?)
            } else if stringized {
                return self.fail(token.span, "`#` must be followed by a macro parameter");
            } else {
                Operand::Literal
            };
            parts.push(Part { token, operand, stringized, pasted: paste.take().is_some() });
        }
        match paste {
            Some(paste) => self.fail(paste.span, "`##` needs a token after it"),
            None => Some(parts),
        }
    }

    fn spell_definition(&self, definition: &Macro) -> String {
        let close = definition.parameter_count.and_then(|_| definition.line.iter().position(|&t| self.is(t, ")")));
        let (head, body) = definition.line.split_at(close.map_or(0, |close| close + 1));
        let head: String = head.iter().map(|&token| self.text(token)).collect();
        format!("#define {}{head} {}", self.text(definition.name), spell(body.iter().copied(), self.symbols))
    }

    pub(crate) fn list_definitions(&self) -> Vec<String> {
        let definitions = self.macros.by_symbol.iter().filter_map(|slot| slot.definition.as_deref());
        let written = definitions.filter(|definition| definition.builtin.is_none());
        let mut lines: Vec<_> = written.map(|definition| self.spell_definition(definition)).collect();
        lines.sort();
        lines
    }
}
