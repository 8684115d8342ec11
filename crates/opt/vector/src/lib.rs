//! Passes for SPMD code: masks, lane shapes, gathers and vector division.
//!
//! The pipeline runs them only on functions that have a [`Gang`](lanewright_ir::Gang).

mod access;
mod addresses;
mod arms;
mod blends;
mod choices;
mod contiguous;
mod division;
mod edges;
mod flags;
mod flatten;
mod gathers;
mod guesses;
mod idle;
mod indexed;
mod interleave;
mod masks;
mod narrow;
mod one_lane;
mod partial_accesses;
mod permutes;
mod records;
mod rows;
mod stack_stores;
mod stores;
mod strided;
mod uniform;
mod uniform_tests;
mod unmask;
mod versions;
mod widen_masks;
mod words;

pub use arms::simplify_blend_arms;
pub use blends::remove_dead_blends;
pub use choices::choose_vectors;
pub use contiguous::find_contiguous_accesses;
pub use division::expand_division;
pub use edges::test_adjacent_gathers;
pub use flags::flags_to_masks;
pub use flatten::flatten_masked_branches;
pub use gathers::{index_gathers, lower_gathers};
pub use guesses::test_strides;
pub use interleave::interleave_gangs;
pub use narrow::narrow_arithmetic;
pub use partial_accesses::lower_masked_accesses;
pub use permutes::split_permutes;
pub use rows::transpose_gathers;
pub use stack_stores::blend_stack_stores;
pub use stores::merge_masked_stores;
pub use strided::combine_strided_accesses;
pub use uniform::scalarize_uniform_values;
pub use unmask::unmask_loads;
pub use versions::version_accesses;
pub use widen_masks::widen_masks;
pub use words::merge_narrow_accesses;
