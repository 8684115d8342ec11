//! Passes for GPU kernels.

mod address_spaces;
mod target;

pub use address_spaces::infer_address_spaces;
