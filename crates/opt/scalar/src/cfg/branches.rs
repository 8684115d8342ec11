//! Removes jumps and branches that decide nothing, and joins two branches to one place.

use super::{NEARBY, PREDICTABLE};
use lanewright_ir::{Block, Inst, Name, Op, Value};
use lanewright_transform::{Editor, size_of_inst};
use smallvec::SmallVec;

/// What may be computed early to save a branch, besides the condition itself.
const MAX_EARLY_WORK: usize = 1;
/// Instructions in all, counting the condition and one that is free.
const MAX_EARLY_INSTS: usize = MAX_EARLY_WORK + 2;
/// From this many edges on, moving them one block at a time would be quadratic.
const MANY_EDGES: usize = 8;

pub(super) fn fold_decided(f: &mut Editor, block: Block) -> bool {
    let branch = f.terminator(block);
    let (condition, &[if_true, if_false]) = (f.operand(branch, 0), f.targets(branch)) else { return false };
    let from_predecessor = || {
        let &[from] = f.predecessors(block) else { return None };
        let earlier = Some(f.terminator(from)).filter(|&earlier| f.op(earlier) == Op::CondBr && from != block)?;
        f.view().implies(f.operand(earlier, 0), f.targets(earlier)[0] == block, condition)
    };
    let is_taken = match condition {
        _ if if_true == if_false || f.cx.is_undef_or_poison(condition) => Some(false),
        Value::TRUE | Value::FALSE => Some(condition == Value::TRUE),
        _ => from_predecessor(),
    };
    is_taken.inspect(|&is_taken| f.end_with_jump(block, Some(if is_taken { if_true } else { if_false }))).is_some()
}

/// A long chain of joins is bypassed from its end, since from its start each step would move all the edges so far.
pub(super) fn bypass_empty_block(f: &mut Editor, block: Block) -> bool {
    let is_empty = |block: &Block| f.first_non_phi(*block).is_some_and(|first| f.op(first) == Op::Br);
    let is_growing = f.predecessors(block).len() > MANY_EDGES && is_empty(&block);
    let later = std::iter::successors(Some(block), |&block| f.successors(block).first().copied()).skip(1);
    let chain: Vec<Block> =
        later.take_while(|next| is_growing && *next != block && is_empty(next)).take(f.block_bound()).collect();
    let bypass = |join: &Block| f.has_block(*join) && bypass_one(f, *join);
    chain.iter().rev().chain([&block]).map(bypass).fold(false, |any, done| any | done)
}

/// Leads the edges into a block that only jumps straight to where it jumps.
fn bypass_one(f: &mut Editor, block: Block) -> bool {
    let (jump, target) = (f.terminator(block), f.successors(block)[0]);
    if f.first_non_phi(block) != Some(jump) || block == f.entry() || block == target || f.is_address_taken(block) {
        return false;
    }
    let feeds_only_target = |phi: Inst| {
        f.uses(phi).all(|at| f.is_phi(at.user) && f.block_of(at.user) == target && f.block_of_use(at) == block)
    };
    let has_phis = f.phis(target).next().is_some();
    let is_plain = |&from: &Block| {
        matches!(f.op(f.terminator(from)), Op::Br | Op::CondBr | Op::Switch)
            || (!has_phis && f.can_split_edge(from, block))
    };
    let has_hints =
        f.has_loop_hints(jump) && !matches!(f.predecessors(block), &[from] if !f.has_loop_hints(f.terminator(from)));
    if has_hints || !f.phis(block).all(feeds_only_target) || !f.predecessors(block).iter().all(is_plain) {
        return false;
    }
    let sources: SmallVec<[Block; 4]> = f.predecessors(block).into();
    let mut entries = Vec::new();
    for phi in f.phis(target) {
        let passed = f.incoming_from(phi, block).expect("a predecessor");
        let inner = passed.as_inst().filter(|&inner| f.is_phi(inner) && f.block_of(inner) == block);
        for &from in &sources {
            let value = inner.and_then(|inner| f.incoming_from(inner, from)).unwrap_or(passed);
            if f.successors(from).contains(&target) && f.incoming_from(phi, from) != Some(value) {
                return false;
            }
            entries.push((phi, from, value));
        }
    }
    // A join before a loop's header is its preheader or its latch, and loop passes would only make it again.
    if sources.len() > 1 && f.phis(block).next().is_some() && is_probably_header(f, target) {
        return false;
    }
    entries.into_iter().for_each(|(phi, from, value)| f.body.add_entry(phi, from, value));
    for from in sources {
        f.redirect(from, block, target);
        if let Some(hints) = f.metadata(jump, Name::LOOP).filter(|_| !f.has_loop_hints(f.terminator(from))) {
            f.body.set_metadata(f.terminator(from), Name::LOOP, Some(hints));
        }
    }
    f.erase_blocks(&[block]);
    true
}

/// Whether some phi of the block is fed by a step from itself.
fn is_probably_header(f: &Editor, block: Block) -> bool {
    f.phis(block).take(NEARBY).any(|phi| {
        f.users(phi).take(NEARBY).any(|user| !f.is_phi(user) && f.users(user).take(NEARBY).any(|next| next == phi))
    })
}

/// `if (a) goto t; if (b) goto t;` becomes `if (a || b) goto t;`, and so for the other three forms.
pub(super) fn join_with_predecessor(f: &mut Editor, block: Block) -> bool {
    let (branch, &[from]) = (f.terminator(block), f.predecessors(block)) else { return false };
    let earlier = f.terminator(from);
    if f.op(earlier) != Op::CondBr || from == block || f.is_address_taken(block) || f.successors(block).contains(&block)
    {
        return false;
    }
    let shared_side = usize::from(f.targets(earlier)[0] == block);
    let shared = f.targets(earlier)[shared_side];
    let Some(own_side) = f.targets(branch).iter().position(|&target| target == shared) else { return false };
    let work: SmallVec<[Inst; 4]> = f.insts(block).take(MAX_EARLY_INSTS + 2).filter(|&inst| inst != branch).collect();
    let is_cheap = |&inst: &Inst| {
        !matches!(f.op(inst), Op::Load(_))
            && f.view().is_speculatable(inst)
            && super::selects::cost(f, inst) <= 1
            && !f.operands(inst).iter().any(|&operand| f.cx.is_vector(f.type_of(operand)))
    };
    let is_predictable =
        f.branch_weights(earlier).is_some_and(|weights| weights[shared_side] > PREDICTABLE * weights[1 - shared_side]);
    if work.len() > MAX_EARLY_INSTS
        || is_predictable
        || !work.iter().all(is_cheap)
        || work.iter().map(|&inst| size_of_inst(f.view(), inst)).sum::<usize>() > MAX_EARLY_WORK + 1
        || !f.phis(shared).all(|phi| f.incoming_from(phi, from) == f.incoming_from(phi, block))
    {
        return false;
    }
    let weights = [earlier, branch].map(|inst| f.branch_weights(inst));
    work.iter().for_each(|&inst| f.speculate(inst, earlier));
    let (mut first, second) = (f.operand(earlier, 0), f.operand(branch, 0));
    let mut b = f.before(earlier);
    if shared_side != own_side {
        first = b.not(first);
    }
    let both = if own_side == 0 { b.logical_or(first, second) } else { b.logical_and(first, second) };
    f.body.set_operand(branch, 0, both);
    if weights != [None, None] {
        let [first, second] = weights.map(|pair| pair.unwrap_or([1, 1]));
        let passes = first[1 - shared_side];
        let mut joined = [passes * second[0], passes * second[1]];
        joined[own_side] = joined[own_side].saturating_add(first[shared_side].saturating_mul(second[0] + second[1]));
        f.set_branch_weights(branch, &joined);
    }
    f.end_with_jump(from, Some(block));
    f.merge_into_predecessor(block);
    true
}
