//! The open documents, and the other ISPC files under the editor's folders.

use crate::analysis::{Analysis, Input, Place};
use crate::flags::{CommandLine, Flags, is_main_file};
use crate::lines::Lines;
use crate::uri;
use lanewright_driver::{Options, Overlay, Source};
use lanewright_preprocess::identity;
use lanewright_target::Target;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

const EXTENSIONS: [&str; 3] = ["ispc", "isph", "ih"];
/// How many files and folders a search of the workspace looks at.
const MAX_ENTRIES: usize = 200_000;

pub struct Document {
    path: PathBuf,
    identity: PathBuf,
    text: String,
    pub version: Value,
    analysis: Option<Rc<Analysis>>,
    pub is_published: bool,
}

pub struct Workspace {
    /// By their URIs.
    pub documents: BTreeMap<String, Document>,
    pub roots: Vec<PathBuf>,
    pub flags: Flags,
}

impl Document {
    /// The compiler drops a byte order mark, but one that the editor sends has a column. A space keeps it.
    fn bytes(&self) -> Vec<u8> {
        self.text.strip_prefix('\u{feff}').map_or_else(|| self.text.clone(), |rest| format!(" {rest}")).into_bytes()
    }

    fn forget(&mut self) {
        (self.analysis, self.is_published) = (None, false);
    }
}

impl Workspace {
    pub fn new(reader: CommandLine) -> Workspace {
        Workspace { documents: BTreeMap::new(), roots: Vec::new(), flags: Flags::new(reader) }
    }

    pub fn root(&self) -> PathBuf {
        self.roots.first().cloned().unwrap_or_default()
    }

    pub fn open(&mut self, uri: &str, text: &str, version: Value) {
        let path = uri::to_path(uri).unwrap_or_else(|| self.root().join(uri.replace(['/', '\\', ':'], "-")));
        let (identity, text) = (identity(&path), text.to_owned());
        self.documents
            .insert(uri.to_owned(), Document { path, identity, text, version, analysis: None, is_published: false });
        self.changed(uri);
    }

    pub fn edit(&mut self, uri: &str, changes: &[Value], version: Value) {
        let Some(document) = self.documents.get_mut(uri) else { return };
        for change in changes {
            let Some(text) = change["text"].as_str() else { continue };
            let lines = change["range"].is_object().then(|| Lines::new(document.text.as_bytes()));
            let [start, end] = ["start", "end"].map(|key| lines.as_ref()?.offset(&change["range"][key]));
            let (start, end) = start.zip(end).unwrap_or((0, document.text.len()));
            document.text.replace_range(start.min(end)..end.max(start), text);
        }
        document.version = version;
        self.changed(uri);
    }

    pub fn close(&mut self, uri: &str) {
        self.changed(uri);
        self.documents.remove(uri);
    }

    /// Forgets what rests on a document. One that lacks a header may have been waiting for this one.
    fn changed(&mut self, uri: &str) {
        let Some(path) = self.documents.get(uri).map(|document| document.identity.clone()) else { return };
        let depends = |analysis: &Rc<Analysis>| analysis.record.is_incomplete || analysis.file_of(&path).is_some();
        for document in self.documents.values_mut() {
            if document.identity == path || document.analysis.as_ref().is_some_and(depends) {
                document.forget();
            }
        }
    }

    pub fn forget_all(&mut self) {
        self.documents.values_mut().for_each(Document::forget);
    }

    pub fn overlay(&self) -> Overlay {
        let mut overlay = Overlay::default();
        for document in self.documents.values() {
            overlay.insert(&document.path, document.bytes());
            overlay.insert(&document.identity, document.bytes());
        }
        overlay
    }

    /// Nothing if the file is neither in the overlay nor readable.
    pub fn analyse(&mut self, path: &Path, overlay: &Arc<Overlay>) -> Option<Analysis> {
        let text = overlay.get(path).map(|text| text.to_vec()).or_else(|| fs::read(path).ok())?;
        let (flags, problem) =
            self.flags.of(path).map_or_else(|problem| (None, Some(problem)), |flags| (Some(flags), None));
        let (options, target) = flags.unwrap_or_else(|| (Options::default(), Target::host()));
        let (source, options) =
            (Source { path: Some(path.to_owned()), text }, Options { overlay: Arc::clone(overlay), ..options });
        Some(Analysis::new(Input { source, options, target }, problem))
    }

    /// Of an open document, or else of the file.
    pub fn analysis(&mut self, uri: &str) -> Option<Rc<Analysis>> {
        let document = self.documents.get(uri);
        if let Some(analysis) = document.and_then(|document| document.analysis.clone()) {
            return Some(analysis);
        }
        let path = document
            .map(|document| document.path.clone())
            .or_else(|| uri::to_path(uri).filter(|path| path.is_file()))?;
        let analysis = Rc::new(self.analyse(&path, &Arc::new(self.overlay()))?);
        self.documents.get_mut(uri).into_iter().for_each(|document| document.analysis = Some(Rc::clone(&analysis)));
        Some(analysis)
    }

    /// As the editor spells it, if it has the file open.
    pub fn uri(&self, identity: &Path) -> String {
        let open = self.documents.iter().find(|entry| entry.1.identity == identity);
        open.map_or_else(|| uri::of_path(identity), |entry| entry.0.clone())
    }

    pub fn location(&self, (place, range): (Place, Value)) -> Value {
        json!({ "uri": self.uri(&place.path), "range": range })
    }

    /// The ISPC files whose text holds `word`, with headers last.
    pub fn files_with(&self, word: &str, overlay: &Overlay) -> Vec<PathBuf> {
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = self.roots.iter().flat_map(|root| walkdir::WalkDir::new(root).into_iter().filter_entry(is_shown));
        let paths = entries.take(MAX_ENTRIES).flatten().map(walkdir::DirEntry::into_path);
        let paths =
            paths.filter(|path| path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known)));
        let open = self.documents.values().map(|document| document.identity.clone());
        let mut paths: Vec<_> = paths.filter(|path| path.is_file()).map(|path| identity(&path)).chain(open).collect();
        paths.sort_by_cached_key(|path| (!is_main_file(path), path.clone()));
        paths.dedup();
        let holds = |text: &[u8]| String::from_utf8_lossy(text).contains(word);
        paths.retain(|path| {
            overlay.get(path).map_or_else(|| fs::read(path).is_ok_and(|text| holds(&text)), |text| holds(text))
        });
        paths
    }
}
