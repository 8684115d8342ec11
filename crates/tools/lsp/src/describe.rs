//! Declarations as text, with every type in full.

use crate::analysis::Analysis;
use crate::names::{Declaration, Kind, Occurrence};
use lanewright_sema::tree::{Function, Linkage};
use lanewright_sema::types::{self, Type, Types};
use lanewright_sema::{Fact, Program, Scalar};

/// Of a line of source, or of a macro.
const MAX_CHARACTERS: usize = 400;
const MAX_COMMENT_LINES: usize = 60;

pub fn shortened(text: &str) -> String {
    text.char_indices().nth(MAX_CHARACTERS).map_or_else(|| text.to_owned(), |(at, _)| format!("{} ...", &text[..at]))
}

pub fn variable(types: &Types, ty: Type, name: &str) -> String {
    let (shown, mut element) = (types.display(ty), ty);
    while matches!(types.kind(element), types::Kind::Array(..)) {
        element = types.element(element);
    }
    let element = types.display(element);
    match shown.strip_prefix(&element) {
        Some(lengths) => format!("{element} {name}{lengths}").trim_end().to_owned(),
        None => format!("{shown} {name}"),
    }
}

/// A function's head, and its parameters as they stand in it.
pub fn head(program: &Program, function: &Function) -> (String, Vec<String>) {
    let types = &program.types;
    let parameter =
        |one: &lanewright_sema::tree::Parameter| variable(types, one.ty, one.name.as_deref().unwrap_or_default());
    let parameters: Vec<_> = function.parameters.iter().map(parameter).collect();
    let qualifier = match function.linkage {
        _ if function.signature.is_task => "task ",
        Linkage::Export => "export ",
        Linkage::C => "extern \"C\" ",
        _ => "",
    };
    (
        format!("{qualifier}{} {}({})", types.display(function.signature.result), function.name, parameters.join(", ")),
        parameters,
    )
}

fn number(types: &Types, ty: Type, bits: u64) -> String {
    match ty.as_scalar().or(types.representation(ty).map(|_| Scalar::Int32)) {
        Some(Scalar::Bool) => (bits != 0).to_string(),
        Some(Scalar::Int32) => (bits as i32).to_string(),
        Some(scalar) if scalar.is_signed() => (bits as i64).to_string(),
        _ => bits.to_string(),
    }
}

/// What the checker found at a name.
pub fn fact(analysis: &Analysis, fact: Fact, name: &str) -> Option<String> {
    let (program, types) = (&analysis.program, &analysis.program.types);
    Some(match fact {
        Fact::Variable(ty) | Fact::Member { ty, .. } => variable(types, ty, name),
        Fact::Constant(ty, bits) => format!("{} = {}", variable(types, ty, name), number(types, ty, bits)),
        Fact::Type(ty) if types.display(ty).split_once(' ').is_some_and(|parts| parts.1 == name) => types.display(ty),
        Fact::Type(ty) => format!("typedef {}", variable(types, ty, name)),
        Fact::Function(id) => head(program, &program.functions[id.0]).0,
        Fact::Owner(_) | Fact::DivergentLoop => return None,
    })
}

pub fn checked(analysis: &Analysis, occurrence: &Occurrence) -> Option<String> {
    analysis.facts.at(occurrence.span).find_map(|found| fact(analysis, found, analysis.symbols.text(occurrence.name)))
}

/// As it is written, up to its body or the end of its first line.
pub fn written(analysis: &Analysis, declaration: &Declaration) -> Option<String> {
    let (file, extent) = analysis.localize(&declaration.extent)?;
    let lines = analysis.lines(file);
    let rest = lines.text.get(extent.start..)?;
    let rest = &rest[..rest.char_indices().nth(MAX_CHARACTERS).map_or(rest.len(), |end| end.0)];
    let text = match declaration.kind {
        Kind::Function | Kind::Template => rest.split(['{', ';']).next()?,
        _ => lines.text.get(extent)?.split('{').next()?,
    };
    Some(shortened(&text.split_whitespace().collect::<Vec<_>>().join(" ")))
}

pub fn declaration(analysis: &Analysis, declaration: &Declaration) -> Option<String> {
    match declaration.kind {
        Kind::Macro => Some(shortened(analysis.record.macros[declaration.occurrence].1.trim_end())),
        Kind::Template => written(analysis, declaration),
        _ => checked(analysis, analysis.names.occurrence(declaration)).or_else(|| written(analysis, declaration)),
    }
}

fn without_marks(line: &str) -> &str {
    line.trim().trim_end_matches("*/").trim_start_matches(['/', '*']).trim_start_matches(['!', '<']).trim()
}

/// The comment at the end of a declaration's line, or else on the lines above it.
pub fn comment(analysis: &Analysis, declaration: &Declaration) -> Option<String> {
    let (file, extent) = analysis.localize(&declaration.extent)?;
    let lines = analysis.lines(file);
    let line = lines.line_at(extent.start);
    let (before, own) = (lines.text.get(line.start..extent.start)?, lines.text.get(extent.start..line.end)?);
    // What stands above a function is not about its parameters.
    if before.contains(['(', '{']) {
        return None;
    }
    if let Some((_, comment)) = own.split_once("//").filter(|parts| !parts.0.contains('"')) {
        return Some(without_marks(comment).to_owned());
    }
    let above = lines.text[..line.start]
        .lines()
        .rev()
        .map(str::trim)
        .skip_while(|line| line.starts_with("template") && line.ends_with('>'));
    let mut is_in_block = false;
    let is_comment = |line: &&str| {
        let is_inside = is_in_block || line.ends_with("*/") && (line.starts_with("/*") || !line.contains("/*"));
        is_in_block = is_inside && !line.contains("/*");
        is_inside || line.starts_with("//")
    };
    let mut comment: Vec<_> = above.take_while(is_comment).take(MAX_COMMENT_LINES).map(without_marks).collect();
    comment.reverse();
    Some(comment.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}
