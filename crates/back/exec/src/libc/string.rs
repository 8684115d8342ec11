//! Strings, characters, and numbers read from text, in the C locale.

use super::{Arguments, Table};
use crate::code::Cell;
use crate::finding::Kind::UninitialisedBranch;
use crate::machine::{Machine, Run};

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("memcpy memmove llvm.memcpy.inline", |m, a| {
        let size = m.deciding(a, 2);
        m.copy(a.cell(0), a.cell(1), size).map(|()| a.word(0))
    }),
    ("memset llvm.memset.inline", |m, a| {
        let size = m.deciding(a, 2);
        m.fill(a.cell(0), a.cell(1), size).map(|()| a.word(0))
    }),
    ("memcmp bcmp", |m, a| compare(m, a, a.word(2), false)),
    ("strcmp strcoll", |m, a| compare(m, a, u64::MAX, true)),
    ("strncmp", |m, a| compare(m, a, a.word(2), true)),
    ("strlen", |m, a| Ok(m.read_string(a.cell(0))?.len() as u64)),
    ("strnlen", |m, a| Ok(m.read_until(a.cell(0), a.word(1), UninitialisedBranch, |byte| byte == 0)?.0.len() as u64)),
    ("memchr", |m, a| {
        let is_wanted = |byte| byte == a.word(1) as u8;
        let (before, is_found) = m.read_until(a.cell(0), a.word(2), UninitialisedBranch, is_wanted)?;
        Ok(inside(a, is_found.then_some(before.len())))
    }),
    ("strchr", |m, a| Ok(inside(a, terminated(m, a, 0)?.iter().position(|&byte| byte == a.word(1) as u8)))),
    ("strrchr", |m, a| Ok(inside(a, terminated(m, a, 0)?.iter().rposition(|&byte| byte == a.word(1) as u8)))),
    ("strstr", |m, a| {
        let (text, part) = (m.read_string(a.cell(0))?, m.read_string(a.cell(1))?);
        Ok(inside(a, (0..=text.len()).find(|&start| text[start..].starts_with(&part))))
    }),
    ("strspn", |m, a| span(m, a, true).map(|span| span.0 as u64)),
    ("strcspn", |m, a| span(m, a, false).map(|span| span.0 as u64)),
    ("strpbrk", |m, a| span(m, a, false).map(|(length, has_more)| inside(a, has_more.then_some(length)))),
    ("strcpy", |m, a| { let text = terminated(m, a, 1)?; m.write_bytes(a.cell(0), &text).map(|()| a.word(0)) }),
    ("strncpy", |m, a| {
        let (text, _) = m.read_until(a.cell(1), a.word(2), UninitialisedBranch, |byte| byte == 0)?;
        m.fill(a.cell(0), Cell::of(0), a.word(2))?;
        m.write_bytes(a.cell(0), &text).map(|()| a.word(0))
    }),
    ("strcat", |m, a| {
        let text = [m.read_string(a.cell(0))?, terminated(m, a, 1)?].concat();
        m.write_bytes(a.cell(0), &text).map(|()| a.word(0))
    }),
    ("strdup", |m, a| {
        let text = terminated(m, a, 0)?;
        let address = m.heap_block(text.len() as u64);
        m.write_bytes(Cell::of(address), &text).map(|()| address)
    }),
    ("strtol strtoll strtoul strtoull", |m, a| scan(m, a, a.word(1), |text| integer(text, a.int(2) as u32))),
    ("atoi atol atoll", |m, a| scan(m, a, 0, |text| integer(text, 10))),
    ("strtod", |m, a| scan(m, a, a.word(1), float)),
    ("strtof", |m, a| scan(m, a, a.word(1), float).map(|bits| (f64::from_bits(bits) as f32).to_bits().into())),
    ("atof", |m, a| scan(m, a, 0, float)),
    ("toupper", |_, a| Ok(u8::try_from(a.int(0)).map_or(a.word(0), |byte| byte.to_ascii_uppercase().into()))),
    ("tolower", |_, a| Ok(u8::try_from(a.int(0)).map_or(a.word(0), |byte| byte.to_ascii_lowercase().into()))),
    ("__ctype_b_loc", |m, _| table(m, "classes", |c| classes(c).to_le_bytes().into())),
    ("__ctype_toupper_loc", |m, _| {
        table(m, "upper", |c| (if (97..123).contains(&c) { c - 32 } else { c }).to_le_bytes().into())
    }),
    ("__ctype_tolower_loc", |m, _| {
        table(m, "lower", |c| (if (65..91).contains(&c) { c + 32 } else { c }).to_le_bytes().into())
    }),
    ("setlocale", |m, _| m.library_text("C")),
    ("localeconv", |m, _| m.library_data("locale", |m| {
        let texts = [m.library_text(".")?].into_iter().chain([m.library_text("")?; 9]);
        Ok(texts.flat_map(u64::to_le_bytes).chain([0x7f; 16]).collect())
    })),
];

fn terminated(machine: &mut Machine, arguments: Arguments, index: usize) -> Run<Vec<u8>> {
    machine.read_string(arguments.cell(index)).map(|text| [text, vec![0]].concat())
}

/// A pointer into the first argument, or null.
fn inside(arguments: Arguments, offset: Option<usize>) -> u64 {
    offset.map_or(0, |offset| arguments.word(0).wrapping_add(offset as u64))
}

fn compare(machine: &mut Machine, arguments: Arguments, limit: u64, ends_at_zero: bool) -> Run<u64> {
    let mut read =
        |index| machine.read_until(arguments.cell(index), limit, UninitialisedBranch, |byte| ends_at_zero && byte == 0);
    Ok(read(0)?.0.cmp(&read(1)?.0) as i64 as u64)
}

/// How many bytes are, or are not, in the set; and whether more follow.
fn span(machine: &mut Machine, arguments: Arguments, wanted: bool) -> Run<(usize, bool)> {
    let (text, set) = (machine.read_string(arguments.cell(0))?, machine.read_string(arguments.cell(1))?);
    let length = text.iter().take_while(|byte| set.contains(byte) == wanted).count();
    Ok((length, length < text.len()))
}

/// In glibc's bits.
fn classes(character: i32) -> u16 {
    let Ok(byte @ 0..128) = u8::try_from(character) else { return 0 };
    let tests = [
        matches!(byte, b' ' | b'\t'),
        byte.is_ascii_control(),
        byte.is_ascii_punctuation(),
        byte.is_ascii_alphanumeric(),
        false,
        false,
        false,
        false,
        byte.is_ascii_uppercase(),
        byte.is_ascii_lowercase(),
        byte.is_ascii_alphabetic(),
        byte.is_ascii_digit(),
        byte.is_ascii_hexdigit(),
        matches!(byte, b' ' | 9..=13),
        matches!(byte, b' '..=b'~'),
        byte.is_ascii_graphic(),
    ];
    tests.iter().rev().fold(0, |bits, &holds| bits << 1 | u16::from(holds))
}

/// A pointer to a pointer to entry 0 of a table for the characters from -128 to 255.
fn table(machine: &mut Machine, key: &'static str, entry: fn(i32) -> Vec<u8>) -> Run<u64> {
    machine.library_data(key, |machine| {
        let start = machine.static_data(&(-128..256).flat_map(entry).collect::<Vec<u8>>())?;
        Ok((start + 128 * entry(0).len() as u64).to_le_bytes().into())
    })
}

/// `parse` gives a value and the length that it took. `end` is where to say how far that is, or null.
fn scan(
    machine: &mut Machine,
    arguments: Arguments,
    end: u64,
    parse: impl Fn(&str) -> Option<(u64, usize)>,
) -> Run<u64> {
    let text: String =
        machine.read_string(arguments.cell(0))?.into_iter().take_while(u8::is_ascii).map(char::from).collect();
    let rest = text.trim_start().to_ascii_lowercase();
    let (value, length) = parse(&rest).map_or((0, 0), |(value, length)| (value, text.len() - rest.len() + length));
    if end != 0 {
        machine.write_bytes(Cell::of(end), &inside(arguments, Some(length)).to_le_bytes())?;
    }
    Ok(value)
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn integer(text: &str, base: u32) -> Option<(u64, usize)> {
    let hexadecimal =
        unsigned(text).strip_prefix("0x").filter(|rest| rest.starts_with(|c: char| c.is_ascii_hexdigit()));
    let (base, rest) = match (base, hexadecimal) {
        (0 | 16, Some(rest)) => (16, rest),
        (0, _) => (if unsigned(text).starts_with('0') { 8 } else { 10 }, unsigned(text)),
        (2..=36, _) => (base, unsigned(text)),
        _ => return None,
    };
    let digits: Vec<u32> = rest.chars().map_while(|c| c.to_digit(base)).collect();
    let value =
        digits.iter().fold(0u64, |value, &digit| value.saturating_mul(base.into()).saturating_add(digit.into()));
    let value = if text.starts_with('-') { value.wrapping_neg() } else { value };
    (!digits.is_empty()).then_some((value, text.len() - rest.len() + digits.len()))
}

fn float(text: &str) -> Option<(u64, usize)> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    let longest = text.chars().take_while(|&c| is_part(c)).take(2000).count();
    let parse = |text: &str| text.parse().ok().or_else(|| hexadecimal_float(text));
    (1..=longest).rev().find_map(|length| Some((f64::to_bits(parse(&text[..length])?), length)))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let rest = unsigned(text).strip_prefix("0x")?;
    let (digits, exponent) =
        rest.split_once('p').map_or(Some((rest, 0)), |(digits, power)| Some((digits, power.parse::<i32>().ok()?)))?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut digits = whole.chars().chain(fraction.chars()).peekable();
    digits.peek()?;
    let value = digits.try_fold(0.0, |value, digit| Some(value * 16.0 + f64::from(digit.to_digit(16)?)))?;
    let size = super::math::scale(value, exponent.saturating_sub(4 * fraction.len() as i32));
    Some(if text.starts_with('-') { -size } else { size })
}
