//! The calling conventions, as LLVM has them: which registers carry values, and which a call keeps.

use crate::isa::{GENERAL, Isa, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP, VECTOR, register_set};
use lanewright_machine::VECTORCALL;
use regalloc2::PRegSet;

/// LLVM's numbers for the C convention, and for those that it treats alike.
const ORDINARY: [u32; 3] = [0, 8, 9];
const REGCALL: u32 = 92;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Convention {
    SystemV,
    Windows,
    VectorCall,
    RegCall,
    WindowsRegCall,
}

/// Vector registers are used from the first, so a count names them.
pub(crate) struct Rules {
    pub general_arguments: &'static [u8],
    pub vector_arguments: u8,
    /// Whether each argument uses up a register of both classes and a word of the stack.
    pub is_positional: bool,
    pub general_results: &'static [u8],
    pub vector_results: u8,
    /// How many of those may hold a `float` or a `double`.
    pub float_results: u8,
    preserved: &'static [u8],
    /// From this one up to the 16th, their first chunks are kept.
    first_preserved_vector: u8,
}

const SYSTEM_V: Rules = Rules {
    general_arguments: &[RDI, RSI, RDX, RCX, 8, 9],
    vector_arguments: 8,
    is_positional: false,
    general_results: &[RAX, RDX, RCX],
    vector_results: 4,
    float_results: 2,
    preserved: &[RBX, RBP, 12, 13, 14, 15],
    first_preserved_vector: 16,
};
const WINDOWS: Rules = Rules {
    general_arguments: &[RCX, RDX, 8, 9],
    vector_arguments: 4,
    is_positional: true,
    preserved: &[RBX, RBP, RSI, RDI, 12, 13, 14, 15],
    first_preserved_vector: 6,
    ..SYSTEM_V
};

const fn regcall(general: &'static [u8], preserved: &'static [u8]) -> Rules {
    Rules {
        general_arguments: general,
        vector_arguments: 16,
        is_positional: false,
        general_results: general,
        vector_results: 16,
        float_results: 16,
        preserved,
        first_preserved_vector: 8,
    }
}

/// In the order of [`Convention`].
static RULES: [Rules; 5] = [
    SYSTEM_V,
    WINDOWS,
    Rules { vector_arguments: 6, float_results: 4, ..WINDOWS },
    regcall(&[RAX, RCX, RDX, RDI, RSI, 8, 9, 12, 13, 14, 15], SYSTEM_V.preserved),
    regcall(&[RAX, RCX, RDX, RDI, RSI, 8, 9, 10, 11, 12, 14, 15], &[RBX, RBP, 10, 11, 12, 13, 14, 15]),
];

impl Convention {
    pub fn of_system(isa: &Isa) -> Convention {
        if isa.is_windows() { Convention::Windows } else { Convention::SystemV }
    }

    /// From its number in the IR.
    pub fn new(number: u32, isa: &Isa) -> Option<Convention> {
        match (number, isa.is_windows()) {
            (VECTORCALL, true) => Some(Convention::VectorCall),
            (REGCALL, true) => Some(Convention::WindowsRegCall),
            (REGCALL, false) => Some(Convention::RegCall),
            _ => ORDINARY.contains(&number).then(|| Convention::of_system(isa)),
        }
    }

    /// The ordinary one of its system.
    pub fn system(self) -> Convention {
        if matches!(self, Convention::SystemV | Convention::RegCall) {
            Convention::SystemV
        } else {
            Convention::Windows
        }
    }

    pub fn rules(self) -> &'static Rules {
        &RULES[self as usize]
    }

    pub fn is_regcall(self) -> bool {
        matches!(self, Convention::RegCall | Convention::WindowsRegCall)
    }

    /// What a function keeps, unless an argument or a result is there.
    pub fn preserved(self) -> PRegSet {
        let mut set = register_set(GENERAL, self.rules().preserved.iter().copied());
        set.union_from(register_set(VECTOR, self.rules().first_preserved_vector..16));
        set
    }

    /// Among the first 16 registers of each class, those that it need not keep.
    pub fn volatile(self) -> PRegSet {
        let is_volatile = |number: &u8| *number != RSP && !self.rules().preserved.contains(number);
        let mut set = register_set(GENERAL, (0..16).filter(is_volatile));
        set.union_from(register_set(VECTOR, 0..self.rules().first_preserved_vector));
        set
    }
}
