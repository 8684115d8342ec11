//! Which values are live where, and how soon each is needed.

use super::places::{CLASSES, Set, of_class, set_of};
use super::{BlockGuess, value_of};
use regalloc2::{Block, Function, Inst, Operand, OperandConstraint, OperandKind, RegClass, VReg};
use std::ops::Range;

/// Times are in steps of 2. An odd one is that of a use that can read memory.
pub(super) const STEP: u32 = 2;
pub(super) const NEVER: u32 = u32::MAX;
const LATEST: u32 = 1 << 31;
/// What it adds to pass a call, to take a cold edge, and to leave a loop.
const CALL: u32 = 100 * STEP;
const COLD: u32 = 2_000 * STEP;
pub(super) const EXIT: u32 = 100_000 * STEP;

pub(super) struct Liveness {
    /// For each block, the values and parameters that are live at its start, sorted, each with the time to its use.
    live_in: Vec<Vec<(u32, u32)>>,
    /// For each block, the most registers of each class that are wanted at once.
    pub pressure: Vec<[u32; CLASSES.len()]>,
    /// The first instruction at which that many are.
    pub peaks: Vec<[u32; CLASSES.len()]>,
    pub classes: Vec<RegClass>,
    /// For each value, all the points where it is live and those between. Each instruction has two.
    pub hulls: Vec<Range<u32>>,
    /// The very points, last first, for the parameters of blocks and their arguments.
    pub ranges: Vec<Vec<Range<u32>>>,
    /// Whether it is live across a call that is not cold.
    pub outlives_call: Vec<bool>,
}

pub(super) fn is_tracked(operand: &Operand) -> bool {
    operand.as_fixed_nonallocatable().is_none()
}

pub(super) fn definitions(operands: &[Operand]) -> impl Iterator<Item = VReg> {
    operands
        .iter()
        .filter(|operand| operand.kind() == OperandKind::Def && is_tracked(operand))
        .map(|operand| operand.vreg())
}

pub(super) fn uses(operands: &[Operand]) -> impl Iterator<Item = &Operand> {
    operands.iter().filter(|operand| operand.kind() == OperandKind::Use && is_tracked(operand))
}

/// Each parameter of the block that this one jumps to, with its argument.
pub(super) fn passed(f: &impl Function, block: Block) -> impl Iterator<Item = (VReg, VReg)> {
    let (parameters, arguments) = match *f.block_succs(block) {
        [next] => (f.block_params(next), f.branch_blockparams(block, f.block_insns(block).last(), 0)),
        _ => Default::default(),
    };
    parameters.iter().copied().zip(arguments.iter().copied())
}

pub(super) fn duration(f: &impl Function, inst: Inst) -> u32 {
    if f.inst_clobbers(inst) == regalloc2::PRegSet::empty() { STEP } else { CALL }
}

fn time_of(operand: &Operand, now: u32) -> u32 {
    now + u32::from(operand.constraint() == OperandConstraint::Any)
}

/// A set of values with times, which is quick to empty.
struct Times {
    of: Vec<u32>,
    touched: Vec<u32>,
}

impl Times {
    fn lower(&mut self, value: u32, time: u32) {
        let slot = &mut self.of[value as usize];
        self.touched.extend((*slot == NEVER).then_some(value));
        *slot = time.min(*slot);
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, u32)> {
        let taken = self.touched.drain(..).map(|value| (value, std::mem::replace(&mut self.of[value as usize], NEVER)));
        taken.filter(|pair| pair.1 != NEVER)
    }
}

impl Liveness {
    pub fn live_in(&self, block: Block) -> &[(u32, u32)] {
        &self.live_in[block.index()]
    }

    pub fn time_to_use(&self, block: Block, value: u32) -> Option<u32> {
        let live = self.live_in(block);
        live.binary_search_by_key(&value, |pair| pair.0).ok().map(|index| live[index].1)
    }

    /// Visits each value that is live at the end of a block, perhaps twice, with the time from there to its use.
    fn for_each_live_out(
        &self,
        f: &impl Function,
        guesses: &[BlockGuess],
        block: Block,
        mut visit: impl FnMut(u32, u32),
    ) {
        for &next in f.block_succs(block) {
            let [from, to] = [block, next].map(|own| guesses[own.index()]);
            let delay = EXIT * from.loop_depth.saturating_sub(to.loop_depth).min(8)
                + COLD * u32::from(to.is_cold && !from.is_cold);
            let later = |time: u32| (time + delay).min(LATEST);
            // Parameters have their numbers in order.
            let is_parameter =
                |value: u32| f.block_params(next).binary_search_by_key(&value, |&own| value_of(own)).is_ok();
            self.live_in(next)
                .iter()
                .filter(|live| !is_parameter(live.0))
                .for_each(|&(value, time)| visit(value, later(time)));
            for (parameter, argument) in passed(f, block) {
                visit(value_of(argument), later(self.time_to_use(next, value_of(parameter)).unwrap_or(EXIT)));
            }
        }
    }

    fn solve(&mut self, f: &impl Function, guesses: &[BlockGuess]) {
        let mut made_in = vec![usize::MAX; f.num_vregs()];
        // For each block: how long it takes, and its first use of each value that it does not make.
        let mut summaries: Vec<(u32, Vec<(u32, u32)>)> = Vec::with_capacity(f.num_blocks());
        let mut times = Times { of: vec![NEVER; f.num_vregs()], touched: Vec::new() };
        for index in 0..f.num_blocks() {
            let mut now = 0;
            f.block_params(Block::new(index)).iter().for_each(|own| self.classes[own.vreg()] = own.class());
            for inst in f.block_insns(Block::new(index)).iter() {
                let outside = uses(f.inst_operands(inst)).filter(|operand| made_in[operand.vreg().vreg()] != index);
                outside.for_each(|operand| times.lower(value_of(operand.vreg()), time_of(operand, now)));
                definitions(f.inst_operands(inst))
                    .for_each(|own| (made_in[own.vreg()], self.classes[own.vreg()]) = (index, own.class()));
                now += duration(f, inst);
            }
            summaries.push((now, times.drain().collect()));
        }
        let mut is_stale = vec![true; f.num_blocks()];
        while is_stale.contains(&true) {
            for (index, (length, first_uses)) in summaries.iter().enumerate().rev() {
                if !std::mem::take(&mut is_stale[index]) {
                    continue;
                }
                first_uses.iter().for_each(|&(value, time)| times.lower(value, time));
                self.for_each_live_out(f, guesses, Block::new(index), |value, time| {
                    if made_in[value as usize] != index {
                        times.lower(value, (time + length).min(LATEST));
                    }
                });
                let mut live: Vec<(u32, u32)> = times.drain().collect();
                live.sort();
                // A time matters only if it shows that a loop needs the value.
                let measure = |live: &[(u32, u32)]| (live.len(), live.iter().filter(|pair| pair.1 < EXIT).count());
                if measure(&live) > measure(&self.live_in[index]) {
                    f.block_preds(Block::new(index)).iter().for_each(|from| is_stale[from.index()] = true);
                }
                self.live_in[index] = live;
            }
        }
    }

    /// Finds the ranges and the pressure, from the last block to the first.
    fn measure(&mut self, f: &impl Function, guesses: &[BlockGuess], usable: Set) {
        let blocks = || (0..f.num_blocks()).rev().map(Block::new);
        let mut is_passed = vec![false; f.num_vregs()];
        blocks()
            .flat_map(|block| passed(f, block))
            .for_each(|pair| (is_passed[pair.0.vreg()], is_passed[pair.1.vreg()]) = (true, true));
        // For each live value, where its range ends.
        let mut ends = Times { of: vec![NEVER; f.num_vregs()], touched: Vec::new() };
        for block in blocks() {
            let (insts, mut count) = (f.block_insns(block), [0; CLASSES.len()]);
            let (start, end) = (2 * insts.first().raw_u32(), 2 * insts.last().raw_u32() + 2);
            self.for_each_live_out(f, guesses, block, |value, _| ends.lower(value, end));
            ends.touched.iter().for_each(|&value| count[self.classes[value as usize] as usize] += 1);
            let (mut most, mut peaks, mut first_call) = (count, [insts.last().raw_u32(); CLASSES.len()], NEVER);
            let mut want = |class: RegClass, count: u32, inst: Inst| {
                if count >= most[class as usize] {
                    (most[class as usize], peaks[class as usize]) = (count, inst.raw_u32());
                }
            };
            let mut close = |value: usize, range: Range<u32>, first_call: u32| {
                self.outlives_call[value] |= range.end > first_call;
                self.hulls[value] = range.start..range.end.max(self.hulls[value].end);
                match self.ranges[value].last_mut() {
                    Some(later) if later.start == range.end => later.start = range.start,
                    _ if is_passed[value] => self.ranges[value].push(range),
                    _ => {}
                }
            };
            for inst in insts.iter().rev() {
                let (operands, point) = (f.inst_operands(inst), 2 * inst.raw_u32());
                for made in definitions(operands) {
                    let last = std::mem::replace(&mut ends.of[made.vreg()], NEVER);
                    count[made.class() as usize] -= u32::from(last != NEVER);
                    close(made.vreg(), point + 1..if last == NEVER { point + 2 } else { last }, first_call);
                }
                let lost = set_of(f.inst_clobbers(inst)) & usable;
                if lost != 0 && !guesses[block.index()].is_cold {
                    first_call = point + 1;
                    for class in CLASSES {
                        want(class, count[class as usize] + (lost & of_class(class)).count_ones(), inst);
                    }
                }
                for operand in uses(operands) {
                    if ends.of[operand.vreg().vreg()] == NEVER {
                        ends.lower(value_of(operand.vreg()), point + 1);
                        count[operand.class() as usize] += 1;
                        want(operand.class(), count[operand.class() as usize], inst);
                    }
                }
            }
            ends.drain().for_each(|(value, last)| close(value as usize, start..last, first_call));
            (self.pressure[block.index()], self.peaks[block.index()]) = (most, peaks);
        }
    }

    pub fn new(f: &impl Function, guesses: &[BlockGuess], usable: Set) -> Liveness {
        let mut liveness = Liveness {
            live_in: vec![Vec::new(); f.num_blocks()],
            pressure: vec![[0; CLASSES.len()]; f.num_blocks()],
            peaks: vec![[0; CLASSES.len()]; f.num_blocks()],
            classes: vec![RegClass::Int; f.num_vregs()],
            hulls: vec![0..0; f.num_vregs()],
            ranges: vec![Vec::new(); f.num_vregs()],
            outlives_call: vec![false; f.num_vregs()],
        };
        liveness.solve(f, guesses);
        liveness.measure(f, guesses, usable);
        liveness
    }

    /// Sets `next_use` for the values that are live at a block's start. Gives, for each operand in the block, when its
    /// value is needed after its instruction.
    pub fn find_next_uses(
        &self,
        f: &impl Function,
        guesses: &[BlockGuess],
        block: Block,
        next_use: &mut [u32],
    ) -> Vec<u32> {
        let insts = f.block_insns(block);
        let mut now: u32 = insts.iter().map(|inst| duration(f, inst)).sum();
        // What earlier blocks have left there is out of date.
        let made = insts.iter().flat_map(|inst| definitions(f.inst_operands(inst))).map(value_of);
        self.live_in(block).iter().map(|live| live.0).chain(made).for_each(|value| next_use[value as usize] = NEVER);
        self.for_each_live_out(f, guesses, block, |value, time| {
            next_use[value as usize] = next_use[value as usize].min(now + time)
        });
        let mut later_uses = Vec::with_capacity(3 * insts.len());
        for inst in insts.iter().rev() {
            let operands = f.inst_operands(inst);
            now -= duration(f, inst);
            let later = |operand: &Operand| if is_tracked(operand) { next_use[operand.vreg().vreg()] } else { NEVER };
            later_uses.extend(operands.iter().rev().map(later));
            for operand in uses(operands) {
                let slot = &mut next_use[operand.vreg().vreg()];
                *slot = time_of(operand, now).min(*slot);
            }
        }
        later_uses.reverse();
        later_uses
    }
}
