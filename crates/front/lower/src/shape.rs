//! How each ISPC type is held in memory and in registers.

use crate::unit::Unit;
use lanewright_ir::{self as ir, Value};
use lanewright_sema::Scalar;
use lanewright_sema::types::{Kind, Rate, Slice, Type, Types};

/// An array or a struct with more scalars than this stays in memory.
const MAX_PARTS: u64 = 32;

/// A uniform short vector of at least this length is one IR vector. Shorter ones are points and colours, whose
/// elements go their own ways.
const MIN_PACKED_LENGTH: u32 = 4;

/// The value of an expression.
#[derive(Clone, Debug)]
pub(crate) enum Val {
    One(Value),
    /// The members of a struct, an array, a short vector or a slice pointer. `void` has none.
    Parts(Vec<Val>),
    /// A large value that is still where it was found. It is read, and made varying if need be, when it is used.
    At(crate::memory::Address),
}

impl Val {
    pub const VOID: Val = Val::Parts(Vec::new());

    pub fn one(&self) -> Value {
        match self {
            Val::One(value) => *value,
            _ => unreachable!("the type has no parts"),
        }
    }

    pub fn leaves(&self) -> Vec<Value> {
        match self {
            Val::Parts(parts) => parts.iter().flat_map(Val::leaves).collect(),
            _ => vec![self.one()],
        }
    }

    pub fn map(&self, change: &mut impl FnMut(Value) -> Value) -> Val {
        match self {
            Val::Parts(parts) => Val::Parts(parts.iter().map(|part| part.map(change)).collect()),
            _ => Val::One(change(self.one())),
        }
    }

    /// Combines two values of one type, leaf by leaf.
    pub fn zip(&self, other: &Val, mut combine: impl FnMut(Value, Value) -> Value) -> Val {
        if let (Val::One(a), Val::One(b)) = (self, other) {
            return Val::One(combine(*a, *b));
        }
        let mut others = other.leaves().into_iter();
        self.map(&mut |leaf| combine(leaf, others.next().expect("the types are equal")))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub memory: ir::Type,
    pub scalars: u64,
    pub has_array: bool,
}

pub(crate) fn scalar_type(scalar: Scalar) -> ir::Type {
    match (scalar, scalar.bits()) {
        (Scalar::Bool, _) => ir::Type::I1,
        (Scalar::Float16, _) => ir::Type::HALF,
        (Scalar::Float, _) => ir::Type::FLOAT,
        (Scalar::Double, _) => ir::Type::DOUBLE,
        (_, 8) => ir::Type::I8,
        (_, 16) => ir::Type::I16,
        (_, 32) => ir::Type::I32,
        _ => ir::Type::I64,
    }
}

/// A view of the types in which slice pointers and `soa` scalars have members too.
pub(crate) trait Parts {
    fn part_count(&self, ty: Type) -> Option<usize>;
    fn part(&self, ty: Type, index: usize) -> Type;
    /// Whether the parts may differ in type.
    fn is_record(&self, ty: Type) -> bool;
    fn is_packed(&self, ty: Type) -> bool;
}

impl Parts for Types {
    fn part_count(&self, ty: Type) -> Option<usize> {
        match (self.member_count(ty), ty.rate) {
            (None, _) if self.is_slice(ty) => Some(2),
            (None, Rate::Soa(width)) => Some(width.into()),
            (count, _) => count,
        }
    }

    fn part(&self, ty: Type, index: usize) -> Type {
        match self.kind(ty) {
            Kind::Struct(_) | Kind::Array(..) | Kind::Vector(..) => self.member(ty, index),
            Kind::Pointer(_, Slice::Yes | Slice::Frozen) => {
                [Type::POINTER, Type::uniform(Scalar::Int32)][index].with_rate(ty.rate)
            }
            _ => ty.with_rate(Rate::Uniform),
        }
    }

    fn is_record(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Struct(_)) || self.is_slice(ty)
    }

    fn is_packed(&self, ty: Type) -> bool {
        ty.rate == Rate::Uniform && self.vector_length(ty).is_some_and(|length| length >= MIN_PACKED_LENGTH)
    }
}

impl Unit<'_> {
    /// The type of a value that is `Val::One`.
    pub fn register_type(&self, ty: Type) -> ir::Type {
        let element = self.types.representation(ty).map_or(ir::Type::PTR, scalar_type);
        match self.types.vector_length(ty) {
            Some(length) => self.cx.vector_type(element, length),
            None if ty.is_varying() => self.cx.vector_type(element, self.width),
            None => element,
        }
    }

    /// A `bool` is a byte in memory.
    pub fn widen_bools(&self, ty: ir::Type) -> ir::Type {
        if self.cx.scalar_type(ty) == ir::Type::I1 { self.cx.with_scalar(ty, ir::Type::I8) } else { ty }
    }

    pub fn memory_type(&mut self, ty: Type) -> ir::Type {
        self.shape(ty).memory
    }

    pub fn is_large(&mut self, ty: Type) -> bool {
        matches!(self.types.kind(ty), Kind::Struct(_) | Kind::Array(..)) && self.shape(ty).scalars > MAX_PARTS
    }

    pub fn shape(&mut self, ty: Type) -> Shape {
        let ty = ty.mutable();
        if let Some(&shape) = self.shapes.get(&ty) {
            return shape;
        }
        let (types, cx) = (self.types, self.cx);
        let shape = match types.part_count(ty) {
            None => Shape { memory: self.widen_bools(self.register_type(ty)), scalars: 1, has_array: false },
            Some(count) if types.is_record(ty) => self.record_shape(ty, count),
            Some(count) => {
                let element = self.shape(types.part(ty, 0));
                let length = types.vector_length(ty);
                let memory = match length {
                    Some(length) if ty.rate == Rate::Uniform => {
                        cx.vector_type(element.memory, types.padded_length(length))
                    }
                    _ => cx.array_type(element.memory, count as u64),
                };
                Shape {
                    memory,
                    scalars: element.scalars.max(1).saturating_mul(count as u64),
                    has_array: length.is_none(),
                }
            }
        };
        self.shapes.insert(ty, shape);
        shape
    }

    fn record_shape(&mut self, ty: Type, count: usize) -> Shape {
        let members: Vec<Shape> = (0..count).map(|index| self.shape(self.types.part(ty, index))).collect();
        let mut fields: Vec<ir::Type> = members.iter().map(|member| member.memory).collect();
        if fields.is_empty() {
            fields.push(ir::Type::I8);
        }
        let mut memory = self.cx.struct_type(&fields, false);
        if let Kind::Struct(id) = self.types.kind(ty) {
            let rate = match ty.rate {
                Rate::Soa(width) => format!("soa{width}"),
                Rate::Uniform => "uniform".to_owned(),
                _ => "varying".to_owned(),
            };
            let mut name = format!("v{}_{rate}_{}", self.width, self.types.structure(id).name);
            if !self.struct_names.insert(name.clone()) {
                name = format!("{name}.{}", id.0);
            }
            let named = self.cx.new_named_struct(self.cx.name(name));
            self.cx.set_struct_body(named, memory);
            memory = named;
        }
        let scalars = members.iter().fold(0, |sum: u64, member| sum.saturating_add(member.scalars.max(1)));
        Shape { memory, scalars, has_array: members.iter().any(|member| member.has_array) }
    }
}
