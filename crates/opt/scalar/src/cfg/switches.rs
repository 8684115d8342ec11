//! Makes `switch`es from chains of comparisons, and takes from a `switch` the cases that decide nothing.

use lanewright_ir::{BinOp, Block, Builder, Inst, IntPred, Intrinsic, Name, Op, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;

/// How far before a `switch` an assumption is looked for, and how deep in it the subject may stand.
const MAX_DISTANCE: usize = 8;
const MAX_DEPTH: u32 = 4;

/// What `value` is if `subject` is `case`.
fn value_in_case(f: &Editor, value: Value, subject: Value, case: Value, depth: u32) -> Option<Value> {
    if value == subject || value.is_constant() {
        return Some(if value == subject { case } else { value });
    }
    let inst = value.as_inst().filter(|&inst| matches!(f.op(inst), Op::Binary(_) | Op::ICmp(_) | Op::Select))?;
    let of_operand = |&operand: &Value| value_in_case(f, operand, subject, case, depth.checked_sub(1)?);
    let operands: smallvec::SmallVec<[Value; 3]> = f.operands(inst).iter().map(of_operand).collect::<Option<_>>()?;
    lanewright_combine::fold_constants(f.view(), f.op(inst), f.flags(inst), f.type_of(inst), &operands).map(Value::from)
}

fn is_unreachable(f: &Editor, block: Block) -> bool {
    f.first_inst(block).is_some_and(|first| f.op(first) == Op::Unreachable)
}

pub(super) fn simplify(f: &mut Editor, block: Block) -> bool {
    let switch = f.terminator(block);
    let (subject, default) = (f.operand(switch, 0), f.targets(switch)[0]);
    let target_for =
        |value: Value| f.incoming(switch).skip(1).find(|case| case.1 == value).map_or(default, |case| case.0);
    if f.cx.as_int(subject).is_some() || f.cx.is_undef_or_poison(subject) {
        f.end_with_jump(block, Some(target_for(subject)));
        return true;
    }
    let (range, before) = (f.view().range(subject), f.operands(switch).len());
    let mut nearby = f.insts_reversed(block).take(MAX_DISTANCE);
    let assumed = nearby.find_map(|inst| f.view().as_intrinsic(inst.into(), Intrinsic::Assume)?.first().copied());
    drop(nearby);
    for index in (1..before).rev() {
        let assumption =
            assumed.and_then(|condition| value_in_case(f, condition, subject, f.operand(switch, index), MAX_DEPTH));
        let (case, target) = (f.cx.as_i64(f.operand(switch, index)), f.targets(switch)[index]);
        let is_impossible =
            range.zip(case).is_some_and(|(range, case)| !(range.least..=range.most).contains(&case.into()));
        if target == default || is_impossible || assumption == Some(Value::FALSE) || is_unreachable(f, target) {
            f.drop_incoming(block, target);
            f.body.remove_entry(switch, index);
            f.body.set_metadata(switch, Name::PROF, None);
        }
    }
    let cases = f.operands(switch).len() - 1;
    let covers_all = range.is_some_and(|range| range.most - range.least + 1 == cases as i128);
    if (1..=2).contains(&cases) && (covers_all || is_unreachable(f, default)) {
        let last = f.targets(switch)[cases];
        f.body.remove_entry(switch, cases);
        f.drop_incoming(block, default);
        f.body.set_target(switch, 0, last);
        f.body.set_metadata(switch, Name::PROF, None);
        return true;
    }
    to_branch(f, switch) || cases + 1 != before
}

/// A `switch` whose cases are consecutive and all go one way is a comparison.
fn to_branch(f: &mut Editor, switch: Inst) -> bool {
    let (block, subject, default) = (f.block_of(switch), f.operand(switch, 0), f.targets(switch)[0]);
    let Some(&target) = f.targets(switch).get(1) else {
        f.end_with_jump(block, Some(default));
        return true;
    };
    let case_value = |(to, case): (Block, Value)| f.cx.as_i64(case).filter(|_| to == target);
    let Some(values) = f.incoming(switch).skip(1).map(case_value).collect::<Option<Vec<i64>>>() else { return false };
    let (least, most) =
        values.iter().fold((i64::MAX, i64::MIN), |(least, most), &value| (least.min(value), most.max(value)));
    let (ty, weights) = (f.type_of(subject), f.branch_weights(switch).filter(|_| values.len() == 1));
    if most.abs_diff(least) != values.len() as u64 - 1 {
        return false;
    }
    let mut b = f.before(switch);
    let shifted = b.binary_int(BinOp::Sub, subject, least);
    let condition = b.icmp(IntPred::Ule, shifted, b.int(ty, values.len() as u64 - 1));
    let branch = b.cond_br(condition, target, default);
    if let Some([of_default, of_case]) = weights {
        f.set_branch_weights(branch, &[of_case, of_default]);
    }
    (1..values.len()).for_each(|_| f.drop_incoming(block, target));
    f.body.erase(switch);
    true
}

/// A `switch` on a three-way comparison becomes two branches on its operands, as for Rust's `match a.cmp(&b)`.
pub(super) fn split_three_way(f: &mut Editor, block: Block) -> bool {
    let switch = f.terminator(block);
    let subject = f.operand(switch, 0);
    let Some((Op::Intrinsic(order @ (Intrinsic::SCmp | Intrinsic::UCmp), _), &[left, right])) = f.definition(subject)
    else {
        return false;
    };
    let has_notes = f.metadata(switch, Name::PROF).is_some() || f.has_loop_hints(switch);
    if has_notes || !subject.as_inst().is_some_and(|subject| f.has_one_use(subject)) {
        return false;
    }
    let [less, equal, greater] = [-1, 0, 1].map(|outcome| {
        let case = f.incoming(switch).skip(1).find(|case| f.cx.as_i64(case.1) == Some(outcome));
        case.map_or(f.targets(switch)[0], |case| case.0)
    });
    let (old_targets, rest) = (f.targets(switch).to_vec(), f.body.add_block_after(block));
    for (to, from) in [(greater, block), (equal, rest), (less, rest)] {
        f.copy_incoming(to, block, from);
    }
    old_targets.into_iter().for_each(|to| f.drop_incoming(block, to));
    let mut b = f.before(switch);
    let is_greater = b.icmp(if order == Intrinsic::SCmp { IntPred::Sgt } else { IntPred::Ugt }, left, right);
    b.cond_br(is_greater, greater, rest);
    let mut b = Builder { location: f.location(switch), ..f.at_end(rest) };
    let is_equal = b.icmp(IntPred::Eq, left, right);
    b.cond_br(is_equal, equal, less);
    f.erase_with_operands(switch);
    true
}

/// A block's terminator read as a `switch`.
struct Cases {
    subject: Value,
    default: Block,
    cases: Vec<(Value, Block)>,
}

fn as_cases(f: &Editor, block: Block) -> Option<Cases> {
    let terminator =
        Some(f.terminator(block)).filter(|&inst| f.metadata(inst, Name::PROF).is_none() && !f.has_loop_hints(inst))?;
    let (first, targets) = (*f.operands(terminator).first()?, f.targets(terminator));
    match (f.op(terminator), f.definition(first)) {
        (Op::Switch, _) => Some(Cases {
            subject: first,
            default: targets[0],
            cases: f.incoming(terminator).skip(1).map(|(to, case)| (case, to)).collect(),
        }),
        (Op::CondBr, Some((Op::ICmp(pred), &[subject, case]))) if pred.is_equality() && f.has_one_use(first) => {
            let side = usize::from(pred == IntPred::Ne);
            f.cx.as_int(case).map(|_| Cases { subject, default: targets[1 - side], cases: vec![(case, targets[side])] })
        }
        _ => None,
    }
}

/// Takes into a block's terminator the tests of the same value that follow when it fails.
pub(super) fn grow_from_comparisons(f: &mut Editor, head: Block) -> bool {
    let is_only_a_test = |f: &Editor, block: Block| {
        let terminator = f.terminator(block);
        let is_test = |inst: Inst| {
            inst == terminator || (f.op(terminator) == Op::CondBr && f.operand(terminator, 0) == inst.into())
        };
        block != head && f.predecessors(block).len() == 1 && !f.is_address_taken(block) && f.insts(block).all(is_test)
    };
    if !f.successors(head).iter().take(2).any(|&next| is_only_a_test(f, next)) {
        return false;
    }
    let Some(Cases { subject, mut default, cases }) = as_cases(f, head) else { return false };
    let (mut known, mut switch): (FxHashSet<Value>, _) = (cases.iter().map(|case| case.0).collect(), None);
    let mut targets: FxHashSet<Block> = cases.iter().map(|case| case.1).collect();
    while is_only_a_test(f, default)
        && let Some(next) = as_cases(f, default).filter(|next| next.subject == subject)
    {
        let agrees = |to: &Block| {
            !targets.contains(to) || f.phis(*to).all(|phi| f.incoming_from(phi, head) == f.incoming_from(phi, default))
        };
        if !f.successors(default).iter().all(agrees) {
            break;
        }
        let switch = *switch.get_or_insert_with(|| {
            let old = f.terminator(head);
            let new = f.before(old).switch(subject, default, &[]);
            cases.iter().for_each(|&(case, to)| f.body.add_entry(new, to, case));
            f.erase_with_operands(old);
            new
        });
        for (case, to) in next.cases.into_iter().filter(|case| known.insert(case.0)) {
            f.copy_incoming(to, default, head);
            f.body.add_entry(switch, to, case);
            targets.insert(to);
        }
        f.copy_incoming(next.default, default, head);
        f.body.set_target(switch, 0, next.default);
        f.erase_blocks(&[std::mem::replace(&mut default, next.default)]);
    }
    switch.is_some()
}
