//! Atomics, intrinsics with effects, and the few instructions that the front end asks for by name.

use super::build::{fixed_def, fixed_use};
use super::conditions::Condition;
use super::{Parts, Selector};
use crate::emit::UD2;
use crate::isa::{CHUNK, GENERAL, RAX, RBX, RCX, RDX};
use crate::mir::{Action, Instruction};
use crate::opcodes::*;
use lanewright_ir::{BinOp, Inst, Intrinsic, Op, Ordering, RmwOp, Value};
use lanewright_machine::Unsupported;
use regalloc2::Operand;
use smallvec::smallvec;

const MFENCE: &[u8] = &[0x0f, 0xae, 0xf0];
const RDTSC: &[u8] = &[0x0f, 0x31];
const XADD: Opcode = general(0x0fc1).with(LOCKED);
const CMPXCHG: Opcode = general(0x0fb1).with(LOCKED);
const RDRAND: Opcode = general(0x0fc7).digit(6).with(STORES);

/// An instruction whose registers are fixed, as inline assembly spells it.
struct Assembly {
    code: &'static str,
    constraints: &'static str,
    bytes: &'static [u8],
    inputs: &'static [u8],
    outputs: &'static [u8],
}

const ASSEMBLY: [Assembly; 2] = [
    Assembly {
        code: "cpuid",
        constraints: "={ax},={bx},={cx},={dx},0,2",
        bytes: &[0x0f, 0xa2],
        inputs: &[RAX, RCX],
        outputs: &[RAX, RBX, RCX, RDX],
    },
    Assembly {
        code: "xgetbv",
        constraints: "={ax},={dx},{cx}",
        bytes: &[0x0f, 0x01, 0xd0],
        inputs: &[RCX],
        outputs: &[RAX, RDX],
    },
];

impl Selector<'_> {
    fn fixed(&mut self, bytes: &'static [u8], inputs: &[(Value, u8)], outputs: &[u8]) -> Parts {
        let (results, mut instruction): (Parts, _) =
            (outputs.iter().map(|_| self.new_reg(GENERAL)).collect(), Instruction::special(Action::Bytes(bytes)));
        instruction.operands.extend(inputs.iter().map(|&(value, number)| fixed_use(self.reg(value), number)));
        instruction.operands.extend(results.iter().zip(outputs).map(|(&reg, &number)| fixed_def(reg, number)));
        self.push(instruction);
        results
    }

    pub(super) fn atomic(&mut self, op: Op, operands: &[Value]) -> Parts {
        if let Op::Fence(access) = op {
            return self.fixed(if access.ordering == Ordering::SeqCst { MFENCE } else { &[] }, &[], &[]);
        }
        let (address, size, value) = (self.address(operands[0]), self.bits(operands[1]) / 8, self.reg(operands[1]));
        let Op::AtomicRmw(op, _) = op else {
            let (new, old) = (self.reg(operands[2]), self.new_reg(GENERAL));
            let exchange = Instruction::new(CMPXCHG, size)
                .first(Operand::reg_use(new))
                .source(address)
                .implicit(fixed_use(value, RAX));
            let is_done = self.set_flags(exchange.implicit(fixed_def(old, RAX)).kept(), code::EQUAL);
            return smallvec![old, self.condition_as_number(is_done)];
        };
        let value = if op == RmwOp::Sub { self.unary(NEG, 8, value) } else { value };
        smallvec![self.overwrite(
            value,
            Instruction::new(if op == RmwOp::Xchg { XCHG } else { XADD }, size).source(address).kept()
        )]
    }

    pub(super) fn effectful_intrinsic(&mut self, id: Intrinsic, operands: &[Value]) -> Parts {
        use Intrinsic::*;
        match (id, operands) {
            (MaskedLoad, &[pointer, mask, inactive]) => return self.masked_load(pointer, mask, inactive),
            (Gather, &[pointers, mask, inactive]) => return self.gather(pointers, mask, inactive),
            (MaskedStore, &[values, pointer, mask]) => self.masked_store(values, pointer, mask),
            (Scatter, &[values, pointers, mask]) => self.scatter(values, pointers, mask),
            (Memcpy | Memmove | Memset, &[target, source, length, _]) => {
                self.copy_or_fill(id, [target, source, length])
            }
            (Prefetch, &[pointer, _, locality, _]) => {
                let (digit, address) =
                    ([0, 3, 2, 1][self.cx.as_int(locality).unwrap_or(3) as usize & 3], self.address(pointer));
                self.push(Instruction::new(general(0x0f18).digit(digit), 4).source(address).kept());
            }
            (ReadCycleCounter, _) => {
                let halves = self.fixed(RDTSC, &[], &[RAX, RDX]);
                let high = self.shift_by(BinOp::Shl, 8, halves[1], 32);
                return smallvec![self.binary(Alu::Or.opcode(), 8, halves[0], high)];
            }
            (Trap, _) => return self.fixed(UD2, &[], &[]),
            (StackSave, _) => {
                return smallvec![self.define(GENERAL, Instruction::new(LOAD, 8).last(self.stack_pointer()))];
            }
            (StackRestore, &[saved]) => {
                let saved = self.reg(saved);
                self.push(Instruction::new(LOAD, 8).first(self.stack_pointer()).source(saved).kept());
            }
            _ => {}
        }
        Parts::new()
    }

    /// Nothing for an ordinary call.
    pub(super) fn system_call(&mut self, inst: Inst) -> Result<Option<Parts>, Unsupported> {
        let (cx, arguments) = (self.cx, self.f.body.call_arguments(inst));
        if let Some(text) = self.f.inline_asm(inst) {
            let known = ASSEMBLY.iter().find(|known| {
                cx.name_text(text.code) == known.code && cx.name_text(text.constraints) == known.constraints
            });
            let known = known.ok_or_else(|| Unsupported("inline assembly".into()))?;
            let inputs: Vec<_> = arguments.iter().copied().zip(known.inputs.iter().copied()).collect();
            return Ok(Some(self.fixed(known.bytes, &inputs, known.outputs)));
        }
        let name = self.f.called_global(inst).map(|id| cx.name_text(self.f.globals[id].name)).unwrap_or_default();
        Ok(Some(match name.strip_prefix("llvm.") {
            None => return Ok(None),
            Some(which @ ("x86.sse.ldmxcsr" | "x86.sse.stmxcsr")) => {
                let (digit, address) = (if which.ends_with("ldmxcsr") { 2 } else { 3 }, self.address(arguments[0]));
                self.push(Instruction::new(opcode(0, 0x0fae).digit(digit), CHUNK).source(address).kept());
                Parts::new()
            }
            Some("x86.rdrand.32") => {
                let number = self.define(GENERAL, Instruction::new(RDRAND, 4).kept());
                smallvec![
                    number,
                    self.condition_as_number(Condition {
                        code: code::BELOW,
                        setter: self.out.instructions.len() as u32 - 1
                    })
                ]
            }
            Some(other) if other.starts_with("arithmetic.fence.") => self.parts(arguments[0]),
            Some(_) => return Err(Unsupported(format!("`@{name}`"))),
        }))
    }
}
