//! Constants, in registers or in the function's pool.

use super::{Form, Parts, Selector};
use crate::isa::{CHUNK, Kind, Shape, VECTOR};
use crate::mir::{Address, Base, Instruction, Reg};
use crate::opcodes::*;
use lanewright_ir::{Constant, Value};
use lanewright_machine::{Reach, Symbol, constant_bytes};
use regalloc2::Operand;
use smallvec::{SmallVec, smallvec};

/// The low `lane` bytes of each number.
pub(super) fn lane_bytes(lane: u32, numbers: impl IntoIterator<Item = i64>) -> Vec<u8> {
    numbers.into_iter().flat_map(|number| number.to_le_bytes().into_iter().take(lane as usize)).collect()
}

impl Selector<'_> {
    pub(super) fn bytes_of(&self, value: Value) -> Option<Vec<u8>> {
        constant_bytes(self.cx, value.as_constant()?)
    }

    pub(super) fn pooled(&mut self, bytes: &[u8]) -> Address {
        let id = self.constants.get(bytes).copied().unwrap_or_else(|| {
            self.out.constants.push(bytes.into());
            *self.constants.entry(bytes.into()).or_insert(self.out.constants.len() as u32 - 1)
        });
        Address::of(Base::Symbol(Symbol::Constant(id), Reach::Direct))
    }

    pub(super) fn pooled_parts(&mut self, mut bytes: Vec<u8>, shape: Shape) -> SmallVec<[Address; 2]> {
        bytes.resize(shape.size as usize * shape.parts, 0);
        bytes.chunks(shape.size as usize).map(|part| self.pooled(part)).collect()
    }

    /// A register's worth of one number.
    pub(super) fn repeated(&mut self, number: i64, lane: u32, size: u32) -> Address {
        self.pooled(&lane_bytes(lane, std::iter::repeat_n(number, (size / lane) as usize)))
    }

    /// Of any size.
    pub(super) fn zeros(&mut self) -> Reg {
        self.cached(Form::Zeros, |s| {
            let (result, mut instruction) = (s.new_reg(VECTOR), Instruction::new(XORPS, CHUNK));
            let operand = instruction.add(Operand::reg_def(result));
            s.push(Instruction {
                first: Some(operand),
                second: Some(operand),
                rm: Some(crate::mir::Rm::Reg(operand)),
                ..instruction
            });
            smallvec![result]
        })[0]
    }

    /// The bytes fill the register.
    pub(super) fn constant_register(&mut self, bytes: &[u8]) -> Reg {
        if bytes.iter().all(|&byte| byte == 0) {
            return self.zeros();
        }
        let address = self.pooled(bytes);
        self.unary(MOVAPS, bytes.len() as u32, address)
    }

    pub(super) fn constant_parts(&mut self, mut bytes: Vec<u8>, shape: Shape) -> Parts {
        bytes.resize(shape.size as usize * shape.parts, 0);
        let mut previous: Option<(&[u8], Reg)> = None;
        let parts = bytes.chunks(shape.size as usize).map(|part| {
            let reg =
                previous.filter(|known| known.0 == part).map_or_else(|| self.constant_register(part), |known| known.1);
            previous = Some((part, reg));
            reg
        });
        parts.collect()
    }

    /// What is undefined is zero.
    pub(super) fn constant(&mut self, constant: Constant) -> Parts {
        let (cx, ty) = (self.cx, self.cx.constant_type(constant));
        let members = || {
            (0..cx.member_count(ty).unwrap_or(0))
                .map(move |index| Value::from(cx.member(constant, index).expect("a member")))
        };
        match (self.kind_of(ty), constant_bytes(cx, constant)) {
            (Kind::Integer(bits), Some(mut bytes)) => {
                bytes.resize(8 * bits.div_ceil(64) as usize, 0);
                bytes.as_chunks().0.iter().map(|&word| self.number(i64::from_le_bytes(word))).collect()
            }
            (Kind::Integer(_), None) => {
                let address = self.address(constant.into());
                smallvec![self.address_register(address)]
            }
            (Kind::Vector(shape), Some(bytes)) => self.constant_parts(bytes, shape),
            (Kind::Vector(shape), None) => self.with_lanes(None, &members().map(Some).collect::<Vec<_>>(), shape),
            _ => members().flat_map(|member| self.parts(member)).collect(),
        }
    }
}
