//! Completion of names and of members.

use crate::analysis::{Analysis, MAIN};
use crate::names::{Declaration, Kind};
use crate::{describe, library};
use lanewright_sema::Fact;
use lanewright_sema::types::{self, Type};
use lanewright_source::{Token, TokenKind};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

/// With more, the editor is told to ask again as the name grows.
const MAX_ITEMS: usize = 2000;

/// The protocol's numbers.
const FUNCTION: u8 = 3;
const FIELD: u8 = 5;
const VARIABLE: u8 = 6;
const KEYWORD: u8 = 14;
const STRUCT: u8 = 22;

fn number_of(kind: Kind) -> Option<u8> {
    Some(match kind {
        Kind::Function | Kind::Template => FUNCTION,
        Kind::Variable => VARIABLE,
        Kind::Struct | Kind::Typedef => STRUCT,
        Kind::Enum => 13,
        Kind::Enumerator => 20,
        Kind::Macro => 21,
        Kind::Member | Kind::Label => return None,
    })
}

/// The tokens that start before an offset. Nothing if it is within a comment, a string or a number.
pub fn tokens_before(analysis: &Analysis, offset: usize) -> Option<Vec<Token>> {
    let (mut tokens, at) = (analysis.written_tokens(MAIN), analysis.globalize(offset));
    tokens.truncate(tokens.partition_point(|token| token.span.start < at));
    let end = tokens.last().map_or(0, |last| (last.span.end - analysis.globalize(0)) as usize);
    let mut gap = analysis.lines(MAIN).text.get(end.min(offset)..offset)?.trim_start();
    while gap.starts_with('/') {
        gap = if gap.starts_with("//") { gap.split_once('\n') } else { gap.get(2..)?.split_once("*/") }?.1.trim_start();
    }
    (end <= offset || tokens.last()?.kind != TokenKind::String).then_some(tokens)
}

fn add_members(analysis: &Analysis, ty: Type, items: &mut Vec<(String, Type)>) {
    let types = &analysis.program.types;
    match types.kind(ty) {
        types::Kind::Struct(id) => {
            for (index, member) in types.structure(id).members.iter().enumerate() {
                match member.name.as_str() {
                    "" => add_members(analysis, types.member(ty, index), items),
                    name => items.push((name.to_owned(), types.member(ty, index))),
                }
            }
        }
        types::Kind::Vector(_, length) => {
            let letters = ["xyzw", "rgba"].into_iter().flat_map(|letters| letters.chars().take(length as usize));
            items.extend(letters.map(|letter| (letter.to_string(), types.element(ty))));
        }
        types::Kind::Array(..) => add_members(analysis, types.element(ty), items),
        _ => {}
    }
}

/// The checker has noted the owner at the member's name, which may be yet to come or on a later line.
fn members(analysis: &Analysis, dot: &Token) -> Vec<Value> {
    let next = analysis.written_tokens(MAIN).into_iter().find(|token| token.span.start >= dot.span.end);
    let last = next.map_or(dot.span.end, |token| token.span.start);
    let mut members = Vec::new();
    for (_, fact) in analysis.facts.from(dot.span.end).iter().take_while(|entry| entry.0.start <= last) {
        if let (&Fact::Owner(ty), true) = (fact, members.is_empty()) {
            add_members(analysis, ty, &mut members);
        }
    }
    let item = |(index, (name, ty)): (usize, (String, Type))| {
        let detail = analysis.program.types.display(ty);
        json!({ "label": name, "kind": FIELD, "detail": detail, "sortText": format!("{index:06}") })
    };
    members.into_iter().enumerate().map(item).collect()
}

/// Editors match loosely, so this only leaves out what has not the typed letters in their order.
fn may_match(name: &str, typed: &str) -> bool {
    let mut letters = name.bytes();
    let is_hidden = name.starts_with("__") && !typed.starts_with('_');
    !is_hidden && typed.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

/// Locals first, the innermost of a name hiding the others; then the file's names, the library's and the keywords.
fn names(analysis: &Analysis, start: u32, typed: &str) -> Vec<Value> {
    let names = &analysis.names;
    let is_visible = |one: &&Declaration| {
        let is_typed = names.occurrence(one).at.start == start;
        !is_typed && one.scope.as_ref().is_none_or(|scope| (scope.start..=scope.end).contains(&start))
    };
    let mut declarations: Vec<_> = names.declarations.iter().filter(is_visible).collect();
    declarations.sort_by_key(|one| std::cmp::Reverse(one.scope.as_ref().map(|scope| scope.start)));
    let (mut seen, mut items) = (FxHashSet::default(), Vec::new());
    for declaration in declarations {
        let name = analysis.symbols.text(names.occurrence(declaration).name);
        let Some(kind) = number_of(declaration.kind) else { continue };
        if items.len() < MAX_ITEMS
            && name.chars().all(crate::lines::is_in_name)
            && may_match(name, typed)
            && seen.insert(name)
        {
            let (detail, rank) = (describe::declaration(analysis, declaration), u8::from(declaration.scope.is_none()));
            items.push(json!({ "label": name, "kind": kind, "detail": detail, "sortText": format!("{rank}{name}") }));
        }
    }
    let keywords: Vec<&str> = lanewright_syntax::keywords().collect();
    let documented = library::documented().into_iter().map(|(name, text)| (name, Some(text)));
    for (name, text) in documented.chain(keywords.iter().map(|&keyword| (keyword, None))) {
        let kind = match lanewright_stdlib::lookup(name) {
            _ if !may_match(name, typed) || !seen.insert(name) => continue,
            Some(_) if !analysis.program.options.stdlib => continue,
            Some(source) if source.starts_with("struct") => STRUCT,
            Some(_) => FUNCTION,
            None if keywords.contains(&name) => KEYWORD,
            None => VARIABLE,
        };
        let mut item = json!({ "label": name, "kind": kind, "sortText": format!("2{name}") });
        text.into_iter().for_each(|text| item["documentation"] = json!({ "kind": "markdown", "value": text }));
        items.push(item);
    }
    items
}

/// With `is_triggered`, the editor asks only because `.` or `>` was typed.
pub fn complete(analysis: &Analysis, offset: usize, is_triggered: bool) -> Value {
    let lines = analysis.lines(MAIN);
    let start = lines.word_at(offset).start;
    let typed = &lines.text[start..offset];
    let tokens = tokens_before(analysis, start).filter(|_| !typed.starts_with(|first: char| first.is_ascii_digit()));
    let items = match tokens.as_ref().map(|tokens| tokens.last()) {
        None => Vec::new(),
        Some(Some(dot)) if matches!(analysis.spelling(dot), "." | "->") => members(analysis, dot),
        Some(Some(last)) if last.kind == TokenKind::Number && last.span.end >= analysis.globalize(start) => Vec::new(),
        Some(_) if is_triggered => Vec::new(),
        Some(_) => names(analysis, analysis.globalize(start), typed),
    };
    json!({ "isIncomplete": items.len() >= MAX_ITEMS, "items": items })
}
