//! Loads and stores of any type, and the copying and filling of memory.

use super::{Parts, Selector};
use crate::isa::{CHUNK, Kind};
use crate::mir::{Address, Instruction, Reg};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{Access, BinOp, Inst, Intrinsic, Name, Op, Ordering, Type, Value};

/// Memory of more registers than this is copied or filled by the C library.
const MAX_INLINE_REGISTERS: u32 = 8;
const MOVNTPS: Opcode = float(0x0f2b, 4, false);
const MOVNTI: Opcode = general(0x0fc3);

/// The largest power of two in a number of bytes.
fn leading(bytes: u32) -> u32 {
    1 << bytes.ilog2()
}

impl Selector<'_> {
    /// Up to 8 bytes, with zeros above.
    pub(super) fn load_general(&mut self, address: Address, bytes: u32) -> Reg {
        match leading(bytes) {
            low if low < bytes => {
                let (lower, upper) =
                    (self.load_general(address, low), self.load_general(address.plus(low), bytes - low));
                let upper = self.shift_by(BinOp::Shl, 8, upper, 8 * low);
                self.binary(Alu::Or.opcode(), 8, lower, upper)
            }
            1 | 2 => self.unary(MOVZX_BYTE.plus(bytes as u8 - 1), 4, address),
            _ => self.unary(LOAD, bytes, address),
        }
    }

    pub(super) fn store_general(&mut self, value: Reg, address: Address, bytes: u32) {
        let low = leading(bytes);
        self.write(STORE, low, value, address);
        if low < bytes {
            let upper = self.shift_by(BinOp::LShr, 8, value, 8 * low);
            self.store_general(upper, address.plus(low), bytes - low);
        }
    }

    pub(super) fn load_vector(&mut self, address: Address, bytes: u32) -> Reg {
        match leading(bytes) {
            ..4 => {
                let word = self.load_general(address, bytes);
                self.general_to_vector(word, bytes)
            }
            8 if bytes == 12 && self.isa.has(Feature::Sse41) => {
                let lower = self.load_vector(address, 8);
                self.binary_with(super::elements::PINSR[2], CHUNK, lower, address.plus(8), 2)
            }
            low if low < bytes => {
                let (lower, upper) = (self.load_vector(address, low), self.load_vector(address.plus(low), bytes - low));
                self.join(lower, upper, low)
            }
            4 => self.unary(MOVD, CHUNK, address),
            8 => self.unary(MOVQ, CHUNK, address),
            _ => self.unary(MOVUPS, bytes, address),
        }
    }

    pub(super) fn store_vector(&mut self, value: Reg, address: Address, bytes: u32) {
        let low = leading(bytes);
        match low {
            ..4 => {
                let word = self.vector_to_general(value, bytes);
                return self.store_general(word, address, bytes);
            }
            4 => self.write(MOVD_OUT, CHUNK, value, address),
            8 => self.write(MOVQ_STORE, CHUNK, value, address),
            _ => {
                // If the register was joined from halves, one may do.
                let start = self.piece(value, low, 0, low);
                self.write(MOVUPS_STORE, low, start, address);
            }
        }
        if bytes == 12 && self.isa.has(Feature::Sse41) {
            self.store_lane(value, 4, 2, address.plus(8));
        } else if low < bytes {
            let upper = self.piece(value, (2 * low).max(CHUNK), low, low);
            self.store_vector(upper, address.plus(low), bytes - low);
        }
    }

    /// Each part's offset and bytes. A part that is all padding has none.
    fn spans(&self, ty: Type) -> impl Iterator<Item = (u32, u32)> + use<> {
        let (size, parts) = match self.kind_of(ty) {
            Kind::Vector(shape) => (shape.size, shape.parts as u32),
            _ => (8, (self.cx.size_in_bits(ty) as u32).div_ceil(64)),
        };
        let total = self.cx.store_size(ty) as u32;
        (0..parts).map(move |part| (part * size, total.saturating_sub(part * size).min(size)))
    }

    pub(super) fn load(&mut self, ty: Type, address: Address) -> Parts {
        let mut parts = Parts::new();
        for (leaf, start) in self.leaves(ty) {
            let (kind, address) = (self.kind_of(leaf), address.plus(start));
            if let Kind::Mask(lanes) = kind {
                let bits = self.load_general(address, lanes.div_ceil(8));
                parts.extend(self.mask_of_bits(bits, lanes, self.isa.mask_lane(lanes)));
                continue;
            }
            for (offset, bytes) in self.spans(leaf) {
                parts.push(match kind {
                    _ if bytes == 0 => self.zeros(),
                    Kind::Vector(_) => self.load_vector(address.plus(offset), bytes),
                    _ => self.load_general(address.plus(offset), bytes),
                });
            }
        }
        parts
    }

    pub(super) fn store(&mut self, ty: Type, mut parts: &[Reg], address: Address) {
        for (leaf, start) in self.leaves(ty) {
            let own = parts.split_off(..self.classes(leaf).len()).expect("the parts of a member");
            let (kind, address) = (self.kind_of(leaf), address.plus(start));
            if let Kind::Mask(lanes) = kind {
                let bits = self.bits_of_mask(own, self.isa.shape(self.isa.mask_lane(lanes), lanes));
                let bits = self.extend_register(bits, lanes, false, 8);
                self.store_general(bits, address, lanes.div_ceil(8));
                continue;
            }
            for ((offset, bytes), &part) in self.spans(leaf).zip(own).filter(|pair| pair.0.1 > 0) {
                match kind {
                    Kind::Integer(bits) if bits > 1 && bits % 8 != 0 && bits < 8 * offset + 64 => {
                        let clean = self.extend_register(part, bits % 64, false, 8);
                        self.store_general(clean, address.plus(offset), bytes);
                    }
                    Kind::Integer(_) => self.store_general(part, address.plus(offset), bytes),
                    _ => self.store_vector(part, address.plus(offset), bytes),
                }
            }
        }
    }

    fn store_number(&mut self, number: i32, address: Address, bytes: u32) {
        self.push(Instruction::new(STORE_IMMEDIATE, bytes).source(address).immediate(i64::from(number)).kept());
    }

    pub(super) fn store_instruction(&mut self, inst: Inst, access: Access) -> Parts {
        let (value, address) = (self.f.operand(inst, 0), self.address(self.f.operand(inst, 1)));
        let (ty, streams) = (self.f.type_of(value), self.f.metadata(inst, Name::NONTEMPORAL).is_some());
        match (self.kind_of(ty), self.cx.as_i64(value).and_then(|number| i32::try_from(number).ok())) {
            (Kind::Integer(bits @ (32 | 64)), _) if streams => {
                let value = self.reg(value);
                self.write(MOVNTI, bits / 8, value, address);
            }
            (Kind::Integer(bits @ (8 | 16 | 32 | 64)), Some(number)) => self.store_number(number, address, bits / 8),
            (Kind::Vector(shape), _) if streams && shape.is_full() && access.align.bytes() >= CHUNK.into() => {
                // The instruction needs an address that is aligned to its size.
                let (parts, size) = (self.parts(value), access.align.bytes().min(shape.size.into()) as u32);
                for offset in (0..shape.parts as u32 * shape.size).step_by(size as usize) {
                    let piece = self.piece_of(&parts, shape.size, offset, size);
                    self.write(MOVNTPS, size, piece, address.plus(offset));
                }
            }
            _ if access.is_plain() && self.store_extracted(value, address) => {}
            _ => {
                let parts = self.parts(value);
                self.store(ty, &parts, address);
            }
        }
        if access.ordering == Ordering::SeqCst {
            self.atomic(Op::Fence(access), &[]);
        }
        Parts::new()
    }

    /// Offsets and sizes that cover so many bytes. The last may overlap the one before.
    fn strides(&self, length: u32) -> impl Iterator<Item = (u32, u32)> + use<> {
        let widest = if self.isa.has(Feature::Avx2) { self.isa.width } else { CHUNK };
        let size = leading(length.max(1)).min(widest);
        (0..length).step_by(size as usize).map(move |offset| match (length - offset).next_power_of_two() {
            rest if rest < size => (length - rest, rest),
            _ => (offset.min(length - size), size),
        })
    }

    pub(super) fn copy_or_fill(&mut self, id: Intrinsic, [target, source, length]: [Value; 3]) {
        let known = self.cx.as_int(length).filter(|&length| length <= (MAX_INLINE_REGISTERS * self.isa.width).into());
        let (Some(length), byte @ (Some(_), _) | byte @ (_, false)) =
            (known, (self.cx.as_int(source), id == Intrinsic::Memset))
        else {
            let length = self.extended(length, false, 8);
            let arguments =
                [self.reg(target), self.reg(source), length].map(|reg| (Type::I64, Parts::from_elem(reg, 1)));
            let name = id.base_name().strip_prefix("llvm.").expect("the name of an intrinsic");
            self.call_library(name, &arguments, Type::VOID);
            return;
        };
        let (strides, target): (Vec<_>, _) = (self.strides(length as u32).collect(), self.address(target));
        if let (Some(byte), true) = byte {
            let filled = self
                .constant_register(&vec![byte as u8; strides.first().map_or(0, |first| first.1).max(CHUNK) as usize]);
            for (offset, size) in strides {
                match size {
                    ..=4 => self.store_number(i32::from_le_bytes([byte as u8; 4]), target.plus(offset), size),
                    _ => self.store_vector(filled, target.plus(offset), size),
                }
            }
            return;
        }
        // All is read first, since the two may overlap.
        let source = self.address(source);
        let mut load = |&(offset, size): &(u32, u32)| {
            if size < CHUNK {
                self.load_general(source.plus(offset), size)
            } else {
                self.load_vector(source.plus(offset), size)
            }
        };
        for (value, (offset, size)) in strides.iter().map(&mut load).collect::<Vec<_>>().into_iter().zip(strides) {
            self.write(if size < CHUNK { STORE } else { MOVUPS_STORE }, size, value, target.plus(offset));
        }
    }
}
