//! Finding, loading and stacking files. A file is read once, however often it is included.

use crate::directive::Conditional;
use crate::lexer::{Lexer, spell};
use crate::{Preprocessor, identity, limits};
use lanewright_source::{FileId, Span, Symbol, Token, TokenKind};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

pub(crate) struct File {
    id: FileId,
    lexer: Lexer,
    /// Where quoted names are looked for first.
    directory: Option<PathBuf>,
    /// The offset of the first token.
    pub first_token: u32,
    pub once: bool,
    /// The macro of an `#ifndef` that holds the whole file.
    pub guard: Option<Symbol>,
}

pub(crate) struct Frame {
    pub file: usize,
    pub lexer: Lexer,
    pub conditionals: Vec<Conditional>,
}

#[derive(Default)]
pub(crate) struct Files {
    pub loaded: Vec<File>,
    pub stack: Vec<Frame>,
    pub included: Vec<PathBuf>,
    /// The offsets of the definitions that came as options.
    pub command_line: std::ops::Range<u32>,
    /// Under both the paths as found and the canonical ones.
    by_path: FxHashMap<PathBuf, usize>,
    by_builtin_name: FxHashMap<&'static str, usize>,
    inclusions: usize,
}

enum Found {
    Disk(PathBuf),
    Builtin(&'static str, &'static str),
}

impl Preprocessor<'_> {
    pub(crate) fn open_main(&mut self, name: &str, text: &[u8]) -> Option<()> {
        let main = self.load(name, text, Path::new(name).parent(), Span::default())?;
        self.files.by_path.insert(identity(name.as_ref()), main);
        self.open(main);
        let mut definitions = String::new();
        for option in self.options.macros.iter().filter(|_| !self.options.is_preprocessed) {
            let option = option.lines().next().unwrap_or_default();
            let (name, value) = option.split_once('=').unwrap_or((option, "1"));
            // The blank line takes the splice of a value that ends in a backslash.
            definitions += &format!("#define {name} {value}\n\n");
        }
        let file = self.load("<command line>", definitions.as_bytes(), None, Span::default())?;
        let start = self.files.loaded[file].first_token;
        self.files.command_line = start..start + definitions.len() as u32;
        self.open(file);
        Some(())
    }

    fn load(&mut self, name: &str, text: &[u8], directory: Option<&Path>, request: Span) -> Option<usize> {
        let is_utf16 = matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..]);
        let Some(id) = self.sources.add_file(name, if is_utf16 { b"" } else { text }) else {
            self.stop(request, "the source files together pass the limit of 4 GiB");
            return None;
        };
        let start = self.sources.start(id);
        if is_utf16 {
            self.stop(Span { start, end: start, ..Span::default() }, "this file is in UTF-16; save it as UTF-8");
            return None;
        }
        let mut lexer = Lexer::new(self.sources.text(id).clone(), start);
        lexer.peek();
        let (first_token, directory) = (lexer.here(), directory.map(Path::to_owned));
        self.files.loaded.push(File { id, lexer, directory, first_token, once: false, guard: None });
        Some(self.files.loaded.len() - 1)
    }

    fn open(&mut self, file: usize) {
        let lexer = self.files.loaded[file].lexer.clone();
        self.files.stack.push(Frame { file, lexer, conditionals: Vec::new() });
    }

    /// Leaves a file that has ended, and says whether there is more to read.
    pub(crate) fn close_file(&mut self) -> bool {
        let Some(frame) = self.files.stack.pop() else { return false };
        if let Some(span) = frame.lexer.unterminated_comment {
            self.error(span, "this comment has no closing `*/`");
        } else if let Some(conditional) = frame.conditionals.last() {
            self.error(conditional.span, "this conditional has no `#endif`");
        }
        !self.stopped && !self.files.stack.is_empty()
    }

    /// The name in `"name"` or `<name>`, which macros may spell, and whether it is quoted.
    fn header_name(&mut self, directive: Token, tokens: &[Token]) -> Option<(String, bool)> {
        let is_computed = tokens.first().is_some_and(|first| first.kind == TokenKind::Identifier);
        if self.expander.nesting >= limits::ARGUMENT_NESTING {
            self.stop(
                directive.span,
                format!("macro calls nest past the limit of {} levels", limits::ARGUMENT_NESTING),
            );
        }
        let tokens = if is_computed { self.expand_tokens(tokens) } else { tokens.to_vec() };
        let text = match tokens.first() {
            Some(&first) if first.kind == TokenKind::String => self.text(first).to_owned(),
            _ => spell(tokens, self.symbols),
        };
        match text.as_bytes() {
            [open @ b'"', _, .., b'"'] | [open @ b'<', _, .., b'>'] => {
                Some((text[1..text.len() - 1].to_owned(), *open == b'"'))
            }
            _ => self.fail(directive.span, "expected a file name, as \"name\" or <name>"),
        }
    }

    /// With `next`, only the folders after that of the current file are searched.
    fn find(&self, name: &str, quoted: bool, next: bool) -> Option<Found> {
        let own = self.files.loaded[self.files.stack.last()?.file].directory.as_ref();
        let paths = &self.options.include_paths;
        let passed = paths.iter().position(|path| next && own.is_some_and(|own| own.starts_with(path)));
        let directories = own.filter(|_| quoted && !next).into_iter().chain(&paths[passed.map_or(0, |at| at + 1)..]);
        let absolute = Path::new(name).is_absolute().then(|| PathBuf::from(name));
        let mut candidates = absolute.into_iter().chain(directories.map(|directory| directory.join(name)));
        let exists = |path: &PathBuf| {
            self.files.by_path.contains_key(path) || path.is_file() || self.options.overlay.get(path).is_some()
        };
        candidates.find(exists).map(Found::Disk).or_else(|| {
            self.options.builtin_files.iter().find(|file| file.0 == name).map(|file| Found::Builtin(file.0, file.1))
        })
    }

    pub(crate) fn has_include(&mut self, operator: Token, tokens: &[Token]) -> Option<bool> {
        let (name, quoted) = self.header_name(operator, tokens)?;
        Some(self.find(&name, quoted, false).is_some())
    }

    pub(crate) fn include(&mut self, directive: Token, tokens: &[Token]) -> Option<()> {
        let (name, quoted) = self.header_name(directive, tokens)?;
        let span = tokens[0].span;
        let file = match self.find(&name, quoted, self.text(directive) == "include_next") {
            Some(Found::Disk(path)) => self.load_from_disk(path, span)?,
            Some(Found::Builtin(name, text)) => match self.files.by_builtin_name.get(name) {
                Some(&file) => file,
                None => {
                    let file = self.load(name, text.as_bytes(), None, span)?;
                    self.files.by_builtin_name.insert(name, file);
                    file
                }
            },
            None => {
                self.error(span, format!("cannot find the file `{name}` to include"));
                self.stopped |= !self.options.is_for_editor;
                self.record.is_incomplete = true;
                return None;
            }
        };
        let File { id, once, guard, .. } = self.files.loaded[file];
        self.record.includes.extend(self.options.is_for_editor.then_some((span, id)));
        if once || guard.is_some_and(|guard| self.macros.get(guard).is_some()) {
            return Some(());
        }
        self.files.inclusions += 1;
        if self.files.inclusions > limits::INCLUSIONS {
            self.stop(span, format!("files are included more than the limit of {} times", limits::INCLUSIONS));
        } else if self.files.stack.len() < limits::INCLUDE_NESTING {
            self.open(file);
        } else if self.files.stack.iter().any(|frame| frame.file == file) {
            self.stop(span, format!("include cycle: `{name}` includes itself; it may need `#pragma once`"));
        } else {
            self.stop(span, format!("includes nest past the limit of {} levels", limits::INCLUDE_NESTING));
        }
        Some(())
    }

    fn load_from_disk(&mut self, path: PathBuf, span: Span) -> Option<usize> {
        if let Some(&file) = self.files.by_path.get(&path) {
            return Some(file);
        }
        let canonical = std::fs::canonicalize(&path).unwrap_or_else(|_| identity(&path));
        let file = match self.files.by_path.get(&canonical) {
            Some(&file) => file,
            None => {
                let in_memory = self.options.overlay.get(&path).map(|text| text.to_vec());
                let text = in_memory
                    .map_or_else(|| std::fs::read(&path), Ok)
                    .map_err(|error| self.stop(span, format!("cannot read `{}`: {error}", path.display())))
                    .ok()?;
                self.files.included.push(path.clone());
                self.load(&path.to_string_lossy(), &text, path.parent(), span)?
            }
        };
        self.files.by_path.extend([(path, file), (canonical, file)]);
        Some(file)
    }
}
