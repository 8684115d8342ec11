//! The flags of a file: from `compile_commands.json`, or else from the editor's settings.

use lanewright_driver::{Emit, Options};
use lanewright_preprocess::identity;
use lanewright_target::Target;
use serde_json::Value;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const DATABASE: &str = "compile_commands.json";

/// How the compiler reads its command line.
#[derive(Clone, Copy)]
pub struct CommandLine {
    pub split: fn(&str) -> Vec<OsString>,
    pub parse: fn(Vec<OsString>) -> Result<Options, String>,
}

#[derive(Clone)]
struct Command {
    folder: PathBuf,
    words: Vec<OsString>,
}

/// The commands for `.ispc` files.
type Database = Vec<(PathBuf, Command)>;

/// When a file was last written, and its length.
type Version = (SystemTime, u64);

pub struct Flags {
    reader: CommandLine,
    from_settings: Option<Command>,
    named_database: Option<PathBuf>,
    databases: HashMap<PathBuf, (Version, Result<Database, String>)>,
}

pub fn is_main_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ispc"))
}

impl CommandLine {
    /// From a list of words, or from one string.
    fn words(&self, value: &Value) -> Option<Vec<OsString>> {
        let list = value.as_array().map(|words| words.iter().filter_map(Value::as_str).map(OsString::from).collect());
        list.or_else(|| value.as_str().map(self.split))
    }

    fn read_database(&self, path: &Path) -> Result<Database, String> {
        let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
        let entries: Vec<Value> =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
        let command = |entry: &Value| {
            let folder = path.parent()?.join(entry["directory"].as_str().unwrap_or_default());
            let file = Some(folder.join(entry["file"].as_str()?)).filter(|file| is_main_file(file))?;
            let words = self.words(&entry["arguments"]).or_else(|| self.words(&entry["command"]))?;
            Some((identity(&file), Command { folder, words }))
        };
        Ok(entries.iter().filter_map(command).collect())
    }

    /// Of several targets, the best is the one that is analysed.
    fn options(&self, Command { folder, words }: Command) -> Result<(Options, Target), String> {
        let anchored = |word: OsString| match word.to_str().and_then(|word| word.strip_prefix('@')) {
            Some(file) => format!("@{}", folder.join(file).display()).into(),
            None => word,
        };
        let mut options = (self.parse)(words.into_iter().map(anchored).collect())?;
        options.include_paths.iter_mut().for_each(|path| *path = folder.join(&path));
        let target = *options.resolve_targets()?.last().expect("there is a target");
        Ok((Options { emit: Emit::Object, trace: None, ..options }, target))
    }
}

impl Flags {
    pub fn new(reader: CommandLine) -> Flags {
        Flags { reader, from_settings: None, named_database: None, databases: HashMap::new() }
    }

    /// Editors differ in whether the settings come under the server's name. Relative paths start at `root`.
    pub fn configure(&mut self, settings: &Value, root: &Path) {
        let settings = settings.get("lanewright").unwrap_or(settings);
        if settings.get("flags").or(settings.get("compileCommands")).is_none() {
            return;
        }
        let words = self.reader.words(&settings["flags"]).filter(|words| !words.is_empty());
        self.from_settings = words.map(|words| Command { folder: root.to_owned(), words });
        let named = settings["compileCommands"].as_str().filter(|path| !path.is_empty()).map(|path| root.join(path));
        self.named_database = named.map(|path| if path.is_dir() { path.join(DATABASE) } else { path });
    }

    fn database(&mut self, file: &Path) -> Result<&[(PathBuf, Command)], String> {
        let mut places =
            file.ancestors().skip(1).flat_map(|folder| [folder.join(DATABASE), folder.join("build").join(DATABASE)]);
        let Some(path) = self.named_database.clone().or_else(|| places.find(|path| path.is_file())) else {
            return Ok(&[]);
        };
        let unreadable = |error: &dyn std::fmt::Display| format!("cannot read `{}`: {error}", path.display());
        let version = fs::metadata(&path).and_then(|metadata| Ok((metadata.modified()?, metadata.len())));
        let version = version.map_err(|error| unreadable(&error))?;
        if self.databases.get(&path).is_none_or(|known| known.0 != version) {
            self.databases.insert(path.clone(), (version, self.reader.read_database(&path)));
        }
        self.databases[&path].1.as_deref().map_err(|error| unreadable(error))
    }

    /// A file with no command of its own, such as a header, borrows that of the nearest file.
    pub fn of(&mut self, file: &Path) -> Result<(Options, Target), String> {
        let (own, from_settings) = (identity(file), self.from_settings.clone());
        let nearness = |(other, _): &&(PathBuf, Command)| {
            let shared = other.components().zip(own.components()).take_while(|(a, b)| a == b).count();
            (shared, other.file_stem() == own.file_stem())
        };
        let nearest = self.database(file)?.iter().rev().max_by_key(nearness);
        let nearest = nearest.filter(|entry| entry.0 == own || !is_main_file(file) || from_settings.is_none());
        let command = nearest.map(|entry| entry.1.clone()).or(from_settings);
        self.reader.options(command.unwrap_or(Command { folder: PathBuf::new(), words: Vec::new() }))
    }
}
