//! In a loop of several blocks, trees end at the phis. Where each round would then take a vector apart and the next put it
//! together again, the vector itself goes round.

use super::built_from;
use lanewright_analysis::DominatorTree;
use lanewright_ir::{Block, Inst, Op, Value};
use lanewright_transform::Editor;

/// The vector whose lanes these are, in order.
fn whole_of(f: &Editor, scalars: &[Value]) -> Option<Value> {
    let (Op::ExtractElement, &[vector, _]) = f.definition(scalars[0])? else { return None };
    let is_lane = |(&scalar, lane): (&Value, u128)| match f.definition(scalar) {
        Some((Op::ExtractElement, &[own, index])) => own == vector && f.cx.as_int(index) == Some(lane),
        _ => false,
    };
    (f.cx.lanes(f.type_of(vector)) == Some(scalars.len() as u32) && scalars.iter().zip(0..).all(is_lane))
        .then_some(vector)
}

fn carry(f: &mut Editor, dominators: &DominatorTree, last: Inst) -> Option<()> {
    let (scalars, _) = built_from(f, last)?;
    let phis: Vec<Inst> =
        scalars.iter().map(|own| own.as_inst().filter(|&own| f.is_phi(own))).collect::<Option<_>>()?;
    let (header, ty) = (f.block_of(phis[0]), f.type_of(last));
    let (&[first, second], point) = (f.predecessors(header), f.insertion_point(header)?) else { return None };
    let (entry, latch) = if dominators.dominates(header, second) { (first, second) } else { (second, first) };
    let is_simple = dominators.dominates(header, latch)
        && !dominators.dominates(header, entry)
        && matches!(f.op(f.terminator(entry)), Op::Br | Op::CondBr);
    let are_own = phis.iter().enumerate().all(|(lane, phi)| f.block_of(*phi) == header && !phis[..lane].contains(phi));
    (is_simple && are_own).then_some(())?;
    let from = |block: Block| phis.iter().map(|&phi| f.incoming_from(phi, block)).collect::<Option<Vec<_>>>();
    let (starts, next) = (from(entry)?, whole_of(f, &from(latch)?)?);
    let mut b = f.before_end(entry);
    let start =
        (0..).zip(starts).fold(b.cx.poison(ty).into(), |vector, (lane, start)| b.insert_lane(vector, start, lane));
    let whole = b.phi(header, ty, &[(entry, start), (latch, next)]);
    let lanes = Vec::from_iter((0..phis.len() as u32).map(|lane| f.before(point).extract_lane(whole.into(), lane)));
    phis.iter().zip(lanes).for_each(|(&phi, lane)| f.body.replace(phi, lane));
    f.replace_with_operands(last, whole);
    Some(())
}

pub(super) fn carry_vectors(f: &mut Editor) {
    let dominators = f.dominators();
    for inst in f.inst_list() {
        if f.is_placed(inst) && f.op(inst) == Op::InsertElement {
            carry(f, &dominators, inst);
        }
    }
}
