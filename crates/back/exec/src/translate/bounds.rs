//! Checks of an access that stays in its block, but leaves the array that it indexes: a struct's member, or a row.

use super::{Translated, Translator};
use crate::code::{Bounds, Part, Span, Step};
use lanewright_ir::{Op, Type, TypeKind, Value};

/// How far an address is traced back.
const MAX_TRACE: usize = 6;

impl Translator<'_> {
    pub(super) fn bounds(
        &mut self,
        address: Value,
        access_size: u64,
        mask: Option<Span>,
        is_store: bool,
    ) -> Translated {
        let (mut pointer, mut has_moved) = (address, false);
        for depth in 0..MAX_TRACE {
            let Some((Op::Gep(element), operands)) = self.body.definition(pointer) else { break };
            let part = match *operands {
                [_, _, field] if depth > 0 && self.cx.fields(element).is_some() => {
                    self.member(pointer, element, field)?
                }
                [array, zero, index] if self.cx.is_zero(zero) => self.row(array, element, index, has_moved)?,
                _ => None,
            };
            if let Some(part) = part {
                let addresses = self.value(address)?;
                let is_contiguous = addresses.count == 1;
                self.emit(Step::Bounds(Box::new(Bounds {
                    addresses,
                    part,
                    access_size,
                    mask,
                    is_contiguous,
                    is_store,
                })));
                if matches!(part, Part::Member { .. }) {
                    break;
                }
            }
            has_moved |= operands.len() == 2;
            pointer = operands[0];
        }
        Ok(())
    }

    /// The last member may be meant to run on, so it is let be.
    fn member(&mut self, pointer: Value, structure: Type, field: Value) -> Translated<Option<Part>> {
        let (cx, index) = (self.cx, self.cx.as_int(field).unwrap_or(0) as usize);
        match cx.fields(structure).and_then(|fields| fields.get(index..)) {
            Some(&[member, _, ..]) if matches!(cx.type_kind(member), TypeKind::Array { count: 2.., .. }) => {
                Ok(Some(Part::Member { start: self.value(pointer)?, size: cx.alloc_size(member) }))
            }
            _ => Ok(None),
        }
    }

    /// A pointer that `has_moved` since it was taken may have been taken at the row's end.
    fn row(&mut self, array: Value, ty: Type, index: Value, has_moved: bool) -> Translated<Option<Part>> {
        let &TypeKind::Array { count: length @ 2.., .. } = self.cx.type_kind(ty) else { return Ok(None) };
        if let Some((Op::Gep(outer), [_, _, _, ..])) = self.body.definition(array)
            && self.cx.fields(outer).is_some()
        {
            return Ok(None);
        }
        let bits = self.width(self.body.type_of(index)).min(64);
        Ok(Some(Part::Row { index: self.value(index)?, bits, length, limit: length + u64::from(has_moved) }))
    }
}
