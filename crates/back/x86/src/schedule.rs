//! Reorders vector instructions where their values would not fit in the registers.
//!
//! Selection finishes each operation for all parts of a wide vector before the next. Where registers run short, results are
//! made just before their first use instead, which takes one part at a time through the whole computation.

use crate::isa::VECTOR;
use crate::mir::{Action, Function, Instruction, Reg};
use regalloc2::{OperandConstraint, OperandKind};
use std::ops::Range;

/// The first order overlaps more work, so another must save so many spills.
const MIN_SAVING: i32 = 6;
const MIN_EXCESS: i32 = 4;
const MIN_RUN: usize = 8;
/// The registers that are left for the work that frees others.
const RESERVE: i32 = 4;

/// It may go anywhere after its operands, up to the next instruction that is kept. It neither reads nor sets flags.
fn can_sink(instruction: &Instruction) -> bool {
    let mut results = instruction.registers(OperandKind::Def);
    instruction.action == Action::Encode
        && instruction.flags_from.is_none()
        && results.next().is_some_and(|result| result.class() == VECTOR)
        && results.next().is_none()
        && !instruction.operands.iter().any(|operand| matches!(operand.constraint(), OperandConstraint::FixedReg(_)))
}

struct Scheduler<'a> {
    instructions: &'a [Instruction],
    /// By register.
    definitions: Vec<Option<u32>>,
    use_counts: Vec<u32>,
    /// Whether the current block makes it. Others may as well be read from memory.
    is_local: Vec<bool>,
}

impl<'a> Scheduler<'a> {
    fn inputs(&self, index: usize, run: &Range<usize>) -> impl Iterator<Item = usize> {
        let inputs = self.instructions[index].registers(OperandKind::Use);
        inputs.filter_map(|reg| Some(self.definitions[reg.vreg()]? as usize)).filter(|input| run.contains(input))
    }

    fn vectors(&self, index: usize, kind: OperandKind) -> impl Iterator<Item = Reg> + use<'a> {
        self.instructions[index].registers(kind).filter(|reg| reg.class() == VECTOR)
    }

    /// By how many the instruction raises the live vectors. Its uses are then past.
    fn pass(&mut self, index: usize) -> i32 {
        let mut change = 0;
        for reg in self.vectors(index, OperandKind::Use) {
            self.use_counts[reg.vreg()] -= 1;
            change -= i32::from(self.use_counts[reg.vreg()] == 0 && self.is_local[reg.vreg()]);
        }
        for reg in self.vectors(index, OperandKind::Def) {
            self.is_local[reg.vreg()] = true;
            change += i32::from(self.use_counts[reg.vreg()] > 0);
        }
        change
    }

    /// Takes the next instruction in the first order while fewer than `limit` vectors are live, and else in the second.
    /// Gives the resulting order, and the most that were live.
    fn mixed(&mut self, run: &Range<usize>, mut live: i32, frugal: &[usize], limit: i32) -> (Vec<usize>, i32) {
        let (mut first, mut second) = (run.clone(), frugal.iter().copied());
        let (mut order, mut is_placed, mut peak) = (Vec::with_capacity(run.len()), vec![false; run.len()], live);
        while let Some(index) = if live < limit { first.next() } else { second.next() } {
            if !std::mem::replace(&mut is_placed[index - run.start], true) {
                live += self.pass(index);
                peak = peak.max(live);
                order.push(index);
            }
        }
        for index in run.clone() {
            self.vectors(index, OperandKind::Use).for_each(|reg| self.use_counts[reg.vreg()] += 1);
        }
        (order, peak)
    }

    fn better_order(&mut self, run: &Range<usize>, live: i32, register_count: i32) -> Option<Vec<usize>> {
        if run.len() < MIN_RUN || live + (run.len() as i32) < register_count {
            return None;
        }
        let before = self.mixed(run, live, &[], i32::MAX).1;
        if before < register_count + MIN_EXCESS {
            return None;
        }
        let (order, after) = self.mixed(run, live, &self.on_demand(run), register_count - RESERVE);
        (after + MIN_SAVING <= before).then_some(order)
    }

    fn on_demand(&self, run: &Range<usize>) -> Vec<usize> {
        let mut is_input = vec![false; run.len()];
        run.clone().flat_map(|index| self.inputs(index, run)).for_each(|input| is_input[input - run.start] = true);
        let (mut order, mut is_placed) = (Vec::with_capacity(run.len()), vec![false; run.len()]);
        for root in run.clone().filter(|&index| !is_input[index - run.start] || !can_sink(&self.instructions[index])) {
            let mut waiting = vec![root];
            while let Some(&index) = waiting.last() {
                // The latest input is likely the one that takes most to make.
                if let Some(input) = self.inputs(index, run).filter(|&input| !is_placed[input - run.start]).max() {
                    waiting.push(input);
                } else {
                    is_placed[index - run.start] = true;
                    order.extend(waiting.pop());
                }
            }
        }
        order
    }
}

pub(crate) fn lower_pressure(function: &mut Function, register_count: usize) {
    let (instructions, count) = (&function.instructions, function.register_count);
    let mut s = Scheduler {
        instructions,
        definitions: vec![None; count],
        use_counts: vec![0; count],
        is_local: vec![false; count],
    };
    for (instruction, index) in instructions.iter().zip(0..) {
        instruction.registers(OperandKind::Def).for_each(|reg| s.definitions[reg.vreg()] = Some(index));
        instruction.registers(OperandKind::Use).for_each(|reg| s.use_counts[reg.vreg()] += 1);
    }
    function.blocks.iter().flat_map(|block| &block.arguments).for_each(|reg| s.use_counts[reg.vreg()] += 1);
    let mut orders = Vec::new();
    for block in &function.blocks {
        let parameters = block.parameters.iter().filter(|reg| reg.class() == VECTOR);
        parameters.clone().for_each(|reg| s.is_local[reg.vreg()] = true);
        let (mut start, mut live) = (block.instructions.start, parameters.clone().count() as i32);
        // Every block ends with an instruction that is kept.
        for end in block.instructions.clone().filter(|&index| instructions[index].is_kept) {
            let run = std::mem::replace(&mut start, end + 1)..end;
            orders.extend(s.better_order(&run, live, register_count as i32).map(|order| (run.clone(), order)));
            live += (run.start..=end).map(|index| s.pass(index)).sum::<i32>();
        }
        let made = instructions[block.instructions.clone()].iter().flat_map(|own| own.registers(OperandKind::Def));
        made.chain(parameters.copied()).for_each(|reg| s.is_local[reg.vreg()] = false);
    }
    for (run, order) in orders {
        let moved = Vec::from_iter(order.iter().map(|&index| function.instructions[index].clone()));
        function.instructions.splice(run, moved);
    }
}
