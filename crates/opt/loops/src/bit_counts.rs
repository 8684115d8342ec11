//! Counts the rounds of a loop that only shifts out or clears the bits of a number, so that the loop can be deleted.
//!
//! ```text
//! do { x &= x - 1; n++; } while (x);        for (i = max(popcount(x), 1); i; i--) n++;
//! ```

use crate::final_values::{ClosedForms, final_uses};
use lanewright_analysis::{LoopForest, LoopId};
use lanewright_cpu::{Arch, Feature};
use lanewright_ir::{BinOp, Block, Builder, Flags, Inst, IntPred, Intrinsic, Op, Value};
use lanewright_transform::Editor;

const MAX_INSTRUCTIONS: usize = 12;

/// The loop goes round while more than `floor` bits are left of a number that loses `step` of them in each round.
struct Countdown {
    start: Value,
    /// `Ctpop` for the bits that are set, `Ctlz` for those up to the highest.
    measure: Intrinsic,
    step: u32,
    floor: u32,
    /// Whether a test before the loop has shown that `start` is not 0.
    has_a_bit: bool,
}

/// How `next` loses bits of `phi`, and how many.
fn loss(f: &Editor, phi: Value, next: Value) -> Option<(Intrinsic, u32)> {
    let is_one_less =
        |value| f.view().as_binary(value, BinOp::Add).is_some_and(|sum| sum.0 == phi && f.cx.is_all_ones(sum.1));
    let counts_quickly = f.cpu().has(Feature::Popcnt) || f.cpu().triple.arch == Arch::Aarch64;
    match f.definition(next)? {
        (Op::Binary(BinOp::LShr), &[value, amount]) if value == phi => {
            let bits = f.cx.int_bits(f.type_of(phi))?;
            Some((Intrinsic::Ctlz, f.cx.as_int(amount).filter(|amount| (1..bits.into()).contains(amount))? as u32))
        }
        (Op::Binary(BinOp::And), &[left, right]) if counts_quickly => ((left == phi && is_one_less(right))
            || (right == phi && is_one_less(left)))
        .then_some((Intrinsic::Ctpop, 1)),
        _ => None,
    }
}

fn countdown(f: &Editor, loops: &LoopForest, id: LoopId, block: Block) -> Option<Countdown> {
    let branch = Some(f.terminator(block)).filter(|&branch| f.op(branch) == Op::CondBr)?;
    let (Op::ICmp(pred), &[subject, bound]) = f.definition(f.operand(branch, 0))? else { return None };
    let (pred, bound) = (if f.targets(branch)[0] == block { pred } else { pred.inverse() }, f.cx.as_int(bound)?);
    let least = match pred {
        IntPred::Ne if bound == 0 => 1,
        IntPred::Ugt => bound.checked_add(1)?,
        IntPred::Uge => bound,
        _ => return None,
    };
    if !matches!(f.cx.int_bits(f.type_of(subject)), Some(8 | 16 | 32 | 64)) || !least.is_power_of_two() {
        return None;
    }
    f.phis(block).find_map(|phi| {
        let (start, next) = loops.entries(f, id, phi).filter(|entries| [phi.into(), entries.1].contains(&subject))?;
        let (measure, step) = loss(f, phi.into(), next).filter(|loss| loss.0 == Intrinsic::Ctlz || least == 1)?;
        let guard = f.view().deciding_branch(loops.preheader(f, id)?, block).and_then(|(_, (test, holds))| {
            let (tested, interval) = f.view().as_interval_test(test)?;
            Some(tested == start && interval.contains(0) != holds)
        });
        let floor = least.ilog2() + if subject == next { step } else { 0 };
        Some(Countdown { start, measure, step, floor, has_a_bit: guard == Some(true) })
    })
}

/// The loop branches on the start, which is therefore not poison.
fn back_edges(b: &mut Builder, &Countdown { start, measure, step, floor, has_a_bit }: &Countdown) -> Value {
    let ty = b.type_of(start);
    let bits = if measure == Intrinsic::Ctpop {
        b.intrinsic(measure, ty, &[start])
    } else {
        let zeros = b.intrinsic(measure, ty, &[start, Value::FALSE]);
        b.binary(BinOp::Sub, b.int(ty, b.cx.size_in_bits(ty)), zeros)
    };
    let spare = match floor <= has_a_bit.into() {
        true => b.binary_int(BinOp::Sub, bits, floor),
        false => b.intrinsic(Intrinsic::USubSat, ty, &[bits, b.int(ty, floor)]),
    };
    let rounded_up = b.binary_int(BinOp::Add, spare, step - 1);
    b.binary_int(BinOp::UDiv, rounded_up, step)
}

/// Makes a counter decide the exit of such a loop, which is one block.
pub(crate) fn count_rounds(f: &mut Editor, loops: &LoopForest, id: LoopId, block: Block) {
    let (Some(countdown), Some(preheader)) = (countdown(f, loops, id, block), loops.preheader(f, id)) else { return };
    let (branch, mut forms) = (f.terminator(block), ClosedForms::new(loops, id));
    let would_go = |(index, inst): (usize, Inst)| {
        let is_idle = inst == branch || f.is_phi(inst) || f.view().is_pure(inst);
        let is_result = final_uses(f, loops, id, inst).next().is_some();
        index < MAX_INSTRUCTIONS && is_idle && (!is_result || forms.add(f, inst.into()))
    };
    if !f.insts(block).enumerate().all(would_go) {
        return;
    }
    let last = back_edges(&mut f.before_end(preheader), &countdown);
    let pred = if f.targets(branch)[0] == block { IntPred::Ne } else { IntPred::Eq };
    let (ty, mut b) = (f.type_of(last), f.before(branch));
    let round = b.phi(block, ty, &[(preheader, b.int(ty, 0))]);
    let next = b.binary_with(BinOp::Add, Flags::NUW, round.into(), b.int(ty, 1));
    b.body.add_entry(round, block, next);
    let test = b.icmp(pred, round.into(), last);
    f.body.set_operand(branch, 0, test);
}
