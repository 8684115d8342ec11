//! Folds of comparisons, and of the logic over them.

use crate::combiner::Change;
use crate::pointers;
use lanewright_analysis::{Interval, Range, View};
use lanewright_ir::{AttrKind, BinOp, Builder, Flags, Inst, IntPred, Intrinsic, Name, Op, Type, Value, ValueKind, int};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_JOINED_DEPTH: u32 = 3;

/// A quick way to tell that no analysis knows anything about an integer.
fn says_nothing(f: View, value: Value) -> bool {
    match value.kind() {
        ValueKind::Inst(inst) => matches!(f.op(inst), Op::Load(_)) && f.metadata(inst, Name::RANGE).is_none(),
        ValueKind::Argument(index) => !f.cx.has_attr(f.argument_attrs(index), AttrKind::Range),
        ValueKind::Constant(_) => false,
    }
}

/// The result of a comparison, if the operands' ranges or bits decide it.
pub(crate) fn known(f: View, pred: IntPred, left: Value, right: Value) -> Option<bool> {
    if f.cx.is_pointer(f.type_of(left)) {
        return pointers::known_comparison(f, pred, left, right);
    }
    // Rules take the comparisons with an extreme.
    if says_nothing(f, left) || says_nothing(f, right) {
        return None;
    }
    // These operations fix bits, which say more about equality than a range does.
    let op = f.definition(left).map(|definition| definition.0);
    if let (Some(Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor | BinOp::Shl | BinOp::Mul)), true) =
        (op, pred.is_equality())
        && let Some(wanted) = f.cx.as_int(right)
    {
        let bits = f.known_bits(left);
        return (bits.zeros & wanted as u64 != 0 || bits.ones & !wanted as u64 != 0).then_some(pred == IntPred::Ne);
    }
    let bound = f.range(right).filter(|range| *range != Range::full(range.width))?;
    f.range(left)?.compare(pred, bound)
}

pub(crate) fn known_bound(f: View, bound: Intrinsic, left: Value, right: Value) -> Option<Value> {
    let picks_left = match bound {
        Intrinsic::SMin => IntPred::Sle,
        Intrinsic::SMax => IntPred::Sge,
        Intrinsic::UMin => IntPred::Ule,
        _ => IntPred::Uge,
    };
    let (a, b) = (f.range(left)?, f.range(right)?);
    (a.compare(picks_left, b) == Some(true))
        .then_some(left)
        .or((b.compare(picks_left, a) == Some(true)).then_some(right))
}

fn as_either_logic(f: View, inst: Inst) -> Option<(bool, Value, Value)> {
    if f.cx.int_bits(f.type_of(inst)) != Some(1) {
        return None;
    }
    [true, false].into_iter().find_map(|is_and| f.as_logical(inst.into(), is_and).map(|(a, b)| (is_and, a, b)))
}

/// An `and` or `or` in which one side decides the other.
pub(crate) fn implied_logic(f: View, inst: Inst) -> Option<Value> {
    let (is_and, first, second) = as_either_logic(f, inst)?;
    let decided = || f.cx.int(f.type_of(inst), !is_and).into();
    if let Some(answer) = f.implies(first, is_and, second) {
        return Some(if answer == is_and { first } else { decided() });
    }
    let answer = f.implies(second, is_and, first)?;
    // A `select` hides the second side's poison, so only a plain operation may become that side.
    if answer == is_and { (f.op(inst) != Op::Select).then_some(second) } else { Some(decided()) }
}

/// Whether [`test_interval`] needs only one comparison.
pub(crate) fn is_one_test(interval: Interval) -> bool {
    let ends = [interval.first, interval.complement().first];
    interval.count.min(interval.complement().count) <= 1
        || ends.iter().any(|&end| end == 0 || end == int::sign_bit(interval.width))
}

pub(crate) fn test_interval(b: &mut Builder, subject: Value, interval: Interval) -> Value {
    let (ty, width) = (b.type_of(subject), interval.width);
    let (first, end) = (interval.first, interval.complement().first);
    let (pred, bound) = match () {
        _ if interval.count == 0 || interval.is_full() => {
            return b.int(b.cx.with_scalar(ty, lanewright_ir::Type::I1), interval.is_full());
        }
        _ if interval.count == 1 => (IntPred::Eq, first),
        _ if interval.complement().count == 1 => (IntPred::Ne, end),
        _ if first == 0 => (IntPred::Ult, end),
        _ if end == 0 => (IntPred::Uge, first),
        _ if first == int::sign_bit(width) => (IntPred::Slt, end),
        _ if end == int::sign_bit(width) => (IntPred::Sge, first),
        _ => {
            let shifted = b.binary_int(BinOp::Add, subject, first.wrapping_neg() as i128);
            return b.icmp(IntPred::Ult, shifted, b.int(ty, interval.count as i128));
        }
    };
    b.icmp(pred, subject, b.int(ty, bound as i128))
}

/// An `and` or `or` of two comparisons of the same values, as one comparison.
pub(crate) fn join(f: &mut Editor, inst: Inst) -> Option<Change> {
    let view = f.view();
    let (is_and, first, second) = as_either_logic(view, inst)?;
    let (Op::ICmp(one), &[a, b]) = f.definition(first)? else { return None };
    let (Op::ICmp(other), &[x, y]) = f.definition(second)? else { return None };
    if !b.is_constant() && ((a, b) == (x, y) || (a, b) == (y, x)) {
        let other = if a == x { other } else { other.swapped() };
        if !one.is_equality() && !other.is_equality() && one.is_signed() != other.is_signed() {
            return None;
        }
        let outcomes = if is_and { one.outcomes() & other.outcomes() } else { one.outcomes() | other.outcomes() };
        let pred = IntPred::ALL.iter().find(|pred| pred.outcomes() == outcomes)?;
        let pred = if one.is_signed() || other.is_signed() { pred.signed() } else { *pred };
        return Some(f.before(inst).icmp(pred, a, b).into());
    }
    let ((subject, left), (same, right)) = view.as_interval_test(first).zip(view.as_interval_test(second))?;
    let joined = if is_and { left.intersection(right) } else { left.union(right) };
    if joined.is_none() && subject == same && f.has_one_use(first) && f.has_one_use(second) {
        let [left, right] = if is_and { [left, right].map(Interval::complement) } else { [left, right] };
        let (lower, bit) = as_twins(left, right)?;
        let mut b = f.before(inst);
        let folded = b.binary_int(BinOp::And, subject, !bit as i128);
        return Some(test_interval(&mut b, folded, if is_and { lower.complement() } else { lower }).into());
    }
    let joined = joined.filter(|_| subject == same && (f.has_one_use(first) || f.has_one_use(second)))?;
    Some(test_interval(&mut f.before(inst), subject, joined).into())
}

/// The uses of the tests that a tree of `and`s or of `or`s joins, if nothing else needs its parts.
fn joined_tests(f: View, link: Value, is_and: bool, depth: u32, found: &mut SmallVec<[(Inst, Value); 8]>) {
    let Some(((left, right), inst)) = f.as_logical(link, is_and).zip(link.as_inst()) else { return };
    for side in [left, right].into_iter().filter(|&side| depth > 0 && !side.is_constant() && f.has_one_use(side)) {
        found.push((inst, side));
        joined_tests(f, side, is_and, depth - 1, found);
    }
}

/// A test joins an earlier one of the same value, past others, as in `x >= 0 && y >= 0 && x < 640`. The first two may
/// have become a test of the sign of `x | y`.
pub(crate) fn join_past_others(f: &mut Editor, inst: Inst) -> Option<Change> {
    let view = f.view();
    let (is_and, first, last) = as_either_logic(view, inst).filter(|_| f.type_of(inst) == Type::I1)?;
    let (subject, own) = view.as_interval_test(last).filter(|_| f.has_one_use(last) && f.has_one_use(first))?;
    let (mut earlier, sign) = (SmallVec::from_iter([(inst, first)]), int::sign_bit(own.width));
    joined_tests(view, first, is_and, MAX_JOINED_DEPTH, &mut earlier);
    let (user, test, other, interval, joined) = earlier.into_iter().find_map(|(user, test)| {
        let (tested, interval) = view.as_interval_test(test)?;
        let is_of_signs = interval.count == sign && interval.first == if is_and { 0 } else { sign };
        let other = match view.as_binary(tested, BinOp::Or).filter(|_| is_of_signs && f.has_one_use(tested)) {
            Some((left, right)) if left == subject || right == subject => {
                Some(if left == subject { right } else { left })
            }
            _ if tested == subject && user != inst => None,
            _ => return None,
        };
        Some((user, test, other, interval, if is_and { interval.intersection(own) } else { interval.union(own) }?))
    })?;
    let mut b = f.before(user);
    let mut new = test_interval(&mut b, subject, joined);
    if let Some(other) = other {
        let rest = test_interval(&mut b, other, interval);
        new = b.binary(if is_and { BinOp::And } else { BinOp::Or }, rest, new);
    }
    if user == inst {
        return Some(new.into());
    }
    let index = f.operands(user).iter().position(|&operand| operand == test).expect("it is an operand");
    f.body.set_operand(user, index, new);
    Some(first.into())
}

/// The lower of two intervals that differ only in one bit, as the two cases of letters do, and that bit.
fn as_twins(one: Interval, other: Interval) -> Option<(Interval, u128)> {
    let (lower, upper) = if one.first < other.first { (one, other) } else { (other, one) };
    let (bit, last) = (lower.first ^ upper.first, lower.first.checked_add(lower.count.checked_sub(1)?)?);
    (lower.count == upper.count && bit.is_power_of_two() && lower.first ^ last < bit).then_some((lower, bit))
}

/// An `and` or `or` of two comparisons of the same floats, as one comparison.
pub(crate) fn join_floats(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (is_and, first, second) = as_either_logic(f.view(), inst)?;
    let (Op::FCmp(one), &[a, b]) = f.definition(first)? else { return None };
    let (Op::FCmp(other), &[x, y]) = f.definition(second)? else { return None };
    if (a, b) != (x, y) && (a, b) != (y, x) {
        return None;
    }
    let other = if a == x { other } else { other.swapped() };
    let outcomes = if is_and { one as usize & other as usize } else { one as usize | other as usize };
    Some(f.before(inst).fcmp(lanewright_ir::FloatPred::ALL[outcomes], a, b).into())
}

/// Takes a `not` off the condition of a branch or a `select`.
pub(crate) fn uninvert(f: &mut Editor, inst: Inst) -> Option<Change> {
    let inner = f.view().as_not(f.operand(inst, 0)).filter(|_| as_either_logic(f.view(), inst).is_none())?;
    f.body.set_operand(inst, 0, inner);
    f.swap_arms(inst);
    Some(Change::Edited)
}

/// Scalars that are never negative compare unsigned. Vectors do not, as most CPUs compare them only signed.
pub(crate) fn make_unsigned(f: &mut Editor, inst: Inst) -> Option<Change> {
    let Op::ICmp(pred) = f.op(inst) else { return None };
    let is_non_negative = |&operand: &Value| f.view().known_bits(operand).is_non_negative();
    if !pred.is_signed() || f.cx.is_vector(f.type_of(inst)) || !f.operands(inst).iter().rev().all(is_non_negative) {
        return None;
    }
    f.body.set_op(inst, Op::ICmp(pred.unsigned()));
    f.body.set_flags(inst, Flags::SAMESIGN);
    Some(Change::Edited)
}
