//! Metadata. A numbered node is read when it is first named, so its operands exist before it does and equal nodes
//! become one. Only a cycle or a very long chain needs a node to be reserved ahead.

use super::lexer::{self, Kind};
use super::{Read, Reader, fail, failure};
use crate::upgrade;
use lanewright_ir::{Location, Md, MdNode, MdValue, Name, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Past this depth a numbered node waits its turn in the file.
const MAX_LOOKAHEAD_DEPTH: u32 = 200;

#[derive(Clone, Copy)]
struct Slot {
    /// Where the definition starts; once it is read, where it ends.
    offset: usize,
    node: Option<Md>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unread,
    Reading,
    Read,
}

#[derive(Default)]
pub struct Nodes<'a> {
    slots: FxHashMap<u64, Slot>,
    /// The labels, keywords and kinds met so far. They are few, and this takes no lock.
    words: FxHashMap<&'a [u8], Name>,
    named: FxHashMap<Name, usize>,
}

type Fields = SmallVec<[(Name, MdValue); 12]>;

impl<'a> Reader<'a> {
    pub(super) fn reserve_nodes(&mut self, definitions: Vec<(u64, usize)>) -> Read {
        self.nodes.slots.reserve(definitions.len());
        for (number, offset) in definitions {
            if self.nodes.slots.insert(number, Slot { offset, node: None, state: State::Unread }).is_some() {
                return fail(offset, format!("`!{number}` is defined twice"));
            }
        }
        Ok(())
    }

    pub(super) fn word_name(&mut self, text: &'a [u8]) -> Name {
        *self.nodes.words.entry(text).or_insert_with(|| self.cx.name(lexer::unescape(text)))
    }

    /// `!0 = ...` or `!name = ...` at the top level.
    pub(super) fn metadata_definition(&mut self) -> Read {
        if let Some(number) = self.token.number() {
            let slot = self.nodes.slots.get(&number).filter(|_| self.peek().kind == Kind::Punctuation(b'='));
            return match slot {
                Some(&Slot { state: State::Read, offset, .. }) => {
                    self.seek(offset);
                    Ok(())
                }
                Some(_) => self.numbered_definition(number).map(drop),
                None => (self.advance(), self.expected("`=`")).1,
            };
        }
        let name = self.advance().text;
        let name = self.word_name(name);
        b"=!{".iter().try_for_each(|&punctuation| self.expect(punctuation))?;
        let mut nodes = Vec::new();
        self.list(b'}', |reader| reader.node().map(|node| nodes.push(node)))?;
        let lists = &mut self.module.named_metadata;
        let index = *self.nodes.named.entry(name).or_insert_with(|| (lists.len(), lists.push((name, Vec::new()))).0);
        lists[index].1.extend(nodes);
        Ok(())
    }

    fn numbered_definition(&mut self, number: u64) -> Read<Md> {
        self.nodes.slots.entry(number).and_modify(|slot| slot.state = State::Reading);
        self.advance();
        self.advance();
        self.eat_word("metadata");
        let data = self.node_data()?;
        let slot = self.nodes.slots.get_mut(&number).expect("the outline found it");
        let node = match slot.node {
            Some(reserved) => (reserved, self.cx.define_node(reserved, data)).0,
            None => self.cx.node(data),
        };
        *slot = Slot { offset: self.token.start, node: Some(node), state: State::Read };
        Ok(node)
    }

    #[inline]
    pub(super) fn node(&mut self) -> Read<Md> {
        let Some(number) = self.token.number().filter(|_| self.token.kind == Kind::Metadata) else {
            return self.nested(Self::node_data).map(|data| self.cx.node(data));
        };
        let start = self.advance().start;
        let slot = self.nodes.slots.get_mut(&number);
        let slot = slot.ok_or_else(|| failure(start, format!("`!{number}` is not defined")))?;
        match *slot {
            Slot { node: Some(node), .. } => Ok(node),
            Slot { state: State::Unread, offset, .. } if self.depth < MAX_LOOKAHEAD_DEPTH => {
                self.detour(offset, |reader| reader.numbered_definition(number))
            }
            _ => Ok(*slot.node.insert(self.cx.reserve_node())),
        }
    }

    fn node_data(&mut self) -> Read<MdNode> {
        let distinct = self.eat_word("distinct");
        if self.eat(b'!') {
            return Ok(MdNode::Tuple { distinct, items: self.tuple_items()? });
        }
        if self.token.kind != Kind::Metadata || self.token.number().is_some() {
            return self.expected("a metadata node");
        }
        let kind = self.advance();
        if !upgrade::is_node_kind(kind.bare_text()) {
            return fail(kind.start, format!("`!{}` is not a kind of metadata", kind.bare_text()));
        }
        self.expect(b'(')?;
        if matches!(kind.text, b"DILocation" | b"MDLocation") {
            return self.location(distinct, kind.start);
        }
        let mut fields = Fields::new();
        let mut is_current = !kind.text.starts_with(b"MD");
        self.list(b')', |reader| {
            let mut label = Name::EMPTY;
            if reader.token.kind == Kind::Label {
                let text = reader.advance().bare_text();
                let current = upgrade::field_label(kind.bare_text(), text);
                is_current &= current.is_some();
                label = reader.word_name(current.unwrap_or(text).as_bytes());
            }
            reader.field_value().map(|value| fields.push((label, value)))
        })?;
        let kind = self.word_name(kind.text);
        let node = MdNode::Specialized { kind, distinct, fields: fields[..].into() };
        Ok(self.debug_info.node(self.cx, node, is_current))
    }

    fn tuple_items(&mut self) -> Read<Box<[MdValue]>> {
        self.expect(b'{')?;
        let mut items = SmallVec::<[MdValue; 8]>::new();
        self.list(b'}', |reader| reader.metadata_value().map(|item| items.push(item)))?;
        Ok(items[..].into())
    }

    pub(super) fn metadata_value(&mut self) -> Read<MdValue> {
        // Until LLVM 3.6 metadata was a value, with its type before it.
        self.eat_word("metadata");
        let start = self.token.start;
        if self.eat_word("null") {
            return Ok(MdValue::Null);
        }
        if self.is(b'!') && self.peek().kind == Kind::String {
            self.advance();
            return self.string().map(MdValue::String);
        }
        if self.is(b'!') || self.token.kind == Kind::Metadata || self.token.word() == "distinct" {
            return self.node().map(MdValue::Node);
        }
        let ty = self.ty()?;
        if self.token.kind == Kind::Local && self.has_typed_pointers && self.has_explicit_types != Some(true) {
            // Nodes could hold a function's values then, for debug info that is now dropped.
            self.advance();
            return Ok(MdValue::Null);
        }
        let constant = self.constant(ty)?;
        Ok(MdValue::Constant(self.check_static(constant, start).unwrap_or_else(|_| self.cx.poison(ty))))
    }

    fn field_value(&mut self) -> Read<MdValue> {
        let token = self.token;
        let is_type = matches!(token.word(), "ptr" | "float" | "double" | "half" | "bfloat" | "fp128" | "x86_fp80");
        match token.kind {
            Kind::String => self.string().map(MdValue::String),
            Kind::Punctuation(b'{') => {
                let items = self.nested(Self::tuple_items)?;
                Ok(MdValue::Node(self.cx.tuple(&items)))
            }
            Kind::Word if is_type || matches!(token.word(), "null" | "distinct" | "void") => {
                if token.word() == "void" {
                    // An old subprogram names its function, whose type may start with `void`.
                    return self.typed_constant().map(MdValue::Constant);
                }
                self.metadata_value()
            }
            Kind::Word | Kind::Integer => {
                self.advance();
                if !self.is(b'|') {
                    let number = token.bare_text().parse().ok().map(MdValue::Number);
                    return Ok(number.unwrap_or_else(|| MdValue::Word(self.word_name(token.text))));
                }
                let mut text = token.text.to_vec();
                while self.eat(b'|') {
                    let flag = if self.token.kind == Kind::Integer {
                        self.advance()
                    } else {
                        self.take(Kind::Word, "a flag")?
                    };
                    text.extend(b" | ".iter().chain(flag.text));
                }
                Ok(MdValue::Word(self.cx.name(text)))
            }
            _ => self.metadata_value(),
        }
    }

    fn location(&mut self, distinct: bool, start: usize) -> Read<MdNode> {
        let mut location = Location { distinct, ..Location::default() };
        self.list(b')', |reader| {
            let label = reader.take(Kind::Label, "a field's label")?;
            match label.text {
                b"line" => location.line = reader.number()?,
                b"column" => location.column = reader.number::<u16>()?.into(),
                b"scope" => location.scope = Some(reader.node()?),
                b"inlinedAt" => location.inlined_at = if reader.eat_word("null") { None } else { Some(reader.node()?) },
                b"isImplicitCode" => {
                    location.implicit_code = reader.constant(Type::I1)? == lanewright_ir::Constant::TRUE
                }
                b"atomGroup" => location.atom_group = reader.number()?,
                b"atomRank" => location.atom_rank = reader.number()?,
                _ => return fail(label.start, format!("a location has no field `{}`", label.bare_text())),
            }
            Ok(())
        })?;
        self.debug_info.is_present = true;
        if location.scope.is_some() { Ok(MdNode::Location(location)) } else { fail(start, "a location needs a scope") }
    }

    /// `!kind !node`
    #[inline]
    pub(super) fn attachment(&mut self) -> Read<(Name, Md)> {
        let kind = match self.take(Kind::Metadata, "a metadata attachment")?.text {
            b"dbg" => Name::DBG,
            b"tbaa" => Name::TBAA,
            text => self.word_name(text),
        };
        let node = self.node()?;
        self.debug_info.is_present |= kind == Name::DBG;
        Ok((kind, node))
    }
}
