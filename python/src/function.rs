//! An exported function as a Python callable.

use crate::buffer::Views;
use crate::parameter::{Parameter, Refusal, widen_half};
use crate::pointer::Pointer;
use crate::{errors, types};
use lanewright_bindings::{Scalar, Type};
use lanewright_jit::{Program, size_of, spell, unqualified};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyTuple};
use smallvec::SmallVec;
use std::sync::Arc;

/// Most functions have no more parameters than this.
type Few<T> = SmallVec<[T; 12]>;

/// An exported function. It keeps its module alive.
#[pyclass(frozen, module = "lanewright")]
pub struct Function {
    program: Arc<Program>,
    index: usize,
    parameters: Vec<Parameter>,
    result_size: usize,
    is_checked: bool,
}

/// `sys.stdout` is what a notebook shows. The text is flushed, so that it is there even if the kernel then crashes.
fn print(text: &[u8]) {
    Python::try_attach(|py| {
        let write = |stream: Bound<PyAny>| match stream.is_none() {
            true => Ok(()),
            false => stream
                .call_method1("write", (String::from_utf8_lossy(text),))
                .and_then(|_| stream.call_method0("flush"))
                .map(drop),
        };
        py.import("sys")
            .and_then(|sys| sys.getattr("stdout"))
            .and_then(write)
            .unwrap_or_else(|error| error.write_unraisable(py, None));
    });
}

impl Function {
    pub fn new(program: &Arc<Program>, index: usize, is_checked: bool) -> Function {
        let (interface, source) = (&program.interface, &program.interface.functions[index]);
        let parameters = source.parameters.iter().zip(&source.alignments);
        let parameters = parameters.map(|((_, ty), &align)| Parameter::new(ty, align, interface)).collect();
        let result_size = size_of(&source.result, interface) as usize;
        Function { program: Arc::clone(program), index, parameters, result_size, is_checked }
    }

    fn source(&self) -> &lanewright_bindings::Function {
        &self.program.interface.functions[self.index]
    }

    fn misuse(&self, words: String) -> PyErr {
        PyTypeError::new_err(format!("{}() {words}", self.source().name))
    }

    fn label(&self, index: usize) -> String {
        match self.source().parameters[index].0.as_str() {
            "" => format!("argument {}", index + 1),
            name => format!("argument '{name}'"),
        }
    }

    #[cold]
    fn refuse(&self, index: usize, refusal: Refusal) -> PyErr {
        let start = format!("{}() {}", self.source().name, self.label(index));
        match refusal {
            Refusal::Type(words) => PyTypeError::new_err(format!("{start} {words}")),
            Refusal::Range(words) => PyOverflowError::new_err(format!("{start} {words}")),
            Refusal::Raised(error) => *error,
        }
    }

    /// All arguments in their order, and whether to check. A parameter that is named `check` takes that keyword.
    #[cold]
    fn bind<'py>(
        &self,
        given: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<(Bound<'py, PyTuple>, bool)> {
        let (count, mut is_checked) = (self.parameters.len(), self.is_checked);
        if given.len() > count {
            return Err(self.misuse(format!("takes {count} arguments, but {} were given", given.len())));
        }
        let mut values: Vec<_> = (0..count).map(|index| given.get_item(index).ok()).collect();
        for (key, value) in keywords.into_iter().flatten() {
            let key: String = key.extract()?;
            match self.source().parameters.iter().position(|parameter| parameter.0 == key) {
                Some(index) if values[index].is_some() => {
                    return Err(self.misuse(format!("got two values for argument '{key}'")));
                }
                Some(index) => values[index] = Some(value),
                None if key == "check" => is_checked = value.is_truthy()?,
                None => return Err(self.misuse(format!("got an unexpected keyword argument '{key}'"))),
            }
        }
        let values = values
            .into_iter()
            .enumerate()
            .map(|(index, value)| value.ok_or_else(|| self.misuse(format!("is missing {}", self.label(index)))));
        Ok((PyTuple::new(given.py(), values.collect::<PyResult<Vec<_>>>()?)?, is_checked))
    }

    fn call<'py>(&self, values: &Bound<'py, PyTuple>, is_checked: bool) -> PyResult<Bound<'py, PyAny>> {
        let (py, program, index) = (values.py(), &*self.program, self.index);
        let (mut views, mut arguments, mut words) = (Views::new(py), Vec::new(), Few::new());
        views.reserve(self.parameters.len());
        for (at, (parameter, value)) in self.parameters.iter().zip(values.iter_borrowed()).enumerate() {
            match parameter.convert(&value, &mut views, &self.program, is_checked) {
                Ok(argument) if is_checked => arguments.push(argument),
                Ok(argument) => words.push(argument.bits()),
                Err(refusal) => return Err(self.refuse(at, refusal)),
            }
        }
        let (mut word, mut larger) = ([0; 8], Vec::new());
        let result = word.get_mut(..self.result_size).unwrap_or_else(|| {
            larger.resize(self.result_size, 0);
            &mut larger
        });
        // SAFETY: the arguments have the parameters' types, and the views hold the arrays in place. Staying within them
        // is the caller's duty, as the package says.
        let outcome = py.detach(|| unsafe {
            if is_checked {
                program.check(index, &arguments, result, &print)
            } else {
                program.call(index, &words, result, &print)
            }
        });
        match outcome {
            Ok(()) if result.is_empty() => Ok(py.None().into_bound(py)),
            Ok(()) => self.result(py, result, is_checked),
            Err(error) => Err(errors::of_call(py, error)?),
        }
    }

    fn result<'py>(&self, py: Python<'py>, bytes: &[u8], is_checked: bool) -> PyResult<Bound<'py, PyAny>> {
        let ty = unqualified(&self.source().result).0;
        match (ty, types::scalar_of(ty)) {
            (Type::Pointer(target) | Type::Reference(target), _) => {
                let (target, program) = (unqualified(target).0.clone(), Some(Arc::clone(&self.program)));
                let pointer = Pointer { address: word(bytes) as usize, target, program, is_checked };
                Some(pointer).filter(|pointer| pointer.address != 0).into_bound_py_any(py)
            }
            (_, Some(scalar)) => number(py, scalar, bytes),
            (Type::Vector(vector), _) => {
                let lanes = bytes.chunks(size_of(&Type::Scalar(vector.element), &self.program.interface) as usize);
                let lanes = lanes.take(vector.count as usize).map(|lane| number(py, vector.element, lane));
                PyTuple::new(py, lanes.collect::<PyResult<Vec<_>>>()?).map(Bound::into_any)
            }
            _ => {
                let dtype = types::dtype(py, ty, &self.program.interface)?;
                py.import("numpy")?.call_method1("frombuffer", (PyByteArray::new(py, bytes), dtype))?.get_item(0)
            }
        }
    }
}

fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

fn number<'py>(py: Python<'py>, scalar: Scalar, bytes: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let word = word(bytes);
    match scalar {
        Scalar::Bool => (word != 0).into_bound_py_any(py),
        Scalar::Signed(bits) => ((word << (64 - bits)) as i64 >> (64 - bits)).into_bound_py_any(py),
        Scalar::Unsigned(_) => word.into_bound_py_any(py),
        Scalar::Float(16) => widen_half(word as u16).into_bound_py_any(py),
        Scalar::Float(32) => f32::from_bits(word as u32).into_bound_py_any(py),
        Scalar::Float(_) => f64::from_bits(word).into_bound_py_any(py),
    }
}

#[pymethods]
impl Function {
    #[pyo3(signature = (*arguments, **keywords))]
    fn __call__<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if keywords.is_none() && arguments.len() == self.parameters.len() {
            return self.call(arguments, self.is_checked);
        }
        self.bind(arguments, keywords).and_then(|(arguments, is_checked)| self.call(&arguments, is_checked))
    }

    #[getter]
    fn __name__(&self) -> &str {
        &self.source().name
    }

    fn __repr__(&self) -> String {
        let source = self.source();
        let parameters: Vec<_> = source.parameters.iter().map(|(name, ty)| format!("{} {name}", spell(ty))).collect();
        format!("<lanewright.Function {} {}({})>", spell(&source.result), source.name, parameters.join(", "))
    }
}
