//! Hover: a name's full type and its variability, and its documentation.

use crate::analysis::{Analysis, MAIN};
use crate::names::{Kind, Occurrence};
use crate::{describe, library};
use lanewright_sema::Fact;
use lanewright_sema::types::{self, Rate, Type};
use serde_json::{Value, json};

/// A name in a template or a macro may have a type for each use.
const MAX_VARIANTS: usize = 8;

fn variability(analysis: &Analysis, ty: Type) -> Option<String> {
    let (types, target) = (&analysis.program.types, analysis.program.options.target);
    let ty = if let types::Kind::Reference(target) = types.kind(ty) { target } else { ty };
    let what = if types.is_pointer(ty) { "address" } else { "value" };
    match ty.rate {
        Rate::Uniform => Some(format!("Uniform: all lanes share one {what}.")),
        Rate::Varying => {
            Some(format!("Varying: each of the {} lanes of `{}` has its own {what}.", target.width, target.name()))
        }
        Rate::Soa(_) => None,
        Rate::Unbound => Some("It is uniform or varying as the struct that holds it is.".to_owned()),
    }
}

fn size(analysis: &Analysis, ty: Type) -> Option<String> {
    let types = &analysis.program.types;
    let [uniform, varying] = [Rate::Uniform, Rate::Varying].map(|rate| types.layout(ty.with_rate(rate)).size);
    let is_defined = matches!(types.kind(ty), types::Kind::Struct(id) if types.structure(id).is_defined);
    is_defined.then(|| format!("It takes {uniform} bytes if uniform, and {varying} if varying."))
}

fn remark(analysis: &Analysis, fact: Fact) -> Option<String> {
    match fact {
        Fact::Variable(ty) | Fact::Member { ty, .. } => variability(analysis, ty),
        Fact::Type(ty) => size(analysis, ty),
        _ => None,
    }
}

/// Where the checker has not looked, or for a macro.
fn unchecked(analysis: &Analysis, occurrence: &Occurrence) -> Vec<String> {
    let (names, name) = (&analysis.names, analysis.symbols.text(occurrence.name));
    let declarations: Vec<_> = match occurrence.entity {
        Some(entity) => names.declarations_of(entity).take(1).collect(),
        None if occurrence.is_member => return Vec::new(),
        None => names.functions_named(occurrence.name).take(MAX_VARIANTS + 1).collect(),
    };
    let own = declarations.into_iter().filter_map(|declaration| describe::declaration(analysis, declaration));
    let overloads = if occurrence.entity.is_none() { library::overloads(analysis, name) } else { Vec::new() };
    own.chain(overloads.into_iter().map(|overload| overload.0)).collect()
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut distinct = Vec::new();
    for text in texts {
        if distinct.len() == MAX_VARIANTS && !distinct.contains(&text) {
            distinct.push("...".to_owned());
            break;
        }
        distinct.extend((!distinct.contains(&text)).then_some(text));
    }
    distinct
}

pub fn hover(analysis: &Analysis, offset: usize) -> Option<Value> {
    let lines = analysis.lines(MAIN);
    let word = lines.word_at(offset);
    let (name, occurrences) = (&lines.text[word.clone()], Vec::from_iter(analysis.occurrences_at(offset)));
    let facts = || occurrences.iter().flat_map(|occurrence| analysis.facts.at(occurrence.span));
    let mut code = distinct(facts().filter_map(|fact| describe::fact(analysis, fact, name)));
    if code.is_empty() {
        code = distinct(occurrences.iter().take(1).flat_map(|occurrence| unchecked(analysis, occurrence)));
    }
    let mut paragraphs = Vec::from_iter((!code.is_empty()).then(|| format!("```ispc\n{}\n```", code.join("\n"))));
    let remarks = distinct(facts().filter_map(|fact| remark(analysis, fact)));
    paragraphs.extend(<[String; 1]>::try_from(remarks).into_iter().flatten());

    let entity = occurrences.iter().find_map(|occurrence| occurrence.entity);
    let declarations = Vec::from_iter(entity.into_iter().flat_map(|entity| analysis.names.declarations_of(entity)));
    paragraphs.extend(declarations.iter().find_map(|declaration| describe::comment(analysis, declaration)));
    let is_predefined = declarations.iter().all(|one| one.kind == Kind::Macro && analysis.place(&one.extent).is_none());
    let is_token =
        || analysis.written_tokens(MAIN).iter().any(|token| token.span.start == analysis.globalize(word.start));
    if is_predefined && !occurrences.iter().any(|occurrence| occurrence.is_member) {
        paragraphs.extend(library::documentation(name).filter(|_| is_token()));
    }
    let contents = json!({ "kind": "markdown", "value": paragraphs.join("\n\n") });
    (!paragraphs.is_empty()).then(|| json!({ "contents": contents, "range": lines.range(word) }))
}
