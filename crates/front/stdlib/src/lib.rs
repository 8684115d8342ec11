//! The ISPC standard library, as source indexed by name.
//!
//! `build.rs` expands the macros of `library/` and files each declaration under its name, so that a compilation reads
//! only what it uses.

static DECLARATIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/index.rs"));

/// The declarations of `name`, free of macros: all overloads of a function, a struct or a constant.
pub fn lookup(name: &str) -> Option<&'static str> {
    DECLARATIONS.binary_search_by_key(&name, |entry| entry.0).ok().map(|index| DECLARATIONS[index].1)
}

/// Every name that [`lookup`] knows, sorted. Those that start with `__` are the library's own helpers.
pub fn names() -> impl Iterator<Item = &'static str> {
    DECLARATIONS.iter().map(|entry| entry.0)
}

/// The headers that come with the compiler, as names and texts.
pub fn headers() -> &'static [(&'static str, &'static str)] {
    macro_rules! files {
        ($($name:literal)*) => { &[$(($name, include_str!(concat!("../include/", $name)))),*] };
    }
    files!("amx.isph" "short_vec.isph" "intrinsics/xmmintrin.isph" "intrinsics/emmintrin.isph" "intrinsics/floats.isph"
           "intrinsics/sse.isph" "intrinsics/sse2.isph")
}
