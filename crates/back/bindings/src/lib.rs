//! What a compiled program offers to its host, as a C header, as Rust bindings or as a module for Python.

mod header;
mod nanobind;
mod rust;

pub use header::{HeaderOptions, header};
pub use nanobind::nanobind_wrapper;
pub use rust::rust_bindings;

use std::collections::HashSet;

/// The exported functions of one target, and the types that they mention.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub enums: Vec<Enum>,
    /// Each comes after those that it holds by value.
    pub structs: Vec<Struct>,
    pub functions: Vec<Function>,
    /// The numbered name that format version 1 gives to an unnamed type, and that type's name.
    pub aliases: Vec<(String, String)>,
}

/// A type as it lies in memory. A varying scalar is an array of its lanes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Scalar(Scalar),
    Enum(String),
    Struct(String),
    Vector(Vector),
    Const(Box<Type>),
    Pointer(Box<Type>),
    Reference(Box<Type>),
    Array(Box<Type>, u64),
    /// The result and the parameters.
    Function(Box<Type>, Vec<Type>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

/// A uniform short vector. Its size is its alignment rounded up to hold the elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vector {
    pub element: Scalar,
    pub count: u64,
    pub align: u64,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    pub enumerators: Vec<(String, i64)>,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: String,
    /// `None` for a struct that is declared and never defined.
    pub layout: Option<Layout>,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Empty for an unnamed struct, whose members count as those of the outer one.
    pub name: String,
    pub ty: Type,
    pub offset: u64,
    pub size: u64,
    /// Given where it is stricter than C's alignment of the type.
    pub align: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub result: Type,
    pub parameters: Vec<(String, Type)>,
    pub is_vectorcall: bool,
    /// For each parameter, the alignment that the code assumes of what it points to, or 1.
    pub alignments: Vec<u64>,
}

impl Type {
    /// Visits this type and every type inside it, without entering structs.
    fn walk(&self, visit: &mut impl FnMut(&Type)) {
        visit(self);
        match self {
            Type::Const(inner) | Type::Pointer(inner) | Type::Reference(inner) | Type::Array(inner, _) => {
                inner.walk(visit)
            }
            Type::Function(result, parameters) => parameters.iter().chain([&**result]).for_each(|ty| ty.walk(visit)),
            Type::Void | Type::Scalar(_) | Type::Enum(_) | Type::Struct(_) | Type::Vector(_) => {}
        }
    }
}

impl Vector {
    /// The name that ispc gives it, such as `float4`.
    fn name(&self) -> String {
        format!("{}{}", header::scalar_name(self.element), self.count)
    }
}

impl Interface {
    /// The layout of an unnamed member.
    fn layout_within(&self, member: &Member) -> Option<&Layout> {
        let name = match &member.ty {
            _ if !member.name.is_empty() => return None,
            Type::Const(inner) => &**inner,
            plain => plain,
        };
        self.structs.iter().find(|record| matches!(name, Type::Struct(own) if *own == record.name))?.layout.as_ref()
    }

    fn vectors(&self) -> Vec<Vector> {
        let members = self.structs.iter().flat_map(|record| &record.layout).flat_map(|layout| &layout.members);
        let parameters = self.functions.iter().flat_map(|function| &function.parameters).map(|parameter| &parameter.1);
        let results = self.functions.iter().map(|function| &function.result);
        let mut vectors = Vec::new();
        for ty in members.map(|member| &member.ty).chain(parameters).chain(results) {
            ty.walk(&mut |ty| match ty {
                Type::Vector(vector) if !vectors.contains(vector) => vectors.push(*vector),
                _ => {}
            });
        }
        vectors
    }

    /// Adds another file's functions, and those of its types that are new or that it defines.
    pub fn extend(&mut self, other: Interface) {
        let names = |structs: &[Struct], defined: bool| -> HashSet<String> {
            let matching = structs.iter().filter(|record| record.layout.is_some() || !defined);
            matching.map(|record| record.name.clone()).collect()
        };
        let defined = names(&other.structs, true);
        self.structs.retain(|record| record.layout.is_some() || !defined.contains(&record.name));
        let known = names(&self.structs, false);
        self.structs.extend(other.structs.into_iter().filter(|record| !known.contains(&record.name)));
        let known: HashSet<String> = self.enums.iter().map(|enumeration| enumeration.name.clone()).collect();
        self.enums.extend(other.enums.into_iter().filter(|enumeration| !known.contains(&enumeration.name)));
        self.functions.extend(other.functions);
        let known: HashSet<String> = self.aliases.iter().map(|alias| alias.0.clone()).collect();
        self.aliases.extend(other.aliases.into_iter().filter(|alias| !known.contains(&alias.0)));
    }

    /// What a dispatcher offers: the types of all its variants, and `void *` where a parameter's type depends on the
    /// width.
    pub fn common(variants: &[&Interface]) -> Interface {
        let mut common = variants[0].clone();
        for variant in &variants[1..] {
            common.extend(Interface { functions: Vec::new(), ..Interface::clone(variant) });
            for (function, other) in common.functions.iter_mut().zip(&variant.functions) {
                let parameters = function.parameters.iter_mut().zip(&other.parameters).map(|(a, b)| (&mut a.1, &b.1));
                for (ty, _) in parameters.chain([(&mut function.result, &other.result)]).filter(|(a, b)| **a != **b) {
                    *ty = Type::Pointer(Box::new(Type::Void));
                }
            }
        }
        common
    }
}
