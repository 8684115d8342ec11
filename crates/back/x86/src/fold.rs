//! Folds into an instruction what its encoding has room for: a load, a write mask, a negation, a broadcast.

use crate::isa::{CHUNK, Isa, VECTOR};
use crate::mir::{Action, Address, Base, Function, Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_machine::Symbol;
use regalloc2::{Operand, OperandConstraint, OperandKind};

/// An instruction moves down past no more than this many, as its operands live that much longer.
const MAX_DISTANCE: usize = 24;
const VBROADCASTSS: Opcode = opcode(0x66, 0x0f3818);
const VBROADCASTSD: Opcode = opcode(0x66, 0x0f3819).with(EW);
const LANE_BROADCASTS: [(u32, Opcode); 2] = [(4, opcode(0x66, 0x0f3858)), (8, opcode(0x66, 0x0f3859).with(EW))];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Its last two sources may change places.
    Commutes,
    Computes,
    Compares,
    /// Its result is one source or the other, by its mask.
    Blends,
}

/// Opcodes on lanes of 32 bits, or of 64 with the W bit, by their maps.
const WORD_OPCODES: [(u8, &[u8], Role); 9] = [
    (1, &[0x54, 0x56, 0x57, 0x58, 0x59, 0xd4, 0xdb, 0xeb, 0xef, 0xfe], Role::Commutes),
    (1, &[0x51, 0x55, 0x5b, 0x5c, 0x5d, 0x5e, 0x5f, 0x72, 0xdf, 0xfa, 0xfb], Role::Computes),
    (1, &[0xc2], Role::Compares),
    (2, &[0x39, 0x3b, 0x3d, 0x3f, 0x40, 0xb8, 0xba, 0xbc, 0xbe], Role::Commutes),
    (2, &[0x1e, 0x1f, 0x36, 0x45, 0x46, 0x47, 0x7e], Role::Computes),
    (2, &[0x98, 0x9a, 0x9c, 0x9e, 0xa8, 0xaa, 0xac, 0xae], Role::Computes),
    (2, &[0x64], Role::Blends),
    (3, &[0x08, 0x09, 0x25], Role::Computes),
    (3, &[0x1e, 0x1f], Role::Compares),
];
/// The same for lanes of 8 bits, or of 16 with the W bit.
const BYTE_OPCODES: [(u8, &[u8], Role); 3] =
    [(2, &[0x00, 0x7d, 0x8d], Role::Computes), (2, &[0x66], Role::Blends), (3, &[0x3e, 0x3f], Role::Compares)];

/// The bytes of a lane, as a write mask and a broadcast count them.
fn lanewise(instruction: &Instruction) -> Option<(u32, Role)> {
    let opcode = instruction.opcode;
    if instruction.action != Action::Encode || !opcode.has(WHOLE) || opcode.has(VEX) {
        return None;
    }
    let find = |table: &[(u8, &[u8], Role)], lane: u32| {
        let row = table.iter().find(|row| row.0 == opcode.map && row.1.contains(&opcode.byte))?;
        Some((lane << u32::from(opcode.has(W | EW)), row.2))
    };
    find(&WORD_OPCODES, 4).or_else(|| find(&BYTE_OPCODES, 1))
}

fn register(instruction: &Instruction, field: Option<u8>) -> Option<Reg> {
    Some(instruction.operands[usize::from(field?)].vreg())
}

fn last_register(instruction: &Instruction) -> Option<Reg> {
    let Some(Rm::Reg(field)) = instruction.rm else { return None };
    register(instruction, Some(field))
}

fn result_field(instruction: &Instruction) -> Option<usize> {
    instruction.operands.iter().position(|operand| operand.kind() == OperandKind::Def)
}

/// With the operands that it has, but for another result.
fn with_result(maker: &Instruction, result: Reg) -> Option<Instruction> {
    let (mut copy, field) = (maker.clone(), result_field(maker)?);
    let old = copy.operands[field];
    copy.operands[field] = Operand::new(result, old.constraint(), old.kind(), old.pos());
    Some(copy)
}

struct Folder<'a> {
    instructions: &'a [Instruction],
    uses: &'a [u32],
    made_at: &'a [usize],
    block_start: usize,
    /// What has read memory before this cannot read it again.
    last_effect: usize,
    at: usize,
}

impl Folder<'_> {
    /// The instruction that makes a register for the current one alone, if it could as well run here.
    fn maker(&self, reg: Reg) -> Option<(usize, &Instruction)> {
        let index = self.made_at[reg.vreg()];
        let is_near = (self.block_start..self.at).contains(&index) && self.at - index <= MAX_DISTANCE;
        let maker = self.instructions.get(index).filter(|_| is_near && self.uses[reg.vreg()] == 1)?;
        let is_movable = maker.pure_result().is_some() || (!maker.is_kept && index >= self.last_effect);
        (is_movable && maker.action == Action::Encode && maker.mask.is_none()).then_some((index, maker))
    }

    fn negation(&self, not: &Instruction) -> Option<(usize, Instruction)> {
        let (index, comparison) = self.maker(last_register(not).filter(|_| not.opcode == KNOT)?)?;
        lanewise(comparison).filter(|row| row.1 == Role::Compares)?;
        let opposite = with_result(comparison, register(not, not.first)?)?;
        Some((index, opposite.immediate(comparison.immediate? ^ OPPOSITE_PREDICATE)))
    }

    fn write_mask(&self, choice: &Instruction) -> Option<(usize, Instruction)> {
        let (mask, result) = (register(choice, choice.mask)?, register(choice, choice.first)?);
        let lane = match lanewise(choice) {
            Some((lane, Role::Blends)) => lane,
            _ => [1, 2, 4, 8].into_iter().find(|&lane| choice.is_zeroing && choice.opcode == masked_move(lane))?,
        };
        let (index, maker) = self.maker(last_register(choice)?)?;
        let fits = matches!(lanewise(maker), Some((own, Role::Commutes | Role::Computes)) if own == lane);
        let mut masked = with_result(maker, result).filter(|_| fits && maker.size == choice.size)?;
        if let Some(old) = register(choice, choice.second) {
            let field = result_field(&masked)?;
            match masked.operands[field].constraint() {
                OperandConstraint::Reuse(input) => (masked.operands[input].vreg() == old).then_some(())?,
                _ => masked.operands[field] = Operand::reg_reuse_def(result, masked.add(Operand::reg_use(old)).into()),
            }
        }
        Some((index, masked.masked(Operand::reg_use(mask), choice.is_zeroing)))
    }

    /// The load in one of the sources of an instruction on registers alone.
    fn load(&self, user: &Instruction, has_broadcasts: bool) -> Option<(usize, Instruction)> {
        let (Some(Rm::Reg(last)), (lane, role)) = (user.rm, lanewise(user)?) else { return None };
        let fields = [Some(last), user.second.filter(|_| role == Role::Commutes)];
        fields.into_iter().flatten().filter(|_| !user.opcode.has(NO_MEMORY)).find_map(|field| {
            let (index, load) = self.maker(register(user, Some(field))?)?;
            let Some(Rm::Mem(Address { base, index: scaled, offset })) = load.rm else { return None };
            let is_broadcast = has_broadcasts && LANE_BROADCASTS.contains(&(lane, load.opcode));
            (load.size == user.size && (load.opcode == MOVUPS || is_broadcast)).then_some(())?;
            let of_load = |field: u8| load.operands[usize::from(field)].vreg();
            let scaled = scaled.map(|(field, scale)| (of_load(field), scale));
            let address = Address { base: base.map(of_load), index: scaled, offset };
            let mut folded =
                Instruction { opcode: user.opcode.with_if(is_broadcast, BROADCASTS), rm: None, ..user.clone() };
            if field != last {
                folded.operands[usize::from(field)] = Operand::reg_use(register(user, Some(last))?);
            }
            folded.remove_operand(last);
            Some((index, folded.source(address)))
        })
    }
}

pub(crate) fn fold_operands(function: &mut Function, isa: &Isa) {
    if !isa.has(Feature::Avx) {
        return;
    }
    let (mut uses, mut made_at) = (vec![0; function.register_count], vec![usize::MAX; function.register_count]);
    let inputs = function.instructions.iter().flat_map(|instruction| instruction.registers(OperandKind::Use));
    let arguments = function.blocks.iter().flat_map(|block| block.arguments.iter().copied());
    inputs.chain(arguments).for_each(|reg| uses[reg.vreg()] += 1);
    let mut is_kept = vec![true; function.instructions.len()];
    for block in &function.blocks {
        let (block_start, mut last_effect) = (block.instructions.start, 0);
        for at in block.instructions.clone() {
            let (instructions, own) = (&function.instructions[..], &function.instructions[at]);
            let folder = Folder { instructions, uses: &uses, made_at: &made_at, block_start, last_effect, at };
            if own.is_kept {
                last_effect = at + 1;
            } else if let Some((maker, folded)) = (own.vector_size() >= CHUNK && own.action == Action::Encode)
                .then(|| {
                    folder
                        .negation(own)
                        .or_else(|| folder.write_mask(own))
                        .or_else(|| folder.load(own, isa.has_masks()))
                })
                .flatten()
            {
                (is_kept[maker], function.instructions[at]) = (false, Instruction { location: own.location, ..folded });
            }
            function.instructions[at].registers(OperandKind::Def).for_each(|reg| made_at[reg.vreg()] = at);
        }
    }
    if is_kept.contains(&false) {
        function.edit(&is_kept, Vec::new());
    }
}

/// A constant of equal lanes takes one lane's room in the cache, and one load where 64 bytes take two.
pub(crate) fn broadcast_constants(function: &mut Function) {
    for instruction in &mut function.instructions {
        let Some(Rm::Mem(Address { base: Base::Symbol(Symbol::Constant(id), reach), index: None, offset: 0 })) =
            instruction.rm.filter(|_| instruction.vector_size() > CHUNK)
        else {
            continue;
        };
        let (bytes, size) = (&function.constants[id as usize], instruction.size as usize);
        let repeats =
            |&(lane, _): &(u32, Opcode)| bytes.len() == size && bytes[lane as usize..] == bytes[..size - lane as usize];
        let form = if instruction.opcode == MOVAPS && instruction.operands.iter().all(|own| own.class() == VECTOR) {
            [(4, VBROADCASTSS), (8, VBROADCASTSD)].into_iter().find(repeats)
        } else {
            let lane = lanewise(instruction).map(|row| row.0).filter(|&lane| lane >= 4 && size == 64);
            lane.map(|lane| (lane, instruction.opcode.with(BROADCASTS))).filter(repeats)
        };
        if let Some((lane, opcode)) = form {
            let symbol = Symbol::Constant(function.constants.len() as u32);
            function.constants.push(bytes[..lane as usize].into());
            instruction.opcode = opcode;
            instruction.rm = Some(Rm::Mem(Address { base: Base::Symbol(symbol, reach), index: None, offset: 0 }));
        }
    }
}
