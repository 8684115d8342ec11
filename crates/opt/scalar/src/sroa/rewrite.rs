//! Gives each part of an `alloca` one of its own, and rewrites the accesses to loads and stores of whole parts.

use super::partition::{Part, overlapped};
use super::slices::{Kind, Slice, Uses};
use super::variables::Declarations;
use lanewright_ir::{Align, BinOp, Builder, CastOp, Flags, Inst, Intrinsic, List, Op, Type, Value};
use lanewright_transform::{Editor, reinterpret};
use smallvec::SmallVec;

/// How far up in an integer of `whole` bytes lie the `size` bytes at `offset`.
fn bit_position(b: &Builder, whole: u64, offset: u64, size: u64) -> u64 {
    8 * if b.cx.layout().is_big_endian() { whole - offset - size } else { offset }
}

fn as_integer(b: &mut Builder, value: Value) -> Value {
    let (ty, cx) = (b.type_of(value), b.cx);
    let bits = reinterpret(b, value, 0, cx.int_type(cx.size_in_bits(ty) as u32));
    b.cast(CastOp::ZExt, bits, cx.int_type(8 * cx.store_size(ty) as u32))
}

/// `piece`, moved to byte `offset` of an integer of `whole` bytes that is otherwise zero.
fn positioned(b: &mut Builder, piece: Value, offset: u64, whole: u64) -> Value {
    let (shift, bits) = (bit_position(b, whole, offset, b.cx.store_size(b.type_of(piece))), as_integer(b, piece));
    let wide = b.cast(CastOp::ZExt, bits, b.cx.int_type(8 * whole as u32));
    if shift == 0 { wide } else { b.binary_with(BinOp::Shl, Flags::NUW, wide, b.int(b.type_of(wide), shift)) }
}

/// `old` with `piece` written over it at byte `offset`.
fn overwrite(b: &mut Builder, old: Value, offset: u64, piece: Value) -> Value {
    let (cx, ty) = (b.cx, b.type_of(old));
    let (whole, size, element) = (cx.store_size(ty), cx.store_size(b.type_of(piece)), cx.scalar_type(ty));
    let lane_bits = cx.size_in_bits(element);
    if let Some(lanes) = cx
        .lanes(ty)
        .filter(|_| lane_bits >= 8 && (8 * offset).is_multiple_of(lane_bits) && (8 * size).is_multiple_of(lane_bits))
    {
        let (first, count) = ((8 * offset / lane_bits) as u32, (8 * size / lane_bits) as u32);
        if count == 1 {
            let scalar = reinterpret(b, piece, 0, element);
            return b.insert_lane(old, scalar, first);
        }
        let short = reinterpret(b, piece, 0, cx.vector_type(element, count));
        let is_new = |lane: &u32| (first..first + count).contains(lane);
        let long = b.swizzle(
            short,
            &Vec::from_iter((0..lanes).map(|lane| if is_new(&lane) { lane - first } else { List::POISON_LANE })),
        );
        return b.shuffle(
            old,
            long,
            &Vec::from_iter((0..lanes).map(|lane| if is_new(&lane) { lanes + lane } else { lane })),
        );
    }
    // Poison in either must not spread to the other.
    let (old, piece) = (b.freeze(old), b.freeze(piece));
    let covered = positioned(b, b.int(cx.int_type(8 * size as u32), -1), offset, whole);
    let (old, uncovered) = (as_integer(b, old), b.not(covered));
    let (kept, new) = (b.binary(BinOp::And, old, uncovered), positioned(b, piece, offset, whole));
    let joined = b.binary(BinOp::Or, kept, new);
    reinterpret(b, joined, 0, ty)
}

/// A part with its `alloca`, and the bytes of it that one slice accesses.
struct Overlap {
    part: Part,
    home: Value,
    align: Align,
    in_part: u64,
    in_slice: u64,
    size: u64,
}

impl Overlap {
    /// The type in which to move these bytes, or void if they stay in memory.
    fn piece_type(&self, b: &Builder) -> Type {
        match self.part.ty {
            None => Type::VOID,
            Some(ty) if self.size == self.part.end - self.part.start => ty,
            Some(ty) if self.size > 8 && b.cx.is_vector(ty) => b.cx.vector_type(Type::I8, self.size as u32),
            _ => b.cx.int_type(8 * self.size as u32),
        }
    }

    fn read(&self, b: &mut Builder, ty: Type) -> Value {
        let whole = b.load(self.part.ty.expect("an accessed part has a type"), self.home, self.align);
        reinterpret(b, whole, self.in_part, ty)
    }

    fn write(&self, b: &mut Builder, piece: Value) {
        let ty = self.part.ty.expect("an accessed part has a type");
        let value = if b.type_of(piece) == ty {
            piece
        } else if self.size == self.part.end - self.part.start {
            reinterpret(b, piece, 0, ty)
        } else {
            let old = b.load(ty, self.home, self.align);
            overwrite(b, old, self.in_part, piece)
        };
        b.store(value, self.home, self.align);
    }

    fn address(&self, b: &mut Builder) -> (Value, Align) {
        (b.offset(Flags::INBOUNDS, self.home, self.in_part as i64), self.align.at_offset(self.in_part))
    }
}

fn repeated_byte(b: &mut Builder, byte: Value, ty: Type) -> Value {
    if b.cx.is_zero(byte) {
        return b.cx.zero(ty).into();
    }
    let bytes = b.splat(byte, b.cx.store_size(ty) as u32);
    reinterpret(b, bytes, 0, ty)
}

fn rewrite_slice(f: &mut Editor, slice: &Slice, overlaps: &[Overlap]) {
    let (inst, operands) = (slice.inst, f.operands(slice.inst).to_vec());
    if let (true, [Overlap { home, .. }]) = (slice.is_volatile, overlaps) {
        return f.body.set_operand(inst, operands.len() - 1, *home);
    }
    let other_side = usize::from(slice.kind == Kind::CopyTo);
    let other_align = f.argument_align(inst, other_side);
    let mut b = f.before(inst);
    let (mut loaded, mut moves) = (None, SmallVec::<[(Inst, &Overlap); 4]>::new());
    for overlap in overlaps {
        let (ty, length) = (overlap.piece_type(&b), b.int(Type::I64, overlap.size));
        match slice.kind {
            Kind::Load(wanted) if overlaps.len() == 1 => loaded = Some(overlap.read(&mut b, wanted)),
            Kind::Load(_) => {
                let piece = overlap.read(&mut b, ty);
                let piece = positioned(&mut b, piece, overlap.in_slice, slice.end - slice.start);
                loaded = Some(loaded.map_or(piece, |so_far| b.binary(BinOp::Or, so_far, piece)));
            }
            Kind::Store(_) if overlaps.len() == 1 && overlap.size == slice.end - slice.start => {
                overlap.write(&mut b, operands[0])
            }
            Kind::Store(_) => {
                let piece = reinterpret(&mut b, operands[0], overlap.in_slice, ty);
                overlap.write(&mut b, piece);
            }
            Kind::Fill if overlap.part.ty.is_some() => {
                let piece = repeated_byte(&mut b, operands[1], ty);
                overlap.write(&mut b, piece);
            }
            Kind::Fill => {
                let own = overlap.address(&mut b);
                b.memset(own, operands[1], length);
            }
            Kind::CopyTo | Kind::CopyFrom => {
                let other = (
                    b.offset(Flags::INBOUNDS, operands[other_side], overlap.in_slice as i64),
                    other_align.at_offset(overlap.in_slice),
                );
                if overlap.part.ty.is_none() {
                    let sides = [overlap.address(&mut b), other];
                    b.memcpy(sides[1 - other_side], sides[other_side], length);
                } else if slice.kind == Kind::CopyTo {
                    let piece = b.load(ty, other.0, other.1);
                    moves.extend(piece.as_inst().map(|load| (load, overlap)));
                    overlap.write(&mut b, piece);
                } else {
                    let piece = overlap.read(&mut b, ty);
                    moves.push((b.store(piece, other.0, other.1), overlap));
                }
            }
        }
    }
    for (access, overlap) in moves {
        f.body.set_attachments(
            access,
            f.view().aliasing_of_part(inst, overlap.in_slice..overlap.in_slice + overlap.size),
        );
    }
    f.body.replace(inst, loaded.unwrap_or_else(|| f.poison_like(inst)));
}

/// Adds to `work` the `alloca`s that are worth another look.
pub(super) fn rewrite(
    f: &mut Editor,
    alloca: Inst,
    uses: Uses,
    parts: Vec<Part>,
    declarations: &mut Declarations,
    work: &mut Vec<Inst>,
) {
    let (cx, Op::Alloca { align, .. }) = (f.cx, f.op(alloca)) else { return };
    let mut make_home = |part: &Part| {
        let ty = part.ty.unwrap_or_else(|| cx.array_type(Type::I8, part.end - part.start));
        let home = f.body.create_like(None, alloca, &[cx.int(Type::I32, 1).into()]);
        f.body.set_op(home, Op::alloca(ty, align.at_offset(part.start)));
        f.body.place(home, lanewright_ir::Position::Before(alloca));
        Value::from(home)
    };
    let homes: Vec<Option<Value>> = parts.iter().map(|part| part.is_read.then(|| make_home(part))).collect();
    for slice in &uses.slices {
        let overlap = |index: usize| {
            let (part, start) = (parts[index], parts[index].start.max(slice.start));
            let (size, align) = (part.end.min(slice.end) - start, align.at_offset(part.start));
            Some(Overlap {
                part,
                home: homes[index]?,
                align,
                in_part: start - part.start,
                in_slice: start - slice.start,
                size,
            })
        };
        let overlaps: Vec<Overlap> =
            overlapped(&parts, slice).filter_map(overlap).filter(|overlap| overlap.size > 0).collect();
        if matches!(slice.kind, Kind::CopyTo | Kind::CopyFrom) {
            let other = f.view().underlying_object(f.operand(slice.inst, usize::from(slice.kind == Kind::CopyTo)));
            let is_static = |&other: &Inst| f.view().is_alloca(other.into()) && f.block_of(other) == f.entry();
            work.extend(other.as_inst().filter(is_static).filter(|other| work.last() != Some(other)));
        }
        if overlaps.is_empty() && matches!(slice.kind, Kind::Store(ty) if !cx.is_aggregate(ty)) {
            declarations.keep_stored(f, alloca, slice.start..slice.end, slice.inst);
        }
        rewrite_slice(f, slice, &overlaps);
    }
    for marker in uses.lifetime_markers {
        let kind = f.op(marker).intrinsic().unwrap_or(Intrinsic::LifetimeStart);
        for &home in homes.iter().flatten() {
            f.before(marker).intrinsic(kind, Type::VOID, &[home]);
        }
        f.body.erase(marker);
    }
    uses.pointers.into_iter().rev().for_each(|pointer| f.body.erase(pointer));
    if let (&[Some(home)], 0) = (&homes[..], parts.first().map_or(1, |part| part.start))
        && f.view().object_size(alloca.into()) == Some(parts[0].end)
    {
        // The one part is the whole variable, so debug records may follow it.
        f.body.replace_uses(alloca, home);
        home.as_inst().into_iter().for_each(|home| declarations.move_whole(alloca, home));
    }
    for (part, home) in parts.iter().zip(homes).filter_map(|(part, home)| Some((part, home?.as_inst()?))) {
        declarations.move_part(f, alloca, part.start..part.end, home);
    }
    f.body.erase(alloca);
}
