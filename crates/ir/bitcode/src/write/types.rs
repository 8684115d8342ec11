//! The table of types. Each comes after those that it is made of.

use super::stream::Block;
use super::{Numbering, Operands, Writer};
use crate::Fallible;
use crate::format::FLOAT_TYPES;
use crate::format::code::{block, types::*};
use lanewright_ir::{Name, Type, TypeKind};

pub struct Types {
    numbering: Numbering<Type>,
    /// The name, if any, the code and the operands. They wait because their count comes first.
    records: Vec<(Vec<u8>, u64, Operands)>,
}

impl Types {
    pub fn new() -> Types {
        Types { numbering: Numbering::default(), records: Vec::new() }
    }

    pub fn block(self) -> Block {
        let mut out = Block::new(block::TYPES);
        out.record(COUNT, &[self.numbering.len()]);
        for (name, code, operands) in self.records {
            if !name.is_empty() {
                out.text(NAME, &[], &name);
            }
            out.record(code, &operands);
        }
        out
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Fallible<u64> {
        if let Some(&number) = self.types.numbering.numbers.get(&ty) { Ok(number) } else { self.new_type(ty) }
    }

    fn new_type(&mut self, ty: Type) -> Fallible<u64> {
        let (cx, mut operands) = (self.cx, Operands::new());
        let mut add = |before: &[u64], types: &[Type], after: &[u64]| -> Fallible {
            operands.extend_from_slice(before);
            types.iter().try_for_each(|&ty| self.ty(ty).map(|number| operands.push(number)))?;
            operands.extend_from_slice(after);
            Ok(())
        };
        let (name, is_named) = match *cx.type_kind(ty) {
            TypeKind::Named { name, .. } | TypeKind::Target { name, .. } => (name, true),
            _ => (Name::EMPTY, false),
        };
        let code = match *cx.shape(ty) {
            TypeKind::Void => VOID,
            TypeKind::Label => LABEL,
            TypeKind::Metadata => METADATA,
            TypeKind::Token => TOKEN,
            TypeKind::X86Amx => X86_AMX,
            TypeKind::Float(kind) => FLOAT_TYPES.encode(kind)?,
            TypeKind::Int(bits) => add(&[bits.into()], &[], &[]).map(|()| INTEGER)?,
            TypeKind::Pointer(space) => add(&[space.into()], &[], &[]).map(|()| POINTER)?,
            TypeKind::Array { element, count } => add(&[count], &[element], &[]).map(|()| ARRAY)?,
            TypeKind::Vector { element, count, scalable } => {
                add(&[count.into()], &[element], if scalable { &[1] } else { &[] }).map(|()| VECTOR)?
            }
            TypeKind::Struct { ref fields, packed } => {
                add(&[packed.into()], fields, &[]).map(|()| if is_named { NAMED_STRUCT } else { STRUCT })?
            }
            TypeKind::Named { .. } => add(&[0], &[], &[]).map(|()| OPAQUE)?,
            TypeKind::Function { result, ref parameters, variadic } => {
                add(&[variadic.into()], &[result], &[])?;
                add(&[], parameters, &[]).map(|()| FUNCTION)?
            }
            TypeKind::Target { ref types, ref integers, .. } => {
                let integers: Operands = integers.iter().map(|&integer| integer.into()).collect();
                add(&[types.len() as u64], types, &integers).map(|()| TARGET)?
            }
        };
        self.types.records.push((cx.name_bytes(name).to_vec(), code, operands));
        Ok(self.types.numbering.number(ty))
    }
}
