//! Rename. The edited files are analysed again, and the rename is refused if any name would then mean something else.

use crate::analysis::{Analysis, MAIN, Place};
use crate::lines::is_in_name;
use crate::navigate::Sighting;
use crate::workspace::Workspace;
use lanewright_source::TokenKind;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub struct Renaming {
    pub edit: Value,
    /// Says where the old name remains, with no meaning that is known.
    pub warning: Option<String>,
}

fn sighting_at(analysis: &Rc<Analysis>, offset: usize) -> Result<Sighting, String> {
    let sighting = Sighting::at(analysis, offset);
    let is_own = |declaration: &crate::names::Declaration| analysis.place(&declaration.extent).is_some();
    match sighting.entities.len() {
        1 if sighting.declarations().all(is_own) => Ok(sighting),
        0 | 1 => Err("only a name that the program itself declares can be renamed".to_owned()),
        _ => {
            Err("this name stands for several things, as its macro or its template is used in several ways".to_owned())
        }
    }
}

pub fn prepare(analysis: &Rc<Analysis>, offset: usize) -> Result<Value, String> {
    let lines = analysis.lines(MAIN);
    sighting_at(analysis, offset).map(|_| lines.range(lines.word_at(offset)))
}

fn describe(analysis: &Analysis, offset: u32) -> String {
    let at = analysis.sources.locate(lanewright_source::Span { start: offset, end: offset, ..Default::default() });
    at.map_or_else(String::new, |at| format!("{}:{}", at.name, at.line))
}

/// For each occurrence, the first one of the same entity.
fn bindings(analysis: &Analysis) -> Vec<Option<usize>> {
    let mut firsts = FxHashMap::default();
    let occurrences = analysis.names.occurrences.iter().enumerate();
    occurrences.map(|(index, occurrence)| Some(*firsts.entry(occurrence.entity?).or_insert(index))).collect()
}

/// Where the name is written and was not resolved: in skipped groups, or in macros and templates that are not used.
fn leftovers(sightings: &[Sighting], name: &str, edits: &BTreeMap<Place, Value>) -> Vec<String> {
    let (mut unresolved, mut resolved) = (BTreeMap::new(), BTreeSet::new());
    let edited: BTreeSet<&PathBuf> = edits.keys().map(|place| &place.path).collect();
    for sighting @ Sighting { analysis, .. } in sightings {
        let same = analysis.names.occurrences.iter().filter(|one| analysis.symbols.text(one.name) == name);
        let known = same.filter(|one| one.entity.is_some() || analysis.facts.at(one.span).next().is_some());
        let known: FxHashSet<_> = known.map(|one| one.at.clone()).collect();
        resolved.extend(known.iter().filter_map(|at| Some(analysis.place(at)?.0)));
        let scope = sighting.declarations().find_map(|declaration| declaration.scope.clone());
        for file in edited.iter().filter_map(|path| analysis.file_of(path)) {
            let tokens = analysis.written_tokens(file).into_iter();
            let tokens = tokens.filter(|token| token.kind == TokenKind::Identifier && analysis.spelling(token) == name);
            let spans = tokens
                .map(|token| token.span)
                .filter(|span| scope.as_ref().is_none_or(|own| own.contains(&span.start)));
            let places = spans
                .filter_map(|span| Some((analysis.place(&(span.start..span.end))?.0, describe(analysis, span.start))));
            unresolved.extend(places);
        }
    }
    unresolved.into_iter().filter(|entry| !resolved.contains(&entry.0)).map(|entry| entry.1).collect()
}

pub fn rename(
    workspace: &mut Workspace,
    analysis: &Rc<Analysis>,
    offset: usize,
    new: &str,
) -> Result<Renaming, String> {
    let is_name = new.chars().all(is_in_name) && new.starts_with(|first: char| !first.is_ascii_digit());
    if !is_name || lanewright_syntax::keywords().any(|keyword| keyword == new) {
        return Err(format!("`{new}` cannot be a name"));
    }
    let sighting = sighting_at(analysis, offset)?;
    let old = analysis.symbols.text(sighting.entities[0].0);
    let (sightings, mut edits) = (sighting.everywhere(workspace), BTreeMap::new());
    for sighting @ Sighting { analysis, .. } in &sightings {
        for occurrence in sighting.occurrences() {
            let place = analysis.place(&occurrence.at).filter(|_| occurrence.is_written);
            let refusal = || format!("a macro makes this name, at {}", describe(analysis, occurrence.at.start));
            edits.extend([place.ok_or_else(refusal)?]);
        }
    }

    let (mut overlay, mut changes) = (workspace.overlay(), Map::new());
    for own in Vec::from_iter(&edits).chunk_by(|a, b| a.0.path == b.0.path) {
        let path = &own[0].0.path;
        let text = sightings.iter().find_map(|one| Some(one.analysis.sources.text(one.analysis.file_of(path)?)));
        let (text, mut edited, mut copied) = (text.ok_or("a file has moved")?, Vec::new(), 0);
        for (place, _) in own {
            edited.extend([&text[copied..place.start], new.as_bytes()].concat());
            copied = place.end;
        }
        overlay.insert(path, [&edited, &text[copied..]].concat());
        changes.insert(
            workspace.uri(path),
            own.iter().map(|(_, range)| json!({ "range": range, "newText": new })).collect(),
        );
    }
    let overlay = Arc::new(overlay);
    for Sighting { analysis: before, .. } in &sightings {
        let after = before.path(MAIN).and_then(|path| workspace.analyse(path, &overlay)).ok_or("a file has moved")?;
        if after.error_count() > before.error_count() || bindings(&after) != bindings(before) {
            return Err(format!(
                "with `{new}` in the place of `{old}`, {} would mean something else",
                before.sources.name(MAIN)
            ));
        }
    }
    let leftovers = leftovers(&sightings, old, &edits);
    let warning = leftovers.first().map(|first| {
        format!("`{old}` is left in code that is skipped or never used: {} times, first at {first}", leftovers.len())
    });
    Ok(Renaming { edit: json!({ "changes": changes }), warning })
}
