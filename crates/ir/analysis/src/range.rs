//! Signed bounds on an integer of up to 64 bits, in every lane, unless it is poison.

use crate::View;
use lanewright_ir::{BinOp, CastOp, ConstantKind, Flags, Inst, IntPred, Intrinsic, Op, Value, ValueKind, int};
use smallvec::SmallVec;

/// How many values an induction over signs takes in.
const MAX_SIGN_WEB: usize = 24;

const MAX_DEPTH: u32 = 4;
const MAX_PHI_ENTRIES: usize = 4;

/// From `least` to `most`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub least: i128,
    pub most: i128,
    pub width: u32,
}

impl Range {
    pub fn full(width: u32) -> Range {
        Range { least: -(1 << (width - 1)), most: (1 << (width - 1)) - 1, width }
    }

    pub fn signed(self) -> (i128, i128) {
        (self.least, self.most)
    }

    pub fn unsigned(self) -> (i128, i128) {
        let modulus = 1i128 << self.width;
        match (self.least < 0, self.most < 0) {
            (false, _) => (self.least, self.most),
            (true, true) => (self.least + modulus, self.most + modulus),
            (true, false) => (0, modulus - 1),
        }
    }

    pub fn hull(self, other: Range) -> Range {
        Range { least: self.least.min(other.least), most: self.most.max(other.most), ..self }
    }

    /// What lies in both. Where nothing does, the value is poison or unreachable, and `self` will do.
    pub fn meet(self, other: Range) -> Range {
        let both = Range { least: self.least.max(other.least), most: self.most.min(other.most), ..self };
        if both.least <= both.most { both } else { self }
    }

    pub fn fits(self, width: u32) -> bool {
        int::fits_signed(self.least, width) && int::fits_signed(self.most, width)
    }

    /// The result of a comparison, if it is the same for all values of the two ranges.
    pub fn compare(self, pred: IntPred, other: Range) -> Option<bool> {
        let bounds = if pred.is_signed() || pred.is_equality() { Range::signed } else { Range::unsigned };
        let ((a_least, a_most), (b_least, b_most)) = (bounds(self), bounds(other));
        let possible = u8::from(a_least <= b_most && b_least <= a_most)
            | u8::from(a_most > b_least) << 1
            | u8::from(a_least < b_most) << 2;
        [true, false]
            .into_iter()
            .find(|&result| possible & if result { !pred.outcomes() } else { pred.outcomes() } == 0)
    }

    /// The bounds of a sum, difference or product computed without wrapping.
    pub fn exact(op: BinOp, a: Range, b: Range) -> Option<Range> {
        let ends = match op {
            BinOp::Add => [a.least + b.least, a.most + b.most, a.least + b.least, a.most + b.most],
            BinOp::Sub => [a.least - b.most, a.most - b.least, a.least - b.most, a.most - b.least],
            BinOp::Mul => [a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most],
            BinOp::Shl if b.least >= 0 && b.most < i128::from(a.width) => {
                [a.least << b.least, a.least << b.most, a.most << b.least, a.most << b.most]
            }
            _ => return None,
        };
        Some(Range { least: ends.into_iter().min()?, most: ends.into_iter().max()?, width: a.width })
    }
}

impl View<'_> {
    /// Nothing for a value that is no integer, or is too wide.
    pub fn range(self, value: Value) -> Option<Range> {
        let width = self.cx.int_bits(self.type_of(value)).filter(|&width| width <= 64)?;
        let by_structure = self.range_within(value, width, MAX_DEPTH);
        if by_structure.least == by_structure.most {
            return Some(by_structure);
        }
        let (known, sign) = (self.known_bits_within(value, MAX_DEPTH), int::sign_bit(width) as u64);
        let least = known.ones | known.possible() & sign;
        let most = known.possible() & !(sign & !known.ones);
        Some(by_structure.meet(Range {
            least: int::signed(least.into(), width),
            most: int::signed(most.into(), width),
            width,
        }))
    }

    pub fn is_non_negative(self, value: Value) -> bool {
        self.range(value).is_some_and(|range| range.least >= 0)
    }

    /// The same by induction, round any cycles of phis. It looks further, and takes longer.
    pub fn stays_non_negative(self, value: Value) -> bool {
        let (mut seen, mut next) = (SmallVec::<[Value; MAX_SIGN_WEB]>::from_slice(&[value]), 0);
        while let Some(&value) = seen.get(next) {
            next += 1;
            let is_exact = value.as_inst().is_some_and(|inst| self.flags(inst).has(Flags::NSW));
            let sources = match self.definition(value) {
                _ if self.is_non_negative(value) => continue,
                Some((Op::Phi | Op::Cast(CastOp::SExt) | Op::Binary(BinOp::SDiv | BinOp::Or | BinOp::Xor), all)) => all,
                Some((Op::Binary(BinOp::Add | BinOp::Mul), both)) if is_exact => both,
                Some((Op::Binary(BinOp::Shl) | Op::Cast(CastOp::Trunc), operands)) if is_exact => &operands[..1],
                Some((Op::Binary(BinOp::SRem | BinOp::AShr), operands)) => &operands[..1],
                Some((Op::Select, [_, arms @ ..])) => arms,
                _ => return false,
            };
            for source in sources {
                if !seen.contains(source) {
                    if seen.len() == MAX_SIGN_WEB {
                        return false;
                    }
                    seen.push(*source);
                }
            }
        }
        true
    }

    fn range_within(self, value: Value, width: u32, depth: u32) -> Range {
        let found = match value.kind() {
            ValueKind::Constant(constant) => match self.cx.lane_kind(constant) {
                Some(&ConstantKind::Int(bits)) => {
                    Some(Range { least: int::signed(bits, width), most: int::signed(bits, width), width })
                }
                Some(ConstantKind::Aggregate(lanes)) => {
                    lanes.iter().map(|&lane| self.range_within(lane.into(), width, 0)).reduce(Range::hull)
                }
                _ => None,
            },
            ValueKind::Inst(inst) if depth > 0 => self.result_range(inst, width, depth - 1),
            ValueKind::Argument(_) => self.promised_range(value, width),
            _ => None,
        };
        found.filter(|range| range.fits(width)).map_or(Range::full(width), |range| Range { width, ..range })
    }

    fn promised_range(self, value: Value, width: u32) -> Option<Range> {
        let (low, high) = self.stated_range(value)?;
        let (least, most) = (int::signed(low, width), int::signed(high.wrapping_sub(1), width));
        (low != high && least <= most).then_some(Range { least, most, width })
    }

    fn result_range(self, inst: Inst, width: u32, depth: u32) -> Option<Range> {
        if self.is_phi(inst) {
            let entry = |(from, value)| {
                let range = self.range_within(value, width, depth.min(1));
                self.tested_on_entry(inst, from, value).map_or(range, |tested| tested.within(range))
            };
            let is_small = self.operands(inst).len() <= MAX_PHI_ENTRIES;
            return is_small.then(|| self.incoming(inst).map(entry).reduce(Range::hull))?;
        }
        self.range_of_operation(inst, width, &|value: Value| {
            let width = self.cx.int_bits(self.type_of(value)).filter(|&width| width <= 64)?;
            Some(self.range_within(value, width, depth))
        })
    }

    /// The range of a result that is no phi, for one who knows more of the operands.
    pub fn range_given(self, inst: Inst, of: &impl Fn(Value) -> Option<Range>) -> Option<Range> {
        let width = self.cx.int_bits(self.type_of(inst)).filter(|&width| width <= 64)?;
        self.range_of_operation(inst, width, of).filter(|range| range.fits(width)).map(|range| Range { width, ..range })
    }

    fn range_of_operation(self, inst: Inst, width: u32, of: &impl Fn(Value) -> Option<Range>) -> Option<Range> {
        let operand = |index: usize| of(self.operand(inst, index));
        let between = |least: i128, most: i128| Some(Range { least, most, width });
        match self.op(inst) {
            Op::Binary(op) => {
                let (a, b) = (operand(0)?, operand(1)?);
                let count = (b.least == b.most && (0..i128::from(width)).contains(&b.least)).then_some(b.least);
                match op {
                    BinOp::And if a.least >= 0 || b.least >= 0 => between(0, a.unsigned().1.min(b.unsigned().1)),
                    BinOp::AShr => between(a.least >> count?, a.most >> count?),
                    BinOp::LShr => between(a.unsigned().0 >> count?, a.unsigned().1 >> count?),
                    BinOp::UDiv => between(0, a.unsigned().1 / b.unsigned().0.max(1)),
                    BinOp::URem => between(0, a.unsigned().1.min((b.unsigned().1 - 1).max(0))),
                    BinOp::SDiv if b.least > 0 => between((a.least / b.least).min(0), (a.most / b.least).max(0)),
                    BinOp::SRem => {
                        let limit = (b.most.max(-b.least) - 1).max(0);
                        between(a.least.clamp(-limit, 0), a.most.clamp(0, limit))
                    }
                    _ if self.flags(inst).has(Flags::NSW) => Some(Range::full(width).meet(Range::exact(op, a, b)?)),
                    _ => Range::exact(op, a, b),
                }
            }
            Op::Cast(CastOp::SExt | CastOp::Trunc) | Op::ExtractElement => operand(0),
            Op::Cast(CastOp::ZExt) => operand(0).and_then(|x| between(x.unsigned().0, x.unsigned().1)),
            Op::Intrinsic(Intrinsic::Abs, _) => operand(0).and_then(|x| between(0, x.most.max(-x.least))),
            Op::Select => Some(operand(1)?.hull(operand(2)?)),
            Op::Shuffle(_) => of(self.as_splat(inst.into())?),
            Op::Intrinsic(bound @ (Intrinsic::SMin | Intrinsic::SMax), _) => {
                let (a, b, pick) =
                    (operand(0)?, operand(1)?, if bound == Intrinsic::SMin { i128::min } else { i128::max });
                between(pick(a.least, b.least), pick(a.most, b.most))
            }
            Op::Intrinsic(Intrinsic::UMin, _) => {
                let (a, b) = (operand(0)?.unsigned(), operand(1)?.unsigned());
                between(a.0.min(b.0), a.1.min(b.1))
            }
            Op::Intrinsic(Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz, _) => between(0, width.into()),
            Op::Intrinsic(Intrinsic::SCmp | Intrinsic::UCmp, _) => between(-1, 1),
            Op::Load(_) | Op::Call(_) | Op::Invoke(_) => self.promised_range(inst.into(), width),
            _ => None,
        }
    }
}
