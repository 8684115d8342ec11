//! Folds of intrinsics.

use crate::combiner::Change;
use lanewright_analysis::Range;
use lanewright_ir::{BinOp, Flags, Inst, IntPred, Intrinsic, Value, int};
use lanewright_transform::Editor;

pub(crate) fn fold(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (intrinsic, operands) = (f.op(inst).intrinsic()?, f.operands(inst));
    match intrinsic {
        Intrinsic::Assume => (operands == [Value::TRUE]).then_some(Change::Erase),
        Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd if operands[0].is_constant() => Some(Change::Erase),
        Intrinsic::Ctlz | Intrinsic::Cttz if operands[1] == Value::FALSE && f.view().is_nonzero(operands[0]) => {
            f.body.set_operand(inst, 1, Value::TRUE);
            Some(Change::Edited)
        }
        Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz => {
            let known = Some(f.view().known_bits(operands[0])).filter(|known| known.width <= 64)?;
            let count = |bits: u64| int::intrinsic(intrinsic, &[bits.into(), 0], known.width);
            let least = count(known.ones).filter(|&least| Some(least) == count(known.possible()))??;
            Some(f.cx.int(f.type_of(inst), least as i128).into())
        }
        _ => never_overflows(f, inst, intrinsic),
    }
}

fn never_overflows(f: &mut Editor, inst: Inst, intrinsic: Intrinsic) -> Option<Change> {
    let ((op, flag), &[left, right]) = (intrinsic.overflow_check()?, f.operands(inst)) else { return None };
    let (a, b) = f.view().range(left).zip(f.view().range(right))?;
    let exact = Range::exact(op, a, b)?;
    let is_identity = f.cx.as_int(right) == Some((op == BinOp::Mul).into()) && a.width > 1;
    let is_safe = if flag == Flags::NSW {
        exact.fits(a.width)
    } else {
        a.least.min(b.least).min(exact.least) >= 0 && exact.fits(a.width + 1)
    };
    let clear = f.cx.zero(f.type_of(inst)).into();
    (is_safe || is_identity).then(|| {
        let mut b = f.before(inst);
        let result = b.binary_with(op, flag, left, right);
        b.insert_value(clear, result, &[0]).into()
    })
}

/// Whether an unsigned difference, or a sum or product with a constant, overflows, as a comparison.
pub(crate) fn overflow_as_test(f: &mut Editor, at: Inst, id: Intrinsic, left: Value, right: Value) -> Option<Change> {
    let ty = f.type_of(left);
    let most = int::mask(f.cx.int_bits(ty).filter(|&bits| bits <= 128)?);
    let (pred, bound) = match id {
        Intrinsic::USubOverflow => (IntPred::Ult, right),
        Intrinsic::UAddOverflow => (IntPred::Ugt, f.cx.int(ty, (most - f.cx.as_int(right)?) as i128).into()),
        Intrinsic::UMulOverflow => (IntPred::Ugt, f.cx.int(ty, most.checked_div(f.cx.as_int(right)?)? as i128).into()),
        _ => return None,
    };
    Some(f.before(at).icmp(pred, left, bound).into())
}
