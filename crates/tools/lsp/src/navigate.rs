//! Definitions and references, across the files of the workspace.
//!
//! Two files mean the same entity if they share a declaration of it, as they do through a header.

use crate::analysis::{Analysis, MAIN, Place};
use crate::names::{Declaration, Entity, Kind, Occurrence};
use crate::workspace::Workspace;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

/// An analysis, and what the name that is sought stands for in it.
pub struct Sighting {
    pub analysis: Rc<Analysis>,
    pub entities: Vec<Entity>,
}

impl Sighting {
    pub fn at(analysis: &Rc<Analysis>, offset: usize) -> Sighting {
        Sighting { entities: analysis.entities_at(offset), analysis: Rc::clone(analysis) }
    }

    pub fn is_it(&self, occurrence: &Occurrence) -> bool {
        occurrence.entity.is_some_and(|entity| self.entities.contains(&entity))
    }

    pub fn occurrences(&self) -> impl Iterator<Item = &Occurrence> {
        self.analysis.names.occurrences.iter().filter(|occurrence| self.is_it(occurrence))
    }

    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        let names = &self.analysis.names;
        names.declarations.iter().filter(|declaration| self.is_it(names.occurrence(declaration)))
    }

    fn place(&self, declaration: &Declaration) -> Option<(Place, Value)> {
        self.analysis.place(&self.analysis.names.occurrence(declaration).at)
    }

    fn definitions(&self) -> impl Iterator<Item = (Place, Value)> {
        self.declarations()
            .filter(|declaration| declaration.is_definition)
            .filter_map(|declaration| self.place(declaration))
    }

    /// This one, and then those of the other files that have the name in their text.
    pub fn everywhere(self, workspace: &mut Workspace) -> Vec<Sighting> {
        let is_local =
            self.declarations().all(|declaration| declaration.scope.is_some() || declaration.kind == Kind::Label);
        let Some(name) = self.entities.first().filter(|_| !is_local).map(|entity| self.analysis.symbols.text(entity.0))
        else {
            return vec![self];
        };
        let (name, overlay) = (name.to_owned(), Arc::new(workspace.overlay()));
        let mut known: BTreeSet<Place> = self.declarations().filter_map(|one| Some(self.place(one)?.0)).collect();
        let mut sightings = vec![self];
        for path in workspace.files_with(&name, &overlay) {
            if sightings.iter().any(|sighting| sighting.analysis.file_of(&path).is_some()) {
                continue;
            }
            let Some(analysis) = workspace.analyse(&path, &overlay) else { continue };
            let declared = analysis
                .names
                .occurrences
                .iter()
                .filter(|one| one.is_declaration && analysis.symbols.text(one.name) == name);
            let shared = declared.filter(|one| analysis.place(&one.at).is_some_and(|place| known.contains(&place.0)));
            let sighting =
                Sighting { entities: shared.filter_map(|one| one.entity).collect(), analysis: Rc::new(analysis) };
            known.extend(sighting.declarations().filter_map(|one| Some(sighting.place(one)?.0)));
            sightings.extend((!sighting.entities.is_empty()).then_some(sighting));
        }
        sightings
    }
}

fn locations(workspace: &Workspace, places: impl IntoIterator<Item = (Place, Value)>) -> Value {
    BTreeMap::from_iter(places).into_iter().map(|place| workspace.location(place)).collect()
}

/// The start of the file that an `#include` on the line names.
fn included_file(analysis: &Analysis, offset: usize) -> Option<(Place, Value)> {
    let at = analysis.globalize(offset);
    let &(_, file) = analysis.record.includes.iter().find(|entry| (entry.0.start..=entry.0.end).contains(&at))?;
    let start = analysis.sources.start(file);
    analysis.place(&(start..start))
}

pub fn definition(workspace: &mut Workspace, analysis: &Rc<Analysis>, offset: usize) -> Value {
    let mut sighting = Sighting::at(analysis, offset);
    if sighting.entities.is_empty() {
        // A call that the checker has not resolved may mean any overload.
        let is_open = |one: &&Occurrence| !one.is_member && analysis.facts.at(one.span).next().is_none();
        let overloads = analysis
            .occurrences_at(offset)
            .filter(is_open)
            .take(1)
            .flat_map(|one| analysis.names.functions_named(one.name));
        sighting.entities = overloads.filter_map(|declaration| analysis.names.occurrence(declaration).entity).collect();
    }
    let declared: Vec<_> = sighting.declarations().filter_map(|declaration| sighting.place(declaration)).collect();
    let mut places: Vec<_> = sighting.definitions().collect();
    if places.is_empty() && !declared.is_empty() {
        places = sighting.everywhere(workspace).iter().flat_map(Sighting::definitions).collect();
    }
    places = if places.is_empty() { declared } else { places };
    places.extend(included_file(analysis, offset).filter(|_| places.is_empty()));
    locations(workspace, places)
}

pub fn references(workspace: &mut Workspace, analysis: &Rc<Analysis>, offset: usize, with_declarations: bool) -> Value {
    let sighting = Sighting::at(analysis, offset);
    if sighting.entities.is_empty() {
        // The library's names have no declaration to share, so they are sought in this file and its headers.
        let name = analysis.occurrences_at(offset).find(|one| !one.is_member).map(|one| one.name);
        let same = analysis
            .names
            .occurrences
            .iter()
            .filter(|one| Some(one.name) == name && one.entity.is_none() && !one.is_member);
        return locations(workspace, same.filter_map(|one| analysis.place(&one.at)));
    }
    let mut places = Vec::new();
    for sighting in sighting.everywhere(workspace) {
        let wanted = sighting.occurrences().filter(|occurrence| with_declarations || !occurrence.is_declaration);
        let distinct: BTreeSet<_> = wanted.map(|occurrence| (occurrence.at.start, occurrence.at.end)).collect();
        places.extend(distinct.into_iter().filter_map(|(start, end)| sighting.analysis.place(&(start..end))));
    }
    locations(workspace, places)
}

pub fn highlights(analysis: &Rc<Analysis>, offset: usize) -> Value {
    let sighting = Sighting::at(analysis, offset);
    let ranges = sighting.occurrences().filter_map(|occurrence| analysis.in_main(&occurrence.at));
    let ranges: BTreeSet<_> = ranges.map(|range| (range.start, range.end)).collect();
    ranges.into_iter().map(|(start, end)| json!({ "range": analysis.lines(MAIN).range(start..end) })).collect()
}
