//! Paths and `file:` URIs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b':');

/// Nothing for another scheme, such as that of a document which was never saved.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8_lossy();
    // What is left of `//host/path` is a path too, on Windows.
    let local = ["//localhost/", "///"].iter().find_map(|host| rest.strip_prefix(host));
    Some(match local {
        Some(path) if cfg!(windows) => path.into(),
        Some(path) => Path::new("/").join(path),
        None => rest.as_ref().into(),
    })
}

pub fn of_path(path: &Path) -> String {
    let mut text = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        text = text.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/");
    }
    let authority = ["///", "//", ""][text.bytes().take(2).take_while(|&byte| byte == b'/').count()];
    format!("file:{authority}{}", utf8_percent_encode(&text, ESCAPED))
}
