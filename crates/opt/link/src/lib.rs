//! Linking modules, and the passes of link time: internalizing, devirtualizing and merging functions.

mod constants;
mod devirtualize;
mod internalize;
mod linker;
mod merge;
mod relative_tables;
mod strip;
mod symbols;
mod type_tests;

pub use constants::merge_constants;
pub use devirtualize::devirtualize;
pub use internalize::internalize;
pub use linker::link;
pub use merge::merge_functions;
pub use relative_tables::make_tables_relative;
pub use strip::{remove_heap_profile, strip};
pub use type_tests::lower_type_tests;
