//! From a Python object to an argument, with a reason for each refusal.

use crate::buffer::{View, Views};
use crate::ndarray::Model;
use crate::pointer::Pointer;
use crate::types::{dtype, element_and_shape, layout, numpy_name, scalar_of, scalar_of_format};
use lanewright_bindings::{Interface, Scalar, Type};
use lanewright_jit::{Argument, Program, size_of, spell, unqualified};
use pyo3::prelude::*;
use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

/// Words that follow the parameter's name.
pub enum Refusal {
    Type(String),
    Range(String),
    Raised(Box<PyErr>),
}

impl From<PyErr> for Refusal {
    fn from(error: PyErr) -> Refusal {
        Refusal::Raised(Box::new(error))
    }
}

pub enum Parameter {
    Bool,
    Integer(RangeInclusive<i128>),
    Float(u32),
    Pointer(Box<Target>),
}

/// What a pointer or a reference leads to.
pub struct Target {
    ty: Type,
    element: Element,
    /// How many elements one of the type has.
    row: u64,
    size: u64,
    align: u64,
    is_const: bool,
    is_reference: bool,
    /// From the first array that passed, if that was NumPy's.
    model: OnceLock<Option<Model>>,
}

enum Element {
    Any,
    /// A function, or a struct that is only declared.
    Opaque,
    Scalar(Scalar),
    /// An enumerator or an address, whose sign does not matter.
    Bits(u32),
    /// With the format of the first array that was found to match.
    Struct(Type, OnceLock<(u64, Box<[u8]>)>),
}

#[cold]
fn refuse<T>(value: &Bound<PyAny>, wanted: &str) -> Result<T, Refusal> {
    Err(Refusal::Type(format!("must be {wanted}, not {}", value.get_type().name()?)))
}

impl Parameter {
    pub fn new(ty: &Type, align: u64, interface: &Interface) -> Parameter {
        match unqualified(ty).0 {
            Type::Scalar(Scalar::Bool) => Parameter::Bool,
            Type::Scalar(Scalar::Signed(bits)) => Parameter::Integer(-1 << (bits - 1)..=(1 << (bits - 1)) - 1),
            Type::Scalar(Scalar::Unsigned(bits)) => Parameter::Integer(0..=(1 << bits) - 1),
            Type::Scalar(Scalar::Float(bits)) => Parameter::Float(*bits),
            Type::Enum(_) => Parameter::Integer(i32::MIN.into()..=u32::MAX.into()),
            Type::Pointer(target) => Parameter::Pointer(Box::new(Target::new(target, align, false, interface))),
            Type::Reference(target) => Parameter::Pointer(Box::new(Target::new(target, align, true, interface))),
            _ => unreachable!("no exported function takes an aggregate by value"),
        }
    }

    #[inline]
    pub fn convert(
        &self,
        value: &Bound<PyAny>,
        views: &mut Views,
        program: &Arc<Program>,
        is_checked: bool,
    ) -> Result<Argument, Refusal> {
        let bits = match self {
            Parameter::Bool => match value.extract::<bool>().map(u64::from).or_else(|_| value.extract::<u64>()) {
                Ok(bit @ (0 | 1)) => bit,
                _ => return refuse(value, "a bool"),
            },
            Parameter::Integer(range) => {
                match value.extract::<i64>().map(i128::from).or_else(|_| value.extract::<u64>().map(i128::from)) {
                    Ok(number) if range.contains(&number) => number as u64,
                    Err(error) if !error.is_instance_of::<pyo3::exceptions::PyOverflowError>(value.py()) => {
                        return refuse(value, "an integer");
                    }
                    _ => return Err(Refusal::Range(format!("must be from {} to {}", range.start(), range.end()))),
                }
            }
            Parameter::Float(bits) => match (value.extract::<f64>(), bits) {
                (Ok(number), 16) => {
                    FloatConvert::<Half>::convert(Double::from_bits(number.to_bits().into()), &mut false)
                        .value
                        .to_bits() as u64
                }
                (Ok(number), 32) => (number as f32).to_bits().into(),
                (Ok(number), _) => number.to_bits(),
                (Err(_), _) => return refuse(value, "a real number"),
            },
            Parameter::Pointer(target) => {
                return target
                    .convert_quickly(value)
                    .map_or_else(|| target.convert(value, views, program, is_checked), Ok);
            }
        };
        Ok(Argument::Bits(bits))
    }
}

pub fn widen_half(bits: u16) -> f64 {
    f64::from_bits(FloatConvert::<Double>::convert(Half::from_bits(bits.into()), &mut false).value.to_bits() as u64)
}

impl Target {
    fn new(target: &Type, align: u64, is_reference: bool, interface: &Interface) -> Target {
        let ((ty, is_const), (element, shape)) = (unqualified(target), element_and_shape(target, interface));
        let element = match (&element, scalar_of(&element)) {
            (Type::Void, _) => Element::Any,
            (Type::Scalar(scalar), _) => Element::Scalar(*scalar),
            (_, Some(Scalar::Signed(bits) | Scalar::Unsigned(bits))) => Element::Bits(bits),
            _ if layout(&element, interface).is_some() => Element::Struct(element, OnceLock::new()),
            _ => Element::Opaque,
        };
        let (row, size) = (shape.iter().product::<u64>().max(1), size_of(ty, interface));
        Target { ty: ty.clone(), element, row, size, align, is_const, is_reference, model: OnceLock::new() }
    }

    /// Nothing leaves the decision to [`Target::convert`].
    #[inline]
    fn convert_quickly(&self, value: &Bound<PyAny>) -> Option<Argument> {
        let argument = self.model.get()?.as_ref()?.argument(value)?;
        let Argument::Array { address, bytes, is_writable } = argument else { return None };
        let is_placed = bytes as u64 >= self.size && address as u64 & (self.align - 1) == 0;
        (is_placed && self.row == 1 && (is_writable || self.is_const)).then_some(argument)
    }

    fn wanted(&self) -> String {
        match &self.element {
            Element::Any => "an array".into(),
            Element::Opaque => "a Pointer".into(),
            Element::Scalar(scalar) => format!("an array of {}", numpy_name(*scalar)),
            Element::Bits(bits) => format!("an array of int{bits} or uint{bits}"),
            Element::Struct(ty, _) => format!("an array of the structured type {}", spell(ty)),
        }
    }

    fn convert(
        &self,
        value: &Bound<PyAny>,
        views: &mut Views,
        program: &Arc<Program>,
        is_checked: bool,
    ) -> Result<Argument, Refusal> {
        if value.is_none() && !self.is_reference {
            return Ok(Argument::Bits(0));
        }
        if let Ok(pointer) = value.cast_exact::<Pointer>() {
            return self.pass(pointer.get(), program, is_checked);
        }
        let view = match self.element {
            Element::Opaque => return refuse(value, &self.wanted()),
            _ => views.add(value, !matches!(self.element, Element::Any)),
        };
        let view = match view {
            Ok(view) => view,
            Err(error) if error.is_instance_of::<pyo3::exceptions::PyTypeError>(value.py()) => {
                return refuse(value, &self.wanted());
            }
            Err(error) => return Err(Refusal::Type(format!("must be {}: {}", self.wanted(), error.value(value.py())))),
        };
        let problem = if !self.has_elements_of(&view, value, &program.interface)? {
            let format = || format!("the format `{}`", view.format().escape_ascii());
            let found = value.getattr("dtype").map(|dtype| dtype.to_string()).ok();
            let found = found.or_else(|| scalar_of_format(view.format(), view.item_size()).map(numpy_name));
            format!("must be {}, not of {}", self.wanted(), found.unwrap_or_else(format))
        } else if !view.is_in_c_order() {
            "must be contiguous, in C's order; numpy.ascontiguousarray makes such a copy".into()
        } else if !view.is_writable() && !self.is_const {
            "is read-only, and the parameter is not `const`".into()
        } else if self.is_reference && (view.bytes() as u64) < self.size {
            format!("is a reference, so it must hold a whole `{}`", spell(&self.ty))
        } else if self.row > 1 && !self.is_in_rows(view.shape()) {
            format!("must have rows of {} elements, as that is the size of a `{}`", self.row, spell(&self.ty))
        } else if view.address() as u64 & (self.align - 1) != 0 && view.bytes() != 0 {
            format!("must be aligned to {} bytes", self.align)
        } else {
            if self.model.get().is_none() {
                self.model.set(Model::of(value, &view)).ok();
            }
            return Ok(Argument::Array {
                address: view.address(),
                bytes: view.bytes(),
                is_writable: view.is_writable(),
            });
        };
        Err(Refusal::Type(problem))
    }

    fn pass(&self, pointer: &Pointer, program: &Arc<Program>, is_checked: bool) -> Result<Argument, Refusal> {
        let is_own = pointer.program.as_ref().is_some_and(|own| Arc::ptr_eq(own, program));
        Err(Refusal::Type(match (pointer.is_checked, is_checked) {
            (true, false) => "is an address in the checker, which only a call with check=True can take".into(),
            (_, true) if !(pointer.is_checked && is_own) => {
                "is an address outside this module's checker, which has no bounds for it".into()
            }
            _ if pointer.target != self.ty && pointer.target != Type::Void && self.ty != Type::Void => {
                format!("must point to `{}`, not to `{}`", spell(&self.ty), spell(&pointer.target))
            }
            _ => return Ok(Argument::Bits(pointer.address as u64)),
        }))
    }

    /// A flat array has whole rows, and in any other the last dimensions make one.
    fn is_in_rows(&self, shape: &[isize]) -> bool {
        let mut products = shape.iter().rev().scan(1u64, |product, &length| {
            *product = product.saturating_mul(length as u64);
            Some(*product)
        });
        matches!(shape, &[length] if (length as u64).is_multiple_of(self.row))
            || products.any(|product| product == self.row)
    }

    fn has_elements_of(&self, view: &View, value: &Bound<PyAny>, interface: &Interface) -> PyResult<bool> {
        let found = || scalar_of_format(view.format(), view.item_size());
        Ok(match &self.element {
            Element::Any | Element::Opaque => true,
            Element::Scalar(scalar) => found() == Some(*scalar),
            Element::Bits(bits) => matches!(found(), Some(Scalar::Signed(own) | Scalar::Unsigned(own)) if own == *bits),
            Element::Struct(_, known)
                if known.get().is_some_and(|known| (known.0, &*known.1) == (view.item_size(), view.format())) =>
            {
                true
            }
            Element::Struct(ty, known) => {
                let compare = value.py().import("lanewright._records")?.getattr("has_layout")?;
                let matches = compare.call1((value, dtype(value.py(), ty, interface)?))?.is_truthy()?;
                if matches {
                    known.get_or_init(|| (view.item_size(), view.format().into()));
                }
                matches
            }
        })
    }
}
