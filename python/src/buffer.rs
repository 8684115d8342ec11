//! Views of Python's buffers for the length of one call. PyO3's own would allocate for each.

use pyo3::ffi;
use pyo3::prelude::*;
use smallvec::SmallVec;
use std::ffi::{CStr, c_char};

/// A view may point into itself, so these never move: all room is reserved first, and the list is only lent out.
pub struct Views<'py> {
    views: SmallVec<[ffi::Py_buffer; 6]>,
    py: Python<'py>,
}

pub struct View<'a>(&'a ffi::Py_buffer);

impl<'py> Views<'py> {
    #[inline]
    pub fn new(py: Python<'py>) -> Self {
        Views { views: SmallVec::new(), py }
    }

    #[inline]
    pub fn reserve(&mut self, most: usize) {
        self.views.reserve_exact(most);
    }

    #[inline]
    pub fn add(&mut self, object: &Bound<PyAny>, with_format: bool) -> PyResult<View<'_>> {
        assert!(self.views.len() < self.views.capacity());
        self.views.push(ffi::Py_buffer::new());
        let (last, flags) =
            (self.views.len() - 1, if with_format { ffi::PyBUF_RECORDS_RO } else { ffi::PyBUF_STRIDES });
        // SAFETY: this thread is attached, and the view stays where it is until it is released.
        if unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &mut self.views[last], flags) } != 0 {
            self.views.pop();
            return Err(PyErr::fetch(self.py));
        }
        Ok(View(&self.views[last]))
    }
}

impl Drop for Views<'_> {
    fn drop(&mut self) {
        // SAFETY: this thread is attached, and each view was filled and is released once.
        self.views.iter_mut().for_each(|view| unsafe { ffi::PyBuffer_Release(view) });
    }
}

impl View<'_> {
    pub fn address(&self) -> usize {
        self.0.buf as usize
    }

    pub fn bytes(&self) -> usize {
        self.0.len as usize
    }

    pub fn item_size(&self) -> u64 {
        self.0.itemsize as u64
    }

    pub fn is_writable(&self) -> bool {
        self.0.readonly == 0
    }

    pub fn is_in_c_order(&self) -> bool {
        // SAFETY: the view is filled.
        unsafe { ffi::PyBuffer_IsContiguous(self.0, b'C' as c_char) != 0 }
    }

    /// In the notation of the `struct` module.
    pub fn format(&self) -> &[u8] {
        // SAFETY: a format is a C string that lasts as long as the view.
        if self.0.format.is_null() { b"B" } else { unsafe { CStr::from_ptr(self.0.format) }.to_bytes() }
    }

    pub fn shape(&self) -> &[isize] {
        if self.0.shape.is_null() {
            return &[];
        }
        // SAFETY: a shape has a length for each dimension, and lasts as long as the view.
        unsafe { std::slice::from_raw_parts(self.0.shape, self.0.ndim as usize) }
    }
}
