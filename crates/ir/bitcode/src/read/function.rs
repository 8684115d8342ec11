//! A function's block: its values, and what is attached to its instructions. A value used before its definition is a
//! placeholder instruction, outside every block, until the definition replaces it.

use super::instruction::Values;
use super::metadata::Item;
use super::stream::{self, Entry, Record};
use super::{Reader, lookup};
use crate::format::DEBUG_RECORDS;
use crate::format::code::{self, block, function::*};
use crate::{Fallible, damage, require, unsupported};
use lanewright_ir::{
    Attachments, Block, Body, DebugRecord, DebugRecordKind, Flags, GlobalId, Inst, Md, MdNode, MdValue, Name, Op,
    Position, Type, Value, ValueKind,
};
use lanewright_text::upgrade;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The function being read.
pub struct Scope {
    pub body: Body,
    pub alloca_space: u32,
    blocks: Vec<Block>,
    /// The index of the block that instructions go in.
    current: usize,
    insts: Vec<Inst>,
    /// By the number of the value.
    placeholders: FxHashMap<u64, Inst>,
    last_location: Option<Md>,
    /// The bundles of the next call, and all their operands.
    pub bundles: (Vec<(Name, u32)>, Values),
    /// Lifetime markers in the form that could name any pointer.
    pub old_lifetimes: Vec<Inst>,
}

impl Scope {
    #[inline]
    pub fn add(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Inst {
        let inst = self.body.create(op, ty, operands);
        self.body.set_flags(inst, flags);
        self.body.place(inst, Position::End(self.blocks[self.current]));
        inst
    }

    pub fn add_with_targets(&mut self, op: Op, ty: Type, operands: &[Value], targets: &[Block]) -> Inst {
        let inst = self.add(op, Flags::NONE, ty, operands);
        self.body.set_targets(inst, targets);
        inst
    }

    #[inline]
    pub fn block(&self, record: &mut Record) -> Fallible<Block> {
        lookup(&self.blocks, record.take()?, "block").copied()
    }

    fn last_inst(&self) -> Fallible<Inst> {
        self.insts.last().copied().ok_or_else(|| damage("debug info comes before any instruction"))
    }
}

impl Reader<'_> {
    pub(super) fn function(&mut self, id: GlobalId, mut block: stream::Block, alloca_space: u32) -> Fallible {
        require(self.module.globals.contains(id), "an intrinsic has a body")?;
        let (_, parameters, _) = self.cx.signature(self.module.globals[id].ty);
        let (module_values, module_items) = (self.values.len(), self.items.len());
        self.values.extend((0..parameters.len()).map(Value::argument));
        let mut scope = Scope {
            body: Body::new(self.cx, parameters),
            alloca_space,
            blocks: Vec::new(),
            current: 0,
            insts: Vec::new(),
            placeholders: FxHashMap::default(),
            last_location: None,
            bundles: Default::default(),
            old_lifetimes: Vec::new(),
        };
        let mut record = Record::default();
        loop {
            match block.entry(&mut record)? {
                Entry::Record => self.function_record(&mut scope, &mut record, block.bits.left())?,
                Entry::Block(inner) => match inner.id {
                    block::CONSTANTS => self.constants(inner)?,
                    block::METADATA => self.metadata(inner)?,
                    block::SYMBOLS => self.local_names(&mut scope, inner)?,
                    block::ATTACHMENTS => self.attachments(&mut scope, id, inner)?,
                    block::USE_LISTS => {}
                    _ => return inner.unknown(),
                },
                Entry::End => break,
            }
        }
        require(scope.current > 0 && scope.current == scope.blocks.len(), "a block has no terminator")?;
        require(scope.placeholders.is_empty(), "a value is used but not defined")?;
        self.values.truncate(module_values);
        self.items.truncate(module_items);
        let Scope { mut body, old_lifetimes, .. } = scope;
        self.expressions.expand(&mut body);
        upgrade::lifetimes(&mut body, &old_lifetimes);
        body.shrink_to_fit();
        self.module.set_body(id, Some(body));
        Ok(())
    }

    #[inline]
    fn function_record(&mut self, scope: &mut Scope, record: &mut Record, bits_left: u64) -> Fallible {
        match record.code {
            BLOCK_COUNT => {
                // Each needs a terminator, whose record takes three bits at the least.
                let count = record.take()?;
                require(scope.blocks.is_empty() && count <= bits_left / 3, "the number of blocks is wrong")?;
                scope.blocks.extend((0..count).map(|_| scope.body.add_block()));
            }
            LOCATION | SAME_LOCATION => {
                if record.code == LOCATION {
                    scope.last_location = Some(self.cx.node(MdNode::Location(self.location(record, 1)?)));
                }
                scope.body.set_location(scope.last_inst()?, scope.last_location);
            }
            FIRST_DEBUG_RECORD..=LAST_DEBUG_RECORD => {
                let debug_record = self.debug_record(scope, record)?;
                self.debug_info.check_record(self.cx, &debug_record);
                scope.body.add_debug_record(Position::Before(scope.last_inst()?), debug_record);
            }
            BUNDLE => self.bundle(scope, record)?,
            BLOCK_ADDRESS_USERS => return Ok(()),
            _ => {
                require(scope.current < scope.blocks.len(), "an instruction is in no block")?;
                let inst = self.instruction(scope, record)?;
                require(scope.bundles.0.is_empty(), "a bundle belongs to no call")?;
                scope.insts.push(inst);
                scope.current += usize::from(scope.body.op(inst).is_terminator());
                if scope.body.type_of(inst) != Type::VOID {
                    self.define(scope, inst)?;
                }
            }
        }
        record.finish("function")
    }

    #[inline]
    fn define(&mut self, scope: &mut Scope, inst: Inst) -> Fallible {
        if !scope.placeholders.is_empty()
            && let Some(placeholder) = scope.placeholders.remove(&(self.values.len() as u64))
        {
            require(scope.body.type_of(placeholder) == scope.body.type_of(inst), "a value has two types")?;
            scope.body.replace(placeholder, inst);
        }
        self.values.push(inst.into());
        Ok(())
    }

    /// Operands count back from the next value, in 32 bits.
    #[inline]
    pub(super) fn absolute(&self, distance: u64) -> u64 {
        (self.values.len() as u32).wrapping_sub(distance as u32).into()
    }

    #[inline]
    pub(super) fn numbered_value(&self, scope: &mut Scope, number: u64, ty: Type) -> Fallible<Value> {
        let value = match self.values.get(number as usize) {
            Some(&value) => value,
            None => {
                (*scope.placeholders.entry(number).or_insert_with(|| scope.body.create(Op::Freeze, ty, &[]))).into()
            }
        };
        require(scope.body.type_of(value) == ty, "a value has two types").map(|()| value)
    }

    /// An operand whose type is known.
    #[inline]
    pub(super) fn value(&self, scope: &mut Scope, record: &mut Record, ty: Type) -> Fallible<Value> {
        self.numbered_value(scope, self.absolute(record.take()?), ty)
    }

    /// An operand that has its type after it if it is defined later.
    #[inline]
    pub(super) fn typed_value(&self, scope: &mut Scope, record: &mut Record) -> Fallible<Value> {
        let number = self.absolute(record.take()?);
        if let Some(&value) = self.values.get(number as usize) {
            return Ok(value);
        }
        match self.ty(record)? {
            Type::METADATA | Type::LABEL => Err(unsupported("metadata or a label as such an operand")),
            ty => self.numbered_value(scope, number, ty),
        }
    }

    /// The value that metadata wraps, if it wraps one.
    pub(super) fn unwrapped(&self, scope: &mut Scope, number: u64) -> Fallible<Option<Value>> {
        match *lookup(&self.items, number, "metadata")? {
            Item::Local(ty, number) => self.numbered_value(scope, number, ty).map(Some),
            Item::Known(MdValue::Constant(constant)) => Ok(Some(constant.into())),
            _ => Ok(None),
        }
    }

    fn debug_record(&mut self, scope: &mut Scope, record: &mut Record) -> Fallible<DebugRecord> {
        let is_simple = record.code == SIMPLE_DEBUG_VALUE;
        let kind = if is_simple { DebugRecordKind::Value } else { DEBUG_RECORDS.decode(record.code)? };
        let (location, variable) = (self.node(record.take()?)?, self.node(record.take()?)?);
        let (values, is_list, expression, assignment) = (SmallVec::new(), false, None, None);
        let mut result = DebugRecord { kind, values, is_list, variable, expression, location, assignment };
        if kind == DebugRecordKind::Label {
            return Ok(result);
        }
        result.expression = Some(self.node(record.take()?)?);
        if is_simple {
            let value = self.typed_value(scope, record)?;
            let is_lost = value.as_constant().is_some_and(|constant| self.expressions.needs_instructions(constant));
            result.values.push(if is_lost { self.cx.poison(scope.body.type_of(value)).into() } else { value });
            return Ok(result);
        }
        let number = record.take()?;
        if let Item::List(numbers) = lookup(&self.items, number, "metadata")? {
            result.is_list = true;
            for &number in numbers {
                result.values.push(self.unwrapped(scope, number)?.ok_or_else(|| damage("a list holds no value"))?);
            }
        } else {
            result.values.extend(self.unwrapped(scope, number)?);
        }
        if kind == DebugRecordKind::Assign {
            let (id, expression) = (self.node(record.take()?)?, self.node(record.take()?)?);
            result.assignment = Some((id, self.unwrapped(scope, record.take()?)?, expression));
        }
        Ok(result)
    }

    fn local_names(&self, scope: &mut Scope, mut block: stream::Block) -> Fallible {
        let mut record = Record::default();
        while block.record(&mut record)? {
            match record.code {
                code::symbol::VALUE => match lookup(&self.values, record.take()?, "value")?.kind() {
                    ValueKind::Inst(inst) => scope.body.set_name(inst, self.cx.name(record.text())),
                    ValueKind::Argument(index) => scope.body.set_argument_name(index as _, self.cx.name(record.text())),
                    ValueKind::Constant(_) => return Err(damage("a constant has a name")),
                },
                code::symbol::BLOCK => {
                    let block = scope.block(&mut record)?;
                    scope.body.set_block_name(block, self.cx.name(record.text()));
                }
                _ => return record.unknown("symbol"),
            }
        }
        Ok(())
    }

    fn attachments(&mut self, scope: &mut Scope, function: GlobalId, mut block: stream::Block) -> Fallible {
        let mut record = Record::default();
        let mut last = (SmallVec::<[(Name, Md); 4]>::new(), Attachments::NONE);
        while block.record(&mut record)? {
            if record.code != code::metadata::ATTACHMENT {
                return record.unknown("attachment");
            }
            if record.left() % 2 == 0 {
                self.attach_to_global(function, &mut record)?;
                continue;
            }
            let inst = *lookup(&scope.insts, record.take()?, "instruction")?;
            let mut items = SmallVec::<[(Name, Md); 4]>::new();
            while record.left() > 0 {
                let (kind, node) = self.attachment(&mut record)?;
                if kind == Name::DBG {
                    self.debug_info.check_location(self.cx, node);
                    scope.body.set_location(inst, Some(node));
                } else {
                    items.retain(|item| item.0 != kind);
                    items.extend(self.old_attachments.current(self.cx, kind, node, false).map(|node| (kind, node)));
                }
            }
            if items != last.0 {
                last = (items.clone(), self.cx.attachments(items));
            }
            scope.body.set_attachments(inst, last.1);
        }
        Ok(())
    }
}
