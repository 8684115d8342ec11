//! Passes over the whole module: inlining, attributes, globals and arguments.

mod all_lanes;
mod arguments;
mod array_alignment;
mod attribute_table;
mod attributes;
mod by_value;
mod call_graph;
mod callers;
mod dead_globals;
mod effects;
mod forced;
mod globals;
mod inline;
mod intrinsics;
mod library;
mod lowering;
mod plain_calls;
mod ranges;
mod references;
mod stack_arguments;
mod strict;
mod switch_tables;

pub use all_lanes::clone_for_all_lanes;
pub use arguments::{Simplify, propagate_arguments, remove_dead_arguments};
pub use array_alignment::align_arrays;
pub use attribute_table::{after_merging, merging_key};
pub use attributes::{Deduced, deduce_attributes};
pub use by_value::promote_arguments;
pub use call_graph::CallGraph;
pub use callers::{deduce_from_callers, list_callees};
pub use dead_globals::{drop_available_externally, remove_dead_globals};
pub use effects::spread_effects;
pub use forced::{ForcedAttribute, force_attributes};
pub use globals::{optimize_globals, unescaped_variables};
pub use inline::{Inlined, Inliner, Policy};
pub use intrinsics::annotate_intrinsics;
pub use library::annotate_library_functions;
pub use lowering::{lower_intrinsics, refuse_unlowered_intrinsics};
pub use plain_calls::call_plainly;
pub use references::{Reference, References};
pub use stack_arguments::mark_stack_arguments;
pub use switch_tables::make_switch_tables;

/// Whether a function's metadata of this kind is wrong once its parameters change.
fn describes_signature(cx: &lanewright_ir::Context, kind: lanewright_ir::Name) -> bool {
    matches!(cx.name_bytes(kind), b"type" | b"callback")
}
