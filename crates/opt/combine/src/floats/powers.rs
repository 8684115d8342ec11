//! Powers of a constant exponent, whether of the C library or of `llvm.pow` and `llvm.powi`.

use crate::combiner::Change;
use lanewright_ir::{AttrKind, BinOp, Call, Flags, FloatPred, Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;

/// The greatest exponent that becomes products, where the call allows an approximation.
const MAX_MULTIPLIED: f64 = 32.0;
const MAX_MULTIPLIED_FOR_SIZE: u64 = 8;

pub(crate) fn intrinsic(f: &mut Editor, inst: Inst) -> Option<Change> {
    let view = f.view();
    match f.cx.name_bytes(view.globals[view.called_function(inst)?].name).strip_prefix(b"llvm.pow")? {
        _ if view.has_attr(AttrKind::StrictFp) => None,
        [b'.', ..] => fold(f, inst, true),
        [b'i', b'.', ..] => multiply_out(f, inst),
        _ => None,
    }
}

/// Any order is allowed. This one, from the lowest bit up, rounds as the library's function does.
fn multiply_out(f: &mut Editor, inst: Inst) -> Option<Change> {
    let &[base, exponent] = f.call_arguments(inst) else { return None };
    let most = if f.goal.is_speed() { MAX_MULTIPLIED as u64 } else { MAX_MULTIPLIED_FOR_SIZE };
    let exponent = f.cx.as_i64(exponent).filter(|exponent| exponent.unsigned_abs() <= most)?;
    // A reciprocal is finite where the product is not.
    let (flags, one) = (f.flags(inst).when(exponent > 0), Value::from(f.cx.float(f.type_of(inst), 1.0)));
    let (mut b, mut rest, mut square, mut product) = (f.before(inst), exponent.unsigned_abs(), base, None);
    while rest > 0 {
        if rest & 1 == 1 {
            product = Some(product.map_or(square, |product| b.binary_with(BinOp::FMul, flags, product, square)));
        }
        rest >>= 1;
        if rest > 0 {
            square = b.binary_with(BinOp::FMul, flags, square, square);
        }
    }
    let product = product.unwrap_or(one);
    Some((if exponent < 0 { b.binary(BinOp::FDiv, one, product) } else { product }).into())
}

pub(crate) fn fold(f: &mut Editor, inst: Inst, is_pure: bool) -> Option<Change> {
    let (cx, ty, flags) = (f.cx, f.type_of(inst), f.flags(inst));
    let &[base, exponent] = f.call_arguments(inst) else { return None };
    if cx.as_f64(base) == Some(1.0) {
        return Some(base.into());
    }
    let (exponent, number) = (cx.as_f64(exponent)?, |value: f64| Value::from(cx.float(ty, value)));
    let may_round_often = is_pure && flags.has(Flags::AFN);
    let mut b = f.before(inst);
    let power = match exponent {
        0.0 => number(1.0),
        1.0 => base,
        // As with GCC and LLVM, a square that overflows leaves `errno` alone.
        2.0 => b.binary_with(BinOp::FMul, flags, base, base),
        -1.0 if is_pure => b.binary_with(BinOp::FDiv, flags, number(1.0), base),
        // It differs from the root at -0 and at minus infinity.
        0.5 if is_pure => {
            let root = b.emit(Op::Intrinsic(Intrinsic::Sqrt, Call::PLAIN), flags, ty, &[base]);
            let root = b.intrinsic(Intrinsic::Fabs, ty, &[root]);
            if flags.has(Flags::NINF) {
                root
            } else {
                let is_least = b.fcmp(FloatPred::Oeq, base, number(f64::NEG_INFINITY));
                b.select(is_least, number(f64::INFINITY), root)
            }
        }
        _ if may_round_often && exponent.fract() == 0.0 && exponent.abs() <= MAX_MULTIPLIED => {
            let (count, mut product) = (exponent.abs() as u32, base);
            // A reciprocal is finite where the product is not.
            let flags = if exponent < 0.0 { Flags::AFN } else { flags };
            for bit in (0..count.ilog2()).rev() {
                product = b.binary_with(BinOp::FMul, flags, product, product);
                if count >> bit & 1 == 1 {
                    product = b.binary_with(BinOp::FMul, flags, product, base);
                }
            }
            if exponent < 0.0 { b.binary_with(BinOp::FDiv, flags, number(1.0), product) } else { product }
        }
        _ => return None,
    };
    Some(power.into())
}
