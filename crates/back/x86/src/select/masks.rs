//! Vectors of `i1`: their logic, their widths, their bits, and what they choose.

use super::conditions::Condition;
use super::constants::lane_bytes;
use super::{Form, Parts, Selector};
use crate::isa::{CHUNK, GENERAL, Kind, MASK, Shape, VECTOR};
use crate::mir::{Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, Inst, IntPred, Op, Value, ValueKind};
use regalloc2::{Operand, RegClass};

/// How far back a phi looks for the width that its masks are made in.
const MAX_DEPTH: u32 = 4;

impl Selector<'_> {
    pub(super) fn mask_class(&self) -> RegClass {
        if self.isa.has_masks() { MASK } else { VECTOR }
    }

    fn mask_shape(&self, value: Value, lane: u32) -> Shape {
        self.isa.shape(lane, self.cx.lanes(self.f.type_of(value)).expect("a mask"))
    }

    /// The width of the lanes that a mask has been or will be made in. Any suits a constant.
    fn natural_lane(&self, value: Value, depth: u32) -> Option<u32> {
        let inst = value.as_inst()?;
        match (self.mask_lanes[inst], self.f.op(inst)) {
            (0, Op::ICmp(_) | Op::FCmp(_)) => Some(self.shape(self.f.operand(inst, 0)).lane),
            (0, Op::Binary(_) | Op::Select | Op::Phi) if depth < MAX_DEPTH && self.epochs[inst] == 0 => {
                let mut masks =
                    self.f.operands(inst).iter().take(3).filter(|&&operand| self.cx.is_vector(self.f.type_of(operand)));
                masks.find_map(|&operand| self.natural_lane(operand, depth + 1))
            }
            (0, _) => None,
            (lane, _) => Some(lane),
        }
    }

    /// The narrowest of them, which has the fewest parts. The current instruction's result will have it.
    fn common_lane(&mut self, masks: &[Value]) -> u32 {
        let usual = self.isa.mask_lane(self.mask_shape(masks[0], 1).lanes);
        let lanes = || masks.iter().filter_map(|&mask| self.natural_lane(mask, 0));
        self.mask_lanes[self.current] =
            if lanes().any(|lane| lane == usual) { usual } else { lanes().min().unwrap_or(usual) };
        self.mask_lanes[self.current]
    }

    pub(super) fn lane_of_phi(&mut self, phi: Inst) -> u32 {
        let usual = self.isa.mask_lane(self.mask_shape(phi.into(), 1).lanes);
        self.mask_lanes[phi] = self.natural_lane(phi.into(), 0).unwrap_or(usual);
        self.mask_lanes[phi]
    }

    pub(super) fn general_to_mask(&mut self, bits: Reg) -> Reg {
        self.define(MASK, Instruction::new(KMOV_IN, CHUNK).source(bits))
    }

    fn shift_mask(&mut self, opcode: Opcode, mask: Reg, count: u32) -> Reg {
        if count == 0 {
            mask
        } else {
            self.define(MASK, Instruction::new(opcode, CHUNK).source(mask).immediate(i64::from(count)))
        }
    }

    /// Each has so many bits.
    fn join_masks(&mut self, low: Reg, high: Reg, bits: u32) -> Reg {
        if bits >= 8 {
            let kunpck =
                opcode(if bits == 8 { 0x66 } else { 0 }, 0x0f4b).with(VEX | L | NO_MEMORY).with_if(bits == 32, W);
            return self.binary(kunpck, CHUNK, high, low);
        }
        let (top, high) = (self.shift_mask(KSHIFT_LEFT, low, 64 - bits), self.shift_mask(KSHIFT_LEFT, high, bits));
        let low = self.shift_mask(KSHIFT_RIGHT, top, 64 - bits);
        self.binary(KOR, CHUNK, low, high)
    }

    pub(super) fn reshape_mask(&mut self, mut parts: Parts, from: Shape, to: Shape) -> Parts {
        if !self.isa.has_masks() {
            return self.resize_lanes(parts, from, to.lane, CastOp::SExt);
        }
        let (mut bits, wanted) = (from.lanes_per_part(), to.lanes_per_part());
        while bits < wanted {
            parts = parts.chunks(2).map(|pair| self.join_masks(pair[0], pair[1], bits)).collect();
            bits *= 2;
        }
        (0..to.parts as u32)
            .map(|part| self.shift_mask(KSHIFT_RIGHT, parts[(part * wanted / bits) as usize], part * wanted % bits))
            .collect()
    }

    pub(super) fn constant_mask(&mut self, is_on: &[bool], shape: Shape) -> Parts {
        if !self.isa.has_masks() {
            return self.constant_parts(lane_bytes(shape.lane, is_on.iter().map(|&is_on| -i64::from(is_on))), shape);
        }
        let part = |part: usize| {
            let own = is_on.iter().skip(part * shape.lanes_per_part() as usize).take(shape.lanes_per_part() as usize);
            let bits = self.pooled(&own.rev().fold(0, |bits, &is_on| bits << 1 | u64::from(is_on)).to_le_bytes());
            self.define(MASK, Instruction::new(KMOV, CHUNK).source(bits))
        };
        (0..shape.parts).map(part).collect()
    }

    /// Split like a vector with lanes of so many bytes.
    pub(super) fn mask(&mut self, value: Value, lane: u32) -> Parts {
        let to = self.mask_shape(value, lane);
        let (parts, own) = match value.kind() {
            ValueKind::Inst(inst) => (self.results[inst].clone(), self.mask_lanes[inst]),
            ValueKind::Argument(index) => (self.arguments[index].clone(), 0),
            ValueKind::Constant(constant) => {
                let is_on = |lane| self.cx.member(constant, lane).is_some_and(|member| self.cx.is_all_ones(member));
                let is_on: Vec<bool> = (0..to.lanes.into()).map(is_on).collect();
                return self.constant_mask(&is_on, to);
            }
        };
        let from = self.mask_shape(value, if own == 0 { self.isa.mask_lane(to.lanes) } else { own });
        if from == to { parts } else { self.cached(Form::Mask(value, lane), |s| s.reshape_mask(parts, from, to)) }
    }

    pub(super) fn not(&mut self, mask: Reg, size: u32) -> Reg {
        self.opposites.get(&mask).copied().unwrap_or_else(|| {
            let result = if mask.class() == MASK {
                self.define(MASK, Instruction::new(KNOT, CHUNK).source(mask))
            } else {
                let ones = self.repeated(-1, 8, size);
                self.binary(PXOR, size, mask, ones)
            };
            self.opposites.insert(result, mask);
            result
        })
    }

    fn logic(&mut self, op: BinOp, size: u32, left: Reg, right: Reg) -> Reg {
        let (size, [and, and_not, or, xor]) =
            if left.class() == MASK { (CHUNK, [KAND, KANDN, KOR, KXOR]) } else { (size, [PAND, PANDN, POR, PXOR]) };
        match (op, self.opposites.get(&left), self.opposites.get(&right)) {
            (BinOp::And, Some(&inner), _) => self.binary(and_not, size, inner, right),
            (BinOp::And, _, Some(&inner)) => self.binary(and_not, size, inner, left),
            (BinOp::And, ..) => self.binary(and, size, left, right),
            _ => self.binary(if op == BinOp::Or { or } else { xor }, size, left, right),
        }
    }

    fn logic_of_values(&mut self, op: BinOp, left: Value, right: Value) -> Parts {
        let (lane, (left, right)) = (self.common_lane(&[left, right]), self.commuted(left, right));
        let (size, parts) = (self.mask_shape(left, lane).size, self.mask(left, lane));
        if op == BinOp::Xor && self.cx.is_all_ones(right) {
            return parts.into_iter().map(|part| self.not(part, size)).collect();
        }
        let others = self.mask(right, lane);
        if op == BinOp::And
            && let Some(parts) =
                self.compared_under(&parts, right, &others).or_else(|| self.compared_under(&others, left, &parts))
        {
            return parts;
        }
        parts.into_iter().zip(others).map(|(left, right)| self.logic(op, size, left, right)).collect()
    }

    pub(super) fn mask_logic(&mut self, op: Op, left: Value, right: Value) -> Parts {
        let Op::Binary(op) = op else { unreachable!("the operation is legal") };
        self.logic_of_values(op, left, right)
    }

    pub(super) fn blend_masks(&mut self, mask: Reg, size: u32, if_true: Reg, if_false: Reg) -> Reg {
        let opposite = self.not(mask, size);
        let (on, off) = (self.logic(BinOp::And, size, mask, if_true), self.logic(BinOp::And, size, opposite, if_false));
        self.logic(BinOp::Or, size, on, off)
    }

    pub(super) fn select_masks(&mut self, condition: Value, [if_true, if_false]: [Value; 2]) -> Parts {
        if self.cx.is_zero(if_false) {
            return self.logic_of_values(BinOp::And, condition, if_true);
        }
        if self.cx.is_all_ones(if_true) {
            return self.logic_of_values(BinOp::Or, condition, if_false);
        }
        let lane = self.common_lane(&[condition, if_true, if_false]);
        let (shape, is_off) = (self.mask_shape(condition, lane), self.cx.is_zero(if_true));
        let [mask, if_true, if_false] = [condition, if_true, if_false].map(|value| self.mask(value, lane));
        let part = |part: usize| {
            if !is_off {
                return self.blend_masks(mask[part], shape.size, if_true[part], if_false[part]);
            }
            let opposite = self.not(mask[part], shape.size);
            self.logic(BinOp::And, shape.size, opposite, if_false[part])
        };
        (0..shape.parts).map(part).collect()
    }

    pub(super) fn compare_lanes(&mut self, op: Op, left: Value, right: Value) -> Parts {
        self.mask_lanes[self.current] = self.shape(left).lane;
        match op {
            Op::ICmp(pred) => {
                self.test_for_nan(pred, left, right).unwrap_or_else(|| self.compare_integer_lanes(pred, left, right))
            }
            Op::FCmp(pred) => self.compare_float_lanes(pred, left, right),
            _ => unreachable!("a comparison"),
        }
    }

    pub(super) fn blend(&mut self, mask: Reg, lane: u32, size: u32, if_true: Rm, if_false: Reg) -> Reg {
        if let (Some(&opposite), Rm::Reg(if_true)) = (self.opposites.get(&mask), if_true) {
            return self.blend(opposite, lane, size, if_false.into(), if_true);
        }
        let [old, new] = [(4, [0x0f3814, 0x0f3a4a]), (8, [0x0f3815, 0x0f3a4b])]
            .into_iter()
            .find(|row| row.0 == lane)
            .map_or([0x0f3810, 0x0f3a4c], |row| row.1);
        if self.isa.has(Feature::Avx) {
            let opcode = if self.isa.has_masks() {
                by_lane(0x66, [0x0f3866, 0x0f3864], lane)
            } else {
                packed(new).with(MASK_IN_IMMEDIATE)
            };
            return self.define(
                VECTOR,
                Instruction::new(opcode, size)
                    .second(Operand::reg_use(if_false))
                    .source(if_true)
                    .masked(Operand::reg_use(mask), false),
            );
        }
        if self.isa.has(Feature::Sse41) && !matches!(if_true, Rm::Reg(reg) if reg == mask) && if_false != mask {
            return self.overwrite(
                if_false,
                Instruction::new(packed(old), size).source(if_true).implicit(super::build::fixed_use(mask, 0)),
            );
        }
        let (on, off) = (self.binary(PAND, size, mask, if_true), self.binary(PANDN, size, mask, if_false));
        self.binary(POR, size, on, off)
    }

    /// `blendv` looks only at the signs, so they need no comparison.
    pub(super) fn select_by_signs(&mut self, condition: Value, mut arms: [Value; 2], shape: Shape) -> Option<Parts> {
        let (Op::ICmp(pred), &[tested, bound]) = self.local(condition)? else { return None };
        match (pred, self.cx.as_i64(bound)?) {
            (IntPred::Slt, 0) => {}
            (IntPred::Sgt, -1) => arms.reverse(),
            _ => return None,
        }
        let has_blend = self.isa.has(Feature::Sse41) && !self.isa.has_masks() && shape.lane != 2;
        if !has_blend
            || self.shape(tested) != shape
            || self.bits(tested) != self.bits(arms[0])
            || arms.iter().any(|&arm| self.cx.is_zero(arm))
        {
            return None;
        }
        let (signs, [if_true, if_false]) = (self.parts(tested), arms.map(|arm| self.parts(arm)));
        let is_apart =
            |part: usize| self.isa.has(Feature::Avx) || ![if_true[part], if_false[part]].contains(&signs[part]);
        (0..shape.parts).all(is_apart).then_some(())?;
        Some(
            (0..shape.parts)
                .map(|part| self.blend(signs[part], shape.lane, shape.size, if_true[part].into(), if_false[part]))
                .collect(),
        )
    }

    /// Zeros where the mask is off.
    fn keep_lanes(&mut self, mask: Reg, lane: u32, size: u32, value: Rm) -> Reg {
        match self.opposites.get(&mask) {
            _ if mask.class() == MASK => self.define(
                VECTOR,
                Instruction::new(masked_move(lane), size).source(value).masked(Operand::reg_use(mask), true),
            ),
            Some(&opposite) => self.binary(PANDN, size, opposite, value),
            None => self.binary(PAND, size, mask, value),
        }
    }

    pub(super) fn blend_values(
        &mut self,
        mask: &[Reg],
        [if_true, if_false]: [Value; 2],
        Shape { lane, size, .. }: Shape,
    ) -> Parts {
        if self.cx.is_zero(if_true) && !self.cx.is_zero(if_false) {
            let opposite: Parts = mask.iter().map(|&part| self.not(part, size)).collect();
            return self.blend_values(&opposite, [if_false, if_true], self.shape(if_true));
        }
        if let Some(parts) = self.under_write_masks(mask, if_true, if_false) {
            return parts;
        }
        let is_negated = self.opposites.contains_key(&mask[0]);
        let chosen =
            if is_negated { self.parts(if_true).into_iter().map(Rm::Reg).collect() } else { self.sources(if_true) };
        if self.cx.is_zero(if_false) {
            return mask.iter().zip(chosen).map(|(&mask, value)| self.keep_lanes(mask, lane, size, value)).collect();
        }
        self.parts(if_false)
            .into_iter()
            .enumerate()
            .map(|(part, other)| self.blend(mask[part], lane, size, chosen[part], other))
            .collect()
    }

    /// Lanes of all ones or all zeros.
    pub(super) fn mask_to_lanes(&mut self, mask: Parts, shape: Shape) -> Parts {
        let vpmovm2 = by_lane(0xf3, [0x0f3828, 0x0f3838], shape.lane).with(NO_MEMORY);
        mask.into_iter()
            .map(|part| if part.class() == MASK { self.unary(vpmovm2, shape.size, part) } else { part })
            .collect()
    }

    pub(super) fn bits_of_mask(&mut self, parts: &[Reg], shape: Shape) -> Reg {
        if (shape.parts > 1 && shape.lane > 1) || (shape.lane == 2 && !self.isa.has_masks()) {
            let bytes = self.isa.shape(1, shape.lanes);
            let narrow = self.reshape_mask(parts.into(), shape, bytes);
            return self.bits_of_mask(&narrow, bytes);
        }
        let opcode = match shape.lane {
            _ if self.isa.has_masks() => KMOV_OUT,
            1 => packed(0x0fd7),
            lane => float(0x0f50, lane, false),
        };
        let words: Parts = parts
            .iter()
            .zip(0..)
            .map(|(&part, index)| {
                let size = if part.class() == MASK { CHUNK } else { shape.size };
                let bits = self.define(GENERAL, Instruction::new(opcode.with(NO_MEMORY), size).source(part));
                let bits = if parts.len() > 1 && part.class() == MASK {
                    self.extend_register(bits, shape.size, false, 8)
                } else {
                    bits
                };
                self.shift_by(BinOp::Shl, 8, bits, index * shape.lanes_per_part())
            })
            .collect();
        words.into_iter().reduce(|low, high| self.binary(Alu::Or.opcode(), 8, low, high)).expect("a part")
    }

    /// Each lane tests its bit, in a copy of the piece of the integer that holds it.
    pub(super) fn mask_of_bits(&mut self, bits: Reg, lanes: u32, lane: u32) -> Parts {
        let shape = self.isa.shape(lane, lanes);
        let (count, width) = (shape.size / lane, 8 * lane);
        let part = |part: u32| {
            let own = self.shift_by(BinOp::LShr, 8, bits, part * shape.lanes_per_part());
            if self.isa.has_masks() {
                return self.general_to_mask(own);
            }
            let copies = if count <= width {
                self.broadcast(own.into(), lane, shape.size)
            } else {
                let pieces = self.general_to_vector(own, 8);
                self.shuffle(
                    &[pieces],
                    shape.size,
                    lane,
                    &(0..count).map(|index| Some(index / width)).collect::<Vec<_>>(),
                )
            };
            let tested = self.pooled(&lane_bytes(lane, (0..count).map(|index| 1 << (index % width))));
            let picked = self.binary(PAND, shape.size, copies, tested);
            self.equal_lanes(lane, shape.size, picked, tested.into())
        };
        (0..shape.parts as u32).map(part).collect()
    }

    pub(super) fn mask_as_integer(&mut self, mask: Value) -> Reg {
        let Kind::Mask(lanes) = self.kind(mask) else { unreachable!("a mask") };
        let lane = self.natural_lane(mask, 0).unwrap_or(self.isa.mask_lane(lanes));
        let parts = self.mask(mask, lane);
        let bits = self.bits_of_mask(&parts, self.isa.shape(lane, lanes));
        if lanes == 1 { self.extend_register(bits, 1, false, 4) } else { bits }
    }

    /// That all lanes are on, or else that any is.
    pub(super) fn test_mask(&mut self, mask: Value, needs_all: bool) -> Condition {
        let lane = self.natural_lane(mask, 0).unwrap_or(self.isa.mask_lane(self.mask_shape(mask, 1).lanes));
        let (mut shape, mut parts) = (self.mask_shape(mask, lane), self.mask(mask, lane));
        let opposite: Option<Parts> = parts.iter().map(|part| self.opposites.get(part).copied()).collect();
        let (is_negated, needs_all) = (opposite.is_some(), needs_all != opposite.is_some());
        parts = opposite.unwrap_or(parts);
        if shape.is_full() {
            let op = if needs_all { BinOp::And } else { BinOp::Or };
            parts = parts.into_iter().reduce(|all, part| self.logic(op, shape.size, all, part)).into_iter().collect();
            // Any lane can be tested as its bytes.
            shape = if lane == 2 && !self.isa.has_masks() {
                self.isa.shape(1, shape.size)
            } else {
                self.isa.shape(lane, shape.lanes_per_part())
            };
        }
        let condition = if self.isa.has_masks() && parts.len() == 1 && matches!(shape.lanes, 8 | 16 | 32 | 64) {
            let kortest = opcode(if matches!(shape.lanes, 8 | 32) { 0x66 } else { 0 }, 0x0f98)
                .with(VEX | NO_MEMORY)
                .with_if(shape.lanes > 16, W);
            // `ktest` follows `kortest`. Its carry says what its zero flag would, had the first operand been negated.
            let (opcode, [left, right], code) = match self.conjunction(parts[0]).filter(|_| !needs_all) {
                Some((sides, true)) => (kortest.plus(1), sides, code::BELOW ^ 1),
                Some((sides, false)) => (kortest.plus(1), sides, code::NOT_EQUAL),
                None => (kortest, [parts[0]; 2], if needs_all { code::BELOW } else { code::NOT_EQUAL }),
            };
            self.set_flags(Instruction::new(opcode, CHUNK).first(Operand::reg_use(left)).source(right), code)
        } else {
            let (bits, size) = (self.bits_of_mask(&parts, shape), super::integers::word_size(shape.lanes));
            let is_clean = shape.is_full() && !self.isa.has_masks();
            let bits = if is_clean { bits } else { self.extend_register(bits, shape.lanes, false, size) };
            match (needs_all, i32::try_from(u64::MAX >> (64 - shape.lanes))) {
                (false, _) => self.test(bits, size),
                (true, Ok(all)) => self.compare_with_number(bits.into(), size, all, code::EQUAL),
                (true, Err(_)) => {
                    let signed = self.extend_register(bits, shape.lanes, true, size);
                    self.compare_with_number(signed.into(), size, -1, code::EQUAL)
                }
            }
        };
        if is_negated { condition.inverse() } else { condition }
    }
}
