//! A short way for an array like one that has passed before. NumPy builds a format string for each view, which costs
//! more than the rest of a call, so this reads the fields that NumPy's C interface has always had at an array's start.

use crate::buffer::View;
use lanewright_jit::Argument;
use pyo3::ffi;
use pyo3::prelude::*;
use std::ffi::c_int;

const C_CONTIGUOUS: c_int = 0x1;
const WRITEABLE: c_int = 0x400;
/// Marks the results of `broadcast_arrays`, which the buffer protocol gives as read-only.
const WARNS_ON_WRITE: c_int = c_int::MIN;

#[repr(C)]
struct Fields {
    head: ffi::PyObject,
    data: usize,
    dimensions: c_int,
    shape: *const usize,
    strides: *const isize,
    base: *mut ffi::PyObject,
    dtype: *mut ffi::PyObject,
    flags: c_int,
}

/// The class `ndarray`, and a dtype that a parameter takes.
pub struct Model {
    class: Py<PyAny>,
    dtype: Py<PyAny>,
    item_size: usize,
}

impl Model {
    /// Nothing unless the value is a plain `ndarray` whose fields agree with its view.
    pub fn of(value: &Bound<PyAny>, view: &View) -> Option<Model> {
        let class = value.get_type();
        if class.fully_qualified_name().ok()? != "numpy.ndarray" {
            return None;
        }
        let (dtype, item_size) = (value.getattr("dtype").ok()?.unbind(), view.item_size() as usize);
        let model = Model { class: class.into_any().unbind(), dtype, item_size };
        let Argument::Array { address, bytes, .. } = model.argument(value)? else { return None };
        ((address, bytes) == (view.address(), view.bytes())).then_some(model)
    }

    /// Nothing unless the value has the model's class and dtype, and is contiguous. It must outlive the argument.
    #[inline]
    pub fn argument(&self, value: &Bound<PyAny>) -> Option<Argument> {
        if value.get_type_ptr().cast() != self.class.as_ptr() {
            return None;
        }
        // SAFETY: it is an `ndarray`, and this thread is attached.
        let fields = unsafe { &*value.as_ptr().cast::<Fields>() };
        if fields.dtype != self.dtype.as_ptr() || fields.flags & (C_CONTIGUOUS | WARNS_ON_WRITE) != C_CONTIGUOUS {
            return None;
        }
        // SAFETY: the shape has a length for each dimension.
        let count: usize = (0..fields.dimensions as usize).map(|index| unsafe { *fields.shape.add(index) }).product();
        Some(Argument::Array {
            address: fields.data,
            bytes: count * self.item_size,
            is_writable: fields.flags & WRITEABLE != 0,
        })
    }
}
