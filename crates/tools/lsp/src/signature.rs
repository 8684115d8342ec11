//! Signature help. The call is found among the tokens as written, since it is seldom whole while it is typed.

use crate::analysis::{Analysis, MAIN};
use crate::names::{Declaration, Kind};
use crate::{describe, library};
use lanewright_sema::Fact;
use lanewright_sema::types;
use lanewright_source::{Token, TokenKind};
use serde_json::{Value, json};

const MAX_SIGNATURES: usize = 200;

/// A head, and its parameters as they stand in it.
type Signature = (String, Vec<String>);

/// The name before a `(`, past any template arguments.
fn callee<'t>(analysis: &Analysis, before: &'t [Token]) -> Option<&'t Token> {
    let mut depth = 0;
    for token in before.iter().rev() {
        match analysis.spelling(token) {
            ">" => depth += 1,
            ">>" => depth += 2,
            "<" if depth > 0 => depth -= 1,
            ";" | "{" | "}" | "(" | ")" => return None,
            word if depth == 0 => {
                let is_name =
                    token.kind == TokenKind::Identifier && lanewright_syntax::keywords().all(|own| own != word);
                return is_name.then_some(token);
            }
            _ => {}
        }
    }
    None
}

/// The name of the innermost call that is open at the end of the tokens, and the index of the argument there.
fn open_call<'t>(analysis: &Analysis, tokens: &'t [Token]) -> Option<(&'t Token, usize)> {
    let (mut depth, mut commas) = (0, 0);
    for (index, token) in tokens.iter().enumerate().rev() {
        match analysis.spelling(token) {
            ";" => return None,
            ")" | "]" | "}" => depth += 1,
            "(" | "[" | "{" if depth > 0 => depth -= 1,
            "," if depth == 0 => commas += 1,
            opener @ ("(" | "[" | "{") => match callee(analysis, &tokens[..index]).filter(|_| opener == "(") {
                Some(name) => return Some((name, commas)),
                None => commas = 0,
            },
            _ => {}
        }
    }
    None
}

/// From the text of a template's head or of a macro.
fn of_text(text: &str, name: &str) -> Option<Signature> {
    let open = text
        .find(&format!("{name}("))
        .or_else(|| text.find(&format!("{name} (")).filter(|_| !text.starts_with('#')))?;
    let open = open + text[open..].find('(')?;
    let (mut parameters, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (at, character) in text.char_indices().skip_while(|pair| pair.0 <= open) {
        if depth == 0 && matches!(character, ',' | ')') {
            parameters.extend(Some(text[start..at].trim().to_owned()).filter(|parameter| !parameter.is_empty()));
            start = at + 1;
            if character == ')' {
                return Some((text[..start].to_owned(), parameters));
            }
        }
        depth += i32::from(matches!(character, '(' | '<')) - i32::from(matches!(character, ')' | '>'));
    }
    None
}

fn of_declaration(analysis: &Analysis, declaration: &Declaration, name: &str) -> Option<Signature> {
    let (program, span) = (&analysis.program, analysis.names.occurrence(declaration).span);
    match (declaration.kind, analysis.facts.functions(span).next()) {
        (Kind::Function, Some(id)) => Some(describe::head(program, &program.functions[id.0])),
        (Kind::Function | Kind::Template | Kind::Macro, _) => {
            of_text(&describe::declaration(analysis, declaration)?, name)
        }
        _ => None,
    }
}

/// Of a variable or a member that points to a function.
fn of_pointer(analysis: &Analysis, fact: Fact, name: &str) -> Option<Signature> {
    let (types, Fact::Variable(ty) | Fact::Member { ty, .. }) = (&analysis.program.types, fact) else { return None };
    let types::Kind::Function(id) = types.kind(types.target(ty)?) else { return None };
    let parameters: Vec<_> = types.signature(id).parameters.iter().map(|&ty| types.display(ty)).collect();
    Some((format!("{} {name}({})", types.display(types.signature(id).result), parameters.join(", ")), parameters))
}

pub fn help(analysis: &Analysis, offset: usize) -> Option<Value> {
    let mut tokens = analysis.written_tokens(MAIN);
    tokens.truncate(tokens.partition_point(|token| token.span.start < analysis.globalize(offset)));
    let (callee, argument) = open_call(analysis, &tokens)?;
    let (name, names) = (analysis.spelling(callee), &analysis.names);
    let mut signatures: Vec<(Signature, Option<String>)> = Vec::new();
    signatures.extend(analysis.facts.at(callee.span).find_map(|fact| Some((of_pointer(analysis, fact, name)?, None))));
    if signatures.is_empty() {
        let own = names.declarations.iter().filter(|one| analysis.symbols.text(names.occurrence(one).name) == name);
        for declaration in own.take(MAX_SIGNATURES) {
            let signature =
                of_declaration(analysis, declaration, name).filter(|new| signatures.iter().all(|old| old.0 != *new));
            signatures.extend(signature.map(|signature| (signature, describe::comment(analysis, declaration))));
        }
        let documentation = library::documentation(name);
        signatures
            .extend(library::overloads(analysis, name).into_iter().map(|signature| (signature, documentation.clone())));
    }
    let chosen = analysis
        .facts
        .functions(callee.span)
        .next()
        .map(|id| describe::head(&analysis.program, &analysis.program.functions[id.0]));
    let fits = |signature: &Signature| argument < signature.1.len().max(1);
    let active = signatures.iter().position(|one| Some(&one.0) == chosen.as_ref() && fits(&one.0));
    let active = active.or_else(|| signatures.iter().position(|one| fits(&one.0))).unwrap_or(0);
    let convert = |((label, parameters), documentation): (Signature, Option<String>)| {
        let parameters: Vec<_> = parameters.into_iter().map(|label| json!({ "label": label })).collect();
        let mut signature = json!({ "label": label, "parameters": parameters });
        documentation
            .into_iter()
            .for_each(|text| signature["documentation"] = json!({ "kind": "markdown", "value": text }));
        signature
    };
    let signatures: Vec<_> = signatures.into_iter().map(convert).collect();
    (!signatures.is_empty())
        .then(|| json!({ "signatures": signatures, "activeSignature": active, "activeParameter": argument }))
}
