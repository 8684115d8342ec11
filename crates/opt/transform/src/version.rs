//! Loop versioning: tests before a loop the conditions that an analysis has assumed, and keeps a copy for when they fail.

use crate::{Copies, Editor, Expander};
use lanewright_analysis::{Condition, Factor, LoopForest, LoopId, Sum};
use lanewright_ir::{BinOp, Block, Builder, Inst, IntPred, Intrinsic, Value};

/// Whether a sum is from `least` to `most`.
fn is_within(b: &mut Builder, at: Expander, sum: &Sum, (least, most): (i128, i128)) -> Value {
    let above = at.scalar(b, &sum.clone().plus_number(-least));
    b.icmp(IntPred::Ule, above, b.int(b.type_of(above), most - least))
}

/// A sum that is linear in the round and in the lane is within limits if it is at the corners.
fn fits(
    b: &mut Builder,
    round: Factor,
    last: Expander,
    sum: &Sum,
    (least, most): (i128, i128),
    lanes: u32,
) -> Vec<Value> {
    let across = sum.step(Factor::Lane).times_number((lanes - 1).into()).expect("the sum is not exact");
    let (first_lane, limits) = (sum.without(Factor::Lane), (least, most));
    let (ends, limits) = match across.as_number() {
        Some(across) if across.abs() < most - least => {
            (vec![first_lane], (least - across.min(0), most - across.max(0)))
        }
        _ => (vec![first_lane.clone().plus(&across), first_lane], limits),
    };
    let corners =
        ends.iter().flat_map(|end| [end.without(round)].into_iter().chain(end.has(round).then(|| end.clone())));
    corners.map(|corner| is_within(b, last, &corner, limits)).collect()
}

/// The first byte that an access touches in any round, and the one after the last.
fn extent(b: &mut Builder, round: Factor, last: Expander, (address, size): &(Sum, u64)) -> [Value; 2] {
    let [first, end] = [&address.without(round), address].map(|sum| last.scalar(b, sum));
    let [low, high] = match address.step(round).as_number() {
        Some(0..) => [first, end],
        Some(_) => [end, first],
        None => [Intrinsic::UMin, Intrinsic::UMax].map(|bound| b.intrinsic(bound, b.type_of(first), &[first, end])),
    };
    [low, b.binary_int(BinOp::Add, high, *size)]
}

fn tests(b: &mut Builder, round: Factor, last: Expander, condition: &Condition) -> Vec<Value> {
    match condition {
        Condition::Fits { sum, limits, lanes, rounds } => {
            let mut tests = fits(b, round, last, sum, *limits, *lanes);
            if let Some(last_round) = last.round.filter(|_| sum.has(round)) {
                let wide = b.resize(last_round, b.cx.int_type(sum.bits), false);
                tests.push(b.icmp(IntPred::Ult, wide, b.int(b.type_of(wide), *rounds)));
            }
            tests
        }
        &Condition::Equals { value, constant } => vec![b.icmp(IntPred::Eq, value, constant.into())],
        Condition::Avoids { sum, least, most } => {
            let is_near = is_within(b, last, sum, (*least, *most));
            vec![b.not(is_near)]
        }
        Condition::Apart(accesses) => {
            let [first, second] = [0, 1].map(|side| extent(b, round, last, &accesses[side]));
            let [is_below, is_above] =
                [(first[1], second[0]), (second[1], first[0])].map(|(end, start)| b.icmp(IntPred::Ule, end, start));
            // An extent that wraps belongs to rounds that never run, and tells nothing.
            let [first_is_sound, second_is_sound] = [first, second].map(|[low, high]| b.icmp(IntPred::Ule, low, high));
            vec![b.binary(BinOp::Or, is_below, is_above), first_is_sound, second_is_sound]
        }
    }
}

impl Editor<'_> {
    /// Computes in the preheader whether all conditions hold from round 0 to `last_round`.
    pub fn test_conditions(
        &mut self,
        id: LoopId,
        preheader: Block,
        last_round: Value,
        conditions: &[Condition],
    ) -> Value {
        self.test_before(self.terminator(preheader), Factor::round(id), Expander::at_round(last_round), conditions)
    }

    /// Computes before an instruction whether conditions hold that are about lanes alone.
    pub fn test_lane_conditions(&mut self, point: Inst, conditions: &[Condition]) -> Value {
        self.test_before(point, Factor::round(LoopId::MAX), Expander::default(), conditions)
    }

    fn test_before(&mut self, end: Inst, round: Factor, last: Expander, conditions: &[Condition]) -> Value {
        let mut all = Value::TRUE;
        for condition in conditions {
            for test in tests(&mut self.before(end), round, last, condition) {
                // The loop may never use the values in it.
                let test = self.frozen_before(test, end);
                all = if all == Value::TRUE { test } else { self.before(end).binary(BinOp::And, all, test) };
            }
        }
        all
    }

    /// Makes the preheader enter a closed loop only if `test` holds, and else a copy of it.
    pub fn version_loop(&mut self, loops: &LoopForest, id: LoopId, preheader: Block, test: Value) -> Copies {
        let (header, blocks, mut copies) = (loops[id].header, &loops[id].blocks, Copies::default());
        let after = blocks.last().and_then(|&last| self.next_block(last));
        self.copy_blocks(blocks, after, &mut copies);
        let jump = self.terminator(preheader);
        self.before(jump).cond_br(test, header, copies.block(header));
        self.body.erase(jump);
        copies
    }
}
