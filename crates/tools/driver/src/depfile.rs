//! The files that a compilation read, for build systems.

use std::path::{Path, PathBuf};

/// A rule in the syntax that Make and Ninja share. As with GCC's `-MT`, a target given as text is not escaped.
pub fn make_rule(target: &[u8], prerequisites: &[PathBuf]) -> Vec<u8> {
    let escaped: Vec<_> = prerequisites.iter().map(|path| escape(path)).collect();
    [target, b": ", &escaped.join(&b" \\\n "[..]), b"\n"].concat()
}

pub fn plain_list(paths: &[PathBuf]) -> Vec<u8> {
    paths.iter().flat_map(|path| [path.as_os_str().as_encoded_bytes(), b"\n"].concat()).collect()
}

pub fn escape(path: &Path) -> Vec<u8> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b' ' | b'\t' => {
                // Backslashes are literal, except before white space.
                let backslashes = text.iter().rev().take_while(|&&earlier| earlier == b'\\').count();
                text.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            b'#' => text.push(b'\\'),
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    text
}
