//! Texts in memory that stand in for files, such as an editor's unsaved ones.

use rustc_hash::FxHashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A text hides the file at its path, which need not exist.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// Most look-ups end at the name, with no call to the system.
    by_file_name: FxHashMap<OsString, FxHashMap<PathBuf, Arc<[u8]>>>,
}

impl Overlay {
    pub fn insert(&mut self, path: &Path, text: impl Into<Arc<[u8]>>) {
        let name = path.file_name().unwrap_or_default().to_owned();
        self.by_file_name.entry(name).or_default().insert(identity(path), text.into());
    }

    pub fn get(&self, path: &Path) -> Option<&Arc<[u8]>> {
        self.by_file_name.get(path.file_name()?)?.get(&identity(path))
    }
}

/// The one path of a file that may have many: the canonical one, as far as its folders exist.
pub fn identity(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = path.ancestors().find_map(|part| Some((part.canonicalize().ok()?, part.components().count())));
    let (mut identity, known) = existing.unwrap_or_default();
    for component in path.components().skip(known) {
        match component {
            Component::ParentDir => drop(identity.pop()),
            other => identity.push(other),
        }
    }
    identity
}
