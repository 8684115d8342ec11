//! Diagnostics in the protocol's terms. One that lies in a header is shown where the file leads to it.

use crate::analysis::{Analysis, MAIN};
use crate::workspace::Workspace;
use lanewright_source::{Diagnostic, Severity, Span};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::ops::Range;

/// More than this many help nobody, and slow an editor down.
const MAX_SHOWN: usize = 1000;

fn offsets(analysis: &Analysis, span: Span) -> Range<u32> {
    let Span { start, end, .. } = analysis.sources.origin(span);
    start..end
}

/// The `#include` of the main file through which the place was first reached.
fn inclusion(analysis: &Analysis, span: Span) -> Option<Range<usize>> {
    let includer = |at: &Range<u32>| {
        let file = analysis.sources.file_at(at.start)?;
        analysis.record.includes.iter().find(|entry| entry.1 == file).map(|entry| offsets(analysis, entry.0))
    };
    std::iter::successors(Some(offsets(analysis, span)), includer).find_map(|at| analysis.in_main(&at))
}

fn convert(workspace: &Workspace, analysis: &Analysis, diagnostic: &Diagnostic) -> Option<Value> {
    let Diagnostic { severity, message, span, notes, help } = diagnostic;
    let (mut message, mut related) = (message.clone(), Vec::new());
    let in_main = |span: Span| analysis.in_main(&offsets(analysis, span));
    let mut relate = |at: Range<u32>, message: &str| {
        let location = analysis.place(&at).map(|place| workspace.location(place));
        location.map(|location| related.push(json!({ "location": location, "message": message }))).is_some()
    };
    let range = match (in_main(*span), analysis.sources.locate(*span)) {
        (Some(range), _) => range,
        (None, at) => {
            let used_at = notes.iter().find_map(|note| in_main(note.0?));
            if at.is_some() && used_at.is_none() && *severity != Severity::Error {
                return None;
            }
            relate(offsets(analysis, *span), "the place itself");
            let file = at.map(|at| {
                format!("in {}:{}: ", at.name.rsplit(std::path::is_separator).next().unwrap_or_default(), at.line)
            });
            message.insert_str(0, &file.unwrap_or_default());
            used_at.or_else(|| inclusion(analysis, *span)).unwrap_or(0..0)
        }
    };
    if analysis.sources.origin(*span) != *span {
        relate(span.start..span.end, "in this macro");
    }
    for (span, note) in notes {
        if !span.is_some_and(|span| relate(offsets(analysis, span), note)) {
            message += &format!("\nnote: {note}");
        }
    }
    message.extend(help.iter().map(|help| format!("\nhelp: {help}")));
    Some(json!({
        "range": analysis.lines(MAIN).range(range),
        "severity": if *severity == Severity::Error { 1 } else { 2 },
        "source": "lanewright",
        "message": message,
        "relatedInformation": related,
    }))
}

/// Each appears once, however many instances of a template repeat it.
pub fn of(workspace: &Workspace, analysis: &Analysis) -> Vec<Value> {
    let mut seen = HashSet::new();
    let converted = analysis.diagnostics.iter().filter_map(|diagnostic| convert(workspace, analysis, diagnostic));
    converted
        .filter(|one| seen.insert((one["range"].to_string(), one["message"].to_string())))
        .take(MAX_SHOWN)
        .collect()
}
