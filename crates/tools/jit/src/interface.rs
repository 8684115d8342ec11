//! Questions about the types of exported functions.

use lanewright_bindings::{Interface, Scalar, Type};

/// The type without its `const`, and whether it had one. That of an array is on its elements.
pub fn unqualified(ty: &Type) -> (&Type, bool) {
    match ty {
        Type::Const(inner) => (unqualified(inner).0, true),
        Type::Array(element, _) => (ty, unqualified(element).1),
        _ => (ty, false),
    }
}

/// In bytes. It is 0 for what has no size, such as a struct that is only declared.
pub fn size_of(ty: &Type, interface: &Interface) -> u64 {
    match ty {
        Type::Void | Type::Function(..) => 0,
        Type::Scalar(Scalar::Bool) => 1,
        Type::Scalar(Scalar::Signed(bits) | Scalar::Unsigned(bits) | Scalar::Float(bits)) => u64::from(bits / 8),
        Type::Enum(_) => 4,
        Type::Struct(name) => {
            let record = interface.structs.iter().find(|record| record.name == *name);
            record.and_then(|record| record.layout.as_ref()).map_or(0, |layout| layout.size)
        }
        Type::Vector(vector) => {
            (vector.count * size_of(&Type::Scalar(vector.element), interface)).next_multiple_of(vector.align)
        }
        Type::Const(inner) => size_of(inner, interface),
        Type::Pointer(_) | Type::Reference(_) => u64::from(usize::BITS / 8),
        Type::Array(element, count) => size_of(element, interface) * count,
    }
}

/// As in ISPC, without `uniform`. A varying value is an array of its lanes.
pub fn spell(ty: &Type) -> String {
    match ty {
        Type::Void => "void".into(),
        Type::Scalar(Scalar::Bool) => "bool".into(),
        Type::Scalar(Scalar::Signed(bits)) => format!("int{bits}"),
        Type::Scalar(Scalar::Unsigned(bits)) => format!("uint{bits}"),
        Type::Scalar(Scalar::Float(16)) => "float16".into(),
        Type::Scalar(Scalar::Float(32)) => "float".into(),
        Type::Scalar(Scalar::Float(_)) => "double".into(),
        Type::Enum(name) | Type::Struct(name) => name.clone(),
        Type::Vector(vector) => format!("{}<{}>", spell(&Type::Scalar(vector.element)), vector.count),
        Type::Const(inner) if matches!(**inner, Type::Pointer(_)) => format!("{} const", spell(inner)),
        Type::Const(inner) => format!("const {}", spell(inner)),
        Type::Pointer(target) => format!("{} *", spell(target)),
        Type::Reference(target) => format!("{} &", spell(target)),
        Type::Array(element, count) => format!("{}[{count}]", spell(element)),
        Type::Function(result, parameters) => {
            format!("{}({})", spell(result), parameters.iter().map(spell).collect::<Vec<_>>().join(", "))
        }
    }
}
