//! Folds of arithmetic that rest on ranges and known bits.

use crate::combiner::Change;
use lanewright_analysis::Range;
use lanewright_ir::{BinOp, Flags, Inst, IntPred, Op};
use lanewright_transform::Editor;

/// Adds the flags that ranges and bits prove, which later folds and the code generator use.
pub(crate) fn tighten(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (Op::Binary(op), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let (view, flags) = (f.view(), f.flags(inst));
    let proven = match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl if !flags.has(Flags::NSW | Flags::NUW) => {
            let b = view.range(right).filter(|range| *range != Range::full(range.width))?;
            let a = view.range(left)?;
            let exact = Range::exact(op, a, b)?;
            let keeps_sign = flags.has(Flags::NSW) || exact.fits(a.width);
            Flags::NSW.when(keeps_sign)
                | Flags::NUW.when(keeps_sign && a.least >= 0 && b.least >= 0 && exact.least >= 0)
        }
        BinOp::Or if !flags.has(Flags::DISJOINT) => {
            let bits = Some(view.known_bits(right)).filter(|bits| bits.zeros != 0)?;
            Flags::DISJOINT.when(bits.possible() & view.known_bits(left).possible() == 0)
        }
        BinOp::UDiv | BinOp::URem => {
            let is_below = view.range(left)?.compare(IntPred::Ult, view.range(right)?) == Some(true);
            return is_below.then(|| if op == BinOp::URem { left } else { f.cx.zero(f.type_of(inst)).into() }.into());
        }
        BinOp::SDiv | BinOp::SRem if view.is_non_negative(right) && view.stays_non_negative(left) => {
            f.body.set_op(inst, Op::Binary(if op == BinOp::SDiv { BinOp::UDiv } else { BinOp::URem }));
            return Some(Change::Edited);
        }
        _ => Flags::NONE,
    };
    (!flags.has(proven)).then(|| {
        f.body.set_flags(inst, flags | proven);
        Change::Edited
    })
}
