//! The ISPC standard library, as source indexed by name.
//!
//! `build.rs` expands the macros of `library/` and files each declaration under its name, so that a compilation reads
//! only what it uses.

include!(concat!(env!("OUT_DIR"), "/index.rs"));

fn find(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.binary_search_by_key(&name, |entry| entry.0).ok().map(|index| table[index].1)
}

/// The declarations of `name`, free of macros: all overloads of a function, a struct or a constant.
pub fn lookup(name: &str) -> Option<&'static str> {
    find(DECLARATIONS, name)
}

/// Every name that [`lookup`] knows, sorted. Those that start with `__` are the library's own helpers.
pub fn names() -> impl Iterator<Item = &'static str> {
    DECLARATIONS.iter().map(|entry| entry.0)
}

/// The headers that come with the compiler, as names and texts.
pub fn headers() -> &'static [(&'static str, &'static str)] {
    HEADERS
}
