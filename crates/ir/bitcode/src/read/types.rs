//! The table of types. With opaque pointers a type names only earlier ones, so none can hold itself.

use super::stream::{Block, Record};
use super::{Reader, lookup};
use crate::format::FLOAT_TYPES;
use crate::format::code::types::*;
use crate::{Fallible, damage, require};
use lanewright_ir::{Context, Name, Type, TypeKind};
use lanewright_text::{MAX_INT_BITS, MAX_NESTING};

/// The types that this one is made of.
fn parts(cx: &Context, ty: Type) -> impl Iterator<Item = Type> {
    let (first, rest) = match cx.shape(ty) {
        TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => (Some(*element), &[][..]),
        TypeKind::Struct { fields: types, .. } | TypeKind::Target { types, .. } => (None, &types[..]),
        TypeKind::Function { result, parameters, .. } => (Some(*result), &parameters[..]),
        _ => (None, &[][..]),
    };
    first.into_iter().chain(rest.iter().copied())
}

impl Reader<'_> {
    pub(super) fn type_table(&mut self, mut block: Block) -> Fallible {
        let (mut record, mut name) = (Record::default(), Name::EMPTY);
        let mut depths = rustc_hash::FxHashMap::<Type, u32>::default();
        require(self.types.is_empty(), "there are two tables of types")?;
        while block.record(&mut record)? {
            match record.code {
                COUNT => continue,
                NAME => name = self.cx.name(record.text()),
                _ => {
                    let ty = self.type_definition(&mut record, std::mem::take(&mut name))?;
                    let depth = parts(self.cx, ty).map(|part| depths.get(&part).map_or(1, |depth| depth + 1)).max();
                    if depth > Some(MAX_NESTING) {
                        return Err(damage(format!("a type nests deeper than the limit of {MAX_NESTING}")));
                    }
                    depths.insert(ty, depth.unwrap_or(0));
                    self.types.push(ty);
                }
            }
            record.finish("type")?;
        }
        Ok(())
    }

    fn type_definition(&self, record: &mut Record, name: Name) -> Fallible<Type> {
        let cx = self.cx;
        Ok(match record.code {
            VOID => Type::VOID,
            LABEL => Type::LABEL,
            METADATA => Type::METADATA,
            TOKEN => Type::TOKEN,
            X86_AMX => cx.ty(TypeKind::X86Amx),
            X86_MMX => cx.vector_type(Type::I64, 1),
            POINTER => cx.pointer_type(record.narrow()?),
            INTEGER => match record.take()? {
                bits @ 1..=MAX_INT_BITS => cx.int_type(bits as u32),
                bits => return Err(damage(format!("an integer has {bits} bits"))),
            },
            ARRAY => {
                let count = record.take()?;
                cx.array_type(self.member_type(record)?, count)
            }
            VECTOR => {
                let (count, element) = (record.narrow()?, self.ty(record)?);
                let is_lane =
                    matches!(cx.type_kind(element), TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_));
                require(count > 0 && is_lane, "a vector type is malformed")?;
                cx.ty(TypeKind::Vector { element, count, scalable: record.or_zero() != 0 })
            }
            STRUCT => self.struct_type(record)?,
            NAMED_STRUCT => {
                let (body, ty) = (self.struct_type(record)?, cx.new_named_struct(name));
                cx.set_struct_body(ty, body);
                ty
            }
            OPAQUE => {
                record.optional();
                cx.new_named_struct(name)
            }
            FUNCTION => {
                let (variadic, result) = (record.take()? != 0, self.any_type(record)?);
                let is_result =
                    !matches!(cx.type_kind(result), TypeKind::Function { .. } | TypeKind::Label | TypeKind::Metadata);
                require(is_result, "a function cannot return its type")?;
                let parameters = (0..record.left()).map(|_| self.ty(record)).collect::<Fallible<Vec<_>>>()?;
                cx.function_type(result, &parameters, variadic)
            }
            TARGET => {
                let types = (0..record.take()?).map(|_| self.any_type(record)).collect::<Fallible<_>>()?;
                let integers = (0..record.left()).map(|_| record.narrow()).collect::<Fallible<_>>()?;
                cx.ty(TypeKind::Target { name, types, integers })
            }
            code => cx.ty(TypeKind::Float(FLOAT_TYPES.decode(code)?)),
        })
    }

    fn struct_type(&self, record: &mut Record) -> Fallible<Type> {
        let packed = record.take()? != 0;
        let fields = (0..record.left()).map(|_| self.member_type(record)).collect::<Fallible<Vec<_>>>()?;
        Ok(self.cx.struct_type(&fields, packed))
    }

    fn member_type(&self, record: &mut Record) -> Fallible<Type> {
        let ty = self.ty(record)?;
        require(!matches!(ty, Type::LABEL | Type::METADATA | Type::TOKEN), "a type cannot be a member").map(|()| ty)
    }

    #[inline]
    pub(super) fn any_type(&self, record: &mut Record) -> Fallible<Type> {
        lookup(&self.types, record.take()?, "type").copied()
    }

    /// A type that a value can have.
    #[inline]
    pub(super) fn ty(&self, record: &mut Record) -> Fallible<Type> {
        let ty = self.any_type(record)?;
        require(ty != Type::VOID && !self.is_function_type(ty), "a value has a type that none can have").map(|()| ty)
    }

    pub(super) fn function_type(&self, record: &mut Record) -> Fallible<Type> {
        let ty = self.any_type(record)?;
        require(self.is_function_type(ty), "a function's type is not a function type").map(|()| ty)
    }

    #[inline]
    fn is_function_type(&self, ty: Type) -> bool {
        ty.index() > Type::TOKEN.index() && matches!(self.cx.type_kind(ty), TypeKind::Function { .. })
    }
}
