//! A test of a mask that a uniform condition narrows, as in a loop whose counter is varying only by its type.
//!
//! ```text
//! narrowed = mask & splat(c);  if any(narrowed) { … narrowed … }        if c { … mask … }
//! ```

use crate::masks::{has_lane_on, tested_mask};
use lanewright_analysis::{DominatorTree, View};
use lanewright_ir::{Block, Use, Value};
use lanewright_transform::Editor;

struct Test {
    block: Block,
    narrowed: Value,
    mask: Value,
    condition: Value,
    /// Only what comes first is sure not to be poison.
    is_mask_first: bool,
}

fn find(f: View, block: Block) -> Option<Test> {
    let narrowed = tested_mask(f, block)?;
    let (first, second) = f.as_logical(narrowed, true)?;
    let (mask, condition) = f.as_splat(second).map(|c| (first, c)).or_else(|| Some((second, f.as_splat(first)?)))?;
    Some(Test { block, narrowed, mask, condition, is_mask_first: mask == first })
}

/// Where the test has passed, the condition holds.
fn widen_uses(f: &mut Editor, dominators: &DominatorTree, &Test { block, narrowed, mask, .. }: &Test) {
    let passed = f.successors(block)[0];
    let is_after = |at: &Use| match f.is_phi(at.user).then(|| f.targets(at.user)[at.index]) {
        Some(from) if from == block => f.block_of(at.user) == passed,
        from => dominators.edge_dominates(f, block, passed, from.unwrap_or(f.block_of(at.user))),
    };
    for at in f.uses(narrowed).filter(is_after).collect::<Vec<_>>() {
        f.body.set_operand(at.user, at.index, mask);
    }
}

pub(crate) fn test_conditions_alone(f: &mut Editor, dominators: &DominatorTree) {
    let blocks = Vec::from_iter(dominators.order().iter().copied().filter(|&block| find(f.view(), block).is_some()));
    let mut tests = Vec::new();
    for block in blocks {
        // An earlier test may have changed this one.
        tests.extend(find(f.view(), block).inspect(|test| widen_uses(f, dominators, test)));
    }
    // The tests that are about to go show that lanes are on, so all are judged first.
    let are_on = Vec::from_iter(tests.iter().map(|test| has_lane_on(f.view(), dominators, test.mask, test.block)));
    for (Test { block, narrowed, mask, condition, is_mask_first }, is_on) in tests.into_iter().zip(are_on) {
        let (branch, old) = (f.terminator(block), f.operand(f.terminator(block), 0));
        let is_only_tested = f.has_one_use(narrowed) && f.has_one_use(old);
        let mut b = f.before(branch);
        let new = if is_on {
            condition
        } else if is_only_tested {
            let any = b.any(mask);
            if is_mask_first { b.logical_and(any, condition) } else { b.logical_and(condition, any) }
        } else {
            continue;
        };
        f.body.set_operand(branch, 0, new);
        f.erase_if_dead(old);
    }
}
