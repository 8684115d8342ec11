//! How the values of a counted loop move from round to round.

use lanewright_analysis::{Extension, LoopForest, LoopId};
use lanewright_ir::{Block, Builder, Flags, Value};
use lanewright_transform::Editor;

/// The bytes by which an address grows in each round.
pub(crate) fn stride(f: &Editor, loops: &LoopForest, id: LoopId, pointer: Value) -> Option<i64> {
    let (view, address) = (f.view(), f.view().address(pointer));
    let index_bits = f.cx.size_in_bits(f.cx.index_type(f.type_of(pointer)));
    let step = |value: Value, extension: Extension| {
        if loops.is_invariant(f, id, value) {
            return Some(0);
        }
        let induction = view.induction(loops, id, value.as_inst()?)?;
        let no_wrap = if extension == Extension::Signed { Flags::NSW } else { Flags::NUW };
        (f.cx.size_in_bits(f.type_of(value)) >= index_bits || f.flags(induction.next).has(no_wrap))
            .then_some(induction.step)
    };
    address.terms.iter().try_fold(step(address.base, Extension::Signed)?, |sum, term| {
        sum.checked_add(step(term.value, term.extension)?.checked_mul(term.scale)?)
    })
}

/// Computes at the builder's position what a pure value of the loop is when its phis are as `known` says.
pub(crate) fn recompute(
    b: &mut Builder,
    is_inside: &impl Fn(Block) -> bool,
    known: &mut lanewright_transform::Copies,
    value: Value,
) -> Value {
    let Some(inst) =
        value.as_inst().filter(|inst| !known.values.contains_key(inst) && is_inside(b.body.block_of(*inst)))
    else {
        return known.value(value);
    };
    let operands: Vec<Value> =
        b.body.operands(inst).to_vec().into_iter().map(|operand| recompute(b, is_inside, known, operand)).collect();
    let copy = b.emit(b.body.op(inst), b.body.flags(inst), b.type_of(value), &operands);
    known.values.insert(inst, copy);
    copy
}
