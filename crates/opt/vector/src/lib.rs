//! Passes for SPMD code: masks, lane shapes, gathers and vector division.
//!
//! They work on functions that have a [`Gang`](lanewright_ir::Gang), and leave all others alone.

mod arms;
mod blends;
mod contiguous;
mod division;
mod edges;
mod flatten;
mod gathers;
mod idle;
mod interleave;
mod lane_address;
mod masks;
mod narrow;
mod partial_accesses;
mod rows;
mod stack_stores;
mod strided;
mod uniform;
mod unmask;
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
pub use widen_masks::widen_masks;

use lanewright_ir::{CastOp, Inst, Op};
use lanewright_transform::Editor;

fn is_spmd(f: &Editor) -> bool {
    f.gang().is_some()
}

/// Whether each lane of the result depends only on the same lane of the operands.
fn is_lanewise(f: &Editor, inst: Inst) -> bool {
    match f.op(inst) {
        Op::Cast(CastOp::BitCast) => f.cx.lanes(f.type_of(inst)) == f.cx.lanes(f.type_of(f.operand(inst, 0))),
        Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Gep(_) | Op::Freeze => {
            true
        }
        Op::Intrinsic(intrinsic, _) => intrinsic.is_lanewise(),
        _ => false,
    }
}
