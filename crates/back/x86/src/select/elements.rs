//! Single lanes, taken out of vectors and put into them.

use super::{Parts, Selector};
use crate::isa::{CHUNK, GENERAL, Kind, Shape};
use crate::mir::{Address, Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, Inst, Op, Value};
use regalloc2::Operand;
use smallvec::smallvec;

const MAX_USERS: usize = 32;
const INSERTPS: Opcode = opcode(0x66, 0x0f3a21);
pub(super) const PINSR: [Opcode; 4] =
    [opcode(0x66, 0x0f3a20), opcode(0x66, 0x0fc4), opcode(0x66, 0x0f3a22), opcode(0x66, 0x0f3a22).with(W)];
const PEXTR: [Opcode; 4] =
    [opcode(0x66, 0x0f3a14), opcode(0x66, 0x0f3a15), opcode(0x66, 0x0f3a16), opcode(0x66, 0x0f3a16).with(W)];

impl Selector<'_> {
    pub(super) fn lane_to_general(&mut self, parts: &[Reg], size: u32, lane: u32, index: u32) -> Reg {
        let (offset, within) = (index * lane / CHUNK * CHUNK, index * lane % CHUNK);
        let chunk = self.piece_of(parts, size, offset, CHUNK);
        if within > 0 && self.isa.has(Feature::Sse41) {
            let instruction =
                Instruction::new(PEXTR[lane.ilog2() as usize].with(STORES), CHUNK).first(Operand::reg_use(chunk));
            return self.define(GENERAL, instruction.immediate(i64::from(within / lane)));
        }
        let word = self.piece(chunk, CHUNK, within / 4 * 4, lane.max(4));
        let word = self.vector_to_general(word, lane);
        self.shift_by(BinOp::LShr, 4, word, 8 * (within % 4))
    }

    /// Extends a 32-bit lane of a vector that is taken apart, as indices are. Two lanes leave it in one move.
    pub(super) fn lane_from_pair(&mut self, value: Value, is_signed: bool) -> Option<Reg> {
        let (Op::ExtractElement, &[vector, index]) = self.local(value)? else { return None };
        let (Kind::Vector(shape), index) = (self.kind(vector), self.cx.as_int(index)?) else { return None };
        let is_taken_apart =
            self.f.users(vector).take(MAX_USERS).filter(|&user| self.f.op(user) == Op::ExtractElement).count() >= 4;
        if shape.lane != 4 || self.bits(value) != 32 || index >= shape.lanes.into() || !is_taken_apart {
            return None;
        }
        if self.unchanged_load(vector).is_some() {
            return None;
        }
        let (parts, pair) = (self.parts(vector), index as u32 / 2);
        let both = self.cached(super::Form::Pair(vector, pair), |s| {
            let chunk = s.cached(super::Form::Chunk(vector, pair / 2), |s| {
                smallvec![s.piece_of(&parts, shape.size, pair / 2 * CHUNK, CHUNK)]
            });
            smallvec![s.lane_to_general(&chunk, CHUNK, 8, pair % 2)]
        })[0];
        Some(match index % 2 {
            0 => self.extend_source(both.into(), 32, is_signed, 8),
            _ => self.shift_by(if is_signed { BinOp::AShr } else { BinOp::LShr }, 8, both, 32),
        })
    }

    /// Stores a lane of a register's first chunk.
    pub(super) fn store_lane(&mut self, chunk: Reg, lane: u32, index: u32, address: Address) {
        let instruction = Instruction::new(PEXTR[lane.ilog2() as usize], CHUNK).first(Operand::reg_use(chunk));
        self.push(instruction.source(address).immediate(i64::from(index)).kept());
    }

    /// Says whether the value is a lane that could be stored straight from its vector.
    pub(super) fn store_extracted(&mut self, value: Value, address: Address) -> bool {
        let Some((Op::ExtractElement, &[vector, index])) = self.owned(value) else { return false };
        let (Kind::Vector(shape), Some(index)) = (self.kind(vector), self.cx.as_int(index)) else { return false };
        if !self.isa.has(Feature::Sse41) || index >= shape.lanes.into() {
            return false;
        }
        let (offset, parts) = (index as u32 * shape.lane, self.parts(vector));
        let chunk = self.cached(super::Form::Chunk(vector, offset / CHUNK), |s| {
            smallvec![s.piece_of(&parts, shape.size, offset / CHUNK * CHUNK, CHUNK)]
        });
        match offset % CHUNK {
            0 if shape.lane >= 4 => self.store_vector(chunk[0], address, shape.lane),
            within => self.store_lane(chunk[0], shape.lane, within / shape.lane, address),
        }
        true
    }

    /// Where a lane can be read from memory: where its vector has just been loaded from, or for a lane that is chosen at run
    /// time, on the stack.
    pub(super) fn lane_address(&mut self, vector: Value, index: Value) -> Option<Address> {
        let Kind::Vector(shape) = self.kind(vector) else { return None };
        let only_lanes_are_used = || self.f.users(vector).all(|user| self.f.op(user) == Op::ExtractElement);
        let start = match self.unchanged_load(vector).filter(|_| shape.lanes.is_power_of_two()) {
            Some((pointer, _)) if !index.is_constant() || only_lanes_are_used() => self.address(pointer),
            _ if self.cx.as_int(index).is_some() => return None,
            _ => self.stored.get(&vector).copied().unwrap_or_else(|| {
                let (parts, slot) = (self.parts(vector), self.new_slot(shape.size * shape.parts as u32, CHUNK));
                self.store(self.f.type_of(vector), &parts, slot);
                *self.stored.entry(vector).or_insert(slot)
            }),
        };
        // An index that is out of range gives poison, but must not fault.
        let last = shape.lanes.next_power_of_two() - 1;
        if let Some(index) = self.cx.as_int(index) {
            return Some(start.plus((index as u32 & last) * shape.lane));
        }
        let (is_in_range, index) = (self.f.known_bits(index).possible() <= last.into(), self.extended(index, false, 8));
        let index = if is_in_range { index } else { self.alu_number(Alu::And, 4, index, last.into()) };
        Some(self.indexed(start, index, shape.lane as u8))
    }

    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Parts {
        let (shape, ty) = (self.shape(vector), self.f.type_of(self.current));
        if let Some(address) = self.lane_address(vector, index) {
            return self.load(ty, address);
        }
        let (parts, last) = (self.parts(vector), shape.lanes.next_power_of_two() - 1);
        let index = self.cx.as_int(index).expect("a constant lane") as u32 & last;
        let (offset, is_float) = (index * shape.lane, matches!(self.kind_of(ty), Kind::Vector(_)));
        // The lanes of a chunk are often taken one after another.
        let chunk = self.cached(super::Form::Chunk(vector, offset / CHUNK), |s| {
            smallvec![s.piece_of(&parts, shape.size, offset / CHUNK * CHUNK, CHUNK)]
        });
        smallvec![if is_float {
            self.piece(chunk[0], CHUNK, offset % CHUNK, shape.lane)
        } else {
            self.lane_to_general(&chunk, CHUNK, shape.lane, offset % CHUNK / shape.lane)
        }]
    }

    /// A register whose first lane is the scalar.
    fn first_lane(&mut self, scalar: Value, lane: u32) -> Reg {
        match self.source(scalar, lane) {
            Rm::Mem(address) => self.load_vector(address, lane),
            Rm::Reg(reg) if reg.class() == GENERAL => self.general_to_vector(reg, lane),
            Rm::Reg(reg) => reg,
        }
    }

    fn insert_in_chunk(&mut self, chunk: Reg, scalar: Value, lane: u32, index: u32) -> Reg {
        let is_float = matches!(self.kind(scalar), Kind::Vector(_)) && self.movable_load(scalar).is_none();
        if (self.isa.has(Feature::Sse41) || lane == 2) && (!is_float || (lane == 4)) {
            let (source, (opcode, position)) = (
                self.source(scalar, lane),
                if is_float { (INSERTPS, index << 4) } else { (PINSR[lane.ilog2() as usize], index) },
            );
            return self.binary_with(opcode, CHUNK, chunk, source, i64::from(position));
        }
        let (first, count) = (self.first_lane(scalar, lane), CHUNK / lane);
        self.shuffle(
            &[chunk, first],
            CHUNK,
            lane,
            &(0..count).map(|own| Some(if own == index { count } else { own })).collect::<Vec<_>>(),
        )
    }

    fn chunk_with_lanes(&mut self, old: Option<Reg>, scalars: &[Option<Value>], lane: u32) -> Reg {
        let is_whole = scalars.len().is_power_of_two() && scalars.iter().all(Option::is_some);
        if is_whole && !self.isa.has(Feature::Sse41) {
            let firsts = scalars.iter().flatten().map(|&scalar| self.first_lane(scalar, lane)).collect();
            return self.concatenate(firsts, lane, 1)[0];
        }
        let (mut chunk, skipped) = match (old.filter(|_| !is_whole), scalars.first()) {
            (Some(old), _) => (old, 0),
            (None, Some(&Some(first))) => (self.first_lane(first, lane), 1),
            _ => (self.zeros(), 0),
        };
        for (index, scalar) in (0..).zip(scalars).skip(skipped) {
            chunk = scalar.map_or(chunk, |scalar| self.insert_in_chunk(chunk, scalar, lane, index));
        }
        chunk
    }

    /// The lanes that are not given are those of `old`, if there is one.
    pub(super) fn with_lanes(
        &mut self,
        old: Option<Parts>,
        scalars: &[Option<Value>],
        Shape { lane, size, parts, .. }: Shape,
    ) -> Parts {
        let in_range = |offset: u32, bytes: u32| {
            &scalars
                [((offset / lane) as usize).min(scalars.len())..(((offset + bytes) / lane) as usize).min(scalars.len())]
        };
        let part = |part: usize| {
            let (start, old) = (part as u32 * size, old.as_ref().map(|old| old[part]));
            let chunks = (0..size).step_by(CHUNK as usize).map(|offset| (offset, in_range(start + offset, CHUNK)));
            if old.is_none() || in_range(start, size).iter().all(Option::is_some) {
                let chunks = chunks.map(|(_, scalars)| self.chunk_with_lanes(None, scalars, lane)).collect();
                return self.concatenate(chunks, CHUNK, 1)[0];
            }
            if size > CHUNK
                && chunks.clone().skip(1).all(|chunk| !chunk.1.is_empty() && chunk.1.iter().all(Option::is_some))
            {
                let chunks = chunks
                    .map(|(offset, scalars)| self.chunk_with_lanes(old.filter(|_| offset == 0), scalars, lane))
                    .collect();
                return self.concatenate(chunks, CHUNK, 1)[0];
            }
            chunks.filter(|chunk| chunk.1.iter().any(Option::is_some)).fold(
                old.expect("a part"),
                |whole, (offset, scalars)| {
                    let chunk = self.piece(whole, size, offset, CHUNK);
                    let chunk = self.chunk_with_lanes(Some(chunk), scalars, lane);
                    if size == CHUNK {
                        chunk
                    } else {
                        self.binary_with(VINSERT_128, size, whole, chunk, i64::from(offset / CHUNK))
                    }
                },
            )
        };
        (0..parts).map(part).collect()
    }

    /// A run of insertions is translated at its end.
    pub(super) fn insert_elements(&mut self, last: Inst) -> Parts {
        let continues =
            |user: Inst| self.f.op(user) == Op::InsertElement && self.f.block_of(user) == self.f.block_of(last);
        if self.f.has_one_use(last) && self.f.users(last).all(continues) {
            return Parts::new();
        }
        let shape = self.shape(last.into());
        let (mut scalars, mut vector) = (vec![None; shape.lanes as usize], Value::from(last));
        while let Some((Op::InsertElement, &[before, scalar, index])) =
            if vector == last.into() { self.local(vector) } else { self.owned(vector) }
        {
            scalars[self.cx.as_int(index).expect("a constant lane") as usize].get_or_insert(scalar);
            vector = before;
        }
        let old = (!self.cx.is_undef_or_poison(vector)).then(|| self.parts(vector));
        self.with_lanes(old, &scalars, shape)
    }
}
