//! The records of debug nodes, from the fields and the words of their text.

use super::metadata::{Word, Words};
use crate::format::code::metadata::{ENUMERATOR, EXPRESSION};
use crate::format::debug_info::*;
use crate::format::{dwarf, encode_signed};
use crate::{Fallible, unsupported};
use lanewright_ir::{Context, MdValue, Name, Type};
use lanewright_text::downgrade::knows_debug_field;

/// Gives the code and the operands.
pub fn record(
    cx: &Context,
    version: u32,
    kind: Name,
    distinct: bool,
    fields: &[(Name, MdValue)],
) -> Fallible<(u64, Words)> {
    let (kind, distinct) = (cx.name_text(kind), u64::from(distinct));
    let schema = match &*kind {
        "DIExpression" => return expression(cx, distinct, fields),
        "DIEnumerator" => return enumerator(cx, distinct, fields),
        kind => SCHEMAS.iter().find(|schema| schema.kind == kind).ok_or_else(|| unsupported(format!("`!{kind}`")))?,
    };
    let has_plain_sizes = version < 21;
    let mut first = distinct | schema.layout | if has_plain_sizes { 0 } else { schema.sizes_are_metadata };
    let is_known = |label: &[u8]| knows_debug_field(kind.as_bytes(), label, version);
    let rows = || schema.fields.iter().filter(|row| is_known(row.0.as_bytes()));
    let mut words = Words::from_elem(Word::Plain(0), rows().map(|row| row.1 + 1).max().unwrap_or(1));
    rows().for_each(|row| words[row.1] = Word::Plain(row.3.default_word()));
    // In text these are true when they are left out.
    let is_implied = |label: &[u8]| fields.iter().all(|field| cx.name_bytes(field.0) != label);
    match &*kind {
        "DISubprogram" if is_implied(b"spFlags") => return Err(unsupported("a subprogram with no `spFlags`")),
        "DIGlobalVariable" if is_implied(b"isDefinition") => {
            return Err(unsupported("a variable with no `isDefinition`"));
        }
        _ => {}
    }
    for &(label, value) in fields.iter().filter(|field| is_known(cx.name_bytes(field.0))) {
        let row = schema.fields.iter().find(|row| row.0.as_bytes() == cx.name_bytes(label));
        match row.filter(|row| !matches!(row.3, Shown::Never(_))) {
            Some(Field(_, _, Form::Bit, _)) => first |= number(cx, Form::Word(&dwarf::BOOLEANS), value)? << 1,
            // An empty source differs from none.
            Some(&Field("source", index, ..)) => words[index] = Word::Item(value),
            Some(&Field(_, index, Form::Size, _)) if has_plain_sizes => {
                words[index] = field(cx, Form::Unsigned, value)?
            }
            Some(&Field(_, index, form, _)) => words[index] = field(cx, form, value)?,
            None => return Err(unsupported(format!("`{}` in a `!{kind}`", cx.name_text(label)))),
        }
    }
    words[0] = Word::Plain(first);
    Ok((schema.code, words))
}

fn field(cx: &Context, form: Form, value: MdValue) -> Fallible<Word> {
    Ok(match (form, value) {
        (Form::Text, MdValue::String(Name::EMPTY)) => Word::Item(MdValue::Null),
        (Form::Bound | Form::Size, MdValue::Number(_) | MdValue::Word(_)) => {
            Word::Item(MdValue::Constant(cx.int(Type::I64, number(cx, form, value)?)))
        }
        (Form::Text | Form::Item | Form::Bound | Form::Size, _) => Word::Item(value),
        (Form::Successor, _) => Word::Plain(number(cx, form, value)?.wrapping_add(1)),
        _ => Word::Plain(number(cx, form, value)?),
    })
}

fn number(cx: &Context, form: Form, value: MdValue) -> Fallible<u64> {
    let text = match value {
        MdValue::Number(number) => return Ok(number as u64),
        MdValue::Word(word) => cx.name_text(word),
        _ => return Err(unsupported("metadata in the place of a number")),
    };
    match form {
        Form::Word(table) => table.encode(&*text),
        Form::Flags(table) => {
            let mut words = text.split(" | ").filter(|word| word.strip_prefix(table.0) != Some("Zero"));
            words.try_fold(0, |all, word| Ok(all | table.encode(word)?))
        }
        _ => text.parse().map_err(|_| unsupported(format!("`{text}` as a number"))),
    }
}

fn expression(cx: &Context, distinct: u64, fields: &[(Name, MdValue)]) -> Fallible<(u64, Words)> {
    let mut words = Words::from_elem(Word::Plain(distinct | EXPRESSION_LAYOUT), 1);
    for &(_, value) in fields {
        let text = if let MdValue::Word(word) = value { cx.name_bytes(word) } else { b"" };
        let table =
            [&dwarf::OPERATIONS, &dwarf::ENCODINGS].into_iter().find(|table| text.starts_with(table.0.as_bytes()));
        words.push(Word::Plain(number(cx, table.map_or(Form::Unsigned, Form::Word), value)?));
    }
    Ok((EXPRESSION, words))
}

fn enumerator(cx: &Context, distinct: u64, fields: &[(Name, MdValue)]) -> Fallible<(u64, Words)> {
    let find = |label: &str| fields.iter().find(|field| cx.name_text(field.0) == label).map(|field| field.1);
    let is_unsigned = find("isUnsigned") == Some(MdValue::Word(cx.name("true")));
    let value = match find("value") {
        Some(MdValue::Number(number)) => Some(number as u128),
        Some(MdValue::Word(word)) if is_unsigned => cx.name_text(word).parse().ok(),
        Some(MdValue::Word(word)) => cx.name_text(word).parse::<i128>().ok().map(|value| value as u128),
        _ => None,
    };
    let value = value.ok_or_else(|| unsupported("an enumerator of over 128 bits"))?;
    let is_narrow = if is_unsigned { u64::try_from(value).is_ok() } else { i64::try_from(value as i128).is_ok() };
    let first = distinct | ENUMERATOR_LAYOUT | if is_unsigned { ENUMERATOR_IS_UNSIGNED } else { 0 };
    let halves = &[value as i64, (value >> 64) as i64][..if is_narrow { 1 } else { 2 }];
    let name = field(cx, Form::Text, find("name").unwrap_or(MdValue::Null))?;
    let mut words = Words::from_slice(&[Word::Plain(first), Word::Plain(64 * halves.len() as u64), name]);
    words.extend(halves.iter().map(|&half| Word::Plain(encode_signed(half))));
    Ok((ENUMERATOR, words))
}
