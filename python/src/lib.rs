//! The native half of the Python package: compiling, and the calls, which must be cheap. The rest is in Python.

mod buffer;
mod errors;
mod function;
mod ndarray;
mod parameter;
mod pointer;
mod types;

use function::Function;
use lanewright_bindings::Type;
use lanewright_driver::{Messages, Source};
use lanewright_jit::Request;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "lanewright._native")]
struct Program {
    program: Arc<lanewright_jit::Program>,
    messages: Messages,
}

#[pymethods]
impl Program {
    #[new]
    fn new(
        py: Python,
        text: &[u8],
        path: Option<PathBuf>,
        target: Option<String>,
        macros: Vec<String>,
        include_paths: Vec<PathBuf>,
    ) -> PyResult<Program> {
        let source = lanewright_jit::Program::source_of(text);
        let source = Source { path: path.or(source.path), ..source };
        let (request, mut messages) =
            (Request { target, macros, include_paths, ..Request::default() }, Messages::default());
        match py.detach(|| lanewright_jit::Program::compile(source, &request, &mut messages)) {
            Ok(program) => Ok(Program { program: Arc::new(program), messages }),
            Err(error) => Err(errors::of_compilation(py, error, &messages)?),
        }
    }

    fn target(&self) -> String {
        self.program.target()
    }

    fn warnings(&self) -> Vec<String> {
        self.messages.iter().map(|message| message.text.clone()).collect()
    }

    fn functions(&self, check: bool) -> Vec<Function> {
        (0..self.program.interface.functions.len()).map(|index| Function::new(&self.program, index, check)).collect()
    }

    fn enums(&self) -> Vec<(String, Vec<(String, i64)>)> {
        self.program.interface.enums.iter().map(|one| (one.name.clone(), one.enumerators.clone())).collect()
    }

    fn structs(&self) -> Vec<String> {
        self.program.interface.structs.iter().filter(|one| one.layout.is_some()).map(|one| one.name.clone()).collect()
    }

    fn dtype<'py>(&self, py: Python<'py>, name: String) -> PyResult<Bound<'py, PyAny>> {
        types::dtype(py, &Type::Struct(name), &self.program.interface)
    }
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Program>()?;
    module.add_class::<Function>()?;
    module.add_class::<pointer::Pointer>()
}
