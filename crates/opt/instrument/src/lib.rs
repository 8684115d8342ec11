//! Passes that add code which the source does not spell out.

mod flush_to_zero;
mod sanitize;

pub use flush_to_zero::flush_subnormals;
pub use sanitize::sanitize_accesses;
