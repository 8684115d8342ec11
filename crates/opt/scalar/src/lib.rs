//! Passes over one function's values, memory and flow graph.

mod cfg;
mod constants;
mod dead_code;
mod dead_stores;
mod gvn;
mod hints;
mod jump_threading;
mod memcpy;
mod object_size;
mod promote;
mod reassociate;
mod sink;
mod sroa;
mod tail_calls;

pub use cfg::simplify_cfg;
pub use constants::propagate_constants;
pub use dead_code::{remove_dead_code, remove_unused};
pub use dead_stores::remove_dead_stores;
pub use gvn::{number_values, number_values_locally, propagate_conditions};
pub use hints::{drop_assumptions, lower_constant_intrinsics, lower_expect};
pub use jump_threading::thread_jumps;
pub use memcpy::optimize_copies;
pub use promote::promote_allocas;
pub use reassociate::reassociate;
pub use sink::sink_instructions;
pub use sroa::split_allocas;
pub use tail_calls::optimize_tail_calls;
