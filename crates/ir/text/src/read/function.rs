//! A function's body: its blocks, and the names of its values. A value used before its definition is a placeholder
//! instruction, outside every block, until the definition replaces it.

use super::lexer::{Kind, Token};
use super::{Id, Read, Reader, fail, failure};
use crate::upgrade;
use lanewright_ir::{
    Attachments, Block, Body, Constant, Entity, Flags, GlobalId, Inst, Md, Name, Op, Position, Type, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::hash_map::Entry;

/// A body that is yet to be read.
pub struct Definition<'a> {
    pub id: GlobalId,
    pub arguments: Vec<Option<Token<'a>>>,
    /// Just after the opening brace.
    pub start: usize,
}

/// Each block, with the offset where it was first named.
pub type Labels<'a> = FxHashMap<Id<'a>, (Block, usize)>;

/// The function being read.
pub struct Scope<'a> {
    pub id: GlobalId,
    pub body: Body,
    pub block: Block,
    /// Each value, and for a placeholder the offset of its first use.
    values: FxHashMap<Id<'a>, (Value, Option<usize>)>,
    placeholders: usize,
    labels: Labels<'a>,
    next_number: u64,
    /// From a `landingpad`, where it stood before LLVM 3.7.
    pub personality: Option<Constant>,
    /// Lifetime markers in the form that could name any pointer.
    pub old_lifetimes: Vec<Inst>,
    last_attachments: (SmallVec<[(Name, Md); 4]>, Attachments),
}

impl<'a> Scope<'a> {
    #[inline]
    pub fn add(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Inst {
        let inst = self.body.create(op, ty, operands);
        self.body.set_flags(inst, flags);
        self.body.place(inst, Position::End(self.block));
        inst
    }

    pub fn add_with_targets(&mut self, op: Op, ty: Type, operands: &[Value], targets: &[Block]) -> Inst {
        let inst = self.add(op, Flags::NONE, ty, operands);
        self.body.set_targets(inst, targets);
        inst
    }

    fn block(&mut self, id: Id<'a>, start: usize) -> Block {
        self.labels.entry(id).or_insert_with(|| (self.body.create_block(), start)).0
    }

    /// The id of a new value or block. One with no name takes the next number.
    #[inline]
    fn claim(&mut self, written: Option<Id<'a>>, start: usize) -> Read<Id<'a>> {
        let id = written.filter(|&id| id != Id::Name(b"")).unwrap_or(Id::Number(self.next_number));
        if let Id::Number(number) = id {
            if number < self.next_number {
                return fail(start, format!("numbers must rise: expected `%{}` or more", self.next_number));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(id)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn bodies(&mut self) -> Read {
        let mut values = FxHashMap::default();
        for definition in std::mem::take(&mut self.definitions) {
            let (_, parameters, _) = self.cx.signature(self.module.globals[definition.id].ty);
            let mut scope = Scope {
                id: definition.id,
                body: Body::new(self.cx, parameters),
                block: Block::new(0),
                values,
                placeholders: 0,
                labels: self.labels.remove(&definition.id).unwrap_or_default(),
                next_number: 0,
                personality: None,
                old_lifetimes: Vec::new(),
                last_attachments: Default::default(),
            };
            self.body(&mut scope, definition)?;
            values = std::mem::take(&mut scope.values);
            // Clearing costs the table's capacity, which one large function must not impose on all that follow.
            values.clear();
            values.shrink_to(512);
            self.finish(scope)?;
        }
        let is_missing =
            |id: GlobalId, block: Block| self.module.bodies.get(id).is_none_or(|body| !body.has_block(block));
        let uses = self.labels.iter().flat_map(|(&id, labels)| labels.values().map(move |&label| (id, label)));
        match uses.filter(|&(id, (block, _))| is_missing(id, block)).map(|(_, (_, start))| start).min() {
            Some(start) => fail(start, "the function has no such block"),
            None => Ok(()),
        }
    }

    fn body(&mut self, scope: &mut Scope<'a>, definition: Definition<'a>) -> Read {
        for _ in 0..scope.labels.len() {
            let block = scope.body.create_block();
            scope.body.set_address_taken(block);
        }
        for (index, token) in definition.arguments.into_iter().enumerate() {
            let name = self.bind(scope, token, Value::argument(index))?;
            scope.body.set_argument_name(index, name);
        }
        self.seek(definition.start);
        loop {
            self.block(scope)?;
            while self.token.word() == "uselistorder" {
                self.skip_use_list_order()?;
            }
            if self.is(b'}') {
                break;
            }
        }
        let values = scope.values.iter().take_while(|_| scope.placeholders > 0);
        let values = values.filter_map(|(&id, &(_, start))| Some((start?, id)));
        let blocks = scope.labels.iter().filter(|(_, label)| !scope.body.has_block(label.0));
        match values.chain(blocks.map(|(&id, label)| (label.1, id))).min_by_key(|&(start, _)| start) {
            Some((start, id)) => fail(start, format!("`%{id}` is not defined")),
            None => Ok(()),
        }
    }

    fn finish(&mut self, scope: Scope<'a>) -> Read {
        let Scope { id, mut body, mut labels, personality, old_lifetimes, .. } = scope;
        // The addresses of its own blocks that the function took.
        for (label, (_, start)) in self.labels.remove(&id).unwrap_or_default() {
            let (block, _) = labels.get(&label).ok_or_else(|| failure(start, format!("`%{label}` is not defined")))?;
            body.set_address_taken(*block);
        }
        let info = self.module.globals[id].function_mut().expect("only a function has a body");
        info.personality = info.personality.or(personality);
        if self.has_typed_pointers && self.has_explicit_types != Some(true) {
            upgrade::exceptions(&mut self.module, id, &mut body);
        }
        self.expressions.expand(&mut body);
        upgrade::lifetimes(&mut body, &old_lifetimes);
        body.shrink_to_fit();
        self.module.set_body(id, Some(body));
        if self.has_block_addresses {
            labels.shrink_to_fit();
            self.labels.insert(id, labels);
        }
        Ok(())
    }

    fn block(&mut self, scope: &mut Scope<'a>) -> Read {
        let start = self.token.start;
        let label = (self.token.kind == Kind::Label).then(|| self.advance());
        let id = scope.claim(label.map(|token| self.id(token)), start)?;
        scope.block = scope.block(id, start);
        if scope.body.has_block(scope.block) || scope.values.get(&id).is_some_and(|value| value.1.is_none()) {
            return fail(start, format!("`%{id}` is defined twice"));
        }
        scope.body.place_block(scope.block, None);
        scope.body.set_block_name(scope.block, self.name_of(id));
        loop {
            if self.token.kind == Kind::Hash {
                self.debug_record(scope)?;
                continue;
            }
            let result = (self.token.kind == Kind::Local).then(|| self.advance());
            if result.is_some() {
                self.expect(b'=')?;
            }
            let Some(inst) = self.instruction(scope)? else { continue };
            self.attachments(scope, inst)?;
            if scope.body.type_of(inst) != Type::VOID {
                let name = self.bind(scope, result, inst.into())?;
                scope.body.set_name(inst, name);
            } else if let Some(token) = result {
                return fail(token.start, "an instruction that gives no value cannot have a name");
            }
            if scope.body.op(inst).is_terminator() {
                return Ok(());
            }
        }
    }

    #[inline]
    fn attachments(&mut self, scope: &mut Scope<'a>, inst: Inst) -> Read {
        let mut items = SmallVec::<[(Name, Md); 4]>::new();
        while self.eat(b',') {
            match self.attachment()? {
                (Name::DBG, node) => {
                    self.debug_info.check_location(self.cx, node);
                    scope.body.set_location(inst, Some(node));
                }
                (kind, node) => {
                    items.retain(|item| item.0 != kind);
                    let node = self.old_attachments.current(self.cx, kind, node, self.has_typed_pointers);
                    items.extend(node.map(|node| (kind, node)));
                }
            }
        }
        if !items.is_empty() {
            if items != scope.last_attachments.0 {
                scope.last_attachments = (items.clone(), self.cx.attachments(items));
            }
            scope.body.set_attachments(inst, scope.last_attachments.1);
        }
        Ok(())
    }

    /// Gives a value its name or number, and replaces its placeholder.
    #[inline]
    fn bind(&self, scope: &mut Scope<'a>, token: Option<Token<'a>>, value: Value) -> Read<Name> {
        let start = token.map_or(self.token.start, |token| token.start);
        let id = scope.claim(token.map(|token| self.id(token)), start)?;
        match scope.values.insert(id, (value, None)) {
            Some((placeholder, Some(used_at))) => {
                let (found, expected) = (scope.body.type_of(value), scope.body.type_of(placeholder));
                if found != expected {
                    return self.mismatch(used_at, &format!("`%{id}`"), found, expected);
                }
                scope.body.replace(placeholder.as_inst().expect("a placeholder is an instruction"), value);
                scope.placeholders -= 1;
            }
            Some(_) => return fail(start, format!("`%{id}` is defined twice")),
            None => {}
        }
        Ok(self.name_of(id))
    }

    #[inline]
    pub(super) fn value(&mut self, scope: &mut Scope<'a>, ty: Type) -> Read<Value> {
        if self.token.kind != Kind::Local {
            return self.local_constant(scope, ty).map(Value::from);
        }
        let token = self.advance();
        let id = self.id(token);
        let value = match scope.values.entry(id) {
            Entry::Occupied(entry) => entry.get().0,
            Entry::Vacant(_) if ty == Type::LABEL => return fail(token.start, "a label cannot be used as a value"),
            Entry::Vacant(entry) => {
                scope.placeholders += 1;
                entry.insert((scope.body.create(Op::Freeze, ty, &[]).into(), Some(token.start))).0
            }
        };
        let found = scope.body.type_of(value);
        if found == ty { Ok(value) } else { self.mismatch(token.start, &format!("`%{id}`"), found, ty) }
    }

    /// A constant may take the address of a block of this very function, so it is lent the labels.
    #[inline]
    fn local_constant(&mut self, scope: &mut Scope<'a>, ty: Type) -> Read<Constant> {
        if !self.has_block_addresses {
            return self.constant(ty);
        }
        self.lent_labels = Some((scope.id, std::mem::take(&mut scope.labels)));
        let constant = self.constant(ty);
        scope.labels = self.lent_labels.take().unwrap_or_else(|| unreachable!("the labels were lent")).1;
        while scope.body.block_bound() < scope.labels.len() {
            scope.body.create_block();
        }
        constant
    }

    #[inline]
    pub(super) fn typed_value(&mut self, scope: &mut Scope<'a>) -> Read<Value> {
        let ty = self.ty()?;
        self.value(scope, ty)
    }

    pub(super) fn block_name(&mut self, scope: &mut Scope<'a>) -> Read<Block> {
        let token = self.take(Kind::Local, "a block")?;
        Ok(scope.block(self.id(token), token.start))
    }

    /// `label %name`
    pub(super) fn target(&mut self, scope: &mut Scope<'a>) -> Read<Block> {
        self.expect_word("label")?;
        self.block_name(scope)
    }

    /// The block in a `blockaddress`. A function's blocks are numbered in the order that they are first named, so
    /// the id is known before the body is read.
    pub(super) fn addressed_block(&mut self, function: GlobalId) -> Read<Block> {
        let token = self.take(Kind::Local, "a block")?;
        let id = self.id(token);
        let name_in = |labels: &mut Labels<'a>| {
            let next = Block::new(labels.len());
            labels.entry(id).or_insert((next, token.start)).0
        };
        let labels = self.labels.entry(function).or_default();
        if let Some(body) = self.module.bodies.get_mut(function) {
            let &(block, _) = labels.get(&id).ok_or_else(|| failure(token.start, "the function has no such block"))?;
            body.set_address_taken(block);
            return Ok(block);
        }
        let block = name_in(labels);
        Ok(self.lent_labels.as_mut().filter(|lent| lent.0 == function).map_or(block, |lent| name_in(&mut lent.1)))
    }
}
