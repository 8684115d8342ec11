//! Peepholes: `instsimplify`, which finds values that exist already, and `instcombine`, which also makes new ones.
//!
//! What fits on one line is a rule in `rules/`. The modules here hold the folds that do not.

mod aggregates;
mod calls;
mod combiner;
mod comparisons;
mod integers;
mod memory;
mod phis;
mod pointers;
mod rules;
mod search;
mod simplify;
mod vectors;

pub use combiner::{apply_peepholes, combine, order_operands, simplify_instructions};
pub use simplify::{fold_constants, simplify};

/// Whether it is fine to compute in integers of this width.
fn is_good_width(cx: &lanewright_ir::Context, bits: u32) -> bool {
    matches!(bits, 8 | 16 | 32 | 64) || cx.layout().is_native_width(bits)
}
