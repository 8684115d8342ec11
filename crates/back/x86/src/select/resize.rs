//! Casts, and the splitting and joining of registers that a change of width needs.

use super::rules::conversion;
use super::{Parts, Selector};
use crate::isa::{CHUNK, GENERAL, Kind, Shape};
use crate::mir::{Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, Intrinsic, Op, Type, Value};
use smallvec::smallvec;

/// The immediate of `vcvtps2ph` that rounds to the nearest.
const TO_NEAREST: i64 = 0;
const PACKSSWB: Opcode = packed(0x0f63);
const PACKSSDW: Opcode = packed(0x0f6b);
const PACKUSWB: Opcode = packed(0x0f67);
const PACKUSDW: Opcode = packed(0x0f382b);

impl Selector<'_> {
    /// A register that starts with some bytes of another, which are aligned to their number.
    pub(super) fn piece(&mut self, mut reg: Reg, size: u32, offset: u32, bytes: u32) -> Reg {
        if let Some(&(halves, half)) = self.halves.get(&reg).filter(|joined| bytes <= joined.1 && offset < 2 * joined.1)
        {
            return self.piece(halves[(offset / half) as usize], half, offset % half, bytes);
        }
        if offset >= CHUNK {
            let (opcode, unit) = if bytes > CHUNK { (VEXTRACT_256, 2 * CHUNK) } else { (VEXTRACT_128, CHUNK) };
            reg = self.unary_with(opcode, size, reg, i64::from(offset / unit));
        }
        match offset % CHUNK {
            0 => reg,
            offset @ (4 | 8 | 12) => self.unary_with(PSHUFD, CHUNK, reg, i64::from(0xffe4 >> (offset / 2) & 0xff)),
            offset => self.unary_with(PSRLDQ, CHUNK, reg, i64::from(offset)),
        }
    }

    /// The same, of the parts of a vector.
    pub(super) fn piece_of(&mut self, parts: &[Reg], size: u32, offset: u32, bytes: u32) -> Reg {
        self.piece(parts[(offset / size) as usize], size, offset % size, bytes)
    }

    /// The first bytes of each, one after the other.
    pub(super) fn join(&mut self, low: Reg, high: Reg, bytes: u32) -> Reg {
        if bytes < CHUNK {
            return self.binary(unpack(bytes, false), CHUNK, low, high);
        }
        let whole = self.binary_with(if bytes == CHUNK { VINSERT_128 } else { VINSERT_256 }, 2 * bytes, low, high, 1);
        self.halves.insert(whole, ([low, high], bytes));
        whole
    }

    /// Joins pieces of so many bytes until `count` registers are left.
    pub(super) fn concatenate(&mut self, mut pieces: Parts, mut bytes: u32, count: usize) -> Parts {
        while pieces.len() > count {
            pieces = pieces.chunks(2).map(|pair| self.join(pair[0], pair[1], bytes)).collect();
            bytes *= 2;
        }
        pieces
    }

    /// The instruction works on registers of the wider side.
    fn convert(&mut self, opcode: Opcode, parts: &[Reg], from: Shape, to: Shape) -> Parts {
        if from.lane > to.lane {
            let immediate = (opcode.map == 3).then_some(TO_NEAREST);
            let pieces = parts.iter().map(|&part| self.unary_with(opcode, from.size, part, immediate)).collect();
            return self.concatenate(pieces, from.lanes_per_part() * to.lane, to.parts);
        }
        let bytes = to.lanes_per_part() * from.lane;
        (0..to.parts as u32)
            .map(|part| {
                let piece = self.piece_of(parts, from.size, part * bytes, bytes);
                self.unary(opcode, to.size, piece)
            })
            .collect()
    }

    fn convert_value(&mut self, opcode: Opcode, value: Value, from: Shape, to: Shape) -> Parts {
        let bytes = to.lanes_per_part() * from.lane;
        let is_readable = from.lane <= to.lane && to.is_full();
        if let Some(address) = is_readable.then(|| self.folded(value, bytes * to.parts as u32)).flatten() {
            return (0..to.parts as u32).map(|part| self.unary(opcode, to.size, address.plus(part * bytes))).collect();
        }
        let parts = self.parts(value);
        self.convert(opcode, &parts, from, to)
    }

    /// The significand is shifted by the exponent. What is out of range gives the least integer, as with one lane.
    fn floats_to_longs(&mut self, value: Value, from: Shape, to: Shape) -> Parts {
        const PSUBUSW: Opcode = packed(0x0fd9);
        /// Of 2^63, with its bias.
        const EXPONENT: i64 = 1086;
        let (size, zeros) = (to.size, self.zeros());
        let doubles = match conversion(self.isa, CastOp::FPExt, [from.lane, to.lane]) {
            Some(opcode) => self.convert_value(opcode, value, from, to),
            None => self.parts(value),
        };
        let highest = self.constant_register(&super::constants::lane_bytes(8, (0..size / 8).map(|_| EXPONENT)));
        let part = |bits: Reg| {
            let magnitude = self.shift_lanes(BinOp::Shl, 8, size, bits, 1);
            let exponent = self.shift_lanes(BinOp::LShr, 8, size, magnitude, 53);
            let count = self.binary(PSUBUSW, size, highest, exponent);
            let is_too_large = self.equal_lanes(8, size, count, zeros.into());
            let fraction = self.shift_lanes(BinOp::Shl, 8, size, bits, 11);
            let (fraction, one) = (self.binary(PANDN, size, is_too_large, fraction), self.repeated(i64::MIN, 8, size));
            let significand = self.binary(POR, size, fraction, one);
            let shift = self.rule(super::rules::Operation::Binary(BinOp::LShr), 8);
            let (whole, sign) =
                (self.binary(shift, size, significand, count), self.greater_lanes(8, size, zeros, bits.into()));
            let flipped = self.binary(PXOR, size, whole, sign);
            self.binary(PSUBQ, size, flipped, sign)
        };
        doubles.into_iter().map(part).collect()
    }

    /// With `fits` the lanes are the sign extensions of their lower halves.
    fn halve(&mut self, mut parts: Parts, from: Shape, fits: bool) -> Parts {
        let Shape { lane, size, .. } = from;
        let has_unsigned_pack = lane == 2 || self.isa.has(Feature::Sse41);
        for part in parts.iter_mut().filter(|_| !fits && lane < 8) {
            *part = if has_unsigned_pack {
                let low = self.repeated((1 << (4 * lane)) - 1, lane, size);
                self.binary(PAND, size, *part, low)
            } else {
                let high = self.shift_lanes(BinOp::Shl, lane, size, *part, 16);
                self.shift_lanes(BinOp::AShr, lane, size, high, 16)
            };
        }
        self.pack(parts, from, fits || !has_unsigned_pack)
    }

    /// Lanes of 16 and 32 bits saturate, as signed or as unsigned numbers. Those of 64 lose their upper halves.
    fn pack(&mut self, mut parts: Parts, Shape { lane, mut size, .. }: Shape, is_signed: bool) -> Parts {
        if let [only] = parts[..] {
            parts.push(if size > CHUNK { self.piece(only, size, CHUNK, CHUNK) } else { only });
            size = CHUNK;
        }
        let (opcode, immediate) = match lane {
            8 => (SHUFPS, Some(0x88)),
            _ => ([[PACKSSWB, PACKSSDW], [PACKUSWB, PACKUSDW]][usize::from(!is_signed)][lane as usize / 4], None),
        };
        parts
            .chunks(2)
            .map(|pair| {
                let packed = self.binary_with(opcode, size, pair[0], pair[1], immediate);
                if size > CHUNK { self.unary_with(VPERMQ, size, packed, 0xd8) } else { packed }
            })
            .collect()
    }

    /// What is clamped to exactly these bounds.
    fn clamped(&self, value: Value, least: i64, most: i64) -> Option<Value> {
        let bounded = |value: Value, (bound, limit): (Intrinsic, i64)| match self.f.as_intrinsic(value, bound)? {
            &[inner, constant] if self.cx.as_i64(constant) == Some(limit) => Some(inner),
            _ => None,
        };
        let [lower, upper] = [(Intrinsic::SMax, least), (Intrinsic::SMin, most)];
        let orders = [[lower, upper], [upper, lower], [(Intrinsic::UMin, most), lower]];
        let usable = &orders[..if least == 0 { 3 } else { 2 }];
        usable.iter().find_map(|&[outer, inner]| bounded(bounded(value, outer)?, inner))
    }

    /// A truncation by packs alone, where they do the clamping or the lanes fit. Otherwise one mask serves all steps.
    fn truncate_by_packs(&mut self, value: Value, mut from: Shape, to: Shape) -> Option<Parts> {
        let (bits, has_unsigned) = (8 * to.lane, to.lane == 1 || self.isa.has(Feature::Sse41));
        if from.lane > 4 || conversion(self.isa, CastOp::Trunc, [from.lane, to.lane]).is_some() {
            return None;
        }
        let signed = self.clamped(value, -1 << (bits - 1), (1 << (bits - 1)) - 1);
        let unsigned = self.clamped(value, 0, (1 << bits) - 1).filter(|_| has_unsigned);
        let is_signed = signed.is_some() || unsigned.is_none() && self.fits_in(value, bits, true);
        (is_signed || has_unsigned).then_some(())?;
        let mut parts = self.parts(signed.or(unsigned).unwrap_or(value));
        if !is_signed && unsigned.is_none() && !self.fits_in(value, bits, false) {
            let low = self.repeated((1 << bits) - 1, from.lane, from.size);
            parts = parts.into_iter().map(|part| self.binary(PAND, from.size, part, low)).collect();
        }
        while from.lane > to.lane {
            parts = self.pack(parts, from, is_signed || from.lane > 2 * to.lane);
            from = self.isa.shape(from.lane / 2, from.lanes);
        }
        Some(parts)
    }

    /// For SSE2, which has no extensions.
    fn double(&mut self, parts: Parts, from: Shape, is_signed: bool) -> Parts {
        let (zeros, count) = (self.zeros(), self.isa.shape(2 * from.lane, from.lanes).parts);
        (0..count)
            .map(|index| {
                let part = parts[index / 2];
                let upper = if is_signed { self.greater_lanes(from.lane, CHUNK, zeros, part.into()) } else { zeros };
                self.binary(unpack(from.lane, index % 2 == 1), CHUNK, part, upper)
            })
            .collect()
    }

    /// `SExt` to narrower lanes says that the values fit.
    pub(super) fn resize_lanes(&mut self, parts: Parts, from: Shape, lane: u32, cast: CastOp) -> Parts {
        let is_narrower = lane < from.lane;
        if let Some(opcode) = conversion(self.isa, if is_narrower { CastOp::Trunc } else { cast }, [from.lane, lane]) {
            return self.convert(opcode, &parts, from, self.isa.shape(lane, from.lanes));
        }
        let (parts, next) = match is_narrower {
            _ if lane == from.lane => return parts,
            true => (self.halve(parts, from, cast == CastOp::SExt), from.lane / 2),
            false => (self.double(parts, from, cast == CastOp::SExt), from.lane * 2),
        };
        self.resize_lanes(parts, self.isa.shape(next, from.lanes), lane, cast)
    }

    /// The vector that a shuffle draws on, and which of its bytes make the shuffle's extension with zeros.
    pub(super) fn spread_bytes(&self, shuffle: Value, to: Shape) -> Option<(Value, Vec<Option<u32>>)> {
        let (Op::Shuffle(list), &[source, _]) = self.local(shuffle)? else { return None };
        let (from, lanes) = (self.shape(source), self.cx.list_items(list));
        let is_simple =
            from.parts == 1 && from.size <= to.size && to.is_full() && lanes.iter().all(|&lane| lane < from.lanes);
        let bytes = |&lane: &u32| (0..to.lane).map(move |byte| (byte < from.lane).then_some(lane * from.lane + byte));
        (is_simple && self.isa.has(Feature::Ssse3)).then(|| (source, lanes.iter().flat_map(bytes).collect()))
    }

    /// Each chunk gets the four words that its bytes lie in, if they do, and then `pshufb` takes them out.
    pub(super) fn place_bytes(&mut self, source: Value, pattern: &[Option<u32>], size: u32) -> Option<Parts> {
        let first_word = |chunk: &[Option<u32>]| {
            let (least, most) = (chunk.iter().flatten().min()? / 4, chunk.iter().flatten().max()? / 4);
            if size == CHUNK || least / 4 == most / 4 {
                Some(least / 4 * 4)
            } else {
                Some(least).filter(|_| most < least + 4)
            }
        };
        let firsts: Vec<u32> = pattern.chunks(CHUNK as usize).map(first_word).collect::<Option<_>>()?;
        let source = self.reg(source);
        let part = |(bytes, firsts): (&[Option<u32>], &[u32])| {
            let words =
                firsts.iter().flat_map(|&first| (first..first + 4).map(|word| (word < size / 4).then_some(word)));
            let moved = self.shuffle(&[source], size, 4, &Vec::from_iter(words));
            let within = |(byte, index): (&Option<u32>, u32)| {
                byte.map(|byte| byte - 4 * firsts[(index / CHUNK) as usize] + index / CHUNK * CHUNK)
            };
            self.shuffle_bytes(moved, size, &Vec::from_iter(bytes.iter().zip(0..).map(within)))
        };
        Some(pattern.chunks(size as usize).zip(firsts.chunks((size / CHUNK) as usize)).map(part).collect())
    }

    /// A shuffle that takes one field of each record, extended to the size of the record, where it lies already.
    fn extended_field(&mut self, cast: CastOp, shuffle: Value, to: Shape) -> Option<Parts> {
        let (Op::Shuffle(list), &[first, second]) = self.local(shuffle)? else { return None };
        let (from, lanes) = (self.shape(first), self.cx.list_items(list));
        let (period, field) = (to.lane / from.lane, lanes[0]);
        let is_field = field < period && lanes.iter().zip(0..).all(|(&lane, index)| lane == index * period + field);
        if !is_field
            || from.size != to.size
            || !from.is_full()
            || !to.is_full()
            || (cast == CastOp::SExt && to.lane == 8)
        {
            return None;
        }
        let (mut sources, bits) = (self.parts(first), 8 * from.lane);
        sources.extend(self.parts(second));
        let extend = |&part: &Reg| {
            let is_last = field == period - 1;
            if cast == CastOp::SExt || is_last {
                let top = self.shift_lanes(BinOp::Shl, to.lane, to.size, part, (period - 1 - field) * bits);
                let down = if cast == CastOp::SExt { BinOp::AShr } else { BinOp::LShr };
                return self.shift_lanes(down, to.lane, to.size, top, (period - 1) * bits);
            }
            let lowest = self.shift_lanes(BinOp::LShr, to.lane, to.size, part, field * bits);
            let ones = self.repeated((1 << bits) - 1, to.lane, to.size);
            self.binary(PAND, to.size, lowest, ones)
        };
        Some(sources[..to.parts].iter().map(extend).collect())
    }

    /// An extension of lanes that were as wide before, or that a shuffle of bytes can as well put in place.
    fn fused_extension(&mut self, cast: CastOp, value: Value, to: Shape) -> Option<Parts> {
        let narrow = self.shape(value).lane;
        let is_last_use = |made: &(Op, &[Value])| made.0 == Op::Cast(CastOp::Trunc) && self.f.has_one_use(value);
        match self.local(value).or_else(|| self.f.body.definition(value).filter(is_last_use))? {
            (Op::Cast(CastOp::Trunc), &[wide])
                if self.shape(wide).lane == to.lane && (cast == CastOp::ZExt || to.lane < 8) =>
            {
                let (parts, is_clean) = (self.parts(wide), self.f.known_bits(wide).possible() >> (8 * narrow) == 0);
                let extend = |part: Reg| match cast {
                    CastOp::ZExt if is_clean => part,
                    CastOp::ZExt => {
                        let low = self.repeated((1 << (8 * narrow)) - 1, to.lane, to.size);
                        self.binary(PAND, to.size, part, low)
                    }
                    _ => [BinOp::Shl, BinOp::AShr]
                        .into_iter()
                        .fold(part, |part, op| self.shift_lanes(op, to.lane, to.size, part, 8 * (to.lane - narrow))),
                };
                Some(parts.into_iter().map(extend).collect())
            }
            (Op::Shuffle(_), _) => {
                let spread = self.spread_bytes(value, to).filter(|_| cast == CastOp::ZExt);
                (spread.is_none() || to.size > CHUNK).then(|| self.extended_field(cast, value, to)).flatten().or_else(
                    || {
                        let (source, pattern) = spread?;
                        self.place_bytes(source, &pattern, to.size)
                    },
                )
            }
            _ => None,
        }
    }

    fn reinterpret(&mut self, value: Value, ty: Type) -> Parts {
        let bits = self.bits(value);
        match (self.kind(value), self.kind_of(ty)) {
            (Kind::Mask(_), _) => smallvec![self.mask_as_integer(value)],
            (_, Kind::Mask(lanes)) => {
                let bits = self.reg(value);
                self.mask_of_bits(bits, lanes, self.isa.mask_lane(lanes))
            }
            (Kind::Integer(_), Kind::Integer(_)) => self.parts(value),
            (Kind::Vector(from), Kind::Vector(to)) if (from.size, from.parts) == (to.size, to.parts) => {
                self.parts(value)
            }
            (Kind::Integer(..=64), _) => {
                let source = self.source(value, (bits / 8).max(4).next_power_of_two());
                smallvec![self.unary(MOVD.with_if(bits > 32, W), CHUNK, source)]
            }
            (_, Kind::Integer(..=64)) => {
                let source = self.reg(value);
                smallvec![self.vector_to_general(source, bits / 8)]
            }
            _ => {
                let (slot, parts) = (self.new_slot(bits / 8, CHUNK), self.parts(value));
                self.store(self.f.type_of(value), &parts, slot);
                self.load(ty, slot)
            }
        }
    }

    pub(super) fn cast(&mut self, cast: CastOp, value: Value, ty: Type) -> Parts {
        use CastOp::*;
        let cast = if matches!(cast, PtrToInt | PtrToAddr | IntToPtr | Trunc) { ZExt } else { cast };
        match (cast, self.kind(value), self.kind_of(ty)) {
            (BitCast, ..) => self.reinterpret(value, ty),
            (_, Kind::Mask(_), Kind::Vector(shape)) => {
                let mask = self.mask(value, shape.lane);
                self.mask_to_lanes(mask, shape)
            }
            (_, Kind::Integer(_), Kind::Integer(bits @ ..=64)) => smallvec![self.resize_integer(cast, value, bits)],
            (_, Kind::Integer(_), Kind::Integer(bits)) => self.words(value, cast == SExt, bits.div_ceil(64) as usize),
            (_, Kind::Integer(_), Kind::Vector(shape)) => smallvec![self.integer_to_float(value, shape.lane)],
            (_, _, Kind::Integer(bits)) => smallvec![self.float_to_integer(value, bits)],
            (FPExt | FPTrunc, Kind::Vector(from), Kind::Vector(to))
                if from.lanes == 1 && from.lane.min(to.lane) == 4 =>
            {
                self.unary_floats(float(0x0f5a, from.lane, true), value, None)
            }
            (_, Kind::Vector(from), Kind::Vector(to)) => {
                if let Some(parts) = (matches!(cast, ZExt | SExt) && to.lane > from.lane)
                    .then(|| self.fused_extension(cast, value, to))
                    .flatten()
                {
                    return parts;
                }
                let is_truncation = cast == ZExt && to.lane < from.lane;
                if let Some(opcode) = conversion(self.isa, cast, [from.lane, to.lane]).filter(|_| !is_truncation) {
                    return self.convert_value(opcode, value, from, to);
                }
                if cast == FPToSI {
                    return self.floats_to_longs(value, from, to);
                }
                is_truncation
                    .then(|| self.upper_product(value, to).or_else(|| self.truncate_by_packs(value, from, to)))
                    .flatten()
                    .unwrap_or_else(|| {
                        let parts = self.parts(value);
                        self.resize_lanes(parts, from, to.lane, cast)
                    })
            }
            _ => unreachable!("the cast is legal"),
        }
    }

    /// Every lane is the first of a register or of memory, or else a general register.
    pub(super) fn broadcast(&mut self, source: Rm, lane: u32, size: u32) -> Reg {
        let index = lane.ilog2() as usize;
        if let Rm::Reg(reg) = source
            && let Some(&(vector, _)) = self.first_lanes.get(&reg).filter(|origin| origin.1 >= lane)
        {
            return self.broadcast(vector.into(), lane, size);
        }
        match source {
            Rm::Reg(reg) if reg.class() == GENERAL && self.isa.has_masks() => self.unary(
                opcode(0x66, [0x0f387a, 0x0f387b, 0x0f387c, 0x0f387c][index])
                    .with(EVEX | NO_MEMORY)
                    .with_if(lane == 8, W),
                size,
                reg,
            ),
            Rm::Reg(reg) if reg.class() == GENERAL => {
                let first = self.general_to_vector(reg, lane);
                self.broadcast(first.into(), lane, size)
            }
            _ if self.isa.has(Feature::Avx2) => self.unary(
                opcode(0x66, [0x0f3878, 0x0f3879, 0x0f3858, 0x0f3859][index]).with_if(lane == 8, EW),
                size,
                source,
            ),
            Rm::Mem(address) if lane == 4 && self.isa.has(Feature::Avx) => {
                self.unary(opcode(0x66, 0x0f3818), size, address)
            }
            Rm::Mem(address) => {
                let first = self.load_vector(address, lane);
                self.broadcast(first.into(), lane, size)
            }
            Rm::Reg(reg) if lane < 4 && size == CHUNK && self.isa.has(Feature::Ssse3) => {
                let firsts = self.constant_register(&Vec::from_iter((0..CHUNK).map(|byte| (byte % lane) as u8)));
                self.binary(PSHUFB, size, reg, firsts)
            }
            Rm::Reg(reg) if lane < 4 => {
                let pair = self.join(reg, reg, lane);
                self.broadcast(pair.into(), 2 * lane, size)
            }
            Rm::Reg(reg) => self.unary_with(PSHUFD, size, reg, if lane == 4 { 0 } else { 0x44 }),
        }
    }
}
