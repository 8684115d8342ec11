//! Joins stores and fills of one byte, and drops a fill that a copy overwrites.

use super::REACH;
use lanewright_analysis::{MemorySsa, Place};
use lanewright_ir::{Align, Constant, ConstantKind, Context, Inst, Intrinsic, ModRef, Name, Op, Type, Value};
use lanewright_transform::Editor;

/// How many accesses before a copy a fill that it overwrites may stand.
const NEARBY: usize = 8;

/// The byte that a constant consists of.
fn repeated_byte(cx: &Context, constant: Constant) -> Option<u8> {
    let ty = cx.constant_type(constant);
    let size = cx.fixed_size(ty).filter(|&size| 8 * size == cx.size_in_bits(ty) && !cx.is_non_integral(ty))?;
    match *cx.constant_kind(constant) {
        ConstantKind::Zero => Some(0),
        ConstantKind::Splat(lane) => repeated_byte(cx, lane),
        ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
            let bytes = bits.to_le_bytes();
            bytes.get(..size as usize)?.iter().all(|&byte| byte == bytes[0]).then_some(bytes[0])
        }
        _ => None,
    }
}

/// A write of one byte, from `start` up to `end` bytes after `base`.
struct Fill {
    inst: Inst,
    byte: u8,
    base: Value,
    start: i64,
    end: i64,
    address: (Value, Align),
}

fn as_fill(f: &Editor, inst: Inst) -> Option<Fill> {
    let (byte, size, address) = match (f.op(inst), f.operands(inst)) {
        (Op::Store(access), &[value, pointer])
            if access.is_plain() && f.metadata(inst, Name::NONTEMPORAL).is_none() =>
        {
            (
                repeated_byte(f.cx, value.as_constant()?)?,
                f.cx.store_size(f.type_of(value)).into(),
                (pointer, access.align),
            )
        }
        (Op::Intrinsic(Intrinsic::Memset, _), &[pointer, byte, length, Value::FALSE]) => {
            (f.cx.as_int(byte)? as u8, f.cx.as_int(length)?, (pointer, f.argument_align(inst, 0)))
        }
        _ => return None,
    };
    let (base, start) = f.view().strip_offsets(address.0);
    let end = start.checked_add(i32::try_from(size).ok().filter(|&size| size > 0)?.into())?;
    Some(Fill { inst, byte, base, start, end, address })
}

/// Joins `first` and the writes of the same byte that follow it, where they touch.
pub(super) fn merge(f: &mut Editor, memory: &mut MemorySsa, first: Inst) {
    let Some(leader) = as_fill(f, first) else { return };
    let (byte, base) = (leader.byte, leader.base);
    let alike = memory
        .later(f, first)
        .take(REACH)
        .map_while(|inst| as_fill(f, inst).filter(|fill| (fill.byte, fill.base) == (byte, base)));
    let mut run: Vec<Fill> = [leader].into_iter().chain(alike).collect();
    let (last, mut replaced) = (run[run.len() - 1].inst, Vec::new());
    run.sort_by_key(|fill| fill.start);
    let mut rest = &run[..];
    while let Some(lowest) = rest.first() {
        let (mut count, mut end) = (1, lowest.end);
        while let Some(next) = rest.get(count).filter(|next| next.start <= end) {
            (count, end) = (count + 1, end.max(next.end));
        }
        let (group, length) = (&rest[..count], end - lowest.start);
        rest = &rest[count..];
        let grows_a_fill = group.iter().any(|fill| f.op(fill.inst).call().is_some());
        let is_shorter = count >= 4 || (count == 3 && length == 8) || (count >= 2 && (length >= 16 || grows_a_fill));
        if is_shorter && f.view().may_add_intrinsic(Intrinsic::Memset) {
            let mut b = f.before(last);
            let whole = b.memset(lowest.address, b.int(Type::I8, lowest.byte), b.int(Type::I64, length));
            memory.insert(f.view(), whole, Some(last));
            replaced.extend(group.iter().map(|fill| fill.inst));
        }
    }
    replaced.into_iter().for_each(|inst| f.body.erase(inst));
}

/// For a copy whose source lies apart from `target`.
pub(super) fn drop_overwritten(f: &mut Editor, memory: &mut MemorySsa, copy: Inst, target: &Place) {
    let (view, earlier) = (f.view(), Vec::from_iter(memory.earlier(f, copy).take(NEARBY)));
    let is_in_the_way =
        |&inst: &Inst| !view.always_continues(inst) || memory.aliases.effect_on(view, inst, target) != ModRef::NONE;
    let is_fill = |&inst: &Inst| f.op(inst).intrinsic() == Some(Intrinsic::Memset) && !view.is_volatile(inst);
    if let Some(fill) = earlier.into_iter().find(is_in_the_way).filter(is_fill)
        && let Some(filled) = view.written_place(fill).filter(|filled| filled.address == target.address)
        && (f.operand(fill, 2) == f.operand(copy, 2) || filled.size.is_some_and(|size| Some(size) <= target.size))
    {
        f.body.erase(fill);
    }
}
