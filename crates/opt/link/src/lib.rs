//! Linking modules, and the passes of link time: internalizing, devirtualizing and merging functions.

mod devirtualize;
mod internalize;
mod linker;
mod merge;
mod symbols;
mod type_tests;

pub use devirtualize::devirtualize;
pub use internalize::internalize;
pub use linker::link;
pub use merge::merge_functions;
pub use type_tests::lower_type_tests;
