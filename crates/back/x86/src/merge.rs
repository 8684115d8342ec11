//! Gives one register to the results of equal instructions in a block. Selection makes those where it expands alike.

use crate::mir::{Function, Instruction, Reg};
use regalloc2::{Operand, OperandKind};

/// A result is not kept for longer than so many instructions to save one.
const MAX_DISTANCE: usize = 64;
/// How many readers of a register are compared.
const MAX_READERS: usize = 4;

fn is_alike(first: &Instruction, second: &Instruction) -> bool {
    let fields = |own: &Instruction| {
        (own.opcode, own.size, own.first, own.second, own.rm, own.mask, own.is_zeroing, own.immediate)
    };
    fields(first) == fields(second) && first.registers(OperandKind::Use).eq(second.registers(OperandKind::Use))
}

/// What is no longer used stays, for [`Function::remove_unused`].
pub(crate) fn merge_equal(function: &mut Function) {
    let mut renamed: Vec<Option<Reg>> = vec![None; function.register_count];
    // The pure instructions with one first input are chained, from the latest.
    let (mut latest, mut earlier) =
        (vec![None::<u32>; function.register_count], vec![None; function.instructions.len()]);
    for block in &mut function.blocks {
        for index in block.instructions.clone() {
            for operand in
                function.instructions[index].operands.iter_mut().filter(|operand| operand.kind() == OperandKind::Use)
            {
                if let Some(&Some(reg)) = renamed.get(operand.vreg().vreg()) {
                    *operand = Operand::new(reg, operand.constraint(), operand.kind(), operand.pos());
                }
            }
            let instruction = &function.instructions[index];
            let Some((result, input)) = instruction.pure_result().zip(instruction.registers(OperandKind::Use).next())
            else {
                continue;
            };
            let oldest = block.instructions.start.max(index.saturating_sub(MAX_DISTANCE));
            let readers = std::iter::successors(latest[input.vreg()], |&reader| earlier[reader as usize]);
            let mut readers =
                readers.take(MAX_READERS).map(|reader| reader as usize).take_while(|&reader| reader >= oldest);
            match readers.find(|&reader| is_alike(&function.instructions[reader], instruction)) {
                Some(twin) => renamed[result.vreg()] = function.instructions[twin].pure_result(),
                None => earlier[index] = latest[input.vreg()].replace(index as u32),
            }
        }
        block.arguments.iter_mut().for_each(|reg| *reg = renamed[reg.vreg()].unwrap_or(*reg));
    }
    let bound =
        function.variables.iter_mut().flat_map(|variable| &mut variable.bindings).flat_map(|binding| &mut binding.reg);
    bound.for_each(|reg| *reg = renamed[reg.vreg()].unwrap_or(*reg));
}
