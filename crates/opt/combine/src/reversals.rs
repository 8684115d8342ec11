//! Shifts and masks that only reverse the bytes or the bits of one value become `bswap` or `bitreverse`.

use crate::combiner::Change;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, CastOp, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_VALUES: usize = 72;
/// Marks a bit that is 0.
const CLEAR: u8 = u8::MAX;

/// Which bit of one value each bit is.
#[derive(Clone, Copy)]
struct Origins {
    source: Value,
    bits: [u8; 64],
}

impl Origins {
    fn moved(self, width: usize, from: impl Fn(usize) -> Option<usize>) -> Origins {
        let bit = |index: usize| {
            from(index).filter(|&from| index < width && from < self.bits.len()).map_or(CLEAR, |from| self.bits[from])
        };
        Origins { bits: std::array::from_fn(bit), ..self }
    }

    fn merged(self, other: Origins) -> Option<Origins> {
        let is_apart = self.bits.iter().zip(other.bits).all(|(&own, other)| own == CLEAR || other == CLEAR);
        let bits = std::array::from_fn(|index| self.bits[index].min(other.bits[index]));
        (self.source == other.source && is_apart).then_some(Origins { bits, ..self })
    }
}

struct Tracer<'a> {
    f: View<'a>,
    known: SmallVec<[(Value, Origins); 8]>,
    steps: usize,
}

impl Tracer<'_> {
    fn through(&mut self, value: Value, width: usize) -> Option<Origins> {
        let (op, operands) = self.f.body.definition(value).filter(|_| self.steps < MAX_VALUES)?;
        let constant = operands.last().and_then(|&last| self.f.cx.as_int(last));
        let count = constant.filter(|&count| count < width as u128).map(|count| count as usize);
        let (from, own) = (operands.first().copied()?, |tracer: &mut Self, index: usize| tracer.trace(operands[index]));
        Some(match op {
            Op::Binary(BinOp::Or) if constant.is_none() => own(self, 0)?.merged(own(self, 1)?)?,
            Op::Binary(BinOp::Shl) => {
                count.and_then(|count| Some(own(self, 0)?.moved(width, |bit| bit.checked_sub(count))))?
            }
            Op::Binary(BinOp::LShr) => {
                count.and_then(|count| Some(own(self, 0)?.moved(width, |bit| Some(bit + count))))?
            }
            Op::Binary(BinOp::And) => constant
                .and_then(|mask| Some(own(self, 0)?.moved(width, |bit| (mask >> bit & 1 != 0).then_some(bit))))?,
            Op::Cast(CastOp::ZExt | CastOp::Trunc) => self.trace(from)?.moved(width, Some),
            Op::Intrinsic(Intrinsic::Bswap, _) => {
                self.trace(from)?.moved(width, |bit| Some(width.checked_sub(8 + bit / 8 * 8)? + bit % 8))
            }
            Op::Intrinsic(Intrinsic::Fshl, _) if operands[1] == from => count
                .and_then(|count| Some(self.trace(from)?.moved(width, |bit| Some((bit + width - count) % width))))?,
            _ => return None,
        })
    }

    fn trace(&mut self, value: Value) -> Option<Origins> {
        if let Some(known) = self.known.iter().find(|known| known.0 == value) {
            return Some(known.1);
        }
        self.steps += 1;
        let width = self.f.cx.int_bits(self.f.type_of(value)).filter(|&width| width <= 64)? as usize;
        let whole =
            Origins { source: value, bits: std::array::from_fn(|bit| if bit < width { bit as u8 } else { CLEAR }) };
        let origins = self.through(value, width).unwrap_or(whole);
        self.known.push((value, origins));
        Some(origins)
    }
}

/// A quick test for one of the shifts with which reversals end.
fn has_likely_shift(f: View, value: Value, width: u32, depth: u32) -> bool {
    match f.definition(value) {
        Some((Op::Binary(BinOp::Shl) | Op::Intrinsic(Intrinsic::Fshl, _), &[.., count])) => {
            f.cx.as_int(count).is_some_and(|count| [width - 8, width / 2, 8, 1].contains(&(count as u32)))
        }
        Some((Op::Binary(BinOp::Or | BinOp::And), operands)) if depth > 0 => {
            operands.iter().any(|&operand| has_likely_shift(f, operand, width, depth - 1))
        }
        _ => false,
    }
}

pub(crate) fn recognize(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (view, ty) = (f.view(), f.type_of(inst));
    let width = [Type::I16, Type::I32, Type::I64].contains(&ty).then(|| f.cx.size_in_bits(ty) as usize)?;
    let is_root = matches!(f.op(inst), Op::Binary(BinOp::Or) | Op::Intrinsic(Intrinsic::Fshl, _));
    let goes_on = f.has_one_use(inst) && f.users(inst).all(|user| f.op(user) == Op::Binary(BinOp::Or));
    if !is_root || goes_on || !has_likely_shift(view, inst.into(), width as u32, u8::BITS) {
        return None;
    }
    let Origins { source, bits } = Tracer { f: view, known: SmallVec::new(), steps: 0 }.through(inst.into(), width)?;
    let is = |from: &dyn Fn(usize) -> usize| (0..width).all(|bit| usize::from(bits[bit]) == from(bit));
    let intrinsic = match () {
        _ if is(&|bit| width - 8 - bit / 8 * 8 + bit % 8) => Intrinsic::Bswap,
        _ if is(&|bit| width - 1 - bit) => Intrinsic::BitReverse,
        _ => return None,
    };
    let mut b = f.before(inst);
    let source = b.resize(source, ty, false);
    Some(b.intrinsic(intrinsic, ty, &[source]).into())
}
