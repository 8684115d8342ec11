//! Macro expansion: collecting arguments, substituting them, and rescanning. Only arguments expand by recursion.

use crate::define::{Macro, Operand, Part};
use crate::lexer::{scan, spell};
use crate::{Preprocessor, limits};
use lanewright_source::{Diagnostic, ExpansionId, Span, Symbol, Token, TokenKind};
use std::mem::take;
use std::rc::Rc;

/// A token on its way through expansion. While a body is substituted, an `End` holds the place of an empty operand.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub token: Token,
    /// Was read while the macro of its name was disabled.
    painted: bool,
}

impl From<Token> for Item {
    fn from(token: Token) -> Self {
        Item { token, painted: false }
    }
}

struct Context {
    items: std::vec::IntoIter<Item>,
    /// The macro that this replaces. Without one, the items are read in isolation and `End` follows them.
    replaces: Option<Symbol>,
}

#[derive(Default)]
pub(crate) struct Expander {
    contexts: Vec<Context>,
    /// How many contexts are isolated.
    pub nesting: usize,
    /// `after_space` and `starts_line` of a macro's name, which pass to the next token.
    pending: (bool, bool),
    work: usize,
    total_work: usize,
}

struct Call {
    expansion: ExpansionId,
    span: Span,
    arguments: Vec<Vec<Item>>,
    expanded: Vec<Option<Vec<Item>>>,
    variadic: bool,
    /// Not even an empty variable argument was written.
    omits_variable_arguments: bool,
}

impl Preprocessor<'_> {
    /// The context that has the next token, after dropping the finished ones. None when a file has it.
    fn current_context(&mut self) -> Option<&mut Context> {
        while let Some(Context { items, replaces: Some(name) }) = self.expander.contexts.last()
            && items.len() == 0
        {
            self.macros.slot(*name).disabled = false;
            self.expander.contexts.pop();
        }
        self.expander.contexts.last_mut()
    }

    pub(crate) fn next_unexpanded(&mut self) -> Item {
        let end = self.end.into();
        if self.stopped {
            return end;
        }
        let mut item = match self.current_context() {
            Some(context) => context.items.next().unwrap_or(end),
            None => self.next_from_file().into(),
        };
        let (after_space, starts_line) = take(&mut self.expander.pending);
        item.token.after_space |= after_space;
        item.token.starts_line |= starts_line;
        item.painted |= self.macros.is_disabled(item.token.text);
        item
    }

    fn parenthesis_follows(&mut self) -> bool {
        match self.current_context().map(|context| context.items.as_slice().first().copied()) {
            Some(item) => item.is_some_and(|item| self.is(item.token, "(")),
            None => self.files.stack.last_mut().is_some_and(|frame| frame.lexer.peek() == Some(b'(')),
        }
    }

    pub(crate) fn next_expanded(&mut self) -> Item {
        loop {
            let item = self.next_unexpanded();
            let name = item.token;
            let Some(definition) = self.macros.get(name.text).filter(|_| !item.painted).map(Rc::clone) else {
                return item;
            };
            if self.expander.contexts.is_empty() {
                self.expander.work = 0;
            }
            if let Some(builtin) = definition.builtin {
                match self.expand_builtin(builtin, name) {
                    Some(token) => return token.into(),
                    None => continue,
                }
            }
            if definition.parameter_count.is_some() && !self.parenthesis_follows() {
                return item;
            }
            self.replace(name, &definition);
        }
    }

    /// Runs `read` with `items` as the whole input.
    pub(crate) fn isolated<T>(&mut self, items: Vec<Item>, read: impl FnOnce(&mut Self) -> T) -> T {
        let (height, pending) = (self.expander.contexts.len(), take(&mut self.expander.pending));
        self.expander.contexts.push(Context { items: items.into_iter(), replaces: None });
        self.expander.nesting += 1;
        let result = read(self);
        for name in self.expander.contexts.drain(height..).filter_map(|context| context.replaces) {
            self.macros.slot(name).disabled = false;
        }
        self.expander.nesting -= 1;
        self.expander.pending = pending;
        result
    }

    fn expand_items(&mut self, items: Vec<Item>) -> Vec<Item> {
        let mut expanded = Vec::new();
        self.isolated(items, |this| {
            while let item = this.next_expanded()
                && item.token.kind != TokenKind::End
            {
                expanded.push(item);
            }
        });
        expanded
    }

    pub(crate) fn expand_tokens(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.expand_items(tokens.iter().map(|&token| token.into()).collect()).iter().map(|item| item.token).collect()
    }

    /// Counts work against the limits. None once the preprocessor has stopped.
    fn charge(&mut self, tokens: usize, span: Span) -> Option<()> {
        self.expander.work += tokens;
        self.expander.total_work += tokens;
        if self.expander.work > limits::EXPANSION_TOKENS {
            let message = format!("this macro's expansion passes the limit of {} tokens", limits::EXPANSION_TOKENS);
            self.stop(self.sources.origin(span), message);
        } else if self.expander.total_work > limits::TOTAL_EXPANSION_TOKENS {
            let message =
                format!("macro expansions together pass the limit of {} tokens", limits::TOTAL_EXPANSION_TOKENS);
            self.stop(self.sources.origin(span), message);
        }
        (!self.stopped).then_some(())
    }

    fn replace(&mut self, name: Token, definition: &Macro) -> Option<()> {
        let mut call = self.read_call(name, definition)?;
        let mut items = Vec::with_capacity(definition.parts.len());
        self.substitute(&definition.parts, &mut call, &mut items)?;
        drop_placeholders(&mut items);
        if let Some(first) = items.first_mut() {
            first.token.after_space = false;
        }
        self.expander.pending = (name.after_space, name.starts_line);
        self.macros.slot(name.text).disabled = true;
        self.expander.contexts.push(Context { items: items.into_iter(), replaces: Some(name.text) });
        Some(())
    }

    fn read_call(&mut self, name: Token, definition: &Macro) -> Option<Call> {
        let (mut arguments, mut omits_variable_arguments) = (Vec::new(), false);
        if let Some(count) = definition.parameter_count {
            arguments = self.read_arguments(name, if definition.variadic { count } else { usize::MAX })?;
            if count == usize::from(definition.variadic) && arguments.len() == 1 && arguments[0].is_empty() {
                arguments.clear();
            }
            omits_variable_arguments = definition.variadic && arguments.len() + 1 == count;
            if !omits_variable_arguments && arguments.len() != count {
                let (text, given, needed) =
                    (self.text(name), arguments.len(), count - usize::from(definition.variadic));
                let at_least = if definition.variadic { "at least " } else { "" };
                let plural = if needed == 1 { "" } else { "s" };
                let message = format!("macro `{text}` takes {at_least}{needed} argument{plural}, but is given {given}");
                self.report(
                    Diagnostic::error(name.span, message).with_note(Some(definition.name.span), "defined here"),
                );
                return None;
            }
            arguments.resize(count, Vec::new());
        }
        // The record of an expansion takes the memory of two tokens.
        self.charge(2 + arguments.iter().map(|argument| argument.len() + 1).sum::<usize>(), name.span)?;
        let expansion = self.sources.add_expansion(name.span, definition.name.span);
        let (expanded, variadic) = (vec![None; arguments.len()], definition.variadic);
        Some(Call { expansion, span: name.span, arguments, expanded, variadic, omits_variable_arguments })
    }

    /// Reads from `(` to `)`. Commas stay within the argument numbered `most`.
    pub(crate) fn read_arguments(&mut self, name: Token, most: usize) -> Option<Vec<Vec<Item>>> {
        let open = self.next_unexpanded().token;
        if !self.is(open, "(") {
            return self.fail(name.span, format!("expected `(` after `{}`", self.text(name)));
        }
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0usize);
        loop {
            let mut item = self.next_unexpanded();
            item.token.starts_line = false;
            match (item.token.kind, self.text(item.token).as_bytes()) {
                (TokenKind::End, _) => {
                    self.error(name.span, format!("the call of macro `{}` has no closing `)`", self.text(name)));
                    self.record.is_incomplete = true;
                    arguments.push(argument);
                    return self.options.is_for_editor.then_some(arguments);
                }
                (TokenKind::Punctuator, [b')']) if depth == 0 => {
                    arguments.push(argument);
                    return Some(arguments);
                }
                (TokenKind::Punctuator, [b',']) if depth == 0 && arguments.len() + 1 < most => {
                    arguments.push(take(&mut argument));
                    continue;
                }
                (TokenKind::Punctuator, [b'(']) if depth == limits::ARGUMENT_PARENTHESES => {
                    self.stop(
                        name.span,
                        format!("parentheses in a macro's argument nest past the limit of {depth} levels"),
                    );
                }
                (TokenKind::Punctuator, [b'(']) => depth += 1,
                (TokenKind::Punctuator, [b')']) => depth -= 1,
                _ => {}
            }
            argument.push(item);
        }
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call, position: usize) -> &'c [Item] {
        let argument = &call.arguments[position];
        if argument.iter().all(|item| self.macros.get(item.token.text).is_none()) {
            return argument;
        }
        if self.expander.nesting >= limits::ARGUMENT_NESTING {
            self.stop(call.span, format!("macro calls nest past the limit of {} levels", limits::ARGUMENT_NESTING));
        }
        call.expanded[position].get_or_insert_with(|| self.expand_items(argument.clone()))
    }

    fn substitute(&mut self, parts: &[Part], call: &mut Call, items: &mut Vec<Item>) -> Option<()> {
        for (index, part) in parts.iter().enumerate() {
            let token = Token { span: Span { expansion: call.expansion, ..part.token.span }, ..part.token };
            let (start, mut pasted) = (items.len(), part.pasted);
            let as_written = pasted || part.stringized || parts.get(index + 1).is_some_and(|next| next.pasted);
            match part.operand {
                Operand::Literal => items.push(token.into()),
                Operand::Parameter(position) if as_written => {
                    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the arguments are omitted.
                    let is_variable = call.variadic && position + 1 == call.arguments.len();
                    if pasted && is_variable && self.is(items[start - 1].token, ",") {
                        pasted = false;
                        if call.omits_variable_arguments {
                            items[start - 1].token.kind = TokenKind::End;
                        }
                    }
                    items.extend_from_slice(&call.arguments[position]);
                }
                Operand::Parameter(position) => items.extend_from_slice(self.expanded_argument(call, position)),
                Operand::Optional(ref inner) => {
                    let last = call.arguments.len() - 1;
                    if !self.expanded_argument(call, last).is_empty() {
                        self.substitute(inner, call, items)?;
                    }
                }
            }
            self.charge((items.len() - start).max(1), call.span)?;
            if part.stringized {
                let string = self.stringize(items.split_off(start), token)?;
                items.push(string.into());
            } else if items.len() == start {
                items.push(Token { kind: TokenKind::End, ..token }.into());
            }
            items[start].token.after_space = token.after_space;
            if pasted {
                let right = items.remove(start);
                items[start - 1] = self.paste(items[start - 1], right, token.span)?;
            }
        }
        Some(())
    }

    fn stringize(&mut self, mut items: Vec<Item>, place: Token) -> Option<Token> {
        drop_placeholders(&mut items);
        self.charge(items.iter().map(|item| self.text(item.token).len()).sum(), place.span)?;
        for Item { token, .. } in &mut items {
            if matches!(token.kind, TokenKind::String | TokenKind::Character) {
                token.text = self.intern(&escape(self.text(*token)));
            }
        }
        let text = format!("\"{}\"", spell(items.iter().map(|item| item.token), self.symbols));
        Some(Token { kind: TokenKind::String, text: self.intern(&text), ..place })
    }

    fn paste(&mut self, left: Item, mut right: Item, span: Span) -> Option<Item> {
        right.token.after_space = left.token.after_space;
        match (left.token.kind, right.token.kind) {
            (TokenKind::End, _) => return Some(right),
            (_, TokenKind::End) => return Some(left),
            _ => {}
        }
        let text = [self.text(left.token), self.text(right.token)].concat();
        self.charge(text.len(), span)?;
        let (kind, length) = scan(text.as_bytes());
        if length != text.len() {
            return self.fail(span, format!("`##` makes `{text}`, which is not one token"));
        }
        Some(Token { kind, text: self.intern(&text), span, ..left.token }.into())
    }
}

fn drop_placeholders(items: &mut Vec<Item>) {
    let mut after_space = false;
    items.retain_mut(|Item { token, .. }| {
        token.after_space |= after_space;
        after_space = token.after_space && token.kind == TokenKind::End;
        token.kind != TokenKind::End
    });
}

/// `text` as the inside of a string literal.
pub(crate) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

/// The inside of a string literal, with `\"` and `\\` undone.
pub(crate) fn unquote(literal: &str) -> String {
    let pieces: Vec<_> = literal[1..literal.len() - 1].split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect();
    pieces.join("\\")
}
