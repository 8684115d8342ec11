//! Keeps the invariants and the vector and mask constants of an inner loop in registers, as far as it leaves any free.

use crate::isa::{GENERAL, MASK, VECTOR, WRITE_MASKS};
use crate::mir::{Action, Address, Base, Function, Instruction, Reg, Rm};
use crate::opcodes::{KMOV, LEA, MOVAPS};
use lanewright_machine::{Reach, Symbol};
use regalloc2::{Operand, OperandKind, RegClass};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Left free for the allocator's moves.
const SPARE_REGISTERS: usize = 1;
/// Without the stack pointer and the frame pointer.
const GENERAL_REGISTERS: usize = 14;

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
            if matches!(instruction.action, Action::Call { .. }) && !block.is_cold {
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

fn room(function: &Function, labels: Range<usize>, class: RegClass, register_count: usize) -> usize {
    pressure(function, labels, class).map_or(0, |used| register_count.saturating_sub(used + SPARE_REGISTERS))
}

/// The one block that leads to a loop, and its own blocks.
type Loop = (usize, Range<usize>);

fn extent(function: &Function, header: usize) -> Option<Loop> {
    let (entries, latches): (Vec<_>, Vec<_>) =
        function.blocks[header].predecessors.iter().map(|from| from.index()).partition(|&from| from < header);
    let &[entry] = &entries[..] else { return None };
    Some((entry, header..latches.into_iter().max()? + 1))
}

/// Each inner loop, with the block that leads to the loop around it.
fn inner_loops(function: &Function) -> Vec<(Loop, Option<usize>)> {
    let (mut found, mut around) = (Vec::new(), Vec::<Loop>::new());
    for own in (0..function.blocks.len()).filter_map(|header| extent(function, header)) {
        while around.pop_if(|outer| outer.1.end < own.1.end).is_some() {}
        if function.blocks[own.1.start].starts_inner_loop {
            found.push((own, around.last().map(|outer| outer.0)));
        } else {
            around.push(own);
        }
    }
    found
}

fn hot_instructions(function: &Function, labels: Range<usize>) -> impl Iterator<Item = usize> {
    function.blocks[labels].iter().filter(|block| !block.is_cold).flat_map(|block| block.instructions.clone())
}

/// Those that selection has made: extensions, copies into vectors, and the addresses of symbols.
pub(crate) fn hoist_invariants(function: &mut Function, vector_registers: usize) {
    let (mut hoisted, mut is_kept) = (Vec::new(), vec![true; function.instructions.len()]);
    let mut made_in = vec![usize::MAX; function.register_count];
    for ((entry, labels), _) in inner_loops(function) {
        for block in &function.blocks[labels.clone()] {
            let results = function.instructions[block.instructions.clone()]
                .iter()
                .flat_map(|own| own.registers(OperandKind::Def));
            results.chain(block.parameters.iter().copied()).for_each(|reg| made_in[reg.vreg()] = entry);
        }
        let mut rooms =
            [(GENERAL, GENERAL_REGISTERS, None), (VECTOR, vector_registers, None), (MASK, WRITE_MASKS.len(), None)];
        for index in hot_instructions(function, labels.clone()) {
            let instruction = &function.instructions[index];
            let Some(result) = instruction.pure_result() else { continue };
            let is_symbol = instruction.opcode == LEA
                && matches!(instruction.rm, Some(Rm::Mem(Address { base: Base::Symbol(..), .. })));
            let is_long = instruction.immediate.is_some_and(|number| i32::try_from(number).is_err());
            let mut inputs = instruction.registers(OperandKind::Use).peekable();
            let is_invariant =
                (is_symbol || is_long || inputs.peek().is_some()) && inputs.all(|input| made_in[input.vreg()] != entry);
            let Some((class, count, room)) = rooms.iter_mut().find(|row| is_invariant && row.0 == result.class())
            else {
                continue;
            };
            let free = || self::room(function, labels.clone(), *class, *count);
            if let Some(left) = room.get_or_insert_with(free).checked_sub(1) {
                (*room, is_kept[index], made_in[result.vreg()]) = (Some(left), false, usize::MAX);
                hoisted.push((
                    function.blocks[entry].instructions.end - 1,
                    Instruction { location: None, ..instruction.clone() },
                ));
            }
        }
    }
    if !hoisted.is_empty() {
        hoisted.sort_by_key(|pair| pair.0);
        function.edit(&is_kept, hoisted);
    }
}

pub(crate) fn hoist_constants(function: &mut Function, class: RegClass, register_count: usize) {
    let load = if class == MASK { KMOV } else { MOVAPS };
    let (mut loads, mut renamed) = (Vec::new(), FxHashMap::<Reg, Reg>::default());
    let mut is_kept = vec![true; function.instructions.len()];
    // By the entry of an outer loop, the constants that are loaded there. Where the rest of that loop has no room for one,
    // the allocator reloads it, which costs no more than to load it for each run of the inner loop.
    let mut shared: FxHashMap<usize, FxHashMap<(u32, u32), Reg>> = FxHashMap::default();
    for ((entry, labels), outer) in inner_loops(function) {
        let hot = hot_instructions(function, labels.clone())
            .filter(|&index| (function.instructions[index].opcode == KMOV) == (class == MASK));
        let mut readers: Vec<(u32, usize)> =
            hot.filter_map(|index| Some((constant_of(function, &function.instructions[index])?, index))).collect();
        if readers.is_empty() {
            continue;
        }
        readers.sort_unstable();
        let mut groups: Vec<_> = readers.chunk_by(|a, b| a.0 == b.0).collect();
        let blocks = &function.blocks[labels.clone()];
        let share = |index: usize| {
            blocks[blocks.partition_point(|block| block.instructions.end <= index)].frequency / blocks[0].frequency
        };
        let reads = |group: &[(u32, usize)]| group.iter().map(|reader| share(reader.1)).sum::<f32>();
        groups.sort_by(|a, b| reads(b).total_cmp(&reads(a)));
        let room = room(function, labels.clone(), class, register_count);
        groups.truncate(room);
        let mut outer = outer.filter(|_| !blocks[0].is_cold).map(|entry| (entry, shared.entry(entry).or_default()));
        for group in groups {
            let (id, size) = (group[0].0, function.instructions[group[0].1].size);
            let known = outer.as_ref().and_then(|outer| outer.1.get(&(id, size)).copied());
            let reg = known.unwrap_or_else(|| {
                let (reg, mut place) = (Reg::new(function.register_count, class), entry);
                function.register_count += 1;
                if let Some((entry, constants)) = outer.as_mut().filter(|outer| outer.1.len() < room) {
                    constants.insert((id, size), reg);
                    place = *entry;
                }
                let address = Address::of(Base::Symbol(Symbol::Constant(id), Reach::Direct));
                loads.push((
                    function.blocks[place].instructions.end - 1,
                    Instruction::new(load, size).first(Operand::reg_def(reg)).source(address),
                ));
                reg
            });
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
