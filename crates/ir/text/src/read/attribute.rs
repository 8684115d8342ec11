//! Attributes and calling conventions. Old spellings become `memory(...)` and `captures(...)`.

use super::lexer::{Kind, Token};
use super::{Read, Reader, fail};
use crate::spelling::{ALLOC_KINDS, CONVENTIONS, FLOAT_CLASSES, MEMORY_ACCESSES};
use lanewright_ir::{AttrKind, AttrValue, Attribute, Attrs, Captures, MemoryEffects, ModRef, Type};
use smallvec::SmallVec;

fn lookup<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
}

/// What a function attribute from before LLVM 16 says of memory.
fn old_memory_effects(word: &str) -> Option<MemoryEffects> {
    let only = |place| MemoryEffects::only(place, ModRef::BOTH);
    Some(match word {
        "readnone" => MemoryEffects::NONE,
        "readonly" => MemoryEffects::everywhere(ModRef::READ),
        "writeonly" => MemoryEffects::everywhere(ModRef::WRITE),
        "argmemonly" => only(MemoryEffects::ARGUMENTS),
        "inaccessiblememonly" => only(MemoryEffects::INACCESSIBLE),
        "inaccessiblemem_or_argmemonly" => only(MemoryEffects::ARGUMENTS) | only(MemoryEffects::INACCESSIBLE),
        _ => return None,
    })
}

fn attribute_kind(word: &str) -> Option<AttrKind> {
    match word {
        // The types that most often follow a list of attributes.
        "ptr" | "void" => None,
        "address_safety" => Some(AttrKind::SanitizeAddress),
        _ => AttrKind::from_keyword(word),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn convention(&mut self) -> Read<u32> {
        let word = self.token.word();
        if matches!(word, "" | "void" | "ptr" | "noundef") {
            return Ok(0);
        }
        if self.eat_word("cc") {
            return self.number();
        }
        if self.eat_word("riscv_vls_cc") {
            let bits: u32 = if self.is(b'(') { self.parenthesized(Self::number)? } else { 128 };
            return Ok(112 + bits.max(32).ilog2().min(16) - 5);
        }
        Ok(self
            .keyword(|word| lookup(CONVENTIONS, word).or_else(|| word.strip_prefix("cc")?.parse().ok()))
            .unwrap_or(0))
    }

    pub(super) fn attribute_groups(&mut self, names: &[Token<'a>]) -> Read {
        for name in names {
            self.seek(name.end);
            self.advance();
            self.expect(b'{')?;
            let items = self.function_attribute_items(true)?;
            self.expect(b'}')?;
            let Some(number) = name.number() else { return fail(name.start, "an attribute group needs a number") };
            self.groups.entry(number).or_default().extend(items);
        }
        Ok(())
    }

    /// Of a function, a call or a variable.
    pub(super) fn function_attributes(&mut self) -> Read<Attrs> {
        let start = self.token;
        let group = start.number().filter(|_| start.kind == Kind::Hash);
        if let Some(&attrs) = group.and_then(|number| self.group_sets.get(&number)) {
            self.advance();
            if !matches!(self.token.kind, Kind::Hash | Kind::String) && !self.is_attribute_word() {
                return Ok(attrs);
            }
            self.token = start;
        }
        let items = self.function_attribute_items(false)?;
        if let Some(number) = group.filter(|number| !self.group_sets.contains_key(number)) {
            self.group_sets.insert(number, self.cx.attrs(self.groups.get(&number).into_iter().flatten().cloned()));
        }
        Ok(if items.is_empty() { Attrs::NONE } else { self.cx.attrs(items) })
    }

    fn is_attribute_word(&self) -> bool {
        let word = self.token.word();
        !word.is_empty() && (attribute_kind(word).is_some() || old_memory_effects(word).is_some())
    }

    fn function_attribute_items(&mut self, in_group: bool) -> Read<Vec<Attribute>> {
        let (mut items, mut memory) = (Vec::new(), MemoryEffects::ANY);
        loop {
            if let Some(number) = self.token.number().filter(|_| self.token.kind == Kind::Hash && !in_group) {
                self.advance();
                items.extend(self.groups.get(&number).into_iter().flatten().cloned());
            } else if let Some(effects) = self.keyword(old_memory_effects) {
                memory = memory & effects;
            } else if let Some(item) = self.attribute(None)? {
                let means_null = item == Attribute::text(self.cx, "null-pointer-is-valid", "true");
                items.push(if means_null { AttrKind::NullPointerIsValid.into() } else { item });
            } else {
                items.extend((memory != MemoryEffects::ANY).then(|| Attribute::int(AttrKind::Memory, memory.0)));
                return Ok(items);
            }
        }
    }

    /// Of a parameter or a result. `pointee` stands in for a type that an old attribute leaves out.
    #[inline]
    pub(super) fn value_attributes(&mut self, pointee: Option<Type>) -> Read<Attrs> {
        if !matches!(self.token.kind, Kind::Word | Kind::String) {
            return Ok(Attrs::NONE);
        }
        let (start, mut items) = (self.token.start, SmallVec::<[Attribute; 6]>::new());
        while let Some(item) = self.attribute(pointee)? {
            items.push(item);
        }
        let cx = self.cx;
        Ok(match pointee {
            _ if items.is_empty() => Attrs::NONE,
            Some(_) => cx.attrs(items),
            None => {
                *self.attribute_sets.entry(&self.source[start..self.token.start]).or_insert_with(|| cx.attrs(items))
            }
        })
    }

    fn attribute(&mut self, pointee: Option<Type>) -> Read<Option<Attribute>> {
        use AttrKind::*;
        if self.token.kind == Kind::String {
            let key = self.string()?;
            let value = if self.eat(b'=') { self.string()? } else { Default::default() };
            return Ok(Some(Attribute { kind: Text, value: AttrValue::Text(key, value) }));
        }
        if self.eat_word("nocapture") {
            return Ok(Some(Attribute::int(Captures, 0)));
        }
        let Some(kind) = self.keyword(attribute_kind) else { return Ok(None) };
        let value = match kind {
            ByRef | ByVal | ElementType | InAlloca | Preallocated | StructRet => match pointee {
                Some(pointee) if !self.is(b'(') => AttrValue::Type(pointee),
                _ => AttrValue::Type(self.parenthesized(Self::any_type)?.ty),
            },
            Align | AlignStack => {
                self.eat(b'=');
                let align = if self.is(b'(') { self.parenthesized(Self::alignment)? } else { self.alignment()? };
                match align {
                    Some(align) => AttrValue::Int(align.bytes()),
                    None => return self.nested(|reader| reader.attribute(pointee)),
                }
            }
            UwTable if !self.is(b'(') => AttrValue::Int(2),
            Range => self.parenthesized(Self::range)?,
            Initializes => {
                let mut ranges = Vec::new();
                self.expect(b'(')?;
                self.list(b')', |reader| reader.offset_range().map(|range| ranges.push(range)))?;
                AttrValue::Ranges(ranges.into())
            }
            _ if kind > Align => AttrValue::Int(self.parenthesized(|reader| reader.attribute_number(kind))?),
            _ => AttrValue::None,
        };
        Ok(Some(Attribute { kind, value }))
    }

    pub(super) fn offset_range(&mut self) -> Read<(i64, i64)> {
        self.parenthesized(|reader| {
            let start = reader.signed_number()?;
            reader.expect(b',')?;
            Ok((start, reader.signed_number()?))
        })
    }

    fn range(&mut self) -> Read<AttrValue> {
        let ty = self.ty()?;
        let low = self.integer(ty)?;
        self.expect(b',')?;
        Ok(AttrValue::Range(low, self.integer(ty)?))
    }

    fn attribute_number(&mut self, kind: AttrKind) -> Read<u64> {
        match kind {
            AttrKind::AllocKind => {
                let token = self.take(Kind::String, "a string")?;
                let words = str::from_utf8(token.text).unwrap_or_default().split(',');
                let bits = words.map(|word| lookup(ALLOC_KINDS, word)).try_fold(0, |all, bits| Some(all | bits?));
                bits.map_or_else(|| fail(token.start, "this is not a list of kinds of allocation"), Ok)
            }
            AttrKind::AllocSize | AttrKind::VScaleRange => {
                let first: u32 = self.number()?;
                // The least `vscale` could once be given as 0.
                let first = if kind == AttrKind::VScaleRange { first.max(1) } else { first };
                let absent = if kind == AttrKind::AllocSize { u32::MAX } else { first };
                Ok(u64::from(first) << 32 | u64::from(if self.eat(b',') { self.number()? } else { absent }))
            }
            AttrKind::Captures => self.captures(),
            AttrKind::Memory => self.memory_effects(),
            AttrKind::NoFpClass if self.token.kind == Kind::Word => {
                Ok(std::iter::from_fn(|| self.keyword(|word| lookup(FLOAT_CLASSES, word))).fold(0, |all, x| all | x))
            }
            AttrKind::UwTable => {
                self.expect_keyword("`sync` or `async`", |word| lookup(&[("sync", 1), ("async", 2)], word))
            }
            _ => self.number(),
        }
    }

    fn captures(&mut self) -> Read<u64> {
        let (mut other, mut returned) = (0, None);
        loop {
            if self.token.kind == Kind::Label && self.token.text == b"ret" {
                self.advance();
                returned = Some(0);
            }
            let component = |word: &str| lookup(&Captures::COMPONENTS, word).or((word == "none").then_some(0));
            *returned.as_mut().unwrap_or(&mut other) |= self.expect_keyword("what is captured", component)?;
            if !self.eat(b',') {
                return Ok(other | returned.unwrap_or(other) << 4);
            }
        }
    }

    fn memory_effects(&mut self) -> Read<u64> {
        let mut effects = MemoryEffects::NONE;
        loop {
            let text = self.token.bare_text();
            let place = MemoryEffects::PLACES.iter().position(|&place| place == text && !text.is_empty());
            if place.is_some() && self.advance().kind != Kind::Label {
                self.expect(b':')?;
            }
            let access = |word: &str| MEMORY_ACCESSES.iter().position(|&access| access == word);
            let access = ModRef(self.expect_keyword("`none`, `read`, `write` or `readwrite`", access)? as u8);
            effects = place.map_or(MemoryEffects::everywhere(access), |place| effects.with(place, access));
            if !self.eat(b',') {
                return Ok(effects.0);
            }
        }
    }
}
