//! Addresses that functions give, and take back.

use lanewright_bindings::Type;
use lanewright_jit::{Program, spell};
use pyo3::prelude::*;
use std::sync::Arc;

/// An address. It keeps alive the module that gave it.
#[pyclass(frozen, module = "lanewright")]
pub struct Pointer {
    #[pyo3(get)]
    pub address: usize,
    /// Without its `const`.
    pub target: Type,
    pub program: Option<Arc<Program>>,
    /// Whether it is an address in that program's checker.
    pub is_checked: bool,
}

#[pymethods]
impl Pointer {
    #[new]
    fn new(address: usize) -> Pointer {
        Pointer { address, target: Type::Void, program: None, is_checked: false }
    }

    fn __eq__(&self, other: &Pointer) -> bool {
        (self.address, self.is_checked) == (other.address, other.is_checked)
    }

    fn __hash__(&self) -> usize {
        self.address
    }

    fn __repr__(&self) -> String {
        format!("<lanewright.Pointer to {} at {:#x}>", spell(&self.target), self.address)
    }
}
