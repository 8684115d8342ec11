//! The operations that become branches: `switch`, a choice by a vote, atomics that need a loop, and masked accesses lane by lane.

use crate::Site;
use lanewright_ir::{
    BinOp, Block, Builder, CastOp, Flags, Inst, IntPred, Intrinsic, Op, Ordering, Position, RmwOp, Type, Value,
};

/// This many cases are tested one after another. More are halved first.
const MAX_LINEAR_CASES: usize = 3;

/// Moves the instruction and what follows it to a new block, and leaves the builder at the end of the old one.
fn split_before(b: &mut Builder, inst: Inst) -> Block {
    let head = b.body.block_of(inst);
    let tail = b.body.add_block_after(head);
    b.body.move_tail(inst, tail);
    b.move_to_end(head);
    tail
}

/// Ends the builder's block in tests for the cases, which are in unsigned order. The value is from `least` to `most`.
/// Lists the edges to the cases' blocks.
fn branch_to_cases(
    b: &mut Builder,
    (value, least, most): (Value, u128, u128),
    cases: &[(Value, Block)],
    default: Block,
    edges: &mut Vec<(Block, Block)>,
) {
    let (block, number) = (b.block(), |case: &(Value, Block)| b.cx.as_int(case.0).unwrap_or(0));
    // Where the cases leave no value out, the last needs no test.
    let (cases, default) = match cases.split_last() {
        Some((last, others)) if others.len() as u128 == most - least && cases.len() <= MAX_LINEAR_CASES => {
            (others, last.1)
        }
        _ => (cases, default),
    };
    let middle = cases.get(cases.len() / 2).map_or(0, number);
    match cases {
        [] => {
            b.br(default);
            edges.push((block, default));
        }
        [(constant, target), rest @ ..] if cases.len() <= MAX_LINEAR_CASES => {
            let (is_equal, next) = (b.icmp(IntPred::Eq, value, *constant), b.body.add_block_after(block));
            b.cond_br(is_equal, *target, next);
            edges.push((block, *target));
            b.move_to_end(next);
            branch_to_cases(b, (value, least, most), rest, default, edges);
        }
        _ => {
            let ((lower, upper), [high, low]) =
                (cases.split_at(cases.len() / 2), [(); 2].map(|()| b.body.add_block_after(block)));
            let is_low = b.icmp(IntPred::Ult, value, upper[0].0);
            b.cond_br(is_low, low, high);
            for (block, cases, least, most) in [(low, lower, least, middle - 1), (high, upper, middle, most)] {
                b.move_to_end(block);
                branch_to_cases(b, (value, least, most), cases, default, edges);
            }
        }
    }
}

/// Whether a `select` picks whole vectors by what the lanes vote, which is seldom at random.
pub fn follows_vote(f: lanewright_analysis::View, select: Inst) -> bool {
    let (condition, ty) = (f.operand(select, 0), f.type_of(select));
    let vote = f.as_not(condition).unwrap_or(condition).as_inst().and_then(|vote| f.op(vote).intrinsic());
    f.cx.is_vector(ty) && matches!(vote, Some(Intrinsic::ReduceOr | Intrinsic::ReduceAnd)) && f.has_one_use(condition)
}

fn choose(b: &mut Builder, site: &Site) -> Value {
    let (head, tail) = (b.body.block_of(site.inst), split_before(b, site.inst));
    let arm = b.body.add_block_after(head);
    b.cond_br(site.operands[0], arm, tail);
    b.move_to_end(arm);
    b.br(tail);
    b.phi(tail, site.ty, &[(arm, site.operands[1]), (head, site.operands[2])]).into()
}

fn switch(b: &mut Builder, site: &Site) -> Value {
    let (home, targets, mut edges) = (b.body.block_of(site.inst), b.body.targets(site.inst).to_vec(), Vec::new());
    let mut cases: Vec<(Value, Block)> = site.operands.iter().copied().zip(targets.iter().copied()).skip(1).collect();
    cases.sort_by_key(|case| b.cx.as_int(case.0));
    let first = b.body.add_block_after(home);
    b.move_to_end(first);
    branch_to_cases(b, (site.operands[0], 0, u128::MAX), &cases, targets[0], &mut edges);
    edges.sort_by_key(|edge| edge.1);
    for group in edges.chunk_by(|a, b| a.1 == b.1) {
        for phi in b.body.phis(group[0].1).collect::<Vec<_>>() {
            let value = b.body.incoming_from(phi, home).expect("the switch leads here");
            for index in (0..b.body.targets(phi).len()).rev() {
                if b.body.targets(phi)[index] == home {
                    b.body.remove_entry(phi, index);
                }
            }
            group.iter().for_each(|&(from, _)| b.body.add_entry(phi, from, value));
        }
    }
    b.position = Position::Before(site.inst);
    b.br(first).into()
}

fn atomic_loop(b: &mut Builder, site: &Site) -> Option<Value> {
    let (Op::AtomicRmw(op, access), &[pointer, operand], ty) = (site.op, site.operands, site.ty) else { return None };
    let binaries = [
        (RmwOp::And, BinOp::And),
        (RmwOp::Or, BinOp::Or),
        (RmwOp::Xor, BinOp::Xor),
        (RmwOp::FAdd, BinOp::FAdd),
        (RmwOp::FSub, BinOp::FSub),
    ];
    let bounds = [
        (RmwOp::Max, Intrinsic::SMax),
        (RmwOp::Min, Intrinsic::SMin),
        (RmwOp::UMax, Intrinsic::UMax),
        (RmwOp::UMin, Intrinsic::UMin),
        (RmwOp::FMax, Intrinsic::MaxNum),
        (RmwOp::FMin, Intrinsic::MinNum),
    ];
    let (binary, bound) = (binaries.iter().find(|row| row.0 == op), bounds.iter().find(|row| row.0 == op));
    if binary.is_none() && bound.is_none() && op != RmwOp::Xchg {
        return None;
    }
    let (bits, head) = (b.cx.int_type(b.cx.size_in_bits(ty) as u32), b.body.block_of(site.inst));
    let (tail, again) = (split_before(b, site.inst), b.body.add_block_after(head));
    let first = b.load(bits, pointer, access.align);
    b.br(again);
    b.move_to_end(again);
    let expected = b.phi(again, bits, &[(head, first)]);
    let old = b.cast(CastOp::BitCast, expected.into(), ty);
    let new = match (binary, bound) {
        (Some(row), _) => b.binary(row.1, old, operand),
        (_, Some(row)) => b.intrinsic(row.1, ty, &[old, operand]),
        _ => operand,
    };
    let (new, pair) = (b.cast(CastOp::BitCast, new, bits), b.cx.struct_type(&[bits, Type::I1], false));
    let outcome = b.insert(
        Op::CmpXchg { access, failure: Ordering::Monotonic, weak: true },
        pair,
        &[pointer, expected.into(), new],
    );
    let [found, is_done] = [0, 1].map(|index| b.extract_value(outcome.into(), &[index]));
    b.body.add_entry(expected, again, found);
    b.cond_br(is_done, tail, again);
    Some(old)
}

/// An inactive lane goes to a scratch slot, so there is no branch after all.
fn masked_access(b: &mut Builder, site: &Site) -> Option<Value> {
    let (is_store, pointers, mask, values) = match (site.op.intrinsic()?, site.operands) {
        (Intrinsic::MaskedLoad | Intrinsic::Gather, &[pointers, mask, values]) => (false, pointers, mask, values),
        (Intrinsic::MaskedStore | Intrinsic::Scatter, &[values, pointers, mask]) => (true, pointers, mask, values),
        _ => return None,
    };
    let (cx, ty, align) = (b.cx, b.type_of(values), lanewright_ir::Align::ONE);
    let (element, mut loaded, mut scratch) = (cx.scalar_type(ty), values, None);
    for lane in 0..cx.lanes(ty)? {
        let is_on = b.extract_lane(mask, lane);
        if cx.is_zero(is_on) {
            continue;
        }
        let mut pointer = if cx.is_vector(b.type_of(pointers)) {
            b.extract_lane(pointers, lane)
        } else {
            b.offset(Flags::NONE, pointers, i64::from(lane) * cx.store_size(element) as i64)
        };
        if is_on != Value::TRUE {
            let slot = *scratch.get_or_insert_with(|| b.entry_alloca(element, align));
            pointer = b.select(is_on, pointer, slot);
        }
        if is_store {
            let value = b.extract_lane(values, lane);
            b.store(value, pointer, align);
        } else {
            let value = b.load(element, pointer, align);
            loaded = b.insert_lane(loaded, value, lane);
        }
    }
    Some(if is_store || cx.is_undef_or_poison(values) { loaded } else { b.select(mask, loaded, values) })
}

pub(crate) fn expand(b: &mut Builder, site: &Site) -> Option<Value> {
    match site.op {
        Op::Switch => Some(switch(b, site)),
        Op::Select if follows_vote(site.view(b), site.inst) => Some(choose(b, site)),
        _ => atomic_loop(b, site).or_else(|| masked_access(b, site)),
    }
}
