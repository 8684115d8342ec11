//! The C++ type of each IR type.
//!
//! An integer lives, zero-extended, in the least unsigned type that holds it; a `half` is its 16 bits; a lane that is
//! a pointer is an integer. Aggregates are only values: their layout is never relied on.

use crate::Unit;
use lanewright_ir::{FloatKind, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Definitions {
    pub text: String,
    aliases: FxHashSet<String>,
    structs: FxHashMap<Type, String>,
}

/// The width of the type that holds an integer.
pub fn container_bits(bits: u32) -> u32 {
    bits.next_power_of_two().max(8)
}

impl Unit<'_> {
    pub fn is_mask(&self, ty: Type) -> bool {
        ty != Type::I1 && self.cx.scalar_type(ty) == Type::I1
    }

    pub fn is_half(&self, ty: Type) -> bool {
        self.cx.scalar_type(ty) == Type::HALF
    }

    /// The integer as wide as a pointer.
    pub fn address_type(&self) -> Type {
        self.cx.int_type(8 * self.cx.store_size(Type::PTR) as u32)
    }

    pub fn type_name(&self, ty: Type) -> String {
        match *self.cx.shape(ty) {
            TypeKind::Void => "void".into(),
            TypeKind::Int(1) => "bool".into(),
            TypeKind::Int(bits) => self.integer_name('u', bits),
            TypeKind::Float(FloatKind::Half) => "u16".into(),
            TypeKind::Float(FloatKind::Float) => "float".into(),
            TypeKind::Float(FloatKind::Double) => "double".into(),
            TypeKind::Float(kind) => self.refuse(format_args!("the type `{}`", kind.keyword())),
            TypeKind::Pointer(0) => "ptr".into(),
            TypeKind::Pointer(space) => self.refuse(format_args!("the address space {space}")),
            TypeKind::Vector { scalable: true, .. } => self.refuse("a scalable vector"),
            TypeKind::Vector { element: Type::I1, count, .. } => {
                self.alias(format!("mask{count}"), format!("lw::mask<{count}>"))
            }
            TypeKind::Vector { element: Type::PTR, count, .. } => {
                self.type_name(self.cx.vector_type(self.address_type(), count))
            }
            TypeKind::Vector { element, count, .. } => self.vector_name(&self.type_name(element), count),
            TypeKind::Array { element, count } => format!("lw::array<{}, {count}>", self.type_name(element)),
            TypeKind::Struct { ref fields, .. } => self.struct_name(ty, fields),
            _ => self.refuse("a value of an opaque, token or target type"),
        }
    }

    /// The signed counterpart of an integer type, or of a vector of them.
    pub fn signed_name(&self, ty: Type) -> String {
        let scalar = self.integer_name('i', self.cx.int_bits(ty).expect("an integer type"));
        self.cx.lanes(ty).map_or(scalar.clone(), |count| self.vector_name(&scalar, count))
    }

    fn integer_name(&self, prefix: char, bits: u32) -> String {
        match container_bits(bits) {
            128 => format!("lw::{prefix}128"),
            bits @ ..128 => format!("{prefix}{bits}"),
            _ => self.refuse(format_args!("an integer of {bits} bits")),
        }
    }

    fn vector_name(&self, element: &str, count: u32) -> String {
        self.alias(format!("{}x{count}", element.trim_start_matches("lw::")), format!("lw::vec<{element}, {count}>"))
    }

    fn alias(&self, name: String, meaning: String) -> String {
        let mut types = self.types.borrow_mut();
        if types.aliases.insert(name.clone()) {
            types.text += &format!("using {name} = {meaning};\n");
        }
        name
    }

    fn struct_name(&self, ty: Type, fields: &[Type]) -> String {
        if let Some(name) = self.types.borrow().structs.get(&ty) {
            return name.clone();
        }
        let member = |(index, &field)| format!(" {} m{index};", self.type_name(field));
        let members: String = fields.iter().enumerate().map(member).collect();
        let mut types = self.types.borrow_mut();
        let name = format!("record{}", types.structs.len() + 1);
        types.text += &format!("struct {name} {{{members} }};\n");
        types.structs.insert(ty, name.clone());
        name
    }

    /// `.m1.m[2]`, for a path into an aggregate.
    pub fn member_path(&self, mut ty: Type, path: &[u32]) -> String {
        let mut text = String::new();
        for &index in path {
            text += &if self.cx.fields(ty).is_some() { format!(".m{index}") } else { format!(".m[{index}]") };
            ty = self.cx.member_type(ty, index.into()).expect("the path is verified");
        }
        text
    }
}
