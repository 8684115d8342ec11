//! Reads some of the bytes of a value as another type, as a store followed by a load would.

use lanewright_ir::{
    BinOp, Builder, CastOp, Constant, ConstantKind, Context, Flags, FloatKind, Op, Type, TypeKind, Value,
};

/// Whether a value of this type is just its bits.
fn is_bits(cx: &Context, ty: Type) -> bool {
    match *cx.type_kind(cx.scalar_type(ty)) {
        _ if cx.is_scalable(ty) => false,
        TypeKind::Int(_) => true,
        TypeKind::Float(kind) => kind != FloatKind::PpcFp128,
        TypeKind::Pointer(space) => !cx.layout().is_non_integral(space),
        _ => false,
    }
}

/// Whether [`reinterpret`] can read a `to` at byte `offset` of a `from`.
pub fn can_reinterpret(cx: &Context, from: Type, offset: u64, to: Type) -> bool {
    let fits = || offset.saturating_add(cx.store_size(to)) <= cx.store_size(from);
    (from == to && offset == 0) || (is_bits(cx, from) && is_bits(cx, to) && fits())
}

/// The integers, or vector of them, that a type of pointers casts to. Any other type itself.
fn without_pointers(cx: &Context, ty: Type) -> Type {
    cx.address_space(ty).map_or(ty, |space| cx.with_scalar(ty, cx.int_type(cx.layout().pointer_bits(space))))
}

/// The greatest common divisor.
pub fn common_divisor(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { common_divisor(second, first % second) }
}

/// The `to` at byte `offset` of `value`.
pub fn reinterpret(b: &mut Builder, value: Value, offset: u64, to: Type) -> Value {
    let (cx, from) = (b.cx, b.type_of(value));
    if from == to {
        return value;
    }
    let (size, lane_bits) = (cx.store_size(to), cx.size_in_bits(cx.scalar_type(from)));
    if cx.is_vector(from) && size < cx.store_size(from) && lane_bits.is_multiple_of(8) {
        // Only the lanes that are read may meet in one integer, as poison in any other would spread to all of it.
        let unit = common_divisor(common_divisor(lane_bits, 8 * offset), 8 * size);
        let finer = cx.vector_type(cx.int_type(unit as u32), (cx.size_in_bits(from) / unit) as u32);
        let lanes = if unit == lane_bits { value } else { reinterpret(b, value, 0, finer) };
        let (first, count) = ((8 * offset / unit) as u32, (8 * size / unit) as u32);
        let part = if count == 1 {
            b.extract_lane(lanes, first)
        } else {
            b.swizzle(lanes, &Vec::from_iter(first..first + count))
        };
        return reinterpret(b, part, 0, to);
    }
    let joins_unread_lanes = cx.is_vector(from) && cx.size_in_bits(from) != cx.size_in_bits(to);
    let value = if joins_unread_lanes { b.freeze(value) } else { value };
    let mut bits = b.cast(CastOp::PtrToInt, value, without_pointers(cx, from));
    if cx.size_in_bits(from) != cx.size_in_bits(to) {
        let whole = cx.store_size(from);
        bits = b.cast(CastOp::BitCast, bits, cx.int_type(cx.size_in_bits(from) as u32));
        bits = b.cast(CastOp::ZExt, bits, cx.int_type(8 * whole as u32));
        let skipped = if cx.layout().is_big_endian() { whole - offset - size } else { offset };
        if skipped != 0 {
            bits = b.binary_int(BinOp::LShr, bits, 8 * skipped);
        }
        bits = b.cast(CastOp::Trunc, bits, cx.int_type(cx.size_in_bits(to) as u32));
    }
    bits = b.cast(CastOp::BitCast, bits, without_pointers(cx, to));
    b.cast(CastOp::IntToPtr, bits, to)
}

/// The index and the offset of the member of an aggregate or a vector in which a byte lies, or after which it pads.
fn member_at(cx: &Context, ty: Type, offset: u64) -> Option<(u64, u64)> {
    let index = match *cx.shape(ty) {
        TypeKind::Struct { .. } => {
            cx.field_offsets(ty).partition_point(|&start| start <= offset).checked_sub(1)? as u64
        }
        TypeKind::Vector { element, .. } if cx.size_in_bits(element) != 8 * cx.alloc_size(element) => return None,
        TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
            offset.checked_div(cx.alloc_size(element))?
        }
        _ => return None,
    };
    Some((index, cx.member_offset(ty, index)))
}

fn read_byte(cx: &Context, constant: Constant, offset: u64) -> Option<u8> {
    let ty = cx.constant_type(constant);
    match cx.constant_kind(constant) {
        _ if offset >= cx.store_size(ty) => Some(0),
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Some(0),
        ConstantKind::Bytes(bytes) => Some(bytes[offset as usize]),
        ConstantKind::Int(bits) | ConstantKind::Float(bits) if is_bits(cx, ty) => Some(
            (bits >> (8 * if cx.layout().is_big_endian() { cx.store_size(ty) - 1 - offset } else { offset })) as u8,
        ),
        _ => member_at(cx, ty, offset)
            .and_then(|(index, start)| read_byte(cx, cx.member(constant, index)?, offset - start)),
    }
}

/// The `ty` at byte `offset` of a constant.
pub fn read_constant(cx: &Context, constant: Constant, offset: u64, ty: Type) -> Option<Constant> {
    let (outer, size) = (cx.constant_type(constant), cx.fixed_size(ty)?);
    if offset.checked_add(size)? > cx.fixed_size(outer)? {
        return None;
    }
    match cx.constant_kind(constant) {
        _ if outer == ty => return Some(constant),
        ConstantKind::Undef | ConstantKind::Poison => return Some(cx.undef(ty)),
        ConstantKind::Zero => return Some(cx.zero(ty)),
        ConstantKind::Global(_) | ConstantKind::Expression { .. }
            if ty == without_pointers(cx, outer) && is_bits(cx, outer) =>
        {
            return cx.fold(Op::Cast(CastOp::PtrToInt), Flags::NONE, ty, &[constant]);
        }
        _ => {}
    }
    let within = member_at(cx, outer, offset)
        .and_then(|(index, start)| read_constant(cx, cx.member(constant, index)?, offset - start, ty));
    if within.is_some() {
        return within;
    }
    if let Some(count) = cx.member_count(ty).filter(|&count| count <= 256) {
        member_at(cx, ty, 0)?;
        let member =
            |index| read_constant(cx, constant, offset + cx.member_offset(ty, index), cx.member_type(ty, index)?);
        return Some(cx.aggregate(ty, &(0..count).map(member).collect::<Option<Vec<_>>>()?));
    }
    let mut bytes = (offset..offset + size)
        .map(|at| read_byte(cx, constant, at).filter(|_| size <= 16))
        .collect::<Option<Vec<u8>>>()?;
    if !cx.layout().is_big_endian() {
        bytes.reverse();
    }
    let bits = bytes.iter().fold(0u128, |bits, &byte| bits << 8 | u128::from(byte));
    match cx.type_kind(ty) {
        TypeKind::Int(_) => Some(cx.int(ty, bits as i128)),
        TypeKind::Float(_) if is_bits(cx, ty) => Some(cx.float_from_bits(ty, bits)),
        TypeKind::Pointer(_) if bits == 0 => Some(cx.zero(ty)),
        _ => None,
    }
}
