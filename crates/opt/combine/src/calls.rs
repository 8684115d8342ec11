//! Folds of intrinsics and of calls to the C library.

use crate::combiner::Change;
use crate::simplify::constant_contents;
use lanewright_analysis::{Range, View};
use lanewright_ir::{Align, BinOp, CastOp, ConstantKind, Flags, Inst, IntPred, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;

pub(crate) fn intrinsic(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (intrinsic, operands) = (f.op(inst).intrinsic()?, f.operands(inst));
    match intrinsic {
        Intrinsic::Assume => (operands == [Value::TRUE]).then_some(Change::Erase),
        Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd if operands[0].is_constant() => Some(Change::Erase),
        Intrinsic::Ctlz | Intrinsic::Cttz if operands[1] == Value::FALSE && f.view().is_nonzero(operands[0]) => {
            f.body.set_operand(inst, 1, Value::TRUE);
            Some(Change::Edited)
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

/// The bytes of a constant from `pointer` to its end.
fn constant_bytes<'a>(f: View<'a>, pointer: Value) -> Option<&'a [u8]> {
    let (base, offset) = f.strip_offsets(pointer);
    match f.cx.constant_kind(constant_contents(f, base)?) {
        ConstantKind::Bytes(bytes) => bytes.get(usize::try_from(offset).ok()?..),
        ConstantKind::Zero if offset == 0 && f.object_size(base)? > 0 => Some(&[0]),
        _ => None,
    }
}

/// A constant C string, without its terminator.
fn constant_string<'a>(f: View<'a>, pointer: Value) -> Option<&'a [u8]> {
    let bytes = constant_bytes(f, pointer)?;
    Some(&bytes[..bytes.iter().position(|&byte| byte == 0)?])
}

/// The C functions that are an intrinsic by another name. None of them sets `errno`.
const FLOAT_FUNCTIONS: [(&[u8], Intrinsic); 10] = [
    (b"fabs", Intrinsic::Fabs),
    (b"floor", Intrinsic::Floor),
    (b"ceil", Intrinsic::Ceil),
    (b"trunc", Intrinsic::Trunc),
    (b"round", Intrinsic::Round),
    (b"rint", Intrinsic::Rint),
    (b"nearbyint", Intrinsic::NearbyInt),
    (b"copysign", Intrinsic::CopySign),
    (b"fmin", Intrinsic::MinNum),
    (b"fmax", Intrinsic::MaxNum),
];

pub(crate) fn library(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (view, cx, ty) = (f.view(), f.cx, f.type_of(inst));
    let is_plain = f.call_info(inst).is_some_and(|info| {
        info.convention == 0 && info.bundles.is_empty() && info.tail != lanewright_ir::Tail::MustTail
    });
    let name = view.library_callee(inst).filter(|_| is_plain && !view.has_attr(lanewright_ir::AttrKind::StrictFp))?;
    let arguments = f.call_arguments(inst);
    let is_size = |value: Value| f.type_of(value) == cx.index_type(Type::PTR);
    let is_pointer = |value: Value| f.type_of(value) == Type::PTR;
    let sign = |order: std::cmp::Ordering| Some(cx.int(ty, order as i8).into()).filter(|_| ty == Type::I32);
    match (name, arguments) {
        (b"strlen", &[text]) if cx.int_bits(ty).is_some() => {
            Some(cx.int(ty, constant_string(view, text)?.len() as u64).into())
        }
        (b"strcmp", &[a, b]) if ty == Type::I32 => sign(constant_string(view, a)?.cmp(constant_string(view, b)?)),
        (b"free", &[pointer]) if ty == Type::VOID && cx.is_zero(pointer) => Some(Change::Erase),
        (b"abs" | b"labs" | b"llabs", &[value]) if f.type_of(value) == ty && cx.int_bits(ty).is_some() => {
            Some(f.before(inst).intrinsic(Intrinsic::Abs, ty, &[value, Value::TRUE]).into())
        }
        (b"memcpy" | b"memmove", &[to, from, length])
            if ty == Type::PTR && is_pointer(to) && is_pointer(from) && is_size(length) =>
        {
            let kind = if name == b"memcpy" { Intrinsic::Memcpy } else { Intrinsic::Memmove };
            f.before(inst).aligned_intrinsic(kind, Type::VOID, &[to, from, length, Value::FALSE], &[]);
            Some(to.into())
        }
        (b"memset", &[to, byte, length])
            if ty == Type::PTR && is_pointer(to) && f.type_of(byte) == Type::I32 && is_size(length) =>
        {
            let mut b = f.before(inst);
            let byte = b.cast(CastOp::Trunc, byte, Type::I8);
            b.memset((to, Align::ONE), byte, length);
            Some(to.into())
        }
        (b"strcpy", &[to, from]) if ty == Type::PTR && is_pointer(to) => {
            let length = cx.int(cx.index_type(ty), constant_string(view, from)?.len() as u64 + 1).into();
            f.before(inst).memcpy((to, Align::ONE), (from, Align::ONE), length);
            Some(to.into())
        }
        (b"memcmp" | b"bcmp", &[a, b, length]) if ty == Type::I32 && is_pointer(a) && is_pointer(b) => {
            compare_memory(f, inst, a, b, cx.as_int(length)?.try_into().ok()?)
        }
        _ => {
            let suffix: &[u8] = if ty == Type::FLOAT { b"f" } else { b"" };
            let &(_, intrinsic) = FLOAT_FUNCTIONS.iter().find(|row| name.strip_suffix(suffix) == Some(row.0))?;
            let fits = matches!(ty, Type::FLOAT | Type::DOUBLE) && arguments.len() == intrinsic.arity();
            let arguments =
                Some(arguments.to_vec()).filter(|all| fits && all.iter().all(|&argument| f.type_of(argument) == ty))?;
            Some(f.before(inst).intrinsic(intrinsic, ty, &arguments).into())
        }
    }
}

fn compare_memory(f: &mut Editor, inst: Inst, first: Value, second: Value, length: usize) -> Option<Change> {
    let contents = |pointer| constant_bytes(f.view(), pointer)?.get(..length);
    if let Some((a, b)) = contents(first).zip(contents(second)).or((length == 0).then_some((&[], &[]))) {
        return Some(f.cx.int(Type::I32, a.cmp(b) as i8).into());
    }
    let only_equality = f
        .users(inst)
        .all(|user| matches!(f.op(user), Op::ICmp(pred) if pred.is_equality()) && f.cx.is_zero(f.operand(user, 1)));
    if !(length == 1 || (only_equality && length.is_power_of_two() && length <= 8)) {
        return None;
    }
    let ty = f.cx.int_type(8 * length as u32);
    let mut b = f.before(inst);
    let [x, y] = [first, second].map(|pointer| b.load(ty, pointer, Align::ONE));
    if length == 1 {
        let [x, y] = [x, y].map(|byte| b.cast(CastOp::ZExt, byte, Type::I32));
        return Some(b.binary(BinOp::Sub, x, y).into());
    }
    let differ = b.icmp(IntPred::Ne, x, y);
    Some(b.cast(CastOp::ZExt, differ, Type::I32).into())
}
