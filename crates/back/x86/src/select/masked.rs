//! Loads and stores under a mask, gathers and scatters.

use super::address::{is_scale, steps};
use super::{Parts, Selector};
use crate::isa::{CHUNK, Shape, VECTOR};
use crate::mir::{Action, Address, Base, Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_ir::{BinOp, CastOp, Flags, Op, Value};
use regalloc2::Operand;

/// Two more is the store.
const VMASKMOVPS: Opcode = opcode(0x66, 0x0f382c).with(VEX);
/// With indices of 32 bits. One more is for those of 64.
const VGATHERDPS: Opcode = opcode(0x66, 0x0f3892);
const VSCATTERDPS: Opcode = opcode(0x66, 0x0f38a2).with(STORES);

impl Selector<'_> {
    fn masked_access(&self, mask: Reg, Shape { lane, size, .. }: Shape, is_store: bool) -> Instruction {
        if self.isa.has_masks() {
            Instruction::new(masked_move(lane).plus(16 * u8::from(is_store)), size)
                .masked(Operand::reg_use(mask), !is_store)
        } else {
            Instruction::new(VMASKMOVPS.plus(2 * u8::from(is_store) + u8::from(lane == 8)), size)
                .second(Operand::reg_use(mask))
        }
    }

    /// The lanes that are off have been loaded as zeros.
    fn with_inactive_lanes(&mut self, loaded: Parts, mask: Value, inactive: Value) -> Parts {
        if self.cx.is_zero(inactive) || self.cx.is_undef_or_poison(inactive) {
            return loaded;
        }
        let Shape { lane, size, .. } = self.shape(inactive);
        let (mask, inactive) = (self.mask(mask, lane), self.parts(inactive));
        loaded
            .into_iter()
            .enumerate()
            .map(|(part, loaded)| self.blend(mask[part], lane, size, loaded.into(), inactive[part]))
            .collect()
    }

    pub(super) fn masked_load(&mut self, pointer: Value, mask: Value, inactive: Value) -> Parts {
        let (shape, address) = (self.shape(inactive), self.address(pointer));
        let masks = self.mask(mask, shape.lane).into_iter().zip(0..);
        let loaded = masks
            .map(|(mask, part)| {
                self.define(VECTOR, self.masked_access(mask, shape, false).source(address.plus(part * shape.size)))
            })
            .collect();
        self.with_inactive_lanes(loaded, mask, inactive)
    }

    pub(super) fn masked_store(&mut self, values: Value, pointer: Value, mask: Value) {
        let (shape, address) = (self.shape(values), self.address(pointer));
        for ((mask, values), part) in self.mask(mask, shape.lane).into_iter().zip(self.parts(values)).zip(0..) {
            self.push(
                self.masked_access(mask, shape, true)
                    .first(Operand::reg_use(values))
                    .source(address.plus(part * shape.size))
                    .kept(),
            );
        }
    }

    /// An address without its index, the vector of indices, and their scale.
    fn vector_address(&mut self, pointers: Value) -> (Address, Value, u8) {
        let Some(gep) = pointers.as_inst().filter(|&inst| matches!(self.f.op(inst), Op::Gep(_))) else {
            return (Address::of(Base::None), pointers, 1);
        };
        let (own, base) = (steps(self.f, gep), self.reg(self.f.operand(gep, 0)));
        let (mut indices, mut scale) = own.terms[0];
        while let (Some((op, operands)), Some(inst)) = (self.f.definition(indices), indices.as_inst()) {
            let (flags, is_word) =
                (self.f.flags(inst), |value: Value| self.cx.int_bits(self.f.type_of(value)) == Some(32));
            match (op, operands.get(1).and_then(|&count| self.cx.as_int(count))) {
                (Op::Cast(CastOp::SExt), _) if is_word(operands[0]) => {}
                (Op::Cast(CastOp::ZExt), _) if is_word(operands[0]) && flags.has(Flags::NNEG) => {}
                (Op::Binary(BinOp::Shl), Some(count @ ..4))
                    if (flags.has(Flags::NSW) || !is_word(indices)) && is_scale(scale << count) =>
                {
                    scale <<= count
                }
                _ => break,
            }
            indices = operands[0];
        }
        (Address { offset: own.offset as i32, ..Address::of(Base::Reg(base)) }, indices, scale as u8)
    }

    /// One instruction for each register of the wider of the indices and the data, with a copy of its mask.
    fn indexed_accesses(&mut self, first: Opcode, pointers: Value, mask: Value, data: Shape) -> Vec<Instruction> {
        let (address, indices, scale) = self.vector_address(pointers);
        let (index_shape, indices) = (self.shape(indices), self.parts(indices));
        let whole = self.isa.shape(index_shape.lane.max(data.lane), data.lanes);
        let (count, masks) =
            (whole.lanes_per_part(), self.mask(mask, if self.isa.has_masks() { whole.lane } else { data.lane }));
        let opcode =
            first.plus(u8::from(index_shape.lane == 8)).with_if(data.lane == 8, W).with_if(self.isa.has_masks(), EVEX);
        let part = |part: u32| {
            let index =
                self.piece_of(&indices, index_shape.size, part * count * index_shape.lane, count * index_shape.lane);
            let mask = if self.isa.has_masks() {
                masks[part as usize]
            } else {
                self.piece_of(&masks, data.size, part * count * data.lane, count * data.lane)
            };
            let (copy, instruction) = (
                Operand::reg_temp(self.new_reg(mask.class())),
                Instruction::new(opcode, whole.size.max(CHUNK)).implicit(Operand::reg_use(mask)),
            );
            let instruction =
                if self.isa.has_masks() { instruction.masked(copy, false) } else { instruction.second(copy) };
            Instruction {
                action: Action::EncodeWithMaskCopy,
                ..instruction.source(Rm::Mem(Address { index: Some((index, scale)), ..address }))
            }
        };
        (0..whole.parts as u32).map(part).collect()
    }

    pub(super) fn gather(&mut self, pointers: Value, mask: Value, inactive: Value) -> Parts {
        let shape = self.shape(inactive);
        let pieces: Parts = self
            .indexed_accesses(VGATHERDPS, pointers, mask, shape)
            .into_iter()
            .map(|access| {
                let result = self.new_reg(VECTOR);
                self.push(access.first(Operand::reg_def_at_start(result)));
                result
            })
            .collect();
        let bytes = shape.lane * shape.lanes / pieces.len() as u32;
        let loaded = self.concatenate(pieces, bytes, shape.parts);
        self.with_inactive_lanes(loaded, mask, inactive)
    }

    pub(super) fn scatter(&mut self, values: Value, pointers: Value, mask: Value) {
        let (shape, values) = (self.shape(values), self.parts(values));
        let accesses = self.indexed_accesses(VSCATTERDPS, pointers, mask, shape);
        let bytes = shape.lane * shape.lanes / accesses.len() as u32;
        for (access, part) in accesses.into_iter().zip(0..) {
            let piece = self.piece_of(&values, shape.size, part * bytes, bytes);
            self.push(access.first(Operand::reg_use(piece)).kept());
        }
    }
}
