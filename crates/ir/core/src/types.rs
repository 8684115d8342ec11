//! Types. They are structural and interned, but for named structs, which are known by name.

use crate::layout::TypeLayout;
use crate::{Context, Name, keywords};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

keywords! {
    FloatKind {
        Half "half", BFloat "bfloat", Float "float", Double "double", X86Fp80 "x86_fp80", Fp128 "fp128",
        PpcFp128 "ppc_fp128",
    }
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Float => 32,
            FloatKind::Double => 64,
            FloatKind::X86Fp80 => 80,
            FloatKind::Fp128 | FloatKind::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Int(u32),
    Float(FloatKind),
    /// With its address space.
    Pointer(u32),
    Vector {
        element: Type,
        count: u32,
        scalable: bool,
    },
    Array {
        element: Type,
        count: u64,
    },
    Struct {
        fields: Box<[Type]>,
        packed: bool,
    },
    /// Opaque until [`Context::set_struct_body`]. `serial` tells apart structs of one name, such as unnamed ones.
    Named {
        name: Name,
        serial: u32,
    },
    Function {
        result: Type,
        parameters: Box<[Type]>,
        variadic: bool,
    },
    Label,
    Metadata,
    Token,
    X86Amx,
    Target {
        name: Name,
        types: Box<[Type]>,
        integers: Box<[u32]>,
    },
}

pub(crate) struct TypeData {
    kind: TypeKind,
    /// The element of a vector, else nothing.
    element: Option<Type>,
    /// The width of an integer or of a vector's integers, else 0.
    int_bits: u32,
    body: OnceLock<Type>,
    pub layout: OnceLock<TypeLayout>,
}

macro_rules! fixed_types {
    ($($constant:ident $kind:expr;)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Fixed { $($constant),* }

        impl Type { $(pub const $constant: Type = Type(Fixed::$constant as u32);)* }

        impl Context {
            pub(crate) fn intern_fixed_types(&self) { $(self.ty($kind);)* }
        }
    };
}

fixed_types! {
    VOID TypeKind::Void;
    I1 TypeKind::Int(1);
    I8 TypeKind::Int(8);
    I16 TypeKind::Int(16);
    I32 TypeKind::Int(32);
    I64 TypeKind::Int(64);
    I128 TypeKind::Int(128);
    HALF TypeKind::Float(FloatKind::Half);
    FLOAT TypeKind::Float(FloatKind::Float);
    DOUBLE TypeKind::Float(FloatKind::Double);
    PTR TypeKind::Pointer(0);
    LABEL TypeKind::Label;
    METADATA TypeKind::Metadata;
    TOKEN TypeKind::Token;
}

impl Type {
    /// For side tables only: the number differs from run to run.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Context {
    pub fn ty(&self, kind: TypeKind) -> Type {
        let make = |kind| {
            let (element, int_bits) = match kind {
                TypeKind::Vector { element, .. } => (Some(element), self.type_data(element).int_bits),
                TypeKind::Int(bits) => (None, bits),
                _ => (None, 0),
            };
            TypeData { kind, element, int_bits, body: OnceLock::new(), layout: OnceLock::new() }
        };
        Type(self.types.intern_with(kind, |kind, data| *kind == data.kind, make))
    }

    #[inline]
    pub(crate) fn type_data(&self, ty: Type) -> &TypeData {
        self.types.get(ty.0)
    }

    #[inline]
    pub fn type_kind(&self, ty: Type) -> &TypeKind {
        &self.type_data(ty).kind
    }

    /// Like [`type_kind`](Self::type_kind), but a named struct that has a body shows as that body.
    #[inline]
    pub fn shape(&self, ty: Type) -> &TypeKind {
        let data = self.type_data(ty);
        data.body.get().map_or(&data.kind, |&body| self.type_kind(body))
    }

    pub fn int_type(&self, bits: u32) -> Type {
        match bits {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.ty(TypeKind::Int(bits)),
        }
    }

    pub fn pointer_type(&self, address_space: u32) -> Type {
        if address_space == 0 { Type::PTR } else { self.ty(TypeKind::Pointer(address_space)) }
    }

    pub fn vector_type(&self, element: Type, count: u32) -> Type {
        self.ty(TypeKind::Vector { element, count, scalable: false })
    }

    pub fn array_type(&self, element: Type, count: u64) -> Type {
        self.ty(TypeKind::Array { element, count })
    }

    pub fn struct_type(&self, fields: &[Type], packed: bool) -> Type {
        self.ty(TypeKind::Struct { fields: fields.into(), packed })
    }

    pub fn function_type(&self, result: Type, parameters: &[Type], variadic: bool) -> Type {
        self.ty(TypeKind::Function { result, parameters: parameters.into(), variadic })
    }

    /// A new opaque struct, different from every other.
    pub fn new_named_struct(&self, name: Name) -> Type {
        self.ty(TypeKind::Named { name, serial: self.types.len() as u32 })
    }

    /// Gives a named struct its fields, as a literal struct type. False if it had a body already.
    pub fn set_struct_body(&self, named: Type, body: Type) -> bool {
        self.type_data(named).body.set(body).is_ok()
    }

    /// A vector's element type; any other type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        self.type_data(ty).element.unwrap_or(ty)
    }

    /// `scalar` with as many lanes as `like` has, if `like` is a vector.
    pub fn with_scalar(&self, like: Type, scalar: Type) -> Type {
        match *self.type_kind(like) {
            TypeKind::Vector { element, .. } if element == scalar => like,
            TypeKind::Vector { count, scalable, .. } => self.ty(TypeKind::Vector { element: scalar, count, scalable }),
            _ => scalar,
        }
    }

    #[inline]
    pub fn is_vector(&self, ty: Type) -> bool {
        self.type_data(ty).element.is_some()
    }

    /// The length of a vector that is not scalable.
    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Vector { count, scalable: false, .. } = *self.type_kind(ty) { Some(count) } else { None }
    }

    /// The width of an integer, or of a vector's integers.
    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        Some(self.type_data(ty).int_bits).filter(|&bits| bits != 0)
    }

    /// The format of a float, or of a vector's floats.
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = *self.type_kind(self.scalar_type(ty)) { Some(kind) } else { None }
    }

    /// The address space of a pointer, or of a vector's pointers.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Pointer(space) = *self.type_kind(self.scalar_type(ty)) { Some(space) } else { None }
    }

    /// Whether this is a pointer, and not a vector of them.
    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        ty == Type::PTR || matches!(self.type_kind(ty), TypeKind::Pointer(_))
    }

    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.type_kind(ty), TypeKind::Array { .. } | TypeKind::Struct { .. } | TypeKind::Named { .. })
    }

    pub fn fields(&self, ty: Type) -> Option<&[Type]> {
        if let TypeKind::Struct { fields, .. } = self.shape(ty) { Some(fields) } else { None }
    }

    /// The number of members of a struct, an array or a vector that is not scalable.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match *self.shape(ty) {
            TypeKind::Struct { ref fields, .. } => Some(fields.len() as u64),
            TypeKind::Array { count, .. } => Some(count),
            _ => self.lanes(ty).map(u64::from),
        }
    }

    /// A struct's field, or the element of an array or vector whatever the index.
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        match *self.shape(ty) {
            TypeKind::Struct { ref fields, .. } => fields.get(index as usize).copied(),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The result, the parameters, and whether more may follow. Panics on a type that is no function.
    pub fn signature(&self, function: Type) -> (Type, &[Type], bool) {
        match self.type_kind(function) {
            TypeKind::Function { result, parameters, variadic } => (*result, parameters, *variadic),
            other => panic!("{other:?} is not a function type"),
        }
    }
}
