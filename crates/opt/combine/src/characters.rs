//! Calls of the C library whose answer rests on one character.

use crate::combiner::Change;
use crate::library::{constant_bytes, constant_string, is_only_tested};
use lanewright_ir::{Align, BinOp, Builder, CastOp, Inst, IntPred, Type, Value};
use lanewright_transform::Editor;

/// The classes that no locale changes: the function, its first character, and how many there are.
const CLASSES: &[(&str, u8, u8)] = &[("isdigit", b'0', 10), ("isascii", 0, 128)];

fn first_character(b: &mut Builder, text: Value, ty: Type) -> Value {
    let byte = b.load(Type::I8, text, Align::ONE);
    b.cast(CastOp::ZExt, byte, ty)
}

/// Whether the low byte of `character` is in `set`, by a word of bits for each 64 characters.
fn is_among(b: &mut Builder, character: Value, mut set: Vec<u8>) -> Value {
    let byte = b.cast(CastOp::Trunc, character, Type::I8);
    let (character, mut found) = (b.cast(CastOp::ZExt, byte, Type::I64), Value::FALSE);
    while let Some(&least) = set.iter().min() {
        let near = set.extract_if(.., |member| *member - least < 64);
        let bits = near.fold(0u64, |bits, member| bits | 1 << (member - least));
        let place = b.binary_int(BinOp::Sub, character, least);
        let is_near = b.icmp(IntPred::Ult, place, b.int(Type::I64, 64));
        let place = b.binary_int(BinOp::And, place, 63);
        let shifted = b.binary(BinOp::LShr, b.int(Type::I64, bits), place);
        let is_set = b.cast(CastOp::Trunc, shifted, Type::I1);
        let is_member = b.binary(BinOp::And, is_near, is_set);
        found = b.binary(BinOp::Or, found, is_member);
    }
    found
}

pub(crate) fn call(f: &mut Editor, inst: Inst, name: &str) -> Option<Change> {
    let (view, cx, ty) = (f.view(), f.cx, f.type_of(inst));
    let is_empty = |text: Value| constant_string(view, text, 1).is_some_and(|bytes| bytes == [0]);
    match (name, f.call_arguments(inst)) {
        ("strlen", &[text]) if is_only_tested(f, inst) => Some(first_character(&mut f.before(inst), text, ty).into()),
        ("strcmp" | "strncmp", &[left, right, ref limit @ ..]) => {
            let limit = limit.first().map_or(Some(u128::MAX), |&limit| cx.as_int(limit))?;
            (limit == 1 || (limit > 1 && (is_empty(left) || is_empty(right)))).then(|| {
                let mut b = f.before(inst);
                let [left, right] = [left, right].map(|text| first_character(&mut b, text, ty));
                b.binary(BinOp::Sub, left, right).into()
            })
        }
        ("strchr" | "memchr", &[text, character, ref length @ ..]) if is_only_tested(f, inst) => {
            let set = match *length {
                [length] => constant_bytes(view, text)?.get(..usize::try_from(cx.as_int(length)?).ok()?)?.to_vec(),
                _ => constant_string(view, text, usize::MAX)?,
            };
            let mut b = f.before(inst);
            let found = is_among(&mut b, character, set);
            Some(b.select(found, text, cx.zero(ty).into()).into())
        }
        (_, &[character]) => CLASSES.iter().find(|row| row.0 == name).map(|&(_, first, count)| {
            let mut b = f.before(inst);
            let place = b.binary_int(BinOp::Sub, character, first);
            let is_member = b.icmp(IntPred::Ult, place, b.int(ty, count));
            b.cast(CastOp::ZExt, is_member, ty).into()
        }),
        _ => None,
    }
}
