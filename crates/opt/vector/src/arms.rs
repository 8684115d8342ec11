//! `blend-arms`: within an arm of a blend, an earlier blend may be decided.
//!
//! An `else` reads what its `if` has blended, though in its own lanes that is the old value. Reading the old value
//! instead lets both arms run at once.

use lanewright_analysis::View;
use lanewright_ir::{Inst, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 8;

/// Masks, each with the value that it has in the lanes that matter.
type Facts = SmallVec<[(Value, bool); 8]>;

fn learn(f: View, mask: Value, is_on: bool, facts: &mut Facts) {
    if facts.len() < facts.inline_size() {
        facts.push((mask, is_on));
        if let Some(negated) = f.as_not(mask) {
            learn(f, negated, !is_on, facts);
        } else if let Some((first, second)) = f.as_logical(mask, is_on) {
            learn(f, second, is_on, facts);
            learn(f, first, is_on, facts);
        }
    }
}

pub(crate) fn are_opposite(f: View, first: Value, second: Value) -> bool {
    match (f.definition(first), f.definition(second)) {
        (Some((Op::ICmp(pred), left)), Some((Op::ICmp(other), right))) => pred.inverse() == other && left == right,
        (Some((Op::FCmp(pred), left)), Some((Op::FCmp(other), right))) => pred.inverse() == other && left == right,
        _ => false,
    }
}

fn decide(f: View, facts: &Facts, mask: Value) -> Option<bool> {
    let known = |mask: Value| {
        facts
            .iter()
            .find_map(|&(fact, is_on)| (fact == mask || are_opposite(f, fact, mask)).then_some(is_on == (fact == mask)))
    };
    let is_off = |part: Value| known(part).or_else(|| known(f.as_not(part)?).map(|is_on| !is_on)) == Some(false);
    known(mask).or_else(|| f.as_logical(mask, true).filter(|parts| is_off(parts.0) || is_off(parts.1)).map(|_| false))
}

/// Only the lanes that `facts` describe are looked at, of this operand of `user`.
fn simplify_operand(f: &mut Editor, facts: &Facts, user: Inst, index: usize, depth: u32) {
    let Some(inst) = f.operand(user, index).as_inst().filter(|_| depth > 0) else { return };
    if f.op(inst) == Op::Select
        && let Some(is_on) = decide(f.view(), facts, f.operand(inst, 0))
    {
        f.body.set_operand(user, index, f.operand(inst, if is_on { 1 } else { 2 }));
        f.erase_if_dead(inst.into());
        return simplify_operand(f, facts, user, index, depth - 1);
    }
    let is_private = f.uses(inst).nth(1).is_none();
    if is_private && f.cx.is_vector(f.type_of(inst)) && f.view().is_lanewise(inst) && f.view().is_speculatable(inst) {
        (0..f.operands(inst).len()).for_each(|index| simplify_operand(f, facts, inst, index, depth - 1));
    }
}

pub fn simplify_blend_arms(f: &mut Editor) {
    for blend in f.inst_list() {
        if f.is_placed(blend)
            && f.op(blend) == Op::Select
            && f.cx.is_vector(f.type_of(f.operand(blend, 0)))
            && f.cx.int_bits(f.type_of(blend)) != Some(1)
        {
            for (index, is_on) in [(1, true), (2, false)] {
                let mut facts = Facts::new();
                learn(f.view(), f.operand(blend, 0), is_on, &mut facts);
                simplify_operand(f, &facts, blend, index, MAX_DEPTH);
            }
        }
    }
}
