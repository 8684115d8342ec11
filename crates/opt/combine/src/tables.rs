//! Turns a comparison of an entry of a constant table into a test of the index.
//!
//! ```text
//! icmp ne (and (load (gep @classes, c)), 4), 0   =>   icmp ult (add c, -48), 10
//! ```

use crate::combiner::Change;
use crate::comparisons::test_interval;
use crate::simplify::constant_contents;
use lanewright_analysis::Interval;
use lanewright_ir::{BinOp, CastOp, ConstantKind, Flags, Inst, IntPred, Op, Type, TypeKind, Value, int};
use lanewright_transform::Editor;

/// Longer tables are not read.
const MAX_ENTRIES: u64 = 1024;

/// The entries of the constant array of integers that a load reads one of, and the index.
fn as_lookup(f: &Editor, value: Value) -> Option<(Vec<u128>, Value)> {
    let (Op::Load(access), &[pointer]) = f.definition(value)? else { return None };
    let (Op::Gep(stepped), &[table, index]) = f.definition(pointer)? else { return None };
    let contents = constant_contents(f.view(), table).filter(|_| access.is_plain())?;
    let TypeKind::Array { element, count } = *f.cx.type_kind(f.cx.constant_type(contents)) else { return None };
    if element != stepped || element != f.type_of(value) || count > MAX_ENTRIES {
        return None;
    }
    // Without the promise, an index with high bits could wrap round to an entry.
    let cannot_wrap = f.cx.alloc_size(element) == 1 || f.flags(pointer.as_inst()?).has(Flags::NUSW);
    if !cannot_wrap || f.type_of(index) != f.cx.index_type(f.type_of(pointer)) {
        return None;
    }
    let entries = match f.cx.constant_kind(contents) {
        ConstantKind::Bytes(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
        ConstantKind::Aggregate(members) => members.iter().map(|&member| f.cx.as_int(member)).collect::<Option<_>>()?,
        _ => return None,
    };
    Some((entries, index))
}

pub(crate) fn compare(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::ICmp(pred), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let masked = f.view().as_binary(left, BinOp::And).filter(|_| f.has_one_use(left));
    let entry = masked.map_or(left, |(entry, _)| entry);
    let (entries, index) = as_lookup(f, entry).filter(|_| f.type_of(inst) == Type::I1)?;
    let kept = masked.map_or(Some(u128::MAX), |(_, mask)| f.cx.as_int(mask))?;
    let (bound, entry_width, ty) = (f.cx.as_int(right)?, f.cx.int_bits(f.type_of(left))?, f.type_of(index));
    let width = f.cx.int_bits(ty).filter(|&width| width <= 64 && entries.len() as u128 <= int::mask(width - 1))?;
    let with_outcome = |outcome: bool| {
        let has_outcome = move |entry: &(u128, &u128)| pred.holds(entry.1 & kept, bound, entry_width) == outcome;
        (0..).zip(&entries).filter(has_outcome).map(|entry| entry.0).collect::<Vec<u128>>()
    };
    for outcome in [true, false] {
        let indices = with_outcome(outcome);
        let (first, count) = (indices.first().copied().unwrap_or(0), indices.len() as u128);
        if indices.last().is_none_or(|last| last - first + 1 == count) {
            let run = Interval { first, count, width };
            let passing = if outcome { run } else { run.complement() };
            return Some(test_interval(&mut f.before(inst), index, passing).into());
        }
        // As a letter in its two cases.
        if let [first, second] = indices[..]
            && (first ^ second).is_power_of_two()
        {
            let mut b = f.before(inst);
            let folded = b.binary_int(BinOp::And, index, !(first ^ second) as i128);
            return Some(
                b.icmp(if outcome { IntPred::Eq } else { IntPred::Ne }, folded, b.int(ty, first as i128)).into(),
            );
        }
    }
    if entries.len() > width as usize || !f.has_one_use(entry) {
        return None;
    }
    let set = with_outcome(true).iter().fold(0i128, |set, index| set | 1 << index);
    let mut b = f.before(inst);
    let shifted = b.binary(BinOp::LShr, b.int(ty, set), index);
    Some(b.cast(CastOp::Trunc, shifted, Type::I1).into())
}
