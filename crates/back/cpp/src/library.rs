//! Chooses the helpers that a file needs.
//!
//! In the files of `library/`, a line `//: a b` starts the piece that defines `a` and `b`. A piece needs the earlier
//! pieces whose names it mentions.

use rustc_hash::FxHashSet;

pub const PRELUDE: &str = include_str!("../library/prelude.h");

const FILES: [&str; 7] = [
    include_str!("../library/vector.h"),
    include_str!("../library/masks.h"),
    include_str!("../library/integers.h"),
    include_str!("../library/floats.h"),
    include_str!("../library/memory.h"),
    include_str!("../library/lanes.h"),
    include_str!("../library/system.h"),
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

pub fn helpers_for(code: &str) -> String {
    let mut wanted: FxHashSet<&str> = code.split("lw::").skip(1).filter_map(|rest| words(rest).next()).collect();
    // An operator has no name to look for.
    if wanted.contains("vec") || wanted.contains("mask") {
        wanted.insert("operators");
    }
    let pieces: Vec<_> = FILES.iter().flat_map(|file| file.split("\n//: ").skip(1)).collect();
    let mut chosen = Vec::new();
    for (names, text) in pieces.iter().rev().filter_map(|piece| piece.split_once('\n')) {
        if words(names).any(|name| !name.is_empty() && wanted.contains(name)) {
            wanted.extend(text.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(words));
            chosen.push(text);
        }
    }
    chosen.iter().rev().map(|text| format!("\n{}\n", text.trim_end())).collect()
}
