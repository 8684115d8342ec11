//! The combiner: `instsimplify`, which finds values that exist already, and `instcombine`, which also makes new ones.
//!
//! What fits on one line is a rule in `rules/`. The modules here hold the folds that do not, and `search` looks for
//! what neither names.

mod aggregates;
mod allocations;
mod branches;
mod characters;
mod combiner;
mod comparisons;
mod complements;
mod demanded_bits;
mod edges;
mod facts;
mod floats;
mod integers;
mod intrinsics;
mod library;
mod memory;
mod monotone;
mod phis;
mod pointers;
mod reversals;
mod rules;
mod search;
mod selects;
mod settled;
mod simplify;
mod tables;
mod vectors;
mod widths;

pub use combiner::{apply_rules, combine, order_operands, simplify_instructions};
pub use demanded_bits::remove_dead_bits;
pub use simplify::{fold_constants, simplify};

/// Whether it is fine to compute in integers of this width.
fn is_good_width(cx: &lanewright_ir::Context, bits: u32) -> bool {
    matches!(bits, 8 | 16 | 32 | 64) || cx.layout().is_native_width(bits)
}
pub use library::constant_string;
