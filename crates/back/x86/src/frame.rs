//! The stack frame, and the code that enters and leaves it.
//!
//! From the top: the return address, saved registers, padding if the stack is realigned, slots, spills, outgoing arguments.

use crate::allocate::{Allocated, SLOT_BYTES, STACK_ALIGN};
use crate::encode::{Encoder, Fields, Place};
use crate::isa::{CHUNK, GENERAL, Isa, RAX, RBP, RBX, RSP, VECTOR};
use crate::mir::Function;
use crate::opcodes::*;
use lanewright_machine::{FrameStep, Unsupported};
use regalloc2::{Edit, PReg, PRegSet};

const WORD: u32 = 8;
/// Windows commits the stack a page at a time, and each must be touched in turn.
const PAGE_BYTES: u32 = 4096;
const MAX_FRAME_BYTES: u64 = 1 << 30;

/// Touches the pages of `rax` bytes below the stack pointer. Microsoft's library and MinGW's have no name in common for this.
#[rustfmt::skip]
pub(crate) const PROBE: &[u8] = &[
    0x49, 0x89, 0xe3,                // mov r11, rsp
    0x41, 0x85, 0x03,                // again: test [r11], eax
    0x49, 0x81, 0xeb, 0, 0x10, 0, 0, // sub r11, 4096
    0x48, 0x2d, 0, 0x10, 0, 0,       // sub rax, 4096
    0x7d, 0xee,                      // jge again
];
pub(crate) const PROBE_REGISTERS: [u8; 2] = [RAX, 11];

pub(crate) struct Frame {
    pushed: Vec<u8>,
    /// They lie right below the pushed registers.
    saved_vectors: Vec<u8>,
    /// The bytes that are allocated before the frame pointer is set, and after.
    fixed_bytes: u32,
    realigned_bytes: u32,
    align: u32,
    has_frame_pointer: bool,
    pub is_windows: bool,
    /// What slots and spills are addressed from.
    pub base: u8,
    pub slots: Vec<i32>,
    pub spills: i32,
}

impl Frame {
    pub fn new(function: &Function, allocated: &Allocated, isa: &Isa) -> Result<Frame, Unsupported> {
        let output = &allocated.output;
        let moved = output.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let used =
            output.allocs.iter().chain(moved).filter_map(|place| place.as_reg()).fold(PRegSet::empty(), PRegSet::with);
        let spill_count = output.num_spillslots;
        let spill_align = if spill_count > 0 { allocated.vector_size } else { 1 };
        let align = function.slots.iter().chain(&function.outgoing).map(|slot| slot.align).fold(spill_align, u32::max);
        let has_frame_pointer = align > STACK_ALIGN || function.allocates_at_run_time || function.keeps_frame_pointer;
        let spills = function.outgoing.map_or(0, |area| area.size.next_multiple_of(align));
        let (mut end, mut slots) =
            (u64::from(spills) + spill_count as u64 * u64::from(SLOT_BYTES), vec![0; function.slots.len()]);
        for (offset, slot) in slots.iter_mut().zip(&function.slots).rev() {
            end = end.next_multiple_of(slot.align.into());
            (*offset, end) = (end as i32, end + u64::from(slot.size));
        }
        if end > MAX_FRAME_BYTES {
            return Err(Unsupported("a stack frame of more than 1 GiB".into()));
        }
        let base = if function.allocates_at_run_time { RBX } else { RSP };
        let mut changed = if base == RSP { used } else { used.with(PReg::new(base.into(), GENERAL)) };
        function.instructions.iter().for_each(|instruction| changed.union_from(instruction.destroyed()));
        changed.intersect_from(function.preserved);
        let saved = |class| changed.into_iter().filter(move |own| own.class() == class).map(|own| own.hw_enc() as u8);
        let pushed: Vec<u8> = has_frame_pointer
            .then_some(RBP)
            .into_iter()
            .chain(saved(GENERAL).filter(|&number| !(number == RBP && has_frame_pointer)))
            .collect();
        let saved_vectors: Vec<u8> = saved(VECTOR).collect();
        let (locals, above) = ((end as u32).next_multiple_of(align.max(STACK_ALIGN)), WORD * (1 + pushed.len() as u32));
        let (fixed, realigned_bytes) = if has_frame_pointer { (0, locals) } else { (locals, 0) };
        let fixed = fixed + CHUNK * saved_vectors.len() as u32;
        let is_empty_leaf = fixed + realigned_bytes == 0 && function.outgoing.is_none() && base == RSP;
        let fixed_bytes = if is_empty_leaf { 0 } else { fixed + above % STACK_ALIGN };
        let (is_windows, spills) = (isa.is_windows(), spills as i32);
        Ok(Frame {
            pushed,
            saved_vectors,
            fixed_bytes,
            realigned_bytes,
            align,
            has_frame_pointer,
            is_windows,
            base,
            slots,
            spills,
        })
    }

    /// The bytes from the frame pointer up to the return address. On Windows it is set last, and elsewhere first, so that
    /// profilers can follow the chain.
    fn above_frame_pointer(&self) -> u32 {
        if self.is_windows { self.above_stack_pointer() } else { WORD }
    }

    fn above_stack_pointer(&self) -> u32 {
        self.fixed_bytes + WORD * self.pushed.len() as u32
    }

    pub fn incoming(&self, offset: i32) -> Place {
        let (base, above) =
            if self.has_frame_pointer { (RBP, self.above_frame_pointer()) } else { (RSP, self.above_stack_pointer()) };
        Place::at(base, (above + WORD) as i32 + offset)
    }

    fn vector_saves(&self) -> impl Iterator<Item = (u8, u32)> {
        let top = self.fixed_bytes / CHUNK * CHUNK;
        self.saved_vectors.iter().zip(1..).map(move |(&register, position)| (register, top - CHUNK * position))
    }

    fn adjust_stack(out: &mut Encoder, operation: Alu, bytes: i32) {
        let fields = Fields { immediate: Some(bytes.into()), ..Fields::new(0, Place::Register(RSP)) };
        out.encode(operation.with_immediate(bytes, WORD), WORD, fields);
    }

    /// Outside the prologue the probe keeps its registers, in which `regcall` has arguments.
    fn grow(&self, out: &mut Encoder, bytes: u32, is_in_prologue: bool) {
        if self.is_windows && bytes + self.align >= PAGE_BYTES {
            let kept = if is_in_prologue { &[][..] } else { &PROBE_REGISTERS };
            kept.iter().for_each(|&register| out.encode(PUSH, 4, Fields::new(register, Place::None)));
            let immediate = Some((bytes + self.align).into());
            out.encode(LOAD_IMMEDIATE, 4, Fields { immediate, ..Fields::new(PROBE_REGISTERS[0], Place::None) });
            out.bytes(PROBE);
            kept.iter().rev().for_each(|&register| out.encode(POP, 4, Fields::new(register, Place::None)));
        }
        Frame::adjust_stack(out, Alu::Sub, bytes as i32);
    }

    pub fn enter(&self, out: &mut Encoder) {
        let set_frame_pointer = |out: &mut Encoder| {
            out.encode(LOAD, WORD, Fields::new(RBP, Place::Register(RSP)));
            note(out, FrameStep::SetFramePointer(RBP));
        };
        for &register in &self.pushed {
            out.encode(PUSH, 4, Fields::new(register, Place::None));
            note(out, FrameStep::Push(register));
            if register == RBP && self.has_frame_pointer && !self.is_windows {
                set_frame_pointer(out);
            }
        }
        if self.fixed_bytes > 0 {
            self.grow(out, self.fixed_bytes, true);
            note(out, FrameStep::Allocate(self.fixed_bytes as i32));
        }
        if self.has_frame_pointer && self.is_windows {
            set_frame_pointer(out);
        }
        for (register, offset) in self.vector_saves() {
            out.encode(MOVUPS_STORE, CHUNK, Fields::new(register, Place::at(RSP, offset as i32)));
            note(out, FrameStep::SaveVector(register, offset));
        }
        note(out, FrameStep::EndPrologue);
        if self.realigned_bytes > 0 {
            self.grow(out, self.realigned_bytes, false);
        }
        if self.align > STACK_ALIGN {
            Frame::adjust_stack(out, Alu::And, -(self.align as i32));
        }
        if self.base != RSP {
            out.encode(LOAD, WORD, Fields::new(self.base, Place::Register(RSP)));
        }
    }

    pub fn leave(&self, out: &mut Encoder) {
        note(out, FrameStep::StartEpilogue);
        let (base, shift) = match self.has_frame_pointer {
            true => (RBP, self.above_stack_pointer() - self.above_frame_pointer()),
            false => (RSP, 0),
        };
        for (register, offset) in self.vector_saves() {
            out.encode(MOVUPS, CHUNK, Fields::new(register, Place::at(base, offset as i32 - shift as i32)));
        }
        let pushed_bytes = WORD * self.pushed.len() as u32;
        if self.has_frame_pointer {
            out.encode(
                LEA,
                WORD,
                Fields::new(RSP, Place::at(RBP, self.above_frame_pointer() as i32 - pushed_bytes as i32)),
            );
            note(out, FrameStep::LeaveFrame(pushed_bytes));
        } else if self.fixed_bytes > 0 {
            Frame::adjust_stack(out, Alu::Add, self.fixed_bytes as i32);
            note(out, FrameStep::Allocate(-(self.fixed_bytes as i32)));
        }
        for &register in self.pushed.iter().rev() {
            out.encode(POP, 4, Fields::new(register, Place::None));
            note(out, FrameStep::Pop);
        }
        out.bytes(&[0xc3]);
        note(out, FrameStep::EndEpilogue);
    }
}

fn note(out: &mut Encoder, step: FrameStep) {
    out.code.frame.push((out.code.bytes.len() as u32, step));
}
