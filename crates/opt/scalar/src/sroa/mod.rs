//! `sroa`: splits each `alloca` into the parts that are accessed apart, and promotes those to SSA values.
//!
//! `slices` finds the accesses, `partition` chooses the parts and their types, and `rewrite` makes each access one of
//! whole parts. Rewriting a copy makes new accesses of its other side, which is then looked at again.

mod choices;
mod partition;
mod rewrite;
mod shadow;
mod slices;
mod variables;

use crate::promote::{promotable_type, promote};
use lanewright_ir::{Inst, Op, Type};
use lanewright_transform::Editor;

/// Each round can free the `alloca`s whose addresses were held in those that the round before promoted.
const MAX_ROUNDS: usize = 16;
/// Copies between `alloca`s can split each other again and again.
const REWRITES_PER_ALLOCA: usize = 64;

fn is_whole_scalar(f: &Editor, alloca: Inst) -> bool {
    promotable_type(f, alloca).is_some_and(|ty| !f.cx.is_aggregate(ty) || !slices::can_unpack(f.cx, ty))
}

pub fn split_allocas(f: &mut Editor) {
    let allocas = |f: &Editor| -> Vec<Inst> {
        f.insts(f.entry()).filter(|&inst| matches!(f.op(inst), Op::Alloca { .. })).collect()
    };
    for _ in 0..MAX_ROUNDS {
        let mut work = allocas(f);
        if work.is_empty() {
            return;
        }
        f.remove_unreachable_blocks();
        let mut declarations = variables::Declarations::of(f);
        let mut fuel = REWRITES_PER_ALLOCA * work.len();
        while let Some(alloca) = work.pop().filter(|_| fuel > 0) {
            if f.is_placed(alloca)
                && !is_whole_scalar(f, alloca)
                && let Some(uses) = slices::collect(f, alloca)
            {
                if uses.is_shown_to_calls {
                    shadow::mirror_fields(f, uses.slices);
                } else if let Some(parts) = partition::choose(f, alloca, &uses.slices) {
                    rewrite::rewrite(f, alloca, uses, parts, &mut declarations, &mut work);
                    fuel -= 1;
                }
            }
        }
        let variables: Vec<(Inst, Type)> =
            allocas(f).into_iter().filter_map(|inst| Some((inst, promotable_type(f, inst)?))).collect();
        if variables.is_empty() {
            return;
        }
        promote(f, &variables);
        if !variables.iter().any(|variable| f.cx.is_pointer(variable.1)) {
            return;
        }
    }
}
