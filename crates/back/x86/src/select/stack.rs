//! What guards the stack, and memory that is allocated on it at run time.

use super::build::{fixed_def, fixed_use};
use super::{Parts, Selector};
use crate::allocate::STACK_ALIGN;
use crate::frame::{PROBE, PROBE_REGISTERS};
use crate::isa::GENERAL;
use crate::mir::{Action, Address, Base, Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Os;
use lanewright_ir::{Align, AttrKind, Op, Value};
use lanewright_machine::{Reach, Symbol, Unsupported};
use regalloc2::Operand;
use smallvec::smallvec;

/// What is allocated at run time is aligned for any register.
const RUN_TIME_ALIGN: u32 = 64;
/// Where in a thread's control block the C library of Linux keeps the value that guards stacks.
const GUARD_OFFSET: u32 = 0x28;

impl Selector<'_> {
    fn guard(&mut self) -> Reg {
        let variable = |name, reach| Address::of(Base::Symbol(Symbol::Library(name), reach));
        let address = match self.isa.cpu.triple.os {
            Os::Linux | Os::Android => Address::of(Base::Thread).plus(GUARD_OFFSET),
            Os::Windows => variable("__security_cookie", Reach::Direct),
            _ => Address::of(Base::Reg(self.load_general(variable("__stack_chk_guard", Reach::Table), 8))),
        };
        self.load_general(address, 8)
    }

    pub(super) fn set_guard(&mut self) {
        let has_variables = || self.f.all_insts().any(|inst| matches!(self.f.op(inst), Op::Alloca { .. }));
        if self.f.has_attr(AttrKind::SspReq)
            || ((self.f.has_attr(AttrKind::Ssp) || self.f.has_attr(AttrKind::SspStrong)) && has_variables())
        {
            self.guard_slot = Some(self.out.slots.len() as u32);
            self.reserve_outgoing(0, STACK_ALIGN);
            let (slot, guard) = (self.new_slot(8, 8), self.guard());
            self.store_general(guard, slot, 8);
        }
    }

    pub(super) fn check_guard(&mut self) {
        let Some(slot) = self.guard_slot else { return };
        let guard = Operand::reg_use(self.guard());
        let compare = Instruction::new(Alu::Compare.opcode(), 8).first(guard).source(Address::of(Base::Slot(slot)));
        let is_intact = self.set_flags(compare, code::EQUAL);
        self.push(is_intact.read_by(Instruction::special(Action::CheckGuard)));
    }

    pub(super) fn allocate_at_run_time(&mut self, count: Value, size: u64, align: Align) -> Result<Parts, Unsupported> {
        if align.bytes() > RUN_TIME_ALIGN.into() {
            return Err(Unsupported(
                "stack memory that is allocated at run time, aligned to more than 64 bytes".into(),
            ));
        }
        self.out.allocates_at_run_time = true;
        self.reserve_outgoing(0, RUN_TIME_ALIGN);
        let count = self.extended(count, false, 8);
        let bytes = self.times(count, size as i64, 8);
        let padded = self.alu_number(Alu::Add, 8, bytes, i64::from(RUN_TIME_ALIGN) - 1);
        let rounded = self.alu_number(Alu::And, 8, padded, -i64::from(RUN_TIME_ALIGN));
        if self.isa.is_windows() {
            let mut probe = Instruction::special(Action::Bytes(PROBE)).implicit(fixed_use(rounded, PROBE_REGISTERS[0]));
            probe.operands.extend(PROBE_REGISTERS.map(|number| fixed_def(self.new_reg(GENERAL), number)));
            self.push(probe);
        }
        self.push(Instruction::new(Alu::Sub.opcode(), 8).first(self.stack_pointer()).source(Rm::Reg(rounded)).kept());
        Ok(smallvec![self.unary(LEA, 8, Address::of(Base::Allocated))])
    }
}
