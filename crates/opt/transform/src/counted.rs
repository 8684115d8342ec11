//! A loop whose rounds can be counted before it starts, and a faster loop that takes most of them from it.

use crate::{Editor, Expander};
use lanewright_analysis::{Condition, Count, LoopForest, LoopId, Ranges, Trips};
use lanewright_ir::{BinOp, Block, Flags, Inst, IntPred, Intrinsic, Type, Value};

pub struct CountedLoop {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    pub trips: Trips,
    /// Of each test.
    counts: Vec<Count>,
}

/// The counter of a loop that does `factor` rounds at a time, before the original.
pub struct FastLoop {
    /// The first of the rounds that it is doing. It is a phi of `head`.
    pub round: Inst,
    /// How many it does in all.
    pub rounds: Value,
    head: Block,
    factor: u64,
}

impl CountedLoop {
    /// Nothing unless a counter decides some exit.
    pub fn new(f: &Editor, ranges: &Ranges, loops: &LoopForest, id: LoopId) -> Option<CountedLoop> {
        let (preheader, latch) = (loops.preheader(f, id)?, loops.latch(f, id)?);
        let trips = Some(ranges.trips(id)).filter(|trips| !trips.tests.is_empty())?;
        let counts = trips.tests.iter().map(|test| ranges.simplest_count(id, test)).collect();
        Some(CountedLoop { preheader, header: loops[id].header, latch, trips, counts })
    }

    /// The result of [`back_edges`](Self::back_edges), if that is a constant.
    pub fn constant_back_edges(&self) -> Option<u64> {
        self.counts.iter().map(Count::as_number).min()?
    }

    /// No more than this many rounds are finished, if that is known.
    pub fn most_back_edges(&self) -> Option<u64> {
        self.counts
            .iter()
            .zip(&self.trips.tests)
            .filter(|pair| pair.1.is_exact)
            .filter_map(|pair| pair.0.as_number())
            .min()
    }

    /// Takes the loop to be finite, and gives the conditions on which it is.
    pub fn assume_finite(&mut self) -> Option<Vec<Condition>> {
        if self.trips.is_finite() {
            return Some(Vec::new());
        }
        self.trips.tests.iter_mut().find_map(|test| {
            let condition = test.exactness()?;
            test.is_exact = true;
            Some(vec![condition])
        })
    }

    fn least_of<'a>(&self, f: &mut Editor, counts: impl Iterator<Item = &'a Count> + Clone) -> Value {
        let widths = counts.clone().map(|count| count.distance.bits);
        let ty = f.cx.int_type(widths.fold(f.cx.layout().index_bits(0), u32::max));
        let mut least = None;
        for count in counts {
            let value = Expander::default().count(&mut f.before_end(self.preheader), count);
            // The loop may end before it comes to the test, whose operands may then be poison.
            let value = f.frozen_before(value, f.terminator(self.preheader));
            let mut b = f.before_end(self.preheader);
            let value = b.resize(value, ty, false);
            least = Some(least.map_or(value, |least| b.intrinsic(Intrinsic::UMin, ty, &[least, value])));
        }
        least.expect("there is a count")
    }

    /// Computes in the preheader how many rounds are sure to pass all counted tests.
    pub fn back_edges(&self, f: &mut Editor) -> Value {
        self.least_of(f, self.counts.iter())
    }

    /// The same, for use only after the loop has left by a test, which was then no poison.
    pub fn finished_back_edges(&self, f: &mut Editor) -> Value {
        let [count] = &self.counts[..] else { return self.back_edges(f) };
        let (ty, mut b) =
            (f.cx.int_type(count.distance.bits.max(f.cx.layout().index_bits(0))), f.before_end(self.preheader));
        let value = Expander::default().count(&mut b, count);
        b.resize(value, ty, false)
    }

    /// Computes in the preheader a round that the loop does not go past. It must be [finite](Trips::is_finite).
    pub fn last_round(&self, f: &mut Editor) -> Value {
        self.least_of(f, self.counts.iter().zip(&self.trips.tests).filter(|pair| pair.1.is_exact).map(|pair| pair.0))
    }

    /// For a loop that starts at `head`, and does as many of `available` rounds as it can.
    pub fn start_fast_loop(&self, f: &mut Editor, head: Block, available: Value, factor: u64) -> FastLoop {
        let (ty, mut b) = (f.type_of(available), f.before_end(self.preheader));
        let rounds = if factor.is_power_of_two() {
            b.binary_int(BinOp::And, available, -i128::from(factor))
        } else {
            let rest = b.binary_int(BinOp::URem, available, factor);
            b.binary(BinOp::Sub, available, rest)
        };
        FastLoop { round: b.phi(head, ty, &[(self.preheader, b.int(ty, 0))]), rounds, head, factor }
    }

    /// Ends the preheader and `last`, which jump to the header, in branches to the fast loop. It is entered only if
    /// `is_safe` holds.
    pub fn finish_fast_loop(&self, f: &mut Editor, fast: &FastLoop, last: Block, is_safe: Value) {
        let (ty, mut b) = (f.type_of(fast.rounds), f.before_end(self.preheader));
        let has_rounds = b.icmp(IntPred::Ne, fast.rounds, b.int(ty, 0));
        let enters = b.logical_and(has_rounds, is_safe);
        let mut b = f.before_end(last);
        let next = b.binary_with(BinOp::Add, Flags::NUW, fast.round.into(), b.int(ty, fast.factor));
        b.body.add_entry(fast.round, last, next);
        let repeats = b.icmp(IntPred::Ne, next, fast.rounds);
        for (block, condition) in [(self.preheader, enters), (last, repeats)] {
            let jump = f.terminator(block);
            f.before(jump).cond_br(condition, fast.head, self.header);
            f.body.erase(jump);
        }
        [self.latch, last].into_iter().for_each(|latch| f.mark_loop_finished(latch));
    }
}

impl Editor<'_> {
    /// A phi that counts the rounds of a loop from 0.
    pub fn add_round_counter(&mut self, counted: &CountedLoop, ty: Type) -> Value {
        let mut b = self.before_end(counted.latch);
        let phi = b.phi(counted.header, ty, &[(counted.preheader, b.int(ty, 0))]);
        let next = b.binary_with(BinOp::Add, Flags::NUW, phi.into(), b.int(ty, 1));
        b.body.add_entry(phi, counted.latch, next);
        phi.into()
    }

    /// Keeps later passes from unrolling, vectorizing or copying the loop of this latch.
    pub fn mark_loop_finished(&mut self, latch: Block) {
        self.add_loop_hint(latch, "llvm.loop.unroll.disable");
        self.add_loop_hint(latch, "llvm.loop.isvectorized");
    }
}
