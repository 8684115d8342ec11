//! Instructions as text. They are decoded from the bytes, so the text cannot differ from the object's code.

use iced_x86::{
    Decoder, DecoderOptions, Formatter, GasFormatter, Instruction, IntelFormatter, MemorySizeOptions, OpKind,
    SymbolResolver, SymbolResult,
};
use lanewright_machine::{Code, Disassembler, Relocation};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Att,
    Intel,
}

/// What each instruction refers to, by its offset.
struct Targets(FxHashMap<u64, String>);

impl SymbolResolver for Targets {
    fn symbol(
        &mut self,
        instruction: &Instruction,
        _: u32,
        operand: Option<u32>,
        address: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        let is_address = matches!(instruction.op_kind(operand?), OpKind::Memory | OpKind::NearBranch64);
        self.0.get(&instruction.ip()).filter(|_| is_address).map(|name| SymbolResult::with_str(address, name))
    }
}

impl Disassembler for Syntax {
    fn preamble(&self) -> &str {
        if *self == Syntax::Intel { ".intel_syntax noprefix" } else { ".att_syntax" }
    }

    fn register_prefix(&self) -> &str {
        if *self == Syntax::Intel { "" } else { "%" }
    }

    fn lines(&self, code: &Code, label: &str, symbol: &dyn Fn(&Relocation, i64) -> String) -> Vec<(u32, String)> {
        let instructions: Vec<Instruction> = Decoder::new(64, &code.bytes, DecoderOptions::NONE).into_iter().collect();
        let (mut relocations, mut targets, mut labels) =
            (code.relocations.iter().peekable(), FxHashMap::default(), Vec::new());
        for instruction in &instructions {
            let end = instruction.next_ip() as u32;
            if let Some(relocation) = relocations.next_if(|relocation| relocation.offset < end) {
                targets.insert(
                    instruction.ip(),
                    symbol(relocation, relocation.addend + i64::from(end - relocation.offset)),
                );
            } else if instruction.op0_kind() == OpKind::NearBranch64 {
                targets.insert(instruction.ip(), format!("{label}{}", instruction.near_branch64()));
                labels.push(instruction.near_branch64() as u32);
            }
        }
        let targets: Option<Box<dyn SymbolResolver>> = Some(Box::new(Targets(targets)));
        let mut formatter: Box<dyn Formatter> = match self {
            Syntax::Att => Box::new(GasFormatter::with_options(targets, None)),
            Syntax::Intel => Box::new(IntelFormatter::with_options(targets, None)),
        };
        let options = formatter.options_mut();
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_uppercase_hex(false);
        options.set_rip_relative_addresses(true);
        options.set_show_branch_size(false);
        options.set_space_after_operand_separator(true);
        options.set_memory_size_options(MemorySizeOptions::Always);
        labels.sort_unstable();
        labels.dedup();
        let lines = instructions.iter().map(|instruction| {
            let mut text = String::new();
            formatter.format(instruction, &mut text);
            (instruction.ip() as u32, text)
        });
        labels.into_iter().map(|offset| (offset, format!("{label}{offset}:"))).chain(lines).collect()
    }
}
