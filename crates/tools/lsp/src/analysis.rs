//! All that the front end learns of one file and of those that it includes.
//!
//! Offsets are those of the source map, in which the file itself comes first.

use crate::lines::Lines;
use crate::names::{Entity, Facts, Names, Occurrence};
use crate::{hints, walk};
use lanewright_driver::stages::{Reporter, for_checker, for_preprocessor};
use lanewright_driver::{Options, Source};
use lanewright_preprocess::{Record, identity, preprocess, written_tokens};
use lanewright_sema::Program;
use lanewright_source::{Diagnostic, FileId, Severity, SourceMap, Span, Symbols, Token};
use lanewright_target::Target;
use serde_json::Value;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const MAIN: FileId = FileId(0);

/// What was analysed.
pub struct Input {
    pub source: Source,
    pub options: Options,
    pub target: Target,
}

#[derive(Default)]
struct File {
    path: OnceCell<Option<PathBuf>>,
    lines: OnceCell<Lines>,
}

pub struct Analysis {
    pub sources: SourceMap,
    pub symbols: Symbols,
    pub record: Record,
    pub diagnostics: Vec<Diagnostic>,
    pub program: Program,
    pub facts: Facts,
    pub names: Names,
    pub hints: Arc<hints::Pending>,
    included: Vec<PathBuf>,
    files: Vec<File>,
}

/// Some bytes of a file, in any analysis.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub path: PathBuf,
    pub start: usize,
    pub end: usize,
}

impl Analysis {
    /// `problem` is what was wrong with the flags.
    pub fn new(input: Input, problem: Option<String>) -> Analysis {
        let Input { source, options, target } = &input;
        let (mut sources, mut symbols) = (SourceMap::default(), Symbols::default());
        let settings = lanewright_preprocess::Options { is_for_editor: true, ..for_preprocessor(*target, options) };
        let expanded = preprocess(&source.name(), &source.text, &settings, &mut sources, &mut symbols);
        let settings = for_checker(*target, options);
        let tree = lanewright_sema::parse(&expanded.tokens, &mut symbols, &settings, true);
        let mut names = Names::of_macros(&expanded.record, &sources, &symbols);
        walk::add_names(&tree.items, &mut names, &sources, &symbols);
        let survey = lanewright_sema::survey(tree, &mut symbols, &settings);
        let facts = Facts::new(survey.facts);
        names.bind_by_types(&facts, &survey.program, &sources, &symbols);

        let mut diagnostics = expanded.diagnostics;
        let reported: Vec<Span> = diagnostics.iter().map(|diagnostic| diagnostic.span).collect();
        // A missing header would make an error of every name that it declares.
        let is_news = |diagnostic: &Diagnostic| !expanded.record.is_incomplete && !reported.contains(&diagnostic.span);
        diagnostics.extend(survey.diagnostics.into_iter().filter(is_news));
        let reporter = Reporter::new(sources, &options.warnings, &expanded.tokens, &symbols);
        diagnostics.retain(|diagnostic| !reporter.is_silenced(diagnostic));
        diagnostics.iter_mut().filter(|_| options.warnings.as_errors).for_each(|one| one.severity = Severity::Error);
        diagnostics.extend(
            problem.map(|problem| Diagnostic::warning(Span::default(), format!("the flags are ignored: {problem}"))),
        );
        Analysis {
            files: reporter.sources.files().map(|_| File::default()).collect(),
            sources: reporter.sources,
            symbols,
            record: expanded.record,
            diagnostics,
            program: survey.program,
            facts,
            names,
            hints: Arc::new(hints::Pending::new(input)),
            included: expanded.included,
        }
    }

    pub fn lines(&self, file: FileId) -> &Lines {
        self.files[file.0 as usize].lines.get_or_init(|| Lines::new(self.sources.text(file)))
    }

    /// None for the compiler's own headers and macros.
    pub fn path(&self, file: FileId) -> Option<&Path> {
        let find = || {
            let name = Path::new(self.sources.name(file));
            (file == MAIN || self.included.iter().any(|path| path == name)).then(|| identity(name))
        };
        self.files[file.0 as usize].path.get_or_init(find).as_deref()
    }

    pub fn file_of(&self, path: &Path) -> Option<FileId> {
        let may_be = |&file: &FileId| Path::new(self.sources.name(file)).file_name() == path.file_name();
        let mut files = self.sources.files();
        files.find(|file| (*file == MAIN || may_be(file)) && self.path(*file) == Some(path))
    }

    /// The file that the offsets start in, and what they are there.
    pub fn localize(&self, range: &Range<u32>) -> Option<(FileId, Range<usize>)> {
        let file = self.sources.file_at(range.start)?;
        let (start, length) = (self.sources.start(file), self.sources.text(file).len());
        Some((file, (range.start - start) as usize..((range.end.max(range.start) - start) as usize).min(length)))
    }

    pub fn in_main(&self, range: &Range<u32>) -> Option<Range<usize>> {
        self.localize(range).filter(|found| found.0 == MAIN).map(|found| found.1)
    }

    /// With its range in the protocol's terms.
    pub fn place(&self, range: &Range<u32>) -> Option<(Place, Value)> {
        let (file, Range { start, end }) = self.localize(range)?;
        Some((Place { path: self.path(file)?.to_owned(), start, end }, self.lines(file).range(start..end)))
    }

    /// From an offset within the main file.
    pub fn globalize(&self, offset: usize) -> u32 {
        self.sources.start(MAIN) + offset as u32
    }

    /// Those of the name at a place in the main file. A name in a macro or a template may have several.
    pub fn occurrences_at(&self, offset: usize) -> impl Iterator<Item = &Occurrence> {
        let word = self.lines(MAIN).word_at(offset);
        let start = self.globalize(word.start);
        self.names.occurrences.iter().filter(move |one| one.at.start == start && one.is_written && !word.is_empty())
    }

    pub fn entities_at(&self, offset: usize) -> Vec<Entity> {
        let mut entities: Vec<_> = self.occurrences_at(offset).filter_map(|occurrence| occurrence.entity).collect();
        entities.sort_by_key(|entity| entity.1);
        entities.dedup();
        entities
    }

    /// Their symbols mean nothing: [`Analysis::spelling`] gives their text.
    pub fn written_tokens(&self, file: FileId) -> Vec<Token> {
        written_tokens(Arc::clone(self.sources.text(file)), self.sources.start(file), &mut Symbols::default())
    }

    pub fn spelling(&self, token: &Token) -> &str {
        std::str::from_utf8(self.sources.spelling(token.span)).unwrap_or_default()
    }

    pub fn error_count(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
    }
}
