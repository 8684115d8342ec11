//! The nodes of debug info, built with the fields and the words that their text has.

use super::Reader;
use super::stream::Record;
use crate::format::code::metadata::{ENUMERATOR, EXPRESSION};
use crate::format::debug_info::*;
use crate::format::{Table, decode_signed, dwarf};
use crate::{Fallible, damage, unsupported};
use lanewright_ir::{Context, MdNode, MdValue, Name, int};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Fields = SmallVec<[(Name, MdValue); 16]>;

/// Names that are needed again and again.
pub struct Vocabulary {
    /// The kind and the labels of each schema.
    schemas: Vec<(Name, Vec<Name>)>,
    /// By the name of a table and a number.
    words: FxHashMap<(&'static str, u64), Name>,
}

impl Vocabulary {
    pub fn new(cx: &Context) -> Self {
        let names = |schema: &Schema| (cx.name(schema.kind), schema.fields.iter().map(|row| cx.name(row.0)).collect());
        Vocabulary { schemas: SCHEMAS.iter().map(names).collect(), words: FxHashMap::default() }
    }
}

/// As in text, what does not fit in 64 signed bits is a word.
fn number<T: TryInto<i64> + ToString + Copy>(cx: &Context, value: T) -> MdValue {
    value.try_into().map_or_else(|_| MdValue::Word(cx.name(value.to_string())), MdValue::Number)
}

fn spell_flags(table: &Table<&str>, mut bits: u64) -> Fallible<String> {
    let mut words = Vec::new();
    for &(flag, word) in table.1 {
        if bits & flag == flag {
            bits &= !flag;
            words.push(word);
        }
    }
    if bits == 0 { Ok(words.join(" | ")) } else { Err(unsupported(format!("{} {bits}", table.0))) }
}

impl Reader<'_> {
    pub(super) fn debug_node(&mut self, record: &mut Record, distinct: bool) -> Fallible<MdNode> {
        let layout = record.peek().first().map_or(0, |word| word & !1);
        let (kind, fields) = match (record.code, SCHEMAS.iter().position(|schema| schema.code == record.code)) {
            (EXPRESSION, _) if layout == EXPRESSION_LAYOUT => (self.cx.name("DIExpression"), self.expression(record)?),
            (ENUMERATOR, _) if layout & !ENUMERATOR_IS_UNSIGNED == ENUMERATOR_LAYOUT => {
                (self.cx.name("DIEnumerator"), self.enumerator(record)?)
            }
            (_, Some(index)) => (self.vocabulary.schemas[index].0, self.fields(index, layout, record.rest())?),
            _ => return record.unknown("metadata"),
        };
        Ok(self.debug_info.node(self.cx, MdNode::Specialized { kind, distinct, fields: fields[..].into() }, true))
    }

    fn fields(&mut self, schema_index: usize, layout: u64, words: &[u64]) -> Fallible<Fields> {
        let (schema, mut fields) = (&SCHEMAS[schema_index], Fields::new());
        let has_bit = schema.fields.iter().any(|field| matches!(field.2, Form::Bit));
        let length = schema.fields.len() + usize::from(!has_bit);
        if layout & !schema.sizes_are_metadata & !(u64::from(has_bit) << 1) != schema.layout || words.len() > length {
            return Err(unsupported(format!("this form of `!{}`", schema.kind)));
        }
        for (position, &Field(label, index, mut form, shown)) in schema.fields.iter().enumerate() {
            let mut word = words.get(index).copied().unwrap_or(shown.default_word());
            match form {
                Form::Bit => word = word >> 1 & 1,
                Form::Size if layout & schema.sizes_are_metadata == 0 => form = Form::Unsigned,
                _ => {}
            }
            let is_shown = match shown {
                Shown::Always => true,
                Shown::Unless(default) => word != default,
                Shown::WithBits(index, bits) => word != 0 || words.get(index).is_some_and(|other| other & bits != 0),
                Shown::Never(expected) if word == expected => false,
                Shown::Never(_) => return Err(unsupported(format!("`{label}` in a `!{}`", schema.kind))),
            };
            if is_shown {
                let value = self.field(form, word)?;
                if !matches!((form, value), (Form::Size, MdValue::Number(0))) {
                    fields.push((self.vocabulary.schemas[schema_index].1[position], value));
                }
            }
        }
        Ok(fields)
    }

    fn field(&mut self, form: Form, word: u64) -> Fallible<MdValue> {
        let cx = self.cx;
        Ok(match form {
            Form::Text => match self.optional_item(word)? {
                MdValue::Null => MdValue::String(Name::EMPTY),
                text @ MdValue::String(_) => text,
                _ => return Err(damage("a name in debug info is not a string")),
            },
            Form::Item => self.optional_item(word)?,
            Form::Bound | Form::Size => match self.optional_item(word)? {
                item @ MdValue::Constant(value) if matches!(form, Form::Size) => {
                    cx.as_int(value).map_or(item, |size| number(cx, size))
                }
                item @ MdValue::Constant(value) => cx.as_i64(value).map_or(item, MdValue::Number),
                item => item,
            },
            Form::Unsigned => number(cx, word),
            Form::Signed => MdValue::Number(word as i64),
            Form::Successor => number(cx, word.wrapping_sub(1)),
            Form::Bit => self.field(Form::Word(&dwarf::BOOLEANS), word)?,
            Form::Flags(_) if word == 0 => MdValue::Number(0),
            Form::Word(table) | Form::Flags(table) => {
                MdValue::Word(match self.vocabulary.words.get(&(table.0, word)) {
                    Some(&name) => name,
                    None => {
                        let is_flags = matches!(form, Form::Flags(_));
                        let text = if is_flags { spell_flags(table, word)? } else { table.decode(word)?.to_owned() };
                        *self.vocabulary.words.entry((table.0, word)).or_insert(cx.name(text))
                    }
                })
            }
        })
    }

    fn expression(&mut self, record: &mut Record) -> Fallible<Fields> {
        let mut fields = Fields::new();
        record.take()?;
        while let Some(word) = record.optional() {
            let operation = dwarf::OPERATIONS.decode(word)?;
            fields.push((Name::EMPTY, self.field(Form::Word(&dwarf::OPERATIONS), word)?));
            for index in 0..dwarf::argument_count(operation) {
                let is_encoding = index == 1 && operation == "DW_OP_LLVM_convert";
                let form = if is_encoding { Form::Word(&dwarf::ENCODINGS) } else { Form::Unsigned };
                fields.push((Name::EMPTY, self.field(form, record.take()?)?));
            }
        }
        Ok(fields)
    }

    fn enumerator(&mut self, record: &mut Record) -> Fallible<Fields> {
        let (cx, is_unsigned) = (self.cx, record.take()? & ENUMERATOR_IS_UNSIGNED != 0);
        let bits @ 1..=128 = record.narrow()? else { return Err(unsupported("an enumerator of over 128 bits")) };
        let name = self.field(Form::Text, record.take()?)?;
        let [low, high] = [(); 2].map(|()| u128::from(decode_signed(record.or_zero()) as u64));
        let value = (low | high << 64) & int::mask(bits);
        let value = if is_unsigned { number(cx, value) } else { number(cx, int::signed(value, bits)) };
        let mut fields = Fields::from_slice(&[(cx.name("name"), name), (cx.name("value"), value)]);
        fields.extend(is_unsigned.then(|| (cx.name("isUnsigned"), MdValue::Word(cx.name("true")))));
        Ok(fields)
    }
}
