//! Keeps the vector and mask constants of an inner loop in registers, as far as the loop leaves any free.

use crate::isa::MASK;
use crate::mir::{Action, Address, Base, Function, Instruction, Reg, Rm};
use crate::opcodes::{KMOV, MOVAPS};
use lanewright_machine::{Reach, Symbol};
use regalloc2::{Operand, OperandKind, RegClass};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Left free for the allocator's moves.
const SPARE_REGISTERS: usize = 1;

/// The constant that an instruction reads, if a register could stand in for it.
fn constant_of(function: &Function, instruction: &Instruction) -> Option<u32> {
    let Some(Rm::Mem(Address { base: Base::Symbol(Symbol::Constant(id), _), index: None, offset: 0 })) = instruction.rm
    else {
        return None;
    };
    (instruction.opcode == KMOV || function.constants[id as usize].len() == instruction.vector_size() as usize)
        .then_some(id)
}

/// About the most registers of a class that are live at once, constants aside. Nothing if a call takes them all.
fn pressure(function: &Function, labels: Range<usize>, class: RegClass) -> Option<usize> {
    let blocks = &function.blocks[labels];
    let (first, end) = (blocks[0].instructions.start, blocks[blocks.len() - 1].instructions.end);
    // What comes from outside lives throughout.
    let mut lives: FxHashMap<Reg, Range<usize>> = FxHashMap::default();
    let mut note = |reg: Reg, kind, at: usize| {
        let life = lives.entry(reg).or_insert(if kind == OperandKind::Def { at..at } else { first..end });
        life.end = life.end.max(at);
    };
    for block in blocks {
        block.parameters.iter().for_each(|&reg| note(reg, OperandKind::Def, block.instructions.start));
        for (instruction, at) in
            function.instructions[block.instructions.clone()].iter().zip(block.instructions.start..)
        {
            if matches!(instruction.action, Action::Call { keeps_registers: false, .. }) && !block.is_cold {
                return None;
            }
            instruction.operands.iter().for_each(|operand| note(operand.vreg(), operand.kind(), at));
        }
        block.arguments.iter().for_each(|&reg| note(reg, OperandKind::Use, block.instructions.end));
    }
    let mut changes = vec![0isize; end - first + 1];
    for (_, life) in lives.into_iter().filter(|pair| pair.0.class() == class) {
        changes[life.start - first] += 1;
        changes[life.end - first] -= 1;
    }
    let running = changes.into_iter().scan(0, |live, change| Some(std::mem::replace(live, *live + change)));
    running.max().map(isize::unsigned_abs)
}

pub(crate) fn hoist_constants(function: &mut Function, class: RegClass, register_count: usize) {
    let load = if class == MASK { KMOV } else { MOVAPS };
    let (mut loads, mut renamed) = (Vec::new(), FxHashMap::<Reg, Reg>::default());
    let mut is_kept = vec![true; function.instructions.len()];
    for header in (0..function.blocks.len()).filter(|&label| function.blocks[label].starts_inner_loop) {
        let (entries, latches): (Vec<_>, Vec<_>) =
            function.blocks[header].predecessors.iter().map(|from| from.index()).partition(|&from| from < header);
        let (&[entry], Some(last)) = (&entries[..], latches.into_iter().max()) else { continue };
        let hot = function.blocks[header..=last]
            .iter()
            .filter(|block| !block.is_cold)
            .flat_map(|block| block.instructions.clone())
            .filter(|&index| (function.instructions[index].opcode == KMOV) == (class == MASK));
        let mut readers: Vec<(u32, usize)> =
            hot.filter_map(|index| Some((constant_of(function, &function.instructions[index])?, index))).collect();
        let Some(pressure) = (!readers.is_empty()).then(|| pressure(function, header..last + 1, class)).flatten()
        else {
            continue;
        };
        readers.sort_unstable();
        let mut groups: Vec<_> = readers.chunk_by(|a, b| a.0 == b.0).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        for group in groups.into_iter().take(register_count.saturating_sub(pressure + SPARE_REGISTERS)) {
            let (reg, size) = (Reg::new(function.register_count, class), function.instructions[group[0].1].size);
            function.register_count += 1;
            let address = Address::of(Base::Symbol(Symbol::Constant(group[0].0), Reach::Direct));
            loads.push((
                function.blocks[entry].instructions.end - 1,
                Instruction::new(load, size).first(Operand::reg_def(reg)).source(address),
            ));
            for &(_, index) in group {
                let reader = &mut function.instructions[index];
                if reader.opcode == load {
                    renamed.insert(reader.operands[0].vreg(), reg);
                    is_kept[index] = false;
                } else {
                    reader.rm = Some(Rm::Reg(reader.add(Operand::any_use(reg))));
                }
            }
        }
    }
    if loads.is_empty() {
        return;
    }
    for operand in function.instructions.iter_mut().flat_map(|instruction| &mut instruction.operands) {
        if let Some(&reg) = renamed.get(&operand.vreg()) {
            *operand = Operand::new(reg, operand.constraint(), operand.kind(), operand.pos());
        }
    }
    for argument in function.blocks.iter_mut().flat_map(|block| &mut block.arguments) {
        *argument = renamed.get(argument).copied().unwrap_or(*argument);
    }
    loads.sort_by_key(|load| load.0);
    function.edit(&is_kept, loads);
}
