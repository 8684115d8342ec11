//! `lanewright cc`, `c++` and `cargo`: another compiler's front end, our optimizer, and LLVM's code generator.
//!
//! Each function is a whole command. It prints, runs programs, and may replace the process by one of them.

mod cargo;
mod cc;
mod optimizer;
mod process;

pub use cargo::{LINKER, LINKER_AS_GCC, RUSTC, cargo, linker, rustc};
pub use cc::{cc, cxx};

use std::io::{self, Write};

/// Writes to standard error. If that fails, there is nowhere left to say so.
fn tell(text: impl AsRef<[u8]>) {
    io::stderr().write_all(text.as_ref()).ok();
}

fn warn(message: &str) {
    tell(format!("lanewright: warning: {message}\n"));
}

/// Whether a list of patterns, with spaces between them, has the word. A `*` at a pattern's end stands for any rest.
fn is_listed(patterns: &str, word: &str) -> bool {
    let matches = |pattern: &str| pattern.strip_suffix('*').map_or(word == pattern, |start| word.starts_with(start));
    patterns.split_ascii_whitespace().any(matches)
}
