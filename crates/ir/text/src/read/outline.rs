//! A first pass over the file that finds where each top-level thing is defined, skipping all that is in brackets.
//! With it the reader meets no forward reference but those inside a function. It reports no errors.

use super::lexer::{Kind, Token, lex, skip_brackets};

/// Each definition is the token that names it.
#[derive(Default)]
pub struct Outline<'a> {
    pub triple: Option<Token<'a>>,
    pub layout: Option<Token<'a>>,
    pub types: Vec<Token<'a>>,
    pub groups: Vec<Token<'a>>,
    pub globals: Vec<Token<'a>>,
    /// The number of each node, and the offset of its definition.
    pub nodes: Vec<(u64, usize)>,
    /// The start and end of each pair of braces in a function's definition, in order.
    pub braces: Vec<(usize, usize)>,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a [u8]) -> Outline<'a> {
        let mut outline = Outline::default();
        let (mut wants_name, mut in_definition) = (false, false);
        let mut previous = lex(&[], 0);
        let mut at = 0;
        loop {
            let token = lex(source, at);
            at = token.end;
            match token.kind {
                Kind::End => return outline,
                Kind::Punctuation(open @ (b'{' | b'(' | b'[')) => {
                    at = skip_brackets(source, token.start);
                    outline.braces.extend((open == b'{' && in_definition).then_some((token.start, at)));
                }
                Kind::Word if matches!(token.text, b"define" | b"declare") => {
                    (wants_name, in_definition) = (true, token.text == b"define");
                }
                Kind::Global if std::mem::take(&mut wants_name) => outline.globals.push(token),
                Kind::Punctuation(b'=') => {
                    in_definition &= previous.kind == Kind::String;
                    match (previous.kind, previous.text) {
                        (Kind::Local, _) => outline.types.push(previous),
                        (Kind::Hash, _) => outline.groups.push(previous),
                        (Kind::Global, _) => outline.globals.push(previous),
                        (Kind::Metadata, _) => outline.nodes.extend(previous.number().map(|n| (n, previous.start))),
                        (Kind::Word, b"triple") => outline.triple = Some(lex(source, at)),
                        (Kind::Word, b"datalayout") => outline.layout = Some(lex(source, at)),
                        _ => {}
                    }
                }
                _ => {}
            }
            previous = token;
        }
    }
}
