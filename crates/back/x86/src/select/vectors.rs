//! Arithmetic on vectors of integers, and their comparison.

use super::rules::{Operation, integer_rule};
use super::{Parts, Selector};
use crate::isa::{CHUNK, MASK, Shape};
use crate::mir::{Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, IntPred, Intrinsic, Op, Value, int};
use regalloc2::Operand;

/// With their digits in the form that takes an immediate.
const SHIFT_DIGITS: [(BinOp, u8); 3] = [(BinOp::Shl, 6), (BinOp::LShr, 2), (BinOp::AShr, 4)];
/// The immediates of `pshufd` that copy the odd lanes onto the even ones, and that exchange them.
const ODD_LANES: i64 = 0xf5;
const SWAP_PAIRS: i64 = 0xb1;

impl Selector<'_> {
    pub(super) fn rule(&self, operation: Operation, lane: u32) -> Opcode {
        integer_rule(self.isa, operation, lane).expect("the operation is legal")
    }

    pub(super) fn shift_lanes(&mut self, op: BinOp, lane: u32, size: u32, value: Reg, count: u32) -> Reg {
        if count == 0 {
            return value;
        }
        let (uniform, digit) = (
            self.rule(Operation::UniformShift(op), lane),
            SHIFT_DIGITS.iter().find(|row| row.0 == op).expect("a shift").1,
        );
        self.unary_with(
            Opcode { byte: 0x70 | uniform.byte & 3, ..uniform }.digit(digit).with(NO_MEMORY),
            size,
            value,
            i64::from(count),
        )
    }

    fn uniform_shift(&mut self, op: BinOp, value: Value, count: Value, Shape { lane, size, .. }: Shape) -> Parts {
        if let Some(count) = self.cx.as_int(count) {
            return self
                .parts(value)
                .into_iter()
                .map(|part| self.shift_lanes(op, lane, size, part, count as u32 % 64))
                .collect();
        }
        let (count, opcode) =
            (self.extended(count, false, 4), self.rule(Operation::UniformShift(op), lane).with(NO_MEMORY));
        let count = self.general_to_vector(count, 4);
        self.parts(value).into_iter().map(|part| self.binary(opcode, size, part, count)).collect()
    }

    /// Each of two lanes comes from a shift of both by its count.
    fn shift_pairs(&mut self, op: BinOp, value: Value, counts: Value) -> Parts {
        let (opcode, pairs) =
            (self.rule(Operation::UniformShift(op), 8), self.parts(value).into_iter().zip(self.parts(counts)));
        let part = |(value, counts): (Reg, Reg)| {
            let shifted = [0, 8].map(|offset| {
                let count = self.piece(counts, CHUNK, offset, 8);
                self.binary(opcode.with(NO_MEMORY), CHUNK, value, count)
            });
            self.shuffle(&shifted, CHUNK, 8, &[Some(0), Some(3)])
        };
        pairs.map(part).collect()
    }

    /// Whether each lane is the extension of its lowest bits.
    pub(super) fn fits_in(&self, value: Value, low: u32, is_signed: bool) -> bool {
        if !is_signed {
            return self.f.known_bits(value).possible() >> low == 0;
        }
        match self.f.definition(self.f.as_splat(value).unwrap_or(value)) {
            Some((Op::Cast(CastOp::SExt), &[narrow])) => {
                self.cx.int_bits(self.f.type_of(narrow)).is_some_and(|bits| bits <= low)
            }
            _ => self
                .f
                .range(value)
                .is_some_and(|range| [range.least, range.most].into_iter().all(|end| int::fits_signed(end, low))),
        }
    }

    /// The products of the even and of the odd lanes of 32 bits, in 64 bits.
    fn long_products(
        &mut self,
        opcode: Opcode,
        size: u32,
        [left, right]: [Reg; 2],
        is_right_uniform: bool,
    ) -> [Reg; 2] {
        let left_odd = self.unary_with(PSHUFD, size, left, ODD_LANES);
        let right_odd = if is_right_uniform { right } else { self.unary_with(PSHUFD, size, right, ODD_LANES) };
        [self.binary(opcode, size, left, right), self.binary(opcode, size, left_odd, right_odd)]
    }

    /// The lower or upper halves of such products, in the order of their lanes.
    fn product_halves(&mut self, [even, odd]: [Reg; 2], size: u32, is_upper: bool) -> Reg {
        if is_upper && self.isa.has(Feature::Sse41) && !self.isa.has_masks() {
            let count = size / 4;
            let (moved, picks) =
                (self.unary_with(PSHUFD, size, even, ODD_LANES), (0..count).map(|lane| Some(lane + lane % 2 * count)));
            return self.shuffle(&[moved, odd], size, 4, &Vec::from_iter(picks));
        }
        let halves = self.binary_with(SHUFPS, size, even, odd, if is_upper { 0xdd } else { 0x88 });
        self.unary_with(PSHUFD, size, halves, 0xd8)
    }

    fn multiply(&mut self, left: Value, right: Value, shape: Shape) -> Option<Parts> {
        let size = shape.size;
        if let Some(factor) = self.cx.as_int(right).filter(|factor| factor.is_power_of_two()) {
            return Some(
                self.parts(left)
                    .into_iter()
                    .map(|part| self.shift_lanes(BinOp::Shl, shape.lane, size, part, factor.ilog2()))
                    .collect(),
            );
        }
        let factor = self.cx.as_int(right).filter(|&factor| factor > 2 && shape.lane >= 4 && factor < 1 << 31);
        let beside = |factor: u128| {
            [(factor - 1, BinOp::Add), (factor + 1, BinOp::Sub)].into_iter().find(|row| row.0.is_power_of_two())
        };
        if let Some((power, op)) = factor.and_then(beside).filter(|_| !self.fits_in(left, 16, true)) {
            let parts = self.parts(left);
            let part = |part: Reg| {
                let shifted = self.shift_lanes(BinOp::Shl, shape.lane, size, part, power.ilog2());
                self.binary(self.rule(Operation::Binary(op), shape.lane), size, shifted, part)
            };
            return Some(parts.into_iter().map(part).collect());
        }
        // The upper halves of one side are zeros, so those of the other may be signs.
        let short = self.cx.as_i64(right).filter(|&factor| shape.lane == 4 && i16::try_from(factor).is_ok());
        if let Some(factor) = short.filter(|_| self.fits_in(left, 16, true)) {
            let factors = self.repeated(factor & 0xffff, 4, size);
            return Some(self.parts(left).into_iter().map(|part| self.binary(PMADDWD, size, part, factors)).collect());
        }
        let is_short =
            |[unsigned, signed]: [Value; 2]| self.fits_in(unsigned, 15, false) && self.fits_in(signed, 16, true);
        if shape.lane == 4 && (is_short([left, right]) || is_short([right, left])) {
            return Some(self.each_pair(PMADDWD, left, right, size));
        }
        // The width of the lanes, the bits that both sides must fit in, and whether as signed numbers.
        let cheaper = [(8, 32, false, Feature::Sse2, PMULUDQ), (8, 32, true, Feature::Sse41, PMULDQ)];
        for (lane, bits, is_signed, feature, opcode) in cheaper {
            if shape.lane == lane
                && self.isa.has(feature)
                && [right, left].iter().all(|&side| self.fits_in(side, bits, is_signed))
            {
                // `pmuludq` reads only the lower halves.
                let unmasked = |side: Value| {
                    self.f
                        .as_binary(side, BinOp::And)
                        .filter(|pair| opcode == PMULUDQ && self.cx.as_int(pair.1) == Some(u32::MAX.into()))
                        .map_or(side, |pair| pair.0)
                };
                let (left, right) = (unmasked(left), unmasked(right));
                return Some(self.each_pair(opcode, left, right, size));
            }
        }
        if integer_rule(self.isa, Operation::Binary(BinOp::Mul), shape.lane).is_some() {
            return None;
        }
        let is_uniform = self.f.as_splat(right).is_some();
        let is_long = [left, right].map(|side| !self.fits_in(side, 32, false));
        let pairs = self.parts(left).into_iter().zip(self.parts(right));
        let product = |(left, right): (Reg, Reg)| {
            if shape.lane == 4 {
                let products = self.long_products(PMULUDQ, size, [left, right], is_uniform);
                return self.product_halves(products, size, false);
            }
            let low = self.binary(PMULUDQ, size, left, right);
            let crosses: Parts = [(left, right), (right, left)]
                .into_iter()
                .zip(is_long)
                .filter(|pair| pair.1)
                .map(|((long, other), _)| {
                    let upper = self.shift_lanes(BinOp::LShr, 8, size, long, 32);
                    self.binary(PMULUDQ, size, upper, other)
                })
                .collect();
            let cross = crosses
                .into_iter()
                .reduce(|sum, cross| self.binary(PADDQ, size, sum, cross))
                .expect("one side is long");
            let high = self.shift_lanes(BinOp::Shl, 8, size, cross, 32);
            self.binary(PADDQ, size, low, high)
        };
        Some(pairs.map(product).collect())
    }

    /// The sum of two products of constants with bytes of one vector, as a pixel's channels are weighed.
    fn weighted_pair(&mut self, terms: [Value; 2], shape: Shape) -> Option<Parts> {
        let term = |product: Value| {
            let (Op::Binary(BinOp::Mul), &[wide, weight]) = self.owned(product)? else { return None };
            let (Op::Cast(CastOp::ZExt), &[bytes]) = self.local(wide)? else { return None };
            let weight = i16::try_from(self.cx.as_i64(weight)?).ok()?;
            let is_byte = shape.lane == 4 && self.cx.int_bits(self.f.type_of(bytes)) == Some(8);
            Some((is_byte.then(|| self.spread_bytes(bytes, shape))??, i64::from(weight as u16)))
        };
        let (((source, mut pattern), low), ((same, other), high)) = (term(terms[0])?, term(terms[1])?);
        if source != same {
            return None;
        }
        (0..pattern.len()).step_by(4).for_each(|lane| pattern[lane + 2] = other[lane]);
        let (pairs, weights) =
            (self.place_bytes(source, &pattern, shape.size)?, self.repeated(low | high << 16, 4, shape.size));
        Some(pairs.into_iter().map(|pairs| self.binary(PMADDWD, shape.size, pairs, weights)).collect())
    }

    /// The lanes of `shape` that a wider vector is the extension of.
    fn before_extension(&mut self, value: Value, is_signed: bool, shape: Shape) -> Option<Parts> {
        let (bits, cast) = (8 * shape.lane, if is_signed { CastOp::SExt } else { CastOp::ZExt });
        match self.f.definition(value) {
            Some((op, &[narrow])) if op == Op::Cast(cast) && self.cx.int_bits(self.f.type_of(narrow)) == Some(bits) => {
                Some(self.parts(narrow))
            }
            _ => {
                let number = self.cx.as_i64(value).filter(|_| self.fits_in(value, bits, is_signed))?;
                let address = self.repeated(number, shape.lane, shape.size);
                Some(Parts::from_elem(self.unary(MOVAPS, shape.size, address), shape.parts))
            }
        }
    }

    /// A truncation of the upper half of a product, which is how vectors are divided by constants.
    pub(super) fn upper_product(&mut self, value: Value, shape: Shape) -> Option<Parts> {
        let (Op::Binary(shift @ (BinOp::LShr | BinOp::AShr)), &[product, count]) = self.owned(value)? else {
            return None;
        };
        let (Op::Binary(BinOp::Mul), &[left, right]) = self.owned(product)? else { return None };
        let Shape { lane, size, .. } = shape;
        let rest = self
            .cx
            .as_int(count)?
            .checked_sub((8 * lane).into())
            .filter(|_| matches!(lane, 2 | 4) && self.shape(value).lane == 2 * lane)?;
        let is_uniform = self.f.as_splat(right).is_some();
        let signs = if lane == 2 || self.isa.has(Feature::Sse41) { &[false, true][..] } else { &[false] };
        let (is_signed, left, right) = signs.iter().find_map(|&is_signed| {
            Some((
                is_signed,
                self.before_extension(left, is_signed, shape)?,
                self.before_extension(right, is_signed, shape)?,
            ))
        })?;
        let part = |(left, right): (Reg, Reg)| {
            let upper = if lane == 2 {
                self.binary(packed(0x0fe4).plus(is_signed.into()), size, left, right)
            } else {
                let products =
                    self.long_products(if is_signed { PMULDQ } else { PMULUDQ }, size, [left, right], is_uniform);
                self.product_halves(products, size, true)
            };
            self.shift_lanes(shift, lane, size, upper, rest as u32 % 64)
        };
        Some(left.into_iter().zip(right).map(part).collect())
    }

    /// The vector that is rotated to the left by a constant, and that count.
    pub(super) fn as_rotation(&self, value: Value) -> Option<(Value, u32)> {
        let (first, second) = self.f.as_binary(value, BinOp::Or)?;
        [(first, second), (second, first)].into_iter().find_map(|(up, down)| {
            let ((source, left), (same, right)) =
                (self.f.as_binary(up, BinOp::Shl)?, self.f.as_binary(down, BinOp::LShr)?);
            let (left, right, bits) =
                (self.cx.as_int(left)?, self.cx.as_int(right)?, self.cx.int_bits(self.f.type_of(value))?);
            (source == same && left > 0 && right > 0 && left + right == bits.into()).then_some((source, left as u32))
        })
    }

    fn rotate(&mut self, Shape { lane, size, .. }: Shape) -> Option<Parts> {
        let (source, count) = self.as_rotation(self.current.into())?;
        let (opcode, pattern) = match integer_rule(self.isa, Operation::Intrinsic(Intrinsic::Fshl), lane) {
            Some(rotation) => (rotation, self.repeated(count.into(), lane, size)),
            None if count % 8 == 0 && self.isa.has(Feature::Ssse3) => {
                let from = |byte: u32| (byte % CHUNK / lane * lane + (byte + lane - count / 8) % lane) as u8;
                (PSHUFB, self.pooled(&Vec::from_iter((0..size).map(from))))
            }
            None => return None,
        };
        Some(self.parts(source).into_iter().map(|part| self.binary(opcode, size, part, pattern)).collect())
    }

    fn each_pair(&mut self, opcode: Opcode, left: Value, right: Value, size: u32) -> Parts {
        self.parts(left)
            .into_iter()
            .zip(self.sources(right))
            .map(|(left, right)| self.binary(opcode, size, left, right))
            .collect()
    }

    pub(super) fn vector_arithmetic(&mut self, op: Op, operands: &[Value], shape: Shape) -> Parts {
        let operation = Operation::of(op).expect("the operation is legal");
        if op.intrinsic() == Some(Intrinsic::Ctpop) && integer_rule(self.isa, operation, shape.lane).is_none() {
            return self.count_ones(operands[0], shape);
        }
        if op.intrinsic() == Some(Intrinsic::Cttz) {
            return self.count_trailing_zeros(operands[0], shape);
        }
        if let Op::Intrinsic(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Ctpop, _) = op {
            return self
                .sources(operands[0])
                .into_iter()
                .map(|part| self.unary(self.rule(operation, shape.lane), shape.size, part))
                .collect();
        }
        if let Some(parts) = self.rotate(shape).or_else(|| self.ternary_logic(shape)) {
            return parts;
        }
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (left, right) = if op.is_commutative() { self.commuted(first, last) } else { (first, last) };
        let special = match op {
            Op::Binary(BinOp::Mul) => self.multiply(left, right, shape),
            Op::Binary(BinOp::Add) => self.weighted_pair([left, right], shape),
            Op::Binary(op) if op.is_shift() => {
                // Counts that are in a vector already need not move there again.
                let has_rule = integer_rule(self.isa, operation, shape.lane).is_some();
                match self.f.as_splat(right).filter(|_| right.is_constant() || !has_rule) {
                    Some(count) => Some(self.uniform_shift(op, left, count, shape)),
                    None => (!has_rule).then(|| self.shift_pairs(op, left, right)),
                }
            }
            Op::Binary(BinOp::And) => [(left, right), (right, left)].into_iter().find_map(|(negated, other)| {
                let inner = self.owned(negated).and_then(|_| self.f.as_not(negated))?;
                Some(self.each_pair(PANDN, inner, other, shape.size))
            }),
            _ => None,
        };
        special.unwrap_or_else(|| self.each_pair(self.rule(operation, shape.lane), left, right, shape.size))
    }

    /// The result is in a mask register where there are any.
    pub(super) fn comparison_of_lanes(
        &mut self,
        opcode: Opcode,
        size: u32,
        left: Reg,
        right: Rm,
        immediate: Option<i64>,
    ) -> Reg {
        if !self.isa.has_masks() {
            return self.binary_with(opcode, size, left, right, immediate);
        }
        self.define(
            MASK,
            Instruction::new(opcode.with(EVEX), size).second(Operand::reg_use(left)).source(right).immediate(immediate),
        )
    }

    pub(super) fn equal_lanes(&mut self, lane: u32, size: u32, left: Reg, right: Rm) -> Reg {
        if self.isa.has_masks() {
            return self.comparison_of_lanes(by_lane(0x66, [0x0f3a3f, 0x0f3a1f], lane), size, left, right, Some(0));
        }
        integer_rule(self.isa, Operation::Equal, lane)
            .map(|opcode| self.binary(opcode, size, left, right))
            .unwrap_or_else(|| {
                let halves = self.equal_lanes(4, size, left, right);
                let others = self.unary_with(PSHUFD, size, halves, SWAP_PAIRS);
                self.binary(PAND, size, halves, others)
            })
    }

    pub(super) fn greater_lanes(&mut self, lane: u32, size: u32, left: Reg, right: Rm) -> Reg {
        integer_rule(self.isa, Operation::Greater, lane)
            .map(|opcode| self.binary(opcode, size, left, right))
            .unwrap_or_else(|| {
                // Where the upper halves are equal, the difference's upper half is the borrow of the lower ones.
                let right = self.unary(MOVUPS, CHUNK, right);
                let (difference, equal) =
                    (self.binary(PSUBQ, size, right, left), self.equal_lanes(4, size, left, right.into()));
                let (borrows, greater) =
                    (self.binary(PAND, size, difference, equal), self.greater_lanes(4, size, left, right.into()));
                let either = self.binary(POR, size, borrows, greater);
                self.unary_with(PSHUFD, size, either, ODD_LANES)
            })
    }

    pub(super) fn compare_integer_lanes(&mut self, pred: IntPred, left: Value, right: Value) -> Parts {
        use IntPred::*;
        let Shape { lane, size, .. } = self.shape(left);
        if self.isa.has_masks() {
            let immediate = [(Eq, 0), (Ult, 1), (Ule, 2), (Ne, 4), (Uge, 5), (Ugt, 6)]
                .into_iter()
                .find(|row| row.0 == pred.unsigned())
                .map(|row| row.1);
            let (opcode, pairs) = (
                by_lane(0x66, [0x0f3a3e, 0x0f3a1e], lane).plus(pred.is_signed().into()),
                self.parts(left).into_iter().zip(self.sources(right)),
            );
            return pairs.map(|(left, right)| self.comparison_of_lanes(opcode, size, left, right, immediate)).collect();
        }
        let bound = integer_rule(
            self.isa,
            Operation::Intrinsic(if pred.outcomes() & 2 == 0 { Intrinsic::UMin } else { Intrinsic::UMax }),
            lane,
        );
        match (pred, bound) {
            (Slt, _) | (Ult, None) => return self.compare_integer_lanes(pred.swapped(), right, left),
            (Ne | Sle | Sge, _) | (Ule | Uge, None) | (Ult | Ugt, Some(_)) => {
                return self
                    .compare_integer_lanes(pred.inverse(), left, right)
                    .into_iter()
                    .map(|part| self.not(part, size))
                    .collect();
            }
            _ => {}
        }
        let pairs = self.parts(left).into_iter().zip(self.sources(right));
        let part = |(left, right): (Reg, Rm)| match (pred, bound) {
            (Eq, _) => self.equal_lanes(lane, size, left, right),
            (Sgt, _) => self.greater_lanes(lane, size, left, right),
            (_, Some(bound)) => {
                let bounded = self.binary(bound, size, left, right);
                self.equal_lanes(lane, size, bounded, left.into())
            }
            _ => {
                let signs = self.repeated(1 << (8 * lane - 1), lane, size);
                let signs = self.unary(MOVAPS, size, signs);
                let [left, right] = [left.into(), right].map(|side| self.binary(PXOR, size, signs, side));
                self.greater_lanes(lane, size, left, right.into())
            }
        };
        pairs.map(part).collect()
    }
}
