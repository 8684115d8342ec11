//! Calls of every kind.

use super::function::Scope;
use super::instruction::{Blocks, Values, blocks};
use super::stream::Record;
use super::{Reader, lookup};
use crate::format::TAILS;
use crate::format::call::*;
use crate::format::code::function::{CALL, CALL_BR, INVOKE};
use crate::{Fallible, require, unsupported};
use lanewright_ir::{AttrList, CallInfo, ConstantKind, Inst, Intrinsic, Op, Type, Value};
use lanewright_text::upgrade::{self, Argument, Arguments};

/// In a bundle, this comes before an operand that is metadata.
const METADATA_MARKER: u64 = 1 << 31;

impl Reader<'_> {
    pub(super) fn bundle(&self, scope: &mut Scope, record: &mut Record) -> Fallible {
        let (tag, mut operands) = (*lookup(&self.bundle_tags, record.take()?, "bundle tag")?, Values::new());
        if record.peek().contains(&METADATA_MARKER) {
            return Err(unsupported("metadata in a bundle"));
        }
        self.typed_values(scope, record, &mut operands)?;
        scope.bundles.0.push((tag, operands.len() as u32));
        scope.bundles.1.extend(operands);
        Ok(())
    }

    pub(super) fn call(&mut self, scope: &mut Scope, record: &mut Record) -> Fallible<Inst> {
        let (cx, attrs, mut markers) = (self.cx, record.take()?, record.take()?);
        let (mut flags, mut targets) = (0, Blocks::new());
        match record.code {
            CALL if markers & HAS_FLAGS != 0 => flags = record.take()?,
            INVOKE => {
                markers = (markers ^ INVOKE_EXPLICIT_TYPE) << 1 | EXPLICIT_TYPE;
                targets = blocks(scope, record, 2)?;
            }
            CALL_BR => {
                targets.push(scope.block(record)?);
                targets.extend(record.take().and_then(|count| blocks(scope, record, count))?);
            }
            _ => {}
        }
        if markers & !(TAIL | HAS_FLAGS | MAX_CONVENTION << 1) != EXPLICIT_TYPE {
            return Err(unsupported(format!("the markers {markers} of a call")));
        }
        let (ty, callee) = (self.function_type(record)?, self.typed_value(scope, record)?);
        require(cx.is_pointer(scope.body.type_of(callee)), "a callee is not a pointer")?;
        let (result, mut operands) = (cx.signature(ty).0, self.arguments(scope, record, ty)?);
        let (bundles, bundled) = std::mem::take(&mut scope.bundles);
        let (convention, tail) = ((markers >> 1 & MAX_CONVENTION) as u32, TAILS.decode(markers & TAIL)?);
        let mut info = CallInfo { ty, attrs: self.attribute_list(attrs, operands.len())?, convention, tail, bundles };
        let global = cx.as_global(callee);
        let intrinsic = global.and_then(|id| self.callees.get(&id).copied()).filter(|_| record.code == CALL);
        let written = operands.len();
        if let Some(intrinsic) = intrinsic {
            self.upgrade_arguments(scope, intrinsic, &mut operands, &mut info.attrs)?;
            info.ty = Type::VOID;
        } else if global.is_some_and(|id| !self.module.globals.contains(id)) {
            return Err(unsupported("a call of a debug intrinsic"));
        }
        let is_old = operands.len() != written;
        operands.extend(bundled.into_iter().chain(intrinsic.is_none().then_some(callee)));
        let call = cx.call(info);
        let op = match (record.code, intrinsic) {
            (INVOKE, _) => return Ok(scope.add_with_targets(Op::Invoke(call), result, &operands, &targets)),
            (CALL_BR, _) => return Ok(scope.add_with_targets(Op::CallBr(call), result, &operands, &targets)),
            (_, Some(intrinsic)) => Op::Intrinsic(intrinsic, call),
            (_, None) => Op::Call(call),
        };
        let inst = scope.add(op, self.flags(op, result, flags)?, result, &operands);
        match intrinsic {
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) if is_old => scope.old_lifetimes.push(inst),
            Some(Intrinsic::Assume) => upgrade::split_assumption(&mut scope.body, inst),
            _ => {}
        }
        Ok(inst)
    }

    fn arguments(&mut self, scope: &mut Scope, record: &mut Record, function: Type) -> Fallible<Values> {
        let ((_, parameters, variadic), mut arguments) = (self.cx.signature(function), Values::new());
        for &ty in parameters {
            arguments.push(match ty {
                Type::LABEL => return Err(unsupported("a label as an argument")),
                Type::METADATA => self.metadata_argument(scope, self.absolute(record.take()?))?,
                _ => self.value(scope, record, ty)?,
            });
        }
        if variadic {
            self.typed_values(scope, record, &mut arguments)?;
        }
        Ok(arguments)
    }

    /// Metadata that wraps a value is held as the value itself.
    fn metadata_argument(&mut self, scope: &mut Scope, number: u64) -> Fallible<Value> {
        if let super::metadata::Item::List(_) = lookup(&self.items, number, "metadata")? {
            return Err(unsupported("a call of a debug intrinsic"));
        }
        match self.unwrapped(scope, number)? {
            Some(value) => Ok(value),
            None => Ok(self.cx.constant(Type::METADATA, ConstantKind::Metadata(self.item(number)?)).into()),
        }
    }

    fn upgrade_arguments(&self, scope: &Scope, id: Intrinsic, operands: &mut Values, attrs: &mut AttrList) -> Fallible {
        let argument = |(index, &value): (usize, &Value)| Argument {
            value,
            ty: scope.body.type_of(value),
            pointee: None,
            attrs: attrs.parameter(index),
        };
        let mut arguments: Arguments = operands.iter().enumerate().map(argument).collect();
        upgrade::intrinsic_arguments(self.cx, id, &mut arguments);
        require(arguments.len() == id.arity(), "an intrinsic has the wrong number of arguments")?;
        for index in 0..operands.len().max(arguments.len()) {
            attrs.set_parameter(index, arguments.get(index).map(|argument| argument.attrs).unwrap_or_default());
        }
        *operands = arguments.iter().map(|argument| argument.value).collect();
        Ok(())
    }
}
