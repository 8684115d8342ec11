//! Chooses where to cut an `alloca`, and the type of each part.
//!
//! It is cut at both ends of every access, except inside a load or a store of anything but an integer.

use super::slices::{Kind, Slice};
use lanewright_ir::{Context, Inst, Op, Type, TypeKind};
use lanewright_transform::{Editor, can_reinterpret, common_divisor};

/// The widest integer that a part is made, when its accesses agree on no type.
const MAX_INTEGER_BYTES: u64 = 64;
/// With more parts, each copy of the whole would become too much code.
const MAX_COPIED_PARTS: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub start: u64,
    pub end: u64,
    /// Nothing for bytes that are only copied, and stay in memory.
    pub ty: Option<Type>,
    pub is_read: bool,
    /// Whether some load or store is of exactly this part, in its type.
    is_typed_by_access: bool,
    has_access: bool,
    /// The lane of a vector that is accessed here.
    lane: Option<Type>,
}

/// The indices of the parts that a slice overlaps.
pub(super) fn overlapped(parts: &[Part], slice: &Slice) -> std::ops::Range<usize> {
    let first = parts.partition_point(|part| part.end <= slice.start);
    first..parts.partition_point(|part| part.start < slice.end).max(first)
}

fn accessed_type(slice: &Slice) -> Option<Type> {
    if let Kind::Load(ty) | Kind::Store(ty) = slice.kind { Some(ty) } else { None }
}

/// The scalar or vector member of `ty` that is exactly these bytes.
fn member_at(cx: &Context, ty: Type, offset: u64, size: u64) -> Option<Type> {
    let index = match *cx.shape(ty) {
        TypeKind::Struct { .. } => {
            cx.field_offsets(ty).partition_point(|&start| start <= offset).checked_sub(1)? as u64
        }
        TypeKind::Array { element, .. } => offset.checked_div(cx.alloc_size(element))?,
        _ => return (offset == 0 && cx.size_in_bits(ty) == 8 * size).then_some(ty),
    };
    member_at(cx, cx.member_type(ty, index)?, offset - cx.member_offset(ty, index), size)
}

fn cut(cx: &Context, slices: &[Slice]) -> Vec<Part> {
    let is_rigid = |slice: &&Slice| {
        slice.is_volatile
            || accessed_type(slice).is_some_and(|ty| !matches!(*cx.type_kind(ty), TypeKind::Int(bits) if bits % 8 == 0))
    };
    let mut rigid: Vec<(u64, u64)> = slices.iter().filter(is_rigid).map(|slice| (slice.start, slice.end)).collect();
    rigid.sort_unstable();
    let mut cuts: Vec<u64> = slices.iter().flat_map(|slice| [slice.start, slice.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let (mut rigid, mut covered) = (rigid.into_iter().peekable(), 0);
    cuts.retain(|&at| {
        while let Some((_, end)) = rigid.next_if(|range| range.0 < at) {
            covered = covered.max(end);
        }
        at >= covered
    });
    let part = |ends: &[u64]| Part {
        start: ends[0],
        end: ends[1],
        ty: None,
        is_read: false,
        is_typed_by_access: false,
        has_access: false,
        lane: None,
    };
    cuts.windows(2).map(part).collect()
}

/// Nothing if the `alloca` is best left as it is.
pub(super) fn choose(f: &Editor, alloca: Inst, slices: &[Slice]) -> Option<Vec<Part>> {
    let (cx, Op::Alloca { ty: allocated, .. }) = (f.cx, f.op(alloca)) else { return None };
    let mut parts = cut(cx, slices);
    let preference = |ty: Type| (cx.is_vector(ty), cx.address_space(ty).is_some(), cx.size_in_bits(ty));
    for slice in slices {
        let (range, ty) = (overlapped(&parts, slice), accessed_type(slice));
        if range.len() > MAX_COPIED_PARTS {
            return None;
        }
        for part in &mut parts[range] {
            part.is_read |= slice.is_volatile || matches!(slice.kind, Kind::Load(_) | Kind::CopyFrom);
            part.has_access |= ty.is_some();
            let lane = ty.filter(|&ty| cx.is_vector(ty)).map(|ty| cx.scalar_type(ty));
            part.lane = part.lane.or(lane.filter(|&lane| cx.size_in_bits(lane) == 8 * cx.alloc_size(lane)));
            if let Some(ty) = ty.filter(|_| (slice.start, slice.end) == (part.start, part.end))
                && part.ty.is_none_or(|old| preference(ty) > preference(old))
            {
                (part.ty, part.is_typed_by_access) = (Some(ty), true);
            }
        }
    }
    for part in parts.iter_mut().filter(|part| !part.is_typed_by_access) {
        let size = part.end - part.start;
        let fits_register = size <= 8 && size.is_power_of_two() && !cx.is_non_integral(allocated);
        let integer = (part.has_access && size <= MAX_INTEGER_BYTES) || fits_register;
        // Shuffles of a vector fold, where shifts of an integer wider than a register do not.
        let bits = || match part.lane.filter(|_| size > 8) {
            Some(lane) if size % cx.alloc_size(lane) == 0 => cx.vector_type(lane, (size / cx.alloc_size(lane)) as u32),
            Some(_) => cx.vector_type(Type::I8, size as u32),
            None => cx.int_type(8 * size as u32),
        };
        part.ty = member_at(cx, allocated, part.start, size).or_else(|| integer.then(bits));
    }
    // Lanes are made as fine as the accesses, or poison that is written to a part of one would spread over all of it.
    for slice in slices {
        let range = overlapped(&parts, slice);
        for part in &mut parts[range] {
            let Some(ty) = part.ty.filter(|&ty| cx.is_vector(ty)) else { continue };
            let (lane, size) = (cx.size_in_bits(cx.scalar_type(ty)), part.end - part.start);
            let ends = [slice.start, slice.end].map(|at| 8 * (at.clamp(part.start, part.end) - part.start));
            let unit = ends.into_iter().fold(lane, common_divisor);
            if unit != lane && lane.is_multiple_of(8) && can_reinterpret(cx, ty, 0, Type::I8) {
                part.ty = Some(cx.vector_type(cx.int_type(unit as u32), (8 * size / unit) as u32));
            }
        }
    }
    // A type with unused bits, such as `i1`, would lose what a copy or another type puts in them.
    for slice in slices {
        let range = overlapped(&parts, slice);
        for part in parts[range].iter_mut().filter(|part| part.ty != accessed_type(slice)) {
            let bits = 8 * (part.end - part.start);
            part.ty = part.ty.map(|ty| if cx.size_in_bits(ty) == bits { ty } else { cx.int_type(bits as u32) });
        }
    }
    let can_rewrite = |slice: &Slice| {
        parts[overlapped(&parts, slice)].iter().all(|part| match (part.ty, accessed_type(slice)) {
            _ if slice.is_volatile => parts.len() > 1 && (slice.start, slice.end) == (part.start, part.end),
            (Some(own), Some(ty)) if own == ty && (slice.start, slice.end) == (part.start, part.end) => true,
            (Some(own), ty) => {
                let is_whole_copy =
                    ty.is_none() && slice.kind != Kind::Fill && slice.start <= part.start && part.end <= slice.end;
                let is_bits = |ty: Type| can_reinterpret(cx, ty, 0, Type::I1) || ty == Type::I1;
                is_whole_copy || (is_bits(own) && ty.is_none_or(is_bits))
            }
            (None, ty) => ty.is_none(),
        })
    };
    let is_one_block = matches!(parts[..], [Part { ty: None, is_read: true, .. }]);
    (!is_one_block && slices.iter().all(can_rewrite)).then_some(parts)
}
