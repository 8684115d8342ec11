//! Passes for SPMD code: masks, lane shapes, gathers and vector division.
//!
//! The pipeline runs them only on functions that have a [`Gang`](lanewright_ir::Gang).

mod access;
mod arms;
mod blends;
mod contiguous;
mod division;
mod edges;
mod flatten;
mod gathers;
mod idle;
mod indexed;
mod interleave;
mod masks;
mod narrow;
mod partial_accesses;
mod rows;
mod stack_stores;
mod strided;
mod uniform;
mod unmask;
mod versions;
mod widen_masks;

pub use arms::simplify_blend_arms;
pub use blends::remove_dead_blends;
pub use contiguous::find_contiguous_accesses;
pub use division::expand_division;
pub use edges::test_adjacent_gathers;
pub use flatten::flatten_masked_branches;
pub use gathers::{index_gathers, lower_gathers};
pub use interleave::interleave_gangs;
pub use narrow::narrow_arithmetic;
pub use partial_accesses::lower_masked_accesses;
pub use rows::transpose_gathers;
pub use stack_stores::blend_stack_stores;
pub use strided::combine_strided_accesses;
pub use uniform::scalarize_uniform_values;
pub use unmask::unmask_loads;
pub use versions::version_accesses;
pub use widen_masks::widen_masks;
