//! `merge-narrow-accesses`: gathers or scatters of neighbouring bytes or halves become one of a word.
//!
//! ```text
//! r = p[4 * i];  g = p[4 * i + 1];  a = p[4 * i + 3];        w = word at p + 4 * i;  r = w;  g = w >> 8;  a = w >> 24;
//! ```

use crate::access::LaneAccess;
use crate::records::{Member, Record, reinterpreted};
use lanewright_ir::{BinOp, CastOp, Flags, Inst, Type, Value};
use lanewright_transform::Editor;

/// The widths to try, in bytes.
const WORDS: [i64; 2] = [4, 2];

fn is_whole(f: &Editor, record: &Record, bytes: i64) -> bool {
    let is_covered = || record.members.iter().map(|member| member.access.size).sum::<i64>() == bytes;
    record.bytes == bytes && (!record.site().access.is_store || (is_covered() && record.may_store_by_lanes(f)))
}

/// Returns the new access, and for a gather what each member takes from it.
fn merge(f: &mut Editor, record: &Record) -> (Inst, Vec<Value>) {
    let (cx, site, align) = (f.cx, record.site(), record.lowest().access.align);
    let LaneAccess { inst, mask, lanes, is_store, .. } = site.access;
    let integers = |bytes: i64| cx.vector_type(cx.int_type(8 * bytes as u32), lanes);
    let (ty, mut b) = (integers(record.bytes), f.before(inst));
    let pointers = b.gep(Flags::NONE, Type::I8, site.access.pointers, &[b.int(Type::I32, -site.column)]);
    if !is_store {
        let words = b.masked_load(pointers, align, mask, cx.poison(ty).into());
        let part = |member: &Member| {
            let shifted = b.binary_int(BinOp::LShr, words, 8 * member.column);
            let bits = b.cast(CastOp::Trunc, shifted, integers(member.access.size));
            reinterpreted(&mut b, bits, cx.vector_type(member.access.element, lanes))
        };
        return (words.as_inst().expect("it is a gather"), record.members.iter().map(part).collect());
    }
    let mut words = b.int(ty, 0);
    for member in &record.members {
        // One member's poison must not reach the others.
        let values = b.freeze(member.access.values);
        let bits = reinterpreted(&mut b, values, integers(member.access.size));
        let wide = b.cast(CastOp::ZExt, bits, ty);
        let shifted = b.binary_int(BinOp::Shl, wide, 8 * member.column);
        words = b.binary(BinOp::Or, words, shifted);
    }
    (b.masked_store(words, pointers, align, mask), Vec::new())
}

pub fn merge_narrow_accesses(f: &mut Editor) {
    let mut accesses = LaneAccess::all(f);
    accesses.retain(|&inst| LaneAccess::of(f, inst).is_some_and(|access| access.size < WORDS[0]));
    if accesses.len() < 2 || f.cx.layout().is_big_endian() {
        return;
    }
    let mut memory = f.memory_ssa();
    for inst in accesses {
        let record = WORDS.into_iter().find_map(|bytes| {
            Record::starting_at(f, &mut memory, inst, (1, bytes), |access| access.size < bytes)
                .filter(|record| is_whole(f, record, bytes))
        });
        if let Some(record) = record {
            let (merged, loaded) = merge(f, &record);
            memory.insert(f.view(), merged, Some(record.site().access.inst));
            record.finish(f, &loaded);
        }
    }
}
