//! `share-reciprocals`: where flags allow it, divisions by one value become products with its reciprocal.
//!
//! That pays for two in a block, and for one in a loop that `licm` can then take the reciprocal out of.

use lanewright_ir::{BinOp, Flags, Inst, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

fn divisor(f: &Editor, inst: Inst) -> Option<Value> {
    let (_, divisor) = f.view().as_binary(inst.into(), BinOp::FDiv).filter(|_| f.flags(inst).has(Flags::ARCP))?;
    Some(divisor).filter(|divisor| !divisor.is_constant())
}

/// Makes it before the first of the divisions. It keeps the flags that all of them have.
fn reciprocal(f: &mut Editor, divisions: &[Inst], divisor: Value) -> Value {
    let flags = divisions.iter().fold(f.flags(divisions[0]), |flags, &inst| flags & f.flags(inst));
    // A reciprocal may be infinite where no quotient is.
    let (flags, scalar) = (flags.without(Flags::NINF), f.view().as_splat(divisor));
    let (mut b, own) = (f.before(divisions[0]), scalar.unwrap_or(divisor));
    let one = b.cx.float(b.type_of(own), 1.0).into();
    let reciprocal = b.binary_with(BinOp::FDiv, flags, one, own);
    scalar.and(b.cx.lanes(b.type_of(divisor))).map_or(reciprocal, |lanes| b.splat(reciprocal, lanes))
}

pub fn share_reciprocals(f: &mut Editor) {
    let (mut groups, mut numbers) = (Vec::<Vec<Inst>>::new(), FxHashMap::default());
    for (inst, divisor) in f.all_insts().filter_map(|inst| Some((inst, divisor(f, inst)?))) {
        let number = *numbers.entry((f.block_of(inst), divisor)).or_insert(groups.len());
        groups.resize(groups.len().max(number + 1), Vec::new());
        groups[number].push(inst);
    }
    for divisions in groups {
        let (loops, divisor) = (f.loops(), f.operand(divisions[0], 1));
        let is_reciprocal = |f: &Editor, inst: Inst| f.cx.as_f64(f.operand(inst, 0)) == Some(1.0);
        let is_fixed = loops.loop_of(f.block_of(divisions[0])).is_some_and(|id| {
            loops.is_invariant(f, id, divisor) && !loops.is_invariant(f, id, f.operand(divisions[0], 0))
        });
        if !f.goal.is_speed() || f.cx.is_scalable(f.type_of(divisor)) || (divisions.len() == 1 && !is_fixed) {
            continue;
        }
        let shared = reciprocal(f, &divisions, divisor);
        for inst in divisions {
            let (dividend, flags) = (f.operand(inst, 0), f.flags(inst).without(Flags::NINF | Flags::NNAN));
            let quotient = if is_reciprocal(f, inst) {
                shared
            } else {
                f.before(inst).binary_with(BinOp::FMul, flags, dividend, shared)
            };
            f.body.replace(inst, quotient);
        }
    }
}
