//! Unwind tables for x86-64: DWARF's call frame information, and Windows' unwind codes.

use crate::{Code, FrameStep};
use gimli::write::{Address, CallFrameInstruction, CommonInformationEntry, FrameDescriptionEntry, FrameTable};
use gimli::{Encoding, Format, Register, X86_64};

/// DWARF's number for each register, by that of its encoding.
const DWARF_NUMBERS: [u16; 16] = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];
const WORD: i32 = 8;

pub(crate) fn dwarf_register(number: u8) -> Register {
    Register(DWARF_NUMBERS[usize::from(number)])
}

/// A function's address is the symbol with its index.
pub(crate) fn dwarf_table<'a>(functions: impl Iterator<Item = &'a Code>) -> FrameTable {
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: WORD as u8 };
    let mut common = CommonInformationEntry::new(encoding, 1, -WORD as i8, X86_64::RA);
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    common.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, WORD));
    common.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -WORD));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (symbol, code) in functions.enumerate() {
        let mut entry = FrameDescriptionEntry::new(Address::Symbol { symbol, addend: 0 }, code.bytes.len() as u32);
        dwarf_steps(code).into_iter().for_each(|(offset, step)| entry.add_instruction(offset, step));
        table.add_fde(common, entry);
    }
    table
}

fn dwarf_steps(code: &Code) -> Vec<(u32, CallFrameInstruction)> {
    // The bytes from the caller's stack pointer down to ours, and whether the frame pointer is what describes them.
    let (mut state, mut in_body, mut steps) = ((WORD, false), (WORD, false), Vec::new());
    for &(offset, step) in &code.frame {
        let (mut add, before) = (|instruction| steps.push((offset, instruction)), state.0);
        match step {
            FrameStep::Push(register) => {
                state.0 += WORD;
                add(CallFrameInstruction::Offset(dwarf_register(register), -state.0));
            }
            FrameStep::Pop => state.0 -= WORD,
            FrameStep::Allocate(bytes) => state.0 += bytes,
            FrameStep::SetFramePointer(register) => {
                state.1 = true;
                add(CallFrameInstruction::CfaRegister(dwarf_register(register)));
            }
            FrameStep::LeaveFrame(pushed) => {
                state = (WORD + pushed as i32, false);
                add(CallFrameInstruction::Cfa(X86_64::RSP, state.0));
                continue;
            }
            FrameStep::StartEpilogue => {
                in_body = state;
                add(CallFrameInstruction::RememberState);
            }
            FrameStep::EndEpilogue => {
                state = in_body;
                add(CallFrameInstruction::RestoreState);
                continue;
            }
            FrameStep::SaveVector(..) | FrameStep::EndPrologue => {}
        }
        if state.0 != before && !state.1 {
            add(CallFrameInstruction::CfaOffset(state.0));
        }
    }
    steps
}

/// The same for an assembler, each with the offset that it belongs at.
pub(crate) fn directives(code: &Code) -> Vec<(u32, String)> {
    let directive = |step| match step {
        CallFrameInstruction::Offset(register, offset) => format!(".cfi_offset {}, {offset}", register.0),
        CallFrameInstruction::Cfa(register, offset) => format!(".cfi_def_cfa {}, {offset}", register.0),
        CallFrameInstruction::CfaRegister(register) => format!(".cfi_def_cfa_register {}", register.0),
        CallFrameInstruction::CfaOffset(offset) => format!(".cfi_def_cfa_offset {offset}"),
        CallFrameInstruction::RememberState => ".cfi_remember_state".into(),
        _ => ".cfi_restore_state".into(),
    };
    let steps = dwarf_steps(code).into_iter().map(|(offset, step)| (offset, directive(step)));
    [(0, ".cfi_startproc".into())].into_iter().chain(steps).chain([(u32::MAX, ".cfi_endproc".into())]).collect()
}

pub(crate) fn windows_directives(code: &Code, name: &str, prefix: &str) -> Vec<(u32, String)> {
    let named = |register: u8| {
        format!("{prefix}{}", X86_64::register_name(dwarf_register(register)).expect("a general register"))
    };
    let mut lines = vec![(0, format!(".seh_proc {name}"))];
    for &(offset, step) in &code.frame {
        lines.push((
            offset,
            match step {
                FrameStep::Push(register) => format!(".seh_pushreg {}", named(register)),
                FrameStep::Allocate(bytes) => format!(".seh_stackalloc {bytes}"),
                FrameStep::SetFramePointer(register) => format!(".seh_setframe {}, 0", named(register)),
                FrameStep::SaveVector(register, at) => format!(".seh_savexmm {prefix}xmm{register}, {at}"),
                _ => ".seh_endprologue".into(),
            },
        ));
        if let FrameStep::EndPrologue = step {
            break;
        }
    }
    lines.push((u32::MAX, ".seh_endproc".into()));
    lines
}

/// The `UNWIND_INFO` of a function.
pub(crate) fn windows_info(code: &Code) -> Vec<u8> {
    const VERSION: u8 = 1;
    const PUSH: u8 = 0;
    const ALLOCATE_LARGE: u8 = 1;
    const SET_FRAME_POINTER: u8 = 3;
    const SAVE_VECTOR: u8 = 8;
    let (mut codes, mut frame_pointer, mut end) = (Vec::<Vec<u8>>::new(), 0, 0);
    for &(offset, step) in &code.frame {
        let head = |operation: u8, detail: u8| vec![offset as u8, operation | detail << 4];
        match step {
            FrameStep::Push(register) => codes.push(head(PUSH, register)),
            FrameStep::Allocate(bytes) if frame_pointer == 0 => {
                codes.push([head(ALLOCATE_LARGE, 1), bytes.to_le_bytes().into()].concat())
            }
            FrameStep::SetFramePointer(register) => {
                frame_pointer = register;
                codes.push(head(SET_FRAME_POINTER, 0));
            }
            FrameStep::SaveVector(register, at) => {
                codes.push([head(SAVE_VECTOR + 1, register), at.to_le_bytes().into()].concat())
            }
            FrameStep::EndPrologue => {
                end = offset as u8;
                break;
            }
            _ => {}
        }
    }
    let codes: Vec<u8> = codes.into_iter().rev().flatten().collect();
    let mut info = [&[VERSION, end, (codes.len() / 2) as u8, frame_pointer], &codes[..]].concat();
    info.resize(info.len().next_multiple_of(4), 0);
    info
}
