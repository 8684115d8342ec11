//! Folds of calls to the C library. The library table says whether a call is one, with the right types.

use crate::characters;
use crate::combiner::Change;
use crate::floats::{errno, powers};
use crate::simplify::constant_contents;
use lanewright_analysis::{LibraryFold, View};
use lanewright_ir::{
    Align, AttrKind, BinOp, CastOp, ConstantKind, Flags, Inst, IntPred, Intrinsic, Op, Tail, Type, Value,
};
use lanewright_transform::{Editor, read_constant};
use std::borrow::Cow;

/// How much of a constant that is no plain array of bytes is read.
const MAX_READ: usize = 256;
/// The most bytes that are compared as one integer.
const MAX_COMPARED_WORD: usize = 8;

/// The first bytes of a constant from `pointer` on, as far as they are known.
pub(crate) fn constant_bytes<'a>(f: View<'a>, pointer: Value) -> Option<Cow<'a, [u8]>> {
    let (base, offset) = f.strip_offsets(pointer);
    let (contents, start) = (constant_contents(f, base)?, u64::try_from(offset).ok()?);
    if let ConstantKind::Bytes(bytes) = f.cx.constant_kind(contents) {
        return bytes.get(usize::try_from(start).ok()?..).map(Cow::Borrowed);
    }
    let byte = |at: u64| Some(f.cx.as_int(read_constant(f.cx, contents, at, Type::I8)?)? as u8);
    Some((start..f.object_size(base)?).take(MAX_READ).map_while(byte).collect())
}

/// A constant C string with its terminator, or its first `limit` bytes.
pub fn constant_string(f: View, pointer: Value, limit: usize) -> Option<Vec<u8>> {
    let bytes = constant_bytes(f, pointer)?;
    let end = bytes.iter().take(limit).position(|&byte| byte == 0).map_or(limit, |length| length + 1);
    bytes.get(..end).map(<[u8]>::to_vec)
}

/// What a function that only reads gives.
enum Answer {
    Number(i64),
    /// A place in the first argument, or null.
    Found(Option<usize>),
}

/// The result of a function that only reads, where all that it reads is constant.
fn evaluate(f: View, name: &str, arguments: &[Value]) -> Option<Answer> {
    let number = |index: usize| usize::try_from(f.cx.as_int(arguments[index])?).ok();
    let byte = || f.cx.as_int(arguments[1]).map(|value| value as u8);
    let bounded = |index: usize, limit: usize| constant_string(f, arguments[index], limit);
    let text = |index: usize| bounded(index, usize::MAX).map(|bytes| bytes[..bytes.len() - 1].to_vec());
    let block = |index: usize| Some(constant_bytes(f, arguments[index])?.get(..number(2)?)?.to_vec());
    let order = |a: Vec<u8>, b: Vec<u8>| Answer::Number(a.cmp(&b) as i64);
    let span = |is_in: bool| {
        let (text, set) = (text(0)?, text(1)?);
        Some((text.iter().take_while(|byte| set.contains(byte) == is_in).count(), text.len()))
    };
    Some(match name {
        "strcmp" | "strncmp" | "memcmp" | "bcmp" if arguments[0] == arguments[1] => Answer::Number(0),
        "strncmp" | "memcmp" | "bcmp" | "strnlen" if f.cx.is_zero(*arguments.last()?) => Answer::Number(0),
        "memchr" | "memrchr" if f.cx.is_zero(arguments[2]) => Answer::Found(None),
        "strlen" => Answer::Number(text(0)?.len() as i64),
        "strnlen" => Answer::Number(bounded(0, number(1)?)?.iter().filter(|&&byte| byte != 0).count() as i64),
        "strcmp" => order(text(0)?, text(1)?),
        "strncmp" => order(bounded(0, number(2)?)?, bounded(1, number(2)?)?),
        "memcmp" | "bcmp" => order(block(0)?, block(1)?),
        "strspn" | "strcspn" => Answer::Number(span(name == "strspn")?.0 as i64),
        "strpbrk" => Answer::Found(span(false).map(|(at, end)| (at < end).then_some(at))?),
        "strchr" | "strrchr" | "memchr" | "memrchr" => {
            let (wanted, bytes) = (byte()?, if name.starts_with("str") { bounded(0, usize::MAX)? } else { block(0)? });
            let mut places = (0..bytes.len()).filter(|&at| bytes[at] == wanted);
            Answer::Found(if name.ends_with("rchr") && name != "strchr" { places.next_back() } else { places.next() })
        }
        _ => return None,
    })
}

/// A copy or a fill as the intrinsic.
fn as_transfer(f: &mut Editor, inst: Inst, kind: Intrinsic) -> Option<Change> {
    let &[to, source, length, ..] = f.call_arguments(inst) else { return None };
    let mut b = f.before(inst);
    let source = if kind == Intrinsic::Memset { b.cast(CastOp::Trunc, source, Type::I8) } else { source };
    b.aligned_intrinsic(kind, Type::VOID, &[to, source, length, Value::FALSE], &[]);
    Some(to.into())
}

/// Functions of floats that cannot set `errno` for these arguments, or that ignore a sign.
fn mathematics(f: &mut Editor, inst: Inst, name: &str) -> Option<Change> {
    match (name, f.call_arguments(inst)) {
        ("cos" | "cosf" | "cosh" | "coshf", &[angle]) => {
            let (Op::FNeg | Op::Intrinsic(Intrinsic::Fabs | Intrinsic::CopySign, _), inner) = f.definition(angle)?
            else {
                return None;
            };
            let magnitude = inner[0];
            f.body.set_operand(inst, 0, magnitude);
            Some(Change::Edited)
        }
        ("pow" | "powf" | "powl", _) => powers::fold(f, inst, !f.view().memory_effect(inst).writes()),
        _ => None,
    }
}

pub(crate) fn call(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (view, cx, ty) = (f.view(), f.cx, f.type_of(inst));
    let function = view.library_call(inst)?;
    // A call in a funclet has a bundle that what replaces it would need.
    let is_plain = f.call_info(inst).is_some_and(|info| info.bundles.is_empty() && info.tail != Tail::MustTail);
    if !is_plain || view.has_attr(AttrKind::StrictFp) {
        return None;
    }
    let arguments = f.call_arguments(inst).to_vec();
    match evaluate(view, function.name, &arguments) {
        Some(Answer::Number(number)) => return Some(cx.int(ty, number).into()),
        Some(Answer::Found(None)) => return Some(cx.zero(ty).into()),
        Some(Answer::Found(Some(at))) => {
            return Some(f.before(inst).offset(Flags::INBOUNDS, arguments[0], at as i64).into());
        }
        None => {}
    }
    match (function.fold, &arguments[..]) {
        (Some(LibraryFold::Intrinsic(intrinsic)), _) => {
            let flags = f.flags(inst);
            Some(
                f.before(inst).emit(Op::Intrinsic(intrinsic, lanewright_ir::Call::PLAIN), flags, ty, &arguments).into(),
            )
        }
        (Some(LibraryFold::Memory(kind)), _) => as_transfer(f, inst, kind),
        (Some(LibraryFold::CheckedMemory(kind)), &[.., length, room]) => {
            let fits = cx.as_int(length).zip(cx.as_int(room)).is_some_and(|(length, room)| length <= room);
            let is_safe = fits || length == room || cx.is_all_ones(room);
            if is_safe && view.may_add_intrinsic(kind) { as_transfer(f, inst, kind) } else { None }
        }
        (Some(LibraryFold::AbsoluteValue), &[value]) => {
            Some(f.before(inst).intrinsic(Intrinsic::Abs, ty, &[value, Value::TRUE]).into())
        }
        (Some(LibraryFold::CopyString), &[to, from]) => {
            let bytes =
                constant_string(view, from, usize::MAX).filter(|_| view.may_add_intrinsic(Intrinsic::Memcpy))?;
            let length = cx.int(cx.index_type(ty), bytes.len() as u64).into();
            f.before(inst).memcpy((to, Align::ONE), (from, Align::ONE), length);
            Some(to.into())
        }
        (Some(LibraryFold::CompareMemory), &[a, b, length]) => {
            compare_memory(f, inst, a, b, cx.as_int(length)?.try_into().ok()?)
        }
        (None, &[pointer]) if function.name == "free" => cx.is_zero(pointer).then_some(Change::Erase),
        _ => mathematics(f, inst, function.name)
            .or_else(|| characters::call(f, inst, function.name))
            .or_else(|| errno::evaluate(f, inst, function.name))
            .or_else(|| errno::make_pure(f, inst, function.name)),
    }
}

/// Whether all that matters of a result is if it is zero.
pub(crate) fn is_only_tested(f: &Editor, inst: Inst) -> bool {
    f.users(inst)
        .all(|user| matches!(f.op(user), Op::ICmp(pred) if pred.is_equality()) && f.cx.is_zero(f.operand(user, 1)))
}

fn compare_memory(f: &mut Editor, inst: Inst, first: Value, second: Value, length: usize) -> Option<Change> {
    let ty = f.type_of(inst);
    if !(length == 1 || (is_only_tested(f, inst) && length.is_power_of_two() && length <= MAX_COMPARED_WORD)) {
        return None;
    }
    let word = f.cx.int_type(8 * length as u32);
    let mut b = f.before(inst);
    let [x, y] = [first, second].map(|pointer| b.load(word, pointer, Align::ONE));
    if length == 1 {
        let [x, y] = [x, y].map(|byte| b.cast(CastOp::ZExt, byte, ty));
        return Some(b.binary(BinOp::Sub, x, y).into());
    }
    let differ = b.icmp(IntPred::Ne, x, y);
    Some(b.cast(CastOp::ZExt, differ, ty).into())
}
