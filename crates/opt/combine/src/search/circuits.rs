//! Each operation as boolean functions of its operands' bits, with one more that says when it is poison.

use super::bdd::{Bit, Diagrams};
use super::term::{FLOAT_CLASSES, Sort, Term, forbidden_classes};
use lanewright_ir::{BinOp, CastOp, Flags, IntPred, Intrinsic, Op};

/// The lowest bit first.
pub(super) type Word = Vec<Bit>;

#[derive(Clone)]
pub(super) struct Symbolic {
    pub bits: Word,
    pub poison: Bit,
}

pub(super) fn constant(value: u64, width: usize) -> Word {
    (0..width).map(|at| Bit::of(at < 64 && value >> at & 1 != 0)).collect()
}

fn sign(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

fn resized(word: &[Bit], width: usize, is_signed: bool) -> Word {
    let fill = if is_signed { sign(word) } else { Bit::FALSE };
    word.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

fn with_sign(word: &[Bit], sign: Bit) -> Word {
    [&word[..word.len() - 1], &[sign]].concat()
}

impl Diagrams {
    fn bitwise(&mut self, a: &[Bit], b: &[Bit], mut gate: impl FnMut(&mut Self, Bit, Bit) -> Bit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn choose(&mut self, condition: Bit, a: &[Bit], b: &[Bit]) -> Word {
        self.bitwise(a, b, |d, a, b| d.select(condition, a, b))
    }

    fn any(&mut self, bits: &[Bit]) -> Bit {
        bits.iter().fold(Bit::FALSE, |sum, &bit| self.or(bit, sum))
    }

    pub fn differ(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let differences = self.bitwise(a, b, Self::xor);
        self.any(&differences)
    }

    fn less(&mut self, a: &[Bit], b: &[Bit], is_signed: bool) -> Bit {
        (0..a.len()).fold(Bit::FALSE, |below, at| {
            let differs = self.xor(a[at], b[at]);
            self.select(differs, if is_signed && at + 1 == a.len() { a[at] } else { b[at] }, below)
        })
    }

    fn compare(&mut self, pred: IntPred, a: &[Bit], b: &[Bit]) -> Bit {
        match pred.unsigned() {
            IntPred::Ne => self.differ(a, b),
            IntPred::Ult => self.less(a, b, pred.is_signed()),
            IntPred::Ugt => self.less(b, a, pred.is_signed()),
            _ => {
                let opposite = self.compare(pred.inverse(), a, b);
                self.not(opposite)
            }
        }
    }

    fn sum(&mut self, a: &[Bit], b: &[Bit], subtracts: bool) -> Word {
        let mut carry = Bit::of(subtracts);
        self.bitwise(a, b, |d, a, b| {
            let b = if subtracts { d.not(b) } else { b };
            let differs = d.xor(a, b);
            let bit = d.xor(differs, carry);
            carry = d.select(differs, carry, a);
            bit
        })
    }

    fn negated_if(&mut self, condition: Bit, word: &[Bit]) -> Word {
        let negated = self.sum(&constant(0, word.len()), word, true);
        self.choose(condition, &negated, word)
    }

    fn product(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        // A negative constant has many ones, and its negation few.
        if sign(b) == Bit::TRUE && b[..b.len() - 1].ends_with(&[Bit::TRUE]) {
            let positive = self.negated_if(Bit::TRUE, b);
            if sign(&positive) == Bit::FALSE {
                let product = self.product(a, &positive);
                return self.negated_if(Bit::TRUE, &product);
            }
        }
        let mut total = constant(0, a.len());
        for (at, &bit) in b.iter().enumerate().filter(|item| *item.1 != Bit::FALSE) {
            let row: Word =
                (0..a.len()).map(|to| if to < at { Bit::FALSE } else { self.and(bit, a[to - at]) }).collect();
            total = self.sum(&total, &row, false);
        }
        total
    }

    fn wrapping(&mut self, op: BinOp, a: &[Bit], b: &[Bit]) -> Word {
        if op == BinOp::Mul { self.product(a, b) } else { self.sum(a, b, op == BinOp::Sub) }
    }

    fn overflows(&mut self, op: BinOp, a: &[Bit], b: &[Bit], is_signed: bool) -> Bit {
        let wide = if op == BinOp::Mul { 2 * a.len() } else { a.len() + 1 };
        let exact = self.wrapping(op, &resized(a, wide, is_signed), &resized(b, wide, is_signed));
        self.differ(&exact, &resized(&exact[..a.len()], wide, is_signed))
    }

    /// The unsigned quotient and remainder.
    fn divide(&mut self, a: &[Bit], b: &[Bit]) -> (Word, Word) {
        let (width, divisor) = (a.len(), resized(b, a.len() + 1, false));
        let (mut quotient, mut rest) = (constant(0, width), constant(0, width));
        for at in (0..width).rev() {
            rest.insert(0, a[at]);
            quotient[at] = self.compare(IntPred::Uge, &rest, &divisor);
            let reduced = self.sum(&rest, &divisor, true);
            rest = self.choose(quotient[at], &reduced[..width], &rest);
        }
        (quotient, rest)
    }

    /// By an amount below the width.
    fn shift(&mut self, op: BinOp, word: &[Bit], amount: &[Bit]) -> Word {
        let (width, fill) = (word.len(), if op == BinOp::AShr { sign(word) } else { Bit::FALSE });
        let stages = (0..).map(|stage| 1usize << stage).take_while(|&step| step < width).zip(amount);
        stages.fold(word.to_vec(), |word, (step, &bit)| {
            let from = |at: usize| if op == BinOp::Shl { at.wrapping_sub(step) } else { at + step };
            let moved: Word = (0..width).map(|at| word.get(from(at)).copied().unwrap_or(fill)).collect();
            self.choose(bit, &moved, &word)
        })
    }

    /// Adds to `faults` the conditions that make the result poison or the operation undefined.
    fn binary(&mut self, op: BinOp, flags: Flags, a: &[Bit], b: &[Bit], faults: &mut Word) -> Word {
        let width = a.len();
        let wrap_flags = [(Flags::NUW, false), (Flags::NSW, true)].into_iter().filter(|row| flags.has(row.0));
        match op {
            BinOp::And => self.bitwise(a, b, Self::and),
            BinOp::Xor => self.bitwise(a, b, Self::xor),
            BinOp::Or => {
                if flags.has(Flags::DISJOINT) {
                    faults.extend(self.bitwise(a, b, Self::and));
                }
                self.bitwise(a, b, Self::or)
            }
            BinOp::Add | BinOp::Sub | BinOp::Mul => {
                faults.extend(wrap_flags.map(|(_, is_signed)| self.overflows(op, a, b, is_signed)));
                self.wrapping(op, a, b)
            }
            BinOp::Shl | BinOp::LShr | BinOp::AShr => {
                faults.push(self.less(&constant(width as u64 - 1, width), b, false));
                let result = self.shift(op, a, b);
                let ways_back = wrap_flags.map(|(_, is_signed)| if is_signed { BinOp::AShr } else { BinOp::LShr });
                for back in ways_back.chain(flags.has(Flags::EXACT).then_some(BinOp::Shl)) {
                    let restored = self.shift(back, &result, b);
                    faults.push(self.differ(&restored, a));
                }
                result
            }
            _ => {
                let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
                let [a_sign, b_sign] = [a, b].map(|word| if is_signed { sign(word) } else { Bit::FALSE });
                let (dividend, divisor) = (self.negated_if(a_sign, a), self.negated_if(b_sign, b));
                let (quotient, rest) = self.divide(&dividend, &divisor);
                let both_negative = self.and(a_sign, b_sign);
                faults.push(self.compare(IntPred::Eq, b, &constant(0, width)));
                faults.push(self.and(both_negative, sign(&quotient)));
                faults.extend(rest.iter().filter(|_| flags.has(Flags::EXACT)));
                if matches!(op, BinOp::URem | BinOp::SRem) {
                    return self.negated_if(a_sign, &rest);
                }
                let is_negative = self.xor(a_sign, b_sign);
                self.negated_if(is_negative, &quotient)
            }
        }
    }

    /// Whether a float is in one of the classes of a mask.
    fn has_class(&mut self, sort: Sort, word: &[Bit], classes: u64) -> Bit {
        let magnitude = with_sign(word, Bit::FALSE);
        let mut result = Bit::FALSE;
        for (least, by_sign) in std::iter::once(0).chain(sort.thresholds()).zip(FLOAT_CLASSES) {
            let [positive, negative] = by_sign.map(|class| Bit::of(classes >> class & 1 != 0));
            let is_wanted = self.select(sign(word), negative, positive);
            let is_below = self.less(&magnitude, &constant(least, word.len()), false);
            result = self.select(is_below, result, is_wanted);
        }
        result
    }

    /// `outcomes` is a float predicate as a number.
    fn compare_floats(&mut self, outcomes: u8, sort: Sort, a: &[Bit], b: &[Bit]) -> Bit {
        let [equal, greater, less, unordered] = [1, 2, 4, 8].map(|outcome| Bit::of(outcomes & outcome != 0));
        let [x, y] = [a, b].map(|word| with_sign(word, Bit::FALSE));
        let (is_smaller, is_larger) = (self.less(&x, &y, false), self.less(&y, &x, false));
        let [if_above, if_below] = [(less, greater), (greater, less)].map(|(yes, no)| self.select(sign(a), yes, no));
        let unless_smaller = self.select(is_larger, if_above, equal);
        let same_signs = self.select(is_smaller, if_below, unless_smaller);
        let either = self.bitwise(&x, &y, Self::or);
        let is_nonzero = self.any(&either);
        let opposite_signs = self.select(is_nonzero, if_above, equal);
        let signs_differ = self.xor(sign(a), sign(b));
        let ordered = self.select(signs_differ, opposite_signs, same_signs);
        let nans = [a, b].map(|word| self.has_class(sort, word, forbidden_classes(Flags::NNAN)));
        let has_nan = self.any(&nans);
        self.select(has_nan, unordered, ordered)
    }

    fn intrinsic(&mut self, term: &Term, intrinsic: Intrinsic, [a, b, c]: [&[Bit]; 3], faults: &mut Word) -> Word {
        use Intrinsic::*;
        let (width, to) = (a.len(), term.sort.width as usize);
        match intrinsic {
            Abs => {
                let result = self.negated_if(sign(a), a);
                faults.push(self.and(b[0], sign(&result)));
                result
            }
            SMin | SMax | UMin | UMax => {
                let is_less = self.less(a, b, matches!(intrinsic, SMin | SMax));
                if matches!(intrinsic, SMin | UMin) { self.choose(is_less, a, b) } else { self.choose(is_less, b, a) }
            }
            SCmp | UCmp => resized(&[self.differ(a, b), self.less(a, b, intrinsic == SCmp)], to, true),
            Ctpop => {
                let digits = width.ilog2() as usize + 1;
                let count = |count: Word, &bit: &Bit| self.sum(&count, &resized(&[bit], digits, false), false);
                resized(&a.iter().fold(constant(0, digits), count), width, false)
            }
            Ctlz | Cttz => {
                let is_nonzero = self.any(a);
                faults.push(self.without(b[0], is_nonzero));
                (0..width).rev().fold(constant(width as u64, width), |count, zeros| {
                    let bit = a[if intrinsic == Cttz { zeros } else { width - 1 - zeros }];
                    self.choose(bit, &constant(zeros as u64, width), &count)
                })
            }
            Bswap => a.rchunks(8).flatten().copied().collect(),
            BitReverse => a.iter().rev().copied().collect(),
            Fshl | Fshr => {
                let amount = match width.is_power_of_two() {
                    true => c[..width.ilog2() as usize].to_vec(),
                    false => self.divide(c, &constant(width as u64, width)).1,
                };
                let (op, start) = if intrinsic == Fshl { (BinOp::Shl, width) } else { (BinOp::LShr, 0) };
                self.shift(op, &[b, a].concat(), &amount)[start..start + width].to_vec()
            }
            SAddSat | SSubSat | UAddSat | USubSat => {
                let op = if matches!(intrinsic, SAddSat | UAddSat) { BinOp::Add } else { BinOp::Sub };
                let is_signed = matches!(intrinsic, SAddSat | SSubSat);
                let fill = if is_signed { self.not(sign(a)) } else { Bit::of(op == BinOp::Add) };
                let limit = with_sign(&vec![fill; width], if is_signed { sign(a) } else { fill });
                let (result, overflows) = (self.wrapping(op, a, b), self.overflows(op, a, b, is_signed));
                self.choose(overflows, &limit, &result)
            }
            Fabs => with_sign(a, Bit::FALSE),
            CopySign => with_sign(a, sign(b)),
            IsFpClass => {
                let classes = b.iter().rev().fold(0, |mask, &bit| mask << 1 | u64::from(bit == Bit::TRUE));
                vec![self.has_class(term.from, a, classes)]
            }
            _ => {
                let (op, flag) = intrinsic.overflow_check().expect("the search knows no other intrinsic");
                [self.wrapping(op, a, b), vec![self.overflows(op, a, b, flag == Flags::NSW)]].concat()
            }
        }
    }

    pub fn apply(&mut self, term: &Term, operands: &[Symbolic; 3]) -> Symbolic {
        let words @ [a, b, c] = operands.each_ref().map(|operand| &operand.bits[..]);
        let (mut faults, flags): (Word, _) = (operands.iter().map(|operand| operand.poison).collect(), term.flags);
        let bits = match term.op {
            Op::Binary(op) => self.binary(op, flags, a, b, &mut faults),
            Op::ICmp(pred) => {
                faults.extend(flags.has(Flags::SAMESIGN).then(|| self.xor(sign(a), sign(b))));
                vec![self.compare(pred, a, b)]
            }
            Op::FCmp(pred) => vec![self.compare_floats(pred as u8, term.from, a, b)],
            Op::Select => {
                faults = vec![faults[0], self.select(a[0], faults[1], faults[2])];
                self.choose(a[0], b, c)
            }
            Op::Cast(op) => {
                let result = resized(a, term.sort.width as usize, op == CastOp::SExt);
                for (_, is_signed) in
                    [(Flags::NUW, false), (Flags::NSW, true)].into_iter().filter(|row| flags.has(row.0))
                {
                    faults.push(self.differ(&resized(&result, a.len(), is_signed), a));
                }
                faults.extend(flags.has(Flags::NNEG).then(|| sign(a)));
                result
            }
            Op::ExtractValue(_) if term.takes_overflow => vec![sign(a)],
            Op::ExtractValue(_) => a[..a.len() - 1].to_vec(),
            Op::FNeg => with_sign(a, self.not(sign(a))),
            Op::Intrinsic(intrinsic, _) => self.intrinsic(term, intrinsic, words, &mut faults),
            _ => unreachable!("the search knows no other operation"),
        };
        let forbidden = forbidden_classes(flags);
        if forbidden != 0 {
            let floats = words[..term.float_operands()].iter().copied().chain((bits.len() > 1).then_some(&bits[..]));
            faults.extend(floats.map(|word| self.has_class(term.from, word, forbidden)));
        }
        Symbolic { bits, poison: self.any(&faults) }
    }
}
