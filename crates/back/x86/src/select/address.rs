//! Pointers as a base, a scaled index and an offset.

use super::{Form, Parts, Selector};
use crate::isa::{GENERAL, RSP};
use crate::mir::{Address, Base, Reg};
use crate::opcodes::*;
use lanewright_ir::{Align, BinOp, CastOp, DllStorage, Flags, GlobalId, Inst, Op, Type, Value, Visibility};
use lanewright_machine::{Reach, Symbol, Unsupported};
use regalloc2::{Operand, PReg};
use smallvec::{SmallVec, smallvec};

/// Offsets stay so small that those within a value or a frame can still be added.
const MAX_OFFSET: u64 = 1 << 29;
const MAX_SLOT_BYTES: u64 = 1 << 30;

/// Indices with their strides, and a number.
#[derive(Default)]
pub(super) struct Steps {
    pub terms: SmallVec<[(Value, i64); 2]>,
    pub offset: i64,
}

pub(super) fn is_scale(stride: i64) -> bool {
    matches!(stride, 1 | 2 | 4 | 8)
}

pub(super) fn is_near(offset: i64) -> bool {
    offset.unsigned_abs() <= MAX_OFFSET
}

pub(super) fn steps(f: lanewright_analysis::View, gep: Inst) -> Steps {
    let (Op::Gep(element), mut steps) = (f.op(gep), Steps::default()) else { unreachable!("an address") };
    f.gep_steps(element, &f.operands(gep)[1..], |index, stride| {
        match index.map_or(Some(1), |index| f.cx.as_i64(index)) {
            Some(count) => steps.offset = steps.offset.wrapping_add(count.wrapping_mul(stride)),
            None => steps.terms.extend(index.map(|index| (index, stride))),
        }
    });
    steps
}

impl Selector<'_> {
    /// Moves what an addressing mode can do out of an index.
    fn peel(&self, (mut index, mut stride): (Value, i64), offset: &mut i64) -> (Value, i64) {
        while let (Some((op, operands)), Some(inst)) = (self.local(index), index.as_inst()) {
            let (flags, number) = (self.f.flags(inst), operands.get(1).and_then(|&right| self.cx.as_i64(right)));
            let is_exact = self.bits(index) == 64 || flags.has(Flags::NSW) || flags.has(Flags::DISJOINT);
            match (op, number) {
                (Op::Cast(CastOp::SExt), _) => {}
                (Op::Binary(BinOp::Shl), Some(count @ 0..4))
                    if is_exact && is_scale(stride.wrapping_shl(count as u32)) =>
                {
                    stride <<= count
                }
                (Op::Binary(op @ (BinOp::Add | BinOp::Or)), Some(number))
                    if is_exact && (op == BinOp::Add || flags.has(Flags::DISJOINT)) =>
                {
                    match offset.wrapping_add(number.wrapping_mul(stride)) {
                        sum if is_near(sum) => *offset = sum,
                        _ => break,
                    }
                }
                _ => break,
            }
            index = operands[0];
        }
        (index, stride)
    }

    pub(super) fn address_register(&mut self, address: Address) -> Reg {
        match address {
            Address { base: Base::Reg(reg), index: None, offset: 0 } => reg,
            _ => self.unary(LEA, 8, address),
        }
    }

    /// Whether the linker may put the definition in another shared object.
    fn may_be_far(&self, id: GlobalId) -> bool {
        let global = &self.f.globals[id];
        let is_own = global.linkage.is_local() || global.dso_local || global.visibility != Visibility::Default;
        !self.isa.is_windows() && !is_own && (self.isa.position_independent || global.is_declaration())
            || global.dll_storage == DllStorage::Import
    }

    fn symbol_register(&mut self, opcode: Opcode, symbol: Symbol, reach: Reach) -> Reg {
        self.cached(Form::Symbol(symbol), |s| smallvec![s.unary(opcode, 8, Address::of(Base::Symbol(symbol, reach)))])
            [0]
    }

    fn base_address(&mut self, pointer: Value) -> Address {
        if let Some(&slot) = pointer.as_inst().and_then(|inst| self.slots.get(&inst)) {
            return Address::of(Base::Slot(slot));
        }
        let (base, offset, _) = pointer.as_constant().map_or((None, 0, Flags::NONE), |constant| {
            let (base, offset, flags) = self.cx.constant_base(constant);
            (self.cx.as_global(base), offset, flags)
        });
        let address = match base {
            None => return Address::of(Base::Reg(self.reg(pointer))),
            Some(id) if self.may_be_far(id) => {
                Address::of(Base::Reg(self.symbol_register(LOAD, Symbol::Global(id), Reach::Table)))
            }
            Some(id) => Address::of(Base::Symbol(Symbol::Global(id), Reach::Direct)),
        };
        self.offset_by(address, offset)
    }

    fn offset_by(&mut self, address: Address, offset: i64) -> Address {
        match offset.wrapping_add(address.offset.into()) {
            sum if is_near(sum) => Address { offset: sum as i32, ..address },
            _ => {
                let far = self.number(offset);
                self.indexed(address, far, 1)
            }
        }
    }

    pub(super) fn indexed(&mut self, mut address: Address, index: Reg, scale: u8) -> Address {
        if let (Base::Symbol(symbol, Reach::Direct), None) = (address.base, address.index) {
            address.base = Base::Reg(self.symbol_register(LEA, symbol, Reach::Direct));
        } else if address.index.is_some() || matches!(address.base, Base::Symbol(..)) {
            address = Address {
                offset: address.offset,
                ..Address::of(Base::Reg(self.unary(LEA, 8, Address { offset: 0, ..address })))
            };
        }
        Address { index: Some((index, scale)), ..address }
    }

    fn stepped(&mut self, mut address: Address, Steps { terms, mut offset }: Steps) -> Address {
        for term in terms {
            let (index, stride) = self.peel(term, &mut offset);
            let scale = 1 << stride.trailing_zeros().min(3);
            let scaled = self.cached(Form::Scaled(index, stride / scale), |s| {
                let index = s.extended(index, true, 8);
                smallvec![s.times(index, stride / scale, 8)]
            });
            address = self.indexed(address, scaled[0], scale as u8);
        }
        self.offset_by(address, offset)
    }

    /// Folds the steps that cost nothing. An index is folded only from this block, since it may have been hoisted.
    fn folded_address(&mut self, mut pointer: Value, mut sum: Steps) -> Address {
        while let Some(gep) = pointer.as_inst().filter(|&inst| matches!(self.f.op(inst), Op::Gep(_))) {
            let own = steps(self.f, gep);
            let is_free = match own.terms[..] {
                [] => {
                    self.local(pointer).is_some()
                        || self.results[gep].is_empty()
                        || !self.f.operand(gep, 0).is_constant()
                }
                [_] => sum.terms.is_empty() && self.local(pointer).is_some(),
                _ => false,
            };
            if !is_free || !is_near(own.offset) {
                break;
            }
            sum.terms.extend(own.terms);
            (sum.offset, pointer) = (sum.offset.wrapping_add(own.offset), self.f.operand(gep, 0));
        }
        let base = self.base_address(pointer);
        self.stepped(base, sum)
    }

    pub(super) fn address(&mut self, pointer: Value) -> Address {
        self.folded_address(pointer, Steps::default())
    }

    /// A fixed place in the frame gets no register, and is made where it is used.
    pub(super) fn computed_address(&mut self, gep: Inst) -> Parts {
        let (own, base) = (steps(self.f, gep), self.f.operand(gep, 0));
        if own.terms.is_empty() && base.as_inst().is_some_and(|inst| self.results[inst].is_empty()) {
            return Parts::new();
        }
        let address = self.folded_address(base, own);
        smallvec![self.address_register(address)]
    }

    pub(super) fn stack_pointer(&self) -> Operand {
        Operand::fixed_nonallocatable(PReg::new(RSP.into(), GENERAL))
    }

    pub(super) fn allocate(&mut self, inst: Inst, ty: Type, align: Align) -> Result<Parts, Unsupported> {
        let (count, size) = (self.f.operand(inst, 0), self.cx.alloc_size(ty));
        if let Some(count) = self.cx.as_int(count).filter(|_| self.f.block_of(inst) == self.f.entry()) {
            let size = u64::try_from(count)
                .ok()
                .and_then(|count| count.checked_mul(size))
                .filter(|&size| size <= MAX_SLOT_BYTES);
            let size = size.ok_or_else(|| Unsupported("a variable of more than 1 GiB on the stack".into()))?;
            self.slots.insert(inst, self.out.slots.len() as u32);
            self.new_slot(size.max(1) as u32, align.bytes() as u32);
            return Ok(Parts::new());
        }
        self.allocate_at_run_time(count, size, align)
    }
}
