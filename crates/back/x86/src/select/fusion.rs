//! What AVX-512 does in one instruction: an operation under a write mask, and any logic of three operands.

use super::{Parts, Selector};
use crate::isa::{MASK, Shape};
use crate::mir::{Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_ir::{BinOp, CastOp, Op, Value};
use regalloc2::{Operand, OperandConstraint, OperandKind};
use smallvec::SmallVec;

/// How far back the instruction that made a register is looked for.
const MAX_DISTANCE: usize = 32;
/// The truth table of each of `vpternlog`'s operands.
const OPERAND_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];
const VPTERNLOG: Opcode = packed(0x0f3a25).with(EVEX);

impl Selector<'_> {
    /// A copy of the instruction that made a part of a value, if it could as well run now, and under a mask.
    fn maker(&self, value: Value, part: Reg) -> Option<Instruction> {
        let makes_part = |made: &&Instruction| {
            made.first.is_some_and(|first| made.operands[usize::from(first)] == Operand::reg_def(part))
        };
        let maker = self.out.instructions[self.block_start..].iter().rev().take(MAX_DISTANCE).find(makes_part)?;
        let is_plain =
            maker.mask.is_none() && maker.second.is_some() && maker.opcode.has(WHOLE) && !maker.opcode.has(VEX);
        let is_free = maker.operands.iter().all(|operand| !matches!(operand.constraint(), OperandConstraint::Reuse(_)));
        let is_current = maker.pure_result().is_some() || self.epochs[value.as_inst()?] == self.epoch;
        (is_plain && is_free && is_current).then(|| maker.clone())
    }

    fn remake(&mut self, mut instruction: Instruction, mask: Reg, old: Option<Reg>) -> Reg {
        let first = usize::from(instruction.first.expect("a result"));
        let result = self.new_reg(instruction.operands[first].class());
        let reuse = old.map(|old| Operand::reg_reuse_def(result, instruction.add(Operand::reg_use(old)).into()));
        instruction.operands[first] = reuse.unwrap_or(Operand::reg_def(result));
        self.push(instruction.masked(Operand::reg_use(mask), false));
        result
    }

    /// A choice between a sum or product and something that it may overwrite.
    pub(super) fn under_write_masks(&mut self, mask: &[Reg], if_true: Value, if_false: Value) -> Option<Parts> {
        use BinOp::*;
        let is_arithmetic = matches!(self.owned(if_true)?.0, Op::Binary(Add | Sub | FAdd | FSub | FMul));
        if !is_arithmetic || mask[0].class() != MASK || if_false.is_constant() || !self.dies(if_false) {
            return None;
        }
        let makers: Vec<_> =
            self.parts(if_true).into_iter().map(|part| self.maker(if_true, part)).collect::<Option<_>>()?;
        Some(
            makers
                .into_iter()
                .zip(mask)
                .zip(self.parts(if_false))
                .map(|((maker, &mask), old)| self.remake(maker, mask, Some(old)))
                .collect(),
        )
    }

    /// The `and` of a mask and a comparison or its opposite, whose parts are given. To compare again takes the place of the
    /// `and`, and does not wait for the first result.
    pub(super) fn compared_under(&mut self, mask: &[Reg], comparison: Value, parts: &[Reg]) -> Option<Parts> {
        let negated = self.f.as_not(comparison);
        let comparison = negated.unwrap_or(comparison);
        let is_comparison = matches!(self.local(comparison)?.0, Op::ICmp(_) | Op::FCmp(_));
        if !is_comparison || mask[0].class() != MASK || self.opposites.contains_key(&mask[0]) {
            return None;
        }
        let maker = |part: &Reg| match negated {
            None => self.maker(comparison, *part),
            Some(_) => {
                let maker = self.maker(comparison, *self.opposites.get(part)?)?;
                let predicate = maker.immediate? ^ OPPOSITE_PREDICATE;
                Some(maker.immediate(predicate))
            }
        };
        let makers: Vec<_> = parts.iter().map(maker).collect::<Option<_>>()?;
        Some(makers.into_iter().zip(mask).map(|(maker, &mask)| self.remake(maker, mask, None)).collect())
    }

    /// The operands of the `kand` or `kandn` that has just made a mask, and whether it is the latter.
    pub(super) fn conjunction(&self, mask: Reg) -> Option<([Reg; 2], bool)> {
        let mut recent = self.out.instructions[self.block_start..].iter().rev().take(MAX_DISTANCE);
        let maker = recent.find(|made| made.registers(OperandKind::Def).eq([mask]))?;
        let Some(Rm::Reg(last)) = maker.rm.filter(|_| [KAND, KANDN].contains(&maker.opcode)) else { return None };
        Some(([maker.second?, last].map(|field| maker.operands[usize::from(field)].vreg()), maker.opcode == KANDN))
    }

    /// The truth table of a value, in terms of operands that it adds to the list. It looks so many operations deep.
    fn truth_table(
        &self,
        value: Value,
        depth: u32,
        operands: &mut SmallVec<[Value; 3]>,
        count: &mut u32,
    ) -> Option<u8> {
        let definition = if value == self.current.into() { self.local(value) } else { self.owned(value) };
        match definition.filter(|_| depth > 0 && self.as_rotation(value).is_none()) {
            _ if self.cx.is_all_ones(value) => Some(u8::MAX),
            Some((Op::Cast(CastOp::BitCast), &[inner]))
                if self.cx.lanes(self.f.type_of(inner)) == self.cx.lanes(self.f.type_of(value)) =>
            {
                self.truth_table(inner, depth, operands, count)
            }
            Some((Op::Binary(op), &[left, right])) if op.is_bitwise() => {
                let (left, right) = (
                    self.truth_table(left, depth - 1, operands, count)?,
                    self.truth_table(right, depth - 1, operands, count)?,
                );
                *count += 1;
                lanewright_ir::int::binary(op, lanewright_ir::Flags::NONE, left.into(), right.into(), 8)
                    .map(|table| table as u8)
            }
            _ => {
                if !operands.contains(&value) {
                    operands.push(value);
                }
                OPERAND_TABLES.get(operands.iter().position(|&known| known == value)?).copied()
            }
        }
    }

    /// The current instruction together with the logic that feeds it.
    pub(super) fn ternary_logic(&mut self, shape: Shape) -> Option<Parts> {
        if !self.isa.has_masks() || !matches!(self.f.op(self.current), Op::Binary(op) if op.is_bitwise()) {
            return None;
        }
        let (depth, mut operands) = [3, 2].into_iter().find_map(|depth| {
            let (mut operands, mut count) = (SmallVec::new(), 0);
            self.truth_table(self.current.into(), depth, &mut operands, &mut count)?;
            (count > 1 && operands.len() == 3).then_some((depth, operands))
        })?;
        // The first is overwritten, and the last may be in memory.
        operands.sort_by_key(|&operand| (self.is_in_memory(operand), !self.dies(operand)));
        let table = self.truth_table(self.current.into(), depth, &mut operands, &mut 0)?;
        let (old, second, last) = (self.parts(operands[0]), self.parts(operands[1]), self.sources(operands[2]));
        let logic = |part: usize| {
            Instruction::new(VPTERNLOG, shape.size)
                .second(Operand::reg_use(second[part]))
                .source(last[part])
                .immediate(i64::from(table))
        };
        Some((0..shape.parts).map(|part| self.overwrite(old[part], logic(part))).collect())
    }
}
