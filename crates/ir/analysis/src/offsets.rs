//! Whether two places overlap, going by their offsets.

use crate::{Alias, Extension, Place, Term, View};
use lanewright_ir::{BinOp, int};

/// Whether `place` lies further into any object than `other`, which is at a known offset in one, reaches.
pub(crate) fn starts_past(f: View, place: &Place, other: &Place) -> bool {
    let (far, near) = (&place.address, &other.address);
    place.is_bounded
        && place.size.is_some()
        && far.offset > 0
        && other.size.is_some_and(|size| i128::from(near.offset) + i128::from(size) <= far.offset.into())
        && far.terms.is_empty()
        && near.terms.is_empty()
        && f.object_size(near.base).is_some()
}

fn common_divisor(first: i128, second: i128) -> i128 {
    if second == 0 { first.abs() } else { common_divisor(second, first % second) }
}

/// How close to zero the sum of the terms can come.
fn least_magnitude(f: View, terms: &[Term]) -> i128 {
    let split = |term: &Term| match f.as_binary(term.value, BinOp::Add) {
        Some((x, addend)) if addend.is_constant() => Some((x, f.cx.as_int(addend)?)),
        _ => Some((term.value, 0)),
    };
    let steps = match terms {
        [only] => Some(f.is_nonzero(only.value).into()),
        // Two values that differ by a constant may wrap, but then differ by its complement.
        [a, b] if a.scale == b.scale.wrapping_neg() && a.extension == b.extension => {
            split(a).zip(split(b)).filter(|(a, b)| a.0 == b.0).and_then(|(first, second)| {
                let mask = int::mask(f.cx.int_bits(f.type_of(a.value))?);
                Some((first.1.wrapping_sub(second.1) & mask).min(second.1.wrapping_sub(first.1) & mask))
            })
        }
        _ => None,
    };
    steps.map_or(0, |steps| steps as i128 * i128::from(terms[0].scale).abs())
}

/// For two places with one base.
pub(crate) fn compare_offsets(f: View, first: &Place, second: &Place) -> Alias {
    let (Some(first_size), Some(second_size)) = (first.size, second.size) else { return Alias::May };
    let (first_size, second_size) = (i128::from(first_size), i128::from(second_size));
    let bits = f.cx.layout().index_bits(f.cx.address_space(f.type_of(first.address.base)).unwrap_or(0)).min(64);
    let distance = int::signed(first.address.offset.wrapping_sub(second.address.offset) as u128, bits);
    let are_apart = |least: i128, most: i128| least >= second_size || most <= -first_size;
    if first.address.terms == second.address.terms {
        return if are_apart(distance, distance) { Alias::No } else { Alias::At(distance as i64) };
    }
    let mut difference = first.address.clone();
    for term in &second.address.terms {
        difference.add_term(Term { scale: term.scale.wrapping_neg(), ..*term });
    }
    let interleave = |start: i128, modulus: i128| {
        modulus > 0 && start.rem_euclid(modulus) >= second_size && modulus - start.rem_euclid(modulus) >= first_size
    };
    // Where offsets may wrap, only a power of two is sure to divide what the terms add.
    let (mut start, mut zeros) = (distance, bits - 1);
    for term in &difference.terms {
        let known = f.known_bits(term.value);
        let low_bits = (known.zeros | known.ones).trailing_ones().min(32);
        start += i128::from(known.ones & int::mask(low_bits) as u64) * i128::from(term.scale);
        zeros = zeros.min(term.scale.trailing_zeros() + low_bits);
    }
    let stride = || difference.terms.iter().fold(0, |stride, term| common_divisor(term.scale.into(), stride));
    if interleave(start, 1 << zeros)
        || (first.is_bounded && second.is_bounded && bits == 64 && interleave(distance, stride()))
    {
        return Alias::No;
    }
    let (mut least, mut most) = (distance, distance);
    for term in &difference.terms {
        let Some(range) = f.range(term.value) else { return Alias::May };
        let range = if term.extension == Extension::Signed { range.signed() } else { range.unsigned() };
        let ends = [range.0, range.1].map(|end| end.saturating_mul(term.scale.into()));
        (least, most) = (least.saturating_add(ends[0].min(ends[1])), most.saturating_add(ends[0].max(ends[1])));
    }
    let leave_a_gap = || {
        let gap = least_magnitude(f, &difference.terms);
        distance + gap >= second_size && distance - gap <= -first_size
    };
    let never_wraps = int::fits_signed(least, bits) && int::fits_signed(most, bits);
    if never_wraps && (are_apart(least, most) || leave_a_gap()) { Alias::No } else { Alias::May }
}
