//! The JIT's errors as the exceptions of `lanewright/_errors.py`.

use lanewright_driver::{Message, Messages};
use lanewright_jit::Error;
use pyo3::exceptions::PyAssertionError;
use pyo3::prelude::*;

fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("lanewright._errors")?.getattr(name)
}

pub fn of_compilation(py: Python, error: Error, messages: &Messages) -> PyResult<PyErr> {
    if matches!(error, Error::Internal(_)) {
        return of_call(py, error);
    }
    let diagnostic = |Message { text, summary, is_error, place }: &Message| {
        let (file, line, column) =
            place.as_ref().map_or((None, None, None), |at| (Some(&at.0), Some(at.1), Some(at.2)));
        class(py, "Diagnostic")?.call1((if *is_error { "error" } else { "warning" }, file, line, column, summary, text))
    };
    let diagnostics = messages.iter().map(diagnostic).collect::<PyResult<Vec<_>>>()?;
    class(py, "CompileError")?.call1((error.to_string(), diagnostics)).map(PyErr::from_value)
}

pub fn of_call(py: Python, error: Error) -> PyResult<PyErr> {
    let text = error.to_string();
    match error {
        Error::Assertion(_) => Ok(PyAssertionError::new_err(text)),
        Error::Check(found) => class(py, "CheckError")?
            .call1((text, found.kind, &found.file, found.line, found.lane))
            .map(PyErr::from_value),
        _ => class(py, "Error")?.call1((text,)).map(PyErr::from_value),
    }
}
