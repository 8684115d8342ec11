//! Output files, written whole or not at all.
//!
//! Every file is first written beside its place under a temporary name, and only when all are complete are they
//! renamed. A device or a pipe cannot be replaced, so it is written directly, between those two steps.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

#[derive(Debug, Default)]
pub struct Outputs {
    files: Vec<(PathBuf, Vec<u8>)>,
    inputs: Vec<PathBuf>,
}

impl Outputs {
    /// The path `-` stands for standard output.
    pub fn add(&mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) {
        self.files.push((path.into(), contents.into()));
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Names a file that was read, and so must not be written.
    pub fn protect(&mut self, input: &Path) {
        self.inputs.extend(input.canonicalize());
    }

    pub fn write(self, standard_output: &mut dyn Write) -> Result<(), String> {
        let failure = |path: &Path, error: io::Error| format!("cannot write `{}`: {error}", path.display());
        let (streams, files): (Vec<_>, Vec<_>) = self.files.iter().partition(|(path, _)| is_stream(path));
        let mut staged: Vec<(&Path, PathBuf, NamedTempFile)> = Vec::new();
        for (path, contents) in files {
            let place = resolve(path).map_err(|error| failure(path, error))?;
            if self.inputs.contains(&place) {
                return Err(format!("the output `{}` is also an input", path.display()));
            }
            if staged.iter().any(|earlier| earlier.1 == place) {
                return Err(format!("two outputs are both named `{}`", path.display()));
            }
            let file = stage(&place, contents).map_err(|error| failure(path, error))?;
            staged.push((path, place, file));
        }
        for (path, contents) in streams {
            let written = match path == Path::new("-") {
                true => standard_output.write_all(contents).and_then(|()| standard_output.flush()),
                false => OpenOptions::new().append(true).open(path).and_then(|mut stream| stream.write_all(contents)),
            };
            written.map_err(|error| failure(path, error))?;
        }
        for (path, place, file) in staged {
            file.persist(place).map_err(|error| failure(path, error.error))?;
        }
        Ok(())
    }
}

/// Whatever is not a plain file or a free name. A folder counts, so that it fails before anything is replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    path == Path::new("-")
        || (cfg!(windows) && ["NUL", "CON"].iter().any(|device| path.as_os_str().eq_ignore_ascii_case(device)))
        || descriptors.iter().any(|prefix| path.starts_with(prefix))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// The file that `path` leads to, so that a symbolic link stays one.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
            match fs::read_link(path) {
                Ok(target) => resolve(&folder.join(target)),
                Err(_) => Ok(folder.canonicalize()?.join(path.file_name().ok_or(error)?)),
            }
        }
        resolved => resolved,
    }
}

fn stage(place: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = place.parent().expect("a resolved file is in a folder");
    // Opened as any new file is, so that the umask decides who may read it.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut file = tempfile::Builder::new().prefix(".lanewright").make_in(folder, create)?;
    file.as_file_mut().write_all(contents)?;
    Ok(file)
}
