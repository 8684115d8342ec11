//! Conditions in the flags, and the choices that they make.

use super::integers::word_size;
use super::{Parts, Selector};
use crate::isa::{CHUNK, GENERAL, Kind, VECTOR};
use crate::mir::{Instruction, Reg, Rm};
use crate::opcodes::*;
use lanewright_ir::{BinOp, CastOp, FloatPred, Inst, IntPred, Intrinsic, Op, Value};
use regalloc2::Operand;
use smallvec::smallvec;

/// Nothing that changes the flags may come between it and its readers.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub code: u8,
    pub setter: u32,
}

impl Condition {
    pub fn inverse(self) -> Condition {
        Condition { code: self.code ^ 1, ..self }
    }

    pub fn read_by(self, instruction: Instruction) -> Instruction {
        Instruction { flags_from: Some(self.setter), ..instruction }
    }
}

/// The other predicates are the inverses.
const INTEGER_CODES: [(IntPred, u8); 5] = [
    (IntPred::Eq, code::EQUAL),
    (IntPred::Ult, code::BELOW),
    (IntPred::Ugt, code::ABOVE),
    (IntPred::Slt, code::LESS),
    (IntPred::Sgt, code::GREATER),
];
/// After `ucomiss`. The others are these inverted or swapped, but for `oeq` and `une`, which need two flags.
const FLOAT_CODES: [(FloatPred, u8); 4] = [
    (FloatPred::Ueq, code::EQUAL),
    (FloatPred::Ult, code::BELOW),
    (FloatPred::Ogt, code::ABOVE),
    (FloatPred::Uno, code::PARITY),
];

fn code_for<P: PartialEq + Copy>(table: &[(P, u8)], pred: P, inverse: P) -> Option<u8> {
    table.iter().find(|row| row.0 == pred || row.0 == inverse).map(|row| row.1 ^ u8::from(row.0 == inverse))
}

impl Selector<'_> {
    pub(super) fn set_flags(&mut self, instruction: Instruction, code: u8) -> Condition {
        self.push(instruction);
        Condition { code, setter: self.out.instructions.len() as u32 - 1 }
    }

    /// That it is not zero.
    pub(super) fn test(&mut self, value: Reg, size: u32) -> Condition {
        let mut instruction = Instruction::new(TEST, size);
        let operand = instruction.add(Operand::reg_use(value));
        self.set_flags(Instruction { first: Some(operand), rm: Some(Rm::Reg(operand)), ..instruction }, code::NOT_EQUAL)
    }

    pub(super) fn compare_with_number(&mut self, left: Rm, size: u32, number: i32, code: u8) -> Condition {
        match left {
            Rm::Reg(reg) if number == 0 => Condition { code, ..self.test(reg, size) },
            _ => self.set_flags(
                Instruction::new(Alu::Compare.with_immediate(number, size), size)
                    .source(left)
                    .immediate(i64::from(number)),
                code,
            ),
        }
    }

    /// `x == 0` or `x == -1`, where `x` is the bits of a mask, or some bits of an integer.
    fn test_for_equality(&mut self, left: Value, number: i64) -> Option<Condition> {
        match self.local(left)? {
            (Op::Cast(CastOp::BitCast), &[mask])
                if matches!(number, 0 | -1) && matches!(self.kind(mask), Kind::Mask(_)) =>
            {
                let condition = self.test_mask(mask, number != 0);
                Some(if number == 0 { condition.inverse() } else { condition })
            }
            (Op::Cast(CastOp::ZExt), &[narrow]) if number == 0 => self.test_for_equality(narrow, 0),
            (Op::Binary(BinOp::And), &[value, bits])
                if number == 0 && self.f.has_one_use(left) && self.bits(left) <= 64 =>
            {
                let (bits, value) = (i32::try_from(self.cx.as_int(bits)?).ok()?, self.reg(value));
                Some(self.set_flags(
                    Instruction::new(TEST_IMMEDIATE, 4).source(value).immediate(i64::from(bits)),
                    code::EQUAL,
                ))
            }
            _ => None,
        }
    }

    fn compare_integers(&mut self, pred: IntPred, left: Value, right: Value) -> Condition {
        if left.is_constant() && !right.is_constant() {
            return self.compare_integers(pred.swapped(), right, left);
        }
        let (bits, number, code) = (
            self.bits(left),
            self.cx.as_i64(right),
            code_for(&INTEGER_CODES, pred, pred.inverse()).expect("a predicate"),
        );
        let special = number.filter(|_| pred.is_equality()).and_then(|number| self.test_for_equality(left, number));
        if let Some(equal) = special.or_else(|| (bits > 64).then(|| self.wide_equality(left, right))) {
            return if pred == IntPred::Eq { equal } else { equal.inverse() };
        }
        let (size, left, right) = match (bits, number.and_then(|number| i32::try_from(number).ok())) {
            (8 | 16 | 32 | 64, Some(number)) => {
                let left = self.source(left, bits / 8);
                return self.compare_with_number(left, bits / 8, number, code);
            }
            (8 | 16 | 32 | 64, None) => (bits / 8, self.reg(left), self.source(right, bits / 8)),
            _ => {
                let [left, right] = [left, right].map(|side| self.extended(side, pred.is_signed(), word_size(bits)));
                (word_size(bits), left, right.into())
            }
        };
        self.set_flags(Instruction::new(Alu::Compare.opcode(), size).first(Operand::reg_use(left)).source(right), code)
    }

    fn compare_floats(&mut self, pred: FloatPred, left: Value, right: Value) -> Condition {
        if matches!(pred, FloatPred::Oeq | FloatPred::Une) {
            let equal = self.compare_floats(FloatPred::Ueq, left, right);
            let [equal, ordered] = [equal, Condition { code: code::PARITY ^ 1, ..equal }].map(|condition| {
                self.define(GENERAL, condition.read_by(Instruction::new(SET.plus(condition.code), 4)))
            });
            let code = if pred == FloatPred::Oeq { code::NOT_EQUAL } else { code::EQUAL };
            return self.set_flags(Instruction::new(TEST, 1).first(Operand::reg_use(equal)).source(ordered), code);
        }
        let Some(code) = code_for(&FLOAT_CODES, pred, pred.inverse()) else {
            return self.compare_floats(pred.swapped(), right, left);
        };
        let (lane, left, right) = (self.shape(left).lane, self.reg(left), self.float_sources(right)[0]);
        let ucomis = opcode(if lane == 8 { 0x66 } else { 0 }, 0x0f2e).with_if(lane == 8, EW);
        self.set_flags(Instruction::new(ucomis, CHUNK).first(Operand::reg_use(left)).source(right), code)
    }

    fn comparison(&mut self, op: Op, operands: &[Value]) -> Option<Condition> {
        Some(match op {
            Op::ICmp(pred) => self.compare_integers(pred, operands[0], operands[1]),
            Op::FCmp(pred) => self.compare_floats(pred, operands[0], operands[1]),
            Op::Intrinsic(id @ (Intrinsic::ReduceOr | Intrinsic::ReduceAnd), _) => {
                self.test_mask(operands[0], id == Intrinsic::ReduceAnd)
            }
            _ => return None,
        })
    }

    pub(super) fn condition(&mut self, value: Value) -> Condition {
        if let Some(opposite) = self.f.as_not(value).filter(|&opposite| self.f.as_not(opposite).is_none()) {
            return self.condition(opposite).inverse();
        }
        let definition = match self.f.definition(value) {
            Some((Op::Freeze, &[inner])) if matches!(self.f.definition(inner), Some((Op::ICmp(_), _))) => {
                return self.condition(inner);
            }
            // To compare again costs no more than to test what the comparison gave.
            Some((Op::ICmp(_), &[left, right]))
                if right.is_constant() && self.local(value).is_none() && self.bits(left) <= 64 =>
            {
                self.f.body.definition(value)
            }
            _ => self.local(value),
        };
        if let Some((Op::Binary(BinOp::And), &[left, right])) = definition {
            let (left, right) = (self.reg(left), self.reg(right));
            return self
                .set_flags(Instruction::new(TEST, 4).first(Operand::reg_use(left)).source(right), code::NOT_EQUAL);
        }
        definition.and_then(|(op, operands)| self.comparison(op, operands)).unwrap_or_else(|| {
            let reg = self.reg(value);
            self.test(reg, 4)
        })
    }

    pub(super) fn condition_as_number(&mut self, condition: Condition) -> Reg {
        let byte = self.define(GENERAL, condition.read_by(Instruction::new(SET.plus(condition.code), 4)));
        self.unary(MOVZX_BYTE, 4, byte)
    }

    pub(super) fn truth(&mut self, inst: Inst) -> Parts {
        let condition = self.comparison(self.f.op(inst), self.f.body.operands(inst)).expect("a comparison");
        smallvec![self.condition_as_number(condition)]
    }

    pub(super) fn move_if(&mut self, condition: Condition, size: u32, if_true: Reg, if_false: Reg) -> Reg {
        self.overwrite(if_false, condition.read_by(Instruction::new(CMOV.plus(condition.code), size).source(if_true)))
    }

    pub(super) fn select(&mut self, condition: Value, arms: [Value; 2]) -> Parts {
        let kind = self.kind(arms[0]);
        if let Some(parts) = self.select_floats(condition, arms) {
            return parts;
        }
        match (self.kind(condition), kind) {
            (Kind::Mask(_), Kind::Mask(_)) => return self.select_masks(condition, arms),
            (Kind::Mask(_), Kind::Vector(shape)) => {
                if let Some(parts) =
                    self.select_as_shuffle(shape).or_else(|| self.select_by_signs(condition, arms, shape))
                {
                    return parts;
                }
                let mask = self.mask(condition, shape.lane);
                let mut parts = self.blend_values(&mask, arms, shape);
                // A constant mask may take a whole register from one side.
                let lanes = condition.as_constant().and_then(|constant| self.cx.members(constant)).unwrap_or_default();
                for (part, lanes) in lanes.chunks(shape.lanes_per_part() as usize).enumerate() {
                    if lanes.iter().all(|&lane| lane == lanes[0]) {
                        parts[part] = self.parts(arms[usize::from(self.cx.is_zero(lanes[0]))])[part];
                    }
                }
                return parts;
            }
            (_, Kind::Integer(1)) if self.cx.is_zero(arms[1]) => {
                let [first, second] = [condition, arms[0]].map(|side| self.reg(side));
                return smallvec![self.binary(Alu::And.opcode(), 4, first, second)];
            }
            (_, Kind::Integer(bits @ ..=64)) => {
                let ([if_true, if_false], keeps_false) =
                    (arms.map(|arm| self.reg(arm)), self.dies(arms[1]) || !self.dies(arms[0]));
                let (condition, size) = (self.condition(condition), word_size(bits));
                return smallvec![if keeps_false {
                    self.move_if(condition, size, if_true, if_false)
                } else {
                    self.move_if(condition.inverse(), size, if_false, if_true)
                }];
            }
            _ => {}
        }
        // Each part is chosen by a mask that is all on or all off.
        let ([if_true, if_false], all) = (arms.map(|arm| self.parts(arm)), self.extended(condition, true, 8));
        let size = self.leaves(self.f.type_of(arms[0])).into_iter().map(|leaf| match self.kind_of(leaf.0) {
            Kind::Vector(shape) => shape.size,
            Kind::Mask(lanes) => self.isa.shape(self.isa.mask_lane(lanes), lanes).size,
            _ => CHUNK,
        });
        let size = size.max().unwrap_or(CHUNK);
        let mask = if self.isa.has_masks() { self.general_to_mask(all) } else { self.broadcast(all.into(), 4, size) };
        let part = |(if_true, if_false): (Reg, Reg)| match if_true.class() {
            GENERAL => {
                let condition = self.test(all, 4);
                self.move_if(condition, 8, if_true, if_false)
            }
            VECTOR => self.blend(mask, 4, size, if_true.into(), if_false),
            _ => self.blend_masks(mask, size, if_true, if_false),
        };
        if_true.into_iter().zip(if_false).map(part).collect()
    }
}
