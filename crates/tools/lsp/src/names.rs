//! Every name in a program, and the thing that it stands for.
//!
//! [`crate::walk`] binds names by their scopes, which works where the checker never looks, as in a template that has no
//! instance. Members and overloads depend on types, so those are bound here, from what the checker found.

use lanewright_preprocess::Record;
use lanewright_sema::tree::FunctionId;
use lanewright_sema::{Fact, Program};
use lanewright_source::{ExpansionId, SourceMap, Span, Symbol, Symbols};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A name and the offset of its first declaration. All that one name in a macro's body declares is one entity.
pub type Entity = (Symbol, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Macro,
    Function,
    Template,
    Variable,
    Member,
    Struct,
    Enum,
    Enumerator,
    Typedef,
    Label,
}

pub struct Declaration {
    /// Its index among the occurrences.
    pub occurrence: usize,
    pub kind: Kind,
    pub is_definition: bool,
    /// The declaration of the struct or the enum that it is a part of.
    pub parent: Option<usize>,
    /// With its type and its body.
    pub extent: Range<u32>,
    /// Where it is visible, unless that is everywhere.
    pub scope: Option<Range<u32>>,
}

#[derive(Clone)]
pub struct Occurrence {
    pub name: Symbol,
    /// That of its token.
    pub span: Span,
    /// Where it is written, or else the call of the macro that pasted it together.
    pub at: Range<u32>,
    pub is_written: bool,
    pub is_member: bool,
    pub is_declaration: bool,
    /// None for the library's names, and for those that are not resolved.
    pub entity: Option<Entity>,
}

#[derive(Default)]
pub struct Names {
    pub declarations: Vec<Declaration>,
    pub occurrences: Vec<Occurrence>,
}

/// What the checker found, in the order of the places.
pub struct Facts(Vec<(Span, Fact)>);

fn key(span: Span) -> (u32, u32) {
    (span.start, span.expansion.0)
}

impl Facts {
    pub fn new(mut facts: Vec<(Span, Fact)>) -> Facts {
        facts.sort_by_key(|entry| key(entry.0));
        Facts(facts)
    }

    pub fn at(&self, span: Span) -> impl Iterator<Item = Fact> + '_ {
        let first = self.0.partition_point(|entry| key(entry.0) < key(span));
        self.0[first..].iter().take_while(move |entry| key(entry.0) == key(span)).map(|entry| entry.1)
    }

    pub fn from(&self, offset: u32) -> &[(Span, Fact)] {
        &self.0[self.0.partition_point(|entry| entry.0.start < offset)..]
    }

    pub fn functions(&self, span: Span) -> impl Iterator<Item = FunctionId> + '_ {
        self.at(span).filter_map(|fact| if let Fact::Function(id) = fact { Some(id) } else { None })
    }
}

impl Occurrence {
    pub fn new(name: Symbol, span: Span, sources: &SourceMap, symbols: &Symbols) -> Occurrence {
        let text = symbols.text(name);
        // The span of a template's name takes in its arguments.
        let own = Span { end: span.start + text.len() as u32, ..span };
        let is_written = match span.expansion == ExpansionId::default() {
            true => own.end <= span.end,
            false => own.end <= span.end && sources.spelling(own) == text.as_bytes(),
        };
        let place = if is_written { own } else { sources.origin(span) };
        let (is_member, is_declaration, entity) = (false, false, None);
        Occurrence { name, span, at: place.start..place.end, is_written, is_member, is_declaration, entity }
    }

    pub fn as_entity(&self) -> Entity {
        (self.name, self.at.start)
    }
}

impl Names {
    pub fn occurrence(&self, declaration: &Declaration) -> &Occurrence {
        &self.occurrences[declaration.occurrence]
    }

    pub fn declarations_of(&self, entity: Entity) -> impl Iterator<Item = &Declaration> {
        self.declarations.iter().filter(move |declaration| self.occurrence(declaration).entity == Some(entity))
    }

    pub fn functions_named(&self, name: Symbol) -> impl Iterator<Item = &Declaration> {
        let is_function = |declaration: &&Declaration| matches!(declaration.kind, Kind::Function | Kind::Template);
        self.declarations
            .iter()
            .filter(is_function)
            .filter(move |declaration| self.occurrence(declaration).name == name)
    }

    /// The first declarations are those of `record.macros`, in order.
    pub fn of_macros(record: &Record, sources: &SourceMap, symbols: &Symbols) -> Names {
        let (mut names, mut by_place) = (Names::default(), FxHashMap::default());
        for (index, (name, _)) in record.macros.iter().enumerate() {
            let own = Occurrence::new(name.text, name.span, sources, symbols);
            let (entity, extent) = (own.as_entity(), own.at.clone());
            by_place.insert(name.span.start, entity);
            names.occurrences.push(Occurrence { is_declaration: true, entity: Some(entity), ..own });
            let (kind, parent, scope) = (Kind::Macro, None, None);
            names.declarations.push(Declaration {
                occurrence: index,
                kind,
                is_definition: true,
                parent,
                extent,
                scope,
            });
        }
        let calls = sources.expansions().iter().map(|expansion| (expansion.call, expansion.definition));
        for (call, definition) in calls.chain(record.mentions.iter().copied()) {
            let Some(&entity) = by_place.get(&definition.start) else { continue };
            names
                .occurrences
                .push(Occurrence { entity: Some(entity), ..Occurrence::new(entity.0, call, sources, symbols) });
        }
        names
    }

    /// Binds members and functions. The templates of one name are one entity, and each overload is one.
    pub fn bind_by_types(&mut self, facts: &Facts, program: &Program, sources: &SourceMap, symbols: &Symbols) {
        let (mut by_id, mut templates) = (FxHashMap::default(), FxHashMap::default());
        // None if there are several.
        let mut only: FxHashMap<Symbol, Option<Entity>> = FxHashMap::default();
        for declaration in &self.declarations {
            let occurrence = &mut self.occurrences[declaration.occurrence];
            let own = occurrence.as_entity();
            let entity = match (declaration.kind, facts.functions(occurrence.span).next()) {
                (Kind::Template, _) => *templates.entry(own.0).or_insert(own),
                (Kind::Function, Some(id)) => *by_id.entry(id).or_insert(own),
                (Kind::Function, None) => own,
                _ => continue,
            };
            occurrence.entity = Some(entity);
            only.entry(own.0).or_insert(Some(entity)).take_if(|earlier| *earlier != entity);
        }
        let mut others = Vec::new();
        for occurrence in self.occurrences.iter_mut().filter(|occurrence| occurrence.entity.is_none()) {
            let name = occurrence.name;
            let entity_of = |fact| match fact {
                Fact::Member { declared_at, .. } => {
                    Some(Occurrence::new(name, declared_at, sources, symbols).as_entity())
                }
                Fact::Function(id) if program.functions[id.0].is_library => None,
                Fact::Function(id) => by_id.get(&id).or(templates.get(&name)).copied(),
                _ => None,
            };
            let mut entities: Vec<Entity> = facts.at(occurrence.span).filter_map(entity_of).collect();
            entities.sort_by_key(|entity| entity.1);
            entities.dedup();
            let is_unchecked = !occurrence.is_member && facts.at(occurrence.span).next().is_none();
            let guess =
                || only.get(&name).copied()?.filter(|_| lanewright_stdlib::lookup(symbols.text(name)).is_none());
            occurrence.entity = entities.pop().or_else(|| is_unchecked.then(guess)?);
            others.extend(entities.into_iter().map(|entity| Occurrence { entity: Some(entity), ..occurrence.clone() }));
        }
        self.occurrences.extend(others);
    }
}
