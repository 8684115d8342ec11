//! ISPC's types as NumPy and the buffer protocol name them.

use lanewright_bindings::{Interface, Layout, Scalar, Type};
use lanewright_jit::{size_of, unqualified};
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub const ADDRESS: Scalar = Scalar::Unsigned(usize::BITS);

/// What holds a number, an enumerator or a pointer.
pub fn scalar_of(ty: &Type) -> Option<Scalar> {
    match unqualified(ty).0 {
        Type::Scalar(scalar) => Some(*scalar),
        Type::Enum(_) => Some(Scalar::Signed(32)),
        Type::Pointer(_) | Type::Reference(_) => Some(ADDRESS),
        _ => None,
    }
}

pub fn numpy_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".into(),
        Scalar::Signed(bits) => format!("int{bits}"),
        Scalar::Unsigned(bits) => format!("uint{bits}"),
        Scalar::Float(bits) => format!("float{bits}"),
    }
}

/// The elements of a buffer, if they are numbers in this machine's byte order.
pub fn scalar_of_format(format: &[u8], size: u64) -> Option<Scalar> {
    let (bits, [code] | [b'@' | b'=' | b'<', code]) = (u32::try_from(8 * size).ok()?, format) else { return None };
    match code {
        b'?' => Some(Scalar::Bool),
        b'b' | b'h' | b'i' | b'l' | b'q' | b'n' => Some(Scalar::Signed(bits)),
        b'B' | b'H' | b'I' | b'L' | b'Q' | b'N' | b'P' | b'c' => Some(Scalar::Unsigned(bits)),
        b'e' | b'f' | b'd' => Some(Scalar::Float(bits)),
        _ => None,
    }
}

pub fn layout<'a>(ty: &Type, interface: &'a Interface) -> Option<&'a Layout> {
    let Type::Struct(name) = unqualified(ty).0 else { return None };
    interface.structs.iter().find(|record| record.name == *name)?.layout.as_ref()
}

/// Those of an unnamed struct count as the outer one's.
fn fields<'a>(own: &'a Layout, interface: &'a Interface) -> Vec<(&'a str, &'a Type, u64)> {
    let of_member = |member: &'a lanewright_bindings::Member| match layout(&member.ty, interface) {
        Some(inner) if member.name.is_empty() => {
            fields(inner, interface).into_iter().map(|(name, ty, offset)| (name, ty, member.offset + offset)).collect()
        }
        _ => vec![(member.name.as_str(), &member.ty, member.offset)],
    };
    own.members.iter().flat_map(of_member).collect()
}

/// What is left of a type without its arrays, and their lengths. A short vector is an array with its padding.
pub fn element_and_shape(ty: &Type, interface: &Interface) -> (Type, Vec<u64>) {
    let (mut element, mut shape) = (unqualified(ty).0, Vec::new());
    while let Type::Array(inner, count) = element {
        shape.push(*count);
        element = unqualified(inner).0;
    }
    let Type::Vector(vector) = element else { return (element.clone(), shape) };
    let lane = Type::Scalar(vector.element);
    shape.push(size_of(element, interface) / size_of(&lane, interface));
    (lane, shape)
}

pub fn dtype<'py>(py: Python<'py>, ty: &Type, interface: &Interface) -> PyResult<Bound<'py, PyAny>> {
    let make = py.import("numpy")?.getattr("dtype")?;
    if let Some(own) = layout(ty, interface) {
        let (fields, spec) = (fields(own, interface), PyDict::new(py));
        spec.set_item("names", Vec::from_iter(fields.iter().map(|field| field.0)))?;
        spec.set_item(
            "formats",
            fields.iter().map(|field| dtype(py, field.1, interface)).collect::<PyResult<Vec<_>>>()?,
        )?;
        spec.set_item("offsets", Vec::from_iter(fields.iter().map(|field| field.2)))?;
        spec.set_item("itemsize", own.size)?;
        return make.call1((spec,));
    }
    match (unqualified(ty).0, scalar_of(ty)) {
        (_, Some(scalar)) => make.call1((numpy_name(scalar),)),
        // By itself, its padding is the struct's.
        (Type::Vector(vector), _) => make.call1(((numpy_name(vector.element), (vector.count,)),)),
        (Type::Array(..), _) => {
            let (element, shape) = element_and_shape(ty, interface);
            make.call1(((dtype(py, &element, interface)?, pyo3::types::PyTuple::new(py, shape)?),))
        }
        _ => make.call1(("V0",)),
    }
}
