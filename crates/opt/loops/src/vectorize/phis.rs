//! What the phis of a loop's header are: counters, reductions, or values of the round before.

use lanewright_analysis::{LoopForest, LoopId, Pointer, Recurrences, Sum};
use lanewright_ir::{BinOp, Flags, Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;

/// The instructions from a reduction's phi to its next value.
const MAX_CHAIN: usize = 32;

/// A value that gains the same in every round.
pub(super) enum Counter {
    Integer(Sum),
    Pointer(Pointer),
}

impl Counter {
    pub fn of(f: &Editor, recurrences: &mut Recurrences, value: Value) -> Option<Counter> {
        recurrences.attempt(|recurrences| match f.type_of(value) {
            ty if f.cx.is_vector(ty) => None,
            ty if f.cx.is_pointer(ty) => {
                recurrences.pointer(value).filter(|pointer| recurrences.stride(pointer).is_some()).map(Counter::Pointer)
            }
            _ => recurrences.of(value).filter(|sum| recurrences.is_regular(sum)).map(Counter::Integer),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The intrinsic joins the lanes.
    Joined(Intrinsic),
    /// `found ? value : phi`, with a value that does not change.
    Flag(Value),
    /// `found ? counter : phi`, with a counter that rises and is never negative. A lane that has found nothing holds -1.
    Last(Value),
}

/// A phi that sums, in some sense, what the rounds give. Nothing else in the loop looks at the sum so far.
pub(super) struct Reduction {
    pub phi: Inst,
    pub next: Inst,
    pub kind: Kind,
    /// All that is computed from the phi, and the phi.
    pub chain: Vec<Inst>,
}

/// How `inst` adds to the sum so far, which is its operand `index`.
fn step(f: &Editor, inst: Inst, index: usize) -> Option<Intrinsic> {
    let (op, flags) = (f.op(inst), f.flags(inst));
    let is_step = |step: Op| step == op || step.intrinsic().is_some_and(|bound| Some(bound) == op.intrinsic());
    match (op, index) {
        (Op::Binary(BinOp::FAdd), _) | (Op::Binary(BinOp::FSub), 0) | (Op::Intrinsic(Intrinsic::FMulAdd, _), 2) => {
            flags.has(Flags::REASSOC).then_some(Intrinsic::ReduceFAdd)
        }
        (Op::Binary(BinOp::FMul), _) => flags.has(Flags::REASSOC).then_some(Intrinsic::ReduceFMul),
        (Op::Intrinsic(Intrinsic::MinNum, _), _) => Some(Intrinsic::ReduceFMin),
        (Op::Intrinsic(Intrinsic::MaxNum, _), _) => Some(Intrinsic::ReduceFMax),
        (Op::Binary(BinOp::Sub), 0) => Some(Intrinsic::ReduceAdd),
        _ => Intrinsic::ALL.iter().copied().find(|reduce| reduce.reduction_step().is_some_and(is_step)),
    }
}

impl Reduction {
    /// `may_use` is asked of a user of the next value that is no part of the sum, and `rises` of a value that is chosen.
    pub fn of(
        f: &Editor,
        loops: &LoopForest,
        id: LoopId,
        phi: Inst,
        may_use: impl Fn(Inst) -> bool,
        rises: impl Fn(Value) -> bool,
    ) -> Option<Reduction> {
        let next = loops.entries(f, id, phi)?.1.as_inst().filter(|&next| !loops.is_invariant(f, id, next.into()))?;
        let (mut chain, mut done) = (vec![phi], 0);
        while let Some(&link) = chain.get(done).filter(|_| chain.len() <= MAX_CHAIN) {
            done += 1;
            for user in f.users(link).filter(|&user| loops.contains(id, f.block_of(user))) {
                let is_outside = link == next && may_use(user);
                if !is_outside && !chain.contains(&user) {
                    chain.push(user);
                }
            }
        }
        let is_link = |value: &Value| value.as_inst().is_some_and(|inst| chain.contains(&inst));
        let mut kind = None;
        for &inst in &chain[1..] {
            let (operands, is_select) = (f.operands(inst), f.op(inst) == Op::Select);
            let arms = &operands[usize::from(is_select)..];
            let own = match arms.iter().find(|arm| !is_link(arm)) {
                _ if f.block_of(inst) == loops[id].header && f.is_phi(inst) => return None,
                _ if is_select && is_link(&operands[0]) => return None,
                None if is_select || f.is_phi(inst) => continue,
                Some(&value)
                    if is_select && loops.is_invariant(f, id, value) && f.cx.float_kind(f.type_of(value)).is_none() =>
                {
                    Kind::Flag(value)
                }
                Some(&value) if is_select && rises(value) => Kind::Last(value),
                _ if operands.iter().filter(|operand| is_link(operand)).count() != 1 => return None,
                _ => Kind::Joined(step(f, inst, operands.iter().position(is_link)?)?),
            };
            if *kind.get_or_insert(own) != own {
                return None;
            }
        }
        let is_whole = done == chain.len() && chain[1..].contains(&next);
        // A lane may still hold a NaN where the extreme so far does not.
        let is_extreme = matches!(kind?, Kind::Joined(Intrinsic::ReduceFMin | Intrinsic::ReduceFMax));
        let excludes_nan = |&inst: &Inst| f.flags(inst).has(Flags::NNAN);
        let mut steps = chain.iter().filter(|&&inst| f.op(inst).intrinsic().is_some());
        let is_mixed = is_extreme && chain.iter().any(excludes_nan) && !steps.all(excludes_nan);
        (is_whole && !is_mixed).then_some(Reduction { phi, next, kind: kind?, chain })
    }
}
