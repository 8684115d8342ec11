//! The commonly used part of the C library, as glibc has it, and ISPC's task system. Of files there are only the three
//! standard streams.

mod format;
mod math;
mod stdio;
mod stdlib;
mod string;

pub use stdio::variable;

use crate::code::Cell;
use crate::finding::Blame;
use crate::machine::{Function, Machine, Run, fail};
use crate::memory::Region;
use lanewright_ir::{Entity, GlobalId, Intrinsic};
use rustc_hash::FxHashMap;

/// A function that ends a call from a host. It takes the message.
pub const ASSERTION_FAILURE: &str = "__lanewright_fail";

/// The cells of a call's arguments. One that is missing reads as zero.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    cells: &'a [Cell],
    lanes: &'a [Option<u32>],
}

impl Arguments<'_> {
    fn cell(self, index: usize) -> Cell {
        self.cells.get(index).copied().unwrap_or_default()
    }

    fn word(self, index: usize) -> u64 {
        self.cell(index).bits
    }

    fn int(self, index: usize) -> i32 {
        self.word(index) as i32
    }

    fn blame(self, index: usize) -> Blame {
        Blame { lane: self.lanes.get(index).copied().flatten(), ..Blame::default() }
    }
}

type Procedure = fn(&mut Machine, Arguments) -> Run<u64>;

/// Names with spaces between them, and what they do.
type Table = &'static [(&'static str, Procedure)];

#[derive(Clone, Copy)]
pub enum Native {
    Procedure(Procedure),
    Math(math::Function),
}

#[derive(Default)]
pub struct State {
    /// The library's own data, by the function that hands it out.
    statics: FxHashMap<&'static str, u64>,
    helpers: FxHashMap<&'static str, u64>,
    random: u64,
    ticks: u64,
    is_at_end_of_input: bool,
}

pub fn is_math_function(name: &str) -> bool {
    math::find(name).is_some()
}

pub fn find(name: &str) -> Option<Native> {
    let plain = ["__isoc99_", "__isoc23_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    // An intrinsic's name goes on with its types.
    let is_named = |known: &str| {
        plain
            .strip_prefix(known)
            .is_some_and(|rest| rest.is_empty() || (known.starts_with("llvm.") && rest.starts_with('.')))
    };
    let mut rows = [stdlib::TABLE, string::TABLE, stdio::TABLE, math::TABLE].into_iter().flatten();
    rows.find(|row| row.0.split(' ').any(is_named))
        .map(|row| Native::Procedure(row.1))
        .or_else(|| math::find(name).map(Native::Math))
}

impl Machine<'_, '_> {
    pub fn call_native(&mut self, function: usize, cells: &[Cell], lanes: &[Option<u32>]) -> Run<Cell> {
        self.calling_lane = lanes.iter().find_map(|&lane| lane);
        let arguments = Arguments { cells, lanes };
        match self.functions[function].native {
            Some(Native::Procedure(procedure)) => procedure(self, arguments).map(Cell::of),
            Some(Native::Math(function)) => Ok(function.apply(arguments)),
            None => fail(format!(
                "the program calls `{}`, which is neither defined nor known",
                self.functions[function].name.escape_debug()
            )),
        }
    }

    /// Gives library functions addresses, whether or not a module declares them.
    pub fn helper_addresses<const N: usize>(&mut self, helpers: [(Intrinsic, &'static str); N]) -> [u64; N] {
        helpers.map(|(_, name)| {
            *self.libc.helpers.entry(name).or_insert_with(|| {
                self.functions.push(Function {
                    name: name.into(),
                    id: GlobalId::new(0),
                    body: None,
                    code: None,
                    native: find(name),
                });
                self.memory.allocate(Region::Function(self.functions.len() - 1), 0, 0).unwrap_or(0)
            })
        })
    }

    /// The address of data that is made when it is first asked for.
    fn library_data(&mut self, key: &'static str, make: impl FnOnce(&mut Self) -> Run<Vec<u8>>) -> Run<u64> {
        if !self.libc.statics.contains_key(key) {
            let bytes = make(self)?;
            let address = self.static_data(&bytes)?;
            self.libc.statics.insert(key, address);
        }
        Ok(self.libc.statics[key])
    }

    fn library_text(&mut self, text: &'static str) -> Run<u64> {
        self.library_data(text, |_| Ok([text.as_bytes(), &[0]].concat()))
    }

    /// An argument that decides what the library does, such as a size.
    fn deciding(&mut self, arguments: Arguments, index: usize) -> u64 {
        if arguments.cell(index).undefined != 0 {
            let message = "the C library is given an undefined argument";
            self.report_undefined(
                crate::Kind::UninitialisedBranch,
                message,
                arguments.cell(index),
                arguments.blame(index),
            );
        }
        arguments.word(index)
    }
}
