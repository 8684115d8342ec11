//! Calls into a module on behalf of a host, which lends it memory. Globals and the heap last from call to call.

use crate::finding::{Trace, show_stack};
use crate::machine::{Machine, Run, Stop, fail};
use crate::memory::{Region, address_of, split};
use crate::{Finding, Host};
use lanewright_ir::{Entity, Module};
use rustc_hash::FxHashMap;

/// The host's memory, as a block of its own for one call.
pub struct Loan {
    /// What findings call it.
    pub description: String,
    pub bytes: Vec<u8>,
    pub is_constant: bool,
}

#[derive(Clone, Copy)]
pub enum Word {
    Bits(u64),
    /// An address: the index of a loan, and an offset within it.
    Lent(usize, u64),
}

/// Why a call ended early.
pub enum Interruption {
    Finding(Box<Finding>),
    Assertion(String),
    Failure(String),
}

pub struct Session<'m, 'h> {
    machine: Machine<'m, 'h>,
    origins: FxHashMap<String, u32>,
}

impl<'m, 'h> Session<'m, 'h> {
    /// Constants are walked recursively, so the thread needs a large stack.
    pub fn new(module: &'m Module, host: Host<'h>) -> Result<Self, String> {
        let mut machine = Machine::new(module, host);
        machine.stops_at_finding = true;
        match machine.load_module() {
            Err(Stop::Failed(cause)) => Err(cause),
            _ => Ok(Session { machine, origins: FxHashMap::default() }),
        }
    }

    /// Calls `void entry(words, result)`, up to its first finding. The loans get what it has written by then.
    pub fn call(
        &mut self,
        entry: &str,
        words: &[Word],
        loans: &mut [Loan],
        result: &mut [u8],
    ) -> Result<(), Interruption> {
        let mut blocks = Vec::new();
        let outcome = self.run(entry, words, loans, result, &mut blocks);
        let machine = &mut self.machine;
        let interruption = match (machine.findings.take().into_iter().next(), outcome) {
            (Some(mut finding), _) => {
                finding.stack.retain(|frame| frame.function != entry);
                finding.notes.iter_mut().for_each(|note| note.1.retain(|frame| frame.function != entry));
                Some(Interruption::Finding(Box::new(finding)))
            }
            (None, Ok(())) => None,
            (None, Err(Stop::Assertion(message))) => Some(Interruption::Assertion(message)),
            (None, Err(Stop::Exit(status))) => Some(Interruption::Failure(format!("the program exits with {status}"))),
            (None, Err(Stop::Failed(cause))) => {
                let mut stack = machine.stack();
                stack.retain(|frame| frame.function != entry);
                Some(Interruption::Failure(cause + &show_stack(&stack)))
            }
        };
        for (loan, &block) in loans.iter_mut().zip(&blocks) {
            loan.bytes = std::mem::take(&mut machine.memory.blocks[block].bytes);
        }
        // As locals, they are said to be gone with their function if a pointer to one is kept.
        blocks.iter().for_each(|&block| machine.memory.blocks[block].region = Region::Stack);
        machine.locals.extend(blocks);
        machine.unwind();
        if std::mem::take(&mut machine.tasks).has_launched() {
            machine.memory.blocks.iter_mut().for_each(|block| block.history = Default::default());
        }
        interruption.map_or(Ok(()), Err)
    }

    fn run(
        &mut self,
        entry: &str,
        words: &[Word],
        loans: &mut [Loan],
        result: &mut [u8],
        blocks: &mut Vec<usize>,
    ) -> Run {
        let Some(function) = self.machine.module.find(entry) else { return fail(format!("there is no `{entry}`")) };
        for loan in loans {
            let findings = &mut self.machine.findings;
            let origin = self.origins.entry(loan.description.clone());
            let origin = *origin.or_insert_with(|| findings.add_origin(loan.description.clone(), Trace::new()));
            let region = if loan.is_constant { Region::Constant } else { Region::Global };
            blocks.push(self.block_of(region, &mut loan.bytes, origin)?);
        }
        let bits = words.iter().map(|word| match *word {
            Word::Bits(bits) => bits,
            Word::Lent(loan, offset) => address_of(blocks[loan]) + offset,
        });
        let mut own = Vec::new();
        for mut bytes in [bits.flat_map(u64::to_le_bytes).collect(), result.to_vec()] {
            own.push(self.block_of(Region::Stack, &mut bytes, 0)?);
            blocks.extend(own.last());
        }
        self.machine.call_back(self.machine.symbols[function.index()], &[address_of(own[0]), address_of(own[1])])?;
        result.copy_from_slice(&self.machine.memory.blocks[own[1]].bytes);
        Ok(())
    }

    fn block_of(&mut self, region: Region, bytes: &mut Vec<u8>, origin: u32) -> Run<usize> {
        let index = split(self.machine.allocate(region, bytes.len() as u64, origin)?).0;
        let block = &mut self.machine.memory.blocks[index];
        block.bytes = std::mem::take(bytes);
        block.shadow.fill(0);
        Ok(index)
    }
}
