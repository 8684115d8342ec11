//! Sizes and alignments. They are ispc's: a varying value or a uniform short vector is aligned to its whole size.

use crate::types::{Kind, Rate, Slice, StructId, Type, Types};
use std::rc::Rc;

/// No type may be larger than this many bytes.
pub(crate) const MAX_SIZE: u64 = 1 << 40;
/// A masked copy has code for each member, and nested structs can double their number at each level.
pub(crate) const MAX_LEAVES: u32 = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// The members of a struct and of the structs within it. The elements of an array count once.
    pub leaves: u32,
}

impl Layout {
    const EMPTY: Layout = Layout { size: 0, align: 1, leaves: 0 };
    /// The layout of a struct with these members, and their offsets.
    pub fn of_members(members: impl IntoIterator<Item = Layout>) -> (Layout, Vec<u64>) {
        let mut whole = Layout::EMPTY;
        let offsets = members.into_iter().map(|member| {
            let offset = whole.size.next_multiple_of(member.align);
            whole = Layout {
                size: (offset + member.size).min(1 << 62),
                align: whole.align.max(member.align),
                leaves: whole.leaves.saturating_add(member.leaves.max(1)),
            };
            offset
        });
        let offsets = offsets.collect();
        (Layout { size: whole.size.next_multiple_of(whole.align), ..whole }, offsets)
    }

    fn repeated(self, count: u32) -> Layout {
        Layout { size: self.size.saturating_mul(count.into()).min(1 << 62), ..self }
    }
}

impl Types {
    pub fn layout(&self, ty: Type) -> Layout {
        let pointer_bytes = self.target.pointer_bits() / 8;
        match self.kind(ty) {
            Kind::Scalar(scalar) => self.at_rate(scalar.bits() / 8, ty.rate),
            Kind::Enum(_) => self.at_rate(4, ty.rate),
            Kind::Pointer(_, Slice::No) | Kind::Reference(_) => self.at_rate(pointer_bytes, ty.rate),
            Kind::Pointer(..) => Layout::of_members([pointer_bytes, 4].map(|bytes| self.at_rate(bytes, ty.rate))).0,
            Kind::Vector(_, length) if ty.rate == Rate::Uniform => {
                self.register(self.layout(self.element(ty)).size * u64::from(self.padded_length(length)))
            }
            Kind::Array(_, length) | Kind::Vector(_, length) => self.layout(self.element(ty)).repeated(length),
            Kind::Struct(id) => self.struct_layout(id, ty).0,
            Kind::Void | Kind::Function(_) | Kind::Parameter(_) | Kind::Overloads | Kind::String => Layout::EMPTY,
        }
    }

    /// The offset of a struct's member, or of an element.
    pub fn member_offset(&self, ty: Type, index: usize) -> u64 {
        match self.kind(ty) {
            Kind::Struct(id) => self.struct_layout(id, ty).1[index],
            _ => self.layout(self.element(ty)).size * index as u64,
        }
    }

    /// How many elements a uniform short vector takes in memory: a power of two, and enough of the target's natural
    /// elements to fill 128 bits.
    pub fn padded_length(&self, length: u32) -> u32 {
        let natural_bits = match self.target.mask_bits {
            1 => (512 / self.target.width).min(32),
            bits => bits,
        };
        length.next_power_of_two().max(128 / natural_bits)
    }

    fn at_rate(&self, bytes: u32, rate: Rate) -> Layout {
        let one = Layout { size: bytes.into(), align: bytes.into(), leaves: 1 };
        match rate {
            Rate::Uniform => one,
            Rate::Soa(width) => one.repeated(width.into()),
            Rate::Varying | Rate::Unbound => self.register(one.size * u64::from(self.target.width)),
        }
    }

    fn register(&self, size: u64) -> Layout {
        let is_lowered = size == 16 && self.target.data_layout().contains("v128:64");
        Layout { size, align: if is_lowered { 8 } else { size }, leaves: 1 }
    }

    fn struct_layout(&self, id: StructId, ty: Type) -> Rc<(Layout, Vec<u64>)> {
        if let Some(known) = self.struct_layouts.borrow().get(&(id, ty.rate)) {
            return Rc::clone(known);
        }
        let structure = self.structure(id);
        let members = (0..structure.members.len()).map(|index| self.layout(self.member(ty, index)));
        let (layout, offsets) = Layout::of_members(members);
        let computed = Rc::new((Layout { size: layout.size.max(offsets.is_empty().into()), ..layout }, offsets));
        if structure.is_defined {
            self.struct_layouts.borrow_mut().insert((id, ty.rate), Rc::clone(&computed));
        }
        computed
    }
}
