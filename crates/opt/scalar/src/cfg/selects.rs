//! Runs both arms of a small `if` and chooses among their values with `select`s.

use lanewright_ir::{Block, Inst, IntPred, Name, Op, Type};
use lanewright_transform::{Editor, size_of_inst};
use smallvec::SmallVec;

/// For the instructions of the arms and the `select`s together.
const BUDGET: usize = 5;
/// Where other edges lead to the join too, so that its phis stay.
const SHARED_JOIN_BUDGET: usize = 2;
const MAX_CASES: usize = 3;

/// x86 has no conditional move of floats, and makes one from masks.
fn choice_cost(f: &Editor, choice: Inst) -> usize {
    let is_float = matches!(f.type_of(choice), Type::FLOAT | Type::DOUBLE);
    1 + usize::from(is_float && f.cpu().triple.is_x86() && !f.cpu().has(lanewright_cpu::Feature::Sse41))
}

/// What it costs to run an instruction whose result may not be needed.
pub(super) fn cost(f: &Editor, inst: Inst) -> usize {
    let is_slow = f.cpu().unit_cost(f.op(inst)).slots as usize > BUDGET;
    // An offset that a `select` takes is no longer part of an access.
    let is_chosen = matches!(f.op(inst), Op::Gep(_)) && f.users(inst).any(|user| f.is_phi(user));
    if is_slow {
        BUDGET
    } else if f.op(inst) == Op::Select {
        choice_cost(f, inst)
    } else {
        size_of_inst(f.view(), inst).max(is_chosen.into())
    }
}

/// A choice between vectors by a scalar would become a branch again.
fn is_selectable(f: &Editor, phi: Inst) -> bool {
    !f.cx.is_vector(f.type_of(phi)) && !f.cx.is_aggregate(f.type_of(phi)) && f.type_of(phi) != Type::TOKEN
}

pub(super) fn flatten(f: &mut Editor, head: Block) -> bool {
    let branch = f.terminator(head);
    let sides = [0, 1].map(|side| f.targets(branch)[side]);
    let passes_to = |side: Block| match (f.predecessors(side), f.op(f.terminator(side))) {
        ([_], Op::Br) if !f.is_address_taken(side) && side != head => f.successors(side)[0],
        _ => side,
    };
    // Where each way enters the join from.
    let (join, ends) = match sides.map(passes_to) {
        [first, second] if first == second && !sides.contains(&first) => (first, sides),
        [first, _] if first == sides[1] && first != sides[0] => (first, [sides[0], head]),
        [_, second] if second == sides[0] && second != sides[1] => (second, [head, sides[1]]),
        _ => return false,
    };
    let arms = ends.into_iter().filter(|&end| end != head);
    let work: SmallVec<[Inst; 8]> =
        arms.clone().flat_map(|arm| f.insts(arm).take(2 * BUDGET)).filter(|&inst| f.op(inst) != Op::Br).collect();
    if work.len() >= 2 * BUDGET || join == head || !work.iter().all(|&inst| f.view().is_speculatable(inst)) {
        return false;
    }
    let values = |f: &Editor, phi| ends.map(|end| f.incoming_from(phi, end).expect("a predecessor"));
    let differing: SmallVec<[Inst; 4]> = f.phis(join).filter(|&phi| values(f, phi)[0] != values(f, phi)[1]).collect();
    let total = differing.iter().map(|&phi| choice_cost(f, phi)).sum::<usize>()
        + work.iter().map(|&inst| cost(f, inst)).sum::<usize>();
    let is_predictable = f.branch_weights(branch).is_some_and(|[a, b]| a.max(b) > super::PREDICTABLE * a.min(b));
    let budget = if f.predecessors(join).len() == 2 { BUDGET } else { SHARED_JOIN_BUDGET };
    if total > budget || (is_predictable && total > 1) || !differing.iter().all(|&phi| is_selectable(f, phi)) {
        return false;
    }
    f.forget_assignments(&SmallVec::<[Block; 2]>::from_iter(arms), branch);
    work.iter().for_each(|&inst| f.speculate(inst, branch));
    let (condition, attachments) = (f.operand(branch, 0), f.attachments(branch));
    for phi in differing {
        let [if_true, if_false] = values(f, phi);
        let chosen = f.before(branch).select(condition, if_true, if_false);
        if let Some(select) = chosen.as_inst().filter(|_| chosen != if_true && chosen != if_false) {
            f.body.set_attachments(select, attachments);
            f.body.retain_metadata(select, |kind, _| matches!(kind, Name::PROF | Name::UNPREDICTABLE));
        }
        let index = f.targets(phi).iter().position(|&from| from == ends[0]).expect("a predecessor");
        f.body.set_operand(phi, index, chosen);
    }
    f.end_with_jump(head, Some(sides[0]));
    if ends[1] != head {
        f.erase_blocks(&[ends[1]]);
    }
    true
}

/// The same where one arm is a check that seldom fails, which leaves one branch that is easy to predict.
///
/// ```text
/// if (a) x = f; else if (b) x = g; else abort();        if (a || b) x = a ? f : g; else abort();
/// ```
pub(super) fn flatten_past_check(f: &mut Editor, head: Block) -> bool {
    let branch = f.terminator(head);
    let sides = [0, 1].map(|side| f.targets(branch)[side]);
    let is_arm = |side: Block| f.predecessors(side).len() == 1 && !f.is_address_taken(side) && side != head;
    let Some(check_side) = sides.iter().position(|&side| is_arm(side) && f.op(f.terminator(side)) == Op::CondBr) else {
        return false;
    };
    let (check, other) = (sides[check_side], sides[1 - check_side]);
    let (join, from) = match f.successors(other) {
        &[next] if is_arm(other) && f.op(f.terminator(other)) == Op::Br => (next, other),
        _ => (other, head),
    };
    let test = f.terminator(check);
    let Some(join_side) = f.targets(test).iter().position(|&target| target == join) else { return false };
    let failure = f.targets(test)[1 - join_side];
    if f.op(f.terminator(failure)) != Op::Unreachable
        || [failure, head].contains(&join)
        || f.metadata(branch, Name::PROF).is_some()
    {
        return false;
    }
    let arms: SmallVec<[Block; 2]> = [check, from].into_iter().filter(|&arm| arm != head).collect();
    let insts = arms.iter().flat_map(|&arm| f.insts(arm).take(2 * BUDGET));
    let work: SmallVec<[Inst; 8]> = insts.filter(|&inst| !f.op(inst).is_terminator()).collect();
    let values = |f: &Editor, phi| [check, from].map(|end| f.incoming_from(phi, end).expect("a predecessor"));
    let differing: SmallVec<[Inst; 4]> = f.phis(join).filter(|&phi| values(f, phi)[0] != values(f, phi)[1]).collect();
    let total = differing.iter().map(|&phi| choice_cost(f, phi)).sum::<usize>()
        + work.iter().map(|&inst| cost(f, inst)).sum::<usize>();
    let can_run = work.len() < BUDGET && work.iter().all(|&inst| !f.is_phi(inst) && f.view().is_speculatable(inst));
    if differing.is_empty() || total >= BUDGET || !can_run || !differing.iter().all(|&phi| is_selectable(f, phi)) {
        return false;
    }
    f.forget_assignments(&arms, branch);
    work.iter().for_each(|&inst| f.speculate(inst, branch));
    let (condition, passes) = (f.operand(branch, 0), f.operand(test, 0));
    for phi in differing {
        let mut arms = values(f, phi);
        arms.rotate_left(check_side);
        let chosen = f.before(branch).select(condition, arms[0], arms[1]);
        let index = f.targets(phi).iter().position(|&end| end == check).expect("a predecessor");
        f.body.set_operand(phi, index, chosen);
    }
    let (mut arms, skipped) = ([passes; 2], f.cx.bool(join_side == 0).into());
    arms[1 - check_side] = skipped;
    let both = f.before(branch).select(condition, arms[0], arms[1]);
    f.body.set_operand(test, 0, both);
    f.end_with_jump(head, Some(check));
    if from != head {
        f.erase_blocks(&[from]);
    }
    true
}

/// The same for a `switch` with few cases. One that only chooses constants is left to become a table.
pub(super) fn flatten_switch(f: &mut Editor, head: Block) -> bool {
    let switch = f.terminator(head);
    if !(2..=MAX_CASES + 1).contains(&f.targets(switch).len()) || f.metadata(switch, Name::PROF).is_some() {
        return false;
    }
    let sides: SmallVec<[Block; MAX_CASES + 1]> = f.targets(switch).into();
    let is_arm = |side: Block| {
        f.predecessors(side).iter().all(|&from| from == head)
            && f.op(f.terminator(side)) == Op::Br
            && !f.is_address_taken(side)
            && side != head
    };
    let passes_to = |side: Block| if is_arm(side) { f.successors(side)[0] } else { side };
    let join = passes_to(sides[0]);
    let mut arms: SmallVec<[Block; MAX_CASES + 1]> = sides.iter().copied().filter(|&side| side != join).collect();
    arms.sort_unstable();
    arms.dedup();
    if join == head || !arms.iter().all(|&arm| is_arm(arm) && passes_to(arm) == join) {
        return false;
    }
    let work: SmallVec<[Inst; 8]> =
        arms.iter().flat_map(|&arm| f.insts(arm).take(2 * BUDGET)).filter(|&inst| f.op(inst) != Op::Br).collect();
    let value = |f: &Editor, phi: Inst, side: Block| {
        f.incoming_from(phi, if side == join { head } else { side }).expect("a predecessor")
    };
    let differing: SmallVec<[Inst; 4]> =
        f.phis(join).filter(|&phi| sides.iter().any(|&side| value(f, phi, side) != value(f, phi, sides[0]))).collect();
    let is_table = |&phi: &Inst| sides.len() > MAX_CASES && sides.iter().all(|&side| value(f, phi, side).is_constant());
    let total = (differing.len() + 1) * (sides.len() - 1) + work.iter().map(|&inst| cost(f, inst)).sum::<usize>();
    let can_run = work.len() < 2 * BUDGET && work.iter().all(|&inst| f.view().is_speculatable(inst));
    if total > 2 * BUDGET || !can_run || differing.iter().any(|phi| !is_selectable(f, *phi) || is_table(phi)) {
        return false;
    }
    f.forget_assignments(&arms, switch);
    work.iter().for_each(|&inst| f.speculate(inst, switch));
    let operands = f.operands(switch).to_vec();
    let tests: SmallVec<[_; MAX_CASES]> =
        operands[1..].iter().map(|&case| f.before(switch).icmp(IntPred::Eq, operands[0], case)).collect();
    for phi in differing {
        let mut chosen = value(f, phi, sides[0]);
        for (&test, &side) in tests.iter().zip(&sides[1..]) {
            let own = value(f, phi, side);
            chosen = f.before(switch).select(test, own, chosen);
        }
        for index in 0..f.targets(phi).len() {
            if f.targets(phi)[index] == head || arms.contains(&f.targets(phi)[index]) {
                f.body.set_operand(phi, index, chosen);
            }
        }
    }
    f.end_with_jump(head, Some(sides[0]));
    arms.retain(|arm| *arm != sides[0]);
    f.erase_blocks(&arms);
    true
}
