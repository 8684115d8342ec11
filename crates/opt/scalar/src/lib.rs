//! Passes over one function's values, memory and flow graph.

mod alignment;
mod cfg;
mod constants;
mod dead_code;
mod dead_stores;
mod errno_calls;
mod exact_floats;
mod forms;
mod guesses;
mod gvn;
mod hints;
mod jump_threading;
mod memcpy;
mod motion;
mod object_size;
mod promote;
mod reassociate;
mod reciprocals;
mod signs;
mod sink;
mod sroa;
mod tail_calls;

pub use alignment::{align_by_assumptions, infer_alignment};
pub use cfg::{merge_stores, merge_tails, simplify_cfg};
pub use constants::propagate_constants;
pub use dead_code::{remove_dead_code, remove_unused};
pub use dead_stores::remove_dead_stores;
pub use errno_calls::guard_errno_calls;
pub use exact_floats::compute_on_integers;
pub use forms::{close_loops, demote_registers, lower_switches, merge_returns, name_values, split_critical_edges};
pub use guesses::guess_branches;
pub use gvn::{number_values, number_values_locally, propagate_conditions};
pub use hints::{drop_assumptions, lower_constant_intrinsics, lower_expect};
pub use jump_threading::thread_jumps;
pub use memcpy::optimize_copies;
pub use motion::{
    delay_automatic_initialization, pair_divisions, sink_into_cold_blocks, speculate_arms, speculate_divergent_arms,
};
pub use promote::promote_allocas;
pub use reassociate::reassociate;
pub use reciprocals::share_reciprocals;
pub use signs::flip_signs;
pub use sink::sink_instructions;
pub use sroa::split_allocas;
pub use tail_calls::{loop_tail_recursion, optimize_tail_calls};
