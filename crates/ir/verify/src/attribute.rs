//! Where each attribute may stand, on which types, and with which others.

use crate::{Checked, Verifier};
use lanewright_ir::AttrKind::{self, *};
use lanewright_ir::{AttrList, AttrValue, Attribute, Attrs, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Function,
    Result,
    Parameter,
}

impl Place {
    fn noun(self) -> &'static str {
        match self {
            Place::Function => "function",
            Place::Result => "result",
            Place::Parameter => "parameter",
        }
    }
}

#[rustfmt::skip]
const ON_PARAMETERS: &[AttrKind] = &[
    AllocAlign, AllocPtr, DeadOnReturn, DeadOnUnwind, ImmArg, Nest, ReadNone, ReadOnly, Returned, SwiftAsync,
    SwiftError, SwiftSelf, Writable, WriteOnly, ByRef, ByVal, ElementType, InAlloca, StructRet, Captures, Initializes,
];
#[rustfmt::skip]
const ON_VALUES: &[AttrKind] = &[
    InReg, NoAlias, NoExt, NoUndef, NonNull, SignExt, ZeroExt, Align, Dereferenceable, DereferenceableOrNull, NoFpClass,
    Range,
];
#[rustfmt::skip]
const ON_POINTERS: &[AttrKind] = &[
    NoAlias, NonNull, ReadNone, ReadOnly, Dereferenceable, DereferenceableOrNull, Writable, DeadOnUnwind, DeadOnReturn,
    Initializes, Captures, Nest, SwiftError, Preallocated, InAlloca, ByVal, StructRet, ByRef, ElementType, AllocPtr,
];

/// No set holds two of one row.
const EXCLUSIVE: &[&[AttrKind]] = &[
    &[ByVal, InAlloca, Preallocated, StructRet, Nest, ByRef],
    &[ByVal, InAlloca, Preallocated, InReg, Nest, ByRef],
    &[ReadNone, ReadOnly, WriteOnly],
    &[Writable, ReadNone, ReadOnly],
    &[InAlloca, ReadOnly],
    &[StructRet, Returned],
    &[ZeroExt, SignExt, NoExt],
    &[NoInline, AlwaysInline],
    &[OptNone, OptSize],
    &[OptNone, MinSize],
    &[OptDebug, OptSize],
    &[OptDebug, MinSize],
    &[OptDebug, OptNone],
    &[SanitizeRealtime, SanitizeRealtimeBlocking],
];

/// At most one parameter has each.
const SINGLE: [AttrKind; 6] = [Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError];

fn may_stand(kind: AttrKind, place: Place) -> bool {
    match kind {
        Text | AlignStack => true,
        NoFree | Preallocated => place != Place::Result,
        _ if ON_PARAMETERS.contains(&kind) => place == Place::Parameter,
        _ => ON_VALUES.contains(&kind) == (place != Place::Function),
    }
}

impl Verifier<'_> {
    pub(crate) fn attribute_list(&mut self, list: &AttrList, result: Type, parameters: &[Type]) -> Checked {
        let cx = self.cx;
        require!(list.parameters().len() <= parameters.len(), "there are attributes past the last parameter");
        self.attribute_set(list.function, Type::VOID, Place::Function)?;
        self.attribute_set(list.result, result, Place::Result)?;
        let mut seen = [false; SINGLE.len()];
        for (index, (&attrs, &ty)) in list.parameters().iter().zip(parameters).enumerate() {
            self.attribute_set(attrs, ty, Place::Parameter)?;
            for (&kind, seen) in SINGLE.iter().zip(&mut seen).filter(|(kind, _)| cx.has_attr(attrs, **kind)) {
                require!(!std::mem::replace(seen, true), "two parameters are `{}`", kind.keyword());
                require!(kind != StructRet || index < 2, "`sret` must be on the first or second parameter");
                let is_like = || {
                    ty == result
                        || (cx.is_vector(ty) && cx.check_cast(lanewright_ir::CastOp::BitCast, ty, result).is_ok())
                };
                require!(kind != Returned || is_like(), "a `returned` parameter must have the result's type");
            }
            require!(!cx.has_attr(attrs, InAlloca) || index + 1 == parameters.len(), "`inalloca` must come last");
        }
        if let Some(sizes) = cx.int_attr(list.function, AllocSize) {
            let is_size = |index: u32| {
                parameters.get(index as usize).is_some_and(|&ty| cx.int_bits(ty).is_some() && !cx.is_vector(ty))
            };
            let (size, count) = ((sizes >> 32) as u32, sizes as u32);
            require!(
                is_size(size) && (count == u32::MAX || is_size(count)),
                "`allocsize` must name integer parameters"
            );
        }
        Ok(())
    }

    #[inline]
    fn attribute_set(&mut self, attrs: Attrs, ty: Type, place: Place) -> Checked {
        let cx = self.cx;
        if attrs == Attrs::NONE || !self.attributes.insert((attrs, ty, place)) {
            return Ok(());
        }
        for item in cx.attr_items(attrs) {
            let (keyword, noun) = (item.kind.keyword(), place.noun());
            require!(may_stand(item.kind, place), "`{keyword}` is not an attribute of a {noun}");
            require!(
                place == Place::Function || self.suits(item, ty),
                "`{keyword}` does not apply to `{}`",
                self.show(ty)
            );
            require!(self.is_well_formed(item), "`{keyword}` cannot have this value");
        }
        for row in EXCLUSIVE {
            let mut present = row.iter().filter(|&&kind| cx.has_attr(attrs, kind));
            if let (Some(first), Some(second)) = (present.next(), present.next()) {
                return Err(format!("`{}` and `{}` exclude each other", first.keyword(), second.keyword()));
            }
        }
        require!(!cx.has_attr(attrs, OptNone) || cx.has_attr(attrs, NoInline), "`optnone` needs `noinline`");
        Ok(())
    }

    fn suits(&self, item: &Attribute, ty: Type) -> bool {
        let cx = self.cx;
        match (item.kind, &item.value) {
            (SignExt | ZeroExt | AllocAlign, _) => cx.int_bits(ty).is_some() && !cx.is_vector(ty),
            (Range, AttrValue::Range(low, _)) => cx.constant_type(*low) == cx.scalar_type(ty),
            (Align, _) => cx.address_space(ty).is_some(),
            (NoFpClass, _) => cx.holds_only_floats(ty),
            (NoUndef, _) => ty != Type::VOID,
            (kind, _) => !ON_POINTERS.contains(&kind) || cx.is_pointer(ty),
        }
    }

    fn is_well_formed(&self, item: &Attribute) -> bool {
        match (item.kind, &item.value) {
            (ElementType | StructRet, _) => true,
            (_, AttrValue::Type(ty)) => self.cx.is_sized(*ty),
            (_, AttrValue::Range(low, high)) => low != high || self.cx.is_zero(*low),
            (_, AttrValue::Ranges(ranges)) => {
                let is_ordered = ranges.windows(2).all(|pair| pair[0].1 < pair[1].0);
                !ranges.is_empty() && is_ordered && ranges.iter().all(|range| range.0 < range.1)
            }
            (Dereferenceable | DereferenceableOrNull, &AttrValue::Int(bytes)) => bytes != 0,
            (NoFpClass, &AttrValue::Int(classes)) => (1..1 << 10).contains(&classes),
            (AllocKind, &AttrValue::Int(kinds)) => (kinds & 7).count_ones() == 1,
            (VScaleRange, &AttrValue::Int(bounds)) => {
                let (least, most) = ((bounds >> 32) as u32, bounds as u32);
                least.is_power_of_two() && (most == 0 || (most.is_power_of_two() && least <= most))
            }
            _ => true,
        }
    }
}
