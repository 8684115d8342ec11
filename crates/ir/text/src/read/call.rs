//! Calls of every kind, and debug records, which once were calls.

use super::function::Scope;
use super::instruction::{Blocks, Values};
use super::lexer::{Kind, Token};
use super::types::Written;
use super::{Id, Read, Reader, fail};
use crate::upgrade::{self, Argument, Arguments};
use lanewright_ir::{
    Attrs, CallInfo, ConstantKind, DebugRecord, DebugRecordKind, GlobalId, Inst, Intrinsic, Md, MdValue, Name, Op,
    Position, Tail, Type, TypeKind, Value,
};
use smallvec::SmallVec;

/// A call up to its bundles.
struct Site {
    info: CallInfo,
    result: Type,
    callee: Value,
    global: Option<GlobalId>,
    arguments: Arguments,
}

/// An operand of a debug record.
enum Operand {
    Value(Value),
    List(SmallVec<[Value; 1]>),
    Node(Md),
    Other,
}

impl<'a> Reader<'a> {
    pub(super) fn call(&mut self, scope: &mut Scope<'a>, tail: Tail) -> Read<Option<Inst>> {
        let start = self.token.start;
        let flags = self.flags();
        let Some(mut site) = self.site(scope)? else { return Ok(None) };
        site.info.tail = tail;
        let mut intrinsic = None;
        let written = site.arguments.len();
        if let Some(&modelled) = site.global.and_then(|id| self.callees.get(&id)) {
            upgrade::intrinsic_arguments(self.cx, modelled, &mut site.arguments);
            if site.arguments.len() != modelled.arity() {
                return fail(start, format!("`{}` takes {} arguments", modelled.base_name(), modelled.arity()));
            }
            (intrinsic, site.info.ty) = (Some(modelled), Type::VOID);
        }
        let (ty, is_old) = (site.result, site.arguments.len() != written);
        let (call, operands) = self.complete(scope, site, intrinsic.is_none())?;
        let op = intrinsic.map_or(Op::Call(call), |intrinsic| Op::Intrinsic(intrinsic, call));
        // Old IR could have fast-math flags on any call.
        let flags = if self.has_typed_pointers { flags & self.cx.allowed_flags(op, ty) } else { flags };
        self.check_flags(op, ty, flags, start)?;
        let inst = scope.add(op, flags, ty, &operands);
        if is_old && matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) {
            scope.old_lifetimes.push(inst);
        }
        if intrinsic == Some(Intrinsic::Assume) {
            upgrade::split_assumption(&mut scope.body, inst);
        }
        Ok(Some(inst))
    }

    /// An `invoke`, or a `callbr`.
    pub(super) fn invoke(&mut self, scope: &mut Scope<'a>, is_branch: bool) -> Read<Inst> {
        let start = self.token.start;
        let Some(site) = self.site(scope)? else { return fail(start, "a debug intrinsic can only be called") };
        let ty = site.result;
        let (call, operands) = self.complete(scope, site, true)?;
        self.expect_word("to")?;
        let mut targets = Blocks::from_elem(self.target(scope)?, 1);
        if is_branch {
            targets.extend(self.targets(scope)?);
        } else {
            self.expect_word("unwind")?;
            targets.push(self.target(scope)?);
        }
        let op = if is_branch { Op::CallBr(call) } else { Op::Invoke(call) };
        let inst = scope.add_with_targets(op, ty, &operands, &targets);
        if is_branch {
            upgrade::asm_labels(&mut scope.body, inst);
        }
        Ok(inst)
    }

    /// Reads the bundles, and gives the call's details and all of its operands.
    fn complete(&mut self, scope: &mut Scope<'a>, site: Site, has_callee: bool) -> Read<(lanewright_ir::Call, Values)> {
        let Site { mut info, callee, arguments, .. } = site;
        let mut operands: Values = arguments.iter().map(|argument| argument.value).collect();
        arguments.iter().enumerate().for_each(|(index, argument)| info.attrs.set_parameter(index, argument.attrs));
        if self.eat(b'[') {
            self.list(b']', |reader| {
                let (tag, before) = (reader.string()?, operands.len());
                reader.expect(b'(')?;
                reader.list(b')', |reader| reader.argument(scope).map(|argument| operands.push(argument.value)))?;
                info.bundles.push((tag, (operands.len() - before) as u32));
                Ok(())
            })?;
        }
        operands.extend(has_callee.then_some(callee));
        Ok((self.cx.call(info), operands))
    }

    /// Nothing for a debug intrinsic.
    fn site(&mut self, scope: &mut Scope<'a>) -> Read<Option<Site>> {
        let cx = self.cx;
        let mut info = CallInfo { convention: self.convention()?, ..CallInfo::default() };
        info.attrs.result = self.value_attributes(None)?;
        let space = self.address_space()?.unwrap_or(cx.layout().program_space);
        let start = self.token.start;
        let written = self.any_type()?;
        let (mut global, mut undeclared, mut callee) = (None, None, Value::FALSE);
        match (self.token.kind == Kind::Global).then(|| self.id(self.token)) {
            Some(Id::Name(name)) if name.starts_with(b"llvm.dbg.") => {
                let token = self.advance();
                return self.debug_intrinsic(scope, token).map(|()| None);
            }
            Some(id @ Id::Name(name)) if name.starts_with(b"llvm.") && !self.globals.contains_key(&id) => {
                undeclared = Some((name, self.advance()).0);
            }
            Some(_) => global = Some(self.global_id()?),
            None if self.eat_word("asm") => callee = self.inline_asm()?.into(),
            None => callee = self.value(scope, cx.pointer_type(space))?,
        }
        let mut arguments = Arguments::new();
        self.expect(b'(')?;
        self.list(b')', |reader| match reader.eat_kind(Kind::Ellipsis) {
            true => Ok(()),
            false => reader.argument(scope).map(|argument| arguments.push(argument)),
        })?;
        info.attrs.function = self.function_attributes()?;
        let types: SmallVec<[Type; 8]> = arguments.iter().map(|argument| argument.ty).collect();
        info.ty = self.callee_type(written, &types, global, start)?;
        global = global.or(undeclared.map(|name| self.declare_intrinsic(name, info.ty)));
        callee = global.map_or(callee, |id| self.address_of(id, space).into());
        if self.has_typed_pointers {
            upgrade::element_types(&self.module, callee, &mut arguments);
        }
        Ok(Some(Site { result: cx.signature(info.ty).0, info, callee, global, arguments }))
    }

    /// What is written is the result's type, or the callee's, or before LLVM 3.7 a pointer to the callee's.
    fn callee_type(&self, written: Written, arguments: &[Type], global: Option<GlobalId>, start: usize) -> Read<Type> {
        let cx = self.cx;
        let takes = |ty: Type| match cx.type_kind(ty) {
            TypeKind::Function { parameters, variadic: true, .. } => Some(arguments.starts_with(parameters)),
            TypeKind::Function { parameters, .. } => Some(**parameters == *arguments),
            _ => None,
        };
        let declared = global.map(|id| self.module.globals[id].ty).filter(|&ty| takes(ty) == Some(true));
        if let Some(pointee) = written.pointee.filter(|&pointee| takes(pointee) == Some(true)) {
            let is_old = || self.has_explicit_types.map_or(cx.signature(pointee).2, |is_explicit| !is_explicit);
            if declared.map_or_else(is_old, |declared| declared == pointee) {
                return Ok(pointee);
            }
        }
        match takes(written.ty) {
            Some(true) => Ok(written.ty),
            Some(false) => fail(start, "the arguments do not fit the function type"),
            None => match declared.map(|ty| (ty, cx.signature(ty))) {
                Some((ty, (result, _, false))) if result == written.ty => Ok(ty),
                _ => self.check_result_type(written.ty, start).map(|()| cx.function_type(written.ty, arguments, false)),
            },
        }
    }

    #[inline]
    pub(super) fn argument(&mut self, scope: &mut Scope<'a>) -> Read<Argument> {
        let Written { ty, pointee } = self.value_type()?;
        if ty != Type::METADATA {
            let attrs = self.value_attributes(pointee)?;
            return Ok(Argument { value: self.value(scope, ty)?, ty, pointee, attrs });
        }
        // Metadata that wraps a value is held as the value itself.
        let value = if self.is(b'!') || self.token.kind == Kind::Metadata {
            self.cx.constant(ty, ConstantKind::Metadata(self.metadata_value()?)).into()
        } else {
            self.typed_value(scope)?
        };
        Ok(Argument { value, ty, pointee, attrs: Attrs::NONE })
    }

    fn debug_operand(&mut self, scope: &mut Scope<'a>) -> Read<Operand> {
        if self.token.kind == Kind::Metadata && self.token.text == b"DIArgList" {
            self.advance();
            let mut values = SmallVec::new();
            self.expect(b'(')?;
            self.list(b')', |reader| reader.weak_value(scope).map(|value| values.push(value)))?;
            return Ok(Operand::List(values));
        }
        if !self.is(b'!') && self.token.kind != Kind::Metadata {
            return self.weak_value(scope).map(Operand::Value);
        }
        Ok(if let MdValue::Node(node) = self.metadata_value()? { Operand::Node(node) } else { Operand::Other })
    }

    /// Debug info never adds instructions, so a constant that would need some is lost to it.
    fn weak_value(&mut self, scope: &mut Scope<'a>) -> Read<Value> {
        let value = self.typed_value(scope)?;
        let is_lost = value.as_constant().is_some_and(|constant| self.expressions.needs_instructions(constant));
        Ok(if is_lost { self.cx.poison(scope.body.type_of(value)).into() } else { value })
    }

    /// `#dbg_value(...)` and its kin.
    pub(super) fn debug_record(&mut self, scope: &mut Scope<'a>) -> Read {
        let token = self.advance();
        let mut operands = SmallVec::<[Operand; 7]>::new();
        self.expect(b'(')?;
        self.list(b')', |reader| reader.debug_operand(scope).map(|operand| operands.push(operand)))?;
        match DebugRecordKind::from_keyword(token.bare_text()).and_then(|kind| record(kind, &mut operands)) {
            Some(record) => {
                self.add_record(scope, record);
                Ok(())
            }
            None => fail(token.start, "the debug record is malformed"),
        }
    }

    fn add_record(&mut self, scope: &mut Scope<'a>, record: DebugRecord) {
        self.debug_info.check_record(self.cx, &record);
        scope.body.add_debug_record(Position::End(scope.block), record);
    }

    fn debug_intrinsic(&mut self, scope: &mut Scope<'a>, name: Token<'a>) -> Read {
        let mut operands = SmallVec::<[Operand; 7]>::new();
        self.expect(b'(')?;
        self.list(b')', |reader| match reader.eat_word("metadata") {
            // In LLVM 3.0 the value was wrapped in a node of its own.
            true if reader.is(b'!') && reader.peek().text == b"{" && reader.has_explicit_types != Some(true) => {
                reader.advance();
                reader.skip_brackets(b'{').map(|()| operands.push(Operand::Node(reader.cx.tuple(&[]))))
            }
            true => reader.debug_operand(scope).map(|operand| operands.push(operand)),
            // The offset of an old `llvm.dbg.value`. No record can stand for one that is not 0.
            false => reader
                .typed_value(scope)
                .map(|offset| operands.extend((!reader.cx.is_zero(offset)).then_some(Operand::Other))),
        })?;
        self.function_attributes()?;
        while self.eat(b',') {
            if let (Name::DBG, location) = self.attachment()? {
                operands.push(Operand::Node(location));
            }
        }
        let kind = match name.text {
            b"llvm.dbg.addr" => Some(DebugRecordKind::Declare),
            _ => DebugRecordKind::from_keyword(&name.bare_text().replace("llvm.dbg.", "dbg_")),
        };
        match kind.and_then(|kind| record(kind, &mut operands)) {
            Some(record) => self.add_record(scope, record),
            None => self.debug_info.give_up(),
        }
        Ok(())
    }
}

fn record(kind: DebugRecordKind, operands: &mut [Operand]) -> Option<DebugRecord> {
    use Operand::Node;
    let (values, is_list, rest) = match (kind, operands) {
        (DebugRecordKind::Label, rest) => (SmallVec::new(), false, rest),
        (_, [Operand::Value(value), rest @ ..]) => (SmallVec::from_elem(*value, 1), false, rest),
        (_, [Operand::List(values), rest @ ..]) => (std::mem::take(values), true, rest),
        (_, [Node(_), rest @ ..]) => (SmallVec::new(), false, rest),
        _ => return None,
    };
    let (variable, expression, assignment, location) = match (kind, &*rest) {
        (DebugRecordKind::Label, &[Node(label), Node(location)]) => (label, None, None, location),
        (
            DebugRecordKind::Assign,
            &[Node(variable), Node(expression), Node(id), ref address, Node(path), Node(location)],
        ) => {
            let address = if let Operand::Value(address) = address { Some(*address) } else { None };
            (variable, Some(expression), Some((id, address, path)), location)
        }
        (DebugRecordKind::Label | DebugRecordKind::Assign, _) => return None,
        (_, &[Node(variable), Node(expression), Node(location)]) => (variable, Some(expression), None, location),
        _ => return None,
    };
    Some(DebugRecord { kind, values, is_list, variable, expression, location, assignment })
}
