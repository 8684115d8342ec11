//! A function's block: the numbers of its values, and what is attached to its instructions.

use super::stream::Block;
use super::{Numbering, Operands, Writer};
use crate::format::DEBUG_RECORDS;
use crate::format::code::{self, block, function::*};
use crate::{Fallible, unsupported};
use lanewright_ir::{
    Body, Constant, ConstantKind, DebugRecord, DebugRecordKind, EntityMap, GlobalId, Inst, Md, MdValue, Name, Op, Type,
    TypeKind, Value, ValueKind,
};
use lanewright_text::downgrade::dropped_argument;
use rustc_hash::FxHashMap;

/// The function being written.
pub struct Scope<'b> {
    pub body: &'b Body,
    pub blocks: EntityMap<lanewright_ir::Block, u64>,
    insts: EntityMap<Inst, u64>,
    first_argument: u64,
    /// The number of the next value.
    pub next: u64,
    /// The arguments and instructions that metadata wraps. They are numbered after the module's metadata.
    wrapped: Numbering<Value>,
    /// Each `!DIArgList` by its items. They are numbered after those.
    lists: FxHashMap<Operands, u64>,
    pub out: Block,
}

/// The arguments that are passed as metadata.
fn metadata_arguments(body: &Body, inst: Inst) -> impl Iterator<Item = Value> {
    let parameters = match body.call_info(inst).map(|info| body.cx().type_kind(info.ty)) {
        Some(TypeKind::Function { parameters, .. }) => &parameters[..],
        _ => &[],
    };
    // An intrinsic that a pass has made has no type of its own.
    let is_metadata = move |&(index, value): &(usize, Value)| {
        parameters.get(index).copied().unwrap_or_else(|| body.type_of(value)) == Type::METADATA
    };
    let operands = if body.op(inst).call().is_some() { body.operands(inst) } else { &[] };
    operands.iter().copied().enumerate().filter(is_metadata).map(|pair| pair.1)
}

/// As the printer has it, a value whose instruction is gone is poison.
fn weak_value(body: &Body, value: Value) -> Value {
    let value = body.resolve_weak(value);
    let is_lost = value.as_inst().is_some_and(|inst| !body.is_placed(inst));
    if is_lost { body.cx().poison(body.type_of(value)).into() } else { value }
}

/// Every value that metadata wraps at an instruction.
fn wrapped_values(body: &Body, inst: Inst) -> impl Iterator<Item = Value> {
    let named =
        |record: &DebugRecord| record.values.clone().into_iter().chain(record.assignment.and_then(|parts| parts.1));
    let weak = body.debug_records(inst).iter().flat_map(named).map(move |value| weak_value(body, value));
    weak.chain(metadata_arguments(body, inst))
}

impl Writer<'_> {
    /// Numbers the constants and the metadata that a body needs.
    pub(super) fn note_body(&mut self, body: &Body) -> Fallible {
        let cx = self.cx;
        for inst in body.all_insts() {
            let function = body.call_info(inst).map_or(Type::VOID, |info| info.ty);
            for constant in body.operands(inst).iter().filter_map(|operand| operand.as_constant()) {
                if cx.constant_type(constant) != Type::METADATA {
                    self.callee(constant, function)?;
                }
            }
            if let Some((_, argument)) = self.restored_argument(body, inst) {
                self.constant(argument)?;
            }
            if let Op::Shuffle(lanes) = body.op(inst) {
                self.constant(self.shuffle_mask(body.type_of(inst), lanes))?;
            }
            for value in wrapped_values(body, inst) {
                self.note_item(self.as_item(value).unwrap_or(MdValue::Null))?;
            }
            let mut nodes = smallvec::SmallVec::<[Md; 8]>::new();
            nodes.extend(cx.attachment_items(body.attachments(inst)).iter().map(|attachment| attachment.1));
            if let Some((scope, location)) = self.debug_location(body.location(inst)) {
                nodes.extend(location.inlined_at.into_iter().chain([scope]));
            }
            for record in body.debug_records(inst) {
                nodes.extend([record.location, record.variable, cx.tuple(&[])].into_iter().chain(record.expression));
                nodes.extend(record.assignment.into_iter().flat_map(|(id, _, expression)| [id, expression]));
            }
            nodes.into_iter().try_for_each(|node| self.note_node(node))?;
        }
        Ok(())
    }

    /// The place and the value of an argument that the intrinsic has only in older versions.
    pub(super) fn restored_argument(&self, body: &Body, inst: Inst) -> Option<(usize, Constant)> {
        Some(match dropped_argument(body.op(inst).intrinsic()?, self.version)? {
            (0, ty) => (0, self.cx.int(ty, u64::MAX)),
            (place, ty) => (place, self.cx.int(ty, body.argument_align(inst, place - 1).bytes())),
        })
    }

    /// The module's metadata that stands for a constant.
    fn as_item(&self, value: Value) -> Option<MdValue> {
        let constant = value.as_constant()?;
        Some(match *self.cx.constant_kind(constant) {
            ConstantKind::Metadata(item) => item,
            ConstantKind::Global(id) if !self.module.globals.contains(id) => {
                MdValue::Constant(self.cx.poison(self.cx.constant_type(constant)))
            }
            _ => MdValue::Constant(constant),
        })
    }

    /// The number of the metadata that wraps a value.
    pub(super) fn wrapper(&self, scope: &Scope, value: Value) -> Fallible<u64> {
        match self.as_item(value) {
            Some(item) => self.metadata.word(item).checked_sub(1).ok_or_else(|| unsupported("null as an argument")),
            None => Ok(self.metadata.count() + scope.wrapped.numbers[&value]),
        }
    }

    #[inline]
    pub(super) fn absolute(&mut self, scope: &Scope, value: Value) -> Fallible<u64> {
        match value.kind() {
            ValueKind::Inst(inst) => Ok(scope.insts[inst]),
            ValueKind::Argument(index) => Ok(scope.first_argument + index as u64),
            ValueKind::Constant(constant) => self.constant(constant),
        }
    }

    pub(super) fn function(&mut self, id: GlobalId, body: &Body) -> Fallible<Block> {
        let (cx, first_argument) = (self.cx, self.value_count());
        let mut scope = Scope {
            body,
            blocks: EntityMap::with_len(body.block_bound()),
            insts: EntityMap::with_len(body.inst_bound()),
            first_argument,
            next: first_argument + body.argument_count() as u64,
            wrapped: Numbering::default(),
            lists: FxHashMap::default(),
            out: Block::new(block::FUNCTION),
        };
        let mut names = Block::new(block::SYMBOLS);
        let mut name = |code, number, name| {
            if name != Name::EMPTY {
                names.text(code, &[number], cx.name_bytes(name));
            }
        };
        for index in 0..body.argument_count() {
            name(code::symbol::VALUE, first_argument + index as u64, body.argument_name(index));
        }
        for (number, inst) in (scope.next..).zip(body.all_insts().filter(|&inst| body.type_of(inst) != Type::VOID)) {
            scope.insts[inst] = number;
            name(code::symbol::VALUE, number, body.name(inst));
        }
        for (number, block) in (0..).zip(body.blocks()) {
            scope.blocks[block] = number;
            name(code::symbol::BLOCK, number, body.block_name(block));
        }
        scope.out.record(BLOCK_COUNT, &[body.blocks().count() as u64]);
        self.local_metadata(&mut scope)?;

        let (mut attachments, mut operands) = (Block::new(block::ATTACHMENTS), Operands::new());
        self.attachments(&self.module.globals[id].metadata, &mut operands);
        if !operands.is_empty() {
            attachments.record(code::metadata::ATTACHMENT, &operands);
        }
        let mut last_location = None;
        for (index, inst) in (0..).zip(body.all_insts()) {
            self.instruction(&mut scope, inst)?;
            scope.next += u64::from(body.type_of(inst) != Type::VOID);
            self.location(&mut scope, body.location(inst), &mut last_location);
            body.debug_records(inst).iter().try_for_each(|record| self.debug_record(&mut scope, record))?;
            if let items @ [_, ..] = cx.attachment_items(body.attachments(inst)) {
                operands = Operands::from_slice(&[index]);
                self.attachments(items, &mut operands);
                attachments.record(code::metadata::ATTACHMENT, &operands);
            }
        }
        scope.out.inner(names);
        scope.out.inner(attachments);
        Ok(scope.out)
    }

    fn local_metadata(&mut self, scope: &mut Scope) -> Fallible {
        let (body, mut out) = (scope.body, Block::new(block::METADATA));
        for value in body.all_insts().flat_map(|inst| wrapped_values(body, inst)).filter(|value| !value.is_constant()) {
            if scope.wrapped.len() == scope.wrapped.number(value) {
                out.record(code::metadata::VALUE, &[self.ty(body.type_of(value))?, self.absolute(scope, value)?]);
            }
        }
        for record in body.all_insts().flat_map(|inst| body.debug_records(inst)).filter(|record| record.is_list) {
            let number = self.metadata.count() + scope.wrapped.len() + scope.lists.len() as u64;
            scope.lists.entry(self.wrappers(scope, record)?).or_insert_with_key(|items| {
                out.record(code::metadata::ARGUMENT_LIST, items);
                number
            });
        }
        scope.out.inner(out);
        Ok(())
    }

    fn wrappers(&self, scope: &Scope, record: &DebugRecord) -> Fallible<Operands> {
        record.values.iter().map(|&value| self.wrapper(scope, weak_value(scope.body, value))).collect()
    }

    fn location(&self, scope: &mut Scope, node: Option<Md>, last: &mut Option<Md>) {
        let Some((parent, at)) = self.debug_location(node) else { return };
        if std::mem::replace(last, node) == node {
            return scope.out.record(SAME_LOCATION, &[]);
        }
        let [parent, inlined_at] =
            [Some(parent), at.inlined_at].map(|node| node.map_or(0, |node| self.metadata.node_number(node) + 1));
        let (line, column, implicit) = (at.line.into(), at.column.into(), at.implicit_code.into());
        let words = [line, column, parent, inlined_at, implicit, at.atom_group.into(), at.atom_rank.into()];
        scope.out.record(LOCATION, &words[..4 + self.location_extras()]);
    }

    fn debug_record(&self, scope: &mut Scope, record: &DebugRecord) -> Fallible {
        if record.kind == DebugRecordKind::DeclareValue && self.version < 22 {
            return Ok(());
        }
        let node = |node| self.metadata.node_number(node);
        let weak = |value: Option<Value>| match value {
            Some(value) => self.wrapper(scope, weak_value(scope.body, value)),
            None => Ok(node(self.cx.tuple(&[]))),
        };
        let mut out = Operands::from_slice(&[node(record.location), node(record.variable)]);
        if let Some(expression) = record.expression {
            let values = match record.is_list {
                true => scope.lists[&self.wrappers(scope, record)?],
                false => weak(record.values.first().copied())?,
            };
            out.extend([node(expression), values]);
        }
        if let Some((id, address, expression)) = record.assignment {
            out.extend([node(id), node(expression), weak(address)?]);
        }
        scope.out.record(DEBUG_RECORDS.encode(record.kind)?, &out);
        Ok(())
    }
}
