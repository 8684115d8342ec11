//! `choose-vectors`: where an index into a varying array can take only a few values, each of the vectors that it may
//! name is accessed whole, for the lanes that name it.
//!
//! ```text
//! float extent[3];  ... extent[axis]        axis == 0 ? extent[0] : axis == 1 ? extent[1] : extent[2]
//! ```
//!
//! A local array that is indexed in no other way can then live in registers.

use crate::access::{LaneAccess, uniform_pointer};
use crate::records::reinterpreted;
use lanewright_analysis::{Extension, Footprint, View};
use lanewright_ir::{Align, BinOp, Flags, IntPred, Value};
use lanewright_transform::Editor;

/// The most vectors that are tried, if they can be read whatever the index. Short gangs get fewer.
const MAX_PLAIN: i128 = 8;
/// And if each needs a masked load.
const MAX_MASKED: i128 = 4;

struct Choices {
    index: Value,
    /// Each value of the index, with the bytes that it adds to the uniform part of the address.
    cases: Vec<(i128, i64)>,
    /// Whether all the vectors lie in an object of known size.
    is_known: bool,
}

fn choices(f: View, access: &LaneAccess, footprint: &Footprint) -> Option<Choices> {
    let is_adjacent = footprint.offsets.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == access.size);
    let mut varying = footprint.origin.terms().iter().filter(|term| !Footprint::is_uniform(f, term));
    let term = varying.next().filter(|_| is_adjacent && varying.next().is_none() && footprint.has_uniform_base(f))?;
    let ((index, extension), scale) = (term.lone_value()?, i128::from(i32::try_from(term.coefficient).ok()?));
    let (range, bytes) = (f.range(index)?, access.size * i64::from(access.lanes));
    let (mut least, mut most) = if extension == Extension::Signed { range.signed() } else { range.unsigned() };
    let (object, start) = f.strip_offsets(footprint.base);
    let (first, is_alone) = (i128::from(start) + i128::from(footprint.offsets[0]), footprint.origin.terms().len() == 1);
    // An active lane stays within the object. The sum must not wrap on the way there.
    let is_exact = footprint.origin.bits == u64::BITS && range.width <= u32::BITS;
    if let Some(size) = f.object_size(object).filter(|_| is_alone && is_exact && scale > 0) {
        least = least.max(-(first + i128::from(bytes) - 1).div_euclid(scale));
        most = most.min((i128::from(size) - 1 - first).div_euclid(scale));
    }
    if !(1..MAX_PLAIN.min(i128::from(access.lanes) * 3 / 4)).contains(&(most - least)) || !is_exact {
        return None;
    }
    let case = |value: i128| Some((value, i64::try_from(value * scale).ok()?.checked_add(footprint.offsets[0])?));
    let cases: Vec<(i128, i64)> = (least..=most).map(case).collect::<Option<_>>()?;
    let is_inside = |&(_, offset): &(i128, i64)| {
        let end = start.checked_add(offset).and_then(|offset| u64::try_from(offset).ok());
        end.is_some_and(|offset| f.is_dereferenceable(object, offset + bytes as u64, Align::ONE))
    };
    Some(Choices { index, is_known: is_alone && cases.iter().all(is_inside), cases })
}

fn choose(f: &mut Editor, access: &LaneAccess, footprint: &Footprint, Choices { index, cases, is_known }: Choices) {
    let LaneAccess { inst, mask, size, is_store, values, .. } = *access;
    // The other lanes of a varying variable on the stack belong to this gang, so they may be written back.
    let is_private = f.view().varying_stack_bytes(f.view().strip_offsets(footprint.base).0).is_some();
    let may_mask = !is_store && cases.len() as i128 <= MAX_MASKED && f.cpu().has_masked_access(size as u64);
    let is_plain = is_known && (is_private || !is_store);
    if !is_plain && !may_mask {
        return;
    }
    let (cx, ty, align) = (f.cx, f.type_of(values), access.align.at_offset(size as u64));
    let integers = cx.with_scalar(ty, cx.int_type(8 * size as u32));
    let (mut b, mut chosen) = (f.before(inst), None);
    let origin = uniform_pointer(&mut b, footprint, 0);
    for (value, offset) in cases {
        let is_named = b.icmp(IntPred::Eq, index, b.int(b.type_of(index), value));
        let (pointer, align) = (b.offset(Flags::NONE, origin, offset), align.at_offset(offset as u64));
        if is_store {
            let (is_written, old) = (b.logical_and(mask, is_named), b.load(ty, pointer, align));
            let new = b.select(is_written, values, old);
            b.store(new, pointer, align);
        } else if is_plain {
            let loaded = b.load(ty, pointer, align);
            chosen = Some(chosen.map_or(loaded, |others| b.select(is_named, loaded, others)));
        } else {
            // A masked load clears its other lanes for nothing.
            let is_read = b.logical_and(mask, is_named);
            let loaded = b.masked_load(pointer, align, is_read, cx.zero(ty).into());
            let bits = reinterpreted(&mut b, loaded, integers);
            chosen = Some(chosen.map_or(bits, |others| b.binary(BinOp::Or, others, bits)));
        }
    }
    let loaded = chosen.map(|chosen| reinterpreted(&mut b, chosen, ty));
    access.finish(f, loaded);
}

pub fn choose_vectors(f: &mut Editor) {
    for inst in LaneAccess::all(f) {
        if f.is_placed(inst)
            && !f.view().is_sanitized()
            && let Some((access, footprint)) = LaneAccess::with_footprint(f, inst)
            && f.cx.address_space(access.element).is_none()
            && let Some(choices) = choices(f.view(), &access, &footprint)
        {
            choose(f, &access, &footprint, choices);
        }
    }
}
