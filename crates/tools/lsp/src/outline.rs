//! The outline: what a file declares at its top level, with members and enumerators under their types.

use crate::analysis::{Analysis, MAIN};
use crate::describe;
use crate::names::{Declaration, Kind};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::Range;

struct Entry<'a> {
    declaration: &'a Declaration,
    name: Range<usize>,
    whole: Range<usize>,
    children: Vec<Entry<'a>>,
}

/// The protocol's number.
fn number_of(kind: Kind) -> Option<u8> {
    Some(match kind {
        Kind::Typedef => 5,
        Kind::Member => 8,
        Kind::Enum => 10,
        Kind::Function | Kind::Template => 12,
        Kind::Variable => 13,
        Kind::Macro => 14,
        Kind::Enumerator => 22,
        Kind::Struct => 23,
        Kind::Label => return None,
    })
}

fn entry<'a>(analysis: &Analysis, declaration: &'a Declaration) -> Option<Entry<'a>> {
    let occurrence = analysis.names.occurrence(declaration);
    let origin = analysis.sources.origin(occurrence.span);
    let name = analysis.in_main(&(origin.start..origin.end)).filter(|_| declaration.scope.is_none())?;
    let extent = analysis.in_main(&declaration.extent).unwrap_or(name.clone());
    let whole = extent.start.min(name.start)..extent.end.max(name.end);
    number_of(declaration.kind).map(|_| Entry { declaration, name, whole, children: Vec::new() })
}

fn convert(analysis: &Analysis, Entry { declaration, name, whole, children }: Entry) -> Value {
    let lines = analysis.lines(MAIN);
    let whole = whole.start..children.iter().map(|child| child.whole.end).fold(whole.end, usize::max);
    json!({
        "name": analysis.symbols.text(analysis.names.occurrence(declaration).name),
        "detail": describe::declaration(analysis, declaration),
        "kind": number_of(declaration.kind),
        "range": lines.range(whole),
        "selectionRange": lines.range(name),
        "children": Value::from_iter(children.into_iter().map(|child| convert(analysis, child))),
    })
}

pub fn outline(analysis: &Analysis) -> Value {
    let mut top = BTreeMap::new();
    for (index, declaration) in analysis.names.declarations.iter().enumerate() {
        let Some(entry) = entry(analysis, declaration) else { continue };
        match declaration.parent.map(|parent| top.get_mut(&parent)) {
            Some(Some(Entry { children, .. })) => children.push(entry),
            None if declaration.kind != Kind::Member => drop(top.insert(index, entry)),
            _ => {}
        }
    }
    let mut top: Vec<Entry> = top.into_values().collect();
    top.sort_by_key(|entry| entry.name.start);
    top.into_iter().map(|entry| convert(analysis, entry)).collect()
}
